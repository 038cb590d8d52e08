"""Choosing files, and the upload that the address of the page names."""

import re
from typing import NoReturn

import pandas as pd
import streamlit as st

from bidscreen.bids.schema import FIELDS, REQUIRED, SENDER
from bidscreen.errors import InputError, for_a_page
from bidscreen.intake import listings, registers
from bidscreen.store import datasets
from bidscreen.text.wording import Finding
from bidscreen.ui import actions, streamlit_internals, tables, text
from bidscreen.workflows import uploads
from bidscreen.workflows.uploads import Draft


def current() -> Draft | None:
    uploads.keep_sweeping()
    token = st.query_params.get("upload")
    draft = uploads.with_token(token) if token else None
    if draft:
        _keep_alive(draft)
    elif token:
        del st.query_params["upload"]
        text.hint("That upload has ended or expired. If it was imported, it is under Datasets.")
    return draft


@st.fragment(run_every=60)
def _keep_alive(draft: Draft) -> None:
    draft.keep_alive()


def close(draft: Draft) -> None:
    """Remove the copies, and return to the choice of files."""
    draft.discard()
    st.query_params.pop("upload", None)
    for memory in ("upload_tables", "upload_reading"):
        st.session_state.pop(memory, None)


def end(draft: Draft, finding: Finding) -> NoReturn:
    actions.report(finding)
    close(draft)
    st.rerun()


def first_step(of_register: bool) -> None:
    if of_register:
        text.answer("Choose the register of firms, as one file.", registers.ABOUT)
        uploader(None, "CSV, Excel, Parquet, Stata, HTML or JSON")
        return
    text.answer(
        "Choose the files as your procurement system exports them.",
        "A tender number and a price per bid are enough. You will see how everything was "
        "understood before it is stored, and nothing leaves this machine.",
    )
    uploader(None, "CSV, Excel, Parquet, Stata, HTML, JSON, eForms XML, or a zip of them")
    text.hint(
        "Several files make one batch: more bids, or times and tender details to join to them. "
        "A register of firms' owners and contacts comes by itself, after the bids. "
        "For a file over 1 GB, use the command “bidscreen import”."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        text.heading("What a file can hold")
        st.html('<span class="bs-hint">A blank template:</span>', width="content")
        headers = {name: name for name in listings.TEMPLATE}
        tables.downloads(pd.DataFrame(columns=list(headers)), "bids-template", headers)
    _fields()


def uploader(draft: Draft | None, label: str) -> None:
    # A new key each time empties the box.
    round_ = st.session_state.setdefault("upload_round", 0)
    files = st.file_uploader(label, accept_multiple_files=True, key=f"upload_files_{round_}")
    if not files:
        return
    st.session_state["upload_round"] += 1
    try:
        if draft is None:
            draft = uploads.create()
            # “Add a batch” names its dataset.
            if datasets.with_id(wanted := st.query_params.get("to")):
                draft.send_to(wanted)
        for file in files:
            draft.add(file.name, file)
    except (InputError, OSError) as error:
        actions.report(Finding("Not all files could be taken in.", for_a_page(error), "alert"))
    streamlit_internals.forget_uploads(files)
    if draft and draft.files:
        st.query_params["upload"] = draft.folder.name
    elif draft:
        close(draft)
    st.rerun()


def offer_removal(draft: Draft, problem: str) -> None:
    """The file that the `problem` names comes first."""
    files = sorted(
        draft.files, key=lambda file: not re.search(rf"(^|\s){re.escape(file.name)}", problem)
    )
    if len(files) < 2:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = f"upload_remove_{hash(tuple(files))}"
        file = st.selectbox(
            "A file to go on without", files, format_func=lambda one: one.name, key=key, width=480
        )
        st.button(
            "Take it out", key=f"{key}_{file.parent.name}", on_click=draft.remove, args=[file]
        )


def _fields() -> None:
    needed = dict.fromkeys(REQUIRED, "Everything") | {
        "bidder": "Groups of firms",
        "submitted_at": "Bid leakage",
        "region": "The map",
        **dict.fromkeys(SENDER, "Links between firms"),
        "collusive": "Training a model",
    }
    listed = pd.DataFrame(
        [(field.label, field.meaning, needed.get(name)) for name, field in FIELDS.items()],
        columns=["Column", "Meaning", "Needed for"],
    )
    tables.show(listed, {name: tables.words(name) for name in listed}, "fields", rows=len(listed))
