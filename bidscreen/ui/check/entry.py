"""What the manager types, and the questions that it leaves open.

It is confidential, so it is kept in the session for Back, and never in the URL.
"""

from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from bidscreen import access
from bidscreen.bids.market import Market
from bidscreen.bids.schema import FIELDS
from bidscreen.check import buying
from bidscreen.check.benchmarks import RuleBenchmark
from bidscreen.check.entry import ROLES, Entry
from bidscreen.check.outcome import Check
from bidscreen.errors import InputError, for_a_page
from bidscreen.intake.options import CHOICES, OpenQuestions, Question
from bidscreen.text import wording
from bidscreen.ui import actions, kept, memory, text
from bidscreen.workflows.checking import steps
from bidscreen.workflows.screened_dataset import ScreenedDataset

_EXAMPLE = "Alder AG; 1'000'000\nBirch SA; 1'020'000\nCedar GmbH; 1'040'000"
_SPAN = (date(1950, 1, 1), date(2099, 12, 31))

_DETAILS = {
    "number": "Tender number",
    "lot": "Lot",
    "reserve": "Your estimate or ceiling",
    "date": "Date",
    "deadline": "Deadline",
    **{name: FIELDS[name].label for name in ("category", "buyer", "region")},
}
_TEXT_BOXES = ("bids", "number", "lot", "reserve")
_MOST_ROWS = 20


def _kept(name: str, about: Entry | None = None) -> dict[str, Any]:
    """An answer `about` one set of bids must not carry over to the next."""
    key = f"check_{name}_{hash(about.prices)}" if about else f"check_{name}"
    return {"key": key, "persist_state": "session"}


def bids() -> Entry:
    typed = st.text_area(
        "The bids, one per line",
        height=190,
        placeholder=_EXAMPLE,
        help="Type them, or copy cells from a spreadsheet. Names and times are optional.",
        on_change=actions.forget,
        **_kept("bids"),
    )
    bought = st.radio(
        "What is being bought?",
        buying.CHOICES,
        None,
        buying.CHOICES.__getitem__,
        horizontal=True,
        help="The Swiss rule was made for construction, and holds nowhere else.",
        **_kept("buying"),
    )
    with st.container(horizontal=True):
        # Leaving the box is what sends its text, so the button needs to do nothing more.
        st.button("Check", type="primary", width="stretch")
        st.button("New check", on_click=_clear, args=["bids", "buying", *_DETAILS])
    roles = st.session_state.get(f"check_roles_{hash(typed)}", {})
    return Entry(typed if typed and typed.strip() else "", buying=bought, roles=roles)


def _clear(*names: str) -> None:
    actions.forget()
    st.session_state.pop("check_earlier", None)
    for name in names:
        st.session_state[f"check_{name}"] = "" if name in _TEXT_BOXES else None


def with_details(entry: Entry, market: Market | None) -> Entry:
    """The dataset's own buyers, categories and regions are offered, so that they match."""
    with st.expander("More about the tender (optional)"):
        number, lot = st.columns([2, 1])
        given: dict[str, object] = {
            "tender_id": number.text_input("Tender number", **_kept("number")).strip(),
            "lot": lot.text_input("Lot", **_kept("lot")).strip(),
        }
        reserve = st.text_input("Your estimate or ceiling", **_kept("reserve")).strip()
        given["date"] = st.date_input("Date", None, *_SPAN, format="YYYY-MM-DD", **_kept("date"))
        deadline = st.datetime_input(
            "Deadline", None, *_SPAN, format="YYYY-MM-DD", step=60, **_kept("deadline")
        )
        for name in ("category", "buyer", "region"):
            given[name] = st.selectbox(
                FIELDS[name].label,
                memory.busiest(market, name) if market else [],
                None,
                placeholder="Choose or type",
                accept_new_options=True,
                **_kept(name),
            )
    return replace(entry, deadline=deadline, reserve_price=reserve or None, details=given)


def ask_about_earlier_details(entry: Entry) -> None:
    """Stops the page while details that were typed for one tender stand beside another's bids."""
    details = {name: st.session_state.get(f"check_{name}") for name in _DETAILS}
    lines = {line.strip() for line in str(entry.prices).splitlines() if any(map(str.isdigit, line))}
    old_lines, old = st.session_state.get("check_earlier", (lines, details))
    carried = [name for name, value in details.items() if value and value == old[name]]
    if carried and 2 * len(lines & old_lines) < len(old_lines):
        text.answer(
            "These are other bids. Do the earlier tender's details hold for them?",
            "\n".join(f"{_DETAILS[name]}: {details[name]}" for name in carried),
            "untested",
        )
        with st.container(horizontal=True):
            st.button("No, clear them", type="primary", on_click=_clear, args=carried)
            st.button("Yes, keep them", on_click=_clear)
        st.stop()
    st.session_state["check_earlier"] = lines, details


def checked(entry: Entry, rule: RuleBenchmark | None, known: ScreenedDataset | None) -> Check:
    """Stops the page at a fault, or at a question until it is answered."""
    try:
        return _remembered(entry, rule, known)
    except InputError as error:
        question = error.questions[0] if isinstance(error, OpenQuestions) else None
        if question is None or getattr(entry, question.option):
            text.answer("No light: the bids cannot be read yet.", for_a_page(error), "untested")
            st.stop()
    if (answered := ask(entry, question)) is None:
        st.stop()
    return checked(answered, rule, known)


def _remembered(entry: Entry, rule: RuleBenchmark | None, known: ScreenedDataset | None) -> Check:
    """A click that changes nothing about the check neither repeats it nor logs it again."""
    about = repr(
        (entry.prices, rule and rule.rule, known and (known.name, known.key), access.user())
    )
    if st.session_state.get("check_made", (None,))[0] != about:
        st.session_state["check_made"] = about, {}
    made, key = st.session_state["check_made"][1], repr((entry, rule and rule.name))
    if key not in made:
        made[key] = steps.check(entry, rule, known)
    if not st.session_state.get(_confirming(made[key])["key"]):
        return made[key]
    if (key, "confirmed") not in made:
        made[key, "confirmed"] = steps.confirm(made[key])
    return made[key, "confirmed"]


def _confirming(check: Check) -> dict[str, Any]:
    return _kept(f"confirmed_{hash(check.queries)}", check.tender.entry)


def ask(entry: Entry, question: Question, headline: str = "One question first.") -> Entry | None:
    """The entry with the answer, once there is one."""
    options, kept = CHOICES[question.option], _kept(question.option, entry)
    if st.session_state.get(kept["key"]) is None:
        text.answer(headline, question.text, "untested")
    label = "Decimal mark" if question.option == "decimal" else "Order of dates"
    answer: Any = st.radio(label, options, None, options.__getitem__, horizontal=True, **kept)
    return replace(entry, **{question.option: answer}) if answer else None


def offer_confirming(check: Check) -> None:
    if check.queries:
        st.checkbox("I have looked, and it is right", **_confirming(check))


def offer_roles(check: Check) -> None:
    """The rows as they were understood. Of many, those that are no bids and the outermost."""
    rows, entry = check.rows, check.tender.entry
    key, is_bid = f"check_roles_{hash(entry.prices)}", rows["role"] == "bid"
    outward = (rows["price"].rank() - rows["price"].count() / 2).abs()
    shown = outward.where(is_bid & ~rows.index.isin(list(entry.roles))).nsmallest(len(rows))
    hidden = shown.dropna().index[: max(len(rows) - _MOST_ROWS, 0)]

    def keep(number: int, role: str) -> None:
        st.session_state[key] = {**st.session_state.get(key, {}), number: role}

    text.heading("The rows as understood")
    for number, row in rows.drop(hidden).iterrows():
        with st.container(horizontal=True, vertical_alignment="center", key=f"check_row_{number}"):
            text.say(_in_words(row.dropna(), check.tender.scale_known))
            kept.bound(
                st.radio,
                f"Row {number} is",
                row["role"],
                partial(keep, number),
                f"{key}_{number}",
                options=ROLES,
                format_func=str.capitalize,
                horizontal=True,
                label_visibility="collapsed",
                disabled=bool(is_bid[number] and is_bid.sum() == 1),
            )
    if len(hidden):
        text.hint(f"And {wording.count(len(hidden), 'more bid')}, with prices between these.")


def _in_words(row: pd.Series, scale_known: bool) -> str:
    price = wording.price(row["price"]) if "price" in row and scale_known else row.get("written")
    sent = f"sent {row['submitted_at']:%d %B %Y, %H:%M}" if "submitted_at" in row else ""
    return " · ".join(filter(None, [row["label"], price or "no price", sent]))
