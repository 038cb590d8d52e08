"""Naming the dataset, running the import, and deciding about tenders that are stored already.

A register of firms takes a shorter way."""

import itertools
from functools import partial
from typing import Any

import streamlit as st

from bidscreen.errors import InputError
from bidscreen.intake import OpenQuestions, RawTable, registers
from bidscreen.store import corrections, datasets
from bidscreen.store.batches import ImportResult
from bidscreen.store.datasets import Dataset
from bidscreen.text.wording import Finding
from bidscreen.ui import actions, background, elements, links, tables, text
from bidscreen.ui.datasets import history
from bidscreen.ui.upload import choosing, picking
from bidscreen.ui.upload.choosing import bound
from bidscreen.workflows import importing, uploads
from bidscreen.workflows.uploads import Draft

_BUTTONS = {
    "add": "Add to these tenders",
    "correct": "Correct these bids",
    "replace": "Replace these tenders",
}


def destination(draft: Draft, opened: Dataset | None, ready: bool) -> None:
    stored = datasets.list_all()
    real = {one.id: one.name for one in stored if not one.simulated}
    taken = [one.name for one in stored]
    if draft.choices.new_name is None:
        draft.choose(new_name=_free_name(draft, taken))
    if draft.choices.dataset_id not in (None, *real):
        draft.send_to(None)
        actions.report(Finding("The dataset that was chosen has been deleted.", tone="caution"))
        st.rerun()
    chosen, name = draft.choices.dataset_id, " ".join((draft.choices.new_name or "").split())
    fault = not chosen and name in ("", *taken)

    def switch(is_new: bool) -> None:
        first = opened.id if opened and opened.id in real else next(iter(real))
        draft.send_to(None if is_new else first)

    looks: dict[str, Any]
    text.heading("Where to keep them")
    if real:
        kinds = {True: "In a new dataset", False: "In an existing dataset"}
        looks = {"format_func": kinds.get, "horizontal": True, "label_visibility": "collapsed"}
        bound(st.radio, "Where", not chosen, switch, options=list(kinds), **looks)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if chosen:
            looks = {"options": list(real), "format_func": real.get, "width": 320}
            bound(st.selectbox, "Add to", chosen, draft.send_to, **looks)
        else:
            keep = lambda name: draft.choose(new_name=name, destination_chosen=True)  # noqa: E731
            bound(st.text_input, "Name of the new dataset", name, keep, max_chars=100, width=320)
        into = f"“{text.as_label(real[chosen])}”" if chosen else "a new dataset"
        # Not disabled for a name, which may be mended in the same click.
        looks = {"type": "primary", "disabled": not ready, "key": f"upload_into_{chosen}"}
        if st.button(f"Confirm and import into {into}", **looks) and not fault:
            draft.begin("ask")
            st.rerun()
        st.button("Start over", on_click=picking.close, args=[draft])
    if fault:
        text.answer(
            "There is a dataset of that name." if name else "It needs a name.", "", "caution"
        )


def _free_name(draft: Draft, taken: list[str]) -> str:
    stem = " ".join(draft.files[0].name.partition(".")[0].split())[:90] or "Bids"
    names = itertools.chain([stem], (f"{stem} {number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)


def run(draft: Draft) -> None:
    result = background.task_result(draft.job, "Importing", uploads.run_import, draft)
    if result is None:
        if not draft.job.status().active:
            _ways_back(draft)
    elif isinstance(result, tuple):
        draft.remember(result)
        draft.choose(waiting=result)
        draft.begin(None)
        st.rerun()
    elif isinstance(result, str) and (len(draft.files) > 1 or draft.choices.stated):
        # The other files and the answers are worth keeping.
        draft.begin(None)
        draft.choose(failure=result)
        st.rerun()
    elif isinstance(result, str):
        picking.end(draft, Finding("The import failed, and nothing was stored.", result, "alert"))
    elif result.undecided:
        _decide(draft, result)
    elif result.state == "nothing_new":
        picking.end(
            draft, Finding(result.summary, "", "caution" if result.passed_over else "plain")
        )
    else:
        page = "datasets" if draft.choices.dataset_id else "overview"
        if draft.job.cancel_file.exists():
            late = "It was too late to cancel: the batch is stored."
            undo = f"{result.summary} You can undo it under Datasets → Batches."
            actions.report(Finding(late, undo, "caution"))
        elif draft.choices.dataset_id:
            actions.report(Finding(result.summary))
        picking.close(draft)
        links.go(page, dataset=result.dataset.name)


def _ways_back(draft: Draft) -> None:
    with st.container(horizontal=True):
        if draft.files:
            st.button("Back to the columns", on_click=draft.begin, args=[None])
        st.button("Discard the upload", on_click=picking.close, args=[draft])


def _decide(draft: Draft, outcome: ImportResult) -> None:
    kinds = outcome.differences["change"]
    text.answer(outcome.summary, "Look at the differences, then decide.", "caution")
    text.facts({kind.capitalize(): f"{count:,}" for kind, count in kinds.value_counts().items()})
    history.show_differences(outcome.differences, "upload_differences")
    places = (place.container(border=True, height="stretch") for place in st.columns(3))
    if not outcome.can_add:
        with next(places):
            text.say("Adding is not possible, because the batch contradicts stored values.")
            st.button(_BUTTONS["add"], disabled=True)
    for choice, effects in outcome.choices.items():
        with next(places):
            text.say(f"This {effects}.")
            changes = kinds.isin(corrections.MAKES[choice]).any()
            st.button(
                _BUTTONS[choice] if changes else "Keep these tenders as they are",
                type="secondary" if choice == "replace" else "primary",
                on_click=draft.begin,
                args=[choice, outcome.digest],
            )
    text.hint("The batch's new tenders are added either way, and it can be undone later.")
    _ways_back(draft)


def register(draft: Draft, table: RawTable, opened: Dataset | None) -> None:
    """`table` has the first rows of the file."""
    real = {one.id: one for one in datasets.list_all() if not one.simulated}
    if not real or draft.files[1:]:
        order = "Import the bids into a dataset first, and then the register by itself."
        picking.end(draft, Finding(f"{table.name} is a register of firms.", order, "caution"))
    options, read = draft.choices.options, None
    try:
        read = registers.understand(table, options)
        text.answer(f"{table.name} is read as a register of firms.", registers.ABOUT)
    except OpenQuestions as asked:
        draft.remember(asked.questions)
    except InputError as error:
        text.problem(error, "This cannot be read as a register yet.")
    choosing.questions(draft, [q for q in draft.choices.asked if q.option == "date_order"], [table])
    found = registers.columns_of(table, options.register_columns)

    def keep(field: str, column: str) -> None:
        draft.state(register_columns={**draft.choices.options.register_columns, field: column})

    for field, place in zip(
        registers.FIELDS, elements.grid(len(registers.FIELDS), 5), strict=False
    ):
        with place:
            now, choose = found.get(field, [""])[0], partial(keep, field)
            bound(st.selectbox, field, now, choose, options=["", *table.header])
    if read:
        rows = read.rows.head(8)
        columns = {n: tables.day(n) if n in ("from", "until") else tables.name(n) for n in rows}
        tables.show(rows, columns, "register")
        text.bullets(read.notes)
    wanted = draft.choices.dataset_id, opened.id if opened else None, *real
    dataset = next(real[one] for one in wanted if one and one in real)

    def store() -> actions.Done:
        told = importing.store_register(read := registers.read(draft.files[0], options), dataset)
        draft.discard()
        return actions.Done(Finding(told, " ".join(read.notes)), "links", dataset.name)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        looks = {"options": list(real), "format_func": lambda one: real[one].name, "width": 320}
        bound(st.selectbox, "For the dataset", dataset.id, draft.send_to, **looks)
        confirm = partial(st.button, type="primary", disabled=not read, on_click=actions.once)
        confirm("Confirm, and replace any earlier register", args=(draft.folder, store))
        st.button("Start over", on_click=picking.close, args=[draft])
