"""Screen public tenders for bid leakage and cartels."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

__all__ = [
    "InputError",
    "check_tender",
    "estimate_leakage",
    "export_bids",
    "find_groups",
    "import_bids",
    "read_bids",
    "screen_cartels",
    "simulate_market",
    "train_model",
    "write_report",
]


def __getattr__(name: str) -> Any:
    # Resolved on first use, so that `bidscreen --help` does not wait for pandas.
    if name in __all__:
        return getattr(import_module("bidscreen.api"), name)
    raise AttributeError(f"module 'bidscreen' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
