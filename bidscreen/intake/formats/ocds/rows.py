"""The bids of one process as rows, under our field names. A lot's terms override its tender's."""

import functools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from bidscreen.bids import award_rules
from bidscreen.bids.award_rules import AUCTION, HIGHEST, LOWEST, SCORED
from bidscreen.bids.rejections import Rejection
from bidscreen.bids.schema import MEMBER_SEPARATOR
from bidscreen.intake.formats.ocds import offers
from bidscreen.intake.formats.ocds.building_blocks import (
    Json,
    Parties,
    amounts_in,
    at,
    listed,
    on_one_basis,
    related,
    status_of,
    text,
    total_value,
)
from bidscreen.intake.formats.ocds.offers import Lots, Offer
from bidscreen.intake.formats.ocds.releases import ONLY_LINKED

_RULES = {
    **dict.fromkeys(["priceOnly", "lowestCost"], LOWEST),
    **dict.fromkeys(["ratedCriteria", "qualityOnly", "lifeCycleCost"], SCORED),
    **dict.fromkeys(["bestProposal", "bestValueToGovernment"], SCORED),
    "highestCost": HIGHEST,
}
_CALLED_OFF = ("cancelled", "withdrawn")
_WITH_OFFSET = re.compile(r"(\d{4}-\d\d-\d\d)[Tt ].*[+-](?!00:?00)\d\d:?\d\d")


class Terms(NamedTuple):
    buyer: Any
    region: Any
    category: Any
    procedure: Any
    title: Any
    published_at: Any
    deadline: Any
    date: str | None
    award_rule: str | None
    cancelled: bool | None
    latitude: Any
    longitude: Any


def _terms(process: Json, lots: list[Json], parties: Parties) -> Terms:
    tender = process.get("tender") or {}
    stated = dict(tender)
    for lot in reversed(lots):
        stated |= {key: value for key, value in lot.items() if value}
    buyer = _buyer(process, stated, parties)
    opened, deadline = (
        at(stated, "tenderPeriod", end) or at(tender, "tenderPeriod", end)
        for end in ("startDate", "endDate")
    )
    # Times are kept in UTC, where the day may be another.
    local_day = _WITH_OFFSET.fullmatch(text(deadline))
    titles = dict.fromkeys(text(one.get("title")) for one in (tender, *lots))
    latitude, longitude = _delivered_to(tender, lots)
    return Terms(
        buyer=parties.of(buyer).name or None,
        region=parties.region(buyer),
        category=stated.get("mainProcurementCategory"),
        procedure=_procedure(
            text(stated.get("procurementMethod")), text(stated.get("procurementMethodDetails"))
        ),
        title=": ".join(filter(None, titles)) or None,
        published_at=opened or stated.get("datePublished"),
        deadline=deadline,
        date=local_day[1] if local_day else tender.get("awardDay"),
        award_rule=_award_rule(stated, bool(process.get("auctions"))),
        cancelled=_has_status(tender, lots, _CALLED_OFF) or (False if "status" in stated else None),
        latitude=latitude,
        longitude=longitude,
    )


def _delivered_to(tender: Json, lots: list[Json]) -> tuple[Any, Any]:
    """The one point that these lots' items name, or else that the tender does."""
    ids = {text(lot.get("id")) for lot in lots}
    items = listed(tender, "items")
    if ids and "lots" in tender:
        items = [item for item in items if ids.intersection(related(item, "relatedLot") or ids)]
    points = _points([*items, *lots]) or _points([tender])
    return points.pop() if len(points) == 1 else (None, None)


def _points(nodes: list[Json]) -> set[tuple[Any, Any]]:
    """GeoJSON has the longitude first. Prozorro names the two."""
    points = set()
    for node in nodes:
        for place in listed(node, "deliveryLocation") + listed(node, "deliveryLocations"):
            if not isinstance(place, dict):
                continue
            pair = at(place, "geometry", "coordinates")
            point = pair[1::-1] if isinstance(pair, list) else []
            point = point or [place.get("latitude"), place.get("longitude")]
            if len(point) == 2 and all(isinstance(one, int | float | str) for one in point):
                points.add(tuple(point))
    return points


def _has_status(tender: Json, lots: list[Json], statuses: tuple[str, ...]) -> bool:
    of_lots = bool(lots) and all(status_of(lot) in statuses for lot in lots)
    return of_lots or status_of(tender) in statuses


def _buyer(process: Json, stated: Json, parties: Parties) -> Json:
    named = stated.get("buyer") or process.get("buyer") or stated.get("procuringEntity")
    return named or parties.in_role("buyer") or parties.in_role("procuringEntity") or {}


@functools.lru_cache(maxsize=1000)
def _procedure(method: str, details: str) -> str | None:
    """The local name is added where it tells how the tender was run, as “Pregão” does."""
    if method and any(award_rules.is_named(rule, details) for rule in (AUCTION, HIGHEST, SCORED)):
        return f"{method}: {details}"
    return method or details or None


def _award_rule(stated: Json, has_auctions: bool) -> str | None:
    auction = at(stated, "techniques", "hasElectronicAuction")
    if auction or (auction is None and (has_auctions or _shows_an_auction(stated))):
        return AUCTION
    criteria = stated.get("awardCriteria")
    if isinstance(criteria, dict):
        kinds = {one.get("type") for one in listed(criteria, "criteria")}
        rule = SCORED if "quality" in kinds else LOWEST if kinds == {"price"} else None
    else:
        rule = _RULES.get(text(criteria))
    # The lowest price wins an auction too. Left blank, one can still be told by its pattern.
    return None if rule == LOWEST and auction is None else rule


def _shows_an_auction(stated: Json) -> bool:
    methods = listed(stated, "submissionMethod") + listed(stated, "procurementMethodModalities")
    held = stated.get("auctionUrl") or at(stated, "auctionPeriod", "startDate")
    return bool(held) or "electronicAuction" in methods


def _reserve(tender: Json, lots: list[Json]) -> Json:
    """The tender's value is a lot's only where it has no other."""
    value = total_value([part.get("value") or {} for part in lots or [tender]])
    whole = len(listed(tender, "lots")) == len(lots) == 1
    return tender.get("value") or {} if whole and not value else value


COLUMNS = (
    *("tender_id", "lot", "price", "vat_included", "reserve_price", "reserve_vat_included"),
    *("currency", "bidder", "bidder_id", "members", "submitted_at", "status", "won"),
    *("bidder_address", "bidder_phone", "bidder_email"),
    *Terms._fields,
)
Row = tuple[object, ...]


class LeftOut(NamedTuple):
    text: str
    reason: Rejection


def of_process(process: Json) -> Iterator[Row | LeftOut]:
    ocid, bids = text(process["ocid"]), offers.bids_of(process)
    if process.get(ONLY_LINKED):
        yield LeftOut(ocid, Rejection.ONLY_LINKED)
    elif not bids:
        yield LeftOut(ocid, Rejection.NO_BIDS_LISTED)
    if not bids:
        return
    parties, lots = Parties(process), Lots(process, bids)
    found = offers.of_process(process, lots, parties)
    usable = [offer for offer in found if not offer.left_out]
    if stated := listed(process, "awards"):
        offers.apply_awards(stated, usable, lots, parties)
    # One price for several lots compares only with prices for the same ones.
    rivals: dict[tuple[str, ...], list[Offer]] = {}
    for offer in usable:
        rivals.setdefault(offer.lots, []).append(offer)
    rows: dict[Offer, Row] = {}
    for covered, its_offers in rivals.items():
        parts = [lots.part(lot) for lot in covered]
        rows.update(zip(its_offers, _of_lot(process, parts, its_offers, parties), strict=True))
    for offer in found:
        yield LeftOut(_as_text(ocid, offer), offer.left_out) if offer.left_out else rows[offer]


def _of_lot(
    process: Json, lots: list[Json], rivals: list[Offer], parties: Parties
) -> Iterator[Row]:
    tender = process.get("tender") or {}
    key = text(process["ocid"]), " + ".join(rivals[0].lots)
    shared, estimate = _terms(process, lots, parties), _reserve(tender, lots)
    *prices, reserve = on_one_basis([offer.value for offer in rivals], estimate)
    unawarded = _has_status(tender, lots, ("unsuccessful",))
    estimated_in = text(estimate.get("currency")).upper()
    for offer, price in zip(rivals, prices, strict=True):
        currency = text(offer.value.get("currency"))
        comparable = not (currency and estimated_in) or currency.upper() == estimated_in
        yield (
            *key,
            *price,
            *(reserve if comparable else (None, None)),
            currency or None,
            *_bidder(offer),
            offer.date,
            offer.status or None,
            bool(offer.won) if unawarded else offer.won,
            *parties.contacts(offer.firms),
            *shared,
        )


def _bidder(offer: Offer) -> tuple[str | None, str | None, str | None]:
    """The name, the registration number and the members of a joint bid."""
    if len(offer.firms) == 1:
        return offer.firms[0].name, offer.firms[0].registration or None, None
    names = [firm.name for firm in offer.firms]
    return " + ".join(names) or None, None, MEMBER_SEPARATOR.join(names) or None


def _as_text(ocid: str, offer: Offer) -> str:
    prices = [text(one.number) for one in amounts_in(offer.value)[:1]]
    cells = ocid, " + ".join(offer.lots), *prices, _bidder(offer)[0], offer.status
    return " | ".join(filter(None, cells))
