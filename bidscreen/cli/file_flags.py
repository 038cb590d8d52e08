"""The flags that say how to read a file, shared by every command that takes one."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from bidscreen.bids.schema import AWARD_RULES
from bidscreen.cli import output

if TYPE_CHECKING:
    from bidscreen.intake import ReadOptions
    from bidscreen.workflows.screened_market import Screened


def pairs(context: click.Context, flag: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    # A field's name has no "=", and neither has a status; a column or a status word may.
    split = str.partition if flag.name == "read_columns" else str.rpartition
    found: dict[str, str] = {}
    for left, sign, right in (split(pair, "=") for pair in given):
        if not sign:
            raise click.BadParameter(f"write it as {flag.metavar}.")
        if found.setdefault(left.strip(), right.strip()) != right.strip():
            raise click.BadParameter(f"{left} is given twice.")
    return found


def _choice(*words: str) -> click.Choice:
    return click.Choice(words, case_sensitive=False)


_FLAGS: dict[str, tuple[str, dict[str, Any]]] = {
    "columns": (
        "--map",
        {
            "metavar": "FIELD=COLUMN",
            "multiple": True,
            "callback": pairs,
            "help": "Name a field's column. FIELD= leaves the field out.",
        },
    ),
    "decimal": ("--decimal", {"type": _choice("point", "comma"), "help": "The decimal mark."}),
    "date_order": (
        "--date-order",
        {"type": _choice("dmy", "mdy", "ymd"), "help": "How to read 03/04/2024."},
    ),
    "time_zone": (
        "--time-zone",
        {"metavar": "ZONE", "help": "Of times without an offset, such as Europe/Zurich."},
    ),
    "statuses": (
        "--status",
        {
            "metavar": "WORD=STATUS",
            "multiple": True,
            "callback": pairs,
            "help": "What a word or footnote means: valid, withdrawn, disqualified or cancelled.",
        },
    ),
    "shape": (
        "--shape",
        {
            "type": _choice("bids", "items", "wide", "lots", "call-offs"),
            "help": "Bids, pay items, a column per bidder, or items or call-offs awarded apart.",
        },
    ),
    "award_rule": (
        "--award-rule",
        {"type": _choice(*AWARD_RULES), "help": "How all the file's tenders were awarded."},
    ),
    "rules": (
        "--rule",
        {
            "metavar": "WORD=RULE",
            "multiple": True,
            "callback": pairs,
            "help": "Which award rule a word of the file means.",
        },
    ),
    "bidders": (
        "--bidder",
        {
            "metavar": "NAME=KIND",
            "multiple": True,
            "callback": pairs,
            "help": "Whether a name among the bidders is an estimate or a firm.",
        },
    ),
    "discounts": (
        "--discounts/--no-discounts",
        {"default": None, "help": "Whether the bids are percentages off."},
    ),
    "vat_rate": (
        "--vat-rate",
        {"type": float, "metavar": "PERCENT", "help": "To compare amounts with and without VAT."},
    ),
    "bidder_columns": (
        "--bidder-column",
        {"metavar": "COLUMN", "multiple": True, "help": "A column of one bidder's prices."},
    ),
    "tender": ("--one-tender", {"metavar": "ID", "help": "The file is one tender, with this id."}),
    "blank_ids": (
        "--blank-ids",
        {"type": _choice("fill", "skip"), "help": "Fill blank tender ids from above, or skip."},
    ),
    "sheets": ("--sheet", {"metavar": "NAME", "multiple": True, "help": "A sheet to read."}),
    "header_row": (
        "--header-row",
        {"type": click.IntRange(1, 1000), "metavar": "N", "help": "The row of column names."},
    ),
    "encoding": ("--encoding", {"metavar": "NAME", "help": "Such as utf-8 or windows-1252."}),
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
def screened(source: str, read_options: "ReadOptions") -> Iterator["Screened"]:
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
