"""CSV and its kin. Every cell is read as text, and no row is dropped on the way."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Callable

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
Aside = list[tuple[int, str, Rejection]]


def load(
    path: File, encoding: str, size: int, options: ReadOptions, most: int | None, progress: Progress
) -> RawTable:
    def tell(blocks: int) -> None:
        progress(min(blocks * streams.BLOCK / size, 1), f"Reading {path.name}")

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
        frame, irregular, partial = _read(stream, path.name, separator, len(header), most, tell)
    irregular = {number: text for number, text in irregular.items() if number > at + 1}
    frame, aside, notes = _mended(frame.loc[at + 2 :], irregular, separator)
    _refuse_open_quotes(frame, aside, separator, path.name)
    if not encoding.startswith("utf"):
        notes.append(_encoding_note(encoding, start))
    return RawTable(
        path.name,
        table.named(frame, header, path.name),
        table.set_aside(table.title_rows(head[:at], separator) + aside),
        tuple(notes),
        separator,
        standard=separator == "," and schema.is_export(header),
        partial=partial,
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


def _read(
    stream: pa.NativeFile, file: str, mark: str, width: int, most: int | None, tell: Callable
) -> tuple[pd.DataFrame, dict[int, str], bool]:
    """The rows of this width, the text of the others by number, and whether the file has more."""
    names, irregular = list(map(str, range(width))), {}

    def keep(row: arrow_csv.InvalidRow) -> str:
        irregular[row.number] = row.text
        return "skip"

    reader = arrow_csv.open_csv(
        stream,
        # Only a single thread knows the number of an irregular row.
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=streams.BLOCK),
        arrow_csv.ParseOptions(
            delimiter=mark,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=keep,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    batches, count, partial = [], 0, False
    for batch in reader:
        if partial := bool(most and count >= most):
            break
        batches.append(batch)
        count += len(batch)
        limits.ROWS.check(count + len(irregular), file)
        tell(len(batches))
    numbers = np.delete(np.arange(1, count + len(irregular) + 1), np.fromiter(irregular, int) - 1)
    frame = pa.Table.from_batches(batches, reader.schema).to_pandas().set_axis(numbers)
    return frame, {n: t for n, t in irregular.items() if not partial or n < numbers[-1]}, partial


def _mended(
    frame: pd.DataFrame, irregular: dict[int, str], separator: str
) -> tuple[pd.DataFrame, Aside, list[str]]:
    """With the rows of another width that can be told, then the others, and notes."""
    frame = frame.apply(_without_padded_quotes) if len(frame) else frame
    if not irregular:
        return frame, [], []
    width, ending_empty = frame.shape[1], frame.iloc[:, :2][frame.iloc[:, -1] == ""]
    # Where other rows spell out their empty last cell, a short row lacks an unknown one.
    trimmed = not cells.filled(ending_empty.iloc[:, 0]).any()
    # Where bids end in an empty cell, a stray separator may have pushed it out.
    pushed = (ending_empty != "").all(axis=1).any() and len(irregular) <= len(frame)
    mended, aside, short = {}, [], []
    for number, text in irregular.items():
        row = next(iter(_records(text, separator)), [])
        if not text.strip(f"{separator} \t\x1a"):
            continue
        if len(row) > width and (pushed or "".join(row[width:]).strip()):
            aside.append((number, text, Rejection.TOO_MANY_CELLS))
        elif len(row) < width and not trimmed:
            aside.append((number, text, Rejection.TOO_FEW_CELLS if row[1:] else Rejection.NOTE))
        else:
            mended[number] = (row + [""] * width)[:width]
            short += [number] if 1 < len(row) < width else []
    if mended:
        extra = pd.DataFrame(mended.values(), list(mended), frame.columns, dtype="str")
        frame = pd.concat([frame, extra]).sort_index()
    notes = [
        f"{wording.count(len(short), 'row')} ended early, first row {first}. "
        "The cells missing at the end were read as empty."
        for first in short[:1]
    ]
    return frame, aside, notes


def _refuse_open_quotes(frame: pd.DataFrame, aside: Aside, separator: str, file: str) -> None:
    """A quote that is never closed swallows the rows after it."""
    mark = f"\\x{ord(separator):02x}"
    line = rf"[\r\n](?:[^\r\n{mark}]*{mark}){{{min(max(frame.shape[1] - 1, 1), 50)}}}"
    texts = [frame[name] for name in frame] + [table.set_aside(aside)["text"]]
    for text in (text for text in texts if cells.may_hold(text, "\r\n")):
        if (swallowed := cells.matches(text, line)).any():
            raise InputError(
                f"Row {text.index[swallowed][0]} of {file} opens a quotation mark that runs on "
                "into the following rows.",
                "Close it or remove it.",
            )


def _without_padded_quotes(column: pd.Series) -> pd.Series:
    """After “, ” Arrow takes a quotation mark for part of the text."""
    if not cells.may_hold(column, '"'):
        return column
    padded = cells.matches(column, r'^ +".*" *$')
    return column.mask(padded, column.str.strip().str[1:-1].str.replace('""', '"'))
