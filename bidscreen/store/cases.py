"""Cases, with the evidence that they keep: the grounds, the tenders and their bids at one time.

A case is a history to which entries are only ever added, and is read off that.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from datetime import datetime
from itertools import groupby
from typing import Literal

import msgspec
import pandas as pd

from bidscreen import access
from bidscreen.bids import firm_names
from bidscreen.bids.market import Market
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.errors import InputError
from bidscreen.store import clocks, contents, settings, tables
from bidscreen.store.database import Connection, checked_name, now, put
from bidscreen.store.datasets import Dataset
from bidscreen.store.replay import fetch, read_bids
from bidscreen.store.reviews import STATUSES
from bidscreen.text.exhibits import Exhibit, Tally

TENDER_COLUMNS = [name for name in tables.CASE_TENDERS.columns if name != "entry"]
BID_COLUMNS = [name for name in tables.CASE_BIDS.columns if name != "entry"]
_OF_FIRM = ["bidder_id", "bidder"]
_NOT_IN_WORDS = ("subject", "tenders", "bids")
Event = Literal[
    "title", "owner", "status", "note", "answer", "explained", "added", "removed",
    "basis", "damages",
]  # fmt: skip
_NOT_KEPT = (
    "An earlier version kept this evidence. It did not keep the estimates, the other fields of the "
    "bids, which bids counted, the kinds of sign, or the tenders behind each count."
)
_CLOSED = "cleared"
_LOGGED: dict[Event, str] = {
    "status": "decided",
    "answer": "answered a check",
    "removed": "took out of a case",
}


@dataclass(frozen=True)
class Subject:
    """A lead goes by its key, a tender by its id and lot, and a check by who made it and when.

    A group of the search and a test of named firms go by their firms.
    """

    kind: Literal["lead", "group", "test", "firm", "buyer", "tender", "check"]
    name: str
    lot: str = ""

    def __str__(self) -> str:
        return json.dumps([self.kind, self.name, self.lot])

    @classmethod
    def parsed(cls, text: str) -> "Subject":
        return cls(*json.loads(text))


@dataclass(frozen=True, eq=False)
class CaseEvidence:
    """tenders: the strongest first. bids: each with the file, row and hash that it came from.
    firms, buyers: those that it is about. `winners` took awards, and are not suspected.
    settings: what it takes to repeat it.
    verdict: how strong it is. notes: what was assumed, and what speaks for the firms.
    signs: the kind of each, by its name.
    tallies: by ground, with a value for each of `tenders`.
    whole: false for evidence of formats 1 to 3, which lacks all from `verdict` on.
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
    verdict: str = ""
    notes: Sequence[str] = ()
    winners: Sequence[str] = ()
    signs: Mapping[str, str] = field(default_factory=dict)
    tallies: Mapping[str, Tally] = field(default_factory=dict)
    exhibits: Sequence[Exhibit] = ()
    whole: bool = True

    @property
    def named(self) -> Sequence[str]:
        """The firms of a tender or a check are only its bidders."""
        return () if self.subject.kind in ("tender", "check") else self.firms

    @property
    def suspected(self) -> Sequence[str]:
        """Not firms that were tested and showed nothing."""
        return () if self.subject.kind in ("group", "test") and not self.signs else self.named

    @property
    def lacks(self) -> str:
        more = (
            "" if self.settings else " Nor did it keep the date, buyer, winner, hash or settings."
        )
        return "" if self.whole else _NOT_KEPT + more


def traced_bids(dataset: Dataset, tenders: pd.DataFrame) -> pd.DataFrame:
    """The bids of these tenders as they are stored now, each with its `sha256` and its `firm`."""
    with dataset.connect() as database:
        database.register("wanted", tenders[TENDER_KEY].astype("str"))
        bids = read_bids(database, "bids SEMI JOIN wanted USING (tender_id, lot)")
        pairs = fetch(database, "SELECT bidder_id, bidder, count(*) AS bids FROM bids GROUP BY ALL")
        files = contents.sources(dataset).drop_duplicates(["batch", "file"])
        return with_firms(bids.merge(files, "left"), pairs, settings.read_merges(database))


def with_firms(bids: pd.DataFrame, pairs: pd.DataFrame, merges: Mapping[str, str]) -> pd.DataFrame:
    """`firm` is the name in the results. `pairs` count the market's bids by id and spelling."""
    pairs = pairs.astype(dict.fromkeys(_OF_FIRM, "str"))
    named, alone = firm_names.of_pairs(pairs)
    firms = pairs[_OF_FIRM].assign(firm=named.map(merges).astype("str").fillna(named))
    members = bids["members"].astype("category")
    for names in (alone, merges):
        members = pd.Series(firm_names.renamed_members(members, names), bids.index)
    return bids.assign(members=members.astype("str")).merge(firms, "left")


def as_kept(bids: pd.DataFrame, market: Market) -> pd.DataFrame:
    """Traced bids under their firms' names, on the local clock, and with why any is `left_out`."""
    same = [*TENDER_KEY, "file", "row", "bidder", "price"]
    excluded = market.excluded.join(market.tenders[TENDER_KEY], on="tender")
    excluded = excluded.assign(price=excluded["amount"], left_out=excluded["reason"])
    return (
        clocks.without_zone(bids.assign(bidder=bids["firm"]), None)
        .merge(excluded[[*same, "left_out"]].drop_duplicates(same), "left")
        .sort_values([*TENDER_KEY, "price", "bidder"], ignore_index=True)[BID_COLUMNS]
    )


def zone_setting(times: pd.Series) -> dict[str, str]:
    """A setting that names the zone of the bids' times, which are kept without one."""
    return {"Times of bids": f"In {times.dt.tz}"} if times.dt.tz else {}


def _put_evidence(database: Connection, entry: int, found: CaseEvidence) -> None:
    told = {name: one for name, one in vars(found).items() if name not in _NOT_IN_WORDS}
    words = json.dumps(told, default=lambda one: vars(one) if is_dataclass(one) else one.tolist())
    put(database, "case_grounds", entry=entry, body=words)
    for table, rows in (
        ("case_tenders", found.tenders[TENDER_COLUMNS]),
        ("case_bids", found.bids[BID_COLUMNS]),
    ):
        database.register("kept", rows.assign(entry=entry))
        database.execute(f"INSERT INTO {table} BY NAME SELECT * FROM kept")


def kept_evidence(dataset: Dataset, entry: int, subject: Subject) -> CaseEvidence:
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
    told = {"whole": False, "tallies": {}, "exhibits": []} | json.loads(words)
    told["tallies"] = {ground: Tally(**one) for ground, one in told["tallies"].items()}
    told["exhibits"] = msgspec.convert(told["exhibits"], list[Exhibit])
    return CaseEvidence(subject, tenders=tenders, bids=bids, **told)


@dataclass(frozen=True)
class HistoryEntry:
    """`about` is the innocent explanation that was looked into, the subject added or removed, or
    the worksheet's assumptions as JSON.

    `id` counts all entries of the dataset, and is also that of the evidence kept with one.
    """

    id: int
    case_number: int
    made_at: datetime
    author: str
    event: Event
    about: str
    text: str

    @property
    def words(self) -> str:
        return {
            "title": f"Titled “{self.text}”",
            "owner": f"Owner: {self.text or 'nobody'}",
            "status": f"Status: {self.text}",
            "note": self.text,
            "answer": f"Answer to the sender: {self.text}",
            "explained": f"On “{self.about}”: {self.text}",
            "added": f"Kept the evidence on {self.text}",
            "removed": f"Took out {self.text}",
            "basis": f"Legal basis: {self.text or 'none'}",
            "damages": self.text,
        }[self.event]


@dataclass(frozen=True)
class Case:
    number: int
    history: tuple[HistoryEntry, ...]

    def latest(self, event: Event) -> str:
        return next((one.text for one in reversed(self.history) if one.event == event), "")

    @property
    def title(self) -> str:
        return self.latest("title")

    @property
    def owner(self) -> str:
        return self.latest("owner")

    @property
    def status(self) -> str:
        return self.latest("status") or STATUSES[0]

    @property
    def is_open(self) -> bool:
        return self.status != _CLOSED

    @property
    def held(self) -> dict[Subject, HistoryEntry]:
        """What it holds, each with the entry that last kept its evidence."""
        last = {
            Subject.parsed(one.about): one
            for one in self.history
            if one.event in ("added", "removed")
        }
        return {subject: one for subject, one in last.items() if one.event == "added"}

    @property
    def sent_check(self) -> HistoryEntry | None:
        """The check that opened it, whose sender waits for an answer."""
        first = next((one for one in self.history if one.event == "added"), None)
        return first if first and Subject.parsed(first.about).kind == "check" else None

    @property
    def explained(self) -> dict[str, str]:
        """All that was done about each innocent explanation."""
        done: dict[str, str] = {}
        for one in (one for one in self.history if one.event == "explained"):
            done[one.about] = f"{done.get(one.about, '')} {one.text}".strip()
        return done


def list_all(dataset: Dataset) -> list[Case]:
    """The newest first."""
    columns = ", ".join(column.name for column in fields(HistoryEntry))
    query = f"SELECT {columns} FROM case_log ORDER BY case_number DESC, id"
    with dataset.connect() as database:
        entries = [HistoryEntry(*row) for row in database.execute(query).fetchall()]
    return [Case(n, tuple(own)) for n, own in groupby(entries, lambda one: one.case_number)]


def get(dataset: Dataset, number: int) -> Case:
    for case in list_all(dataset):
        if case.number == number:
            return case
    raise InputError(f"“{dataset.name}” has no case {number}.")


def begin(dataset: Dataset, title: str, first: CaseEvidence, owner: str) -> int:
    with dataset.connect() as database:
        ((number,),) = database.sql(
            "SELECT coalesce(max(case_number), 0) + 1 FROM case_log"
        ).fetchall()
        _append(database, number, "title", checked_name(title, "case"))
        if owner:
            _append(database, number, "owner", owner)
        _keep(database, number, first)
    access.log("opened a case", f"{dataset.name}: case {number}")
    return number


def add(dataset: Dataset, number: int, found: CaseEvidence) -> None:
    """Evidence that was kept on the same subject before stays in the history."""
    own_check = (found.subject.kind, found.subject.name) == ("check", access.user().account)
    access.require("check" if own_check else "decide")
    with dataset.connect() as database:
        _keep(database, number, found)
    access.log("added to a case", f"{dataset.name}: case {number}: a {found.subject.kind}")


def write(dataset: Dataset, number: int, said: Mapping[Event, str], about: str = "") -> None:
    access.require("decide")
    if said.get("status", STATUSES[0]) not in STATUSES:
        raise InputError(f"A case's status is one of: {', '.join(STATUSES)}.")
    with dataset.connect() as database:
        for event, text in said.items():
            text = checked_name(text, "case") if event == "title" else text
            _append(database, number, event, text, about)
    for event in said.keys() & _LOGGED.keys():
        status = f": {said[event]}" * (event == "status")
        access.log(_LOGGED[event], f"{dataset.name}: case {number}{status}")


def _keep(database: Connection, number: int, found: CaseEvidence) -> None:
    entry = _append(database, number, "added", found.title, str(found.subject))
    _put_evidence(database, entry, found)


def _append(database: Connection, number: int, event: Event, text: str, about: str = "") -> int:
    ((entry,),) = database.execute(
        "INSERT INTO case_log (id, case_number, made_at, author, event, about, text) "
        "SELECT coalesce(max(id), 0) + 1, ?, ?, ?, ?, ?, ? FROM case_log RETURNING id",
        [number, now(), access.user().name, event, about, text],
    ).fetchall()
    return entry
