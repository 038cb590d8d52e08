"""The queue as a table that leads to each tender."""

from dataclasses import replace

import pandas as pd

from bidscreen.bids.schema import FIELDS
from bidscreen.triage.queue import Queue
from bidscreen.ui import links, tables

_DOWNLOADED = ("date", "buyer", "region", "category", "procedure", "currency")


def show(queue: Queue, key: str) -> None:
    """A column that says the same in every row leaves its room to the others."""
    columns = {
        "tender_id": tables.words("Tender"),
        "lot": tables.words("Lot"),
        "signal": tables.words("Flags"),
        "date": tables.day("Date"),
        "buyer": tables.words("Buyer", 70),
        "winner": tables.words("Winner", 70),
        "value": tables.decimal("Price", 0 if queue.column("value").median() >= 1000 else 2),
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
        download="tenders",
        labels=labels,
        rows=10,
        completed=lambda rows: replace(queue, numbers=rows.index.to_numpy()).table(),
    )


def _constant(column: pd.Series) -> bool:
    return column.empty or bool((column == column.iloc[0]).all())
