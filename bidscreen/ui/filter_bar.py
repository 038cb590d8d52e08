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


def from_url() -> Filters:
    values = {name: tuple(st.query_params.get_all(name)) for name in (*BY_VALUE, "firm", "place")}
    return Filters(_day("start"), _day("end"), **values)


def _day(name: str) -> date | None:
    try:
        return date.fromisoformat(st.query_params.get(name, ""))
    except ValueError:
        return None


def show(market: Market, filters: Filters) -> None:
    # Always in place, so that the open popover does not move and close with the first filter.
    clearing = st.empty()
    if filters != Filters():
        clearing.button("Clear filters", type="tertiary", on_click=_clear)
    with st.popover("Filters", icon=":material/filter_list:"):
        if "date" in market.fields:
            with st.container(horizontal=True):
                for name, label in (("start", "From"), ("end", "To")):
                    _filter(_day_input, label, name, getattr(filters, name))
        for name in (*BY_VALUE, "firm"):
            if not (options := memory.busiest(market, name)):
                continue
            _filter(
                st.multiselect,
                FIELDS[name].label if name in FIELDS else "Firm",
                name,
                list(getattr(filters, name)),
                options=list(dict.fromkeys([*options, *getattr(filters, name)])),
                accept_new_options=len(options) == memory.MOST_OPTIONS,
                placeholder="All",
            )
        # Places are chosen on the map, since it takes a moment to find them.
        if filters.place:
            _filter(st.multiselect, "Place", "place", list(filters.place), options=filters.place)


def _filter(widget: kept.Widget, label: str, name: str, value: object, **looks: Any) -> None:
    kept.bound(widget, label, value, partial(kept.change, name), f"filter_{name}", **looks)


def _day_input(label: str, **binding: Any) -> None:
    st.date_input(label, None, *_SPAN, format="YYYY-MM-DD", **binding)


def _clear() -> None:
    for name in links.FILTERS:
        kept.change(name, None)
