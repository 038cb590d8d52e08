"""One sign's test, and how several are combined.

Honest groups differ too, in ways that no data records, so each test has an allowance that does
not shrink. A slight oddity then never becomes significant through a great many meetings.
"""

from dataclasses import dataclass
from math import comb, log

import numpy as np
from scipy.special import betainc, gammaincc, log_ndtr

from bidscreen.analyses.firms.signs.samples import Samples

# Two degrees of surprise.
UNUSUAL, TELLING = -log(0.01), -log(0.05)
_TRUNCATED = 0.1
# Honest firms may do a thing at twice the expected odds, and many trials count as fewer.
_ODDS_ALLOWANCE = 2
_MOST_TRIALS = 60


@dataclass(frozen=True)
class Signal:
    """Surprises are minus the log of a p-value. The rest is there to be put into words.

    surprise: against the strictest comparison, for the test.
    notability: against the market at large, for the order of leads. A buyer at which everyone
        does the same excuses a group in the test, although they may all be colluding.
    nearby: what other firms do at the same buyers, where that is the stricter comparison.
    as_second: the surprise by a sharper test, which may back up another sign but not stand alone.
    """

    surprise: float
    notability: float
    meetings: int
    observed: float
    usual: float
    nearby: float = 0
    minutes: float = 0
    as_second: float = 0


def signals(samples: Samples, **fields: np.ndarray) -> dict[int, Signal]:
    """By the number of each sample, from an array for each field but `meetings`."""
    fields["meetings"] = samples.sizes
    rows = zip(*(values.tolist() for values in fields.values()), strict=True)
    return {
        number: Signal(**dict(zip(fields, row, strict=True)))
        for number, row in zip(samples.numbers.tolist(), rows, strict=True)
    }


def of_scores(mean: np.ndarray, count: np.ndarray, allowance: np.ndarray | float) -> np.ndarray:
    """The surprise of a mean of scores that are standard normal among honest rivals."""
    return -log_ndtr(-mean / np.sqrt(1 / count + allowance**2))


def of_share(share: np.ndarray, count: np.ndarray, chance: np.ndarray | float) -> np.ndarray:
    """The surprise of so high a share of trials."""
    allowed = _ODDS_ALLOWANCE * chance / (1 + (_ODDS_ALLOWANCE - 1) * chance)
    trials = count / (1 + count / _MOST_TRIALS)
    tail = betainc(np.maximum(share * trials, 1e-9), (1 - share) * trials + 1, allowed)
    return -np.log(np.where(share > 0, np.maximum(tail, 1e-300), 1))


def combined(surprises: list[float]) -> float:
    """One surprise from independent ones, by a truncated form of Fisher's method.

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
