"""The workspace folder: its format, its catalogue with named documents, and its scratch folder."""

import json
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from bidscreen import access, paths
from bidscreen.store import database, tables
from bidscreen.store.database import Connection, Damaged, checked_name, put

FORMAT_FILE = "format-version"
# Each dataset's folder has one, so that a lost catalogue does not take the names with it.
LABEL = "label.json"
# In the folder of a dataset that is on its way in or out.
DRAFT = "draft"
_CATALOGUE = "catalogue.duckdb"
_LOSS = "catalogue-lost"
_ABOUT_LOSS = (
    "The workspace's catalogue was {}. The list of datasets has been rebuilt, and their bids "
    "and review notes are not affected. Trained models and remembered choices are lost, unless "
    "you restore a backup."
)
_found_sound: set[tuple[Path, int, int]] = set()
_TARGET = "target"


def exists() -> bool:
    return any((paths.workspace() / name).exists() for name in (FORMAT_FILE, _CATALOGUE))


def root() -> Path:
    """The workspace, made if need be, and closed to other users.

    An older one is marked with this format before any of its files is upgraded, so that an
    older bidscreen never meets a table that it does not know.
    """
    folder = paths.workspace()
    marker = folder / FORMAT_FILE
    written = marker.read_bytes().strip() if marker.exists() else b""
    # Each file carries its format too, so a garbled marker can simply be written again.
    version = int(written) if written.isdigit() else 0
    database.refuse_newer(version, f"The workspace {folder}")
    database.private_folder(folder).chmod(0o700)
    if version < tables.FORMAT_VERSION:
        with database.lock(folder / _CATALOGUE):
            if not exists():
                _list_folders(folder)
            paths.write_whole(marker, f"{tables.FORMAT_VERSION}\n".encode())
    return folder


@contextmanager
def catalogue() -> Iterator[Connection]:
    access.require("open a dataset")
    path = root() / _CATALOGUE
    with database.lock(path):
        if fault := _fault(path):
            paths.write_whole(path.with_name(_LOSS), fault.encode())
            database.set_aside(path)
            _list_folders(path.parent)
            logging.getLogger("bidscreen").warning(loss())
        with database.connect(path, tables.CATALOGUE) as connection:
            yield connection


def _fault(path: Path) -> str:
    """The file is read through once each time that it has changed."""
    if not path.exists():
        return "missing"
    stat = path.stat()
    if (state := (path, stat.st_mtime_ns, stat.st_size)) not in _found_sound:
        try:
            with database.connect(path, tables.CATALOGUE) as connection:
                database.digest(connection, tables.CATALOGUE)
        except Damaged:
            return "damaged"
        _found_sound.add(state)
    return ""


def _list_folders(folder: Path) -> None:
    """A new catalogue, whole or not at all, of whatever datasets lie in the workspace."""
    fresh = folder / "catalogue.new"
    for leftover in folder.glob(f"{fresh.name}*"):
        leftover.unlink()
    with database.connect(fresh, tables.CATALOGUE) as connection:
        for file in folder.glob("datasets/*/bids.duckdb"):
            if not file.with_name(DRAFT).exists():
                database.put(connection, "datasets", id=file.parent.name, **_label(file.parent))
    fresh.replace(folder / _CATALOGUE)


def _label(folder: Path) -> dict[str, object]:
    try:
        return json.loads((folder / LABEL).read_bytes())
    except (OSError, ValueError):
        return {"name": f"Recovered {folder.name[:8]}", "simulated": False}


def loss() -> str:
    """What was lost with the catalogue, until a backup is restored or the loss is accepted."""
    note = paths.workspace() / _LOSS
    return _ABOUT_LOSS.format(note.read_text()) if note.exists() else ""


def forget_loss() -> None:
    access.require("restore")
    (paths.workspace() / _LOSS).unlink(missing_ok=True)


@dataclass(frozen=True)
class DocumentKind:
    """JSON documents by name: trained models, or remembered ways to read a file.

    Reading never creates a workspace.
    """

    kind: str

    def names(self) -> list[str]:
        rows = self._query("SELECT name FROM documents WHERE kind = ? ORDER BY 1")
        return [name for (name,) in rows]

    def all(self) -> dict[str, Any]:
        rows = self._query("SELECT name, body FROM documents WHERE kind = ?")
        return {name: json.loads(body) for name, body in rows}

    def get(self, name: str) -> Any | None:
        found = self._query("SELECT body FROM documents WHERE kind = ? AND name = ?", name)
        return json.loads(found[0][0]) if found else None

    def put(self, name: str, document: object) -> None:
        access.require("investigate")
        name = checked_name(name, self.kind)
        with catalogue() as database:
            put(database, "documents", kind=self.kind, name=name, body=json.dumps(document))

    def delete(self, name: str) -> None:
        access.require("delete")
        self._query("DELETE FROM documents WHERE kind = ? AND name = ?", name)

    def _query(self, sql: str, *values: str) -> list[tuple[Any, ...]]:
        if not exists():
            return []
        with catalogue() as database:
            return database.execute(sql, [self.kind, *values]).fetchall()


MODELS = DocumentKind("model")
LAYOUTS = DocumentKind("layout")


def naming_lock() -> FileLock:
    """Held while datasets come, go or change names, and while the scratch folder is in use."""
    return database.lock(root() / "names")


@contextmanager
def scratch_folder(target: Path | None = None) -> Iterator[Path]:
    """For the copies of a backup or a restore. What a killed one leaves is swept up later, and so
    are the partial files of `target`, which lies outside the workspace."""
    with naming_lock():
        sweep_scratch()
        made = database.private_folder(paths.workspace() / "scratch")
        if target:
            paths.write_whole(made / _TARGET, bytes(target.resolve()))
        try:
            yield made
        finally:
            sweep_scratch()


def sweep_scratch_if_idle() -> None:
    """Cheap where there is nothing to do, and never waits."""
    if _leftovers() and not (lock := naming_lock()).is_locked:
        with suppress(Timeout), lock.acquire(blocking=False):
            sweep_scratch()


def _leftovers() -> set[Path]:
    # Release 0.1.0 unpacked into folders of random names.
    unpacked = paths.workspace().glob("tmp????????/0.duckdb")
    return {*paths.workspace().glob("scratch"), *(file.parent for file in unpacked)}


def sweep_scratch() -> None:
    """Under the naming lock."""
    for leftover in _leftovers():
        with suppress(OSError):
            paths.remove_drafts(Path(os.fsdecode((leftover / _TARGET).read_bytes())))
        shutil.rmtree(leftover, ignore_errors=True)
