"""How often two firms met, and how often they would by chance, given where and when each bids."""

from dataclasses import dataclass
from itertools import combinations, starmap

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import rel_entr

from bidscreen.analyses.firms.participation import Participation
from bidscreen.analyses.indexing import begins_a_run, dummies, spans, sparse_rows
from bidscreen.bids import grouping
from bidscreen.bids.grouping import stable_order

FEWEST_MEETINGS = 3
_CHUNK = 500_000
# Pairs grow with the square of a tender's bids, so beyond a budget the largest suggest none.
_PAIRS_PER_ENTRANT = 8
_PAIRS_ANYWAY = 4_000_000


@dataclass(frozen=True, eq=False)
class Encounters:
    """Every two rival entrants of a tender: `entrant` has two rows, the lower-numbered firm first.

    pair: a position in `first` and `second`, which list every two firms that ever met.
    separate: true for one encounter of each pair and occasion. `occasions` counts those per pair.
    rivals: for each of `Participation.first_on_occasion`, how many firms it met on that occasion.
    entered: per firm, on how many occasions it met any.
    """

    entrant: np.ndarray
    pair: np.ndarray
    separate: np.ndarray
    first: np.ndarray
    second: np.ndarray
    occasions: np.ndarray
    rivals: np.ndarray
    entered: np.ndarray


@dataclass(frozen=True, eq=False)
class FirmPairs:
    """The pairs that met on several occasions. `entered` counts each firm's occasions."""

    first: np.ndarray
    second: np.ndarray
    met: np.ndarray
    expected: np.ndarray
    entered: np.ndarray

    @property
    def possible(self) -> np.ndarray:
        """Per pair, the occasions of its less busy firm."""
        return np.minimum(self.entered[self.first], self.entered[self.second])

    @property
    def surprise(self) -> np.ndarray:
        return excess(self.met, self.possible, self.expected / self.possible)

    @property
    def choice(self) -> float:
        """The log odds against any one firm, since each could have been the one to turn up."""
        return float(np.log(max(int(np.count_nonzero(self.entered)), 2)))

    def among(self, firms: tuple[int, ...]) -> np.ndarray:
        """The positions of the pairs within these firms."""
        rows = spans(*self.first.searchsorted(np.add.outer([0, 1], firms)))
        return rows[np.isin(self.second[rows], firms)]

    def both_ways(self, values: np.ndarray) -> sparse.csr_array:
        ends = (np.r_[self.first, self.second], np.r_[self.second, self.first])
        table = sparse.csr_array((np.r_[values, values], ends), shape=(len(self.entered),) * 2)
        table.sort_indices()
        return table


def excess(hits: np.ndarray, trials: np.ndarray | int, rate: np.ndarray | float) -> np.ndarray:
    """The binomial log likelihood ratio of so many hits; 0 where they are fewer than expected."""
    expected = trials * np.clip(rate, 1e-6, 0.98)
    ratio = rel_entr(hits, expected) + rel_entr(trials - hits, trials - expected)
    return np.where(hits > expected, ratio, 0)


def frequent_pairs(
    participation: Participation, tenders: pd.DataFrame, encounters: Encounters
) -> FirmPairs:
    """The expectation is the highest that any one account of where firms bid can give."""
    frequent = encounters.occasions >= FEWEST_MEETINGS
    first, second = encounters.first[frequent], encounters.second[frequent]
    counts, entrant = encounters.rivals, participation.first_on_occasion
    occasion = participation.occasion[participation.tender[entrant]]
    starts = participation.firm[entrant].searchsorted(np.arange(len(participation.names) + 1))
    rivals = sparse_rows(counts, occasion, starts, participation.occasion.max() + 1)
    on_occasion = rivals.sum(axis=0)
    # The products of two different firms' rivals on one occasion: of all, and of each pair.
    same_occasion = on_occasion**2 - np.bincount(occasion, counts**2, len(on_occasion))
    rows = np.flatnonzero(encounters.separate & frequent[encounters.pair])
    pair = (frequent.cumsum() - 1)[encounters.pair[rows]]
    entry = participation.firm_occasion[encounters.entrant[:, rows]]
    own, own_occasion = counts[entry].prod(axis=0), occasion[entry[0]]
    expected = np.zeros(len(first))
    for cell in _contexts(participation, tenders):
        presence, total = rivals @ dummies(cell), np.bincount(cell, on_occasion)
        same_firm = np.bincount(presence.indices, presence.data**2, len(total))
        products = total**2 - same_firm - np.bincount(cell, same_occasion)
        # The weight turns the product of two firms' rivals in a cell into meetings.
        weight = np.divide(total, products, out=np.zeros(len(total)), where=products > 0.5)
        # Without this, the meetings themselves would explain why the firms are in the cell.
        themselves = np.bincount(pair, own * weight[cell[own_occasion]], len(first))
        expected = np.maximum(expected, _overlap(presence, weight, first, second) - themselves)
    return FirmPairs(first, second, encounters.occasions[frequent], expected, encounters.entered)


def _contexts(participation: Participation, tenders: pd.DataFrame) -> list[np.ndarray]:
    """Ways to divide the occasions into cells, the first being one cell for all."""
    by_occasion = stable_order(participation.occasion)
    first = by_occasion[begins_a_run(participation.occasion[by_occasion])]
    traits = tenders[["region", "category", "buyer"]].assign(year=tenders["date"].dt.year)
    codes = {name: grouping.numbered(traits, (name,))[first] for name in traits}
    known = {name: code for name, code in codes.items() if np.ptp(code)}
    crossed = combinations([known[name] for name in known if name != "buyer"], 2)
    return [np.zeros_like(first), *known.values(), *starmap(grouping.paired, crossed)]


def _overlap(
    presence: sparse.csr_array, weight: np.ndarray, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """Walks the cells of the firm that has fewer, so a firm that is everywhere costs little."""
    cells, overlap = np.diff(presence.indptr), np.zeros(len(first))
    narrow = np.where(cells[first] <= cells[second], first, second)
    wide = first + second - narrow
    order = np.argsort(wide)
    work = cells[narrow[order]] + len(weight) * begins_a_run(wide[order])
    for part in np.split(order, np.flatnonzero(np.diff(work.cumsum() // _CHUNK)) + 1):
        walked, (firms, row) = presence[narrow[part]], np.unique(wide[part], return_inverse=True)
        there = (row * len(weight)).repeat(cells[narrow[part]]) + walked.indices
        walked.data *= presence[firms].toarray().take(there)
        overlap[part] = walked @ weight
    return overlap


def encounters_of(participation: Participation) -> Encounters:
    entrant, firm, entry = (
        _rival_entrants(participation),
        participation.firm,
        participation.firm_occasion,
    )
    firms, entries = len(participation.names), participation.first_on_occasion
    keys, pair = np.unique(firm[entrant[0]] * firms + firm[entrant[1]], return_inverse=True)
    # Only a firm with several entrants on an occasion can meet another twice there.
    again = np.flatnonzero((np.bincount(entry) > 1)[entry][entrant[0]])
    separate = np.ones(len(pair), dtype=bool)
    separate[again] = ~pd.Index(entry[entrant[0, again]] * len(keys) + pair[again]).duplicated()
    rivals = np.add(*(np.bincount(entry[one], separate, len(entries)) for one in entrant))
    return Encounters(
        entrant,
        pair,
        separate,
        *np.divmod(keys, firms),
        occasions=np.bincount(pair[separate]),
        rivals=rivals,
        entered=np.bincount(firm[entries[rivals > 0]], minlength=firms),
    )


def _rival_entrants(participation: Participation) -> np.ndarray:
    size = np.diff(participation.tender_start)
    smallest_first, total = stable_order(size), np.empty_like(size)
    total[smallest_first] = (size * (size - 1) // 2)[smallest_first].cumsum()
    budget = _PAIRS_ANYWAY + _PAIRS_PER_ENTRANT * len(participation.firm)
    entrants = np.flatnonzero(total[participation.tender] <= budget)
    ends = participation.tender_start[participation.tender[entrants] + 1]
    entrant = np.array([np.repeat(entrants, ends - entrants - 1), spans(entrants + 1, ends)])
    if participation.has_joint_bids:
        entrant = entrant.compress(np.not_equal(*participation.side[entrant]), axis=1)
    return np.where(np.less(*participation.firm[entrant]), entrant, entrant[::-1])
