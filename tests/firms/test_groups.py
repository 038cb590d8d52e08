import json
from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest

from bidscreen.analyses.firms import GroupSettings, find_groups
from bidscreen.analyses.firms.conduct import conduct_test
from bidscreen.analyses.firms.pairs import encounters_of, frequent_pairs
from bidscreen.analyses.firms.participation import participation_of
from bidscreen.analyses.firms.signs.surprises import combined
from bidscreen.bids.market import prepare
from bidscreen.bids.schema import conform
from bidscreen.store import codec
from testbed import firm_markets as markets
from testbed import real_markets
from testbed.firm_markets import Plan
from tests.support import market_of, run

QUICK = GroupSettings(most_tested=120)


def search(**plan):
    bids, ring = markets.draw(Plan(tenders=500, **plan), seed=1)
    return find_groups(prepare(bids), QUICK), ring


def test_the_planted_ring_is_the_one_significant_group(railway, found):
    (group,) = found.significant
    assert group is found.groups[0] and group.members == railway.ring
    assert set(np.flatnonzero(railway.truth["collusive"])) >= set(group.tenders[:5])
    assert {"close prices", "sent together"} <= set(group.signs)
    assert group.firms["met_wins"].sum() <= len(group.tenders)
    assert all(name in found.detail for name in railway.ring)


def test_bidder_and_price_are_enough(railway):
    result = find_groups(prepare(conform(railway.bids[["tender_id", "bidder", "price"]])), QUICK)
    assert result.significant[0].members == railway.ring
    assert "Timing could not be tested" in result.groups[0].evidence[-1]


def test_row_order_and_storing_change_nothing(railway, found, tmp_path):
    shuffled = find_groups(prepare(conform(railway.bids.sample(frac=1, random_state=0))))
    codec.save(shuffled, tmp_path / "result")
    pd.testing.assert_frame_equal(codec.load(tmp_path / "result").table(), found.table())


@pytest.mark.parametrize(
    ("plan", "sign"),
    [
        ({"covers": (0.04, 0.06)}, "bunched losing bids"),
        ({"covers": (0.01, 0.25), "together": True}, "sent together"),
        ({"covers": (0.01, 0.25), "winners": "rotating", "ring_tenders": 40}, "taking turns"),
    ],
)
def test_one_kind_of_conduct_gives_a_ring_away(plan, sign):
    result, ring = search(ring=4, **plan)
    assert set(result.significant[0].members) == ring
    assert result.significant[0].signs[0] == sign


def test_close_prices_alone_are_worth_a_look_and_no_more():
    result, ring = search(ring=4, winners="one")
    first = result.groups[0]
    assert set(first.members) == ring and first.signs[0] == "close prices"
    assert first.grade == "worth_a_look" and "Never won" in " ".join(first.evidence)
    niche, _ = search(niches=3, close_niche=0.1)
    assert not niche.significant and niche.worth_a_look[0].signs[0] == "close prices"
    assert "specialists" in niche.groups[0].innocent


@pytest.mark.parametrize(
    "plan", [{"habits": True}, {"lots": 6}, {"cost_levels": 0.08, "noise": 0.03}]
)
def test_honest_specialists_are_listed_but_never_significant(plan):
    result, _ = search(niches=6, **plan)
    assert result.verdict == "no_evidence"
    assert len(result.groups[0].members) >= 4


def test_a_buyer_that_stamps_bids_on_opening_makes_no_ring():
    bids, _ = markets.draw(Plan(tenders=500, niches=1), seed=1)
    specialists = find_groups(prepare(bids), QUICK).groups[0].members
    theirs = bids["bidder"].isin(specialists).groupby(bids["tender_id"]).transform("sum") >= 2
    one_time = bids.groupby("tender_id")["submitted_at"].transform("first")
    bids["submitted_at"] = bids["submitted_at"].mask(theirs, one_time)
    assert not find_groups(prepare(bids), QUICK).significant


def test_a_recorded_category_explains_close_prices():
    bids, _ = markets.draw(Plan(tenders=500, niches=1), seed=1)
    named = GroupSettings(named=find_groups(prepare(bids), QUICK).groups[0].members)
    theirs = bids["bidder"].isin(named.named).groupby(bids["tender_id"]).transform("sum") >= 2
    fuel = theirs | bids["tender_id"].str.endswith("0")
    mean = bids.groupby("tender_id")["price"].transform("mean")
    bids["price"] = bids["price"].mask(fuel, mean + (bids["price"] - mean) / 10)
    assert "close prices" in find_groups(prepare(bids), named).groups[0].signs
    bids["category"] = fuel.map({True: "Fuel", False: "Works"})
    explained = find_groups(prepare(bids), named)
    assert not explained.significant and "close prices" not in explained.groups[0].signs


@pytest.mark.filterwarnings("error")
def test_gaps_in_every_field_do_no_harm(railway):
    bids, rng = railway.bids.drop(columns="deadline"), np.random.default_rng(0)
    bids["submitted_at"] = bids["submitted_at"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
    for name in ("bidder", "submitted_at", "region", "category"):
        bids[name] = bids[name].mask(rng.random(len(bids)) < 0.1)
    assert find_groups(prepare(conform(bids)), QUICK).groups[0].members == railway.ring


def test_bids_sent_together_all_over_a_market_are_noted_and_single_nobody_out(railway, found):
    bids = railway.bids.assign(price=np.random.default_rng(0).lognormal(9, 0.1, len(railway.bids)))
    in_tender = bids.groupby("tender_id")["submitted_at"]
    bids["submitted_at"] = in_tender.transform("min") - in_tender.cumcount() * pd.Timedelta("1min")
    result = find_groups(prepare(bids), QUICK)
    assert "within 10 minutes" in result.timing_note and not result.significant
    assert not found.timing_note


def test_partners_in_joint_bids_are_no_group(railway):
    rigged = railway.bids["tender_id"].isin(railway.truth.query("collusive")["tender_id"])
    in_ring = rigged & railway.bids["bidder"].isin(railway.ring)
    joint = railway.bids.assign(members=in_ring.map({True: "|".join(railway.ring)}))
    assert not find_groups(prepare(conform(joint)), QUICK).significant


def test_expected_meetings_allow_for_where_firms_bid():
    rng = np.random.default_rng(0)
    rows = [
        (f"T{tender}", f"R{tender % 10}", f"F{tender % 10}-{firm}")
        for tender in range(1000)
        for firm in rng.choice(6, 3, replace=False)
    ]
    tender_id, region, bidder = zip(*rows, strict=True)

    def met_over_expected(**columns):
        market = market_of(tender_id=tender_id, bidder=bidder, price=100.0, **columns)
        participation = participation_of(market)
        pairs = frequent_pairs(participation, market.tenders, encounters_of(participation))
        return pairs.met.sum() / pairs.expected.sum()

    assert met_over_expected(region=region) == pytest.approx(1, abs=0.02)
    assert met_over_expected() > 10


def test_a_group_gets_the_same_conduct_alone_as_among_others():
    bids, _ = markets.draw(Plan(tenders=400, firms=40, ring=4, together=True, places="buyer"), 0)
    rng = np.random.default_rng(0)
    status = np.where(rng.random(len(bids)) < 0.1, "withdrawn", "valid")
    estimate = bids.groupby("tender_id")["price"].transform("max")
    market = prepare(conform(bids.assign(status=status, reserve_price=estimate)))
    test = conduct_test(market, participation_of(market, everyone=True), GroupSettings())
    groups = [range(size) for size in (2, 2, 3, 1, 7, 2, 30)] + [(38, 39), (1, 2, 3), (0, 2)]

    def figures(conduct):
        return [conduct.surprise, *(x for one in conduct.measured.values() for x in astuple(one))]

    together = list(test.conducts(groups))
    assert max(len(one.measured) for one in together) == 6
    for members, conduct in zip(groups, together, strict=True):
        assert figures(conduct) == pytest.approx(figures(test.conduct(members)))


def test_combined_surprises_are_calibrated():
    rng = np.random.default_rng(0)
    p_values = np.exp([-combined(row) for row in rng.exponential(size=(20_000, 4)).tolist()])
    assert (p_values < 0.05).mean() == pytest.approx(0.05, abs=0.005)
    assert (p_values < 0.005).mean() == pytest.approx(0.005, abs=0.0015)


@pytest.mark.parametrize(
    ("columns", "reason"),
    [
        ({"tender_id": [], "price": []}, "names its bidder"),
        ({"tender_id": ["a", "a"], "price": [5, 6]}, "names its bidder"),
        ({"tender_id": ["a", "b"], "price": [5, 6], "bidder": "A"}, "separate occasions"),
        ({"tender_id": "a", "price": range(9, 1009), "bidder": range(1000)}, "separate occasions"),
        ({"tender_id": [*"aabbcc"], "price": [5, 6] * 3, "bidder": [*"ABABAB"]}, "too few"),
    ],
)
def test_what_cannot_be_tested_says_why(columns, reason):
    result = find_groups(market_of(**columns))
    assert result.verdict == "untestable" and reason in result.headline
    assert result.table().empty


@pytest.mark.filterwarnings("error")
def test_a_market_of_fixed_prices_has_no_ring():
    tender_id = np.repeat(np.arange(80), 3)
    market = market_of(tender_id=tender_id, price=50.0, bidder=[*"ABC", *"DEF"] * 40)
    assert find_groups(market).verdict == "no_evidence"


def test_the_convicted_dairies_come_first_in_the_usa(real_data):
    market, known = real_markets.prosecuted(real_data, "USA")
    assert set(find_groups(market).groups[0].members) == known


def test_the_command(railway, found, tmp_path):
    railway.bids.dropna(axis="columns").to_csv(bids := tmp_path / "bids.csv", index=False)
    printed = run("firms", bids, "--json", "--out", tmp_path / "groups.csv")
    first, *others = json.loads(printed.stdout)["groups"]
    assert first["members"] == list(railway.ring) and first["significant"] is True
    assert not any(group["significant"] for group in others)
    assert len(pd.read_csv(tmp_path / "groups.csv")) == len(found.groups)
    assert found.groups[0].headline in run("firms", bids, "--most-tested", 120).stdout
    refused = run("firms", bids, "--level", 2)
    assert refused.exit_code == 2 and "level" in refused.stderr


def test_a_community_that_is_weeded_down_to_one_firm_leaves_the_ring_first():
    bids, ring = markets.draw(Plan(ring=4), seed=2029)
    assert set(find_groups(prepare(bids)).groups[0].members) == ring
