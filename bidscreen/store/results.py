"""Where computed results are kept. All of them can be computed again."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from bidscreen.store import codec
from bidscreen.store.database import private_folder
from bidscreen.store.datasets import Dataset

Value = TypeVar("Value")


def folder(dataset: Dataset, *inputs: object) -> Path:
    """The place for whatever follows from these inputs under this version of the code."""
    return dataset.folder / "results" / codec.key(*inputs)


def kept(dataset: Dataset, file: Path, compute: Callable[[], Value]) -> Value:
    """What the file holds. Where it is missing or damaged, that is computed and stored."""
    if codec.intact(file):
        return codec.load(file)
    value = compute()
    keep(dataset, file, value)
    return value


def keep(dataset: Dataset, file: Path, value: object) -> None:
    """A dataset that was deleted in the meantime is not brought back."""
    if dataset.file.exists():
        private_folder(file.parent)
        codec.save(value, file)


def prune(dataset: Dataset, most: int = 48) -> None:
    """Keep the newest, which show how the estimates moved with a batch."""
    # It runs once a batch is stored, which must not then seem to have failed.
    with suppress(OSError):
        stored = sorted(dataset.folder.glob("results/*"), key=lambda path: -path.stat().st_mtime)
        for path in stored[most:]:
            shutil.rmtree(path, ignore_errors=True)
