import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidscreen.analyses import leakage
from bidscreen.analyses.leakage import comparisons, eligibility, finishes, paper
from bidscreen.analyses.untested import Untested
from bidscreen.bids.market import prepare
from bidscreen.bids.schema import conform
from bidscreen.simulate import simulate_market
from tests.support import market_of

NOON = pd.Timestamp("2024-03-01 12:00")


@pytest.fixture(scope="module")
def bids():
    return simulate_market(tenders=500).bids


def before_noon(*minutes):
    return NOON - pd.to_timedelta(list(minutes), "min")


def anyone_wins(bids):
    return bids.assign(won=~bids["tender_id"].duplicated())


UNTESTABLE = {
    "submission time and deadline": lambda b: b.drop(columns=["submitted_at", "deadline"]),
    "dates only": lambda b: b.assign(submitted_at=b["submitted_at"].dt.normalize()),
    "are dates only": lambda b: b.assign(
        submitted_at=b["submitted_at"].dt.normalize() + pd.Timedelta(hours=8)
    ),
    "mostly tied": lambda b: b.assign(submitted_at=b["deadline"]),
    "seldom go to the lowest": anyone_wins,
    "too few tenders": lambda b: b[:150],
    "no submission time": lambda b: b[:0],
}


@pytest.mark.parametrize("method", [leakage.estimate, paper.estimate])
@pytest.mark.parametrize("cause", UNTESTABLE)
def test_an_untestable_market_gets_its_reason_and_no_numbers(bids, cause, method):
    market = prepare(conform(UNTESTABLE[cause](bids)))
    result = method(market)
    assert result.verdict == "untestable" and cause in f"{result.headline} {result.detail}"
    assert np.isnan([result.leak_share, result.ci_low, result.ci_high]).all()
    assert len(result.tenders) == result.funnel["tenders"].sum() == len(market.tenders)
    assert result.tenders["probability"].isna().all() and not result.tenders["flagged"].any()
    assert result.tenders["reason"].str.startswith("Not tested: ").all()


@pytest.mark.parametrize(
    ("columns", "reason"),
    [
        ({}, np.nan),
        ({"status": ["valid", "withdrawn"]}, Untested.NO_RIVAL),
        ({"currency": ["EUR", "CHF"]}, Untested.NOT_COMPARABLE),
        ({"submitted_at": before_noon(5, None)}, Untested.NO_TIME),
        ({"submitted_at": before_noon(5, 720)}, Untested.DATE_ONLY),
        ({"submitted_at": before_noon(5, 5)}, Untested.SAME_MOMENT),
        ({"price": [90, 90]}, Untested.TIED_PRICE),
        ({"won": [False, True]}, Untested.NOT_AWARDED),
    ],
)
def test_reason_of_one_tender(columns, reason):
    tender = {"tender_id": "T", "price": [90, 100], "submitted_at": before_noon(5, 60)}
    assert list(eligibility.obstacles(market_of(**tender | columns), blank=0)) == [reason]


def test_comparisons_share_ties_evenly_and_ignore_excluded_bids():
    market = market_of(
        tender_id="T",
        price=[90, 100, 100, 120, 80],
        submitted_at=before_noon(10, 300, 10, 50, 1),
        status=["valid"] * 4 + ["disqualified"],
        deadline=NOON,
    )
    real, placebo, third = comparisons.hold(market, eligibility.obstacles(market, None))
    columns = ["margin", "cheaper_later", "dearer_later", "n_bids"]
    assert real.loc[0, [*columns, "minutes"]].tolist() == pytest.approx([0.1, 0.5, 0.25, 4, 10])
    assert placebo.loc[0, columns].tolist() == pytest.approx([1 / 6, 0.5, 0, 3])
    assert third.empty


@pytest.mark.parametrize(
    ("prices_in_order", "counted"),
    [
        ([100, 99, 120], [1, 0]),  # The favourite wins, with a rival still to come.
        ([100, 99, 98], [0, 0]),  # That rival beats it, and is no favourite itself.
        ([100, 99, 99.5], [1, 0]),  # That rival lands in between, and the favourite still wins.
        ([99, 100, 98], [2, 0]),  # A narrow miss stands in for the honest narrow undercut.
        ([120, 100, 99], [1, 0]),
    ],
)
def test_a_rival_who_follows_an_undercut_is_taken_out_of_the_count(prices_in_order, counted):
    market = market_of(tender_id="T", price=prices_in_order, submitted_at=before_noon(30, 20, 10))
    (real,) = comparisons.hold(market, eligibility.obstacles(market, None), depth=1)
    assert finishes.outcomes(finishes.without_pursuers(real)).tolist() == [counted]


def test_minutes_to_the_deadline_hold_across_a_clock_change():
    sent = pd.to_datetime(["2024-03-31 01:50", "2024-03-30 09:00"]).tz_localize("Europe/Zurich")
    closing = pd.Timestamp("2024-03-31 03:10", tz="Europe/Zurich")
    market = market_of(tender_id="T", price=[90, 100], submitted_at=sent, deadline=closing)
    (real,) = comparisons.hold(market, eligibility.obstacles(market, None), depth=1)
    assert real["minutes"].tolist() == pytest.approx([20])


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from([2, 3, 30]), st.sampled_from([2, 5, 1000]))
def test_coarse_markets_give_orderly_results(seed, bids_each, distinct):
    rng = np.random.default_rng(seed)
    count = 300 * bids_each
    result = leakage.estimate(
        market_of(
            tender_id=rng.integers(300, size=count).astype(str),
            price=100.0 + rng.integers(distinct, size=count),
            submitted_at=before_noon(*rng.integers(rng.choice([3, 500]), size=count)),
        )
    )
    assert result.tenders["probability"].count() == result.tenders_used
    assert result.tenders["reason"].notna().all()
    if result.verdict != "untestable":
        assert 0 <= result.ci_low <= result.leak_share <= result.ci_high <= 1
        assert result.tenders["probability"].dropna().between(0, 1).all()
