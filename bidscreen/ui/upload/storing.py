"""Naming the dataset, running the import, and deciding about tenders that are stored already."""

import itertools

import streamlit as st

from bidscreen.store import corrections, datasets
from bidscreen.store.batches import Outcome
from bidscreen.text import wording
from bidscreen.ui import actions, background, links, text
from bidscreen.ui.datasets import differences
from bidscreen.ui.upload import picking
from bidscreen.ui.upload.choosing import bound
from bidscreen.workflows import uploads
from bidscreen.workflows.uploads import Draft

_BUTTONS = {
    "add": "Add to these tenders",
    "correct": "Correct these bids",
    "replace": "Replace these tenders",
}


def destination(draft: Draft, ready: bool) -> None:
    stored = datasets.list_all()
    real = [dataset.name for dataset in stored if not dataset.simulated]
    if draft.choices.dataset is None or not (draft.choices.is_new or draft.choices.dataset in real):
        draft.choose(dataset=_free_name(draft, [one.name for one in stored]), is_new=True)
    choices = draft.choices
    name = " ".join((choices.dataset or "").split())
    taken = choices.is_new and name in [dataset.name for dataset in stored]

    def switch(is_new: bool) -> None:
        is_open = st.query_params.get("dataset")
        draft.choose(
            is_new=is_new, dataset=None if is_new else is_open if is_open in real else real[0]
        )

    text.heading("Where to keep them")
    if real:
        kinds = {True: "In a new dataset", False: "In an existing dataset"}
        looks = {"format_func": kinds.get, "horizontal": True, "label_visibility": "collapsed"}
        bound(st.radio, "Where", choices.is_new, switch, options=list(kinds), **looks)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        keep = lambda name: draft.choose(dataset=name)  # noqa: E731
        if choices.is_new:
            bound(st.text_input, "Name of the new dataset", name, keep, max_chars=100, width=320)
        else:
            bound(st.selectbox, "Add to", name, keep, options=real, width=320)
        # Not disabled for a name, which may be mended in the same click.
        if (
            st.button("Confirm and import", type="primary", disabled=not ready)
            and name
            and not taken
        ):
            draft.begin("ask")
            st.rerun()
        st.button("Start over", on_click=picking.close, args=[draft])
    if taken or not name:
        text.answer(
            "There is a dataset of that name." if taken else "It needs a name.", tone="caution"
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
    elif isinstance(result, str):
        picking.close(
            draft,
            ("The import failed, and nothing was stored.", result, "alert"),
        )
        st.rerun()
    elif result.undecided:
        _decide(draft, result)
    elif result.state == "nothing_new":
        picking.close(draft, (result.summary, "", "plain"))
        st.rerun()
    else:
        page = "overview" if draft.choices.is_new else "datasets"
        if not draft.choices.is_new:
            actions.report(wording.Finding(result.summary))
        picking.close(draft)
        links.go(page, dataset=result.dataset.name)


def _ways_back(draft: Draft) -> None:
    with st.container(horizontal=True):
        if draft.files:
            st.button("Back to the columns", on_click=draft.begin, args=[None])
        st.button("Discard the upload", on_click=picking.close, args=[draft])


def _decide(draft: Draft, outcome: Outcome) -> None:
    kinds = outcome.differences["change"]
    text.answer(outcome.summary, "Look at the differences, then decide.", "caution")
    text.facts({kind.capitalize(): f"{count:,}" for kind, count in kinds.value_counts().items()})
    differences.show(outcome.differences, "upload_differences")
    places = (place.container(border=True, height="stretch") for place in st.columns(3))
    if not outcome.can_add:
        with next(places):
            text.say("Adding is not possible, because the batch contradicts stored values.")
            st.button(_BUTTONS["add"], disabled=True)
    for choice, deeds in outcome.choices.items():
        with next(places):
            text.say(f"This {deeds}.")
            changes = kinds.isin(corrections.MAKES[choice]).any()
            st.button(
                _BUTTONS[choice] if changes else "Keep these tenders as they are",
                type="secondary" if choice == "replace" else "primary",
                on_click=draft.begin,
                args=[choice, outcome.digest],
            )
    text.hint("The batch's new tenders are added either way, and it can be undone later.")
    _ways_back(draft)
