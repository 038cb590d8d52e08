"""The cartel paper's ranking of sets of firms by the share of their tenders that is flagged."""

import heapq
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, islice
from operator import or_

import numpy as np
import pandas as pd

from bidscreen.analyses.firms.participation import Participation

EXACT_UP_TO = 13
MOST_FIRMS = 40
LARGEST_SEARCHED = 8
_BEAM = 50
_LISTED = 200

Cluster = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Ranking:
    """`table` has `members` (a tuple), `flagged`, `tenders` and `share`, the highest first."""

    table: pd.DataFrame
    firms: int
    exact: bool


class _Tenders:
    """Sets of tenders as the bits of an integer, so that a union is one operation."""

    def __init__(
        self,
        participation: Participation,
        firms: np.ndarray,
        counted: np.ndarray,
        flagged: np.ndarray,
    ) -> None:
        own = [
            rows[counted[participation.tender[rows]]] for rows in map(participation.of_firm, firms)
        ]
        tenders = participation.entered_by(firms.tolist())
        tenders = tenders[counted[tenders]]
        side = np.full((len(firms), len(tenders)), -1)
        for firm, rows in enumerate(own):
            side[firm, tenders.searchsorted(participation.tender[rows])] = participation.side[rows]
        there = side >= 0
        self.flagged = _bits(flagged[tenders])
        self.of_firm = [_bits(row) for row in there]
        self.of_pair = {}
        for a, b in combinations(range(len(firms)), 2):
            self.of_pair[a, b] = self.of_pair[b, a] = _bits(
                there[a] & there[b] & (side[a] != side[b])
            )

    def meetings(self, firm: int, cluster: Cluster) -> int:
        return reduce(or_, (self.of_pair[firm, other] for other in cluster if other != firm))


def _bits(mask: np.ndarray) -> int:
    return int.from_bytes(np.packbits(mask).tobytes())


def rank_clusters(
    participation: Participation,
    firms: np.ndarray,
    counted: np.ndarray,
    flagged: np.ndarray,
    diagonal: bool = False,
    fewest_meetings: int = 1,
) -> Ranking:
    """With the diagonal a tender counts if one member bid, and without it if two met.

    Without it, each member must also meet the others `fewest_meetings` times: a firm that meets
    none changes nothing and would only repeat the cluster. Few firms are ranked exactly. Of more,
    the first `MOST_FIRMS` are searched, and only the best clusters of each size grow further.
    """
    exact, firms = len(firms) <= EXACT_UP_TO, firms[:MOST_FIRMS]
    sets = _Tenders(participation, firms, counted, flagged)
    level: dict[Cluster, int] = {(firm,): own * diagonal for firm, own in enumerate(sets.of_firm)}
    counts: dict[Cluster, tuple[int, int]] = {}

    def merit(cluster: Cluster) -> tuple[float, int, int]:
        marked, total = counts[cluster]
        return marked / max(total, 1), marked, len(cluster)

    def is_listed(cluster: Cluster) -> bool:
        met = (sets.meetings(firm, cluster).bit_count() >= fewest_meetings for firm in cluster)
        return counts[cluster][0] > 0 and (diagonal or all(met))

    for _ in range((len(firms) if exact else LARGEST_SEARCHED) - 1):
        level = _grown(level, sets, diagonal, 0 if exact or diagonal else fewest_meetings)
        for cluster, tenders in level.items():
            counts[cluster] = (tenders & sets.flagged).bit_count(), tenders.bit_count()
        if not exact:
            level = {cluster: level[cluster] for cluster in heapq.nlargest(_BEAM, level, merit)}
    names = participation.names[firms].tolist()
    rows = [
        (tuple(sorted(names[firm] for firm in cluster)), *counts[cluster], merit(cluster)[0])
        for cluster in islice(filter(is_listed, sorted(counts, key=merit, reverse=True)), _LISTED)
    ]
    table = pd.DataFrame(rows, columns=["members", "flagged", "tenders", "share"])
    return Ranking(table, len(firms), exact)


def _grown(
    level: dict[Cluster, int], sets: _Tenders, diagonal: bool, fewest_brought: int
) -> dict[Cluster, int]:
    larger: dict[Cluster, int] = {}
    for cluster, tenders in level.items():
        for firm, own in enumerate(sets.of_firm):
            if firm not in cluster and (grown := tuple(sorted([*cluster, firm]))) not in larger:
                brought = own if diagonal else sets.meetings(firm, cluster)
                if brought.bit_count() >= fewest_brought:
                    larger[grown] = tenders | brought
    return larger
