"""Each tender's probability of a leak, tied to the market's share.

The odds that the winner bid after the runner-up are the fair odds plus the odds of a leak. The
second part is fitted as a product of one curve per feature. No feature says whether the later
bid won, so a firm that is simply always late gains nothing.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from bidscreen.analyses.leakage.fair import FairModels
from bidscreen.analyses.leakage.finishes import CLOSE, outcomes, without_pursuers
from bidscreen.bids import grouping

# Per feature: its knots, and the log-odds there that a small market starts from.
_CURVES = {
    "margin": (
        np.log([0.0002, 0.001, 0.003, 0.007, 0.015, 0.03, 0.05, 0.08, 0.15, 0.4]),
        [0, 0, 0, 0, -0.6, -1.6, -2.6, -4, -6, -8],
    ),
    "minutes": (np.log1p([0, 5, 15, 40, 100, 300, 1440, 7000]), [0, 0, 0, 0, -0.7, -1.5, -2.5, -3]),
    "no_deadline": (np.array([0, 1]), [0, 0]),
    "n_bids": (np.log([2, 4, 10]), [0, 0.5, 1]),
    "rivals_after": (np.array([0, 1, 2, 4]), [0, -1.5, -2.5, -3.5]),
    "buyer_record": (np.array([-0.5, 0, 0.25, 0.5, 1]), [0, 0, 0, 0, 0]),
    "firm_record": (np.log1p([0, 1, 3, 10]), [0, 0, 0, 0]),
}
_BEND = 0.7  # Prior deviation of a curve from its start, from one knot to the next.
_MOST_ROWS = 150_000
_MOST_STEPS = 200
_LARGEST_SHIFT = 12.0
# While it is open whether the market has leaks at all, no tender is more likely leaked than not,
# and a share that may be noise is not heaped on a few tenders.
_CEILING_WITHOUT_EVIDENCE = 0.45
_CEILING = 0.99
_JUST_LIKELY = 0.1  # Log-odds.


@dataclass(frozen=True, eq=False)
class LeakModel:
    """shift: of the log-odds, so that the probabilities add up to the market's leaks.
    least_shifts: by buyer that stands out, so that its own add up to its leaks at least.
    """

    curves: dict[str, np.ndarray]
    shift: float
    least_shifts: dict[str, float]
    ceiling: float
    converged: bool

    def probability(self, comparisons: pd.DataFrame, fair_odds: np.ndarray) -> np.ndarray:
        """`comparisons` has been through `with_records`."""
        log_odds = _log_odds(self.curves, comparisons) - np.log(fair_odds)
        least, highest = self.limits(comparisons)
        return highest * expit(log_odds + np.fmax(self.shift, least))

    def limits(self, comparisons: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Per tender, the least shift (NaN if none) and the highest probability."""
        least = comparisons["buyer"].map(self.least_shifts).to_numpy(float, na_value=np.nan)
        ceiling = np.where(np.isnan(least), self.ceiling, _CEILING)
        return least, ceiling * comparisons["cheaper_later"].to_numpy()


def with_records(comparisons: pd.DataFrame) -> pd.DataFrame:
    """Add how close finishes went in other tenders of the same buyer, and of its later bidder."""
    close = (comparisons["margin"] < CLOSE) * comparisons["weight"]
    won, lost = close * comparisons["cheaper_later"], close * comparisons["dearer_later"]
    buyer, firm = (pd.factorize(comparisons[name])[0] for name in ("buyer", "later_bidder"))
    pair = grouping.paired(buyer, firm)
    sitting = comparisons["sitting"].to_numpy()
    net, decided = _elsewhere(buyer, sitting, won - lost, won + lost)
    (firm_net,) = _elsewhere(pair, sitting, won - lost)
    return comparisons.assign(buyer_record=net / (decided + 10), firm_record=firm_net.clip(0))


def _elsewhere(group: np.ndarray, sitting: np.ndarray, *values: pd.Series) -> list[np.ndarray]:
    """Sums over each row's group without its own sitting; 0 for rows in no group."""
    whole = group + 1
    own = pd.factorize(whole * (sitting.max(initial=0) + 1) + sitting)[0]
    return [
        (np.bincount(whole, v)[whole] - np.bincount(own, v)[own]) * (group >= 0) for v in values
    ]


def fit(
    comparisons: pd.DataFrame, fair: FairModels, share: float, evidence: bool, at_buyers: pd.Series
) -> LeakModel:
    """The probabilities of the tested tenders average to `share`, or to more where the leaks
    `at_buyers` that stand out are more."""
    odds = fair.likely.odds(comparisons)
    curves, converged = _fit_curves(_as_counted(comparisons, fair), odds)
    ceiling = _CEILING if evidence else min(_CEILING_WITHOUT_EVIDENCE, 0.01 + 10 * share)
    is_candidate = (comparisons["tested"] & (comparisons["cheaper_later"] > 0)).to_numpy()
    candidates = comparisons[is_candidate]
    log_odds = _log_odds(curves, candidates) - np.log(odds[is_candidate])
    model = LeakModel(curves, 0, _least_shifts(candidates, log_odds, at_buyers), ceiling, converged)
    total = share * comparisons["tested"].sum()
    return replace(model, shift=_shift_to(total, log_odds, *model.limits(candidates)))


def _as_counted(comparisons: pd.DataFrame, fair: FairModels) -> pd.DataFrame:
    if not fair.pursued:
        return comparisons
    counted = without_pursuers(comparisons)
    return counted.assign(cheaper_later=counted["cheaper_later"].clip(lower=0))


def _least_shifts(
    candidates: pd.DataFrame, log_odds: np.ndarray, at_buyers: pd.Series
) -> dict[str, float]:
    """However thinly a buyer's leaks are spread, its likeliest one is more likely than not."""
    rows_of, later = candidates.groupby("buyer").indices, candidates["cheaper_later"].to_numpy()
    shifts = {}
    for buyer, leaks in at_buyers.items():
        if (rows := rows_of.get(buyer)) is not None:
            to_total = _shift_to(leaks, log_odds[rows], np.nan, _CEILING * later[rows])
            shifts[buyer] = max(to_total, _JUST_LIKELY - float(log_odds[rows].max()))
    return shifts


def _shift_to(
    total: float, log_odds: np.ndarray, least: np.ndarray | float, highest: np.ndarray
) -> float:
    """A share of zero leaves tiny probabilities that still rank the tenders."""
    from scipy.optimize import brentq

    def surplus(shift: float) -> float:
        return float(highest @ expit(log_odds + np.fmax(shift, least)) - total)

    if surplus(-_LARGEST_SHIFT) >= 0:
        return -_LARGEST_SHIFT
    if surplus(_LARGEST_SHIFT) <= 0:
        return _LARGEST_SHIFT
    return brentq(surplus, -_LARGEST_SHIFT, _LARGEST_SHIFT)


def _features(comparisons: pd.DataFrame) -> dict[str, np.ndarray]:
    minutes = comparisons["minutes"].to_numpy()
    return {
        "margin": np.log(comparisons["margin"].to_numpy()),
        "minutes": np.log1p(np.nan_to_num(minutes, nan=100)),
        "no_deadline": np.isnan(minutes).astype(float),
        "n_bids": np.log(comparisons["n_bids"].to_numpy()),
        "rivals_after": comparisons["rivals_after"].to_numpy(),
        "buyer_record": comparisons["buyer_record"].to_numpy(),
        "firm_record": np.log1p(comparisons["firm_record"].to_numpy()),
    }


def _log_odds(curves: dict[str, np.ndarray], comparisons: pd.DataFrame) -> np.ndarray:
    features = _features(comparisons)
    parts = (np.interp(features[name], _CURVES[name][0], curves[name]) for name in curves)
    return sum(parts, np.zeros(len(comparisons)))


def _fit_curves(
    comparisons: pd.DataFrame, fair_odds: np.ndarray
) -> tuple[dict[str, np.ndarray], bool]:
    rows = np.arange(0, len(comparisons), len(comparisons) // _MOST_ROWS + 1)
    sample = comparisons.take(rows)
    start = {name: np.array(values, dtype=float) for name, (_, values) in _CURVES.items()}
    # One column per stretch between two knots, rising from 0 to 1 across it.
    ramps = [
        ((values[:, None] - _CURVES[name][0][:-1]) / np.diff(_CURVES[name][0])).clip(0, 1)
        for name, values in _features(sample).items()
    ]
    terms = np.column_stack([np.ones(len(rows)), *ramps])
    (level, *rises), converged = _maximise(terms, _log_odds(start, sample), sample, fair_odds[rows])
    by_feature = np.split(rises, np.cumsum([ramp.shape[1] for ramp in ramps])[:-1])
    curves = {
        name: start[name] + np.concatenate([[0], np.cumsum(rise)])
        for name, rise in zip(start, by_feature, strict=True)
    }
    return curves | {"margin": curves["margin"] + level}, converged


def _maximise(
    terms: np.ndarray, offset: np.ndarray, comparisons: pd.DataFrame, fair_odds: np.ndarray
) -> tuple[np.ndarray, bool]:
    """Fisher scoring of the penalised likelihood, in short steps because it is not concave."""
    won, lost = outcomes(comparisons).T
    precision = np.array([1 / 9, *[_BEND**-2] * (terms.shape[1] - 1)])
    coefficients, previous = np.zeros((2, terms.shape[1]))
    pace = 0.8
    rough = terms.astype(np.float32)  # The curvature only steers, so it can be quick.
    for _ in range(_MOST_STEPS):
        leak = np.exp(np.minimum(offset + terms @ coefficients, 20))
        odds = fair_odds + leak
        chance, part = odds / (1 + odds), leak / odds
        gradient = terms.T @ (part * (won - (won + lost) * chance)) - precision * coefficients
        weight = (won + lost) * part**2 * chance * (1 - chance)
        weighted = rough * np.sqrt(weight, dtype=np.float32)[:, None]
        change = np.linalg.solve(weighted.T @ weighted + np.diag(precision), gradient)
        largest = np.abs(change).max()
        if change @ previous < 0:  # The last step overshot.
            pace *= 0.7
        coefficients += pace * change / max(largest, 1)
        previous = change
        if largest < 0.01:
            return coefficients, True
    return coefficients, False
