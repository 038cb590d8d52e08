"""The widgets that say how to read the files. The draft holds their values, not the session."""

import functools
import zoneinfo
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from bidscreen.bids.schema import FIELDS, REQUIRED, SENDER
from bidscreen.intake import Question, RawTable
from bidscreen.intake.options import CHOICES, HELPERS, LABELS
from bidscreen.intake.sample import Columns
from bidscreen.intake.values.cells import JOINER
from bidscreen.ui import kept, text
from bidscreen.workflows.uploads import Draft

_TITLES = {
    "decimal": "Decimal mark",
    "date_order": "Date order",
    "time_zone": "Time zone of local times",
    "shape": "Shape of the table",
    "blank_ids": "Rows without a tender id",
    "encoding": "Text encoding",
    "award_rule": "Award rule of all tenders",
    "discounts": "What the bids are",
    "totals": "Where sums do not agree",
    "alternates": "Alternates are part of the bid",
    "winners": "Winners",
}
_ONLY_WHEN_ASKED = {
    "renumbered": "The new tender is",
    "accents": "The new name is",
    "bare_numbers": "The workbook shows",
}
_DISCOUNTS = {True: "Percentages off; the highest wins", False: "Prices or rates"}
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Windows, Western Europe",
    "cp1250": "Windows, Central Europe",
    "cp1251": "Windows, Cyrillic",
    "cp1253": "Windows, Greek",
    "cp1254": "Windows, Turkish",
    "cp1255": "Windows, Hebrew",
    "cp1256": "Windows, Arabic",
    "cp1257": "Windows, Baltic",
    "cp874": "Windows, Thai",
    "cp932": "Windows, Japanese",
    "cp949": "Windows, Korean",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "mac-roman": "Mac",
    "cp850": "DOS",
}
_MEANINGS = {
    "statuses": {
        "valid": "It counts",
        "withdrawn": "Withdrawn",
        "disqualified": "Disqualified",
        "cancelled": "The tender was called off",
        "won": "It won",
        "lost": "It counts, and lost",
    },
    "rules": CHOICES["award_rule"],
    "bidders": {"estimate": "The buyer's estimate", "figure": "Another figure", "firm": "A firm"},
}
_WORDS = {"statuses": "Status word", "rules": "Rule word", "bidders": "Name"}
# No column is called so, since names are trimmed.
_NO_COLUMN = " "

_SELDOM = ("members", "floor_price", "award_rule", "cancelled", "latitude", "longitude")
USUAL = [name for name in FIELDS if name not in (*_SELDOM, *SENDER[2:])]


def bound(
    widget: Callable[..., Any], label: str, value: Any, keep: Callable[[Any], object], **more: Any
) -> None:
    kept.bound(widget, label, value, keep, f"upload_{more.pop('key', label)}", **more)


def _select(
    label: str,
    named: Mapping[Any, str],
    value: object,
    keep: Callable[[Any], object],
    nothing: str,
    **more: Any,
) -> None:
    names = {"": nothing, **named}
    chosen = value if value in names else ""
    bound(st.selectbox, label, chosen, keep, options=list(names), format_func=names.get, **more)


def questions(draft: Draft, unanswered: Sequence[Question], tables: Sequence[RawTable]) -> None:
    """Those that are open, and then the answered ones, so that an answer can be changed."""
    waiting = {question.topic for question in unanswered}
    for question in sorted(draft.choices.asked, key=lambda one: one.topic not in waiting):
        is_open = question.topic in waiting
        if not (is_open or _is_answered(draft, question)):
            continue
        with st.container(border=True):
            if is_open:
                text.answer("Open question", question.text, "caution")
            else:
                text.hint(question.text, "Answered")
            _widgets(draft, question, tables)


def _widgets(draft: Draft, question: Question, tables: Sequence[RawTable]) -> None:
    if question.option in _MEANINGS:
        _meanings(draft, question.option, question.subjects, "asked")
    elif question.option == "columns":
        _column(draft, question, tables)
    elif question.option == "sheets":
        _sheets(draft, question.subjects)
    elif question.option == "vat_rate":
        _vat_rate(draft, "asked", width=240)
    else:
        _option(draft, question.option, "Choose", width=480)
    if question.option == "accents":
        _option(draft, "encoding", "As it was read", width=480)
    if question.option == "winners":
        for table in (one for one in tables if question.text.startswith(one.name)):
            _several_columns(draft, table, "lot", "Or the columns that name the lot", "asked")


def _is_answered(draft: Draft, question: Question) -> bool:
    options = draft.choices.options
    if question.option == "columns":
        return f"{question.file}:{question.subjects[0]}" in options.columns
    return getattr(options, question.option) not in (None, (), {})


def _column(draft: Draft, question: Question, tables: Sequence[RawTable]) -> None:
    field = question.subjects[0]
    scoped, stated = f"{question.file}:{field}", draft.choices.options.columns

    def keep(column: str) -> None:
        others = {key: name for key, name in stated.items() if key != scoped}
        draft.state(columns=others | {scoped: column.strip()} if column else others)

    value = stated.get(scoped)
    header = (name for one in tables if one.name == question.file for name in one.header)
    named = {name: name for name in (*header, value) if name}
    if field not in REQUIRED:
        named[_NO_COLUMN] = "None of them"
    label = f"Column for “{LABELS[field]}”"
    _select(
        label, named, _NO_COLUMN if value == "" else value, keep, "Choose", key=scoped, width=480
    )
    if field == "tender_id":
        for table in (one for one in tables if one.name == question.file):
            _several_columns(draft, table, field, "Or several that name it together", scoped)
        _one_tender(draft, f"one_{scoped}")


def _several_columns(draft: Draft, table: RawTable, field: str, label: str, place: str) -> None:
    scoped, stated = f"{table.name}:{field}", draft.choices.options.columns

    def keep(chosen: list[str]) -> None:
        others = {key: name for key, name in stated.items() if key != scoped}
        draft.state(columns=others | {scoped: JOINER.join(chosen)} if chosen else others)

    chosen = [name for name in stated.get(scoped, "").split(JOINER) if name in table.header]
    bound(st.multiselect, label, chosen, keep, options=table.header, key=f"all_{place}", width=480)


def _vat_rate(draft: Draft, place: str, **more: Any) -> None:
    keep = lambda rate: draft.state(vat_rate=rate)  # noqa: E731
    limits = {"min_value": 1.0, "max_value": 100.0, "step": 0.1, "format": "%g"}
    number = functools.partial(st.number_input, value=None, placeholder="Not known", **limits)
    rate = draft.choices.options.vat_rate or None
    bound(number, "VAT rate, in percent", rate, keep, key=f"vat_{place}", **more)


@functools.cache
def _zones() -> dict[str, str]:
    return {zone: zone for zone in sorted(zoneinfo.available_timezones())}


def _option(draft: Draft, name: str, nothing: str, **more: Any) -> None:
    others: dict[str, Mapping[Any, str]] = {
        "time_zone": _zones(),
        "encoding": _ENCODINGS,
        "discounts": _DISCOUNTS,
        "bare_numbers": {True: "Only bare numbers"},
    }
    named = CHOICES.get(name) or others[name]
    value = getattr(draft.choices.options, name)
    keep = lambda chosen: draft.state(**{name: None if chosen == "" else chosen})  # noqa: E731
    _select(
        (_TITLES | _ONLY_WHEN_ASKED)[name],
        named,
        value,
        keep,
        nothing,
        key=f"{name}_{nothing}",
        **more,
    )


def _meanings(draft: Draft, option: str, words: Sequence[str], place: str) -> None:
    def keep(word: str, meaning: str) -> None:
        chosen = {**getattr(draft.choices.options, option), word: meaning}
        draft.state(**{option: {word: meaning for word, meaning in chosen.items() if meaning}})

    stated, named = getattr(draft.choices.options, option), _MEANINGS[option]
    for number, word in enumerate(words):
        name, choice, _ = st.columns([2, 2, 3], vertical_alignment="center")
        with name:
            text.say(f"“{word}”")
        with choice:
            label, hidden = f"{_WORDS[option]} {number + 1}", {"label_visibility": "collapsed"}
            on_change = functools.partial(keep, word)
            key = f"{place}_{option}_{number}"
            _select(label, named, stated.get(word), on_change, "Choose", key=key, **hidden)


def _sheets(draft: Draft, names: Sequence[str]) -> None:
    chosen = [name for name in draft.choices.options.sheets if name in names]
    keep = lambda sheets: draft.state(sheets=tuple(sheets))  # noqa: E731
    bound(st.multiselect, "Sheets to read", chosen, keep, options=names, width=480)


def columns(draft: Draft, table: RawTable, found: Columns, names: Sequence[str]) -> None:
    def keep(field: str, column: str) -> None:
        draft.state(columns={**draft.choices.options.columns, f"{table.name}:{field}": column})

    header = {column: column for column in (*table.header, *found.values())}
    for start in range(0, len(names), 4):
        for place, field in zip(st.columns(4), names[start : start + 4], strict=False):
            with place:
                _select(
                    LABELS[field],
                    header,
                    found.get(field),
                    functools.partial(keep, field),
                    "—",
                    help=FIELDS[field].meaning if field in FIELDS else None,
                )


def more(draft: Draft, table: RawTable, found: Columns) -> None:
    """What a file seldom needs, and what it usually settles by itself."""
    columns(draft, table, found, [*_SELDOM, *HELPERS])
    options = draft.choices.options
    places = [place for _ in range(4) for place in st.columns(4)]
    for place, name in zip(places, _TITLES, strict=False):
        with place:
            _option(draft, name, "As the file shows")
    with places[len(_TITLES)]:
        _vat_rate(draft, "more")
    with places[len(_TITLES) + 1]:
        keep = lambda row: draft.state(header_row=row)  # noqa: E731
        limits = {"min_value": 1, "max_value": 1000, "placeholder": "As the file shows"}
        number = functools.partial(st.number_input, value=None, **limits)
        bound(number, "Row of the column names", options.header_row, keep)
    with places[len(_TITLES) + 2]:
        _one_tender(draft, "more")
    _several_columns(draft, table, "tender_id", "If several columns name the tender", "more")
    if options.shape == "wide" or options.bidder_columns:
        keep = lambda chosen: draft.state(bidder_columns=tuple(chosen))  # noqa: E731
        chosen = [column for column in options.bidder_columns if column in table.header]
        bound(st.multiselect, "Columns of bidders' prices", chosen, keep, options=table.header)
    asked = {question.option for question in draft.choices.asked}
    if len(table.sheets) > 1 and "sheets" not in asked:
        _sheets(draft, table.sheets)
    for option in (name for name in _MEANINGS if name not in asked):
        _meanings(draft, option, list(getattr(options, option)), "stated")


def _one_tender(draft: Draft, place: str) -> None:
    def keep(name: str) -> None:
        draft.state(tender=name.strip() or None)

    label = "If the file is one tender, its id"
    bound(st.text_input, label, draft.choices.options.tender or "", keep, key=place, width=320)
