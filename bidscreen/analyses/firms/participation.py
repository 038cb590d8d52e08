"""Who took part in which tender. An entrant is a firm in a tender, alone or in a joint bid."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from bidscreen.analyses.indexing import begins_a_run, distinct, spans
from bidscreen.bids.exclusions import Exclusion
from bidscreen.bids.grouping import stable_order
from bidscreen.bids.market import Market
from bidscreen.bids.schema import MEMBER_SEPARATOR

# Beyond this many firms, their meetings are packed instead of having a column per firm.
MOST_COLUMNS = 24
_FEWEST_APPROVED = 3


@dataclass(frozen=True, eq=False)
class Participation:
    """A row per named firm and tender, sorted by tender and price.

    firm: a position in `names`.
    bid: the row of `market.bids`, numbered on through `market.excluded`.
    side: equal for firms that bid jointly in the tender, and so are no rivals there.
    tied: whether its price ties for the best, in a tender whose winner is stated.
    by_lot: per tender, whether bids tied at a price floor, so that no firm's price decided it.
    occasion: per tender, equal for lots and for what a buyer lets on one day. Rises with the date.
    aside: `firm`, `tender`, `bid` and `won`, in lists of approved suppliers and under numbers
        that were used twice. They count among a firm's tenders and wins, and in nothing else.
    """

    names: pd.Index
    tender: np.ndarray
    firm: np.ndarray
    bid: np.ndarray
    side: np.ndarray
    won: np.ndarray
    tied: np.ndarray
    by_lot: np.ndarray
    occasion: np.ndarray
    tender_start: np.ndarray
    by_firm: np.ndarray
    tender_by_firm: np.ndarray
    firm_start: np.ndarray
    aside: pd.DataFrame

    @cached_property
    def entries(self) -> pd.DataFrame:
        """The entrants and those `aside`: all that "bid in" and "won" count, on any page."""
        own = pd.DataFrame({name: getattr(self, name) for name in self.aside}, copy=False)
        return pd.concat([own, self.aside], ignore_index=True) if len(self.aside) else own

    @cached_property
    def counted_aside(self) -> dict[str, np.ndarray]:
        """Per firm."""
        firms = {"tenders": self.aside["firm"], "wins": self.aside["firm"][self.aside["won"]]}
        return {name: np.bincount(one, minlength=len(self.names)) for name, one in firms.items()}

    def numbers_of(self, names: Iterable[str]) -> np.ndarray:
        """The numbers of those firms that are known."""
        found = self.names.get_indexer(pd.Index(list(names), dtype="str").dropna().unique())
        return found[found >= 0]

    def of_firm(self, firm: int) -> np.ndarray:
        return self.by_firm[self.firm_start[firm] : self.firm_start[firm + 1]]

    def tenders_of(self, firm: int) -> np.ndarray:
        return self.tender_by_firm[self.firm_start[firm] : self.firm_start[firm + 1]]

    def sides_with(self, entrants: np.ndarray | slice) -> np.ndarray:
        """Per tender, how many sides hold one of these entrants."""
        of_side = np.full(self.side.max(initial=0) + 1, -1)
        of_side[self.side[entrants]] = self.tender[entrants]
        return np.bincount(of_side[of_side >= 0], minlength=len(self.occasion))

    @cached_property
    def bidders(self) -> np.ndarray:
        """Per tender, how many rival sides took part."""
        return self.sides_with(slice(None))

    @cached_property
    def chance_in_draw(self) -> np.ndarray:
        """Per entrant, its chance if lots were drawn. It is 0 unless one of tied rivals won."""
        tied, winners = self.sides_with(self.tied), self.sides_with(self.tied & self.won)
        return (
            self.tied
            * np.where((winners == 1) & (tied > 1), 1 / np.maximum(tied, 1), 0)[self.tender]
        )

    @cached_property
    def fair_wins(self) -> np.ndarray:
        """Per entrant, its chance if all sides had the same, or in a tie that of a draw."""
        share = self.sides_with(self.won) / np.maximum(self.bidders, 1)
        # At a floor, a winner that is not stated is only the first row.
        even = np.where(self.by_lot[self.tender], self.won, share[self.tender])
        drawn = np.bincount(self.tender, self.chance_in_draw, len(self.occasion)) > 0
        return np.where(drawn[self.tender], self.chance_in_draw, even)

    @cached_property
    def contested(self) -> np.ndarray:
        """Per entrant, whether one side won outright and another lost."""
        return (self.fair_wins > 0) & (self.fair_wins < 1)

    @cached_property
    def firm_occasion(self) -> np.ndarray:
        """Per entrant, a number for its firm and occasion. It rises with the firm."""
        return np.unique(
            self.firm * len(self.occasion) + self.occasion[self.tender], return_inverse=True
        )[1]

    @cached_property
    def first_on_occasion(self) -> np.ndarray:
        """The first entrant of each `firm_occasion`."""
        order = stable_order(self.firm_occasion)
        return order[begins_a_run(self.firm_occasion[order])]

    @cached_property
    def has_joint_bids(self) -> bool:
        return bool(self.bidders.sum() < len(self.side))

    @cached_property
    def won_outright(self) -> np.ndarray:
        return self.won & ~self.by_lot[self.tender]

    def values(self, market: Market, column: str) -> pd.Series:
        """Per entrant, from a column that valid and excluded bids both have."""
        return _of_all_bids(market, column).iloc[self.bid].reset_index(drop=True)

    def of_firms(self, firms: Sequence[int]) -> np.ndarray:
        numbers = np.array(firms, dtype=int)
        return self.by_firm[spans(self.firm_start[numbers], self.firm_start[numbers + 1])]

    def entered_by(self, firms: Sequence[int]) -> np.ndarray:
        """The tenders in which any of these firms took part."""
        return distinct(np.concatenate([self.tender[:0], *map(self.tenders_of, firms)]))

    def in_tenders(self, tenders: np.ndarray) -> np.ndarray:
        return spans(self.tender_start[tenders], self.tender_start[tenders + 1])

    def meetings(self, firms: Sequence[int]) -> "Meetings":
        """The tenders in which at least two of these firms bid against each other."""
        if len(firms) > MOST_COLUMNS:
            return self._packed(firms)
        entered = [self.tenders_of(firm) for firm in firms]
        # Every meeting has someone besides the busiest firm, whose long list need not be read.
        *others, busiest = sorted(entered, key=len) or [self.tender[:0]]
        tenders = np.sort(np.concatenate([self.tender[:0], *others]))
        with_busiest = busiest.take(busiest.searchsorted(tenders), mode="clip") == tenders
        tenders = distinct(tenders[with_busiest | ~begins_a_run(tenders)])
        entrant = np.full((len(tenders), len(firms)), -1)
        for column, (firm, own) in enumerate(zip(firms, entered, strict=True)):
            if len(own):
                at = np.minimum(own.searchsorted(tenders), len(own) - 1)
                entrant[:, column] = np.where(own[at] == tenders, self.of_firm(firm)[at], -1)
        found = Meetings(tenders, entrant)
        return self._one_per_side(found) if self.has_joint_bids else found

    def _packed(self, firms: Sequence[int]) -> "Meetings":
        entrants = self.of_firms(firms)
        # By firm within a tender, so that the first columns are not the lowest prices.
        entrants = entrants[stable_order(self.tender[entrants])]
        entrants = entrants[~pd.Index(self.side[entrants]).duplicated()]
        entrants = entrants[pd.Index(self.tender[entrants]).duplicated(keep=False)]
        first = begins_a_run(self.tender[entrants])
        row = first.cumsum() - 1
        column = np.arange(len(entrants)) - np.flatnonzero(first)[row]
        entrant = np.full((first.sum(), column.max(initial=1) + 1), -1)
        entrant[row, column] = entrants
        return Meetings(self.tender[entrants[first]], entrant)

    def _one_per_side(self, meetings: "Meetings") -> "Meetings":
        side = np.where(meetings.present, self.side[meetings.entrant], -1)
        repeats = np.tril(side[:, :, None] == side[:, None, :], -1).any(axis=2)
        return Meetings(meetings.tenders, np.where(repeats, -1, meetings.entrant)).with_at_least(2)

    def separate(self, meetings: "Meetings") -> "Meetings":
        """The fullest meeting of each occasion, in order of time."""
        occasion = self.occasion[meetings.tenders]
        order = np.lexsort((-meetings.sizes, occasion))
        return meetings.take(order[begins_a_run(occasion[order])])


class Meetings:
    """`entrant` has a row per tender and a column per firm, with -1 where the firm was absent.

    For more than `MOST_COLUMNS` firms, each row holds just those that were there, from the left.
    """

    def __init__(self, tenders: np.ndarray, entrant: np.ndarray) -> None:
        self.tenders, self.entrant = tenders, entrant
        self.present = entrant >= 0
        self.sizes = self.present.sum(axis=1)

    def __len__(self) -> int:
        return len(self.tenders)

    def take(self, rows: np.ndarray | slice) -> "Meetings":
        return Meetings(self.tenders[rows], self.entrant[rows])

    def with_at_least(self, firms: int) -> "Meetings":
        enough = self.sizes >= firms
        return self if enough.all() else self.take(enough)

    def values(self, of_entrant: np.ndarray) -> np.ndarray:
        return np.where(self.present, of_entrant[self.entrant], np.nan)

    def distances(self, of_entrant: np.ndarray) -> np.ndarray:
        """Per meeting, between each two members' values; NaN on the diagonal."""
        values = self.values(of_entrant)
        apart = np.abs(values[:, :, None] - values[:, None, :])
        return np.where(np.eye(values.shape[1], dtype=bool), np.nan, apart)


def participation_of(market: Market, everyone: bool = False) -> Participation:
    """Of the valid bids, or with `everyone` also of the unpriced, late and disqualified ones."""
    tender, won = (_of_all_bids(market, name).to_numpy() for name in ("tender", "won"))
    counts = (
        _contesting(market, tender, won) if everyone else np.arange(len(won)) < len(market.bids)
    )
    names, bid, firm = _participants(market)
    spared = ~counts[bid] & everyone
    aside = pd.DataFrame({"firm": firm[spared], "bid": bid[spared]})
    aside = aside.assign(tender=tender[bid[spared]], won=won[bid[spared]])
    aside = aside.sort_values(["won", "bid"], ascending=[False, True])
    bid, firm = bid[counts[bid]], firm[counts[bid]]
    order = np.argsort(tender[bid] * len(tender) + bid, kind="stable")
    bid, firm = bid[order], firm[order]
    tender, side, won = tender[bid], bid, won[bid]
    if "members" in market.fields or (everyone and len(market.excluded)):
        entry = pd.factorize(tender * len(names) + firm)[0]
        side, won = _sides(bid, entry), np.bincount(entry, won)[entry] > 0
        first = np.unique(entry, return_index=True)[1]
        tender, firm, bid, side, won = (values[first] for values in (tender, firm, bid, side, won))
    by_firm = stable_order(firm)
    return Participation(
        names=names,
        tender=tender,
        firm=firm,
        bid=bid,
        side=side,
        won=won,
        tied=_tied_for_best(market)[bid],
        by_lot=market.tenders["n_at_floor"].to_numpy() >= 2,
        occasion=market.occasions,
        tender_start=tender.searchsorted(np.arange(len(market.tenders) + 1)),
        by_firm=by_firm,
        tender_by_firm=tender[by_firm],
        firm_start=firm[by_firm].searchsorted(np.arange(len(names) + 1)),
        aside=aside.drop_duplicates(["firm", "tender"]),
    )


def _of_all_bids(market: Market, column: str) -> pd.Series:
    return pd.concat([market.bids[column], market.excluded[column]], ignore_index=True)


def _tied_for_best(market: Market) -> np.ndarray:
    """Per bid, valid or excluded."""
    tender, tenders = market.bids["tender"].to_numpy(), market.tenders
    best = market.bids["price"].to_numpy() == tenders["lowest_price"].to_numpy()[tender]
    best |= market.bids["at_floor"].to_numpy()
    tied = (np.bincount(tender, best, len(tenders)) > 1) & tenders["award_stated"].to_numpy()
    return np.r_[best & tied[tender], np.zeros(len(market.excluded), bool)]


def _contesting(market: Market, tender: np.ndarray, won: np.ndarray) -> np.ndarray:
    """Not the bids of a tender that most bidders won: that is a list of approved suppliers."""
    unrelated = (market.tenders["problem"] == Exclusion.REUSED_ID).to_numpy(bool)
    winners = np.bincount(tender, won)
    contested = (winners < _FEWEST_APPROVED) | (winners <= np.bincount(tender) / 2)
    return contested[tender] & ~unrelated[tender]


def _participants(market: Market) -> tuple[pd.Index, np.ndarray, np.ndarray]:
    """The firms' names, and for each participation its bid and firm."""
    firm, members = _of_all_bids(market, "firm").to_numpy(), _of_all_bids(market, "members")
    members = members.dropna().str.split(MEMBER_SEPARATOR, regex=False).explode()
    members = members[members != ""].astype("str")
    names = market.firms.union(pd.Index(members.unique(), dtype="str"))
    alone = firm >= 0
    alone[members.index.to_numpy(int)] = False
    bid = np.concatenate([np.flatnonzero(alone), members.index.to_numpy(int)])
    firm = np.concatenate(
        [names.get_indexer(market.firms)[firm[alone]], names.get_indexer(members)]
    )
    return names, bid, firm


def _sides(bid: np.ndarray, entry: np.ndarray) -> np.ndarray:
    """Bids of one tender that share a firm are on one side."""
    from scipy.sparse.csgraph import connected_components

    if not len(bid):
        return bid
    first_bid = bid[np.unique(entry, return_index=True)[1]][entry]
    links = sparse.coo_array((np.ones(len(bid)), (bid, first_bid)), shape=(bid.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][bid]
