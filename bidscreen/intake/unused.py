"""Columns that no field has taken, or that two could have. Passing over them would misread."""

import re
from collections.abc import Iterator, Mapping

import pandas as pd

from bidscreen.bids.schema import FIELDS, RULED_OUT, TENDER_KEY
from bidscreen.errors import InputError
from bidscreen.intake import mapping, vocabulary
from bidscreen.intake.options import LABELS, Question
from bidscreen.intake.table import RawTable, bare_name
from bidscreen.intake.values import cells, numbers, words
from bidscreen.text import languages, wording
from bidscreen.text.languages import any_of

_STATUS = re.compile(rf"status|\b{any_of('columns.hints.status')}\b")
_REMARKS = re.compile(any_of("columns.hints.remark"))
_RULES_OUT = f"(?i){any_of('statuses.rules_out')}"
_NAMED_LOT = rf"(?i)^{any_of('labels.lots')}[ .#_-]*(?:\d+|\pL)$"
_IN_WORDS = {
    "status": "a status",
    "disqualified": "a further status",
    "lot": "a lot",
    "won": "the winner",
}


def questions(table: RawTable, columns: mapping.Columns, stated: frozenset[str]) -> list[Question]:
    """`stated` are the fields that the user has named a column for, or has left out."""
    if table.standard:
        return []
    sample = table.cells.head(mapping.SAMPLE_ROWS)
    _refuse_side_by_side(table, columns)
    asked = list(_about_namesakes(table, columns, stated))
    settled = {*columns, *stated}
    open_fields = [field for field in ("lot", "won", "status") if field not in settled]
    if "status" in columns and "status" not in stated and "disqualified" not in settled:
        open_fields.append("disqualified")
    free = [name for name in table.header if name not in columns.values()]
    counting = table.cells[free][_not_ruled_out(table, columns)] if free else table.cells
    for field in open_fields:
        alike = (name for name in free if _looks_like(field, counting[name], sample, columns))
        if column := next(alike, None):
            free.remove(column)
            values = wording.quoted(cells.as_text(table.cells[column]).dropna().unique()[:4])
            text = f"The column “{column}” of {table.name} looks like {_IN_WORDS[field]}"
            asked.append(_which_column(table, field, f"{text}: it has {values}. Is it one?"))
    return asked


def _not_ruled_out(table: RawTable, columns: mapping.Columns) -> pd.Series:
    """The rows that their status does not rule out, where a remark could still matter."""
    if "status" not in columns:
        return pd.Series(True, table.cells.index)

    def counts(text: pd.Series) -> pd.Series:
        out = words.statuses(text, {}).isin(RULED_OUT)
        return ~(out | cells.matches(text, _RULES_OUT))

    return cells.on_distinct(cells.as_text(table.cells[columns["status"]]), counts)


def about_cartel_labels(
    table: RawTable, columns: mapping.Columns, stated: frozenset[str]
) -> list[Question]:
    """A label that varies within tenders is a firm's, and would mark its honest rivals too."""
    named = (name for name in table.header if "collusive" in vocabulary.fields_named(name))
    if "collusive" in {*columns, *stated} or not (column := next(named, None)):
        return []
    text = (
        f"The label “{column}” of {table.name} varies within tenders, so it is not used. "
        "Should one labelled bid make its tender a known cartel's?"
    )
    return [_which_column(table, "collusive", text)]


def _which_column(table: RawTable, field: str, text: str) -> Question:
    flag = f"--map {field}=COLUMN, or with --map {field}= to do without"
    return Question("columns", text, flag, (field,), table.name)


def _looks_like(field: str, whole: pd.Series, sample: pd.DataFrame, found: mapping.Columns) -> bool:
    header = languages.plain(str(whole.name))
    text = cells.value_text(sample[whole.name])
    if field in ("status", "disqualified"):
        return _names_a_rejection(whole, header) or (
            field == "status" and _is_status(header, text, sample, found)
        )
    if text.isna().all():
        return False
    return (_is_lot if field == "lot" else _is_winner)(header, text, sample, found)


def _names_a_rejection(column: pd.Series, header: str) -> bool:
    """In the whole column: a few bids among a million may be the only ones ruled out."""
    if column.dtype.kind in "iufbM":
        return False
    distinct = column.drop_duplicates()
    described = re.search(r"descr|title|item|objet|name", header) or len(distinct) > 200
    if described and not _STATUS.search(header) and not _REMARKS.search(header):
        return False
    out = cells.matches(cells.as_text(distinct), _RULES_OUT)
    return bool(out.any() and not out.all())


def _is_status(header: str, text: pd.Series, sample: pd.DataFrame, found: mapping.Columns) -> bool:
    if not mapping.varies(text.fillna("blank"), sample, found):
        return False
    place = numbers.parse(text)["point"]
    if place.min() in (-1, 0) and (place % 1 == 0).all() and "price" in found:
        # Some portals give a rejected bid the rank -1 or 0.
        price = numbers.amounts(numbers.parse(sample[found["price"]]), "point")
        tender = mapping.tender_numbers(sample, found)
        by_price = price.where(place > 0).groupby(tender).rank(method="min")
        if place.max() > 1 and (by_price == place)[place > 0].mean() > 0.8:
            return True
    known = words.statuses(text, {}).count() * 2 > text.count()
    named = _STATUS.search(header) and not re.search(r"date|until|days|score|points|time", header)
    return text.nunique() <= 30 and bool(known or (named and not place.max() > 9))


def _is_lot(header: str, text: pd.Series, sample: pd.DataFrame, found: mapping.Columns) -> bool:
    """A lot has several bids. Beside pay items, a section or group is one of the bill."""
    in_cells = cells.matches(text, _NAMED_LOT)
    weak = re.search(r"section|part|schedule|gr[ou]", header)
    named = vocabulary.hints_at("lot", header) and not (weak and {"item", "quantity"} & set(found))
    of_firm = any("bidder" in vocabulary.fields_named(word) for word in header.split())
    if not (in_cells.any() or (named and not of_firm)) or not mapping.varies(text, sample, found):
        return False
    pairs = pd.DataFrame({"tender": mapping.tender_numbers(sample, found), "lot": text})
    return bool(in_cells.any() or pairs.dropna().duplicated().any())


def _is_winner(header: str, text: pd.Series, sample: pd.DataFrame, found: mapping.Columns) -> bool:
    flags = words.flags(text)
    yes_or_no = flags.count() == text.count() and flags.any()
    if vocabulary.hints_at("winner", header):
        bidder = cells.as_text(sample[found["bidder"]]) if "bidder" in found else None
        return bool(
            yes_or_no or (bidder is not None and (text.str.lower() == bidder.str.lower()).any())
        )
    if not yes_or_no or re.search(r"low|min|cartel|collus|sme|local", header):
        return False
    marks = flags.fillna(False).groupby(mapping.tender_numbers(sample, found)).agg(["sum", "size"])
    marks = marks[marks["size"] > 1]
    return len(marks) >= 3 and (marks["sum"] == 1).mean() > 0.9


def _namesakes(table: RawTable, column: str) -> list[str]:
    """All columns of this name, if they differ where both are filled."""
    alike = [name for name in table.header if bare_name(name) == bare_name(column)]
    if len(alike) < 2:
        return []
    text = table.cells[alike].head(mapping.SAMPLE_ROWS).apply(cells.as_text)
    return alike if (text.nunique(axis="columns") > 1).any() else []


def _about_namesakes(
    table: RawTable, columns: Mapping[str, str], stated: frozenset[str]
) -> Iterator[Question]:
    for field, column in columns.items():
        alike = [] if field in stated else _namesakes(table, column)
        if set(alike) - set(columns.values()):
            text = (
                f"{table.name} repeats a column name, with different values: "
                f"{wording.quoted(alike)}. Which of them is the {LABELS[field].lower()}?"
            )
            yield _which_column(table, field, text)


def _refuse_side_by_side(table: RawTable, columns: Mapping[str, str]) -> None:
    """In lists that stand side by side, each in its own order, one row is about several firms."""
    if "bidder" not in columns or not (alike := _namesakes(table, columns["bidder"])):
        return
    starts = [table.header.index(name) for name in alike]

    def list_of(column: str) -> int:
        return max(sum(start <= table.header.index(column) for start in starts), 1)

    fields = {name for name, field in FIELDS.items() if not field.of_tender} - {*TENDER_KEY}
    of_bid = (column for field, column in columns.items() if field in fields)
    if strays := [column for column in of_bid if list_of(column) != list_of(columns["bidder"])]:
        raise InputError(
            f"{table.name} repeats the column name “{bare_name(alike[0])}”, with different firms "
            f"in one row. It holds lists side by side, so {wording.quoted(strays)} may belong to "
            "another firm.",
            "Put each list in a file or sheet of its own, with the tender in every row, and read "
            "them together.",
        )


def joint_bids(bids: pd.DataFrame, table: RawTable, columns: mapping.Columns) -> list[str]:
    """A note on joint bids listed once for each member, which look like rivals at one price."""
    free = (name for name in table.header if name not in columns.values())
    column = next((name for name in free if vocabulary.hints_at("joint_bid", name)), None)
    if column is None:
        return []
    mark = cells.value_text(table.cells[column])
    mark = mark.mask(words.flags(mark).eq(False).fillna(False))
    key = list(bids.columns.intersection(TENDER_KEY))
    marked = bids[[*key, "price"]].assign(mark=mark.reindex(bids["row"]).array)
    marked = marked.dropna(subset=["price", "mark"])
    repeats = marked[marked.duplicated()]
    if repeats.empty:
        return []
    tenders = wording.count(len(repeats[key].drop_duplicates()), "tender")
    return [
        f"In {tenders}, rows with the same “{column}” have the same price. They count as rivals "
        "with identical bids. If they are the members of one joint bid, keep one row for each bid."
    ]
