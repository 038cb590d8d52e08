"""Many files, a folder or a zip as one batch."""

import shutil
import zipfile

import pandas as pd
import pytest

from bidscreen import intake
from bidscreen.errors import InputError
from bidscreen.store import contents, datasets
from bidscreen.workflows import importing
from tests.intake.test_files import workbook
from tests.support import run

HEAD = "Tender,Bidder,Item,Price,Deadline,Status\n"


def letting(tender, day, status="valid"):
    rows = ("A,1,10", "A,2,20", "B,1,11", "B,2,22")
    return HEAD + "".join(f"{tender},{row},{day} 10:00,{status}\n" for row in rows)


@pytest.fixture
def folder(tmp_path, write):
    (tmp_path / "lettings" / "2024").mkdir(parents=True)
    for month in range(1, 6):
        day = f"0{month}/{25 if month == 5 else 10}/2024"
        write(letting(f"T{month}", day, "odd" if month > 3 else "ok"), f"lettings/2024/{month}.csv")
    for litter in ("README.txt", "scan.pdf", ".DS_Store", "~$open.xlsx"):
        write("no table", f"lettings/{litter}")
    return tmp_path / "lettings"


@pytest.mark.parametrize("packed", [False, True])
def test_each_question_is_asked_once_and_the_files_settle_the_rest(folder, packed):
    source = shutil.make_archive(folder, "zip", folder) if packed else folder
    refused = run("import", source, "--dataset", "d")
    status, shape = refused.stderr.splitlines()
    assert refused.exit_code == 2 and "row 2 of 2024/4.csv" in status and "--shape" in shape
    flags = ["--shape", "items", "--status", "odd=valid", "--no-news"]
    told = run("import", source, "--dataset", "d", *flags).stderr.splitlines()
    assert len(told) == 4 and "“README.txt” and “scan.pdf”" in told[1]
    bids = importing.bids_of("d").sort_values(["tender_id", "bidder"])
    assert bids["price"].tolist() == [30, 33] * 5
    assert bids["deadline"].dt.month.unique().tolist() == [1, 2, 3, 4, 5]
    assert contents.history(datasets.get("d"))["files"][0].endswith("2024/5.csv")
    assert run("export", source, *flags[:-1]).stdout.count("\n") == 11


def test_rows_keep_their_file_and_number(read):
    reading = read("Tender,Price\nT,1\n,2", "Title\n\nPrice,Tender\n3,U\nabc,U", blank_ids="skip")
    assert reading.bids[["file", "row"]].values.tolist() == [["a.csv", 2], ["b.csv", 4]]
    listed = reading.rejected[["file", "row"]].values.tolist()
    assert listed == [["a.csv", 3], ["b.csv", 1], ["b.csv", 5]]


def test_files_that_differ_in_their_conventions_each_keep_their_own(read):
    def file(tender, *rows):
        return "Tender;Price;Date\n" + "\n".join(f"{tender}{n};{r}" for n, r in enumerate(rows))

    many = file("T", *["1,200.50;25/03/2024"] * 200, "1.200;03/04/2024")
    bids = read(many, file("U", "1.200,50;03/25/2024", "1.200;03/04/2024")).bids
    assert bids["price"].tolist()[-3:] == [1.2, 1200.5, 1200]
    assert bids["date"].dt.month.tolist()[-3:] == [4, 3, 3]


def test_a_column_more_is_the_same_layout(read):
    wider = letting("U", "03/25/2024").replace("\n", ",x\n")
    bids = read(letting("T", "03/04/2024"), wider, shape="items").bids
    assert set(bids["deadline"].dt.month) == {3}


def test_the_items_of_a_file_that_comes_twice_are_not_doubled(read):
    text = letting("T", "2024-03-04")
    reading = read(text, text + letting("U", "2024-03-05").removeprefix(HEAD), shape="items")
    assert reading.bids["price"].tolist() == [30, 33] * 2


def test_a_third_file_that_contradicts_two_is_refused(read):
    with pytest.raises(InputError, match=r"c\.csv differs"):
        read(*(f"Tender,Bidder,Price\nT,A,{price}" for price in (100, 100, 115)))


def test_a_file_or_sheet_per_tender(read, tmp_path):
    bids = read("Bidder,Price\nA,1\nB,2", "Bidder,Price\nA,3\nB,4").bids
    assert bids["tender_id"].tolist() == [*"aabb"]
    rows = [["Bidder", "Price"], ["A", 1]]
    path = workbook(tmp_path / "b.xlsx", May=rows, June=rows)
    bids = intake.read([path], intake.ReadOptions(sheets=["May", "June"])).bids
    assert bids["tender_id"].tolist() == ["b (May)", "b (June)"]


def test_a_blank_id_is_not_filled_from_another_file(read):
    reading = read(
        "Tender,Bidder,Price\nT,A,1\n,B,2", "Tender,Bidder,Price\n,C,3\nU,A,4", blank_ids="fill"
    )
    assert reading.bids["bidder"].tolist() == [*"ABA"]


def test_a_zip_of_workbooks_and_one_without_tables(tmp_path):
    path = workbook(tmp_path / "b.xlsx", Bids=[["Tender", "Price"], ["T", 5]])
    with zipfile.ZipFile(tmp_path / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, "in/b.xlsx")
        archive.writestr("c.parquet", pd.DataFrame({"Tender": ["U"], "Price": [6]}).to_parquet())
    assert intake.read([tmp_path / "all.zip"]).bids["price"].tolist() == [6, 5]
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("scan.pdf", "%PDF")
    with pytest.raises(InputError, match=r"no file of bids.*“scan\.pdf”"):
        intake.read([tmp_path / "all.zip"])


def test_indianas_lettings_share_one_question(real_data):
    paths = sorted((real_data / "tabulations").glob("indiana_20??-??-??.*"))
    with pytest.raises(intake.OpenQuestions) as raised:
        intake.read(paths)
    assert [one.option for one in raised.value.questions] == ["shape"]
    reading = intake.read(paths, intake.ReadOptions(shape="items"))
    assert reading.bids["date"].max() == pd.Timestamp("2026-05-07") and len(reading.notes) < 6


def test_one_file_may_name_its_lots_once_and_another_in_every_row(asked):
    header = "Tender,Lot,Bidder,Price\n"
    assert asked(f"{header}T,1,A,5\nT,1,B,6", f"{header}U,1,A,5\nU,,B,6") == ["blank_ids"]


def test_files_of_unlike_conventions_are_asked_for_their_time_zone(asked):
    header = "Tender;Price;Deadline\n"
    assert asked(f"{header}T;1,5;2024-03-04 10:00Z", f"{header}U;1.5;2024-03-04 10:00") == [
        "time_zone"
    ]
