"""Where the product's own files and the user's data live, and how a file is written."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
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
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """A private file that appears whole or not at all, so that no reader meets half of one."""
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=path.name, suffix=".part")
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def refuse_overwriting(target: str | Path, *sources: object) -> None:
    files = [Path(one) for one in sources if isinstance(one, str | Path) and Path(one).is_file()]
    if Path(target).exists() and any(map(Path(target).samefile, files)):
        raise InputError(f"{target} is being read. Write to another file.")
