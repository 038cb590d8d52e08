"""CSV and its kin. Every cell is read as text, and no row is dropped on the way."""

import csv
import io
import itertools
import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from bidscreen.bids import schema
from bidscreen.bids.rejections import Rejection
from bidscreen.errors import InputError
from bidscreen.intake import limits, table
from bidscreen.intake.formats import streams
from bidscreen.intake.formats.streams import File
from bidscreen.intake.options import ReadOptions
from bidscreen.intake.table import RawTable
from bidscreen.intake.values import cells
from bidscreen.progress import Progress
from bidscreen.text import wording

_SEPARATORS = ",;\t|"


def load(
    path: File, encoding: str, size: int, options: ReadOptions, most: int | None, progress: Progress
) -> RawTable:
    with streams.as_utf8(path, encoding) as stream:
        start = stream.read(streams.BLOCK // 4).decode("utf-8-sig", errors="ignore")
    heads = {mark: _records(start, mark, options.header_row or 0) for mark in _SEPARATORS}
    separator = max(heads, key=lambda mark: _separator_score(heads[mark]))
    head = heads[separator]
    at = table.find_header(head, options.header_row, path.name)
    limits.COLUMNS.check(len(head[at]), path.name)
    # Rows may all end in a separator that the header lacks.
    widths = Counter(len(row) for row in head[at + 1 :] if len(row) > 1 and not row[-1])
    usual = next((width for width, n in widths.items() if n == len(head) - at - 1), 0)
    header = table.completed(head, at) + [""] * (usual - len(head[at]))
    with streams.as_utf8(path, encoding) as stream:
        rows = _Rows(path.name, separator, len(header))
        frame = rows.read(stream, size, most, progress)
    frame, aside, notes = rows.mend(frame.loc[at + 2 :], at + 1)
    titles = table.title_rows(head[:at], separator.join)
    if not encoding.startswith("utf"):
        notes.append(_encoding_note(encoding, start))
    return RawTable(
        path.name,
        table.named(frame, header, path.name),
        table.set_aside(titles + aside),
        tuple(notes),
        separator,
        standard=separator == "," and schema.is_export(header),
        partial=rows.stopped_early,
        captions=table.captions(head[:at], header),
    )


def _encoding_note(encoding: str, start: str) -> str:
    accented = next((word for word in re.findall(r"[^\s,;|\"]+", start) if not word.isascii()), "")
    shown = f", as in “{accented[:40]}”" if accented else ""
    return f"Read as {encoding} text{shown}. If accents look wrong, state the encoding."


def _records(text: str, separator: str, beyond: int = 0) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    records: list[list[str]] = []
    try:
        records.extend(itertools.islice(reader, beyond + 2 * table.HEAD_ROWS))
    except csv.Error:
        records.append([])
    return records


def _separator_score(head: list[list[str]]) -> tuple[int, int, int]:
    """The right separator brings out column names, and else rows of equal length."""
    widths = Counter(len(row) for row in head if len(row) > 1)
    width, rows = max(widths.items(), key=lambda item: item[::-1], default=(1, 0))
    known = max(map(table.recognised, head[: table.HEAD_ROWS]), default=0)
    return known if known > 1 else 0, rows, width


class _Rows:
    """Arrow reads the regular rows. The few others are kept, to be mended or set aside."""

    def __init__(self, file: str, separator: str, width: int) -> None:
        self.file, self.separator, self.width = file, separator, width
        self.irregular: dict[int, str] = {}
        self.stopped_early = False

    def _keep(self, row: arrow_csv.InvalidRow) -> str:
        self.irregular[row.number] = row.text
        return "skip"

    def read(
        self, stream: pa.NativeFile, size: int, most: int | None, progress: Progress
    ) -> pd.DataFrame:
        names = [str(position) for position in range(self.width)]
        reader = arrow_csv.open_csv(
            stream,
            # Only a single thread knows the number of an irregular row.
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=streams.BLOCK),
            arrow_csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=self._keep,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
        batches, count = [], 0
        for batch in reader:
            if most and count >= most:
                self.stopped_early = True
                break
            batches.append(batch)
            count += len(batch)
            limits.ROWS.check(count + len(self.irregular), self.file)
            progress(min(len(batches) * streams.BLOCK / size, 1), f"Reading {self.file}")
        numbers = np.arange(1, count + len(self.irregular) + 1)
        numbers = np.delete(numbers, np.fromiter(self.irregular, int) - 1)
        if self.stopped_early:
            self.irregular = {n: t for n, t in self.irregular.items() if n < numbers[-1]}
        return pa.Table.from_batches(batches, reader.schema).to_pandas().set_axis(numbers)

    def mend(
        self, frame: pd.DataFrame, header_row: int
    ) -> tuple[pd.DataFrame, list[tuple[int, str, Rejection]], list[str]]:
        """The table with its mended rows, the rows set aside, and notes."""
        frame = frame.apply(_without_padded_quotes) if len(frame) else frame
        trimmed, pushed = (
            self._judge_row_ends(frame, header_row) if self.irregular else (False, False)
        )
        mended, aside, short = {}, [], []
        for number, text in self.irregular.items():
            row = next(iter(_records(text, self.separator)), [])
            if number <= header_row or not text.strip(f"{self.separator} \t\x1a"):
                continue
            surplus = len(row) > self.width and (pushed or "".join(row[self.width :]).strip())
            if surplus or (len(row) < self.width and not trimmed):
                aside.append((number, text, _wrong_width(len(row), self.width)))
                continue
            if 1 < len(row) < self.width:
                short.append(number)
            mended[number] = (row + [""] * self.width)[: self.width]
        if mended:
            extra = pd.DataFrame(mended.values(), list(mended), frame.columns, dtype="str")
            frame = pd.concat([frame, extra]).sort_index()
        self._refuse_open_quotes(frame, aside)
        notes = [
            f"{wording.count(len(short), 'row')} ended early, first row {first}. "
            "The cells missing at the end were read as empty."
            for first in short[:1]
        ]
        return frame, aside, notes

    def _judge_row_ends(self, frame: pd.DataFrame, header_row: int) -> tuple[bool, bool]:
        """Whether short rows only lack empty cells, and whether long ones may hide a stray mark."""
        # Where other rows spell out their empty last cell, a short row lacks an unknown one.
        trimmed = not (cells.filled(frame.iloc[:, 0]) & (frame.iloc[:, -1] == "")).any()
        # Where bids end in an empty cell, a stray separator may have pushed it out.
        ending_empty = frame.iloc[:, :2][frame.iloc[:, -1] == ""]
        long_rows = sum(number > header_row for number in self.irregular)
        return trimmed, (ending_empty != "").all(axis=1).any() and long_rows <= len(frame)

    def _refuse_open_quotes(
        self, frame: pd.DataFrame, aside: list[tuple[int, str, Rejection]]
    ) -> None:
        """A quote that is never closed swallows the rows after it."""
        mark = f"\\x{ord(self.separator):02x}"
        line = rf"[\r\n](?:[^\r\n{mark}]*{mark}){{{min(max(self.width - 1, 1), 50)}}}"
        texts = [frame[name] for name in frame] + [table.set_aside(aside)["text"]]
        for text in (text for text in texts if cells.may_hold(text, "\r\n")):
            if (swallowed := cells.matches(text, line)).any():
                raise InputError(
                    f"Row {text.index[swallowed][0]} of {self.file} opens a quotation mark that "
                    "runs on into the following rows.",
                    "Close it or remove it.",
                )


def _wrong_width(found: int, expected: int) -> Rejection:
    if found == 1:
        return Rejection.NOTE
    return Rejection.TOO_MANY_CELLS if found > expected else Rejection.TOO_FEW_CELLS


def _without_padded_quotes(column: pd.Series) -> pd.Series:
    """After “, ” Arrow takes a quotation mark for part of the text."""
    if not cells.may_hold(column, '"'):
        return column
    padded = cells.matches(column, r'^ +".*" *$')
    return column.mask(padded, column.str.strip().str[1:-1].str.replace('""', '"'))
