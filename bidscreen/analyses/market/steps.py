"""Where a series in order of date steps to a new level."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bidscreen.analyses.indexing import distinct, median, quantiles

FEWEST = 20  # tenders on each side of a step
SHORTEST = 90  # days on each side
_PLACES = 48  # first tried, before each step is moved to its best day
_LEAST_Z = 3.0
_PRICE_OF_A_DATE = 3.0  # in residual variances
_OF_THE_RISE = 0.5
_TRIM = 0.2


@dataclass(frozen=True)
class Level:
    """A trimmed mean with its sampling variance (Yuen, 1974)."""

    mean: float
    variance: float

    @classmethod
    def of(cls, values: np.ndarray) -> "Level":
        ordered, cut = np.sort(values), int(_TRIM * len(values))
        kept = ordered[cut : len(ordered) - cut]
        squares = np.clip(ordered, kept[0], kept[-1]).var() * len(ordered)
        return cls(float(kept.mean()), float(squares / (len(kept) * max(len(kept) - 1, 1))))


def differ(before: np.ndarray, after: np.ndarray, least: float) -> bool:
    """By at least so much, and by more than sampling explains."""
    if min(len(before), len(after)) < FEWEST:
        return False
    one, other = Level.of(before), Level.of(after)
    noise = np.sqrt(one.variance + other.variance)
    return abs(other.mean - one.mean) >= max(least, _LEAST_Z * noise)


def possible_cuts(day: np.ndarray, end: float) -> np.ndarray:
    """Positions at which a new day begins, with enough tenders and time on both sides."""
    first = max(int(day.searchsorted(day[0] + SHORTEST)), FEWEST)
    last = min(int(day.searchsorted(end - SHORTEST, "right")), len(day) - FEWEST + 1)
    cuts = np.arange(first, last)
    return cuts[day[cuts] > day[cuts - 1]]


def end_of(day: np.ndarray) -> float:
    """The last date stands for a whole month or year, where dates are only that exact."""
    gaps = day[1:] - day[:-1]
    return float(day[-1] + (gaps[gaps > 0].min() if day[-1] > day[0] else 1))


def tamed(values: np.ndarray) -> np.ndarray:
    """With the wildest drawn in, for fits by least squares."""
    low, high = quantiles(values, [0.025, 0.975])
    return np.minimum(np.maximum(values, low), high)


def find(day: np.ndarray, values: np.ndarray, plain: np.ndarray, least: float) -> list[int]:
    """The positions at which the level of `values` changes abruptly, and by `least` or more.

    Half of that must show in the median of `plain`, the same values before any adjustment.
    Otherwise a change in how many bids tie, as when prices get more digits, passes for a step.
    """
    tame = tamed(values)
    edges = _partition(day, tame)
    # Dated while the small steps are still there, which would otherwise pull a large one to them.
    for at in range(1, len(edges) - 1):
        edges[at] = _best_day(day, tame, *edges[at - 1 : at + 2])

    def holds(start: int, cut: int, end: int, rise: float) -> bool:
        if not differ(values[start:cut], values[cut:end], least):
            return False
        if np.sign(rise) * (median(plain[cut:end]) - median(plain[start:cut])) <= least / 2:
            return False
        # A cartel may loosen before it ends. A line then fits as well as the step, which is real.
        both = day[start:end], tame[start:end]
        return _is_abrupt(*both, [cut - start]) or _jump(*both, cut - start) / rise > _OF_THE_RISE

    while len(edges) > 2:
        rises = np.diff([Level.of(values[start:end]).mean for start, end in pairwise(edges)])
        smallest_first = np.argsort(np.abs(rises))
        weak = (
            k for k in smallest_first if not holds(edges[k], edges[k + 1], edges[k + 2], rises[k])
        )
        if (weakest := next(weak, None)) is None:
            break
        del edges[weakest + 1]
    cuts = edges[1:-1]
    # Chance can cut a slope into stairs, each of which holds on its own.
    return cuts if len(cuts) < 2 or _is_abrupt(day, tame, cuts) else []


def _partition(day: np.ndarray, values: np.ndarray) -> list[int]:
    """The edges of the level stretches that fit best, at a price for each stretch."""
    end = end_of(day)
    cuts = possible_cuts(day, end)
    if len(cuts) > _PLACES:
        cuts = distinct(cuts[cuts.searchsorted(np.linspace(cuts[0], cuts[-1], _PLACES))])
    edges, begins = (
        np.concatenate([[0], cuts, [len(day)]]),
        np.concatenate([day[:1], day[cuts], [end]]),
    )
    sums = np.concatenate([[0], (values - values.sum() / len(day)).cumsum()[edges[1:] - 1]])
    sizes, changes = edges - edges[:, None], values[1:] - values[:-1]
    price = _LEAST_Z**2 * (changes @ changes) / len(changes) / 2 + 1e-12
    gain = (sums - sums[:, None]) ** 2 / np.maximum(sizes, 1) - price
    gain[(sizes < FEWEST) | (begins < begins[:, None] + SHORTEST)] = -np.inf
    gain[0, -1] = -price
    # The best total up to each edge, with one more stretch allowed in each round.
    gain[0, 0], best = 0, gain[0]
    while ((better := (best[:, None] + gain).max(axis=0)) > best).any():
        best = better
    chosen = [len(edges) - 1]
    while chosen[-1]:
        chosen.append(int((best + gain[:, chosen[-1]]).argmax()))
    return edges[chosen[::-1]].tolist()


def _best_day(day: np.ndarray, values: np.ndarray, start: int, cut: int, end: int) -> int:
    cuts = possible_cuts(day[start:end], end_of(day[start:end]))
    if not len(cuts):
        return cut
    sums = np.cumsum(values[start:end] - values[start:end].mean())[cuts - 1]
    return start + int(cuts[np.argmax(sums**2 / cuts / (end - start - cuts))])


def _is_abrupt(day: np.ndarray, values: np.ndarray, cuts: list[int]) -> bool:
    """Steps must fit better than a steady drift does, by enough to pay for being chosen."""
    if np.count_nonzero(np.diff(day)) == 1:
        return True  # with two dates the two fits are the same one
    by_steps = sum(part.var() * len(part) for part in np.split(values, cuts))
    by_line = values.var() * len(values) * (1 - np.corrcoef(day, values)[0, 1] ** 2)
    price = _PRICE_OF_A_DATE + _LEAST_Z**2 * (len(cuts) - 1)
    return by_line - by_steps >= price * by_steps / len(values)


def _jump(day: np.ndarray, values: np.ndarray, cut: int) -> float:
    """What is left of a step when a drift is fitted beside it; 0 if chance explains that."""
    design = np.column_stack([np.ones(len(day)), day - day.mean(), np.arange(len(day)) >= cut])
    inverse = np.linalg.pinv(design)
    fit = inverse @ values
    error = np.std(values - design @ fit) * np.linalg.norm(inverse[2])
    return fit[2] if abs(fit[2]) >= _LEAST_Z * error else 0
