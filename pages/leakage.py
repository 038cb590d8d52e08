from dataclasses import replace

import streamlit as st

from bidscreen.ui import links, screenings, shell, text
from bidscreen.ui.leakage import exploring, findings, paper_checks
from bidscreen.ui.leakage.study import Study, choose_method, paper_result

view = shell.open_view("Bid leakage")
default = screenings.leakage(view)
if default is None:
    st.stop()

study = Study(view, default, default)
findings.answer(study)
if default.verdict == "untestable" or not study.tested.any():
    if view.market.lacks("submitted_at"):
        links.link("upload", "Upload bids with their times", ":material/upload:")
    else:
        findings.funnel(default, "Why tenders could not be tested")
    links.link("cartels", "The cartel screens need prices only", ":material/stacked_bar_chart:")
    st.stop()

by_paper, settings = choose_method()
study = replace(study, paper_settings=settings)
if by_paper:
    result = paper_result(view, settings)
    if result is None:
        st.stop()
    findings.beside_default(result, view.filtered)
    study = replace(study, shown=result)

sections = {
    "Evidence": findings.evidence,
    "Buyers": findings.suspects,
    "Tenders": findings.tenders,
    "Raw patterns": exploring.raw_patterns,
    "What drives it": exploring.drivers,
    "Cost": exploring.costs,
    "Densities and checks": paper_checks.show,
    "Method": findings.method,
}
need_probabilities = ("Buyers", "Raw patterns", "What drives it", "Cost")
tabs = st.tabs(list(sections), key="leakage_section", on_change="rerun")
for tab, (name, draw) in zip(tabs, sections.items(), strict=True):
    if tab.open:
        with tab:
            if name in need_probabilities and not study.tested.any():
                text.answer("The paper's method tested none of these tenders.", tone="untested")
            else:
                draw(study)
