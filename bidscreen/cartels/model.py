"""A fitted model: one JSON document that holds its parameters, its rule and its card."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from bidscreen.cartels.rule import Rule
from bidscreen.errors import InputError

FORMAT = 1
LEARNERS = {
    "logit": "Logistic regression",
    "forest": "Random forest",
    "super": "Super learner",
    "tree": "Pruned tree",
}


@dataclass(frozen=True)
class Model:
    """Held as text, which is quick to compare and to pass to a job. The document has:

    features: per input, its scale and its quantiles in the training sample.
    predictor, tree: fitted parameters, as `predictors` reads them.
    card: the source, terms, sample and measured errors.
    """

    name: str
    text: str = field(repr=False)

    @classmethod
    def of(cls, name: str, document: dict[str, Any]) -> "Model":
        if document.get("format") != FORMAT:
            raise InputError(
                f"The model “{name}” was saved by another version of bidscreen. "
                "Upgrade bidscreen, or train the model again."
            )
        return cls(name, json.dumps(document, separators=(",", ":"), allow_nan=False))

    @cached_property
    def document(self) -> dict[str, Any]:
        return json.loads(self.text)

    @property
    def card(self) -> dict[str, Any]:
        return self.document["card"]

    @property
    def rule(self) -> Rule:
        return Rule.of_tree(self.document["tree"])

    def rates_at(self, threshold: float) -> tuple[float, float]:
        """The shares of honest and of rigged tenders flagged, among those held out of training."""
        errors = self.card["errors"]
        false_alarms, hits = (
            float(np.interp(threshold, errors["threshold"], errors[name]))
            for name in ("false_alarms", "hits")
        )
        return false_alarms, hits
