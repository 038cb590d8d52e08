"""A table as it stands in a file, before any value is interpreted."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike
from python_calamine import CellError

from bidscreen.bids.rejections import Rejection
from bidscreen.errors import InputError
from bidscreen.intake import limits, vocabulary
from bidscreen.intake.values import cells

# How far down a header is looked for.
HEAD_ROWS = 60
SAMPLE_ROWS, _LEAST_SAMPLED_PER_FILE = 3000, 200
# In a table of several files, row 7 of the second has the number ROWS_PER_FILE + 7.
ROWS_PER_FILE = 10**9
_VALUE = re.compile(r"[\d\s.,:/'-]*\d")
AND_OTHERS = " (with the files like it)"


def set_aside(rows: Sequence[tuple[int, str, Rejection]] = ()) -> pd.DataFrame:
    numbers, texts, reasons = zip(*rows, strict=True) if rows else ((), (), ())
    index = pd.Index(numbers, "int64", name="row")
    return pd.DataFrame({"text": texts, "reason": reasons}, index, dtype="str")


@dataclass(frozen=True, eq=False)
class RawTable:
    """cells: its index is the row number that a spreadsheet would show. No row is empty.
    aside: rows that are no part of the table, with their `text` and `reason`, a `Rejection`.
    standard: in our own layout, so numbers have a decimal point and each row is a bid.
    partial: only the first rows were read.
    sheets: all that its workbook shows.
    unread_sheets: its workbook's other sheets with rows, and how many of their cells may be bids.
    code_page: its file's encoding, unless that is Unicode.
    captions: for each row above the column names, what stands above each column.
    signs: the currency that a workbook shows throughout a column.
    parts: the files of one layout that it is made of, if they are several.
    """

    name: str
    cells: pd.DataFrame
    aside: pd.DataFrame = field(default_factory=set_aside)
    notes: tuple[str, ...] = ()
    separator: str = " | "
    standard: bool = False
    partial: bool = False
    sheets: tuple[str, ...] = ()
    path: Path | None = None
    captions: tuple[dict[str, str], ...] = ()
    unread_sheets: dict[str, int] = field(default_factory=dict)
    code_page: str | None = None
    signs: dict[str, str] = field(default_factory=dict)
    parts: tuple["RawTable", ...] = ()

    @property
    def header(self) -> list[str]:
        return list(self.cells.columns)

    @property
    def rows_read(self) -> int:
        return len(self.cells) + len(self.aside)

    @property
    def files(self) -> tuple["RawTable", ...]:
        return self.parts or (self,)

    @cached_property
    def sample(self) -> pd.DataFrame:
        """The first rows of each file."""
        if not self.parts:
            return self.cells.head(SAMPLE_ROWS)
        each = max(SAMPLE_ROWS // len(self.parts), _LEAST_SAMPLED_PER_FILE)
        starts = self.cells.index.searchsorted(np.arange(len(self.parts) + 1) * ROWS_PER_FILE)
        return pd.concat(self.cells.iloc[start:end][:each] for start, end in pairwise(starts))

    def traced(self, frame: pd.DataFrame) -> pd.DataFrame:
        """With the `file` of each `row`, and the row's number in that file."""
        names = pd.array([one.name for one in self.files], "str")
        file, row = np.divmod(frame["row"].to_numpy("int64"), ROWS_PER_FILE)
        return frame.assign(file=names.take(file), row=row)

    def place(self, row: int) -> str:
        file, number = divmod(int(row), ROWS_PER_FILE)
        return f"row {number} of {self.parts[file].name}" if self.parts else f"row {number}"

    def original(self, rows: Sequence[int] | np.ndarray | pd.Index) -> pd.Series:
        chosen = (column.astype("str").fillna("") for _, column in self.cells.loc[rows].items())
        return cells.concatenated(chosen, self.separator)


def files_of(tables: Sequence[RawTable]) -> list[RawTable]:
    return [one for table in tables for one in table.files]


def find_header(head: Sequence[Sequence[str]], stated: int | None, file: str) -> int:
    """The position of the column names among a file's first rows, below any title."""
    if stated:
        if stated > len(head) or not any(head[stated - 1]):
            raise InputError(f"Row {stated} of {file} is empty, so it cannot name the columns.")
        return stated - 1
    counts = [sum(bool(cell.strip()) for cell in row) for row in head[:HEAD_ROWS]]
    if not any(counts):
        raise InputError(f"{file} is empty.")
    known = [recognised(row) for row in head[:HEAD_ROWS]]
    if max(known) >= 2:
        at = max(range(len(known)), key=lambda at: (known[at], counts[at]))
        return at + 1 if at + 1 < len(head) and repeats_amounts(head[at + 1]) else at
    if blocks := [at for at, row in enumerate(head[:HEAD_ROWS]) if repeats_amounts(row)]:
        return blocks[0]
    usual = np.median([count for count in counts if count > 1] or [1])
    return next(at for at, count in enumerate(counts) if count >= 0.75 * usual)


def repeats_amounts(row: Sequence[str]) -> bool:
    """“Unit price” and “Total” again and again, below the names of the bidders."""
    short = (cell for cell in row[: limits.COLUMNS.most] if len(cell) < 100)
    amounts = [
        cell for cell in short if {"price", "unit_price"} & set(vocabulary.fields_named(cell))
    ]
    return len(amounts) > len(set(amounts))


def completed(head: Sequence[Sequence[str]], at: int) -> list[str]:
    """In a header of two rows, the columns that need no second have their name in the first."""
    if not at or not repeats_amounts(head[at]):
        return list(head[at])
    above = [*head[at - 1], *[""] * len(head[at])]
    return [name.strip() or upper for name, upper in zip(head[at], above, strict=False)]


def title_rows(above: Sequence[Sequence[str]], mark: str) -> list[tuple[int, str, Rejection]]:
    filled = ((number, row) for number, row in enumerate(above, 1) if "".join(row).strip())
    return [(n, mark.join(filter(None, row)), Rejection.ABOVE_HEADER) for n, row in filled]


def captions(head: Sequence[Sequence[str]], header: Sequence[str]) -> tuple[dict[str, str], ...]:
    return tuple(dict(zip(_distinct(header), row, strict=False)) for row in head)


def bare_name(column: str) -> str:
    """As it stands in the file, where another column may have the same."""
    return re.sub(r" \(column \d+\)$", "", column)


@lru_cache(100)
def _tidied(header: tuple[object, ...]) -> list[str]:
    return cells.as_text(pd.Series(header, dtype=object)).fillna("").tolist()


def _distinct(header: Sequence[object]) -> list[str]:
    names: dict[str, None] = {}
    for number, name in enumerate(_tidied(tuple(header)), 1):
        name = name or f"Column {number}"
        names[f"{name} (column {number})" if name in names else name] = None
    return list(names)


def recognised(row: Sequence[str]) -> int:
    """How many fields a row names. A label such as “Buyer:” before its value is a title's."""
    short = [cell for cell in row[: limits.COLUMNS.most] if len(cell) < 100]
    names = [cell for cell in short if not _VALUE.fullmatch(cell)]
    others = max(len(short) - len(names), sum(cell.rstrip().endswith(":") for cell in row))
    if others * 2 >= len(names):
        return 0
    fields = {min(named) for cell in names if (named := vocabulary.fields_named(cell))}
    return 0 if others * 2 >= len(fields) else len(fields)


def of_rows(
    rows: Sequence[Sequence[object]], numbers: Sequence[int], names: Sequence[object]
) -> pd.DataFrame:
    flat = list(chain.from_iterable(rows))
    columns = {name: _typed(flat[place :: len(names)]) for place, name in enumerate(names)}
    return pd.DataFrame(columns, pd.Index(numbers, "int64"), copy=False)


def _typed(column: Sequence[object]) -> ArrayLike:
    """Only text, numbers or flags get that type, and are then not read cell by cell."""
    kinds = set(map(type, column)) - {type(None)}
    if CellError in kinds:
        return _typed([str(cell) if isinstance(cell, CellError) else cell for cell in column])
    if kinds <= {str}:
        return pd.array(pa.array(column, pa.large_string()), "str")
    if kinds == {bool}:
        return pd.array(pa.array(column), "boolean")
    # Long ids must not pass through floating point.
    with suppress(OverflowError):
        if kinds <= {float, int} and not (abs(numbers := np.array(column, float)) > 2**53).any():
            return numbers
    return np.fromiter(column, object)


def named(frame: pd.DataFrame, header: Sequence[object], file: str) -> pd.DataFrame:
    """Give each column a name of its own, and drop empty rows and nameless empty columns."""
    limits.COLUMNS.check(frame.shape[1], file)
    limits.ROWS.check(len(frame), file)
    frame = frame.set_axis(list(_distinct(header)), axis="columns")
    nameless = (name for name, own in zip(frame, _tidied(tuple(header)), strict=True) if not own)
    frame = frame.drop(columns=[name for name in nameless if not cells.filled(frame[name]).any()])
    empty = np.arange(len(frame))
    for name in frame:
        if not len(empty):
            return frame
        column = frame[name] if len(empty) == len(frame) else frame[name].iloc[empty]
        empty = empty[~cells.filled(column)]
    return frame.drop(index=frame.index[empty]) if len(empty) else frame
