"""The whole workspace as one zip file, and bringing back what such a file holds.

Results are left out, since they can be computed again. Nothing sound is ever overwritten.
"""

import json
import shutil
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, Literal

from bidscreen import access, paths
from bidscreen.errors import InputError
from bidscreen.store import database, datasets, tables, workspace
from bidscreen.store.database import Damaged
from bidscreen.store.datasets import Dataset
from bidscreen.store.workspace import LAYOUTS, MODELS, DocumentKind
from bidscreen.text import wording

CONTENTS = "contents.json"
State = Literal["missing", "damaged here", "differs", "unchanged", "damaged in the backup"]
Source = Path | IO[bytes]

_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError)
_STATES: dict[State, str] = {
    "missing": "is not in the workspace",
    "damaged here": "is damaged in the workspace, and the backup can take its place",
    "differs": "differs from the one in the workspace, and would be added beside it",
    "unchanged": "is already there, unchanged",
    "damaged in the backup": "is damaged in the backup, and cannot be restored",
}


@dataclass(frozen=True)
class Health:
    """`problems` has an error for each thing that is damaged or missing."""

    sound: tuple[Dataset, ...]
    problems: tuple[Damaged, ...]


def health() -> Health:
    """Read the whole workspace through."""
    sound, problems = [], []
    for dataset in datasets.list_all():
        try:
            dataset.digest()
        except Damaged as error:
            problems.append(Damaged(error.cause, error.remedy))
        else:
            sound.append(dataset)
    if loss := workspace.loss():
        problems.append(Damaged(loss, "Without one, accept the loss.", "“verify --accept-loss”"))
    return Health(tuple(sound), tuple(problems))


def verify(accept_loss: bool = False) -> list[str]:
    """The datasets' names, unless anything is damaged."""
    if accept_loss:
        datasets.list_all()
        workspace.forget_loss()
    found = health()
    if found.problems:
        raise Damaged("\n".join(map(str, found.problems)))
    return [dataset.name for dataset in found.sound]


def save(out: Path) -> list[str]:
    """Returns the datasets' names. With any damage, `out` is left alone: it may be the last good
    backup. What is sound then goes into a file beside it."""
    access.require("back up")
    with workspace.naming_lock():
        found = health()
        problems = list(map(str, found.problems))
        empty = not (found.sound or MODELS.names() or LAYOUTS.names())
        if empty and not problems and out.exists():
            problems.append(f"The workspace {paths.workspace()} is empty.")
        target = out.with_stem(f"{out.stem}-partial") if problems else out
        if not (empty and problems):
            with workspace.scratch_folder(target), paths.whole_file(target) as file:
                write(file, found.sound)
    if problems:
        rest = [] if empty else [f"All that is sound is saved in {target}."]
        raise Damaged("\n".join([*problems, f"{out} was not written.", *rest]))
    return [dataset.name for dataset in found.sound]


def write(file: IO[bytes], sound: tuple[Dataset, ...]) -> None:
    """Write the backup, and read it back."""
    access.require("back up")
    contents = {
        "datasets": [{"name": one.name, "simulated": one.simulated} for one in sound],
        **{kind.kind: kind.all() for kind in (MODELS, LAYOUTS)},
    }
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(workspace.FORMAT_FILE, str(tables.FORMAT_VERSION))
        archive.writestr(CONTENTS, json.dumps(contents))
        for number, dataset in enumerate(sound):
            with database.lock(dataset.file):
                # Opening and closing folds in what a killed writer left in the log.
                with dataset.connect() as connection:
                    connection.execute("COMMIT; CHECKPOINT; BEGIN")
                archive.write(dataset.file, f"{number}.duckdb")
    access.log("backed up", wording.listing(f"“{one.name}”" for one in sound))
    if not file.readable():
        # A pipe.
        return
    with zipfile.ZipFile(file) as archive:
        if archive.testzip():
            raise InputError("The backup did not read back as it was written.", "Try another disk.")


@dataclass(frozen=True)
class BackedUpDataset:
    """A dataset in a backup, as it stands to the workspace. `there` is its name in the latter."""

    name: str
    simulated: bool
    state: State
    there: str = ""

    @property
    def restorable(self) -> bool:
        return self.state not in ("unchanged", "damaged in the backup")

    @property
    def words(self) -> str:
        return f"“{self.name}” {_STATES[self.state]}{self.renamed}."

    @property
    def renamed(self) -> str:
        return f" as “{self.there}”" if self.there not in ("", self.name) else ""


@dataclass(frozen=True)
class Restored:
    """`others` counts the models and remembered choices that came back, by kind."""

    entries: tuple[BackedUpDataset, ...]
    others: dict[str, int]

    @property
    def names(self) -> list[str]:
        """Of the datasets that came back."""
        return [entry.there for entry in self.entries if entry.restorable]

    @property
    def complete(self) -> bool:
        return all(entry.state != "damaged in the backup" for entry in self.entries)

    @property
    def summary(self) -> str:
        lines = [_done(entry) for entry in self.entries]
        if counted := [wording.count(number, kind) for kind, number in self.others.items()]:
            lines.append(f"Restored {wording.listing(counted)}.")
        return "\n".join(lines if self.names or counted else [*lines, "Nothing was restored."])


def _done(entry: BackedUpDataset) -> str:
    if entry.state == "damaged here":
        return f"Restored “{entry.name}” in place of the damaged one."
    if entry.state == "differs":
        return f"Restored “{entry.name}”{entry.renamed}, since the one in the workspace differs."
    return f"Restored “{entry.name}”." if entry.restorable else entry.words


def inspect(source: Source) -> list[BackedUpDataset]:
    """What restoring would meet. Nothing is changed."""
    with _opened(source) as (archive, contents):
        return [entry for entry, _ in _unpacked(archive, contents["datasets"], None)]


def restore(source: Source, names: Collection[str] | None = None, others: bool = True) -> Restored:
    """The datasets of these `names`, or all. With `others`, models and remembered choices too."""
    with _opened(source) as (archive, contents):
        listed = contents.pop("datasets")
        held = [one["name"] for one in listed]
        if lacking := [name for name in names or () if name not in held]:
            has = wording.listing(f"“{name}”" for name in held) or "none"
            raise InputError(f"The backup has no dataset “{lacking[0]}”. It has {has}.")
        entries = tuple(_bring_back(*found) for found in _unpacked(archive, listed, names))
        access.log("restored", Restored(entries, {}).summary)
        if not others:
            return Restored(entries, {})
        counts = {kind: _merge(DocumentKind(kind), saved) for kind, saved in contents.items()}
        workspace.forget_loss()
    counts["remembered choice"] = counts.pop(LAYOUTS.kind, 0)
    return Restored(entries, {kind: number for kind, number in counts.items() if number})


@contextmanager
def _opened(source: Source) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    access.require("restore")
    try:
        archive = zipfile.ZipFile(source)
        version = int(archive.read(workspace.FORMAT_FILE))
        newer = version > tables.FORMAT_VERSION
        contents = {} if newer else json.loads(archive.read(CONTENTS))
    except _UNREADABLE as error:
        raise InputError("This is not a bidscreen backup, or it is damaged.") from error
    with archive, workspace.naming_lock():
        database.refuse_newer(version, "This backup")
        yield archive, contents


def _unpacked(
    archive: zipfile.ZipFile, listed: list[dict[str, Any]], names: Collection[str] | None
) -> Iterator[tuple[BackedUpDataset, Path]]:
    """One at a time, each compared with the workspace as it was before."""
    present = _digests()
    for number, one in enumerate(listed):
        if names is None or one["name"] in names:
            with workspace.scratch_folder() as folder:
                digest = _unpack(archive, f"{number}.duckdb", file := folder / "bids.duckdb")
                yield (
                    BackedUpDataset(
                        one["name"], one["simulated"], *_state(one["name"], digest, present)
                    ),
                    file,
                )


def _digests() -> dict[str, str | None]:
    """By name. A damaged dataset has none."""
    found: dict[str, str | None] = {}
    for dataset in datasets.list_all():
        found[dataset.name] = None
        with suppress(Damaged):
            found[dataset.name] = dataset.digest()
    return found


def _unpack(archive: zipfile.ZipFile, member: str, file: Path) -> str | None:
    try:
        with archive.open(member) as packed, paths.whole_file(file) as copy:
            shutil.copyfileobj(packed, copy)
        with database.connect(file, tables.DATASET) as connection:
            connection.execute("UPDATE state SET revision = uuid()")
            return database.digest(connection, tables.DATASET)
    except (Damaged, zipfile.BadZipFile, zlib.error, EOFError, KeyError):
        return None


def _state(name: str, digest: str | None, present: dict[str, str | None]) -> tuple[State, str]:
    if digest is None:
        return "damaged in the backup", ""
    if name in present and present[name] is None:
        return "damaged here", name
    if same := [there for there in (name, *present) if present.get(there) == digest]:
        return "unchanged", same[0]
    return "differs" if name in present else "missing", ""


def _bring_back(entry: BackedUpDataset, file: Path) -> BackedUpDataset:
    if entry.state == "damaged here":
        datasets.replace_file(datasets.get(entry.name), file)
    elif entry.restorable:
        name = _free_name(entry.name, [one.name for one in datasets.list_all()])
        with datasets.drafting(name, entry.simulated) as dataset:
            file.replace(dataset.file)
        return replace(entry, there=name)
    return entry


def _merge(kind: DocumentKind, saved: dict[str, Any]) -> int:
    """A remembered choice that has changed since is the newer one, and stays."""
    present = kind.all()
    before = len(present)
    for name, document in saved.items():
        if name not in present or (kind != LAYOUTS and document not in present.values()):
            present[free := _free_name(name, present)] = document
            kind.put(free, document)
    return len(present) - before


def _free_name(name: str, taken: Collection[str]) -> str:
    copies = (f"{name[:80]} (restored {number})" for number in range(1, len(taken) + 1))
    return next(free for free in (name, *copies) if free not in taken)
