"""Tables with columns per bidder: one each beside a row per tender (wide), or a block of them
under each firm's name beside a row per pay item."""

import re

import numpy as np
import pandas as pd

from bidscreen.bids.rejections import Rejection
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.errors import InputError
from bidscreen.intake import mapping, vocabulary
from bidscreen.intake.options import ReadOptions
from bidscreen.intake.remarks import Remarks
from bidscreen.intake.sample import Sample
from bidscreen.intake.table import RawTable, bare_name
from bidscreen.intake.values import cells, numbers, words
from bidscreen.text import languages, wording
from bidscreen.text.languages import any_of, listed

_SUMMARY = re.compile(f"(?:{any_of('columns.hints.summary')}(?: |$))+")

BLOCK_FIELDS = ("unit_price", "price")
# For each firm its columns, of "price", "unit_price" or both.
Blocks = dict[str, dict[str, str]]
_ONLY_IN_A_BLOCK = {
    name: field for field in BLOCK_FIELDS for name in listed(f"columns.in_a_block.{field}")
}
_PLACING = re.compile(f"(?:{any_of('columns.hints.placing')}(?: |$))+")
_NAMED_AMOUNT = re.compile(
    rf"(?i)^(?P<firm>.+?)[\s_:–-]+(?P<amount>{any_of('columns.after_a_firm')})$"
)


def price_columns(sample: Sample, options: ReadOptions) -> list[str]:
    """The columns that could each hold one bidder's prices."""
    if options.bidder_columns:
        found = (mapping.column_named(sample.table, name) for name in options.bidder_columns)
        return list(dict.fromkeys(filter(None, found)))
    percent = options.discounts is not None or options.shape == "wide"
    # A firm may bid only far down the table.
    free = (sample.table.cells[c] for c in sample.free if not _describes_tender(c))
    return [str(c.name) for c in free if numbers.are_most(numbers.parse(c.head(300_000)), percent)]


def _describes_tender(column: str) -> bool:
    spelled = pd.Series([column], dtype="str")
    return bool(
        vocabulary.fields_named(column)
        or _SUMMARY.fullmatch(languages.plain(column))
        or cells.matches(spelled, f"{words.ESTIMATE}|{words.TOTAL}")[0]
    )


def names_an_amount(column: str) -> bool:
    """“Initial cost” and “Final cost” are of like size too, and are no bidders."""
    named = vocabulary.has_a_word_for(column, "price", "reserve_price")
    return (named or vocabulary.hints_at("cost", column)) and not _numbered(column)[1]


def one_row_per_tender(sample: Sample) -> bool:
    key = [sample.text(sample.found[name]) for name in TENDER_KEY if name in sample.found]
    return bool(key) and sample.by()[pd.concat(key, axis=1).notna().any(axis=1)].is_unique


def are_of_like_size(sample: Sample, prices: list[str]) -> bool:
    """Whether each column is of the size of the others, as bids for the same thing are."""
    amounts = pd.DataFrame({column: sample.amounts(column) for column in prices})
    totals = cells.matches(sample.text(sample.table.header[0]), words.TOTAL)
    amounts = amounts[~totals].where(amounts > 0)
    amounts = amounts[amounts.count(axis=1) > 1]
    ratios = amounts.div(amounts.median(axis=1), axis=0).median().dropna()
    return len(ratios) > 1 and bool(ratios.between(0.5, 2).all())


def as_bids(
    of_tenders: pd.DataFrame, prices: list[str], items: bool, remarks: Remarks
) -> pd.DataFrame:
    """A row per bid, with cells as written. A blank among `items` stays, and leaves no total."""
    table = remarks.table
    if not prices:
        raise InputError(f"{table.name} has no columns of prices.", "Name them.", "--bidder-column")
    filled = {name: numbers.parse(table.cells[name])["written"].to_numpy(bool) for name in prices}
    bids, any_bid = [], np.any(list(filled.values()), axis=0)
    for column, own in filled.items():
        written = any_bid & own.any() if items and "tender_id" not in of_tenders else own
        bid = {"price": table.cells[column][written], "bidder": _bidder(table, column)[written]}
        bids.append(of_tenders[written].assign(**{name: v.array for name, v in bid.items()}))
    remarks.without(of_tenders, ~any_bid, Rejection.NO_PRICES)
    remarks.notes.append(f"Read as a column per bidder: {wording.quoted(prices, 12)}.")
    return pd.concat(bids).sort_values("row", kind="stable").reset_index(drop=True)


def _bidder(table: RawTable, column: str) -> pd.Series:
    """“Bid 2” is not one firm throughout. Its name is under “Bidder 2”, or is not known."""
    stem, number = _numbered(column)
    if not {"price", "bidder"} & set(vocabulary.fields_named(stem)):
        return pd.Series(column, index=table.cells.index, dtype="str")
    for other in table.header:
        other_stem, other_number = _numbered(other)
        names = other != column and "bidder" in vocabulary.fields_named(other_stem)
        if names and other_number == number:
            return cells.as_text(table.cells[other])
    return pd.Series(index=table.cells.index, dtype="str")


def _numbered(column: str) -> tuple[str, list[str]]:
    return re.sub(r"\d+", " ", column), re.findall(r"\d+", column)


def find_blocks(table: RawTable) -> Blocks:
    """Empty unless every block has a firm's name of its own."""
    return _under_names(table) or _named_in_header(table)


def _amount_field(name: str) -> str | None:
    named = vocabulary.fields_named(name)
    fields = (field for field in BLOCK_FIELDS if field in named)
    return next(fields, _ONLY_IN_A_BLOCK.get(vocabulary.key(name)))


def _under_names(table: RawTable) -> Blocks:
    names = [bare_name(column) for column in table.header]
    repeated = {name for name in names if names.count(name) > 1}
    runs: list[dict[str, str]] = []
    for column, name in zip(table.header, names, strict=True):
        if name in repeated and (field := _amount_field(name)):
            if not runs or field in runs[-1]:
                runs.append({})
            runs[-1][field] = column
    for line in table.captions if runs[1:] else ():
        above = (next(filter(None, map(line.get, run.values())), "") for run in runs)
        pairs = [(" ".join(firm.split()), run) for firm, run in zip(above, runs, strict=True)]
        blocks = {firm: run for firm, run in pairs if _names_a_firm(firm)}
        # A form may have more blocks than there were bids.
        if len(blocks) == sum(firm in blocks or _is_filled(table, run) for firm, run in pairs) > 1:
            return blocks
    return {}


def _names_a_firm(text: str) -> bool:
    return bool(re.search(r"[^\W\d_]", text)) and not _PLACING.fullmatch(languages.plain(text))


def _is_filled(table: RawTable, columns: dict[str, str]) -> bool:
    parsed = (numbers.parse(table.cells[name]) for name in columns.values())
    return any((amounts["written"] & (amounts["point"] != 0)).any() for amounts in parsed)


def _named_in_header(table: RawTable) -> Blocks:
    """“Alder unit price”, “Alder total”, “Birch unit price” and so on."""
    by_firm: Blocks = {}
    for column in (name for name in table.header if not vocabulary.fields_named(name)):
        if (found := _NAMED_AMOUNT.match(column)) and (field := _amount_field(found["amount"])):
            by_firm.setdefault(found["firm"], {})[field] = column
    blocks = {firm: columns for firm, columns in by_firm.items() if len(columns) == 2}
    bidding = ~cells.matches(pd.Series(list(blocks), dtype="str"), words.ESTIMATE)
    return blocks if bidding.sum() > 1 else {}


def as_items(of_items: pd.DataFrame, blocks: Blocks, remarks: Remarks) -> pd.DataFrame:
    """A row per firm and item. An item that a firm left blank stays, since it has no total then."""
    table = remarks.table.cells
    stacked, anyone = [], np.zeros(len(table), dtype=bool)
    for firm, columns in (one for one in blocks.items() if _is_filled(remarks.table, one[1])):
        amounts = {field: table[column].array for field, column in columns.items()}
        stacked.append(of_items.assign(bidder=firm, **amounts))
        for column in columns.values():
            anyone |= numbers.are_readable(table[column])
    rows = pd.concat(stacked or [of_items]).sort_values("row", kind="stable", ignore_index=True)
    remarks.notes.append("Read as a row per pay item, with a block of columns per bidder.")
    unpriced = rows["row"].isin(table.index[~anyone])
    return remarks.without(rows, unpriced, Rejection.UNPRICED_ITEM)
