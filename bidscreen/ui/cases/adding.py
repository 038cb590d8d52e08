"""The button that puts a lead, a firm, a buyer or a tender into a case."""

import streamlit as st

from bidscreen.errors import InputError
from bidscreen.store import cases
from bidscreen.store.evidence import Subject
from bidscreen.text.wording import Finding
from bidscreen.ui import actions, background, forms, links, text
from bidscreen.workflows.cases import gathering
from bidscreen.workflows.screened import ScreenedDataset


def choose(stored: list[cases.Case], key: str) -> None:
    """Leaves a case's number under `key`, or 0 for a new case."""
    options = {0: "A new case"}
    options |= {case.number: f"{case.number}: {case.title}" for case in stored if case.is_open}
    st.selectbox("Case", options, format_func=options.__getitem__, key=key)


def offer(view: ScreenedDataset, subject: Subject) -> None:
    stored = cases.list_all(view.dataset)
    holding = [case for case in stored if subject in case.held]
    for case in holding[:3]:
        links.link("cases", f"In case {case.number}", "folder_open", case=case.number)
    key = f"case_for_{subject}"

    def add(changed: dict[str, str]) -> actions.Done:
        number, title = st.session_state[key] or None, changed.get("title", "")
        if number and title:
            raise InputError("A title is for a new case.", "Choose “A new case”, or clear it.")
        number = gathering.add(view, subject, number, title)
        return actions.Done(
            Finding(f"Case {number} now holds this {subject.kind}, with its evidence as it stands.")
        )

    with st.popover(
        "Add to a case",
        icon=":material/create_new_folder:",
        key=f"{key}_{len(holding)}",
        on_change="rerun",
    ) as box:
        # A firm's or a buyer's evidence includes the leads that name it.
        if not box.open or (subject.kind != "tender" and not background.leads_ready(view)):
            return
        with forms.form("adding", view.dataset.id, subject, border=False) as form:
            choose([case for case in stored if case not in holding], key)
            form.text(st.text_input, "Title of a new case", "title", max_chars=100)
            text.hint("The evidence is kept as it stands now, whatever the filters are.")
            form.button("Add", add, type="primary")
