"""Tables as CSV and Excel, in which no cell is ever a formula."""

import io
from pathlib import Path

import numpy as np
import pandas as pd

from bidscreen.errors import InputError

EXCEL_ROWS = 1_048_575
# Text that a spreadsheet would run, also behind apostrophes, so that the guard can be undone.
_FORMULA = r"^'*(?:\s*[=+\-@]|[\t\r])"


def guarded(table: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before text that starts like a formula."""
    table = table.copy(deep=False)
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind == "O":
            table.isetitem(position, _guard(table.iloc[:, position].astype("str")))
    return table.set_axis(_guard(pd.Series(table.columns, dtype="str")), axis="columns")


def _guard(text: pd.Series) -> pd.Series:
    risky = text.str.contains(_FORMULA)
    return text.mask(risky, "'" + text) if risky.any() else text


def as_csv(table: pd.DataFrame) -> bytes:
    """With a byte order mark where Excel would otherwise garble accents."""
    text = guarded(table).to_csv(index=False, lineterminator="\n")
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def as_excel(table: pd.DataFrame) -> bytes:
    if len(table) > EXCEL_ROWS:
        raise InputError(f"An Excel sheet holds {EXCEL_ROWS:,} rows. Use CSV for this table.")
    table = table.replace([np.inf, -np.inf], np.nan)
    for name in table.select_dtypes("datetimetz"):
        table[name] = table[name].astype("str")
    buffer = io.BytesIO()
    options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    with pd.ExcelWriter(buffer, "xlsxwriter", engine_kwargs={"options": options}) as writer:
        sheet = writer.book.add_worksheet("Table")
        # The options above still let {=...} through as an array formula.
        sheet.add_write_handler(
            str, lambda sheet, *cell: sheet.write_string(*cell) if cell[2] else 0
        )
        table.to_excel(writer, sheet_name="Table", index=False, freeze_panes=(1, 0))
        sheet.set_column(0, table.shape[1] - 1, 18)
    return buffer.getvalue()


def write(table: pd.DataFrame, path: Path) -> None:
    path.write_bytes(as_excel(table) if path.suffix.lower() == ".xlsx" else as_csv(table))
