"""What a cell's number format adds to its value: a percent sign, a currency, or leading zeros.

Calamine gives bare values, so the formats are looked up here, and for ODS the merged cells too.
"""

import functools
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from bidscreen.errors import InputError
from bidscreen.intake import limits
from bidscreen.intake.values import numbers
from bidscreen.intake.values.cells import SignedNumber

_BUILT_IN = {"9": "0%", "10": "0.00%"}
_LITERAL = r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]'
_WITHOUT_TEXT = r"[_*].|\[(?!\$)[^\]]*\]"
_PADDED = r'(?:"[^"]*"|\\.)*0(?:0|\\?[-/]|"[-/]")*0'
_XLSB_FORMAT, _XLSB_STYLE, _XLSB_CELL_STYLES = 44, 47, 617
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_ODS_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"

# A row and a column, both from 0, and a format in Excel's notation.
Formatted = tuple[int, int, str]
# The first and the last cell, each as a row and a column.
Merged = tuple[tuple[int, int], tuple[int, int]]


def apply(rows: list[list[Any]], path: Path, sheet: str) -> list[Merged]:
    """Replace the numbers that the sheet shows as more than a number. Gives an ODS's merges."""
    merged: list[Merged] = []
    for row, column, code in _formatted(path, sheet, len(rows), merged):
        if column < len(rows[row]) and type(value := rows[row][column]) in (float, int):
            sign = _sign(code)
            rows[row][column] = SignedNumber(value, sign) if sign else _padded(value, code)
    return merged


def _formatted(path: Path, sheet: str, rows: int, merged: list[Merged]) -> Iterator[Formatted]:
    with path.open("rb") as file:
        is_zip = file.read(2) == b"PK"
    if not is_zip:
        yield from _of_xls(path, sheet, rows)
        return
    with zipfile.ZipFile(path) as book:
        members = set(book.namelist())
        if {"xl/workbook.xml", "xl/styles.xml"} <= members:
            yield from _of_xlsx(book, sheet, rows)
        elif "content.xml" in members:
            yield from _of_ods(book, sheet, rows, merged)
        elif "xl/styles.bin" in members and any(
            map(_adds_meaning, _of_xlsb(book.read("xl/styles.bin")))
        ):
            raise InputError(
                f"{path.name} shows percent signs, currencies or leading zeros, which cannot be "
                "read from an xlsb file.",
                "Save it as xlsx.",
            )


@functools.lru_cache(1000)
def _adds_meaning(code: str) -> bool:
    return bool(_sign(code) or re.fullmatch(_PADDED, code))


@functools.lru_cache(1000)
def _sign(code: str) -> str:
    """A quoted "%" is only text, and does not multiply by 100 as a bare one does."""
    code = re.sub(_WITHOUT_TEXT, "", code.partition(";")[0])
    bare = re.sub(_LITERAL, "", code)
    if "%" in bare:
        return SignedNumber.SHARE
    text = re.sub(r"[\d#?.,()\s-]", "", _unquoted(code)).upper()
    return text if text == "%" else numbers.CURRENCIES.get(text, "")


def _unquoted(code: str) -> str:
    return re.sub(_LITERAL, lambda found: "".join(filter(None, found.groups())), code)


def _padded(value: float, code: str) -> float | str:
    if value < 0 or value % 1 or value > 2**53:
        return value
    parts = [part.group() for part in re.finditer(rf"{_LITERAL}|.", code)]
    digits = list(f"{int(value):0{parts.count('0')}}")
    # The first place takes the digits that the format has no room for.
    room = len(digits) - parts.count("0") + 1
    places = iter(["".join(digits[:room]), *digits[room:]])
    return "".join(next(places) if part == "0" else _unquoted(part) for part in parts)


def _of_xlsx(book: zipfile.ZipFile, sheet: str, rows: int) -> Iterator[Formatted]:
    styles = ElementTree.fromstring(book.read("xl/styles.xml"))
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = _BUILT_IN | {one.get("numFmtId", ""): one.get("formatCode", "") for one in own}
    used = (codes.get(one.get("numFmtId", ""), "") for one in styles.iterfind("{*}cellXfs/{*}xf"))
    meaningful = {str(style): code for style, code in enumerate(used) if _adds_meaning(code)}
    if not meaningful:
        return
    row = -1
    with book.open(_member(book, sheet)) as file:
        for _, element in ElementTree.iterparse(file):
            if element.tag.rpartition("}")[2] != "row":
                continue
            row, column = int(element.get("r", row + 2)) - 1, -1
            if row >= rows:
                return
            for cell in element:
                column = _column(cell.get("r", "")) if "r" in cell.attrib else column + 1
                if code := meaningful.get(cell.get("s", "0")):
                    yield row, column, code
            element.clear()


def _member(book: zipfile.ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    sheet = next(one for one in sheets if one.get("name") == name)
    link = next(value for key, value in sheet.attrib.items() if key.endswith("}id"))
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    target = next(one.get("Target", "") for one in links if one.get("Id") == link)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _column(reference: str) -> int:
    number = 0
    for letter in reference.rstrip("0123456789").upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def _of_xls(path: Path, name: str, rows: int) -> Iterator[Formatted]:
    import xlrd

    try:
        lenient = {"ignore_workbook_corruption": True, "logfile": io.StringIO()}
        with xlrd.open_workbook(path, formatting_info=True, on_demand=True, **lenient) as book:
            codes = _BUILT_IN | {str(one.format_key): one.format_str for one in book.format_list}
            used = [codes.get(str(style.format_key), "") for style in book.xf_list]
            if not any(map(_adds_meaning, used)):
                return
            sheet = book.sheet_by_name(name)
            for row, column in product(range(min(rows, sheet.nrows)), range(sheet.ncols)):
                if _adds_meaning(code := used[sheet.cell_xf_index(row, column)]):
                    yield row, column, code
    # On a damaged file, xlrd raises errors of every kind.
    except Exception as error:
        raise InputError(
            f"The cell formats of {path.name} cannot be read, and they may hold percent signs or "
            "currencies.",
            "Save it as xlsx.",
        ) from error


def _of_xlsb(styles: bytes) -> Iterator[str]:
    """The formats in use. No library reads them; the records are those of [MS-XLSB] 2.1.4."""
    stream, codes, of_cells = io.BytesIO(styles), dict(_BUILT_IN), False

    def number(shift: int = 0) -> int:
        byte = int.from_bytes(stream.read(1))
        return (
            byte << shift if byte < 128 or shift > 20 else (byte - 128 << shift) + number(shift + 7)
        )

    while stream.tell() < len(styles):
        kind, record = number(), stream.read(number())
        of_cells |= kind == _XLSB_CELL_STYLES
        if kind == _XLSB_FORMAT:
            codes[str(int.from_bytes(record[:2], "little"))] = record[6:].decode("utf-16-le")
        elif kind == _XLSB_STYLE and of_cells:
            yield codes.get(str(int.from_bytes(record[2:4], "little")), "")


def _of_ods(
    book: zipfile.ZipFile, sheet: str, rows: int, merged: list[Merged]
) -> Iterator[Formatted]:
    row, within = 0, False
    with book.open("content.xml") as file:
        for event, element in ElementTree.iterparse(file, ("start", "end")):
            if element.tag == f"{_ODS_TABLE}table":
                within = event == "start" and element.get(f"{_ODS_TABLE}name") == sheet
            if event != "end" or element.tag != f"{_ODS_TABLE}table-row":
                continue
            if within:
                if row >= rows:
                    return
                start, row = row, row + _count(element, "rows-repeated")
                yield from _of_ods_row(element, range(start, min(row, rows)), merged)
            element.clear()


def _of_ods_row(row: ElementTree.Element, own: range, merged: list[Merged]) -> Iterator[Formatted]:
    end = 0
    for cell in row:
        start, end = end, end + _count(cell, "columns-repeated")
        columns = range(start, min(end, limits.COLUMNS.most))
        if (height := _count(cell, "rows-spanned")) > 1:
            merged += [((own.start, at), (own.start + height - 1, at)) for at in columns]
        if _adds_meaning(code := _ods_code(cell)):
            yield from product(own, columns, [code])


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_ODS_TABLE}number-{what}", 1))


def _ods_code(cell: ElementTree.Element) -> str:
    """The format that gives what the cell shows."""
    kind, currency = (cell.get(f"{_ODS_OFFICE}{name}", "") for name in ("value-type", "currency"))
    if kind == "percentage":
        return "0%"
    if currency:
        return f'0"{currency}"'
    shown = "".join(text for line in cell.iterfind(f"{_ODS_TEXT}p") for text in line.itertext())
    if kind not in ("float", "currency") or re.fullmatch(r"0|[-−]?[1-9]\d*", shown):
        return ""
    return re.sub(r"\d", "0", re.sub(r"\D+", r'"\g<0>"', shown))
