"""The bids of one process as rows, under our field names."""

from collections.abc import Iterator
from typing import NamedTuple

from bidscreen.bids.rejections import Rejection
from bidscreen.bids.schema import MEMBER_SEPARATOR
from bidscreen.intake.formats.ocds import amounts, awards, offers, terms
from bidscreen.intake.formats.ocds.nodes import Json, listed, text
from bidscreen.intake.formats.ocds.offers import Lots, Offer
from bidscreen.intake.formats.ocds.parties import Parties
from bidscreen.intake.formats.ocds.releases import ONLY_LINKED

COLUMNS = (
    *("tender_id", "lot", "price", "vat_included", "reserve_price", "reserve_vat_included"),
    *("currency", "bidder", "bidder_id", "members", "submitted_at", "status", "won"),
    *terms.Terms._fields,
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
        awards.apply(stated, usable, lots, parties)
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
    shared, estimate = terms.of_lots(process, lots, parties), terms.reserve(tender, lots)
    *prices, reserve = amounts.on_one_basis([offer.value for offer in rivals], estimate)
    unawarded = terms.has_status(tender, lots, ("unsuccessful",))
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
            *shared,
        )


def _bidder(offer: Offer) -> tuple[str | None, str | None, str | None]:
    """The name, the registration number and the members of a joint bid."""
    if len(offer.firms) == 1:
        return offer.firms[0].name, offer.firms[0].registration or None, None
    names = [firm.name for firm in offer.firms]
    return " + ".join(names) or None, None, MEMBER_SEPARATOR.join(names) or None


def _as_text(ocid: str, offer: Offer) -> str:
    prices = [text(one.number) for one in amounts.forms(offer.value)[:1]]
    cells = ocid, " + ".join(offer.lots), *prices, _bidder(offer)[0], offer.status
    return " | ".join(filter(None, cells))
