"""The share of leaked tenders and its 95% interval, from the winners who came last too often."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen.leakage.duels import LAST_HOUR, WIDE
from bidscreen.leakage.fair import FairModel

_Z = 1.96
# The lower limit is the best of four counts, which share its 2.5% risk.
_Z_OF_FOUR = 2.5
_VERY_CLOSE = 0.02
# Beyond these fair odds a tender counts for less, or one runner-up would outweigh many winners.
_STEEPEST_ODDS = 5


@dataclass(frozen=True)
class _Count:
    leaks: float
    error: float


def excess(duels: pd.DataFrame, odds: np.ndarray) -> np.ndarray:
    """1 for a leaked tender, and 0 on average for an honest one."""
    surplus = duels["cheaper_last"].to_numpy() - odds * duels["dearer_last"].to_numpy()
    return surplus * _damping(odds)


def _damping(odds: np.ndarray) -> np.ndarray:
    return np.minimum(1, _STEEPEST_ODDS / odds)


def with_interval(
    duels: pd.DataFrame, fair: FairModel, from_losers: FairModel
) -> tuple[float, float, float]:
    tested = int(duels["tested"].sum())
    if not tested:
        return np.nan, np.nan, np.nan
    narrow = duels[duels["margin"] < WIDE]
    (whole,) = _count(narrow, fair, fair.odds(narrow))
    # Winners who bid first must not turn even odds into evidence.
    parts = _count(narrow, fair, np.maximum(fair.odds(narrow), 1), _windows(narrow))
    low = max(part.leaks - _Z_OF_FOUR * part.error for part in parts)
    # Any part's leaks are a floor for the whole, and one where they gather has less noise.
    sure = [part.leaks for part in parts if part.leaks > _Z_OF_FOUR * part.error]
    leaks = max([whole.leaks, *sure])
    # The upper limit also holds if wide wins were leaked too.
    (all_margins,) = _count(duels, from_losers, from_losers.odds(duels))
    high = max(max(leaks, 0) + _Z * whole.error, all_margins.leaks + _Z * all_margins.error, 3)
    share, low, high = np.clip(np.array([leaks, low, high]) / tested, 0, 1).tolist()
    return share, low, high


def _windows(duels: pd.DataFrame) -> list[np.ndarray]:
    close, late = duels["margin"].to_numpy() < _VERY_CLOSE, duels["minutes"].to_numpy() <= LAST_HOUR
    return [np.ones(len(duels), dtype=bool), close, late, close & late]


def _count(
    duels: pd.DataFrame, model: FairModel, odds: np.ndarray, windows: list[np.ndarray] | None = None
) -> list[_Count]:
    surplus, damping, terms = excess(duels, odds), _damping(odds), model.terms(duels)
    decided = (duels["cheaper_last"] + duels["dearer_last"]).to_numpy()
    expected = odds * duels["dearer_last"].to_numpy() * damping
    # Where honest winners are nearly always last, the few runners-up understate the noise.
    fair_variance = decided * odds * damping**2
    sensitivity = np.where(odds > _STEEPEST_ODDS, decided * damping, expected)
    counts = []
    for inside in windows or [np.ones(len(duels), dtype=bool)]:
        by_sitting = np.bincount(duels["sitting"], surplus * inside)
        noise = max(by_sitting @ by_sitting, fair_variance @ inside)
        gradient = (sensitivity * inside) @ terms
        doubt = gradient @ model.covariance @ gradient
        counts.append(_Count(surplus @ inside, np.sqrt(noise + max(doubt, 0))))
    return counts
