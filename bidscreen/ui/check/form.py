"""What the user types and answers. It is confidential, so it is in the session and not the URL."""

from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

import streamlit as st

from bidscreen import access
from bidscreen.bids.market import Market
from bidscreen.check.benchmarks import TRADES
from bidscreen.check.parsing import ROLES, TenderInput
from bidscreen.check.result import Check
from bidscreen.errors import InputError, for_a_page
from bidscreen.intake import OpenQuestions, Question
from bidscreen.intake.options import CHOICES
from bidscreen.text import wording
from bidscreen.ui import actions, kept, memory, offers, text
from bidscreen.workflows import checking

_EXAMPLE = "Alder AG; 1'000'000\nBirch SA; 1'020'000\nCedar GmbH; 1'040'000"
_DAYS = (None, date(1950, 1, 1), date(2099, 12, 31))
_TEXTS = {"tender_id": "Tender number", "lot": "Lot", "reserve_price": "Your estimate or ceiling"}
_DETAILS = _TEXTS | {n: n.capitalize() for n in ("date", "deadline", "category", "buyer", "region")}
_MOST_ROWS = 20


def _kept(name: str, about: TenderInput | None = None) -> dict[str, Any]:
    """An answer `about` one set of bids must not carry over to the next."""
    key = f"check_{name}_{hash(about.prices)}" if about else f"check_{name}"
    return {"key": key, "persist_state": "session"}


def bids() -> TenderInput:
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
        TRADES,
        None,
        str.capitalize,
        horizontal=True,
        help="The Swiss rule was made for construction, and holds nowhere else.",
        **_kept("buying"),
    )
    with st.container(horizontal=True):
        # Leaving the box is what sends its text, so the button needs to do nothing more.
        st.button("Check", type="primary", width="stretch")
        st.button("New check", on_click=_clear, args=["bids", "buying", *_DETAILS])
    roles = st.session_state.get(f"check_roles_{hash(typed)}", {})
    return TenderInput(typed if typed and typed.strip() else "", buying=bought, rows=roles)


def _clear(*names: str) -> None:
    actions.forget()
    st.session_state.pop("check_earlier", None)
    if "bids" in names:
        st.session_state.pop("check_offers", None)
    for name in names:
        st.session_state[f"check_{name}"] = "" if name in ("bids", *_TEXTS) else None


def with_details(given: TenderInput, market: Market | None) -> TenderInput:
    """The dataset's own buyers, categories and regions are offered, so that they match."""
    with st.expander("More about the tender (optional)"):
        places = zip(_TEXTS, [*st.columns([2, 1]), st.container()], strict=True)
        typed: dict = {n: at.text_input(_TEXTS[n], **_kept(n)).strip() for n, at in places}
        typed["date"] = st.date_input("Date", *_DAYS, format="YYYY-MM-DD", **_kept("date"))
        typed["deadline"] = st.datetime_input(
            "Deadline", *_DAYS, format="YYYY-MM-DD", step=60, **_kept("deadline")
        )
        for name in ("category", "buyer", "region"):
            options = memory.busiest(market, name) if market else []
            looks: dict = {"placeholder": "Choose or type", "accept_new_options": True}
            typed[name] = st.selectbox(_DETAILS[name], options, None, **looks, **_kept(name))
    return replace(given, **typed)


def ask_about_earlier_details(given: TenderInput) -> None:
    """Stops the page while details that were typed for one tender stand beside another's bids."""
    details = {name: st.session_state.get(f"check_{name}") for name in _DETAILS}
    lines = {line.strip() for line in given.prices.splitlines() if any(map(str.isdigit, line))}
    old_lines, old = st.session_state.get("check_earlier", (lines, details))
    carried = [name for name, value in details.items() if value and value == old[name]]
    if carried and 2 * len(lines & old_lines) < len(old_lines):
        question = "These are other bids. Do the earlier tender's details hold for them?"
        text.answer(
            question, "\n".join(f"{_DETAILS[n]}: {details[n]}" for n in carried), "untested"
        )
        with st.container(horizontal=True):
            st.button("No, clear them", type="primary", on_click=_clear, args=carried)
            st.button("Yes, keep them", on_click=_clear)
        st.stop()
    st.session_state["check_earlier"] = lines, details


def checked(given: TenderInput, benchmark: checking.Benchmark) -> Check:
    """Stops the page at a fault, or at a question until it is answered."""
    try:
        return _remembered(given, benchmark)
    except InputError as error:
        question = error.questions[0] if isinstance(error, OpenQuestions) else None
        if question is None or getattr(given, question.option):
            text.answer("No light: the bids cannot be read yet.", for_a_page(error), "untested")
            st.stop()
    if (answered := ask(given, question)) is None:
        st.stop()
    return checked(answered, benchmark)


def _remembered(given: TenderInput, benchmark: checking.Benchmark) -> Check:
    """A click that changes nothing about the check neither repeats it nor logs it again."""
    rule, view = benchmark.rule, benchmark.view
    about = repr((given.prices, rule and rule.rule, view and (view.name, view.key), access.user()))
    if st.session_state.get("check_made", (None,))[0] != about:
        st.session_state["check_made"] = about, {}
    compared = offers.of_the_check(given.prices)
    made, key = st.session_state["check_made"][1], repr((given, rule and rule.name, compared))
    check = made[key] = made.get(key) or checking.check(given, benchmark, compared)
    if st.session_state.get(_confirmation(check)["key"]):
        check = made[check] = made.get(check) or checking.confirm(check)
    return check


def _confirmation(check: Check) -> dict[str, Any]:
    return _kept(f"confirmed_{hash(check.queries())}", check.tender.given)


def ask(
    given: TenderInput, question: Question, headline: str = "One question first."
) -> TenderInput | None:
    """The input with the answer, once there is one."""
    options, state = CHOICES[question.option], _kept(question.option, given)
    if st.session_state.get(state["key"]) is None:
        text.answer(headline, question.text, "untested")
    label = "Decimal mark" if question.option == "decimal" else "Order of dates"
    answer: Any = st.radio(label, options, None, options.__getitem__, horizontal=True, **state)
    return replace(given, **{question.option: answer}) if answer else None


def offer_rows(check: Check) -> None:
    """To confirm them, or change a role. Of many bids, those with middling prices are left out."""
    if check.queries():
        st.checkbox("I have looked, and it is right", **_confirmation(check))
    rows, given = check.rows, check.tender.given
    key, is_bid = f"check_roles_{hash(given.prices)}", rows["role"] == "bid"
    from_middle = (rows["price"].rank() - rows["price"].count() / 2).abs()
    plain = from_middle[is_bid & ~rows.index.isin(list(given.rows or {}))].dropna()
    hidden = plain.nsmallest(max(len(rows) - _MOST_ROWS, 0)).index

    def keep(number: int, role: str) -> None:
        st.session_state[key] = {**st.session_state.get(key, {}), number: role}

    text.heading("The rows as understood")
    for number, row in rows.drop(hidden).iterrows():
        row, only_bid = row.dropna(), bool(is_bid[number] and is_bid.sum() == 1)
        read = "price" in row and check.tender.scale_known
        price = wording.price(row["price"]) if read else row.get("written", "no price")
        sent = f" · sent {row['submitted_at']:%d %B %Y, %H:%M}" if "submitted_at" in row else ""
        looks = {"horizontal": True, "label_visibility": "collapsed", "disabled": only_bid}
        with st.container(horizontal=True, vertical_alignment="center", key=f"check_row_{number}"):
            text.say(f"{row['label']} · {price}{sent}")
            radio = partial(st.radio, options=ROLES, format_func=str.capitalize, **looks)
            kept.bound(
                radio, f"Row {number} is", row["role"], partial(keep, number), f"{key}_{number}"
            )
    if len(hidden):
        text.hint(f"And {wording.count(len(hidden), 'more bid')}, with prices between these.")
