"""The default estimate: positive-unlabeled, with each winner compared inside its own tender."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bidscreen.analyses.leakage import (
    comparisons,
    eligibility,
    fair,
    probability,
    sentences,
    share,
    suspects,
)
from bidscreen.analyses.leakage.eligibility import Obstacle
from bidscreen.analyses.leakage.finishes import CLOSE
from bidscreen.analyses.leakage.result import Fit, LeakageResult, LeakageSettings
from bidscreen.analyses.untested import Untested
from bidscreen.bids import grouping
from bidscreen.bids.market import Market
from bidscreen.progress import Progress, silent

_DEFAULTS = LeakageSettings()
_ALWAYS_LAST = Obstacle(
    Untested.ALWAYS_LAST,
    "Losing bids or wins by a wide margin show the same order, where no leak can be the cause. "
    "A leak would then leave no trace. Check that the times are those of submission.",
)
_NO_FIT = Obstacle(
    Untested.NO_FIT,
    "Any share would be arbitrary. Check that the times are those of submission.",
)
_ROUGH_PROBABILITIES = (
    "The fit behind each tender's probability did not converge, so the order of the tenders is "
    "rough. The market's share does not depend on it."
)


def estimate(
    market: Market, settings: LeakageSettings = _DEFAULTS, progress: Progress = silent
) -> LeakageResult:
    """Estimate the share of tenders with leaked bids, and each tender's probability."""
    progress(0, "Comparing winners with runners-up")
    blank_clock = eligibility.blank_clock(market)
    reason = eligibility.obstacles(market, blank_clock)
    real, *placebos = comparisons.hold(market, reason)
    if obstacle := eligibility.of_market(market, reason, real):
        return _untestable(market, reason, real, obstacle)
    progress(0.3, "Learning how honest bidders behave")
    try:
        models = fair.fit(real, placebos)
    except fair.NotConvergedError:
        return _untestable(market, reason, real, _NO_FIT)
    if np.median(models.likely.odds(real)) > 15:
        return _untestable(market, reason, real, _ALWAYS_LAST)
    progress(0.5, "Scoring each buyer and tender")
    result = _result(market, reason, probability.with_records(real), models, blank_clock)
    likely = result.tenders["probability"] >= settings.flag_from
    tenders = result.tenders.assign(flagged=likely & result.may_flag(market.tenders["buyer"]))
    return replace(result, tenders=tenders, detail=sentences.detail(real, tenders))


def _result(
    market: Market,
    reason: pd.Categorical,
    real: pd.DataFrame,
    models: fair.FairModels,
    blank_clock: float | None,
) -> LeakageResult:
    """All but the flags."""
    leak_share, low, high = share.with_interval(real, models)
    ranked = suspects.rank(real, models)
    at_buyers = suspects.leaks_by_buyer(*ranked)
    leaks = probability.fit(real, models, leak_share, low > 0, at_buyers)
    chance = leaks.probability(real, models.likely.odds(real))
    # A few buyers' leaks drown in the noise of the whole market's count, but belong in it.
    if (with_buyers := float(chance[real["tested"]].mean())) > leak_share + 1e-4:
        leak_share = with_buyers
    buyers, pairs = suspects.with_expected_leaks(ranked, real, chance)
    high = max(high, leak_share)
    return LeakageResult(
        verdict="evidence" if low > 0 else "no_evidence",
        leak_share=leak_share,
        ci_low=low,
        ci_high=high,
        tenders_used=int(real["tested"].sum()),
        headline=sentences.headline(leak_share, low, high, list(at_buyers.index)),
        detail="",
        notes=sentences.notes(market) + (() if leaks.converged else (_ROUGH_PROBABILITIES,)),
        funnel=eligibility.funnel(reason),
        tenders=_tender_table(market, reason, real, chance),
        buyers=buyers,
        pairs=pairs,
        fit=Fit(real, models, leaks, blank_clock),
    )


def probability_for(
    result: LeakageResult, tender: Market, history: Market
) -> tuple[float, str] | Untested:
    """Score a market of one tender against `history`, the market that `result` came from."""
    if result.fit is None:
        return Untested(result.obstacle)
    if tender.tenders.empty:
        return Untested.NO_RIVAL
    reason = eligibility.obstacles(tender, result.fit.blank_clock)
    if pd.notna(reason[0]):
        return Untested(reason[0])
    if _awarded_to_another(result.fit.comparisons, tender, history):
        return Untested.NOT_AWARDED
    (comparison,) = comparisons.hold(tender, reason, depth=1)
    others = _other_comparisons(result.fit.comparisons, tender, history)
    both = pd.concat(
        part.astype(dict.fromkeys(["buyer", "later_bidder"], "str"))
        for part in (comparison[:1].assign(sitting=0), others)
    )
    comparison = probability.with_records(both)[:1]
    chance = result.fit.leaks.probability(comparison, result.fit.fair.likely.odds(comparison))
    return float(chance[0]), _explain(comparison)[0]


def _awarded_to_another(known: pd.DataFrame, tender: Market, history: Market) -> bool:
    """Typed prices state no award, but `history` may know that this lowest bid lost."""
    tender_id, lot, lowest = tender.tenders.loc[0, ["tender_id", "lot", "lowest_price"]]
    number = history.number_of(tender_id, lot)
    if number is None or history.tenders["lowest_price"][number] != lowest:
        return False
    return not known["tested"][known["tender"] == number].all()


def _other_comparisons(known: pd.DataFrame, tender: Market, history: Market) -> pd.DataFrame:
    """The same buyer's comparisons, without those of this tender and its lots."""
    tender_id, buyer = tender.tenders.loc[0, ["tender_id", "buyer"]]
    known = known[known["buyer"] == buyer]
    same_id = (history.tenders["tender_id"] == tender_id).to_numpy()[known["tender"]]
    others = known[~known["sitting"].isin(known["sitting"][same_id])]
    return others.assign(sitting=others["sitting"] + 1)


def _explain(real: pd.DataFrame) -> pd.Categorical:
    columns = ["cheaper_later", "rivals_after", "margin", "minutes"]
    later, rivals_after, margin, minutes = (real[name].to_numpy() for name in columns)
    repeated = real["firm_record"].to_numpy() > 1.5
    return sentences.explain(later, rivals_after > 0, margin, minutes, repeated)


def _tender_table(
    market: Market, reason: pd.Categorical, real: pd.DataFrame, chance: np.ndarray
) -> pd.DataFrame:
    scored = pd.DataFrame(
        {
            "probability": chance,
            "reason": _explain(real),
            "after_runner_up": np.ceil(real["cheaper_later"]),
            "winner_last": np.ceil(real["cheaper_later"]) * (real["rivals_after"] == 0),
            "margin": real["margin"],
            "minutes_before": _winners_minutes(market)[real["tender"]],
            "n_bids": real["n_bids"],
            "other_close_wins": _other_close_wins(market, real),
        }
    ).set_index(real["tender"].to_numpy())
    table = market.tenders[["tender_id", "lot"]].join(scored[real["tested"].to_numpy()])
    return table.assign(reason=sentences.reasons(table["reason"], reason), obstacle=reason)


def _other_close_wins(market: Market, real: pd.DataFrame) -> pd.Series:
    """How often else the winner bid after the runner-up at this buyer and won narrowly."""
    close = (real["cheaper_later"] == 1) & (real["margin"] < CLOSE) & real["tested"]
    winner = np.full(len(market.tenders), -1)
    lowest = market.bids[["tender", "firm"]][market.bids["rank"] == 1]
    winner[lowest["tender"]] = lowest["firm"]
    pair = grouping.paired(real["buyer"].cat.codes.to_numpy(int), winner[real["tender"]])
    return (np.bincount(pair + 1, close)[pair + 1] - close) * (pair >= 0)


def _winners_minutes(market: Market) -> np.ndarray:
    lowest = market.bids[["tender", "submitted_at"]][market.bids["rank"] == 1]
    minutes = eligibility.minutes(market.tenders["deadline"])
    minutes[lowest["tender"]] -= eligibility.minutes(lowest["submitted_at"])
    return minutes


def _untestable(
    market: Market, reason: pd.Categorical, real: pd.DataFrame, obstacle: Obstacle
) -> LeakageResult:
    reason = reason.copy()
    reason[reason.isna() | (reason == Untested.NO_TIME) & bool(market.lacks("submitted_at"))] = (
        obstacle.code
    )
    nobody = probability.with_records(real[:0])
    buyers, pairs = suspects.with_expected_leaks(suspects.rank(nobody, None), nobody, np.ones(0))
    return LeakageResult(
        **sentences.untestable(obstacle),
        funnel=eligibility.funnel(reason),
        tenders=_tender_table(market, reason, nobody, np.ones(0)).assign(flagged=False),
        buyers=buyers,
        pairs=pairs,
        fit=None,
        obstacle=obstacle.code,
    )
