"""Cases. Each is a history to which entries are only ever added, and is read off that."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import datetime
from itertools import groupby
from typing import Literal

from bidscreen import access
from bidscreen.errors import InputError
from bidscreen.store import evidence
from bidscreen.store.database import Connection, checked_name, now
from bidscreen.store.datasets import Dataset
from bidscreen.store.evidence import Evidence, Subject
from bidscreen.store.reviews import STATUSES

Event = Literal["title", "owner", "status", "note", "answer", "explained", "added", "removed"]
_CLOSED = "cleared"


@dataclass(frozen=True)
class Entry:
    """`about` is the innocent explanation that was looked into, or the subject added or removed.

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
        }[self.event]


@dataclass(frozen=True)
class Case:
    number: int
    history: tuple[Entry, ...]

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
    def held(self) -> dict[Subject, Entry]:
        """What it holds, each with the entry that last kept its evidence."""
        last = {
            Subject.parsed(one.about): one
            for one in self.history
            if one.event in ("added", "removed")
        }
        return {subject: one for subject, one in last.items() if one.event == "added"}

    @property
    def sent_check(self) -> Entry | None:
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
    columns = ", ".join(column.name for column in fields(Entry))
    query = f"SELECT {columns} FROM case_log ORDER BY case_number DESC, id"
    with dataset.connect() as database:
        entries = [Entry(*row) for row in database.execute(query).fetchall()]
    return [Case(n, tuple(own)) for n, own in groupby(entries, lambda one: one.case_number)]


def get(dataset: Dataset, number: int) -> Case:
    for case in list_all(dataset):
        if case.number == number:
            return case
    raise InputError(f"“{dataset.name}” has no case {number}.")


def begin(dataset: Dataset, title: str, first: Evidence, owner: str) -> int:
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


def add(dataset: Dataset, number: int, found: Evidence) -> None:
    """Evidence that was kept on the same subject before stays in the history."""
    own_check = (found.subject.kind, found.subject.name) == ("check", access.user().account)
    access.require("check" if own_check else "decide")
    with dataset.connect() as database:
        _keep(database, number, found)


def write(dataset: Dataset, number: int, said: Mapping[Event, str], about: str = "") -> None:
    access.require("decide")
    if said.get("status", STATUSES[0]) not in STATUSES:
        raise InputError(f"A case's status is one of: {', '.join(STATUSES)}.")
    with dataset.connect() as database:
        for event, text in said.items():
            text = checked_name(text, "case") if event == "title" else text
            _append(database, number, event, text, about)
    if "status" in said:
        access.log("decided", f"{dataset.name}: case {number}: {said['status']}")


def _keep(database: Connection, number: int, found: Evidence) -> None:
    entry = _append(database, number, "added", found.title, str(found.subject))
    evidence.keep(database, entry, found)


def _append(database: Connection, number: int, event: Event, text: str, about: str = "") -> int:
    ((entry,),) = database.execute(
        "INSERT INTO case_log (id, case_number, made_at, author, event, about, text) "
        "SELECT coalesce(max(id), 0) + 1, ?, ?, ?, ?, ?, ? FROM case_log RETURNING id",
        [number, now(), access.user().name, event, about, text],
    ).fetchall()
    return entry
