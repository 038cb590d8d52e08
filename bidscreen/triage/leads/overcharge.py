"""What some tenders cost beyond like tenders that others bid for."""

from functools import cached_property

import numpy as np
import pandas as pd

from bidscreen.analyses.indexing import Z_95
from bidscreen.analyses.market.result import Overcharge
from bidscreen.bids import grouping
from bidscreen.bids.market import Market

_FEWEST = 8
# An estimate this far from the price is for something else, or in another unit.
_PLAUSIBLE = (0.3, 3)


class LikeTenders:
    """By the winning price over the estimate, among contested tenders of one category and year."""

    def __init__(self, market: Market) -> None:
        self.market = market

    @cached_property
    def _rows(self) -> pd.DataFrame:
        tenders = self.market.tenders
        level = tenders["winning_price"] / tenders["reserve_price"]
        usable = level.between(*_PLAUSIBLE) & (tenders["n_bids"] > 1) & ~tenders["highest_wins"]
        alike = tenders[["category"]].assign(year=tenders["date"].dt.year)
        cell = grouping.numbered(alike, ("category", "year"))
        return pd.DataFrame({"level": np.log(level[usable]), "cell": cell[usable]})

    def overcharge(self, own: np.ndarray) -> Overcharge | None:
        is_own = np.isin(self._rows.index, own, kind="table")
        rows = self._rows[is_own]
        if len(rows) < _FEWEST:
            return None
        others = self._rows[~is_own].groupby("cell")["level"].agg(["mean", "sem", "size"])
        rows = rows.join(others[others["size"] >= _FEWEST], on="cell", how="inner")
        gaps = (rows["level"] - rows["mean"]).groupby(self.market.occasions[rows.index]).mean()
        if len(gaps) < _FEWEST:
            return None
        of_others = rows.groupby("cell")["sem"].sum() / len(rows)
        reach = Z_95 * np.sqrt(gaps.sem() ** 2 + (of_others**2).sum())
        share, low, high = 1 - np.exp(-(gaps.mean() + np.array([0, -reach, reach])))
        return Overcharge(share, low, high, self.market.value_of(rows.index))
