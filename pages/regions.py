import streamlit as st

from bidscreen.analyses.regions import measures
from bidscreen.triage.comparison import compare, values_by_measure
from bidscreen.ui import background, kept, links, memory, queue_table, shell, text
from bidscreen.ui.regions import comparison, map_settings

view = shell.open_view("Map")
fields = view.market.fields | ({"year"} if "date" in view.market.fields else set())
groupings = [by for by in measures.GROUPINGS if by in fields]
if not groupings:
    text.answer(
        "These tenders cannot be grouped.",
        "The data has no region, procedure, date, category or buyer. Upload one of them.",
        "untested",
    )
    st.stop()
values = values_by_measure(background.wait(view).screenings)
by_label = {measure.label: measure for measure in values}

opening = st.container()
with st.container(horizontal=True, gap="medium"):
    by = kept.choice(
        st.segmented_control, "Compare by", "by", groupings, format_func=str.capitalize
    )
    shown = kept.choice(st.selectbox, "Show", "show", by_label, width=260)
measure = by_label[shown]
compared = memory.remember(
    view,
    ("compared", by, shown),
    lambda: compare(view.market, view.filters, by, measure, values[measure]),
)
if compared.table.empty:
    with opening:
        text.answer(f"None of these tenders has a {by}.", "Widen the filters.", "untested")
    st.stop()

with opening:
    text.finding(compared.finding)
    if measure.subject == "leakage":
        among = view.selected if compared.chosen else None
        text.hint(
            memory.remember(
                view, ("leakage there", by), lambda: measures.about_leakage(view.leakage, among)
            )
        )
    if compared.chosen:
        with st.container(horizontal=True):
            links.link("firms", "See the firms there", "hub")
            links.link("review", "Review its tenders", "checklist")
            if by == "buyer" and len(compared.chosen) == 1:
                links.link(
                    "buyer", "The buyer's profile", "account_balance", name=compared.chosen[0]
                )
            back = kept.address(**comparison.choosing(compared, None))
            st.html(
                links.anchor_at(back, f"Back to all {measures.GROUPINGS[by]}", "arrow_back"),
                width="content",
            )

if "region" not in fields:
    text.hint("There is no map, because the data names no regions.")
elif by == "region" and (status := map_settings.status(view)):
    text.hint(status)
if by == "region" and view.placement.map:
    left, right = st.columns([11, 9], gap="medium")
    with left:
        comparison.show_map(compared, view.placement)
    with right:
        comparison.show_ranking(compared)
else:
    comparison.show_ranking(compared, wide=True)

if compared.chosen:
    text.heading("Its tenders to look at first")
    queue_table.show(view.queue.in_order(), "there")

sections = [f"All {measures.GROUPINGS[by]}", "How to read this", "Map and names"]
section, tab = kept.tabs(sections[: 3 if by == "region" else 2])
with tab:
    if section == "How to read this":
        text.bullets(measures.HOW_TO_READ)
    elif section == "Map and names":
        map_settings.show(view)
    else:
        comparison.show_table(compared)
