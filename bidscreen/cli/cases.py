"""bidscreen referral and damages"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidscreen.cli import file_flags, output

if TYPE_CHECKING:
    from bidscreen.intake import ReadOptions

_DAY = {"metavar": "YYYY-MM-DD"}
_SHARED: dict[str, dict[str, Any]] = {
    "--lead": {"type": int, "metavar": "N", "help": "The N-th lead, with no case opened."},
    "--case": {"type": int, "metavar": "N", "help": "The dataset's case of this number."},
    "--currency": {"default": "", "help": "Of data that states none, such as INR."},
    "--comparison": {"metavar": "KIND", "help": "For damages: firms, regions, periods or stated."},
    "--percent": {"type": float, "help": "The overcharge to assume, in % of the price paid."},
    "--affected": {"metavar": "won|all", "help": "The tenders that the suspected won, or all."},
    "--start": {"help": "Only tenders from this day are affected.", **_DAY},
    "--end": {"help": "Only tenders up to this day are affected.", **_DAY},
    "--left-out": {"multiple": True, "metavar": "TENDER", "help": "Not affected. One per tender."},
    "--interest": {"type": float, "help": "In % a year, from each tender's date."},
    "--compound/--simple": {"default": None, "help": "The kind of interest. Simple by default."},
    "--until": {"help": "The last day of interest. Today by default.", **_DAY},
}


def _shared(command: Callable[..., None]) -> Callable[..., None]:
    for flag, declared in reversed(_SHARED.items()):
        command = click.option(flag, **declared)(command)
    return command


def _given(flags: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value not in (None, ())}


@click.command()
@click.argument("source")
@click.option("--out", type=output.OUT, required=True, help="The .docx file to write.")
@click.option("--bids", type=output.OUT, help="Also write its bids to this .xlsx or .csv file.")
@click.option("--template", type=click.Path(path_type=Path), help="The office's .docx or .dotx.")
@click.option("--legal-basis", default="", metavar="TEXT", help="Printed on the first page.")
@_shared
@file_flags.options
def referral(
    source: str,
    out: Path,
    bids: Path | None,
    template: Path | None,
    legal_basis: str,
    lead: int | None,
    case: int | None,
    currency: str,
    read_options: "ReadOptions",
    **assumptions: Any,
) -> None:
    """Write the referral of a lead or a case, for a lawyer to edit in Word."""
    from bidscreen.report.referral import write
    from bidscreen.workflows.cases.file import opened

    with file_flags.screened(source, read_options) as view:
        file = opened(view, source, read_options, lead, case, currency)
        write(file, view, out, template, legal_basis, _given(assumptions), bids)
    output.say(f"Wrote {out}.")


@click.command()
@click.argument("source")
@click.option("--out", type=output.OUT, help="Write the worksheet to this .xlsx file.")
@output.json_option
@_shared
@file_flags.options
def damages(
    source: str,
    out: Path | None,
    as_json: bool,
    lead: int | None,
    case: int | None,
    currency: str,
    read_options: "ReadOptions",
    **assumptions: Any,
) -> None:
    """The overcharge in a lead or a case, by buyer and year, with interest."""
    from bidscreen.report import worksheet
    from bidscreen.workflows.cases.file import opened, worksheet_of

    with file_flags.screened(source, read_options) as view:
        file = opened(view, source, read_options, lead, case, currency)
        sheet = worksheet_of(file, view, _given(assumptions))
    if out:
        worksheet.write(sheet, out)
    if as_json:
        output.print_json(sheet.summary())
        return
    output.say("\n  - ".join([sheet.headline, *worksheet.assumptions(sheet)]))
    for table in (worksheet.comparisons(sheet), worksheet.amounts(sheet)):
        output.say("\n" + table.astype("str").fillna("").to_string(index=False, max_colwidth=50))
