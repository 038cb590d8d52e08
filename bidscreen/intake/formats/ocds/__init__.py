"""Open Contracting JSON with the bids extension, or tenders from Prozorro's API, as a table."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa

from bidscreen.bids import schema
from bidscreen.errors import InputError
from bidscreen.intake import table
from bidscreen.intake.formats.ocds import releases, rows
from bidscreen.intake.formats.ocds.building_blocks import Json
from bidscreen.intake.formats.streams import File
from bidscreen.intake.table import RawTable
from bidscreen.intake.values import cells
from bidscreen.progress import Progress

_ALWAYS = (*schema.TENDER_KEY, "price", "bidder")


def load(file: File, encoding: str, most: int | None, progress: Progress) -> RawTable:
    """With `most`, reading stops after that many releases that have bids."""
    processes, partial = releases.by_process(file, encoding, most, progress)
    compiled = (releases.compiled(processes.pop(ocid)) for ocid in list(processes))
    return replace(of_releases(compiled, file.name), partial=partial)


def of_releases(compiled: Iterable[Json], file: str) -> RawTable:
    bids, numbers, aside = [], [], []
    for number, row in enumerate(_rows(compiled, file), 1):
        if isinstance(row, rows.LeftOut):
            aside.append((number, *row))
        else:
            bids.append(row)
            numbers.append(number)
    frame = _frame(bids).set_axis(pd.Index(numbers, "int64"))
    return RawTable(file, frame, table.set_aside(aside), standard=True)


def _rows(compiled: Iterable[Json], file: str) -> Iterator[rows.Row | rows.LeftOut]:
    for process in compiled:
        try:
            yield from rows.of_process(process)
        except (AttributeError, TypeError) as error:
            raise InputError(
                f"The process {process['ocid']} in {file} does not follow the Open Contracting "
                "schema: its tender, bids or awards have the wrong structure.",
                "Correct or remove it.",
            ) from error


def _frame(bids: list[rows.Row]) -> pd.DataFrame:
    cell_of = np.fromiter(chain.from_iterable(bids), object).reshape(len(bids), len(rows.COLUMNS))
    listed = zip(rows.COLUMNS, cell_of.T.tolist(), strict=True)
    columns = {
        name: _column(name, values)
        for name, values in listed
        if name in _ALWAYS or values.count(None) < len(values)
    }
    return pd.DataFrame({n: one for n, one in columns.items() if n in _ALWAYS or one.count()})


def _column(name: str, values: list[object]) -> pd.Series:
    """Typed where the values agree, since a column of Python objects is read cell by cell."""
    try:
        typed = pa.array(values)
    except (pa.ArrowException, OverflowError):
        mixed = pd.Series(values, dtype=object)
        if name not in schema.of_kind("number"):
            return cells.as_text(mixed)
        # As text, the number 100.125 would be 100125 beside a “110,5”.
        return mixed.where([isinstance(one, float) for one in values], cells.as_text(mixed))
    typed = typed.cast(pa.large_string()) if pa.types.is_null(typed.type) else typed
    return typed.to_pandas(types_mapper={pa.bool_(): pd.BooleanDtype()}.get)
