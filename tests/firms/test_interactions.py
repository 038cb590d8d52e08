from itertools import combinations

import numpy as np
import pytest

from bidscreen.analyses.firms import clusters, matrix, score_firms, shared_history
from bidscreen.analyses.firms.participation import participation_of
from bidscreen.analyses.firms.profiles import buyer_profile, firm_profile
from tests.support import market_of


def market_with(*tenders):
    """Each tender is its bidders, cheapest first. "A+B" is a joint bid."""
    rows = [
        (f"T{number:03}", 100.0 + rank, bidder, bidder.replace("+", "|") if "+" in bidder else None)
        for number, bidders in enumerate(tenders)
        for rank, bidder in enumerate(bidders.split())
    ]
    tender_id, price, bidder, members = zip(*rows, strict=True)
    return market_of(tender_id=tender_id, price=price, bidder=bidder, members=members, buyer="Town")


def random_market(firms, tenders=80):
    rng = np.random.default_rng(0)
    names = [f"F{firm:02}" for firm in range(firms)]
    bidders = [set(rng.choice(names, 3, replace=False).tolist()) for _ in range(tenders)]
    return bidders, market_with(*map(" ".join, map(sorted, bidders))), rng.random(tenders) < 0.3


JOINT = ("A B C", "B A", "A+B C", "C A+B A", "C")


def test_shared_history_counts_rivals_and_partners_apart():
    history = shared_history(market_with(*JOINT), ["C", "B", "A", "A", "Nobody"])
    rows = {(a, b): counts for a, b, *counts in history.itertuples(index=False)}
    assert rows["A", "B"] == [2, 1, 1, 2]
    assert rows["A", "C"] == [3, 2, 1, 0]
    assert rows["A", "Nobody"] == [0, 0, 0, 0]
    assert len(rows) == 6
    assert shared_history(market_with(*JOINT), []).empty


def test_profiles():
    market = market_with(*JOINT)
    seats, every, flagged = participation_of(market), np.ones(5, dtype=bool), np.arange(5) == 0
    firm = firm_profile(market, seats, "B", every, flagged)
    assert firm.headline == "B bid in 4 tenders and won 2."
    assert firm.rivals.to_numpy().tolist() == [["C", 3, 1, 1, 1], ["A", 2, 1, 1, 1]]
    assert firm.partners.to_numpy().tolist() == [["A", 2]]
    assert list(firm_profile(market, seats, "A+B", every, flagged).partners["firm"]) == ["A", "B"]
    assert list(firm_profile(market, seats, "B", ~flagged, flagged).tenders) == [1, 2, 3]
    buyer = buyer_profile(market, seats, "Town", every, flagged)
    assert buyer.bids_per_tender == 11 / 5
    assert buyer.bidders["share"].tolist() == [0.4, 0.4, 0.4]


def test_equal_odds_go_by_sides_and_by_awards_on_the_profile_as_in_the_scores():
    """C loses to a joint bid of three, and then twice to nobody, as no award is made."""
    market = market_of(
        tender_id=["T1", "T1", "T2", "T2", "T3", "T3"],
        price=[100.0, 110.0] * 3,
        bidder=["Joint", "C", "A", "C", "A", "C"],
        members=["A|B|D", *[None] * 5],
        won=[True, *[False] * 5],
    )
    every = np.ones(3, dtype=bool)
    profile = firm_profile(market, participation_of(market, everyone=True), "C", every, every)
    assert profile.fair_wins == 0.5
    assert score_firms(market).firms.set_index("bidder").loc["C", "fair_wins"] == 0.5


def test_the_rule_wants_three_flags_and_a_rival_that_has_them_too():
    tenders = ["A x", "B y", "Alone z", "J+K w"] * 3 + ["Rare A"] * 2 + ["A B"]
    seats = participation_of(market_with(*tenders))
    every, flagged = np.ones(len(tenders), dtype=bool), np.arange(len(tenders)) < len(tenders) - 1

    def included(fewest):
        return set(seats.names[matrix.included(seats, every, flagged, fewest)])

    assert included(3) == {"A", "x", "B", "y", "Alone", "z", "J", "K", "w"}
    assert included(2) - included(3) == {"Rare"}
    assert included(4) == set()
    partners = participation_of(market_with(*["J+K"] * 3))
    assert not len(matrix.included(partners, every[:3], every[:3]))


def test_the_matrix_equals_counting_by_hand():
    bidders, market, flagged = random_market(8)
    seats, counted = participation_of(market), np.arange(80) % 4 > 0
    table = matrix.interactions(seats, np.arange(8), counted, flagged).table()
    assert len(table) > 30
    for cell in table.itertuples():
        met = counted & [{cell.firm_a, cell.firm_b} <= firms for firms in bidders]
        assert (cell.flagged, cell.tenders) == ((met & flagged).sum(), met.sum())


def test_the_matrix_puts_groups_side_by_side():
    seats = participation_of(market_with(*["A C E", "B D F"] * 4, "A B"))
    every = np.ones(9, dtype=bool)
    names = matrix.interactions(seats, np.arange(6), every, np.arange(9) < 8).names
    assert {frozenset(names[:3]), frozenset(names[3:])} == {frozenset("ACE"), frozenset("BDF")}


@pytest.mark.parametrize("diagonal", [True, False])
def test_few_firms_are_ranked_exactly(diagonal):
    bidders, market, flagged = random_market(7)
    every = np.ones(80, dtype=bool)
    ranking = clusters.rank_clusters(
        participation_of(market), np.arange(7), every, flagged, diagonal
    )
    shares = {
        members: flagged[
            [len(firms.intersection(members)) >= 2 - diagonal for firms in bidders]
        ].mean()
        for size in range(2, 8)
        for members in combinations(market.firms, size)
    }
    assert ranking.exact and ranking.table["share"].is_monotonic_decreasing
    ranked = dict(zip(ranking.table["members"], ranking.table["share"], strict=True))
    assert ranked == pytest.approx({members: share for members, share in shares.items() if share})


def test_many_firms_are_searched_and_the_planted_cluster_is_found():
    bidders, _, flagged = random_market(30, 300)
    market = market_with(*map(" ".join, map(sorted, bidders)), *["W X", "X Y", "Y Z"] * 4)
    flagged, seats = np.r_[flagged, [True] * 12], participation_of(market)
    firms = matrix.included(seats, flagged | True, flagged)
    ranking = clusters.rank_clusters(seats, firms, flagged | True, flagged, fewest_meetings=4)
    assert not ranking.exact
    assert ranking.table.iloc[0].tolist() == [("W", "X", "Y", "Z"), 12, 12, 1.0]
