from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import bidscreen
from bidscreen.analyses.cartels import CartelSettings, screen, screens
from bidscreen.analyses.cartels.learning import evaluation, training
from bidscreen.analyses.cartels.learning.model import Model
from bidscreen.analyses.cartels.learning.training import TrainSettings, train
from bidscreen.bids.market import prepare
from bidscreen.errors import InputError
from bidscreen.simulate import simulate_market
from bidscreen.workflows import model_library
from scripts import fit_swiss_model
from testbed import labelled_markets
from tests.support import market_of


@pytest.fixture(scope="module")
def swiss():
    return model_library.load("swiss-construction")


def test_context_lifts_a_model_above_the_screens(trained):
    later = pd.DataFrame(trained.card["later"]["results"]).set_index(["features", "learner"])["auc"]
    assert later["context", "logit"] > later["screens", "logit"] + 0.1
    assert trained.card["later"]["tested_on"].startswith("the tenders after 20")
    assert trained.card["sample"]["unlabelled"] == 80
    assert "recognise known firms" in trained.detail


def test_a_model_is_calibrated_on_a_fresh_market(trained):
    made = simulate_market("railway", tenders=400, ring_tenders=90, ring_incomplete=0.6, seed=4)
    result = screen(prepare(made.bids), CartelSettings(trained))
    rigged, tenders = made.truth["collusive"], result.tenders
    assert evaluation.auc(rigged.to_numpy(), tenders["score"].to_numpy()) > 0.9
    assert tenders["score"].mean() == pytest.approx(rigged.mean(), abs=0.06)


def test_a_model_of_bidders_names_the_missing_field(trained, railway):
    result = screen(
        prepare(railway.bids.assign(bidder=railway.bids["members"])), CartelSettings(trained)
    )
    assert result.verdict == "untestable"
    assert "needs the bidder" in result.detail


def test_a_reason_cites_no_record_of_firms_that_have_none(trained, railway):
    new = railway.bids["bidder"] + railway.bids["tender_id"]
    reasons = screen(prepare(railway.bids.assign(bidder=new)), CartelSettings(trained)).tenders
    assert reasons["reason"].str.contains("None of the bidders is in another").any()
    assert not reasons["reason"].str.contains("record").any()


def test_random_labels_give_a_model_that_says_it_is_useless(railway):
    bids = railway.bids[railway.bids["tender_id"] <= "SIM-0300"]
    market = prepare(bids.assign(collusive=pd.array(bids["tender_id"].str[-1] < "5", "boolean")))
    model = train(market, TrainSettings(learner="logit", context=False, splits=2)).model
    assert "hardly better than chance" in model.detail
    assert not model.rule.is_informative


def test_too_few_labels_are_counted(labelled_bids):
    first = labelled_bids[labelled_bids["tender_id"] <= "SIM-050"]
    outcome, counts = train(prepare(first), TrainSettings()), training.count_labels(prepare(first))
    assert (outcome.model, outcome.verdict) == (None, "untestable")
    assert f"has {counts['rigged']} rigged and {counts['honest']} honest" in outcome.detail


def test_later_tenders_hold_both_classes_even_where_the_cartel_ended():
    dates, position = pd.Series(pd.date_range("2020-01-01", periods=100)), np.arange(100)
    test, words = evaluation.latest(position % 2 == 0, dates)
    assert (test.tolist(), words) == ((position >= 75).tolist(), "the tenders after 2020-03-15")
    test, words = evaluation.latest(position < 40, dates)
    assert np.flatnonzero(test).tolist() == [*range(30, 40), *range(85, 100)]
    assert "no single date" in words


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    odds = rng.normal(0, 1, 5000)
    rigged = rng.random(5000) < 1 / (1 + np.exp(-odds))
    line = evaluation.calibration(rigged, 1 / (1 + np.exp(-2 * odds - 1)))
    assert line == pytest.approx({"slope": 0.5, "bias": -0.5}, abs=0.07)


def test_the_swiss_model_is_small_and_documented(swiss):
    assert len(swiss.text) < 200_000
    assert "CC BY-NC-ND 4.0" in swiss.card["terms"]
    assert (swiss.card["sample"]["rigged"], swiss.card["sample"]["honest"]) == (519, 537)
    (condition,) = swiss.rule.apply(screens.of_prices([100, 101, 102])).conditions
    assert (condition.screen, condition.threshold) == ("cv", pytest.approx(0.053, abs=0.004))


def test_the_swiss_card_holds_on_the_rebuilt_sample(real_data, swiss):
    market = fit_swiss_model.sample()
    result = screen(market, CartelSettings(swiss))
    assert result.unlike == ()
    assert (result.tenders["flagged"] == market.tenders["collusive"]).mean() > 0.76
    assert {row["learner"]: row["correct"][0] for row in swiss.card["random"]}["forest"] >= 0.76


@pytest.mark.parametrize("name", ["Brazil", "Italy", "USA"])
def test_the_swiss_model_says_when_it_is_abroad(real_data, swiss, name):
    result = screen(labelled_markets.market(name), CartelSettings(swiss))
    assert "not made for this market" in result.headline
    assert result.false_leads() is None
    assert result.tenders.dropna(subset="score")["reason"].str.contains("different kind").all()


def test_the_traffic_light_follows_its_thresholds(swiss, railway_market):
    result = screen(railway_market, CartelSettings(swiss, suspicious=0.4, very_suspicious=0.8))
    bands = result.tenders.groupby("verdict")["score"].agg(["min", "max"])
    assert bands["max"]["not_flagged"] < 0.4 <= bands["min"]["suspicious"]
    assert bands["max"]["suspicious"] < 0.8 <= bands["min"]["very_suspicious"]


def test_false_leads_follow_from_the_error_rates(swiss, railway_market):
    result = screen(railway_market, CartelSettings(swiss))
    flagged, (false_alarms, hits) = result.tenders["flagged"].to_numpy(), swiss.rates_at(0.5)
    assert "all may be false leads" in result.detail
    # Were 100 of these 200 tenders rigged, this many would be flagged.
    count = round(100 * (false_alarms + hits))
    rows = [*np.flatnonzero(flagged)[:count], *np.flatnonzero(~flagged)[: 200 - count]]
    assert result.false_leads(np.isin(range(1200), rows)) == pytest.approx(
        100 * false_alarms, abs=1
    )
    strict = CartelSettings(swiss, suspicious=0.99, very_suspicious=1)
    assert replace(result, settings=strict).false_leads() is None


def test_a_model_counts_only_the_tenders_drawn_for_it(swiss, railway_market):
    sample = {"rigged": 4_000, "honest": 90_000, "used": 6_000}
    # Three false alarms among the 3,000 honest tenders drawn, which is too few to go by.
    errors = {"threshold": [0, 1], "false_alarms": [0.001, 0.001], "hits": [0.9, 0.9]}
    card = swiss.card | {"sample": sample, "errors": errors}
    model = Model.of("large", swiss.document | {"card": card})
    assert "fitted on 3,000 rigged and 3,000 honest" in model.detail
    assert "assume that 4% of tenders" in model.detail
    result = screen(railway_market, CartelSettings(model))
    assert not result.unlike and result.false_leads() is None


def test_a_model_needs_no_market_around_a_tender(swiss):
    prices = [400e3, 414e3, 416e3, 419e3, 400e3, 430e3, 480e3, 540e3]
    tenders = screen(
        market_of(tender_id=list("aaaabbbb"), price=prices), CartelSettings(swiss)
    ).tenders
    assert tenders["verdict"].tolist() == ["very_suspicious", "not_flagged"]


def test_names(workspace):
    with pytest.raises(InputError, match="Choose “swiss-construction”"):
        model_library.load("x")
    with pytest.raises(InputError, match="bundled"):
        model_library.free_name(" Swiss-Construction ")
    with pytest.raises(InputError, match="built-in rule"):
        bidscreen.train_model(pd.DataFrame({"tender_id": ["a"], "price": [1]}), "paper")
    assert not workspace.exists()


@pytest.mark.parametrize(
    ("learner", "aucs", "words"),
    [
        ("forest", [0.7, 0.8, 0.75, 0.9], "A tree did better"),
        ("logit", [0.8, 0.8, 0.8, 0.7], "A tie goes to the one listed first. The other"),
        ("super", [0.8, 0.8, 0.8, 0.7], "asked for by name"),
        ("tree", [0.7, 0.8, 0.7, 0.9], "against 0.800 for the random forest"),
    ],
)
def test_a_model_says_why_its_learner_was_chosen(swiss, learner, aucs, words):
    results = [
        row | {"auc": auc} for row, auc in zip(swiss.card["later"]["results"], aucs, strict=True)
    ]
    card = swiss.card | {"learner": learner, "later": {"results": results}}
    assert words in swiss.of("own", swiss.document | {"card": card}).why_chosen
