"""A model's probability for each tender, and which facts moved it."""

import numpy as np
import pandas as pd

from bidscreen.analyses.cartels import reasons
from bidscreen.analyses.cartels.context import RelatedTenders
from bidscreen.analyses.cartels.learning import features, predictors
from bidscreen.analyses.cartels.learning.features import Scales
from bidscreen.analyses.cartels.learning.model import Model
from bidscreen.bids.market import Market
from bidscreen.progress import Progress, silent

# Features that tell the same story are taken away together to see what they add.
_THEMES = {
    "closeness": ("cv", "spd", "kstest", "majority_spread"),
    "gap": ("diffp", "rd", "rdalt", "rdnor"),
    "isolation": ("skew", "kurt"),
    "count": ("n_bids",),
    "level": ("level",),
    "bidders": features.OF_BIDDERS,
    "period": ("period_cv",),
}
_AT_ONCE = 50_000


def missing_fields(model: Model, market: Market) -> list[str]:
    """A model that leans on who bid cannot do without names."""
    return market.lacks("bidder") if "activity" in model.document["features"] else []


def scales_of(model: Model) -> Scales:
    return Scales(model.document["features"], model.screens)


def with_features(model: Model, related: RelatedTenders, market_size: int) -> pd.DataFrame:
    if model.card["features"] == "screens":
        return related.tenders
    return features.with_context(related, scales_of(model), market_size)


def score(model: Model, tenders: pd.DataFrame, progress: Progress = silent) -> pd.DataFrame:
    """`score` and `reason` for tenders from `with_features`."""
    scales, parts = scales_of(model), []
    for start in range(0, len(tenders), _AT_ONCE):
        progress(start / len(tenders), "Scoring the tenders")
        parts.append(_effects(model, scales, tenders.iloc[start : start + _AT_ONCE]))
    effects = pd.concat(parts)
    why = reasons.of_model(tenders, scales, effects)
    return effects[["score"]].assign(reason=why)


def _effects(model: Model, scales: Scales, tenders: pd.DataFrame) -> pd.DataFrame:
    """The `score`, and per theme how far its log-odds would fall if that theme were typical."""

    def probability(table: pd.DataFrame) -> np.ndarray:
        return predictors.probability(model.document["predictor"], scales.inputs(table))

    # Rounded, since a matrix product's last digit depends on how many rows it has.
    effects = {"score": probability(tenders).round(6)}
    for theme, names in _THEMES.items():
        if typical := {name: scales.typical(name) for name in names if name in scales.quantiles}:
            without = probability(tenders.assign(**typical)).round(6)
            change = predictors.log_odds(effects["score"]) - predictors.log_odds(without)
            effects[theme] = np.where(tenders[next(iter(typical))].isna(), np.nan, change)
    return pd.DataFrame(effects, index=tenders.index)
