"""Screen a whole market, or one more tender against it, by the same steps."""

import numpy as np
import pandas as pd

from bidscreen.cartels import context, facts, ranking, reasons
from bidscreen.cartels.result import FLAGS, VERDICTS, CartelResult, CartelSettings, Scored
from bidscreen.market import Market
from bidscreen.progress import Progress, silent

_DEFAULT = CartelSettings()
_WEIGHTS = ranking.Weights()


def screen(
    market: Market, settings: CartelSettings = _DEFAULT, progress: Progress = silent
) -> CartelResult:
    progress(0, "Computing the screens")
    described = facts.describe(market)
    evidence = described[facts.is_testable(market)]
    progress(0.3, "Ranking the tenders")
    if len(evidence) < ranking.FEWEST_TENDERS:
        scored = _unranked(evidence, len(evidence))
    else:
        own = ranking.own_evidence(evidence, _WEIGHTS)
        evidence = ranking.with_context(context.whole(own, market), _WEIGHTS)
        scored = _ranked(evidence, evidence)
    return CartelResult(settings, _table(market, described, scored, settings), evidence)


def score_new(result: CartelResult, one: Market, history: Market) -> Scored:
    """Score the tender of `one` as part of `history`, the market that `result` came from.

    A tender that `history` holds under the same id and lot gets its row of `result`.
    """
    described = facts.describe(one)
    new, market = described[facts.is_testable(one)], result.evidence
    if new.empty or len(market) < ranking.FEWEST_TENDERS:
        scored = _unranked(new, len(market))
    else:
        own = ranking.own_evidence(new, _WEIGHTS, market)
        nearby = ranking.with_context(context.around(own, one, market, history), _WEIGHTS)
        scored = _ranked(nearby.tail(1).set_axis(new.index), market)
    row = _table(one, described, scored, result.settings).iloc[0]
    return Scored(float(row["score"]), row["verdict"], row["reason"])


def _ranked(evidence: pd.DataFrame, market: pd.DataFrame) -> pd.DataFrame:
    scored = evidence.assign(score=ranking.score(evidence, market))
    return scored[["score"]].assign(reason=reasons.of_ranking(scored))


def _unranked(tenders: pd.DataFrame, testable: int) -> pd.DataFrame:
    """Identical bids need no comparison to be unusual."""
    identical = tenders["cv"] == 0
    same = "All " + tenders["n_bids"].astype("str") + " bids are identical."
    reason = same.where(identical, reasons.market_too_small(testable))
    return pd.DataFrame({"score": np.where(identical, 1, np.nan), "reason": reason})


def _table(
    market: Market, described: pd.DataFrame, scored: pd.DataFrame, settings: CartelSettings
) -> pd.DataFrame:
    table = market.tenders[["tender_id", "lot"]].join(described[facts.SCREEN_COLUMNS])
    table["score"] = scored["score"].reindex(table.index)
    table["verdict"] = _verdicts(table["score"].to_numpy(), settings)
    table["reason"] = scored["reason"].reindex(table.index).fillna(reasons.not_testable(market))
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
