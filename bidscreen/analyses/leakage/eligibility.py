"""Which tenders can be tested for leakage, and when a whole market cannot."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen.analyses.leakage.finishes import CLOSE, is_pursued
from bidscreen.analyses.untested import Untested, first_obstacle
from bidscreen.bids import auctions, grouping
from bidscreen.bids.award_rules import AUCTION, HIGHEST, LOWEST, SCORED
from bidscreen.bids.market import Market
from bidscreen.text import wording

RULES = (LOWEST, HIGHEST)


FEWEST_TENDERS = 100
_LEAST_LOWEST_AWARDS = 0.6
_MINUTES_A_DAY = 1440


@dataclass(frozen=True)
class Obstacle:
    """Why a market is untestable: as a code, and in full."""

    code: Untested
    detail: str


def minutes(moments: pd.Series) -> np.ndarray:
    """Elapsed minutes since 1970, so that differences hold across clock changes."""
    return np.where(moments.isna(), np.nan, moments.array.view("i8") / 60e6)


def count_per_tender(market: Market, applies: np.ndarray) -> np.ndarray:
    return grouping.count(market.bids["tender"].to_numpy()[applies], len(market.tenders))


def blank_clock(market: Market) -> float | None:
    """The time of day, in minutes, that stands for "date only" in this market, if one does."""
    clock = _time_of_day(market)
    clock = clock[~np.isnan(clock)]
    if not len(clock):
        return None
    # A value that most bids share is also their median.
    if (clock == (usual := np.median(clock))).mean() > 0.8:
        return float(usual)
    return 0.0 if (clock == 0).mean() > 0.1 else None


def _time_of_day(market: Market) -> np.ndarray:
    clock = minutes(market.bids["submitted_at"].dt.tz_localize(None))
    return np.round(clock - np.floor(clock / _MINUTES_A_DAY) * _MINUTES_A_DAY, 4)


def obstacles(market: Market, blank: float | None) -> pd.Categorical:
    """For each tender, the first thing that keeps it from being tested, if any."""
    bids, count = market.bids, len(market.tenders)
    tender, time = bids["tender"].to_numpy(), minutes(bids["submitted_at"])
    is_lowest = bids["price"].to_numpy() == market.tenders["lowest_price"].to_numpy()[tender]
    undated = np.zeros(len(bids), bool) if blank is None else _time_of_day(market) == blank
    return first_obstacle(
        {
            Untested.NOT_COMPARABLE: market.tenders["problem"].notna().to_numpy(),
            Untested.AUCTION: (market.tenders["award_rule"] == AUCTION).to_numpy(),
            Untested.SCORED: (market.tenders["award_rule"] == SCORED).to_numpy(),
            Untested.NO_RIVAL: market.tenders["n_bids"].to_numpy() < 2,
            Untested.NO_TIME: count_per_tender(market, np.isnan(time)) > 0,
            Untested.DATE_ONLY: count_per_tender(market, undated) > 0,
            Untested.SAME_MOMENT: grouping.least(tender, time, count)
            == grouping.most(tender, time, count),
            Untested.FLOOR_TIE: market.tenders["n_at_floor"].to_numpy() >= 2,
            Untested.TIED_PRICE: count_per_tender(market, is_lowest) > 1,
            Untested.NOT_AWARDED: count_per_tender(market, is_lowest & bids["won"].to_numpy()) == 0,
        },
        count,
    )


def funnel(obstacle: pd.Categorical, parts_of_tested: dict[str, int] | None = None) -> pd.DataFrame:
    """Tenders by reason in words. The counts add up to all."""
    counts = {Untested(code).words: n for code, n in obstacle.value_counts().items()}
    parts = parts_of_tested or {}
    counts |= parts | {"tested": obstacle.isna().sum() - sum(parts.values())}
    table = pd.DataFrame({"reason": list(counts), "tenders": list(counts.values())})
    return table[table["tenders"] > 0].reset_index(drop=True)


def missing_fields(market: Market, *needed: str) -> Obstacle | None:
    if not market.lacks(*needed):
        return None
    missing = wording.listing(market.lacks("submitted_at", "deadline"))
    return Obstacle(
        Untested.NO_TIMES if market.lacks("submitted_at") else Untested.NO_DEADLINES,
        f"The test compares when the bids arrived. Missing from the data: {missing}. "
        "Add what is missing to the file, or upload it with a second file of timestamps.",
    )


def _has_auctions(market: Market, comparisons: pd.DataFrame) -> bool:
    """Where a rival beats a favoured firm, the bids fall one after another as in an auction. So
    where favourites are pursued, tenders with a narrow undercut before the end tell nothing."""
    telling = comparisons[comparisons["tested"]].drop_duplicates("sitting")
    if is_pursued(comparisons):
        bids = market.bids
        close_third = (bids["rank"] == 3) & (1 - bids["price"].shift() / bids["price"] < CLOSE)
        winner_last = (telling["cheaper_later"] == 1) & (telling["rivals_after"] == 0)
        telling = telling[winner_last | (telling["margin"] >= CLOSE)]
        telling = telling[~telling["tender"].isin(bids["tender"][close_third])]
    order = auctions.order_of_bids(market.bids, len(market.tenders))
    return auctions.are_mixed_in(order[order.index.isin(telling["tender"])])


def of_market(market: Market, reason: pd.Categorical, comparisons: pd.DataFrame) -> Obstacle | None:
    """`comparisons` has a row per tender whose prices and times can be compared."""
    count, tested = reason.value_counts(), reason.isna().sum()
    priced = tested + count[Untested.NOT_AWARDED]
    timed = (
        priced
        + count[
            [Untested.DATE_ONLY, Untested.SAME_MOMENT, Untested.FLOOR_TIE, Untested.TIED_PRICE]
        ].sum()
    )
    tied = count[Untested.SAME_MOMENT] + comparisons["tied_time"].sum()
    sittings = comparisons.loc[comparisons["tested"], "sitting"].nunique()
    if missing := missing_fields(market, "submitted_at"):
        return missing
    if count[Untested.AUCTION] > timed + count[Untested.SCORED] and sittings < FEWEST_TENDERS:
        return Obstacle(
            Untested.AUCTIONS,
            "Bidders see each other's prices there, and the winner honestly bids last.",
        )
    if count[Untested.DATE_ONLY] > timed / 2 and sittings < FEWEST_TENDERS:
        return Obstacle(
            Untested.DATES_ONLY,
            "The test needs to know which bid came last. Export the time of day as well.",
        )
    if tied > (timed - count[Untested.DATE_ONLY]) / 2:
        return Obstacle(
            Untested.TIED_TIMES,
            "In most tenders several bids share the last time, so it is unknown which came last. "
            "The column may hold the time of opening or of data entry, or be rounded too coarsely.",
        )
    if count[Untested.SCORED] > timed and sittings < FEWEST_TENDERS:
        return Obstacle(
            Untested.NOT_ON_PRICE,
            "Where price does not decide, a favoured firm has no need to undercut.",
        )
    if tested < _LEAST_LOWEST_AWARDS * priced and priced >= FEWEST_TENDERS:
        return Obstacle(
            Untested.NOT_ON_PRICE,
            f"The lowest bid won only {wording.percent(tested / priced, 0)} of the tenders. "
            "Where price does not decide, a favoured firm has no need to undercut. "
            "Test the tenders that are awarded on price as a dataset of their own.",
        )
    if _has_auctions(market, comparisons):
        return Obstacle(
            Untested.AUCTIONS_MIXED_IN,
            "Where the winner bid last, the losers too often came in the order of their prices, as "
            "in an auction. No procedure, category or buyer tells those tenders apart. Add a "
            "column of the award rule or of the procedure.",
        )
    if sittings < FEWEST_TENDERS:
        return Obstacle(
            Untested.FEW_TENDERS,
            f"The test needs at least {FEWEST_TENDERS} separate tenders with two or more timed "
            f"bids, won by a single lowest price. This data has {sittings:,}; lots count as one.",
        )
    return None
