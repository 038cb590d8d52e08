"""Tabs, pagers and choices that live in the URL, so that Back, a reload and a link find them.

`name` is the parameter in the URL. What the URL holds is never trusted: a value that is not on
offer gives the default. Links leave these parameters behind, and carry only the filters.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from html import escape
from typing import Any, TypeVar
from urllib.parse import urlencode

import streamlit as st

from bidscreen.ui.streamlit_internals import DeltaGenerator

Option = TypeVar("Option")
Number = TypeVar("Number", int, float)
Widget = Callable[..., Any]
_PAGER, _SORT = "page_", "sort_"


def bound(
    widget: Widget, label: Any, value: Any, keep: Callable[[Any], object], key: str, **looks: Any
) -> Any:
    """A widget with no memory of its own: it shows `value`, and hands a change to `keep`."""
    st.session_state[key] = value
    return widget(label, key=key, on_change=lambda: keep(st.session_state[key]), **looks)


def put(name: str, value: object) -> None:
    if value is None or value == []:
        st.query_params.pop(name, None)
    else:
        st.query_params[name] = value if isinstance(value, list) else str(value)


def change(name: str, value: object) -> None:
    """Like `put`, for a choice that decides which rows are listed: tables start over."""
    for other, new in (first_pages() | {name: value}).items():
        put(other, new)


def first_pages() -> dict[str, Any]:
    return {name: None for name in st.query_params if name.startswith(_PAGER)}


def address(**changes: object) -> str:
    """The current URL query with these parameters changed. None removes one."""
    query = {name: st.query_params.get_all(name) for name in st.query_params} | changes
    return "?" + urlencode({name: one for name, one in query.items() if one is not None}, True)


def _in_url(widget: Widget, label: Any, name: str, value: Any, **looks: Any) -> Any:
    return bound(widget, label, value, partial(change, name), f"kept_{name}", **looks)


def _chosen(name: str, options: Iterable[Option]) -> list[Option]:
    asked = st.query_params.get_all(name)
    return [option for option in options if str(option) in asked]


def choice(
    widget: Widget,
    label: str,
    name: str,
    options: Iterable[Option],
    default: Option | None = None,
    **looks: Any,
) -> Option:
    """One option, by `st.selectbox`, `st.radio` or `st.segmented_control`. The first by default."""
    options = list(options)
    value = next(iter(_chosen(name, options)), options[0] if default is None else default)
    if widget == st.segmented_control:
        looks["required"] = True
    _in_url(widget, label, name, value, options=options, **looks)
    return value


def choices(
    widget: Widget, label: str, name: str, options: Sequence[Option], **looks: Any
) -> list[Option]:
    """Any of the options, by `st.multiselect` or `st.pills`."""
    value = _chosen(name, options)
    _in_url(widget, label, name, value, options=options, **looks)
    return value


def _number(name: str, default: Number, least: Number, most: Number) -> Number:
    try:
        asked = type(default)(st.query_params.get(name, ""))
    except ValueError:
        return default
    return asked if least <= asked <= most else default


def number(
    widget: Widget,
    label: str,
    name: str,
    default: Number,
    within: tuple[Number, Number],
    **looks: Any,
) -> Number:
    """By `st.slider` or `st.number_input`."""
    value = _number(name, default, *within)
    _in_url(widget, label, name, value, min_value=within[0], max_value=within[1], **looks)
    return value


def words(label: str, name: str, default: str = "", **looks: Any) -> str:
    value = st.query_params.get(name, default)
    _in_url(st.text_input, label, name, value, **looks)
    return value.strip()


def tabs(sections: Iterable[str], default: str | None = None) -> tuple[str, DeltaGenerator]:
    """The open tab's label, and the place to draw in."""
    labels = list(sections)
    opened = next(iter(_chosen("tab", labels)), default or labels[0])
    return opened, _in_url(st.tabs, labels, "tab", opened)[labels.index(opened)]


def draw_tab(
    sections: Mapping[str, Callable[..., object]], *arguments: object, default: str | None = None
) -> None:
    """Tabs with these labels. Only the open one's function is called, with the `arguments`."""
    label, place = tabs(sections, default=default)
    with place:
        sections[label](*arguments)


def folded(label: str, draw: Callable[[], object]) -> None:
    """An expander that calls `draw` only while open. `label` is Markdown, so never users' text."""
    opened = st.query_params.get_all("open")
    others = [one for one in opened if one != label]

    def keep(is_open: bool) -> None:
        put("open", [*others, label] if is_open else others)

    with bound(st.expander, label, label in opened, keep, f"kept_{label}"):
        if label in opened:
            draw()


def tick(name: str, token: str, label: str, reverse: bool = False) -> str:
    """A checkbox as HTML. history.js puts its `token` into the URL, or takes it out."""
    checked = " checked" * ((token in st.query_params.get_all(name)) != reverse)
    told = f'name="{name}" value="{escape(token)}" aria-label="{escape(label)}"'
    told += f' data-place="{escape(label)}"'
    return f'<input type="checkbox" class="bs-tick" {told}{checked}>'


def page(table: str, pages: int) -> int:
    """The number of the page of a table, from 1."""
    return _number(_PAGER + table, 1, 1, pages)


def address_of_page(table: str, number: int) -> str:
    return address(**{_PAGER + table: number})


def sorting(table: str, fields: Sequence[str]) -> tuple[str, bool]:
    """The field that a table is sorted by, or "", and whether the largest comes first."""
    offered = {"-" * down + field: (field, down) for field in fields for down in (False, True)}
    return offered.get(st.query_params.get(_SORT + table, ""), ("", False))


def address_of_sorting(table: str, field: str, falling: bool) -> str:
    return address(**{_SORT + table: "-" * falling + field or None, _PAGER + table: None})


def order(label: str, table: str, options: Sequence[str], **looks: Any) -> str:
    """A choice of orders that no heading of the table offers. The later choice of the two holds."""

    def keep(chosen: str) -> None:
        put(_SORT + table, None)
        change("order", chosen)

    value = next(iter(_chosen("order", options)), options[0])
    shown = None if _SORT + table in st.query_params else value
    looks |= {"options": options, "placeholder": "By a heading"}
    bound(st.selectbox, label, shown, keep, "kept_order", **looks)
    return value
