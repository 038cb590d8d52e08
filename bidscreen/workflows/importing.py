"""Reading bids to screen them, or to keep them in a dataset."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from bidscreen import intake, parallel
from bidscreen.bids import schema
from bidscreen.bids.market import prepare
from bidscreen.errors import InputError
from bidscreen.intake import OpenQuestions, RawTable, Reading, ReadOptions, mapping
from bidscreen.intake.values import times
from bidscreen.progress import Progress, part, silent
from bidscreen.store import batches, contents, datasets
from bidscreen.store.datasets import Dataset
from bidscreen.store.documents import LAYOUTS
from bidscreen.text import wording
from bidscreen.workflows import screened

Origin: TypeAlias = str | Path | pd.DataFrame

# What holds for next month's file too. The time zone is kept by the dataset.
_LASTING = {
    "decimal": "decimal mark",
    "date_order": "date order",
    "shape": "shape",
    "blank_ids": "blank ids",
    "bidder_columns": "bidders' columns",
    "award_rule": "award rule",
    "discounts": "whether bids are discounts",
    "vat_rate": "VAT rate",
}
# Each word keeps its meaning, unless it is given another.
_MEANINGS = {"statuses": "status words", "rules": "words for award rules", "bidders": "estimates"}


def locate(source: Origin) -> list[Path] | pd.DataFrame | Dataset:
    """A file, or else the stored dataset of that name."""
    if isinstance(source, pd.DataFrame):
        return source
    if not isinstance(source, str | Path):
        raise InputError("A source is one file, the name of a dataset, or a pandas DataFrame.")
    if Path(source).is_file():
        return [Path(source)]
    if dataset := datasets.named(str(source)):
        return dataset
    names = wording.listing(f"“{one.name}”" for one in datasets.list_all())
    stored = f" The datasets are {names}." if names else ""
    raise InputError(f"There is no file or dataset “{source}”.{stored}")


def log(notes: list[str]) -> None:
    """As warnings, which Python shows by default: a guess about a file must not go unseen."""
    for note in notes:
        logging.getLogger("bidscreen").warning(note)


def open_source(source: Origin, options: ReadOptions = ReadOptions()) -> screened.Screened:
    opened, notes = open_with_notes(source, options)
    log(notes)
    return opened


def open_with_notes(
    source: Origin, options: ReadOptions, progress: Progress = silent
) -> tuple[screened.Screened, list[str]]:
    """Also says how a file was read. Nothing is stored, and no remembered choice is used."""
    found = locate(source)
    if isinstance(found, Dataset):
        ignored = ["The dataset is stored already, so the options for reading a file do not apply."]
        notes = ignored if options != ReadOptions() else []
        return screened.of_dataset(found), notes
    reading = intake.read(found, options, part(progress, 0, 0.8))
    progress(0.8, "Arranging the bids")
    return screened.of_market(reading.files[0], prepare(reading.bids)), reading.remarks


def bids_of(source: Origin, options: ReadOptions = ReadOptions()) -> pd.DataFrame:
    """The bids as understood, those that do not count too."""
    found = locate(source)
    if isinstance(found, Dataset):
        return contents.bids(found)
    reading = intake.read(found, options)
    log(reading.remarks)
    return reading.bids


@dataclass(frozen=True, eq=False)
class Pending:
    """A batch that has been read, and the choices to remember once it is stored."""

    reading: Reading
    zone_stated: bool
    choices: dict[str, Any]
    hashes: dict[str, str]


def import_files(
    source: Origin | Sequence[str | Path],
    dataset: str | None,
    options: ReadOptions = ReadOptions(),
    on_change: batches.OnChange = "ask",
    progress: Progress = silent,
    tell: Callable[[list[str]], None] = log,
    forget: bool = False,
) -> batches.Outcome:
    """Add one or more files to a dataset as one batch. `tell` hears how they were read.

    Without a `dataset`, they go where the last file with these columns went.
    """
    tables = load(source, options, part(progress, 0, 0.25), forget=forget)
    options, notes = (options, []) if forget else recalled(tables, options)
    dataset = _destination(tables, dataset, tell)
    pending = read_batch(tables, dataset, options, notes, part(progress, 0.25, 0.6))
    del tables
    tell(pending.reading.remarks)
    progress(0.6, "Storing the bids")
    return store(pending, dataset, on_change)


def _destination(
    tables: Sequence[RawTable], name: str | None, tell: Callable[[list[str]], None]
) -> str:
    last = last_dataset(tables)
    if name is None:
        if last is None:
            raise InputError(
                "No file with these columns was imported before.",
                "Name its dataset.",
                "--dataset NAME",
            )
        return last
    if last and not datasets.named(name):
        tell([f"This starts a new dataset. The last file with these columns went to “{last}”."])
    return name


def load(
    source: Origin | Sequence[str | Path],
    options: ReadOptions,
    progress: Progress = silent,
    most: int | None = None,
    forget: bool = False,
) -> list[RawTable]:
    """Like `intake.load`, but with the sheets that were chosen for such a workbook before."""
    if isinstance(source, pd.DataFrame):
        return intake.load(source, options)
    paths = [Path(one) for one in ([source] if isinstance(source, str | Path) else source)]
    if forget or options.sheets:
        return intake.load(paths, options, progress, most)
    try:
        tables = intake.load(paths, options, progress, most)
    except OpenQuestions as asked:
        if not (sheets := LAYOUTS.get(_layout_key("sheets", asked.questions[0].subjects))):
            raise
    else:
        names = tables[0].sheets
        if not (sheets := names and LAYOUTS.get(_layout_key("sheets", names))):
            return tables
    return intake.load(paths, replace(options, sheets=tuple(sheets)), progress, most)


def recalled(tables: Sequence[RawTable], options: ReadOptions) -> tuple[ReadOptions, list[str]]:
    """Complete `options` with what was chosen for files with the same columns, and say so."""
    notes = []
    for table in tables:
        before = LAYOUTS.get(_layout_key("columns", table.header)) or {}
        given = mapping.stated(table, options.columns)
        columns = {
            field: column
            for field, column in before.get("columns", {}).items()
            if field not in given and not (column and column in given.values())
        }
        meanings = {name: before.get(name, {}) | dict(getattr(options, name)) for name in _MEANINGS}
        added = [
            words for name, words in _MEANINGS.items() if meanings[name] != getattr(options, name)
        ]
        single: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name in _LASTING
            if (value := before.get(name)) not in (None, [], ())
            and getattr(options, name) in (None, ())
        }
        options = replace(
            options,
            columns={**options.columns, **{f"{table.name}:{f}": c for f, c in columns.items()}},
            **meanings,
            **single,
        )
        sheets = table.sheets and LAYOUTS.get(_layout_key("sheets", table.sheets))
        used = ["columns"] if columns else []
        used += ["sheets"] if sheets and not options.sheets else []
        used += [*added, *(_in_words(name, value) for name, value in single.items())]
        if used:
            notes.append(
                f"{table.name} is laid out like an earlier file, so the choices made for that one "
                f"apply: {wording.listing(used)}."
            )
    return options, notes


def _in_words(name: str, value: object) -> str:
    shown = {True: "yes", False: "no"}[value] if isinstance(value, bool) else value
    return _LASTING[name] if isinstance(value, tuple) else f"{_LASTING[name]} “{shown}”"


def last_dataset(tables: Sequence[RawTable]) -> str | None:
    """Where the last file with these columns went, if that dataset is still there."""
    layouts = (LAYOUTS.get(_layout_key("columns", table.header)) or {} for table in tables)
    names = (layout.get("dataset", "") for layout in layouts)
    return next((name for name in names if name and datasets.named(name)), None)


def _choices(tables: Sequence[RawTable], options: ReadOptions, dataset: str) -> dict[str, Any]:
    choices: dict[str, Any] = {}
    for table in tables:
        choices[_layout_key("columns", table.header)] = {
            "columns": mapping.stated(table, options.columns),
            **{name: dict(getattr(options, name)) for name in _MEANINGS},
            "dataset": " ".join(dataset.split()),
            **{name: getattr(options, name) for name in _LASTING},
        }
        if table.sheets and options.sheets:
            choices[_layout_key("sheets", table.sheets)] = list(options.sheets)
    return choices


def _layout_key(kind: str, names: Sequence[str]) -> str:
    return f"{kind} {hashlib.sha256(repr(sorted(names)).encode()).hexdigest()[:32]}"


def read_batch(
    tables: Sequence[RawTable],
    name: str,
    options: ReadOptions,
    notes: Sequence[str] = (),
    progress: Progress = silent,
) -> Pending:
    """Read tables for the dataset of this name, which need not exist. Nothing is stored."""
    dataset = datasets.named(name)
    zone = contents.time_zone(dataset) if dataset else None
    if zone and zone != "UTC" and not options.time_zone:
        options = replace(options, time_zone=zone)
        notes = [*notes, f"Times without an offset are in the dataset's time zone, {zone}."]
    stored = (lambda: contents.bids(dataset)) if dataset else None
    with parallel.in_thread(_hashes, tables) as hashes:
        reading = intake.understand(tables, options, progress, stored)
    if dataset and not options.time_zone:
        _check_clock(reading, dataset, zone)
    reading = replace(reading, notes=(*notes, *reading.notes))
    choices = _choices(tables, options, name)
    return Pending(reading, bool(options.time_zone), choices, hashes.result())


def _check_clock(reading: Reading, dataset: Dataset, zone: str | None) -> None:
    timed = set(schema.MOMENTS)
    if not timed & reading.fields or bool(zone) == bool(schema.time_zone(reading.bids)):
        return
    history = contents.history(dataset)
    if any(timed & set(fields) for fields in history["fields"][history["undone_at"].isna()]):
        have, lack = ("stored", "new") if zone else ("new", "stored")
        cause = f"The {have} times have a UTC offset, and the {lack} ones have none."
        raise OpenQuestions(times.which_zone(cause))


def store(
    pending: Pending, name: str, on_change: batches.OnChange = "ask", shown: str | None = None
) -> batches.Outcome:
    read = pending.reading
    notes = (*read.notes, *(question.text for question in read.questions))
    batch = batches.Batch(
        read.bids,
        read.rejected,
        read.fields,
        read.files,
        read.rows_read,
        notes,
        pending.zone_stated,
        pending.hashes,
    )
    outcome = batches.add(name, batch, on_change, shown=shown)
    if outcome.state != "needs_decision":
        for key, choices in pending.choices.items():
            LAYOUTS.put(key, choices)
    return outcome


def _hashes(tables: Sequence[RawTable]) -> dict[str, str]:
    """Not for a preview, which is never stored."""
    return {one.name: _sha256(one.path) for one in tables if one.path and not one.partial}


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
