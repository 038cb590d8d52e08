"""An eForms notice of the EU as an Open Contracting release, which is then read like any other.

The paths and business terms (BT) are those of “Competition Results” in the eForms SDK's docs.
"""

from dataclasses import replace
from typing import TypeAlias

from lxml import etree

from bidscreen.errors import InputError
from bidscreen.intake.formats import ocds, streams
from bidscreen.intake.formats.ocds.building_blocks import Json, as_number
from bidscreen.intake.table import RawTable

NAMESPACE = "http://data.europa.eu/p27/eforms"
# BT-144: the buyer did not choose a winner, because its needs or funds changed or it erred.
_CALLED_OFF = ("chan-need", "ins-fund", "tch-pr-error", "rev-body", "rev-buyer")
Element: TypeAlias = etree._Element


def load(file: streams.File) -> RawTable:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    try:
        with streams.unpacked(file) as stream:
            notice = etree.fromstring(stream.read(), parser)
    except etree.XMLSyntaxError as error:
        raise streams.damaged(file.name, error) from error
    if notice.getroottree().docinfo.doctype:
        cause = f"{file.name} declares a document type, which no eForms notice does."
        raise InputError(cause, "Download it again from its publisher.")
    release, notes = _release(notice, file.name)
    return replace(ocds.of_releases([release], file.name), notes=notes)


def _all(node: Element | None, path: str) -> list[Element]:
    return [] if node is None else node.findall("{*}" + path.replace("/", "/{*}"))


def _texts(node: Element | None, path: str) -> list[str]:
    """A value that is withheld from publication stands as “unpublished”, or as -1."""
    found = ((one.text or "").strip() for one in _all(node, path))
    return [text for text in found if text not in ("", "unpublished") and as_number(text) != -1]


def _text(node: Element | None, path: str) -> str | None:
    return next(iter(_texts(node, path)), None)


def _value(node: Element, path: str) -> Json:
    amount = _text(node, path)
    currency = amount and _all(node, path)[0].get("currencyID")
    return {"amount": as_number(amount) or amount, "currency": currency} if amount else {}


def _release(notice: Element, file: str) -> tuple[Json, tuple[str, ...]]:
    extension = "UBLExtensions/UBLExtension/ExtensionContent/EformsExtension"
    result = next(iter(_all(notice, f"{extension}/NoticeResult")), None)
    results = {_text(one, "TenderLot/ID"): one for one in _all(result, "LotResult")}
    parties: dict[str | None, list[Json]] = {
        _text(one, "ID"): [{"id": firm} for firm in _texts(one, "Tenderer/ID")]
        or [{"name": _text(one, "Name")}]
        for one in _all(result, "TenderingParty")
    }
    bids: list[Json] = [
        {
            "id": _text(one, "ID"),
            "rank": _text(one, "RankCode"),
            "tenderers": parties.get(_text(one, "TenderingParty/ID")),
            "relatedLots": _texts(one, "TenderLot/ID"),
            "value": _value(one, "LegalMonetaryTotal/PayableAmount"),
        }
        for one in _all(result, "LotTender")
    ]
    # A contract names the bid that won (BT-3202). Without one, the first rank has won.
    won = _texts(result, "SettledContract/LotTender/ID")
    lots = {_text(one, "ID"): one for one in _all(notice, "ProcurementProjectLot")}
    unawarded = {lot for lot, one in results.items() if _text(one, "TenderResultCode") != "selec-w"}
    won = won or [b["id"] for b in bids if b["rank"] == "1" and not unawarded & {*b["relatedLots"]}]
    days = _texts(result, "SettledContract/AwardDate") or _texts(notice, "IssueDate")
    tender = _terms(notice) | {
        "lots": [{"id": lot} | _terms(lots.get(lot), results.get(lot)) for lot in lots | results],
        "procurementMethod": _text(notice, "TenderingProcess/ProcedureCode"),
        "awardDay": min(days)[:10] if days else None,
    }
    companies = _all(notice, f"{extension}/Organizations/Organization/Company")
    release = {
        "ocid": _text(notice, "ContractFolderID") or _text(notice, "ID") or file,
        "parties": list(map(_party, companies)),
        "buyer": {"id": _text(notice, "ContractingParty/Party/PartyIdentification/ID")},
        "tender": tender,
        "bids": {"details": bids},
        "awards": [{"status": "active", "relatedBid": bid} for bid in won],
    }
    listed = [lot for bid in bids for lot in bid["relatedLots"]]
    partly = any(listed.count(lot) < _received(one) for lot, one in results.items())
    note = "More bids were received than the notice lists, so competition was stronger than shown."
    return release, (note,) if partly else ()


def _party(company: Element) -> Json:
    return {
        "id": _text(company, "PartyIdentification/ID"),
        "name": _text(company, "PartyName/Name"),
        "identifier": {"id": _text(company, "PartyLegalEntity/CompanyID")},
        "address": {"region": _text(company, "PostalAddress/CountrySubentityCode")},
    }


def _terms(node: Element | None, result: Element | None = None) -> Json:
    """Of the procedure, or of a lot with its result."""
    criterion = "TenderingTerms/AwardingTerms/AwardingCriterion/SubordinateAwardingCriterion"
    estimate = "ProcurementProject/RequestedTenderTotal/EstimatedOverallContractAmount"
    kinds = _texts(node, f"{criterion}/AwardingCriterionTypeCode")
    auction = _text(node, "TenderingProcess/AuctionTerms/AuctionConstraintIndicator")
    closed = _text(result, "TenderResultCode") == "clos-nw"
    called_off = _text(result, "DecisionReason/DecisionReasonCode") in _CALLED_OFF
    return {
        "title": _text(node, "ProcurementProject/Name"),
        "mainProcurementCategory": _text(node, "ProcurementProject/ProcurementTypeCode"),
        "value": _value(node, estimate),
        "awardCriteria": kinds and {"criteria": [{"type": kind} for kind in kinds]},
        "techniques": auction and {"hasElectronicAuction": auction in ("true", "1")},
        "status": "cancelled" if called_off else "unsuccessful" if closed else None,
    }


def _received(result: Element) -> float:
    """BT-759."""
    counts = _all(result, "ReceivedSubmissionsStatistics")
    of_all = (one for one in counts if _text(one, "StatisticsCode") == "tenders")
    return max((as_number(_text(one, "StatisticsNumeric")) or 0 for one in of_all), default=0)
