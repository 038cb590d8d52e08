import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from bidscreen.analyses import leakage
from bidscreen.analyses.untested import Untested
from bidscreen.bids.market import prepare
from bidscreen.bids.schema import conform
from bidscreen.indicators import LEAKAGE, Screening
from bidscreen.simulate import simulate_market
from bidscreen.store import codec
from testbed import leakage_markets as markets


@pytest.fixture(scope="module")
def leaky():
    made = simulate_market(tenders=6_000, seed=1, confounding=0.3, costs="skewed")
    market = prepare(made.bids)
    return made, market, leakage.estimate(market)


def estimate(bids):
    return leakage.estimate(prepare(conform(bids)))


def test_recovers_the_planted_share_and_tenders(leaky):
    made, _, result = leaky
    assert result.verdict == "evidence"
    assert result.leak_share == pytest.approx(0.09, abs=0.025)
    assert result.ci_low < 0.09 < result.ci_high
    assert roc_auc_score(made.truth["leaked"], result.tenders["probability"]) > 0.95
    assert made.truth["leaked"][result.tenders["flagged"]].mean() > 0.85


def test_probabilities_average_to_the_share_and_need_a_later_winner(leaky):
    *_, result = leaky
    tenders = result.tenders
    assert tenders["probability"].mean() == pytest.approx(result.leak_share, abs=1e-4)
    early = tenders[tenders["after_runner_up"] == 0]
    assert (early["probability"] == 0).all()
    assert early["reason"].str.contains("bid before the runner-up").all()


@pytest.mark.parametrize(("last", "n_bids", "confounding"), [(0.5, 3, 0.12), (0, 5, 0.3)])
def test_recovers_the_share_won_with_a_rival_still_to_come(last, n_bids, confounding):
    rng = np.random.default_rng(5)
    bids = markets.confounded(20_000, rng, confounding, n_bids)
    market, won = markets.plant_leaks(bids, 0.25, rng, last=last)
    result = leakage.estimate(market)
    assert result.verdict == "evidence" and result.ci_low < won.mean() < result.ci_high
    assert result.leak_share == pytest.approx(won.mean(), abs=0.02)
    flagged = result.tenders["flagged"]
    assert won[flagged].mean() > 0.7 and flagged[won].mean() > 0.7
    assert result.tenders["reason"][flagged].str.contains("bid after the runner-up").any()


def test_one_leaking_buyer_is_named_and_flagged_in_a_market_without_evidence():
    rng = np.random.default_rng(1)
    bids = markets.confounded(8_000, rng)
    market, leaked = markets.plant_leaks(bids, 0.35, rng, buyer="Buyer 7")
    result = leakage.estimate(market)
    assert result.verdict == "no_evidence" and result.leaking_buyers == ["Buyer 7"]
    assert result.headline.startswith("Tenders of Buyer 7 show signs of bid leakage")
    flagged = result.tenders["flagged"]
    assert set(market.tenders["buyer"][flagged]) == {"Buyer 7"}
    assert flagged[leaked].mean() > 0.7 and leaked[flagged].mean() > 0.7
    assert result.tenders["probability"].mean() == pytest.approx(result.leak_share, abs=1e-4)

    screening = Screening(LEAKAGE, market, result)
    there = (market.tenders["buyer"] == "Buyer 7").to_numpy()
    assert screening.finding(there | True).tone == screening.finding(there).tone == "alert"
    assert "Buyer 7" not in screening.finding(~there).headline
    first = market.tenders[flagged].iloc[:1][["tender_id", "buyer", "deadline"]]
    one = prepare(conform(market.bids.join(first, on="tender", how="inner")))
    assert LEAKAGE.row_of_new(one, lambda: screening)["flagged"]


def test_names_the_buyers_that_leak_and_their_favourites(leaky):
    made, market, result = leaky
    guilty = market.tenders[made.truth["leaked"]]
    buyers, pairs = (table[table["significant"]] for table in (result.buyers, result.pairs))
    assert len(buyers) >= 5 and buyers["buyer"].isin(guilty["buyer"]).all()
    assert len(pairs) >= 5
    assert set(zip(pairs["buyer"], pairs["winner"], strict=True)) <= set(
        zip(guilty["buyer"], guilty["winner"], strict=True)
    )


def test_share_among_separates_leaking_buyers_from_the_rest(leaky):
    made, market, result = leaky
    buyer = market.tenders["buyer"]
    leaking = buyer.isin(buyer[made.truth["leaked"]]).to_numpy()
    assert result.share_among(leaking)[1] > 0.1
    assert result.share_among(~leaking)[1] == 0
    assert result.share_among(leaking | True) == (result.leak_share, result.ci_low, result.ci_high)
    assert np.isnan(result.share_among(leaking & False)).all()


@pytest.mark.parametrize("name", markets.CLEAN)
def test_does_not_accuse_a_clean_market(name):
    result = leakage.estimate(prepare(markets.CLEAN[name](5_000, np.random.default_rng(3))))
    assert result.verdict == ("untestable" if name == "The paper's game" else "no_evidence")
    assert not (result.tenders["probability"] >= 0.5).any()
    assert not result.buyers["significant"].any() and not result.pairs["significant"].any()


def test_without_evidence_it_says_what_could_be_hidden():
    small, large = (estimate(simulate_market(tenders=n, leak_share=0).bids) for n in (400, 8_000))
    assert small.ci_high > large.ci_high > large.ci_low == 0
    assert f"up to {large.ci_high:.1%}" in large.headline
    assert large.tenders["probability"].mean() == pytest.approx(large.leak_share, abs=1e-3)


def test_repeating_a_tender_as_lots_adds_no_certainty():
    bids = simulate_market(tenders=600, seed=2).bids
    once = estimate(bids)
    as_lots = estimate(pd.concat(bids.assign(lot=lot) for lot in "abcd"))
    as_ids = estimate(pd.concat(bids.assign(tender_id=bids["tender_id"] + lot) for lot in "abcd"))
    for repeated in (as_lots, as_ids):
        assert (repeated.ci_low, repeated.ci_high) == pytest.approx(
            (once.ci_low, once.ci_high), abs=0.012
        )


def test_row_order_and_storage_change_nothing(leaky, tmp_path):
    made, _, result = leaky
    codec.save(estimate(made.bids.sample(frac=1, random_state=0)), tmp_path / "result")
    again = codec.load(tmp_path / "result")
    assert again.summary() == result.summary()
    pd.testing.assert_frame_equal(again.tenders, result.tenders)
    pd.testing.assert_frame_equal(again.buyers, result.buyers)


@pytest.mark.parametrize(
    ("field", "lost"),
    [("reserve_price", "cost"), ("buyer", "ranked"), ("bidder", "firm"), ("deadline", "sharp")],
)
def test_works_without_an_optional_field_and_says_what_it_lost(leaky, field, lost):
    made, *_ = leaky
    result = estimate(made.bids.drop(columns=field))
    assert result.verdict == "evidence"
    assert result.leak_share == pytest.approx(0.09, abs=0.03)
    assert len(result.notes) == 1 and lost in result.notes[0]


def test_one_tender_gets_the_batch_figure(leaky):
    made, market, result = leaky
    ranked = result.tenders.sort_values("probability", ascending=False)
    for row in ranked.iloc[[0, 500, 1_500, -1]].itertuples():
        tender = prepare(conform(made.bids[made.bids["tender_id"] == row.tender_id]))
        expected = (pytest.approx(row.probability), row.reason)
        assert leakage.probability_for(result, tender, market) == expected


def test_one_tender_keeps_its_stored_award_to_a_dearer_bid():
    bids = simulate_market(tenders=600).bids
    own = bids[bids["tender_id"] == bids["tender_id"].iloc[0]]
    won = pd.Series(True, [own["price"].idxmax()], "boolean")
    market = prepare(conform(bids.assign(won=won)))
    result = leakage.estimate(market)

    def score(typed):
        return leakage.probability_for(result, prepare(conform(typed)), market)

    assert score(own) == Untested.NOT_AWARDED
    assert score(own.assign(price=own["price"] * 0.9))[0] >= 0


def test_a_new_tender_is_judged_by_who_bid_last(leaky):
    _, market, result = leaky
    pair = result.pairs.iloc[0]

    def score(*times):
        bids = {"tender_id": "new", "buyer": pair["buyer"], "bidder": [pair["winner"], "Other"]}
        bids |= {"price": [99.5, 100], "deadline": pd.Timestamp("2020-01-02 12:00")}
        table = conform(pd.DataFrame(bids | {"submitted_at": pd.to_datetime(list(times))}))
        return leakage.probability_for(result, prepare(table), market)

    assert score("2020-01-02 11:50", "2020-01-01 09:00")[0] > 0.9
    assert score("2020-01-01 09:00", "2020-01-02 11:50")[0] == 0
    assert score("2020-01-02 11:50", None) == Untested.NO_TIME


def test_assam_shows_leaks_only_once_they_are_planted(real_data):
    bids = markets.assam(real_data / "assam_bids.csv")
    as_it_is = estimate(bids)
    assert as_it_is.verdict == "no_evidence" and not as_it_is.tenders["flagged"].any()
    assert estimate(markets.with_two_bids(bids)).verdict == "no_evidence"
    market, leaked = markets.plant_leaks(bids, 0.09, np.random.default_rng(0))
    result = leakage.estimate(market)
    assert 0 < result.ci_low < leaked[result.tenders["probability"].notna()].mean() < result.ci_high


def test_a_fit_that_runs_out_of_steps_says_so(leaky, monkeypatch):
    _, market, result = leaky
    assert not result.notes
    monkeypatch.setattr(leakage.probability, "_MOST_STEPS", 1)
    assert "did not converge" in leakage.estimate(market).notes[0]
    monkeypatch.setattr(leakage.fair, "_MOST_STEPS", 1)
    stopped = leakage.estimate(market)
    assert stopped.verdict == "untestable" and "did not converge" in stopped.headline
