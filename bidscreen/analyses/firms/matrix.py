"""The cartel paper's table of firm interactions: flagged tenders per firm and per pair."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen.analyses.firms.history import count_meetings
from bidscreen.analyses.firms.participation import Participation

FEWEST_FLAGGED = 3


@dataclass(frozen=True, eq=False)
class Matrix:
    """Tenders in which two firms were rivals; on the diagonal, all of a firm's own."""

    names: pd.Index
    flagged: np.ndarray
    tenders: np.ndarray

    def table(self) -> pd.DataFrame:
        """A row per filled cell, each pair once."""
        a, b = np.nonzero(np.triu(self.tenders))
        flagged, tenders = self.flagged[a, b], self.tenders[a, b]
        cells = {"firm_a": self.names[a], "firm_b": self.names[b], "flagged": flagged}
        return pd.DataFrame(cells | {"tenders": tenders, "share": flagged / tenders})


def included(
    participation: Participation,
    counted: np.ndarray,
    flagged: np.ndarray,
    fewest: int = FEWEST_FLAGGED,
) -> np.ndarray:
    """The paper's rule: enough flagged tenders, and a meeting with another such firm.

    `counted` and `flagged` are masks of tenders. Firms with the strongest flagged ties come first.
    """
    counts, firms = counted[participation.tender], len(participation.names)
    marked = counts & flagged[participation.tender]
    own = np.bincount(participation.firm[marked], minlength=firms)
    often = counts & (own >= fewest)[participation.firm]
    tender, side = participation.tender[often], participation.side[often]
    rivalry = (np.diff(tender) == 0) & (np.diff(side) != 0)
    meeting = np.bincount(tender[1:][rivalry], minlength=len(counted)) > 0
    chosen = np.flatnonzero(np.bincount(participation.firm[often & meeting[participation.tender]]))
    tie = _strongest_tie(
        participation, often & marked, np.bincount(participation.firm[counts], minlength=firms)
    )
    return chosen[np.lexsort((-own[chosen], -tie[chosen]))]


def _strongest_tie(
    participation: Participation, marked: np.ndarray, activity: np.ndarray
) -> np.ndarray:
    """Flagged meetings count for less between firms that bid everywhere."""
    column = np.where(marked, participation.firm, -1)
    met = count_meetings(participation, column, len(activity), marked)[0].tocoo()
    tie = np.zeros(len(activity))
    np.maximum.at(tie, met.row, met.data**2 / np.sqrt(activity[met.row] * activity[met.col]))
    return tie


def interactions(
    participation: Participation, firms: np.ndarray, counted: np.ndarray, flagged: np.ndarray
) -> Matrix:
    """The matrix of `firms`, reordered so that those who share flagged tenders are adjacent."""
    column = np.full(len(participation.names), -1)
    column[firms] = np.arange(len(firms))
    column = np.where(counted[participation.tender], column[participation.firm], -1)

    def count(among: np.ndarray) -> np.ndarray:
        rivals, partners = count_meetings(
            participation, column, len(firms), among[participation.tender]
        )
        return rivals.toarray() + np.diag(partners.diagonal())

    marked, tenders = count(flagged), count(counted)
    order = _in_blocks(marked, tenders)
    cells = np.ix_(order, order)
    return Matrix(participation.names[firms[order]], marked[cells], tenders[cells])


def _in_blocks(flagged: np.ndarray, tenders: np.ndarray) -> np.ndarray:
    from scipy.cluster import hierarchy

    if len(flagged) < 3:
        return np.arange(len(flagged))
    own = np.sqrt(np.maximum(tenders.diagonal(), 1))
    alike = (0.9 * flagged + 0.1 * tenders) / np.outer(own, own)
    tree = hierarchy.linkage(1 - alike[np.triu_indices(len(own), 1)].clip(max=1), "average")
    blocks = [[firm] for firm in range(len(own))]
    for left, right in tree[:, :2].astype(int):
        # The block with the earlier, and so more strongly tied, firm goes first.
        first, second = sorted([blocks[left], blocks[right]], key=min)
        blocks.append(first + second)
    return np.array(blocks[-1])
