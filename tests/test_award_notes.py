"""What is assumed or found about the award reaches every front end."""

import json

import numpy as np
import pytest

import bidscreen
from bidscreen.bids.schema import conform
from bidscreen.report import documents
from bidscreen.simulate import simulate_market
from bidscreen.workflows import screened_dataset
from testbed import words_of
from tests.support import opened, run, stored, words_on

ASSUMED = "the lowest price was assumed to win"


@pytest.fixture
def dataset():
    bids = simulate_market("railway", tenders=150, ring_tenders=0).bids
    sale = bids["tender_id"] == "SIM-001"
    price = np.maximum(bids["price"], 0.95 * bids["reserve_price"])
    price[sale] = 1e5 * (1 + np.arange(sale.sum()))
    return stored(conform(bids.assign(price=price, award_rule=sale.map({True: "highest"}))))


def test_the_notes_reach_page_report_commands_and_api(dataset):
    texts = [
        words_on(opened("cartels", dataset)),
        documents.on_dataset(screened_dataset.of_dataset(dataset)),
        " ".join(bidscreen.estimate_leakage("bids").notes),
        " ".join(bidscreen.screen_cartels("bids").notes),
        run("flags", "bids").stderr,
        *(
            " ".join(json.loads(run(name, "bids", "--json").stdout)["notes"])
            for name in ("leakage", "cartels")
        ),
    ]
    for text in texts:
        assert ASSUMED in text and "95% of the reserve price" in text


def test_a_sale_shows_the_money_that_was_bid(dataset):
    view = screened_dataset.of_dataset(dataset)
    summary = view.summary_of(0)
    assert list(summary.bids["price"]) == [1e5 * n for n in range(len(summary.bids), 0, -1)]
    words = words_of(documents.on_tender(view, 0))
    assert "Highest bid" in words and "Assumed to be awarded at" in words
    assert "100,000.00" in words


@pytest.mark.parametrize("benchmark", ["bids", "paper"])
def test_a_check_knows_the_floor_of_its_dataset(dataset, benchmark):
    def check(price):
        return bidscreen.check_tender(
            [price] * 3, reserve_price=1_000_000, benchmark=benchmark, dataset="bids"
        )

    assert check(950_000).light == "grey" and "price floor" in check(950_000).detail
    assert check(1_000_000).light in ("amber", "red")
