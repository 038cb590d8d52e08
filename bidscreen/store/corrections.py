"""What a batch does to the stored bids of known tenders: one plan, shown and then carried out."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from bidscreen.bids import bills
from bidscreen.bids.schema import KEPT, ORIGIN, TENDER_KEY
from bidscreen.text import wording

ADDED, FILLED, CHANGED = "new bid", "fills a blank", "changes a value"
ERASED, ABSENT = "erases a value", "not in the batch"

Choice = Literal["add", "correct", "replace"]
# The kinds of difference that each choice puts in force.
MAKES: dict[Choice, tuple[str, ...]] = {
    "add": (ADDED, FILLED),
    "correct": (ADDED, FILLED, CHANGED),
    "replace": (ADDED, FILLED, CHANGED, ERASED, ABSENT),
}
_EFFECTS = {
    ADDED: ("adds", "bid"),
    FILLED: ("fills", "blank"),
    CHANGED: ("changes", "value"),
    ERASED: ("erases", "value"),
    ABSENT: ("removes", "bid"),
}


@dataclass(frozen=True, eq=False)
class Plan:
    """`differences` and `result` both follow from the same three lists, and from nothing else.

    offered: the batch's version of stored bids, under their index.
    values: a row per value that differs, with its `bid` in that index, `field` and `change`.
    added, absent: the bids that only the batch has, and that only the store has.
    """

    stored: pd.DataFrame
    offered: pd.DataFrame
    values: pd.DataFrame
    added: pd.DataFrame
    absent: pd.DataFrame

    def under(self, choice: Choice) -> "Plan":
        kinds = MAKES[choice]
        absent = self.absent if ABSENT in kinds else self.absent.iloc[:0]
        return replace(self, values=self.values[self.values["change"].isin(kinds)], absent=absent)

    @property
    def empty(self) -> bool:
        return self.values.empty and self.added.empty and self.absent.empty

    @property
    def bids_changed(self) -> int:
        return self.values["bid"].nunique()

    @cached_property
    def differences(self) -> pd.DataFrame:
        listed = []
        for name, rows in self.values.groupby("field", sort=False):
            old, new = (side[name].loc[rows["bid"]] for side in (self.stored, self.offered))
            if name == "bill":
                old, new = bills.unlike(old, new), bills.unlike(new, old)
            bids = self.stored[[*TENDER_KEY, "bidder"]].loc[rows["bid"]]
            listed.append(_listed(bids, rows["change"].to_numpy(), str(name), old, new))
        listed.append(_listed(self.added, ADDED, "price", None, self.added["price"]))
        listed.append(_listed(self.absent, ABSENT, "price", self.absent["price"], None))
        order = [*TENDER_KEY, "bidder", "field", "change", "stored", "new"]
        return pd.concat(listed).sort_values(order, ignore_index=True)

    def result(self) -> pd.DataFrame:
        """What takes the place of `stored`. A bid is traced to the row that gave its price."""
        bids = self.stored.copy()
        for name, rows in self.values.groupby("field", sort=False):
            for column in [name, *ORIGIN, "batch"] if name == "price" else [name]:
                bids.loc[rows["bid"], column] = self.offered[column].loc[rows["bid"]]
        return pd.concat([bids.drop(index=self.absent.index), self.added], ignore_index=True)


def compare(stored: pd.DataFrame, incoming: pd.DataFrame, fields: Collection[str]) -> Plan:
    """Every difference in the `fields` that the batch has.

    A batch without prices only describes stored bids: it adds, erases and removes nothing.
    """
    priced = "price" in fields
    old_rows, new_rows = _pair(stored, incoming, by_bid_id=not priced)
    before = stored.take(old_rows)
    offered = incoming.take(new_rows).set_axis(before.index)
    values = [_differing(before[name], offered[name]) for name in KEPT if name in fields]
    added, absent = incoming.drop(index=new_rows), stored.drop(index=old_rows)
    plan = Plan(stored, offered, pd.concat(values, ignore_index=True), added, absent)
    return plan if priced else replace(plan.under("correct"), added=added.iloc[:0])


def _differing(old: pd.Series, new: pd.Series) -> pd.DataFrame:
    if old.dtype.kind == "f":
        # A spreadsheet keeps 15 digits.
        same = np.isclose(old, new, rtol=1e-14, atol=0, equal_nan=True)
    else:
        same = ((old == new).fillna(False) | old.isna() & new.isna()).to_numpy(bool)
    if old.name == "cancelled":
        # A blank says “no” as well.
        same = same | (old.eq(False).fillna(False) & new.isna()).to_numpy(bool)
    old, new = old[~same], new[~same]
    change = np.select([old.isna(), new.isna()], [FILLED, ERASED], CHANGED)
    return pd.DataFrame({"bid": old.index, "field": old.name, "change": change})


def _listed(
    bids: pd.DataFrame, change: object, field: str, stored: pd.Series | None, new: pd.Series | None
) -> pd.DataFrame:
    listed = bids[[*TENDER_KEY, "bidder"]]
    return listed.assign(change=change, field=KEPT[field].label, stored=stored, new=new).astype(
        "str"
    )


def effects_in_words(differences: pd.DataFrame) -> str:
    """Such as “changes 1 value and removes 2 bids”."""
    counts = differences["change"].value_counts()
    return wording.listing(
        f"{verb} {wording.count(counts[kind], noun)}"
        for kind, (verb, noun) in _EFFECTS.items()
        if kind in counts
    )


def _pair(
    stored: pd.DataFrame, incoming: pd.DataFrame, by_bid_id: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Which bid of the batch is which stored bid, as positions. The strictest keys come first."""
    both = pd.concat([stored, incoming], ignore_index=True)
    is_new = np.arange(len(both)) >= len(stored)
    both = both.assign(price=both["price"].round(4), firm=both["bidder"].str.lower())
    names = [*KEPT, "firm", "bid_id"]
    codes = {name: pd.factorize(both[name], sort=True)[0] for name in names}
    named, priced, registered, numbered = (
        codes[name] >= 0 for name in ("bidder", "price", "bidder_id", "bid_id")
    )
    everyone = np.ones(len(both), dtype=bool)
    rounds = [
        (["bid_id"], numbered & by_bid_id),
        (list(KEPT), everyone),
        (["bidder_id", "price"], registered),
        (["bidder", "price", "submitted_at"], everyone),
        (["bidder", "price", "status"], everyone),
        (["bidder", "price"], everyone),
        (["firm", "price"], named),
        (["price"], priced & (is_new | ~named)),
        (["price"], priced & (~is_new | ~named)),
        (["bidder_id"], registered),
        (["firm"], named),
        (["price"], priced & _in_repeated_tender(codes, is_new)),
    ]
    free = np.lexsort((codes["submitted_at"], codes["price"]))
    pairs = []
    for key, eligible in rounds:
        rows = free[eligible[free]]
        pairs.append(rows[_paired_by([codes[n][rows] for n in [*TENDER_KEY, *key]], is_new[rows])])
        free = free[~np.isin(free, pairs[-1])]
    old_rows, new_rows = np.concatenate(pairs).T
    return old_rows, new_rows - len(stored)


def _in_repeated_tender(codes: dict[str, np.ndarray], is_new: np.ndarray) -> np.ndarray:
    """Where the batch repeats several prices of a tender, another name is a corrected spelling.
    Elsewhere it is a further firm that happens to bid the same."""
    tender = [codes[name] for name in TENDER_KEY]
    sides = pd.Series(is_new).groupby([*tender, codes["price"]]).transform("nunique")
    repeated = pd.Series(codes["price"]).where((sides > 1) & (codes["price"] >= 0))
    return (repeated.groupby(tender).transform("nunique") > 1).to_numpy()


def _paired_by(key: list[np.ndarray], is_new: np.ndarray) -> np.ndarray:
    """Rows of an old and a new position. Of the bids with one key, each side's first go together,
    then its second, so that two equal bids stay two."""
    group = np.zeros(len(is_new), dtype=np.int64)
    for codes in key:
        group = pd.factorize(group * (codes.max(initial=0) + 2) + codes)[0]
    nth = pd.Series(group).groupby(group * 2 + is_new).cumcount().to_numpy()
    place = group * len(group) + nth
    old, new = np.flatnonzero(~is_new), np.flatnonzero(is_new)
    _, of_old, of_new = np.intersect1d(place[old], place[new], True, return_indices=True)
    return np.column_stack([old[of_old], new[of_new]])
