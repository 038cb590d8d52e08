"""What the awards of a process say of its bids: who won, and who was turned down."""

from bidscreen.bids.schema import RULED_OUT
from bidscreen.intake.formats.ocds import amounts
from bidscreen.intake.formats.ocds.nodes import Json, related, status_of
from bidscreen.intake.formats.ocds.offers import Lots, Offer
from bidscreen.intake.formats.ocds.parties import Parties, Party, among

# Not "pending.waiting", which Prozorro gives to a runner-up.
_PROPOSED = ("pending.verification", "pending.payment")


def apply(awards: list[Json], offers: list[Offer], lots: Lots, parties: Parties) -> None:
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
    winning = [price for one in rivals if one.won for price in amounts.numbers(one.value)]
    own = amounts.numbers(offer.value)
    dearer = bool(winning and own) and max(own) >= max(winning)
    return dearer and all(one.won or one in refused for one in rivals)


def _offers_of(award: Json, offers: list[Offer], lots: Lots, parties: Parties) -> list[Offer]:
    covered = set(lots.of(award))
    if covered:
        offers = [one for one in offers if not one.lots or covered.intersection(one.lots)]
    ids = related(award, "relatedBids", "relatedBid", "bid_id")
    suppliers = parties.under(award, "suppliers")
    by_id = [one for one in offers if one.bid_id in ids]
    if len(by_id) <= len(ids) and by_id:
        return by_id
    found = _of_suppliers(suppliers, by_id or offers) or by_id
    if len(found) == 1:
        return found
    paid = amounts.numbers(award.get("value") or {})
    if not (suppliers or ids):
        found = [one for one in offers if paid & amounts.numbers(one.value)]
        return found if len(found) == 1 else []
    by_firm = ([one for one in found if one.firms == firms] for firms in {o.firms for o in found})
    return [offer for own in by_firm for offer in _of_one_firm(own, covered, paid)]


def _of_suppliers(suppliers: tuple[Party, ...], offers: list[Offer]) -> list[Offer]:
    """Their joint bid, else each one's own, else a joint bid of which the award names a member."""
    bidders = {firm for offer in offers for firm in offer.firms}
    firms = set().union(*(among(supplier, bidders) for supplier in suppliers))
    involved = [offer for offer in offers if firms.intersection(offer.firms)]
    own = [offer for offer in involved if firms.issuperset(offer.firms)]
    return [offer for offer in own if len(offer.firms) == len(suppliers)] or own or involved


def _of_one_firm(offers: list[Offer], covered: set[str], paid: set[float]) -> list[Offer]:
    """Which of a firm's bids is meant. Where that stays open between lots, none is taken."""
    offers = [one for one in offers if one.status not in RULED_OUT] or offers
    if covered:
        offers = [one for one in offers if covered.issuperset(one.lots)] or offers
    priced = [one for one in offers if paid & amounts.numbers(one.value)]
    if len({one.lots for one in offers}) == 1:
        return priced or offers
    if covered or paid & amounts.numbers(amounts.total([one.value for one in offers])):
        return offers
    return priced if len({one.lots for one in priced}) == 1 else []
