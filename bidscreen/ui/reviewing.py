"""Setting the status of many tenders of the review list at once."""

from functools import partial

import streamlit as st

from bidscreen.errors import InputError
from bidscreen.store import reviews
from bidscreen.store.datasets import Dataset
from bidscreen.text import wording
from bidscreen.triage.queue import Queue
from bidscreen.ui import actions, text

_MOST_OFFERED = 500


def many(dataset: Dataset, listed: Queue) -> None:
    first = listed[:_MOST_OFFERED].rows
    names = dict(
        zip(first.index, map(wording.tender_name, first["tender_id"], first["lot"]), strict=True)
    )
    turn = st.session_state.setdefault("reviews_saved", 0)
    key = f"many_{dataset.id}_{turn}"

    def save(everything: bool) -> actions.Done:
        status, reason = st.session_state[f"{key}_status"], st.session_state[f"{key}_why"].strip()
        rows = listed.rows if everything else listed.rows.loc[st.session_state[key]]
        if rows.empty or not reason:
            raise InputError("Choose the tenders, and give the reason.")
        reviews.record_all(dataset, rows, status, reason)
        st.session_state["reviews_saved"] = turn + 1
        return actions.Done(
            wording.Finding(f"Saved as {status}: {wording.count(len(rows), 'tender')}.")
        )

    with st.form(f"{key}_form", border=False):
        st.multiselect("Tenders", names, format_func=names.__getitem__, key=key)
        st.selectbox(
            "New status", reviews.STATUSES, 2, str.capitalize, key=f"{key}_status", width=200
        )
        st.text_area("The reason, noted on each", key=f"{key}_why")
        text.hint("Earlier statuses and notes stay in each tender's history.")
        with st.container(horizontal=True):
            for label, everything in (
                ("Save for the chosen", False),
                (f"Save for all {len(listed):,} listed", True),
            ):
                st.form_submit_button(
                    label, on_click=actions.once, args=(key, partial(save, everything))
                )
