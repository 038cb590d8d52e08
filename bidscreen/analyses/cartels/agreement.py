"""How a screening agrees with the outcomes that the user knows, and with other learners."""

import numpy as np
import pandas as pd

from bidscreen.analyses.cartels import context
from bidscreen.analyses.cartels.learning import evaluation, predictors, scoring
from bidscreen.analyses.cartels.learning.model import LEARNERS, Model
from bidscreen.analyses.cartels.result import CartelResult
from bidscreen.bids.market import Market
from bidscreen.text import wording


def with_labels(result: CartelResult, market: Market, selected: np.ndarray) -> str:
    """Empty unless both rigged and honest tenders are known."""
    label = market.tenders["collusive"]
    known = result.tenders[["score", "flagged"]][label.notna() & selected].dropna()
    rigged = label[known.index].to_numpy(bool)
    if rigged.all() or not rigged.any():
        return ""
    above = wording.percent(evaluation.auc(rigged, known["score"].to_numpy()), 0)
    return (
        f"The ranking marks {known['flagged'][rigged].sum():,} of {rigged.sum():,} known rigged "
        f"tenders, and {known['flagged'][~rigged].sum():,} of {(~rigged).sum():,} known honest "
        f"ones. It puts a rigged tender above an honest one {above} of the time; chance gives 50%."
    )


def with_other_learners(
    model: Model, result: CartelResult, market: Market, selected: np.ndarray
) -> pd.DataFrame:
    """A row per `learner` and `threshold`: the tenders `flagged`, their `share` of those tested,
    and how many of them the model's own learner flags too (`agreed`) at its lower threshold."""
    tenders = scoring.with_features(
        model, context.whole(result.evidence, market), len(result.evidence)
    )
    scores = result.tenders["score"][tenders.index].to_numpy()
    tested = selected[tenders.index] & ~np.isnan(scores)
    inputs = scoring.scales_of(model).inputs(tenders[tested])
    own, settings = scores[tested], result.settings
    others = model.document.get("others", {})
    chances = {name: predictors.probability(other, inputs) for name, other in others.items()}
    chances[model.card["learner"]] = own
    rows = [
        {
            "learner": label,
            "threshold": threshold,
            "flagged": (flagged := chances[name] >= threshold).sum(),
            "share": flagged.mean(),
            "agreed": (flagged & (own >= settings.suspicious)).sum(),
        }
        for threshold in dict.fromkeys((settings.suspicious, settings.very_suspicious))
        for name, label in LEARNERS.items()
        if name in chances
    ]
    return pd.DataFrame(rows)
