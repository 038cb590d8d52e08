"""Several rows from one bidder: variants of a bid, or pay items that add up to one."""

import numpy as np
import pandas as pd

from bidscreen.bids import bills, grouping
from bidscreen.bids.rejections import Rejection
from bidscreen.errors import InputError
from bidscreen.intake.remarks import Remarks
from bidscreen.intake.shapes import alternates, contests, figures, sums
from bidscreen.intake.shapes.layout import Layout
from bidscreen.intake.table import ROWS_PER_FILE
from bidscreen.intake.values import cells, discounts, words
from bidscreen.text import languages, wording

_FLAG = (
    "--shape items to add them up, --shape bids to count each firm's lowest, --shape lots if each "
    "item is awarded apart, --shape call-offs if each date is, or --map lot=COLUMN for other lots"
)


def are_items(bids: pd.DataFrame, layout: Layout, remarks: Remarks) -> bool:
    shape, file = remarks.options.shape, layout.table.name
    if layout.blocks:
        return shape != "bids"
    if shape == "items":
        return not _repeat_their_total(bids, remarks)
    if shape in ("bids", "lots") or layout.table.standard:
        return False
    itemised = any(name in bids and bids[name].nunique() > 1 for name in ("item", "quantity"))
    if (bids["bid"] < 0).all():
        if itemised and "item" in bids and bids["contest"].duplicated().any():
            _ask(f"{file} lists pay items, and names no bidders.", remarks)
        return False
    counting = bids["price"].notna() & ~words.has_status(bids, "withdrawn")
    offers = bids[contests.repeated(bids) & counting].groupby("bid")
    several = offers["price"].nunique()[lambda count: count > 1]
    # Different items may happen to cost the same.
    if several.empty and not ("item" in bids and (offers["item"].nunique() > 1).any()):
        return False
    if _are_line_totals(bids):
        if "stated_total" not in bids and (lacking := _lack_items(bids)).any():
            firm = remarks.example(bids, "bidder", lacking)
            cause = f"In {file}, firms price different items of one tender"
            _ask(f"{cause}: {firm} lacks some that its rivals have.", remarks)
        return True
    if len(several) and (itemised or layout.wide or _everyone_repeats(bids, several)):
        firm = remarks.example(bids, "bidder", bids["bid"] == several.index[0])
        cause = f"In {file}, firms have several prices in one tender"
        _ask(f"{cause}, such as {firm} with {several.iloc[0]}.", remarks)
    return False


def _ask(cause: str, remarks: Remarks) -> None:
    text = f"{cause} Are such rows pay items of one bid, variants, or awarded apart?"
    remarks.ask("shape", text, _FLAG, "items", "bids", "lots", "call-offs")


def _lack_items(bids: pd.DataFrame) -> pd.Series:
    """Rows of firms that have no row for an item that a rival prices."""
    if "item" not in bids:
        return pd.Series(False, bids.index)
    item = pd.Series(pd.factorize(bids["item"])[0], bids.index)
    priced = bids.filter(["quantity", "unit_price"]).notna().all(axis=1)
    of_firm = ~bids[figures.IS_ESTIMATE]
    due = alternates.labels(bids).isna() & of_firm & (item >= 0)
    due = item.where(due & priced.groupby([bids["contest"], item]).transform("any"))
    own = due.groupby(bids["bid"]).transform("nunique")
    return of_firm & priced & (own < due.groupby(bids["contest"]).transform("nunique"))


def _are_line_totals(bids: pd.DataFrame) -> bool:
    if not {"quantity", "unit_price"} <= set(bids):
        return False
    product = bids["quantity"] * bids["unit_price"]
    agrees = np.isclose(product, bids["price"], rtol=0.01)[product.notna()]
    # Variants of one supply differ in price alone.
    differ = "item" in bids or (bids.groupby("bid")["quantity"].nunique() > 1).any()
    return differ and agrees.sum() > 0.8 * len(agrees)


def _repeat_their_total(bids: pd.DataFrame, remarks: Remarks) -> bool:
    """Beside each item, the price may be that of the whole bid."""
    if "bidder" not in bids or _are_line_totals(bids):
        return False
    prices = bids["price"].groupby(bids["bid"])
    repeat = (prices.count() > 1).any() and (prices.nunique() < 2).all()
    if repeat:
        remarks.notes.append("Each item repeats the price of its whole bid, which counts once.")
    return repeat


def _everyone_repeats(bids: pd.DataFrame, several: pd.Series) -> bool:
    """Some firms offer variants. Items, or lots, come from all the firms of a tender."""
    firms = bids[["contest", "bid"]][bids["bid"] >= 0].drop_duplicates("bid")
    counts = firms["bid"].isin(several.index).groupby(firms["contest"]).agg(["sum", "size"])
    everyone = (counts["sum"] > 1) & (counts["sum"] == counts["size"])
    return len(several) * 2 > len(firms) or everyone.sum() > 0.1 * (counts["sum"] > 0).sum()


def with_one_spelling(bids: pd.DataFrame) -> pd.DataFrame:
    """Where one row says “ALDER” or “Alder.”, Alder's items would add up to two low bids."""
    if not {"bidder", "item"} <= set(bids):
        return bids
    names = bids["bidder"].dropna().drop_duplicates()
    if names.map(languages.plain).is_unique:
        return bids
    firms = bids[["contest", "bid", "bidder"]].drop_duplicates("bid")
    folded = cells.mapped(firms["bidder"], lambda name: languages.plain(name) or name)
    first = firms["bidder"].groupby([firms["contest"], folded]).transform("first")
    if first.equals(firms["bidder"]):
        return bids
    return contests.numbered(bids.assign(bidder=bids["bid"].map(first.set_axis(firms["bid"]))))


def summed(items: pd.DataFrame, layout: Layout, remarks: Remarks) -> pd.DataFrame:
    """A row per bid. One that lacks an item's price has no total, rather than a low one."""
    whose = [name for name in ("bidder", "bid_id") if name in items]
    if not whose:
        cause = "Pay items are added up per bidder."
        raise InputError(cause, "Name that column.", "--map bidder=COLUMN")
    if discounts.IS_DISCOUNT in items:
        raise InputError(
            "Discounts on pay items cannot be added up.",
            "Give each item's price, or read each item as a lot.",
            "--shape lots",
        )
    if "bid_id" in items:
        items = items.assign(bid=items.groupby(["contest", *whose], dropna=False).ngroup())
    is_total = sums.are_totals(items, layout)
    totals, items = items[is_total], remarks.without(items, is_total, Rejection.TOTAL)
    items = remarks.without(items, items[whose].isna().all(axis=1), Rejection.NO_BIDDER)
    _note_copies(items, remarks)
    items = sums.with_checked_amounts(items, layout, remarks)
    label = alternates.labels(items) if "alternate" in items else alternates.sections(items, layout)
    ways = pd.DataFrame({"all": items["price"], "base": items["price"].where(label.isna())})
    ways = ways.groupby(items["bid"]).sum()
    items = alternates.without_unchosen(items, label, remarks)
    remarks.summed.append(items["row"][~items[figures.IS_ESTIMATE]])
    by_bid = items.groupby("bid", sort=False)
    bids = by_bid.first().assign(bill=bills.from_rows(items, items["bid"]))
    complete = by_bid["price"].count() == by_bid.size()
    for name in items.columns.intersection(["currency", "vat_included", "status"]):
        complete &= by_bid[name].nunique() < 2
    bids["price"] = by_bid["price"].sum().round(6).where(complete)
    for name in items.columns.intersection(["reserve_price", "floor_price"]):
        if (by_bid[name].nunique() > 1).any():
            bids[name] = by_bid[name].sum(skipna=False).round(6)
    if "status" in items:
        disqualified = (items["status"] == "disqualified").groupby(items["bid"], sort=False).any()
        bids["status"] = bids["status"].mask(disqualified, "disqualified")
    for name in items.columns.intersection(["submitted_at", "won"]):
        bids[name] = by_bid[name].max()
    bids["price"] = sums.checked_prices(bids, ways, totals, layout, remarks)
    of_firms = wording.count(len(remarks.summed[-1]), "pay item")
    firms = wording.count((~bids[figures.IS_ESTIMATE]).sum(), "bid")
    remarks.notes.append(f"Added up {of_firms} to {firms}.")
    if (lacking := bids["price"].isna()).any():
        remarks.notes.append(
            f"No total for {wording.count(lacking.sum(), 'bid')} with an item unpriced, or of "
            "another currency, VAT basis or status, such as that of "
            f"{remarks.example(bids, whose[0], lacking)}."
        )
    remarks.without(items, items[figures.IS_ESTIMATE], Rejection.ESTIMATE)
    return bids.reset_index()


def under_their_total(bids: pd.DataFrame, remarks: Remarks) -> pd.DataFrame:
    """Rows with unit prices that each repeat the price of their whole bid become that bid."""
    if "unit_price" not in bids or remarks.options.shape in ("bids", "lots"):
        return bids
    rows = bids[(bids["bid"] >= 0) & bids["unit_price"].notna() & ~bids[figures.IS_ESTIMATE]]
    distinct = (
        rows.filter(["price", "status", "bid_id", "unit_price"]).groupby(rows["bid"]).nunique()
    )
    if not (distinct.pop("unit_price") > 1).any() or (distinct > 1).any(axis=None):
        return bids
    remarks.summed.append(rows["row"])
    first = rows.sort_values("price", kind="stable")["bid"].drop_duplicates()
    bill = first.map(bills.from_rows(rows, rows["bid"]))
    return bids.drop(rows.index.difference(first.index)).assign(bill=bill)


def _note_copies(items: pd.DataFrame, remarks: Remarks) -> None:
    amount = grouping.paired(items["bid"].to_numpy(), pd.factorize(items["price"].fillna(0))[0])
    alike = remarks.table.cells.loc[np.unique(items["row"][grouping.recurs(amount)])]
    copies = alike.index[alike.assign(**{"": alike.index // ROWS_PER_FILE}).duplicated()]
    if copies.size:
        remarks.notes.append(
            f"{wording.count(len(copies), 'row')} the same as an earlier one, first "
            f"{remarks.table.place(copies[0])}, added to the bid all the same."
        )
