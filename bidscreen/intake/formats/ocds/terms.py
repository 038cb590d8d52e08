"""What all bids for a lot share. The lot's own word comes before the tender's."""

import functools
import re
from typing import Any, NamedTuple

from bidscreen.bids import award_rules
from bidscreen.bids.award_rules import AUCTION, HIGHEST, LOWEST, SCORED
from bidscreen.intake.formats.ocds import amounts
from bidscreen.intake.formats.ocds.nodes import Json, at, listed, status_of, text
from bidscreen.intake.formats.ocds.parties import Parties

_RULES = {
    **dict.fromkeys(["priceOnly", "lowestCost"], LOWEST),
    **dict.fromkeys(["ratedCriteria", "qualityOnly", "lifeCycleCost"], SCORED),
    **dict.fromkeys(["bestProposal", "bestValueToGovernment"], SCORED),
    "highestCost": HIGHEST,
}
_CALLED_OFF = ("cancelled", "withdrawn")
_WITH_OFFSET = re.compile(r"(\d{4}-\d\d-\d\d)[T ].*[+-](?!00:?00)\d\d:?\d\d")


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


def of_lots(process: Json, lots: list[Json], parties: Parties) -> Terms:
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
        date=local_day[1] if local_day else None,
        award_rule=_award_rule(stated, bool(process.get("auctions"))),
        cancelled=has_status(tender, lots, _CALLED_OFF) or (False if "status" in stated else None),
    )


def has_status(tender: Json, lots: list[Json], statuses: tuple[str, ...]) -> bool:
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
        criteria = (
            "ratedCriteria" if "quality" in kinds else "priceOnly" if kinds == {"price"} else ""
        )
    rule = _RULES.get(text(criteria))
    # The lowest price wins an auction too. Left blank, one can still be told by its pattern.
    return None if rule == LOWEST and auction is None else rule


def _shows_an_auction(stated: Json) -> bool:
    methods = listed(stated, "submissionMethod") + listed(stated, "procurementMethodModalities")
    held = stated.get("auctionUrl") or at(stated, "auctionPeriod", "startDate")
    return bool(held) or "electronicAuction" in methods


def reserve(tender: Json, lots: list[Json]) -> Json:
    """The tender's value is a lot's only where it has no other."""
    value = amounts.total([part.get("value") or {} for part in lots or [tender]])
    whole = len(listed(tender, "lots")) == len(lots) == 1
    return tender.get("value") or {} if whole and not value else value
