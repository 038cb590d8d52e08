"""A tender's context: averages over other tenders of its bidders, and of its period.

Each is a mean, not a sum, so bidding often earns nothing. Means of few tenders are drawn
towards zero, so values should be centred.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bidscreen.analyses.cartels import descriptors
from bidscreen.bids.market import Market

PERIOD_DAYS = 182
# Only the lowest bidders are paired, which bounds the work for a tender of a thousand bids.
_PAIRED = 8
# As many ordinary tenders are imagined beside the real ones.
_LINK_PRIOR = 4
_PERIOD_PRIOR = 20
# Sums of values on this grid are exact, so they do not depend on what else is being summed.
_GRID = 2.0**20


@dataclass(frozen=True, eq=False)
class Links:
    """Tenders (`row`) joined by what they share (`key`): a firm, or a pair of firms."""

    tenders: int
    row: np.ndarray
    key: np.ndarray

    def others(self) -> np.ndarray:
        """For each link, how many other tenders have its key."""
        return np.bincount(self.key)[self.key] - 1

    def means(self, values: np.ndarray) -> np.ndarray:
        """For each link, the mean over those other tenders."""
        own = _on_grid(values)[self.row]
        return (np.bincount(self.key, own)[self.key] - own) / (self.others() + _LINK_PRIOR)

    def per_tender(self, of_links: np.ndarray, how: str = "mean") -> np.ndarray:
        """NaN for a tender without links."""
        summary = pd.Series(_on_grid(of_links)).groupby(self.row).agg(how)
        return summary.reindex(range(self.tenders)).to_numpy(float)

    def mean_elsewhere(self, values: np.ndarray) -> np.ndarray:
        return self.per_tender(self.means(values))


@dataclass(frozen=True, eq=False)
class RelatedTenders:
    """`named_bids` are those of `descriptors`, with positions in `tenders` as tender numbers."""

    tenders: pd.DataFrame
    named_bids: pd.DataFrame

    @cached_property
    def firms(self) -> Links:
        row, firm = (self.named_bids[name].to_numpy() for name in ("tender", "firm"))
        return Links(len(self.tenders), row, firm)

    @cached_property
    def pairs(self) -> Links:
        lowest = self.named_bids[self.named_bids["rank"] <= _PAIRED]
        row, firm = lowest["tender"].to_numpy(), lowest["firm"].to_numpy()
        rows, keys = [], []
        for step in range(1, _PAIRED):
            first = np.flatnonzero(row[:-step] == row[step:])
            one, other = firm[first], firm[first + step]
            rows.append(row[first])
            keys.append(np.minimum(one, other) * 2**31 + np.maximum(one, other))
        pair = np.unique(np.concatenate(keys), return_inverse=True)[1]
        return Links(len(self.tenders), np.concatenate(rows), pair)

    def of_period(self, values: np.ndarray) -> np.ndarray:
        """The mean over other tenders of the same category and region within half a year."""
        dated = np.flatnonzero(self.tenders["date"].notna())
        tenders = self.tenders[["category", "region", "date"]].iloc[dated]
        place = tenders.groupby(["category", "region"]).ngroup().to_numpy()
        moment = place * 2**24 + tenders["date"].to_numpy().astype("datetime64[D]").astype(int)
        order = np.argsort(moment)
        moment, own = moment[order], _on_grid(values)[dated[order]]
        start = np.searchsorted(moment, moment - PERIOD_DAYS)
        end = np.searchsorted(moment, moment + PERIOD_DAYS, side="right")
        total = np.concatenate([[0], own.cumsum()])
        means = np.full(len(values), np.nan)
        means[dated[order]] = (total[end] - total[start] - own) / (end - start - 1 + _PERIOD_PRIOR)
        return means


def whole(tested: pd.DataFrame, market: Market) -> RelatedTenders:
    """`tested` describes the market's testable tenders, indexed by tender number."""
    named_bids = descriptors.named_bids(market)
    return RelatedTenders(
        tested, named_bids.assign(tender=tested.index.get_indexer(named_bids["tender"]))
    )


def around(new: pd.DataFrame, one: Market, tested: pd.DataFrame, history: Market) -> RelatedTenders:
    """The tenders of `history` that bear on one more, whose description `new` comes last.

    Where `history` already holds that tender, its earlier copy is left out.
    """
    earlier = history.number_of(*one.tenders[["tender_id", "lot"]].iloc[0])
    own = descriptors.named_bids(one)
    known = history.firms.get_indexer(one.firms)[own["firm"]]
    named_bids = descriptors.named_bids(history, known)
    named_bids = named_bids[named_bids["tender"] != earlier]
    place = ["category", "region"]
    days, reach = tested["date"].to_numpy(), np.timedelta64(PERIOD_DAYS + 1, "D")
    day = new["date"].to_numpy()[0]
    near = tested[place].take(np.flatnonzero((days >= day - reach) & (days <= day + reach)))
    alike = near.index[(near == new[place].iloc[0]).all(axis="columns") & (near.index != earlier)]
    others = tested.take(tested.index.searchsorted(np.union1d(alike, named_bids["tender"])))
    others = others[new.columns]
    named_bids = named_bids.assign(tender=others.index.get_indexer(named_bids["tender"]))
    firm = np.where(known < 0, len(history.firms) + own["firm"], known)
    return RelatedTenders(
        pd.concat([others, new], ignore_index=True),
        pd.concat([named_bids, own.assign(tender=len(others), firm=firm)]),
    )


def _on_grid(values: np.ndarray) -> np.ndarray:
    return np.round(np.asarray(values, dtype=float) * _GRID) / _GRID
