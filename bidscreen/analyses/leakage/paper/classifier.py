"""The first stage: how much each bid looks like a winner's, from a model that never saw it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bidscreen.analyses.boosting import load_xgboost
from bidscreen.analyses.leakage.paper.sample import LeadingBids
from bidscreen.progress import Progress

Classifier = Literal["xgboost", "network"]
_Predict = Callable[[np.ndarray], np.ndarray]
FOLDS = 5
# The network sees a fixed number of rows, however large the market, to stay affordable.
_BATCH, _BATCHES = 256, 500
_MOST_PASSES = 10
_ROWS_FOR_THREADS = 100_000


@dataclass(frozen=True, eq=False)
class Predictions:
    winners: np.ndarray
    runners_up: np.ndarray


def cross_validate(
    samples: list[LeadingBids], fold: np.ndarray, kind: Classifier, seed: int, progress: Progress
) -> list[Predictions]:
    """Train on the first sample and score them all. `fold` is per tender, because a real
    runner-up is also the placebo's winner."""
    scores = [Predictions(*np.empty((2, len(sample.tender)))) for sample in samples]
    real = samples[0]
    for held_out in range(FOLDS):
        progress(held_out / FOLDS, "Training the classifier")
        known = fold[real.tender] != held_out
        rows = np.vstack([real.winners[known], real.runners_up[known]])
        predict = _TRAIN[kind](rows, np.repeat([1, 0], known.sum()), seed + held_out)
        for sample, score in zip(samples, scores, strict=True):
            if (unseen := fold[sample.tender] == held_out).any():
                score.winners[unseen] = predict(sample.winners[unseen])
                score.runners_up[unseen] = predict(sample.runners_up[unseen])
    return scores


def _boosted_trees(rows: np.ndarray, won: np.ndarray, seed: int) -> _Predict:
    xgboost = load_xgboost()
    options = {"objective": "binary:logistic", "max_depth": 5, "eta": 0.1, "seed": seed}
    # On few rows, threads gain nothing, and stall each other where the cores are shared.
    threads = 1 if len(rows) < _ROWS_FOR_THREADS else 0
    table = xgboost.QuantileDMatrix(rows, won, nthread=threads)
    return xgboost.train(options | {"nthread": threads}, table, 60).inplace_predict


def _network(rows: np.ndarray, won: np.ndarray, seed: int) -> _Predict:
    from sklearn.neural_network import MLPClassifier
    from sklearn.preprocessing import StandardScaler

    scale = StandardScaler().fit(rows).transform
    rng = np.random.default_rng(seed)
    drawn = rng.integers(len(rows), size=min(_BATCH * _BATCHES, _MOST_PASSES * len(rows)))
    network = MLPClassifier((256, 256), batch_size=_BATCH, random_state=seed % 2**32)
    network.partial_fit(scale(rows[drawn]), won[drawn], classes=[0, 1])
    return lambda unseen: network.predict_proba(scale(unseen))[:, 1]


_TRAIN = {"xgboost": _boosted_trees, "network": _network}
