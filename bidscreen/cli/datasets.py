"""bidscreen datasets, undo, redo, rename, delete, verify, backup and restore"""

from pathlib import Path

import click

from bidscreen.cli import output
from bidscreen.errors import InputError
from bidscreen.text import wording


@click.command("datasets")
@click.argument("name", required=False)
def list_datasets(name: str | None) -> None:
    """List the stored datasets, or the batches of one."""
    from bidscreen.store import contents, datasets

    if name is None:
        for dataset in datasets.list_all():
            output.say(dataset.name)
            try:
                contents.revision(dataset)
            except InputError as damage:
                output.note(str(damage))
        return
    for batch in contents.history(datasets.get(name)).itertuples():
        output.say(
            f"Batch {batch.batch}, {batch.added_at:%Y-%m-%d %H:%M} UTC, {batch.files}: "
            f"{batch.bids_added:,} bids added, {batch.bids_changed:,} changed, "
            f"{batch.bids_removed:,} removed{' (undone)' if batch.undone else ''}"
        )


@click.command()
@click.argument("name")
@click.argument("batch", type=int)
def undo(name: str, batch: int) -> None:
    """Undo a batch, restoring what it replaced."""
    from bidscreen.store import batches, datasets

    output.say(batches.undo(datasets.get(name), batch).summary)


@click.command()
@click.argument("name")
@click.argument("batch", type=int)
def redo(name: str, batch: int) -> None:
    """Put an undone batch back."""
    from bidscreen.store import batches, datasets

    output.say(batches.redo(datasets.get(name), batch).summary)


@click.command()
@click.argument("name")
@click.argument("new_name")
def rename(name: str, new_name: str) -> None:
    """Rename a dataset."""
    from bidscreen.store import datasets

    output.say(f"Renamed to “{datasets.rename(datasets.get(name), new_name).name}”.")


@click.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def delete(name: str, yes: bool) -> None:
    """Delete a dataset for good."""
    from bidscreen.store import datasets

    dataset = datasets.get(name)
    if not yes:
        output.say(f"This removes “{dataset.name}” with its batches and review notes for good.")
        click.confirm("Delete it?", abort=True)
    datasets.delete(dataset)
    output.say(f"“{dataset.name}” is deleted.")


@click.command()
@click.option("--accept-loss", is_flag=True, help="Carry on without what a lost catalogue held.")
def verify(accept_loss: bool) -> None:
    """Read the whole workspace through, and name anything that is damaged."""
    from bidscreen.store import backup

    sound = backup.verify(accept_loss)
    output.say(f"No damage found in {wording.count(len(sound), 'dataset')}.")


@click.command()
@click.option("--out", type=output.OUT, required=True, help="The .zip file to write.")
def backup(out: Path) -> None:
    """Save every dataset, review note and model in one file."""
    from bidscreen.store import backup

    output.say(f"Wrote {out}, with {wording.count(len(backup.save(out)), 'dataset')}.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--dataset", "names", metavar="NAME", multiple=True, help="Restore only this one. Repeatable."
)
@click.option("--list", "only_list", is_flag=True, help="Say what it holds, and restore nothing.")
def restore(file: Path, names: tuple[str, ...], only_list: bool) -> None:
    """Bring back what a backup holds. Nothing sound is overwritten."""
    from bidscreen.store import backup

    if only_list:
        lines = [entry.words for entry in backup.inspect(file)]
        output.say("\n".join(lines) or "The backup has no datasets.")
        return
    restored = backup.restore(file, names or None, others=not names)
    if not restored.complete:
        raise InputError(restored.summary)
    output.say(restored.summary)
