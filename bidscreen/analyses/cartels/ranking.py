"""The default: a market's tenders ranked against each other, with no labels and fixed weights."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import fdtr, ndtri

from bidscreen.analyses.cartels import peers
from bidscreen.analyses.cartels.context import RelatedTenders
from bidscreen.analyses.cartels.screens import FEWEST_BIDS

FEWEST_TENDERS = peers.FEWEST_VALUES
# Degrees of freedom for how much the true spread of costs differs from tender to tender.
_UNEVENNESS = 4
_STRIKING = 0.9
_COMMON_SHARE_IDENTICAL = 0.1


@dataclass(frozen=True)
class Weights:
    """Beside the closeness of all bids, which counts 1."""

    majority: float = 1.0
    isolation: float = 0.25
    level: float = 0.5
    bidders: float = 2.0
    period: float = 1.0


def own_evidence(
    tenders: pd.DataFrame, weights: Weights, market: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Add what each tender's own bids say, against `market`, an earlier return, or each other.

    Columns `X_standing` are shares of peers that look less coordinated, `X_part` their weighted
    normal scores, and `own` is the normal score of the parts' sum.
    """
    table = tenders.copy(deep=False)
    market = table if market is None else market
    like = peers.alike(table, market)
    typical = like.typical(market["cv"])
    # Three bids lie close by chance more easily than ten, which matters in a pooled band.
    table["chance"] = fdtr(table["n_bids"] - 1, _UNEVENNESS, (table["cv"].round(12) / typical) ** 2)
    table["bunching"] = (-table["majority_spread"] / typical).where(table["n_bids"] > FEWEST_BIDS)
    table["closeness_standing"] = like.standing(-table["chance"], -market["chance"])
    table["majority_standing"] = peers.of_same_count(table, market).standing(
        table["bunching"], market["bunching"]
    )
    table["isolation_standing"] = like.standing(-table["skew"].round(9), -market["skew"].round(9))
    table["level_standing"] = like.standing(table["level"], market["level"])
    closeness, majority = ndtri(table["closeness_standing"]), table["majority_standing"]
    # Some bids are always closest: only a striking group counts, for what it adds.
    beyond = (ndtri(majority.where(majority >= _STRIKING)) - closeness).clip(0)
    parts = {
        "closeness_part": closeness,
        "majority_part": weights.majority * beyond,
        "isolation_part": weights.isolation * ndtri(table["isolation_standing"]),
        "level_part": weights.level * ndtri(table["level_standing"]),
    }
    for name, part in parts.items():
        table[name] = part
    table["parts"] = sum(part.fillna(0) for part in parts.values())
    table["own"] = ndtri(like.standing(table["parts"], market["parts"]))
    return table


def with_context(related: RelatedTenders, weights: Weights) -> pd.DataFrame:
    """Add the parts that come from other tenders, and the `total`."""
    own = related.tenders["own"].to_numpy()
    record = related.pairs.mean_elsewhere(own)
    # Squared with its sign: honest firms also differ a little, so only a strong record counts.
    bidders = weights.bidders * record * np.abs(record)
    period = weights.period * related.of_period(own)
    total = own + np.nan_to_num(bidders) + np.nan_to_num(period)
    return related.tenders.assign(bidders_part=bidders, period_part=period, total=total)


def score(tenders: pd.DataFrame, market: pd.DataFrame, top_share: float) -> np.ndarray:
    """The share of the market that ranks lower. Identical bids are always marked, beyond the top.

    They come first, unless they are so common that they would bury every other lead.
    """
    varied = market["total"][market["cv"] > 0]
    among = varied if len(varied) >= FEWEST_TENDERS else market["total"]
    share = peers.share_below(tenders["total"].to_numpy(), among.to_numpy())
    least = 1 - top_share if identical_are_common(market) else 1.0
    return np.where(tenders["cv"] == 0, np.maximum(share, least), share)


def identical_are_common(market: pd.DataFrame) -> bool:
    return bool((market["cv"] == 0).mean() > _COMMON_SHARE_IDENTICAL)
