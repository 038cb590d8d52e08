"""A file's releases, however they are packaged, cut down to what is read and merged by process."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import reduce
from typing import Any, TypedDict

import msgspec

from bidscreen.errors import InputError
from bidscreen.intake import limits
from bidscreen.intake.formats import streams
from bidscreen.intake.formats.ocds.building_blocks import Json, at, text
from bidscreen.progress import Progress

# Marks a record of which the file holds only addresses, which are never followed.
ONLY_LINKED = "onlyLinked"

# The decoder skips every other key, so that documents and descriptions never pile up in memory.
_KEPT = """
    id name value amount currency status date tenderers identifier scheme legalName roles ocid
    compiledRelease parties buyer address region tender title procuringEntity procurementMethod
    procurementMethodDetails mainProcurementCategory datePublished tenderPeriod startDate endDate
    lots items quantity unit bids details submissionType relatedLot relatedLots awards suppliers
    relatedBid relatedBids amountNet amountGross valueAddedTaxIncluded awardCriteria criteria type
    submissionMethod procurementMethodModalities techniques hasElectronicAuction auctions url
    data config hasAuction tenderID dateModified lotValues lotID bid_id auctionPeriod auctionUrl
    deliveryLocation deliveryLocations geometry coordinates latitude longitude
    streetAddress locality contactPoint telephone email
"""
_Scalar = str | int | float | bool | None
_Value = Any
_Node = TypedDict(  # type: ignore[misc]
    "_Node",
    dict.fromkeys(_KEPT.split(), "_Value") | dict.fromkeys(["releases", "records"], "_Entries"),
    total=False,
)
_Value = _Node | list[_Node | list[Any] | _Scalar] | _Scalar  # type: ignore[misc]
# The entries of a package stay text until their turn comes.
_Entries = list[msgspec.Raw] | None
_DECODER: msgspec.json.Decoder[Any] = msgspec.json.Decoder(_Node | _Entries | _Scalar)
_SPLITTER = msgspec.json.Decoder(msgspec.Raw)
# No string holds a line break, and within a value a comma would stand here.
_BETWEEN_VALUES = re.compile(rb"[}\]]\s*\n(?=\s*[{\[])")

# Without ids, appending to these would make a joint bid out of a corrected name.
_OF_FIRMS = ("tenderers", "suppliers")
# Of the lists that are read, those with `wholeListMerge` in the schemas, or without ids.
_REPLACED_WHOLE = ("criteria", "roles", "submissionMethod", "relatedLots", "relatedBids")


def by_process(
    path: streams.File, encoding: str, most: int | None, progress: Progress
) -> tuple[dict[str, list[bytes]], bool]:
    """Each ocid's releases, as JSON to save memory, and whether the file has more."""
    processes: dict[str, list[bytes]] = {}
    with_bids = 0
    for number, release in enumerate(_releases(path, encoding), 1):
        if not isinstance(release, dict) or not release.get("ocid"):
            raise InputError(
                f"Entry {number} of {path.name} has no “ocid”.",
                "Every Open Contracting release or record has one.",
            )
        if with_bids == most:
            return processes, True
        processes.setdefault(str(release["ocid"]), []).append(msgspec.json.encode(release))
        with_bids += release.get("bids") not in (None, {}, [], {"details": []})
        if number % 5000 == 0:
            progress(0.5, f"Reading {path.name}: {number:,} releases")
    return processes, False


def _releases(path: streams.File, encoding: str) -> Iterator[Any]:
    lines = 0
    for chunk in _chunks(path, encoding):
        try:
            for entry in _SPLITTER.decode_lines(chunk):
                yield from _unwrapped(entry)
        except RecursionError as error:
            raise limits.JSON_DEPTH.refusal(path.name) from error
        except msgspec.ValidationError as error:
            raise InputError(
                f"{path.name} has the wrong structure for Open Contracting data ({error}).",
                "Correct it, or save the bids as CSV.",
            ) from error
        except msgspec.DecodeError as error:
            cause, _, byte = str(error).rstrip(")").partition(" (byte ")
            line = lines + 1 + chunk.rstrip().count(b"\n", 0, int(byte or len(chunk)))
            raise InputError(
                f"Line {line:,} of {path.name} is not valid JSON ({cause}).",
                "The file may be damaged or cut off; export it again.",
            ) from error
        lines += chunk.count(b"\n")


def _chunks(path: streams.File, encoding: str) -> Iterator[bytearray]:
    """Whole JSON values, a few megabytes at a time."""
    held = bytearray()
    with streams.as_utf8(path, encoding) as stream:
        for block in streams.blocks(stream):
            if not held:
                held += block.removeprefix(codecs.BOM_UTF8)
            elif gap := _BETWEEN_VALUES.search(block):
                held += block[: gap.end()]
                yield held
                held = bytearray(block[gap.end() :])
            else:
                held += block
    yield held


def _unwrapped(entry: Any) -> Iterator[Any]:
    match entry:
        case msgspec.Raw():
            yield from _unwrapped(_DECODER.decode(entry))
        case {"ocid": _, "bids": _}:
            yield entry
        case list():
            for one in entry:
                yield from _unwrapped(one)
        case {"compiledRelease": dict(release)} if release:
            yield {"ocid": entry.get("ocid")} | release
        case {"ocid": ocid, "releases": list(inner)}:
            yield from _of_record(ocid, inner)
        case {"releases": _} | {"records": _}:
            yield from _unwrapped([*(entry.get("releases") or []), *(entry.get("records") or [])])
        case {"data": {"tenderID": _} as tender}:
            yield _of_prozorro(tender | {"config": entry.get("config")})
        case {"data": dict() | list() as inner} if "ocid" not in entry:
            yield from _unwrapped(inner)
        case {"tenderID": _} if "ocid" not in entry:
            yield _of_prozorro(entry)
        case _:
            yield entry


def _of_record(ocid: object, entries: list[msgspec.Raw]) -> Iterator[Any]:
    for release in _unwrapped(entries or [{"url": None}]):
        if isinstance(release, dict):
            linked = "url" in release and "ocid" not in release
            yield {"ocid": ocid} | ({ONLY_LINKED: True} if linked else release)


def _of_prozorro(tender: Json) -> Json:
    """Its API has the fields of a release and of the release's tender side by side."""
    release = {key: tender.pop(key) for key in ("bids", "awards") if key in tender}
    config = tender.pop("config", None)
    if isinstance(config, dict) and at(config, "hasAuction") is False:
        # Its submission method says "electronicAuction" even where there is none.
        tender["techniques"] = {"hasElectronicAuction": False}
    ocid = tender["tenderID"] or tender.get("id")
    return release | {"ocid": ocid, "date": tender.get("dateModified"), "tender": tender}


def compiled(releases: list[bytes]) -> Json:
    """By the standard's rules for merging: in order of time, later values win, null erases, and
    objects in lists are matched by id."""
    decoded = list(map(msgspec.json.decode, releases))
    return decoded[0] if len(decoded) == 1 else reduce(_merged, sorted(decoded, key=_moment))


def _moment(release: Json) -> datetime:
    try:
        moment = datetime.fromisoformat(text(release.get("date")).upper())
    except ValueError:
        moment = datetime.min
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _merged(old: Any, new: Any, name: str = "") -> Any:
    if old == new:
        return old
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), item, key) for key, item in new.items()}
    if name in _REPLACED_WHOLE or not (_are_objects(old) and _are_objects(new)):
        return new
    if name in _OF_FIRMS and any(one.get("id") is None for one in [*old, *new]):
        return new or old
    reused = _reused_ids(old) | _reused_ids(new)
    before, after = _keyed(old, reused), _keyed(new, reused)
    merged = _merged(before, after)
    # An object is removed from a list by setting its fields to null.
    nulled = [key for key in after if key in before and before[key] != after[key]]
    removed = {key for key in nulled if _is_erased(after[key]) and _is_nobodys(merged[key])}
    return [one for key, one in merged.items() if key not in removed]


def _is_nobodys(node: Json) -> bool:
    """A firm, bid or award has gone with its name or its firms, even if a date was left."""
    return _is_erased(node) or any(key in node and not node[key] for key in ("name", *_OF_FIRMS))


def _is_erased(node: Any) -> bool:
    """Nothing but nulls is left beside the ids."""
    if isinstance(node, dict):
        fields = [value for key, value in node.items() if key != "id"]
        return bool(fields) and all(map(_is_erased, fields))
    return all(map(_is_erased, node)) if isinstance(node, list) else node is None


def _are_objects(items: Any) -> bool:
    return isinstance(items, list) and all(isinstance(one, dict) for one in items)


def _reused_ids(objects: list[Json]) -> set[str]:
    counts = Counter(text(one.get("id")) for one in objects)
    return {key for key, count in counts.items() if count > 1}


def _keyed(objects: list[Json], reused: set[str]) -> dict[object, Json]:
    """Objects of one release never replace each other."""
    seen: Counter[object] = Counter()
    keyed: dict[object, Json] = {}
    for one in objects:
        key = _key(one, reused)
        seen[key] += 1
        keyed[key, seen[key]] = one
    return keyed


def _key(node: Json, reused: set[str]) -> object:
    """An object without an id is appended, unless it only says again what is known."""
    key = text(node.get("id"))
    if key and key not in reused:
        return key
    if key or ("relatedLot" in node and "tenderers" not in node):
        # One id for a firm's bids on several lots, or a bid's value for one lot.
        identity = {name: node.get(name) for name in ("relatedLot", "relatedLots", *_OF_FIRMS)}
    else:
        identity = node | {"status": None}
    return key, msgspec.json.encode(identity, order="sorted")
