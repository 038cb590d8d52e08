"""Bids that are percentages off. They become prices here, so that nothing else need know."""

import pandas as pd

from bidscreen.bids.schema import OF_BASE, TENDER_KEY
from bidscreen.errors import InputError
from bidscreen.intake import vocabulary
from bidscreen.intake.remarks import Remarks
from bidscreen.intake.shapes.layout import Layout
from bidscreen.intake.values.cells import Values

# The column that marks the bids whose `price` is still a discount in percent.
IS_DISCOUNT = "is_discount"


def of_prices(
    rows: pd.DataFrame, amounts: Values, percent: pd.Series, layout: Layout, remarks: Remarks
) -> Values:
    """`percent` marks the prices that are written with a percent sign."""
    price = amounts["price"]
    if remarks.options.discounts is None and not layout.table.standard:
        _ask_if_in_doubt(rows, amounts, percent, layout, remarks)
    if not remarks.options.discounts:
        return {}
    if (price.abs() > 100).sum() * 2 > price.count():
        raise InputError(
            f"The bids of {layout.table.name} cannot be percentages off: there is "
            f"{remarks.example(rows, 'price', price.abs() > 100)}.",
            "Read them as prices.",
            "--no-discounts",
        )
    if not percent.any() and price.abs().max() < 1:
        remarks.notes.append(
            "All discounts are below 1, so they are read as shares: 0.05 is 5% off. "
            "If it is 0.05% off, write it with a percent sign."
        )
        price = price * 100
    if price.max() <= 0 and price.min() < 0:
        remarks.notes.append("No discount is above zero, so -5% is read as 5% off.")
        price = -price
    elif price.median() < 0:
        remarks.notes.append("Most discounts are negative. Those bids are above the base price.")
    return {"price": price, IS_DISCOUNT: pd.Series(True, rows.index, "boolean")}


def _ask_if_in_doubt(
    rows: pd.DataFrame, amounts: Values, percent: pd.Series, layout: Layout, remarks: Remarks
) -> None:
    price, header = amounts["price"], layout.columns.get("price", "")
    small = price.abs().max() <= 100 and price.nunique() > 2
    if percent.any():
        cause = f"are percentages, such as {remarks.example(rows, 'price', percent)}"
    elif price.abs().median() <= 100 and (vocabulary.names_a_discount(header) or "%" in header):
        cause = f"stand under “{header}”"
    elif small and "reserve_price" in amounts and amounts["reserve_price"].median() >= 5000:
        cause = "are all 100 or less, beside estimates in the thousands"
    else:
        return
    text = (
        f"The bids of {layout.table.name} {cause}. Are they discounts, of which the highest wins?"
    )
    flag = "--discounts if so, or --no-discounts if they are prices or rates"
    remarks.ask("discounts", text, flag)


def as_prices(bids: pd.DataFrame, remarks: Remarks) -> pd.DataFrame:
    """The highest discount wins, and that is the lowest price."""
    if IS_DISCOUNT not in bids:
        return bids
    blank = pd.Series(index=bids.index, dtype="float64")
    reserve = bids.get("reserve_price", blank).where(lambda amount: amount > 0)
    reserve = reserve.groupby([bids[name] for name in TENDER_KEY]).transform("first")
    baseless = reserve.isna()
    base = reserve.fillna(100)
    changed = {"price": (base * (100 - bids["price"]) / 100).round(6), "reserve_price": base}
    if baseless.any():
        changed["currency"] = bids.get("currency", blank.astype("str")).mask(baseless, OF_BASE)
    if "floor_price" in bids:
        changed["floor_price"] = bids["floor_price"].mask(baseless)
    if "award_rule" in bids:
        changed["award_rule"] = bids["award_rule"].replace("highest", "lowest")
    ways = {"the reserve price less the discount": ~baseless}
    ways["100 less the discount, where no reserve price gives the base"] = baseless
    how = ", or ".join(way for way, used in ways.items() if used.any())
    remarks.notes.append(f"The bids are discounts. Each price is {how}.")
    return bids.assign(**changed)
