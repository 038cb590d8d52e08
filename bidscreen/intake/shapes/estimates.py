"""The buyer's estimate, where it is laid out like a bidder or is not that of the row's lot."""

import pandas as pd

from bidscreen.bids.rejections import Rejection
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.intake.remarks import Remarks
from bidscreen.intake.shapes.figures import IS_ESTIMATE, NEARLY_ALL, some_tenders
from bidscreen.intake.shapes.layout import Layout
from bidscreen.intake.values import discounts, vat
from bidscreen.text import wording

# The lots' prices add up to less than this many times an estimate that is for all of them.
_MOST_FOR_ALL_LOTS = 1.25


def as_reserve(bids: pd.DataFrame, remarks: Remarks) -> pd.DataFrame:
    """An estimate among the bidders becomes its tender's reserve price. Of several, the highest."""
    if not (estimate := bids[IS_ESTIMATE]).any():
        return bids
    own = bids[estimate].sort_values("price", ascending=False).drop_duplicates("contest")
    own = own.set_index("contest").reindex(bids["contest"]).set_axis(bids.index)
    reserve = own["price"].where(own["price"] > 0)
    if "currency" in bids:
        known = own["currency"].notna() & bids["currency"].notna()
        reserve = reserve.mask(known & (own["currency"] != bids["currency"]))
    first = remarks.example(bids, "bidder", estimate)
    note = f"{first} is an estimate, and serves as the reserve price"
    if (reserve.isna() & own["bidder"].notna()).any():
        note += ", unless it lacks an amount or is in another currency"
    remarks.notes.append(f"{note}.")
    basis = vat.stated_by(own["bidder"])
    basis = basis.fillna(own.get("vat_included", basis))
    if "reserve_price" not in bids and basis.notna().any():
        bids = bids.assign(reserve_vat_included=basis)
    bids = bids.assign(reserve_price=bids.get("reserve_price", reserve).fillna(reserve))
    return remarks.without(bids, estimate, Rejection.ESTIMATE)


def without_stray(bids: pd.DataFrame, layout: Layout, remarks: Remarks) -> pd.DataFrame:
    """An estimate in other units than the bids would make every tender look odd."""
    column = layout.columns.get("reserve_price")
    if not column or "reserve_price" not in bids or discounts.IS_DISCOUNT in bids:
        return bids
    both = (bids["price"] > 1) & (bids["reserve_price"] > 0)
    ratio = (bids["price"] / bids["reserve_price"])[both].median() if both.any() else 1
    if 0.05 < ratio < 20:
        return bids
    chosen = "reserve_price" in layout.stated or column == "reserve_price"
    outcome = "Check their units" if chosen else "It is not used as the reserve price"
    remarks.notes.append(f"Bids are typically {ratio:,.3g} times “{column}”. {outcome}.")
    return bids if chosen else bids.drop(columns="reserve_price")


def without_shared(bids: pd.DataFrame, prices: pd.Series, remarks: Remarks) -> pd.DataFrame:
    """Against the whole tender's estimate, each of its lots would look like a steep discount."""
    if remarks.table.standard or "reserve_price" not in bids or (bids["lot"] == "").all():
        return bids
    amounts = bids[TENDER_KEY].assign(price=prices[prices > 0], reserve_price=bids["reserve_price"])
    lots = some_tenders(amounts).groupby(TENDER_KEY).median().dropna()
    tenders = lots.groupby("tender_id").agg(["size", "sum", "min", "max"])
    price, reserve = (tenders[name][tenders[name]["size"] > 1] for name in lots)
    shared = (reserve["min"] == reserve["max"]).mean() >= NEARLY_ALL
    if not (shared and (price["sum"] / reserve["max"]).median() < _MOST_FOR_ALL_LOTS):
        return bids
    distinct = bids.groupby("tender_id")[["lot", "reserve_price"]].transform("nunique")
    whole = (distinct["lot"] > 1) & (distinct["reserve_price"] == 1)
    remarks.notes.append(
        f"In {wording.count(bids['tender_id'][whole].nunique(), 'tender')} with several lots, the "
        "estimate is that of all lots together, so it is not used."
    )
    changed = {"reserve_price": bids["reserve_price"].mask(whole)}
    if "floor_price" in bids:
        one_floor = bids.groupby("tender_id")["floor_price"].transform("nunique") == 1
        changed["floor_price"] = bids["floor_price"].mask(whole & one_floor)
    return bids.assign(**changed)
