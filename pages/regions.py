import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from bidscreen.analyses.regions import FEWEST, measures
from bidscreen.analyses.regions.locating import Places
from bidscreen.analyses.regions.measures import TENDERS
from bidscreen.figures import regions as figures
from bidscreen.text import wording
from bidscreen.triage.comparison import Comparison, values_by_measure
from bidscreen.ui import (
    background,
    elements,
    kept,
    links,
    map_settings,
    memory,
    reviewing,
    shell,
    tables,
    text,
)

_ROWS_IN_CHART = 14


def show_map(compared: Comparison, places: Places) -> None:
    text.heading(places.map.title)
    _clickable(compared, figures.region_map(compared, places), "map")
    shades = f"Grey: under {FEWEST} tested. Small {compared.by}s' shades are toned down. "
    dots, most = bool(places.spots["area"].isna().any()), figures.MOST_DOTS
    text.hint(
        f"Click a {compared.by} to look into it. "
        + ("" if compared.measure == TENDERS else shades)
        + ("A larger dot has more tenders." if dots else "White: no tenders.")
        + f" Only the {most:,} largest are drawn." * (dots and len(compared.table) > most)
        + " Towns from GeoNames (CC BY 4.0)." * dots
    )


def show_ranking(compared: Comparison, wide: bool = False) -> None:
    rows = compared.leading(_ROWS_IN_CHART)
    everyone = wording.count(len(compared.table), compared.by, measures.GROUPINGS[compared.by])
    text.heading(
        f"By {compared.by}" if len(rows) == len(compared.table) else f"{len(rows)} of {everyone}"
    )
    _clickable(compared, figures.ranked(compared, _ROWS_IN_CHART, wide), "ranking")
    reading = "Lines are 95% intervals. A red diamond stands out from chance. "
    left_out = f" {wording.count(compared.ungrouped, 'tender')} without a {compared.by} left out."
    text.hint(
        ("" if compared.measure == TENDERS else reading)
        + "Click a row to look into it."
        + (left_out if compared.ungrouped else "")
    )


def show_table(compared: Comparison) -> None:
    columns = {"group": tables.name(compared.by.capitalize()), "tenders": tables.whole("Tenders")}
    table = compared.table
    if compared.measure != TENDERS:
        verdict = pd.Series("Within chance", table.index).mask(table["stands_out"], "Stands out")
        table = table.assign(
            verdict=verdict.mask(table["too_few"], "Too few to compare"), flagged=table["total"]
        )
        columns |= {
            "tested": tables.whole("Tested"),
            **({} if compared.measure.averaged else {"flagged": tables.whole("Flagged")}),
            "mean": tables.share(compared.measure.axis),
            **tables.INTERVAL,
            "verdict": tables.words("Against the others"),
        }
    tables.show(
        table,
        columns,
        "where_table",
        link=lambda row: kept.address(**choosing(compared, row["group"])),
        download=f"by_{compared.by}",
    )


def choosing(compared: Comparison, group: str | None) -> dict[str, str | None]:
    """What filters to the group. No group, or the chosen one again, takes the filter off."""
    query = (
        {"start": f"{group}-01-01", "end": f"{group}-12-31"}
        if compared.by == "year"
        else {compared.by: group}
    )
    return kept.first_pages() | (
        dict.fromkeys(query) if compared.chosen == [group] or group is None else query
    )


def _clickable(compared: Comparison, figure: go.Figure, name: str) -> None:
    if point := elements.clickable_chart(figure, f"where_{name}"):
        for parameter, value in choosing(compared, point[0]).items():
            kept.put(parameter, value)
        st.rerun()


view = shell.open_view("Map")
fields = view.market.fields | ({"year"} if "date" in view.market.fields else set())
fields |= {"place"} if len(view.places.tenders) else set()
groupings = [by for by in measures.GROUPINGS if by in fields]
if not groupings:
    text.stop(
        "These tenders cannot be grouped.",
        "The data has no region, procedure, date, category or buyer. Upload one of them.",
    )
values = values_by_measure(background.wait(view).screenings)
by_label = {measure.label: measure for measure in values}

opening = st.container()
with st.container(horizontal=True, gap="medium"):
    on_places = view.mapped is view.places and view.selected[view.places.tenders].any()
    first = "place" if on_places else None
    by = kept.choice(
        st.segmented_control, "Compare by", "by", groupings, first, format_func=str.capitalize
    )
    shown = kept.choice(st.selectbox, "Show", "show", by_label, width=260)
measure = by_label[shown]
compared = memory.remember(
    view,
    ("compared", by, shown, view.place_choice),
    lambda: view.compared(by, measure, values[measure]),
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
            back = kept.address(**choosing(compared, None))
            st.html(
                links.anchor_at(back, f"Back to all {measures.GROUPINGS[by]}", "arrow_back"),
                width="content",
            )

drawn = view.places if by == "place" else view.regions
if not fields & {"region", "latitude"}:
    text.hint("There is no map, because the data has neither regions nor coordinates.")
elif by in ("region", "place") and (status := map_settings.status(view, by)):
    text.hint(status)
if by == "place" or (by == "region" and view.placement.map):
    left, right = st.columns([11, 9], gap="medium")
    with left:
        show_map(compared, drawn)
    with right:
        show_ranking(compared)
else:
    show_ranking(compared, wide=True)

if compared.chosen:
    text.heading("Its tenders to look at first")
    reviewing.show_queue(view.queue.in_order(), "there")

sections = {
    f"All {measures.GROUPINGS[by]}": lambda: show_table(compared),
    "How to read this": lambda: text.bullets(measures.HOW_TO_READ),
}
if by in ("region", "place"):
    sections["Map and names"] = lambda: map_settings.show(view, by)
kept.draw_tab(sections)
