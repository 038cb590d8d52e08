"""Excel and OpenDocument workbooks. Cells keep the type that they have in the sheet."""

import gc
import io
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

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
from bidscreen.intake.formats.cell_formats import Grid, Merged
from bidscreen.intake.formats.streams import File
from bidscreen.intake.options import OpenQuestions, Question, ReadOptions
from bidscreen.intake.table import RawTable
from bidscreen.intake.values import cells
from bidscreen.text import wording

_OF_BIDS = [{"price", "tender_id"}, {"price", "bidder"}]
_OF_TIMES = [{"tender_id", "bidder", "submitted_at"}]


@contextmanager
def _without_collector() -> Iterator[None]:
    """It would go through a sheet's lists again and again, and they hold no cycles."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collector()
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

    def as_shown(name: str) -> dict[int, str]:
        return cell_formats.apply(sheets[name], merged[name], content, file.name, name, options)

    tables = of_sheets(file.name, sheets, options, hidden, as_shown)
    return [replace(one, partial=most in one.cells.index[-1:]) for one in tables]


def _cells(book: CalamineWorkbook, name: str, file: str, most: int | None) -> tuple[Grid, Merged]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    limits.SHEET_CELLS.check(sheet.total_height * sheet.total_width, file)
    return sheet.to_python(False, most, preserve_errors=True, empty_as_none=True), merged


def _stated(names: Sequence[str], options: ReadOptions) -> list[str]:
    wanted = [name.strip().casefold() for name in options.sheets]
    return [name for name in names if name.strip().casefold() in wanted]


def of_sheets(
    file: str,
    sheets: Mapping[str, Grid],
    options: ReadOptions,
    hidden: Sequence[str] = (),
    as_shown: Callable[[str], dict[int, str]] = lambda name: {},
) -> list[RawTable]:
    """Those that were named, or else the one with the bids and any with their times."""
    shown, stated = [name for name in sheets if name not in hidden], _stated(list(sheets), options)
    if len(stated) < len(set(options.sheets)) and len(shown) > 1:
        raise which_sheet(f"{file} lacks a sheet that was asked for.", shown)
    chosen = [name for name in stated or shown if any(map(any, sheets[name]))]
    if not chosen:
        raise InputError(f"{file} is empty.")
    if not stated and len(filled := chosen) > 1:
        heads = {name: _head(sheets[name], options) for name in filled}
        chosen = [name for name in filled if _names(heads[name], _OF_BIDS, options)]
        chosen = chosen or [n for n in filled if any(map(table.repeats_amounts, heads[n]))]
        if len(chosen) != 1:
            raise which_sheet(f"Which sheet of {file} holds the bids?", shown)
        chosen += [n for n in filled if n not in chosen and _names(heads[n], _OF_TIMES, options)]
    names = {name: f"{file} ({name})" if len(chosen) > 1 else file for name in chosen}
    tables = [_table(names[name], sheets[name], as_shown(name), options) for name in chosen]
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
    head = _head(rows, options)
    named = any(2 * len(set(header) & set(row)) > len(header) for row in head)
    alike = named or _names(head, _OF_BIDS, options)
    return sum(len(row) - row.count(None) - row.count("") for row in rows) if alike else 0


def which_sheet(cause: str, names: Sequence[str]) -> OpenQuestions:
    text = f"{cause} It has {wording.quoted(names)}."
    return OpenQuestions(Question("sheets", text, "--sheet NAME, once per sheet", tuple(names)))


def _head(rows: Grid, options: ReadOptions) -> list[list[str]]:
    head = rows[: (options.header_row or 0) + table.HEAD_ROWS]
    return [[cells.spelled(cell) or "" for cell in row] for row in head]


def _names(head: list[list[str]], wanted: list[set[str]], options: ReadOptions) -> bool:
    """Whether a row names all the fields of one of these sets."""
    stated = {vocabulary.key(column): field for field, column in options.columns.items() if column}
    by_row = (
        {field for cell in row for field in vocabulary.fields_named(cell)}
        | {stated.get(vocabulary.key(cell), "") for cell in row}
        for row in head
    )
    return any(fields <= named for named in by_row for fields in wanted)


def _table(name: str, rows: Grid, signs: dict[int, str], options: ReadOptions) -> RawTable:
    head = _head(rows, options)
    at = table.find_header(head, options.header_row, name)
    header = table.completed(head, at)
    frame = table.of_rows(rows[at + 1 :], range(at + 2, len(rows) + 1), range(len(header)))
    return RawTable(
        name,
        table.named(frame, header, name),
        table.set_aside(table.title_rows(head[:at], " | ")),
        standard=schema.is_export(head[at]),
        captions=table.captions(head[:at], header),
        signs=table.captions([[signs.get(place, "") for place in frame]], header)[0],
    )
