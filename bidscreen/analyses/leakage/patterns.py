"""The raw patterns by price rank, before any estimate: timing, order and margins."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen.analyses.indexing import wilson
from bidscreen.analyses.leakage import comparisons, eligibility
from bidscreen.analyses.leakage.fair import FairModels
from bidscreen.bids.market import Market

HOURS = np.arange(25)
MARGINS = np.linspace(0, 0.1, 21)
_RANKS = 4
_LARGEST_FIELD = 9
_ENOUGH = 300
_BANDS = {
    "margin": [0, 0.002, 0.005, 0.01, 0.02, 0.04, 0.08, 0.16, np.inf],
    "minutes": [0, 10, 30, 60, 180, 720, 2880, np.inf],
}


@dataclass(frozen=True, eq=False)
class Patterns:
    """All but `by_field` are for the `tenders` with `fewest_bids` or more and no tied price
    among them, so that every rank is seen in the same tenders.

    timing, margins, margins_if_last: the share of each `rank`'s bids in the bin from `start`.
    last, by_field: the `share` that bid last with its limits, and what `chance` would give.
    """

    tenders: int
    fewest_bids: int
    timing: pd.DataFrame
    margins: pd.DataFrame
    margins_if_last: pd.DataFrame
    last: pd.DataFrame
    by_field: pd.DataFrame


def by_rank(market: Market, tested: np.ndarray) -> Patterns:
    bids = _describe(market, tested)
    winners = bids[bids["rank"] == 1]
    tied = np.zeros(len(tested), dtype=bool)
    tied[bids["tender"][(bids["margin"] == 0) & (bids["rank"] <= _RANKS)]] = True
    sizes = winners["n_bids"][~tied[winners["tender"]]]
    fewest = next((size for size in (_RANKS, 3) if (sizes >= size).sum() >= _ENOUGH), 2)
    shown = bids[(bids["n_bids"] >= fewest) & (bids["rank"] <= fewest) & ~tied[bids["tender"]]]
    with_rival = shown[shown["rank"] < fewest]
    after_last_winner = with_rival["tender"].isin(winners["tender"][winners["last"] == 1])
    return Patterns(
        tenders=int((sizes >= fewest).sum()),
        fewest_bids=fewest,
        timing=_spread(shown, "hours", HOURS),
        margins=_spread(with_rival, "margin", MARGINS),
        margins_if_last=_spread(with_rival[after_last_winner], "margin", MARGINS),
        last=_chance_of_last(shown, "rank"),
        by_field=_chance_of_last(winners[winners["n_bids"] <= _LARGEST_FIELD], "n_bids"),
    )


def _describe(market: Market, tested: np.ndarray) -> pd.DataFrame:
    bids = market.bids.loc[
        tested[market.bids["tender"]], ["tender", "rank", "price", "submitted_at"]
    ]
    tender, time = bids["tender"].to_numpy(), eligibility.minutes(bids["submitted_at"])
    n_bids = market.tenders["n_bids"].to_numpy()[tender]
    return bids[["tender", "rank"]].assign(
        n_bids=n_bids,
        chance=1 / n_bids,
        last=comparisons.last_share(tender, time),
        hours=(eligibility.minutes(market.tenders["deadline"])[tender] - time) / 60,
        margin=(1 - bids["price"] / bids["price"].shift(-1)).where(bids["rank"] < n_bids),
    )


def _spread(bids: pd.DataFrame, column: str, edges: np.ndarray) -> pd.DataFrame:
    rows = [
        (rank, start, count / len(values))
        for rank, values in bids.dropna(subset=column).groupby("rank")[column]
        for start, count in zip(edges, np.histogram(values, edges)[0], strict=False)
    ]
    return pd.DataFrame(rows, columns=["rank", "start", "share"])


def _chance_of_last(bids: pd.DataFrame, by: str) -> pd.DataFrame:
    table = bids.groupby(by).agg(
        share=("last", "mean"), chance=("chance", "mean"), tenders=("last", "size")
    )
    return _with_limits(table).reset_index()


def close_finishes(real: pd.DataFrame, fair: FairModels, by: str) -> pd.DataFrame:
    """The `share` of tenders in which the later of the two lowest bids won, and the honest
    `chance` of that, per band of "margin" or "minutes"."""
    decided, odds = real["cheaper_later"] + real["dearer_later"], fair.likely.odds(real)
    counts = pd.DataFrame(
        {"tenders": decided, "share": real["cheaper_later"], "chance": decided * odds / (1 + odds)}
    )
    edges = np.array(_BANDS[by])
    table = counts.groupby(pd.cut(real[by], edges, right=False, labels=False)).sum()
    table = table[table["tenders"] >= 5]
    table[["share", "chance"]] = table[["share", "chance"]].div(table["tenders"], axis="index")
    band = table.index.to_numpy(int)
    return _with_limits(table).assign(start=edges[band], end=edges[band + 1])


def _with_limits(table: pd.DataFrame) -> pd.DataFrame:
    low, high = wilson(table["share"], table["tenders"])
    return table.assign(low=low, high=high)
