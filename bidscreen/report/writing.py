"""Write the report on a screened market, or on a part of it."""

from pathlib import Path

from bidscreen.bids.market import Market
from bidscreen.errors import InputError
from bidscreen.paths import write_whole
from bidscreen.report import documents
from bidscreen.text import wording
from bidscreen.workflows.screened_market import Screened


def write_report(
    screened: Screened, out: Path, tender: str | None, lot: str, group: int | None
) -> None:
    """`group` counts from 1, strongest first."""
    if screened.group_settings.named:
        if group is not None:
            raise InputError("A report is on a listed group or on named firms, not on both.")
        group = 1
    if tender is not None and group is not None:
        raise InputError("A report is on a tender or on a group, not on both.")
    if tender is not None:
        document = documents.on_tender(screened, _tender_number(screened.market, tender, lot))
    elif group is None:
        document = documents.on_dataset(screened)
    elif group in range(1, len(found := screened.groups.groups) + 1):
        document = documents.on_group(screened, found[group - 1])
    else:
        raise InputError(f"There is no group {group}: the search lists {len(found)}.")
    write_whole(out, document.encode())


def _tender_number(market: Market, tender: str, lot: str) -> int:
    number = market.number_of(tender, lot)
    if number is None:
        lots = market.tenders.loc[market.tenders["tender_id"] == tender, "lot"].head(20)
        known = f" Its lots are {wording.listing(lots)}." if lots.any() else ""
        raise InputError(f"There is no tender “{wording.tender_name(tender, lot)}”.{known}")
    return number
