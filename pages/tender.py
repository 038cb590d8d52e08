from itertools import cycle

import numpy as np
import streamlit as st

from bidscreen.figures import tender as figures
from bidscreen.report import documents
from bidscreen.store.cases import Subject
from bidscreen.ui import (
    background,
    case_parts,
    elements,
    links,
    offers,
    reviewing,
    shell,
    tender,
    text,
)

view = shell.open_view("Tender", filters=False)
number = tender.asked_for(view)
summary = background.wait(view).summary_of(number)

for finding in (summary.finding, *summary.check_findings):
    text.finding(finding)
with st.container(horizontal=True, vertical_alignment="center"):
    if "Buyer" in summary.facts:
        links.link(
            "buyer",
            "The buyer's profile",
            "account_balance",
            name=summary.facts["Buyer"],
        )
    links.link("review", "Review list", "checklist")
    case_parts.offer_adding(
        view, Subject("tender", summary.tender["tender_id"], summary.tender["lot"])
    )
    elements.report_button(
        f"tender-{summary.name[:100]}", lambda: documents.on_tender(view, number)
    )
text.details(summary.facts)

if summary.bills and summary.bills.copies:
    tender.draw_bills(summary.bills)
if len(summary.bids):
    timeline = figures.times(summary)
    columns = st.columns(2 if timeline else 1)
    with columns[0]:
        elements.chart(figures.prices(summary), "prices", "Prices", figures.READING_PRICES)
    if timeline:
        with columns[1]:
            elements.chart(timeline, "times", "Times", figures.READING_TIMES)
for column, finding in zip(cycle(st.columns(2)), summary.findings):
    with column:
        text.finding(finding)
for line in summary.other_tests:
    text.hint(line)
elements.linked_firms(view, view.links.among(None, np.array([number])))
tender.show_bids(summary)
if summary.bills:
    tender.show_bills(summary.bills)
offers.on_a_tender(view.dataset, summary)

if summary.innocent_explanations:
    with st.expander("Innocent explanations to rule out"):
        text.bullets(summary.innocent_explanations)
reviewing.review_one(view.dataset, summary.tender["tender_id"], summary.tender["lot"])
