"""Reading what a dataset holds, and keeping the results that are computed from it."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import pandas as pd

from bidscreen.bids.market import Market, prepare
from bidscreen.bids.register import Register, resolve
from bidscreen.store import clocks, codec, registers, replay, settings
from bidscreen.store.database import private_folder
from bidscreen.store.datasets import Dataset
from bidscreen.store.tables import AS_READ, SOURCES

Value = TypeVar("Value")


def revision(dataset: Dataset) -> str:
    """Changes whenever the bids, the merged spellings or the register do."""
    with dataset.connect() as database:
        return database.execute("SELECT revision FROM state").fetchall()[0][0]


def time_zone(dataset: Dataset) -> str | None:
    with dataset.connect() as database:
        return clocks.stored_zone(database)


def bids(dataset: Dataset) -> pd.DataFrame:
    """Every stored bid, with names as they were read, and the `batch` of its `file` and `row`."""
    with dataset.connect() as database:
        return replay.read_bids(database)


@dataclass(frozen=True)
class MarketInputs:
    """All that a market is made from. As a key, it finds the earlier results again after an undo.

    `added_at` tells apart two batches of one number, as there are once an older backup is restored.
    """

    batches: list[int]
    added_at: list[datetime]
    merged: dict[str, str]
    time_zone: str | None
    register: list[str]


def market_inputs(dataset: Dataset, without_batch: int | None = None) -> MarketInputs:
    standing = "SELECT batch, added_at FROM batches WHERE undone_at IS NULL ORDER BY batch"
    with dataset.connect() as database:
        added = {n: at for n, at in database.execute(standing).fetchall() if n != without_batch}
        merged, zone = settings.read_merges(database), clocks.stored_zone(database)
        return MarketInputs(
            list(added), list(added.values()), merged, zone, registers.source(database)
        )


def market(dataset: Dataset, without_batch: int | None = None) -> Market:
    """The dataset ready for analysis, or as it would be without one of its batches."""
    with dataset.connect() as database:
        made_from = market_inputs(dataset, without_batch)
        path = result_folder(dataset, made_from) / "market"
        known = register_of(
            dataset,
            made_from.register,
            lambda: resolve(registers.rows(database), made_from.register[0]),
        )
        if codec.intact(path):
            return replace(codec.load(path), register=known)
        if without_batch is not None:
            earlier = replay.rebuild(database, without_batch, leave_out=True)
            database.execute(f"CREATE TEMP TABLE earlier AS {earlier}")
        table = replay.read_compact(database, "bids" if without_batch is None else "earlier")
    prepared = prepare(table, made_from.merged, register=known)
    store_result(dataset, path, replace(prepared, register=None))
    return prepared


def register_of(
    dataset: Dataset, source: list[str], work_out: Callable[[], Register]
) -> Register | None:
    """It is stored under the dataset's lock, and so never after the register was removed."""
    if not source:
        return None
    with dataset.connect() as database:
        if source != registers.source(database):
            return None
        return stored_result(dataset, result_folder(dataset, source) / "register", work_out)


def history(dataset: Dataset) -> pd.DataFrame:
    """A row per batch, newest first, undone ones too."""
    listing = """
        SELECT * REPLACE (array_to_string(files, ', ') AS files), undone_at IS NOT NULL AS undone,
            batch IN (SELECT batch FROM undone) AS redoable
        FROM batches ORDER BY batch DESC
    """
    with dataset.connect() as database:
        return database.execute(listing).df()


def sources(dataset: Dataset) -> pd.DataFrame:
    """A row per `batch` and `file`, with its `sha256`: blank for typed bids and in format 1."""
    with dataset.connect() as database:
        return database.execute(f"FROM {SOURCES} ORDER BY batch").df().astype({"sha256": "str"})


def changes(dataset: Dataset, batch: int) -> pd.DataFrame:
    """What the batch did to known tenders when it was imported."""
    listing = "SELECT * EXCLUDE (batch) FROM changes WHERE batch = ? ORDER BY rowid"
    with dataset.connect() as database:
        return database.execute(listing, [batch]).df().astype("str")


def holds_any(dataset: Dataset, tender_ids: list[str]) -> bool:
    query = "SELECT 1 FROM bids WHERE tender_id IN (SELECT unnest(?::TEXT[])) LIMIT 1"
    with dataset.connect() as database:
        return bool(database.execute(query, [tender_ids]).fetchall())


def tenders_first_seen(dataset: Dataset, batch: int) -> pd.DataFrame:
    """The `tender_id` and `lot` of the tenders that this batch brought."""
    first_seen = f"""
        SELECT DISTINCT tender_id, lot FROM (FROM {AS_READ} WHERE batch = $1)
        ANTI JOIN (FROM {AS_READ} WHERE batch < $1) USING (tender_id, lot)
    """
    with dataset.connect() as database:
        return database.execute(first_seen, [batch]).df()


def result_folder(dataset: Dataset, *inputs: object) -> Path:
    """The place for whatever follows from these inputs under this version of the code."""
    return dataset.folder / "results" / codec.key(*inputs)


def stored_result(dataset: Dataset, file: Path, compute: Callable[[], Value]) -> Value:
    """What the file holds. Where it is missing or damaged, that is computed and stored."""
    try:
        return codec.load(file)
    except Exception as error:
        if not isinstance(error, FileNotFoundError) and codec.intact(file):
            raise
    value = compute()
    store_result(dataset, file, value)
    return value


def store_result(dataset: Dataset, file: Path, value: object) -> None:
    """A dataset that was deleted in the meantime is not brought back."""
    if dataset.file.exists():
        private_folder(file.parent)
        codec.save(value, file)


def prune_results(dataset: Dataset, most: int = 48) -> None:
    """Keep the newest, which show how the estimates moved with a batch."""
    # It runs once a batch is stored, which must not then seem to have failed.
    with suppress(OSError):
        stored = sorted(dataset.folder.glob("results/*"), key=lambda path: -path.stat().st_mtime)
        for path in stored[most:]:
            shutil.rmtree(path, ignore_errors=True)
