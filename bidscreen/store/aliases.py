"""Spellings that the user has agreed are one firm. The stored bids keep their own spelling."""

from collections.abc import Iterable

from bidscreen import access
from bidscreen.store.database import Connection, put
from bidscreen.store.datasets import Dataset


def read(database: Connection) -> dict[str, str]:
    return dict(database.execute("SELECT spelling, firm FROM merges ORDER BY ALL").fetchall())


def of(dataset: Dataset) -> dict[str, str]:
    """Each merged spelling, and the name that its firm goes by."""
    with dataset.connect() as database:
        return read(database)


def merge(dataset: Dataset, spellings: Iterable[str], firm: str) -> None:
    access.require("decide")
    with dataset.connect() as database:
        put_merge(database, spellings, firm)
    access.log("decided", f"to merge spellings into “{firm}” in “{dataset.name}”")


def put_merge(database: Connection, spellings: Iterable[str], firm: str) -> None:
    firm = read(database).get(firm, firm)
    for spelling in set(spellings) - {firm}:
        database.execute("UPDATE merges SET firm = ? WHERE firm = ?", [firm, spelling])
        put(database, "merges", spelling=spelling, firm=firm)
    database.execute("UPDATE state SET revision = uuid()")


def split(dataset: Dataset, spelling: str) -> None:
    access.require("decide")
    with dataset.connect() as database:
        database.execute("DELETE FROM merges WHERE spelling = ?", [spelling])
        database.execute("UPDATE state SET revision = uuid()")
    access.log("decided", f"to split “{spelling}” off in “{dataset.name}”")
