"""Bids in one table, and their times or their tenders' details in another."""

import pandas as pd

from bidscreen.bids import schema
from bidscreen.bids.rejections import Rejection
from bidscreen.errors import InputError
from bidscreen.intake.options import LABELS
from bidscreen.intake.remarks import Remarks
from bidscreen.intake.values import times
from bidscreen.text import wording

_OF_BID = ("submitted_at", "status", "won", "members", *schema.SENDER)
_ABOUT_FIELDS = ["reserve_vat_included", times.LOCAL_DEADLINE]


def join(
    bids: pd.DataFrame, details: pd.DataFrame, remarks: Remarks
) -> tuple[pd.DataFrame, pd.Series]:
    """Fill the bids' blanks from `details`. Also returns which bids had a row there."""
    key = _key(bids, details, remarks.table.name)
    fields = [name for name in schema.FIELDS if name in details and name not in [*key, "lot"]]
    fields += details.columns.intersection(_ABOUT_FIELDS).tolist()
    bid_keys, detail_keys = _numbered(bids, details, key)
    details = details.assign(match=detail_keys)
    by_key = wording.listing(LABELS[name].lower() for name in key)
    unmatched = (detail_keys < 0) | ~detail_keys.isin(bid_keys)
    if unmatched.all():
        raise InputError(
            f"No row of {remarks.table.name} matches a bid by {by_key}.",
            "Check that both spell them alike. If the file holds bids of its own, name their "
            "column.",
            "--map price=COLUMN",
        )
    tenders = bids["tender_id"].groupby(bid_keys)
    if "tender_id" not in key and (tenders.nunique()[detail_keys[~unmatched]] > 1).any():
        raise InputError(
            f"The same bid id stands in several tenders, so {remarks.table.name} needs a column "
            "for the tender as well."
        )
    details = remarks.without(details, unmatched, Rejection.UNMATCHED, by_key)
    details = details.assign(**{n: _all_of(details, n) for n in schema.SENDER if n in fields})
    distinct = details.drop_duplicates(["match", *fields])
    conflicting = details["match"].isin(distinct["match"][distinct["match"].duplicated()])
    details = remarks.without(details, conflicting, Rejection.CONTRADICTED, by_key)
    found = details.drop_duplicates("match").set_index("match").reindex(bid_keys)
    found.index = bids.index
    matched = found["row"].notna()
    remarks.notes.append(
        f"Joined by {by_key} to {matched.sum():,} of {wording.count(len(bids), 'bid')}."
    )
    filled = {name: _with_blanks_filled(bids, found, name, remarks) for name in fields}
    return bids.assign(**filled), matched


def _all_of(details: pd.DataFrame, name: str) -> pd.Series:
    """A portal's log can have several addresses or accounts for one bid."""
    known = details[["match", name]].dropna().drop_duplicates().set_index("match")[name]
    several = known.index.duplicated(keep=False)
    joined = known[several].sort_values().groupby(level=0).agg(schema.MEMBER_SEPARATOR.join)
    return details["match"].map(pd.concat([known[~several], joined])).astype("str")


def _key(bids: pd.DataFrame, details: pd.DataFrame, file: str) -> list[str]:
    shared = [
        name
        for name in ("tender_id", "lot", "bid_id", "bidder")
        if all(name in side and (side[name].fillna("") != "").any() for side in (bids, details))
    ]
    # Of stored bids, only those of some batches may have an id.
    either = {"tender_id", "bidder", "bid_id"} <= set(shared)
    if either and bids["bid_id"].count() < bids["bidder"].count():
        shared.remove("bid_id")
    key = [name for name in shared if name != "bidder" or "bid_id" not in shared]
    of_bids = [LABELS[name].lower() for name in (*_OF_BID, "bidder") if name in details]
    if not {"tender_id", "bid_id"} & set(key):
        raise InputError(
            f"{file} shares no tender or bid id with the bids, so cannot be joined.",
            "If their own file has such ids, import the two together.",
        )
    if of_bids and not {"bidder", "bid_id"} & set(key):
        raise InputError(
            f"{file} gives the {wording.listing(of_bids)} of single bids, so both sides need a "
            "column for the bidder or the bid id.",
            "Name it.",
            "--map bidder=COLUMN",
        )
    return key


def _numbered(
    bids: pd.DataFrame, details: pd.DataFrame, key: list[str]
) -> tuple[pd.Series, pd.Series]:
    """The same number for the same key on both sides, and -1 where a part of it is missing."""
    both = pd.concat([bids[key], details[key]], ignore_index=True)
    if "bidder" in key:
        both["bidder"] = both["bidder"].str.lower()
    numbers = both.groupby(key, sort=False).ngroup().fillna(-1).astype("int64")
    return numbers[: len(bids)].set_axis(bids.index), numbers[len(bids) :].set_axis(details.index)


def _with_blanks_filled(
    bids: pd.DataFrame, found: pd.DataFrame, name: str, remarks: Remarks
) -> pd.Series:
    if name not in bids or bids[name].isna().all():
        return found[name]
    differs = (bids[name] != found[name]) & bids[name].notna() & found[name].notna()
    if differs.any() and name in LABELS:
        remarks.notes.append(
            f"{LABELS[name]}: differs from the value beside {wording.count(differs.sum(), 'bid')}, "
            f"first in {remarks.table.place(found['row'][differs].iloc[0])}. They keep their own."
        )
    return bids[name].fillna(found[name])


def once_each(bids: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """Exports for periods that overlap hold some bids twice. Each may fill the other's blanks.

    Also returns which bids are in an earlier file."""
    key = [name for name in (*schema.TENDER_KEY, "bidder", "price") if name in bids]
    shared = bids[bids["file"].groupby(bids["tender_id"]).transform("nunique") > 1]
    shared = shared.sort_values([*key, *bids.columns.intersection(_OF_BID)], kind="stable")
    nth = shared.groupby([*key, "file"], dropna=False).cumcount()
    bid = shared.groupby([*key, nth], dropna=False).ngroup().sort_index()
    shared, fields = shared.sort_index(), bids.columns.intersection(list(schema.KEPT))
    _refuse_contradictions(shared, bid)
    bids.loc[shared.index, fields] = shared[fields].groupby(bid).bfill()
    return bids, bid.duplicated().reindex(bids.index, fill_value=False)


def _refuse_contradictions(bids: pd.DataFrame, bid: pd.Series) -> None:
    """Keeping both versions would let a bid count that was corrected or withdrawn since."""
    fields = bids.columns.intersection(list(schema.KEPT))
    conflicting = bids[fields].groupby(bid).transform("nunique") > 1
    if "bidder" in bids:
        # A later file may add a variant, but some file must hold all of a firm's prices.
        firm = [bids[name] for name in (*schema.TENDER_KEY, "bidder")]
        most = bid.groupby([*firm, bids["file"]]).transform("size").groupby(firm).transform("max")
        conflicting["price"] |= bid.groupby(firm).transform("nunique") > most
    if conflicting.any(axis=None):
        name = conflicting.any().idxmax()
        last = bids[conflicting[name]].iloc[-1]
        raise InputError(
            f"Row {last['row']} of {last['file']} differs from an earlier file in the "
            f"{LABELS.get(name, 'pay items').lower()} of a bid in “{last['tender_id']}”.",
            "Import the files one after the other, to see the differences and choose.",
        )
