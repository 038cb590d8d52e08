"""Screen a whole market, or one more tender against it, by the same steps."""

import numpy as np
import pandas as pd

from bidscreen.analyses.cartels import context, descriptors, ranking, reasons
from bidscreen.analyses.cartels.learning import applicability, scoring
from bidscreen.analyses.cartels.learning.model import Model
from bidscreen.analyses.cartels.result import FLAGS, VERDICTS, CartelResult, CartelSettings, Scored
from bidscreen.analyses.untested import Untested
from bidscreen.bids.market import Market
from bidscreen.progress import Progress, part, silent

_DEFAULT = CartelSettings()
_WEIGHTS = ranking.Weights()
_STRETCH = 30_000


def screen(
    market: Market, settings: CartelSettings = _DEFAULT, progress: Progress = silent
) -> CartelResult:
    progress(0, "Measuring how the bids are spread")
    described = descriptors.describe(market)
    evidence, model = described[descriptors.is_testable(market)], settings.model
    unlike: tuple[str, ...] = ()
    if not _can_score(evidence, model, market, len(evidence)):
        scored = _unscored(evidence, model, market, len(evidence))
    elif model is None:
        progress(0.3, "Ranking the tenders")
        own = ranking.own_evidence(evidence, _WEIGHTS)
        evidence = ranking.with_context(context.whole(own, market), _WEIGHTS)
        progress(0.7, "Giving the reasons")
        scored = _ranked(evidence, evidence, settings)
    else:
        unlike = applicability.differences(model.document["market"], evidence, market)
        table = scoring.with_features(model, context.whole(evidence, market), len(evidence))
        scored = scoring.score(model, table, part(progress, 0.1, 1))
    table = _table(market, described, scored, settings, unlike)
    return CartelResult(settings, table, evidence, unlike, market.notes)


def score_new(result: CartelResult, one: Market, history: Market) -> Scored:
    """Score the tender of `one` as part of `history`, the market that `result` came from.

    A tender that `history` holds under the same id and lot gets its row of `result`.
    """
    described = descriptors.describe(one)
    new, market, model = (
        described[descriptors.is_testable(one)],
        result.evidence,
        result.settings.model,
    )
    if not _can_score(new, model, history, len(market)):
        scored = _unscored(new, model, history, len(market))
    elif model is None:
        own = ranking.own_evidence(new, _WEIGHTS, market)
        nearby = ranking.with_context(context.around(own, one, market, history), _WEIGHTS)
        scored = _ranked(nearby.tail(1).set_axis(new.index), market, result.settings)
    else:
        related = context.around(new, one, market, history)
        nearby = scoring.with_features(model, related, max(len(market), 1))
        scored = scoring.score(model, nearby.tail(1).set_axis(new.index))
    row = _table(one, described, scored, result.settings, result.unlike).iloc[0]
    return Scored(float(row["score"]), row["verdict"], row["reason"], row["obstacle"])


def _can_score(tenders: pd.DataFrame, model: Model | None, market: Market, testable: int) -> bool:
    if model is None:
        return not tenders.empty and testable >= ranking.FEWEST_TENDERS
    return not tenders.empty and not scoring.missing_fields(model, market)


def _ranked(evidence: pd.DataFrame, market: pd.DataFrame, settings: CartelSettings) -> pd.DataFrame:
    scored = evidence.assign(score=ranking.score(evidence, market, settings.top_share))
    # All at once, the sentences that are not chosen would take hundreds of megabytes.
    parts = (scored[start : start + _STRETCH] for start in range(0, len(scored), _STRETCH))
    return scored[["score"]].assign(reason=pd.concat(map(reasons.of_ranking, parts)))


def _unscored(
    tenders: pd.DataFrame, model: Model | None, market: Market, testable: int
) -> pd.DataFrame:
    if model:
        why = reasons.model_needs(scoring.missing_fields(model, market))
        return pd.DataFrame({"score": np.nan, "reason": why}, tenders.index)
    # Identical bids need no comparison to be unusual.
    identical = tenders["cv"] == 0
    same = "All " + tenders["n_bids"].astype("str") + " bids are identical."
    reason = same.where(identical, reasons.market_too_small(testable))
    return pd.DataFrame({"score": np.where(identical, 1, np.nan), "reason": reason})


def _table(
    market: Market,
    described: pd.DataFrame,
    scored: pd.DataFrame,
    settings: CartelSettings,
    unlike: tuple[str, ...],
) -> pd.DataFrame:
    reason = scored["reason"] + reasons.UNLIKE if unlike else scored["reason"]
    table = market.tenders[["tender_id", "lot"]].join(described[descriptors.SCREEN_COLUMNS])
    table["score"] = scored["score"].reindex(table.index)
    table["verdict"] = _verdicts(table["score"].to_numpy(), settings)
    obstacle = pd.Series(descriptors.obstacles(market))
    table["reason"] = pd.concat([reason.astype("str"), reasons.not_testable(market)])
    unscored = Untested.MODEL_NEEDS_FIELD if settings.model else Untested.SMALL_MARKET
    table["obstacle"] = obstacle.mask(obstacle.isna() & table["score"].isna(), unscored)
    table["flagged"] = table["verdict"].isin(FLAGS)
    return table


def _verdicts(score: np.ndarray, settings: CartelSettings) -> pd.api.extensions.ExtensionArray:
    if settings.model is None:
        floors = {"unusual": 1 - settings.top_share}
    else:
        floors = {"very_suspicious": settings.very_suspicious, "suspicious": settings.suspicious}
    floors["not_flagged"] = 0
    names = list(VERDICTS)
    reached = [score >= floor for floor in floors.values()]
    codes = np.select(reached, [names.index(name) for name in floors], names.index("untestable"))
    return pd.array(names, dtype="str").take(codes)
