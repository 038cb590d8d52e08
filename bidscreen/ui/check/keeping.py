"""Handing a check on as a note, and saving its tender to a dataset."""

import re
from collections.abc import Callable
from functools import partial

import streamlit as st

from bidscreen import access
from bidscreen.check.entry import Entry
from bidscreen.check.outcome import Check
from bidscreen.errors import InputError
from bidscreen.report import note
from bidscreen.store import batches, datasets
from bidscreen.store.datasets import Dataset
from bidscreen.ui import links, tables, text
from bidscreen.ui.check import entry
from bidscreen.workflows.checking import saving

_DIFFERENCES = {
    "bidder": tables.name("Bidder"),
    "change": tables.words("Difference"),
    "field": tables.words("In"),
    "stored": tables.words("Stored"),
    "new": tables.words("Typed here"),
}


def offer_note(check: Check) -> None:
    name = re.sub(r"[^\w-]+", "_", check.tender.tender_id) or "tender"
    st.download_button(
        "Download the note",
        partial(note.render, check),
        f"check_{name}.html",
        "text/html",
        icon=":material/description:",
        on_click="ignore",
    )


def offer_saving(check: Check, opened: Dataset | None, recheck: Callable[[Entry], Check]) -> None:
    """The open dataset is offered first, whatever the benchmark is."""
    if not access.may("import"):
        return
    if not check.tender.tender_id:
        text.hint(
            "To save it to a dataset, give the tender's number under “More about the tender”."
        )
        return
    if not check.tender.scale_known:
        question = check.tender.decimal_question
        if not (answered := entry.ask(check.tender.entry, question, "To save it, one question.")):
            return
        check = recheck(answered)
    names = [one.name for one in datasets.list_all() if not one.simulated]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Save to a dataset",
            names,
            names.index(opened.name) if opened and opened.name in names else None,
            key=f"check_save_to_{opened and opened.id}",
            placeholder="Choose a dataset, or type a new name",
            accept_new_options=True,
        )
        # An outcome is shown only beside the very tender and dataset that it is about.
        about = (check.tender.entry, check.confirmed, name)
        st.button("Save", disabled=not name, on_click=_save, args=(check, about, "ask"))
    if (saved := st.session_state.get("check_saved")) and saved[0] == about:
        _report(saved[1], check, about)


def _save(check: Check, about: tuple, on_change: batches.OnChange) -> None:
    try:
        st.session_state["check_saved"] = (about, saving.save(check, about[-1], on_change))
    except (InputError, OSError) as error:
        st.session_state["check_saved"] = (about, error)


def _report(outcome: batches.ImportResult | Exception, check: Check, about: tuple) -> None:
    if isinstance(outcome, Exception):
        text.problem(outcome, "Nothing was saved.")
    elif outcome.state == "needs_decision":
        headline = f"“{outcome.dataset.name}” already holds this tender, with differences."
        text.answer(headline, "Nothing was saved.", "caution")
        tables.show(outcome.differences, _DIFFERENCES, "check_differences")
        with st.container(horizontal=True):
            if outcome.can_add:
                st.button("Add to the stored tender", on_click=_save, args=(check, about, "add"))
            else:
                st.button("Correct these bids only", on_click=_save, args=(check, about, "correct"))
            st.button("Replace the stored tender", on_click=_save, args=(check, about, "replace"))
    else:
        text.answer("Saved." if outcome.state == "stored" else "Already saved.", outcome.summary)
        place = {"tender": check.tender.tender_id, "lot": check.tender.lot}
        links.link("tender", "Open the tender", dataset=outcome.dataset.name, **place)
