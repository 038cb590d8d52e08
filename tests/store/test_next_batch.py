"""Next month's file is stored rightly or asked about, and what is said of it is true."""

import pytest

import bidscreen
from bidscreen.store import contents, datasets
from tests.intake.test_files import workbook
from tests.support import INPUTS, run

PAIRS = INPUTS / "batches"


@pytest.fixture
def load(tmp_path):
    """Imports a file of the pairs, or else this content."""

    def load(source, *flags, encoding="utf-8"):
        if isinstance(source, str) and "\n" in source:
            (tmp_path / "bids.csv").write_bytes(source.encode(encoding))
            source = tmp_path / "bids.csv"
        return run("import", PAIRS / source, "--dataset", "d", "--no-news", *flags)

    return load


def tenders():
    return sorted(set(bidscreen.read_bids("d")["tender_id"]))


def firms():
    return list(contents.market(datasets.get("d")).firms)


def test_a_sheet_that_has_been_filled_since_is_asked_about_once(load):
    two = ["--sheet", "Jan", "--sheet", "Feb"]
    load("sheets_1.xlsx", *two)
    assert "already holds all" in load("sheets_1.xlsx").stdout
    asked = load("sheets_2.xlsx")
    assert asked.exit_code == 2 and "new rows in “Mar”" in asked.stderr
    for flags in (two, []):
        said = load("sheets_2.xlsx", *flags).stdout
        assert "Passed over: the sheet “Mar”" in said and "holds all" not in said
    assert "4 new tenders" in load("sheets_2.xlsx", *two, "--sheet", "Mar").stdout


def test_a_sheet_of_notes_may_grow_unasked(load, tmp_path):
    def month(n, *flags):
        bids, notes = [["Tender", "Price"], [f"T{n}", n]], [["Seen"]] * n
        return load(workbook(tmp_path / "b.xlsx", Bids=bids, Notes=notes), *flags).exit_code

    assert [month(2, "--sheet", "Bids"), month(5)] == [0, 0]


@pytest.mark.parametrize(
    ("more", "passed_over"),
    [
        ("\nT1,A,100,5\nT1,B,to follow,5\n", "1 unreadable row"),
        (",Memo\nT1,A,100,5,late\n", "the column “Memo”"),
    ],
)
def test_all_is_said_only_when_nothing_was_passed_over(load, more, passed_over):
    load("tender_id,bidder,price,lot\nT1,A,100,5\n")
    said = load(f"tender_id,bidder,price,lot{more}").stdout
    assert f"Passed over: {passed_over}." in said and "holds all" not in said


def test_a_blank_that_is_not_put_in_force_is_mentioned(load):
    text = "tender_id,bidder,price,buyer\nT1,A,100,{}\nT2,A,7,Town\n"
    load(text.format("Town"))
    said = load(text.format(""), "--add").stdout
    assert "Kept: 1 stored value" in said and "holds all" not in said


def test_a_bid_that_is_valid_again_is_shown(load):
    load("status_1.csv")
    asked = load("status_2.csv")
    assert asked.exit_code == 2 and "Birch changes a value Status withdrawn valid" in asked.stdout
    assert "1 bid changed" in load("status_2.csv", "--correct").stdout


@pytest.mark.parametrize(
    ("column", "marks", "field"),
    [
        ("Withdrawn", ["yes", ""], "Status"),
        ("Remarks", ["Disqualified", ""], "Status"),
        ("Status", ["Cancelled", "Cancelled"], "Cancelled"),
        ("Cancelled", ["yes", "yes"], "Cancelled"),
        ("Awarded", ["", "yes"], "Awarded"),
    ],
)
def test_the_last_mark_of_a_column_is_missed_when_it_goes(load, column, marks, field):
    text = f"Tender,Bidder,Price,{column}\nT1,Alder,100,{{}}\nT1,Birch,110,{{}}\n"
    load(text.format(*marks))
    asked = load(text.format("", ""))
    assert asked.exit_code == 2 and field in asked.stdout
    assert "holds all" in load("Tender,Bidder,Price\nT1,Alder,100\nT1,Birch,110\n").stdout


def test_a_renumbered_tender_is_asked_about_and_the_answer_lasts(load):
    load("renumbered_1.csv")
    asked = load("renumbered_2.csv")
    assert asked.exit_code == 2 and "“G30” as “G3”" in asked.stderr
    assert "--renumbered same" in asked.stderr
    assert "renumbered: 1 tender" in load("renumbered_2.csv", "--renumbered", "same").stdout
    corrected = (PAIRS / "renumbered_2.csv").read_text().replace("3100", "3150")
    assert "1 bid changed" in load(corrected, "--correct").stdout
    assert tenders() == ["G1", "G2", "G3"]
    load(corrected, "--renumbered", "different")
    assert tenders() == ["G1", "G2", "G3", "G30"]


@pytest.mark.parametrize(("old", "new"), [("02/04", "09/04"), ("Town", "City"), ("3100", "3101")])
def test_like_bids_of_another_day_buyer_or_price_are_another_tender(load, old, new):
    head, *rows = (PAIRS / "renumbered_2.csv").read_text().splitlines(keepends=True)
    load("renumbered_1.csv")
    load(head + "".join(rows[-2:]).replace(old, new), "--date-order", "dmy")
    assert "G30" in tenders()


def test_a_dataset_remembers_its_code_page(load):
    load("accents_1.csv", "--encoding", "windows-1252")
    assert run("import", PAIRS / "accents_2.csv", "--no-news").exit_code == 0
    assert [name for name in firms() if name.startswith("Soc")] == ["Società Edile Srl"]
    text = "tender_id;bidder;price\nT{};{};5,50\n"
    for number, name in enumerate(["Viabilità Nord", "Calò", "Cefalù Scavi"], 4):
        load(text.format(number, name), encoding="cp1252")
        assert name in firms()
    load(text.format(8, "Łódź Bau"))
    assert "Łódź Bau" in firms()
    asked = load(text.format(9, "ООО Стройсервис Ромашка"), encoding="cp1251")
    assert asked.exit_code == 2 and "--encoding" in asked.stderr


@pytest.mark.parametrize(
    ("stored", "new"),
    [
        ("Società Edile", "Societа Edile"),
        ("Società Edile", "Societ? Edile"),
        ("MÃ¼ller Bau", "Müller Bau"),
        ("Bäumli AG", "Bäumli AG".encode("cp1252").decode("cp950")),
        ("ООО Ромашка", "ООО Ромашка".encode("cp1251").decode("cp1252")),
    ],
)
def test_a_name_that_differs_only_in_accents_is_asked_about(load, stored, new):
    text = "tender_id,bidder,price\nT{0},{1},1{0}\nT{0},ООО Василек{0},2{0}\n"
    load(text.format(1, stored))
    asked = load(text.format(2, new))
    assert asked.exit_code == 2 and f": “{new}” from “{stored}”." in asked.stderr
    load(text.format(2, new), "--accents", "same")
    assert load(text.format(3, new)).exit_code == 0
    assert stored in firms() and new not in firms()


def test_one_more_column_keeps_the_choices_and_hides_no_new_status(load, tmp_path):
    flags = ["--map", "tender_id=Job", "--map", "price=Sum", "--map", "status=", "--decimal=comma"]
    load("Job;Sum;Bidder\nT1;1.200;A\n", *flags)
    (tmp_path / "next.csv").write_text("Job;Sum;Bidder;Status\nT2;1.300;A;withdrawn\n")
    assert run("import", tmp_path / "next.csv", "--no-news").exit_code == 0
    bids = bidscreen.read_bids("d")[["price", "status"]]
    assert bids.to_numpy().tolist() == [[1200, "valid"], [1300, "withdrawn"]]
