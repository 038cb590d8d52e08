import numpy as np
import pandas as pd
import pytest

from bidscreen.bids.exclusions import Exclusion
from bidscreen.bids.filters import Filters
from bidscreen.bids.market import prepare
from bidscreen.bids.schema import conform
from bidscreen.simulate import simulate_market
from bidscreen.workflows import importing
from tests.support import market_of


def reasons(market):
    return dict(zip(market.excluded["price"], market.excluded["reason"], strict=True))


def test_each_excluded_bid_has_its_reason():
    market = market_of(
        tender_id="T",
        bidder=["A", "A", "B", "B", "C", "D", "E", "F", "G", "H"],
        price=[100, 130, 102, 102, 104, 60, 70, 0, 1, 999_999_999],
        status=[*["valid"] * 5, "withdrawn", "disqualified", *["valid"] * 3],
    )
    assert list(market.bids["price"]) == [100, 102, 104]
    assert reasons(market) == {
        130: Exclusion.VARIANT,
        102: Exclusion.REPEATED,
        60: Exclusion.WITHDRAWN,
        70: Exclusion.DISQUALIFIED,
        0: Exclusion.NOT_POSITIVE,
        1: Exclusion.PLACEHOLDER,
        999_999_999: Exclusion.PLACEHOLDER,
    }


@pytest.mark.parametrize(
    ("prices", "counting"),
    [
        ([0.14, 0.15, 0.16], 3),
        ([0.98, 1.0, 1.02], 3),
        ([1, 1, 1], 0),
        ([1, 1, 2], 0),
        ([1, 7, 8.27], 2),
        ([1, 1, 50_000], 1),
        ([2, 500_000, 510_000], 2),
        ([999_999, 1_000_500, 1_020_000], 3),
        ([50_000, 99_999_999_999, 99_999_999_999], 1),
    ],
)
def test_a_placeholder_is_judged_against_its_tender(prices, counting):
    assert len(market_of(tender_id="T", price=prices).bids) == counting


def test_none_of_assams_token_prices_counts(real_data):
    market = importing.open_source(real_data / "assam_bids.csv").market
    assert (market.excluded["price"] <= 1).sum() == 8_786
    assert market.bids["price"].min() > 1


def test_unnamed_bidders_are_not_one_firm():
    assert len(market_of(tender_id="T", price=[5, 6, 7], bidder=[None, None, "A"]).bids) == 3


def test_a_late_bid_does_not_count():
    sent = pd.to_datetime(["2024-03-05 12:00", "2024-03-05 12:01"])
    market = market_of(tender_id="T", price=[20, 10], submitted_at=sent, deadline=sent[0])
    assert reasons(market) == {10: Exclusion.LATE}


def test_mixed_currencies_spoil_only_their_tender():
    market = market_of(
        tender_id=list("1122"), price=[10, 250, 10, 11], currency=["EUR", "CZK", "EUR", None]
    )
    assert list(market.tenders["n_bids"]) == [0, 2]
    assert market.tenders["problem"][0] == Exclusion.MIXED_CURRENCIES
    assert market.tenders["currency"][1] == "EUR"


def test_an_id_used_again_a_year_later_is_not_one_tender():
    dates = pd.to_datetime(["2023-03-01", "2023-03-01", "2024-03-01"])
    market = market_of(tender_id="1", price=[10, 11, 12], date=dates)
    assert market.tenders["problem"][0] == Exclusion.REUSED_ID


@pytest.mark.parametrize(
    ("won", "winner"),
    [([None] * 4, "A"), ([False, True, False, False], "B"), ([False, False, False, True], "C")],
)
def test_the_lowest_price_wins_unless_stated(won, winner):
    market = market_of(tender_id="T", price=[10, 11, 12, 13], bidder=list("ABCC"), won=won)
    assert market.tenders["winner"][0] == winner


def test_a_tender_that_nobody_won_has_no_winner():
    market = market_of(tender_id="T", price=[10, 11], won=False)
    assert not market.bids["won"].any()


def test_row_order_changes_nothing():
    bids = simulate_market(tenders=200).bids
    bids["price"] = bids["price"].round(-4) + 5_000
    one, other = prepare(bids), prepare(conform(bids.sample(frac=1, random_state=1)))
    assert one.fingerprint == other.fingerprint
    pd.testing.assert_frame_equal(one.bids, other.bids)
    pd.testing.assert_frame_equal(one.tenders, other.tenders)
    bids.loc[7, "price"] += 0.01
    assert prepare(bids).fingerprint != one.fingerprint


def test_merged_spellings_are_one_firm():
    bids = conform(pd.DataFrame({"tender_id": "T", "price": [5, 6], "bidder": ["A AG", "A"]}))
    assert list(prepare(bids, {"A AG": "A"}).bids_of(0)["bidder"]) == ["A"]


def test_an_empty_table_is_an_empty_market():
    assert market_of(tender_id=[], price=[]).tenders.empty


def test_filters_combine_and_see_into_joint_bids():
    market = market_of(
        tender_id=list("123"),
        price=10,
        bidder=["A", "A + B", "B"],
        members=[None, "A|B", None],
        region=["North", "South", "South"],
        date=pd.to_datetime(["2024-01-01", "2024-02-01", "2024-03-01"]),
    )
    assert list(np.flatnonzero(Filters(firm=("A",)).select(market))) == [0, 1]
    chosen = Filters(region=("South",), end=pd.Timestamp("2024-02-01").date())
    assert list(np.flatnonzero(chosen.select(market))) == [1]


def test_tenders_that_close_on_one_day_are_one_occasion_whatever_their_date():
    deadline = pd.date_range("2020-01-01 12:00", periods=60).repeat(2)
    market = market_of(tender_id=range(120), price=5.0, deadline=deadline, date="2020-01-01")
    assert len(set(market.occasions)) == 60
