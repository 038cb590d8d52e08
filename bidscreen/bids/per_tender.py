"""A figure for each of `size` tenders, from values that each belong to one `tender`."""

from typing import TypeAlias

import numpy as np
import pandas as pd

from bidscreen.bids.grouping import stable_order

Values: TypeAlias = np.ndarray | pd.Series


def count(tender: Values, size: int) -> np.ndarray:
    return np.bincount(tender, minlength=size)


def least(tender: Values, values: Values, size: int) -> np.ndarray:
    """Missing values are passed over. NaN for a tender that has no others."""
    return _reduced(np.fmin, tender, values, size)


def most(tender: Values, values: Values, size: int) -> np.ndarray:
    return _reduced(np.fmax, tender, values, size)


def _reduced(how: np.ufunc, tender: Values, values: Values, size: int) -> np.ndarray:
    found = np.full(size, np.nan)
    how.at(found, np.asarray(tender), np.asarray(values, float))
    return found


def order(tender: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The rows by tender and value. Ties keep their order."""
    rows = stable_order(tender)
    # Complex numbers sort by both parts, and quickly once they are nearly in order.
    both = tender[rows].astype(complex)
    both.imag = values[rows]
    return rows[np.argsort(both, kind="stable")]
