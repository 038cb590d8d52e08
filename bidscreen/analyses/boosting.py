"""XGBoost, loaded only when it is needed."""

import sys
from types import ModuleType

from bidscreen.errors import InputError


def load_xgboost() -> ModuleType:
    try:
        import xgboost
    except (OSError, ValueError) as error:
        if sys.platform != "darwin":
            raise
        raise InputError(
            "This needs XGBoost, which on macOS needs the library libomp.",
            "Install it with “brew install libomp”, and try again.",
        ) from error
    return xgboost
