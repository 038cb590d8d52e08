"""Reading what a dataset holds."""

from dataclasses import dataclass
from datetime import datetime

import pandas as pd

from bidscreen.bids.market import Market, prepare
from bidscreen.store import aliases, clocks, codec, replay, results
from bidscreen.store.datasets import Dataset
from bidscreen.store.tables import AS_READ, SOURCES


def revision(dataset: Dataset) -> str:
    """Changes whenever the bids or the merged spellings do."""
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
class Makeup:
    """All that a market follows from. What is stored under it is there again after an undo.

    `added_at` tells apart two batches of one number, as there are once an older backup is restored.
    """

    batches: list[int]
    added_at: list[datetime]
    merged: dict[str, str]
    time_zone: str | None


def makeup(dataset: Dataset, without_batch: int | None = None) -> Makeup:
    standing = "SELECT batch, added_at FROM batches WHERE undone_at IS NULL ORDER BY batch"
    with dataset.connect() as database:
        added = {n: at for n, at in database.execute(standing).fetchall() if n != without_batch}
        merged, zone = aliases.read(database), clocks.stored_zone(database)
    return Makeup(list(added), list(added.values()), merged, zone)


def market(dataset: Dataset, without_batch: int | None = None) -> Market:
    """The dataset ready for analysis, or as it would be without one of its batches."""
    with dataset.connect() as database:
        made_from = makeup(dataset, without_batch)
        path = results.folder(dataset, made_from) / "market"
        if codec.intact(path):
            return codec.load(path)
        if without_batch is not None:
            earlier = replay.rebuild(database, without_batch, leave_out=True)
            database.execute(f"CREATE TEMP TABLE earlier AS {earlier}")
        table = replay.read_compact(database, "bids" if without_batch is None else "earlier")
    prepared = prepare(table, made_from.merged)
    results.keep(dataset, path, prepared)
    return prepared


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
