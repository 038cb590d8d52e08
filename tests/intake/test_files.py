"""Formats, damaged files and limits."""

import datetime
import gzip
import zipfile
from dataclasses import replace

import pandas as pd
import pytest
import xlsxwriter

from bidscreen import intake
from bidscreen.bids.rejections import Rejection
from bidscreen.errors import InputError
from bidscreen.intake import limits
from bidscreen.intake.formats import streams

CLEAN = "tender_id,bidder,price\nT1,Alder,100\nT1,Birch,102\n"


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def test_every_row_is_used_or_listed_with_its_number_and_text(read):
    reading = read(
        "Bids of March\n\n"
        "tender_id,bidder,price\n"
        '#1,"Alder\nand Sons",100\n'
        "\n"
        "#1,Birch,1,020\n"
        "tender_id,bidder,price\n"
        ",Cedar,104\n"
        "#1,Damson,106,\n"
        "1.23457E+18,Elm,5\n"
        "Total,,206\n"
        "Prices without tax,,\n"
    )
    assert reading.bids[["bidder", "row"]].values.tolist() == [["Alder and Sons", 4], ["Damson", 9]]
    assert reading.rejected[["row", "text", "reason"]].values.tolist() == [
        [1, "Bids of March", Rejection.ABOVE_HEADER],
        [6, "#1,Birch,1,020", Rejection.TOO_MANY_CELLS],
        [7, "tender_id,bidder,price", Rejection.REPEATED_HEADER],
        [8, ",Cedar,104", Rejection.NO_TENDER_ID],
        [10, "1.23457E+18,Elm,5", Rejection.ROUNDED_ID],
        [11, "Total,,206", Rejection.TOTAL],
        [12, "Prices without tax,,", Rejection.NOTE],
    ]
    assert reading.rows_read == len(reading.bids) + len(reading.rejected)


def test_a_short_row_is_padded_only_where_empty_ends_are_never_written(read):
    header = "tender_id,bidder,price,region\nT,A,100,ZH\nT,B,102\n"
    assert read(header).bids["price"].tolist() == [100, 102]
    assert read(header + "T,C,104,\n").rejected["row"].tolist() == [3]


def test_quotes_after_a_space(read):
    bids = read('tender_id, bidder, price\n"T", "Alder, Inc.", 100\n"T", "Birch", 102\n').bids
    assert bids[["bidder", "price"]].values.tolist() == [["Alder, Inc.", 100], ["Birch", 102]]


@pytest.mark.parametrize("header", ["tender_id,bidder,price", "tender_id,price,bidder"])
def test_an_open_quote_never_swallows_rows(read, header):
    row = 'T,"1,1' if header.endswith("price") else 'T,1,"1'
    with pytest.raises(InputError, match=r"Row 3 .* quotation mark"):
        read(f"{header}\nT,2,2\n{row}\nT,3,3\nT,4,4\n")


def test_a_title_that_looks_like_a_header_is_passed_over(read):
    assert len(read("Buyer:,Town,Date:,2024-03-05\n" + CLEAN).bids) == 2


def test_the_header_row_can_be_stated(read):
    reading = read("x,y\nA,B\n1,100\n", header_row=2, columns={"tender_id": "a", "price": "B"})
    assert reading.bids[["tender_id", "price"]].values.tolist() == [["1", 100]]


def test_an_accent_after_the_first_block_decides_the_encoding(write, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 4096)
    text = CLEAN + "".join(f"T{n},Alder,100\n" for n in range(2, 900)) + "T0,Bäumli Gleisbau,1\n"
    bids = intake.read([write(text, encoding="cp1252")]).bids
    assert bids["bidder"].iloc[-1] == "Bäumli Gleisbau"


def test_windows_text_is_not_taken_for_mac_text(read):
    text = "Report;;\rTENDER ID;Supplier;Price\r" + "T;Bäumli Gleisbau AG;1,050.55\r" * 3
    reading = read(text.encode("cp1252"))
    assert set(reading.bids["bidder"]) == {"Bäumli Gleisbau AG"}
    assert "“Bäumli”" in reading.notes[0]


@pytest.mark.parametrize("name", ["Società Edile Srl", "Niccolò Rossi Srl", "Caffè Roma"])
def test_one_accent_is_no_other_script(read, name):
    text = f"tender_id;bidder;price\nT;{name};9\nT;Orion;8"
    assert read(text.encode("cp1252")).bids["bidder"][0] == name


def test_a_wrong_encoding_is_a_question(asked):
    assert asked((CLEAN + "T1,Föhre,3").encode("cp1252"), encoding="utf-8") == ["encoding"]


def test_a_name_is_no_pattern_and_an_ending_is_no_format(write):
    write(CLEAN.replace("100", "999"), "b1.xlsx")
    path = write(gzip.compress(CLEAN.encode()), "b[1].xlsx")
    assert intake.read([path]).bids["price"].tolist() == [100, 102]


def test_cells_of_a_workbook_keep_their_meaning(tmp_path):
    day, noon = datetime.datetime(2024, 3, 4), datetime.time(12, 30)
    rows = [
        ["Tender", "Bidder", "Price", "Submission date", "Submission time", "Deadline"],
        ["007", "00123", 1.234, day, noon, day],
        [7, 123, "1.300,50", day, "9:00", day],
    ]
    bids = intake.read([workbook(tmp_path / "b.xlsx", Bids=rows)]).bids
    assert bids[["tender_id", "bidder", "price"]].values.tolist() == [
        ["007", "00123", 1.234],
        ["7", "123", 1300.5],
    ]
    assert bids["submitted_at"].dt.strftime("%d %H:%M").tolist() == ["04 12:30", "04 09:00"]
    assert bids["deadline"][0] == pd.Timestamp("2024-03-04 23:59:59")


def test_merged_ids_and_error_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "b.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["Tender", "Price"], ["", 100], ["", 102], ["T2"]]):
            sheet.write_row(number, 0, row)
        sheet.merge_range("A2:A3", "T1")
        sheet.write_formula("B4", "=1/0", None, "#DIV/0!")
    reading = intake.read([tmp_path / "b.xlsx"])
    assert reading.bids["tender_id"].tolist() == ["T1", "T1", "T2"]
    assert reading.bids["price"].count() == 2 and reading.blanked["text"].tolist() == ["#DIV/0!"]


def test_a_sheet_is_asked_for_only_when_several_hold_bids(tmp_path):
    bids = [["Tender", "Price"], ["T", 100]]
    one = workbook(tmp_path / "one.xlsx", Notes=[["Read me"]], Bids=bids)
    assert "not “Notes”" in intake.read([one]).notes[0]
    two = workbook(tmp_path / "two.xlsx", March=bids, April=[bids[0], ["U", 200]])
    with pytest.raises(intake.OpenQuestions, match=r"“March” and “April”.*--sheet"):
        intake.read([two])
    both = intake.read([two], intake.ReadOptions(sheets=("march", "April")))
    assert both.bids["file"].tolist() == ["two.xlsx (March)", "two.xlsx (April)"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b" \n\n", "is empty"),
        (b"tender_id,price\n", "no rows of bids"),
        (b"tender_id,price\nT,cheap\n", "holds no prices"),
        (b"tender_id,price\n,100\n", Rejection.NO_TENDER_ID.words),
        (b"just some words\nand more\n", "Which column"),
        (bytes(range(256)) * 8, "not a table"),
        (b"PK\x03\x04 cut off", "cannot be opened as a workbook"),
        (b"PAR1 cut off", "damaged"),
        (gzip.compress(CLEAN.encode())[:-12], "damaged"),
        (b"<html><table>", "web page"),
        (b'{"ocid": "1", "bids": ', "damaged"),
        (b'[{"ocid": "1", "bids": {}}, {"tender": 1}]', "no “ocid”"),
        (b"[[1, 2]]", "no list of bids"),
        (b"%PDF-1.7", "is a PDF.* Excel or CSV"),
        (b"<stata_dta><header>", "damaged"),
        (b'{"ocid": "1", "bids": [1]}', "wrong structure"),
        (b"[" * 200_000, "levels of nesting"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_get_a_message(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize("name", ["BYTES", "UNPACKED_BYTES", "ROWS", "COLUMNS"])
def test_limits_refuse_with_a_remedy(read, monkeypatch, name):
    limit = replace(getattr(limits, name), most=2)
    monkeypatch.setattr(limits, name, limit)
    with pytest.raises(InputError, match=f"more than 2 {limit.unit}. {limit.remedy}"):
        read(gzip.compress(CLEAN.encode()))


def test_a_workbook_is_refused_by_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", replace(limits.UNPACKED_BYTES, most=10_000))
    with zipfile.ZipFile(tmp_path / "b.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 20_000)
    with pytest.raises(InputError, match="when unpacked"):
        intake.read([tmp_path / "b.xlsx"])


def test_a_preview_reads_only_the_first_rows(write, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 4096)
    (table,) = intake.load([write(CLEAN + "T2,Alder,100\n" * 5000)], most=100)
    assert table.partial and 100 <= len(table.cells) < 1000
