import csv
import io
import zipfile

import pandas as pd
from python_calamine import CalamineWorkbook

from bidscreen.report import tables

NAMES = ["=1+1", "+A", "-A", "@A", " =A", "{=1+1}", "http://127.0.0.1:9/x", "007", "Bäumli"]
TABLE = pd.DataFrame({"=name": NAMES, "skew": -1.5})


def test_no_csv_cell_is_a_formula_and_numbers_stay_numbers():
    header, *rows = csv.reader(io.StringIO(tables.as_csv(TABLE).decode("utf-8-sig")))
    assert header == ["'=name", "skew"]
    assert [row[0] for row in rows] == [f"'{name}" for name in NAMES[:5]] + NAMES[5:]
    assert {row[1] for row in rows} == {"-1.5"}


def test_excel_holds_names_exactly_and_as_text():
    body = tables.as_excel(TABLE.assign(at=pd.Timestamp("2024-03-05", tz="UTC"), blank=None))
    book = CalamineWorkbook.from_filelike(io.BytesIO(body))
    rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[0] for row in rows] == ["=name", *NAMES]
    sheet = zipfile.ZipFile(io.BytesIO(body)).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet
    assert b"hyperlink" not in sheet
