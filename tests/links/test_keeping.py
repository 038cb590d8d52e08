"""A dataset's register: stored, replaced, backed up, removed, and kept from managers."""

import zipfile

import docx
import pandas as pd
import pytest

import bidscreen
from bidscreen import access
from bidscreen.analyses.firms.spellings import SAME_DETAILS, suggest_merges
from bidscreen.store import contents, datasets, registers, settings
from bidscreen.store.cases import Subject
from bidscreen.workflows import checking, screened_dataset
from bidscreen.workflows.cases import gathering
from tests.support import opened, run, words_on

SECRET = "Quirinus Zweifel"
BIDS = pd.DataFrame(
    {
        "tender_id": ["T1"] * 3 + ["T2"] * 2,
        "bidder": ["Alder", "Birch", "Cedar", "Cedar", "Damson"],
        "price": [100, 111, 125, 70, 80],
    }
)
REGISTER = pd.DataFrame({"bidder": ["Alder", "Birch", "Newcomer"], "owner": SECRET})


@pytest.fixture
def dataset():
    return bidscreen.import_bids(BIDS, "d", register=REGISTER).dataset


def holders(workspace, text=SECRET):
    """Results are compressed, so any that exist count."""
    files = [file for file in workspace.rglob("*") if file.is_file()]
    return [f for f in files if text.encode() in f.read_bytes() or "results" in f.parts]


def test_a_register_changes_the_fingerprint_and_leaves_nothing(workspace, tmp_path):
    dataset = bidscreen.import_bids(BIDS, "d").dataset
    before, digest = contents.market(dataset).fingerprint, dataset.digest()
    REGISTER.to_csv(file := tmp_path / "register.csv", index=False)
    assert "--register" in run("import", file, "--dataset", "d").output
    assert "2 of 4 bidders" in run("import", "--dataset", "d", "--register", file).output
    assert contents.market(dataset).fingerprint != before
    assert bidscreen.find_leads("d")[0].firms == ("Alder", "Birch")
    assert dataset.file in holders(workspace)
    assert "backups" in run("import", "--dataset", "d", "--remove-register").output
    assert holders(workspace) == []
    assert (dataset.digest(), contents.market(dataset).fingerprint) == (digest, before)
    assert bidscreen.find_leads("d") == []


def test_a_replaced_register_leaves_nothing_and_a_bad_one_changes_nothing(dataset, workspace):
    with pytest.raises(bidscreen.InputError):
        bidscreen.import_register(REGISTER[["bidder"]], "d")
    assert len(bidscreen.find_links("d").rows) == 1
    bidscreen.import_register(pd.DataFrame({"bidder": ["Cedar", "Damson"], "owner": "Bo Kim"}), "d")
    assert bidscreen.find_links("d").table()["firms"].tolist() == [["Cedar", "Damson"]]
    assert dataset.file not in holders(workspace)


def test_an_office_s_list_is_read_with_its_title_and_its_last_days(dataset, tmp_path):
    (file := tmp_path / "list.csv").write_text(
        "Enlisted contractors,,,,\nName,Proprietor,Mobile No.,Valid From,Valid Upto\n"
        "Alder,Ann Lee,,2001,2005\nBirch,Ann Lee,,2006,\n"
    )
    told = run("import", "--dataset", "d", "--register", file).output
    assert "Not used" not in told and "Left out" not in told and "2 of 4 bidders" in told
    assert screened_dataset.of_dataset(dataset).links.rows.empty


def test_a_removal_that_fails_leaves_the_dataset_whole(dataset, monkeypatch):
    digest = dataset.digest()
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(type(dataset.file), "replace", lambda *_: open("/nowhere/at/all"))  # noqa
        registers.remove(dataset)
    assert dataset.digest() == digest and registers.remove(dataset)


def test_it_is_in_backups_and_serves_later_batches_and_merged_spellings(dataset, tmp_path):
    bidscreen.write_backup(tmp_path / "backup.zip")
    assert zipfile.is_zipfile(tmp_path / "backup.zip")
    datasets.delete(dataset)
    bidscreen.restore_backup(tmp_path / "backup.zip")
    later = pd.DataFrame({"tender_id": "T3", "bidder": ["Newcomer", "Alder"], "price": [5, 6]})
    settings.merge_spellings(bidscreen.import_bids(later, "d").dataset, ["Alder"], "Alder Works")
    found = bidscreen.find_links("d").table()["firms"].tolist()
    assert found == [["Alder Works", "Birch"], ["Alder Works", "Newcomer"]]


def test_a_register_given_with_a_dataset_is_not_stored(workspace):
    bidscreen.import_bids(BIDS, "d")
    assert bidscreen.flag_tenders("d", register=REGISTER)["linked_bidders"][0] == 1
    assert not [*workspace.rglob("register")] and bidscreen.find_links("d").rows.empty


def test_exports_and_reports_hold_no_value_of_the_register(dataset, tmp_path):
    for command, name in (
        ("export", "a.csv"),
        ("leads", "b.csv"),
        ("queue", "c.csv"),
        ("report", "d.html"),
    ):
        told = run(command, "d", "--out", tmp_path / name)
        assert told.exit_code == 0 and SECRET not in told.output + (tmp_path / name).read_text()
    assert "share an owner" in (tmp_path / "d.html").read_text()


@pytest.mark.parametrize("tender_id", ["", "T1"])
def test_a_manager_sees_the_kind_of_link_and_never_the_register(dataset, monkeypatch, tender_id):
    benchmark = checking.Benchmark.of(view := screened_dataset.of_dataset(dataset))
    assert view.screenings and view.groups
    monkeypatch.setattr(access, "_identify", lambda: access.User("M", "manager", "m"))
    given = checking.TenderInput(
        [100, 150, 220], firms=["alder", "Newcomer", "Elm"], tender_id=tender_id
    )
    checked = checking.check(given, benchmark)
    assert checked.light == "amber" and "Alder and Newcomer share an owner" in checked.detail
    assert SECRET not in str(checked.summary())


def test_a_check_knows_the_dataset_s_ids_gateways_and_former_owners():
    many = pd.DataFrame({"tender_id": range(9), "bidder": list("ABCDEFGHI"), "price": 5})
    bids = pd.concat([BIDS.assign(bidder_id=BIDS["bidder"] + "1"), many]).assign(
        ip_address="192.0.2.1"
    )
    register = pd.DataFrame({"bidder_id": ["Alder1", "Birch1", "Cedar1"], "owner": SECRET})
    bidscreen.import_bids(bids, "d", register=register.assign(until=[None, None, "2015-01-01"]))

    def reason(*firms):
        rows = "".join(f"{firm}\t{100 + 40 * n}\t192.0.2.1\n" for n, firm in enumerate(firms))
        checked = bidscreen.check_tender(f"bidder\tprice\tip_address\n{rows}", dataset="d")
        return checked.outcomes["linked_bidders"].row["reason"]

    assert "Alder and Birch share an owner" in reason("Alder", "Birch", "Cedar")
    assert reason("Alder", "Cedar") == "Not seen."


def test_spellings_suggest_firms_with_one_account_that_never_met():
    register = pd.DataFrame({"bidder": ["Alder", "Birch", "Damson"]}).assign(bank_account="4711-88")
    view = screened_dataset.of_dataset(bidscreen.import_bids(BIDS, "d", register=register).dataset)
    found = suggest_merges(view.participation, view.market)
    assert found[["spelling", "reason", "shared"]].to_numpy().tolist() == [
        ["Damson", SAME_DETAILS, "a bank account"]
    ]


def test_the_page_shows_the_links_and_removes_the_register(dataset):
    assert SECRET in words_on(opened("links", dataset))
    app = opened("links", dataset, tab="Register")
    app.button[0].click().run()
    next(one for one in app.button if one.label == "Remove it").click().run()
    assert "is removed" in words_on(app) and "has no register" in words_on(app)


def test_a_case_keeps_its_links_and_its_referral_shows_them(dataset, tmp_path):
    view = screened_dataset.of_dataset(dataset)
    number = gathering.add(view, Subject("lead", view.leads[0].key), None)
    bidscreen.remove_register("d")
    assert run("referral", "d", "--case", number, "--out", tmp_path / "case.docx").exit_code == 0
    tables = docx.Document(tmp_path / "case.docx").tables
    rows = [[cell.text for cell in row.cells] for table in tables for row in table.rows]
    assert [
        "Alder",
        "Birch",
        "An owner",
        SECRET,
        "A name alone, which is weaker than an id",
        "1",
    ] in rows
