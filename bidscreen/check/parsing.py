"""From what the user typed or pasted to a tender's rows, by the reader of files."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bidscreen import intake
from bidscreen.bids.rejections import Rejection
from bidscreen.bids.schema import FIELDS, KEPT, TENDER_KEY
from bidscreen.check import queries
from bidscreen.check.benchmarks import TRADES
from bidscreen.errors import InputError
from bidscreen.intake import OpenQuestions, Question, RawTable, Reading, ReadOptions, mapping
from bidscreen.intake.formats import pasted
from bidscreen.intake.shapes import layout
from bidscreen.intake.values import cells, moments, numbers, words
from bidscreen.text import wording
from bidscreen.text.languages import fold

ROLES = {"bid": "a bid", "estimate": "the estimate", "nothing": "no bid"}
# For a file, flags answer these questions of the reader. Here the user corrects the text.
_REMEDIES = {
    "columns": "Paste only the names and the totals, under Bidder and Price.",
    "statuses": "Write valid, withdrawn or disqualified, or leave that column or mark out.",
    "time_zone": "Write all the times alike.",
    "discounts": "Give each firm's price, or 100 less its discount.",
    "rules": "Leave that column out.",
}
_EXAMPLES = {
    "deadline": ("a day with a time", "2024-03-13 12:00"),
    "reserve_price": ("an amount", "1250.50"),
}


@dataclass
class TenderInput:
    """prices: pasted text, or a number or a line for each bid. firms, times: one for each bid.
    buying: "construction", "goods" or "services". The paper's rule holds for the first alone.
    decimal, date_order: "point" or "comma", and "dmy" or "mdy", where the text leaves it open.
    rows: from a row's name, or its number from 1, to "bid", "estimate" or "nothing".
    """

    prices: Any
    firms: Any = None
    times: Any = None
    deadline: datetime.datetime | str | None = None
    reserve_price: float | str | None = None
    buying: str | None = None
    tender_id: str = ""
    lot: str = ""
    buyer: str | None = None
    region: str | None = None
    category: str | None = None
    date: datetime.date | None = None
    decimal: str | None = None
    date_order: str | None = None
    rows: Mapping[int | str, str] | None = None

    def __post_init__(self) -> None:
        if self.buying not in (None, *TRADES):
            raise InputError(f"What is bought must be {wording.listing(TRADES, 'or')}.")
        self.prices = self.prices if isinstance(self.prices, str) else tuple(self.prices)
        self.firms, self.times = (v if v is None else tuple(v) for v in (self.firms, self.times))
        self.date = pd.Timestamp(self.date) if self.date else None


@dataclass(frozen=True, eq=False)
class ParsedTender:
    """rows: numbered from 1. The schema's columns, with `label`, `role` and the price as `written`.
    scale_known: if not, all amounts may be a thousand times larger, as 1.200 may be.
    remarks: what was made of the text. queries: about lines that may have been misread.
    """

    given: TenderInput
    rows: pd.DataFrame
    scale_known: bool
    remarks: tuple[str, ...]
    queries: tuple[str, ...]

    @cached_property
    def bids(self) -> pd.DataFrame:
        return self.rows[self.rows["role"] == "bid"]

    @property
    def fields(self) -> frozenset[str]:
        return _filled(self.bids)

    @property
    def key(self) -> tuple[str, str]:
        """The tender's id and lot."""
        return self.rows["tender_id"].iloc[0], self.rows["lot"].iloc[0]

    @property
    def decimal_question(self) -> Question:
        return _which_mark(self.bids["written"].dropna().iloc[0])


def parse(given: TenderInput, time_zone: str | None = None) -> ParsedTender:
    """Times without a UTC offset are taken to be in `time_zone`."""
    table, added = _table(given)
    columns = mapping.suggest(table, added)
    key = {name: _only_value(table, columns.get(name)) for name in TENDER_KEY}
    stated = added | dict.fromkeys([*key, *_ambiguous_days(table, columns, given)], "")
    options = ReadOptions(stated, given.decimal, given.date_order, time_zone, tender=pasted.NAME)
    options = replace(options, winners="several")
    reading, options, scale_known = _read(table, options)
    (plan,) = layout.plan([table], options, needs_prices=True)
    as_read = _rows(reading, plan, options).assign(**key)
    rows = as_read.assign(role=_roles(as_read, given.rows or {}))
    bids, marked = rows[rows["role"] == "bid"], rows[rows["role"] != as_read["role"]]
    queries.refuse_unread_prices(reading, bids, plan)
    for name, (kind, example) in _EXAMPLES.items():
        if name in added and name not in reading.fields:
            cause = f"“{getattr(given, name)}” cannot be read as {kind}."
            raise InputError(cause, f"Write it like {example}.")
    estimate = rows["price"][(rows["role"] == "estimate") & (rows["price"] > 0)].max()
    if len(marked) or "reserve_price" in added:
        # Unlike the bids, the reader's estimate rows hold no reserve price but a column's.
        of_column = as_read["reserve_price"][as_read["role"] == "estimate"]
        of_column = (of_column if len(of_column) else rows["reserve_price"]).max()
        rows["reserve_price"] = estimate if estimate > 0 else of_column
    in_paste = _filled(rows) - set(added) | ({"reserve_price"} if estimate > 0 else set())
    details = {n: v for n, v in vars(given).items() if n in FIELDS and pd.notna(v) and v}
    overruled = queries.about_details(rows, {n: v for n, v in details.items() if n in in_paste})
    rows = rows.assign(**{n: v for n, v in details.items() if n not in {*in_paste, *_EXAMPLES}})
    remarks = queries.remarks(reading, plan, as_read if len(marked) else as_read[:0])
    remarks += [f"“{row.label}” was marked as {ROLES[row.role]}." for row in marked.itertuples()]
    asked = (*overruled, *queries.about_lines(reading, bids, plan, options.bidders))
    return ParsedTender(given, rows.astype(as_read.dtypes), scale_known, tuple(remarks), asked)


def _filled(rows: pd.DataFrame) -> frozenset[str]:
    return frozenset(n for n in KEPT if (any(rows[n]) if n in TENDER_KEY else rows[n].count()))


def _table(given: TenderInput) -> tuple[RawTable, dict[str, str]]:
    """With a column for each thing that was given beside the prices, and their names by field."""
    table = (pasted.of_text if isinstance(given.prices, str) else pasted.of_prices)(given.prices)
    for what, values in (("firms", given.firms), ("times", given.times)):
        if values is not None and len(values) != len(table.cells):
            raise InputError(f"There are {len(table.cells)} prices, but {len(values)} {what}.")
    in_paste = mapping.suggest(table, {}) if given.deadline or given.reserve_price else {}
    columns, added = table.cells.copy(), {}
    for name, title, value in (
        ("bidder", "Firms given", given.firms),
        ("submitted_at", "Times given", given.times),
        ("deadline", "Your deadline", given.deadline),
        ("reserve_price", "Your estimate", given.reserve_price),
    ):
        column = pd.Series(value, columns.index, object)
        if cells.filled(column).any() and not (name in _EXAMPLES and name in in_paste):
            columns[title], added[name] = column, title
    return replace(table, cells=columns), added


def _rows(reading: Reading, plan: layout.Layout, options: ReadOptions) -> pd.DataFrame:
    """The bids, and the estimates and totals that the reader left out."""
    rows, table = reading.bids.assign(role="bid"), plan.table.cells
    written = table.get(plan.columns.get("price"))
    # A bid that was added up from pay items is written nowhere.
    as_typed = written is not None and not {"item", "quantity"} & set(plan.columns)
    reasons = reading.rejected.set_index("row")["reason"]
    if as_typed and len(reasons := reasons[reasons.isin(queries.FIGURES)]):
        # Read again as nameless tenders of one row each, no row is taken for a total or estimate.
        apart = replace(plan.table, cells=table.assign(tender_id=table.index.astype("str")))
        columns = {**options.columns, **plan.columns, "tender_id": "tender_id", "bidder": ""}
        again = _read(apart, replace(options, columns=columns, tender=None, shape="bids"))[0].bids
        again = again[again["row"].isin(reasons.index)]
        if name := plan.columns.get("bidder"):
            again["bidder"] = words.names(table[name][again["row"]]).array
        again["role"] = np.where(reasons[again["row"]] == Rejection.ESTIMATE, "estimate", "nothing")
        rows = pd.concat([rows, again]).sort_values("row", kind="stable")
    rows = rows.set_axis(range(1, len(rows) + 1))
    rows["label"] = rows["bidder"].fillna("Bid " + rows.index.to_series().astype("str"))
    rows["written"] = cells.as_text(written[rows["row"]] if as_typed else rows["price"]).array
    return rows


def _roles(rows: pd.DataFrame, stated: Mapping[int | str, str]) -> pd.Series:
    roles = rows["role"].copy()
    for row, role in stated.items():
        if role not in ROLES:
            raise InputError(f"A row cannot be “{role}”.", f"Use {wording.listing(ROLES, 'or')}.")
        meant = rows["label"].map(fold) == fold(str(row))
        if not (isinstance(row, str) and meant.any()):
            meant = rows.index.astype("str") == str(row)
        if not meant.any():
            remedy = f"Give its number, or one of {wording.quoted(rows['label'], 8)}."
            raise InputError(f"There is no row “{row}”.", remedy)
        roles[meant] = role
    if not (roles == "bid").any():
        raise InputError(pasted.NO_BIDS)
    return roles


def _only_value(table: RawTable, column: str | None) -> object:
    """The gap between two lots' prices would pass for competition, and hide a cartel in both."""
    if not column:
        return ""
    values = cells.value_text(table.cells[column]).dropna().drop_duplicates()
    values = values[~cells.matches(values, f"{words.COMPUTED}|{words.ESTIMATE}")].tolist()
    if len(values) > 1:
        which = wording.quoted(values, 3)
        cause = f"By the column with {which}, these bids are for more than one tender or lot."
        raise InputError(cause, "Check one at a time, or leave that column out.")
    return next(iter(values), "")


def _ambiguous_days(table: RawTable, columns: Mapping[str, str], given: TenderInput) -> list[str]:
    """Days without a time tell nothing of leakage, so 03/04/2024 is not worth a question."""
    if given.date_order or "submitted_time" in columns:
        return []
    days = {
        n: moments.parse(table.cells[columns[n]]) for n in {"submitted_at", "date"} & {*columns}
    }
    untimed = (name for name, read in days.items() if not read["timed"].any())
    return [name for name in untimed if moments.date_order([days[name]], None) is None]


def _read(table: RawTable, options: ReadOptions) -> tuple[Reading, ReadOptions, bool]:
    """With the options that it took, and whether the amounts' scale is known."""
    try:
        return intake.understand([table], options), options, True
    except OpenQuestions as unsettled:
        question = unsettled.questions[-1]
    if question.option == "bidders":
        # A name that sounds like an estimate counts as a bid, and is queried.
        firms = dict.fromkeys(question.subjects, "firm")
        return _read(table, replace(options, bidders={**options.bidders, **firms}))
    if question.option == "date_order":
        raise OpenQuestions(replace(question, flag="--date-order dmy or --date-order mdy"))
    if question.option != "decimal":
        remedy = _REMEDIES.get(question.option, "Give one total for each firm.")
        raise InputError(f"{question.text[0].upper()}{question.text[1:]}", remedy)
    if options.decimal:
        raise OpenQuestions(question)
    ways = [_read(table, replace(options, decimal=mark))[:2] for mark in ("point", "comma")]
    point, comma = (way.bids[["price", "reserve_price"]].stack().dropna() for way, _ in ways)
    # Where both readings differ by the same factor throughout, they give the same verdict.
    same_cells = point.index.equals(comma.index)
    if not (same_cells and np.allclose(point / point.max(), comma / comma.max(), atol=0)):
        written = table.cells.stack().dropna().reset_index(drop=True)
        raise OpenQuestions(_which_mark(written[numbers.undecided(numbers.parse(written))].iloc[0]))
    return *ways[0 if point.max() > comma.max() else 1], False


def _which_mark(example: str) -> Question:
    text = f"“{example}” can be read in two ways. Is the decimal mark a point or a comma?"
    return Question("decimal", text, "--decimal point or --decimal comma")
