"""The tabs of the Bid leakage page. Here is what they share: the choice of method."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np
import streamlit as st

from bidscreen.analyses.leakage import LeakageResult, paper
from bidscreen.analyses.leakage.paper import PaperResult, PaperSettings
from bidscreen.analyses.leakage.paper.classifier import Classifier
from bidscreen.analyses.leakage.paper.method import Assumption
from bidscreen.analyses.leakage.result import Estimate
from bidscreen.ui import background, kept, memory, text
from bidscreen.workflows.screened_dataset import ScreenedDataset

Value = TypeVar("Value")
_METHODS = {"default": "Main estimate", "paper": "Second opinion (classifier)"}
_CLASSIFIERS: dict[Classifier, str] = {
    "xgboost": "XGBoost, 60 trees",
    "network": "Network, 2 × 256 (slower)",
}
_ASSUMPTIONS: dict[Assumption, str] = {
    "parity": "As runners-up do from third places (parity)",
    "independence": "Not at all (independence)",
}


@dataclass(frozen=True, eq=False)
class LeakageView:
    """`shown` holds the probabilities that the user chose to explore."""

    view: ScreenedDataset
    default: LeakageResult
    shown: Estimate
    paper_settings: PaperSettings = field(default_factory=PaperSettings)

    @property
    def by_paper(self) -> bool:
        return self.shown is not self.default

    @property
    def tested(self) -> np.ndarray:
        return self.view.selected & self.shown.tenders["probability"].notna().to_numpy()

    @property
    def all_near_zero(self) -> bool:
        return self.shown.leak_share < 0.001

    def remember(self, name: object, compute: Callable[[], Value]) -> Value:
        """Compute once for this data, these filters and this method."""
        method = self.by_paper and self.paper_settings
        return memory.remember(self.view, (method, name), compute)


def with_chosen_method(main: LeakageView, default: str = "default") -> LeakageView | None:
    """With the probabilities that the user chooses here. None while there are none to show."""
    with st.container(horizontal=True, vertical_alignment="center"):
        method = kept.choice(
            st.segmented_control,
            "Probabilities from",
            "method",
            _METHODS,
            default,
            format_func=_METHODS.get,
            label_visibility="collapsed",
        )
        settings = classifier_options() if method == "paper" else None
    leaks = main
    if settings:
        if (result := second_opinion(main.view, settings)) is None:
            return None
        leaks = replace(main, shown=result, paper_settings=settings)
    if not leaks.tested.any():
        text.answer("The classifier tested none of these tenders.", tone="untested")
    elif leaks.all_near_zero:
        text.answer(
            "The estimated share of leaks is zero, so no tender has a probability to explain.",
            "" if settings else "Choose the second opinion to see what its classifier reacts to.",
        )
    else:
        return leaks
    return None


def classifier_options() -> PaperSettings:
    with st.popover("Options of the classifier", type="tertiary"):
        return PaperSettings(
            kept.choice(
                st.radio, "Classifier", "classifier", _CLASSIFIERS, format_func=_CLASSIFIERS.get
            ),
            kept.choice(
                st.radio,
                "Honest winners differ from runners-up",
                "assumption",
                _ASSUMPTIONS,
                format_func=_ASSUMPTIONS.get,
            ),
            kept.number(
                st.number_input,
                "Repeats",
                "repeats",
                PaperSettings.repeats,
                (1, paper.MOST_REPEATS),
            ),
        )


def second_opinion(view: ScreenedDataset, settings: PaperSettings) -> PaperResult | None:
    """Starts the classifier, and shows its estimate together with the notes on its bias."""
    result = background.result_from_job(view, paper.estimate, settings, "The classifier")
    if result is not None:
        text.hint(view.of_the_whole(" ".join([result.headline, result.detail, *result.notes])))
    return result
