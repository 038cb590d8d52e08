"""The files of a batch: those in its folders and zips, and which of them share a layout."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import pandas as pd

from bidscreen.errors import InputError
from bidscreen.intake import limits, mapping, table, vocabulary
from bidscreen.intake.formats.streams import File
from bidscreen.intake.options import ReadOptions
from bidscreen.intake.remarks import summed_up
from bidscreen.intake.table import RawTable

_TABLE = re.compile(
    r"(?i)(?!readme|licen[cs]e)(?:[^.]*|.*\."
    r"(?:[ct]sv|t[xa][tb]|xls[xmb]?|ods|(?:nd)?jsonl?|xml|x?html?|dta|parquet|gz|zip))"
)
# What the system and open workbooks leave in a folder.
_LITTER = re.compile(r"(?i)\.|~\$|__macosx$|thumbs\.db$|desktop\.ini$")
_OF_OFFICE = {"[Content_Types].xml", "xl/workbook.xml", "xl/sharedStrings.xml", "content.xml"}


def files_in(path: Path, passed_over: list[str]) -> Iterator[tuple[str, File, Path]]:
    """Each file's name, the file, and the file on disk that it is or lies in."""
    if path.is_dir():
        for name, file in _listed(path, passed_over):
            for inner, *found in files_in(Path(str(file)), passed_over):
                yield name if inner == file.name else f"{name}/{inner}", *found  # type: ignore[misc]
        return
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    limits.BYTES.check(path.stat().st_size, path.name)
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            limits.UNPACKED_BYTES.check(sum(one.file_size for one in members), path.name)
            if any(one.flag_bits & 1 for one in members):
                raise InputError(f"{path.name} has a password.", "Unpack it, and give the folder.")
            if not _OF_OFFICE.intersection(archive.namelist()):
                yield from ((*one, path) for one in _listed(zipfile.Path(archive), passed_over))
                return
    yield path.name, path, path


def _listed(folder: File, passed_over: list[str], within: str = "") -> Iterator[tuple[str, File]]:
    entries: list[File] = [one for one in folder.iterdir() if not _LITTER.match(one.name)]
    for entry in sorted(entries, key=lambda one: one.name):
        name = within + entry.name
        if entry.is_dir() and not (isinstance(entry, Path) and entry.is_symlink()):
            yield from _listed(entry, passed_over, f"{name}/")
        elif entry.is_file() and _TABLE.fullmatch(entry.name):
            yield name, entry
        else:
            passed_over.append(name)


def pooled(tables: Sequence[RawTable], options: ReadOptions) -> list[RawTable]:
    """Files of one layout as one table, so that each settles what the others leave open."""
    groups: dict[object, list[list[RawTable]]] = {}
    for one in tables:
        # In a tabulation, the same column is another firm's in each file.
        of_firms = one.captions and table.repeats_amounts(list(map(table.bare_name, one.header)))
        known = frozenset(filter(vocabulary.fields_named, [] if one.standard else one.header))
        chosen = mapping.stated(one, options.columns) | {c: s for c, s in one.signs.items() if s}
        key = one.name if of_firms else (one.standard, known, frozenset(chosen.items()))
        candidates = groups.setdefault(key, [])
        own, headers = set(one.header), (set(group[0].header) for group in candidates)
        alike = (one.standard or len(own ^ other) <= len(own | other) // 4 for other in headers)
        if group := next(compress(candidates, alike), None):
            group.append(one)
        else:
            candidates.append([one])
    return [_as_one(group) for candidates in groups.values() for group in candidates]


def _as_one(parts: list[RawTable]) -> RawTable:
    def stacked(frames: list[pd.DataFrame]) -> pd.DataFrame:
        keyed = [one.set_axis(one.index + n * table.ROWS_PER_FILE) for n, one in enumerate(frames)]
        return pd.concat([one for one in keyed if len(one)] or keyed)

    if len(parts) == 1:
        return parts[0]
    return replace(
        parts[0],
        name=parts[0].name + table.AND_OTHERS,
        cells=stacked([one.cells for one in parts]),
        aside=stacked([one.aside for one in parts]),
        notes=tuple(summed_up({one.name: one.notes for one in parts})),
        partial=any(one.partial for one in parts),
        parts=tuple(parts),
    )
