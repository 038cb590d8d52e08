"""One firm's or one buyer's record. `selected` and `flagged` are masks of the market's tenders."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen.analyses.firms.participation import Participation
from bidscreen.analyses.indexing import spans
from bidscreen.bids.market import Market
from bidscreen.text import wording


@dataclass(frozen=True, eq=False)
class FirmProfile:
    """
    fair_wins: the wins to expect if every bid in a tender had the same chance.
    rivals: `firm`, `meetings`, `own_wins`, `their_wins`, `flagged`.
    partners: `firm`, `joint_bids`.
    buyers: `buyer`, `tenders`, `wins`, `share`, `flagged`.
    """

    name: str
    tenders: np.ndarray
    wins: int
    fair_wins: float
    rivals: pd.DataFrame
    partners: pd.DataFrame
    buyers: pd.DataFrame

    @property
    def headline(self) -> str:
        tenders = wording.count(len(self.tenders), "tender")
        return f"{self.name} bid in {tenders} and won {self.wins:,}."


@dataclass(frozen=True, eq=False)
class BuyerProfile:
    """bidders: `firm`, `tenders`, `wins`, `share` (of the buyer's awards), `flagged`."""

    name: str
    tenders: np.ndarray
    bids_per_tender: float
    single_bids: int
    bidders: pd.DataFrame

    @property
    def headline(self) -> str:
        held = f"{self.name} held {wording.count(len(self.tenders), 'tender')}"
        winners = self.bidders[self.bidders["wins"] > 0]
        if winners.empty:
            return f"{held}."
        return f"{held}, won by {wording.count(len(winners), 'firm')}."


def firm_profile(
    market: Market,
    participation: Participation,
    name: str,
    selected: np.ndarray,
    flagged: np.ndarray,
) -> FirmProfile:
    own = _rows_under(name, market, participation)
    own = own[selected[participation.tender[own]]]
    tenders, won = participation.tender[own], participation.won[own]
    others = participation.in_tenders(tenders)
    beside = own[tenders.searchsorted(participation.tender[others])]
    jointly = participation.side[others] == participation.side[beside]
    rival, marked = others[~jointly], flagged[participation.tender[others[~jointly]]]
    rivals = _totals(
        participation.firm[rival], "meetings",
        own_wins=participation.won[beside[~jointly]], their_wins=participation.won[rival],
        flagged=marked,
    )  # fmt: skip
    partners = _named(_totals(participation.firm[others[jointly]], "joint_bids"), participation)
    buyer = market.tenders["buyer"].array.take(tenders)
    buyers = _totals(buyer, "tenders", wins=won, flagged=flagged[tenders]).reset_index(
        names="buyer"
    )
    buyers.insert(3, "share", buyers["wins"] / buyers["tenders"])
    return FirmProfile(
        name=name,
        tenders=tenders,
        wins=int(won.sum()),
        fair_wins=float(participation.fair_wins[own].sum()),
        rivals=_named(rivals, participation),
        partners=partners[partners["firm"] != name],
        buyers=buyers,
    )


def _rows_under(name: str, market: Market, participation: Participation) -> np.ndarray:
    """One per tender: the firm's own, or a member's where the name is that of a joint bid."""
    (firm,) = participation.numbers_of([name])
    if len(own := participation.of_firm(firm)):
        return own
    named = np.flatnonzero(
        participation.values(market, "firm").isin(np.flatnonzero(market.firms == name))
    )
    return named[np.unique(participation.tender[named], return_index=True)[1]]


def buyer_profile(
    market: Market,
    participation: Participation,
    name: str,
    selected: np.ndarray,
    flagged: np.ndarray,
) -> BuyerProfile:
    tenders = np.flatnonzero(selected & (market.tenders["buyer"] == name).to_numpy())
    rows, size = participation.in_tenders(tenders), market.tenders["n_bids"].to_numpy()[tenders]
    won = participation.won[rows]
    bidders = _totals(
        participation.firm[rows], "tenders", wins=won, flagged=flagged[participation.tender[rows]]
    )
    awards = np.count_nonzero(np.bincount(participation.tender[rows[won]]))
    bidders.insert(2, "share", bidders["wins"] / max(awards, 1))
    return BuyerProfile(
        name=name,
        tenders=tenders,
        bids_per_tender=float(size.sum() / max(len(size), 1)),
        single_bids=int((size == 1).sum()),
        bidders=_named(bidders.sort_values("wins", ascending=False, kind="stable"), participation),
    )


def all_firms(participation: Participation, selected: np.ndarray) -> pd.DataFrame:
    """`name`, `tenders` and `wins`, the busiest first."""
    rows = selected[participation.tender]
    firms = _totals(participation.firm[rows], "tenders", wins=participation.won[rows])
    return _named(firms, participation).rename(columns={"firm": "name"})


def _totals(keys: np.ndarray, count: str, **summed: np.ndarray) -> pd.DataFrame:
    rows = pd.DataFrame({count: np.ones(len(keys), dtype=int)} | summed)
    return rows.groupby(keys).sum().sort_values(count, ascending=False, kind="stable")


def _named(totals: pd.DataFrame, participation: Participation) -> pd.DataFrame:
    return totals.set_axis(participation.names[totals.index]).reset_index(names="firm")


def entries(
    participation: Participation, names: Sequence[str], selected: np.ndarray
) -> pd.DataFrame:
    """A row for each of these firms in each selected tender: `firm`, `tender` and `won`."""
    numbers, starts = participation.numbers_of(names), participation.firm_start
    rows = participation.by_firm[spans(starts[numbers], starts[numbers + 1])]
    rows = rows[selected[participation.tender[rows]]]
    firm = participation.names.take(participation.firm[rows])
    return pd.DataFrame(
        {"firm": firm, "tender": participation.tender[rows], "won": participation.won[rows]}
    )
