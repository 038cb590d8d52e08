"""The paper's preprocessing, five features, placebo samples and extension to two bids."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen.analyses.leakage import eligibility
from bidscreen.analyses.untested import Untested, first_obstacle
from bidscreen.bids import grouping
from bidscreen.bids.market import Market

FEATURES = ["bid_last", "met_before", "minutes", "margin", "n_bids"]
LONGEST_WAIT = 1440
WIDEST_MARGIN = 0.05

_PASSED_ON = (
    Untested.NOT_COMPARABLE,
    Untested.AUCTION,
    Untested.SCORED,
    Untested.NO_RIVAL,
    Untested.NO_TIME,
    Untested.DATE_ONLY,
    Untested.SAME_MOMENT,
    Untested.FLOOR_TIE,
)


@dataclass(frozen=True, eq=False)
class LeadingBids:
    """The features of each tender's winner and runner-up, row for row with `tender`."""

    tender: np.ndarray
    winners: np.ndarray
    runners_up: np.ndarray


def preprocess(market: Market, reason: pd.Categorical) -> tuple[pd.DataFrame, pd.Categorical]:
    """The bids that the method uses, and the obstacle of each tender that it leaves out."""
    tenders, bids = market.tenders, market.bids
    first_at_price = ((bids["rank"] == 1) | (bids["price"].diff() != 0)).to_numpy()
    n_bids = eligibility.count_per_tender(market, first_at_price)
    lowest = bids["price"].to_numpy() == tenders["lowest_price"].to_numpy()[bids["tender"]]
    lowest_won = eligibility.count_per_tender(market, lowest & bids["won"]) > 0
    fate = first_obstacle(
        {name: np.asarray(reason == name) for name in _PASSED_ON}
        | {
            Untested.NO_DEADLINE: tenders["deadline"].isna().to_numpy(),
            Untested.NOT_AWARDED: ~lowest_won,
            Untested.ONLY_TIES: n_bids < 2,
        },
        len(tenders),
    )
    keep = first_at_price & fate.isna()[bids["tender"]]
    return _in_order_of_content(_describe(market, keep, n_bids)), fate


def _in_order_of_content(bids: pd.DataFrame) -> pd.DataFrame:
    """Folds and draws follow this order, which must not depend on how the ids are spelt."""
    content = pd.util.hash_pandas_object(bids.drop(columns="tender"), index=False)
    key = content.groupby(bids["tender"]).transform("sum")
    return bids.take(np.lexsort((bids["rank"], bids["tender"], key))).reset_index(drop=True)


def lots_together(market: Market, bids: pd.DataFrame) -> np.ndarray:
    """Per tender, a number that it shares with its other lots, in the order of `bids`."""
    group = np.zeros(len(market.tenders), dtype=int)
    group[bids["tender"]] = pd.factorize(grouping.procurements(market.tenders)[bids["tender"]])[0]
    return group


def _describe(market: Market, keep: np.ndarray, n_bids: np.ndarray) -> pd.DataFrame:
    tenders, bids = market.tenders, market.bids[keep]
    tender = bids["tender"].to_numpy()
    deadline = eligibility.minutes(tenders["deadline"])[tender]
    scale = tenders["reserve_price"].fillna(tenders["lowest_price"]).to_numpy()[tender]
    in_tender = bids.groupby("tender")
    return pd.DataFrame(
        {
            "tender": tender,
            "rank": in_tender.cumcount().to_numpy() + 1,
            "n_bids": n_bids[tender],
            "minutes": deadline - eligibility.minutes(bids["submitted_at"]),
            "margin": (in_tender["price"].shift(-1) - bids["price"]).to_numpy() / scale,
            "met_before": _met_before(market)[keep],
            "price": bids["price"].to_numpy(),
        }
    )


def _met_before(market: Market) -> np.ndarray:
    """Whether the firm bid in a tender of the same buyer that closed earlier."""
    tender, firm = market.bids["tender"].to_numpy(), market.bids["firm"].to_numpy()
    buyer = pd.factorize(market.tenders["buyer"])[0][tender]
    closed = pd.Series(eligibility.minutes(market.tenders["deadline"])[tender])
    first = closed.groupby(buyer * (len(market.firms) + 1) + firm + 1).transform("min")
    met = (closed > first) & (buyer >= 0) & (firm >= 0)
    # Only their names order bids of one price and time, so any of them speaks for all.
    time = eligibility.minutes(market.bids["submitted_at"])
    differs = np.diff([tender, market.bids["price"], time], prepend=np.nan).any(axis=0)
    return met.groupby(np.cumsum(differs)).transform("any").to_numpy()


def pairs(bids: pd.DataFrame, dropped: int) -> LeadingBids:
    """Real(1,2), or with the lowest one or two bids `dropped`, Placebo(2,3) and Placebo(3,4)."""
    left = bids[(bids["rank"] > dropped) & (bids["n_bids"] >= dropped + 3)]
    table = _features(left.assign(n_bids=left["n_bids"] - dropped))
    first, second = ((left["rank"] == dropped + place).to_numpy() for place in (1, 2))
    return LeadingBids(left["tender"].to_numpy()[first], table[first], table[second])


def two_bid_winners(bids: pd.DataFrame, dropped: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Their tenders and features. The runner-up has no margin, so no classifier sees them."""
    two = bids[(bids["rank"] > dropped) & (bids["n_bids"] == dropped + 2)].assign(n_bids=2)
    first = (two["rank"] == dropped + 1).to_numpy()
    return two["tender"].to_numpy()[first], _features(two)[first]


def without_margin(sample: LeadingBids) -> LeadingBids:
    sides = (sample.winners, sample.runners_up)
    return LeadingBids(sample.tender, *(np.delete(x, FEATURES.index("margin"), 1) for x in sides))


def is_last(bids: pd.DataFrame) -> pd.Series:
    return bids["minutes"] == bids.groupby("tender")["minutes"].transform("min")


def _features(bids: pd.DataFrame) -> np.ndarray:
    table = bids.assign(
        bid_last=is_last(bids),
        minutes=bids["minutes"].clip(upper=LONGEST_WAIT),
        margin=bids["margin"].clip(upper=WIDEST_MARGIN),
    )
    return table[FEATURES].to_numpy(np.float32)


def nearest_winner(known: np.ndarray, others: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A function from the probabilities of the `known` winners to those of the `others`."""
    from scipy.spatial import KDTree

    if not len(known):
        return lambda probability: probability
    # The last feature is the number of bids, which is left out.
    known, others = known[:, :-1], others[:, :-1]
    # Clipping makes many winners equal. They count as one, with their mean probability.
    kind = pd.DataFrame(known).groupby(list(range(known.shape[1]))).ngroup().to_numpy()
    _, first, size = np.unique(kind, return_index=True, return_counts=True)
    scale = np.where(known.std(axis=0) > 0, known.std(axis=0), 1)
    _, nearest = KDTree(known[first] / scale).query(others / scale)
    return lambda probability: (np.bincount(kind, probability) / size)[nearest]
