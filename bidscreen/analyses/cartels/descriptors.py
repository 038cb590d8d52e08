"""What can be said about each tender from its own bids. The label is not among it."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from bidscreen.analyses.cartels import screens
from bidscreen.analyses.untested import Untested, first_obstacle, other_rules, problems
from bidscreen.bids import grouping
from bidscreen.bids.award_rules import HIGHEST, LOWEST, SCORED
from bidscreen.bids.market import Market

SCREEN_COLUMNS = ["n_bids", *screens.NAMES]
# An auction ends with its last bids close together, whether or not the firms agreed.
RULES = (LOWEST, HIGHEST, SCORED)
_testable: WeakKeyDictionary[Market, np.ndarray] = WeakKeyDictionary()


def describe(market: Market) -> pd.DataFrame:
    """A row per tender: its screens and terms, its closest group of bids, and its price level."""
    tenders = market.tenders
    tender, price = market.bids["tender"].to_numpy(), market.bids["price"].to_numpy()
    count = tenders["n_bids"].to_numpy()
    table = pd.DataFrame(screens.compute(tender, price), index=np.flatnonzero(count))
    return table.reindex(tenders.index).assign(
        n_bids=count,
        majority_spread=_majority_spread(tender, price, count),
        level=tenders["lowest_price"] / tenders["reserve_price"],
        highest_wins=tenders["highest_wins"],
        category=tenders["category"].fillna(""),
        region=tenders["region"].fillna(""),
        date=tenders["date"],
    )


def obstacles(market: Market) -> pd.Categorical:
    tenders, too_few = market.tenders, (Untested.NO_BID, Untested.ONE_BID, Untested.TWO_BIDS)
    found = problems(tenders) | other_rules(tenders, RULES)
    found[Untested.FLOOR_TIE] = tenders["n_at_floor"] >= 2
    found |= {one: tenders["n_bids"] == bids for bids, one in enumerate(too_few)}
    return first_obstacle(found, len(tenders))


def is_testable(market: Market) -> np.ndarray:
    """Remembered, since one check asks it of the whole dataset several times."""
    if market not in _testable:
        _testable[market] = obstacles(market).isna()
    return _testable[market].copy()


def named_bids(market: Market, firms: np.ndarray | None = None) -> pd.DataFrame:
    """The bids of named firms, or of these, in the tenders that can be tested."""
    bids = market.bids[["tender", "rank", "firm"]]
    if firms is not None:
        bids = bids[np.isin(bids["firm"], firms)]
    return bids[is_testable(market)[bids["tender"]] & (bids["firm"] >= 0)]


def majority(count: np.ndarray) -> np.ndarray:
    return np.maximum(count // 2 + 1, screens.FEWEST_BIDS)


def _majority_spread(tender: np.ndarray, price: np.ndarray, count: np.ndarray) -> np.ndarray:
    """The spread of the closest majority of bids, which honest outsiders cannot widen.

    That group is always a run of neighbouring prices, so no other subset has to be tried.
    """
    end = np.arange(len(price)) + majority(count)[tender] - 1
    start = np.flatnonzero(end < np.cumsum(count)[tender])
    spreads = price[end[start]] / price[start] - 1
    return grouping.least(tender[start], spreads, len(count)).round(12)
