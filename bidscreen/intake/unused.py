"""Columns that no field has taken, or that two could have. Passing over them would misread."""

import re
from collections.abc import Iterator

import pandas as pd

from bidscreen.bids.firm_names import LEGAL_FORM
from bidscreen.bids.schema import FIELDS, RULED_OUT, TENDER_KEY
from bidscreen.errors import InputError
from bidscreen.intake import deduction, mapping, vocabulary
from bidscreen.intake.options import LABELS, Question, which_column
from bidscreen.intake.sample import Sample
from bidscreen.intake.table import bare_name
from bidscreen.intake.values import cells, numbers, words
from bidscreen.intake.vocabulary import hints_at
from bidscreen.text import languages, wording
from bidscreen.text.languages import any_of

_STATUS = re.compile(rf"status|\b{any_of('columns.hints.status')}\b")
_RULES_OUT = f"(?i){any_of('statuses.rules_out')}"
_NAMED_LOT = rf"(?i)^{any_of('labels.lots')}[ .#_-]*(?:\d+|\pL)$"


def questions(sample: Sample, stated: frozenset[str]) -> Iterator[Question]:
    """`stated` are the fields that the user has named a column for, or has left out."""
    table, found, free = sample.table, sample.found, sample.free
    if table.standard:
        return
    _refuse_side_by_side(sample)
    yield from _about_namesakes(sample, stated)
    for field, (what, looks_so) in _TELLING.items():
        further = field != "disqualified" or ("status" in found and "status" not in stated)
        # Tenders that share a number may differ in nothing but their date.
        dates = [found["date"]] if field == "lot" and "date" in found else []
        alike = (name for name in free + dates if looks_so(name, sample))
        if further and field not in {*found, *stated} and (column := next(alike, None)):
            free = [name for name in free if name != column]
            values = wording.quoted(cells.as_text(table.cells[column]).dropna().unique()[:4])
            text = f"The column “{column}” of {table.name} looks like {what}: it has {values}."
            yield which_column(table.name, field, f"{text} Is it one?")


def about_cartel_labels(sample: Sample, stated: frozenset[str]) -> Iterator[Question]:
    """A label that varies within tenders is a firm's, and would mark its honest rivals too."""
    named = (name for name in sample.free if "collusive" in vocabulary.fields_named(name))
    if "collusive" not in {*sample.found, *stated} and (column := next(named, None)):
        text = (
            f"The label “{column}” of {sample.table.name} varies within tenders, so it is not "
            "used. Should one labelled bid make its tender a known cartel's?"
        )
        yield which_column(sample.table.name, "collusive", text)


def _has_part(what: str, column: str) -> bool:
    return bool(re.search(any_of(f"columns.fragments.{what}"), languages.plain(column)))


def _names_a_rejection(column: str, sample: Sample) -> bool:
    """In the whole column: a few bids among a million may be the only ones ruled out."""
    whole = sample.table.cells[column]
    explains = _STATUS.search(languages.plain(column)) or _has_part("remark", column)
    if whole.dtype.kind in "iufbM" or (_has_part("description", column) and not explains):
        return False
    if len(distinct := whole.drop_duplicates()) > 200 and not explains:
        return False
    if not (out := cells.matches(cells.as_text(distinct), _RULES_OUT)).any():
        return False
    if status := sample.found.get("status"):
        # A remark no longer matters where the status rules the bid out.
        text = cells.as_text(sample.table.cells[status])
        ruled_out = words.statuses(text, {}).isin(RULED_OUT) | cells.matches(text, _RULES_OUT)
        out = cells.matches(cells.as_text(whole[~ruled_out]), _RULES_OUT)
    return bool(out.any() and not out.all())


def _is_status(column: str, sample: Sample) -> bool:
    if _names_a_rejection(column, sample):
        return True
    if not sample.varies((text := sample.text(column)).fillna("blank")):
        return False
    place = sample.readings(column)["point"]
    # A first column of 0, 1, 2 only counts the rows.
    counter = column == sample.table.header[0] and (place.diff().dropna() == 1).all()
    if (
        place.min() in (-1, 0)
        and not counter
        and (place % 1 == 0).all()
        and "price" in sample.found
    ):
        # Some portals give a rejected bid the rank -1 or 0.
        price = sample.amounts(sample.found["price"]).where(place > 0)
        by_price = price.groupby(sample.by()).rank(method="min")
        if place.max() > 1 and (by_price == place)[place > 0].mean() > 0.8:
            return True
    named = _STATUS.search(languages.plain(column)) and not _has_part("measure", column)
    return text.nunique() <= 30 and bool(
        words.statuses(text, {}).count() * 2 > text.count() or (named and not place.max() > 9)
    )


def _is_lot(column: str, sample: Sample) -> bool:
    """A lot has several bids. Beside pay items, a section or group is one of the bill."""
    if _parts_prices(column, sample):
        return True
    text, section = sample.text(column), hints_at("section", column)
    named = not sample.found.keys() & {"item", "quantity"} if section else hints_at("lot", column)
    named &= not vocabulary.has_a_word_for(column, "bidder")
    shared = named and sample.by().to_frame("tender").assign(lot=text).dropna().duplicated().any()
    return bool((shared or cells.matches(text, _NAMED_LOT).any()) and sample.varies(text))


def _is_winner(column: str, sample: Sample) -> bool:
    if (text := sample.text(column)).nunique() > 4 and not hints_at("winner", column):
        return False
    flags = words.marks(text)
    yes_or_no = flags.count() == text.count() and flags.any()
    if hints_at("winner", column):
        names = sample.text(sample.found["bidder"]) if "bidder" in sample.found else text[:0]
        return bool(yes_or_no or (text.str.lower() == names.reindex(text.index).str.lower()).any())
    if not yes_or_no or _has_part("not_the_winner", column):
        return False
    marks = flags.fillna(False).groupby(sample.by()).agg(["sum", "size"]).query("size > 1")
    return len(marks) >= (3 if words.flags(text).any() else 1) and (marks["sum"] == 1).mean() > 0.9


def _is_bidder(column: str, sample: Sample) -> bool:
    """Words that differ among the rows of most tenders, in a table that names no firms."""
    text = sample.text(column)
    worded = cells.matches(text, r"^\D*\pL{2}\D*$") | cells.matches(text, LEGAL_FORM)
    firms = worded.sum() * 2 > len(text) and not _has_part("remark", column)
    known = words.statuses(text, {}).notna() | words.flags(text).notna()
    other = known.any() or deduction.holds_currencies(text) or hints_at("status", column)
    return bool(firms and not other and (sample.by_tender(text)["nunique"] > 1).mean() > 0.5)


def _parts_prices(column: str, sample: Sample) -> bool:
    """Where a tender's prices lie far apart, whether those with one value here are close."""
    if "price" not in sample.found or sample.found.keys() & {"item", "quantity"}:
        return False
    price, tender = sample.amounts(sample.found["price"]).where(lambda p: p > 1), sample.by("buyer")
    groups = price.groupby([tender, sample.text(column)]).agg(["min", "max", "count"])
    close = ((groups["max"] < 2 * groups["min"]) & (groups["count"] > 1)).groupby(level=0).all()
    apart = groups["min"].groupby(level=0).max() > 3 * groups["max"].groupby(level=0).min()
    repeats = "bidder" in sample.found and sample.by("bidder").duplicated().mean() > 0.25
    return bool(close[apart].mean() > 0.8 and not repeats)


def _is_currency(column: str, sample: Sample) -> bool:
    of_price = numbers.currency_in(sample.found.get("price", ""))
    text = sample.text(column)
    return not of_price and text.nunique() > 1 and deduction.holds_currencies(text)


def _is_buyer(column: str, sample: Sample) -> bool:
    """Buyers may each count their tenders from 1."""
    if not hints_at("buyer", column) or vocabulary.has_a_word_for(column, "bidder"):
        return False
    own = sample.text(column).groupby([sample.by(), sample.text(column)]).ngroup()
    parted = own[own.groupby(sample.by()).transform("nunique") > 1].dropna()
    together = (parted != parted.shift()).sum() < 1.1 * parted.nunique()
    return bool(together and (parted.value_counts() > 1).mean() > 0.5)


def _is_round(column: str, sample: Sample) -> bool:
    """It tells a firm's prices apart, or has further ones of their size."""
    named = hints_at("round", column) or hints_at("later_offer", column)
    if sample.rounds or not (named and {"bidder", "price"} <= set(sample.found)):
        return False
    later = sample.amounts(column)
    change = (later / sample.amounts(sample.found["price"])).dropna()
    priced = change.round(3).nunique() > 1 and change.between(0.7, 1.05).mean() > 0.8
    of_rows = "item" not in sample.found and sample.varies(sample.text(column), "bidder")
    return bool(sample.varies(later) if priced else of_rows)


_TELLING = {
    "bidder": ("the bidder", _is_bidder),
    "buyer": ("the buyer", _is_buyer),
    "round": ("a round of bidding", _is_round),
    "lot": ("a lot", _is_lot),
    "won": ("the winner", _is_winner),
    "currency": ("the price's currency", _is_currency),
    "status": ("a status", _is_status),
    "disqualified": ("a further status", _names_a_rejection),
}


def _namesakes(column: str, sample: Sample) -> list[str]:
    """All columns of this name, if they differ where both are filled."""
    alike = [name for name in sample.table.header if bare_name(name) == bare_name(column)]
    differ = alike[1:] and (sample.rows[alike].apply(cells.as_text).nunique(axis=1) > 1).any()
    return alike if differ else []


def _about_namesakes(sample: Sample, stated: frozenset[str]) -> Iterator[Question]:
    for field, column in sample.found.items():
        if field not in stated and set(alike := _namesakes(column, sample)) & set(sample.free):
            text = (
                f"{sample.table.name} repeats a column name, with different values: "
                f"{mapping.in_full(alike)}. Which of them is the {LABELS[field].lower()}?"
            )
            yield which_column(sample.table.name, field, text)


def _refuse_side_by_side(sample: Sample) -> None:
    """In lists that stand side by side, each in its own order, one row is about several firms."""
    header, found = sample.table.header, sample.found
    if not (alike := _namesakes(found.get("bidder", ""), sample)):
        return

    def list_of(column: str) -> int:
        return max(sum(header.index(start) <= header.index(column) for start in alike), 1)

    fields = {name for name, field in FIELDS.items() if not field.of_tender} - {*TENDER_KEY}
    of_bid = (column for field, column in found.items() if field in fields and column in header)
    if strays := [column for column in of_bid if list_of(column) != list_of(found["bidder"])]:
        raise InputError(
            f"{sample.table.name} repeats the column name “{bare_name(alike[0])}”, with different "
            f"firms in one row. It holds lists side by side, so {wording.quoted(strays)} may "
            "belong to another firm.",
            "Put each list in a file or sheet of its own, with the tender in every row, and read "
            "them together.",
        )


def joint_bids(bids: pd.DataFrame, sample: Sample) -> Iterator[str]:
    """A note on joint bids listed once for each member, which look like rivals at one price."""
    if not (column := next((name for name in sample.free if hints_at("joint_bid", name)), None)):
        return
    mark = cells.value_text(sample.table.cells[column])
    mark = mark.mask(words.flags(mark).eq(False).fillna(False))
    marked = bids[["contest", "price"]].assign(mark=mark.reindex(bids["row"]).array).dropna()
    if count := marked["contest"][marked.duplicated()].nunique():
        yield (
            f"In {wording.count(count, 'tender')}, rows with the same “{column}” have the same "
            "price. They count as rivals with identical bids. If they are the members of one "
            "joint bid, keep one row for each bid."
        )
