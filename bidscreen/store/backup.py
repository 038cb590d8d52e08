"""The whole workspace as one zip file. Results are left out: they can be computed again."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from bidscreen import access, paths
from bidscreen.errors import InputError
from bidscreen.store import database, datasets, documents, scratch, tables, workspace
from bidscreen.store.database import Damaged
from bidscreen.store.datasets import Dataset
from bidscreen.text import wording

CONTENTS = "contents.json"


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
    with scratch.naming_lock():
        found = health()
        problems = list(map(str, found.problems))
        empty = not (found.sound or documents.everything())
        if empty and not problems and out.exists():
            problems.append(f"The workspace {paths.workspace()} is empty.")
        target = out.with_stem(f"{out.stem}-partial") if problems else out
        if not (empty and problems):
            with scratch.folder(target), paths.whole_file(target) as file:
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
        **documents.everything(),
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
