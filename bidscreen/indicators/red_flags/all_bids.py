"""The bids of a tender, with those that count for no price screen."""

import numpy as np
import pandas as pd

from bidscreen.analyses.untested import Untested
from bidscreen.bids import grouping
from bidscreen.bids.exclusions import Exclusion
from bidscreen.bids.market import OTHER_SCALE, Market


def uncounted(market: Market) -> pd.DataFrame:
    """An excluded bid for each further bidder, disqualified only if all of its bids were."""
    excluded = market.excluded
    disqualified = excluded["reason"] == Exclusion.DISQUALIFIED
    bids = excluded.assign(disqualified=disqualified).sort_values("disqualified", kind="stable")
    bids = bids[bids["reason"] != Exclusion.WITHDRAWN]
    valid = market.bids[market.tenders["n_excluded"].to_numpy()[market.bids["tender"]] > 0]
    own, counted = (
        one["tender"] * (len(market.firms) + 1) + one["firm"] + 1 for one in (bids, valid)
    )
    return bids[(bids["firm"] < 0) | ~(own.duplicated() | own.isin(counted))]


def everyone(market: Market, *columns: str) -> pd.DataFrame:
    """A bid per bidder and tender, in no order."""
    names = ["tender", *columns]
    return pd.concat([market.bids[names], uncounted(market)[names]], ignore_index=True)


def count(market: Market, tender: grouping.Values) -> np.ndarray:
    return grouping.count(tender, len(market.tenders))


def least(market: Market, tender: grouping.Values, values: grouping.Values) -> np.ndarray:
    return grouping.least(tender, values, len(market.tenders))


def in_order(tender: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = grouping.order_within(tender, values)
    return tender[order], values[order]


def winning_price(market: Market) -> np.ndarray:
    """On the scale on which lower is better."""
    tender, price, won = (market.bids[name].to_numpy() for name in ("tender", "price", "won"))
    return least(market, tender[won], price[won])


def against_estimate(market: Market) -> tuple[np.ndarray, dict[Untested, np.ndarray]]:
    """The winning price over the estimate, and the obstacles to comparing the two."""
    estimate = market.tenders["reserve_price"].to_numpy()
    level = winning_price(market) / estimate
    return level, {
        Untested.NO_ESTIMATE: np.isnan(estimate),
        Untested.NO_WINNING_PRICE: np.isnan(level),
        Untested.OTHER_SCALE: np.abs(np.log(level)) > np.log(OTHER_SCALE),
    }
