import numpy as np
import pandas as pd
import pytest

from bidscreen.analyses.leakage import eligibility, paper
from bidscreen.analyses.leakage.paper import classifier, densities, differences, sample, validation
from bidscreen.analyses.leakage.paper.classifier import Predictions
from bidscreen.bids.market import prepare
from bidscreen.bids.schema import conform
from bidscreen.errors import InputError
from bidscreen.progress import silent
from bidscreen.simulate import simulate_market
from bidscreen.store import codec
from testbed.leakage_scores import scipy_density, simulated_scores
from tests.support import market_of


def test_features_of_the_real_and_placebo_samples():
    deadline = pd.to_datetime(["2024-01-05 12:00"] * 2 + ["2024-02-05 12:00"] * 6)
    market = market_of(
        tender_id=["A"] * 2 + ["B"] * 6,
        buyer="Town",
        bidder=list("pq" + "qrstuv"),
        price=[500, 600, 700, 710, 710, 730, 900, 910],
        reserve_price=1000,
        deadline=deadline,
        submitted_at=deadline - pd.to_timedelta([9, 99, 5, 30, 1, 3000, 20, 40], "min"),
    )
    bids, fate = sample.preprocess(market, eligibility.obstacles(market, None))
    assert fate.isna().all()
    # Last, met before, minutes, margin, bids. The later bid of 710 lost its tie and is gone.
    expected = [
        ([1, 1, 5, 0.01, 5], [0, 0, 30, 0.02, 5]),
        ([0, 0, 30, 0.02, 4], [0, 0, 1440, 0.05, 4]),
        ([0, 0, 1440, 0.05, 3], [1, 0, 20, 0.01, 3]),
    ]
    for dropped, (winner, runner_up) in enumerate(expected):
        pairs = sample.pairs(bids, dropped)
        assert pairs.winners[0] == pytest.approx(winner)
        assert pairs.runners_up[0] == pytest.approx(runner_up)
    assert sample.two_bid_winners(bids)[1][0] == pytest.approx([1, 0, 9, 0.05, 2])
    assert sample.two_bid_winners(bids, dropped=3)[1][0] == pytest.approx([1, 0, 20, 0.01, 2])


@pytest.mark.parametrize("kind", ["xgboost", "network"])
def test_classifiers_learn_a_signal_but_never_see_the_tender_they_score(kind):
    rng = np.random.default_rng(0)
    noise, others = rng.random((2, 400, 5), dtype=np.float32)

    def auc(winners):
        pairs = sample.LeadingBids(np.arange(400), winners, others)
        scores = classifier.cross_validate([pairs] * 3, np.arange(400) % 5, kind, 0, silent)
        return validation.checks(scores)["auc_real"]

    assert auc(noise + 0.4) > 0.9
    assert auc(noise) == pytest.approx(0.5, abs=0.07)


def test_binned_densities_give_what_scipy_gives():
    scores = simulated_scores(2_000)
    ours, theirs = densities.posteriors(*scores), densities.posteriors(*scores, scipy_density)
    assert np.abs(ours - theirs).max() < 1e-3 and abs(ours.mean() - theirs.mean()) < 1e-4


def test_em_finds_the_mixture_and_parity_removes_an_honest_difference():
    real, placebo = simulated_scores(50_000)
    parity, independence = (densities.posteriors(real, p).mean() for p in (placebo, None))
    assert parity == pytest.approx(0.09, abs=0.04)
    assert independence > parity + 0.08


@pytest.mark.parametrize("seed", range(5))
def test_em_does_not_run_away_on_noise(seed):
    real, placebo = (
        Predictions(*pair) for pair in np.random.default_rng(seed).beta(9, 9, (2, 2, 20_000))
    )
    assert densities.posteriors(real, placebo).mean() < 0.1


def test_ks_tests_tell_parity_from_independence():
    rng = np.random.default_rng(1)

    def shifted(by):
        return Predictions(rng.normal(0.5 + by, 0.05, 5_000), rng.normal(0.5, 0.05, 5_000))

    alike, unlike = (validation.checks([shifted(0), shifted(0.01), shifted(s)]) for s in (0.01, 0))
    assert alike["independence_p"] < 1e-6 < 0.05 < alike["parity_p"]
    assert unlike["parity_p"] < 1e-3


def test_two_bid_tenders_take_the_nearest_winner_on_scaled_features():
    known = np.array([[1, 0, 10, 0.001, 3], [1, 0, 900, 0.05, 3], [1, 0, 900, 0.05, 9]])
    others = np.array([[1, 0, 500, 0.002, 2], [1, 0, 900, 0.05, 2]])
    extend = sample.nearest_winner(known, others)
    assert extend(np.array([0.9, 0.1, 0.3])) == pytest.approx([0.9, 0.2])


def test_the_whole_method_is_storable_and_ignores_the_order_of_rows_and_the_spelling_of_ids(
    tmp_path,
):
    made = simulate_market(tenders=3_000, leak_share=0.3, costs="uniform")
    settings = paper.PaperSettings(repeats=2)
    result = paper.estimate(prepare(made.bids), settings)
    probability, leaked = result.tenders["probability"], made.truth["leaked"]
    assert result.leak_share == pytest.approx(probability.mean()) == pytest.approx(0.3, abs=0.15)
    assert probability[leaked].mean() > 2 * probability[~leaked].mean()
    checks = result.checks()
    assert checks.loc["auc_real", "mean"] > checks.loc["auc_placebo_23", "mean"] + 0.05
    assert checks.loc["share", "deviation"] > 0
    areas = result.densities.groupby("sample")["winners"].sum() * 0.01
    assert areas.tolist() == pytest.approx([1, 1, 1])
    mean = checks["mean"]
    assert mean["share_placebo_two_bids"] == pytest.approx(mean["share_placebo"], abs=0.15)
    assert mean["likely_main"] == pytest.approx(0.3, abs=0.15) and mean["likely_placebo"] >= 0
    assert mean["auc_without_margin_real"] > mean["auc_without_margin_placebo_23"] + 0.05
    assert "the hatched part holds" in differences.of(result.densities).sentence

    backwards = {name: made.bids[name].str[::-1] for name in ("tender_id", "bidder", "buyer")}
    renamed = prepare(conform(made.bids.assign(**backwards)[::-1]))
    codec.save(paper.estimate(renamed, settings), tmp_path / "result")
    again = codec.load(tmp_path / "result")
    assert again.summary() == result.summary()
    restored = again.tenders.assign(tender_id=again.tenders["tender_id"].str[::-1])
    pd.testing.assert_frame_equal(
        restored.sort_values("tender_id", ignore_index=True), result.tenders
    )


@pytest.mark.parametrize("confounding", [0, 0.5])
def test_the_order_of_losers_shows_whether_independence_holds(confounding):
    market = prepare(simulate_market(tenders=4_000, leak_share=0, confounding=confounding).bids)
    bids, _ = sample.preprocess(market, eligibility.obstacles(market, None))
    _, losers, _, without_winning_last = validation.later_is_cheaper(bids).itertuples()
    assert (losers.low > 0.5) == bool(confounding) and losers.high > 0.5
    assert without_winning_last.share < losers.share


def test_differences_mark_only_what_the_placebos_leave_unexplained():
    rng = np.random.default_rng(2)

    def scores(leaked):
        winners, runners_up = rng.normal([[0.51], [0.49]], 0.05, (2, 20_000))
        return Predictions(np.where(rng.random(20_000) < leaked, 0.8, winners), runners_up)

    for leaked in (0, 0.1):
        found = differences.of(validation.histograms([scores(leaked), scores(0), scores(0)]))
        assert found.table["unexplained"].sum() == pytest.approx(leaked, abs=0.02)
        assert ("hardly more" in found.sentence) == (leaked == 0)
        assert found.table["real"].sum() == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("wrong", [{"repeats": 0}, {"classifier": "svm"}, {"assumption": "none"}])
def test_wrong_settings_are_refused(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        paper.PaperSettings(**wrong)
