"""Positions and codes, for work on whole arrays."""

import numpy as np
from scipy import sparse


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
