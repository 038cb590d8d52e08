"""bidscreen check and bidscreen documents"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidscreen import paths
from bidscreen.cli import file_flags, output
from bidscreen.errors import InputError

if TYPE_CHECKING:
    from bidscreen.check.result import Check
    from bidscreen.documents import Comparison

_HOW_TO_ANSWER = (
    "If the queried rows are right, add --confirm. If one is no bid, add --row NAME=estimate or "
    "--row NAME=nothing, with its name or number."
)
_reference_option = click.option(
    "--reference",
    metavar="FILE",
    multiple=True,
    help="A document or blank form of the tender. What comes from it is set aside.",
)


@click.command()
@click.argument("prices", metavar="PRICE...", nargs=-1, required=True)
@click.option(
    "--buying",
    type=click.Choice(["construction", "goods", "services"]),
    help="What is bought. The Swiss rule holds for construction alone.",
)
@click.option(
    "--benchmark",
    metavar="NAME",
    help="“paper” (Wallimann and Sticher's Swiss rule), a dataset or a trained model.",
)
@click.option("--dataset", metavar="NAME", help="Where to look up the firms' past and leakage.")
@click.option("--tender", "tender_id", default="", metavar="ID", help="The tender's number.")
@click.option("--lot", default="")
@click.option("--buyer")
@click.option("--region")
@click.option("--category")
@click.option("--date", type=click.DateTime(["%Y-%m-%d"]), help="The tender's date.")
@click.option("--deadline", metavar="TIME", help="When bidding closed.")
@click.option("--reserve-price", metavar="AMOUNT", help="The buyer's ceiling or estimate.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]))
@click.option(
    "--row",
    "rows",
    metavar="NAME=ROLE",
    multiple=True,
    callback=file_flags.pairs,
    help="Make the row of this name or number a bid, the estimate or nothing.",
)
@click.option("--offer", "offers", metavar="FIRM=FILE", multiple=True, help="Compare these files.")
@_reference_option
@click.option("--confirm", "confirmed", is_flag=True, help="The queried rows are right.")
@click.option("--note", type=output.OUT, help="Write a one-page note to this .html file.")
@click.option("--save", metavar="DATASET", help="Add the tender to this dataset.")
@output.json_option
def check(
    prices: tuple[str, ...], note: Path | None, save: str | None, as_json: bool, **details: Any
) -> None:
    """Check the bids of one tender.

    A PRICE is an amount, "FIRM=AMOUNT" or "FIRM;AMOUNT;TIME". A single - reads rows copied from
    a spreadsheet on standard input.
    """
    from bidscreen.workflows import checking

    given = output.piped_text() if prices == ("-",) else prices[0] if len(prices) == 1 else prices
    offers, reference = details.pop("offers"), details.pop("reference")
    compared = _compared(offers, reference) if offers or reference else None
    checked = checking.check_tender(given, offers=compared, **details)
    if save:
        outcome = checking.save(checked, save)
        if outcome.state == "needs_decision":
            raise InputError(
                f"“{outcome.dataset.name}” holds this tender with other bids or details, so "
                "nothing was saved.",
                "Use another --tender, or replace it on the dashboard's check page.",
            )
        output.note(outcome.summary)
    if note:
        from bidscreen.report.note import render

        paths.write_whole(note, render(checked).encode())
        output.note(f"Wrote the note to {note}.")
    asked = () if checked.confirmed else checked.queries()
    steps = [*checked.next_steps, *([_HOW_TO_ANSWER] if asked else [])]
    if as_json:
        for query in asked:
            output.note(f"Likely typo: {query}" if query not in checked.queries("typo") else query)
        output.print_json(checked.summary() | {"next_steps": steps})
    else:
        output.say(_in_words(checked, steps))


def _in_words(checked: "Check", steps: list[str]) -> str:
    judgement = checked.judgement
    rows = checked.rows[["label", "written", "role"]].fillna("no price").itertuples()
    sections = {
        "The rows": [f"{n}. {label}, {price}: {role}" for n, label, price, role in rows],
        "What the offers share": checked.offers.grounds if checked.offers else [],
        "The rule": [*(gauge.sentence for gauge in judgement.gauges), *judgement.rule],
        "How the bids were read": checked.remarks,
        "These firms before": checked.history,
        "Other tests": checked.other_tests,
        "What to do next": steps,
    }
    return _in_sections(checked.headline, checked.detail, sections)


@click.command()
@click.argument("offers", metavar="FIRM=FILE...", nargs=-1, required=True)
@_reference_option
@output.json_option
def documents(offers: tuple[str, ...], reference: tuple[str, ...], as_json: bool) -> None:
    """Find what rivals' offers share, in PDF, Word or Excel. Name a firm once for each file."""
    found = _compared(offers, reference)
    if as_json:
        for line in found.untested:
            output.note(f"Not tested: {line}")
        output.print_json(found.summary())
    else:
        sections = {"Matches": found.grounds, "Set aside": found.set_aside}
        output.say(_in_sections(found.finding.headline, found.finding.detail, sections))


def _compared(offers: Sequence[str], reference: Sequence[str]) -> "Comparison":
    from bidscreen.documents.matching import compare_documents

    files: dict[str, list[str]] = {}
    for firm, _, file in (offer.partition("=") for offer in offers):
        if not file:
            raise InputError(f"“{firm}” is not a firm with its file.", "Write it as FIRM=FILE.")
        files.setdefault(firm, []).append(file)
    return compare_documents(files, reference)


def _in_sections(headline: str, detail: str, sections: Mapping[str, Sequence[str]]) -> str:
    listed = (
        "\n".join([f"{title}:", *(f"- {line}" for line in lines)])
        for title, lines in sections.items()
        if lines
    )
    return "\n\n".join([f"{headline}\n{detail}".strip(), *listed])
