"""Tables inside other documents: web pages, and JSON that follows no standard."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import msgspec
import pandas as pd
from lxml import etree, html

from bidscreen.errors import InputError
from bidscreen.intake import limits, table, vocabulary
from bidscreen.intake.formats import streams
from bidscreen.intake.formats.streams import File
from bidscreen.intake.table import RawTable

# Marks where a page starts a new line, which a line break in its source does not.
_BREAK = "\N{LINE SEPARATOR}"
_HIDDEN = "//td//*[contains(translate(@style, ' ', ''), 'display:none')]"
# Struck out beside its correction. A cell that is struck out whole has nothing else to read.
_REPLACED = "(//del | //s | //strike)[normalize-space(ancestor::td[1]) != normalize-space()]"
# What an API says beside a list under one of these is about its answer, and not about the bids.
_WRAPPERS = ("data", "value", "result", "results", "records", "rows")


def of_html(file: File, encoding: str) -> dict[str, list[list[Any]]]:
    """The cells of each table that holds no other. The HTML parser knows no entity declarations,
    and follows no address."""
    with streams.as_utf8(file, encoding) as stream:
        page = etree.fromstring(stream.read(), html.HTMLParser(encoding="utf-8", huge_tree=True))
    if page is None or page.xpath("//worksheet") or not (found := page.xpath("//table[.//tr]")):
        raise InputError(
            f"{file.name} is neither a web page with a table nor an eForms notice.",
            "Open it in a spreadsheet, and save it as xlsx or CSV.",
        )
    for void in page.xpath(f"{_HIDDEN} | {_REPLACED}"):
        void.tag = "style"
    etree.strip_elements(page, "script", "style", with_tail=False)
    for block in page.iter("br", "p", "div", "li"):
        block.tail = f"{_BREAK}{block.tail or ''}"
    # As a footnote's mark, a raised 1 must not become the price's last digit.
    for raised in page.iter("sup"):
        for element in raised.iter():
            element.text = "*" if (element.text or "").strip().isdigit() else element.text
    grids = (_grid(one, file.name) for one in found)
    return {f"Table {number}": grid for number, grid in enumerate(grids, 1)}


def _grid(element: html.HtmlElement, file: str) -> list[list[Any]]:
    """As in a workbook, a cell that spans several rows belongs to each."""
    lines = element.xpath("tr | thead[th] | */tr | */*/tr[not(ancestor::table[1]/parent::td)]")
    rows: list[dict[int, str | None]] = [{} for _ in lines]
    for number, line in enumerate(lines):
        column = 0
        for cell in line.iterchildren("td", "th"):
            while column in rows[number]:
                column += 1
            down, across = (_span(cell.get(name, "")) for name in ("rowspan", "colspan"))
            limits.COLUMNS.check(column + across, file)
            limits.SHEET_CELLS.check(len(lines) * (column + across), file)
            frames_a_table = len(cell) and len(cell.xpath(".//tr")) > 2
            text = None if frames_a_table else _lines(cell.text_content()) or None
            for row in rows[number : number + down]:
                row |= dict.fromkeys(range(column, column + across)) | {column: text}
    width = max((max(row, default=0) for row in rows), default=0) + 1
    return [[row.get(column) for column in range(width)] for row in rows]


def _lines(text: str) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split(_BREAK))))


def _span(written: str) -> int:
    return max(int(written), 1) if written.strip().isdecimal() and len(written) < 9 else 1


def of_json(file: File, encoding: str) -> RawTable:
    with streams.as_utf8(file, encoding) as stream:
        # Python writes NaN for a missing number, although JSON has no such word.
        content = re.sub(rb'": ?NaN\b', b'":null', stream.read().removeprefix(codecs.BOM_UTF8))
    try:
        values = msgspec.json.Decoder().decode_lines(content)
        records = list(_records(values, file.name))
    except RecursionError as error:
        raise limits.JSON_DEPTH.refusal(file.name) from error
    except InputError:
        raise
    except (ValueError, TypeError) as error:
        raise streams.damaged(file.name, error) from error
    names = list(dict.fromkeys(chain.from_iterable(records)))
    limits.COLUMNS.check(len(names), file.name)
    rows = [list(map(one.get, names)) for one in records]
    frame = table.of_rows(rows, range(1, len(rows) + 1), names)
    return RawTable(file.name, table.named(frame, names, file.name))


def _records(values: list[Any], file: str) -> Iterator[dict[str, Any]]:
    """A row per object, or per entry of the one list of objects in it, such as a tender's bids."""
    for value in values:
        if isinstance(value, list):
            if value and isinstance(value[0], list) and isinstance([*value[0], 0][0], str):
                value = _of_columns({"columns": value[0], "data": value[1:]})
            yield from _records(value, file)
            continue
        if not isinstance(value, dict):
            raise InputError(f"{file} is JSON, and no list of bids.", "Give an object per bid.")
        if rows := _of_columns(value):
            yield from _records(rows, file)
            continue
        flat = dict(_flattened(value))
        lists = [k for k, v in flat.items() if isinstance(v, list) and v and isinstance(v[0], dict)]
        if not lists:
            yield flat
            continue
        known = {name: table.recognised(list(dict(_flattened(flat[name][0])))) for name in lists}
        name, *others = sorted(lists, key=lambda name: -known[name])
        if others and known[others[0]] == known[name]:
            cause = f"An object in {file} has several lists, “{name}” and “{others[0]}”."
            raise InputError(cause, "Keep only that of the bids.")
        outer = {key: value for key, value in flat.items() if key not in lists}
        tender = any("tender_id" in vocabulary.fields_named(key) for key in outer)
        outer = {} if name.rpartition(".")[2] in _WRAPPERS and not tender else outer
        for inner in _records(flat[name], file):
            yield outer | {f"{name}.{k}" if k in outer else k: v for k, v in inner.items()}


def _of_columns(value: dict[str, Any]) -> list[dict[str, Any]]:
    """As R and pandas may write a table: with the columns' names apart, or column by column."""
    if isinstance(names := value.get("columns"), list) and isinstance(value.get("data"), list):
        return [dict(zip(map(str, names), row, strict=True)) for row in value["data"]]
    columns = list(value.values())
    numbered = all(isinstance(one, dict) and "".join(one).isdigit() for one in columns)
    plain = all(isinstance(one, list) and not isinstance([*one, {}][0], dict) for one in columns)
    return pd.DataFrame(value, dtype=object).to_dict("records") if numbered or plain else []


def _flattened(node: dict[str, Any], path: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in node.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{path}{key}.")
        else:
            yield path + key, value
