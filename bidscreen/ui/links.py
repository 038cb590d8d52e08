"""Moving between pages. The dataset and the filters live in the URL and travel along."""

from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import urlencode

import streamlit as st

from bidscreen import access
from bidscreen.bids.filters import BY_VALUE
from bidscreen.ui import streamlit_internals

FILTERS = ("start", "end", *BY_VALUE, "firm", "place")
_CARRIED = ("dataset", *FILTERS)


def install_history_script() -> None:
    """Make links stay in the session, and Back undo one action at a time."""
    script = Path(__file__).with_name("history.js").read_text("utf-8")
    st.html(f'<div class="bs-script"></div><script>{script}</script>', unsafe_allow_javascript=True)


def this_page() -> str:
    """The name of the page that is running, or none where that cannot be told."""
    script = streamlit_internals.running_script()
    stem = script.stem if script else ""
    return "start" if stem == "app" else stem


def _query(changes: dict[str, Any]) -> dict[str, Any]:
    """Filters belong to their dataset, so they stay behind when it changes."""
    carried = () if "dataset" in changes else (one for one in st.query_params if one in _CARRIED)
    query = {name: st.query_params.get_all(name) for name in carried} | changes
    return {name: value for name, value in query.items() if value}


def address(page: str, **query: Any) -> str:
    return f"./{'' if page == 'start' else page}?{urlencode(_query(query), doseq=True)}".rstrip("?")


def anchor_at(
    address: str, label: str, icon: str = "", current: bool = False, place: str = ""
) -> str:
    """A link as HTML, far cheaper to draw than Streamlit's. `icon` names a Material symbol.

    A link that is drawn anew after its click keeps the keyboard's focus by its `place`.
    """
    looks = (f' data-icon="{icon}"' if icon else "") + (' aria-current="page"' if current else "")
    looks += f' data-place="{escape(place)}"' if place else ""
    return f'<a class="bs-link" href="{escape(address)}"{looks}>{escape(label)}</a>'


def anchor(page: str, label: str, icon: str = "", **query: Any) -> str:
    """A page that the role may not open gets no link."""
    if not access.may_open(page):
        return ""
    return anchor_at(address(page, **query), label, icon, page == this_page() and not query)


def link(page: str, label: str, icon: str = "", **query: Any) -> None:
    if markup := anchor(page, label, icon, **query):
        st.html(markup, width="content")


def heading(words: str, page: str, label: str, **query: Any) -> None:
    """A heading with a link at the other end of its line."""
    title = f'<h2 class="bs-heading">{escape(words)}</h2>'
    st.html(f'<div class="bs-row">{title}{anchor(page, label, "arrow_forward", **query)}</div>')


def go(page: str, **query: Any) -> NoReturn:
    st.switch_page("app.py" if page == "start" else f"pages/{page}.py", query_params=_query(query))


def to_tender(row: Any) -> str:
    return address("tender", tender=row["tender_id"], lot=row["lot"])


def to_profile(page: str, column: str = "") -> Callable[[Any], str]:
    """For a table's rows. The name is in `column`, or else under "firm" or "buyer"."""
    return lambda row: address(page, name=row[column or page])
