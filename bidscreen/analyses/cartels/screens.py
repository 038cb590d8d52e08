"""The nine screens of Wallimann and Sticher (2023), for any number of tenders at once."""

from collections.abc import Iterable

import numpy as np

FEWEST_BIDS = 3
LABELS = {
    "cv": "Variation (CV)",
    "spd": "Spread",
    "diffp": "Gap to second bid",
    "rd": "Relative distance",
    "rdalt": "Alternative distance",
    "rdnor": "Normalised distance",
    "skew": "Skewness",
    "kurt": "Kurtosis",
    "kstest": "KS statistic",
}
NAMES = tuple(LABELS)
# These read as percentages.
SHARES = ("cv", "spd", "diffp")
# Stands for infinity where a positive gap is divided by no spread at all.
CEILING = 1e9
# Prices this close, relatively, differ only by rounding, as sums of line items do.
_SAME_PRICE = 1e-13
_STRETCH = 30_000


def compute(tender: np.ndarray, price: np.ndarray) -> dict[str, np.ndarray]:
    """`n_bids` and the screens, one value per distinct tender. Sort by tender and price first.

    A screen is NaN only for want of bids: cv, spd and diffp need two, kurt four, the rest three.
    """
    if not len(price):
        return {"n_bids": np.zeros(0, dtype=int)} | {name: np.zeros(0) for name in NAMES}
    # A stretch of whole tenders at a time stays in the processor's cache.
    cuts = np.unique(np.searchsorted(tender, tender[::_STRETCH]))[1:]
    parts = list(map(_compute, np.split(tender, cuts), np.split(price, cuts)))
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _compute(tender: np.ndarray, price: np.ndarray) -> dict[str, np.ndarray]:
    opens = np.concatenate([[True], tender[1:] != tender[:-1]])
    first = np.flatnonzero(opens)
    count = np.diff(first, append=len(price))
    price = _without_noise(np.asarray(price, dtype=float), opens)
    lowest = np.repeat(price[first], count)
    # Measured from the lowest bid, equal prices are exactly zero and no currency overflows.
    above = (price - lowest) / lowest
    with np.errstate(divide="ignore", invalid="ignore"):
        values = _shape(above, first, count) | _distances(above, first, count)
    needs = {"cv": 2, "spd": 2, "diffp": 2, "kurt": 4}
    return {"n_bids": count} | {
        name: np.where(count >= needs.get(name, FEWEST_BIDS), values[name], np.nan)
        for name in NAMES
    }


def of_prices(prices: Iterable[float]) -> dict[str, float]:
    """The screens of one tender, from its prices in any order."""
    price = np.sort(np.fromiter(prices, dtype=float))
    return {name: value.item() for name, value in compute(np.zeros(len(price)), price).items()}


def _without_noise(price: np.ndarray, opens: np.ndarray) -> np.ndarray:
    differs = opens.copy()
    differs[1:] |= np.diff(price) > _SAME_PRICE * price[1:]
    return price[np.maximum.accumulate(np.where(differs, np.arange(len(price)), 0))]


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.where(top == 0, 0, np.minimum(top / bottom, CEILING))


def _shape(above: np.ndarray, first: np.ndarray, count: np.ndarray) -> dict[str, np.ndarray]:
    n = count.astype(float)
    mean = np.add.reduceat(above, first) / n
    off = above - np.repeat(mean, count)
    deviation = np.sqrt(np.add.reduceat(off * off, first) / (n - 1))
    varies = deviation > 0
    unit = np.repeat(np.where(varies, deviation, 1), count)
    z = off / unit
    square = z * z
    third, fourth = np.add.reduceat(square * z, first), np.add.reduceat(square * square, first)
    kurt = (n * (n + 1) * fourth / (n - 1) - 3 * (n - 1) ** 2) / ((n - 2) * (n - 3))
    rank = np.arange(1, len(above) + 1) - np.repeat(first, count)
    from_uniform = np.abs((1 + above) / unit - rank / np.repeat(n + 1, count))
    kstest = np.minimum(np.maximum.reduceat(from_uniform, first), CEILING)
    return {
        "cv": deviation / (1 + mean),
        # Rounded, so that evenly spaced bids have no skew at all, and no minus before it.
        "skew": (n * third / ((n - 1) * (n - 2))).round(12) + 0.0,
        "kurt": np.where(varies, kurt, 0),
        "kstest": np.where(varies, kstest, CEILING),
    }


def _distances(above: np.ndarray, first: np.ndarray, count: np.ndarray) -> dict[str, np.ndarray]:
    last = first + count - 1
    gap, spread = above[np.minimum(first + 1, last)], above[last]
    losing = above - np.repeat(gap, count)
    losing[first] = 0
    off = losing - np.repeat(np.add.reduceat(losing, first) / (count - 1), count)
    off[first] = 0
    return {
        "spd": spread,
        "diffp": gap,
        "rd": _ratio(gap, np.sqrt(np.add.reduceat(off * off, first) / (count - 2))),
        "rdalt": _ratio(gap, (spread - gap) / (count - 2)),
        "rdnor": _ratio(gap, spread / (count - 1)),
    }
