"""What the offers of a tender were found to share. Kept by tender id, so it outlives batches."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import combinations

import msgspec
import pandas as pd

from bidscreen import access
from bidscreen.bids.market import Market
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.documents import Comparison
from bidscreen.store.database import Connection, now
from bidscreen.store.datasets import Dataset
from bidscreen.text import wording
from bidscreen.text.languages import plain


@dataclass(frozen=True)
class Kept:
    tender_id: str
    lot: str
    compared_at: datetime
    author: str
    comparison: Comparison


def of_tender(dataset: Dataset, tender_id: str, lot: str) -> list[Kept]:
    """The latest first."""
    with dataset.connect() as database:
        return read(database, "tender_id = ? AND lot = ?", tender_id, lot)


def read(database: Connection, condition: str = "true", *values: str) -> list[Kept]:
    query = f"""
        SELECT tender_id, lot, compared_at, author, body FROM offer_comparisons
        WHERE {condition} ORDER BY compared_at DESC
    """
    rows = database.execute(query, values).fetchall()
    decode = msgspec.json.Decoder(Comparison).decode
    return [Kept(tender, lot, at, by, decode(body)) for tender, lot, at, by, body in rows]


def joined(dataset: Dataset, market: Market, merged: Mapping[str, str]) -> Market:
    """The market with its `offers`. They name the kinds of match, and no person."""
    with dataset.connect() as database:
        if not (stored := read(database)):
            return market
    names = {plain(spelling): firm for spelling, firm in merged.items()}
    numbers = market.numbers_of(
        pd.DataFrame([(k.tender_id, k.lot) for k in stored], None, TENDER_KEY)
    )
    rows = []
    for number, kept in zip(numbers, stored, strict=True):
        found = kept.comparison.renamed(names)
        shared, complete = found.shared, not (found.untested or found.question)
        firms = sorted({one.firm for one in found.files} - {""}) if number >= 0 else []
        for pair in combinations(firms, 2):
            said, telling = shared.get(frozenset(pair), ""), found.is_telling(frozenset(pair))
            known = (firm if firm in market.firms else None for firm in pair)
            rows.append((number, *known, said, telling, complete))
    if not rows:
        return market
    columns = ["tender", "firm_a", "firm_b", "shared", "telling", "complete"]
    digest = hashlib.sha256(repr(rows).encode()).hexdigest()[:8]
    offers = pd.DataFrame(rows, columns=columns).drop_duplicates()
    return replace(market, offers=offers, fingerprint=f"{market.fingerprint}+{digest}")


def without(fingerprint: str) -> str:
    """That of the market before it was `joined`."""
    return fingerprint.partition("+")[0]


def keep(dataset: Dataset, tender_id: str, lot: str, comparison: Comparison) -> None:
    """It replaces only those whose offers it has all compared again, so no match drops out."""
    access.require("decide")
    again = {(one.firm, one.sha256) for one in comparison.files}
    with dataset.connect() as database:
        for old in read(database, "tender_id = ? AND lot = ?", tender_id, lot):
            offers = {(one.firm, one.sha256) for one in old.comparison.files if one.firm}
            if {(firm, sha256) for firm, sha256 in offers if sha256} <= again:
                _delete(database, old)
        database.execute(
            "INSERT INTO offer_comparisons (tender_id, lot, compared_at, author, body) "
            "VALUES (?, ?, ?, ?, ?)",
            [tender_id, lot, now(), access.user().name, msgspec.json.encode(comparison).decode()],
        )
        database.execute("UPDATE state SET revision = uuid()")
    name = wording.tender_name(tender_id, lot)
    access.log("compared offers", f"{dataset.name}: {name}: {len(comparison.matches)} found")


def remove(dataset: Dataset, kept: Kept) -> None:
    access.require("decide")
    with dataset.connect() as database:
        _delete(database, kept)
        database.execute("UPDATE state SET revision = uuid()")
    name = wording.tender_name(kept.tender_id, kept.lot)
    access.log("decided", f"to remove a comparison of offers: {dataset.name}: {name}")


def _delete(database: Connection, kept: Kept) -> None:
    database.execute(
        "DELETE FROM offer_comparisons WHERE tender_id = ? AND lot = ? AND compared_at = ?",
        [kept.tender_id, kept.lot, kept.compared_at],
    )
