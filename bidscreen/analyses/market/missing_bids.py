"""Too few close losing bids, after Chassang, Kawai, Nakabayashi and Ortner.

A firm that is really competing cannot know where the lowest bid will be, so it often loses by a
hair. A cover bid keeps a safe distance. The runner-up's place between the lowest bid (0) and the
third (1) shows this whatever the size of the tender or the spread of its bids.
The idea is that of Chassang, Kawai, Nakabayashi and Ortner (2022).
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import bdtr

from bidscreen.analyses.indexing import is_round, is_whole
from bidscreen.analyses.market.result import LEVEL, ShareTest
from bidscreen.bids import grouping
from bidscreen.bids.market import Market
from bidscreen.text.wording import percent

CLOSE = 0.2
# With fewer, not even a market without one close finish would be evidence.
FEWEST = 40
_ROUND_DIGITS = 4
_FINEST_GRID = 20


def honest_limit(place: float | np.ndarray) -> float | np.ndarray:
    """The least share of runners-up below this place, if bids are independent draws from one
    log-concave distribution. A cheaper bidder, or heavy tails, can give less.

    The worst case is an exponential lower tail, where the first gap is on average twice the next.
    """
    return place / (2 - place)


def places(market: Market, eligible: np.ndarray) -> np.ndarray:
    """The runner-up's place in each eligible tender that has three prices."""
    tender, price = (market.bids[name].to_numpy() for name in ("tender", "price"))
    repeat = np.append(False, (np.diff(tender) == 0) & (np.diff(price) == 0))[: len(price)]
    count = len(market.tenders)
    prices = _lowest_three(tender[~repeat], price[~repeat], count)
    # Rounding turns close finishes into ties, so those ties count as close. The same price to
    # the cent is no chance: it is one joint bid listed by member, or a flag of its own.
    if not _on_a_grid(_place(prices)[eligible]):
        reserve = market.tenders["reserve_price"].to_numpy()[tender]
        repeat &= ~(is_round(price, _ROUND_DIGITS) | is_whole(price / reserve * 1000))
        tender, price = tender[~repeat], price[~repeat]
    prices = _lowest_three(tender, price, count)
    # Lots of one call with the same three prices are one contest.
    call, place = grouping.procurements(market.tenders), np.where(eligible, _place(prices), np.nan)
    lots = np.flatnonzero(np.bincount(call)[call] > 1)
    place[lots[pd.DataFrame(prices[lots]).assign(call=call[lots]).duplicated()]] = np.nan
    return place


def _lowest_three(tender: np.ndarray, price: np.ndarray, tenders: int) -> np.ndarray:
    count = np.bincount(tender, minlength=tenders)
    start, enough = np.cumsum(count) - count, count >= 3
    prices = np.full((tenders, 3), np.nan)
    prices[enough] = price[start[enough, None] + np.arange(3)]
    return prices


def _place(prices: np.ndarray) -> np.ndarray:
    first, second, third = prices.T
    return np.round((second - first) / np.where(third == first, 1, third - first), 6)


def _on_a_grid(place: np.ndarray) -> bool:
    """Prices that move in steps, such as whole percentages off, make simple fractions."""
    known = place[np.isfinite(place)][:10_000]
    simple = is_whole(known[:, None] * np.arange(1, _FINEST_GRID + 1)).any(axis=1)
    return simple.sum() > len(known) / 4


def test(place: np.ndarray, period: np.ndarray | None = None, when: str = "") -> ShareTest:
    """On all tenders, and on the suspect period if there is one, with allowance for both looks."""
    if period is None or np.isfinite(place[period]).sum() < FEWEST:
        return _test(place, 1)
    looks = _test(place[period], 2, when), _test(place, 2)
    best = min(looks, key=lambda look: look.p_value or 0)
    return replace(looks[0], p_value=best.p_value) if looks[0].verdict == "evidence" else best


def confirm(place: np.ndarray, period: np.ndarray) -> bool:
    """Whether bids are missing in these tenders alone."""
    return _test(place[period], 2).verdict == "evidence"


def _test(place: np.ndarray, looks: int, when: str = "") -> ShareTest:
    tenders, close = int(np.isfinite(place).sum()), int((place <= CLOSE).sum())
    limit = float(honest_limit(CLOSE))
    if tenders < FEWEST:
        lack = (
            f"Missing bids cannot be tested: that takes {FEWEST} tenders with three bids, "
            f"awarded on price and clear of any floor, and there are {tenders}."
        )
        return ShareTest(None, lack, close, tenders, limit)
    p_value = min(float(bdtr(close, tenders, limit)) * looks, 1)
    opening = (
        "Close losing bids are missing"
        if p_value <= LEVEL
        else "Close losing bids are not clearly missing"
    )
    sentence = (
        f"{opening}{when and ' ' + when}: of the {tenders:,} tenders with three bids to compare, "
        f"the runner-up came close in {close:,} ({percent(close / tenders)}), where evenly matched "
        f"rivals give about {percent(limit, 0)} or more."
    )
    return ShareTest(
        p_value, sentence, close, tenders, limit, bool(when), noticed=close < limit * tenders
    )
