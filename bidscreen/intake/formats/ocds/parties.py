"""Who an organisation is. Its `id` holds within one process, and its `identifier` everywhere."""

import functools
import re
from collections.abc import Collection
from typing import NamedTuple

from bidscreen.bids.firm_names import NO_ID
from bidscreen.intake.formats.ocds.nodes import Json, at, by_id, listed, text
from bidscreen.text.languages import plain

# The standard advises a register's code and the number as the id, as in GB-COH-09506232.
_REGISTERED = re.compile(r"[A-Z]{2}-[A-Z][A-Z_]+-\w*\d[\w./-]*")
_NO_NUMBER = re.compile(NO_ID)
_COUNTED = re.compile(r"(?i)(?:(?:org|party|tenderer|bidder|supplier)[-_ ]?)?0*\d{1,3}")


class Party(NamedTuple):
    name: str
    registration: str
    local_id: str


class Parties:
    """The organisations of one process."""

    def __init__(self, process: Json) -> None:
        self._ocid = process["ocid"]
        self._listed = listed(process, "parties")
        self._by_id = by_id(self._listed)

    def of(self, reference: Json) -> Party:
        local_id = text(reference.get("id"))
        party = self._by_id.get(local_id, reference)
        identifier = reference.get("identifier") or party.get("identifier") or {}
        registration = _registration(identifier.get("scheme"), identifier.get("id"), local_id)
        name = text(reference.get("name") or party.get("name") or identifier.get("legalName"))
        if not (name := name or registration):
            # The first party of one process is not the first of the next.
            name = f"{local_id} ({self._ocid})" if _COUNTED.fullmatch(local_id) else local_id
        return Party(name, registration, local_id)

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


@functools.lru_cache(maxsize=100_000)
def _registration(scheme: str | None, written: str | int | None, local_id: str) -> str:
    scheme, number = text(scheme), text(written)
    if not number:
        return local_id if _REGISTERED.fullmatch(local_id) else ""
    if number != "0" and _NO_NUMBER.fullmatch(number):
        return ""
    return f"{scheme}-{number}" if scheme and not number.startswith(scheme) else number


def among(supplier: Party, firms: Collection[Party]) -> set[Party]:
    """The bidders that are this supplier, by the surest sign that any of them shares with it."""
    if supplier.registration:
        if same := {firm for firm in firms if firm.registration == supplier.registration}:
            return same
        firms = [firm for firm in firms if not firm.registration]
    named = {firm for firm in firms if firm.name.casefold() == supplier.name.casefold()}
    numbered = {firm for firm in firms if firm.local_id and firm.local_id == supplier.local_id}
    if len({firm.registration for firm in named} - {""}) > 1:
        return named & numbered
    return named & numbered or named or numbered or _spelt_alike(supplier, firms)


def _spelt_alike(supplier: Party, firms: Collection[Party]) -> set[Party]:
    alike = {firm for firm in firms if plain(firm.name) == plain(supplier.name)}
    return alike if len(alike) == 1 else set()
