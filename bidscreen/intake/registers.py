"""Reading a register of firms from any table that the reader opens."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from bidscreen import parallel
from bidscreen.bids.rejections import HARMLESS
from bidscreen.bids.schema import REGISTER, REGISTERED
from bidscreen.errors import InputError
from bidscreen.intake import mapping, vocabulary
from bidscreen.intake.formats import files
from bidscreen.intake.options import OpenQuestions, Question, ReadOptions
from bidscreen.intake.table import RawTable, bare_name
from bidscreen.intake.values import cells, moments, words
from bidscreen.text import wording
from bidscreen.text.languages import any_of, listed

FIELDS = (*REGISTER, "town")
ABOUT = (
    "A register names each firm by bidder or bidder_id, with any of owner, director, address, "
    "phone, email and bank_account, and optionally from and until. A firm may have several rows, "
    "and so may a company that owns one. It is personal data: managers never see it."
)
_FIRM, _DAYS = ["bidder", "bidder_id"], ("from", "until")
_FLAG = "--register-map FIELD=COLUMN"


@dataclass(frozen=True, eq=False)
class RegisterFile:
    """`rows` has the columns of `schema.REGISTER`. The `notes` quote none of its values."""

    name: str
    rows: pd.DataFrame
    notes: list[str]


def read(source: object, options: ReadOptions) -> RegisterFile:
    """The options are the bids' too, so a sheet or an encoding holds only where one is needed."""
    if not isinstance(source, str | Path | pd.DataFrame):
        raise InputError("A register is one file or a pandas DataFrame.")
    given = source if isinstance(source, pd.DataFrame) else [Path(source)]
    try:
        tables = files.load(given)
    except OpenQuestions:
        tables = files.load(given, ReadOptions(encoding=options.encoding, sheets=options.sheets))
    if tables[1:]:
        raise InputError(f"A register is one table, but {tables[1].name} has other columns.")
    return understand(tables[0], options)


def columns_of(table: RawTable, stated: Mapping[str, str]) -> dict[str, list[str]]:
    """By field. One kind of detail may have several columns, as in “Owner 1” and “Owner 2”."""
    known = listed("registers.columns")
    fields = {vocabulary.key(n): field for field in FIELDS for n in (*known[field], field)}
    found: dict[str, list[str]] = {}
    # A field's own name comes first, and a bare “Name”, which may be the owner's, last.
    for column in sorted(table.header, key=lambda one: (one not in FIELDS, one.lower() == "name")):
        of_bids = vocabulary.fields_named(column)
        field = fields.get(vocabulary.key(bare_name(column)).rstrip("123456789"))
        field = field or next((name for name in _FIRM[::-1] if name in of_bids), None)
        if field and column not in stated.values() and (field in REGISTERED or field not in found):
            found.setdefault(field, []).append(column)
    for field, name in stated.items():
        chosen = mapping.column_named(table, name) if name else ""
        if field not in FIELDS or chosen is None:
            has = f"{table.name} has {wording.quoted(table.header)}"
            fit = f"The fields are {wording.listing(FIELDS)}, and {has}."
            raise InputError(f"A register's “{field}” cannot come from “{name}”.", fit)
        found[field] = [chosen] if chosen else []
    return {field: columns for field, columns in found.items() if columns}


def is_register(table: RawTable) -> bool:
    """It names firms with their details, and no tenders."""
    found, of_bids = columns_of(table, {}), map(vocabulary.fields_named, table.header)
    no_bids = not any(fields.keys() & {"tender_id", "price", "bid_id"} for fields in of_bids)
    return no_bids and bool(found.keys() & _FIRM and found.keys() & REGISTERED)


def understand(table: RawTable, options: ReadOptions) -> RegisterFile:
    columns = columns_of(table, options.register_columns)
    for needed in (_FIRM, REGISTERED):
        if not columns.keys() & needed:
            cause = f"The register {table.name} has no column for {wording.listing(needed, 'or')}."
            raise InputError(cause, "Name one.", _FLAG)

    def text_of(field: str) -> pd.Series:
        tidy = words.names if field in _FIRM else cells.as_text
        # “Address 1” and “Address 2” are the lines of one value.
        mark = ", " if field == "address" and columns[field][-1][-1].isdigit() else "|"
        return cells.concatenated((tidy(table.cells[column]) for column in columns[field]), mark)

    found = parallel.each_by_key(text_of, columns)
    if "town" in found and "address" in found:
        found["address"] = (found["address"] + ", " + found["town"]).fillna(found["address"])
    days, notes = _days({name: found[name] for name in _DAYS if name in found}, table, options)
    rows = pd.DataFrame(found | days, copy=False).reindex(columns=list(REGISTER)).astype(REGISTER)
    rows = rows.dropna(subset=_FIRM, how="all").reset_index(drop=True)
    if rows.empty:
        raise InputError(f"No row of the register {table.name} names a firm.")
    used = [f"{field} from “{c}”" for field in columns for c in columns[field] if c != field]
    unused = [name for name in table.header if not any(name in one for one in columns.values())]
    lost = table.rows_read - len(rows) - table.aside["reason"].isin(HARMLESS).sum()
    told = {
        f"Read as {table.code_page} text.": table.code_page,
        f"Columns: {'; '.join(used)}.": used,
        f"Not used: {wording.quoted(unused, 12)}.": unused,
        f"Left out: {wording.count(lost, 'row')} with no firm, or with the wrong number of "
        "cells.": lost,
    }
    notes += [note for note, applies in told.items() if applies]
    return RegisterFile(table.name, rows, [f"{table.name}: {note}" for note in notes])


def _days(
    written: dict[str, pd.Series], table: RawTable, options: ReadOptions
) -> tuple[dict[str, pd.Series], list[str]]:
    """A bare year runs from its first day to its last."""
    still = f"(?i)^{any_of('registers.cells.still')}$"
    text = {name: one.mask(cells.matches(one, still)) for name, one in written.items()}
    if "until" in text:
        text["until"] = cells.replaced(text["until"], r"^\d{4}$", r"\0-12-31")
    parsed = {name: moments.parse(one, years=True) for name, one in text.items()}
    if (order := moments.date_order(parsed.values(), options.date_order)) is None:
        asked = f"The dates in the register {table.name} can be read in several ways."
        raise OpenQuestions(Question("date_order", asked, "--date-order dmy, mdy or ymd"))
    days = {name: one[order].dt.normalize() for name, one in parsed.items()}
    faults = {
        f"an unreadable “{n}”, taken as open": parsed[n]["written"] & days[n].isna() for n in days
    }
    if len(days) > 1:
        faults["an end before its start, which links nobody"] = days["from"] > days["until"]
    return days, [
        f"{wording.count(rows.sum(), 'row')} with {fault}, first row {rows.idxmax()}."
        for fault, rows in faults.items()
        if rows.any()
    ]
