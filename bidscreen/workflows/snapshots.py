"""The little of a screening that the next batch is compared with.

It is stored, so that a large dataset need not be in memory twice.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from bidscreen.analyses.leakage import LeakageResult
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.store import codec, contents, results
from bidscreen.store.datasets import Dataset
from bidscreen.text import wording
from bidscreen.triage.queue import Queue
from bidscreen.workflows import choices
from bidscreen.workflows.screened_market import Screened


@dataclass(frozen=True, eq=False)
class Snapshot:
    """`flags` is from `flags_of`, and `figures` from `figures_of`."""

    flags: pd.DataFrame
    figures: dict[str, str]

    @classmethod
    def of(cls, view: Screened) -> Self:
        return cls(flags_of(view.queue), figures_of(view))


def kept(dataset: Dataset, without_batch: int | None, view: Callable[[], Screened]) -> Snapshot:
    """`view` opens the dataset without that batch, and is not called if the snapshot is there."""
    revision, file = contents.revision(dataset), _file(dataset, without_batch)
    if codec.intact(file):
        return codec.load(file)
    snapshot = Snapshot.of(view())
    # Somebody else may have changed the bids or the settings in the meantime.
    if (contents.revision(dataset), _file(dataset, without_batch)) == (revision, file):
        results.keep(dataset, file, snapshot)
    return snapshot


def _file(dataset: Dataset, without_batch: int | None) -> Path:
    made_from = contents.makeup(dataset, without_batch)
    return results.folder(dataset, made_from, choices.in_force(dataset)) / "snapshot"


def flags_of(queue: Queue) -> pd.DataFrame:
    columns = {name: queue.column(name) for name in (*TENDER_KEY, "flag_set", "signs")}
    return pd.DataFrame(columns | {"signal": queue.signals})


def figures_of(view: Screened) -> dict[str, str]:
    return {"Leak share": _share(view.leakage)} | {
        f"Tenders flagged for {screening.indicator.subject}": f"{screening.flagged.sum():,}"
        for screening in view.screenings
        if screening.flagged.any() or (screening.indicator.score and screening.tested.any())
    }


def _share(result: LeakageResult) -> str:
    if result.verdict == "untestable":
        return "could not be tested"
    share, low, high = map(wording.percent, (result.leak_share, result.ci_low, result.ci_high))
    return f"{share} ({low} to {high}, {result.verdict.replace('_', ' ')})"
