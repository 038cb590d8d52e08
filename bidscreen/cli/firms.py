"""bidscreen firms, and bidscreen links"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidscreen.cli import file_flags, output
from bidscreen.errors import InputError
from bidscreen.text import wording

if TYPE_CHECKING:
    import pandas as pd

    from bidscreen.analyses.firms import GroupResult
    from bidscreen.intake import ReadOptions

_MOST_TOLD = 10


@click.command()
@click.argument("source")
@click.option("--test", multiple=True, metavar="FIRM", help="Test just these firms; one per name.")
@click.option(
    "--by",
    type=click.Choice(["group", "firm", "pair"]),
    default="group",
    help="List groups, or score every firm or pair.",
)
@click.option("--level", type=float, help="Accepted chance of any false group (0.05).")
@click.option("--minutes", type=float, help="Bids this close count as sent together (10).")
@click.option("--most-tested", type=int, help="Test this many groups; by default 600 to 4,000.")
@output.out_option
@output.json_option
@file_flags.options
def firms(
    source: str,
    test: tuple[str, ...],
    by: str,
    out: Path | None,
    as_json: bool,
    read_options: "ReadOptions",
    **chosen: Any,
) -> None:
    """Find groups of firms whose bidding stands out, test firms that you name, or score all."""
    from bidscreen.analyses.firms import GroupSettings

    if test and by != "group":
        raise InputError(f"--test gives one group, so it does not go with --by {by}.")
    settings = GroupSettings(**{name: value for name, value in chosen.items() if value is not None})
    with file_flags.screened(source, read_options) as opened:
        screened = replace(opened, group_settings=settings).testing(test)
        if by == "group":
            result = screened.groups
            table, summary, told = result.table(), result.summary(), _groups(result)
        else:
            table = screened.scores.firms if by == "firm" else screened.scores.pairs
            summary = {f"{by}s": table.to_dict("records")} if as_json else {}
            told = _scores(table, by)
    if out:
        output.write_table(table, out)
    if as_json:
        output.print_json(summary)
    else:
        output.say("\n".join(told))


def _groups(result: "GroupResult") -> Iterator[str]:
    yield f"{result.headline}\n{result.detail}\n{result.timing_note}".rstrip()
    told = (result.significant + result.worth_a_look or result.groups[:1])[:_MOST_TOLD]
    for number, group in enumerate(told, 1):
        yield "" if result.named else f"\nGroup {number}: {group.headline}"
        in_full = group.significant or number == 1
        yield from (f"  - {sentence}" for sentence in (group.evidence if in_full else group.facts))
    for firm in result.losers:
        yield f"\n{firm.name} bids often and almost never wins."
        yield from (f"  - {sentence}" for sentence in firm.facts)
    if rest := len(result.groups) - len(told):
        yield f"\n{rest:,} more with --out or --json."


def _scores(table: "pd.DataFrame", by: str) -> Iterator[str]:
    from bidscreen.analyses.firms import scores

    reading = f"{scores.READING[by + 's']} It is no test: every market has a top."
    yield scores.NO_PAIRS if table.empty else reading
    signs = scores.FIRM_SIGNS if by == "firm" else scores.PAIR_SIGNS
    for _, row in table.head(_MOST_TOLD).iterrows():
        who = row["bidder"] if by == "firm" else f"{row['firm_a']} and {row['firm_b']}"
        points = row[list(signs)].dropna().sort_values(ascending=False)
        behind = ", ".join(
            f"{signs[name][0].lower()} {points[name]:.1f}" for name in points.index[points > 0]
        )
        score = f"{row['score']:>15,.0f}" if by == "firm" else f"{row['score']:6.1f}"
        yield f"{score}  {who}: {behind or 'no sign'}"
    if len(table) > _MOST_TOLD:
        yield f"{len(table) - _MOST_TOLD:,} more with --out or --json."


@click.command()
@click.argument("source")
@output.out_option
@output.json_option
@file_flags.options
def links(source: str, out: Path | None, as_json: bool, read_options: "ReadOptions") -> None:
    """Rivals that share an owner, a director, an account, a sender or a contact."""
    with file_flags.screened(source, read_options) as screened:
        found, answer = screened.links, screened.links_finding
    table = found.table()
    if out:
        output.write_table(table.assign(firms=table["firms"].str.join(" | ")), out)
    if as_json:
        listed = {
            "links": table.to_dict("records"),
            "set_aside": found.set_aside.to_dict("records"),
        }
        return output.print_json({"headline": answer.headline, "notes": found.notes} | listed)
    output.say(f"{answer.headline} {answer.detail}")
    for row in table.head(_MOST_TOLD).itertuples():
        tenders = wording.count(row.tenders, "tender") + ", by name alone" * row.by_name
        output.say(f"  {wording.listing(row.firms)} ({tenders}): {row.kind} {row.shared}")
    if len(table) > _MOST_TOLD:
        output.say(f"{len(table) - _MOST_TOLD:,} more with --out or --json.")
