"""bidscreen leads, queue, flags, market and report"""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bidscreen.cli import file_flags, output
from bidscreen.text import wording

if TYPE_CHECKING:
    from bidscreen.analyses.market import MarketResult
    from bidscreen.intake import ReadOptions

_MOST_TOLD = 10
_DAY = click.DateTime(["%Y-%m-%d"])


@click.command()
@click.argument("source")
@output.out_option
@output.json_option
@file_flags.options
def leads(source: str, out: Path | None, as_json: bool, read_options: "ReadOptions") -> None:
    """Whom to look at first, how much money it is, and on what evidence."""
    from bidscreen.triage import coverage
    from bidscreen.triage.leads import ORDER, table

    with file_flags.screened(source, read_options) as screened:
        found, answer = screened.leads, screened.leads_finding
    if out:
        output.write_table(table(found), out)
    if as_json:
        output.print_json({"headline": answer.headline, "leads": [one.summary() for one in found]})
        return
    output.say(f"{answer.headline} {answer.detail}")
    for label, figure in coverage.money(screened.market, screened.queue).items():
        output.say(f"{label}: {figure}")
    for number, lead in enumerate(found[:_MOST_TOLD], 1):
        output.say(f"\n{number}. {lead.standing}: {lead.who}\n   {lead.stakes}")
        for fact in lead.facts:
            output.say(f"   - {fact.text}")
        output.say(f"   Rule out first: {lead.innocent}")
    if len(found) > _MOST_TOLD:
        output.say(f"\n{len(found) - _MOST_TOLD:,} more with --out or --json.")
    if len(found) > 1:
        output.say(f"\n{ORDER}")


@click.command()
@click.argument("source")
@output.out_option
@output.json_option
@file_flags.options
def queue(source: str, out: Path | None, as_json: bool, read_options: "ReadOptions") -> None:
    """Every tender in order of priority, and which are on the review list."""
    from bidscreen.triage import flag_tables

    with file_flags.screened(source, read_options) as screened:
        rows = flag_tables.priorities(screened.review_list)
    if out:
        output.write_table(rows, out)
    listed = rows[rows["listed"] == 1]
    if as_json:
        first = listed.head(_MOST_TOLD).to_dict("records")
        output.print_json({"tenders": len(rows), "listed": len(listed), "first": first})
        return
    output.say(f"On the review list: {len(listed):,} of {wording.count(len(rows), 'tender')}.")
    for row in listed.head(_MOST_TOLD).itertuples():
        output.say(f"  {wording.tender_name(row.tender_id, row.lot)}: {row.flags}")


@click.command()
@click.argument("source")
@click.option(
    "--cut-off",
    "cut_offs",
    metavar="FLAG=NUMBER",
    multiple=True,
    callback=file_flags.pairs,
    help="Such as short_period=10.",
)
@click.option(
    "--by",
    type=click.Choice(["tender", "buyer", "firm"]),
    default="tender",
    help="The rows of --out: tenders, or each flag summed by buyer or by winner.",
)
@output.out_option
@output.json_option
@file_flags.options
def flags(
    source: str,
    cut_offs: dict[str, str],
    by: str,
    out: Path | None,
    as_json: bool,
    read_options: "ReadOptions",
) -> None:
    """Every indicator on every tender: 1, 0, or blank where it could not be tested."""
    from bidscreen.triage import flag_tables

    with file_flags.screened(source, read_options) as screened:
        screened = screened.with_cut_offs(cut_offs)
        queue, counts = screened.queue, flag_tables.per_indicator(screened.queue)
    if out:
        rows = flag_tables.per_tender(queue) if by == "tender" else screened.out_of_line(by)
        output.write_table(rows, out)
    if as_json:
        flagged = queue.column("flagged").sum()
        output.print_json(
            {"tenders": len(queue), "flagged": flagged, "indicators": counts.to_dict("index")}
        )
        return
    output.say(flag_tables.finding(queue).headline)
    for row in counts.itertuples():
        found = f"{row.flagged:,} of {row.tested:,} tested" if row.tested else row.obstacle
        output.say(f"\n{row.label} ({row.Index}): {found}\n  {row.cut_off}.")


@click.command()
@click.argument("source")
@click.option("--buyer", multiple=True, help="Only this buyer's tenders. Repeat for several.")
@click.option("--parent-buyer", multiple=True, help="Only the tenders of this body's buyers.")
@click.option("--category", multiple=True, help="Only this category.")
@click.option("--region", multiple=True, help="Only this region.")
@click.option("--firm", multiple=True, help="Only tenders in which one of these firms bid.")
@click.option("--start", type=_DAY, help="Only tenders from this day.")
@click.option("--end", type=_DAY, help="Only tenders up to this day.")
@output.json_option
@file_flags.options
def market(
    source: str,
    start: datetime | None,
    end: datetime | None,
    as_json: bool,
    read_options: "ReadOptions",
    **names: tuple[str, ...],
) -> None:
    """Test the whole market: dated breaks, missing or identical bids, and their order."""
    from bidscreen.bids.filters import Filters

    filters = Filters(start.date() if start else None, end.date() if end else None, **names)
    with file_flags.screened(source, read_options) as screened:
        narrowed = screened.narrowed(filters)
        result = narrowed.market_summary if as_json else narrowed.market_tests
    if as_json:
        output.print_json(result.summary())
    else:
        _tell_market(result)


def _tell_market(result: "MarketResult") -> None:
    output.say(f"{result.headline}\n{result.detail}".rstrip() + "\n")
    for sentence in result.facts:
        output.say(f"  - {sentence}")
    for part in result.standing_out[:_MOST_TOLD]:
        output.say(f"\nIn {part.label}: {wording.uncapitalised(part.headline)}")
    if len(result.standing_out) > _MOST_TOLD:
        output.say(f"\n{len(result.standing_out) - _MOST_TOLD:,} more with --json.")


@click.command()
@click.argument("source")
@click.option("--out", type=output.OUT, required=True, help="The .html file to write.")
@click.option("--tender", metavar="ID", help="Report on this tender alone.")
@click.option("--lot", default="", help="The tender's lot.")
@click.option("--group", type=int, metavar="N", help="Report on the N-th group of firms.")
@click.option("--test", multiple=True, metavar="FIRM", help="Report on these firms; one per name.")
@click.option("--model", metavar="NAME", help="Score cartels with this model, not the ranking.")
@file_flags.options
def report(
    source: str,
    out: Path,
    tender: str | None,
    lot: str,
    group: int | None,
    test: tuple[str, ...],
    model: str | None,
    read_options: "ReadOptions",
) -> None:
    """Write a report that opens offline and prints well."""
    from bidscreen.report import documents

    with file_flags.screened(source, read_options) as screened:
        documents.write_report(screened.scoring(model).testing(test), out, tender, lot, group)
    output.say(f"Wrote {out}.")
