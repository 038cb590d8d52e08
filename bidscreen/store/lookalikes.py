"""What a batch brings as new, though it may be stored already: a tender under another number,
or a firm whose name has its accents garbled. Either would count twice."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from bidscreen.bids.schema import TENDER_KEY
from bidscreen.errors import InputError
from bidscreen.intake import OpenQuestions, Question
from bidscreen.store import settings
from bidscreen.store.database import Connection, has_rows, put
from bidscreen.text import wording

Tender = tuple[str, str]
_RENUMBERED = "renumbered tenders"
_ENCODINGS = (
    *(f"cp{number}" for number in (*range(1250, 1258), 850, 866, 874, 932, 949, 950)),
    *("utf-8", "gb18030", "iso8859-2", "koi8-r", "mac-roman"),
)


@dataclass(frozen=True)
class Matches:
    """Each new tender or name that is taken for a stored one, with that one."""

    tenders: dict[Tender, Tender]
    firms: dict[str, str]

    def applied_to(self, bids: pd.DataFrame) -> pd.DataFrame:
        if not self.tenders:
            return bids
        pairs = [(*new, *stored) for new, stored in self.tenders.items()]
        numbers = pd.DataFrame(pairs, columns=[*TENDER_KEY, "stored_id", "stored_lot"])
        found = bids[TENDER_KEY].merge(numbers, "left").set_axis(bids.index)
        return bids.assign(
            tender_id=found["stored_id"].fillna(bids["tender_id"]),
            lot=found["stored_lot"].fillna(bids["lot"]),
        )

    def keep(self, database: Connection) -> None:
        """So that the next batch needs no answer."""
        if self.tenders:
            pairs = list((_answered_before(database) | self.tenders).items())
            put(database, "settings", name=_RENUMBERED, body=json.dumps(pairs))
        for spelling, firm in self.firms.items():
            settings.put_merge(database, [spelling], firm)


def matches(database: Connection, renumbered: str | None, accents: str | None) -> Matches:
    """Of the table `arriving`. Each answer is "same" or "different", and without one it asks."""
    if not has_rows(database, "bids"):
        return Matches({}, {})
    known = {} if renumbered == "different" else _still_renumbered(database)
    tenders = {} if renumbered == "different" else _renumbered(database)
    firms = {} if accents == "different" else _garbled(database)
    asked = {new: old for new, old in tenders.items() if new not in known}
    questions = []
    if renumbered is None and asked:
        pairs = (f"{_named(*new)} as {_named(*old)}" for new, old in asked.items())
        text = (
            "A new tender has the bidders, prices and date of a stored one, and may be stored "
            f"already: {wording.listing(pairs, most=8)}. Is it the same tender?"
        )
        flag = "--renumbered same, which keeps the stored number, or --renumbered different"
        questions.append(Question("renumbered", text, flag))
    if accents is None and firms:
        pairs = (f"“{new}” from “{stored}”" for new, stored in firms.items())
        text = (
            "A new name differs from a stored firm's only in accented or non-Latin letters: "
            f"{wording.listing(pairs, most=8)}. If this file was misread, state its encoding. "
            "If not, is it the same firm?"
        )
        flag = "--encoding NAME, --accents same or --accents different"
        questions.append(Question("accents", text, flag))
    if questions:
        raise OpenQuestions(*questions)
    return Matches(tenders | known, firms)


def _renumbered(database: Connection) -> dict[Tender, Tender]:
    """A match needs three points: one for each price, for named bidders, and for the date."""
    summary = """
        SELECT tender_id, lot, sum(hash(lower(bidder), round(price, 4))) AS digest,
            count(price) AS prices, count(bidder) > 0 AS named, min(buyer) AS buyer,
            min(coalesce(date, deadline, published_at, submitted_at))::DATE AS day
        FROM {} ANTI JOIN {} USING (tender_id, lot) GROUP BY tender_id, lot
    """
    with_such_a_price = """(FROM bids WHERE tender_id IN (
        SELECT tender_id FROM bids WHERE round(price, 4) IN (SELECT round(price, 4) FROM arriving)
    ))"""
    alike = database.execute(
        f"""
        SELECT (new.tender_id, new.lot), (old.tender_id, old.lot)
        FROM ({summary.format("arriving", "bids")}) AS new
        JOIN ({summary.format(with_such_a_price, "arriving")}) AS old USING (digest)
        WHERE coalesce(new.day = old.day, true) AND coalesce(new.buyer = old.buyer, true)
            AND new.prices + new.named::INT + coalesce(new.day = old.day, false)::INT >= 3
        ORDER BY ALL
        """
    )
    by_stored: dict[Tender, Tender] = {}
    found: dict[Tender, Tender] = {}
    for new, old in alike.fetchall():
        if new not in found and by_stored.setdefault(old, new) == new:
            found[new] = old
    return found


def _answered_before(database: Connection) -> dict[Tender, Tender]:
    rows = database.execute("SELECT body FROM settings WHERE name = ?", [_RENUMBERED]).fetchall()
    return {tuple(new): tuple(old) for (body,) in rows for new, old in json.loads(body)}


def _still_renumbered(database: Connection) -> dict[Tender, Tender]:
    """An earlier answer holds while the batch has only the new number and the store the old."""
    if not (answered := _answered_before(database)):
        return {}
    only_in = "SELECT DISTINCT tender_id, lot FROM {} ANTI JOIN {} USING (tender_id, lot)"
    ids = [tender_id for pair in answered.items() for tender_id, _ in pair]
    arriving, stored = (
        set(database.execute(f"{only_in.format(*sides)} WHERE tender_id IN ?", [ids]).fetchall())
        for sides in (("arriving", "bids"), ("bids", "arriving"))
    )
    return {new: old for new, old in answered.items() if new in arriving and old in stored}


def _garbled(database: Connection) -> dict[str, str]:
    """A name that comes with a stored firm's id is known by that."""
    odd = "regexp_matches(bidder, '[^ ->@-~]')"
    unknown = "arriving ANTI JOIN bids USING (bidder) ANTI JOIN bids AS ids USING (bidder_id)"

    # No misreading changes the plain letters with which a name begins.
    start = "regexp_extract(bidder, '^[ ->@-~]*')"

    def names(source: str) -> list[str]:
        alike = f"{odd} AND {start} IN (SELECT {start} FROM arriving)"
        distinct = f"FROM (SELECT DISTINCT bidder FROM {source}) WHERE {alike} ORDER BY bidder"
        return [name for (name,) in database.execute(distinct).fetchall()]

    if not (new := names(unknown)):
        return {}
    by_form = {form: name for forms in _forms(new) for name, form in zip(new, forms, strict=True)}
    telling = {form for form in by_form if _tells_apart(form, by_form[form])}
    stored = names("bids")
    return {
        by_form[form]: name
        for forms in (_forms(stored) if stored else ())
        if not telling.isdisjoint(forms)
        for name, form in zip(stored, forms, strict=True)
        if form in telling
    }


def _forms(names: list[str]) -> Iterator[list[bytes]]:
    """A name shares one with its misreading: its plain letters with “?” for each run of others,
    or the bytes that both stand for in some encoding."""
    together = "\n".join(name.replace("\n", " ") for name in names)
    yield re.sub(rb"\?+", b"?", together.encode("ascii", "replace")).split(b"\n")
    for encoding in _ENCODINGS:
        yield together.encode(encoding, "replace").split(b"\n")


def _tells_apart(form: bytes, name: str) -> bool:
    """Not if most of the name's letters have become question marks."""
    return b"?" not in form or 2 * len(re.findall(rb"[A-Za-z]", form)) > len(name)


def refuse_mangled_ids(database: Connection, source: str) -> None:
    """An export may turn 007 into 7 or 7.0, or lack the lot. Bids would then count twice."""
    if not has_rows(database, "bids"):
        return
    found = database.execute(
        f"""
        WITH fresh AS (
            SELECT *, row_number() OVER () AS bid, count(*) OVER (PARTITION BY tender_id, lot) AS n
            FROM (SELECT tender_id, lot, bidder, price FROM {source})
            ANTI JOIN bids USING (tender_id, lot)
        )
        SELECT fresh.tender_id, fresh.lot, min((bids.tender_id, bids.lot))
        FROM fresh JOIN bids
            ON fresh.price = bids.price
            AND {_normalised("fresh.tender_id")} = {_normalised("bids.tender_id")}
            AND coalesce(fresh.bidder, '') = coalesce(bids.bidder, '')
        WHERE '' IN (fresh.lot, bids.lot) OR {_normalised("fresh.lot")} = {_normalised("bids.lot")}
        GROUP BY fresh.tender_id, fresh.lot, n
        HAVING n > 1 AND count(DISTINCT bid) = n
        ORDER BY 1, 2 LIMIT 1
        """
    ).fetchall()
    for tender_id, lot, stored in found:
        raise InputError(
            f"The bids of {_named(tender_id, lot)} are stored already, as {_named(*stored)}.",
            "Write tenders and lots as they are stored. Nothing was stored.",
        )


def _normalised(column: str) -> str:
    return f"ltrim(lower(if(ends_with({column}, '.0'), {column}[:-3], {column})), '0')"


def _named(tender_id: str, lot: str) -> str:
    return f"“{tender_id}” lot “{lot}”" if lot else f"“{tender_id}”"
