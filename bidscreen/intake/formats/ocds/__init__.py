"""Open Contracting JSON with the bids extension, or tenders from Prozorro's API, as a table."""

from collections.abc import Iterable
from dataclasses import replace

from bidscreen.bids import schema
from bidscreen.errors import InputError
from bidscreen.intake import table
from bidscreen.intake.formats.ocds import releases, rows
from bidscreen.intake.formats.ocds.building_blocks import Json
from bidscreen.intake.formats.streams import File
from bidscreen.intake.table import RawTable
from bidscreen.progress import Progress

_ALWAYS = (*schema.TENDER_KEY, "price", "bidder")


def load(file: File, encoding: str, most: int | None, progress: Progress) -> RawTable:
    """With `most`, reading stops after that many releases that have bids."""
    processes, partial = releases.by_process(file, encoding, most, progress)
    compiled = (releases.compiled(processes.pop(ocid)) for ocid in list(processes))
    return replace(of_releases(compiled, file.name), partial=partial)


def of_releases(compiled: Iterable[Json], file: str) -> RawTable:
    found: list[rows.Row | rows.LeftOut] = []
    for process in compiled:
        try:
            found += rows.of_process(process)
        except (AttributeError, TypeError) as error:
            raise InputError(
                f"The process {process['ocid']} in {file} does not follow the Open Contracting "
                "schema: its tender, bids or awards have the wrong structure.",
                "Correct or remove it.",
            ) from error
    aside = [(n, *row) for n, row in enumerate(found, 1) if isinstance(row, rows.LeftOut)]
    bids = {n: row for n, row in enumerate(found, 1) if not isinstance(row, rows.LeftOut)}
    frame = table.of_rows(list(bids.values()), list(bids), rows.COLUMNS)
    empty = [name for name in frame if name not in _ALWAYS and not frame[name].count()]
    return RawTable(file, frame.drop(columns=empty), table.set_aside(aside), standard=True)
