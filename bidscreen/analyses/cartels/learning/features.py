"""What a model sees: the screens with their squares and interactions, and perhaps context."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from bidscreen.analyses.cartels import screens
from bidscreen.analyses.cartels.context import RelatedTenders
from bidscreen.analyses.cartels.learning.predictors import Inputs

LABELS = screens.LABELS | {
    "n_bids": "Number of bids",
    "majority_spread": "Spread of the closest majority",
    "level": "Lowest bid against the estimate",
    "firms_cv": "Variation in the bidders' other tenders",
    "firms_skew": "Skewness in the bidders' other tenders",
    "firms_diffp": "Gap in the bidders' other tenders",
    "firms_n_bids": "Rivals in the bidders' other tenders",
    "closest_firm": "Variation around the closest-bidding firm",
    "activity": "How often the bidders bid",
    "least_activity": "How often the rarest bidder bids",
    "pairs_cv": "Variation where the bidders met",
    "pairs_skew": "Skewness where the bidders met",
    "meetings": "How often the bidders met",
    "most_meetings": "How often the closest pair met",
    "period_cv": "Variation in the same period",
}
OWN = (*screens.NAMES, "n_bids", "majority_spread", "level")
OF_BIDDERS = tuple(name for name in LABELS if name not in (*OWN, "period_cv"))
# Nothing beyond the outer hundredths is kept, so no extreme tender can be read off a model.
_SHARES = np.array([0.01, 0.025, *np.linspace(0.05, 0.95, 19), 0.975, 0.99])

# Rising values of a feature, and the share of tenders below each.
Quantiles = dict[str, list[float]]


@dataclass(frozen=True)
class Scales:
    """The quantiles of each feature, the `screens` first. Heavy tails and ties, which would
    swamp a square or a product, become normal scores. A missing value counts as typical."""

    quantiles: dict[str, Quantiles]
    screens: tuple[str, ...]

    @classmethod
    def of(cls, table: pd.DataFrame, names: tuple[str, ...]) -> "Scales":
        """Features without any value are left out, except screens."""
        known = [name for name in names if name in screens.NAMES or table[name].notna().any()]
        return cls({name: quantiles_of(table[name]) for name in known}, screens.NAMES)

    def standing(self, table: pd.DataFrame, name: str) -> np.ndarray:
        scale = self.quantiles[name]
        values = table[name].to_numpy(float)
        return np.where(
            np.isnan(values), np.nan, np.interp(values, scale["values"], scale["shares"])
        )

    def normal(self, table: pd.DataFrame, name: str) -> np.ndarray:
        return np.nan_to_num(ndtri(self.standing(table, name)))

    def typical(self, name: str) -> float:
        scale = self.quantiles[name]
        return float(np.interp(0.5, scale["shares"], scale["values"]))

    def inputs(self, table: pd.DataFrame) -> Inputs:
        normal = np.array([self.normal(table, name) for name in self.quantiles])
        one, other = np.triu_indices(len(self.screens))
        terms = np.concatenate([normal, normal[one] * normal[other]])
        measured = table[list(self.screens)].fillna(0).to_numpy()
        return Inputs(measured, np.rint(terms * 1000).astype(np.int16).T)

    def by_feature(self, of_terms: np.ndarray) -> dict[str, float]:
        """Add up a figure of each term. An interaction counts half for both of its screens."""
        total, products = np.split(of_terms.astype(float), [len(self.quantiles)])
        for factor in np.triu_indices(len(self.screens)):
            np.add.at(total, factor, products / 2)
        return dict(zip(self.quantiles, total.tolist(), strict=True))


def quantiles_of(values: pd.Series) -> Quantiles:
    known = values.dropna().to_numpy(float)
    found = np.quantile(known if len(known) else np.zeros(1), _SHARES)
    shares = pd.Series(_SHARES).groupby([float(f"{value:.3g}") for value in found]).mean()
    return {"values": shares.index.tolist(), "shares": shares.round(4).tolist()}


def with_context(related: RelatedTenders, scales: Scales, market_size: int) -> pd.DataFrame:
    """Add the features that come from other tenders. None of them uses a label."""
    tenders, firms, pairs = related.tenders, related.firms, related.pairs
    normal = {name: scales.normal(tenders, name) for name in ("cv", "skew", "diffp", "n_bids")}
    # As shares of the market, so that they do not drift as a dataset grows.
    activity, meetings = (np.log((links.others() + 1) / market_size) for links in (firms, pairs))
    return tenders.assign(
        **{f"firms_{name}": firms.mean_elsewhere(values) for name, values in normal.items()},
        **{f"pairs_{name}": pairs.mean_elsewhere(normal[name]) for name in ("cv", "skew")},
        closest_firm=firms.per_tender(firms.means(normal["cv"]), "min"),
        activity=firms.per_tender(activity),
        least_activity=firms.per_tender(activity, "min"),
        meetings=pairs.per_tender(meetings),
        most_meetings=pairs.per_tender(meetings, "max"),
        has_record=firms.per_tender(firms.others(), "max") > 0,
        period_cv=related.of_period(normal["cv"]),
    )
