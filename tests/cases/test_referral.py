"""The referral, read as a lawyer reads it: each sentence against its table."""

import hashlib
import io
import re
import zipfile

import docx
import numpy as np
import pandas as pd
import pytest
from docx.shared import Pt

import bidscreen
from bidscreen.bids.schema import FIELDS
from bidscreen.report import referral, tables, word
from bidscreen.report.page import Table
from bidscreen.report.word import NewPage
from bidscreen.simulate import simulate_market
from bidscreen.store import cases
from bidscreen.store.cases import Subject
from bidscreen.workflows import screened_dataset, whats_new
from bidscreen.workflows.cases import gathering
from bidscreen.workflows.cases.file import CaseFile
from tests.support import case_on, opened, read_word, run, stored, words_on


@pytest.fixture(scope="module")
def made():
    return simulate_market("railway", tenders=240, ring_tenders=30, firms=60)


def with_column(found, label):
    return [table for table in found if label in table]


def test_a_rings_grounds_and_money_can_be_recounted_from_its_table(made, tmp_path):
    source, out, sheet = (tmp_path / name for name in ("bids.csv", "lead.docx", "bids.xlsx"))
    tables.write(made.bids.drop(columns="currency"), source)
    flags = ["--currency", "CHF", "--legal-basis", "Article 5", "--bids", sheet]
    assert run("referral", source, "--lead", 1, "--out", out, *flags).exit_code == 0
    text, found = read_word(out.read_bytes())
    (table,) = with_column(found, "Gap")
    rows, total = table[:-1], table.iloc[-1]
    days, ids = (rows["Tender"].str.split("\n").str[n] for n in (0, 1))
    assert days.is_monotonic_increasing

    bids = made.bids.set_index(["tender_id", "bidder"])
    for firm in made.ring:
        for tender, cell in zip(ids, rows[f"Bid of {firm}"], strict=True):
            bid = bids.loc[tender, firm] if (tender, firm) in bids.index else None
            assert cell == ("" if bid is None else f"{bid['price']:,.2f}\n{bid['submitted_at']}")
    estimates = made.bids.groupby("tender_id")["reserve_price"].first()[ids]
    assert rows["Estimate"].tolist() == [f"{estimate:,.2f}" for estimate in estimates]

    number, count, base = re.search(r"Ground (\d)\tTwo .* in (\d+) of these (\d+)", text).groups()
    times = rows.filter(like="Bid of").map(lambda cell: pd.Timestamp(cell.partition("\n")[2]))
    close = times.apply(lambda row: row.sort_values().diff().min(), axis=1) <= pd.Timedelta("10min")
    assert (close.sum(), len(rows)) == (int(count), int(base))
    assert (rows[f"G{number}"] == "●").equals(close) and total[f"G{number}"] == f"{count} of {base}"
    assert set(re.findall(r"of these (\d+) tenders", text)) == {base}

    paid = rows["Awarded at"].str.replace(",", "").astype(float) / 1e6
    won = paid[rows["Winner"].isin(made.ring)]
    first_page = text.partition("1. Grounds")[0]
    assert f"awarded for {paid.sum():.3g} million CHF in all" in first_page
    assert f"won {len(won)} of them, for {won.sum():.3g} million CHF" in first_page
    assert "Article 5" in first_page and first_page.count("Ground ") == 3
    assert "network address" in text and "minutes and witnesses of each draw" not in text

    (files,) = with_column(found, "SHA-256")
    assert files["SHA-256"][0] == hashlib.sha256(source.read_bytes()).hexdigest()
    row = int(re.search(r": (\d+)", rows["File: rows"][0])[1])
    assert source.read_text().splitlines()[row - 1].startswith(ids[0])
    listed = pd.read_excel(sheet, engine="openpyxl")
    assert {one.label for one in FIELDS.values()} <= set(listed)
    assert len(listed) == made.bids["tender_id"].isin(ids).sum()
    assert listed.groupby("Tender")[f"Ground {number}"].first().sum() == int(count)


def test_a_linked_ring_has_each_ground_once_and_a_table_that_fits_its_page(tmp_path):
    design = {"tenders": 240, "ring_tenders": 30, "firms": 60, "links": True}
    made, out = simulate_market("railway", **design), tmp_path / "lead.docx"
    met = made.bids["bidder"].isin(made.ring).groupby(made.bids["tender_id"]).transform("sum")
    bids = made.bids.assign(price=made.bids["price"] * np.where(met > 2, 1.3, 1))
    bidscreen.write_referral(bids, out, lead=1, register=made.register)
    text, found = read_word(out.read_bytes())
    grounds = text.partition("1. Grounds")[2]
    assert grounds.count("Linked: ") == 1
    lead = bidscreen.find_leads(bids, register=made.register)[0]
    amount, low, high = lead.overcharge.amounts
    assert f"Overcharge: {amount}, " in text and f"interval {low} to {high};" in text
    base = len(with_column(found, "Gap")[0]) - 1
    assert re.search(f"Which tenders these are: .* each other in {base} tenders", grounds)
    for kind, count, names in with_column(found, "Which")[0].to_numpy():
        assert re.search(rf"{kind}( \(.*?\))? in {count}\b", grounds)
        assert names.count("SIM-") == int(count)

    prices = pd.DataFrame([["12,227,347.78"] * 14], columns=list("abcdefghijklmn"))
    sizes = [
        docx.Document(io.BytesIO(word.render("", "", [NewPage(True), Table(cells)])))
        .tables[0].cell(1, 0).paragraphs[0].runs[0].font.size
        for cells in (prices.iloc[:, :4], prices)
    ]  # fmt: skip
    assert sizes == [None, Pt(5.5)]


def test_a_period_is_shown_with_the_tenders_that_came_after_it(tmp_path):
    bids = simulate_market("railway", tenders=300, ring_tenders=0, cartel_share=1, cartel_until=0.6)
    bids = bids.bids[["tender_id", "price", "deadline"]]
    bidscreen.write_referral(bids, out := tmp_path / "lead.docx", lead=1)
    text, found = read_word(out.read_bytes())
    number, *stated = re.search(r"(\d)\tIn .* spread .* from (.*)% to (.*)%", text).groups()
    before, after = with_column(found, "Gap")[0][f"G{number}"][:-1], found[0]["Figure"]
    medians = [column.str.rstrip("%").astype(float).median() for column in (before, after)]
    assert medians == pytest.approx(list(map(float, stated)), abs=0.11)
    assert len(before) + len(after) == 300 and "The data states no currency." in text


def test_every_subject_is_in_the_annexes_and_a_tip_keeps_its_verdict(made):
    strangers = {"tender_id": ["X", "Y"], "price": 5.5, "bidder": ["山田 <b>", "ก & क"]}
    dataset = stored(pd.concat([made.bids, pd.DataFrame(strangers)]))
    view, names = screened_dataset.of_dataset(dataset), strangers["bidder"]
    tip = case_on(dataset, Subject("test", "a tip"), names)
    assert "could not be tested" in tip.evidence[0].verdict and tip.labelled_bids.empty
    assert "no tender in which these firms met" in read_word(referral.document(tip))[0]
    assert "No affected tender" in words_on(opened("cases", dataset, case="1", tab="Damages"))

    gathering.add(view, Subject("group", "the ring"), 1, firms=made.ring)
    gathering.add(view, Subject("test", "two"), 1, firms=made.ring[:2])
    gathering.add(view, Subject("tender", "X"), 1)
    file = CaseFile(dataset, cases.get(dataset, 1))
    _, group, test, _ = file.evidence
    met = made.bids[made.bids["bidder"].isin(made.ring[:2])]["tender_id"].value_counts() == 2
    assert set(test.tenders["tender_id"]) == set(met.index[met])
    assert "chance does not explain" in group.verdict and "such as a tip" in " ".join(test.notes)
    assert file.changes(view) == []
    text, found = read_word(referral.document(file))
    assert [len(one) for one in with_column(found, "Tender") if "No." in one] == [
        len(group.tenders) + 1,
        len(test.tenders) + 1,
        1,
    ]
    assert all(name in text for name in names)
    assert set(file.suspected) == set(made.ring)

    # A correction spreads the ring's prices and times, which brings no new tender.
    rng, own = np.random.default_rng(0), made.bids["bidder"].isin(made.ring)
    price = (made.bids["price"] * rng.uniform(0.6, 1.4, len(own)) ** own).round(2)
    sent = made.bids["submitted_at"] - pd.to_timedelta(rng.integers(0, 5000, len(own)) * own, "min")
    stored(made.bids.assign(price=price, submitted_at=sent), on_change="replace")
    (news,) = whats_new.after_import(dataset).in_cases(verdicts=True)
    assert not news.new and news.told[0].startswith("Corrected: ")
    assert any(line.startswith(f"{group.title}. Now: ") for line in news.told)
    changes = gathering.changes_since(test, screened_dataset.of_dataset(dataset))
    assert any(re.match("No longer among its signs: .*sent together", one) for one in changes)


def office_template(path):
    """A .dotx with a letterhead, and without the styles that Word adds only once they are used."""
    made = docx.Document()
    made.sections[0].header.paragraphs[0].text = "Competition Office"
    made.add_paragraph("Our reference")
    for name in ("Title", "Heading 1", "Heading 2", "Table Grid", "List Bullet"):
        made.styles[name].delete()
    made.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as parts, zipfile.ZipFile(path, "w") as template:
        for name in parts.namelist():
            template.writestr(name, parts.read(name).replace(b"document.main", b"template.main"))
    return path


def test_the_command_takes_a_template_and_refuses_what_it_cannot_do(tmp_path):
    bids = {"tender_id": "T", "price": [10.0, 10], "bidder": ["A", "B"], "currency": "EUR"}
    case_on(stored(pd.DataFrame(bids)), Subject("tender", "T"))
    template, out = office_template(tmp_path / "office.dotx"), tmp_path / "case.docx"
    assert run("referral", "bids", "--case", 1, "--out", out, "--template", template).exit_code == 0
    read = docx.Document(out)
    assert [one.text for one in read.paragraphs[:2]] == ["Our reference", "Referral: Tender T"]
    assert read.sections[-1].header.paragraphs[0].text == "Competition Office"

    written, source = out.read_bytes(), tmp_path / "bids.csv"
    pd.DataFrame(bids).to_csv(source, index=False)
    refusals = {
        "either a lead or a case": ["bids"],
        "no lead 0": ["bids", "--lead", 0],
        "no case 2": ["bids", "--case", 2],
        "Only a stored dataset": [source, "--case", 1],
        "its own currency: EUR": ["bids", "--case", 1, "--currency", "USD"],
        "not a Word file": ["bids", "--case", 1, "--template", source],
        "is being read": ["bids", "--case", 1, "--template", out],
        "State a percentage": ["bids", "--case", 1, "--interest", 5],
        "Not among its tenders": ["bids", "--case", 1, "--percent", 5, "--left-out", "U"],
    }
    for words, arguments in refusals.items():
        told = run("referral", *arguments, "--out", out)
        assert told.exit_code == 2 and words in told.stderr
    assert out.read_bytes() == written
