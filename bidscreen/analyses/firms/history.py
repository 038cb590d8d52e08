"""What happened when given firms met."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import sparse

from bidscreen.analyses.firms.participation import Participation, participation_of
from bidscreen.analyses.indexing import distinct
from bidscreen.bids.market import Market

_MOST_MEMBERS, _MOST_RIVALS = 16, 8


def shared_history(market: Market, names: Iterable[str]) -> pd.DataFrame:
    """A row per pair of `names`, those that met most first.

    Columns: `firm_a`, `firm_b`, `meetings` (tenders as rivals), `wins_a`, `wins_b` (in those
    tenders) and `joint_bids`. A name that is not in the market has met nobody.
    """
    return pair_history(participation_of(market, everyone=True), names)


def pair_history(participation: Participation, names: Iterable[str]) -> pd.DataFrame:
    listed = pd.Index(list(names), dtype="str").dropna().unique().sort_values()
    numbers, place = participation.names.get_indexer(listed), np.full(len(participation.names), -1)
    place[numbers[numbers >= 0]] = np.flatnonzero(numbers >= 0)
    column = place[participation.firm]
    everywhere = np.ones(len(participation.firm), dtype=bool)
    met, joint, wins, _ = (
        table.toarray()
        for counts in (everywhere, participation.won)
        for table in count_meetings(participation, column, len(listed), counts)
    )
    a, b = np.triu_indices(len(listed), 1)
    table = pd.DataFrame(
        {
            "firm_a": listed[a],
            "firm_b": listed[b],
            "meetings": met[a, b],
            "wins_a": wins[a, b],
            "wins_b": wins[b, a],
            "joint_bids": joint[a, b],
        }
    )
    return table.sort_values("meetings", ascending=False, kind="stable", ignore_index=True)


def around(participation: Participation, names: tuple[str, ...]) -> pd.DataFrame:
    """The shared history of a group's busiest members, and of the rivals that they meet most."""
    members = participation.numbers_of(names)
    busiest = members[np.argsort(-np.diff(participation.firm_start)[members], kind="stable")]
    shown = busiest[:_MOST_MEMBERS]
    tenders = participation.tender[participation.of_firms(shown.tolist())]
    met = pd.Series(participation.firm[participation.in_tenders(tenders)]).value_counts()
    rivals = met.drop(members, errors="ignore").head(_MOST_RIVALS).index
    table = pair_history(participation, participation.names[[*shown, *rivals]])
    return table[table["firm_a"].isin(names) | table["firm_b"].isin(names)]


def firms_in(participation: Participation, selected: np.ndarray) -> pd.Index:
    return participation.names[distinct(participation.firm[selected[participation.tender]])]


def count_meetings(
    participation: Participation, column: np.ndarray, size: int, counts: np.ndarray
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """How often the row's firm, where it `counts`, had the column's as rival and as partner.

    `column` gives each entrant its firm's place in the table, or -1. A firm is its own partner.
    """
    listed = column >= 0
    column, counts = column[listed], counts[listed].astype(int)

    def shared(place: np.ndarray) -> sparse.csr_array:
        shape = (place.max(initial=0) + 1, size)
        own = sparse.csc_array((counts, (place, column)), shape=shape)
        other = sparse.csr_array((np.ones_like(counts), (place, column)), shape=shape)
        return own.T @ other

    partners = shared(participation.side[listed])
    return shared(participation.tender[listed]) - partners, partners


def tenders_with(participation: Participation, names: Iterable[str], as_rivals: bool) -> np.ndarray:
    """The tenders in which two of these firms met, or else those in which any of them bid."""
    firms = participation.numbers_of(names).tolist()
    return participation.meetings(firms).tenders if as_rivals else participation.entered_by(firms)
