"""bidscreen import, and bidscreen export"""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bidscreen import paths
from bidscreen.cli import file_flags, output
from bidscreen.errors import InputError

if TYPE_CHECKING:
    from bidscreen.intake import ReadOptions
    from bidscreen.store.batches import ImportResult, OnChange

_DIFFERENCES_SHOWN = 20
_SAME = click.Choice(["same", "different"])


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--dataset",
    metavar="NAME",
    help="Created if there is none. By default, where the last such file went.",
)
@click.option("--add", is_flag=True, help="Add bids and fill blanks in tenders already stored.")
@click.option("--correct", is_flag=True, help="Change their values too, and keep their other bids.")
@click.option("--replace", is_flag=True, help="Put this batch's version of such tenders in force.")
@click.option(
    "--renumbered", type=_SAME, help="What a new tender with a stored one's bids and date is."
)
@click.option(
    "--accents", type=_SAME, help="What a firm is whose name differs from one only in accents."
)
@click.option("--differences", type=output.OUT, help="Write all differences to this file.")
@click.option("--forget", is_flag=True, help="Do not use the choices made for earlier such files.")
@click.option("--no-news", is_flag=True, help="Do not screen the dataset to say what is new.")
@click.option("--digest", type=output.OUT, help="Write what is new, leads too, to this .html file.")
@click.option(
    "--dashboard",
    default="http://localhost:8501",
    metavar="ADDRESS",
    help="For the digest's links.",
)
@click.option("--remove-register", is_flag=True, help="Remove the dataset's register for good.")
@file_flags.options
def import_(
    files: tuple[Path, ...],
    dataset: str | None,
    add: bool,
    correct: bool,
    replace: bool,
    renumbered: str | None,
    accents: str | None,
    differences: Path | None,
    forget: bool,
    no_news: bool,
    digest: Path | None,
    dashboard: str,
    remove_register: bool,
    read_options: "ReadOptions",
) -> None:
    """Add files to a dataset as one batch, whole or not at all, or give it a register."""
    from bidscreen.store import datasets
    from bidscreen.workflows import importing

    if remove_register or not files:
        if files or not dataset or remove_register == bool(read_options.register):
            raise click.UsageError("Name files, or --dataset with --register or --remove-register.")
        if remove_register:
            return output.say(importing.remove_register(datasets.get(dataset)))
        return output.say(importing.import_register(dataset, read_options, file_flags.tell))
    if add + correct + replace > 1:
        raise click.UsageError("Use one of --add, --correct and --replace.")
    on_change: OnChange = (
        "replace" if replace else "correct" if correct else "add" if add else "ask"
    )
    read_options = dataclasses.replace(read_options, renumbered=renumbered, accents=accents)
    with output.progress_line() as progress:
        outcome = importing.import_files(
            files, dataset, read_options, on_change, progress, file_flags.tell, forget
        )
    if differences:
        output.write_table(outcome.differences, differences)
    if len(outcome.differences):
        _show_differences(outcome)
    said = outcome.summary
    if outcome.undecided:
        said += "".join(f"\n--{choice} {effects}." for choice, effects in outcome.choices.items())
    if outcome.state == "needs_decision":
        raise InputError(said)
    output.say(said)
    if digest or (outcome.state == "stored" and not no_news):
        _tell_what_is_new(outcome, digest, dashboard)


def _tell_what_is_new(outcome: "ImportResult", file: Path | None, dashboard: str) -> None:
    from bidscreen.workflows import whats_new

    if outcome.state != "stored":
        output.note("Nothing was stored, so no digest was written.")
        return
    with output.progress_line() as progress:
        news = whats_new.after_import(outcome.dataset, progress)
        if file:
            from bidscreen.report import documents

            paths.write_whole(file, documents.on_batch(news, dashboard).encode())
    output.say("\n".join(news.lines(leads=bool(file))))


def _show_differences(outcome: "ImportResult") -> None:
    shown = outcome.differences.head(_DIFFERENCES_SHOWN).fillna("")
    output.say(shown.to_string(index=False, max_colwidth=40))
    if more := len(outcome.differences) - len(shown):
        output.say(f"And {more:,} more. --differences FILE writes them all.")


@click.command()
@click.argument("source")
@click.option("--out", type=output.OUT, help="Write the bids to this .csv or .xlsx file.")
@click.option("--items", type=output.OUT, help="Write a row per pay item, with its unit price.")
@click.option("--left-out", type=output.OUT, help="Write the rows that do not count, and why.")
@click.option("--blanked", type=output.OUT, help="Write a file's values that could not be read.")
@file_flags.options
def export(
    source: str,
    out: Path | None,
    items: Path | None,
    left_out: Path | None,
    blanked: Path | None,
    read_options: "ReadOptions",
) -> None:
    """Write the bids of a file or dataset as understood. Without --out, print them as CSV."""
    from bidscreen import intake
    from bidscreen.bids.market import prepare
    from bidscreen.intake import listings
    from bidscreen.report import tables
    from bidscreen.store import contents
    from bidscreen.store import left_out as stored_rows
    from bidscreen.store.datasets import Dataset
    from bidscreen.workflows import importing

    found = importing.locate(source)
    if isinstance(found, Dataset):
        if blanked:
            raise click.UsageError("--blanked is for a file. A dataset keeps only their counts.")
        bids, rejected, loaded = contents.bids(found), stored_rows.rows(found), []
    else:
        with output.progress_line() as progress:
            loaded = intake.load(found, read_options, progress)
            read = intake.understand(loaded, read_options, progress)
        file_flags.tell(read.remarks)
        bids, rejected = read.bids, read.rejected
        if blanked:
            output.write_table(read.blanked, blanked)
    if left_out:
        market = contents.market(found) if isinstance(found, Dataset) else prepare(bids)
        output.write_table(listings.left_out(rejected, market, loaded), left_out)
    del loaded
    if items:
        output.write_table(listings.pay_items(bids), items)
    if out:
        output.write_table(listings.exported(bids), out)
    elif not (items or left_out or blanked):
        click.echo(tables.as_csv(listings.exported(bids)), nl=False)
