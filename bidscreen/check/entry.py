"""What the user typed or pasted, read by the file reader. What is open becomes a question."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from bidscreen import intake
from bidscreen.check import doubts
from bidscreen.errors import InputError
from bidscreen.intake import OpenQuestions, Question, RawTable, Reading, ReadOptions, mapping
from bidscreen.intake.formats import pasted
from bidscreen.intake.shapes import layout
from bidscreen.intake.values import cells, moments, numbers, words
from bidscreen.text import wording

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


@dataclass(frozen=True, eq=False)
class Tender:
    """bids: the schema's columns, with each bid's `label` and its price as `written`.
    fields: those that were given.
    scale_known: if not, all amounts may be a thousand times larger, as 1.200 may be.
    remarks: what was made of the text, where that is not obvious.
    doubts: lines that may have been misunderstood.
    """

    entry: Entry
    bids: pd.DataFrame
    fields: frozenset[str]
    scale_known: bool
    remarks: tuple[str, ...]
    doubts: tuple[str, ...]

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
    options = replace(options, columns=stated | unused)
    reading, scale_known = _understood(table, options)
    (plan,) = layout.plan([table], options, needs_prices=True)
    bids = _labelled(reading.bids, plan)
    doubts.refuse_unread(reading, bids, plan)
    _refuse_unread_details(entry, reading)
    details = key | {name: value for name, value in entry.details.items() if value}
    if "date" in details:
        details["date"] = pd.Timestamp(details["date"])
    return Tender(
        entry,
        bids.assign(**details).astype(bids.dtypes),
        reading.fields | {name for name, value in details.items() if value},
        scale_known,
        doubts.remarks(reading, plan),
        doubts.about_lines(reading, bids, plan),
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
    typed = {name: column for name, column in typed.items() if cells.filled(column).any()}
    joined = table.cells.assign(**{_TYPED[name]: column for name, column in typed.items()})
    return replace(table, cells=joined), {name: _TYPED[name] for name in typed}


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


def _understood(table: RawTable, options: ReadOptions) -> tuple[Reading, bool]:
    """With whether the amounts' scale is known."""
    try:
        return intake.understand([table], options), True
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
    point, comma = (_understood(table, replace(options, decimal=m))[0] for m in ("point", "comma"))
    one, other = (way.bids[["price", "reserve_price"]].stack().dropna() for way in (point, comma))
    # Where both readings differ by the same factor throughout, they give the same verdict.
    if not one.index.equals(other.index) or not np.allclose(
        one / one.max(), other / other.max(), atol=0
    ):
        written = table.cells.stack().dropna().reset_index(drop=True)
        raise OpenQuestions(_which_mark(written[numbers.undecided(numbers.parse(written))].iloc[0]))
    return (point if one.max() > other.max() else comma), False


def _which_mark(example: str) -> Question:
    text = f"“{example}” can be read in two ways. Is the decimal mark a point or a comma?"
    return Question("decimal", text, "--decimal point or --decimal comma")


def _labelled(bids: pd.DataFrame, plan: layout.Layout) -> pd.DataFrame:
    places = pd.Series([f"Bid {n}" for n in range(1, len(bids) + 1)], dtype="str")
    column = plan.table.cells.get(plan.columns.get("price"))
    # A bid that was added up from pay items is written nowhere.
    as_typed = column is not None and not {"item", "quantity"} & set(plan.columns)
    written = cells.as_text(column[bids["row"]] if as_typed else bids["price"])
    return bids.assign(label=bids["bidder"].fillna(places), written=written.array)


def _refuse_unread_details(entry: Entry, reading: Reading) -> None:
    for name, given, kind, example in (
        ("deadline", entry.deadline, "a day with a time", "2024-03-13 12:00"),
        ("reserve_price", entry.reserve_price, "an amount", "1250.50"),
    ):
        if given and not pd.isna(given) and name not in reading.fields:
            raise InputError(f"“{given}” cannot be read as {kind}.", f"Write it like {example}.")
