"""An estimate is no bid, and is compared only with bids for the same thing."""

import pandas as pd
import pytest

from bidscreen import check_tender, import_bids, intake, read_bids
from bidscreen.intake import listings
from bidscreen.report import tables
from tests.support import run

BIDS = "tender_id,bidder,price\nT,Alder,100\nT,Birch,104\n"
ITEMS = (
    "tender_id,bidder,item,quantity,unit_price,alternate\n"
    "T,Alder,1,1,10,\nT,Alder,2,2,10,A1\nT,Birch,1,1,20,\nT,Birch,3,2,20,A2\n"
)
TREES = ["Alder", "Birch", "Cedar", "Damson", "Elm", "Fir", "Hazel"]


def reserves(reading):
    return reading.bids["reserve_price"].fillna(0).tolist()


def tenders(label, level, firms=TREES):
    """Twelve tenders of two rivals, who take turns, and of `label`."""
    rows = (
        f"{n},{firms[n % len(firms)]},{100 + n}\n{n},{label},{level + n}\n"
        f"{n},{firms[(n + 1) % len(firms)]},{111 + n}\n"
        for n in range(12)
    )
    return "tender_id,bidder,price\n" + "".join(rows)


@pytest.mark.parametrize(
    "label", ["County Estimate", "Opinion of probable cost", "Kostenschätzung Planer", "Engr. Est"]
)
def test_a_name_that_sounds_like_an_estimate_is_asked_about(read, asked, label):
    text = f"{BIDS}T,{label},90"
    assert asked(text) == ["bidders"]
    assert reserves(read(text, bidders={label.upper(): "estimate"})) == [90, 90]
    assert reserves(read(text, bidders={label: "firm"})) == [0, 0, 0]


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        (tenders("Amtspreis", 90), "no other bidder"),
        (tenders("Amtspreis", 130, TREES[:2]), "not win"),
    ],
    ids=["alone", "never wins"],
)
def test_a_name_in_every_tender_is_asked_about_and_counts_meanwhile(read, text, sign):
    reading = read(text)
    (question,) = reading.questions
    assert question.subjects == ("Amtspreis",) and sign in question.text
    assert len(reading.bids) == 36
    assert len(read(text, bidders={"Amtspreis": "estimate"}).bids) == 24
    assert read(text, bidders={"Amtspreis": "firm"}).questions == ()


def test_regular_bidders_are_not_asked_about(read):
    assert read(tenders("Oak GmbH", 130)).questions == ()
    assert read(tenders("Oak", 90, TREES[:2] * 2)).questions == ()


def test_the_answer_holds_for_the_next_import(write):
    first = write(f"{BIDS}T,County Estimate,90")
    refused = run("import", first, "--dataset", "bids")
    assert refused.exit_code == 2 and "--bidder NAME=estimate" in refused.stderr
    run("import", first, "--dataset", "bids", "--bidder", "County Estimate=estimate", "--no-news")
    second = write(first.read_text().replace("T,", "U,"))
    assert "2 used for 2 bids" in run("import", second, "--no-news").stderr


def test_a_check_is_not_green_with_such_a_name():
    bids = "Alder AG; 100000\nBirch AG; 125000\nCedar AG; 150000\nElm AG; 180000"
    assert check_tender(bids).light == "green"
    assert check_tender(f"{bids}\nCounty Estimate; 117000").light == "amber"


def test_a_firm_may_be_called_budget(read, write):
    text = "tender_id,bidder,price,bidder_id\nT,Alder,100,A1\nT,Budget,90,B2"
    bids = read(text, bidders={"Budget": "firm"}).bids
    again = intake.read([write(tables.as_csv(listings.exported(bids)))]).bids
    assert again["bidder"].tolist() == ["Alder", "Budget"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("T,Estimate,1,1,15,\nT,Estimate,2,2,15,A1\nT,Estimate,3,2,16,A2", 45),
        ("T,Estimate,1,1,15,\nT,Estimate,2,2,15,A1\nT,Budget,1,1,20,\nT,Budget,2,2,15,A1", 50),
        ("T,Estimate,1,1,,\nT,Estimate,2,2,15,A1", 0),
    ],
    ids=["alternates", "two estimates", "unpriced item"],
)
def test_an_estimate_is_added_up_as_a_bid_is(read, rows, expected):
    assert reserves(read(ITEMS + rows)) == [expected, expected]


def test_an_estimate_in_another_currency_is_not_used(read):
    reading = read("tender_id,bidder,price\nT,A,1000 SEK\nT,B,1100 SEK\nT,Estimate,100 EUR")
    assert reserves(reading) == [0, 0] and "another currency" in reading.notes[0]


def test_the_estimate_of_a_whole_tender_is_not_that_of_its_lots(read):
    lots = "tender_id,lot,price\nT,1,40\nT,1,44\nT,2,60\nT,2,66\nU,1,50"
    assert reserves(read(lots, "tender_id,estimate\nT,110\nU,55")) == [0, 0, 0, 0, 55]
    assert reserves(read(lots, "tender_id,estimate\nT,60\nU,55")) == [60, 60, 60, 60, 55]
    # A price of 0 says nothing of what a lot is worth.
    assert reserves(read("tender_id,lot,price,estimate\nT,1,55,60\nT,2,0,60")) == [60, 60]


@pytest.mark.parametrize("market", ["America", "Brazil", "Italy"])
def test_no_real_market_is_asked_about_a_bidder(real_data, market):
    bids = pd.read_csv(real_data / "cartels" / f"DB_Collusion_{market}_processed.csv")
    # Numbered firms would be spared for their names alone.
    named = {"tender_id": bids["Tender"], "bidder": bids["Competitors"].astype("str") + " works"}
    table = pd.DataFrame(named | {"price": bids["Bid_value"]})
    assert intake.read(table, intake.ReadOptions(shape="bids")).questions == ()


@pytest.mark.parametrize(("estimate", "kept"), [(310.5, []), (160.5, [160.5])])
def test_an_estimate_for_all_lots_that_comes_later_is_not_given_to_each(estimate, kept):
    bids = {"tender_id": "T", "lot": list("1122"), "bidder": list("ABAB")}
    import_bids(pd.DataFrame(bids | {"price": [140, 150, 145, 155]}), "works")
    import_bids(pd.DataFrame({"tender_id": ["T"], "reserve_price": estimate}), "works", "add")
    stored = read_bids("works")
    assert stored["reserve_price"].dropna().unique().tolist() == kept
    assert sorted(stored["price"]) == [140, 145, 150, 155]
