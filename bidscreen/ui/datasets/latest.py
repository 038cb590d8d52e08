"""What is new since the latest batch."""

import streamlit as st

from bidscreen.report import documents
from bidscreen.ui import background, elements, links, queue_table, shell, tables, text
from bidscreen.ui.datasets import differences
from bidscreen.workflows import whats_new
from bidscreen.workflows.screened import ScreenedDataset
from bidscreen.workflows.snapshots import Snapshot

_IN_SIGHT, _LEADS_IN_SIGHT = 3, 5


def show(view: ScreenedDataset) -> None:
    if not background.screenings_ready(view):
        return
    latest = whats_new.batch_to_compare(view.dataset)
    before = shell.view_of(view.dataset, latest) if latest else None
    if before and not background.screenings_ready(before):
        return
    earlier = Snapshot.of(before) if before else None
    found = whats_new.since(earlier, lambda: before.leads if before else [], view)
    first, rest = found.movements[:_IN_SIGHT], found.movements[_IN_SIGHT:]
    text.answer(found.headline, "\n".join(first), more="\n".join(rest))
    for case, queue in found.in_cases.items():
        text.heading(case)
        queue_table.show(queue, f"in_{case.partition(',')[0]}")
    if found.flagged:
        text.heading("Flagged in this batch")
        queue_table.show(found.flagged, "new_tenders")
    if len(found.changes):
        text.heading("Corrections")
        differences.show(found.changes, "latest_changes")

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
    if background.leads_ready(view) and (before is None or background.leads_ready(before)):
        leads = found.leads() or [documents.NO_LEADS]
        text.bullets(leads[:_LEADS_IN_SIGHT])
        if more := leads[_LEADS_IN_SIGHT:]:
            with st.expander(f"{len(more):,} more"):
                text.bullets(more)
        elements.report_button("digest", lambda: documents.on_batch(found))
