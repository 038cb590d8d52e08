import io
import os
import re
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from bidscreen.errors import InputError
from bidscreen.intake import ReadOptions
from bidscreen.intake.formats import streams
from bidscreen.jobs import Job
from bidscreen.progress import silent
from bidscreen.store import codec, contents, datasets
from bidscreen.ui import links
from bidscreen.ui.upload import preview
from bidscreen.workflows import importing, uploads
from testbed import ROOT
from tests.support import INPUTS, opened, words_on

BIDS = "tender_id,bidder,price\nT1,Alder,100\nT1,Birch,102\n"


@pytest.fixture(autouse=True)
def visited(monkeypatch):
    """Jobs run at once, and moves to other pages are recorded instead of made."""

    def start(job, task, *arguments):
        job.folder.mkdir()
        codec.save(task(*arguments, progress=silent), job.result_file)

    pages = []
    monkeypatch.setattr(Job, "start", start)
    monkeypatch.setattr(uploads, "keep_sweeping", lambda: None)
    monkeypatch.setattr(links, "go", lambda page, dataset: pages.append((page, dataset)))
    return pages


class Page:
    def __init__(self, *contents, **query):
        self.app = AppTest.from_file(ROOT / "app.py", default_timeout=60)
        self.app.switch_page("pages/upload.py").query_params.update(query)
        self.app.run()
        if contents:
            files = [
                (one.name, one.read_bytes(), "")
                if isinstance(one, Path)
                else (f"f{n}.csv", one.encode(), "")
                for n, one in enumerate(contents)
            ]
            self.app.file_uploader[0].set_value(files).run()

    def widget(self, kind, label):
        return next(one for one in getattr(self.app, kind) if one.label.startswith(label))

    def choose(self, label, value, kind="selectbox"):
        self.widget(kind, label).set_value(value).run()
        return self

    def click(self, label):
        self.widget("button", label).click().run()
        return self

    @property
    def ready(self):
        return not self.widget("button", "Confirm").disabled

    @property
    def text(self):
        assert not self.app.exception
        return " ".join(element.proto.body for element in self.app.get("html"))


def copies(workspace):
    return [path for path in workspace.glob("uploads/**/*") if path.is_file()]


def test_questions_become_widgets_and_answers_outlive_a_reload(workspace, visited):
    ambiguous = (INPUTS / "ambiguous.csv").read_text()
    page = Page(ambiguous)
    assert "2 questions" in page.text and not page.ready
    assert all(path.stat().st_mode & 0o077 == 0 for path in copies(workspace))
    page.choose("Decimal mark", "comma").choose("Date order", "mdy")
    page = Page(**page.app.query_params)
    assert "Found 3 bids" in page.text and datasets.list_all() == []
    page.choose("Name of the new", "Spring", "text_input").click("Confirm")
    assert visited == [("overview", "Spring")] and copies(workspace) == []
    assert importing.bids_of("Spring")["submitted_at"].dt.month.tolist() == [3, 4, 5]

    page = Page(ambiguous.replace("T1", "T2"), dataset="Spring")
    assert "choices made for that one apply" in page.text
    assert "“T2” as “T1”" in page.click("Confirm").text and not page.ready
    page.choose("The new tender is", "different").click("Confirm")
    assert visited[-1] == ("datasets", "Spring")
    assert importing.bids_of("Spring")["price"].tolist() == [1200, 1250, 1300] * 2


def test_discounts_vat_and_doubtful_columns_are_widgets():
    rows = "T,A,10%,1000,x\nT,B,20%,1000,"
    page = Page(f"Tender,Bidder,Bid,Estimate,Chosen\n{rows}")
    assert "2 questions" in page.text and "--" not in page.text
    page.choose("What the bids are", True).choose("Column for “Awarded”", " ")
    assert "reserve price less the discount" in page.text and page.ready
    page = Page((INPUTS / "awards" / "vat.csv").read_text())
    assert "not compared until" in page.text and page.ready
    assert "20% VAT" in page.choose("VAT rate", 20.0, "number_input").text


def test_columns_and_status_words_are_mapped_by_hand():
    page = Page("Job,Cost,Status\nT,100,gone\nT,102,ok")
    assert "Which column" in page.text
    page.choose("Tender", "Job").choose("Price", "Cost")
    page.choose("Status word 1", "withdrawn")
    assert "Needs a column for the submission time" in page.text
    page.click("Confirm")
    assert importing.bids_of("f0")["status"].tolist() == ["withdrawn", "valid"]


def test_a_bidder_can_be_declared_the_estimate():
    page = Page(f"{BIDS}T1,County Estimate,90")
    assert "among the bidders" in page.text and not page.ready
    assert "Found 2 bids" in page.choose("Name 1", "estimate").text


def test_differences_are_shown_before_anything_changes(write, workspace):
    importing.import_files(write(BIDS), "d")
    page = Page(BIDS.replace("102", "103"), dataset="d").click("Confirm")
    assert "differs from" in page.text and page.widget("button", "Add to").disabled
    assert importing.bids_of("d")["price"].max() == 102
    page.click("Replace")
    assert importing.bids_of("d")["price"].max() == 103 and copies(workspace) == []


def test_a_question_that_only_the_whole_file_raises(monkeypatch):
    monkeypatch.setattr(preview, "ROWS", 10)
    monkeypatch.setattr(streams, "BLOCK", 1024)
    page = Page("tender_id,price,status\n" + "T,100,valid\n" * 500 + "T,5,gone\n")
    assert "in the first rows" in page.text
    assert "“gone”" in page.click("Confirm").text and not page.ready
    page.choose("Status word 1", "withdrawn").click("Confirm")
    assert len(importing.bids_of("f0")) == 501


def test_an_empty_file_gets_a_message_and_leaves_nothing(workspace):
    assert "f0.csv is empty" in Page("").text
    assert datasets.list_all() == [] and copies(workspace) == []


def test_a_failed_import_leaves_nothing(workspace, monkeypatch):
    def disk_full(*arguments):
        raise InputError("Is the disk full?")

    monkeypatch.setattr(importing, "store", disk_full)
    assert "disk full" in Page(BIDS).click("Confirm").text
    assert datasets.list_all() == [] and copies(workspace) == []


def test_the_open_dataset_takes_the_batch_whatever_it_is_called_by_then(write):
    roads = importing.import_files(write(BIDS), "*Roads*").dataset
    importing.import_files(write(BIDS), "Water")
    later = "tender_id,bidder,price,Memo\nT2,Alder,7,x\nT2,Birch,8,y\n"
    page = Page(later, dataset="*Roads*")
    assert page.widget("button", "Confirm").label == r"Confirm and import into “\*Roads\*”"
    datasets.rename(roads, "Streets")
    importing.import_files(write(BIDS), "*Roads*")
    page.click("Confirm")
    assert [len(importing.bids_of(name)) for name in ("Streets", "*Roads*", "Water")] == [4, 2, 2]

    (wanted,) = re.findall(r"to=(\w+)", words_on(opened("datasets", roads, dataset="Streets")))
    stranger = Page("Preis;Bieter;Ausschreibung\n5,50;Elm;T9\n", to=wanted)
    assert "Streets" in stranger.widget("button", "Confirm").label
    datasets.delete(roads)
    assert "has been deleted" in stranger.click("Confirm").text
    assert len(datasets.list_all()) == 2


def test_remembered_choices_are_those_of_the_dataset_that_is_chosen(write):
    text = "tender_id,price,date\n{},1,03/04/2024\n"
    european = importing.import_files(write(text.format("A")), "eu", ReadOptions(date_order="dmy"))
    importing.import_files(write(text.format("B")), "us", ReadOptions(date_order="mdy"))
    Page(text.format("C")).choose("Add to", european.dataset.id).click("Confirm")
    assert importing.bids_of("eu")["date"].dt.month.tolist() == [4, 4]


def test_an_unreadable_file_is_taken_out_and_the_others_stay():
    page = Page(BIDS, "", BIDS.replace("T1", "T2"))
    assert "f1.csv is empty" in page.text and not page.ready
    assert "Found 4 bids" in page.click("Take it out").text
    page.click("Confirm")
    assert len(importing.bids_of("f0")) == 4


@pytest.mark.parametrize("column", ["submitted_at", "Stamp"])
def test_a_file_of_times_finds_its_bids_and_is_not_asked_for_a_price(write, column):
    importing.import_files(write(BIDS.replace("T1", "U1")), "a")
    importing.import_files(write(BIDS), "b")
    page = Page(f"tender_id,bidder,{column}\nT1,Birch,2024-03-04 10:00\n")
    assert "holds the price" not in page.text
    if not page.ready:
        page.choose("Column for “Submission time”", column)
    page.click("Confirm").click("Add to these")
    assert importing.bids_of("b")["submitted_at"].count() == 1


def test_a_new_months_sheet_is_asked_about():
    first, second = (INPUTS / "batches" / f"sheets_{n}.xlsx" for n in (1, 2))
    Page(first).choose("Sheets", ["Jan", "Feb"], "multiselect").click("Confirm")
    page = Page(second)
    assert "new rows in “Mar”" in page.text and not page.ready
    page.choose("Sheets", ["Jan", "Feb", "Mar", "Apr"], "multiselect").click("Confirm")
    assert importing.bids_of("sheets_1")["tender_id"].nunique() == 12


def test_a_garbled_name_is_asked_about_and_the_encoding_answers(write):
    dataset = importing.import_files(write(BIDS.replace("Birch", "Société")), "d").dataset
    later = write("tender_id,bidder,price\nT2,Société,5\n", "later.csv", "cp1252")
    page = Page(later).choose("Text encoding", "cp1251").click("Confirm")
    assert "“Sociйtй” from “Société”" in page.text
    page.choose("Text encoding", "cp1252").click("Confirm")
    assert list(contents.market(dataset).firms) == ["Alder", "Société"]
    assert len(contents.bids(dataset)) == 3


def test_only_abandoned_uploads_are_swept_and_names_stay_inside():
    abandoned, open_ = uploads.create(), uploads.create()
    open_.add("../../x.csv", io.BytesIO(b"1"))
    for draft in (abandoned, open_):
        os.utime(draft.folder, (0, 0))
    open_.keep_alive()
    uploads.sweep()
    assert not abandoned.folder.exists()
    assert [path.name for path in open_.files] == ["_.._x.csv"]
    assert uploads.with_token("..") is None
    open_.add("入札" * 60 + ".csv", io.BytesIO(b"1"))
    assert open_.files[-1].name.endswith("入札.csv")


def test_sweeping_goes_on_past_an_upload_that_fails(monkeypatch):
    drafts, discard = [uploads.create(), uploads.create()], uploads.Draft.discard

    def discard_and_fail(draft):
        discard(draft)
        raise FileNotFoundError

    for draft in drafts:
        os.utime(draft.folder, (0, 0))
    monkeypatch.setattr(uploads.Draft, "discard", discard_and_fail)
    uploads.sweep()
    assert not any(draft.folder.exists() for draft in drafts)


def test_open_questions_come_before_answered_ones():
    page = Page((INPUTS / "ambiguous.csv").read_text()).choose("Decimal mark", "comma")
    shown = page.text
    assert shown.count("Open question") == shown.count("Answered") == 1
    assert shown.index("Open question") < shown.index("date order") < shown.index("Answered")


def test_lots_alternates_and_tenders_of_several_columns_are_widgets():
    page = Page("Tender,Kode,Price,Won\nT,a,10,yes\nT,a,11,no\nT,b,13,no\nT,b,12,yes")
    assert "in 2 tenders" in page.choose("Or the columns", ["Kode"], "multiselect").text
    page = Page(INPUTS / "sheets" / "alternate_section.csv").choose("Alternates", "skip")
    assert "Found 3 bids" in page.text
    page = Page("Shule,Mwaka,Bidder,Price\nJuu,7,A,1\nJuu,8,A,2\nChini,7,A,3")
    assert "in 3 tenders" in page.choose("Or several", ["Shule", "Mwaka"], "multiselect").text
    assert "Found" in Page(INPUTS / "sheets" / "formats.xlsb").choose("The workbook", True).text
