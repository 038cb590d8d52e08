"""Where the product's own files and the user's data live, and how a file is written."""

import glob
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

import platformdirs

from bidscreen.errors import InputError

PACKAGE = Path(__file__).resolve().parent
# A wheel carries app.py, pages/ and data/ inside the package; a checkout has them beside it.
SITE = PACKAGE / "site" if (PACKAGE / "site").is_dir() else PACKAGE.parent
BUNDLED = SITE / "data" / "bundled"


def workspace() -> Path:
    """The folder of the user's data. It may not exist yet."""
    chosen = os.environ.get("BIDSCREEN_WORKSPACE")
    return Path(chosen or platformdirs.user_data_dir("bidscreen", False)).expanduser().absolute()


@contextmanager
def whole_file(path: Path, flush: bool = True) -> Iterator[IO[bytes]]:
    """A private file that appears whole or not at all, and is on the disk when the block ends.

    What can be computed again need not wait for the disk, and does without `flush`.
    """
    if path.exists() and not path.is_file():
        # A pipe or a device cannot be replaced.
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    draft = target.with_name(f"{_draft_stem(target)}{uuid.uuid4().hex[:8]}.part")
    try:
        with open(draft, "x+b", opener=partial(os.open, mode=0o600)) as file:
            yield file
            if flush:
                file.flush()
                os.fsync(file.fileno())
        with suppress(OSError):
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(draft)):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)
    if flush:
        _flush_folder(target.parent)


def write_whole(path: Path, content: bytes) -> None:
    with whole_file(path) as file:
        file.write(content)


def remove_drafts(path: Path) -> None:
    """Those that a killed writer of this file left."""
    for draft in path.parent.glob(f"{glob.escape(_draft_stem(path))}????????.part"):
        draft.unlink(missing_ok=True)


def _draft_stem(path: Path) -> str:
    return f".{path.name[:60]}."


def _flush_folder(folder: Path) -> None:
    """So that the new name outlasts a power cut. Windows cannot open a folder, and need not."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def refuse_overwriting(target: str | Path, *sources: object) -> None:
    files = [Path(one) for one in sources if isinstance(one, str | Path) and Path(one).is_file()]
    if Path(target).exists() and any(map(Path(target).samefile, files)):
        raise InputError(f"{target} is being read.", "Write to another file.")
