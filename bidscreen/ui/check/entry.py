"""What the manager types, and the questions that it leaves open.

It is confidential, so it is kept in the session for Back, and never in the URL.
"""

from dataclasses import replace
from datetime import date
from typing import Any

import streamlit as st

from bidscreen.bids.market import Market
from bidscreen.bids.schema import FIELDS
from bidscreen.check import buying
from bidscreen.check.benchmarks import RuleBenchmark
from bidscreen.check.entry import Entry
from bidscreen.check.outcome import Check
from bidscreen.errors import InputError
from bidscreen.intake.options import CHOICES
from bidscreen.intake.questions import OpenQuestions, Question
from bidscreen.ui import memory, text
from bidscreen.workflows.checking import steps
from bidscreen.workflows.screened import ScreenedDataset

_EXAMPLE = "Alder AG; 1'000'000\nBirch SA; 1'020'000\nCedar GmbH; 1'040'000"
_SPAN = (date(1950, 1, 1), date(2099, 12, 31))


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
    # Leaving the box is what sends its text, so the button needs to do nothing more.
    st.button("Check", type="primary", width="stretch")
    return Entry(typed if typed and typed.strip() else "", buying=bought)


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


def checked(entry: Entry, rule: RuleBenchmark | None, known: ScreenedDataset | None) -> Check:
    """Stops the page at a fault, or at a question until it is answered."""
    confirmed = st.session_state.get(_kept("confirmed", entry)["key"], False)
    try:
        return steps.check(entry, rule, known, confirmed)
    except InputError as error:
        question = error.questions[0] if isinstance(error, OpenQuestions) else None
        if question is None or getattr(entry, question.option):
            cause = question.text if question else str(error)
            text.answer("No light: the bids cannot be read yet.", cause, "untested")
            st.stop()
    if (answered := ask(entry, question)) is None:
        st.stop()
    return checked(answered, rule, known)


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
        st.checkbox("I have looked, and it is right", **_kept("confirmed", check.tender.entry))
