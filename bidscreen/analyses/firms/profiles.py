"""One firm's or one buyer's record. `selected` and `flagged` are masks of the market's tenders."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen.analyses.firms.participation import Participation
from bidscreen.bids.market import Market
from bidscreen.text import wording


@dataclass(frozen=True, eq=False)
class FirmProfile:
    """
    aside: how many of its `tenders` were no contest, such as lists of approved suppliers.
    fair_wins: the wins to expect if every bid in a contest had the same chance.
    rivals: `firm`, `meetings`, `own_wins`, `their_wins`, `flagged`.
    partners: `firm`, `joint_bids`.
    buyers: `buyer`, `tenders`, `wins`, `share`, `flagged`.
    """

    name: str
    tenders: np.ndarray
    aside: int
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
    tenders = participation.tender[own]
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
    aside = participation.aside[participation.aside["firm"] == participation.names.get_loc(name)]
    aside = aside[selected[aside["tender"]]]
    tenders, won = np.r_[tenders, aside["tender"]], np.r_[participation.won[own], aside["won"]]
    buyer = market.tenders["buyer"].array.take(tenders)
    buyers = _totals(buyer, "tenders", wins=won, flagged=flagged[tenders]).reset_index(
        names="buyer"
    )
    buyers.insert(3, "share", buyers["wins"] / buyers["tenders"])
    return FirmProfile(
        name=name,
        tenders=np.sort(tenders),
        aside=len(aside),
        wins=int(won.sum()),
        fair_wins=float(participation.fair_wins[own].sum() + aside["won"].sum()),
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
    rows, size = participation.entries, market.tenders["n_bids"].to_numpy()[tenders]
    rows = rows[np.isin(rows["tender"], tenders, kind="table")]
    firm, tender, won = (rows[column].to_numpy() for column in ("firm", "tender", "won"))
    bidders = _totals(firm, "tenders", wins=won, flagged=flagged[tender])
    awards = np.count_nonzero(np.bincount(tender[won]))
    bidders.insert(2, "share", bidders["wins"] / max(awards, 1))
    return BuyerProfile(
        name=name,
        tenders=tenders,
        bids_per_tender=float(size.sum() / max(len(size), 1)),
        bidders=_named(bidders.sort_values("wins", ascending=False, kind="stable"), participation),
    )


def records(market: Market, participation: Participation, selected: np.ndarray) -> pd.DataFrame:
    """Per firm: `tenders`, `wins`, `fair_wins`, and `value_won` in the market's commonest currency.

    Each winner of a shared award won its own price.
    """
    rows = participation.entries
    firm, tender, bid, won = (rows[name].to_numpy() for name in ("firm", "tender", "bid", "won"))
    money = market.money_in_one_currency(market.tenders.index)[0].to_numpy()[tender] * won
    shared = (money > 0) & (market.tenders["n_winners"].to_numpy() > 1)[tender]
    money[shared] = market.bids["amount"].reindex(bid[shared])
    summed = {
        "tenders": 1,
        "wins": won,
        "fair_wins": np.r_[participation.fair_wins, participation.aside["won"]],
        "value_won": np.nan_to_num(money),
    }
    firms, counts = len(participation.names), selected[tender]
    sums = {name: np.bincount(firm, values * counts, firms) for name, values in summed.items()}
    return pd.DataFrame(sums).astype({"tenders": int, "wins": int})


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
    rows = participation.entries
    rows = rows[np.isin(rows["firm"], participation.numbers_of(names), kind="table")]
    rows = rows[selected[rows["tender"]]].drop(columns="bid")
    return rows.assign(firm=participation.names.take(rows["firm"]))
