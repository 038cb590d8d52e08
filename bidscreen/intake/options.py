"""What the user may state about a file, and the questions that ask for what it leaves open."""

import difflib
import zoneinfo
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict

from bidscreen.bids import schema
from bidscreen.errors import InputError
from bidscreen.text import wording

if TYPE_CHECKING:
    import pandas as pd

# Columns that help to read a file, and are not kept as fields.
HELPERS = {
    "submitted_time": "Submission time of day",
    "deadline_time": "Deadline time of day",
    "item": "Pay item",
    "quantity": "Quantity",
    "unit_price": "Unit price",
    "stated_total": "Total of a bid's pay items",
    "round": "Round of bidding",
    "bid_id": "Bid id",
    "withdrawn": "Withdrawn, yes or no",
    "disqualified": "Disqualified, yes or no",
    "alternate": "Alternate of a pay item",
    "call_off": "Call-off",
    "vat_included": "Price includes VAT",
    "reserve_vat_included": "Reserve price includes VAT",
}
LABELS = {name: one.label for name, one in schema.KEPT.items()} | HELPERS

CHOICES = {
    "decimal": {"point": "Point, as in 1,234.50", "comma": "Comma, as in 1.234,50"},
    "date_order": {"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"},
    "shape": {
        "bids": "A row per bid; a firm's further rows are variants",
        "items": "A row per pay item; a firm's rows add up to its bid",
        "wide": "A row per tender, with a column per bidder",
        "lots": "A row per item; each item is awarded on its own",
        "call-offs": "Call-offs under a framework; each date is a competition of its own",
    },
    "award_rule": {
        "lowest": "The lowest price wins",
        "highest": "The highest price wins",
        "scored": "Price and quality are scored",
        "auction": "An open auction, where rivals see the bids",
    },
    "totals": {"stated": "The amounts that the file states", "computed": "The computed amounts"},
    "alternates": {"skip": "No. The base bids count", "add": "Yes. Add them to the bids"},
    "winners": {"several": "Several firms can win the same tender or lot"},
    "renumbered": {
        "same": "The same tender. Keep its stored number",
        "different": "Another tender. Add it",
    },
    "accents": {"same": "The same firm. Merge the spellings", "different": "Another firm"},
    "blank_ids": {
        "fill": "They belong to the tender, lot or bidder above",
        "skip": "They do not. Leave out those without a tender",
    },
}
# What a word of the status column may mean.
MEANINGS = (*schema.STATUSES, "cancelled", "won", "lost")


class ReadKeywords(TypedDict, total=False):
    """The options as the Python API takes them. `ReadOptions` says what they mean."""

    columns: Mapping[str, str]
    decimal: Literal["point", "comma"] | None
    date_order: Literal["dmy", "mdy", "ymd"] | None
    time_zone: str | None
    statuses: Mapping[
        str, Literal["valid", "withdrawn", "disqualified", "cancelled", "won", "lost"]
    ]
    shape: Literal["bids", "items", "wide", "lots", "call-offs"] | None
    bidder_columns: str | Sequence[str]
    tender: str | None
    blank_ids: Literal["fill", "skip"] | None
    sheets: str | Sequence[str]
    header_row: int | None
    encoding: str | None
    award_rule: Literal["lowest", "highest", "scored", "auction"] | None
    rules: Mapping[str, Literal["lowest", "highest", "scored", "auction"]]
    discounts: bool | None
    vat_rate: float | None
    bidders: Mapping[str, Literal["estimate", "figure", "firm"]]
    totals: Literal["stated", "computed"] | None
    alternates: Literal["skip", "add"] | None
    winners: Literal["several"] | None
    bare_numbers: bool | None
    renumbered: Literal["same", "different"] | None
    accents: Literal["same", "different"] | None
    code_page: str | None
    register: "str | Path | pd.DataFrame | None"
    register_columns: Mapping[str, str]


@dataclass(frozen=True)
class ReadOptions:
    """columns: field to column. "" leaves a field out, and "times.csv:bidder" is for one file.
        "District + Year" joins several columns.
    statuses: a word of the status column, or a footnote, to one of the MEANINGS.
    award_rule: for the whole file. rules: a word of the award rule's column to its rule.
    bidders: a name among the bidders to "estimate", "firm" or "figure", such as an average.
    totals: which amounts count where those of pay items do not add up to the file's own.
    alternates: whether those that most firms priced are part of the bids.
    bare_numbers: a workbook whose cell formats cannot be read has none that matter.
    discounts: whether the bids are percentages off. vat_rate: in percent.
    tender: the id to give a file that is one tender and has no column for it.
    bidder_columns: in a file with a column per bidder, which columns those are.
    renumbered, accents: for an import, whether a new tender with a stored one's bids, or a new name
        that differs from a stored one only in its accents, is the "same" or "different".
    code_page: for files that are not Unicode, in place of a guess. A dataset remembers its own.
    register: a register of firms to go with the bids. `register_columns` is like `columns`.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    decimal: str | None = None
    date_order: str | None = None
    time_zone: str | None = None
    statuses: Mapping[str, str] = field(default_factory=dict)
    shape: str | None = None
    bidder_columns: tuple[str, ...] = ()
    tender: str | None = None
    blank_ids: str | None = None
    sheets: tuple[str, ...] = ()
    header_row: int | None = None
    encoding: str | None = None
    award_rule: str | None = None
    rules: Mapping[str, str] = field(default_factory=dict)
    discounts: bool | None = None
    vat_rate: float | None = None
    bidders: Mapping[str, str] = field(default_factory=dict)
    totals: str | None = None
    alternates: str | None = None
    winners: str | None = None
    bare_numbers: bool | None = None
    renumbered: str | None = None
    accents: str | None = None
    code_page: str | None = None
    register: "str | Path | pd.DataFrame | None" = field(default=None, compare=False)
    register_columns: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        """From `ReadKeywords`, which nothing has checked yet."""
        known = list(ReadKeywords.__annotations__)
        if unknown := next((name for name in keywords if name not in known), None):
            alike = difflib.get_close_matches(unknown, known, 1)
            listed = f"The options for reading are {wording.listing(known)}."
            raise InputError(
                f"There is no option “{unknown}”.", f"Is it “{alike[0]}”?" if alike else listed
            )
        return cls(**keywords)

    def __post_init__(self) -> None:
        for name in ("sheets", "bidder_columns"):
            given = getattr(self, name)
            several = isinstance(given, Collection) and not isinstance(given, str)
            names = given if several else [] if given is None else [given]
            object.__setattr__(self, name, tuple(map(str, names)))
        for name in ("columns", "statuses", "rules", "bidders", "register_columns"):
            if not isinstance(given := getattr(self, name), Mapping):
                raise _refusal(name, given, "Give it as a dictionary.")
            # A DataFrame's column names and a file's status codes may be numbers.
            pairs = {str(key): "" if one is None else str(one) for key, one in given.items()}
            object.__setattr__(self, name, pairs)
        fields = (key.rpartition(":")[2] for key in self.columns)
        _check("A field", fields, list(LABELS))
        _check("A status", self.statuses.values(), MEANINGS)
        _check("An award rule", self.rules.values(), schema.AWARD_RULES)
        _check("A bidder", self.bidders.values(), ["estimate", "figure", "firm"])
        for name, allowed in CHOICES.items():
            _check(f"The option {name}", [getattr(self, name)], list(allowed))
        if self.discounts not in (None, True, False):
            raise _refusal("discounts", self.discounts, "Use True or False.")
        if (row := self.header_row) and not (isinstance(row, Integral) and int(row) > 0):
            raise _refusal("header_row", row, "Give the number of a row, counted from 1.")
        if (rate := self.vat_rate) and not (isinstance(rate, Real) and 1 <= float(rate) <= 100):
            raise _refusal("vat_rate", rate, "Give it in percent, such as 20.")
        if (zone := self.time_zone) and str(zone) not in zoneinfo.available_timezones():
            raise _refusal("time_zone", zone, "Use a name such as Europe/Zurich or UTC.")


def _refusal(option: str, value: object, remedy: str) -> InputError:
    return InputError(f"The option {option} cannot be “{value}”.", remedy)


def _check(what: str, values: Iterable[str | None], allowed: Sequence[str]) -> None:
    for value in (one for one in values if one not in (None, *allowed)):
        raise InputError(f"{what} cannot be “{value}”.", f"Use {wording.listing(allowed, 'or')}.")


@dataclass(frozen=True)
class Question:
    """A command prints it, and the upload page makes it a widget.

    option: the field of ReadOptions that answers it. flag: the same on the command line.
    subjects: what there is to map or choose from, such as status words or sheets.
    file: for a question about columns, whose they are. Its subject is the field.
    """

    option: str
    text: str
    flag: str
    subjects: tuple[str, ...] = ()
    file: str = ""

    @property
    def topic(self) -> tuple[str, ...]:
        """Questions of one topic are answered together."""
        return (self.option, self.file, *self.subjects) if self.file else (self.option,)

    def __str__(self) -> str:
        return f"{self.text} Answer with {self.flag}."


def which_column(file: str, field: str, text: str, flag: str = "") -> Question:
    flag = flag or f"--map {field}=COLUMN, or with --map {field}= to do without"
    return Question("columns", text, flag, (field,), file)


class OpenQuestions(InputError):
    """The file can be read in more than one way. All that is open is asked at once."""

    def __init__(self, *questions: Question) -> None:
        super().__init__("\n".join(question.text for question in questions))
        self.questions = questions

    def __str__(self) -> str:
        return "\n".join(map(str, self.questions))
