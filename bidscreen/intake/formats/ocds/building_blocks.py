"""The standard's values and organisations, in JSON of which any part may be missing or null."""

import functools
import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from bidscreen.bids.firm_names import NO_ID
from bidscreen.text.languages import plain

Json = dict[str, Any]

_AMOUNT_KEYS = ("amount", "amountNet", "amountGross")

# The standard advises a register's code and the number as the id, as in GB-COH-09506232.
_REGISTERED = re.compile(r"[A-Z]{2}-[A-Z][A-Z_]+-\w*\d[\w./-]*")
_NO_NUMBER = re.compile(NO_ID)
_SERIAL_ID = re.compile(r"(?i)(?:(?:org|party|tenderer|bidder|supplier)[-_ ]?)?0*\d{1,3}")


def at(node: Any, *path: str) -> Any:
    for key in path:
        node = node.get(key) if node else None
    return node


def listed(node: Json, key: str) -> list[Any]:
    """Some publishers give one value in place of a list."""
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


class Amount(NamedTuple):
    """`number` is as written, so that text in its place is reported like any other."""

    number: Any
    with_vat: bool | None


_NO_AMOUNT = Amount(None, None)


def amounts_in(value: Json) -> list[Amount]:
    """Every amount that a value states, the main one first."""
    amount, net, gross = value.get("amount"), value.get("amountNet"), value.get("amountGross")
    with_vat = value.get("valueAddedTaxIncluded")
    if net is None and gross is None:
        return [] if amount is None else [Amount(amount, with_vat)]
    if with_vat is None and amount is not None:
        # Beside one of the two, a different amount is the other.
        with_vat = amount != net if net is not None else amount == gross
    stated = Amount(amount, with_vat), Amount(net, False), Amount(gross, True)
    return [one for one in stated if one.number is not None]


def on_one_basis(bids: Sequence[Json], reserve: Json) -> list[Amount]:
    """An amount for each bid, then the reserve's: all net or all gross where the data allow it."""
    stated = [amounts_in(value) for value in (*bids, reserve)]
    main = [each[0] if each else _NO_AMOUNT for each in stated]
    if len({one.with_vat for one in main} - {None}) < 2:
        return main
    for needed in (stated, stated[:-1]):
        for with_vat in (False, True):
            if all(_on_basis(each, with_vat) for each in needed if each):
                chosen = (_on_basis(each, with_vat) for each in stated)
                return [one or first for one, first in zip(chosen, main, strict=True)]
    return main


def _on_basis(stated: list[Amount], with_vat: bool) -> Amount | None:
    return next((one for one in stated if one.with_vat in (with_vat, None)), None)


def total_value(values: Sequence[Json]) -> Json:
    """Empty unless all have an amount, in one currency and on one basis."""
    if len(values) == 1:
        return values[0]
    terms = {(value.get("currency"), value.get("valueAddedTaxIncluded")) for value in values}
    if len(terms) != 1:
        return {}
    parts = {key: [as_number(value.get(key)) for value in values] for key in _AMOUNT_KEYS}
    sums = {key: round(sum(filter(None, one)), 6) for key, one in parts.items() if None not in one}
    return dict(zip(("currency", "valueAddedTaxIncluded"), terms.pop(), strict=True)) | sums


def item_value(item: Json) -> Json:
    """The item's quantity times its unit price."""
    value, quantity = at(item, "unit", "value") or {}, as_number(item.get("quantity"))
    if quantity is None:
        return {}
    prices = {key: as_number(value.get(key)) for key in _AMOUNT_KEYS}
    return value | {
        key: None if price is None else round(price * quantity, 6) for key, price in prices.items()
    }


def as_number(written: Any) -> float | None:
    try:
        return None if written is None else float(written)
    except (TypeError, ValueError, OverflowError):
        return None


def numbers_in(value: Json) -> set[float]:
    return {number for key in _AMOUNT_KEYS if (number := as_number(value.get(key))) is not None}


class Party(NamedTuple):
    name: str
    registration: str
    local_id: str


class Parties:
    """The organisations of one process. An `id` holds within it, and an `identifier` anywhere."""

    def __init__(self, process: Json) -> None:
        self._ocid = process["ocid"]
        self._listed = listed(process, "parties")
        self._by_id = by_id(self._listed)
        self._described: dict[Party, Json] = {}

    def of(self, reference: Json) -> Party:
        local_id = text(reference.get("id"))
        party = self._by_id.get(local_id, reference)
        identifier = reference.get("identifier") or party.get("identifier") or {}
        registration = _registration(identifier.get("scheme"), identifier.get("id"), local_id)
        name = text(reference.get("name") or party.get("name") or identifier.get("legalName"))
        if not (name := name or registration):
            # The first party of one process is not the first of the next.
            name = f"{local_id} ({self._ocid})" if _SERIAL_ID.fullmatch(local_id) else local_id
        self._described[found := Party(name, registration, local_id)] = party
        return found

    def contacts(self, firms: Sequence[Party]) -> tuple[str | None, ...]:
        """The addresses, phone numbers and e-mail addresses that these firms gave."""
        described = (self._described[firm] for firm in firms)
        each = [_contacts(one) for one in described if "address" in one or "contactPoint" in one]
        if not each:
            return None, None, None
        return tuple("|".join(filter(None, kind)) or None for kind in zip(*each, strict=True))

    def under(self, node: Json, key: str) -> tuple[Party, ...]:
        """Each firm once, in order of name."""
        firms = {}
        for reference in listed(node, key):
            if (firm := self.of(reference)).name:
                firms[firm.registration or firm.name] = firm
        return tuple(sorted(firms.values()))

    def in_role(self, role: str) -> Json | None:
        found = [party for party in self._listed if role in listed(party, "roles")]
        return found[0] if len(found) == 1 else None

    def region(self, reference: Json) -> object:
        party = self._by_id.get(text(reference.get("id")))
        return at(party, "address", "region") or at(reference, "address", "region")


def _contacts(party: Json) -> tuple[str, str, str]:
    """A town without a street is no address."""
    place, point = (
        one if isinstance(one := party.get(key), dict) else {}
        for key in ("address", "contactPoint")
    )
    street = text(place.get("streetAddress"))
    address = street and f"{street}, {text(place.get('locality'))}".strip(", ")
    return address, text(point.get("telephone")), text(point.get("email"))


@functools.lru_cache(maxsize=100_000)
def _registration(scheme: str | None, written: str | int | None, local_id: str) -> str:
    scheme, number = text(scheme), text(written)
    if not number:
        return local_id if _REGISTERED.fullmatch(local_id) else ""
    if number != "0" and _NO_NUMBER.fullmatch(number):
        return ""
    return f"{scheme}-{number}" if scheme and not number.startswith(scheme) else number


def bidders_like(supplier: Party, firms: Collection[Party]) -> set[Party]:
    """The bidders that are this supplier, by the surest sign that any of them shares with it."""
    if supplier.registration:
        if same := {firm for firm in firms if firm.registration == supplier.registration}:
            return same
        firms = [firm for firm in firms if not firm.registration]
    named = {firm for firm in firms if firm.name.casefold() == supplier.name.casefold()}
    numbered = {firm for firm in firms if firm.local_id and firm.local_id == supplier.local_id}
    if len({firm.registration for firm in named} - {""}) > 1:
        return named & numbered
    if named or numbered:
        return named & numbered or named or numbered
    alike = {firm for firm in firms if plain(firm.name) == plain(supplier.name)}
    return alike if len(alike) == 1 else set()
