"""Totals among pay items, which would be added to the bid a second time."""

import numpy as np
import pandas as pd

from bidscreen.bids.rejections import Rejection
from bidscreen.intake.remarks import Remarks, example
from bidscreen.intake.shapes.items import bid_numbers
from bidscreen.intake.shapes.layout import Layout
from bidscreen.intake.values import cells, words
from bidscreen.text import languages, wording


def without(items: pd.DataFrame, layout: Layout, remarks: Remarks) -> pd.DataFrame:
    table = layout.table.cells
    labelled, mentioned = np.zeros((2, len(table)), dtype=bool)
    for column in table:
        # A firm may be called Total, and the unit of a lump sum is "sum".
        of_units = languages.plain(column).startswith("unit")
        if column != layout.columns.get("bidder") and not of_units:
            text = cells.as_text(table[column])
            labelled |= cells.matches(text, words.TOTAL)
            mentioned |= cells.matches(text, words.NAMES_A_SUM)
    totals = items["row"].isin(table.index[labelled])
    if "quantity" in items:
        # As in “Subtotal, schedule A”. An item has a quantity.
        totals |= items["row"].isin(table.index[mentioned]) & items["quantity"].isna()
    totals &= items.filter(["unit_price"]).isna().all(axis=1)
    if "item" in items:
        totals |= cells.matches(items["item"], words.TOTAL) & (items["item"].nunique() > 1)
    if layout.blocks:
        totals |= _outside_the_items(items)
        _note_other_totals(items, totals, remarks)
    items = remarks.without(items, totals, Rejection.TOTAL)
    items = remarks.without(items, _repeats_sum(items, bid_numbers(items)), Rejection.TOTAL)
    if (copies := table.index[table.duplicated()].intersection(items["row"].unique())).size:
        remarks.notes.append(
            f"{wording.count(len(copies), 'row')} the same as an earlier one, first row "
            f"{copies[0]}, added to the bid all the same."
        )
    return items


def _outside_the_items(items: pd.DataFrame) -> pd.Series:
    """Whatever its words, such as “Bid as read”: a row with no number, quantity or unit price."""
    bare = items.filter(["item", "quantity", "unit_price"]).isna().all(axis=1)
    return bare & ({"item", "quantity"} <= set(items) and bare.mean() < 0.5)


def _note_other_totals(items: pd.DataFrame, totals: pd.Series, remarks: Remarks) -> None:
    bid = bid_numbers(items)
    added = items["price"].mask(totals).groupby(bid).transform("sum")
    stated = items["price"].where(totals)
    agrees = ((stated - added).abs() < 0.5) | (
        (stated.groupby(bid).transform("sum") - added).abs() < 0.5
    )
    if (differs := stated.notna() & ~agrees.groupby(bid).transform("any")).any():
        remarks.notes.append(
            f"The total of {example(items, 'bidder', differs)} is not the sum of its items. "
            "The sum counts."
        )


def _repeats_sum(items: pd.DataFrame, bid: pd.Series) -> pd.Series:
    """A row that names no item and equals all the others together."""
    described = items.filter(["item", "quantity"])
    bare = described.isna().all(axis=1) & (described.shape[1] > 0)
    others = items["price"].mask(bare).groupby(bid).transform("sum")
    return bare & np.isclose(items["price"], others, rtol=1e-9, atol=0.011)
