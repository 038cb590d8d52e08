"""Which tenders the user is looking at. Scores always come from the whole dataset."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from bidscreen.bids import grouping
from bidscreen.bids.market import Market
from bidscreen.bids.schema import FIELDS, MEMBER_SEPARATOR
from bidscreen.errors import InputError
from bidscreen.text.wording import listing

BY_VALUE = ("region", "category", "procedure", "parent_buyer", "buyer")


@dataclass(frozen=True)
class Filters:
    start: date | None = None
    end: date | None = None
    region: tuple[str, ...] = ()
    category: tuple[str, ...] = ()
    procedure: tuple[str, ...] = ()
    buyer: tuple[str, ...] = ()
    firm: tuple[str, ...] = ()
    parent_buyer: tuple[str, ...] = ()
    place: tuple[str, ...] = ()

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """From plain values: days as dates or ISO text, and one name or several."""
        chosen: dict[str, Any] = {}
        for name, value in given.items():
            if name in ("start", "end"):
                chosen[name] = as_day(value)
            elif name in (*BY_VALUE, "firm"):
                chosen[name] = tuple(map(str, value if is_list_like(value) else [value]))
            else:
                known = listing(("start", "end", *BY_VALUE, "firm"), "or")
                raise InputError(f"There is no filter “{name}”.", f"Use {known}.")
        return cls(**chosen)

    def select(self, market: Market, places: pd.Series | None = None) -> np.ndarray:
        """True for each row of `market.tenders` that passes. `places` names their places."""
        tenders = market.tenders
        passes = np.ones(len(tenders), dtype=bool)
        if self.start:
            passes &= (tenders["date"] >= pd.Timestamp(self.start)).to_numpy()
        if self.end:
            passes &= (tenders["date"].dt.normalize() <= pd.Timestamp(self.end)).to_numpy()
        for name in BY_VALUE:
            if chosen := getattr(self, name):
                passes &= tenders[name].isin(chosen).to_numpy()
        if self.firm:
            passes &= entered(market, self.firm)
        if self.place:
            assert places is not None
            passes &= tenders.index.isin(places.index[places.isin(self.place)])
        return passes

    def describe(self) -> list[str]:
        """Each active filter in words."""
        period = [f"{word} {day}" for word, day in (("from", self.start), ("to", self.end)) if day]
        labels = {name: FIELDS[name].label.lower() for name in BY_VALUE}
        labels |= {"firm": "firm", "place": "place"}
        return period + [
            f"{label} {' or '.join(chosen)}"
            for name, label in labels.items()
            if (chosen := getattr(self, name))
        ]


def as_day(value: object) -> date:
    try:
        return datetime.fromisoformat(str(value)).date()
    except ValueError:
        raise InputError(f"“{value}” is no day.", "Write it as 2024-12-31.") from None


def names_in(market: Market, field: str) -> pd.Index:
    """All that the filter of this name can take, the busiest first."""
    if field != "firm":
        return market.tenders[field].value_counts().index.astype("str")
    bids = pd.concat(one[["firm", "members"]] for one in (market.bids, market.excluded))
    own = pd.Series(
        np.bincount(bids["firm"] + 1, minlength=len(market.firms) + 1)[1:], market.firms
    )
    members = members_of(bids)
    counts = own.add(members[members != ""].value_counts(), fill_value=0)
    return counts.sort_values(ascending=False, kind="stable").index.astype("str")


def entered(market: Market, firms: Collection[str]) -> np.ndarray:
    """True for each tender in which one of these firms took part, whether or not its bid counts."""
    return _with_bid(market, market.bids, firms) | _with_bid(market, market.excluded, firms)


def made_by(market: Market, bids: pd.DataFrame, firms: Collection[str]) -> np.ndarray:
    """True for each of `bids` that one of these firms made, alone or jointly."""
    members = members_of(bids)
    made = np.isin(bids["firm"], market.firms.get_indexer(list(firms))) & (bids["firm"] >= 0)
    return made.to_numpy() | bids.index.isin(members.index[members.isin(firms)])


def members_of(bids: pd.DataFrame) -> pd.Series:
    """A row for each firm of each joint bid, under the bid's index."""
    return bids["members"].dropna().str.split(MEMBER_SEPARATOR, regex=False).explode()


def _with_bid(market: Market, bids: pd.DataFrame, firms: Collection[str]) -> np.ndarray:
    made = made_by(market, bids, firms)
    return grouping.count(bids["tender"].to_numpy()[made], len(market.tenders)) > 0
