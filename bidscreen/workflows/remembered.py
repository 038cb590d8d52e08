"""How earlier files were read, and where they went, so that next month's needs no answers."""

import hashlib
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from bidscreen.intake import RawTable, ReadOptions, mapping
from bidscreen.intake.formats import workbooks
from bidscreen.intake.table import files_of
from bidscreen.store import datasets, settings
from bidscreen.store.database import Damaged
from bidscreen.store.datasets import Dataset
from bidscreen.store.workspace import LAYOUTS
from bidscreen.text import wording

# What holds for next month's file too. The time zone and the code page are kept by the dataset.
_LASTING = {
    "decimal": "decimal mark",
    "date_order": "date order",
    "shape": "shape",
    "blank_ids": "blank ids",
    "bidder_columns": "bidders' columns",
    "award_rule": "award rule",
    "discounts": "whether bids are discounts",
    "vat_rate": "VAT rate",
    "totals": "amounts of pay items",
    "alternates": "alternates",
    "winners": "winners",
}
# Each word keeps its meaning, unless it is given another.
_MEANINGS = {"statuses": "status words", "rules": "words for award rules", "bidders": "estimates"}
_OUTCOMES = {"status", "won", "cancelled"}
_CODE_PAGE = "code page"

Layout = dict[str, Any]


@dataclass(frozen=True)
class Answers:
    """What to remember of a batch's files. `sheets` has documents by their names."""

    layouts: list[Layout]
    sheets: dict[str, object]
    code_page: str | None

    @classmethod
    def of(
        cls, tables: Sequence[RawTable], options: ReadOptions, fields: Collection[str]
    ) -> "Answers":
        # Among unlike tables, it is not known which one gave a field.
        alike = all(table.header == tables[0].header for table in tables)
        layouts = [
            {
                "header": table.header,
                "columns": mapping.stated(table, options.columns),
                "outcomes": sorted(_OUTCOMES.intersection(fields)) if alike else [],
                **{name: dict(getattr(options, name)) for name in _MEANINGS},
                **{name: getattr(options, name) for name in _LASTING},
            }
            for table in tables
        ]
        sheets: dict[str, object] = {}
        for table in (one for one in files_of(tables) if one.sheets and options.sheets):
            sheets[_key("sheets", table.sheets)] = list(options.sheets)
            sheets[_key("unread sheets", table.sheets)] = table.unread_sheets
        code_pages = (one.code_page for one in files_of(tables) if one.code_page)
        return cls(layouts, sheets, next(code_pages, None))

    def keep(self, dataset: Dataset) -> None:
        documents = dict(self.sheets)
        for layout in self.layouts:
            key = _key("columns", [*layout["header"], dataset.id])
            documents[key] = layout | {"dataset": dataset.name, "at": time.time()}
        for key, document in documents.items():
            LAYOUTS.put(key, document)
        if self.code_page:
            settings.put(dataset, _CODE_PAGE, self.code_page)


def code_page(dataset: Dataset) -> str | None:
    """Damage is met again later, where the user can choose another dataset."""
    with suppress(Damaged):
        return settings.get(dataset, _CODE_PAGE)
    return None


def sheets(names: Sequence[str]) -> tuple[str, ...]:
    """Those that were chosen in a workbook with sheets of these names."""
    return tuple((names and LAYOUTS.get(_key("sheets", names))) or ())


def ask_about_grown_sheets(tables: Sequence[RawTable]) -> None:
    """A choice of sheets was not a choice against bids that came later, as on a month's sheet."""
    for table in (one for one in tables if one.path and one.unread_sheets):
        before = LAYOUTS.get(_key("unread sheets", table.sheets)) or {}
        unread = {name: table.unread_sheets.get(name, 0) for name in table.sheets}
        if grown := [name for name, cells in unread.items() if cells > before.get(name, 0)]:
            cause = (
                f"There are new rows in {wording.quoted(grown)}, and last time only "
                f"{wording.quoted(sheets(table.sheets))} were read. Which sheets of "
                f"{table.path and table.path.name} hold bids?"
            )
            raise workbooks.which_sheet(cause, table.sheets)


def datasets_of(tables: Sequence[RawTable]) -> list[Dataset]:
    """Those that took such a file before, the likeliest first."""
    by_name = {one.name: one for one in datasets.list_all()}
    names = (layout["dataset"] for table in tables for layout in _like(table))
    return [by_name[name] for name in dict.fromkeys(names) if name in by_name]


def outcome_fields(tables: Sequence[RawTable], options: ReadOptions, dataset: Dataset) -> set[str]:
    """Where such a file used to mark bids as withdrawn, won or cancelled, no mark says “no”."""
    found: set[str] = set()
    for table in tables:
        left_out = {f for f, column in mapping.stated(table, options.columns).items() if not column}
        layout = _earlier(table, dataset)
        if layout.get("dataset") == dataset.name and "status" not in left_out:
            whole = _folded(layout["header"]) <= _folded(table.header)
            found |= set(layout.get("outcomes", []) if whole else []) - left_out
    return found


def recall(
    tables: Sequence[RawTable], options: ReadOptions, dataset: Dataset | None
) -> tuple[ReadOptions, list[str]]:
    """Complete `options` with what was chosen for such files before, and say so."""
    notes = []
    for table in tables:
        before = _fitted(_earlier(table, dataset), table)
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
        used = ["columns"] if columns else []
        used += ["sheets"] if sheets(table.sheets) and not options.sheets else []
        used += [*added, *(_in_words(name, value) for name, value in single.items())]
        options = replace(
            options,
            columns={**options.columns, **{f"{table.name}:{f}": c for f, c in columns.items()}},
            **meanings,
            **single,
        )
        if used:
            notes.append(
                f"{table.name} is laid out like an earlier file, so the choices made for that one "
                f"apply: {wording.listing(used)}."
            )
    return options, notes


def _like(table: RawTable) -> list[Layout]:
    """Layouts that differ in one column, or in up to a quarter. The closest and latest first."""
    header, stored = table.header, LAYOUTS.all()
    # Before format 4, only a hash of the column names was kept.
    for names in (header, *([n for n in header if n != extra] for extra in header)):
        stored.get(_key("columns", names), {}).setdefault("header", names)
    own, found = _folded(header), []
    for layout in (one for key, one in stored.items() if key.startswith("columns")):
        other = _folded(layout.get("header", []))
        if other and len(own ^ other) <= max(1, len(own | other) // 4):
            found.append({"dataset": "", "columns": {}} | layout | {"distance": len(own ^ other)})
    return sorted(found, key=lambda one: (one["distance"], -one.get("at", 0)))


def _earlier(table: RawTable, dataset: Dataset | None) -> Layout:
    """The dataset's own. Another dataset's file counts only if it had the very same columns."""
    layouts = _like(table)
    own = [one for one in layouts if dataset and one["dataset"] == dataset.name]
    return next(iter(own or [one for one in layouts if not one["distance"]]), {})


def _fitted(layout: Layout, table: RawTable) -> Layout:
    """Without the choices that name a missing column, or would hide a new one."""
    if not layout.get("distance"):
        return layout
    new = _folded(table.header) - _folded(layout["header"])
    suggested = mapping.suggest(table, {})
    columns = {
        field: column
        for field, column in layout["columns"].items()
        if (column and mapping.column_named(table, column))
        or not (column or suggested.get(field, "").casefold() in new)
    }
    # The new column may be another bidder's.
    bidders = {"bidder_columns": None, "shape": None} if layout.get("bidder_columns") else {}
    return layout | {"columns": columns} | bidders


def _folded(header: Sequence[str]) -> set[str]:
    return {name.casefold() for name in header}


def _in_words(name: str, value: object) -> str:
    shown = {True: "yes", False: "no"}[value] if isinstance(value, bool) else value
    return _LASTING[name] if isinstance(value, tuple) else f"{_LASTING[name]} “{shown}”"


def _key(kind: str, names: Sequence[str]) -> str:
    return f"{kind} {hashlib.sha256(repr(sorted(names)).encode()).hexdigest()[:32]}"
