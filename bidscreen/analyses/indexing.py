"""Positions, codes and small statistics, for work on whole arrays."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import gammaln

Z_95 = 1.959964


def spans(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The ranges from each start to its end, joined."""
    lengths = ends - starts
    return np.arange(lengths.sum()) + np.repeat(ends - lengths.cumsum(), lengths)


def begins_a_run(codes: np.ndarray) -> np.ndarray:
    begins = np.ones(len(codes), dtype=bool)
    begins[1:] = codes[1:] != codes[:-1]
    return begins


def distinct(codes: np.ndarray) -> np.ndarray:
    """As `np.unique`, whose hashing takes ten times as long."""
    ordered = np.sort(codes)
    return ordered[begins_a_run(ordered)]


def sparse_rows(
    values: np.ndarray, columns: np.ndarray, starts: np.ndarray, width: int
) -> sparse.csr_array:
    """SciPy keeps the type of the positions, and multiplies faster with narrow ones."""
    positions = (one.astype(np.int32, copy=False) for one in (columns, starts))
    return sparse.csr_array((values, *positions), (len(starts) - 1, width))


def dummies(*codes: np.ndarray) -> sparse.csr_array:
    """A row per position, and a column for each code of the first array, then of the next."""
    starts = np.cumsum([0, *(one.max(initial=0) + 1 for one in codes)], dtype=np.int32)
    columns = (np.stack(codes, axis=1, dtype=np.int32) + starts[:-1]).ravel()
    rows = np.arange(0, len(columns) + 1, len(codes))
    return sparse_rows(np.ones(len(columns)), columns, rows, starts[-1])


def quantiles(values: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """NumPy's own take ten times as long on the few values of one group or buyer."""
    places = np.arange(len(values))
    return np.interp(np.multiply(shares, len(values) - 1), places, np.sort(values))


def median(values: np.ndarray) -> float:
    ordered = np.sort(values)
    return float(ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2


def wilson(share: pd.Series, size: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Wilson's (1927) 95% limits of a share, sound for small counts too."""
    centre = (share * size + Z_95**2 / 2) / (size + Z_95**2)
    reach = Z_95 * np.sqrt(size * share * (1 - share) + Z_95**2 / 4) / (size + Z_95**2)
    return (centre - reach).clip(0, share), (centre + reach).clip(share, 1)


def fisher(hits: ArrayLike, draws: ArrayLike, marked: ArrayLike, whole: ArrayLike) -> np.ndarray:
    """Fisher's one-sided p-values: the chance of so many `hits` or more in `draws` from a `whole`,
    of which some are `marked`. Importing scipy.stats for it would take a third of a second."""
    table = np.array(np.broadcast_arrays(hits, draws, marked, whole), int)
    first, ends = table[0], np.maximum(table[1:3].min(axis=0) + 1, table[0])
    test, k = np.repeat(np.arange(len(first)), ends - first), spans(first, ends)
    n, m, total = table[1:]

    def log_ways(among: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        return gammaln(among + 1) - gammaln(chosen + 1) - gammaln(among - chosen + 1)

    ways = log_ways(m[test], k) + log_ways((total - m)[test], n[test] - k)
    return np.bincount(test, np.exp(ways - log_ways(total, n)[test]), len(first)).clip(max=1)


def means_by(key: np.ndarray, values: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Per key, the mean and count of the known values."""
    count = np.bincount(key[~np.isnan(values)], minlength=size)
    return np.bincount(key, np.nan_to_num(values), size) / np.where(count, count, np.nan), count


def row_means(values: np.ndarray) -> np.ndarray:
    """Per row, of what is known; NaN if nothing is."""
    known = (~np.isnan(values)).sum(axis=1)
    return np.nansum(values, axis=1) / np.where(known, known, np.nan)


def is_whole(values: np.ndarray) -> np.ndarray:
    return np.abs(values - np.round(values)) < 1e-4


def is_round(price: np.ndarray, digits: int) -> np.ndarray:
    """Whether it has at most so many significant digits."""
    return is_whole(price / 10 ** (np.floor(np.log10(price)) + 1 - digits))
