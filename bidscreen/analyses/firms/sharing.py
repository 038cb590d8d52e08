"""Firms that could meet and do not: buyers or regions may have been shared out among them.

Distance and speciality keep honest firms apart too, so this is never more than worth a look.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import gammaln, kl_div

from bidscreen.analyses.causes import likeliest
from bidscreen.analyses.firms import describing
from bidscreen.analyses.firms.conduct import ConductTest
from bidscreen.analyses.firms.participation import Participation
from bidscreen.analyses.firms.result import Group, some_of
from bidscreen.analyses.firms.signs import HighPrices, Sharing
from bidscreen.analyses.firms.signs.surprises import AT_1_PERCENT, AT_5_PERCENT
from bidscreen.analyses.indexing import dummies, sparse_rows
from bidscreen.bids import grouping
from bidscreen.bids.market import Market
from bidscreen.text import wording

_BUSIEST, _FEWEST_TENDERS = 1_000, 10
# Two firms avoid each other if they meet at most this share of what is expected.
_SELDOM = 0.15
# Where distance may be the cause, only this share of the expected meetings is missed.
_AT_A_DISTANCE = 0.5
_SEEDS, _LARGEST, _MOST_LISTED = 60, 24, 3
# Of their bids, the share that goes to places where another member bids more.
_OWN_GROUND = 0.2
# Ways to tell what is bought and when.
_KINDS = [("category", "year"), ("year", "quarter"), ("category", "value"), ("procedure",)]


@dataclass(frozen=True, eq=False)
class Avoidance:
    """Tables over `firms`. `ties` is the log odds of so few meetings; NaN where they do meet."""

    firms: np.ndarray
    met: np.ndarray
    expected: np.ndarray
    ties: np.ndarray


def find_sharing(market: Market, test: ConductTest) -> list[Group]:
    """Among the busiest firms. Without buyers or regions, nothing says what would be shared."""
    entered = np.diff(test.participation.firm_start)
    busy = np.argsort(-entered, kind="stable")[:_BUSIEST]
    busy = np.sort(busy[entered[busy] >= _FEWEST_TENDERS])
    if len(busy) < 2 or not {"buyer", "region"} & market.fields:
        return []
    table = avoidance(market, test.participation, busy)
    rank = _confinement_ranks(market, test.participation, busy)
    first, second = np.nonzero(np.triu(~np.isnan(table.ties)))
    odds = table.ties[first, second] - _choice(np.maximum(rank[first], rank[second]), 2)
    seeds = np.column_stack([first, second])[np.argsort(-odds, kind="stable")[:_SEEDS]]
    grown = dict(_grown(seed, table.ties, rank) for seed in seeds.tolist())
    groups, taken = [], set[int]()
    for places in sorted(grown, key=lambda places: -grown[places]):
        if grown[places] >= AT_1_PERCENT and not taken & set(places):
            taken |= set(places)
            groups.append(describe(list(places), grown[places], table, market, test))
    return sorted(groups, key=lambda group: -group.strength)[:_MOST_LISTED]


def _entered(participation: Participation) -> sparse.csr_array:
    """A row per firm, with a 1 for each of its tenders."""
    entrants = participation.tender_by_firm, participation.firm_start
    return sparse_rows(np.ones(len(participation.firm)), *entrants, len(participation.occasion))


def _confinement_ranks(
    market: Market, participation: Participation, firms: np.ndarray
) -> np.ndarray:
    """From 1 for the firm whose bids are likeliest to go to one buyer, or else to one region."""
    entered, ranks = _entered(participation)[firms], []
    total = entered.sum(axis=1)
    for field in {"buyer", "region"} & market.fields:
        bids = entered @ dummies(grouping.numbered(market.tenders, (field,)))
        same_place = (bids.power(2).sum(axis=1) - total) / (total * (total - 1))
        ranks.append(pd.Series(same_place).rank(method="max", ascending=False))
    return pd.Series(np.min(ranks, axis=0)).rank(method="max").to_numpy()


def _choice(rank: np.ndarray, size: int) -> np.ndarray:
    """The log odds against any one set of this size among the firms down to this rank."""
    return gammaln(rank + 1) - gammaln(size + 1) - gammaln(rank - size + 1) + np.log(rank)


def _grown(places: list[int], ties: np.ndarray, rank: np.ndarray) -> tuple[tuple[int, ...], float]:
    """Adds firms that avoid every member, and keeps the size at which the odds were best."""
    total = ties[places[0], places[1]]
    best = (float(total - _choice(rank[places].max(), 2)), tuple(sorted(places)))
    while len(places) < _LARGEST and not np.isnan(gain := ties[places].sum(axis=0)).all():
        deepest = np.maximum(rank, max(rank[places].max(), len(places) + 1))
        odds = total + gain - _choice(deepest, len(places) + 1)
        places.append(int(np.nanargmax(odds)))
        total += gain[places[-1]]
        best = max(best, (float(odds[places[-1]]), tuple(sorted(places))))
    return best[1], best[0]


def avoidance(market: Market, participation: Participation, firms: np.ndarray) -> Avoidance:
    """The expectation is the lowest that any one account of what and when firms bid can give."""
    tenders, everyone = market.tenders, _entered(participation)
    # The tenders of one occasion count as one between them.
    weight = 1 / np.bincount(participation.occasion)[participation.occasion]
    entered = everyone[firms].multiply(weight).tocsr()
    met = (entered @ everyone[firms].T).toarray()
    traits = tenders[["category", "procedure", "region"]].assign(
        year=tenders["date"].dt.year,
        quarter=tenders["date"].dt.quarter,
        value=np.log(tenders["lowest_price"]).round(),
    )

    def within(*names: str) -> np.ndarray:
        """Expected meetings if firms entered the tenders of each cell at random."""
        cell = grouping.numbered(traits, names)
        presence = entered @ dummies(cell)
        return (presence.multiply(1 / np.bincount(cell, weight)) @ presence.T).toarray()

    expected = _through_rivals(entered, everyone, weight)
    for names in _KINDS:
        expected = np.minimum(expected, within(*names))
    near = within("region") if "region" in market.fields else 0
    expected = np.clip(near, _AT_A_DISTANCE * expected, expected)
    avoids = (met <= _SELDOM * expected) & (expected > 0) & ~np.eye(len(firms), dtype=bool)
    return Avoidance(firms, met, expected, np.where(avoids, kl_div(met, expected), np.nan))


def _through_rivals(
    entered: sparse.csr_array, everyone: sparse.csr_array, weight: np.ndarray
) -> np.ndarray:
    """Expected meetings if a firm met its rivals' rivals. Specialists share no rivals.

    Having no rival counts as one more, or firms that are always alone could never be expected.
    """
    rivals = everyone.sum(axis=0) - 1
    everyone = sparse.vstack([everyone, sparse.csr_array((rivals == 0)[None, :] * 1.0)]).tocsr()
    faced = entered.multiply(1 / np.maximum(rivals, 1)) @ everyone.T
    shared = (faced.multiply(1 / np.maximum(everyone @ weight, 1)) @ faced.T).toarray()
    crowd = np.sqrt(np.maximum(entered @ rivals / np.maximum(entered.sum(axis=1), 1e-9), 1))
    return shared * np.outer(crowd, crowd)


def describe(
    places: list[int], odds: float, table: Avoidance, market: Market, test: ConductTest
) -> Group:
    """`places` are positions in the table's firms."""
    participation, members = test.participation, tuple(table.firms[places].tolist())
    tenders = participation.entered_by(members)
    firms = describing.firm_table(members, tenders, participation)
    first, second = np.array(places)[np.array(np.triu_indices(len(places), 1))]
    names = participation.names[table.firms]
    pairs = pd.DataFrame(
        {"firm_a": names[first], "firm_b": names[second],
         "occasions": table.met[first, second], "expected": table.expected[first, second]}
    )  # fmt: skip
    facts = [
        f"They entered {wording.count(len(tenders), 'tender')} between them and met in "
        f"{len(participation.meetings(members)):,}, where {pairs['expected'].sum():,.0f} meetings "
        "would be expected of firms with the same kind of work, years and rivals.",
        _ground(participation.of_firms(members), market, participation),
    ]
    baseline = test.norms.levels.without(tenders)
    price = test.sign(HighPrices).against(np.zeros_like(tenders), baseline).get(0)
    dear = price.notability if price and price.notability >= AT_5_PERCENT else 0
    surprises = {Sharing.name: float(np.log1p(odds))}
    if price and dear:
        facts.append(
            wording.sentence(test.sign(HighPrices).clause(price, participation.meetings(())))
        )
        surprises[HighPrices.name] = dear
    return Group(
        members=tuple(firms["firm"]),
        kind="sharing",
        grade="worth_a_look",
        p_value=1.0,
        strength=describing.attendance_strength(odds) + dear,
        quorum=1,
        tenders=tenders,
        surprises=surprises,
        facts=tuple(facts),
        evidence=tuple(facts),
        explained_by=Sharing.causes,
        innocent=likeliest(Sharing.causes),
        firms=firms,
        pairs=pairs,
    )


def _ground(entrants: np.ndarray, market: Market, participation: Participation) -> str:
    """What they seem to have shared out."""
    firm = participation.names[participation.firm[entrants]].to_numpy()
    for field in ("region", "buyer"):
        place = market.tenders[field].to_numpy()[participation.tender[entrants]]
        bids = pd.Series(1, index=[place, firm]).groupby(level=[0, 1]).sum()
        if len(bids) and (own := bids.groupby(level=0).max().sum() / bids.sum()) >= 1 - _OWN_GROUND:
            homes = [f"{who} at {where}" for where, who in bids.groupby(level=1).idxmax()]
            return (
                f"Each has {field}s of its own, which take {wording.percent(own, 0)} of their "
                f"bids: above all {some_of(homes)}."
            )
    return "No buyer or region belongs to one of them, yet they keep out of each other's tenders."
