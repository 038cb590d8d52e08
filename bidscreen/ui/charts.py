"""A figure on a page."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

from bidscreen.figures.theme import CONFIG
from bidscreen.ui import text


def show(figure: go.Figure, key: str, title: str = "", how_to_read: str = "", **more: Any) -> None:
    if title or how_to_read:
        text.heading(title, how_to_read)
    st.plotly_chart(figure, key=key, config=CONFIG, theme=None, **more)


def clicked(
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
    show(figure, key, title, how_to_read, on_select="rerun", selection_mode="points")
    return points[0].get("customdata") if points else None
