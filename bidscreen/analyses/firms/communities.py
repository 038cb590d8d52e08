"""Large sets of firms that mostly bid among themselves, chosen from who bids with whom alone.

In a ring of dozens no two members need meet often, so it cannot be grown from a pair.
"""

from itertools import compress
from math import comb

import numpy as np
import pandas as pd

from bidscreen.analyses.firms.conduct import LARGE, MOST_BIDDERS
from bidscreen.analyses.firms.pairs import FEWEST_MEETINGS, Encounters, excess
from bidscreen.analyses.firms.participation import Participation
from bidscreen.analyses.firms.search import Candidate
from bidscreen.analyses.indexing import spans

_MOST_LINKS = 20_000
_MOST_LISTED = 150
_MOST_MEMBERS = 500
# Twice in the group's own tenders is the least that makes a firm one of it.
_FEWEST_ATTENDED = 2
# Of all pairs of members, the share that must have met.
_LEAST_MET = 0.15
# A community must come back, with this overlap, when only a share of the meetings is kept.
_RESAMPLES, _KEPT, _THE_SAME = 2, 0.9, 0.6


def candidates(encounters: Encounters, participation: Participation, seed: int) -> list[Candidate]:
    """The most cohesive first, without those whose members hardly meet."""
    cores = _cores(encounters, encounters.occasions, participation, seed)
    found = [
        _candidate(firms, participation) for firms in sorted(cores) if _meet(firms, encounters)
    ]
    return sorted(found, key=lambda group: -group.cohesion)[:_MOST_LISTED]


def fragile(
    found: list[tuple[int, ...]], encounters: Encounters, participation: Participation, seed: int
) -> set[tuple[int, ...]]:
    """Those that are seldom found again when some of the meetings are dropped."""
    rng, again = np.random.default_rng(seed), dict.fromkeys(found, 0)
    for run in range(_RESAMPLES):
        if not (undecided := [set(one) for one in found if not again[one]]):
            break
        cores = _cores(
            encounters, rng.binomial(encounters.occasions, _KEPT), participation, seed + run + 1
        )
        for firms in undecided:
            again[tuple(sorted(firms))] += any(
                len(firms & set(core)) >= _THE_SAME * len(firms | set(core)) for core in cores
            )
    return {firms for firms, times in again.items() if not times}


def _cores(
    encounters: Encounters, met: np.ndarray, participation: Participation, seed: int
) -> set[tuple[int, ...]]:
    """Of Louvain's communities at each of its levels (Blondel and others, 2008)."""
    import networkx as nx

    entered, ends = encounters.entered, np.array([encounters.first, encounters.second])
    # Jaccard's weight: the share of either firm's occasions on which both were there.
    weight = met / (entered[ends].sum(axis=0) - met)
    busy = (entered >= FEWEST_MEETINGS)[ends].all(axis=0) & (met > 0)
    links = pd.Series(weight * met)[busy].nlargest(_MOST_LINKS).index
    if not len(links):
        return set()
    graph = nx.Graph()
    graph.add_weighted_edges_from(
        zip(*ends[:, links].tolist(), weight[links].tolist(), strict=True)
    )
    levels = nx.community.louvain_partitions(graph, seed=seed, threshold=1e-4)
    sets = {tuple(sorted(firms)) for level in levels for firms in level}
    cores = {_core(firms, participation) for firms in sets if LARGE <= len(firms) <= _MOST_MEMBERS}
    return {firms for firms in cores if len(firms) >= LARGE}


def _meet(members: tuple[int, ...], encounters: Encounters) -> bool:
    rows = spans(*encounters.first.searchsorted(np.add.outer([0, 1], members)))
    return np.isin(encounters.second[rows], members).sum() >= _LEAST_MET * comb(len(members), 2)


def _fellows(
    members: tuple[int, ...], participation: Participation
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per member's entrant: its place in `members`, its tender, and how many were there."""
    entrants = participation.of_firms(members)
    tender = participation.tender[entrants]
    at = pd.factorize(tender)[0]
    return np.searchsorted(members, participation.firm[entrants]), tender, np.bincount(at)[at]


def _core(members: tuple[int, ...], participation: Participation) -> tuple[int, ...]:
    """Without the firms that are hardly ever in a tender where members are most of the bidders."""
    member, tender, inside = _fellows(members, participation)
    theirs = inside >= np.maximum(MOST_BIDDERS * participation.bidders[tender], 2)
    return tuple(compress(members, np.bincount(member, theirs) >= _FEWEST_ATTENDED))


def _candidate(members: tuple[int, ...], participation: Participation) -> Candidate:
    """A member's tie is how far its rivals are fellow members, beyond their market share."""
    member, tender, inside = _fellows(members, participation)
    rivals = participation.tender_start[tender + 1] - participation.tender_start[tender] - 1
    hits = np.bincount(member, (inside - 1) / np.maximum(rivals, 1))
    ties = excess(hits, np.bincount(member, rivals > 0), len(member) / len(participation.firm))
    # Every trade and region is a community, so its size counts for less than a small group's.
    return Candidate(members, tuple((ties / np.sqrt(len(members))).tolist()), loose=True)
