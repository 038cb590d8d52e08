"""Choose the groups to test, from who bids with whom alone.

No price or time is read here. That keeps the later test of conduct fair: it need only
allow for the groups on this list, not for every group that could be formed.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bidscreen.analyses.firms.pairs import FEWEST_MEETINGS, FirmPairs, excess
from bidscreen.analyses.firms.participation import Meetings, Participation
from bidscreen.progress import Progress

# The most that turning up with the others counts towards being named with them, in log odds.
_MOST_FOR_A_TIE = 4.0
# A group grows to this size on any excess, and further only on a clear one.
_SMALL = 4


@dataclass(frozen=True)
class Candidate:
    """
    ties: for each member that joined, the log odds that it did not do so by chance.
    loose: a community, whose members need not all meet each other.
    """

    members: tuple[int, ...]
    ties: tuple[float, ...]
    loose: bool = False

    @property
    def cohesion(self) -> float:
        return sum(self.ties)

    @property
    def completeness(self) -> float:
        """Grows with each member that is well tied, and only slowly with how well."""
        return sum(min(tie, _MOST_FOR_A_TIE) for tie in self.ties) + self.cohesion / 10


class CoBidders:
    """Which firms turn up with a group more often than their own bidding explains."""

    def __init__(self, participation: Participation, pairs: FirmPairs) -> None:
        self.participation, self.pairs = participation, pairs
        self._expected = pairs.both_ways(pairs.expected)
        self.choice = pairs.choice

    def ties(self, members: tuple[int, ...]) -> dict[int, float]:
        """For each firm that is often at its meetings, the log odds that this is no chance."""
        participation, ties = self.participation, dict[int, float]()
        separate = participation.separate(participation.meetings(members))
        for _, meetings in by_quorum(separate, len(members)):
            there = participation.firm[participation.in_tenders(meetings.tenders)]
            firms, times = np.unique(there, return_counts=True)
            often = times >= max(FEWEST_MEETINGS, len(meetings) / 4)
            often &= (firms[:, None] != members).all(axis=1)
            firms, times = firms[often], times[often]
            if not len(firms):
                continue
            rates = np.array([self._rates(member, firms) for member in members])
            known = np.isfinite(rates).sum(axis=0) >= max(2, len(members) / 2)
            odds = (
                excess(times[known], len(meetings), np.fmax.reduce(rates[:, known])) - self.choice
            )
            for firm, tie in zip(firms[known].tolist(), odds.tolist(), strict=True):
                ties[firm] = max(tie, ties.get(firm, tie))
        return ties

    def _rates(self, member: int, firms: np.ndarray) -> np.ndarray:
        """The chance that the member meets each firm on an occasion; NaN if they seldom met."""
        table = self._expected
        start, end = table.indptr[member : member + 2]
        at = np.minimum(start + table.indices[start:end].searchsorted(firms), end - 1)
        expected = np.where(table.indices[at] == firms, table.data[at], np.nan)
        return expected / self.pairs.entered[member]


def candidates(
    co_bidders: CoBidders, largest: int, most: int, progress: Progress
) -> list[Candidate]:
    """Grow a group from each pair, the most surprising first. The most cohesive lead the list."""
    pairs, surprise = co_bidders.pairs, co_bidders.pairs.surprise
    found: dict[tuple[int, ...], Candidate] = {}
    for done, pair in enumerate(np.argsort(-surprise, kind="stable")):
        if len(found) >= most:
            break
        progress(
            max(len(found) / most, done / len(surprise)), "Looking for firms that bid together"
        )
        members = (int(pairs.first[pair]), int(pairs.second[pair]))
        group: Candidate | None = Candidate(members, (float(surprise[pair]) - co_bidders.choice,))
        while group and group.members not in found:
            found[group.members] = group
            group = _grown(group, co_bidders) if len(group.members) < largest else None
    return sorted(found.values(), key=lambda group: -group.cohesion)


def by_quorum(meetings: Meetings, size: int) -> Iterator[tuple[int, Meetings]]:
    """The meetings of at least two members, of three, and of nearly all.

    Busy members also meet in twos by chance, which would drown the tenders that they rig together.
    """
    last = None
    for quorum in sorted({2, min(3, size), max(2, size - size // 5)}, reverse=True):
        attended = meetings.with_at_least(quorum)
        if len(attended) >= FEWEST_MEETINGS and len(attended) != last:
            last = len(attended)
            yield quorum, attended


def _grown(group: Candidate, co_bidders: CoBidders) -> Candidate | None:
    ties = co_bidders.ties(group.members)
    least = -co_bidders.choice if len(group.members) < _SMALL else -co_bidders.choice / 2
    if max(ties.values(), default=least) <= least:
        return None
    joiner = max(ties, key=ties.__getitem__)
    return Candidate(tuple(sorted([*group.members, joiner])), (*group.ties, ties[joiner]))
