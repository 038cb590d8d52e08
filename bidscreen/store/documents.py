"""Named JSON documents in the catalogue: trained models, and remembered ways to read a file."""

import json
from dataclasses import dataclass
from typing import Any

from bidscreen import access
from bidscreen.store import workspace
from bidscreen.store.database import checked_name, put


@dataclass(frozen=True)
class DocumentKind:
    """Reading never creates a workspace."""

    kind: str

    def names(self) -> list[str]:
        return [
            name for (name,) in self._query("SELECT name FROM documents WHERE kind = ? ORDER BY 1")
        ]

    def all(self) -> dict[str, Any]:
        rows = self._query("SELECT name, body FROM documents WHERE kind = ?")
        return {name: json.loads(body) for name, body in rows}

    def get(self, name: str) -> Any | None:
        found = self._query("SELECT body FROM documents WHERE kind = ? AND name = ?", name)
        return json.loads(found[0][0]) if found else None

    def put(self, name: str, document: object) -> None:
        access.require("investigate")
        name = checked_name(name, self.kind)
        with workspace.catalogue() as database:
            put(database, "documents", kind=self.kind, name=name, body=json.dumps(document))

    def delete(self, name: str) -> None:
        access.require("delete")
        self._query("DELETE FROM documents WHERE kind = ? AND name = ?", name)

    def _query(self, sql: str, *values: str) -> list[tuple[Any, ...]]:
        if not workspace.exists():
            return []
        with workspace.catalogue() as database:
            return database.execute(sql, [self.kind, *values]).fetchall()


MODELS = DocumentKind("model")
LAYOUTS = DocumentKind("layout")


def everything() -> dict[str, dict[str, Any]]:
    """By kind and name."""
    found: dict[str, dict[str, Any]] = {}
    with workspace.catalogue() as database:
        for kind, name, body in database.sql("SELECT kind, name, body FROM documents").fetchall():
            found.setdefault(kind, {})[name] = json.loads(body)
    return found
