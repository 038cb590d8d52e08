"""Sending a check to the analysts."""

from functools import partial

import streamlit as st

from bidscreen import access
from bidscreen.check.outcome import Check
from bidscreen.store import cases
from bidscreen.store.datasets import Dataset
from bidscreen.text.wording import Finding
from bidscreen.ui import actions, case_parts, links, text
from bidscreen.workflows.cases import sending


def offer(check: Check, dataset: Dataset | None) -> None:
    if dataset is None or not sending.takes_checks(dataset):
        return
    # What was seen in one set of bids must not carry over to the next.
    key = f"sending_{hash(check.tender.entry.prices)}"

    def send(comment: str, seen: dict[str, bool], chosen: int | None) -> actions.Done:
        number = sending.send(check, dataset, comment, seen, chosen)
        if chosen:
            return actions.Done(Finding(f"Case {number} now holds this check."))
        return actions.Done(
            Finding(f"Sent for review, as case {number}.", "The answer will be under “My checks”.")
        )

    def submit() -> None:
        answers = {one: st.session_state[f"{key}_{one}"] for one in sending.QUESTIONS}
        seen = {question: answer == "Yes" for question, answer in answers.items() if answer}
        said = st.session_state[key], seen, st.session_state.get(f"{key}_case") or None
        about = dataset.id, repr(check.tender.entry), check.detail
        actions.once((*about, *said), partial(send, *said))

    stored = cases.list_all(dataset) if access.may("decide") else []
    with (
        st.expander("Send for review", icon=":material/send:"),
        st.form(f"{key}_form", border=False),
    ):
        text.hint(f"These bids and what the check said go into a case in “{dataset.name}”.")
        if stored:
            case_parts.choose_case(stored, f"{key}_case")
        for question in sending.QUESTIONS:
            st.radio(question, ["Yes", "No"], None, horizontal=True, key=f"{key}_{question}")
        st.text_area("Comment", key=key)
        st.form_submit_button("Send", type="primary", on_click=submit)
    links.link("sent", "My checks", "inbox")
