"""Tabulations with a row per pay item, and under each firm's name a block of its prices."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen.bids.rejections import Rejection
from bidscreen.intake import vocabulary
from bidscreen.intake.remarks import Remarks
from bidscreen.intake.table import RawTable, bare_name
from bidscreen.intake.values import cells, numbers, words
from bidscreen.text import languages
from bidscreen.text.languages import any_of, listed

AMOUNTS = ("unit_price", "price")
_ONLY_IN_A_BLOCK = {
    name: field for field in AMOUNTS for name in listed(f"columns.in_a_block.{field}")
}
_PLACING = re.compile(f"(?:{any_of('columns.hints.placing')}(?: |$))+")
_NAMED_AMOUNT = re.compile(
    r"(?i)^(?P<firm>.+?)[\s_:–-]+(?P<amount>unit[ _]?(?:price|cost|rate)|einheitspreis|gesamtpreis"
    r"|total(?:[ _](?:price|amount|cost))?|extension|extended[ _](?:price|amount)|amount)$"
)


@dataclass(frozen=True)
class Block:
    """columns: of "price", "unit_price" or both."""

    firm: str
    columns: dict[str, str]


def find(table: RawTable) -> list[Block]:
    """None unless every block has a name of its own."""
    return _under_names(table) or _named_in_header(table)


def _amount(name: str) -> str | None:
    named = vocabulary.fields_named(name)
    fields = (field for field in AMOUNTS if field in named)
    return next(fields, _ONLY_IN_A_BLOCK.get(vocabulary.key(name)))


def _under_names(table: RawTable) -> list[Block]:
    names = [bare_name(column) for column in table.header]
    repeated = {name for name in names if names.count(name) > 1}
    runs: list[dict[str, str]] = []
    for column, name in zip(table.header, names, strict=True):
        if name in repeated and (field := _amount(name)):
            if not runs or field in runs[-1]:
                runs.append({})
            runs[-1][field] = column
    if len(runs) < 2:
        return []
    for line in table.captions:
        firms = [
            " ".join(next(filter(None, map(line.get, run.values())), "").split()) for run in runs
        ]
        named = [firm for firm in firms if _names_a_firm(firm)]
        # A form may have more blocks than there were bids.
        needed = [
            firm
            for firm, run in zip(firms, runs, strict=True)
            if firm in named or _is_filled(table, run)
        ]
        if len(set(named)) == len(needed) > 1:
            return [
                Block(firm, run) for firm, run in zip(firms, runs, strict=True) if firm in named
            ]
    return []


def _names_a_firm(text: str) -> bool:
    return bool(re.search(r"[^\W\d_]", text)) and not _PLACING.fullmatch(languages.plain(text))


def _is_filled(table: RawTable, columns: dict[str, str]) -> bool:
    parsed = (numbers.parse(table.cells[name]) for name in columns.values())
    return any((amounts["written"] & (amounts["point"] != 0)).any() for amounts in parsed)


def _named_in_header(table: RawTable) -> list[Block]:
    """“Alder unit price”, “Alder total”, “Birch unit price” and so on."""
    by_firm: dict[str, dict[str, str]] = {}
    for column in table.header:
        found = _NAMED_AMOUNT.match(column)
        if found and not vocabulary.fields_named(column) and (field := _amount(found["amount"])):
            by_firm.setdefault(found["firm"], {})[field] = column
    blocks = [Block(firm, columns) for firm, columns in by_firm.items() if len(columns) == 2]
    bidding = ~cells.matches(pd.Series([b.firm for b in blocks], dtype="str"), words.ESTIMATE)
    return blocks if bidding.sum() > 1 else []


def as_items(of_items: pd.DataFrame, blocks: list[Block], remarks: Remarks) -> pd.DataFrame:
    """A row per firm and item. An item that a firm left blank stays, since it has no total then."""
    table = remarks.table.cells
    stacked, anyone = [], np.zeros(len(table), dtype=bool)
    for block in (one for one in blocks if _is_filled(remarks.table, one.columns)):
        amounts = {field: table[column].array for field, column in block.columns.items()}
        stacked.append(of_items.assign(bidder=block.firm, **amounts))
        for column in block.columns.values():
            anyone |= (
                numbers.parse(table[column])[["point", "comma"]].notna().any(axis=1).to_numpy()
            )
    rows = pd.concat(stacked or [of_items]).sort_values("row", kind="stable", ignore_index=True)
    remarks.notes.append("Read as a row per pay item, with a block of columns per bidder.")
    unpriced = rows["row"].isin(table.index[~anyone])
    return remarks.without(rows, unpriced, Rejection.UNPRICED_ITEM)
