"""What several pages draw: a chart, linked firms, a lead's card, and the button for a report."""

import re
from collections.abc import Callable
from html import escape
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from bidscreen.bids.filters import Filters
from bidscreen.figures import firms as firm_figures
from bidscreen.figures import sketches
from bidscreen.figures.theme import CONFIG
from bidscreen.triage.leads import Lead
from bidscreen.ui import links, memory, tables, text
from bidscreen.workflows.screened_dataset import ScreenedDataset

_MEDIA_TYPES = {
    "html": "text/html",
    "xlsx": tables.EXCEL_TYPE,
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}


def chart(figure: go.Figure, key: str, title: str = "", how_to_read: str = "", **more: Any) -> None:
    if title or how_to_read:
        text.heading(title, how_to_read)
    st.plotly_chart(figure, key=key, config=CONFIG, theme=None, **more)


def clickable_chart(
    figure: go.Figure, key: str, title: str = "", how_to_read: str = ""
) -> list[Any] | None:
    """Show the figure. Returns the `customdata` of a clicked point, once.

    A selection would outlast Back and act again, so each click is followed by a fresh chart.
    """
    turns = st.session_state.setdefault("clicks", {})
    state = st.session_state.get(f"{key}_{turns.get(key, 0)}") or {}
    if points := state.get("selection", {}).get("points"):
        turns[key] = turns.get(key, 0) + 1
    key = f"{key}_{turns.get(key, 0)}"
    chart(figure, key, title, how_to_read, on_select="rerun", selection_mode="points")
    return points[0].get("customdata") if points else None


def linked_firms(view: ScreenedDataset, rows: pd.DataFrame, title: str = "What links them") -> None:
    """The picture of these rows of `view.links`, if there are any."""
    if rows.empty:
        return
    figure = firm_figures.links(rows, view.market.tenders)
    match clickable_chart(figure, "links", title, firm_figures.READING_LINKS):
        case [firm]:
            links.go("firm", name=firm)
        case [tender, lot]:
            links.go("tender", tender=tender, lot=lot)


def lead_card(view: ScreenedDataset, lead: Lead, number: int, opened: bool = False) -> None:
    grade = f'<span class="bs-grade bs-{lead.tone}">{number}. {escape(lead.standing)}</span>'
    title = f'<h2 class="bs-heading">{grade}{escape(lead.who)}</h2>'
    tenders = "" if opened else links.anchor("leads", "Its tenders", "arrow_forward", lead=lead.key)
    # Naming the dataset leaves the filters behind, as the facts do.
    facts = "".join(
        _row(
            f'<ul class="bs-list"><li>{escape(one.text)}</li></ul>',
            links.anchor(one.page, "Evidence", "search", dataset=view.name, **one.query),
        )
        for one in lead.facts
    )
    stakes = text.as_text(view.stakes_of(lead))
    innocent = text.as_hint(f"Rule out first: {lead.innocent}")
    # Leads are those of the whole dataset, whatever the filters.
    sketch = memory.remember(
        view.among(Filters()), ("sketch", lead.key), lambda: sketches.of_lead(lead, view.market)
    )
    body = f'<div class="bs-lead"><div>{stakes}{facts}{innocent}</div>{sketch}</div>'
    st.html(f'<div class="bs-card">{_row(title, tenders)}{body}</div>')


def _row(words: str, link: str) -> str:
    return f'<div class="bs-row">{words}{link}</div>'


def report_button(name: str, write: Callable[[], str]) -> None:
    download("Download the report", lambda: write().encode(), f"{name}.html", "description")


def download(
    label: str, write: Callable[[], bytes], name: str, icon: str = "download", **looks: Any
) -> None:
    """The file is made on the click. Its `name` may hold users' text."""
    name = re.sub(r"[^\w.-]+", "-", name)
    media = _MEDIA_TYPES[name.rpartition(".")[2]]
    st.download_button(
        label, write, name, media, icon=f":material/{icon}:", on_click="ignore", **looks
    )


def grid(count: int, across: int) -> list:
    """Places for so many elements, row by row. The last row may have some to spare."""
    return [column for _ in range(0, count, across) for column in st.columns(across)]
