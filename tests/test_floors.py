import numpy as np
import pandas as pd
import pytest

from bidscreen.analyses import cartels
from bidscreen.bids.exclusions import Exclusion
from bidscreen.bids.market import prepare
from bidscreen.bids.schema import conform
from bidscreen.simulate import simulate_market
from bidscreen.workflows import importing, screened_dataset
from tests.support import market_of


@pytest.fixture(scope="module")
def bids():
    return simulate_market("railway", ring_tenders=0, seed=4).bids


def with_floor(bids, share, where=True):
    floor = (bids["reserve_price"] * share).where(pd.Series(where, bids.index), 0)
    return bids.assign(price=np.maximum(bids["price"], floor))


def test_ties_at_a_floor_are_not_flagged_and_set_no_standard(bids):
    market = prepare(with_floor(bids, 0.9))
    result, tied = cartels.screen(market).tenders, market.tenders["n_at_floor"] >= 2
    assert market.floors == (0.9,) and tied.sum() > 200 and "90%" in market.notes[0]
    assert not result["flagged"][tied].any() and result["reason"][tied].str.contains("floor").all()
    others = with_floor(bids, 0.9)[~bids["tender_id"].isin(result["tender_id"][tied])]
    alone = cartels.screen(prepare(others)).tenders
    np.testing.assert_array_equal(result["score"][~tied], alone["score"])


def test_the_floors_of_one_buyer_and_of_one_year_are_found(bids):
    of_buyer = bids["buyer"] == bids["buyer"].value_counts().index[2]
    of_year = (bids["deadline"].dt.year == 2019) & ~of_buyer
    assert prepare(with_floor(with_floor(bids, 0.95, of_buyer), 0.87, of_year)).floors == (
        0.87,
        0.95,
    )


def test_a_floor_is_found_under_prices_rounded_up(bids):
    floored = with_floor(bids, 0.8765)
    market = prepare(floored.assign(price=np.ceil(floored["price"] / 1000) * 1000))
    assert market.floors == pytest.approx([0.8765], abs=5e-4)
    tied = (floored["price"] != bids["price"]).groupby(bids["tender_id"]).sum().to_numpy() >= 2
    assert (market.tenders["n_at_floor"][tied] >= 2).mean() > 0.95


def test_a_cap_on_the_highest_bid_is_a_floor_too(bids):
    sales = bids.assign(price=bids["reserve_price"] ** 2 / with_floor(bids, 0.8)["price"])
    assert prepare(conform(sales.assign(award_rule="highest"))).floors == (0.8,)


@pytest.mark.parametrize("step", [0.01, 0.05])
def test_round_discounts_are_no_floor(bids, step):
    unit = bids["reserve_price"] * step
    assert prepare(bids.assign(price=(bids["price"] / unit).round() * unit)).floors == ()


def test_bids_at_the_estimate_are_not_excused(bids):
    market = prepare(with_floor(bids, 1.0))
    result = cartels.screen(market).tenders
    assert market.floors == () and result["flagged"][result["cv"] == 0].all()


def test_a_few_firms_that_always_name_the_same_share_are_not_excused(bids):
    ring = pd.DataFrame({"tender_id": np.repeat(list("abcdefghij"), 3), "bidder": list("ABC") * 10})
    ring = ring.assign(price=95_000, reserve_price=100_000, buyer="Town")
    market = prepare(conform(pd.concat([bids, conform(ring)])))
    assert market.floors == () and cartels.screen(market).tenders["flagged"].tail(10).all()


def test_a_stated_floor_excuses_ties_and_bars_lower_bids_unless_one_won():
    market = market_of(
        tender_id=list("1111222"),
        price=[70, 80, 80, 80, 70, 85, 90],
        floor_price=80,
        won=[*[None] * 4, True, None, None],
    )
    assert list(market.excluded["reason"]) == [Exclusion.BELOW_FLOOR]
    assert list(market.tenders["n_at_floor"]) == [3, 0]
    assert list(market.tenders["winning_price"]) == [80, 70]
    assert not cartels.screen(market).tenders["flagged"].any()


def test_no_flag_in_assam_rests_on_a_tie_at_a_floor(real_data):
    market = importing.open_source(real_data / "assam_bids.csv").market
    bids, flagged = market.bids, cartels.screen(market).tenders["flagged"]
    share = (bids["price"] / market.tenders["reserve_price"].to_numpy()[bids["tender"]]).round(3)
    assert market.floors == (0.9, 0.95) and flagged.sum() > 50
    for floor in market.floors:
        assert (share == floor).groupby(bids["tender"]).sum().reindex(flagged.index)[
            flagged
        ].max() < 2


def test_an_award_at_the_floor_passes_nobody_over():
    market = market_of(
        tender_id=list("111222"),
        price=[80_000, 80_001, 85_000] * 2,
        floor_price=80_000,
        won=[False, True, False, False, False, True],
    )
    flagged = screened_dataset.of_market("bids", market).screening("lowest_passed_over").flagged
    assert list(flagged) == [False, True]
