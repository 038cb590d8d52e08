"""Which rows compete. A tender's id may cover several contests: those of different buyers or
years, rounds, call-offs under a framework, and items that are awarded apart.

Pooled, their bids would be summed, or dropped as variants. The column `contest` numbers them.
"""

import numpy as np
import pandas as pd

from bidscreen import parallel
from bidscreen.bids import exclusions, grouping
from bidscreen.bids.rejections import Rejection
from bidscreen.bids.schema import RULED_OUT, TENDER_KEY
from bidscreen.errors import InputError
from bidscreen.intake.remarks import Remarks
from bidscreen.intake.shapes.layout import Layout
from bidscreen.intake.table import ROWS_PER_FILE
from bidscreen.intake.values import cells, words
from bidscreen.text import languages, wording

# What may date a contest, the surest first.
_DATES = ("deadline", "date", "published_at")


def numbered(bids: pd.DataFrame) -> pd.DataFrame:
    """Adds `contest` and `bid`, which is the same for one firm's rows in it, and -1 for no firm's.
    Files that overlap each have their own contests, until they are compared."""
    firm = pd.Series(np.nan, bids.index) if "bidder" not in bids else bids["bidder"]
    codes = parallel.each(lambda one: pd.factorize(one)[0], [bids["tender_id"], bids["lot"], firm])
    contest = codes[0]
    for further in (codes[1], bids["row"].to_numpy() // ROWS_PER_FILE):
        contest = grouping.paired(contest, further) if further.any() else contest
    bid = np.where(codes[2] < 0, -1, contest * (codes[2].max(initial=0) + 1) + codes[2])
    return bids.assign(contest=contest, bid=bid)


def repeated(bids: pd.DataFrame) -> np.ndarray:
    """The rows of bidders that have several in one contest."""
    return grouping.recurs(bids["bid"].to_numpy()) & (bids["bid"].to_numpy() >= 0)


def apart(bids: pd.DataFrame, remarks: Remarks) -> pd.DataFrame:
    shape = remarks.options.shape
    if remarks.table.standard and not shape:
        return bids
    bids = _without_earlier_rounds(of_each_buyer(bids, remarks), remarks)
    if "call_off" in bids:
        bids = _as_lots(bids, bids["call_off"], "call-off", remarks)
    elif shape == "call-offs":
        bids = _as_lots(bids, _stated_days(bids, remarks), "call-off", remarks)
    elif not shape and (days := _days_of_call_offs(bids)) is not None:
        bids = _as_lots(bids, days, "call-off", remarks)
    if shape == "lots" and "item" not in bids:
        cause = f"No column of {remarks.table.name} is known to name the items."
        raise InputError(cause, "Name it.", "--map item=COLUMN")
    if shape == "lots":
        bids = _by_item(bids, pd.Series(True, bids.index), remarks)
    elif not shape and {"item", "won", "bidder"} <= set(bids):
        bids = _by_item(bids, _awarded_apart(bids), remarks)
    return _without_award_to_all(_of_each_year(bids, remarks), remarks)


def _across_files(bids: pd.DataFrame, remarks: Remarks) -> np.ndarray:
    of_several = remarks.table.parts
    return grouping.numbered(bids, (*TENDER_KEY,)) if of_several else bids["contest"].to_numpy()


def _spread(contest: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each row, how far apart the values of its contest are."""
    known = contest, values, contest.max(initial=0) + 1
    return (grouping.most(*known) - grouping.least(*known))[contest]


def of_each_buyer(bids: pd.DataFrame, remarks: Remarks) -> pd.DataFrame:
    """Each buyer may count its tenders from 1."""
    if "buyer" not in bids:
        return bids
    codes, contest = pd.factorize(bids["buyer"])[0], _across_files(bids, remarks)
    if not (shared := _spread(contest, np.where(codes < 0, np.nan, codes)) > 0).any():
        return bids
    return _renamed(bids, shared, bids["buyer"], "buyers", remarks)


def _of_each_year(bids: pd.DataFrame, remarks: Remarks) -> pd.DataFrame:
    """A buyer may count from 1 each year."""
    for name in (name for name in ("deadline", "date") if name in bids):
        moments = np.where(bids[name].isna(), np.nan, bids[name].array.view("i8"))
        shared = _spread(_across_files(bids, remarks), moments) > exclusions.LONGEST_TENDER
        if shared.any():
            bids = _renamed(bids, shared, cells.as_text(bids[name].dt.year), "years", remarks)
    return bids


def _renamed(
    bids: pd.DataFrame, shared: np.ndarray, label: pd.Series, what: str, remarks: Remarks
) -> pd.DataFrame:
    """Where one row alone differs in nothing else, it may be mistyped, and no bid will count."""
    rows = bids[bids["tender_id"].isin(bids["tender_id"][shared].unique())]
    label = label[rows.index]
    label = label.groupby(cells.mapped(label, languages.plain)).transform("first")
    ids = rows["tender_id"]
    sure = label.where(ids.groupby([ids, label]).transform("size") > 1)
    sure = sure.groupby(ids).transform("nunique") > 1
    for name in rows.columns.intersection([*_DATES, "title"] if what == "buyers" else []):
        sure |= rows[name].groupby(ids).transform("nunique") > 1
    # Where that is the file's way, a lone bid is a tender too.
    sure |= ids[sure].nunique() * 4 >= ids.nunique()
    sure &= label.notna() & (label.groupby(ids).transform("nunique") > 1)
    if (ids := ids[sure.groupby(ids).transform("all")]).empty:
        return bids
    names = ids + " (" + label[ids.index] + ")"
    remarks.notes.append(
        f"Different {what} share {wording.count(ids.nunique(), 'tender id')}, so each has a tender "
        f"of its own, such as “{names.iloc[0]}”."
    )
    return numbered(bids.assign(tender_id=names.reindex(bids.index).fillna(bids["tender_id"])))


def _without_earlier_rounds(bids: pd.DataFrame, remarks: Remarks) -> pd.DataFrame:
    """Where no bid is acceptable, the firms bid again. Rounds with their own winners stay."""
    if "round" not in bids:
        return bids
    number = words.rounds(bids["round"])
    remarks.blank(bids, "round", number.isna() & bids["round"].notna(), "not a round's number")
    last = number.where(bids["price"] > 0).groupby(bids["contest"]).transform("max")
    earlier, later = number < last, number > last
    if "won" in bids:
        winners = bids["bid"].where(_winning(bids)).groupby(bids["contest"])
        earlier &= winners.transform("nunique") < 2
    if count := bids["contest"][earlier].nunique():
        remarks.notes.append(f"In {wording.count(count, 'tender')}, only the last round counts.")
    return remarks.without(bids, earlier | later, Rejection.EARLIER_ROUND)


def _by_item(bids: pd.DataFrame, apart: pd.Series, remarks: Remarks) -> pd.DataFrame:
    item, contest = bids["item"].where(apart), bids["contest"]
    named_once = not bids[item.notna()].duplicated(["contest", "item"]).any()
    if named_once and (apart & item.isna()).any():
        remarks.notes.append("Rows without an item belong to the item above.")
        item = item.groupby(contest).ffill()
    unplaced = item.isna() & item.notna().groupby(contest).transform("any")
    bids = remarks.without(bids, unplaced, Rejection.NO_ITEM)
    return _as_lots(bids, item[bids.index], "item", remarks)


def _as_lots(bids: pd.DataFrame, label: pd.Series, what: str, remarks: Remarks) -> pd.DataFrame:
    if label.isna().all():
        return bids
    lot = (bids["lot"] + " / " + label).str.removeprefix(" / ")
    bids = numbered(bids.assign(lot=lot.fillna(bids["lot"])))
    count = wording.count(bids["contest"][label.notna()].nunique(), what)
    remarks.notes.append(f"Read {count} as awarded apart, each as a lot of its own.")
    return bids


def _winning(bids: pd.DataFrame) -> pd.Series:
    return bids["won"].fillna(False).astype(bool)


def _awarded_apart(bids: pd.DataFrame) -> pd.Series:
    """Where different firms won different items. If that is common, it is the file's way."""
    contest, winner = bids["contest"], bids["bidder"].where(_winning(bids))
    winners = winner.groupby(contest).transform("nunique")
    by_item = winner.groupby([contest, bids["item"]]).transform("nunique")
    rivals = bids["bidder"].groupby([contest, bids["item"]]).transform("nunique")
    # Joint winners win every item together, and a “position” of one bid each is a rank.
    apart = winners > by_item.groupby(contest).transform("max")
    apart &= rivals.groupby(contest).transform("max") > 1
    several = (bids["item"].groupby(contest).transform("nunique") > 1) & (winners > 0)
    usual = apart.any() and contest[apart].nunique() * 4 >= contest[several].nunique()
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
    dates = bids[name].groupby(bids["contest"])
    return dates.transform("max") - dates.transform("min") >= pd.Timedelta(days=1)


def _days_of_call_offs(bids: pd.DataFrame) -> pd.Series | None:
    """Where the same firms met on several days, and each day has a winner of its own."""
    named = (bids["bid"] >= 0).any()
    if "won" not in bids or (named and not repeated(bids).any()):
        return None
    for name in (name for name in _DATES if name in bids):
        among = bids[_on_several_days(bids, name)]
        contest, day = among["contest"], among[name].dt.strftime("%Y-%m-%d")
        awards = day.where(_winning(among)).groupby(contest).transform("nunique")
        days = day.groupby(contest).transform("nunique")
        again = day.groupby(among["bid"]).transform("nunique") > 1
        # Without names, a winner on every day must do.
        again = again & (among["bid"] >= 0) if named else (awards == days) & ~_winning(among)
        found = (awards > 1) & (2 * awards >= days) & again.groupby(contest).transform("any")
        if found.any():
            return day.where(found).reindex(bids.index)
    return None


def _without_award_to_all(bids: pd.DataFrame, remarks: Remarks) -> pd.DataFrame:
    """“Awarded” may be said of the tender, in each of its rows that was not ruled out."""
    if "won" not in bids:
        return bids
    standing = ~words.has_status(bids, *RULED_OUT) & bids["price"].notna()
    rows = bids[["contest", "bid", "row", "won"]][standing]
    won = _winning(rows)
    if (_spread(rows["contest"].to_numpy(), won.to_numpy()) > 0).any():
        return bids
    # A firm's pay items are one bid.
    firms = rows["bid"].mask(rows["bid"] < 0, -rows["row"])[won].groupby(rows["contest"]).nunique()
    if not (firms > 1).any() or remarks.options.winners:
        return bids
    remarks.notes.append("Every bid of a tender is marked as awarded, which names no winner.")
    return bids.assign(won=bids["won"].mask(_winning(bids)))


def ask_about_winners(bids: pd.DataFrame, layout: Layout, remarks: Remarks) -> None:
    """Several winners at different prices are, more often than not, those of several lots."""
    if "won" not in bids or layout.table.standard or remarks.options.winners:
        return
    won = _winning(bids) & (bids["price"] > 0) & ~words.has_status(bids, *RULED_OUT)
    contest, firm = bids["contest"].to_numpy(), bids["bid"].mask(bids["bid"] < 0, -bids["row"])
    differ = (_spread(contest, one.where(won).to_numpy()) > 0 for one in (bids["price"], firm))
    if not (several := np.logical_and(*differ)).any():
        return
    count, rows = len(set(contest[several])), bids[several]
    text = (
        f"{layout.table.name} has several winners in {wording.count(count, 'tender')}, such as "
        f"{remarks.example(bids, 'tender_id', several & won)}."
    )
    parting = (c for c in layout.unused if _parts_winners(rows, layout.table.cells[c]))
    if column := next(parting, None):
        text += f" Each value of “{column}” has a winner of its own."
    elif count * 10 < bids["contest"][won].nunique():
        remarks.notes.append(f"{text} They share the award.")
        return
    lot = cells.JOINER.join(filter(None, [layout.columns.get("lot"), column or "COLUMN"]))
    flag = f'--map "lot={lot}" if they won different lots, or --winners several'
    remarks.ask("winners", f"{text} Did they win the same lot?", flag)


def _parts_winners(bids: pd.DataFrame, column: pd.Series) -> bool:
    label = cells.as_text(column[bids["row"]]).array
    groups = _winning(bids).groupby([bids["contest"], label]).agg(["sum", "size"])
    return bool((groups["sum"] == 1).mean() > 0.75 and groups["size"].mean() >= 2)
