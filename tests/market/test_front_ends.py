import json

import pytest

import bidscreen
from bidscreen.report import documents
from bidscreen.simulate import simulate_market
from bidscreen.workflows import screened_dataset
from testbed import words_of
from tests.support import opened, run, stored, tables_on, words_on


@pytest.fixture(scope="module")
def bids():
    return simulate_market("railway", tenders=400, cartel_share=0.9, cartel_until=0.3).bids


def test_the_command_prints_the_documented_names(bids, tmp_path):
    bids.dropna(axis="columns").to_csv(file := tmp_path / "bids.csv", index=False)
    found = json.loads(run("market", file, "--json").stdout)
    first = found["breaks"][0]
    assert first["measure"] == "spread" and "2017-09" < first["date"] < "2018-01"
    assert first["before"] < 0.05 < 0.1 < first["after"]
    assert found["missing_bids"]["verdict"] == "evidence"
    assert found["bid_order"]["verdict"] == "no_evidence" and found["floors"] == []
    assert "no sign of rigging" in run("market", file, "--start", "2018-06-01").stdout
    refused = run("market", file, "--buyer", "Nobody")
    assert refused.exit_code == 2 and "No tender has the buyer “Nobody”" in refused.stderr


def test_the_function_tests_a_part(bids):
    track = bidscreen.screen_market(bids, only={"category": "Track"})
    assert track.whole.tenders == bids.loc[bids["category"] == "Track", "tender_id"].nunique()
    assert track.verdict == "evidence"
    for wrong in ({"colour": "red"}, {"start": "spring"}, {"start": "2050-01-01"}):
        with pytest.raises(bidscreen.InputError):
            bidscreen.screen_market(bids.head(20), only=wrong)


def test_the_page_and_the_report_give_the_same_answer(bids):
    dataset = stored(bids)
    view = screened_dataset.of_dataset(dataset)
    headline = view.market_tests.headline
    assert "signs of rigging from January 2016" in headline
    assert headline in words_of(documents.on_dataset(view))
    charts = {"When did it change?": 2, "Missing bids": 3, "Order of bids": 1}
    for tab, count in charts.items():
        page = opened("market", dataset, tab=tab)
        assert headline in words_on(page) and len(page.get("plotly_chart")) == count
    parts = tables_on(opened("market", tab="Buyers, categories and regions"))[0]
    assert "Track" in set(parts["Name"])
    assert "no sign of rigging" in words_on(opened("market", start="2018-06-01"))


def test_the_page_says_what_a_bare_file_lacks(bids):
    page = words_on(opened("market", stored(bids[["tender_id", "price"]].head(30))))
    assert "too little" in page and "40 dated tenders" in page and "bs-answer bs-clear" not in page
