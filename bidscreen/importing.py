"""Reading bids to screen them, or to keep them in a dataset."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from bidscreen import intake, tasks
from bidscreen.intake import ReadOptions
from bidscreen.market import prepare
from bidscreen.progress import Progress, silent
from bidscreen.store import batches, contents, datasets

Origin = str | Path | pd.DataFrame


def open_source(
    source: Origin, options: ReadOptions = ReadOptions(), progress: Progress = silent
) -> tasks.Source:
    if isinstance(source, pd.DataFrame) or Path(source).is_file():
        name = "table" if isinstance(source, pd.DataFrame) else Path(source).name
        return tasks.Source(name, prepare(bids_of(source, options)))
    dataset = datasets.get(str(source))
    return tasks.Source(dataset.name, contents.market(dataset), dataset)


def bids_of(source: Origin, options: ReadOptions = ReadOptions()) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return intake.read(source, options).bids
    if Path(source).is_file():
        return intake.read([Path(source)], options).bids
    return contents.bids(datasets.get(str(source)))


def import_files(
    source: Origin | Sequence[str | Path],
    dataset: str,
    options: ReadOptions = ReadOptions(),
    on_change: batches.OnChange = "ask",
    progress: Progress = silent,
) -> batches.Outcome:
    origins = [source] if isinstance(source, Origin) else source
    bids = pd.concat(bids_of(origin, options) for origin in origins)
    return batches.add(dataset, tasks.batch_of(bids, "file"), on_change)
