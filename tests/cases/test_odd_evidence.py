"""Evidence on data with ids, spellings, zones and discounts."""

import io

import docx
import pandas as pd

import bidscreen
from bidscreen.report import referral
from bidscreen.store import cases, datasets, settings
from bidscreen.store.cases import Subject
from bidscreen.workflows import screened_dataset
from bidscreen.workflows.cases import gathering, sending
from bidscreen.workflows.cases.file import CaseFile
from tests.support import INPUTS, case_on, run, stored

HEAD = "tender_id,bidder,price,submitted_at\n"


def imported(tmp_path, rows):
    (tmp_path / "bids.csv").write_text(HEAD + rows)
    told = run("import", tmp_path / "bids.csv", "--dataset", "bids")
    assert told.exit_code == 0, told.output
    return told.stdout


def test_bidders_go_by_the_names_in_the_results_and_assumed_winners_are_said_to_be():
    names, ids = ["Alder", "Alder", "Birch Ltd", "Birch", None], ["1", "2", None, None, None]
    bids = {"tender_id": list("AAABB"), "price": [10.0, 11, 12, 20, 21]}
    dataset = stored(pd.DataFrame(bids | {"bidder": names, "bidder_id": ids}))
    settings.merge_spellings(dataset, ["Birch Ltd"], "Birch")
    (kept,) = case_on(dataset, Subject("firm", "Birch")).evidence
    assert list(kept.bids["bidder"].fillna("")) == ["Alder (1)", "Alder (2)", "Birch", "Birch", ""]
    assert "Counted as Birch: the bids of Birch Ltd." in kept.notes
    assert any("Nothing says who won in 2 tenders" in ground for ground in kept.notes)
    assert gathering.changes_since(kept, screened_dataset.of_dataset(dataset)) == []


def test_a_case_follows_a_firm_whose_spelling_is_merged_later(tmp_path):
    imported(tmp_path, "A,Birch Ltd,10.5,\nA,Alder,11.5,\nB,Birch,10.5,\nB,Alder,12.5,\n")
    dataset = datasets.get("bids")
    case_on(dataset, Subject("firm", "Birch Ltd"))
    settings.merge_spellings(dataset, ["Birch Ltd"], "Birch")
    assert "Birch Ltd: 1 new tender." in imported(tmp_path, "C,Birch,10.5,\nC,Alder,13.5,\n")


def test_a_finer_time_in_a_new_tender_changes_no_earlier_bid(tmp_path):
    imported(tmp_path, "A,Birch,10.5,2024-03-01 10:00:00+00:00\n")
    dataset = datasets.get("bids")
    (kept,) = case_on(dataset, Subject("firm", "Birch")).evidence
    assert kept.settings["Times of bids"] == "In UTC"
    imported(tmp_path, "B,Birch,10.5,2024-03-02 10:00:00.250+00:00\n")
    changed = gathering.changes_since(kept, screened_dataset.of_dataset(dataset))
    assert changed[0] == "New: B."
    assert not any("other bids" in line for line in changed)


def test_discounts_off_an_unknown_amount_are_not_money():
    run("import", INPUTS / "awards" / "discount_signs.csv", "--discounts", "--dataset", "bids")
    assert "Money screened: Unknown" in run("leads", "bids").stdout
    dataset = datasets.get("bids")
    tender = screened_dataset.of_dataset(dataset).market.tenders["tender_id"][0]
    assert "Awarded" not in case_on(dataset, Subject("tender", tender)).facts


def test_what_could_not_be_tested_is_not_told_as_nothing_found():
    dataset = stored(pd.DataFrame({"tender_id": "T", "price": [10.0, 10], "cancelled": True}))
    assert "Nothing could be tested in 1 tender." in run("flags", "bids").stdout
    assert "groups of firms and leakage could not be tested" in run("leads", "bids").stdout
    (kept,) = case_on(dataset, Subject("tender", "T")).evidence
    assert any("could not be tested" in ground for ground in kept.grounds)


def test_a_referral_does_not_pass_off_prices_in_two_currencies_as_comparable():
    bids = {"tender_id": "T", "price": [100.0, 1100], "currency": ["EUR", "SEK"]}
    file = case_on(stored(pd.DataFrame(bids)), Subject("tender", "T"))
    read = docx.Document(io.BytesIO(referral.document(file)))
    labels, cells = ([cell.text for cell in row.cells] for row in read.tables[0].rows)
    assert "Gap" not in labels and "100.00 EUR" in cells[2] and "1,100.00 SEK" in cells[2]
    assert len(read.inline_shapes) == 0


def test_two_checks_without_a_number_both_keep_their_bids():
    dataset = stored(pd.DataFrame({"tender_id": "T", "price": [10.0, 11]}))
    number = None
    for prices in ([100, 101, 102], [500, 505, 510]):
        number = sending.send(bidscreen.check_tender(prices), dataset, "", {}, number)
    file = CaseFile(dataset, cases.get(dataset, number))
    assert file.facts == {"Tenders": "2", "Awarded": "600.00"}
    assert file.bids.groupby("tender_id")["price"].min().tolist() == [100, 500]
