import hashlib
import io
import re

import docx
import pandas as pd
import pytest

from bidscreen import access
from bidscreen.report import referral, tables
from bidscreen.simulate import simulate_market
from bidscreen.store import batches, cases, datasets, reviews
from bidscreen.store.cases import Subject
from bidscreen.workflows import screened_dataset, whats_new
from bidscreen.workflows.cases import gathering, sending
from bidscreen.workflows.cases.file import CaseFile
from testbed import words_of
from tests.support import opened, run, stored, tables_on, words_on


@pytest.fixture(scope="module")
def made():
    return simulate_market("railway", tenders=240, ring_tenders=30, firms=60)


def click(app, label):
    next(button for button in app.button if button.label.startswith(label)).click().run()
    return words_on(app)


def text_of(document):
    read = docx.Document(io.BytesIO(document))
    cells = [cell.text for table in read.tables for row in table.rows for cell in row.cells]
    return " ".join([*(paragraph.text for paragraph in read.paragraphs), *cells]), read


def test_a_case_keeps_its_evidence_and_the_digest_and_referral_say_what_changed(made, tmp_path):
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    early = made.bids["tender_id"] <= "SIM-200"
    tables.write(made.bids[early], first)
    run("import", first, "--dataset", "bids", "--no-news")
    dataset = datasets.get("bids")
    view = screened_dataset.of_dataset(dataset)
    ring = next(lead for lead in view.leads if set(lead.firms) == set(made.ring))
    number = gathering.add(view, Subject("lead", ring.key), None, "The four \x07")
    gathering.add(view, Subject("firm", made.ring[0]), number)
    cases.write(dataset, number, {"explained": "The register shows four owners."}, ring.innocent)
    lead, _ = CaseFile(dataset, cases.get(dataset, number)).evidence
    assert gathering.changes_since(lead, view) == []

    corrected = made.bids["tender_id"] == lead.tenders["tender_id"][0]
    spread = 1 + corrected * made.bids.groupby("tender_id").cumcount() / 10
    tables.write(made.bids.assign(price=(made.bids["price"] * spread).round(2)), second)
    told = run("import", second, "--dataset", "bids", "--replace", "--digest", tmp_path / "d.html")
    digest = words_of((tmp_path / "d.html").read_text("utf-8"))
    later = made.bids[~early & made.bids["bidder"].isin(made.ring)]["tender_id"].unique()
    assert f"Case 1, The four  : {len(later)} new tenders" in told.stdout
    assert "/cases?dataset=bids&amp;case=1" in (tmp_path / "d.html").read_text("utf-8")
    assert all(tender in digest for tender in later)
    assert "Newly flagged" in digest and "Weaker" not in digest
    # A strong lead that only grew changes no decision.
    assert ring.strong and f": {ring.who}." not in digest

    file = CaseFile(dataset, cases.get(dataset, number))
    assert file.evidence[0].bids.equals(lead.bids)
    changed = gathering.changes_since(lead, screened_dataset.of_dataset(dataset))
    assert changed[0].startswith("New: ")
    assert f"With other bids than before: {lead.tenders['tender_id'][0]}." in changed

    text, read = text_of(referral.document(file, changed))
    expected = [
        ring.facts[0].text,
        "Simulated data",
        "The register shows four owners.",
        hashlib.sha256(first.read_bytes()).hexdigest(),
        "Documents to request",
        "5% of tenders whose prices look most coordinated",
    ]
    assert [words for words in expected if words not in text] == []
    assert len(read.inline_shapes) == 2 + sum(
        bool(one.chart) for kept in file.evidence for one in kept.exhibits
    )
    bid = file.bids.iloc[0]
    assert f"{bid['price']:.2f}".rstrip("0") in first.read_text().splitlines()[bid["row"] - 1]


def small():
    names = ["A$", "<b>B</b>", "C"] * 3
    prices = [100.0, 100, 130, 500, 500, 700, 90, 90, 140]
    return stored(pd.DataFrame({"tender_id": list("111222333"), "price": prices, "bidder": names}))


def test_two_people_who_save_at_once_both_keep_what_they_wrote():
    dataset = small()
    number = gathering.add(screened_dataset.of_dataset(dataset), Subject("tender", "1"), None)
    one, other = (opened("cases", dataset, case=str(number)) for _ in range(2))
    one.text_area[0].input("First")
    next(box for box in one.selectbox if box.label == "Status").set_value("referred")
    other.text_area[0].input("Second")
    click(one, "Save"), click(other, "Save")
    other.text_area[0].input("Third")
    assert "Saved." in click(other, "Save")
    case = cases.get(dataset, number)
    assert [e.text for e in case.history if e.event == "note"] == ["First", "Second", "Third"]
    assert case.status == "referred"
    text, _ = text_of(referral.document(CaseFile(dataset, case)))
    assert text.index("Identical bids: flagged") < text.index("1. Grounds")
    assert "<b>B</b>" in text and "not flagged" not in text


def named(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def statuses(dataset):
    return reviews.of(dataset).set_index("tender_id")["status"].to_dict()


def test_deciding_on_many_changes_only_the_statuses_that_were_meant():
    dataset = small()
    reviews.record(dataset, "1", "", "referred", "Earlier")
    app = opened("review", dataset, open="Decide on many at once")

    def save_for_all(reason, status=None):
        named(app.text_area, "The reason").input(reason)
        named(app.selectbox, "New status").set_value(status)
        return click(app, "Save for all")

    assert "give the reason" in save_for_all("")
    assert "no change of status: 3 tenders" in save_for_all("Asked the buyer")
    assert statuses(dataset) == {"1": "referred", "2": "new", "3": "new"}
    reviews.record(dataset, "2", "", "referred", None)
    said = save_for_all("List prices", "cleared")
    assert "Saved as cleared: 1 tender." in said and "while this page was open: 1" in said
    assert statuses(dataset) == {"1": "referred", "2": "referred", "3": "cleared"}
    app.checkbox[0].check()
    assert "Saved as cleared: 3 tenders." in save_for_all("All explained", "cleared")
    notes = reviews.history(dataset, "1", "")["note"]
    assert list(notes) == ["All explained", "Asked the buyer", "Earlier"]


def test_tenders_stay_chosen_through_another_search():
    dataset = small()
    app = opened("review", dataset, chosen=['["1", ""]', '["3", ""]', '["gone", ""]', "[junk"])
    assert re.findall(r'"Choose (\w)" checked', words_on(app)) == ["1", "3"]
    named(app.text_input, "Search").input("2").run()
    assert re.findall(r"tender=(\w+)", words_on(app)) == ["2"]
    named(app.selectbox, "New status").set_value("in review")
    named(app.text_area, "The reason").input("Same prices")
    assert "Saved as in review: 2 tenders." in click(app, "Save for the chosen")
    assert statuses(dataset) == {"1": "in review", "3": "in review"}
    assert "chosen" not in app.query_params


def test_a_tenders_report_has_all_its_notes_with_their_authors(tmp_path):
    dataset = small()
    reviews.record(dataset, "1", "", "in review", "First <note>")
    reviews.record(dataset, "1", "", "referred", "Second note")
    run("report", "bids", "--tender", "1", "--out", tmp_path / "report.html")
    told = " ".join(words_of((tmp_path / "report.html").read_text("utf-8")).split())
    for one in reviews.history(dataset, "1", "").itertuples():
        assert f"{one.changed_at:%Y-%m-%d %H:%M} {one.author} {one.status} {one.note}" in told


def test_the_log_has_additions_to_cases_and_answers():
    dataset = small()
    view = screened_dataset.of_dataset(dataset)
    number = gathering.add(view, Subject("tender", "1"), None)
    access.log_file().touch()
    gathering.add(view, Subject("firm", "C"), number)
    cases.write(dataset, number, {"answer": "Do not award", "note": "Private"})
    assert [(entry["event"], entry["subject"]) for entry in access.logged()] == [
        ("added to a case", "bids: case 1: a firm"),
        ("answered a check", "bids: case 1"),
    ]


def test_an_older_page_of_a_tender_saves_only_what_was_changed_on_it():
    dataset = small()
    newer, older, oldest = (opened("tender", dataset, tender="1") for _ in range(3))
    named(newer.radio, "Status").set_value("referred")
    click(newer, "Save review")
    named(older.text_area, "Note").input("Called the buyer")
    assert "the status was set to “referred”" in click(older, "Save review")
    assert reviews.of_tender(dataset, "1", "") == ("referred", "Called the buyer")
    named(oldest.radio, "Status").set_value("in review")
    click(oldest, "Save review")
    assert reviews.of(dataset)[["status", "note"]].to_numpy().tolist() == [
        ["in review", "Called the buyer"]
    ]


def test_a_case_can_be_read_when_all_batches_are_undone():
    dataset = small()
    gathering.add(screened_dataset.of_dataset(dataset), Subject("firm", "C"), None, "Kept")
    batches.undo(dataset, 1)
    assert tables_on(opened("cases"))[0]["Title"].tolist() == ["Kept"]
    assert "It is no longer in the dataset." in words_on(opened("cases", case="1"))


def test_a_check_joins_an_open_case_and_waits_for_no_answer():
    dataset = small()
    number = gathering.add(screened_dataset.of_dataset(dataset), Subject("firm", "C"), None)
    app = opened("check", dataset)
    app.text_area(key="check_bids").set_value("A;100\nB;101\nC;102").run()
    next(box for box in app.selectbox if box.label == "Case").set_value(number)
    click(app, "Send")
    assert "Case 1 now holds this check." in click(app, "Send")
    (case,) = cases.list_all(dataset)
    assert [subject.kind for subject in case.held] == ["firm", "check"]
    assert sending.waiting(dataset) == [] == sending.sent_by_user()


def test_a_batch_is_no_news_to_a_case_that_was_opened_after_it():
    dataset = small()
    gathering.add(screened_dataset.of_dataset(dataset), Subject("firm", "C"), None, "Before")
    stored(pd.DataFrame({"tender_id": "4", "price": [10.0, 12], "bidder": ["C", "D"]}))
    gathering.add(screened_dataset.of_dataset(dataset), Subject("firm", "D"), None, "After")
    gathering.add(screened_dataset.of_dataset(dataset), Subject("firm", "C"), 1)
    touched = whats_new.after_import(dataset).in_cases(verdicts=True)
    assert [case.name for case in touched] == ["Case 1, Before"]
