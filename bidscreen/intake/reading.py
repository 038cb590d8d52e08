"""From tables to bids."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from bidscreen import schema
from bidscreen.errors import InputError
from bidscreen.intake.options import ReadOptions
from bidscreen.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Reading:
    bids: pd.DataFrame
    rejected: pd.DataFrame
    fields: frozenset[str]
    rows_read: int
    notes: tuple[str, ...]


def read(
    source: Sequence[Path] | pd.DataFrame,
    options: ReadOptions = ReadOptions(),
    progress: Progress = silent,
) -> Reading:
    if not isinstance(source, pd.DataFrame):
        source = pd.concat(pd.read_csv(path, dtype="str") for path in source)
    columns = {name: name for name in schema.FIELDS if name in source} | dict(options.columns)
    if missing := [name for name in schema.REQUIRED if name not in columns]:
        raise InputError(f"Name the column for {missing[0]} with --map {missing[0]}=COLUMN.")
    bids = pd.DataFrame({name: source[column] for name, column in columns.items() if column})
    for name in bids:
        if schema.FIELDS[name].kind in ("moment", "day"):
            bids[name] = pd.to_datetime(bids[name], errors="coerce")
        if schema.FIELDS[name].kind == "flag":
            bids[name] = bids[name].astype("str").str.lower().isin(["1", "1.0", "true"])
    return Reading(schema.conform(bids), schema.no_rejected_rows(), frozenset(bids), len(bids), ())
