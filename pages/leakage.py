import streamlit as st

from bidscreen.indicators import LEAKAGE
from bidscreen.ui import background, kept, links, shell, text
from bidscreen.ui.leakage import LeakageView, classifier, costs, evidence, suspects

view = shell.open_view("Bid leakage")
if background.screening(view, LEAKAGE.name) is None:
    st.stop()

leaks = LeakageView(view, view.leakage, view.leakage)
answer = leaks.remember("finding", lambda: view.screening(LEAKAGE.name).finding(view.selected))
text.finding(answer)
if notes := view.leakage.notes:
    text.hint(view.of_the_whole(" ".join(notes)))
if view.leakage.verdict == "untestable" or not leaks.tested.any():
    if view.market.lacks("submitted_at"):
        links.link("upload", "Upload bids with their times", "upload")
    else:
        evidence.funnel(view.leakage, "Why tenders could not be tested")
    links.link("cartels", "Looking for cartels takes prices only", "stacked_bar_chart")
    st.stop()

sections = {
    "Evidence": evidence.show,
    "Where to look": suspects.where_to_look,
    "Decision tree": suspects.decision_tree,
    "Density differences": classifier.show,
    "Cost": costs.show,
}
kept.draw_tab(sections, leaks)
