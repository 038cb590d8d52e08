"""A dataset's register of firms. It is personal data, so one that goes must leave nothing."""

import shutil
import uuid
from collections.abc import Callable

import pandas as pd

from bidscreen import access
from bidscreen.bids.schema import REGISTER
from bidscreen.store import database, replay, tables
from bidscreen.store.database import Connection
from bidscreen.store.datasets import Dataset

_TABLES = ("register", "register_source")


def source(connection: Connection) -> list[str]:
    """The register's file and an id of its own, or nothing if there is no register."""
    return [*next(iter(connection.execute("SELECT file, id FROM register_source").fetchall()), ())]


def rows(connection: Connection) -> pd.DataFrame:
    return replay.fetch(connection, "FROM register").astype(REGISTER)


def put(dataset: Dataset, register: pd.DataFrame, origin: str) -> list[str]:
    """In the place of any earlier one. Returns its `source`."""
    access.require("import")
    named = [origin, uuid.uuid4().hex]

    def insert(connection: Connection) -> None:
        connection.register("arriving", replay.as_arrow(register))
        connection.execute("INSERT INTO register BY NAME FROM arriving")
        connection.execute("INSERT INTO register_source VALUES (?, ?)", named)
        connection.execute("UPDATE state SET revision = uuid()")

    with dataset.locked():
        with dataset.connect() as connection:
            if not (earlier := source(connection)):
                insert(connection)
        if earlier:
            _rewrite(dataset, insert)
    access.log("imported", f"a register of {len(register):,} rows into “{dataset.name}”")
    return named


def remove(dataset: Dataset) -> bool:
    """Whether there was one."""
    access.require("import")
    with dataset.locked():
        with dataset.connect() as connection:
            if not source(connection):
                return False
        _rewrite(dataset, lambda fresh: fresh.execute("UPDATE state SET revision = uuid()"))
    access.log("deleted", f"the register of “{dataset.name}”")
    return True


def _rewrite(dataset: Dataset, finish: Callable[[Connection], object]) -> None:
    """Deleted rows would stay in DuckDB's free pages, so all else moves to a new file."""
    # Among the results, so that what a killed attempt leaves goes with the next.
    results = dataset.folder / "results"
    shutil.rmtree(results, ignore_errors=True)
    with dataset.connect() as connection:
        # A log of the old file must never be replayed on the new one.
        connection.execute("COMMIT; CHECKPOINT; BEGIN")
    fresh = database.private_folder(results / "rewritten") / dataset.file.name
    with database.connect(fresh, tables.DATASET) as connection:
        quoted = str(dataset.file).replace("'", "''")
        connection.execute(f"ATTACH '{quoted}' AS earlier (TYPE duckdb, READ_ONLY)")
        for name in tables.DATASET.tables.keys() - _TABLES:
            connection.execute(f"INSERT INTO {name} BY NAME FROM earlier.{name}")
        finish(connection)
        connection.execute("COMMIT; DETACH earlier; CHECKPOINT; BEGIN")
    fresh.replace(dataset.file)
    shutil.rmtree(results, ignore_errors=True)
