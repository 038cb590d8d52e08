"""Bringing a database file, new or of an older format, up to the tables that are declared.

It happens when the file is opened, under its lock and in one transaction. So whoever comes
first does it, and a file whose upgrade is killed is left as it was.
"""

import hashlib

import duckdb

from bidscreen.errors import InputError
from bidscreen.store.tables import FORMAT_VERSION, FileKind, Table

Connection = duckdb.DuckDBPyConnection


def refuse_newer(version: int, what: str) -> None:
    if version > FORMAT_VERSION:
        raise InputError(
            f"{what} was written by a newer bidscreen (format {version}; this one reads up to "
            f"{FORMAT_VERSION}).",
            "Upgrade bidscreen to open it. Nothing was changed.",
        )


def upgrade(database: Connection, kind: FileKind) -> None:
    digest = hashlib.sha256(repr(kind.tables).encode()).hexdigest()
    version, stored_digest = _stamp(database)
    if (version, stored_digest) == (FORMAT_VERSION, digest):
        return
    refuse_newer(version, "A file of the workspace")
    database.begin()
    for name, table in kind.tables.items():
        _complete(database, name, table)
    for number in range(version + 1, FORMAT_VERSION + 1):
        if step := kind.steps.get(number):
            database.execute(step)
    database.execute(
        "CREATE OR REPLACE TABLE format AS SELECT ? AS version, ? AS digest",
        [FORMAT_VERSION, digest],
    )
    database.commit()


def _stamp(database: Connection) -> tuple[int, str]:
    try:
        return database.execute("SELECT version, digest FROM format").fetchall()[0]
    except duckdb.CatalogException:
        # Format 1 left no stamp. A new file has none either, and no rows for a step to touch.
        return 1, ""


def _complete(database: Connection, name: str, table: Table) -> None:
    columns = {column: f'"{column}" {sql}' for column, sql in table.columns.items()}
    key = [f"PRIMARY KEY ({', '.join(table.key)})"] if table.key else []
    database.execute(f"CREATE TABLE IF NOT EXISTS {name} ({', '.join([*columns.values(), *key])})")
    present = database.table(name).columns
    for column, declaration in columns.items():
        if column not in present:
            database.execute(f"ALTER TABLE {name} ADD COLUMN {declaration}")
