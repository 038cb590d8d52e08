"""The batches of a dataset: what the latest brought, what each changed, and the rows left out."""

from urllib.parse import urljoin

import pandas as pd
import streamlit as st

from bidscreen.intake import listings
from bidscreen.report import documents
from bidscreen.store import batches, contents, left_out
from bidscreen.store.datasets import Dataset
from bidscreen.text import wording
from bidscreen.text.wording import Finding
from bidscreen.ui import actions, background, elements, kept, links, reviewing, shell, tables, text
from bidscreen.ui.actions import Done
from bidscreen.workflows import whats_new
from bidscreen.workflows.screened_dataset import ScreenedDataset
from bidscreen.workflows.whats_new import Snapshot

_HISTORY = {
    "batch": tables.whole("Batch"),
    "added_at": tables.moment("Added (UTC)"),
    "files": tables.words("Files"),
    "rows_read": tables.whole("Rows read"),
    "unreadable": tables.whole("Unreadable"),
    "tenders_added": tables.whole("New tenders"),
    "bids_added": tables.whole("Bids added"),
    "bids_changed": tables.whole("Changed"),
    "bids_removed": tables.whole("Removed"),
    "undone_at": tables.moment("Undone (UTC)"),
}
LEFT_OUT_LABELS = {
    "file": "File",
    "outcome": "Outcome",
    "tender_id": "Tender",
    "lot": "Lot",
    "bidder": "Bidder",
}
_SHOWN = {
    "file": tables.words("File"),
    "row": tables.whole("Row"),
    "reason": tables.words("Why it was left out"),
    "text": tables.words("Its text, or tender | lot | bidder | price"),
}
_IN_SIGHT = 5
_DIFFERENCE_LABELS = {
    "tender_id": "Tender",
    "lot": "Lot",
    "bidder": "Bidder",
    "change": "Difference",
    "field": "Column",
    "stored": "Before",
    "new": "In the batch",
}


def show_batches(dataset: Dataset) -> None:
    # Read first, so that it is never newer than the batches that are shown.
    revision = contents.revision(dataset)
    history = contents.history(dataset).set_index("batch", drop=False)
    unreadable = left_out.rows(dataset).groupby("batch")["unreadable"].sum()
    tables.show(history.assign(unreadable=unreadable), _HISTORY, "history")
    names = history["files"].where(~history["undone"], history["files"] + " (undone)")
    number = kept.choice(
        st.selectbox,
        "Batch",
        "batch",
        history.index.tolist(),
        format_func=lambda number: f"{number}: {names[number]}",
        width=420,
    )
    _offer_reversal(dataset, revision, history.loc[number])
    hashes = contents.sources(dataset).query(f"batch == {number}").dropna()
    text.bullets(
        [
            *history["notes"][number],
            *(f"SHA-256 of {one.file}: {one.sha256}" for one in hashes.itertuples()),
        ]
    )
    if len(changes := contents.changes(dataset, number)):
        text.heading("What it changed in stored tenders")
        show_differences(changes, "batch_changes")


def _offer_reversal(dataset: Dataset, revision: str, batch: pd.Series) -> None:
    number = int(batch["batch"])
    named = f"batch {number} ({batch['files']})"
    if not batch["undone"]:
        verb, reverse = "undo", batches.undo
        question = (
            f"“{dataset.name}” will be as if {named} had never been imported. It can be redone."
        )
    elif batch["redoable"]:
        verb, reverse = "redo", batches.redo
        question = f"“{dataset.name}” will be as if {named} had never been undone."
    else:
        text.hint("An earlier version undid this batch and did not keep it. Import its file again.")
        return
    actions.confirmed(
        f"{verb.capitalize()} this batch",
        question,
        f"Yes, {verb} it",
        (dataset.id, revision, number),
        lambda: Done(Finding(reverse(dataset, number).summary)),
    )


def show_left_out(dataset: Dataset) -> None:
    market, rows = shell.view_of(dataset).market, left_out.rows(dataset)
    text.answer(
        f"Of {wording.count(len(market.bids) + len(market.excluded), 'stored bid')}, "
        f"{len(market.bids):,} count and {len(market.excluded):,} are left out.",
        left_out.described(rows),
    )
    if len(market.excluded) or len(rows):
        tables.show(
            listings.left_out(rows, market),
            _SHOWN,
            "left_out",
            download="left-out",
            labels=LEFT_OUT_LABELS,
        )


def show_latest(view: ScreenedDataset) -> None:
    if not background.screenings_ready(view):
        return
    latest = whats_new.batch_to_compare(view.dataset)
    before = shell.view_of(view.dataset, latest) if latest else None
    if before and not background.screenings_ready(before):
        return
    earlier = Snapshot.of(before) if before else None
    found = whats_new.since(earlier, lambda: before, view)
    first, rest = found.movements[:_IN_SIGHT], found.movements[_IN_SIGHT:]
    text.answer(found.headline, "\n".join(first), more="\n".join(rest))
    of_cases = st.container()
    if found.flagged:
        text.heading("Flagged in this batch")
        reviewing.show_queue(found.flagged, "new_tenders")
    if len(found.changes):
        text.heading("Corrections")
        show_differences(found.changes, "latest_changes")

    if len(found.reflagged):
        text.heading("Earlier tenders whose flags changed")
        columns = {name: tables.words(label) for name, label in documents.CHANGE_LABELS.items()}
        tables.show(
            found.reflagged,
            columns,
            "reflagged",
            link=links.to_tender,
            download="changed-flags",
        )
    text.heading("Leads")
    ready = background.leads_ready(view) and (before is None or background.leads_ready(before))
    with of_cases:
        for case in found.in_cases(verdicts=ready):
            links.heading(case.name, "cases", "Open the case", case=case.number)
            text.bullets(case.told)
            if case.new:
                reviewing.show_queue(case.new, f"in_case_{case.number}")
    if ready:
        dashboard = urljoin(st.context.url or "", ".")
        text.bullets(found.leads() or [documents.NO_LEADS])
        elements.report_button("digest", lambda: documents.on_batch(found, dashboard))


def show_differences(differences: pd.DataFrame, key: str) -> None:
    columns = {name: tables.words(label) for name, label in _DIFFERENCE_LABELS.items()}
    tables.show(differences, columns, key, download="differences", rows=10)
