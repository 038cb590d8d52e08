"""Every two firms that bid against each other in a tender."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen.analyses.firms.participation import Participation
from bidscreen.analyses.indexing import spans
from bidscreen.bids.grouping import stable_order

# Pairs grow with the square of a tender's bids, so beyond a budget the largest suggest none.
_PAIRS_PER_SEAT = 8
_PAIRS_ANYWAY = 4_000_000


@dataclass(frozen=True, eq=False)
class Encounters:
    """Every two rival seats of a tender: `seat` has two rows, the lower-numbered firm first.

    pair: a position in `first` and `second`, which list every two firms that ever met.
    separate: true for one encounter of each pair and occasion. `occasions` counts those per pair.
    rivals: for each of `Participation.entries`, how many firms it met on that occasion.
    entered: per firm, on how many occasions it met any.
    """

    seat: np.ndarray
    pair: np.ndarray
    separate: np.ndarray
    first: np.ndarray
    second: np.ndarray
    occasions: np.ndarray
    rivals: np.ndarray
    entered: np.ndarray


def encounters_of(participation: Participation) -> Encounters:
    seat, firm, entry = _rival_seats(participation), participation.firm, participation.entry
    firms, entries = len(participation.names), participation.entries
    keys, pair = np.unique(firm[seat[0]] * firms + firm[seat[1]], return_inverse=True)
    # Only a firm with several seats on an occasion can meet another twice there.
    again = np.flatnonzero((np.bincount(entry) > 1)[entry][seat[0]])
    separate = np.ones(len(pair), dtype=bool)
    separate[again] = ~pd.Index(entry[seat[0, again]] * len(keys) + pair[again]).duplicated()
    rivals = np.add(*(np.bincount(entry[one], separate, len(entries)) for one in seat))
    return Encounters(
        seat,
        pair,
        separate,
        *np.divmod(keys, firms),
        occasions=np.bincount(pair[separate]),
        rivals=rivals,
        entered=np.bincount(firm[entries[rivals > 0]], minlength=firms),
    )


def _rival_seats(participation: Participation) -> np.ndarray:
    size = np.diff(participation.tender_start)
    smallest_first, total = stable_order(size), np.empty_like(size)
    total[smallest_first] = (size * (size - 1) // 2)[smallest_first].cumsum()
    budget = _PAIRS_ANYWAY + _PAIRS_PER_SEAT * len(participation.firm)
    seats = np.flatnonzero(total[participation.tender] <= budget)
    ends = participation.tender_start[participation.tender[seats] + 1]
    seat = np.array([np.repeat(seats, ends - seats - 1), spans(seats + 1, ends)])
    if participation.has_joint_bids:
        seat = seat.compress(np.not_equal(*participation.side[seat]), axis=1)
    return np.where(np.less(*participation.firm[seat]), seat, seat[::-1])
