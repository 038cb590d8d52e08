"""The mean probability of a leak by a tender's characteristics."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen.analyses.indexing import Z_95
from bidscreen.bids.market import Market

_BINS = 10
_FEWEST = 10
_CLEAR = 0.01


def price_fall(market: Market) -> pd.Series:
    """How far the lowest price lies below the reserve price. Beyond twice the reserve or under
    a fiftieth of it, the two are probably not in the same unit."""
    fall = 1 - market.tenders["lowest_price"] / market.tenders["reserve_price"]
    return fall.where(fall.between(-1, 0.98))


@dataclass(frozen=True, eq=False)
class Profile:
    """groups: each group's middle `value`, its `mean` probability with limits, and its size.
    correlation, p_value: Spearman's, between the characteristic and the probability.
    """

    groups: pd.DataFrame
    correlation: float
    p_value: float

    @property
    def sentence(self) -> str:
        trend = "Rises" if self.correlation > 0 else "Falls"
        p = "under 0.0001" if self.p_value < 1e-4 else f"{self.p_value:.2g}"
        test = f"correlation {self.correlation:z.2f}, p {p}"
        return f"{trend if self.p_value < _CLEAR else 'No clear trend'}: {test}."


def by_characteristic(
    market: Market, scored: pd.DataFrame, selected: np.ndarray
) -> dict[str, Profile]:
    """For each characteristic that varies."""
    rows = selected & scored["probability"].notna().to_numpy()
    tenders, probability = market.tenders, scored["probability"][rows]
    one_currency = tenders["currency"][rows].nunique() <= 1
    values = {
        "reserve_price": tenders["reserve_price"] * (1 if one_currency else np.nan),
        "n_bids": tenders["n_bids"].clip(upper=10),
        "year": tenders["date"].dt.year,
        "price_fall": price_fall(market),
        "margin": scored["margin"],
        "minutes_before": scored["minutes_before"],
    }
    tables = {name: _groups(probability, x[rows]) for name, x in values.items()}
    return {
        name: Profile(table, *_correlation(probability, values[name][rows]))
        for name, table in tables.items()
        if len(table) > 1
    }


def _correlation(probability: pd.Series, values: pd.Series) -> tuple[float, float]:
    from scipy.stats import spearmanr

    known = values.notna()
    if probability[known].nunique() < 2:
        return 0.0, 1.0
    found = spearmanr(probability[known], values[known].astype(float))
    return float(found.statistic), float(found.pvalue)


def _groups(probability: pd.Series, values: pd.Series) -> pd.DataFrame:
    few = values.nunique() <= 3 * _BINS
    group = values if few else pd.qcut(values, _BINS, labels=False, duplicates="drop")
    table = probability.groupby(group).agg(mean="mean", error="sem", tenders="size")
    table = table.assign(
        value=values.groupby(group).median(),
        low=(table["mean"] - Z_95 * table["error"]).clip(lower=0),
        high=(table["mean"] + Z_95 * table["error"]).clip(upper=1),
    )
    return table[table["tenders"] >= _FEWEST].reset_index(drop=True)
