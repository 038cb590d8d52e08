import streamlit as st

from bidscreen.figures import overview
from bidscreen.indicators import LEAKAGE, PRICES
from bidscreen.report import documents
from bidscreen.triage import coverage
from bidscreen.ui import background, elements, kept, links, memory, reviewing, shell, text

view = shell.open_view("Overview")
if not background.leads_ready(view):
    st.stop()

text.finding(view.leads_finding)
text.facts(memory.remember(view, "money", lambda: coverage.money(view.market, view.queue)))
with st.container(horizontal=True, vertical_alignment="center"):
    links.link("regions", "Map", "map")
    links.link("firms", "Interaction matrix", "grid_on", tab="Interaction matrix")
    links.link("leakage", "Decision tree", "account_tree", tab="Decision tree")
    links.link("leakage", "Density differences", "bar_chart", tab="Density differences")
    st.space("stretch")
    elements.report_button("report", lambda: documents.on_dataset(view))
drawn = memory.remember(
    view, "over time", lambda: overview.money_and_leads(view.market, view.selected, view.leads)
)
if drawn and (
    point := elements.clickable_chart(drawn[0], "over_time", "The market over time", drawn[1])
):
    links.go("leads", lead=point[0])
pictured = False
for number, lead in enumerate(view.leads[: overview.FIRST_LEADS], 1):
    elements.lead_card(view, lead, number)
    if not pictured and (pictured := len(rows := view.links_of(lead.firms, lead.tenders)) > 0):
        elements.linked_firms(view, rows)
if view.leads:
    links.link("leads", f"All leads ({len(view.leads):,})", "arrow_forward")

titles = {
    "market": "The whole market",
    "firms": "Groups of firms",
    PRICES.name: "Cartel prices",
    LEAKAGE.name: "Bid leakage",
}
findings = memory.remember(view, "findings", lambda: view.findings)
for box, (page, title) in zip([*st.columns(2), *st.columns(2)], titles.items(), strict=True):
    with box:
        links.heading(title, page, "The evidence")
        # The count of a ranking would mislead without its first caveat.
        text.finding(findings[page], sentences=1 if page == PRICES.name else 0)

text.heading("Tenders to look at first")
if waiting := view.review_list.waiting:
    reviewing.show_queue(waiting, "first")
else:
    text.say("No tender is waiting for review.")


def covered() -> None:
    screened, left_out = st.columns(2, gap="large")
    with screened:
        text.bullets([*coverage.screened(view.queue), *view.notes], "What was screened")
    with left_out:
        text.bullets(view.left_out(), "What was left out, and why")
        if view.unread_rows or len(view.market.excluded):
            links.link("datasets", "See these rows", "arrow_forward", tab="Rows left out")


kept.folded("What was screened, and what was left out", covered)
