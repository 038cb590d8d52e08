"""Like with like: where a tender stands among those of its category and number of bids."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

FEWEST_IN_CATEGORY = 100
FEWEST_IN_BAND = 200
FEWEST_VALUES = 30


@dataclass(frozen=True, eq=False)
class Peers:
    """Pairs of row positions: some tenders, and the market's tenders they are compared with."""

    tenders: int
    groups: list[tuple[np.ndarray, np.ndarray]]

    def standing(self, values: pd.Series, among: pd.Series) -> np.ndarray:
        """The share of each tender's peers with a lower value. NaN if too few have any."""
        own, theirs = values.to_numpy(), among.to_numpy()
        shares = np.full(self.tenders, np.nan)
        for rows, others in self.groups:
            shares[rows] = share_below(own[rows], theirs[others])
        return shares

    def typical(self, among: pd.Series) -> np.ndarray:
        """The median of the positive values among each tender's peers, or else 1."""
        theirs, medians = among.to_numpy(), np.ones(self.tenders)
        for rows, others in self.groups:
            if len(positive := theirs[others][theirs[others] > 0]):
                medians[rows] = np.median(positive)
        return medians


def alike(tenders: pd.DataFrame, market: pd.DataFrame) -> Peers:
    """Small categories are compared with the whole market, and rare bid counts are pooled."""
    counts, market_counts = tenders["n_bids"].to_numpy(), market["n_bids"].to_numpy()
    groups = []
    for rows, others in _by_category(tenders["category"], market["category"]):
        edges = _band_edges(market_counts[others])
        own, theirs = np.digitize(counts[rows], edges), np.digitize(market_counts[others], edges)
        groups += [(rows[own == band], others[theirs == band]) for band in np.unique(own)]
    return Peers(len(tenders), groups)


def of_same_count(tenders: pd.DataFrame, market: pd.DataFrame) -> Peers:
    own, theirs = _positions(tenders["n_bids"].to_numpy()), market["n_bids"].to_numpy()
    return Peers(len(tenders), [(rows, np.flatnonzero(theirs == n)) for n, rows in own.items()])


def share_below(values: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Ties count half. Never 0 or 1, and the same whether or not a value is one of `among`."""
    among = np.sort(among[~np.isnan(among)])
    if len(among) < FEWEST_VALUES:
        return np.full(len(values), np.nan)
    # Values in order are found several times as quickly.
    distinct, which = np.unique(values, return_inverse=True)
    halves = (among.searchsorted(distinct) + among.searchsorted(distinct, "right"))[which]
    return np.where(np.isnan(values), np.nan, halves.clip(1, 2 * len(among) - 1) / (2 * len(among)))


def _by_category(own: pd.Series, market: pd.Series) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    (codes, names), (own_codes, own_names) = pd.factorize(market), pd.factorize(own)
    large = np.flatnonzero(np.bincount(codes) >= FEWEST_IN_CATEGORY)
    for place, rows in _positions(names[large].get_indexer(own_names)[own_codes]).items():
        yield rows, np.arange(len(market)) if place < 0 else np.flatnonzero(codes == large[place])


def _positions(codes: np.ndarray) -> dict[int, np.ndarray]:
    return pd.Series(codes).groupby(codes).indices


def _band_edges(counts: np.ndarray) -> list[int]:
    edges, banded = [], 0
    for value, so_far in enumerate(np.bincount(counts).cumsum()):
        if min(so_far - banded, len(counts) - so_far) >= FEWEST_IN_BAND:
            edges.append(value + 1)
            banded = so_far
    return edges
