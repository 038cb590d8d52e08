"""From labelled tenders to a model: compare the learners, fit the best, calibrate, and measure."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from bidscreen.analyses.cartels import context, descriptors, screens
from bidscreen.analyses.cartels.learning import (
    applicability,
    evaluation,
    features,
    learners,
    predictors,
)
from bidscreen.analyses.cartels.learning.features import Scales
from bidscreen.analyses.cartels.learning.model import (
    FORMAT,
    HARDLY_BETTER,
    LEARNERS,
    MOST_OF_EACH,
    RANKERS,
    Model,
)
from bidscreen.analyses.cartels.learning.predictors import Inputs
from bidscreen.bids.market import Market
from bidscreen.errors import InputError
from bidscreen.progress import Progress, part, silent
from bidscreen.text import wording

FEWEST_OF_EACH = 20
_FOLDS = 5


@dataclass(frozen=True)
class TrainSettings:
    """learner: a key of `model.LEARNERS`; by default the one that does best on later tenders.
    context: whether to try features beyond the paper's screens.
    splits: how many random 75/25 splits give the intervals.
    """

    name: str = "model"
    learner: str | None = None
    context: bool = True
    splits: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        if self.learner not in (None, *LEARNERS):
            raise InputError(f"The learner must be {wording.listing(LEARNERS, 'or')}.")
        if not 2 <= self.splits <= 2_000:
            raise InputError("The number of splits must be from 2 to 2,000.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"The seed must be from 0 to {2**32 - 1:,}.")


@dataclass(frozen=True)
class Training:
    """`model` is None where the labels are too few; `detail` then says what is missing."""

    model: Model | None
    headline: str
    detail: str

    @property
    def verdict(self) -> str:
        return "untestable" if self.model is None else "trained"


def count_labels(market: Market) -> dict[str, int]:
    """Among the tenders that can be tested."""
    labels = market.tenders["collusive"][descriptors.is_testable(market)]
    rigged = int(labels.sum())
    return {
        "rigged": rigged,
        "honest": int(labels.count()) - rigged,
        "unlabelled": int(labels.isna().sum()),
    }


def too_few_labels(market: Market) -> str | None:
    counts = count_labels(market)
    if min(counts["rigged"], counts["honest"]) >= FEWEST_OF_EACH:
        return None
    has = f"This data has {counts['rigged']:,} rigged and {counts['honest']:,} honest."
    if "collusive" not in market.fields:
        has = "This data has no labels."
    return (
        f"Training needs at least {FEWEST_OF_EACH} rigged and {FEWEST_OF_EACH} honest tenders with "
        f"three or more bids. {has} Mark them 1 or 0 in a column “collusive” (known cartel), and "
        "leave the unknown ones blank. The market's own ranking needs no labels."
    )


def train(market: Market, settings: TrainSettings, progress: Progress = silent) -> Training:
    if missing := too_few_labels(market):
        return Training(None, "There are too few labels to train a model.", missing)
    # On tables this small, the libraries' own threads gain nothing, and they stall each other
    # where the cores are shared.
    with threadpool_limits(1):
        model = _model(market, settings, progress)
    return Training(model, model.headline, f"{model.detail} {model.why_chosen}")


def _model(market: Market, settings: TrainSettings, progress: Progress) -> Model:
    progress(0, "Describing the tenders")
    table, choices = _describe(market, settings.context)
    sample = _labelled(table, market, settings.seed)
    rigged = market.tenders["collusive"][sample.index].to_numpy(bool)
    inputs = {name: scales.inputs(sample) for name, scales in choices.items()}
    later = _compare(inputs, rigged, sample["date"], settings.seed, part(progress, 0.03, 0.2))
    allowed = (settings.learner,) if settings.learner else RANKERS
    best = max((r for r in later["results"] if r["learner"] in allowed), key=lambda r: r["auc"])
    scales, chosen = choices[best["features"]], inputs[best["features"]]
    progress(0.2, "Fitting and calibrating")
    counts = count_labels(market)
    # Where only some of a class were used, the odds go back to those of all labelled tenders.
    bias = float(np.log(counts["rigged"] / rigged.sum() * (~rigged).sum() / counts["honest"]))
    predictor, measured = _fit(best["learner"], chosen, rigged, bias, settings.seed)
    testing = part(progress, 0.4, 1)
    card = {
        "learner": best["learner"],
        "features": best["features"],
        "sample": counts | {"used": len(rigged)} | _period(sample["date"]),
        **measured,
        "later": later,
        "importance": _relative(
            scales.by_feature(learners.importance(chosen, rigged, settings.seed))
        ),
        "splits": settings.splits,
        "random": evaluation.repeated_splits(
            chosen, rigged, settings.splits, settings.seed, testing
        ),
    }
    at_known_odds = {"kind": "calibrated", "slope": 1, "bias": bias}
    others = {
        name: at_known_odds | {"inner": learner(chosen, rigged, settings.seed)}
        for name, learner in learners.BY_NAME.items()
        if name != best["learner"]
    }
    document = {
        "format": FORMAT,
        "card": card,
        "market": applicability.profile(table, market),
        "features": scales.quantiles,
        "screens": scales.screens,
        "tree": _rule(chosen, rigged, card["random"], settings.seed),
        "predictor": predictor,
        "others": others,
    }
    return Model.of(settings.name, document)


def _describe(market: Market, with_context: bool) -> tuple[pd.DataFrame, dict[str, Scales]]:
    """Scales come from all tenders, labelled or not, since they use no label."""
    table = descriptors.describe(market)[descriptors.is_testable(market)]
    choices = {"screens": Scales.of(table, screens.NAMES)}
    if with_context:
        own = Scales.of(table, features.OWN)
        table = features.with_context(context.whole(table, market), own, len(table))
        choices["context"] = Scales.of(table, tuple(features.LABELS))
    return table, choices


def _labelled(table: pd.DataFrame, market: Market, seed: int) -> pd.DataFrame:
    """In order of date, then of tender number, in which 9 comes before 10."""
    tenders = market.tenders.loc[table.index].dropna(subset="collusive")
    kept = tenders.sample(frac=1, random_state=seed).groupby("collusive").head(MOST_OF_EACH)
    kept = kept.assign(length=kept["tender_id"].str.len())
    return table.loc[
        kept.sort_values(["date", "length", "tender_id", "lot"], na_position="first").index
    ]


def _compare(
    inputs: dict[str, Inputs], rigged: np.ndarray, dates: pd.Series, seed: int, progress: Progress
) -> dict[str, Any]:
    test, words = evaluation.latest(rigged, dates)
    # The tree reads the screens alone.
    pairs = [(f, name) for f in inputs for name in LEARNERS if (f, name) != ("context", "tree")]
    trials = [(learner, inputs[chosen], rigged, test, seed) for chosen, learner in pairs]
    measured = evaluation.all_held_out(trials, progress, "Comparing the learners on later tenders")
    results = [
        {"learner": learner, "features": chosen} | {k: round(v, 3) for k, v in found.items()}
        for (chosen, learner), found in zip(pairs, measured, strict=True)
    ]
    return {"tested_on": words, "tenders": int(test.sum()), "results": results}


def _fit(
    name: str, inputs: Inputs, rigged: np.ndarray, bias: float, seed: int
) -> tuple[predictors.Predictor, dict[str, Any]]:
    """The calibrated predictor, and its errors on blocks of time that were held out in turn."""
    learner = learners.BY_NAME[name]
    unseen = learners.out_of_fold(learner, inputs, rigged, seed, _FOLDS)
    line = evaluation.calibration(rigged, unseen)
    line["bias"] += bias
    calibrated = predictors.logistic(line["slope"] * predictors.log_odds(unseen) + line["bias"])
    measured = {
        "auc": round(evaluation.auc(rigged, unseen), 3),
        "errors": evaluation.error_rates(rigged, calibrated),
    }
    return {"kind": "calibrated", **line, "inner": learner(inputs, rigged, seed)}, measured


def _rule(
    inputs: Inputs, rigged: np.ndarray, tests: list[dict[str, Any]], seed: int
) -> predictors.Tree:
    """A bare leaf where trees failed their tests, so that nobody is handed a rule made of noise."""
    auc = next(row["auc"][0] for row in tests if row["learner"] == "tree")
    return learners.tree(inputs, rigged, seed)["tree"] if auc >= HARDLY_BETTER else 0.0


def _period(dates: pd.Series) -> dict[str, int]:
    return {"first_year": dates.min().year, "last_year": dates.max().year} if dates.count() else {}


def _relative(importance: dict[str, float]) -> dict[str, float]:
    top = max(importance.values()) or 1
    return {name: round(value / top, 3) for name, value in importance.items()}
