"""Why a tender has its score, or why it has none, in words."""

import numpy as np
import pandas as pd

from bidscreen import wording
from bidscreen.cartels import facts, phrases, ranking
from bidscreen.cartels.phrases import Sentences, against, either, join, percent, whole
from bidscreen.market import Market

_PEERS = "comparable tenders"
_TOO_FEW_BIDS = ("No valid bid", "Only one valid bid", "Only two valid bids")


def not_testable(market: Market) -> pd.Series:
    """Missing for a tender that can be tested."""
    too_few = {n: f"{words}; the screens need three." for n, words in enumerate(_TOO_FEW_BIDS)}
    spoilt = "The bids cannot be compared: " + market.tenders["problem"].astype("str") + "."
    return spoilt.fillna(market.tenders["n_bids"].map(too_few).astype("str"))


def market_too_small(testable: int) -> str:
    return (
        f"Only {wording.count(testable, 'tender')} with three or more bids; ranking a market needs "
        f"{ranking.FEWEST_TENDERS}. Check the tender on its own, or score it with a model."
    )


def of_ranking(evidence: pd.DataFrame) -> pd.Series:
    sentences = {
        "closeness": phrases.closeness(evidence, evidence["closeness_standing"], _PEERS),
        "majority": join(
            closest_bids(evidence),
            against(evidence["majority_standing"], "closer", "wider", _PEERS),
        ),
        "isolation": isolation(evidence["isolation_standing"], _PEERS),
        "level": level(evidence, evidence["level_standing"], _PEERS),
        "bidders": _elsewhere("Other tenders in which these firms met", evidence["bidders_part"]),
        "period": _elsewhere("Similar tenders within six months", evidence["period_part"]),
    }
    parts = evidence[[f"{name}_part" for name in sentences]].set_axis(list(sentences), axis=1)
    identical = evidence["cv"] == 0
    parts.loc[identical, ["majority", "isolation"]] = np.nan
    parts.loc[identical, "closeness"] = np.inf
    return phrases.strongest(
        sentences, parts.mask(parts == 0), evidence["score"] >= 0.5, "closeness"
    )


def closest_bids(tenders: pd.DataFrame) -> Sentences:
    count, spread = tenders["n_bids"].to_numpy(), tenders["majority_spread"]
    within = either(spread == 0, "are identical", join("lie within ", percent(spread)))
    return join(whole(facts.majority(count)), " of the ", whole(count), " bids ", within, ", ")


def isolation(standing: pd.Series | np.ndarray, peers: str) -> Sentences:
    apart = against(standing, "further from the rest", "closer to the rest", peers)
    return join("The lowest bid stands ", apart)


def level(tenders: pd.DataFrame, standing: pd.Series | np.ndarray, peers: str) -> Sentences:
    share = percent(tenders["level"])
    return join(
        "The lowest bid is ",
        share,
        " of the estimate, ",
        against(standing, "higher", "lower", peers),
    )


def _elsewhere(subject: str, part: pd.Series) -> Sentences:
    how = either(part > 0, "more", "less")
    return join(
        subject,
        " look ",
        either(part.abs() < 0.1, "slightly ", ""),
        how,
        " coordinated than usual.",
    )
