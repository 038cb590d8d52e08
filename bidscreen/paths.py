"""Where the product's own files and the user's data live."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent
# A wheel carries app.py, pages/ and data/ inside the package; a checkout has them beside it.
SITE = PACKAGE / "site" if (PACKAGE / "site").is_dir() else PACKAGE.parent
BUNDLED = SITE / "data" / "bundled"


def workspace() -> Path:
    """The folder of the user's data. It may not exist yet."""
    chosen = os.environ.get("BIDSCREEN_WORKSPACE")
    return Path(chosen or platformdirs.user_data_dir("bidscreen", False)).expanduser().absolute()
