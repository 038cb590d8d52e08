"""Choices that belong to one dataset: named settings as JSON, and spellings that are one firm.

The stored bids keep their own spelling.
"""

import json
from collections.abc import Iterable
from typing import Any

from bidscreen import access
from bidscreen.store import database
from bidscreen.store.database import Connection
from bidscreen.store.datasets import Dataset


def get(dataset: Dataset, name: str) -> Any | None:
    return named(dataset, [name]).get(name)


def named(dataset: Dataset, names: list[str]) -> dict[str, Any]:
    with dataset.connect() as connection:
        found = connection.execute("SELECT name, body FROM settings WHERE name IN ?", [names])
        return {name: json.loads(body) for name, body in found.fetchall()}


def put(dataset: Dataset, name: str, value: object) -> None:
    access.require("investigate")
    with dataset.connect() as connection:
        database.put(connection, "settings", name=name, body=json.dumps(value))


def read_merges(connection: Connection) -> dict[str, str]:
    return dict(connection.execute("SELECT spelling, firm FROM merges ORDER BY ALL").fetchall())


def merges(dataset: Dataset) -> dict[str, str]:
    """Each merged spelling, and the name that its firm goes by."""
    with dataset.connect() as connection:
        return read_merges(connection)


def merge_spellings(dataset: Dataset, spellings: Iterable[str], firm: str) -> None:
    access.require("decide")
    with dataset.connect() as connection:
        put_merge(connection, spellings, firm)
    access.log("decided", f"to merge spellings into “{firm}” in “{dataset.name}”")


def put_merge(connection: Connection, spellings: Iterable[str], firm: str) -> None:
    firm = read_merges(connection).get(firm, firm)
    for spelling in set(spellings) - {firm}:
        connection.execute("UPDATE merges SET firm = ? WHERE firm = ?", [firm, spelling])
        database.put(connection, "merges", spelling=spelling, firm=firm)
    connection.execute("UPDATE state SET revision = uuid()")


def split_spelling(dataset: Dataset, spelling: str) -> None:
    access.require("decide")
    with dataset.connect() as connection:
        connection.execute("DELETE FROM merges WHERE spelling = ?", [spelling])
        connection.execute("UPDATE state SET revision = uuid()")
    access.log("decided", f"to split “{spelling}” off in “{dataset.name}”")
