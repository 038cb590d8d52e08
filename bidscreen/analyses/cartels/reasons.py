"""Why a tender has its score, or why it has none, in words."""

import numpy as np
import pandas as pd

from bidscreen.analyses.cartels import descriptors, phrases, ranking
from bidscreen.analyses.cartels.learning.features import Scales
from bidscreen.analyses.cartels.phrases import Sentences, against, either, join, percent, whole
from bidscreen.analyses.untested import Untested
from bidscreen.bids.exclusions import OF_WHOLE_TENDER
from bidscreen.bids.market import Market
from bidscreen.text import wording

UNLIKE = " The model was fitted on a different kind of market."
_SENTENCES = {one: one.sentence for one in Untested} | {
    Untested.FLOOR_TIE: "Bids tie at the price floor. That is competition, and leaves nothing "
    "to test.",
    **{
        one: f"{one.words.capitalize()}."
        for one in (Untested.NO_BID, Untested.ONE_BID, Untested.TWO_BIDS)
    },
    **{Untested(one): f"The bids cannot be compared: {one.words}." for one in OF_WHOLE_TENDER},
}
_PEERS = "comparable tenders"
_TRAINING = "the model's tenders"


def not_testable(market: Market) -> pd.Series:
    """For each tender that cannot be tested, by its number."""
    obstacle = pd.Series(descriptors.obstacles(market)).dropna()
    return obstacle.cat.rename_categories(_SENTENCES).astype("str")


def market_too_small(testable: int) -> str:
    return (
        f"The market is too small to rank: that takes {ranking.FEWEST_TENDERS} tenders with three "
        f"or more bids, and it has {testable}. Check a tender on its own, or use a model."
    )


def model_needs(fields: list[str]) -> str:
    return (
        f"This model needs the {wording.listing(fields)}, which the data lacks. "
        "Use the market's own ranking, or a model of the screens alone."
    )


def of_ranking(evidence: pd.DataFrame) -> pd.Series:
    sentences = {
        "closeness": _closeness(evidence, evidence["closeness_standing"], _PEERS),
        "majority": _majority(evidence),
        "isolation": _isolation(evidence, evidence["isolation_standing"], _PEERS),
        "level": _level(evidence, evidence["level_standing"], _PEERS),
        "bidders": _elsewhere("Other tenders in which these firms met", evidence["bidders_part"]),
        "period": _elsewhere("Similar tenders within six months", evidence["period_part"]),
    }
    parts = pd.DataFrame({name: evidence[f"{name}_part"] for name in sentences})
    return _strongest(sentences, parts, evidence["score"], evidence["cv"] == 0)


def of_model(tenders: pd.DataFrame, scales: Scales, effects: pd.DataFrame) -> pd.Series:
    def standing(name: str) -> np.ndarray:
        return scales.standing(tenders, name)

    apart = percent(tenders["diffp"])
    gap = either(
        tenders["highest_wins"],
        join("The highest bid is ", apart, " above the second, "),
        join("The second bid is ", apart, " above the lowest, "),
    )
    sentences = {
        "closeness": _closeness(tenders, 1 - standing("spd"), _TRAINING),
        "gap": join(gap, against(standing("diffp"), "more", "less", _TRAINING)),
        "isolation": _isolation(tenders, 1 - standing("skew"), _TRAINING),
    }
    if "count" in effects:
        more = against(standing("n_bids"), "more", "fewer", _TRAINING)
        sentences["count"] = join("There are ", whole(tenders["n_bids"]), " bids, ", more)
    if "level" in effects:
        sentences["level"] = _level(tenders, standing("level"), _TRAINING)
    for theme, subject in (("bidders", "The bidders' record"), ("period", "The period's bidding")):
        if theme in effects:
            kind = either(effects[theme] > 0, "rigged", "honest")
            sentences[theme] = join(subject, " resembles that of the model's ", kind, " tenders.")
    if "bidders" in effects:
        # A model also learns what it means that firms are new.
        new = "None of the bidders is in another tested tender, which moves the model's score."
        sentences["bidders"] = either(tenders["has_record"], sentences["bidders"], new)
    return _strongest(sentences, effects[list(sentences)], effects["score"], tenders["cv"] == 0)


def _strongest(
    sentences: dict[str, Sentences], parts: pd.DataFrame, score: pd.Series, identical: pd.Series
) -> pd.Series:
    """Identical bids have no shape to speak of."""
    shape = parts.columns.intersection(["majority", "isolation", "gap"])
    parts.loc[identical, shape] = np.nan
    parts.loc[identical, "closeness"] = np.where(score[identical] >= 0.5, np.inf, -np.inf)
    return phrases.strongest(sentences, parts, score >= 0.5, always="closeness")


def _closeness(tenders: pd.DataFrame, wider: pd.Series | np.ndarray, peers: str) -> Sentences:
    count = whole(tenders["n_bids"])
    within = join("The ", count, " bids ", _within(tenders["spd"]), "; ")
    spread = join(within, phrases.share_of_peers(wider), f" of {peers} are spread wider.")
    return either(tenders["cv"] == 0, join("All ", count, " bids are identical."), spread)


def _within(spread: pd.Series) -> Sentences:
    return join("lie within ", percent(spread.clip(lower=1e-4)))


def _majority(evidence: pd.DataFrame) -> Sentences:
    count, spread = evidence["n_bids"].to_numpy(), evidence["majority_spread"]
    within = either(spread == 0, "are identical", _within(spread))
    closer = against(evidence["majority_standing"], "closer", "further apart", _PEERS)
    return join(
        whole(descriptors.majority(count)), " of the ", whole(count), " bids ", within, ", ", closer
    )


def _best(tenders: pd.DataFrame) -> Sentences:
    return either(tenders["highest_wins"], "The highest bid", "The lowest bid")


def _isolation(tenders: pd.DataFrame, standing: pd.Series | np.ndarray, peers: str) -> Sentences:
    return join(_best(tenders), " stands apart ", against(standing, "more", "less", peers))


def _level(tenders: pd.DataFrame, standing: pd.Series | np.ndarray, peers: str) -> Sentences:
    """Where the highest bid wins, the level and its standing are those of the mirrored prices."""
    turned, level = tenders["highest_wins"], tenders["level"]
    higher = against(np.where(turned, 1 - standing, standing), "higher", "lower", peers)
    share = percent(level.mask(turned, 1 / level))
    return join(_best(tenders), " is ", share, " of the estimate, ", higher)


def _elsewhere(subject: str, part: pd.Series) -> Sentences:
    how = join(either(part.abs() < 0.25, "slightly ", ""), either(part > 0, "more", "less"))
    return join(subject, " look ", how, " coordinated than usual.")
