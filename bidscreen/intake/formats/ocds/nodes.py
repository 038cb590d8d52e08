"""Looking into JSON in which any part may be missing, null, or one value in place of a list."""

from typing import Any

Json = dict[str, Any]


def at(node: Any, *path: str) -> Any:
    for key in path:
        if not node:
            return None
        node = node.get(key)
    return node


def listed(node: Json, key: str) -> list[Any]:
    found = node.get(key)
    if found is None:
        return []
    if isinstance(found, list):
        return [one for one in found if one is not None] if None in found else found
    return [] if found in ("", {}) else [found]


def text(value: object) -> str:
    """An id may be a number, 0 included."""
    return "" if value is None else str(value).strip()


def status_of(node: Json) -> str:
    return text(node.get("status")).lower()


def related(node: Json, *keys: str) -> tuple[str, ...]:
    """The ids under the first of these keys that has any."""
    for key in keys:
        if key in node and (ids := listed(node, key)):
            return tuple(sorted(set(map(text, ids))))
    return ()


def by_id(nodes: list[Json]) -> dict[str, Json]:
    return {text(node["id"]): node for node in nodes if node.get("id") is not None}
