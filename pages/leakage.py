import streamlit as st

from bidscreen.indicators import LEAKAGE
from bidscreen.ui import background, kept, links, shell
from bidscreen.ui.leakage import costs, exploring, findings, method, paper_checks
from bidscreen.ui.leakage.explored import Explored

view = shell.open_view("Bid leakage")
if background.screening(view, LEAKAGE.name) is None:
    st.stop()

explored = Explored(view, view.leakage, view.leakage)
findings.answer(explored)
if view.leakage.verdict == "untestable" or not explored.tested.any():
    if view.market.lacks("submitted_at"):
        links.link("upload", "Upload bids with their times", "upload")
    else:
        method.funnel(view.leakage, "Why tenders could not be tested")
    links.link("cartels", "Looking for cartels takes prices only", "stacked_bar_chart")
    st.stop()

sections = {
    "Evidence": findings.evidence,
    "Where to look": findings.where_to_look,
    "Decision tree": exploring.decision_tree,
    "Density differences": paper_checks.show,
    "Cost": costs.show,
}
section, tab = kept.tabs(sections)
with tab:
    sections[section](explored)
