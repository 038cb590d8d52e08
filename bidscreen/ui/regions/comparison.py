"""Groups of tenders side by side, and the click that narrows the filters to one of them."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from bidscreen.analyses.regions import FEWEST, Placement, measures
from bidscreen.analyses.regions.measures import TENDERS
from bidscreen.figures import regions as figures
from bidscreen.text import wording
from bidscreen.triage.comparison import Comparison
from bidscreen.ui import charts, kept, tables, text

_ROWS_IN_CHART = 14


def show_map(it: Comparison, placement: Placement) -> None:
    assert placement.map is not None
    text.heading(placement.map.title)
    _clickable(
        it, figures.region_map(it.table, placement, it.measure, it.overall, it.chosen), "map"
    )
    shades = f"Grey: under {FEWEST} tested. Small regions' shades are toned down. "
    text.hint(
        "Click a region to look into it. "
        + ("" if it.measure == TENDERS else shades)
        + "White: no tenders."
    )


def show_ranking(it: Comparison, wide: bool = False) -> None:
    rows = it.leading(_ROWS_IN_CHART)
    everyone = wording.count(len(it.table), it.by, measures.GROUPINGS[it.by])
    text.heading(f"By {it.by}" if len(rows) == len(it.table) else f"{len(rows)} of {everyone}")
    _clickable(it, figures.ranked(rows, it.measure, it.overall, it.chosen, wide), "ranking")
    reading = "Lines are 95% intervals. A red diamond stands out from chance. "
    left_out = f" {wording.count(it.ungrouped, 'tender')} without a {it.by} left out."
    text.hint(
        ("" if it.measure == TENDERS else reading)
        + "Click a row to look into it."
        + (left_out if it.ungrouped else "")
    )


def show_table(it: Comparison) -> None:
    columns = {"group": tables.name(it.by.capitalize()), "tenders": tables.whole("Tenders")}
    table = it.table
    if it.measure != TENDERS:
        verdict = pd.Series("Within chance", table.index).mask(table["stands_out"], "Stands out")
        table = table.assign(
            verdict=verdict.mask(table["too_few"], "Too few to compare"), flagged=table["total"]
        )
        columns |= {
            "tested": tables.whole("Tested"),
            **({} if it.measure.averaged else {"flagged": tables.whole("Flagged")}),
            "mean": tables.share(it.measure.axis),
            "low": tables.share("95% from"),
            "high": tables.share("95% to"),
            "verdict": tables.words("Against the others"),
        }
    tables.show(
        table,
        columns,
        "where_table",
        link=lambda row: kept.address(**choosing(it, row["group"])),
        download=f"by_{it.by}",
    )


def choosing(it: Comparison, group: str | None) -> dict[str, str | None]:
    """What filters to the group. No group, or the chosen one again, takes the filter off."""
    query = (
        {"start": f"{group}-01-01", "end": f"{group}-12-31"} if it.by == "year" else {it.by: group}
    )
    return kept.first_pages() | (
        dict.fromkeys(query) if it.chosen == [group] or group is None else query
    )


def _clickable(it: Comparison, figure: go.Figure, name: str) -> None:
    if point := charts.clicked(figure, f"where_{name}"):
        for parameter, value in choosing(it, point[0]).items():
            kept.put(parameter, value)
        st.rerun()
