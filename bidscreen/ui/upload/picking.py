"""Choosing files, and the upload that the address of the page names."""

import pandas as pd
import streamlit as st

from bidscreen.bids.schema import FIELDS, REQUIRED
from bidscreen.errors import InputError, for_a_page
from bidscreen.intake import listings
from bidscreen.ui import tables, text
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


def close(draft: Draft, message: tuple[str, str, text.Tone] | None = None) -> None:
    """Remove the copies, and return to the choice of files."""
    draft.discard()
    st.query_params.pop("upload", None)
    for memory in ("upload_tables", "upload_reading"):
        st.session_state.pop(memory, None)
    if message:
        st.session_state["upload_message"] = message


def first_step() -> None:
    if message := st.session_state.pop("upload_message", None):
        text.answer(*message)
    else:
        text.answer(
            "Choose the files as your procurement system exports them.",
            "A tender number and a price per bid are enough. You will see how everything was "
            "understood before it is stored, and nothing leaves this machine.",
        )
    uploader(None, "CSV, Excel, Parquet or Open Contracting JSON")
    text.hint(
        "Several files make one batch: more bids, or times and tender details to join to them. "
        "For a file over 1 GB, use the command “bidscreen import”."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        text.heading("What a file can hold")
        st.html('<span class="bs-hint">A blank template:</span>', width="content")
        headers = {name: name for name in listings.TEMPLATE}
        tables.downloads(pd.DataFrame(columns=list(headers)), "bids-template", headers)
    _fields()


def uploader(draft: Draft | None, label: str) -> None:
    # A new key each time lets Streamlit drop its own copy from memory.
    round_ = st.session_state.setdefault("upload_round", 0)
    files = st.file_uploader(label, accept_multiple_files=True, key=f"upload_files_{round_}")
    if not files:
        return
    st.session_state["upload_round"] += 1
    try:
        draft = draft or uploads.create()
        for file in files:
            draft.add(file.name, file)
        st.query_params["upload"] = draft.folder.name
    except (InputError, OSError) as error:
        st.session_state["upload_message"] = (
            "The files could not be taken in.",
            for_a_page(error),
            "alert",
        )
        if draft:
            close(draft)
    st.rerun()


def _fields() -> None:
    needed = dict.fromkeys(REQUIRED, "Everything") | {
        "bidder": "Groups of firms",
        "submitted_at": "Bid leakage",
        "region": "The map",
        "collusive": "Training a model",
    }
    listed = pd.DataFrame(
        [(field.label, field.meaning, needed.get(name)) for name, field in FIELDS.items()],
        columns=["Column", "Meaning", "Needed for"],
    )
    tables.show(listed, {name: tables.words(name) for name in listed}, "fields", rows=len(listed))
