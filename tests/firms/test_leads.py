"""Large rings, pairs, shared-out markets, steady losers, named firms and the scores."""

import json

import numpy as np
import pandas as pd
import pytest

import bidscreen
from bidscreen.analyses.firms import GroupSettings, find_groups, score_firms
from bidscreen.bids.market import prepare
from bidscreen.bids.schema import conform
from testbed import firm_markets as markets
from testbed import labelled_markets, real_markets, words_of
from testbed.firm_markets import Plan
from tests.support import run

QUICK = GroupSettings(most_tested=40)


def drawn(**plan):
    return markets.draw(Plan(**{"tenders": 400} | plan), seed=1)


def test_a_ring_of_thirty_is_one_group():
    bids, ring = drawn(tenders=700, ring=30, attending=5, ring_tenders=120, covers=(0.03, 0.05))
    (group,) = find_groups(prepare(bids), QUICK).significant
    assert set(group.members) <= ring and len(group.members) >= 28
    assert "other firms" in group.headline and len(group.facts) == 3


def test_unpriced_and_disqualified_bids_take_part():
    bids, ring = drawn(ring=3, together=True)
    cover = bids["bidder"].isin(sorted(ring)[1:])
    bids["price"] = bids["price"].mask(cover)
    bids.loc[bids["bidder"] == max(ring), "status"] = "disqualified"
    first = find_groups(prepare(bids), QUICK).groups[0]
    assert (
        set(first.members) == ring
        and first.significant
        and {"sent together", "bids that drop out"} <= set(first.signs)
    )


def test_a_pair_that_meets_only_each_other_is_worth_a_look():
    bids, ring = drawn(ring=2, outsiders=0, covers=(0.01, 0.25))
    theirs = bids["bidder"].isin(ring)
    bids = bids[~theirs | theirs.groupby(bids["tender_id"]).transform("all")]
    first = find_groups(prepare(bids), QUICK).groups[0]
    assert set(first.members) == ring and first.grade == "worth_a_look"
    assert "meeting only each other" in first.signs and "20 of these 20 tenders" in first.facts[0]


@pytest.mark.parametrize("field", ["buyer", "region"])
def test_a_shared_out_market_is_worth_a_look(field):
    bids, ring = drawn(tenders=1200, ring=5, ring_tenders=0, shared=True, places=field)
    market = prepare(bids)
    (group,) = (one for one in find_groups(market, QUICK).groups if one.kind == "sharing")
    assert set(group.members) == ring and group.grade == "worth_a_look"
    assert f"Each has {field}s of its own" in group.facts[1]
    assert find_groups(market, GroupSettings(named=group.members)).groups[0].kind == "sharing"


def test_a_firm_that_never_wins_is_listed():
    bids, _ = drawn()
    assert not find_groups(prepare(bids), QUICK).losers
    busy = bids["bidder"].value_counts().index[3]
    bids.loc[bids["bidder"] == busy, "price"] *= 2
    (loser,) = find_groups(prepare(bids), QUICK).losers
    assert loser.name == busy and "won 0% of" in loser.facts[0]


def test_nothing_rests_on_ties_at_a_floor():
    bids, ring = drawn(ring=4, ring_tenders=40, winners="rotating", outsiders=0)
    rigged = bids["bidder"].isin(ring).groupby(bids["tender_id"]).transform("sum") == 4
    bids.loc[rigged, "price"] = 1000.0
    bids.loc[~rigged & (bids["bidder"] == min(ring)), "bidder"] = "Another firm"
    # The same firm is always last to the floor, and so is never taken to have won.
    bids.loc[bids["bidder"] == min(ring), "submitted_at"] = bids["deadline"] - pd.Timedelta("1s")
    tied = find_groups(prepare(bids), QUICK)
    assert "close prices" in tied.groups[0].signs and tied.losers
    market = prepare(conform(bids.assign(floor_price=np.where(rigged, 1000.0, np.nan))))
    result = find_groups(market, QUICK)
    assert "close prices" not in result.groups[0].signs
    assert not result.significant and not result.losers
    assert (
        score_firms(market)
        .pairs.query("firm_a in @ring and firm_b in @ring")["close_prices"]
        .fillna(0)
        .max()
        < 1
    )


def test_a_list_of_approved_suppliers_is_no_meeting():
    bids, _ = drawn()
    listed = pd.DataFrame(
        [(f"List {number}", f"Plumber {firm}", True) for number in range(8) for firm in range(9)],
        columns=["tender_id", "bidder", "won"],
    )
    market = prepare(conform(pd.concat([bids, listed])))
    assert not any("Plumber 0" in group.members for group in find_groups(market, QUICK).groups)
    assert "Plumber 0" in set(score_firms(market).firms["bidder"])


def test_named_firms_need_no_allowance_for_a_search():
    bids, ring = drawn(ring=3, ring_tenders=0)
    busy = bids["bidder"].value_counts().index[:2].tolist()
    honest = bidscreen.find_groups(bids[["tender_id", "bidder", "price"]], test=busy)
    assert honest.verdict == "no_evidence" and honest.groups[0].members == tuple(sorted(busy))
    bids, ring = drawn(ring=2, ring_tenders=3, together=True, covers=(0.01, 0.25))
    market = prepare(bids)
    (named,) = find_groups(market, GroupSettings(named=tuple(ring))).groups
    searched = find_groups(market, QUICK).groups[0]
    assert named.members == searched.members and named.p_value < searched.p_value / 4


def test_the_commands_for_named_firms_and_scores(railway, tmp_path):
    railway.bids.dropna(axis="columns").to_csv(bids := tmp_path / "bids.csv", index=False)
    named = [word for name in railway.ring for word in ("--test", name)]
    (group,) = json.loads(run("firms", bids, *named, "--json").stdout)["groups"]
    assert group["members"] == list(railway.ring) and group["grade"] == "significant"
    run("report", bids, *named, "--out", report := tmp_path / "report.html")
    assert group["evidence"][1] in words_of(report.read_text("utf-8"))
    assert "at least two" in run("firms", bids, *named[:2], *named[:2]).stderr
    unknown = run("firms", bids, *named, "--test", railway.ring[0].upper())
    assert unknown.exit_code == 2 and f"Did you mean “{railway.ring[0]}”" in unknown.stderr
    run("firms", bids, "--by", "firm", "--out", tmp_path / "firms.csv")
    firms = pd.read_csv(tmp_path / "firms.csv")
    assert list(firms)[:2] == ["bidder", "score"] and set(firms["bidder"]) == set(
        railway.bids["bidder"]
    )
    assert set(firms["bidder"].head(15)) >= set(railway.ring)
    awarded = railway.bids.groupby("tender_id")["price"].min().sum()
    assert firms["value_won"].sum() == pytest.approx(awarded, rel=1e-3)
    first = json.loads(run("firms", bids, "--by", "pair", "--json").stdout)["pairs"][0]
    assert {first["firm_a"], first["firm_b"]} <= set(railway.ring)


def test_firms_that_never_met_cannot_be_tested():
    bids, _ = drawn()
    rare = tuple(bids["bidder"].value_counts().index[-2:])
    result = find_groups(prepare(bids), GroupSettings(named=rare))
    assert result.verdict == "untestable" and "fewer than 3" in result.headline
    assert set(result.groups[0].members) == set(rare)


def test_a_tie_is_a_draw_and_winning_them_all_is_listed():
    bids, _ = drawn()
    ties = pd.DataFrame(
        [
            (f"Tie {n}", firm, 500.0, firm == "Lucky")
            for n in range(12)
            for firm in ("Lucky", f"A{n}", f"B{n}")
        ],
        columns=["tender_id", "bidder", "price", "won"],
    )
    market = prepare(conform(pd.concat([bids, ties.assign(floor_price=500.0)])))
    (lucky,) = find_groups(market, QUICK).tie_winners
    assert (lucky.name, len(lucky.tenders)) == ("Lucky", 12)
    assert score_firms(market).firms.set_index("bidder")["fair_wins"]["Lucky"] == 4
    # Without a stated award, the first row only seems to win.
    assert not find_groups(
        prepare(conform(pd.concat([bids, ties.drop(columns="won")]))), QUICK
    ).tie_winners


def test_a_rival_that_is_disqualified_whenever_the_other_wins():
    bids, ring = drawn(ring=2, ring_tenders=14, winners="one", outsiders=0, covers=(0.01, 0.25))
    loses = bids["price"] > bids.groupby("tender_id")["price"].transform("min")
    chance = np.where(bids["bidder"].isin(ring), 0.8, 0.3)
    bids.loc[loses & (np.random.default_rng(0).random(len(bids)) < chance), "status"] = (
        "disqualified"
    )
    (group,) = find_groups(prepare(bids), GroupSettings(named=tuple(ring))).groups
    assert group.signs[0] == "bids that drop out" and all(name in group.facts[0] for name in ring)


@pytest.mark.parametrize(("country", "least"), [("Brazil", 19), ("Italy", 17), ("USA", 3)])
def test_known_members_among_the_first_twenty_firms(real_data, country, least):
    market, known = real_markets.prosecuted(real_data, country)
    assert score_firms(market).firms["bidder"].head(20).isin(known).sum() >= least


def test_brazil(real_data):
    market, known = real_markets.prosecuted(real_data, "Brazil")
    first = find_groups(market).worth_a_look[0].members
    assert len(first) > 12 and len(known.intersection(first)) > 0.7 * len(first)


def test_a_pair_without_a_communitys_main_sign_does_not_take_its_place(real_data):
    bids = labelled_markets.bids("Brazil").assign(collusive=None)
    tenders = bids["tender_id"].unique()
    kept = tenders[np.random.default_rng(600).random(len(tenders)) < 0.8]
    (first, *_) = find_groups(prepare(conform(bids[bids["tender_id"].isin(kept)]))).worth_a_look
    assert len(first.members) > 6 and list(first.surprises) == ["close_prices"]


def test_assam(real_data):
    first = [group.members for group in find_groups(real_markets.assam(real_data)).worth_a_look[:3]]
    assert ("Contractor 2126", "Contractor 2696") in first
