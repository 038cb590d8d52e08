"""The queue as a table, and setting statuses and notes on its tenders, singly or many at once."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec
import numpy as np
import pandas as pd
import streamlit as st

from bidscreen.bids.schema import FIELDS, TENDER_KEY
from bidscreen.errors import InputError
from bidscreen.store import reviews
from bidscreen.store.datasets import Dataset
from bidscreen.store.reviews import STATUSES
from bidscreen.text import wording
from bidscreen.text.wording import Finding
from bidscreen.triage.queue import Queue
from bidscreen.ui import forms, kept, links, tables, text
from bidscreen.ui.actions import Done
from bidscreen.workflows.screened_dataset import ScreenedDataset

_DOWNLOADED = ("date", "buyer", "region", "category", "procedure", "currency")
_CHOSEN = "chosen"
_DECIDED = ("cleared", "referred")


def show_queue(queue: Queue, key: str, ticks: bool = False) -> None:
    """A column that says the same in every row leaves its room to the others."""
    columns = {
        "tender_id": tables.words("Tender"),
        "lot": tables.words("Lot"),
        "signal": tables.words("Flags"),
        "date": tables.day("Date"),
        "buyer": tables.words("Buyer", 70),
        "winners": tables.words("Winner", 70),
        "value": tables.money("Price", 0 if queue.column("value").median() >= 1000 else 2),
        "currency": tables.words("Currency"),
        "status": tables.words("Status"),
        "reason": tables.below("Main reason"),
        "note": tables.below("Note"),
    }
    labels = tables.labels_of(columns) | {name: FIELDS[name].label for name in _DOWNLOADED}
    labels |= {"n_bids": "Valid bids"} | {one.name: one.score for one in queue.scored}
    hidden = {
        "buyer": len(queue) > 1 and _constant(queue.column("buyer")),
        "currency": _constant(queue.column("currency").dropna()),
        "status": not queue.column("reviewed").any(),
    }
    tables.show(
        pd.DataFrame(index=queue.numbers),
        {name: column for name, column in columns.items() if not hidden.get(name)},
        key,
        link=links.to_tender,
        tick=_tick if ticks else None,
        download="tenders",
        labels=labels,
        rows=10,
        completed=lambda rows: replace(queue, numbers=rows.index.to_numpy()).table(),
        by={**queue.whole, "signal": np.bitwise_count(queue.whole["flag_set"])},
    )


def _tick(row: Any) -> str:
    name = wording.tender_name(row["tender_id"], row["lot"])
    return kept.tick(_CHOSEN, json.dumps([row["tender_id"], row["lot"]]), f"Choose {name}")


def chosen(view: ScreenedDataset) -> pd.DataFrame:
    """The ticked rows of the queue. They are in the URL, and so outlast a search or a filter."""
    keys = []
    for token in st.query_params.get_all(_CHOSEN):
        with suppress(msgspec.MsgspecError):
            keys.append(msgspec.json.decode(token, type=tuple[str, str]))
    numbers = view.market.numbers_of(pd.DataFrame(keys, columns=TENDER_KEY))
    return view.queue.whole.take(sorted(set(numbers) - {-1}))


def _constant(column: pd.Series) -> bool:
    return column.empty or bool((column == column.iloc[0]).all())


def review_one(dataset: Dataset, tender_id: str, lot: str) -> None:
    """The form, and below it the tender's history."""
    status, note = reviews.of_tender(dataset, tender_id, lot)

    def save(changed: dict[str, Any]) -> Done:
        if not changed:
            return Done(Finding("Nothing was changed."))
        before, _ = reviews.of_tender(dataset, tender_id, lot)
        reviews.record(dataset, tender_id, lot, changed.get("status"), changed.get("note"))
        return saved(f"Saved as {changed.get('status', before)}.", status, before)

    with forms.form("review", dataset.id, tender_id, lot) as form:
        text.heading("Your review")
        looks: dict[str, Any] = {"format_func": str.capitalize, "horizontal": True}
        form.choice(st.radio, "Status", "status", STATUSES, status, **looks)
        form.text(st.text_area, "Note", "note", note)
        form.button("Save review", save, type="primary")
    for review in reviews.history(dataset, tender_id, lot).fillna({"note": ""}).itertuples():
        with st.container(gap=None):
            text.hint(f"{review.changed_at:%Y-%m-%d %H:%M} UTC · {review.author} · {review.status}")
            text.say(review.note)


def saved(headline: str, shown: str, stored: str) -> Done:
    """With a warning if the status that the page showed was no longer the stored one."""
    if shown == stored:
        return Done(Finding(headline))
    detail = f"While this page was open, the status was set to “{stored}”. See the history."
    return Done(Finding(headline, detail, "caution"))


def review_many(view: ScreenedDataset, listed: Queue, ticked: pd.DataFrame) -> None:

    def save(rows: pd.DataFrame, changed: dict[str, Any]) -> Done:
        if rows.empty or not changed.get("reason"):
            raise InputError("Tick the tenders on their rows, and give the reason.")
        status = changed.get("status")
        spared = _DECIDED if status and not changed.get("decided") else ()
        wanted = rows[~rows["status"].isin(set(spared) - {status})]
        count = reviews.record_all(view.dataset, wanted, status, changed["reason"])
        left = {
            "Left alone, as already cleared or referred": len(rows) - len(wanted),
            "Left alone, as the status changed while this page was open": len(wanted) - count,
        }
        detail = " ".join(f"{why}: {wording.count(n, 'tender')}." for why, n in left.items() if n)
        if not count:
            raise InputError(f"Nothing was saved. {detail}")
        done = f"Saved as {status}" if status else "Noted, with no change of status"
        headline = f"{done}: {wording.count(count, 'tender')}."
        return Done(Finding(headline, detail, "caution" if detail else "plain"), clears=_CHOSEN)

    names = wording.listing(map(wording.tender_name, ticked["tender_id"], ticked["lot"]), most=20)
    text.say(f"Chosen: {names}." if names else "To choose tenders, tick their rows.")
    with forms.form("many reviews", view.dataset.id, border=False) as form:
        looks: dict[str, Any] = {"format_func": str.capitalize, "width": 240}
        form.choice(
            st.selectbox, "New status", "status", STATUSES, placeholder="No change", **looks
        )
        form.checkbox("Change the status of cleared and referred tenders too", "decided")
        form.text(st.text_area, "The reason, noted on each", "reason")
        text.hint("Earlier statuses and notes stay in each tender's history.")
        with st.container(horizontal=True):
            form.button("Save for the chosen", partial(save, ticked))
            form.button(f"Save for all {len(listed):,} listed", lambda new: save(listed.rows, new))
