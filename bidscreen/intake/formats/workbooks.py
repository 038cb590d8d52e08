"""Excel and OpenDocument workbooks. Cells keep the type that they have in the sheet."""

import zipfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from bidscreen.bids import schema
from bidscreen.errors import InputError
from bidscreen.intake import limits, table, vocabulary
from bidscreen.intake.formats import cell_formats
from bidscreen.intake.options import OpenQuestions, Question, ReadOptions
from bidscreen.intake.table import RawTable
from bidscreen.intake.values import cells
from bidscreen.text import wording


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def _open(path: Path) -> CalamineWorkbook:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        limits.UNPACKED_BYTES.check(size, path.name)
    # Opened by its content, since portals give any ending to any format.
    with path.open("rb") as file:
        return CalamineWorkbook.from_filelike(file)


def load(path: Path, options: ReadOptions, most: int | None) -> list[RawTable]:
    book = _open(path)
    wanted = [name.strip().casefold() for name in options.sheets]
    stated = [name for name in book.sheet_names if name.strip().casefold() in wanted]
    shown = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    if len(stated) < len(set(wanted)) and len(shown) > 1:
        raise which_sheet(f"{path.name} lacks a sheet that was asked for.", shown)
    sheets = {name: _cells(book, name, path, most) for name in stated or shown}
    sheets = {name: rows for name, rows in sheets.items() if any(map(any, rows))}
    if not sheets:
        raise InputError(f"{path.name} is empty.")
    chosen = list(sheets)
    if not stated and len(sheets) > 1:
        named = {name: _fields_by_row(rows, options) for name, rows in sheets.items()}
        chosen = [name for name in sheets if any(map(_of_bids, named[name]))]
        chosen = chosen or [name for name in sheets if _of_pay_items(sheets[name], options)]
        if len(chosen) != 1:
            raise which_sheet(f"Which sheet of {path.name} holds the bids?", shown)
        chosen += [
            name for name in sheets if name not in chosen and any(map(_of_times, named[name]))
        ]
    names = {name: f"{path.name} ({name})" if len(chosen) > 1 else path.name for name in chosen}
    tables = [_table(names[name], sheets[name], options, most) for name in chosen]
    # The sheet of a month that is still to come has only its column names.
    tables = [one for one in tables if not one.cells.empty] or tables
    others = {
        sheet.name: sheets.get(sheet.name) or _plain_cells(book, sheet.name, most)
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.name not in chosen
    }
    unread = {}
    for name, rows in others.items():
        alike = _cells_like(tables[0].header, rows, options)
        if sum(map(any, rows)) > (1 if alike else 0):
            unread[name] = alike
    note = f"Read the sheet {wording.quoted(chosen)}, and not {wording.quoted(unread)}."
    notes = (note,) if unread else ()
    return [replace(one, notes=notes, sheets=tuple(shown), unread_sheets=unread) for one in tables]


def _plain_cells(book: CalamineWorkbook, name: str, most: int | None) -> list[list[Any]]:
    """A sheet that was not asked for must not stop the reading."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        limits.SHEET_CELLS.check(sheet.height * sheet.width, name)
    except (CalamineError, InputError):
        return [["unreadable"]]
    return sheet.to_python(nrows=most)


def _cells_like(header: list[str], rows: list[list[Any]], options: ReadOptions) -> int:
    """How many cells are filled, if the sheet has most of these columns or those of bids."""
    named = any(2 * len(set(header) & set(row)) > len(header) for row in _head(rows, options))
    alike = named or any(map(_of_bids, _fields_by_row(rows, options)))
    return sum(len(row) - row.count("") for row in rows) if alike else 0


def which_sheet(cause: str, names: Sequence[str]) -> OpenQuestions:
    text = f"{cause} It has {wording.quoted(names)}."
    return OpenQuestions(Question("sheets", text, "--sheet NAME, once per sheet", tuple(names)))


def _cells(book: CalamineWorkbook, name: str, path: Path, most: int | None) -> list[list[Any]]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    limits.SHEET_CELLS.check(sheet.total_height * sheet.total_width, path.name)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, nrows=most, preserve_errors=True)
    for row in (row for row in rows if CellError in map(type, row)):
        row[:] = [str(cell) if isinstance(cell, CellError) else cell for cell in row]
    merged += cell_formats.apply(rows, path, name)
    # A cell merged downwards, such as a tender's id, belongs to each of its rows.
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _head(rows: list[list[Any]], options: ReadOptions) -> list[list[str]]:
    head = rows[: (options.header_row or 0) + table.HEAD_ROWS]
    return [[cells.spelled(cell) or "" for cell in row] for row in head]


def _fields_by_row(rows: list[list[Any]], options: ReadOptions) -> list[set[str]]:
    stated = {vocabulary.key(column): field for field, column in options.columns.items() if column}
    return [
        {field for cell in row for field in vocabulary.fields_named(cell)}
        | {stated.get(vocabulary.key(cell), "") for cell in row}
        for row in _head(rows, options)
    ]


def _of_bids(fields: set[str]) -> bool:
    return "price" in fields and bool(fields & {"tender_id", "bidder"})


def _of_pay_items(rows: list[list[Any]], options: ReadOptions) -> bool:
    return any(map(table.repeats_amounts, _head(rows, options)))


def _of_times(fields: set[str]) -> bool:
    return {"tender_id", "bidder", "submitted_at"} <= fields


def _table(name: str, rows: list[list[Any]], options: ReadOptions, most: int | None) -> RawTable:
    head = _head(rows, options)
    at = table.find_header(head, options.header_row, name)
    titles = table.title_rows(head[:at], lambda row: " | ".join(filter(None, row)))
    frame = pd.DataFrame(rows, index=range(1, len(rows) + 1), dtype=object).iloc[at + 1 :]
    header = table.completed(head, at)
    return RawTable(
        name,
        table.named(frame, header, name),
        table.set_aside(titles),
        standard=schema.is_export(head[at]),
        partial=len(rows) == most,
        captions=table.captions(head[:at], header),
    )
