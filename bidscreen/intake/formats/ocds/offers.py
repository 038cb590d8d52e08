"""The bids of a process, each as one firm's price for one lot or set of lots, and which won."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from bidscreen.bids.rejections import Rejection
from bidscreen.bids.schema import RULED_OUT
from bidscreen.intake.formats.ocds.building_blocks import (
    Json,
    Parties,
    Party,
    amounts_in,
    at,
    bidders_like,
    by_id,
    item_value,
    listed,
    numbers_in,
    related,
    status_of,
    text,
    total_value,
)

# Prozorro's own words. There a bid is invalid if the terms changed and it was not confirmed.
_PROZORRO = {"invalid": "withdrawn", "unsuccessful": "disqualified"}
_STATUSES = {"deleted": "withdrawn", "invalid.pre-qualification": "withdrawn"}

# Not "pending.waiting", which Prozorro gives to a runner-up.
_PROPOSED = ("pending.verification", "pending.payment")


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
        item_sets = {frozenset(by_id(listed(node, "items"))) for node in nodes} - {frozenset()}
        offered = Counter(item for bid in bids for item in by_id(listed(bid, "items")))
        shared = (offered[item] > 1 or item in self._items for one in item_sets for item in one)
        return len(item_sets) > 1 and any(shared)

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
        if not items or not all(amounts_in(item_value(item)) for item in items):
            return [(lots, value)]
        apart = len(lots) > 1 and (self._awarded_apart or not self._by_item)
        if apart and set(map(self._of_item, items)) == set(lots):
            return [((lot,), _sum([i for i in items if self._of_item(i) == lot])) for lot in lots]
        return [(lots, value if amounts_in(value) else _sum(items))]

    def part(self, lot: str) -> Json:
        """What the tender says of this lot or item."""
        if self._by_item and lot in self._items:
            return {"value": item_value(self._items[lot])}
        return self.declared.get(lot, {})


def _sum(items: list[Json]) -> Json:
    return total_value([item_value(item) for item in items])


def bids_of(process: Json) -> list[Json]:
    bids = process.get("bids") or {}
    return listed(process, "bids") if isinstance(bids, list) else listed(bids, "details")


def of_process(process: Json, lots: Lots, parties: Parties) -> list[Offer]:
    is_bare_list = isinstance(process["bids"], list)
    offers = [one for bid in bids_of(process) for one in _of_bid(bid, lots, parties, is_bare_list)]
    if len(lots.declared) > 1:
        _leave_out_unplaced([one for one in offers if not one.lots and not one.left_out])
    return offers


def _of_bid(bid: Json, lots: Lots, parties: Parties, is_bare_list: bool) -> Iterator[Offer]:
    bid_id, firms = text(bid.get("id")), parties.under(bid, "tenderers")
    per_lot = listed(bid, "lotValues")
    prozorro = is_bare_list or bool(per_lot)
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


def apply_awards(awards: list[Json], offers: list[Offer], lots: Lots, parties: Parties) -> None:
    """Set `won` on every offer, and disqualify those whose award came to nothing."""
    winners: set[Offer] = set()
    proposed: set[Offer] = set()
    refused: set[Offer] = set()
    named = {"": winners, "active": winners, "pending": proposed, "unsuccessful": refused}
    for award in awards:
        status = status_of(award)
        if (group := named.get("pending" if status in _PROPOSED else status)) is not None:
            group.update(_offers_of(award, offers, lots, parties))
    winners.update([one for one in proposed if all(one.lots != won.lots for won in winners)])
    for offer in offers:
        offer.won = offer in winners
    for offer in [one for one in refused - winners if not _only_lost(one, offers, refused)]:
        if offer.status not in RULED_OUT:
            offer.status = "disqualified"


def _only_lost(offer: Offer, offers: list[Offer], refused: set[Offer]) -> bool:
    """Some publishers give every loser an unsuccessful award, also those behind the winner."""
    rivals = [one for one in offers if one.lots == offer.lots and one.status not in RULED_OUT]
    winning = [price for one in rivals if one.won for price in numbers_in(one.value)]
    own = numbers_in(offer.value)
    dearer = bool(winning and own) and max(own) >= max(winning)
    return dearer and all(one.won or one in refused for one in rivals)


def _offers_of(award: Json, offers: list[Offer], lots: Lots, parties: Parties) -> list[Offer]:
    covered = set(lots.of(award))
    if covered:
        offers = [one for one in offers if not one.lots or covered.intersection(one.lots)]
    ids = related(award, "relatedBids", "relatedBid", "bid_id")
    suppliers = parties.under(award, "suppliers")
    with_id = [one for one in offers if one.bid_id in ids]
    if len(with_id) <= len(ids) and with_id:
        return with_id
    found = _of_suppliers(suppliers, with_id or offers) or with_id
    if len(found) == 1:
        return found
    paid = numbers_in(award.get("value") or {})
    if not (suppliers or ids):
        found = [one for one in offers if paid & numbers_in(one.value)]
        return found if len(found) == 1 else []
    by_firm = ([one for one in found if one.firms == firms] for firms in {o.firms for o in found})
    return [offer for own in by_firm for offer in _of_one_firm(own, covered, paid)]


def _of_suppliers(suppliers: tuple[Party, ...], offers: list[Offer]) -> list[Offer]:
    """Their joint bid, else each one's own, else a joint bid of which the award names a member."""
    bidders = {firm for offer in offers for firm in offer.firms}
    firms = set().union(*(bidders_like(supplier, bidders) for supplier in suppliers))
    involved = [offer for offer in offers if firms.intersection(offer.firms)]
    own = [offer for offer in involved if firms.issuperset(offer.firms)]
    return [offer for offer in own if len(offer.firms) == len(suppliers)] or own or involved


def _of_one_firm(offers: list[Offer], covered: set[str], paid: set[float]) -> list[Offer]:
    """Which of a firm's bids is meant. Where that stays open between lots, none is taken."""
    offers = [one for one in offers if one.status not in RULED_OUT] or offers
    if covered:
        offers = [one for one in offers if covered.issuperset(one.lots)] or offers
    priced = [one for one in offers if paid & numbers_in(one.value)]
    if len({one.lots for one in offers}) == 1:
        return priced or offers
    if covered or paid & numbers_in(total_value([one.value for one in offers])):
        return offers
    return priced if len({one.lots for one in priced}) == 1 else []
