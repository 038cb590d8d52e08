"""What the latest batch changed: which of its tenders are flagged, and how the estimates moved."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from bidscreen.bids.schema import TENDER_KEY
from bidscreen.progress import Progress, silent
from bidscreen.store import contents, corrections
from bidscreen.store.datasets import Dataset
from bidscreen.text import wording
from bidscreen.triage.leads import Lead
from bidscreen.triage.queue import Queue
from bidscreen.workflows import digest, screened, snapshots
from bidscreen.workflows.screened import ScreenedDataset
from bidscreen.workflows.snapshots import Snapshot

_MOST_NAMED = 5


@dataclass(frozen=True, eq=False)
class WhatsNew:
    """`flagged` holds the new and the corrected tenders that are flagged.

    `in_cases` and `reflagged` are from `digest`.
    """

    earlier_leads: Callable[[], list[Lead]]
    now: ScreenedDataset
    headline: str
    movements: list[str]
    flagged: Queue
    changes: pd.DataFrame
    in_cases: dict[str, Queue]
    reflagged: pd.DataFrame

    def leads(self) -> list[str]:
        """Apart from the rest, since it takes the search for groups, before and after."""
        return list(digest.of_leads(self.earlier_leads(), self.now.leads))

    @property
    def lines(self) -> list[str]:
        named = [
            f"  {wording.tender_name(row.tender_id, row.lot)}: {row.reason}"
            for row in self.flagged[:_MOST_NAMED].table().itertuples()
        ]
        return [self.headline, *named, *self.movements]


def batch_to_compare(dataset: Dataset) -> int | None:
    """The latest batch, unless it is the only one."""
    *earlier, latest = contents.makeup(dataset).batches
    return latest if earlier else None


def since(
    before: Snapshot | None, earlier_leads: Callable[[], list[Lead]], now: ScreenedDataset
) -> WhatsNew:
    *earlier_batches, batch = contents.makeup(now.dataset).batches
    changes, new = contents.changes(now.dataset, batch), now.queue
    if earlier_batches:
        new = new.numbered(now.market.numbers_of(contents.tenders_first_seen(now.dataset, batch)))
    corrected = changes[TENDER_KEY].drop_duplicates()
    flagged = now.queue[now.queue.column("flagged")]
    of_new = flagged.numbered(new.numbers)
    of_corrected = flagged.numbered(now.market.numbers_of(corrected))
    said = []
    if len(new):
        said.append(
            f"brought {wording.count(len(new), 'new tender')}, with {_some(of_new)} flagged"
        )
    if len(corrected):
        stored = wording.count(len(corrected), "stored tender")
        said.append(f"corrected {stored}, with {_some(of_corrected)} flagged now")
    headline = f"The latest batch {', and '.join(said) or 'brought no new tenders'}."
    flagged = flagged.numbered(np.concatenate([of_new.numbers, of_corrected.numbers]))
    earlier = before.figures if before else {}
    movements = [
        f"{name}: {figure}." + (f" Before the batch: {earlier[name]}." if name in earlier else "")
        for name, figure in snapshots.figures_of(now).items()
    ]
    if len(changes):
        movements.insert(0, f"In tenders that were stored, it {corrections.deeds(changes)}.")
    reflagged = digest.of_flags(before.flags, now) if before else pd.DataFrame(columns=["change"])
    if len(reflagged):
        counts = reflagged["change"].value_counts(sort=False).items()
        told = wording.listing(f"{count:,} {change.lower()}" for change, count in counts)
        movements.append(f"Earlier tenders: {told}.")
    in_cases = digest.of_cases(now, new, batch)
    movements += [
        f"{case}: {wording.count(len(own), 'new tender')}." for case, own in in_cases.items()
    ]
    return WhatsNew(
        earlier_leads, now, headline, movements, flagged.in_order(), changes, in_cases, reflagged
    )


def _some(tenders: Queue) -> str:
    return f"{len(tenders):,}" if len(tenders) else "none"


def after_import(dataset: Dataset, progress: Progress = silent) -> WhatsNew:
    """Screen the dataset, which also leaves the results ready for the dashboard."""
    progress(0, "Loading the bids")

    def without(batch: int | None) -> ScreenedDataset:
        return replace(screened.of_dataset(dataset, batch), progress=progress)

    latest, now = batch_to_compare(dataset), cache(lambda: without(None))
    before = snapshots.kept(dataset, latest, lambda: without(latest)) if latest else None
    # For the next batch.
    snapshots.kept(dataset, None, now)
    return since(before, cache(lambda: without(latest).leads if latest else []), now())
