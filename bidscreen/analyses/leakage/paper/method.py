"""The paper's Algorithm 1, repeated, with its extension to two bids and its validation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from bidscreen.analyses.indexing import Z_95
from bidscreen.analyses.leakage import comparisons, eligibility, sentences
from bidscreen.analyses.leakage.eligibility import Obstacle
from bidscreen.analyses.leakage.paper import classifier, densities, sample, validation
from bidscreen.analyses.leakage.paper.classifier import Classifier, Predictions
from bidscreen.analyses.leakage.paper.sample import LeadingBids
from bidscreen.analyses.leakage.result import Estimate
from bidscreen.analyses.untested import Untested
from bidscreen.bids.market import Market
from bidscreen.errors import InputError
from bidscreen.progress import Progress, part, silent
from bidscreen.text import wording

Assumption = Literal["parity", "independence"]
KNOWN_BIAS = (
    "This classifier overstates leakage: it reports a share even in simulated markets that "
    "have none, and it counts winners who bid early too. Rely on the main estimate."
)
MOST_REPEATS = 20
_FEWEST = 200
_RESAMPLES = 20
_BY_NEIGHBOUR = "two bids: tested through the most similar larger tender"


@dataclass(frozen=True)
class PaperSettings:
    classifier: Classifier = "xgboost"
    assumption: Assumption = "parity"
    repeats: int = 3
    seed: int = 0

    def __post_init__(self) -> None:
        if self.classifier not in ("xgboost", "network"):
            raise InputError("The classifier must be xgboost or network.")
        if self.assumption not in ("parity", "independence"):
            raise InputError("The assumption must be parity or independence.")
        if not 1 <= self.repeats <= MOST_REPEATS:
            raise InputError(f"The number of repeats must be from 1 to {MOST_REPEATS}.")
        if self.seed < 0:
            raise InputError("The seed must not be negative.")


@dataclass(frozen=True, eq=False)
class PaperResult(Estimate):
    """The interval covers noise only, not the method's bias.

    repeats: a row per repeat, with the share in all tenders, in the main sample, in two-bid
        tenders, in the placebo and in its two-bid tenders; the share of the main sample and of
        the placebo at a probability of a half or more; and the figures of `validation`.
    densities: see `validation.histograms`; the mean over the repeats.
    order: see `validation.later_is_cheaper`.
    """

    repeats: pd.DataFrame
    densities: pd.DataFrame
    order: pd.DataFrame

    def checks(self) -> pd.DataFrame:
        """The `mean` and `deviation` of each figure over the repeats."""
        return pd.DataFrame({"mean": self.repeats.mean(), "deviation": self.repeats.std()})


@dataclass(frozen=True, eq=False)
class _Inputs:
    """What all repeats share. `group` numbers the tender ids, so that lots share a fold.
    `extend` carries probabilities over to the two-bid tenders of the real sample and the placebo.
    """

    settings: PaperSettings
    samples: list[LeadingBids]
    group: np.ndarray
    extend: list[Callable[[np.ndarray], np.ndarray]]

    def second_stage(self, real: Predictions, placebo: Predictions) -> np.ndarray:
        return densities.posteriors(real, placebo if self.settings.assumption == "parity" else None)


@dataclass(frozen=True, eq=False)
class _Run:
    probability: np.ndarray
    figures: dict[str, float]
    scores: list[Predictions]


def estimate(
    market: Market, settings: PaperSettings = PaperSettings(), progress: Progress = silent
) -> PaperResult:
    """Run the paper's method. Read the result beside the default's: see `KNOWN_BIAS`."""
    progress(0, "Preparing the samples")
    reason = eligibility.obstacles(market, eligibility.blank_clock(market))
    bids, fate = sample.preprocess(market, reason)
    samples = [sample.pairs(bids, dropped) for dropped in range(3)]
    if obstacle := _obstacle(market, reason, samples, settings):
        return _untestable(market, fate, obstacle)
    two_bids, two_bid_features = sample.two_bid_winners(bids)
    extend = [
        sample.nearest_winner(samples[dropped].winners, sample.two_bid_winners(bids, dropped)[1])
        for dropped in range(2)
    ]
    inputs = _Inputs(settings, samples, sample.lots_together(market, bids), extend)
    rng = np.random.default_rng(settings.seed)
    edges = np.linspace(0.03, 0.8, settings.repeats + 1)
    runs = [_run(inputs, rng, part(progress, *edges[k : k + 2])) for k in range(settings.repeats)]
    runs[0].figures.update(_without_margin(inputs, rng, part(progress, 0.8, 0.93)))
    progress(0.93, "Measuring the noise")
    scored = _scored(
        np.concatenate([samples[0].tender, two_bids]),
        np.vstack([samples[0].winners, two_bid_features]),
        np.mean([run.probability for run in runs], axis=0),
    )
    error = _sampling_error(inputs, runs[0].scores, rng)
    return _result(market, fate, scored, runs, error, validation.later_is_cheaper(bids))


def _obstacle(
    market: Market, reason: pd.Categorical, samples: list[LeadingBids], settings: PaperSettings
) -> Obstacle | None:
    real, placebo = (len(pairs.tender) for pairs in samples[:2])
    general = eligibility.missing_fields(market, "submitted_at", "deadline")
    general = general or eligibility.of_market(
        market, reason, *comparisons.hold(market, reason, depth=1)
    )
    lacks_placebo = settings.assumption == "parity" and placebo < validation.FEWEST
    separate = market.tenders["tender_id"].take(samples[0].tender).nunique()
    if general or (separate >= _FEWEST and not lacks_placebo):
        return general
    return Obstacle(
        Untested.FEW_FOR_CLASSIFIER,
        f"It needs {_FEWEST} separate tenders with three or more different prices and, for parity, "
        f"{validation.FEWEST} with four or more. This data has {min(real, separate):,} and "
        f"{placebo:,}.",
    )


def _drawn_folds(inputs: _Inputs, rng: np.random.Generator) -> tuple[np.ndarray, Classifier, int]:
    fold = (rng.permutation(inputs.group.max() + 1) % classifier.FOLDS)[inputs.group]
    return fold, inputs.settings.classifier, int(rng.integers(2**31))


def _run(inputs: _Inputs, rng: np.random.Generator, progress: Progress) -> _Run:
    drawn = _drawn_folds(inputs, rng)
    scores = classifier.cross_validate(inputs.samples, *drawn, part(progress, 0, 0.6))
    main = inputs.second_stage(*scores[:2])
    two_bids = inputs.extend[0](main)
    probability = np.concatenate([main, two_bids])
    placebo = placebo_two_bids = np.zeros(0)
    if len(inputs.samples[2].tender) >= validation.FEWEST:
        again = classifier.cross_validate(inputs.samples[1:], *drawn, part(progress, 0.6, 1))
        placebo = inputs.second_stage(*again)
        placebo_two_bids = inputs.extend[1](placebo)
    averaged = {
        "share": probability,
        "share_main": main,
        "share_two_bids": two_bids,
        "share_placebo": placebo,
        "share_placebo_two_bids": placebo_two_bids,
        "likely_main": main >= 0.5,
        "likely_placebo": placebo >= 0.5,
    }
    shares = {name: x.mean() if len(x) else np.nan for name, x in averaged.items()}
    return _Run(probability, shares | validation.checks(scores), scores)


def _without_margin(
    inputs: _Inputs, rng: np.random.Generator, progress: Progress
) -> dict[str, float]:
    samples = [sample.without_margin(each) for each in inputs.samples]
    scores = classifier.cross_validate(samples, *_drawn_folds(inputs, rng), progress)
    return validation.without_margin(scores)


def _sampling_error(inputs: _Inputs, scores: list[Predictions], rng: np.random.Generator) -> float:
    """Of the second stage, by resampling tenders."""

    def resampled(score: Predictions) -> Predictions:
        rows = rng.integers(max(len(score.winners), 1), size=len(score.winners))
        return Predictions(score.winners[rows], score.runners_up[rows])

    shares = [inputs.second_stage(*map(resampled, scores[:2])).mean() for _ in range(_RESAMPLES)]
    return float(np.std(shares, ddof=1))


def _scored(tender: np.ndarray, features: np.ndarray, probability: np.ndarray) -> pd.DataFrame:
    last, met_before, minutes, margin, n_bids = features.astype(float).T
    columns = {
        "probability": probability,
        "reason": _explain(last, margin, n_bids),
        "winner_last": last,
        "margin": margin.round(8),
        "minutes_before": minutes,
        "n_bids": n_bids,
        "met_before": met_before,
    }
    return pd.DataFrame(columns, index=tender)


def _explain(
    last: np.ndarray, margin: np.ndarray, n_bids: np.ndarray
) -> pd.api.extensions.ExtensionArray:
    phrases = [
        f"By the classifier: the winner {order} and won by {lead}{source}."
        for order in ("did not bid last", "bid last")
        for lead in ("2% or more", "under 2%")
        for source in ("", "; scored like a larger tender")
    ]
    code = np.ravel_multi_index((last > 0, margin < 0.02, n_bids == 2), (2, 2, 2))
    return pd.array(phrases, dtype="str").take(code)


def _tender_table(market: Market, fate: pd.Categorical, scored: pd.DataFrame) -> pd.DataFrame:
    table = market.tenders[["tender_id", "lot"]].join(scored)
    table = table.assign(reason=sentences.reasons(table["reason"].astype("category"), fate))
    return table.assign(flagged=table["probability"] >= 0.5)


def _result(
    market: Market,
    fate: pd.Categorical,
    scored: pd.DataFrame,
    runs: list[_Run],
    error: float,
    order: pd.DataFrame,
) -> PaperResult:
    repeats = pd.DataFrame([run.figures for run in runs])
    share = float(scored["probability"].mean())
    reach = Z_95 * np.sqrt(error**2 + repeats["share"].var(ddof=0))
    low, high = max(share - reach, 0.0), min(share + reach, 1.0)
    histograms = pd.concat([validation.histograms(run.scores) for run in runs])
    return PaperResult(
        # What it finds in the placebo, which has no leaks, is the least it has to exceed.
        verdict="evidence" if low > repeats["share_placebo"].fillna(0).mean() else "no_evidence",
        leak_share=share,
        ci_low=low,
        ci_high=high,
        tenders_used=len(scored),
        headline=f"A second opinion, the classifier of the study “Stealed-bid Auctions”, puts the "
        f"share at {wording.percent(share)} "
        f"({wording.percent(low)} to {wording.percent(high)}, from noise alone).",
        detail=KNOWN_BIAS,
        notes=_notes(market),
        funnel=eligibility.funnel(fate, {_BY_NEIGHBOUR: (scored["n_bids"] == 2).sum()}),
        tenders=_tender_table(market, fate, scored),
        repeats=repeats,
        densities=histograms.groupby(["sample", "score"], sort=False, as_index=False).mean(),
        order=order,
    )


def _notes(market: Market) -> tuple[str, ...]:
    notes = []
    if market.lacks("reserve_price"):
        notes.append("Without a reserve price, margins are measured against the lowest price.")
    if missing := market.lacks("buyer", "bidder"):
        notes.append(f"Without a {wording.listing(missing, 'or')}, no earlier meeting is known.")
    return tuple(notes)


def _untestable(market: Market, fate: pd.Categorical, obstacle: Obstacle) -> PaperResult:
    fate = fate.fillna(obstacle.code)
    nobody = _scored(np.zeros(0, int), np.zeros((0, len(sample.FEATURES))), np.zeros(0))
    return PaperResult(
        **sentences.untestable(obstacle, "The classifier could not be applied"),
        funnel=eligibility.funnel(fate),
        tenders=_tender_table(market, fate, nobody),
        repeats=pd.DataFrame(),
        densities=pd.DataFrame(),
        order=pd.DataFrame(),
    )
