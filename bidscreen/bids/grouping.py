"""Groups of tenders and of bids, and quick counts, extremes and orders within groups."""

import re
from typing import TypeAlias

import numpy as np
import pandas as pd

# With fewer distinct days, the dates are years or months.
_FEWEST_DAYS = 50
_LEVELS = re.compile(r"\||\\|::| [/>»›] ")

Values: TypeAlias = np.ndarray | pd.Series


def numbered(tenders: pd.DataFrame, by: tuple[str, ...]) -> np.ndarray:
    """A number per tender, equal where the columns `by` are. Blanks are a group of their own."""
    group = np.zeros(len(tenders), dtype=int)
    for name in by:
        codes, values = pd.factorize(tenders[name])
        group = pd.factorize(group * (len(values) + 1) + codes + 1)[0]
    return group


def procurements(tenders: pd.DataFrame) -> np.ndarray:
    """A number per tender that it shares with its other lots. `tenders` are sorted by id."""
    ids = tenders["tender_id"].array
    return np.concatenate([[0], np.cumsum(np.asarray(ids[1:] != ids[:-1], bool))])[: len(ids)]


def paired(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A number for each pair of two codes, and -1 where either is."""
    pair = pd.factorize(first.astype(np.int64) * (int(second.max(initial=0)) + 2) + second)[0]
    return np.where((first < 0) | (second < 0), -1, pair)


def stable_order(codes: np.ndarray) -> np.ndarray:
    """As a stable `np.argsort` of whole numbers, which takes ten times as long."""
    size = max(len(codes), 1)
    # Each code is sorted with its position as the last digit, so both must fit into 64 bits.
    if max(int(codes.max(initial=0)), -int(codes.min(initial=0))) >= 2**62 // size:
        return np.argsort(codes, kind="stable")
    return np.sort(codes.astype(np.int64) * size + np.arange(len(codes))) % size


def recurs(codes: np.ndarray) -> np.ndarray:
    """True for each code that occurs more than once. Sorting finds them sooner than hashing."""
    ordered = np.sort(codes)
    return pd.Index(codes).isin(ordered[1:][ordered[1:] == ordered[:-1]])


def described(tenders: pd.DataFrame, by: tuple[str, ...]) -> pd.Series:
    """Each tender's group in words, such as: the buyer “Town”."""
    if tenders.empty:
        return tenders[by[0]]
    parts = [
        (f"the {name} “" + tenders[name].astype("str") + "”").fillna(f"those with no {name}")
        for name in by
    ]
    return parts[0].str.cat(parts[1:], sep=" with ") if parts[1:] else parts[0]


def occasions(tenders: pd.DataFrame) -> np.ndarray:
    """A number per tender in order of time, shared by lots and by a buyer's tenders of one day."""
    procurement = procurements(tenders)
    # Bids are written for a deadline. The date may be the award's, or only a year.
    closing = tenders["deadline"].dt.tz_localize(None).fillna(tenders["date"])
    day, days = pd.factorize(closing.dt.normalize(), sort=True)
    first_lot = np.searchsorted(procurement, procurement)
    day, buyer = day[first_lot], pd.factorize(tenders["buyer"], sort=True)[0][first_lot]
    shares_day = (day >= 0) & (len(days) >= _FEWEST_DAYS)
    within_day = np.where(shares_day, buyer + 1, len(tenders) + 1 + procurement)
    return pd.factorize(day * (2 * len(tenders) + 2) + within_day, sort=True)[0]


def count(tender: Values, size: int) -> np.ndarray:
    """For each of `size` tenders, how often its number is in `tender`."""
    return np.bincount(tender, minlength=size)


def least(tender: Values, values: Values, size: int) -> np.ndarray:
    """Each tender's smallest value that is not missing, or else NaN."""
    return _reduced(np.fmin, tender, values, size)


def most(tender: Values, values: Values, size: int) -> np.ndarray:
    return _reduced(np.fmax, tender, values, size)


def _reduced(how: np.ufunc, tender: Values, values: Values, size: int) -> np.ndarray:
    found = np.full(size, np.nan)
    how.at(found, np.asarray(tender), np.asarray(values, float))
    return found


def order_within(tender: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The rows by tender and value. Ties keep their order."""
    rows = stable_order(tender)
    # Complex numbers sort by both parts, and quickly once they are nearly in order.
    both = tender[rows].astype(complex)
    both.imag = values[rows]
    return rows[np.argsort(both, kind="stable")]


def parent_bodies(buyer: pd.Series) -> pd.Series:
    """The first level of names such as "Council||Roads", where several buyers share it.

    "Council-Roads" joins it too, but only if there is a "Council" beside it.
    """
    codes, names = pd.factorize(buyer)
    first = pd.Series([_LEVELS.split(name, maxsplit=1)[0].strip() for name in names], dtype="str")
    stem = first.str.replace(r"\s*[-–,].*", "", regex=True)
    first = stem.where(stem.isin(first), first)
    body = first.where(first.duplicated(keep=False) & (first != ""))
    return pd.Series(body.array.take(codes, allow_fill=True), buyer.index)
