"""Screen public tenders for bid leakage and cartels."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.3.0"

__all__ = [
    "InputError",
    "check_tender",
    "compare_documents",
    "estimate_damages",
    "estimate_leakage",
    "export_bids",
    "export_items",
    "find_groups",
    "find_leads",
    "find_links",
    "flag_tenders",
    "import_bids",
    "import_register",
    "list_batches",
    "queue_tenders",
    "read_bids",
    "read_items",
    "redo_batch",
    "remove_register",
    "restore_backup",
    "score_firms",
    "screen_cartels",
    "screen_market",
    "simulate_market",
    "train_model",
    "undo_batch",
    "verify_workspace",
    "write_backup",
    "write_referral",
    "write_report",
]

if TYPE_CHECKING:
    from bidscreen.api import (
        InputError,
        check_tender,
        compare_documents,
        estimate_damages,
        estimate_leakage,
        export_bids,
        export_items,
        find_groups,
        find_leads,
        find_links,
        flag_tenders,
        import_bids,
        import_register,
        list_batches,
        queue_tenders,
        read_bids,
        read_items,
        redo_batch,
        remove_register,
        restore_backup,
        score_firms,
        screen_cartels,
        screen_market,
        simulate_market,
        train_model,
        undo_batch,
        verify_workspace,
        write_backup,
        write_referral,
        write_report,
    )
else:
    # Resolved on first use, so that `bidscreen --help` does not wait for pandas.
    def __getattr__(name: str) -> object:
        if name in __all__:
            return getattr(import_module("bidscreen.api"), name)
        raise AttributeError(f"module 'bidscreen' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
