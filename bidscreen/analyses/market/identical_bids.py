"""Tenders in which every bid is the same. Rivals who cost a job on their own seldom agree."""

import numpy as np
from scipy.special import bdtrc

from bidscreen.analyses.market.result import LEVEL, ShareTest
from bidscreen.bids import grouping
from bidscreen.bids.market import Market
from bidscreen.text.wording import percent

_FEWEST = 30
# Two bids in round figures agree in up to a tenth of tenders, and those at official rates in more.
_HONEST_LIMIT = 0.25


def all_identical(market: Market, eligible: np.ndarray) -> np.ndarray:
    """1 or 0 for one eligible tender with rival bids of each occasion, and blank for the others."""
    tenders = market.tenders
    highest = grouping.most(market.bids["tender"], market.bids["price"], len(tenders))
    contested = np.flatnonzero(eligible & (tenders["n_bids"] > 1))
    counted = contested[np.unique(market.occasions[contested], return_index=True)[1]]
    identical = np.full(len(tenders), np.nan)
    identical[counted] = (highest == tenders["lowest_price"].to_numpy())[counted]
    return identical


def test(identical: np.ndarray) -> ShareTest:
    tenders, alike = int(np.isfinite(identical).sum()), int((identical == 1).sum())
    if tenders < _FEWEST:
        lack = (
            f"Identical bids cannot be tested: that takes {_FEWEST} separate tenders with rival "
            f"bids, clear of any floor, and there are {tenders}."
        )
        return ShareTest(None, lack, alike, tenders, _HONEST_LIMIT)
    p_value = float(bdtrc(alike - 1, tenders, _HONEST_LIMIT))
    opening = "Bids are often identical" if p_value <= LEVEL else "No excess of identical bids"
    sentence = (
        f"{opening}: all rivals bid the same price in {percent(alike / tenders, 0)} of the "
        "tenders that had rivals and no price floor."
    )
    noticed = alike > tenders * _HONEST_LIMIT / 2
    return ShareTest(p_value, sentence, alike, tenders, _HONEST_LIMIT, noticed=noticed)
