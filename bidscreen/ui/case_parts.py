"""The parts of the Cases page, and the button that adds to a case from other pages."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from bidscreen.bids.filters import Filters
from bidscreen.errors import InputError
from bidscreen.report import tables as files
from bidscreen.store import cases
from bidscreen.store.cases import CaseEvidence, Subject
from bidscreen.store.reviews import STATUSES
from bidscreen.text.wording import Finding
from bidscreen.ui import (
    actions,
    background,
    elements,
    forms,
    links,
    memory,
    reviewing,
    tables,
    text,
)
from bidscreen.workflows.cases import gathering
from bidscreen.workflows.cases.file import CaseFile
from bidscreen.workflows.screened_dataset import ScreenedDataset

_NEEDING_LEADS = ("lead", "firm", "buyer")


def choose_case(stored: list[cases.Case], key: str) -> None:
    """Leaves a case's number under `key`, or 0 for a new case."""
    options = {0: "A new case"}
    options |= {case.number: f"{case.number}: {case.title}" for case in stored if case.is_open}
    st.selectbox("Case", options, format_func=options.__getitem__, key=key)


def offer_adding(view: ScreenedDataset, subject: Subject, firms: Sequence[str] = ()) -> None:
    """`firms` are those of a group or a test."""
    stored = cases.list_all(view.dataset)
    holding = [case for case in stored if subject in case.held]
    for case in holding[:3]:
        links.link("cases", f"In case {case.number}", "folder_open", case=case.number)
    key = f"case_for_{subject}"

    def add(changed: dict[str, str]) -> actions.Done:
        number, title = st.session_state[key] or None, changed.get("title", "")
        if number and title:
            raise InputError("A title is for a new case.", "Choose “A new case”, or clear it.")
        number = gathering.add(view, subject, number, title, firms)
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
        if not box.open or (subject.kind in _NEEDING_LEADS and not background.leads_ready(view)):
            return
        with forms.form("adding", view.dataset.id, subject, border=False) as form:
            choose_case([case for case in stored if case not in holding], key)
            form.text(st.text_input, "Title of a new case", "title", max_chars=100)
            text.hint("The evidence is kept as it stands now, whatever the filters are.")
            form.button("Add", add, type="primary")


def _state(file: CaseFile) -> str:
    """It changes with every entry, so that an action is done only once."""
    return f"case_{file.stored_in.id}_{file.case.number}_{len(file.case.history)}"


def _changes(view: ScreenedDataset, file: CaseFile, kept: CaseEvidence) -> list[str]:
    entry = (file.stored_in.id, file.case.held[kept.subject].id)
    return memory.remember(
        view.among(Filters()), entry, lambda: gathering.changes_since(kept, view)
    )


def downloads(view: ScreenedDataset, file: CaseFile) -> None:
    changed = [
        file.said_of(one, line) for one in file.evidence for line in _changes(view, file, one)
    ]

    def referral() -> bytes:
        from bidscreen.report.referral import document, saved_damages

        return document(file, changed, saved_damages(file, view))

    name = f"case-{file.case.number}"
    elements.download("The referral (Word)", referral, f"{name}.docx", type="primary")
    elements.download(
        "Its bids (Excel)", lambda: files.as_excel(file.labelled_bids), f"{name}-bids.xlsx"
    )


def evidence(view: ScreenedDataset, file: CaseFile) -> None:
    for kept in file.evidence:
        entry = file.case.held[kept.subject]
        with st.container(border=True):
            text.heading(kept.title, f"As it stood on {entry.made_at:%Y-%m-%d}.")
            text.bullets(filter(None, [kept.verdict, *kept.grounds, *kept.notes, kept.lacks]))
            if changed := _changes(view, file, kept):
                text.answer("Changed since then", "\n".join(changed), "caution")
            with st.container(horizontal=True):
                if changed or not (kept.whole or kept.subject.kind == "check"):
                    _button(
                        "Keep it as it stands now",
                        file,
                        entry.id,
                        partial(_renew, view, file, kept),
                    )
                if len(file.evidence) > 1:
                    _button("Take it out", file, entry.id, partial(_take_out, file, kept))


def _button(label: str, file: CaseFile, entry: int, act: partial[actions.Done]) -> None:
    key = f"{_state(file)}_{entry}_{label}"
    st.button(label, key=key, on_click=actions.once, args=(key, act))


def _renew(view: ScreenedDataset, file: CaseFile, kept: CaseEvidence) -> actions.Done:
    gathering.add(view, kept.subject, file.case.number, firms=kept.firms)
    return actions.Done(Finding(f"The evidence on {kept.title} is as it stands now."))


def _take_out(file: CaseFile, kept: CaseEvidence) -> actions.Done:
    cases.write(file.stored_in, file.case.number, {"removed": kept.title}, str(kept.subject))
    return actions.Done(Finding(f"{kept.title} is out of the case. The history keeps it."))


def bids(file: CaseFile) -> None:
    columns = {
        "tender_id": tables.words("Tender"),
        "lot": tables.words("Lot"),
        "bidder": tables.name("Bidder"),
        "price": tables.money("Price", 2),
        "reserve_price": tables.money("Estimate", 2),
        "currency": tables.words("Currency"),
        "submitted_at": tables.moment("Sent"),
        "status": tables.words("Status"),
        "file": tables.words("File"),
        "row": tables.whole("Row"),
    }
    tables.show(file.bids, columns, "case_bids", link=links.to_tender, rows=20)


def explanations(file: CaseFile) -> None:
    def save(changed: dict[str, Any]) -> actions.Done:
        if changed.get("own") and changed.get("cause"):
            raise InputError("Choose an explanation or write your own, but not both.")
        cause = changed.get("own") or changed.get("cause")
        if not (cause and changed.get("done")):
            raise InputError("Choose an explanation, and write what was done.")
        cases.write(file.stored_in, file.case.number, {"explained": changed["done"]}, cause)
        return actions.Done(Finding("Saved."))

    text.bullets(
        f"{cause} {done or '(Not looked into yet.)'}" for cause, done in file.explanations.items()
    )
    with forms.form("explanations", file.stored_in.id, file.case.number) as form:
        form.choice(st.selectbox, "Explanation", "cause", list(file.explanations))
        form.text(st.text_input, "Or another explanation", "own")
        form.text(st.text_area, "What was done about it, and with what result", "done")
        form.button("Save what was done", save)


def history(file: CaseFile) -> None:
    for one in reversed(file.case.history):
        with st.container(gap=None):
            text.hint(f"{one.made_at:%Y-%m-%d %H:%M} UTC · {one.author}")
            text.say(one.words)


def notes_form(file: CaseFile) -> None:
    case = file.case

    def save(changed: dict[Any, str]) -> actions.Done:
        said = {name: new for name, new in changed.items() if new or name in ("owner", "title")}
        before = cases.get(file.stored_in, case.number).status
        cases.write(file.stored_in, case.number, said)
        return reviewing.saved("Saved." if said else "Nothing was changed.", case.status, before)

    with forms.form("case", file.stored_in.id, case.number) as form:
        form.text(st.text_area, "Add a note", "note")
        if case.sent_check:
            form.text(st.text_area, "Answer the sender (who sees no notes)", "answer")
        form.choice(
            st.selectbox, "Status", "status", STATUSES, case.status, format_func=str.capitalize
        )
        form.text(st.text_input, "Owner", "owner", case.owner)
        form.text(st.text_input, "Title", "title", case.title, max_chars=100)
        form.button("Save", save, type="primary")


def listing(stored: list[cases.Case]) -> None:
    rows = pd.DataFrame(
        {
            "number": case.number,
            "title": case.title,
            "status": case.status,
            "owner": case.owner,
            "changed": case.history[-1].made_at,
            "latest": case.history[-1].words,
        }
        for case in stored
    )
    columns = {
        "number": tables.whole("Case"),
        "title": tables.words("Title"),
        "status": tables.words("Status"),
        "owner": tables.words("Owner"),
        "changed": tables.moment("Last entry (UTC)"),
        "latest": tables.words("What"),
    }
    tables.show(
        rows,
        columns,
        "cases",
        link=lambda row: links.address("cases", case=row["number"]),
        download="cases",
        rows=20,
    )
