"""Named datasets. Each has a folder and a database of its own, so deleting one leaves nothing."""

import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from bidscreen import access, paths
from bidscreen.errors import InputError
from bidscreen.store import database, tables, workspace
from bidscreen.store.database import Connection, Damaged, checked_name
from bidscreen.store.workspace import DRAFT, LABEL, LAYOUTS, catalogue, naming_lock
from bidscreen.text import wording


@dataclass(frozen=True)
class Dataset:
    id: str
    name: str
    simulated: bool = False

    @property
    def folder(self) -> Path:
        return paths.workspace() / "datasets" / self.id

    @property
    def file(self) -> Path:
        return self.folder / "bids.duckdb"

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        access.require("open a dataset")
        with (
            self.locked(),
            database.connect(self.file, tables.DATASET, self._is("damaged")) as connection,
        ):
            yield connection

    @contextmanager
    def locked(self) -> Iterator[None]:
        """DuckDB would make an empty file in the place of a missing one."""
        if self.folder.exists():
            with database.lock(self.file):
                if self.file.exists():
                    yield
                    return
        if self.id in [one.id for one in list_all()]:
            raise Damaged(self._is("missing"))
        raise InputError(f"The dataset “{self.name}” is no longer in the workspace.")

    def _is(self, fault: str) -> str:
        return (
            f"The file of the dataset “{self.name}” is {fault} ({self.file}). Restore the dataset "
            "from a backup, or delete it and import its files again."
        )

    def digest(self) -> str:
        """Equal for datasets that hold the same. Raises `Damaged` for damage anywhere in it."""
        with self.connect() as connection:
            return database.digest(connection, tables.DATASET)


def list_all() -> list[Dataset]:
    if not workspace.exists():
        return []
    workspace.sweep_scratch_if_idle()
    with catalogue() as connection:
        listing = "SELECT id, name, simulated FROM datasets ORDER BY simulated, lower(name)"
        found = [Dataset(*row) for row in connection.execute(listing).fetchall()]
        for dataset in found:
            if not (dataset.folder / LABEL).exists():
                _label(dataset)
    return found


def _label(dataset: Dataset) -> None:
    """Only a second copy of the name, so a folder that cannot take it stops nothing."""
    label = {"name": dataset.name, "simulated": dataset.simulated}
    with suppress(OSError):
        paths.write_whole(dataset.folder / LABEL, json.dumps(label).encode())


def named(name: str) -> Dataset | None:
    return next((one for one in list_all() if one.name == " ".join(name.split())), None)


def with_id(id: str | None) -> Dataset | None:
    return next((one for one in list_all() if one.id == id), None)


def get(name: str) -> Dataset:
    if dataset := named(name):
        return dataset
    names = wording.listing(f"“{one.name}”" for one in list_all())
    raise InputError(f"There is no dataset “{name}”." + (f" There is {names}." if names else ""))


@contextmanager
def drafting(name: str, simulated: bool = False) -> Iterator[Dataset]:
    """An empty dataset that joins the catalogue only once the block has filled it."""
    dataset = Dataset(uuid.uuid4().hex, checked_name(name, "dataset"), simulated)
    with naming_lock():
        refuse_taken(dataset.name)
        _sweep()
        database.private_folder(dataset.folder)
        (dataset.folder / DRAFT).touch(0o600)
        try:
            with database.connect(dataset.file, tables.DATASET) as connection:
                connection.execute("INSERT INTO state (revision) VALUES (uuid())")
            yield dataset
            with catalogue() as connection:
                database.put(
                    connection, "datasets", id=dataset.id, name=dataset.name, simulated=simulated
                )
        finally:
            _sweep()


def rename(dataset: Dataset, name: str) -> Dataset:
    """Files that went to it under its old name go on to the new one."""
    access.require("import")
    renamed = Dataset(dataset.id, checked_name(name, "dataset"), dataset.simulated)
    with naming_lock():
        if renamed.name != dataset.name:
            refuse_taken(renamed.name)
        with catalogue() as connection:
            connection.execute(
                "UPDATE datasets SET name = ? WHERE id = ?", [renamed.name, dataset.id]
            )
            connection.execute(
                "UPDATE documents SET body = json_merge_patch(body, json_object('dataset', ?)) "
                "WHERE kind = ? AND (body ->> 'dataset') = ?",
                [renamed.name, LAYOUTS.kind, dataset.name],
            )
        _label(renamed)
    access.log("renamed", f"“{dataset.name}” to “{renamed.name}”")
    return renamed


def replace_file(dataset: Dataset, sound: Path) -> None:
    """Put a sound file in the place of a damaged or missing one."""
    database.private_folder(dataset.folder)
    with database.lock(dataset.file):
        database.set_aside(dataset.file)
        sound.replace(dataset.file)


def delete(dataset: Dataset) -> None:
    access.require("delete")
    with naming_lock():
        database.private_folder(dataset.folder)
        with database.lock(dataset.file):
            (dataset.folder / DRAFT).touch(0o600)
            with catalogue() as connection:
                connection.execute("DELETE FROM datasets WHERE id = ?", [dataset.id])
        access.log("deleted", f"the dataset “{dataset.name}”")
        _sweep()
        workspace.sweep_scratch()


def refuse_taken(name: str) -> None:
    if named(name):
        raise InputError(f"There is already a dataset “{name}”.", "Choose another name.")


def _sweep() -> None:
    """Settle what a killed writer left. Only a folder marked as a draft is ever removed."""
    listed = {dataset.id for dataset in list_all()}
    for mark in (paths.workspace() / "datasets").glob(f"*/{DRAFT}"):
        if mark.parent.name in listed:
            mark.unlink()
        else:
            _remove_marked(mark)


def _remove_marked(mark: Path) -> None:
    """Windows keeps a file that is open. The mark goes last, so that a later sweep finishes."""
    for path in set(mark.parent.iterdir()) - {mark}:
        shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            path.unlink()
    if list(mark.parent.iterdir()) == [mark]:
        shutil.rmtree(mark.parent, ignore_errors=True)


def finish_deleting() -> None:
    """Remove what a job still had open when its dataset was deleted."""
    if any(paths.workspace().glob("datasets/*/draft")):
        with naming_lock():
            _sweep()
