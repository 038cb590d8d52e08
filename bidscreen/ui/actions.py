"""Actions that change the workspace: each acts once on a double click, and reports its result."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

import streamlit as st

from bidscreen.errors import InputError, for_a_page
from bidscreen.text.wording import Finding
from bidscreen.ui import links, text


@dataclass(frozen=True)
class Done:
    """`page` and `dataset` say where to go on to, if anywhere.

    `clears` is a parameter of the URL that has served. An action that removed it itself could be
    stopped there by a second click, and would then be done twice.
    """

    finding: Finding
    page: str = ""
    dataset: str | None = None
    clears: str = ""


@dataclass
class _LastAction:
    """A second click starts a new run of the page beside the first, which Streamlit stops at its
    next call. So an action writes here and not to the session, and the new run waits for it."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    token: object = None
    done: Done | None = None
    shown_at: object = None


def _last() -> _LastAction:
    return st.session_state.setdefault("last_action", _LastAction())


def once(token: object, act: Callable[[], Done]) -> None:
    """For `on_click`. `token` stands for the action and the state that it starts from."""
    last = _last()
    with last.lock:
        if token == last.token:
            return
        try:
            done, last.token = act(), token
        except (InputError, OSError) as error:
            done = Done(Finding("That did not work", for_a_page(error), "alert"))
        last.done, last.shown_at = done, None


def report(finding: Finding) -> None:
    """Shows a result on the page that is opened next."""
    last = _last()
    last.done, last.shown_at = Done(finding), None


def forget() -> None:
    """For a page that goes on to another subject at the same address."""
    _last().done = _last().token = None


def show_result(title: str) -> None:
    """The last action's result, until the page or its URL parameters change."""
    last = _last()
    with last.lock:
        done = last.done
    if done is None:
        return
    if done.page:
        last.done = Done(done.finding)
        links.go(done.page, dataset=done.dataset)
    if done.clears and last.shown_at is None:
        st.query_params.pop(done.clears, None)
    place = (title, {name: value for name, value in st.query_params.items() if name != "dataset"})
    if last.shown_at in (None, place):
        last.shown_at = place
        # style.css pins a container with this key to the top of the window for five seconds.
        with st.container(key=f"result_{id(done)}"):
            text.finding(done.finding)
    else:
        last.done = None


def confirmed(label: str, question: str, yes: str, token: object, act: Callable[[], Done]) -> None:
    """A button that asks first. Acting must change `token`, which closes the question."""

    def ask(about: object) -> None:
        st.session_state["confirming"] = about

    if st.session_state.get("confirming") != token:
        st.button(label, on_click=ask, args=[token])
        return
    with st.container(border=True):
        text.say(question)
        with st.container(horizontal=True):
            st.button(
                yes, type="primary", key=f"yes_{hash(token)}", on_click=once, args=(token, act)
            )
            st.button("Cancel", key="not_confirmed", on_click=ask, args=[None])
