"""Competitions that share a tender's id: items awarded apart, and call-offs under a framework.

Each becomes a lot of its own. Pooled, their bids would be summed, or dropped as variants.
"""

import pandas as pd

from bidscreen.bids.rejections import Rejection
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.errors import InputError
from bidscreen.intake.options import ReadOptions
from bidscreen.intake.remarks import Remarks
from bidscreen.intake.shapes import items
from bidscreen.text import wording

# What may date a call-off, the surest first.
_DATES = ("deadline", "date", "published_at")


def as_lots(bids: pd.DataFrame, options: ReadOptions, remarks: Remarks) -> pd.DataFrame:
    if remarks.table.standard and not options.shape:
        return bids
    if "call_off" in bids:
        bids = _split(bids, bids["call_off"], "call-off", remarks)
    elif options.shape == "call-offs":
        bids = _split(bids, _stated_days(bids, remarks), "call-off", remarks)
    elif not options.shape and (days := _days_of_call_offs(bids)) is not None:
        bids = _split(bids, days, "call-off", remarks)
    if options.shape == "lots":
        if "item" not in bids:
            raise InputError(
                f"No column of {remarks.table.name} is known to name the items.",
                "Name it.",
                "--map item=COLUMN",
            )
        return _by_item(bids, pd.Series(True, bids.index), remarks)
    if not options.shape and {"item", "won", "bidder"} <= set(bids):
        return _by_item(bids, _awarded_apart(bids), remarks)
    return bids


def _by_item(bids: pd.DataFrame, apart: pd.Series, remarks: Remarks) -> pd.DataFrame:
    item = bids["item"].where(apart)
    named_once = not bids[item.notna()].duplicated([*TENDER_KEY, "item"]).any()
    if named_once and (apart & item.isna()).any():
        remarks.notes.append("Rows without an item belong to the item above.")
        item = item.groupby(_tender(bids)).ffill()
    unplaced = item.isna() & item.notna().groupby(_tender(bids)).transform("any")
    bids = remarks.without(bids, unplaced, Rejection.NO_ITEM)
    return _split(bids, item[bids.index], "item", remarks)


def _split(bids: pd.DataFrame, label: pd.Series, what: str, remarks: Remarks) -> pd.DataFrame:
    if label.isna().all():
        return bids
    lot = (bids["lot"] + " / " + label).str.removeprefix(" / ")
    bids = bids.assign(lot=lot.fillna(bids["lot"]))
    count = wording.count(len(bids[label.notna()].drop_duplicates(TENDER_KEY)), what)
    remarks.notes.append(f"Read {count} as awarded apart, each as a lot of its own.")
    return bids


def _tender(bids: pd.DataFrame) -> pd.Series:
    return bids.groupby(TENDER_KEY, sort=False).ngroup()


def _winning(bids: pd.DataFrame) -> pd.Series:
    return bids["won"].fillna(False).astype(bool)


def _awarded_apart(bids: pd.DataFrame) -> pd.Series:
    """Where different firms won different items. If that is common, it is the file's way."""
    tender, won = _tender(bids), _winning(bids)
    winners = bids["bidder"].where(won).groupby(tender).transform("nunique")
    by_item = bids["bidder"].where(won).groupby([tender, bids["item"]]).transform("nunique")
    rivals = bids["bidder"].groupby([tender, bids["item"]]).transform("nunique")
    # Joint winners win every item together, and a “position” of one bid each is a rank.
    apart = winners > by_item.groupby(tender).transform("max")
    apart &= rivals.groupby(tender).transform("max") > 1
    several = (bids["item"].groupby(tender).transform("nunique") > 1) & (winners > 0)
    usual = apart.any() and tender[apart].nunique() * 4 >= tender[several].nunique()
    return apart | usual


def _stated_days(bids: pd.DataFrame, remarks: Remarks) -> pd.Series:
    dated = [name for name in (*_DATES, "submitted_at") if name in bids]
    if not dated:
        raise InputError(
            f"Call-offs are told apart by their dates, and none is known in {remarks.table.name}.",
            "Name their column.",
            "--map call_off=COLUMN",
        )
    varying = (name for name in dated if _on_several_days(bids, name).any())
    return bids[next(varying, dated[0])].dt.strftime("%Y-%m-%d")


def _on_several_days(bids: pd.DataFrame, name: str) -> pd.Series:
    dates = bids[name].groupby(_tender(bids))
    return dates.transform("max") - dates.transform("min") >= pd.Timedelta(days=1)


def _days_of_call_offs(bids: pd.DataFrame) -> pd.Series | None:
    """Where the same firms met on several days, and each day has a winner of its own."""
    if "won" not in bids:
        return None
    if "bidder" in bids and not items.repeated(bids).any():
        return None
    named = "bidder" in bids and bids["bidder"].notna().any()
    for name in (name for name in _DATES if name in bids):
        among = bids[_on_several_days(bids, name)]
        tender, day = _tender(among), among[name].dt.strftime("%Y-%m-%d")
        awarded = _winning(among).groupby([tender, day]).transform("any").fillna(False)
        awards = day.where(awarded.astype(bool)).groupby(tender).transform("nunique")
        days = day.groupby(tender).transform("nunique")
        if named:
            again = day.groupby([tender, among["bidder"]]).transform("nunique") > 1
        else:
            # Without names, a winner on every day must do.
            again = (awards == days) & ~_winning(among)
        found = (awards > 1) & (2 * awards >= days) & again.groupby(tender).transform("any")
        if found.any():
            return day.where(found).reindex(bids.index)
    return None
