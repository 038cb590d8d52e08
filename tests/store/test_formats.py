"""What was stored in an earlier format opens whole. Never make the files in format-*/ anew."""

import dataclasses
import io
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pandas as pd
import pytest

from bidscreen import intake
from bidscreen.bids import rejections, schema
from bidscreen.errors import InputError
from bidscreen.indicators import PRICES
from bidscreen.report import referral
from bidscreen.store import batches, cases, contents, datasets, left_out, reviews, tables
from bidscreen.workflows import importing, screened_dataset
from bidscreen.workflows.cases.file import CaseFile
from testbed import ROOT
from tests.support import read_word, run

OLD = ROOT / "tests" / "store" / "format-1"
THIRD = OLD.with_name("format-3")
NEW_FIELDS = """\
tender_id,bidder,price,deadline,title,published_at,floor_price,bidder_id,award_rule,cancelled
T1,Alder,100.5,2024-03-05 12:00+01:00,=Roof,2024-02-20,80.25,007,Scored,no
T2,Birch,200.5,2024-04-05 12:00+02:00,Road,2024-03-20 09:30+01:00,,008,,yes
"""


@pytest.fixture
def old_workspace(workspace):
    with zipfile.ZipFile(OLD / "workspace.zip") as archive:
        archive.extractall(workspace)
    return workspace


def assert_whole():
    dataset = datasets.get("Simulated archive")
    market = contents.market(dataset)
    assert (len(market.tenders), str(market.tenders["deadline"].dt.tz)) == (30, "Europe/Zurich")
    assert "Simulated firm 02" not in market.firms
    assert list(contents.history(dataset)["batch"]) == [2, 1]
    assert list(reviews.of(dataset)["status"]) == ["referred"]
    (case,) = cases.list_all(dataset)
    (kept,) = CaseFile(dataset, case).evidence
    assert (case.status, case.latest("note")) == ("referred", reviews.of(dataset)["note"][0])
    text, shown = read_word(referral.document(CaseFile(dataset, case)))
    assert "Nor did it keep the date" in text
    assert len(kept.bids) == sum(len(t["Bids"][0].splitlines()) for t in shown if "Bids" in t) > 0
    return dataset


def test_a_workspace_of_format_1_opens_whole(old_workspace):
    dataset = assert_whole()
    assert (old_workspace / "format-version").read_text() == f"{tables.FORMAT_VERSION}\n"
    assert len(contents.market(dataset, without_batch=2).tenders) == 20
    batches.undo(dataset, 2)
    assert len(contents.market(dataset).tenders) == 20


def test_a_workspace_of_format_2_opens_whole_and_each_batch_can_be_reversed(workspace):
    with zipfile.ZipFile(OLD.with_name("format-2") / "workspace.zip") as archive:
        archive.extractall(workspace)
    dataset = datasets.get("Simulated archive")

    def prices():
        return sorted(contents.bids(dataset)["price"] - 0.5)

    assert prices() == [100, 120, 200, 210, 300, 310]
    assert list(reviews.of(dataset)["status"]) == ["referred"]
    batches.redo(dataset, 3)
    batches.undo(dataset, 2)
    assert prices() == [100, 110, 200, 210, 400, 410]
    batches.redo(dataset, 2)
    batches.undo(dataset, 1)
    assert prices() == [100, 120, 300, 310, 400, 410]


@pytest.fixture
def of_format_3(workspace):
    with zipfile.ZipFile(THIRD / "workspace.zip") as archive:
        archive.extractall(workspace)
    return datasets.get("Simulated archive")


def test_format_3_keeps_its_bids_merges_choices_and_undone_batch(of_format_3):
    now = pd.read_csv(io.BytesIO(run("export", of_format_3.name).stdout_bytes), dtype=str)
    then = pd.read_csv(THIRD / "export.csv", dtype=str)
    assert now[list(now)[: len(then.columns)]].equals(then)
    assert now.drop(columns=list(then)).isna().all(axis=None)
    assert len(contents.market(of_format_3).firms) == 3
    assert (
        screened_dataset.of_dataset(of_format_3).indicators[PRICES.name].settings.top_share == 0.1
    )
    assert contents.changes(of_format_3, 2)["new"].tolist() == ["1150.5", "1210.5"]
    assert contents.history(of_format_3)["undone"].tolist() == [False, False, True, False, False]
    assert batches.redo(of_format_3, 3).bids == 17
    # Its column “Job” and its dataset are known from the remembered choices alone.
    again = run("import", THIRD / "undone.csv", "--encoding", "cp1252")
    assert "“Simulated archive” already holds" in again.stdout


def test_format_3_keeps_its_rows_left_out_and_why(of_format_3, tmp_path):
    run("export", of_format_3.name, "--left-out", tmp_path / "left.csv")
    listed = pd.read_csv(tmp_path / "left.csv").set_index(["file", "row"])["reason"]
    reasons = {
        ("first.csv", 1): "above the column names",
        ("first.csv", 6): "total",
        ("first.csv", 7): "repeats the column names",
        ("first.csv", 9): "withdrawn",
        ("first.csv", 11): "not a number",
        ("first.csv", 12): "no tender id",
        ("first.csv", 16): "estimate",
        ("first.csv", 17): "more cells",
        ("first.csv", 18): "heading",
        ("overlap.csv", 2): "earlier file",
        ("times.csv", 3): "matches no bid by tender and bidder",
        ("times.csv", 4): "says otherwise",
        ("times.csv", 5): "says otherwise",
    }
    assert set(listed.index) == set(reasons)
    assert [row for row, words in reasons.items() if words not in listed[row].lower()] == []
    assert screened_dataset.of_dataset(of_format_3).unread_rows == 6


def test_sentences_of_format_3_become_codes_and_notes_lose_their_flags(workspace):
    with zipfile.ZipFile(THIRD / "workspace.zip") as archive:
        archive.extractall(workspace)
    sentences = {
        "the lot is a spreadsheet's error": ("cell_error", "lot"),
        "matches no bid by tender, lot and bid id": ("unmatched", "tender, lot and bid id"),
        "an invitation or expression of interest, not a bid": ("invitation", ""),
        "words {of} nobody": ("other", "words {of} nobody"),
    }
    with duckdb.connect(next(workspace.rglob("bids.duckdb"))) as database:
        rows = [(n, sentence) for n, sentence in enumerate(sentences)]
        database.executemany("INSERT INTO rejected VALUES ('x', ?, 1, 'text', ?)", rows)
        asked = "Is “a Answer with --b” a firm? Answer with --bidder NAME=firm."
        database.execute("UPDATE batches SET notes = [?] WHERE batch = 1", [asked])
    dataset = datasets.get("Simulated archive")
    listed = left_out.rows(dataset)
    own = listed[listed["file"] == "x"]
    assert list(zip(own["reason"], own["detail"], strict=True)) == list(sentences.values())
    assert own["unreadable"].tolist() == [True, True, False, True]
    assert rejections.in_words(own).iloc[[0, 1, 3]].tolist() == [rows[n][1] for n in (0, 1, 3)]
    assert (listed["reason"] == "other").sum() == 1
    notes = contents.history(dataset).set_index("batch")["notes"]
    assert list(notes[1]) == ["Is “a Answer with --b” a firm?"]


def test_format_3_keeps_its_reviews_checks_and_cases(of_format_3):
    assert reviews.history(of_format_3, "T1", "")[["status", "note"]].to_numpy().tolist() == [
        ["referred", "Costings are alike"],
        ["in review", "Ask for the costings"],
    ]
    (check,) = reviews.checks_of(of_format_3, "T6", "")
    assert (check.tone, check.prices) == ("alert", [100.5, 101.5, 102.5])
    sent, case = cases.list_all(of_format_3)
    assert sent.sent_check and sent.latest("answer") == "Do not award yet."
    assert CaseFile(of_format_3, sent).bids["price"].tolist() == [200.5, 201.5, 202.5]
    assert (case.title, case.status, case.owner) == ("Spring works", "referred", "analyst")
    assert case.latest("note") == "Same typing error in two bids"
    assert case.explained == {"The firms share an owner.": "The register shows three owners."}
    file = CaseFile(of_format_3, case)
    assert [one.title for one in file.evidence] == ["Tender T1", "Firm: Simulated firm Alder"]
    text, _ = read_word(referral.document(file))
    assert len(file.bids) == 15 and text.count("It did not keep the estimates") == 2
    assert all(ground in text for one in file.evidence for ground in one.grounds)


def test_a_killed_migration_leaves_the_old_file_as_it_was(old_workspace):
    script = """
import os
from bidscreen.store import contents, datasets, database
dataset, step = datasets.get("Simulated archive"), database._complete
database._complete = lambda *a: (step(*a), a[1] == "bids" and os._exit(9))
contents.bids(dataset)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=False).returncode == 9
    with duckdb.connect(next(old_workspace.rglob("bids.duckdb"))) as database:
        assert "title" not in database.table("received").columns
    assert_whole()


def test_a_command_and_a_dashboard_meet_an_old_workspace_at_once(old_workspace):
    script = "from bidscreen.cli import main; print(flush=True); main(['datasets'])"
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, stdout=subprocess.PIPE) as cli:
        cli.stdout.readline()
        with ThreadPoolExecutor(3) as tabs:
            list(tabs.map(lambda _: assert_whole(), range(3)))
        assert b"Simulated archive" in cli.stdout.read()
    assert cli.returncode == 0


def test_a_table_is_added_by_declaring_it(old_workspace, monkeypatch):
    dataset = assert_whole()
    more = {**tables.DATASET.tables, "later": tables.TableSchema({"note": "TEXT"})}
    monkeypatch.setattr(tables, "DATASET", dataclasses.replace(tables.DATASET, tables=more))
    with dataset.connect() as database:
        assert database.execute("SELECT note FROM later").fetchall() == []


def test_a_backup_of_format_1_holds_what_was_imported_and_exported_then():
    assert run("restore", OLD / "backup.zip").exit_code == 0
    bids = contents.bids(datasets.get("guarded"))
    assert sorted(set(bids["bidder"])) == ["+Birch", "=Alder", "@Cedar", "Łódź Bau"]
    assert sorted(bids["price"]) == [100.125, 101.25, 103.5, 200.125, 201.375]
    for file in ("source.csv", "export.csv", "export.xlsx"):
        assert importing.import_files(OLD / file, "guarded").state == "nothing_new"


def test_what_format_1_did_not_read_is_filled_in_only_on_request(tmp_path):
    run("restore", OLD / "backup.zip")
    pd.read_csv(OLD / "export.csv", dtype=str).assign(title="Roof").to_csv(
        tmp_path / "t.csv", index=False
    )
    options = intake.ReadOptions(decimal="point", blank_ids="skip")
    again = importing.import_files(tmp_path / "t.csv", "guarded", options)
    assert (again.state, again.choices) == ("nothing_new", {"add": "fills 5 blanks"})
    assert importing.import_files(tmp_path / "t.csv", "guarded", options, "add").bids_changed == 5


@pytest.mark.parametrize("out", ["out.csv", "out.xlsx"])
def test_the_fields_of_format_2_are_read_stored_exported_and_read_back(tmp_path, out):
    (tmp_path / "new.csv").write_text(NEW_FIELDS)
    bids = contents.bids(importing.import_files(tmp_path / "new.csv", "new").dataset)
    assert bids.loc[0, ["title", "floor_price", "bidder_id", "award_rule"]].tolist() == [
        "=Roof",
        80.25,
        "007",
        "scored",
    ]
    assert bids["cancelled"].tolist() == [False, True]
    assert bids["published_at"].tolist() == [
        pd.Timestamp("2024-02-20", tz="UTC"),
        pd.Timestamp("2024-03-20 08:30", tz="UTC"),
    ]
    assert run("export", "new", "--out", tmp_path / out).exit_code == 0
    fields = list(schema.FIELDS)
    pd.testing.assert_frame_equal(intake.read([tmp_path / out]).bids[fields], bids[fields])


def test_an_unknown_award_rule_is_not_taken_for_the_lowest_price():
    with pytest.raises(InputError, match="unknown award rule"):
        intake.read(pd.DataFrame({"tender_id": ["T"], "price": [1.5], "award_rule": ["raffle"]}))


def test_a_firm_without_a_name_goes_by_its_id():
    bids = intake.read(pd.DataFrame({"tender_id": ["T"], "price": [1.5], "Bidder ID": ["A7"]})).bids
    assert bids["bidder"].tolist() == ["A7"]
