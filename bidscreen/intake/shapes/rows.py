"""Telling bids from the other rows of a table: headings, notes and subtotals."""

import numpy as np
import pandas as pd

from bidscreen.bids.rejections import Rejection
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.errors import InputError
from bidscreen.intake.options import LABELS
from bidscreen.intake.remarks import Remarks
from bidscreen.intake.shapes import bidder_columns
from bidscreen.intake.shapes.layout import Layout
from bidscreen.intake.table import ROWS_PER_FILE, bare_name
from bidscreen.intake.values import cells, words
from bidscreen.text import wording

_ROUNDED = r"^\d[.,]\d{1,5}[eE]\+\d\d$"


def select(layout: Layout, remarks: Remarks) -> pd.DataFrame:
    """The rows that may be bids, under the fields' names. Tender and lot are text already."""
    source = layout.table.cells
    columns = {field: cells.joined(source, name).array for field, name in layout.columns.items()}
    rows = pd.DataFrame({**columns, "row": source.index}, copy=False)
    if layout.wide is not None:
        rows = bidder_columns.as_bids(rows, layout.wide, remarks.options.shape == "items", remarks)
    if layout.blocks:
        rows = bidder_columns.as_items(rows, layout.blocks, remarks)
    rows = remarks.without(rows, rows["row"].isin(_headers(layout)), Rejection.REPEATED_HEADER)
    for name in rows.columns.intersection(TENDER_KEY):
        # As a blank, it would put the bid among the wrong rivals.
        broken = cells.errors(rows[name])
        rows = remarks.without(rows, broken, Rejection.CELL_ERROR, LABELS[name].lower())
    if "tender_id" in rows and (ids := rows["tender_id"]).dtype in (object, float):
        # Beyond 2**53, different ids become the same floating-point number.
        rounded = np.array([isinstance(cell, float) and cell > 2**53 for cell in ids], dtype=bool)
        rows = remarks.without(rows, rounded, Rejection.ROUNDED_ID)
    for field in rows.columns.intersection([*TENDER_KEY, "bid_id"]):
        text = cells.value_text(rows[field])
        ditto = cells.matches(text, words.DITTO)
        rows[field] = text.mask(ditto) if ditto.any() else text
    # A cell that is part of the id counts once.
    pieces = layout.columns.get("tender_id", "").split(cells.JOINER)
    again = [f for f, column in layout.columns.items() if pieces[1:] and column in pieces]
    lone = _lone_cell(rows.drop(columns=again))
    if layout.tenders:
        rows["tender_id"] = pd.array(layout.tenders, "str").take(rows["row"] // ROWS_PER_FILE)
    if "tender_id" not in rows:
        return remarks.without(rows, rows["bid_id"].isna(), Rejection.NO_BID_ID)
    rows = remarks.without(_fill_blank_ids(rows, lone, remarks), lone, Rejection.NOTE)
    for name in ("lot", "bidder") if "item" in rows else ("lot",):
        rows = _fill_down(rows, name, remarks)
    rows = remarks.without(rows, rows["tender_id"].isna(), Rejection.NO_TENDER_ID)
    if cells.matches(ids := rows["tender_id"], f"{words.SUBTOTAL}|{words.TOTAL}|{_ROUNDED}").any():
        # “T1 Total” beside the tender “T1”.
        of_another = cells.replaced(ids, words.SUBTOTAL, "").isin(ids.unique())
        totals = (of_another & cells.matches(ids, words.SUBTOTAL)) | cells.matches(ids, words.TOTAL)
        rows = remarks.without(rows, totals, Rejection.TOTAL)
        rows = remarks.without(rows, cells.matches(ids[~totals], _ROUNDED), Rejection.ROUNDED_ID)
    return _of_each_round(rows, layout) if layout.sample.rounds else rows


def _of_each_round(rows: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """A row per firm and round, from a column per round."""
    prices = (layout.table.cells[column][rows["row"]].array for column in layout.sample.rounds)
    first, *later = (rows.assign(round=str(n), price=one) for n, one in enumerate(prices, 1))
    rounds = pd.concat([first, *(one[cells.filled(one["price"])] for one in later)])
    return rounds.sort_values("row", kind="stable", ignore_index=True)


def with_errors_blank(rows: pd.DataFrame, remarks: Remarks) -> pd.DataFrame:
    """“#REF!” is no firm."""
    for name in rows.columns.drop(["row", *TENDER_KEY], errors="ignore"):
        if (broken := cells.errors(rows[name])).any():
            remarks.blank(rows, name, broken, "a spreadsheet's error")
            rows = rows.assign(**{name: rows[name].mask(broken)})
    return rows


def _headers(layout: Layout) -> pd.Index:
    """The rows that name the columns again. In another order, they would swap the fields."""
    table, names = layout.table, list(map(bare_name, layout.table.header))
    first = next((name for name in layout.columns.values() if name in names), table.header[0])
    if not (suspects := cells.as_text(table.cells[first]).isin(names).to_numpy()).any():
        return pd.Index([], "int64")
    text = table.cells[suspects].apply(cells.as_text)
    if (moved := (text.isin(names) & (text != names)).sum(axis=1) > 1).any():
        place = table.place(moved.idxmax())
        cause = f"In {table.name}, {place} names the columns again, in another order."
        raise InputError(cause, "Put each table in a file or sheet of its own.")
    return text.index[(text == names).sum(axis=1) > 1]


def _lone_cell(rows: pd.DataFrame) -> np.ndarray:
    """Rows with one cell and no price. In a table of only ids and prices, a known id is a bid."""
    fields = [name for name in rows if name not in ("row", "price")]
    lone = ~cells.filled(rows["price"]) if "price" in rows else np.ones(len(rows), dtype=bool)
    seen = np.zeros(len(rows), dtype=int)
    for name in fields:
        # Pay items may have no price, but nearly all are settled by their first two cells.
        seen[lone] += cells.filled(rows[name][lone])
        lone &= seen <= 1
    if lone.any() and fields == ["tender_id"]:
        lone &= ~rows["tender_id"].isin(rows["tender_id"][~lone].unique()).to_numpy()
    return lone


def _fill_blank_ids(rows: pd.DataFrame, lone: np.ndarray, remarks: Remarks) -> pd.DataFrame:
    """Reports often name a tender only in its first row."""
    ids, file, options = rows["tender_id"], rows["row"] // ROWS_PER_FILE, remarks.options
    blank = ids.isna() & ~lone
    if not blank.any() or options.blank_ids == "skip":
        return rows
    if "bidder" in rows:
        names = cells.as_text(rows["bidder"])
        is_item = "item" in rows and _nameless_items(rows, ids.ffill())
        blank &= (names.notna() | is_item) & ~cells.matches(names, words.TOTAL)
    blank &= ids.notna().groupby(file).cummax()
    if options.blank_ids != "fill":
        if not (blank := blank & _named_once(rows, ids)).any():
            return rows
        _ask_about_blanks(rows["row"][blank], "tender id", "tender", remarks)
    if "lot" in rows:
        above = rows["lot"].groupby(ids.notna().cumsum()).ffill()
        rows = rows.assign(lot=rows["lot"].mask(blank, above))
    return rows.assign(tender_id=ids.mask(blank, ids.ffill()))


def _fill_down(rows: pd.DataFrame, name: str, remarks: Remarks) -> pd.DataFrame:
    """Where a lot or a firm is named only in its first row, the others would compete with it."""
    if name not in rows or remarks.table.standard:
        return rows
    text = rows[name] if name in TENDER_KEY else cells.as_text(rows[name])
    if text.count() in (0, len(rows)):
        return rows
    file, options = rows["row"] // ROWS_PER_FILE, remarks.options
    above = text.groupby([rows["tender_id"], file]).ffill()
    blank = text.isna() & above.notna()
    if name == "bidder":
        blank &= _nameless_items(rows, rows["tender_id"])
    if not (blank.any() and (blank := blank & _named_once(rows, text, name)).any()):
        return rows
    if not options.blank_ids:
        _ask_about_blanks(rows["row"][blank], name, name, remarks)
    return rows if options.blank_ids == "skip" else rows.assign(**{name: text.mask(blank, above)})


def _named_once(rows: pd.DataFrame, text: pd.Series, *fields: str) -> pd.Series:
    """The rows of those files in which no two filled cells of `text` mean the same."""
    file = rows["row"] // ROWS_PER_FILE
    named = rows.filter({*TENDER_KEY, *fields}).assign(file=file)[text.notna()]
    return ~file.isin(named["file"][named.duplicated()].unique())


def _nameless_items(rows: pd.DataFrame, tender: pd.Series) -> pd.Series:
    """Items without a bidder, unless all are totals, unpriced, or also priced by a named rival."""
    items, named = cells.as_text(rows["item"]), cells.as_text(rows["bidder"]).notna()
    nameless = items.notna() & ~named
    further = nameless & ~named.groupby([tender, items], dropna=False).transform("any")
    amounts = rows[further & ~cells.matches(items, words.TOTAL)].filter(["price", "unit_price"])
    return nameless & any(cells.filled(amounts[name]).any() for name in amounts)


def _ask_about_blanks(numbers: pd.Series, cell: str, owner: str, remarks: Remarks) -> None:
    """The reading goes on as if they did, to find the other questions."""
    text = (
        f"{remarks.table.name} has {wording.count(len(numbers), 'row')} with no {cell}, "
        f"first {remarks.table.place(numbers.iloc[0])}. Do such rows belong to the {owner} above?"
    )
    remarks.ask("blank_ids", text, "--blank-ids fill or --blank-ids skip")
