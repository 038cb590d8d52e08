"""Reading the first rows of an upload, and showing what they were taken to mean."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

import pandas as pd
import streamlit as st

from bidscreen.bids.market import Market, prepare
from bidscreen.bids.schema import FIELDS
from bidscreen.errors import InputError, for_a_page
from bidscreen.intake import OpenQuestions, Question, RawTable, Reading, listings
from bidscreen.intake.values import cells
from bidscreen.store.datasets import Dataset
from bidscreen.text import wording
from bidscreen.ui import kept, tables, text
from bidscreen.ui.datasets.history import LEFT_OUT_LABELS
from bidscreen.workflows import importing, remembered, support
from bidscreen.workflows.uploads import Draft

ROWS = 100_000
# In letters. A tooltip has the rest.
_LONGEST_CELL = 40
Kept = TypeVar("Kept")


@dataclass(frozen=True, eq=False)
class Preview:
    """As far as the reading got. Without a `reading`, there is a `problem` or a question."""

    tables: list[RawTable] = field(default_factory=list)
    reading: Reading | None = None
    market: Market | None = None
    questions: tuple[Question, ...] = ()
    problem: str = ""

    @property
    def ready(self) -> bool:
        """The first rows of two large files may have no tender in common."""
        return self.reading is not None or bool(self.problem and self.partial)

    @property
    def partial(self) -> bool:
        return any(table.partial for table in self.tables)


def of(draft: Draft, opened: Dataset | None) -> Preview:
    loaded: list[RawTable] = []
    try:
        if draft.choices.recalled is None:
            if not draft.choices.destination_chosen:
                # Next month's file needs only the click that confirms it.
                likeliest = importing.likeliest_dataset(_tables(draft), opened)
                draft.choose(dataset_id=likeliest and likeliest.id)
            draft.recall(_tables(draft))
        loaded, choices = _tables(draft), draft.choices
        if choices.waiting:
            return Preview(loaded, questions=choices.waiting)
        key = (draft.files, choices.options, draft.dataset)
        return _cached_in_session("reading", key, lambda: _read(loaded, draft))
    except OpenQuestions as asked:
        return Preview(loaded, questions=asked.questions)
    except (InputError, OSError) as error:
        return Preview(loaded, problem=for_a_page(error))


def mendable(draft: Draft) -> bool:
    """Whether a choice of the user's may be what keeps the files from opening."""
    options = draft.choices.options
    return bool(options.sheets or options.header_row or options.encoding)


def reset(draft: Draft) -> None:
    draft.state(sheets=(), header_row=None, encoding=None)


def _tables(draft: Draft) -> list[RawTable]:
    options, dataset = draft.choices.options, draft.dataset
    code_page = dataset and remembered.code_page(dataset)
    key: tuple[object, ...] = (
        draft.files,
        options.sheets,
        options.header_row,
        options.encoding,
        code_page,
    )
    key += (options.bare_numbers,)
    return _cached_in_session(
        "tables", key, lambda: importing.load(draft.files, options, dataset, most=ROWS)
    )


def _read(loaded: list[RawTable], draft: Draft) -> Preview:
    options, notes = draft.choices.options, draft.choices.recalled or ()
    reading = importing.read_batch(loaded, draft.dataset, options, notes).reading
    return Preview(loaded, reading, prepare(reading.bids), reading.questions)


def _cached_in_session(name: str, key: object, make: Callable[[], Kept]) -> Kept:
    """In the session and not in a shared cache, so that it goes when the upload does."""
    if st.session_state.get(f"upload_{name}", (None,))[0] != key:
        with st.spinner("Reading"):
            st.session_state[f"upload_{name}"] = (key, make())
    return st.session_state[f"upload_{name}"][1]


def verdict(preview: Preview) -> None:
    if preview.reading and preview.market:
        bids = wording.count(len(preview.reading.bids), "bid")
        found = f"{bids} in {wording.count(len(preview.market.tenders), 'tender')}"
        names = preview.reading.files
        files = wording.count(len(names), "file") if names[3:] else wording.listing(names)
        asked = wording.count(len(preview.questions), "question")
        first = f"{asked} can still change the result. " if preview.questions else ""
        text.answer(
            f"Found {found} in {'the first rows of ' if preview.partial else ''}{files}.",
            f"{first}Check the columns and the values below. Nothing is stored until you import."
            + (" The import reads and checks every row." if preview.partial else ""),
            "caution" if preview.questions else "plain",
        )
    elif preview.problem and preview.partial:
        detail = f"{preview.problem} The import reads every row, and may find what is missing here."
        text.answer("The first rows alone cannot be read as bids.", detail, "caution")
    elif preview.problem:
        text.problem(preview.problem, "This cannot be imported as it is.")
    else:
        detail = "Nothing is guessed, since a misread could point at an honest firm."
        count = wording.count(len({one.topic for one in preview.questions}), "question")
        text.answer(f"{count} to answer before these bids can be read.", detail, "caution")


def values(preview: Preview, table: RawTable) -> None:
    reading, market = preview.reading, preview.market
    if reading is None or market is None:
        text.heading("As it is in the file")
        _as_written(table)
        return
    text.heading("As understood")
    uncounted = len(reading.rejected) + len(market.excluded) * ("price" in reading.fields)
    labels = {
        "bids": "Bids",
        "left_out": f"Left out ({uncounted:,})",
        "blanked": f"Values left blank ({len(reading.blanked):,})",
        "file": "As in the file",
    }
    shown = kept.choice(
        st.segmented_control,
        "Show",
        "show",
        labels,
        format_func=labels.__getitem__,
        label_visibility="collapsed",
    )
    if shown == "left_out":
        left_out = listings.worded(reading.rejected)
        if "price" in reading.fields:
            left_out = listings.left_out(reading.rejected, market, preview.tables)
        _listed(left_out, "left-out", preview)
    elif shown == "blanked":
        _listed(reading.blanked, "values-left-blank", preview)
    elif shown == "file":
        _as_written(table)
    else:
        _bids(reading)
    notes = (note for note in reading.notes if "Columns: " not in note)
    text.bullets([reading.summary, *_not_counting(reading, market), *market.notes, *notes])


def _not_counting(reading: Reading, market: Market) -> list[str]:
    summary = listings.not_counted(market)
    return [summary] if summary and "price" in reading.fields else []


def _bids(reading: Reading) -> None:
    kinds: dict[str, Callable[[str], tables.Column]] = {
        "number": lambda label: tables.money(label, 2),
        "day": tables.day,
    }
    bids = reading.bids.copy(deep=False)
    columns = {"row": tables.whole("Row")}
    for name in (name for name in FIELDS if name in reading.fields):
        kind, label = FIELDS[name].kind, FIELDS[name].label
        columns[name] = kinds[kind](label) if kind in kinds else tables.words(label, _LONGEST_CELL)
        if kind == "degrees" or (kind == "number" and bids[name].median() < 10):
            columns[name] = (tables.decimal if kind == "degrees" else tables.money)(label, 4)
        if kind == "flag":
            bids[name] = bids[name].map({True: "yes", False: "no"}).astype("str")
        if kind == "moment":
            # With the month as a word, a wrong date order catches the eye.
            zone = f" ({bids[name].dt.tz})" if bids[name].dt.tz else ""
            columns[name] = tables.day(label + zone, "%d %b %Y, %H:%M")
    tables.show(bids, columns, "upload_bids", rows=8)


def _listed(rows: pd.DataFrame, download: str, preview: Preview) -> None:
    if rows.empty:
        text.hint("None.")
        return
    columns = {"file": tables.words("File")} if len(preview.tables) > 1 else {}
    columns |= {"row": tables.whole("Row")}
    columns |= {"field": tables.words("Column")} if "field" in rows else {}
    columns |= {"reason": tables.words("Why"), "text": tables.words("As written")}
    tables.show(
        rows, columns, f"upload_{download}", download=download, labels=LEFT_OUT_LABELS, rows=8
    )


def _as_written(table: RawTable) -> None:
    head = table.cells.head(200).apply(cells.as_text)
    columns = {
        str(number): tables.words(name, _LONGEST_CELL) for number, name in enumerate(table.header)
    }
    tables.show(head.set_axis(list(columns), axis="columns"), columns, "upload_file", rows=8)


def supported(market: Market, partial: bool) -> None:
    text.heading("What the first rows support" if partial else "What these bids support")
    for place, need in zip(st.columns(4), support.needs(market), strict=True):
        with place:
            tone: text.Tone = "plain" if need.met else "untested"
            text.answer(f"{need.analysis}: {need.answer}", need.detail, tone)
