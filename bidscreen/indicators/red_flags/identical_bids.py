"""Rivals who cost a job on their own do not arrive at the same price."""

import numpy as np
import pandas as pd

from bidscreen.analyses.untested import Untested
from bidscreen.bids import floors
from bidscreen.bids.award_rules import HIGHEST, LOWEST, SCORED
from bidscreen.bids.market import OTHER_SCALE, Market
from bidscreen.indicators.red_flags import all_bids
from bidscreen.indicators.red_flags.red_flag import CutOff, RedFlag, table
from bidscreen.progress import Progress

# Among more pairs than five bids make, two come close by chance, so the cut-off shrinks.
_PAIRS_OF_FIVE = 10
# Prices move in steps, so among very many even exact ties are chance, up to this share of pairs.
_TIED_BY_CHANCE = 0.01


def measure(market: Market, chosen: CutOff, progress: Progress) -> pd.DataFrame:
    bids = all_bids.everyone(market, "price", "amount")
    tender, price = (bids[name].to_numpy() for name in ("tender", "price"))
    lowest, own = (market.tenders[name].to_numpy() for name in ("lowest_price", "floor_price"))
    priced = price * OTHER_SCALE > lowest[tender]
    too_few = all_bids.count(market, tender[priced]) < 2
    limits = [own, *(share * market.tenders["reserve_price"].to_numpy() for share in market.floors)]
    for floor in (floor for floor in limits if not np.isnan(floor).all()):
        priced &= ~floors.is_near(bids["amount"], floor[tender])
    tender, price = all_bids.in_order(tender[priced], price[priced])
    count = all_bids.count(market, tender)
    rivals = tender[1:] == tender[:-1]
    tender, gaps = tender[1:], np.where(rivals, price[1:] / price[:-1] - 1, np.inf)
    obstacles = {Untested.ONE_PRICE: too_few}

    def say(apart: float) -> str:
        how = f"prices only {np.format_float_positional(apart * 100, 2, fractional=False)}% apart"
        return f"Two rivals bid {how if apart > 1e-12 else 'exactly the same price'}."

    pairs = count * (count - 1) / 2
    limit = chosen.cut_off / 100 / np.maximum(pairs / _PAIRS_OF_FIVE, 1)
    # The rounding keeps a gap of exactly the cut-off on its side.
    tied = _tied_below(gaps.round(12) <= limit[tender])
    flagged = np.bincount(tender, tied, len(pairs)) > _TIED_BY_CHANCE * pairs
    gap = np.nan_to_num(all_bids.least(market, tender, gaps), nan=np.inf, posinf=np.inf)
    return table(market, gap, flagged, say, obstacles)


def _tied_below(ties_the_last: np.ndarray) -> np.ndarray:
    """For each bid in order of price, with how many earlier ones it ties."""
    place = np.arange(len(ties_the_last))
    return place - np.maximum.accumulate(np.where(ties_the_last, -1, place))


IDENTICAL_BIDS = RedFlag(
    name="identical_bids",
    label="Identical bids",
    subject="identical bids",
    kind="prices",
    rule="Two bids are at most {:g}% apart (less among over five bids), away from a floor",
    unit="%",
    within=(0, 100),
    rules=(LOWEST, HIGHEST, SCORED),
    analysis=measure,
    settings=CutOff(0.01),
    causes={
        "tariff": "The firms quoted a list price, a tariff, the published estimate or one round "
        "discount.",
        "records": "The partners of one joint bid are listed row by row.",
        "chance": "Among many bids, two can be almost equal by chance.",
        "niche": "The work is standard, and its costs are known to all.",
        "agent": "One supplier or agent prices for both.",
    },
)
