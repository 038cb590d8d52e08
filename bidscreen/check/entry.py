"""What the user typed or pasted, read by the file reader. What is open becomes a question."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from bidscreen import intake
from bidscreen.bids.rejections import Rejection
from bidscreen.bids.schema import FIELDS, TENDER_KEY
from bidscreen.check import doubts
from bidscreen.errors import InputError
from bidscreen.intake import OpenQuestions, Question, RawTable, Reading, ReadOptions, mapping
from bidscreen.intake.formats import pasted
from bidscreen.intake.shapes import layout
from bidscreen.intake.values import cells, moments, numbers, words
from bidscreen.text import wording
from bidscreen.text.languages import fold

ROLES = {"bid": "a bid", "estimate": "the estimate", "nothing": "no bid"}
# The reader's other questions are answered by flags for files. Here the text itself is mended.
_REMEDIES = {
    "columns": "Paste only the names and the totals, under Bidder and Price.",
    "statuses": "Write valid, withdrawn or disqualified, or leave that column or mark out.",
    "time_zone": "Write all the times alike.",
    "discounts": "Give each firm's price, or 100 less its discount.",
    "rules": "Leave that column out.",
}
_TYPED = {
    "bidder": "Firms given",
    "submitted_at": "Times given",
    "deadline": "Your deadline",
    "reserve_price": "Your estimate",
}


@dataclass(frozen=True)
class Entry:
    """prices: pasted text, or a number or a line for each bid.
    details: fields of the tender that need no reading, such as its id, buyer and date.
    roles: from a row's name or number to one of the ROLES, where the user has said so.
    """

    prices: str | tuple[object, ...]
    firms: tuple[object, ...] | None = None
    times: tuple[object, ...] | None = None
    deadline: datetime.datetime | str | None = None
    reserve_price: float | str | None = None
    details: Mapping[str, object] = field(default_factory=dict)
    decimal: str | None = None
    date_order: str | None = None
    buying: str | None = None
    roles: Mapping[int | str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Tender:
    """rows: the schema's columns, with each row's `label`, `role` and price as `written`. They
        are numbered from 1.
    fields: those that were given.
    scale_known: if not, all amounts may be a thousand times larger, as 1.200 may be.
    remarks: what was made of the text, where that is not obvious.
    doubts: lines that may have been misunderstood.
    """

    entry: Entry
    rows: pd.DataFrame
    fields: frozenset[str]
    scale_known: bool
    remarks: tuple[str, ...]
    doubts: tuple[str, ...]

    @cached_property
    def bids(self) -> pd.DataFrame:
        return self.rows[self.rows["role"] == "bid"]

    @property
    def tender_id(self) -> str:
        return self.bids["tender_id"].iloc[0]

    @property
    def lot(self) -> str:
        return self.bids["lot"].iloc[0]

    @property
    def decimal_question(self) -> Question:
        return _which_mark(self.bids["written"].dropna().iloc[0])


def read(entry: Entry, time_zone: str | None = None) -> Tender:
    """Times without a UTC offset are taken to be in `time_zone`."""
    table, stated = _table(entry)
    options = ReadOptions(stated, entry.decimal, entry.date_order, time_zone, tender=pasted.NAME)
    columns = mapping.suggest(table, stated)
    key = {name: _only_value(table, columns.get(name)) for name in ("tender_id", "lot")}
    unused = dict.fromkeys([*key, *_open_days(table, columns, entry)], "")
    reading, options, scale_known = _understood(table, replace(options, columns=stated | unused))
    (plan,) = layout.plan([table], options, needs_prices=True)
    as_read = _rows(reading, plan, options).assign(**key)
    rows = as_read.assign(role=_roles(as_read, entry.roles))
    doubts.refuse_unread(reading, rows[rows["role"] == "bid"], plan)
    _refuse_unread_details(entry, reading)
    marked = rows[rows["role"] != as_read["role"]]
    estimate = rows["price"][(rows["role"] == "estimate") & (rows["price"] > 0)].max()
    if len(marked) or "reserve_price" in stated:
        # The reader took its own estimate rows for the reserve price, unless a column gave one.
        others = as_read["reserve_price"][as_read["role"] == "estimate"]
        column = (others if len(others) else rows["reserve_price"]).max()
        rows["reserve_price"] = column if pd.isna(estimate) else estimate
    in_rows = {name for name in FIELDS if name not in stated and _is_filled(rows[name])}
    rows, overruled = _with_details(
        rows, entry, in_rows | ({"reserve_price"} if estimate > 0 else set())
    )
    bids = rows[rows["role"] == "bid"]
    return Tender(
        entry,
        rows.astype(as_read.dtypes),
        frozenset(name for name in FIELDS if _is_filled(bids[name])),
        scale_known,
        (
            *doubts.remarks(reading, plan, as_read if len(marked) else None),
            *(
                f"“{n}” was marked as {ROLES[role]}."
                for n, role in marked[["label", "role"]].values
            ),
        ),
        (*overruled, *doubts.about_lines(reading, bids, plan, options.bidders)),
    )


def _table(entry: Entry) -> tuple[RawTable, dict[str, str]]:
    """What was given beside the prices joins them as columns, to be read in the same way."""
    prices = entry.prices
    table = pasted.of_text(prices) if isinstance(prices, str) else pasted.of_prices(prices)
    rows = table.cells.index
    for what, values in (("firms", entry.firms), ("times", entry.times)):
        if values is not None and len(values) != len(rows):
            raise InputError(f"There are {len(rows)} prices, but {len(values)} {what}.")
    given = zip(
        _TYPED, (entry.firms, entry.times, entry.deadline, entry.reserve_price), strict=True
    )
    typed = {name: pd.Series(value, rows, object) for name, value in given if value is not None}
    pasted_too = {"deadline", "reserve_price"} & set(mapping.suggest(table, {}) if typed else ())
    typed = {n: one for n, one in typed.items() if cells.filled(one).any() and n not in pasted_too}
    joined = table.cells.assign(**{_TYPED[name]: column for name, column in typed.items()})
    return replace(table, cells=joined), {name: _TYPED[name] for name in typed}


def _rows(reading: Reading, plan: layout.Layout, options: ReadOptions) -> pd.DataFrame:
    """The bids, and the estimates and totals that the reader left out."""
    rows, table = reading.bids.assign(role="bid"), plan.table.cells
    written = table.get(plan.columns.get("price"))
    # A bid that was added up from pay items is written nowhere.
    as_typed = written is not None and not {"item", "quantity"} & set(plan.columns)
    reasons = reading.rejected.set_index("row")["reason"]
    if as_typed and len(reasons := reasons[reasons.isin(doubts.FIGURES)]):
        # With no name and no rivals, a row cannot be taken for a figure again.
        apart = replace(plan.table, cells=table.assign(tender_id=table.index.astype("str")))
        columns = {**options.columns, **plan.columns, "tender_id": "tender_id", "bidder": ""}
        stated = replace(options, columns=columns, tender=None, shape="bids")
        alone = _understood(apart, stated)[0].bids
        alone = alone[alone["row"].isin(reasons.index)]
        if name := plan.columns.get("bidder"):
            alone["bidder"] = words.names(table[name][alone["row"]]).array
        alone["role"] = np.where(reasons[alone["row"]] == Rejection.ESTIMATE, "estimate", "nothing")
        rows = pd.concat([rows, alone]).sort_values("row", kind="stable")
    rows = rows.set_axis(range(1, len(rows) + 1))
    return rows.assign(
        label=rows["bidder"].fillna("Bid " + rows.index.to_series().astype("str")),
        written=cells.as_text(written[rows["row"]] if as_typed else rows["price"]).array,
    )


def _roles(rows: pd.DataFrame, stated: Mapping[int | str, str]) -> pd.Series:
    roles = rows["role"].copy()
    for row, role in stated.items():
        if role not in ROLES:
            raise InputError(f"A row cannot be “{role}”.", f"Use {wording.listing(ROLES, 'or')}.")
        named = rows["label"].map(fold) == fold(str(row))
        meant = (
            named if isinstance(row, str) and named.any() else rows.index.astype("str") == str(row)
        )
        if not meant.any():
            remedy = f"Give its number, or one of {wording.quoted(rows['label'], 8)}."
            raise InputError(f"There is no row “{row}”.", remedy)
        roles[meant] = role
    if not (roles == "bid").any():
        raise InputError(pasted.NO_BIDS)
    return roles


def _is_filled(column: pd.Series) -> bool:
    return bool((column != "").any() if column.name in TENDER_KEY else column.count())


def _with_details(
    rows: pd.DataFrame, entry: Entry, in_rows: set[str]
) -> tuple[pd.DataFrame, list[str]]:
    """What was pasted wins over what was given beside it, with a query where the two differ."""
    details = {name: value for name, value in entry.details.items() if value}
    if "date" in details:
        details["date"] = pd.Timestamp(details["date"])
    given = details | {"deadline": entry.deadline, "reserve_price": entry.reserve_price}
    queries = []
    for name in (name for name in given if name in in_rows and given[name]):
        value, typed = rows[name].dropna().iloc[0], str(given[name]).strip()
        amounts = numbers.parse(pd.Series([typed], dtype="str"))[["point", "comma"]].iloc[0]
        if str(value) != typed and value not in amounts.tolist():
            shown = wording.money(value) if name == "reserve_price" else value
            queries.append(
                f"{FIELDS[name].label}: the pasted {shown} is used, and not the {typed} "
                "that was given beside it. Is that right?"
            )
    return rows.assign(**{n: value for n, value in details.items() if n not in in_rows}), queries


def _only_value(table: RawTable, column: str | None) -> object:
    """The gap between two lots' prices would pass for competition, and hide a cartel in both."""
    if not column:
        return ""
    values = cells.value_text(table.cells[column]).dropna().drop_duplicates()
    values = values[~cells.matches(values, f"{words.COMPUTED}|{words.ESTIMATE}")]
    if len(values) > 1:
        raise InputError(
            f"By the column with {wording.quoted(values.tolist(), 3)}, these bids are for more "
            "than one tender or lot.",
            "Check one at a time, or leave that column out.",
        )
    return next(iter(values), "")


def _open_days(table: RawTable, columns: Mapping[str, str], entry: Entry) -> list[str]:
    """Days without a time tell nothing of leakage, so their order is not worth a question."""
    if entry.date_order or "submitted_time" in columns:
        return []
    dated = (name for name in ("submitted_at", "date") if name in columns)
    days = {name: moments.parse(table.cells[columns[name]]) for name in dated}
    return [
        name
        for name, read in days.items()
        if not read["timed"].any() and moments.date_order([read], None) is None
    ]


def _understood(table: RawTable, options: ReadOptions) -> tuple[Reading, ReadOptions, bool]:
    """With the options that it took, and whether the amounts' scale is known."""
    try:
        return intake.understand([table], options), options, True
    except OpenQuestions as unsettled:
        question = unsettled.questions[-1]
    if question.option == "bidders":
        # It counts, and `doubts` says so.
        firms = dict.fromkeys(question.subjects, "firm")
        return _understood(table, replace(options, bidders={**options.bidders, **firms}))
    if question.option == "date_order":
        raise OpenQuestions(replace(question, flag="--date-order dmy or --date-order mdy"))
    if question.option != "decimal":
        remedy = _REMEDIES.get(question.option, "Give one total for each firm.")
        raise InputError(f"{question.text[0].upper()}{question.text[1:]}", remedy)
    if options.decimal:
        raise OpenQuestions(question)
    point, comma = (_understood(table, replace(options, decimal=m)) for m in ("point", "comma"))
    one, other = (
        way[0].bids[["price", "reserve_price"]].stack().dropna() for way in (point, comma)
    )
    # Where both readings differ by the same factor throughout, they give the same verdict.
    if not one.index.equals(other.index) or not np.allclose(
        one / one.max(), other / other.max(), atol=0
    ):
        written = table.cells.stack().dropna().reset_index(drop=True)
        raise OpenQuestions(_which_mark(written[numbers.undecided(numbers.parse(written))].iloc[0]))
    return *(point if one.max() > other.max() else comma)[:2], False


def _which_mark(example: str) -> Question:
    text = f"“{example}” can be read in two ways. Is the decimal mark a point or a comma?"
    return Question("decimal", text, "--decimal point or --decimal comma")


def _refuse_unread_details(entry: Entry, reading: Reading) -> None:
    for name, given, kind, example in (
        ("deadline", entry.deadline, "a day with a time", "2024-03-13 12:00"),
        ("reserve_price", entry.reserve_price, "an amount", "1250.50"),
    ):
        if given and not pd.isna(given) and name not in reading.fields:
            raise InputError(f"“{given}” cannot be read as {kind}.", f"Write it like {example}.")
