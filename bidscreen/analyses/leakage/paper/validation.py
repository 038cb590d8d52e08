"""The paper's checks of itself: the classifier on each sample, and both assumptions."""

import numpy as np
import pandas as pd

from bidscreen.analyses.indexing import wilson
from bidscreen.analyses.leakage.paper.classifier import Predictions
from bidscreen.analyses.leakage.paper.sample import is_last

SAMPLES = ("real", "placebo_23", "placebo_34")
FEWEST = 50
_EDGES = np.linspace(0, 1, 101)
_NEIGHBOURS = {1: "1st and 2nd lowest", 2: "2nd and 3rd lowest", 3: "3rd and 4th lowest"}
_KOROVKIN = "The last and any other, without winning last bids"


def checks(scores: list[Predictions]) -> dict[str, float]:
    """NaN where a placebo is too small."""
    real, first, second = (score if len(score.winners) >= FEWEST else None for score in scores)
    figures = {}
    for name, score in zip(SAMPLES, (real, first, second), strict=True):
        figures[f"accuracy_{name}"] = _accuracy(score) if score else np.nan
        figures[f"auc_{name}"] = _auc(score) if score else np.nan
    return figures | {
        "independence_p": _independence(first) if first else np.nan,
        "parity_p": _parity(first, second) if first and second else np.nan,
    }


def without_margin(scores: list[Predictions]) -> dict[str, float]:
    """From a classifier that saw no margin: timing alone should tell no honest bids apart."""
    return {
        f"auc_without_margin_{name}": _auc(score) if len(score.winners) >= FEWEST else np.nan
        for name, score in zip(SAMPLES, scores, strict=True)
    }


def later_is_cheaper(bids: pd.DataFrame) -> pd.DataFrame:
    """Per kind of `pair`, the `share` in which the later bid is the cheaper, with its limits.
    Under independence it is a half among losers. `bids` is from `sample.preprocess`."""
    before_next = np.sign(bids["minutes"].shift(-1) - bids["minutes"])
    neighbours = (before_next[bids["rank"] < bids["n_bids"]] + 1) / 2
    pairs = {label: neighbours[bids["rank"] == rank] for rank, label in _NEIGHBOURS.items()}
    pairs[_KOROVKIN] = _last_against_the_rest(bids)
    rows = [(label, x.mean(), len(x)) for label, x in pairs.items() if len(x) >= FEWEST]
    table = pd.DataFrame(rows, columns=["pair", "share", "tenders"])
    low, high = wilson(table["share"], table["tenders"])
    return table.assign(low=low, high=high)


def _last_against_the_rest(bids: pd.DataFrame) -> pd.Series:
    """The test of Korovkin and others, as section 6.1 describes it."""
    left = bids[~(is_last(bids) & (bids["rank"] == 1))]
    tenders = left.groupby("tender")
    dearer = tenders.cumcount(ascending=False) / (tenders["rank"].transform("size") - 1)
    return dearer[is_last(left)].groupby(left["tender"]).mean().dropna()


def _accuracy(score: Predictions) -> float:
    return float((score.winners > 0.5).mean() + (score.runners_up <= 0.5).mean()) / 2


def _auc(score: Predictions) -> float:
    from sklearn.metrics import roc_auc_score

    won = np.repeat([1, 0], len(score.winners))
    return roc_auc_score(won, np.concatenate([score.winners, score.runners_up]))


def _independence(placebo: Predictions) -> float:
    from scipy.stats import ks_2samp

    return float(ks_2samp(placebo.winners, placebo.runners_up, method="asymp").pvalue)


def _parity(first: Predictions, second: Predictions) -> float:
    """Kolmogorov and Smirnov's test on the difference of the two placebos' differences."""
    from scipy.special import kolmogorov

    samples = [first.winners, first.runners_up, second.runners_up, second.winners]
    points = np.sort(np.concatenate(samples))
    below = np.array([np.searchsorted(np.sort(s), points, "right") / len(s) for s in samples])
    distance = np.abs(np.array([1, -1, 1, -1]) @ below).max()
    return float(kolmogorov(distance / np.sqrt(sum(1 / len(sample) for sample in samples))))


def histograms(scores: list[Predictions]) -> pd.DataFrame:
    """Densities of the scores in bins of 0.01: `sample`, `score`, `winners`, `runners_up`."""
    tables = [
        pd.DataFrame(
            {
                "sample": name,
                "score": (_EDGES[:-1] + _EDGES[1:]) / 2,
                "winners": np.histogram(score.winners, _EDGES, density=True)[0],
                "runners_up": np.histogram(score.runners_up, _EDGES, density=True)[0],
            }
        )
        for name, score in zip(SAMPLES, scores, strict=True)
        if len(score.winners) >= FEWEST
    ]
    return pd.concat(tables, ignore_index=True)
