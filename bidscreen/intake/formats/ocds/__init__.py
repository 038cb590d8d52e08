"""Open Contracting JSON with the bids extension, or tenders from Prozorro's API, as a table."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from bidscreen.bids import schema
from bidscreen.errors import InputError
from bidscreen.intake import table
from bidscreen.intake.formats.ocds import releases, rows
from bidscreen.intake.table import RawTable
from bidscreen.intake.values import cells
from bidscreen.progress import Progress

_ALWAYS = (*schema.TENDER_KEY, "price", "bidder")


def load(path: Path, encoding: str, most: int | None, progress: Progress) -> RawTable:
    """With `most`, reading stops after that many releases that have bids."""
    processes, partial = releases.by_process(path, encoding, most, progress)
    bids, numbers, aside = [], [], []
    for number, row in enumerate(_rows(processes, path.name), 1):
        if isinstance(row, rows.LeftOut):
            aside.append((number, *row))
        else:
            bids.append(row)
            numbers.append(number)
    if not bids:
        cause = f" The first entry is left out ({aside[0][2].words})." if aside else ""
        raise InputError(
            f"{path.name} lists no bids. They belong in “bids.details” of a release.{cause}"
        )
    frame = _frame(bids, path.name).set_axis(numbers)
    return RawTable(path.name, frame, table.set_aside(aside), standard=True, partial=partial)


def _rows(processes: dict[str, list[bytes]], file: str) -> Iterator[rows.Row | rows.LeftOut]:
    for ocid in list(processes):
        try:
            yield from rows.of_process(releases.compiled(processes.pop(ocid)))
        except (AttributeError, TypeError) as error:
            raise InputError(
                f"The process {ocid} in {file} does not follow the Open Contracting schema: its "
                "tender, bids or awards have the wrong structure.",
                "Correct or remove it.",
            ) from error


def _frame(bids: list[rows.Row], file: str) -> pd.DataFrame:
    cell_of = np.fromiter(chain.from_iterable(bids), object).reshape(len(bids), len(rows.COLUMNS))
    listed = zip(rows.COLUMNS, cell_of.T.tolist(), strict=True)
    columns = {
        name: _column(name, values)
        for name, values in listed
        if name in _ALWAYS or values.count(None) < len(values)
    }
    if columns["price"].isna().all():
        raise InputError(
            f"The bids in {file} have no amounts, so there are no prices to compare.",
            "Ask the publisher for data with “value.amount” in each bid.",
        )
    filled = {name: one for name, one in columns.items() if name in _ALWAYS or one.notna().any()}
    return table.named(pd.DataFrame(filled), list(filled), file)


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
    return typed.to_pandas(types_mapper={pa.bool_(): pd.BooleanDtype()}.get)
