"""A table on a page: sorted by any heading, one page of rows at a time, and all to download."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import streamlit as st

from bidscreen.report import tables
from bidscreen.text import wording
from bidscreen.ui import kept, links, text

EXCEL_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
# In characters: the length from which a cell wraps, and those from which it is shortened.
_UNWRAPPED, _LONGEST_NAME, _LONGEST_TEXT = 24, 120, 2_000


@dataclass(frozen=True)
class Column:
    """`currency` names the field that says what an amount is in."""

    label: str
    written: Callable[[Any], str]
    kind: Literal["words", "number", "tally", "day", "bar", "below"]
    currency: str = ""


Columns = Mapping[str, Column]


def words(label: str, longest: int = _LONGEST_TEXT) -> Column:
    return Column(label, lambda value: wording.shortened(str(value), longest), "words")


def name(label: str) -> Column:
    return words(label, _LONGEST_NAME)


def below(label: str) -> Column:
    """Text on a line of its own, under the rest of its row."""
    return Column(label, words(label).written, "below")


def decimal(label: str, places: int = 2) -> Column:
    return Column(label, lambda value: f"{value:z,.{places}f}", "number")


def money(label: str, places: int = 0) -> Column:
    """In the row's `currency`."""
    return replace(decimal(label, places), currency="currency")


def worded(label: str, currency: str = "") -> Column:
    """A figure that comes as text, such as "0.72 (0.65 to 0.80)". It sorts by its first number."""
    return Column(label, str, "number", currency)


def exact(label: str, places: int) -> Column:
    """With at least so many decimal places, and as many more as it has."""
    return Column(label, partial(wording.exact, places=places), "number")


def whole(label: str) -> Column:
    return decimal(label, 0)


def tally(label: str) -> Column:
    """One of many counts side by side. Its heading stands upright, to keep it narrow."""
    return replace(whole(label), kind="tally")


def figure(label: str) -> Column:
    """For a column that mixes counts and amounts."""
    return Column(
        label, lambda x: f"{x:z,.{0 if abs(x) >= 1000 else 1}f}".removesuffix(".0"), "number"
    )


def share(label: str) -> Column:
    return Column(label, wording.percent, "number")


def gap(label: str) -> Column:
    """A share that may be tiny, and must not read as none."""

    def written(value: float) -> str:
        places = 1 - math.floor(math.log10(100 * value)) if 0 < value < 0.001 else 1
        return wording.percent(value, min(places, 6))

    return Column(label, written, "number")


def bar(label: str) -> Column:
    """A share that can be seen at a glance."""
    return Column(label, wording.percent, "bar")


def day(label: str, form: str = "%Y-%m-%d") -> Column:
    return Column(label, lambda value: format(value, form), "day")


def moment(label: str) -> Column:
    return day(label, "%Y-%m-%d %H:%M")


TENDER = {"tender_id": words("Tender"), "lot": words("Lot")}
PARTIES = {"buyer": name("Buyer"), "winners": name("Winner")}
INTERVAL = {"low": share("95% from"), "high": share("95% to")}


def show(
    table: pd.DataFrame,
    columns: Columns,
    key: str,
    *,
    link: Callable[[Any], str] | None = None,
    tick: Callable[[Any], str] | None = None,
    download: str = "",
    rows: int = 12,
    labels: Mapping[str, str] | None = None,
    completed: Callable[[pd.DataFrame], pd.DataFrame] = lambda rows: rows,
    by: Mapping[str, pd.Series] | None = None,
) -> None:
    """Show `columns`, leaving out those with no value. `link` gives the address of a row.

    `tick` gives the checkbox of a row, from `kept.tick`.
    `download` is a file name without ending. The file has every row, with `columns` and those
    that have `labels`.
    `completed` adds slow columns, to just the rows that are shown or downloaded.
    `by` has what such a column sorts by, or any other in place of its own values.
    """
    if not len(table):
        text.say("Nothing here matches.")
        return
    values = {**table, **(by or {})}
    sorting = kept.sorting(key, [field for field in columns if field in values])
    order, remark = _order(values, table.index, columns, *sorting)
    pages = math.ceil(len(table) / rows)
    number = kept.page(key, pages)
    first = (number - 1) * rows
    page = completed(table.take(order[first : first + rows]))
    headings = {
        field: _heading(key, field, column, values.get(field) if len(table) > 1 else None, sorting)
        for field, column in columns.items()
        if _filled(page[field]).any()
        # A column stays while any row has a value, wherever the order puts that row.
        or (field in values and _filled(values[field]).reindex(table.index).any())
    }
    st.html(_table(page, columns, headings, link, tick) + remark)
    extent = f"Rows {first + 1:,} to {first + len(page):,} of {len(table):,}"
    pager = _pager(key, number, pages, extent) if pages > 1 else ""
    if pager or download:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(f'<div class="bs-pager">{pager}</div>')
            if download:
                labels = {**labels_of(columns), **(labels or {})}
                downloads(table, download, labels, key, lambda rows: completed(rows.take(order)))


def _filled(values: pd.Series) -> pd.Series:
    return values.notna() & (values != "")


def _order(
    values: Mapping[str, pd.Series], rows: pd.Index, columns: Columns, field: str, falling: bool
) -> tuple[np.ndarray, str]:
    """The positions of the rows, and a remark on them. Ties keep their order; blanks go last."""
    if not field:
        return np.arange(len(rows)), ""
    column, keys = columns[field], values[field].reindex(rows).infer_objects()
    if keys.dtype.kind == "O" and column.kind == "number":
        keys = keys.astype("str").str.extract(r"(-?\d[\d,]*\.?\d*)")[0]
        keys = pd.to_numeric(keys.str.replace(",", ""))
    ranks = _alphabetical(keys) if keys.dtype.kind == "O" else pa.array(keys, from_pandas=True)
    order = pc.array_sort_indices(ranks, "descending" if falling else "ascending").to_numpy()
    if column.currency in values:
        currency = pd.factorize(values[column.currency].reindex(rows).fillna(""), sort=True)[0]
        currency = np.where(keys.isna(), -1, currency)[order] + 1
        counts = np.bincount(currency[currency > 0], minlength=1)
        if np.count_nonzero(counts) > 1:
            remark = text.as_hint("Each currency is ranked on its own, the commonest first.")
            return order[np.lexsort([currency, -counts[currency]])], remark
    return order, ""


def _alphabetical(words: pd.Series) -> pa.Array:
    """Whatever the case and the accents, and with 9 before 10."""
    codes, distinct = pd.factorize(words.where(_filled(words)))
    folded = pc.utf8_lower(pc.utf8_normalize(pa.array(distinct.astype("str")), "NFKD"))
    folded = pc.if_else(pc.utf8_is_digit(folded), pc.utf8_lpad(folded, 20, "0"), folded)
    return pc.rank(folded, tiebreaker="dense").take(pa.array(codes, mask=codes < 0))


def _heading(
    key: str, field: str, column: Column, values: pd.Series | None, sorting: tuple[str, bool]
) -> tuple[str, str]:
    """Its attributes and content. One click sorts, a second reverses, and a third undoes both."""
    if values is None:
        return "", escape(column.label)
    first = column.kind != "words" or values.dtype.kind in "fiu"
    state, then = "", (field, first)
    if field == sorting[0]:
        state = f' aria-sort="{"descending" if sorting[1] else "ascending"}"'
        then = (field, not first) if sorting[1] == first else ("", False)
    address = kept.address_of_sorting(key, *then)
    return state, links.anchor_at(address, column.label or "–", place=f"{key} by {field}")


def _pager(key: str, number: int, pages: int, extent: str) -> str:
    steps = {"« First": 1, "‹ Previous": number - 1, "Next ›": number + 1, "Last »": pages}
    return text.as_hint(extent) + "".join(
        links.anchor_at(kept.address_of_page(key, to), label, place=f"{key} {label}")
        if to != number and 1 <= to <= pages
        else f'<span aria-disabled="true">{label}</span>'
        for label, to in steps.items()
    )


def _table(
    page: pd.DataFrame,
    columns: Columns,
    headings: Mapping[str, tuple[str, str]],
    link: Callable[[Any], str] | None,
    tick: Callable[[Any], str] | None,
) -> str:
    """As HTML, in which each row is as tall as its text, and can be a real link."""
    rows = [dict(zip(page, row, strict=True)) for row in page.itertuples(False, None)]
    cells = {
        field: ["" if pd.isna(row[field]) else column.written(row[field]) for row in rows]
        for field, column in columns.items()
    }
    kinds = {field: _kind(columns[field], cells[field]) for field in headings}
    across = [field for field in headings if kinds[field] != "below"]
    linked = next((field for field in across if columns[field].kind == "words"), "")
    head = '<th aria-label="Tick"></th>' * bool(tick) + "".join(
        '<th class="bs-{}"{}>{}</th>'.format(kinds[one], *headings[one]) for one in across
    )
    body = []
    for n, row in enumerate(rows):
        address = link(row) if link else ""
        line = "".join(
            _cell(kinds[field], cells[field][n], row[field], address if field == linked else "")
            for field in across
        )
        box = f'<td class="bs-ticked"><label>{tick(row)}</label></td>' if tick else ""
        lines = [box + line] + [
            f'<td class="bs-below" colspan="{len(across) + bool(tick)}">'
            f"<b>{escape(columns[field].label)}:</b> {escape(cells[field][n])}</td>"
            for field in headings
            if field not in across and cells[field][n]
        ]
        body.append(f"<tbody><tr>{'</tr><tr>'.join(lines)}</tr></tbody>")
    table = f"<table><thead><tr>{head}</tr></thead>{''.join(body)}</table>"
    # The keyboard scrolls a wide table from its headings, or else from the table itself.
    stop = "" if "<a " in head else ' tabindex="0"'
    return f'<div class="bs-table"{stop}>{table}</div>'


def _kind(column: Column, cells: list[str]) -> str:
    wraps = column.kind == "words" and any(len(cell) > _UNWRAPPED for cell in cells)
    return "long" if wraps else column.kind


def _cell(kind: str, written: str, value: Any, address: str) -> str:
    content = escape(written)
    if address:
        content = links.anchor_at(address, written or "–", current=address == kept.address())
    if kind == "bar" and written:
        content = f'<meter value="{value:.3f}" aria-hidden="true"></meter>{content}'
    cut = kind == "long" and written and written != str(value)
    hover = f' title="{escape(str(value)[:_LONGEST_TEXT])}"' if cut else ""
    return f'<td class="bs-{kind}"{hover}>{content}</td>'


def labels_of(columns: Columns) -> dict[str, str]:
    return {field: column.label for field, column in columns.items()}


def downloads(
    table: pd.DataFrame,
    name: str,
    labels: Mapping[str, str],
    key: str = "",
    completed: Callable[[pd.DataFrame], pd.DataFrame] = lambda rows: rows,
) -> None:
    """The columns that have `labels`. The files are made on the click, not on every run."""

    def written(write: Callable[[pd.DataFrame], bytes]) -> bytes:
        rows = completed(table)
        return write(rows[[column for column in labels if column in rows]].rename(columns=labels))

    formats = [("CSV", "csv", tables.as_csv, "text/csv")]
    if len(table) <= tables.EXCEL_ROWS:
        formats.append(("Excel", "xlsx", tables.as_excel, EXCEL_TYPE))
    for label, ending, write, mime in formats:
        st.download_button(
            label,
            partial(written, write),
            f"{name}.{ending}",
            mime,
            key=f"{key or name}_{ending}",
            icon=":material/download:",
            on_click="ignore",
        )
