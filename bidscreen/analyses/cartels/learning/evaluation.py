"""How well a learner does on tenders that it did not see."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from bidscreen import parallel
from bidscreen.analyses.cartels.learning import learners, predictors
from bidscreen.analyses.cartels.learning.predictors import Inputs
from bidscreen.progress import Progress

TEST_SHARE = 0.25
_FEWEST_TO_TEST, _FEWEST_TO_FIT = 5, 15


def auc(rigged: np.ndarray, score: np.ndarray) -> float:
    """The chance that a rigged tender outranks an honest one."""
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(rigged, score))


def measures(rigged: np.ndarray, probability: np.ndarray) -> dict[str, float]:
    """The correct-classification rate and F1 at a threshold of 0.5, and the AUC."""
    flagged = probability >= 0.5
    return {
        "correct": float(np.mean(flagged == rigged)),
        "f1": float(2 * np.sum(flagged & rigged) / (flagged.sum() + rigged.sum())),
        "auc": auc(rigged, probability),
    }


def held_out(
    learner: str, inputs: Inputs, rigged: np.ndarray, test: np.ndarray, seed: int
) -> dict[str, float]:
    from sklearn import config_context

    # Thousands of small trees would each have the same settings checked.
    with config_context(skip_parameter_validation=True):
        fitted = learners.BY_NAME[learner](inputs.take(~test), rigged[~test], seed)
    return measures(rigged[test], predictors.probability(fitted, inputs.take(test)))


def all_held_out(trials: list[tuple], progress: Progress, label: str) -> list[dict[str, float]]:
    """`held_out` for each tuple of its arguments, a few at a time."""
    results: list[dict[str, float]] = []
    # Set around all threads, since each restores whichever warning filters it found.
    with learners.ignoring_early_stops():
        for result in parallel.each_lazily(lambda trial: held_out(*trial), trials):
            progress(len(results) / len(trials), label)
            results.append(result)
    return results


def latest(rigged: np.ndarray, dates: pd.Series) -> tuple[np.ndarray, str]:
    """The latest quarter of tenders that are in time order, and how it was cut, in words."""
    if dates.count() < len(dates) / 2:
        return _last_of_each(rigged), (
            "the last quarter of the rigged and of the honest tenders by tender number, "
            "for want of dates"
        )
    cut = dates.quantile(1 - TEST_SHARE, interpolation="lower")
    test = (dates > cut).to_numpy()
    if _fewest(rigged[test]) >= _FEWEST_TO_TEST and _fewest(rigged[~test]) >= _FEWEST_TO_FIT:
        return test, f"the tenders after {cut:%Y-%m-%d}"
    return _last_of_each(rigged), (
        "the latest quarter of the rigged and of the honest tenders, since no single date "
        "leaves enough of both on either side"
    )


def repeated_splits(
    inputs: Inputs, rigged: np.ndarray, splits: int, seed: int, progress: Progress
) -> list[dict[str, Any]]:
    """Per learner, each measure's mean and 95% prediction interval over random 75/25 splits."""
    rng = np.random.default_rng(seed)
    orders = [rng.permutation(len(rigged)) for _ in range(splits)]
    tests = [_last_of_each(rigged[order])[np.argsort(order)] for order in orders]
    trials = [(name, inputs, rigged, test, seed) for test in tests for name in learners.BY_NAME]
    measured = pd.DataFrame(all_held_out(trials, progress, "Testing on random splits"))
    reach = stdtrit(splits - 1, 0.975) * np.sqrt(1 + 1 / splits)
    rows = []
    for name in learners.BY_NAME:
        found = measured[[trial[0] == name for trial in trials]]
        ends = [found.mean() + side * reach * found.std() for side in (0, -1, 1)]
        rows.append({"learner": name} | pd.DataFrame(ends).clip(0, 1).round(3).to_dict("list"))
    return rows


def error_rates(rigged: np.ndarray, probability: np.ndarray) -> dict[str, list[float]]:
    """The shares of honest and of rigged tenders that each threshold flags."""
    thresholds = np.arange(101) / 100
    flagged = probability >= thresholds[:, None]
    return {
        "threshold": thresholds.tolist(),
        "false_alarms": flagged[:, ~rigged].mean(axis=1).round(3).tolist(),
        "hits": flagged[:, rigged].mean(axis=1).round(3).tolist(),
    }


def calibration(rigged: np.ndarray, unseen: np.ndarray) -> dict[str, float]:
    """Platt's (1999) line from predicted to observed log-odds. It never turns the ranking over."""
    from scipy.optimize import minimize

    odds = predictors.log_odds(unseen)
    # Targets short of 0 and 1 keep the line finite where the classes do not overlap.
    target = np.where(rigged, 1 - 1 / (rigged.sum() + 2), 1 / ((~rigged).sum() + 2))

    def loss(line: np.ndarray) -> float:
        fitted = line[0] * odds + line[1]
        return float(np.mean(np.logaddexp(0, fitted) - target * fitted))

    fit = minimize(loss, [1, 0], bounds=[(0.05, 10), (None, None)])
    if not fit.success:
        raise ArithmeticError("The calibration of the model did not converge.")
    slope, bias = fit.x
    return {"slope": round(float(slope), 4), "bias": round(float(bias), 4)}


def _last_of_each(rigged: np.ndarray) -> np.ndarray:
    position = pd.Series(range(len(rigged))).groupby(rigged).rank(pct=True)
    return (position > 1 - TEST_SHARE).to_numpy()


def _fewest(rigged: np.ndarray) -> int:
    return int(min(rigged.sum(), (~rigged).sum()))
