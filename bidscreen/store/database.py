"""The workspace folder, its format version, and short locked connections to its files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
from filelock import FileLock

from bidscreen import paths
from bidscreen.errors import InputError

# Raise this with any change to the tables, and migrate older workspaces in `open_workspace`.
FORMAT_VERSION = 1
FORMAT_FILE = "format-version"
CATALOGUE = "catalogue.duckdb"

Connection = duckdb.DuckDBPyConnection

_CATALOGUE_TABLES = """
    CREATE TABLE IF NOT EXISTS datasets (id TEXT PRIMARY KEY, name TEXT, simulated BOOLEAN);
    CREATE TABLE IF NOT EXISTS documents (
        kind TEXT, name TEXT, body TEXT, PRIMARY KEY (kind, name)
    );
"""
_OFFLINE = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}


def check_format(text: str, what: str) -> None:
    if not text.strip().isdecimal() or int(text) > FORMAT_VERSION:
        raise InputError(
            f"{what} was written by a newer bidscreen (format {text.strip()[:20]}; this one reads "
            f"up to {FORMAT_VERSION}). Upgrade bidscreen to open it. Nothing was changed."
        )


def workspace_exists() -> bool:
    return (paths.workspace() / FORMAT_FILE).exists()


def open_workspace() -> Path:
    """The workspace, made if need be, and closed to other users."""
    root = paths.workspace()
    if workspace_exists():
        check_format((root / FORMAT_FILE).read_text(), f"The workspace {root}")
    private_folder(root).chmod(0o700)
    if not workspace_exists():
        with lock(root / CATALOGUE):
            with connect(root / CATALOGUE) as database:
                database.execute(_CATALOGUE_TABLES)
            draft = root / f"{FORMAT_FILE}.part"
            draft.touch(0o600)
            draft.write_text(f"{FORMAT_VERSION}\n")
            draft.replace(root / FORMAT_FILE)
    return root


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
def connect(path: Path) -> Iterator[Connection]:
    """One transaction: committed when the block ends, and undone if anything stops it."""
    with lock(path):
        try:
            with duckdb.connect(path, config=dict(_OFFLINE)) as database:
                path.chmod(0o600)
                database.execute("SET enable_progress_bar = false; BEGIN")
                yield database
                database.commit()
        except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
            raise InputError(
                f"The workspace could not be read or written. Is the disk full? ({error})"
            ) from error


@contextmanager
def catalogue() -> Iterator[Connection]:
    with connect(open_workspace() / CATALOGUE) as database:
        yield database


def checked_name(name: str, what: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= 100:
        raise InputError(f"A {what} needs a name of 1 to 100 characters.")
    return name
