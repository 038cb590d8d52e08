"""Tables with a row per tender and a column per bidder."""

import re

import numpy as np
import pandas as pd

from bidscreen.bids.rejections import Rejection
from bidscreen.errors import InputError
from bidscreen.intake import mapping, vocabulary
from bidscreen.intake.options import ReadOptions
from bidscreen.intake.remarks import Remarks
from bidscreen.intake.table import RawTable
from bidscreen.intake.values import cells, numbers, words
from bidscreen.text import languages, wording
from bidscreen.text.languages import any_of

_SUMMARY = re.compile(f"(?:{any_of('columns.hints.summary')}(?: |$))+")


def price_columns(table: RawTable, columns: mapping.Columns, options: ReadOptions) -> list[str]:
    """The columns that could each hold one bidder's prices."""
    if options.bidder_columns:
        found = (mapping.column_named(table, name) for name in options.bidder_columns)
        return list(dict.fromkeys(filter(None, found)))
    percent = options.discounts is not None or options.shape == "wide"
    return [
        column
        for column in table.header
        if column not in columns.values()
        and not _describes_tender(column)
        and mapping.is_numeric(table.cells[column].head(100 * mapping.SAMPLE_ROWS), percent)
    ]


def _describes_tender(column: str) -> bool:
    spelled = pd.Series([column], dtype="str")
    return bool(
        vocabulary.fields_named(column)
        or _SUMMARY.fullmatch(languages.plain(column))
        or cells.matches(spelled, f"{words.ESTIMATE}|{words.TOTAL}")[0]
    )


def names_an_amount(column: str) -> bool:
    """“Initial cost” and “Final cost” are of like size too, and are no bidders."""
    stem, number = _numbered(column)
    words_of = languages.plain(stem).split()
    amounts = ({"price", "reserve_price"} & set(vocabulary.fields_named(w)) for w in words_of)
    return not number and (any(amounts) or vocabulary.hints_at("cost", stem))


def one_row_per_tender(table: RawTable, columns: mapping.Columns) -> bool:
    key = [columns[name] for name in ("tender_id", "lot") if name in columns]
    sample = table.cells.head(mapping.SAMPLE_ROWS)[key].apply(cells.as_text).dropna(how="all")
    return bool(key) and not sample.duplicated().any()


def comparable(table: RawTable, prices: list[str]) -> bool:
    """Whether each column is of the size of the others, as bids for the same thing are."""
    sample = table.cells.head(mapping.SAMPLE_ROWS)
    amounts = pd.DataFrame({c: numbers.amounts(numbers.parse(sample[c]), "point") for c in prices})
    totals = cells.matches(cells.as_text(sample.iloc[:, 0]), words.TOTAL)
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
