"""Pay items against the file's own arithmetic: its extensions, subtotals and totals."""

import numpy as np
import pandas as pd

from bidscreen.intake.options import which_column
from bidscreen.intake.remarks import Remarks
from bidscreen.intake.shapes.layout import Layout
from bidscreen.intake.values import cells, words
from bidscreen.intake.vocabulary import hints_at
from bidscreen.text import languages, wording

_FLAG = "--totals stated or --totals computed"
_OF_CODES = languages.listed("columns.parts.number")
_OF_BASE = rf"(?i)(?:^|\PL){languages.any_of('labels.base')}(?:\PL|$)"


def _mention(rows: pd.Series, pattern: str, layout: Layout) -> pd.Series:
    """Whether a cell of these rows does. A firm may be called Total, and a lump sum's unit is."""
    table = layout.table.cells.loc[rows.unique()]
    found = np.zeros(len(table), dtype=bool)
    for column in table.columns.difference([layout.columns.get("bidder", "")]) if len(rows) else ():
        if not languages.plain(column).startswith("unit"):
            found |= cells.matches(cells.as_text(table[column]), pattern)
    return rows.isin(table.index[found])


def _is_per_unit(layout: Layout) -> bool:
    """Whether the price's column is also taken for the unit price, which it may be."""
    return layout.columns.get("unit_price") == layout.columns.get("price", "")


def are_totals(items: pd.DataFrame, layout: Layout) -> pd.Series:
    """Among pay items, they would be added to the bid a second time."""
    measure = "quantity" if _is_per_unit(layout) else "unit_price"
    measured = items.filter([measure]).notna().any(axis=1)
    rows = items["row"][~measured]
    totals = _mention(rows, words.TOTAL, layout)
    if "quantity" in items:
        # As in “Subtotal, schedule A”. An item has a quantity.
        totals |= _mention(rows, words.NAMES_A_SUM, layout) & items["quantity"][~measured].isna()
    totals = totals.reindex(items.index, fill_value=False)
    if "item" in items and len(names := items["item"].dropna().drop_duplicates()) > 1:
        totals |= items["item"].isin(names[cells.matches(names, words.TOTAL)])
    described = items.filter(["item", "quantity"])
    bare = described.isna().all(axis=1) & (described.shape[1] > 0)
    if layout.blocks and described.shape[1] == 2 and bare.mean() < 0.6:
        # Whatever its words, such as “Bid as read”.
        totals |= bare & ~measured
    others = items["price"].mask(bare | totals).groupby(items["bid"]).transform("sum")
    return totals | (bare & np.isclose(items["price"], others, rtol=1e-9, atol=0.011))


def _ask_about_other_amounts(layout: Layout, remarks: Remarks) -> None:
    """Without quantities, the price may be that of one unit. Some other column then has the
    row's amount or its quantity, which is the same for rivals and, unlike a code, in no order."""
    sample, price, file = layout.sample, layout.columns.get("price", ""), layout.table.name
    if not price or hints_at("total", price):
        return
    bid, prices = sample.by("bidder"), sample.amounts(price)

    def is_shared(values: pd.Series) -> bool:
        sums = np.log1p(values.abs().groupby(bid).transform("sum")).round(3)
        return (sample.by_tender(sums)["nunique"] == 1).mean() > 0.5

    for column in filter(sample.is_numeric, layout.unused):
        if not sample.varies(values := sample.amounts(column), "bidder"):
            continue
        ratio = (values / prices.where(prices > 0)).round(2)
        multiple = ratio.mean() > 1 and sample.varies(ratio, "bidder") and is_shared(ratio)
        unordered = (values.groupby(bid).diff() < 0).groupby(bid).any().mean() > 0.5
        unordered &= languages.plain(column).rpartition(" ")[2] not in _OF_CODES
        if "price" not in layout.stated and (hints_at("total", column) or multiple):
            text = f"In {file}, is a pay item's amount under “{price}” or “{column}”?"
            remarks.blocking.append(which_column(file, "price", text, "--map price=COLUMN"))
        elif "quantity" not in layout.stated and unordered and is_shared(values):
            text = f"Is “{column}” of {file} the quantity, and “{price}” the price of one unit?"
            remarks.blocking.append(which_column(file, "quantity", text))


def with_checked_amounts(items: pd.DataFrame, layout: Layout, remarks: Remarks) -> pd.DataFrame:
    """Quantity times unit price must give the row's amount, but for rounding."""
    if not {"quantity", "unit_price"} <= set(items):
        _ask_about_other_amounts(layout, remarks)
        return items
    product, answer = (items["quantity"] * items["unit_price"]).round(6), remarks.options.totals
    if answer == "computed":
        return items.assign(price=product.fillna(items["price"]))
    gap = (product - items["price"]).abs()
    if _is_per_unit(layout):
        text = (
            f"{layout.table.name} has quantities, and “{layout.columns['price']}” may be the "
            "price of one unit. Do its amounts count, or those computed with the quantities?"
        )
        if gap.any() and not answer:
            remarks.ask("totals", text, _FLAG)
        return items.drop(columns="unit_price")
    # The unit price may be shown to the cent, and the amount to the whole unit.
    wrong = gap > np.maximum(0.001 * product.abs(), 1) + 0.005 * items["quantity"].abs()
    if wrong.any() and not answer:
        text = (
            f"In {wording.count(items['row'][wrong].nunique(), 'row')} of {layout.table.name}, "
            f"quantity times unit price is not the amount: {wording.price(product[wrong].iloc[0])} "
            f"against {remarks.example(items, 'price', wrong)}. Which amounts count?"
        )
        remarks.ask("totals", text, _FLAG)
    return items


def checked_prices(
    bids: pd.DataFrame, ways: pd.DataFrame, totals: pd.DataFrame, layout: Layout, remarks: Remarks
) -> pd.Series:
    """One of the `ways` to add up a bid must give the last of its `totals`, or all of them
    together, as those of sections do. A higher last one may add tax to an earlier one."""
    totals = totals[totals["price"] > 0]
    sections = totals["price"].groupby(totals["bid"]).sum().reindex(bids.index)
    final = totals[~_mention(totals["row"], words.NAMES_A_SUBTOTAL, layout)]
    # That of the base bid is the surest, and one that is called a total the next.
    surety = sum(_mention(final["row"], one, layout) * 1 for one in (words.NAMES_A_SUM, _OF_BASE))
    final = final.assign(surety=surety).sort_values("surety", kind="stable")
    stated = final.groupby("bid")["price"].last().reindex(bids.index)
    if "stated_total" in bids:
        stated = bids["stated_total"].where(bids["stated_total"] > 0, stated)
    wrong = stated.notna() & bids["price"].notna()
    for added in (bids["price"], *(ways[name].reindex(bids.index) for name in ways)):
        earlier = (totals["price"] - totals["bid"].map(added)).abs().groupby(totals["bid"]).min()
        gaps = [stated - added, sections - added, earlier.reindex(bids.index).where(stated > added)]
        wrong &= ~(pd.concat(gaps, axis=1).abs().min(axis=1) <= np.maximum(1, 1e-5 * added))
    if wrong.any() and not remarks.options.totals:
        said, computed = (wording.price(one[wrong].iloc[0]) for one in (stated, bids["price"]))
        text = (
            f"In {layout.table.name}, the items of {wording.count(wrong.sum(), 'bid')} do not add "
            f"up to the stated total, as with {remarks.example(bids, 'bidder', wrong)}: {computed} "
            f"against {said}. Which amounts count?"
        )
        remarks.ask("totals", text, _FLAG)
    return bids["price"].mask(wrong & (remarks.options.totals == "stated"), stated)
