"""Alternates among pay items: ways to do one part of the work, of which each firm prices one."""

import pandas as pd

from bidscreen.bids.rejections import Rejection
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.intake.remarks import Remarks
from bidscreen.intake.values import cells

_NONE = r"(?i)^(?:0|no?|base(?: bid)?|false)$"


def of_items(items: pd.DataFrame) -> pd.Series:
    """Each item's alternate, and missing for those that every firm has to price."""
    if "alternate" not in items:
        return pd.Series(index=items.index, dtype="str")
    return items["alternate"].mask(cells.matches(items["alternate"], _NONE))


def without_unchosen(items: pd.DataFrame, bid: pd.Series, remarks: Remarks) -> pd.DataFrame:
    """A firm that prices several is bound by its cheapest. Where most do, they are additions."""
    label = of_items(items)
    if label.isna().all():
        return items
    rows = items[label.notna()].assign(bid=bid, alternate=label, priced=items["price"] > 0)
    rows["set"] = _sets(rows)
    key = [*TENDER_KEY, "set"]
    offers = rows.groupby([*key, "bid", "alternate"], as_index=False, sort=False).agg(
        price=("price", "sum"),
        begun=("priced", "any"),
        known=("price", "count"),
        size=("row", "size"),
    )
    of_bid = [offers[name] for name in (*key, "bid")]
    count = offers["begun"].groupby(of_bid).transform("sum")
    choices = offers.groupby(key)["alternate"].transform("nunique")
    exclusive = (count < choices).groupby(of_bid[:-1]).transform("mean") >= 0.5
    cost = offers["price"].where(offers["begun"] & (offers["known"] == offers["size"]))
    chosen = cost.groupby(of_bid).rank(method="first") == 1
    unchosen = offers[exclusive & ~chosen & chosen.groupby(of_bid).transform("any")]
    if not exclusive.all():
        remarks.notes.append("Alternates that most firms priced in full are added to their bids.")
    which = ["bid", "alternate"]
    dropped = rows.set_index(which).index.isin(unchosen.set_index(which).index)
    if dropped.any():
        remarks.notes.append("Of each set of alternates, a firm's cheapest counts.")
    unwanted = items.index.isin(rows.index[dropped])
    return remarks.without(items, unwanted, Rejection.UNCHOSEN_ALTERNATE)


def _sets(rows: pd.DataFrame) -> pd.Series:
    """A1 and A2 are one choice, and B1 and B2 another. So are 1A and 1B, and plain A and B."""
    stem = cells.replaced(rows["alternate"], r"\d+$|(\d) ?\pL$", r"\1")
    labels = rows["alternate"].groupby([*(rows[name] for name in TENDER_KEY), stem])
    return stem.where(labels.transform("nunique") > 1, "")
