"""The comparison that the default estimate rests on: of two neighbouring prices, which came later?

The lowest price against the next is the real comparison. The same with the lowest one or two
prices taken away is a placebo, since a bid that lost gained nothing from a leak.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from bidscreen.analyses.leakage import eligibility, finishes
from bidscreen.analyses.untested import Untested
from bidscreen.bids import grouping
from bidscreen.bids.market import Market


def hold(market: Market, reason: pd.Categorical, depth: int = 3) -> list[pd.DataFrame]:
    """The real comparisons, then the placebo comparisons of each further rank, a row per tender.

    Tenders that the lowest bid did not win stay in, as not `tested`. Who gets the award may
    depend on timing, and leaving them out would then tilt the rest.
    """
    comparable = reason.isna() | (reason == Untested.NOT_AWARDED)
    bids = market.bids[["tender", "rank", "firm", "price"]]
    bids = bids.assign(time=eligibility.minutes(market.bids["submitted_at"]))
    bids = bids[comparable[bids["tender"]]].reset_index(drop=True)
    levels, level_of = _price_levels(bids, market.tenders["n_bids"].to_numpy())
    bids["place"] = levels["place"].to_numpy()[level_of]
    real, *placebos = (_comparison(levels, bids, rank) for rank in range(1, depth + 1))
    real = _with_context(real, market, bids).assign(
        undercut_before=finishes.undercut_before(levels)
    )
    real["tested"] = reason.isna()[real["tender"]]
    weight = np.zeros(len(market.tenders))
    weight[real["tender"]] = real["weight"]
    return [real, *(placebo.assign(weight=weight[placebo["tender"]]) for placebo in placebos)]


def last_share(tender: np.ndarray, time: np.ndarray) -> np.ndarray:
    """1 for the last bid in each tender, split evenly among ties."""
    count = tender.max(initial=0) + 1
    last = time == grouping.most(tender, time, count)[tender]
    return last / np.maximum(np.bincount(tender[last], minlength=count), 1)[tender]


def _price_levels(bids: pd.DataFrame, n_bids: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """Equal prices form one level, since their order in the market is that of their times.
    A level's `time` is its latest bid's, and `at_time` how many of its bids came then."""
    tender, rank, price, time = (bids[n].to_numpy() for n in ("tender", "rank", "price", "time"))
    starts = rank == 1
    starts[1:] |= price[1:] != price[:-1]
    level_of = np.cumsum(starts) - 1
    tender, rank, size = tender[starts], rank[starts], np.bincount(level_of)
    latest, position = grouping.most(level_of, time, len(size)), np.arange(len(size))
    levels = {
        "tender": tender,
        "rank": rank,
        "price": price[starts],
        "bids": size,
        "time": latest,
        "at_time": grouping.count(level_of[time == latest[level_of]], len(size)),
        "place": position - np.maximum.accumulate(position * (rank == 1)) + 1,
        "n_bids": (count := n_bids[tender]),
        "score": ndtri((rank + (size - 1) / 2 - 0.375) / (count + 0.25)),
    }
    return pd.DataFrame(levels, copy=False), level_of


def _comparison(levels: pd.DataFrame, bids: pd.DataFrame, rank: int) -> pd.DataFrame:
    """`time` is that of the later of the two, and `rivals_after` counts dearer bids after it."""
    dear = np.flatnonzero(levels["place"] == rank + 1)
    pair = np.array([dear - 1, dear])
    price, score, time, at_time, size = (
        levels[name].to_numpy()[pair] for name in ("price", "score", "time", "at_time", "bids")
    )
    later = at_time * (time == time.max(axis=0))
    cheaper_later, dearer_later = later / later.sum(axis=0) / size
    tender, n_bids, own_rank = (
        levels[name].to_numpy()[pair[0]] for name in ("tender", "n_bids", "rank")
    )
    winners_time = levels["time"].to_numpy()[pair[0] - rank + 1]
    return pd.DataFrame(
        {
            "tender": tender,
            "n_bids": n_bids - own_rank + 1,
            "margin": 1 - price[0] / price[1],
            "spacing": score[1] - score[0],
            "cheaper_later": cheaper_later,
            "dearer_later": dearer_later,
            "tied_time": later.sum(axis=0) > 1,
            "time": time.max(axis=0),
            "rivals_after": _bids_after(bids, rank, tender, time.max(axis=0)),
            "after_winner": time.min(axis=0) > winners_time,
        },
        copy=False,
    )


def _bids_after(
    bids: pd.DataFrame, rank: int, tenders: np.ndarray, moments: np.ndarray
) -> np.ndarray:
    """How many bids beyond this rank came after the moment of each of `tenders`."""
    tender = bids["tender"].to_numpy()
    moment = np.full(tender.max(initial=0) + 1, np.inf)
    moment[tenders] = moments
    after = (bids["place"].to_numpy() > rank) & (bids["time"].to_numpy() > moment[tender])
    return np.bincount(tender[after], minlength=len(moment))[tenders]


def _with_context(comparisons: pd.DataFrame, market: Market, bids: pd.DataFrame) -> pd.DataFrame:
    """Add what is known of the later of the two lowest bids, whichever price it holds."""
    tender, time, rows = bids["tender"].to_numpy(), bids["time"].to_numpy(), comparisons["tender"]
    tenders = market.tenders
    last_time = grouping.most(tender, time, len(tenders))
    first_time = grouping.least(tender, time, len(tenders))
    moment = np.zeros(len(tenders))
    moment[rows] = comparisons["time"]
    later = np.flatnonzero((time == moment[tender]) & (bids["place"] <= 2))
    firm = bids["firm"].to_numpy()[later[np.searchsorted(tender[later], rows)]]
    sitting = _sittings(grouping.procurements(tenders)[rows], first_time[rows], last_time[rows])
    return comparisons.drop(columns="time").assign(
        minutes=eligibility.minutes(tenders["deadline"])[rows] - comparisons["time"],
        later_bidder=pd.Categorical.from_codes(
            np.where(comparisons["tied_time"], -1, firm), market.firms
        ),
        buyer=tenders["buyer"].astype("category").array.take(rows),
        sitting=sitting,
        weight=1 / np.bincount(sitting)[sitting],
    )


def _sittings(by_id: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Lots that share their submissions are one observation, also under ids of their own."""
    by_times = pd.factorize(first + 1j * last)[0]
    has_lots = np.bincount(by_id)[by_id] > 1
    return pd.factorize(np.where(has_lots, by_id, -1 - by_times))[0]
