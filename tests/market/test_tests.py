from datetime import date

import numpy as np
import pandas as pd
import pytest

from bidscreen.analyses.market import MarketSettings, assess, screen_market
from bidscreen.bids.market import prepare
from bidscreen.bids.schema import conform
from bidscreen.simulate import NUISANCES, simulate_market
from bidscreen.store import codec

WHOLE = MarketSettings(parts=())
HALFWAY = date(2018, 12, 31)


def made(**changes):
    return simulate_market("railway", **{"ring_tenders": 0} | changes)


def whole(bids):
    return screen_market(prepare(conform(bids)), WHOLE).whole


def dates(found, measure="spread"):
    return [one.date for one in found.breaks if one.measure == measure]


def near(day, truth):
    return abs((day - truth).days) < 45


@pytest.fixture(scope="module")
def ended():
    return made(cartel_share=0.9, cartel_until=0.5)


def test_a_cartels_end_is_dated_and_its_cost_recovered(ended):
    market = prepare(ended.bids)
    found = screen_market(market, WHOLE).whole
    assert [one.measure for one in found.breaks] == ["spread", "price_level"]
    assert all(near(one.date, HALFWAY) for one in found.breaks)
    assert found.price_level.tone != "clear"
    inside = found.suspicion.tenders
    assert np.isin(np.flatnonzero(ended.truth["collusive"]), inside).mean() > 0.98
    extra = (market.tenders["winning_price"] - ended.truth["fair_price"])[inside].sum()
    estimate, low, high = found.suspicion.overcharge.money["CHF"]
    assert 0 < low < extra < high and estimate == pytest.approx(extra, rel=0.25)
    assert found.missing_bids.verdict == "evidence" and found.missing_bids.in_period


def test_a_cartel_that_begins_and_ends_has_two_breaks():
    found = whole(made(cartel_share=0.9, cartel_from=0.5, cartel_until=0.75).bids)
    start, end = dates(found)
    assert near(start, HALFWAY) and near(end, date(2020, 6, 25))
    assert found.suspicion.periods[0][0] == start


def in_stretches(spreads, lengths, covers_until=0):
    """Four bids a tender and a tender a week. Up to some tender, the losers keep their distance."""
    rng, spread = np.random.default_rng(0), np.repeat(spreads, lengths)
    noise = np.sort(rng.normal(size=(len(spread), 4)))
    noise[:covers_until, 0] = 2 * noise[:covers_until, 1] - noise[:covers_until, 3]
    noise = (noise - noise.mean(axis=1)[:, None]) / noise.std(axis=1, ddof=1)[:, None]
    noise *= (spread * rng.lognormal(0, 0.3, len(spread)))[:, None]
    tender = np.arange(len(spread)).repeat(4)
    day = pd.Timestamp("2010") + pd.to_timedelta(7 * tender, "D")
    return pd.DataFrame({"tender_id": tender, "price": 1e6 * (1 + noise.ravel()), "date": day})


def test_a_cartel_that_loosens_before_it_ends_still_has_a_break():
    found = whole(in_stretches([0.03, 0.043, 0.075], [150, 150, 100]))
    assert len(found.suspicion.tenders) == pytest.approx(300, abs=3)


def test_a_step_too_weak_alone_dates_the_missing_bids():
    steps = [0.04, 0.07], [200, 50]
    alone, both = whole(in_stretches(*steps)), whole(in_stretches(*steps, covers_until=200))
    assert 0.01 < alone.spread.p_value < 0.05 and not alone.breaks and not alone.suspicion
    assert both.spread.verdict == "no_evidence" and both.missing_bids.in_period
    assert len(both.suspicion.tenders) == pytest.approx(200, abs=3)


def test_a_break_does_not_clear_the_years_in_which_bids_are_missing_too():
    found = whole(in_stretches([0.03, 0.08], [150, 150], covers_until=300))
    assert len(found.breaks) == 1 and len(found.suspicion.tenders) == 300


def test_a_wholly_rigged_market_does_not_read_like_an_honest_one():
    found = whole(made(cartel_share=1, tenders=300).bids)
    assert not found.breaks and found.tone == "caution" and "missing" in found.headline
    assert list(found.suspicion.explained_by) == ["unequal_costs"]
    assert len(found.suspicion.tenders) == 300 and found.suspicion.overcharge is None


def test_at_most_one_honest_market_in_twenty_is_accused():
    found = [whole(made(seed=n, **kind).bids) for kind in NUISANCES.values() for n in range(3)]
    assert np.mean([bool(one.breaks or one.suspicion) for one in found]) <= 0.05


@pytest.mark.parametrize(("kind", "cause"), [("changing mix", "mix"), ("new floor", "floor")])
def test_an_innocent_change_is_told_with_its_cause(kind, cause):
    found = whole(made(**NUISANCES[kind]).bids)
    assert found.breaks == () and {one.explained_by for one in found.explained} == {cause}


def test_a_new_floor_that_binds_most_bids_beside_a_new_mix_is_no_break():
    bids = simulate_market(tenders=1_200, seed=1_001, leak_share=0, **NUISANCES["all at once"]).bids
    assert whole(bids).breaks == ()


def test_an_unstated_floor_that_voids_lower_bids_is_no_break():
    bids = made(tenders=2_000).bids
    void = (bids["deadline"] > "2019") & (bids["price"] < 0.95 * bids["reserve_price"])
    found = whole(bids[~void])
    assert found.breaks == () and "floor" in {one.explained_by for one in found.explained}


def test_one_kind_of_tender_wholly_replacing_another_is_no_break():
    bids = made().bids
    late = bids["deadline"] > str(HALFWAY)
    mean = bids.groupby("tender_id")["price"].transform("mean")
    closer = bids["price"].mask(late, mean + (bids["price"] - mean) / 3)
    assert near(dates(whole(bids.assign(price=closer)))[0], HALFWAY)
    assert not whole(bids.assign(price=closer, category=late.map({True: "A", False: "B"}))).breaks


def test_a_reform_after_a_cartels_end_does_not_hide_it(ended):
    late = ended.bids["deadline"] > "2019-09-01"
    floor = ended.bids["reserve_price"].where(late, 0) * 0.8
    reformed = ended.bids.assign(
        price=ended.bids["price"].clip(lower=floor), procedure=late.map({True: "A", False: "B"})
    )
    (day,) = dates(whole(reformed))
    assert near(day, HALFWAY)


def test_a_fall_in_prices_alone_is_a_break_but_no_overcharge():
    bids = made(tenders=2_000).bids
    found = whole(bids.assign(price=bids["price"] * np.where(bids["deadline"] > "2019", 0.85, 1)))
    (day,) = dates(found, "price_level")
    assert near(day, HALFWAY) and not dates(found)
    assert found.breaks[0].ratio == pytest.approx(0.85, abs=0.02)
    assert found.suspicion.overcharge is None and "costs" in found.suspicion.explained_by


def test_bare_years_date_a_break_to_the_year(ended):
    years = ended.bids["deadline"].dt.to_period("Y").dt.start_time
    found = whole(ended.bids[["tender_id", "price"]].assign(date=years))
    assert dates(found) == [date(2019, 1, 1)] and found.suspicion.when == "from 2016 to 2018"
    assert found.spread.sentence.startswith("In 2019 ")


@pytest.mark.parametrize("rows", [0, 1, 40, 2_000])
def test_what_cannot_be_tested_is_never_green(ended, rows):
    found = whole(ended.bids[["tender_id", "price"]].tail(rows))
    assert found.spread.verdict == found.bid_order.verdict == "untestable"
    assert found.tone == ("plain" if rows == 2_000 else "untested")


def test_whole_percentages_off_an_unstated_list_price_leave_no_hole():
    bids = made().bids
    steps = ((bids["price"] / bids["reserve_price"] - 1) * 25).round()
    price = (bids["reserve_price"] * 1.23457 * (1 + steps / 100)).round(2)
    test = whole(bids[["tender_id"]].assign(price=price)).missing_bids
    assert test.verdict == "no_evidence" and test.share > test.honest_limit


def test_a_joint_bid_listed_by_member_is_no_close_finish():
    bids = made(cartel_share=1, tenders=100).bids[["tender_id", "price"]]
    twice = pd.concat([bids, bids.groupby("tender_id", as_index=False).min()])
    assert whole(twice).missing_bids == whole(bids).missing_bids


@pytest.mark.parametrize(("follows", "verdict"), [(0, "no_evidence"), (0.5, "evidence")])
def test_cover_bids_that_follow_the_winner_show(follows, verdict):
    assert whole(made(cartel_share=1, cartel_follows=follows).bids).bid_order.verdict == verdict


def test_ties_are_no_sign_that_winners_bid_first():
    found = whole(made(round_digits=2, tenders=3_000, confounding=0).bids).bid_order
    assert found.share == pytest.approx(0.5, abs=0.06)


def test_open_auctions_are_not_tested_as_sealed_bids(ended):
    found = whole(ended.bids.assign(award_rule="auction"))
    assert {test.verdict for test in (found.spread, found.missing_bids)} == {"untestable"}


def test_a_cartel_in_one_category_is_found_there(tmp_path):
    bids = made(cartel_share=0.9, cartel_until=0.4, cartel_category="Track").bids
    market = prepare(bids)
    result = screen_market(market)
    assert [part.label for part in result.standing_out] == ["category “Track”"]
    alone = assess(market, result.measures, (market.tenders["category"] == "Track").to_numpy())
    assert alone.breaks == result.parts[0].breaks and result.finding.tone == "alert"
    codec.save(screen_market(prepare(conform(bids.sample(frac=1, random_state=0)))), tmp_path / "r")
    assert codec.load(tmp_path / "r").summary() == result.summary()
