"""What a page works out from the results, kept between clicks."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from bidscreen.store import codec
from bidscreen.workflows.screened import ScreenedDataset

Value = TypeVar("Value")


def remember(view: ScreenedDataset, name: object, compute: Callable[[], Value]) -> Value:
    """Compute once for this data, these filters and these settings."""
    return _remembered(key(view, name), compute)


def key(view: ScreenedDataset, name: object) -> str:
    """A widget keeps its selection under its key, so the key changes with what is on show."""
    return codec.key(view.key, name)


@st.cache_resource(max_entries=64, show_spinner="Working it out")
def _remembered(key: str, _compute: Callable[[], Any]) -> Any:
    return _compute()
