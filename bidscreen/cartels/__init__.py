"""Cartel screening: a market's own ranking, or a model fitted on known cases."""

from importlib import import_module
from typing import Any

_HOMES = {
    "CartelResult": "result",
    "CartelSettings": "result",
    "score_new": "screening",
    "screen": "screening",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    # Resolved on first use, so that checking one tender does not wait for pandas.
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
