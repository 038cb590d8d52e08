from functools import partial

import streamlit as st

from bidscreen.analyses.cartels.result import CartelSettings
from bidscreen.indicators import PRICES
from bidscreen.store.datasets import Dataset
from bidscreen.ui import background, cartel_tabs, kept, links, shell, text
from bidscreen.workflows import choices, model_library
from bidscreen.workflows.screened_dataset import ScreenedDataset

_RANKING = "This market's own ranking"


def choose_scoring(view: ScreenedDataset) -> None:
    """The choice is stored, and holds on every page."""
    dataset, current = view.dataset, view.indicators[PRICES.name].settings
    name = current.model.name if current.model else ""
    method, threshold = st.columns(2, gap="large")
    kept.bound(
        method.selectbox,
        "Scored by",
        name,
        lambda model: choices.keep(dataset, PRICES.name, model=model),
        "cartel_model",
        options=["", *model_library.names()],
        format_func=lambda option: f"Model: {option}" if option else _RANKING,
    )
    with threshold:
        if current.model:
            _lights(dataset, current)
        else:
            _top_share(dataset, current)


def _top_share(dataset: Dataset, current: CartelSettings) -> None:
    kept.bound(
        partial(st.slider, min_value=1, max_value=20, format="the top %d%%"),
        "Marked as unusual",
        round(current.top_share * 100),
        lambda percent: choices.keep(dataset, PRICES.name, top_share=percent / 100),
        "cartel_top",
    )


def _lights(dataset: Dataset, current: CartelSettings) -> None:
    def keep(lights: tuple[float, float]) -> None:
        low, high = (round(value, 2) for value in lights)
        choices.keep(dataset, PRICES.name, suspicious=low, very_suspicious=high)

    kept.bound(
        partial(st.slider, min_value=0.05, max_value=0.95, step=0.05),
        "Probability from which a tender is suspicious, and very suspicious",
        (current.suspicious, current.very_suspicious),
        keep,
        "cartel_lights",
    )


view = shell.open_view("Cartels")
answer = st.container()
with st.expander("Change how tenders are scored"):
    choose_scoring(view)
    links.link("models", "Cartel models: see how they do, or train your own", "model_training")
with answer:
    screening = background.screening(view, PRICES.name)
if screening is None:
    st.stop()

finding = screening.finding(view.selected)
tested = finding.tone != "untested"
with answer:
    # A model's caveats say whether it holds here at all, so they stay in sight.
    ranked = not screening.result.settings.model
    text.finding(finding, sentences=1 if tested and ranked else None)
    if ranked and (lost := choices.lost_model(view.dataset)):
        text.hint(f"The model “{lost}” is no longer available, so the ranking is shown.")

shown = {
    "Look at these first": cartel_tabs.first,
    "All tenders": cartel_tabs.everything,
    "Patterns": cartel_tabs.patterns,
    "Statistics": cartel_tabs.statistics,
    "Not tested": cartel_tabs.untested,
    "Method": cartel_tabs.method,
}
if not tested:
    shown = {label: shown[label] for label in ("All tenders", "Not tested", "Method")}
kept.draw_tab(shown, view, screening.result)
text.caution()
