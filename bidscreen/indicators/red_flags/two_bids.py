"""Two bids are too few for the price screens, but one cover bid is all that a cartel needs."""

import numpy as np
import pandas as pd
from scipy import sparse

from bidscreen.analyses.leakage import eligibility
from bidscreen.analyses.untested import Untested
from bidscreen.bids import grouping
from bidscreen.bids.award_rules import LOWEST, SCORED
from bidscreen.bids.market import Market
from bidscreen.indicators.red_flags import all_bids
from bidscreen.indicators.red_flags.red_flag import CutOff, RedFlag, table
from bidscreen.progress import Progress
from bidscreen.text import wording

_DEAR, _WIDEST_COVER, _MINUTES, _LARGEST_CIRCLE = 1.1, 0.05, 60, 3
_SIGNS = (
    "the price is over 10% above the estimate",
    "the only other bid is at most 5% higher",
    "the two bids came within an hour",
    "the two firms exchange wins at this buyer",
)


def measure(market: Market, chosen: CutOff, progress: Progress) -> pd.DataFrame:
    two = (market.tenders["n_bids"] == 2).to_numpy()
    rows = np.flatnonzero(two[market.bids["tender"]]).reshape(-1, 2).T
    price, firm = (market.bids[name].to_numpy()[rows] for name in ("price", "firm"))
    minutes = np.ptp(eligibility.minutes(market.bids["submitted_at"])[rows], axis=0)
    level, unusable = all_bids.against_estimate(market)
    level = np.where(np.any(list(unusable.values()), axis=0), np.nan, level)[two]
    gap = price[1] / price[0] - 1
    # One time for both is a date, or a clerk's entry. Equal prices have a flag of their own.
    known = [~np.isnan(level), gap >= 0, minutes > 0, (firm >= 0).all(axis=0)]
    seen = [
        level > _DEAR,
        (gap > 0) & (gap <= _WIDEST_COVER),
        minutes <= _MINUTES,
        _exchange_wins(grouping.numbered(market.tenders, ("buyer",))[two], firm, gap > 0),
    ]
    signs, possible = np.zeros((len(_SIGNS), len(two)), bool), np.zeros(len(two))
    signs[:, two], possible[two] = np.logical_and(seen, known), np.sum(known, axis=0)
    obstacles = {
        Untested.NOT_TWO_BIDS: ~two,
        Untested.FLOOR_TIE: market.tenders["n_at_floor"] >= 2,
        Untested.FEW_SIGNS: possible < chosen.cut_off,
    }

    def say(bits: float) -> str:
        shown = (words for nth, words in enumerate(_SIGNS) if int(bits) >> nth & 1)
        return wording.sentence(wording.listing(shown))

    count, bits = signs.sum(axis=0), 2 ** np.arange(len(_SIGNS)) @ signs
    return table(market, count, count >= max(chosen.cut_off, 1), say, obstacles, bits)


def _exchange_wins(buyer: np.ndarray, firm: np.ndarray, decided: np.ndarray) -> np.ndarray:
    """Whether the loser beats the winner elsewhere, itself or in a small circle of firms."""
    from scipy.sparse.csgraph import connected_components

    decided = decided & (firm >= 0).all(axis=0)
    nodes, ends = np.unique(buyer * (firm.max(initial=0) + 2) + firm, return_inverse=True)
    if not decided.any():
        return decided
    size, (winner, loser) = len(nodes), ends
    beats = sparse.csr_array((np.ones(decided.sum()), ends[:, decided]), shape=(size, size))
    circle = connected_components(beats, connection="strong")[1]
    small = (circle[winner] == circle[loser]) & (
        np.bincount(circle)[circle[winner]] <= _LARGEST_CIRCLE
    )
    return decided & (small | (beats[loser, winner] > 0))


TWO_BIDS = RedFlag(
    name="two_bids",
    label="Two bids that look arranged",
    subject="two bids that look arranged",
    kind="pairs",
    rule="There are two bids, and at least {:g} of these hold: " + "; ".join(_SIGNS),
    unit="signs",
    within=(1, len(_SIGNS)),
    counts=True,
    rules=(LOWEST, SCORED),
    analysis=measure,
    settings=CutOff(3),
    causes={
        "niche": "Only these firms can do the work, and their costs are alike.",
        "costs": "Both firms faced the same rise in costs, and bid on the last day.",
        "agent": "The firms use one bidding agent or supplier.",
        "records": "A clerk entered both bids in one go.",
    },
)
