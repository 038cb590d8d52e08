"""Tables as CSV and Excel, in which no cell is ever a formula."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bidscreen import parallel, paths
from bidscreen.errors import InputError
from bidscreen.intake import listings
from bidscreen.intake.values.cells import may_hold
from bidscreen.store.database import OFFLINE

EXCEL_ROWS = 1_048_575
_BATCH = 30_000
_QUOTED = ',"\r\n'
# What a spreadsheet would run. Apostrophes before it match too, so a reader can always strip one.
_FORMULA = r"^'*(?:\s*[=+\-@]|[\t\r])"


def as_csv(table: pd.DataFrame) -> bytes:
    return b"".join(_csv_parts(table))


def _csv_parts(table: pd.DataFrame) -> Iterator[bytes]:
    """With a byte order mark where Excel would otherwise garble accents.

    DuckDB writes the lines, but not the file: COPY TO would need a draft on disk for a download.
    """
    header = pd.DataFrame([[str(name) for name in table.columns]], dtype="str")
    parts = [_prepared(header), _prepared(table)]
    texts = (c for cells, _ in parts for c in cells.columns if pa.types.is_large_string(c.type))
    if not all(pc.all(pc.string_is_ascii(text), min_count=0).as_py() for text in texts):
        yield codecs.BOM_UTF8
    batches = [(batch, line) for cells, line in parts for batch in cells.to_batches(_BATCH)]
    with duckdb.connect(config={**OFFLINE, "temp_directory": "", "threads": 1}) as database:
        yield from parallel.each_lazily(lambda batch: _lines(database, *batch), batches)


def _prepared(table: pd.DataFrame) -> tuple[pa.Table, str]:
    """Its cells, and the SQL that makes a line of them."""
    columns, cells = {}, []
    for position, (_, column) in enumerate(table.items()):
        name = f"c{position}"
        columns[name] = _writable(column)
        filled = columns[name].null_count < len(table)
        cells.append(_cell(name, column) if filled else "''")
    return pa.table(columns), f"concat({', chr(44), '.join(cells)}, chr(10))"


def _lines(database: duckdb.DuckDBPyConnection, batch: pa.RecordBatch, line: str) -> bytes:
    with database.cursor() as cursor:
        cursor.execute("SET enable_progress_bar = false")
        written = cursor.from_arrow(pa.table(batch)).select(line).to_arrow_table()
    lines = written.column(0).combine_chunks().cast(pa.binary())
    return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), b"")[0].as_py()


def _writable(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "iuf":
        return pa.array(column, from_pandas=True)
    if getattr(column.dtype, "tz", None):
        return pa.array(listings.moments_as_text(column))
    return pa.array(column.astype("str"), pa.large_string(), from_pandas=True)


def _cell(name: str, column: pd.Series) -> str:
    """SQL for one cell. Text that starts like a formula gets an apostrophe, and then CSV quotes."""
    if column.dtype.kind != "O":
        return f"{name}::TEXT"
    # No letter or digit starts a formula, which spares nearly every cell the pattern.
    risky = (
        f"({name} < '0' OR {name} BETWEEN '=' AND 'A') AND regexp_matches({name}, $${_FORMULA}$$)"
    )
    text = f"if({risky}, chr(39) || {name}, {name})"
    if column.dtype == "str" and not may_hold(column, _QUOTED):
        return text
    quoted = f"""'"' || replace({text}, '"', '""') || '"'"""
    marks = " OR ".join(f"contains({name}, chr({ord(mark)}))" for mark in _QUOTED)
    return f"if({marks}, {quoted}, {text})"


def as_excel(table: pd.DataFrame) -> bytes:
    if len(table) > EXCEL_ROWS:
        raise InputError(f"An Excel sheet holds {EXCEL_ROWS:,} rows.", "Use CSV for this table.")
    import xlsxwriter

    buffer = io.BytesIO()
    # In memory, or drafts of the sheet would lie in the system's temporary folder.
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with xlsxwriter.Workbook(buffer, options) as book:
        sheet = book.add_worksheet("Table")
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, table.shape[1] - 1, 18)
        for place, (name, column) in enumerate(table.reset_index(drop=True).items()):
            sheet.write_string(0, place, str(name))
            filled = _for_excel(column)
            for row, cell in zip(filled.index + 1, filled.tolist(), strict=True):
                # The library's own choice would take some text for a formula or a link.
                if isinstance(cell, str):
                    sheet.write_string(row, place, cell)
                else:
                    sheet.write(row, place, cell)
    return buffer.getvalue()


def _for_excel(column: pd.Series) -> pd.Series:
    """The cells that are not empty. Excel knows neither infinity nor time zones."""
    if getattr(column.dtype, "tz", None):
        column = listings.moments_as_text(column)
    if column.dtype == object:
        column = column.map(lambda cell: cell if pd.api.types.is_scalar(cell) else str(cell))
    column = column.dropna()
    return column if column.dtype.kind == "M" else column[~column.isin([np.inf, -np.inf, ""])]


def write(table: pd.DataFrame, path: Path) -> None:
    parts = [as_excel(table)] if path.suffix.lower() == ".xlsx" else _csv_parts(table)
    with paths.whole_file(path) as file:
        file.writelines(parts)
