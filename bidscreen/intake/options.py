"""What the user may state about a file. Whatever is left unstated, the file has to settle."""

import zoneinfo
from collections.abc import Mapping
from dataclasses import dataclass, field

from bidscreen.bids import schema
from bidscreen.errors import InputError
from bidscreen.text import wording

# Columns that help to read a file, and are not kept as fields.
HELPERS = {
    "submitted_time": "Submission time of day",
    "deadline_time": "Deadline time of day",
    "item": "Pay item",
    "quantity": "Quantity",
    "unit_price": "Unit price",
    "bid_id": "Bid id",
    "withdrawn": "Withdrawn, yes or no",
    "disqualified": "Disqualified, yes or no",
    "alternate": "Alternate of a pay item",
    "call_off": "Call-off",
    "vat_included": "Price includes VAT",
    "reserve_vat_included": "Reserve price includes VAT",
}
LABELS = {name: one.label for name, one in schema.FIELDS.items()} | HELPERS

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
    "blank_ids": {
        "fill": "They belong to the tender, lot or bidder above",
        "skip": "They do not. Leave out those without a tender",
    },
}
# What a word of the status column may mean.
MEANINGS = (*schema.STATUSES, "cancelled")


@dataclass(frozen=True)
class ReadOptions:
    """columns: field to column. "" leaves a field out, and "times.csv:bidder" is for one file.
    statuses: a word of the status column, or a footnote, to one of the MEANINGS.
    award_rule: for the whole file. rules: a word of the award rule's column to its rule.
    bidders: a name among the bidders to "estimate" or "firm".
    discounts: whether the bids are percentages off. vat_rate: in percent.
    tender: the id to give a file that is one tender and has no column for it.
    bidder_columns: in a file with a column per bidder, which columns those are.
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

    def __post_init__(self) -> None:
        for name in ("sheets", "bidder_columns"):
            if isinstance(one := getattr(self, name), str):
                object.__setattr__(self, name, (one,))
        for key in self.columns:
            _check("A field", key.rpartition(":")[2], list(LABELS))
        for status in self.statuses.values():
            _check("A status", status, list(MEANINGS))
        for rule in self.rules.values():
            _check("An award rule", rule, list(schema.AWARD_RULES))
        for kind in self.bidders.values():
            _check("A bidder", kind, ["estimate", "firm"])
        if self.vat_rate and not (
            isinstance(self.vat_rate, int | float) and 1 <= self.vat_rate <= 100
        ):
            raise InputError(
                f"A VAT rate cannot be {self.vat_rate}.", "Give it in percent, such as 20."
            )
        for name, allowed in CHOICES.items():
            if (value := getattr(self, name)) is not None:
                _check(f"The option {name}", value, list(allowed))
        if self.time_zone and self.time_zone not in zoneinfo.available_timezones():
            raise InputError(
                f"“{self.time_zone}” is not a time zone.",
                "Use a name such as Europe/Zurich or UTC.",
            )


def _check(what: str, value: str, allowed: list[str]) -> None:
    if value not in allowed:
        raise InputError(f"{what} cannot be “{value}”.", f"Use {wording.listing(allowed, 'or')}.")
