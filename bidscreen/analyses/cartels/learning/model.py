"""A fitted model: one JSON document that holds its parameters, its rule and its card."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from bidscreen.analyses.cartels.learning.rule import Rule
from bidscreen.errors import InputError
from bidscreen.text import wording

FORMAT = 1
LEARNERS = {
    "logit": "Logistic regression",
    "forest": "Random forest",
    "super": "Super learner",
    "tree": "Pruned tree",
}
# A tree gives only a few distinct scores, so it is the model only on request.
RANKERS = ("logit", "forest", "super")
FEATURE_SETS = {"screens": "Screens alone", "context": "Screens and context"}
# An AUC below this is too near chance to act on.
HARDLY_BETTER = 0.6
_FEW_LABELS = 50
# Of rigged and of honest tenders. More would slow training without making the model better.
MOST_OF_EACH = 3_000


@dataclass(frozen=True)
class Model:
    """Held as text, which is quick to compare and to pass to a job. The document has:

    features: each input's quantiles in the training market.
    screens: the first of those inputs, whose products follow them and on which trees split.
    market: that market's usual ranges, to tell an unlike one.
    predictor, tree: fitted parameters, as `predictors` reads them.
    others: the learners that were not chosen, by name. Older models lack them.
    card: the source, terms, sample and measured errors.
    """

    name: str
    text: str = field(repr=False)

    @classmethod
    def of(cls, name: str, document: dict[str, Any]) -> "Model":
        if document.get("format") != FORMAT:
            raise InputError(
                f"The model “{name}” was saved by another version of bidscreen.",
                "Upgrade bidscreen, or train the model again.",
            )
        return cls(name, json.dumps(document, separators=(",", ":"), allow_nan=False))

    @cached_property
    def document(self) -> dict[str, Any]:
        return json.loads(self.text)

    @property
    def card(self) -> dict[str, Any]:
        return self.document["card"]

    @property
    def screens(self) -> tuple[str, ...]:
        """A model that does not list them has the paper's nine."""
        return tuple(self.document.get("screens") or list(self.document["features"])[:9])

    @property
    def rule(self) -> Rule:
        return Rule.of_tree(self.document["tree"], self.screens)

    @property
    def fitted_on(self) -> tuple[int, int]:
        """How many of the rigged and of the honest tenders were drawn for the fit."""
        sample = self.card["sample"]
        return min(sample["rigged"], MOST_OF_EACH), min(sample["honest"], MOST_OF_EACH)

    @property
    def headline(self) -> str:
        false_alarms, hits = (wording.roughly(rate) for rate in self.rates_at(0.5))
        return (
            f"On tenders held out of its training, “{self.name}” flagged {hits} of the rigged "
            f"and {false_alarms} of the honest."
        )

    @property
    def detail(self) -> str:
        card, sample = self.card, self.card["sample"]
        rigged, honest = self.fitted_on
        sentences = [
            f"It is a {LEARNERS[card['learner']].lower()} on the "
            f"{FEATURE_SETS[card['features']].lower()}, fitted on {rigged:,} rigged and "
            f"{honest:,} honest tenders. It ranks a rigged tender above an honest one "
            f"{wording.roughly(card['auc'])} of the time."
        ]
        if card["auc"] < HARDLY_BETTER:
            sentences.append("That is hardly better than chance: do not rely on it.")
        share = wording.roughly(sample["rigged"] / (sample["rigged"] + sample["honest"]))
        sentences.append(f"Its probabilities assume that {share} of tenders are rigged.")
        if min(rigged, honest) < _FEW_LABELS:
            sentences.append("With so few labels, these figures are rough.")
        if "activity" in self.document["features"]:
            sentences.append("It may simply recognise known firms, and so miss a new cartel.")
        return " ".join(sentences)

    @property
    def why_chosen(self) -> str:
        def named(row: dict[str, Any]) -> str:
            words = f"the {LEARNERS[row['learner']]} on the {FEATURE_SETS[row['features']]}"
            return f"{row['auc']:.3f} for {words.lower()}"

        card, results = self.card, self.card["later"]["results"]
        chosen = card["learner"], card["features"]
        own = next(row for row in results if (row["learner"], row["features"]) == chosen)
        rankers = (row for row in results if row["learner"] in RANKERS)
        best, second, *_ = sorted(rankers, key=lambda row: -row["auc"])
        if own is not best:
            return (
                f"This learner was asked for by name. The AUC on later tenders is {named(own)}, "
                f"against {named(best)}, which would have been chosen."
            )
        tie = " A tie goes to the one listed first." * (second["auc"] == own["auc"])
        tree = any(row["auc"] > own["auc"] for row in results) * (
            " A tree did better still, but gives too few distinct scores to rank tenders by."
        )
        return (
            "Only the AUC on later tenders decides, which is how often a new rigged tender "
            f"outranks an honest one. It is {named(own)}, and next comes {named(second)}.{tie}"
            f"{tree} The other figures rest on one threshold or on random splits."
        )

    def with_card(self, **entries: object) -> "Model":
        return Model.of(self.name, self.document | {"card": entries | self.card})

    def rates_at(self, threshold: float) -> tuple[float, float]:
        """The shares of honest and of rigged tenders flagged, among those held out of training."""
        errors = self.card["errors"]
        false_alarms, hits = (
            float(np.interp(threshold, errors["threshold"], errors[name]))
            for name in ("false_alarms", "hits")
        )
        return false_alarms, hits
