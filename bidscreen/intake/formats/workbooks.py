"""Excel and OpenDocument workbooks. Cells keep the type that they have in the sheet."""

import io
import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from bidscreen.bids import schema
from bidscreen.errors import InputError
from bidscreen.intake import limits, table, vocabulary
from bidscreen.intake.formats import cell_formats
from bidscreen.intake.formats.streams import File
from bidscreen.intake.options import OpenQuestions, Question, ReadOptions
from bidscreen.intake.table import RawTable
from bidscreen.intake.values import cells
from bidscreen.text import wording

Grid = list[list[Any]]


def load(file: File, options: ReadOptions, most: int | None) -> list[RawTable]:
    content = file.read_bytes()
    if content.startswith(b"PK") and zipfile.is_zipfile(packed := io.BytesIO(content)):
        size = sum(member.file_size for member in zipfile.ZipFile(packed).infolist())
        limits.UNPACKED_BYTES.check(size, file.name)
    # Opened by its content, since portals give any ending to any format.
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    listed = [one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
    hidden = [one.name for one in listed if one.visible != SheetVisibleEnum.Visible]
    sheets, merged = {}, {}
    for name in (one.name for one in listed):
        try:
            sheets[name], merged[name] = _cells(book, name, file.name, most)
        except (CalamineError, InputError):
            # A sheet that was not asked for must not stop the reading.
            if name in _stated([name], options) or not (options.sheets or name in hidden):
                raise
            sheets[name] = [["unreadable"]]

    def as_shown(name: str) -> cell_formats.Formats:
        formats = cell_formats.of_sheet(content, file.name, name, len(sheets[name]), options)
        return replace(formats, merged=formats.merged + merged[name])

    tables = of_sheets(file.name, sheets, options, hidden, as_shown)
    return [
        replace(one, partial=len(one.cells) > 0 and one.cells.index[-1] == most) for one in tables
    ]


def _cells(
    book: CalamineWorkbook, name: str, file: str, most: int | None
) -> tuple[Grid, list[cell_formats.Merged]]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    limits.SHEET_CELLS.check(sheet.total_height * sheet.total_width, file)
    rows = sheet.to_python(False, most, preserve_errors=True, empty_as_none=True)
    return rows, merged


def _stated(names: Sequence[str], options: ReadOptions) -> list[str]:
    wanted = [name.strip().casefold() for name in options.sheets]
    return [name for name in names if name.strip().casefold() in wanted]


def of_sheets(
    file: str,
    sheets: Mapping[str, Grid],
    options: ReadOptions,
    hidden: Sequence[str] = (),
    formats: Callable[[str], cell_formats.Formats] = lambda name: cell_formats.Formats(),
) -> list[RawTable]:
    """Those that were named, or else the one with the bids and any with their times."""
    shown, stated = [name for name in sheets if name not in hidden], _stated(list(sheets), options)
    if len(stated) < len(set(options.sheets)) and len(shown) > 1:
        raise which_sheet(f"{file} lacks a sheet that was asked for.", shown)
    chosen = [name for name in stated or shown if any(map(any, sheets[name]))]
    if not chosen:
        raise InputError(f"{file} is empty.")
    if not stated and len(filled := chosen) > 1:
        named = {name: _fields_by_row(sheets[name], options) for name in filled}
        chosen = [name for name in filled if any(map(_of_bids, named[name]))]
        chosen = chosen or [name for name in filled if _of_pay_items(sheets[name], options)]
        if len(chosen) != 1:
            raise which_sheet(f"Which sheet of {file} holds the bids?", shown)
        chosen += [n for n in filled if n not in chosen and any(map(_of_times, named[n]))]
    names = {name: f"{file} ({name})" if len(chosen) > 1 else file for name in chosen}
    tables = [_table(names[name], sheets[name], formats(name), options) for name in chosen]
    # The sheet of a month that is still to come has only its column names.
    tables = [one for one in tables if not one.cells.empty] or tables
    unread = {}
    for name in (name for name in sheets if name not in chosen):
        alike = _cells_like(tables[0].header, sheets[name], options)
        if sum(map(any, sheets[name])) > (1 if alike else 0):
            unread[name] = alike
    note = f"Read the sheet {wording.quoted(chosen)}, and not {wording.quoted(unread)}."
    notes = (note,) if unread else ()
    return [replace(one, notes=notes, sheets=tuple(shown), unread_sheets=unread) for one in tables]


def _cells_like(header: list[str], rows: Grid, options: ReadOptions) -> int:
    """How many cells are filled, if the sheet has most of these columns or those of bids."""
    named = any(2 * len(set(header) & set(row)) > len(header) for row in _head(rows, options))
    alike = named or any(map(_of_bids, _fields_by_row(rows, options)))
    return sum(len(row) - row.count(None) - row.count("") for row in rows) if alike else 0


def which_sheet(cause: str, names: Sequence[str]) -> OpenQuestions:
    text = f"{cause} It has {wording.quoted(names)}."
    return OpenQuestions(Question("sheets", text, "--sheet NAME, once per sheet", tuple(names)))


def _head(rows: Grid, options: ReadOptions) -> list[list[str]]:
    head = rows[: (options.header_row or 0) + table.HEAD_ROWS]
    return [[cells.spelled(cell) or "" for cell in row] for row in head]


def _fields_by_row(rows: Grid, options: ReadOptions) -> list[set[str]]:
    stated = {vocabulary.key(column): field for field, column in options.columns.items() if column}
    return [
        {field for cell in row for field in vocabulary.fields_named(cell)}
        | {stated.get(vocabulary.key(cell), "") for cell in row}
        for row in _head(rows, options)
    ]


def _of_bids(fields: set[str]) -> bool:
    return "price" in fields and bool(fields & {"tender_id", "bidder"})


def _of_pay_items(rows: Grid, options: ReadOptions) -> bool:
    return any(map(table.repeats_amounts, _head(rows, options)))


def _of_times(fields: set[str]) -> bool:
    return {"tender_id", "bidder", "submitted_at"} <= fields


def _table(name: str, rows: Grid, formats: cell_formats.Formats, options: ReadOptions) -> RawTable:
    signs = formats.apply(rows)
    head = _head(rows, options)
    at = table.find_header(head, options.header_row, name)
    titles = table.title_rows(head[:at], lambda row: " | ".join(filter(None, row)))
    numbers, header = range(at + 2, len(rows) + 1), table.completed(head, at)
    columns = map(table.typed, zip(*rows[at + 1 :], strict=True))
    frame = pd.DataFrame(dict(enumerate(columns)), numbers, range(len(header)), copy=False)
    return RawTable(
        name,
        table.named(frame, header, name),
        table.set_aside(titles),
        standard=schema.is_export(head[at]),
        captions=table.captions(head[:at], header),
        signs=table.captions([[signs.get(place, "") for place in frame]], header)[0],
    )
