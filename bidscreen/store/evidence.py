"""What was known of a case's subject at one time: the grounds, the tenders and their bids."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from bidscreen.bids import firm_names
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.store import aliases, tables
from bidscreen.store.database import Connection, put
from bidscreen.store.datasets import Dataset
from bidscreen.store.replay import fetch

TENDER_COLUMNS = [name for name in tables.CASE_TENDERS.columns if name != "entry"]
BID_COLUMNS = [name for name in tables.CASE_BIDS.columns if name != "entry"]
_OF_FIRM = ["bidder_id", "bidder"]
_IN_WORDS = ("title", "grounds", "innocent", "firms", "buyers", "settings")


@dataclass(frozen=True)
class Subject:
    """A lead goes by its key, a tender by its id and lot, and a check by who made it and when."""

    kind: Literal["lead", "firm", "buyer", "tender", "check"]
    name: str
    lot: str = ""

    def __str__(self) -> str:
        return json.dumps([self.kind, self.name, self.lot])

    @classmethod
    def parsed(cls, text: str) -> "Subject":
        return cls(*json.loads(text))


@dataclass(frozen=True, eq=False)
class Evidence:
    """firms, buyers: those that it is about.
    settings: what it takes to repeat it.
    tenders: the strongest first. bids: each with the file, row and hash that it came from.
    """

    subject: Subject
    title: str
    grounds: Sequence[str]
    tenders: pd.DataFrame
    bids: pd.DataFrame
    innocent: Sequence[str] = ()
    firms: Sequence[str] = ()
    buyers: Sequence[str] = ()
    settings: Mapping[str, str] = field(default_factory=dict)


def bids_of(dataset: Dataset, tenders: pd.DataFrame) -> pd.DataFrame:
    """As they are stored now, with times on the dataset's own clock.

    `bidder` is the name that the firm goes by in the results, and `spelling` is the file's.
    """
    query = f"""
        SELECT {", ".join(f'"{name}"' for name in BID_COLUMNS)}, bidder_id FROM (
            SELECT * REPLACE (coalesce(
                timezone((SELECT time_zone FROM state), timezone('UTC', submitted_at)), submitted_at
            ) AS submitted_at)
            FROM bids SEMI JOIN wanted USING (tender_id, lot)
        ) LEFT JOIN (SELECT DISTINCT ON (batch, file) * FROM {tables.SOURCES}) USING (batch, file)
        ORDER BY tender_id, lot, price, bidder
    """
    with dataset.connect() as database:
        database.register("wanted", tenders[TENDER_KEY].astype("str"))
        bids = fetch(database, query).astype(dict.fromkeys(_OF_FIRM, "str"))
        firms = bids[_OF_FIRM].merge(_firms(database), "left")["firm"]
    return bids.assign(bidder=firms, spelling=bids["bidder"]).drop(columns="bidder_id")


def _firms(database: Connection) -> pd.DataFrame:
    pairs = fetch(database, "SELECT bidder_id, bidder, count(*) AS bids FROM bids GROUP BY ALL")
    pairs = pairs.astype(dict.fromkeys(_OF_FIRM, "str"))
    named, _ = firm_names.of_pairs(pairs)
    return pairs.assign(firm=named.map(aliases.read(database)).astype("str").fillna(named))


def clock(times: pd.Series) -> dict[str, str]:
    """A setting that names the zone of the bids' times, which are kept without one."""
    return {"Times of bids": f"In {times.dt.tz}"} if times.dt.tz else {}


def keep(database: Connection, entry: int, found: Evidence) -> None:
    words = json.dumps({name: getattr(found, name) for name in _IN_WORDS})
    put(database, "case_grounds", entry=entry, body=words)
    for table, rows in (
        ("case_tenders", found.tenders[TENDER_COLUMNS]),
        ("case_bids", found.bids[BID_COLUMNS]),
    ):
        database.register("kept", rows.assign(entry=entry))
        database.execute(f"INSERT INTO {table} BY NAME SELECT * FROM kept")


def kept(dataset: Dataset, entry: int, subject: Subject) -> Evidence:
    with dataset.connect() as database:
        ((words,),) = database.execute(
            "SELECT body FROM case_grounds WHERE entry = ?", [entry]
        ).fetchall()
        tenders, bids = (
            fetch(
                database,
                f"SELECT * EXCLUDE (entry) FROM {table} WHERE entry = {entry:d} ORDER BY rowid",
            )
            for table in ("case_tenders", "case_bids")
        )
    return Evidence(subject, tenders=tenders, bids=bids, **json.loads(words))


def parties(dataset: Dataset, entries: list[int]) -> tuple[set[str], set[str]]:
    """The firms and the buyers that this evidence is about."""
    with dataset.connect() as database:
        rows = database.execute(
            "SELECT body FROM case_grounds WHERE entry IN ?", [entries]
        ).fetchall()
    told = [json.loads(body) for (body,) in rows]
    firms, buyers = (
        {name for one in told for name in one.get(side, ())} for side in ("firms", "buyers")
    )
    return firms, buyers
