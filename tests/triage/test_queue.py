import json

import numpy as np
import pandas as pd
import pytest

import bidscreen
from bidscreen.analyses.cartels import CartelSettings, screen
from bidscreen.analyses.firms import GroupResult
from bidscreen.bids.filters import Filters
from bidscreen.bids.market import prepare
from bidscreen.simulate import SAMPLES, simulate_market
from bidscreen.store import batches, datasets
from bidscreen.triage import coverage, groups
from bidscreen.triage.queue import Queue
from bidscreen.workflows import choices, screened_dataset, whats_new
from tests.support import market_of, run, stored


def of(market):
    return screened_dataset.of_market("", market)


@pytest.fixture(scope="module")
def queue():
    market = prepare(simulate_market(tenders=4_000, leak_share=0.2).bids)
    reviews = pd.DataFrame(
        {"tender_id": ["SIM-0007", "gone"], "lot": "", "status": "cleared", "note": "Fine"}
    )
    return Queue.of(market, of(market).screenings, reviews)


def test_a_review_stays_with_its_tender(queue):
    reviewed = queue.rows[queue.rows["reviewed"]]
    assert reviewed[["tender_id", "status", "note"]].to_numpy().tolist() == [
        ["SIM-0007", "cleared", "Fine"]
    ]


def test_rare_flags_and_money_come_first_and_a_common_flag_lists_nothing():
    number = np.arange(300)
    bids = pd.DataFrame({"tender_id": [f"T{n:03}" for n in number], "reserve_price": 1000.0})
    bids["price"] = np.select([number < 3, number < 200], [1500.0, 1000.0], 900.0)
    bids.loc[[2, 299], ["price", "reserve_price"]] *= 50
    rows = bidscreen.queue_tenders(bids)
    assert list(rows["tender_id"][rows["listed"] == 1]) == ["T002", "T000", "T001"]
    assert rows["tender_id"][3] == "T299" and rows["priority"].is_monotonic_decreasing


@pytest.mark.parametrize("style", SAMPLES)
def test_a_samples_list_is_a_tenth_and_holds_what_was_planted(style, tmp_path):
    made = simulate_market(
        style, **SAMPLES[style], **{"tenders": 2_000} if not SAMPLES[style] else {}
    )
    stored(made.bids)
    told = json.loads(run("queue", "bids", "--json", "--out", tmp_path / "queue.csv").stdout)
    rows = pd.read_csv(tmp_path / "queue.csv").set_index("tender_id").loc[made.truth["tender_id"]]
    assert told["listed"] == rows["listed"].sum() <= len(rows) / 10
    of_ring = made.bids["bidder"].isin(made.ring).groupby(made.bids["tender_id"]).sum() >= 3
    planted = made.truth["leaked"] | (made.truth["collusive"] & of_ring.to_numpy())
    assert rows["listed"][planted.to_numpy()].mean() > 0.85


def test_money_is_not_compared_across_currencies():
    market = market_of(tender_id=list("123"), price=[5, 900, 7], currency=["EUR", "CZK", "EUR"])
    ordered = of(market).queue.in_order("Money at stake").rows
    assert list(ordered["value"]) == [7, 5, 900]


def test_an_untested_tender_does_not_look_clear():
    market = market_of(tender_id="T", price=[100, 102, 0])
    data = of(market)
    assert [finding.tone for finding in data.summary_of(0).findings] == ["untested", "untested"]
    assert list(data.queue.table()["signal"]) == ["Partly tested"]
    assert data.left_out() == ["1 bid: price of zero or less."]
    assert "None could be tested for leakage" in coverage.screened(data.queue)[2]


def test_no_evidence_with_a_wide_interval_does_not_look_clear():
    market = prepare(simulate_market(tenders=200, leak_share=0).bids)
    leakage = of(market).screening("leakage")
    assert (leakage.result.verdict, leakage.result.ci_high > 0.1) == ("no_evidence", True)
    assert leakage.finding(Filters().select(market)).tone == "plain"


def test_news_covers_only_the_new_tenders():
    bids = simulate_market("railway").bids
    old = bids["tender_id"] <= "SIM-0900"
    batches.add("bids", batches.Batch.of(bids[old], "January"))
    lines = whats_new.after_import(
        batches.add("bids", batches.Batch.of(bids, "February")).dataset
    ).lines(leads=False)
    flagged = screen(prepare(bids), CartelSettings()).tenders["flagged"]
    any_flag = np.any([one.flagged for one in of(prepare(bids)).screenings if not one.common], 0)
    assert lines[0].endswith(f"300 new tenders, with {any_flag[900:].sum()} flagged.")
    assert all(line.split(":")[0].strip() > "SIM-0900" for line in lines[1:6])
    assert f"Tenders flagged for cartel prices: {flagged.sum()}. Before the batch: 45." in lines


def test_a_batch_is_compared_with_what_was_stored_of_the_last_unless_a_setting_changed(monkeypatch):
    bids = simulate_market("railway", tenders=300).bids
    opened, of_dataset = [], screened_dataset.of_dataset
    monkeypatch.setattr(
        screened_dataset, "of_dataset", lambda *a: opened.append(a[1]) or of_dataset(*a)
    )

    def news(last):
        batch = batches.Batch.of(bids[bids["tender_id"] <= last], last)
        lines = whats_new.after_import(batches.add("bids", batch).dataset).lines(leads=False)
        return next(line for line in lines if "for cartel prices:" in line)

    assert news("SIM-100").endswith(": 5.")
    assert news("SIM-200").endswith(": 10. Before the batch: 5.")
    assert opened == [None, None]
    choices.keep(datasets.get("bids"), "cartels", top_share=0.1)
    assert news("SIM-300").endswith(": 30. Before the batch: 20.")


def test_no_filter_drops_the_warning_that_bids_are_sent_together():
    result = GroupResult(timing_note="One pair in five.")
    for selected in ([True, True], [True, False]):
        found = groups.finding(result, np.array(selected))
        assert (found.tone, "One pair in five." in found.detail) == ("caution", True)
