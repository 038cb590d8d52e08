"""What a cell's number format adds to its value: a percent sign, a currency, or leading zeros.

Calamine gives bare values, so the formats are looked up here, and for ODS the merged cells too.
"""

import functools
import io
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree import ElementTree

from bidscreen.intake import limits
from bidscreen.intake.options import OpenQuestions, Question, ReadOptions
from bidscreen.intake.values import numbers
from bidscreen.intake.values.cells import SignedNumber

_BUILT_IN = {"9": "0%", "10": "0.00%"}
_LITERAL = r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]'
_WITHOUT_TEXT = r"[_*].|\[(?!\$)[^\]]*\]"
_PADDED = r'(?:"[^"]*"|\\.)*0(?:0|\\?[-/]|"[-/]")*0'
_XLSX_CELL = r"""<{prefix}c (?=[^>]*s=["']({styles})["'])(?:[^>]*?r=["']([A-Z]+)(\d+))?"""
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_ODS_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"

# A column, a format in Excel's notation, and the rows that have it there. All count from 0.
Formatted = tuple[int, str, Iterable[int]]
# The first and the last cell of each range, each as a row and a column.
Merged = list[tuple[tuple[int, int], tuple[int, int]]]
Grid = list[list[Any]]


def apply(
    rows: Grid, merged: Merged, content: bytes, file: str, sheet: str, options: ReadOptions
) -> dict[int, str]:
    """Replace the numbers that show as more than a number. Where all show the same currency,
    they stay bare, and it is returned for each of their columns."""
    try:
        formatted = list(_formatted(content, sheet, len(rows), merged))
    # On a damaged file, xlrd raises errors of every kind.
    except Exception as error:
        formatted = []
        text = (
            f"The cell formats of {file} cannot be read. If it shows percent signs, currencies or "
            "leading zeros, save it as xlsx. Does it show only bare numbers?"
        )
        if not options.bare_numbers:
            raise OpenQuestions(Question("bare_numbers", text, "--bare-numbers")) from error
    kinds = {(column, _sign(code)) for column, code, _ in formatted}
    whole = {column: sign for column, sign in kinds if sign in numbers.CURRENCIES}
    if len({sign for column, sign in kinds if column in whole}) > 1:
        whole = {}
    for column, code, numbered in (one for one in formatted if one[0] not in whole):
        sign = _sign(code)
        for row in (rows[number] for number in numbered if number < len(rows)):
            if column < len(row) and type(value := row[column]) in (float, int):
                row[column] = SignedNumber(value, sign) if sign else _padded(value, code)
    # A cell merged downwards, such as a tender's id, belongs to each of its rows.
    for (top, left), (bottom, _) in merged:
        for below in rows[top + 1 : bottom + 1]:
            below[left : left + 1] = rows[top][left : left + 1]
    return whole


def _formatted(content: bytes, sheet: str, rows: int, merged: Merged) -> Iterator[Formatted]:
    if not content.startswith(b"PK"):
        return _of_xls(content, sheet, rows)
    book = zipfile.ZipFile(io.BytesIO(content))
    if "content.xml" in book.namelist():
        return _of_ods(book, sheet, rows, merged)
    # No library reads the formats of xlsb, whose styles.bin ends in a KeyError here.
    styled = any(name.startswith("xl/styles.") for name in book.namelist())
    return _of_xlsx(book, sheet) if styled else iter(())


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


def _of_xlsx(book: zipfile.ZipFile, sheet: str) -> Iterator[Formatted]:
    from xlsxwriter.utility import xl_cell_to_rowcol

    styles = ElementTree.fromstring(book.read("xl/styles.xml"))
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = _BUILT_IN | {one.get("numFmtId", ""): one.get("formatCode", "") for one in own}
    used = (codes.get(one.get("numFmtId", ""), "") for one in styles.iterfind("{*}cellXfs/{*}xf"))
    meaningful = {str(style): code for style, code in enumerate(used) if _adds_meaning(code)}
    if not meaningful:
        return
    # A search of the text is several times as quick as parsing it, which calamine has done.
    content, found = book.read(_member(book, sheet)).decode(), defaultdict(list)
    prefix = next(iter(re.findall(r"<(\w+:)worksheet", content[:1000])), "")
    cell = _XLSX_CELL.format(prefix=prefix, styles="|".join(meaningful))
    for style, letters, row in re.findall(cell, content):
        found[letters, style].append(row)
    if "0" in meaningful or not all(letters for letters, _ in found):
        raise ValueError("Cells may leave out the default style, or their own address.")
    for (letters, style), rows in found.items():
        yield xl_cell_to_rowcol(f"{letters}1")[1], meaningful[style], (int(row) - 1 for row in rows)


def _member(book: zipfile.ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    sheet = next(one for one in sheets if one.get("name") == name)
    link = next(value for key, value in sheet.attrib.items() if key.endswith("}id"))
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    target = next(one.get("Target", "") for one in links if one.get("Id") == link)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _of_xls(content: bytes, name: str, rows: int) -> Iterator[Formatted]:
    import xlrd

    lenient = {"ignore_workbook_corruption": True, "logfile": io.StringIO(), "on_demand": True}
    with xlrd.open_workbook(file_contents=content, formatting_info=True, **lenient) as book:
        codes = _BUILT_IN | {str(one.format_key): one.format_str for one in book.format_list}
        # Every workbook has named styles such as “Percent”, whether or not a cell uses them.
        used = ["" if xf.is_style else codes.get(str(xf.format_key), "") for xf in book.xf_list]
        if not any(map(_adds_meaning, used)):
            return
        sheet = book.sheet_by_name(name)
        for column in range(sheet.ncols):
            styles = [sheet.cell_xf_index(row, column) for row in range(min(rows, sheet.nrows))]
            for style in (style for style in set(styles) if _adds_meaning(used[style])):
                yield column, used[style], [row for row, own in enumerate(styles) if own == style]


def _of_ods(book: zipfile.ZipFile, sheet: str, rows: int, merged: Merged) -> Iterator[Formatted]:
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


def _of_ods_row(row: ElementTree.Element, own: range, merged: Merged) -> Iterator[Formatted]:
    end = 0
    for cell in row:
        start, end = end, end + _count(cell, "columns-repeated")
        columns = range(start, min(end, limits.COLUMNS.most))
        if (height := _count(cell, "rows-spanned")) > 1:
            merged += [((own.start, at), (own.start + height - 1, at)) for at in columns]
        if _adds_meaning(code := _ods_code(cell)):
            yield from ((column, code, own) for column in columns)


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
