"""Short locked connections to the store's files, their upgrade, and what their failures mean."""

import hashlib
import queue
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import duckdb
from filelock import FileLock

from bidscreen.errors import InputError
from bidscreen.store.tables import FORMAT_VERSION, FileKind, TableSchema

Connection = duckdb.DuckDBPyConnection

OFFLINE = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
# DuckDB gives a file that is cut off and a disk that is full the same type of error.
_DAMAGE = re.compile(
    "not a valid DuckDB|read enough bytes|corrupt|checksum|serializ|replaying WAL", re.IGNORECASE
)
_OF_DISK = (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException)
_BRIEF_SECONDS = 0.5
_engine_of: dict[Path, Connection] = {}
_idle_engines: queue.SimpleQueue[Connection] = queue.SimpleQueue()


class Damaged(InputError):
    """A stored file is missing, cut off or garbled."""


def private_folder(path: Path) -> Path:
    if not path.parent.exists():
        private_folder(path.parent)
    path.mkdir(mode=0o700, exist_ok=True)
    return path


def lock(path: Path) -> FileLock:
    """DuckDB refuses a second process outright. Waiting on this lock makes it a queue.

    A thread that holds it may take it again.
    """
    return FileLock(path.with_suffix(".lock"), mode=0o600, is_singleton=True)


@contextmanager
def connect(path: Path, kind: FileKind, if_damaged: str = "") -> Iterator[Connection]:
    """One transaction: committed when the block ends, and undone if anything stops it."""
    with lock(path):
        try:
            with _attached(path) as engine, engine.cursor() as database:
                path.chmod(0o600)
                database.execute("USE stored_file; SET enable_progress_bar = false")
                _upgrade(database, kind)
                database.begin()
                yield database
                database.commit()
        except duckdb.Error as error:
            if _is_damage(error):
                raise Damaged(if_damaged or f"{path} is damaged.") from error
            if isinstance(error, _OF_DISK):
                raise InputError(
                    "The workspace could not be read or written. Is the disk full, or has another "
                    f"program opened the file? ({error})"
                ) from error
            raise


@contextmanager
def _attached(path: Path) -> Iterator[Connection]:
    """Starting DuckDB takes ten times as long as opening a file, so an idle engine is used again.

    The caller holds the file's lock, so a file that is open here is open in this thread.
    """
    if path in _engine_of:
        yield _engine_of[path]
        return
    try:
        engine = _idle_engines.get_nowait()
    except queue.Empty:
        # A larger write buffer takes more memory, and is no faster.
        engine = duckdb.connect(config={**OFFLINE, "write_buffer_row_group_count": 1})
    _engine_of[path], reusable = engine, False
    start = time.monotonic()
    try:
        quoted = str(path).replace("'", "''")
        engine.execute(f"SET temp_directory = '{quoted}.tmp'")
        engine.execute(f"ATTACH '{quoted}' AS stored_file (TYPE duckdb)")
        yield engine
        # After large work it is closed, which frees its memory and removes its temporary files.
        if time.monotonic() - start < _BRIEF_SECONDS and not Path(f"{path}.tmp").exists():
            # Its checkpoint may fail, and the next use then replays the write-ahead log.
            with suppress(duckdb.Error):
                engine.execute("DETACH stored_file; SELECT 'still sound'")
                reusable = True
    finally:
        del _engine_of[path]
        if reusable:
            _idle_engines.put(engine)
        else:
            engine.close()


def _is_damage(error: duckdb.Error) -> bool:
    # Errors about a query may quote users' text, which can hold any word.
    of_query = isinstance(error, duckdb.ProgrammingError | duckdb.DataError | duckdb.IntegrityError)
    return not of_query and bool(_DAMAGE.search(str(error)))


def digest(database: Connection, kind: FileKind) -> str:
    """Equal for equal contents. It reads every value, so it also meets any damage."""
    sums = []
    for name, table in kind.tables.items():
        columns = ", ".join(f'"{column}"' for column in table.columns if column != "revision")
        sums.append(database.execute(f"SELECT sum(hash(hash({columns}))) FROM {name}").fetchall())
    return hashlib.sha256(repr(sums).encode()).hexdigest()


def set_aside(path: Path) -> None:
    """Make room for a sound file. The damaged one stays beside it, in case it can be salvaged."""
    stamp = f"damaged-{now():%Y%m%d-%H%M%S}"
    for file in (path.with_name(f"{path.name}.wal"), path):
        if file.exists():
            file.replace(file.with_name(f"{file.name}.{stamp}"))


def put(database: Connection, table: str, **row: object) -> None:
    """Add a row, or overwrite these columns of the one with the same key."""
    columns, places = ", ".join(f'"{name}"' for name in row), ", ".join("?" for _ in row)
    database.execute(
        f"INSERT OR REPLACE INTO {table} ({columns}) VALUES ({places})", [*row.values()]
    )


def has_rows(database: Connection, source: str) -> bool:
    return bool(database.execute(f"SELECT 1 FROM {source} LIMIT 1").fetchall())


def now() -> datetime:
    """In UTC, as the store keeps it."""
    return datetime.now(UTC).replace(tzinfo=None)


def checked_name(name: str, what: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= 100:
        raise InputError(f"A {what} needs a name of 1 to 100 characters.")
    return name


def refuse_newer(version: int, what: str) -> None:
    if version > FORMAT_VERSION:
        raise InputError(
            f"{what} was written by a newer bidscreen (format {version}; this one reads up to "
            f"{FORMAT_VERSION}).",
            "Upgrade bidscreen to open it. Nothing was changed.",
        )


def _upgrade(database: Connection, kind: FileKind) -> None:
    """Bring a new or older file up to the declared tables. It runs under the file's lock and in one
    transaction, so a file whose upgrade is killed is left as it was."""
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


def _complete(database: Connection, name: str, table: TableSchema) -> None:
    columns = {column: f'"{column}" {sql}' for column, sql in table.columns.items()}
    key = [f"PRIMARY KEY ({', '.join(table.key)})"] if table.key else []
    database.execute(f"CREATE TABLE IF NOT EXISTS {name} ({', '.join([*columns.values(), *key])})")
    present = database.table(name).columns
    for column, declaration in columns.items():
        if column not in present:
            database.execute(f"ALTER TABLE {name} ADD COLUMN {declaration}")
