import streamlit as st

from bidscreen.indicators import PRICES
from bidscreen.ui import background, kept, links, shell, text
from bidscreen.ui.cartels import choice, sections, statistics
from bidscreen.workflows import choices

view = shell.open_view("Cartels")
answer = st.container()
with st.expander("Change how tenders are scored"):
    choice.show(view)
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
    "Look at these first": sections.first,
    "All tenders": sections.everything,
    "Patterns": sections.patterns,
    "Statistics": statistics.show,
    "Not tested": sections.untested,
    "Method": sections.method,
}
if not tested:
    shown = {
        label: draw
        for label, draw in shown.items()
        if draw not in (sections.first, sections.patterns, statistics.show)
    }
section, tab = kept.tabs(shown)
with tab:
    shown[section](view, screening.result)
text.caution()
