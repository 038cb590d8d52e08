"""Bids arranged for analysis: the valid ones in order, a row per tender, and what was left out."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen import exclusions
from bidscreen.schema import FIELDS, MEMBER_SEPARATOR, SIMULATED_FIRM

_OF_BID = ["tender", "bidder", "firm", "members", "price", "submitted_at"]


@dataclass(frozen=True, eq=False)
class Market:
    """What every analysis takes. Nothing in it depends on the order of the input rows.

    tenders: a row per (tender_id, lot), also those with no valid bid, sorted by both. Its
        position is the `tender` number used everywhere else. Beside the tender's fields:
        `currency`, `n_bids` (valid), `n_excluded`, `lowest_price`, `winner`, `winning_price`
        and `problem` (why none of its bids can be compared, if so).
    bids: the valid bids, sorted by tender, price and time: `tender`, `rank` (from 1), `bidder`,
        `firm` (position in `firms`; -1 if unnamed), `members`, `price`, `submitted_at`, `won`.
    excluded: the other bids, with `reason`, `file` and `row`.
    firms: the bidders' names, sorted.
    fields: the fields that hold any value.
    """

    tenders: pd.DataFrame
    bids: pd.DataFrame
    excluded: pd.DataFrame
    firms: pd.Index
    fields: frozenset[str]
    fingerprint: str

    @property
    def simulated(self) -> bool:
        """Told by the firms' names, so that it holds for a simulated file or table too."""
        return len(self.firms) > 0 and bool(
            self.firms[[0, -1]].str.startswith(SIMULATED_FIRM).all()
        )

    def lacks(self, *names: str) -> list[str]:
        """The labels of those fields that the data does not have."""
        return [FIELDS[name].label.lower() for name in names if name not in self.fields]

    def find(self, tender_id: str, lot: str = "") -> int | None:
        found = (self.tenders["tender_id"] == tender_id) & (self.tenders["lot"] == lot)
        return int(found.argmax()) if found.any() else None

    def bids_of(self, tender: int) -> pd.DataFrame:
        start, end = self.bids["tender"].searchsorted([tender, tender + 1])
        return self.bids.iloc[start:end]


def prepare(bids: pd.DataFrame, merges: Mapping[str, str] | None = None) -> Market:
    """Arrange a table from `schema.conform`. `merges` maps a spelling to its firm's name."""
    if merges:
        bids = _merge_spellings(bids, merges)
    firm, firms = pd.factorize(bids["bidder"], sort=True)
    bids = _in_order(bids.assign(tender=_number_tenders(bids), firm=firm))
    bids["reason"] = exclusions.find(bids)
    counts = bids["reason"].isna()
    valid = bids.loc[counts, _OF_BID].reset_index(drop=True)
    valid.insert(1, "rank", valid.groupby("tender").cumcount() + 1)
    valid["won"] = _awards(bids)[counts.to_numpy()]
    excluded = bids.loc[~counts, [*_OF_BID, "reason", "file", "row"]].reset_index(drop=True)
    excluded["reason"] = excluded["reason"].astype("str")
    fields = frozenset(name for name in FIELDS if bids[name].notna().any())
    return Market(
        tenders=_describe_tenders(bids, valid, excluded),
        bids=valid,
        excluded=excluded,
        firms=firms,
        fields=fields | {"date"} if "deadline" in fields else fields,
        fingerprint=_fingerprint(bids, fields),
    )


def _merge_spellings(bids: pd.DataFrame, merges: Mapping[str, str]) -> pd.DataFrame:
    joint = {
        members: MEMBER_SEPARATOR.join(merges.get(m, m) for m in members.split(MEMBER_SEPARATOR))
        for members in bids["members"].dropna().unique()
    }
    return bids.assign(
        bidder=bids["bidder"].map(merges).fillna(bids["bidder"]).astype("str"),
        members=bids["members"].map(joint).astype("str"),
    )


def _number_tenders(bids: pd.DataFrame) -> np.ndarray:
    tender_id, _ = pd.factorize(bids["tender_id"], sort=True)
    lot, lots = pd.factorize(bids["lot"], sort=True)
    return pd.factorize(tender_id * len(lots) + lot, sort=True)[0]


def _in_order(bids: pd.DataFrame) -> pd.DataFrame:
    """Of equal prices the earlier comes first, as it does in an award."""
    sent = bids["submitted_at"].array.view("i8")
    sent = np.where(bids["submitted_at"].isna(), np.iinfo("i8").max, sent)
    lost = ~bids["won"].fillna(False).to_numpy(bool)
    order = np.lexsort((lost, bids["firm"], sent, bids["price"], bids["tender"]))
    return bids.take(order).reset_index(drop=True)


def _awards(bids: pd.DataFrame) -> np.ndarray:
    """The stated award, or the lowest valid price in a tender that states none."""
    tender = bids["tender"]
    stated = bids["won"].fillna(False).astype(bool)
    by_variant = stated & bids["reason"].isin([exclusions.VARIANT, exclusions.REPEATED])
    if by_variant.any():
        firm_in_tender = tender * (bids["firm"].max() + 2) + bids["firm"] + 1
        stated |= firm_in_tender.isin(firm_in_tender[by_variant])
    counts = bids["reason"].isna()
    lowest = counts & (counts.groupby(tender).cumsum() == 1)
    # A stated "no" holds too: the lowest bid of a cancelled tender won nothing.
    by_price = lowest & bids["won"].isna() & ~stated.groupby(tender).transform("any")
    return (stated | by_price).to_numpy()


def _describe_tenders(
    bids: pd.DataFrame, valid: pd.DataFrame, excluded: pd.DataFrame
) -> pd.DataFrame:
    tender = bids["tender"]
    tenders = bids.loc[tender.diff() != 0, ["tender_id", "lot"]].reset_index(drop=True)
    for name in ("buyer", "region", "category", "procedure"):
        tenders[name] = _first_in_alphabet(bids[name], tender)
    currency = bids["currency"].where(bids["reason"].isna())
    tenders["currency"] = _first_in_alphabet(currency, tender)
    in_tender = bids.groupby("tender")
    tenders["deadline"] = in_tender["deadline"].max()
    closing_day = tenders["deadline"].dt.tz_localize(None).dt.normalize()
    tenders["date"] = in_tender["date"].min().fillna(closing_day)
    reserve = bids["reserve_price"].where(bids["reserve_price"] > 0).groupby(tender)
    # Rows that disagree on the reserve price leave it unknown.
    tenders["reserve_price"] = reserve.max().where(reserve.max() <= reserve.min() * 1.001)
    tenders["collusive"] = in_tender["collusive"].max()
    tenders["n_bids"] = np.bincount(valid["tender"], minlength=len(tenders))
    tenders["n_excluded"] = np.bincount(excluded["tender"], minlength=len(tenders))
    tenders["lowest_price"] = valid.groupby("tender")["price"].min()
    winners = valid[valid["won"]].drop_duplicates("tender").set_index("tender")
    tenders["winner"] = winners["bidder"]
    tenders["winning_price"] = winners["price"]
    spoilt = excluded[excluded["reason"].isin(exclusions.OF_WHOLE_TENDER)]
    tenders["problem"] = spoilt.drop_duplicates("tender").set_index("tender")["reason"]
    return tenders


def _first_in_alphabet(values: pd.Series, tender: pd.Series) -> pd.Series:
    codes, names = pd.factorize(values, sort=True)
    first = pd.Series(np.where(codes < 0, len(names), codes)).groupby(tender).min()
    return pd.Series(names, dtype="str").reindex(first.to_numpy()).reset_index(drop=True)


def _fingerprint(bids: pd.DataFrame, fields: frozenset[str]) -> str:
    present = [name for name in FIELDS if name in fields]
    rows = np.sort(pd.util.hash_pandas_object(bids[present], index=False).to_numpy())
    layout = f"{present} {bids['deadline'].dtype}".encode()
    return hashlib.sha256(layout + rows.tobytes()).hexdigest()[:16]
