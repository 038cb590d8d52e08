"""Surprises, which are minus the log of a p-value: of a mean, of a share, and of several signs.

Honest groups differ too, in ways that no data records, so each test has an allowance that does
not shrink. A slight oddity then never becomes significant through a great many meetings.
"""

from math import comb, log

import numpy as np
from scipy.special import betainc, gammaincc, log_ndtr

AT_1_PERCENT, AT_5_PERCENT = -log(0.01), -log(0.05)
_TRUNCATED = 0.1
# Honest firms may do a thing at twice the expected odds, and many trials count as fewer.
_ODDS_ALLOWANCE = 2
_MOST_TRIALS = 60
# How far honest firms' mean normal scores differ, as a standard deviation.
BETWEEN_FIRMS = 0.4
# An odd but honest niche is still worth a look, so the order of leads allows half as much.
_FOR_A_LOOK = 0.5


def of_scores(
    mean: np.ndarray, count: np.ndarray | float, allowance: np.ndarray | float
) -> np.ndarray:
    """The surprise of a mean of scores that are standard normal among honest rivals."""
    return -log_ndtr(-mean / np.sqrt(1 / count + allowance**2))


def of_shrunk_mean(mean: np.ndarray, count: np.ndarray) -> np.ndarray:
    """A mean of normal scores, shrunk where there are few, against how far honest firms differ."""
    return -log_ndtr(-mean * count / (count + BETWEEN_FIRMS**-2) / BETWEEN_FIRMS)


def niche_variances(deviation: float, of_baseline: np.ndarray) -> np.ndarray:
    """For the test, which excuses a group that has a buyer or trade to itself, and for a look."""
    for_a_look = np.full(len(of_baseline), (deviation * _FOR_A_LOOK) ** 2)
    return np.array([deviation**2 + of_baseline, for_a_look])


def damped(surprise: np.ndarray, visible: np.ndarray | bool = True) -> np.ndarray:
    """However extreme, a sign with a common cause lifts a lead only so far."""
    slow = np.minimum(surprise, AT_1_PERCENT) + np.log1p(np.maximum(surprise - AT_1_PERCENT, 0))
    # A difference that a reader could hardly see is no sign, however sure it is.
    return np.where(visible, slow, np.minimum(slow, AT_5_PERCENT / 2))


def of_share(
    share: np.ndarray, count: np.ndarray, chance: np.ndarray | float, odds: float = _ODDS_ALLOWANCE
) -> np.ndarray:
    """The surprise of so high a share of trials."""
    allowed = odds * chance / (1 + (odds - 1) * chance)
    trials = count / (1 + count / _MOST_TRIALS)
    tail = betainc(np.maximum(share * trials, 1e-9), (1 - share) * trials + 1, allowed)
    return -np.log(np.where(share > 0, np.maximum(tail, 1e-300), 1))


def combined(surprises: list[float]) -> float:
    """One surprise from independent ones, by the truncated product of Zaykin and others (2002).

    Only what lies beyond p = 0.1 is added up, so a ring that shows one sign is not excused by
    lacking the others. Among honest rivals each such excess is exponential.
    """
    beyond, tests = sum(max(one + log(_TRUNCATED), 0) for one in surprises), len(surprises)
    if not beyond:
        return 0
    p_value = sum(
        comb(tests, telling)
        * _TRUNCATED**telling
        * (1 - _TRUNCATED) ** (tests - telling)
        * gammaincc(telling, beyond)
        for telling in range(1, tests + 1)
    )
    return -log(max(p_value, 1e-300))
