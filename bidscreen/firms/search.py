"""Choose the groups to test, from who bids with whom alone.

No price, time or award is read here. That keeps the later test of conduct fair: it need only
allow for the groups on this list, not for every group that could be formed.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from bidscreen.firms.pairs import FEWEST_MEETINGS, Pairs, excess
from bidscreen.firms.seats import Meetings, Seats
from bidscreen.progress import Progress

# The most that turning up with the others counts towards being named with them, in log odds.
FIRM_TIE = 4.0
# A group grows to this size on any excess, and further only on a clear one.
_SMALL = 4


@dataclass(frozen=True)
class Candidate:
    """`ties`: for each member after the first, the log odds that it did not join by chance."""

    members: tuple[int, ...]
    ties: tuple[float, ...]

    @property
    def cohesion(self) -> float:
        return sum(self.ties)

    @property
    def completeness(self) -> float:
        return sum(min(tie, FIRM_TIE) for tie in self.ties)


def candidates(
    seats: Seats, pairs: Pairs, largest: int, most: int, progress: Progress
) -> list[Candidate]:
    """Grow a group from each pair, the most surprising first. The most cohesive lead the list."""
    expected, surprise = pairs.both_ways(pairs.expected), pairs.surprise
    # Any firm could have been the next to join.
    choice = float(np.log(max(np.count_nonzero(pairs.entered), 2)))
    found: dict[tuple[int, ...], Candidate] = {}
    for pair in np.argsort(-surprise, kind="stable")[:most]:
        members = (int(pairs.first[pair]), int(pairs.second[pair]))
        group: Candidate | None = Candidate(members, (float(surprise[pair]) - choice,))
        while group and group.members not in found:
            found[group.members] = group
            room = len(group.members) < largest
            group = _grown(group, seats, expected, pairs.entered, choice) if room else None
        if len(found) >= most:
            break
        progress(
            len(found) / min(most, 2 * len(surprise)) % 1, "Looking for firms that bid together"
        )
    return sorted(found.values(), key=lambda group: -group.cohesion)


def by_quorum(meetings: Meetings) -> Iterator[tuple[int, Meetings]]:
    """The meetings of at least two members, of three, and of nearly all.

    Busy members also meet in twos by chance, which would drown the tenders that they rig together.
    """
    size, last = meetings.seat.shape[1], None
    for quorum in sorted({2, min(3, size), max(2, size - size // 5)}, reverse=True):
        attended = meetings.with_at_least(quorum)
        if len(attended) >= FEWEST_MEETINGS and len(attended) != last:
            last = len(attended)
            yield quorum, attended


def _grown(
    group: Candidate, seats: Seats, expected: sparse.csr_array, entered: np.ndarray, choice: float
) -> Candidate | None:
    """Add the firm whose presence at the group's meetings is hardest to explain."""
    best, joiner = 0.0, -1
    for _, meetings in by_quorum(seats.separate(seats.meetings(group.members))):
        firms, times = np.unique(seats.firm[seats.in_tenders(meetings.tenders)], return_counts=True)
        often = times >= max(FEWEST_MEETINGS, len(meetings) / 4)
        firms, times = firms[often], times[often]
        rates = np.array([_row(expected, one, firms) / entered[one] for one in group.members])
        known = np.isfinite(rates).sum(axis=0) >= max(2, len(group.members) / 2)
        known &= (firms[:, None] != group.members).all(axis=1)
        gain = excess(times[known], len(meetings), np.nanmax(rates[:, known], axis=0))
        if gain.max(initial=0) > best:
            best, joiner = float(gain.max()), int(firms[known][gain.argmax()])
    if best <= (0 if len(group.members) < _SMALL else choice / 2):
        return None
    return Candidate(tuple(sorted([*group.members, joiner])), (*group.ties, best - choice))


def _row(table: sparse.csr_array, row: int, columns: np.ndarray) -> np.ndarray:
    """NaN where the table has no entry."""
    start, end = table.indptr[row : row + 2]
    at = np.minimum(start + table.indices[start:end].searchsorted(columns), end - 1)
    return np.where(table.indices[at] == columns, table.data[at], np.nan)
