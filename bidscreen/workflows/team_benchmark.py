"""What a team's managers are measured against.

It is kept ready in memory. So a check never waits for an import: it goes by the data as it was,
until the new batch has been screened.
"""

import json
import sys
import threading
import time
from dataclasses import replace

from bidscreen import access, paths
from bidscreen.errors import InputError
from bidscreen.jobs import Job
from bidscreen.store import contents, datasets
from bidscreen.store.datasets import Dataset
from bidscreen.workflows import choices, screened_dataset
from bidscreen.workflows.checking import Benchmark, default_dataset
from bidscreen.workflows.screened_dataset import ScreenedDataset

_POLL_SECONDS = 1
_RETRY_SECONDS = 60
_ready: Benchmark | None = None


def current() -> Benchmark | None:
    """None while there is none to judge by."""
    access.require("check")
    return _ready


def keep_ready(name: str | None) -> None:
    threading.Thread(target=_follow, args=[name], daemon=True).start()


def _follow(name: str | None) -> None:
    global _ready
    seen, retry_at = None, float("inf")
    while True:
        if (times := _modification_times()) != seen or time.monotonic() > retry_at:
            seen, retry_at = times, float("inf")
            try:
                refresh(name)
            except Exception as error:
                # An import in the meantime also makes it fail, and the next round mends that.
                if _modification_times() == seen:
                    _ready, retry_at = None, time.monotonic() + _RETRY_SECONDS
                    print(f"Managers get no light until this is mended: {error}", file=sys.stderr)
        time.sleep(_POLL_SECONDS)


def _modification_times() -> list[object]:
    """Unlike a query, this takes no lock."""
    root = paths.workspace()
    try:
        files = sorted([*root.glob("*.duckdb"), *root.glob("datasets/*/*.duckdb")])
        return [(file, file.stat().st_mtime_ns) for file in files]
    except OSError:
        return []


def refresh(name: str | None) -> None:
    global _ready
    with access.as_the_server():
        real = (one for one in datasets.list_all() if not one.simulated)
        dataset = _named(name) if name else default_dataset(_opened) or next(real, None)
        _ready = Benchmark.of(_screened(dataset) if dataset else None)


def _named(name: str) -> Dataset:
    """The team's file may still have the old name of a dataset that was renamed."""
    file = paths.workspace() / "team-dataset.json"
    if dataset := datasets.named(name):
        paths.write_whole(file, json.dumps({name: dataset.id}).encode())
        return dataset
    earlier = json.loads(file.read_bytes()).get(name) if file.exists() else None
    return {one.id: one for one in datasets.list_all()}.get(earlier or "") or datasets.get(name)


def _opened(dataset: Dataset) -> ScreenedDataset:
    """A job does the work, so that the server's own process stays free for checks."""
    job = Job(
        contents.result_folder(dataset, contents.revision(dataset), choices.in_force(dataset))
    )
    job.start(screened_dataset.screen, dataset)
    while (status := job.status()).active:
        time.sleep(0.2)
    if status.state != "done":
        raise InputError(f"The screening of “{dataset.name}”: {status.state}. {status.text}")
    return screened_dataset.in_memory(dataset)


def _screened(dataset: Dataset) -> ScreenedDataset | None:
    view = _opened(dataset)
    if view.market.tenders.empty:
        return None
    assert view.screenings and view.groups
    # An analyst who tries other settings must not push these results out.
    return replace(view, latest=dict(view.latest))
