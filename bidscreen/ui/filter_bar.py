"""The filters that hold across pages. The URL is their only state."""

from datetime import date
from functools import partial
from typing import Any

import streamlit as st

from bidscreen.bids.filters import BY_VALUE, Filters
from bidscreen.bids.market import Market
from bidscreen.bids.schema import FIELDS
from bidscreen.ui import kept, links, memory

_SPAN = (date(1900, 1, 1), date(2100, 1, 1))
# Filters whose names have at most so many characters share a line.
_SHORT = 40


def from_url() -> Filters:
    values = {name: tuple(st.query_params.get_all(name)) for name in (*BY_VALUE, "firm", "place")}
    return Filters(_day("start"), _day("end"), **values)


def _day(name: str) -> date | None:
    try:
        return date.fromisoformat(st.query_params.get(name, ""))
    except ValueError:
        return None


def offer_clearing() -> None:
    # Always in place, so that the open popover does not move and close with the first filter.
    clearing = st.empty()
    if from_url() != Filters():
        clearing.button("Clear filters", type="tertiary", on_click=_clear)


def show(market: Market, filters: Filters) -> None:
    offer_clearing()
    with st.popover("Filters", icon=":material/filter_list:"), st.container(width=660):
        if "date" in market.fields:
            with st.container(horizontal=True):
                for name, label in (("start", "From"), ("end", "To")):
                    _filter(_day_input, label, name, getattr(filters, name))
        short = st.container(horizontal=True)
        for name in (*BY_VALUE, "firm"):
            if offered := memory.busiest(market, name):
                wide = name == "firm" or max(map(len, offered)) > _SHORT
                with st.container() if wide else short.container():
                    _by_name(market, name, list(getattr(filters, name)))
        # Places are chosen on the map, since it takes a moment to find them.
        if filters.place:
            _filter(st.multiselect, "Place", "place", list(filters.place), options=filters.place)


def _by_name(market: Market, name: str, chosen: list[str]) -> None:
    known = len(memory.names(market, name))
    label, words = FIELDS[name].label if name in FIELDS else "Firm", ""
    if known > memory.MOST_OPTIONS:
        asking = f"The next list has the {memory.MOST_OPTIONS:,} busiest of {known:,}. Find another"
        words = st.text_input(asking, key=f"find_{name}", icon=":material/search:").strip()
    offered = memory.busiest(market, name, words)
    found = f"Choose among the {len(offered):,} found" if offered else "No name holds these words"
    options = list(dict.fromkeys([*offered, *chosen]))
    looks = {"options": options, "placeholder": found if words else "All"}
    _filter(st.multiselect, label, name, chosen, **looks)


def _filter(widget: kept.Widget, label: str, name: str, value: object, **looks: Any) -> None:
    kept.bound(widget, label, value, partial(kept.change, name), f"filter_{name}", **looks)


def _day_input(label: str, **binding: Any) -> None:
    st.date_input(label, None, *_SPAN, format="YYYY-MM-DD", **binding)


def _clear() -> None:
    for name in links.FILTERS:
        kept.change(name, None)
