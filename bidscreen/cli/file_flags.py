"""The flags that say how to read a file, shared by every command that takes one."""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from bidscreen.bids.schema import AWARD_RULES, TENDER_KEY
from bidscreen.cli import output

if TYPE_CHECKING:
    from bidscreen.intake import ReadOptions
    from bidscreen.workflows.screened_market import ScreenedMarket

_Flag = tuple[str, dict[str, Any]]


def pairs(context: click.Context, flag: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    # A field's name has no "=", and neither has a status; a column or a status word may.
    split = str.partition if str(flag.name).endswith("columns") else str.rpartition
    found: dict[str, str] = {}
    for left, sign, right in (split(pair, "=") for pair in given):
        if not sign:
            raise click.BadParameter(f"write it as {flag.metavar}.")
        if found.setdefault(left.strip(), right.strip()) == right.strip():
            continue
        if flag.name == "read_columns" and left.strip() in TENDER_KEY:
            found[left.strip()] += f"+{right}"
        else:
            raise click.BadParameter(f"{left} is given twice.")
    return found


def _choice(flag: str, words: Sequence[str], meaning: str) -> _Flag:
    return flag, {"type": click.Choice(words, case_sensitive=False), "help": meaning}


def _value(flag: str, metavar: str, meaning: str, **settings: Any) -> _Flag:
    return flag, {"metavar": metavar, "help": meaning, **settings}


_pairs = functools.partial(_value, multiple=True, callback=pairs)
_FLAGS: dict[str, _Flag] = {
    "columns": _pairs(
        "--map", "FIELD=COLUMN", "Name a field's column, or A+B for several. FIELD= leaves it out."
    ),
    "decimal": _choice("--decimal", ("point", "comma"), "The decimal mark."),
    "date_order": _choice("--date-order", ("dmy", "mdy", "ymd"), "How to read 03/04/2024."),
    "time_zone": _value(
        "--time-zone", "ZONE", "Of times without an offset, such as Europe/Zurich."
    ),
    "statuses": _pairs(
        "--status",
        "WORD=STATUS",
        "What a word or footnote means: valid, withdrawn, disqualified, cancelled, won or lost.",
    ),
    "shape": _choice(
        "--shape",
        ("bids", "items", "wide", "lots", "call-offs"),
        "Bids, pay items, a column per bidder, or items or call-offs awarded apart.",
    ),
    "award_rule": _choice("--award-rule", AWARD_RULES, "How all the file's tenders were awarded."),
    "rules": _pairs("--rule", "WORD=RULE", "Which award rule a word of the file means."),
    "bidders": _pairs(
        "--bidder", "NAME=KIND", "Whether a name among the bidders is an estimate, figure or firm."
    ),
    "totals": _choice("--totals", ("stated", "computed"), "What counts where sums do not agree."),
    "alternates": _choice("--alternates", ("skip", "add"), "Pay items outside the base bid."),
    "winners": _choice("--winners", ("several",), "Several firms can win one tender or lot."),
    "bare_numbers": (
        "--bare-numbers",
        {"is_flag": True, "default": None, "help": "Do without cell formats that cannot be read."},
    ),
    "discounts": (
        "--discounts/--no-discounts",
        {"default": None, "help": "Whether the bids are percentages off."},
    ),
    "vat_rate": _value(
        "--vat-rate", "PERCENT", "To compare amounts with and without VAT.", type=float
    ),
    "bidder_columns": _value(
        "--bidder-column", "COLUMN", "A column of one bidder's prices.", multiple=True
    ),
    "tender": _value("--one-tender", "ID", "The file is one tender, with this id."),
    "blank_ids": _choice(
        "--blank-ids", ("fill", "skip"), "Fill blank tender ids from above, or skip."
    ),
    "sheets": _value("--sheet", "NAME", "A sheet to read.", multiple=True),
    "header_row": _value(
        "--header-row", "N", "The row of column names.", type=click.IntRange(1, 1000)
    ),
    "encoding": _value("--encoding", "NAME", "Such as utf-8 or windows-1252."),
    "register": _value(
        "--register", "FILE", "The firms' owners, directors, accounts and contacts."
    ),
    "register_columns": _pairs("--register-map", "FIELD=COLUMN", "Like --map, for the register."),
}


def options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the reading flags to a command, which receives them as `read_options`."""

    @functools.wraps(command)
    def with_read_options(**given: Any) -> None:
        from bidscreen.intake import ReadOptions

        stated = {name: given.pop(f"read_{name}") for name in _FLAGS}
        command(**given, read_options=ReadOptions(**stated))

    decorated: Callable[..., None] = with_read_options
    for name, (flag, settings) in reversed(_FLAGS.items()):
        decorated = click.option(flag, f"read_{name}", **settings)(decorated)
    return decorated


@contextmanager
def screened(source: str, read_options: "ReadOptions") -> Iterator["ScreenedMarket"]:
    """Open a file or a dataset, with notes on its reading, and progress, on standard error."""
    from bidscreen.intake import listings
    from bidscreen.workflows import importing

    with output.progress_line() as progress:
        opened, notes = importing.open_with_notes(source, read_options, progress)
        tell(notes)
        if uncounted := listings.not_counted(opened.market):
            output.note(f"{uncounted} `bidscreen export --left-out FILE` lists them.")
        tell(list(opened.notes))
        yield replace(opened, progress=progress)


def tell(notes: list[str]) -> None:
    for note in notes:
        output.note(note)
