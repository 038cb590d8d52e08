"""How much of a step a price floor accounts for.

A floor narrows bids and raises prices, so it can only explain the side that looks rigged. What
it does not explain still shows among the bids above it, which it leaves alone on both sides.
"""

import numpy as np

from bidscreen.analyses.indexing import spans
from bidscreen.analyses.market import measures, steps
from bidscreen.analyses.market.measures import Columns
from bidscreen.analyses.market.series import Series
from bidscreen.analyses.market.steps import Level
from bidscreen.bids.market import Market

# A known floor is looked into where it holds in this share of the tenders.
_FLOORED = 0.05
# Percentiles 1 to 10 of winning prices span 0.8 of percentiles 10 to 50 in a normal
# distribution, and about 0.2 where they lie against a wall.
_WALL = 0.35
_FEWEST_FOR_A_WALL = 100
_AT = 1.001
_CROWD = 0.01  # bids that aim at a floor land this close above it


def share_of_step(
    market: Market, columns: Columns, series: Series, start: int, cut: int, end: int
) -> float:
    """From 0 to 1. All of it, if what is left would be no break."""
    measure, tenders, middle = series.measure, series.tenders[start:end], cut - start
    step = Level.of(series.values[cut:end]).mean - Level.of(series.values[start:cut]).mean
    looks_rigged = tenders[middle:] if step * measure.suspect_sign > 0 else tenders[:middle]
    if np.mean(columns["price_level"][looks_rigged] <= columns["floor"][looks_rigged] * _AT) > 0.5:
        return 1  # most are won at the floor, so no lower price was to be had
    known = _known(columns["floor"][looks_rigged])
    floor = known or _wall(columns["price_level"][looks_rigged])
    if floor is None:
        return 0
    above = _above(market, tenders, floor)[measure.name]
    values = measures.logarithm(above) - columns[f"{measure.name}_mix"][tenders]
    before, after = (side[np.isfinite(side)] for side in np.split(values, [middle]))
    if min(len(before), len(after)) < steps.FEWEST:
        return 1 if known else 0
    left = Level.of(after).mean - Level.of(before).mean
    if not steps.differ(before, after, measure.least_step):
        return 1
    return float(np.clip(1 - left / step, 0, 1))


def _known(floors: np.ndarray) -> float | None:
    if np.isfinite(floors).mean() < _FLOORED:
        return None
    return float(np.nanquantile(floors, 0.9)) * _AT


def _wall(prices: np.ndarray) -> float | None:
    """An unstated floor leaves no ties if bids under it are void, but prices stop short at it."""
    prices = prices[np.isfinite(prices)]
    if len(prices) < _FEWEST_FOR_A_WALL:
        return None
    edge, low, middle = np.quantile(prices, [0.01, 0.1, 0.5])
    return edge + _CROWD if low - edge < _WALL * (middle - low) else None


def _above(market: Market, tenders: np.ndarray, floor: float) -> dict[str, np.ndarray]:
    """Both measures of these tenders, from the bids above this share of the reserve price."""
    start, end = market.bids["tender"].to_numpy().searchsorted([tenders, tenders + 1])
    tender, rows = np.repeat(np.arange(len(tenders)), end - start), spans(start, end)
    reserve = market.tenders["reserve_price"].to_numpy()[tenders]
    share = market.bids["price"].to_numpy()[rows] / reserve[tender]
    tender, share = tender[share > floor], share[share > floor]
    lowest = np.full(len(tenders), np.nan)
    np.fmin.at(lowest, tender, share)
    return {"spread": measures.spread(tender, share, len(tenders)), "price_level": lowest}
