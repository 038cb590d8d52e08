"""Reading bids to screen them, or to keep them in a dataset."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from bidscreen import intake, parallel
from bidscreen.bids import schema
from bidscreen.bids.market import prepare
from bidscreen.bids.register import resolve
from bidscreen.bids.rejections import HARMLESS
from bidscreen.errors import InputError
from bidscreen.intake import OpenQuestions, RawTable, Reading, ReadOptions, registers
from bidscreen.intake.shapes import layout
from bidscreen.intake.table import files_of
from bidscreen.intake.values import cells, times
from bidscreen.progress import Progress, part, silent
from bidscreen.store import batches, cases, contents, datasets
from bidscreen.store import registers as stored_registers
from bidscreen.store.database import Damaged
from bidscreen.store.datasets import Dataset
from bidscreen.text import wording
from bidscreen.workflows import remembered, screened_dataset
from bidscreen.workflows.screened_market import ScreenedMarket

Origin: TypeAlias = str | Path | pd.DataFrame


def locate(source: Origin) -> list[Path] | pd.DataFrame | Dataset:
    """A file, or else the stored dataset of that name, or else a folder."""
    if isinstance(source, pd.DataFrame):
        return source
    if not isinstance(source, str | Path):
        raise InputError(
            "A source is a file or folder, the name of a dataset, or a pandas DataFrame."
        )
    if Path(source).is_file():
        return [Path(source)]
    if dataset := datasets.named(str(source)):
        return dataset
    if str(source) and Path(source).is_dir():
        return [Path(source)]
    names = wording.listing(f"“{one.name}”" for one in datasets.list_all())
    stored = f" The datasets are {names}." if names else ""
    raise InputError(f"There is no file or dataset “{source}”.{stored}")


def log(notes: list[str]) -> None:
    """As warnings, which Python shows by default: a guess about a file must not go unseen."""
    for note in notes:
        logging.getLogger("bidscreen").warning(note)


def open_source(source: Origin, options: ReadOptions = ReadOptions()) -> ScreenedMarket:
    opened, notes = open_with_notes(source, options)
    log(notes)
    return opened


def open_with_notes(
    source: Origin, options: ReadOptions, progress: Progress = silent
) -> tuple[ScreenedMarket, list[str]]:
    """Also says how a file was read. Nothing is stored, and no remembered choice is used."""
    found, register, notes = locate(source), None, list[str]()
    if options.register is not None:
        read = registers.read(options.register, options)
        register, notes = resolve(read.rows, read.name), read.notes
    if not isinstance(found, Dataset):
        reading = intake.read(found, options, part(progress, 0, 0.8))
        progress(0.8, "Arranging the bids")
        name = found[0].name if isinstance(found, list) and reading.files[1:] else reading.files[0]
        opened = screened_dataset.of_market(name, prepare(reading.bids, register=register))
        notes = reading.remarks + notes
    elif register:
        opened = screened_dataset.with_register(found, register)
    else:
        opened = screened_dataset.of_dataset(found)
        ignored = ["The dataset is stored already, so the options for reading a file do not apply."]
        notes = ignored if options != ReadOptions() else []
    return opened, notes + (opened.links.notes if register else [])


def store_register(read: registers.RegisterFile, dataset: Dataset) -> str:
    """In the place of any earlier one. Says what it matched."""
    with parallel.in_thread(resolve, read.rows, read.name) as resolved:
        source = stored_registers.put(dataset, read.rows, read.name)
    contents.register_of(dataset, source, resolved.result)
    told = screened_dataset.of_dataset(dataset).links.notes
    return " ".join([f"{read.name} is now the register of “{dataset.name}”.", *told])


def remove_register(dataset: Dataset) -> str:
    if not stored_registers.remove(dataset):
        return f"“{dataset.name}” has no register."
    return (
        f"The register of “{dataset.name}” is removed, with all results. Links that a case has "
        "kept stay in that case, and earlier backups still hold the register."
    )


def bids_of(source: Origin, options: ReadOptions = ReadOptions()) -> pd.DataFrame:
    """The bids as understood, those that do not count too."""
    found = locate(source)
    if isinstance(found, Dataset):
        return contents.bids(found)
    reading = intake.read(found, options)
    log(reading.remarks)
    return reading.bids


def traced_bids(source: Origin, options: ReadOptions, tenders: pd.DataFrame) -> pd.DataFrame:
    """Like `cases.traced_bids`, for any source. A file is read again: a market forgets rows."""
    found = locate(source)
    if isinstance(found, Dataset):
        return cases.traced_bids(found, tenders)
    tables = intake.load(found, options)
    bids = intake.understand(tables, options).bids
    pairs = bids.value_counts(["bidder_id", "bidder"], dropna=False).reset_index(name="bids")
    bids = bids.merge(tenders[schema.TENDER_KEY])
    hashes = bids["file"].map(_hashes(tables))
    return cases.with_firms(bids.assign(sha256=hashes.astype("str")), pairs, {})


@dataclass(frozen=True, eq=False)
class ReadBatch:
    """A batch that has been read, and what to remember of its files once it is stored."""

    reading: Reading
    batch: batches.Batch
    answers: remembered.Answers


def import_files(
    source: Origin | Sequence[str | Path],
    dataset: str | None,
    options: ReadOptions = ReadOptions(),
    on_change: batches.OnChange = "ask",
    progress: Progress = silent,
    tell: Callable[[list[str]], None] = log,
    forget: bool = False,
) -> batches.ImportResult:
    """Add one or more files to a dataset as one batch. `tell` hears how they were read.

    Without a `dataset`, they go where the last such file went.
    """
    # First, so that a register that cannot be read stops the batch too.
    register = None if options.register is None else registers.read(options.register, options)
    loading = part(progress, 0, 0.25)
    stored = datasets.named(dataset) if dataset else None
    tables = load(source, options, stored, loading, forget=forget)
    if misplaced := next(filter(registers.is_register, tables), None):
        raise InputError(f"{misplaced.name} is a register of firms.", "Name it.", "--register FILE")
    if dataset is None:
        if not (stored := next(iter(remembered.datasets_of(tables)), None)):
            raise InputError(
                "No file with these columns was imported before.",
                "Name its dataset.",
                "--dataset NAME",
            )
        if {one.code_page for one in files_of(tables)} - {None, remembered.code_page(stored)}:
            tables = load(source, options, stored, loading, forget=forget)
    elif not stored and (others := remembered.datasets_of(tables)):
        tell([f"This starts a new dataset. The last such file went to “{others[0].name}”."])
    options, notes = (options, []) if forget else remembered.recall(tables, options, stored)
    pending = read_batch(tables, stored, options, notes, part(progress, 0.25, 0.6))
    del tables
    tell(pending.reading.remarks)
    progress(0.6, "Storing the bids")
    outcome = store(pending, stored or dataset or "", on_change)
    del pending
    if register and outcome.state != "needs_decision":
        tell([*register.notes, store_register(register, outcome.dataset)])
    return outcome


def import_register(
    dataset: str, options: ReadOptions, tell: Callable[[list[str]], None] = log
) -> str:
    stored = datasets.get(dataset)
    tell((read := registers.read(options.register, options)).notes)
    return store_register(read, stored)


def load(
    source: Origin | Sequence[str | Path],
    options: ReadOptions,
    dataset: Dataset | None,
    progress: Progress = silent,
    most: int | None = None,
    forget: bool = False,
) -> list[RawTable]:
    """Like `intake.load`, with the dataset's code page and the sheets that were chosen before."""
    if isinstance(source, pd.DataFrame):
        return intake.load(source, options)
    paths = [Path(one) for one in ([source] if isinstance(source, str | Path) else source)]
    if dataset and not forget:
        options = replace(options, code_page=remembered.code_page(dataset))
    if forget or options.sheets:
        return intake.load(paths, options, progress, most)
    try:
        tables = intake.load(paths, options, progress, most)
    except OpenQuestions as asked:
        if not (sheets := remembered.sheets(asked.questions[0].subjects)):
            raise
    else:
        if not (sheets := remembered.sheets(tables[0].sheets)):
            return tables
    tables = intake.load(paths, replace(options, sheets=sheets), progress, most)
    remembered.ask_about_grown_sheets(files_of(tables))
    return tables


def likeliest_dataset(tables: Sequence[RawTable], opened: Dataset | None) -> Dataset | None:
    """One that took such a file before, or else whose bids a file without prices describes.

    Of several, the one that is `opened`.
    """
    found = remembered.datasets_of(tables)
    if not found and (ids := _tenders_described(tables)):
        for dataset in (one for one in datasets.list_all() if not one.simulated):
            with suppress(Damaged):
                found += [dataset] if contents.holds_any(dataset, ids) else []
    return opened if opened in found else next(iter(found), None)


def _tenders_described(tables: Sequence[RawTable]) -> list[str]:
    """The first tender ids of files without prices."""
    with suppress(InputError):
        layouts = layout.plan(tables, ReadOptions(), needs_prices=False)
        if "tender_id" in layouts[0].columns and not any(one.has_prices for one in layouts):
            ids = cells.joined(tables[0].sample, layouts[0].columns["tender_id"])
            return cells.as_text(ids.head(1000)).dropna().tolist()
    return []


def read_batch(
    tables: Sequence[RawTable],
    dataset: Dataset | None,
    options: ReadOptions,
    notes: Sequence[str] = (),
    progress: Progress = silent,
) -> ReadBatch:
    """Read tables for this dataset, or for a new one. Nothing is stored."""
    zone = contents.time_zone(dataset) if dataset else None
    if zone and zone != "UTC" and not options.time_zone:
        options = replace(options, time_zone=zone)
        notes = [*notes, f"Times without an offset are in the dataset's time zone, {zone}."]
    stored = (lambda: contents.bids(dataset)) if dataset else None
    with parallel.in_thread(_hashes, tables) as hashes:
        read = intake.understand(tables, options, progress, stored)
    if dataset and not options.time_zone:
        _check_clock(read, dataset, zone)
    read = replace(read, notes=(*notes, *read.notes))
    fields = read.fields
    if dataset and "price" in fields:
        fields |= remembered.outcome_fields(tables, options, dataset)
    batch = batches.Batch(
        read.bids,
        read.rejected,
        fields,
        read.files,
        read.rows_read,
        notes=(*read.notes, *(question.text for question in read.questions)),
        zone_stated=bool(options.time_zone),
        hashes=hashes.result(),
        passed_over=_passed_over(tables, read),
        renumbered=options.renumbered,
        accents=options.accents,
    )
    return ReadBatch(read, batch, remembered.Answers.of(tables, options, fields))


def _passed_over(tables: Sequence[RawTable], read: Reading) -> tuple[str, ...]:
    named = {
        "sheet": list(
            dict.fromkeys(name for one in files_of(tables) for name in one.unread_sheets)
        ),
        "column": list(read.unused),
    }
    counted = {
        "unreadable row": int((~read.rejected["reason"].isin(HARMLESS)).sum()),
        "unreadable value": len(read.blanked),
        "open question": len(read.questions),
    }
    return (
        *(
            f"the {noun}{'s' if names[1:] else ''} {wording.quoted(names, 6)}"
            for noun, names in named.items()
            if names
        ),
        *(wording.count(number, noun) for noun, number in counted.items() if number),
    )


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
    pending: ReadBatch,
    target: Dataset | str,
    on_change: batches.OnChange = "ask",
    shown: str | None = None,
) -> batches.ImportResult:
    outcome = batches.add(target, pending.batch, on_change, shown=shown)
    if outcome.state != "needs_decision":
        try:
            pending.answers.keep(outcome.dataset)
        except (InputError, OSError) as error:
            # The batch is stored, so the import must not be said to have failed.
            log([f"The choices for these files could not be remembered. {error}"])
    return outcome


def _hashes(tables: Sequence[RawTable]) -> dict[str, str]:
    """Not for a preview, which is never stored."""
    whole = {one.name: one.path for one in files_of(tables) if one.path and not one.partial}
    of_path = {path: _sha256(path) for path in set(whole.values())}
    return {name: of_path[path] for name, path in whole.items()}


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
