"""What a page works out from the results, kept between clicks."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, TypeVar

import streamlit as st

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


@st.cache_resource(
    max_entries=15, show_spinner=False, hash_funcs={Market: attrgetter("fingerprint")}
)
def busiest(market: Market, field: str) -> list[str]:
    """The names to offer for "firm" or a field of the tenders."""
    if field != "firm":
        return sorted(market.tenders[field].value_counts().index[:MOST_OPTIONS])
    bids = market.bids["firm"].value_counts().drop(-1, errors="ignore")
    return sorted(market.firms.take(bids.index[:MOST_OPTIONS]))
