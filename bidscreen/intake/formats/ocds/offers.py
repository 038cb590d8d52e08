"""The bids of a process, each as one firm's price for one lot or set of lots."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from bidscreen.bids.rejections import Rejection
from bidscreen.bids.schema import RULED_OUT
from bidscreen.intake.formats.ocds import amounts
from bidscreen.intake.formats.ocds.nodes import Json, at, by_id, listed, related, status_of, text
from bidscreen.intake.formats.ocds.parties import Parties, Party

# Prozorro's own words. There a bid is invalid if the terms changed and it was not confirmed.
_PROZORRO = {"invalid": "withdrawn", "unsuccessful": "disqualified"}
_STATUSES = {"deleted": "withdrawn", "invalid.pre-qualification": "withdrawn"}


@dataclass(slots=True, eq=False)
class Offer:
    """lots: the ids of its lots, or of its items where those are bid for apart.
    left_out: why it cannot be used, if so.
    """

    bid_id: str
    firms: tuple[Party, ...]
    lots: tuple[str, ...]
    value: Json
    date: object
    status: str
    left_out: Rejection | None = None
    won: bool | None = None


class Lots:
    """The parts into which a tender is divided: its lots, or else items that are bid for apart."""

    def __init__(self, process: Json, bids: list[Json]) -> None:
        tender = process.get("tender") or {}
        self.declared = by_id(listed(tender, "lots"))
        self._items = by_id(listed(tender, "items"))
        itemised = not self.declared and any("items" in bid for bid in bids)
        self._awarded_apart = itemised and self._differ(listed(process, "awards"), bids)
        self._by_item = self._awarded_apart or (itemised and self._differ(bids, bids))

    def _differ(self, nodes: list[Json], bids: list[Json]) -> bool:
        """An item's id may be the bid's own, and then says nothing of what is offered."""
        baskets = {frozenset(by_id(listed(node, "items"))) for node in nodes} - {frozenset()}
        offered = Counter(item for bid in bids for item in by_id(listed(bid, "items")))
        shared = (offered[item] > 1 or item in self._items for one in baskets for item in one)
        return len(baskets) > 1 and any(shared)

    def of(self, node: Json) -> tuple[str, ...]:
        """What a bid or an award is for."""
        if named := related(node, "relatedLots", "relatedLot", "lotID"):
            return named
        if "items" in node and (lots := set(map(self._of_item, listed(node, "items"))) - {""}):
            return tuple(sorted(lots))
        return tuple(self.declared) if len(self.declared) == 1 else ()

    def _of_item(self, item: Json) -> str:
        key = text(item.get("id"))
        lot = text(item.get("relatedLot")) or text(at(self._items, key, "relatedLot"))
        return lot or (key if self._by_item else "")

    def priced(self, bid: Json) -> list[tuple[tuple[str, ...], Json]]:
        """The bid's value for its lots, or a value for each where the items' prices give one."""
        lots, value = self.of(bid), bid.get("value") or {}
        items = listed(bid, "items")
        if not items or not all(amounts.forms(amounts.of_item(item)) for item in items):
            return [(lots, value)]
        apart = len(lots) > 1 and (self._awarded_apart or not self._by_item)
        if apart and set(map(self._of_item, items)) == set(lots):
            return [((lot,), _sum([i for i in items if self._of_item(i) == lot])) for lot in lots]
        return [(lots, value if amounts.forms(value) else _sum(items))]

    def part(self, lot: str) -> Json:
        """What the tender says of this lot or item."""
        if self._by_item and lot in self._items:
            return {"value": amounts.of_item(self._items[lot])}
        return self.declared.get(lot, {})


def _sum(items: list[Json]) -> Json:
    return amounts.total([amounts.of_item(item) for item in items])


def bids_of(process: Json) -> list[Json]:
    bids = process.get("bids") or {}
    return listed(process, "bids") if isinstance(bids, list) else listed(bids, "details")


def of_process(process: Json, lots: Lots, parties: Parties) -> list[Offer]:
    bare = isinstance(process["bids"], list)
    offers = [one for bid in bids_of(process) for one in _of_bid(bid, lots, parties, bare)]
    if len(lots.declared) > 1:
        _leave_out_unplaced([one for one in offers if not one.lots and not one.left_out])
    return offers


def _of_bid(bid: Json, lots: Lots, parties: Parties, bare: bool) -> Iterator[Offer]:
    bid_id, firms = text(bid.get("id")), parties.under(bid, "tenderers")
    per_lot = listed(bid, "lotValues")
    prozorro = bare or bool(per_lot)
    status = _status(bid, prozorro)
    asked = status in ("invited", "draft") or bid.get("submissionType") == "expressionOfInterest"
    left_out = Rejection.INVITATION if asked else None
    for part in per_lot or [bid]:
        own = status if part is bid or status in RULED_OUT else _status(part, prozorro) or status
        date = part.get("date") or bid.get("date")
        for covered, value in lots.priced(part):
            yield Offer(bid_id, firms, covered, value, date, own, left_out)


def _status(bid: Json, prozorro: bool) -> str:
    status = status_of(bid)
    return _PROZORRO[status] if prozorro and status in _PROZORRO else _STATUSES.get(status, status)


def _leave_out_unplaced(offers: list[Offer]) -> None:
    """One bid each may be for the whole tender. Several from a firm are for different lots."""
    firms = [one.firms for one in offers if one.firms and one.status not in RULED_OUT]
    for offer in offers:
        if offer.status in RULED_OUT and not offer.value:
            offer.left_out = Rejection.EMPTIED
        elif len(set(firms)) < len(firms):
            offer.left_out = Rejection.NO_LOT
