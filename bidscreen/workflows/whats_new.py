"""What the latest batch changed: which of its tenders are flagged, and how the estimates moved."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
import pandas as pd

from bidscreen import parallel
from bidscreen.analyses.leakage import LeakageResult
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.progress import Progress, silent
from bidscreen.store import contents, corrections
from bidscreen.store.datasets import Dataset
from bidscreen.text import wording
from bidscreen.triage.leads import Lead
from bidscreen.triage.queue import Queue
from bidscreen.workflows import digest, screened
from bidscreen.workflows.screened import ScreenedDataset
from bidscreen.workflows.screened_market import Screened

_MOST_NAMED = 5


@dataclass(frozen=True, eq=False)
class Before:
    """The little that is compared of the dataset without its latest batch."""

    flags: pd.DataFrame
    figures: dict[str, str]
    leads: Callable[[], list[Lead]]

    @classmethod
    def of(cls, view: Screened) -> Self:
        return cls(digest.flags_of(view.queue), _figures(view), lambda: view.leads)


@dataclass(frozen=True, eq=False)
class WhatsNew:
    """`flagged` holds the new and the corrected tenders that are flagged.

    `in_cases` and `reflagged` are from `digest`.
    """

    before: Before | None
    now: ScreenedDataset
    headline: str
    movements: list[str]
    flagged: Queue
    changes: pd.DataFrame
    in_cases: dict[str, Queue]
    reflagged: pd.DataFrame

    def leads(self) -> list[str]:
        """Apart from the rest, since it takes the search for groups, before and after."""
        return list(digest.of_leads(self.before.leads() if self.before else [], self.now.leads))

    @property
    def lines(self) -> list[str]:
        named = [
            f"  {wording.tender_name(row.tender_id, row.lot)}: {row.reason}"
            for row in self.flagged[:_MOST_NAMED].table().itertuples()
        ]
        return [self.headline, *named, *self.movements]


def batch_to_compare(dataset: Dataset) -> int | None:
    """The latest batch, unless it is the only one."""
    *earlier, latest = contents.standing_batches(dataset)
    return latest if earlier else None


def since(before: Before | None, now: ScreenedDataset) -> WhatsNew:
    *earlier_batches, batch = contents.standing_batches(now.dataset)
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
        for name, figure in _figures(now).items()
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
        before, now, headline, movements, flagged.in_order(), changes, in_cases, reflagged
    )


def _some(tenders: Queue) -> str:
    return f"{len(tenders):,}" if len(tenders) else "none"


def _figures(data: Screened) -> dict[str, str]:
    return {"Leak share": _share(data.leakage)} | {
        f"Tenders flagged for {screening.indicator.subject}": f"{screening.flagged.sum():,}"
        for screening in data.screenings
        if screening.flagged.any() or (screening.indicator.score and screening.tested.any())
    }


def _share(result: LeakageResult) -> str:
    if result.verdict == "untestable":
        return "could not be tested"
    share, low, high = map(wording.percent, (result.leak_share, result.ci_low, result.ci_high))
    return f"{share} ({low} to {high}, {result.verdict.replace('_', ' ')})"


def after_import(dataset: Dataset, progress: Progress = silent) -> WhatsNew:
    """Screen the dataset, which also leaves the results ready for the dashboard."""
    progress(0, "Loading the bids")

    def without(batch: int | None) -> ScreenedDataset:
        return replace(screened.of_dataset(dataset, batch), progress=progress)

    def before(batch: int | None) -> Before | None:
        """The earlier dataset is let go, or a large one would be in memory twice."""
        if batch is None:
            return None
        return replace(Before.of(without(batch)), leads=cache(lambda: without(batch).leads))

    with parallel.meanwhile(before, batch_to_compare(dataset)) as earlier:
        now = without(None)
    return since(earlier.result(), now)
