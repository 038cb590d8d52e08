"""What a page works out from the results, kept between clicks."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, TypeVar

import streamlit as st

from bidscreen.bids import filters
from bidscreen.bids.market import Market
from bidscreen.store import codec
from bidscreen.workflows.screened_dataset import ScreenedDataset

Value = TypeVar("Value")
# A longer list to choose from would slow every click.
MOST_OPTIONS = 2_000


def remember(view: ScreenedDataset, name: object, compute: Callable[[], Value]) -> Value:
    """Compute once for this data, these filters and these settings."""
    return _remembered(key(view, name), compute)


def key(view: ScreenedDataset, name: object) -> str:
    """A key that changes with the data, filters and settings, so a widget under it is reset."""
    return codec.key(view.key, name)


@st.cache_resource(max_entries=64, show_spinner="Working it out")
def _remembered(key: str, _compute: Callable[[], Any]) -> Any:
    return _compute()


_per_market = st.cache_resource(
    max_entries=30, show_spinner=False, hash_funcs={Market: attrgetter("fingerprint")}
)
names = _per_market(filters.names_in)


@_per_market
def busiest(market: Market, field: str, words: str = "") -> list[str]:
    """The names to offer for "firm" or a field of the tenders, of those that hold these words."""
    found = names(market, field)
    return sorted(found[found.str.contains(words, case=False, regex=False)][:MOST_OPTIONS])
