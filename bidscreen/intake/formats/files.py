"""Opening a source as tables. The format follows from a file's content, never from its name."""

import zipfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import ParseError

import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from python_calamine import CalamineError

from bidscreen.bids import schema
from bidscreen.bids.rejections import Rejection
from bidscreen.errors import InputError
from bidscreen.intake import limits, table
from bidscreen.intake.formats import delimited, ocds, streams, workbooks
from bidscreen.intake.options import OpenQuestions, Question, ReadOptions
from bidscreen.intake.table import RawTable
from bidscreen.progress import Progress, part, silent


def load(
    source: Sequence[Path] | pd.DataFrame,
    options: ReadOptions = ReadOptions(),
    progress: Progress = silent,
    most: int | None = None,
) -> list[RawTable]:
    """With `most`, about that many rows of each file are read, for a preview."""
    if isinstance(source, pd.DataFrame):
        return [_with_rows(_of_frame("the table", source))]
    paths = list(dict.fromkeys(Path(path) for path in source))
    tables: dict[str, RawTable] = {}
    for number, path in enumerate(paths):
        step = part(progress, number / len(paths), (number + 1) / len(paths))
        for one in _checked(path, options, most, step):
            name = f"{one.name} ({number + 1})" if one.name in tables else one.name
            tables[name] = _with_rows(replace(one, name=name, path=path))
    if not tables:
        raise InputError("Name at least one file.")
    return list(tables.values())


def _with_rows(one: RawTable) -> RawTable:
    if not one.cells.empty:
        return one
    misfits = one.aside["reason"][one.aside["reason"] != Rejection.ABOVE_HEADER]
    cause = [f" Row {row}: {Rejection(code).words}." for row, code in misfits.head(1).items()]
    raise InputError(f"{one.name} has no rows of bids below its column names.{''.join(cause)}")


def _checked(
    path: Path, options: ReadOptions, most: int | None, progress: Progress
) -> list[RawTable]:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    limits.BYTES.check(path.stat().st_size, path.name)
    progress(0, f"Reading {path.name}")
    try:
        return _tables(path, options, most, progress)
    except (CalamineError, zipfile.BadZipFile, ParseError) as error:
        if "Cell limit" in str(error):
            raise limits.SHEET_CELLS.refusal(path.name) from error
        raise InputError(
            f"{path.name} cannot be opened as a workbook ({error}).",
            "If it is an archive, unpack it. If it has a password, save a copy without one.",
        ) from error
    except (pa.ArrowException, UnicodeError, OSError) as error:
        if isinstance(error, UnicodeError) or "invalid UTF8" in str(error):
            text = f"{path.name} has characters that do not fit its encoding. Which is it in?"
            flag = "--encoding NAME, such as windows-1252"
            raise OpenQuestions(Question("encoding", text, flag)) from error
        if "straddl" in str(error):
            raise InputError(
                f"{path.name} has a row of several megabytes.",
                "Look for a quotation mark that is never closed.",
            ) from error
        cause = str(error).partition("\n")[0][:200]
        raise InputError(
            f"{path.name} cannot be read ({cause}).",
            "It may be damaged or cut off; export it again.",
        ) from error


def _tables(
    path: Path, options: ReadOptions, most: int | None, progress: Progress
) -> list[RawTable]:
    if workbooks.is_workbook(path):
        return workbooks.load(path, options, most)
    with path.open("rb") as file:
        if file.read(4) == b"PAR1":
            return [_of_parquet(path, most)]
    size, encoding = streams.survey(path, options.encoding, options.code_page)
    code_page = None if encoding.startswith("utf") else encoding
    with streams.as_utf8(path, encoding) as stream:
        start = b"".join(stream.read(4096).split()).decode("utf-8-sig", errors="ignore")
    if start.startswith(("{", "[{", "[[", "[]")):
        return [replace(ocds.load(path, encoding, most, progress), code_page=code_page)]
    if start.lower().startswith(("<?xml", "<!doctype", "<html", "<table", "%pdf")):
        raise InputError(
            f"{path.name} is a web page, XML or PDF.", "Save its table as CSV or Excel."
        )
    loaded = delimited.load(path, encoding, size, options, most, progress)
    return [replace(loaded, code_page=code_page)]


def _of_parquet(path: Path, most: int | None) -> RawTable:
    with parquet.ParquetFile(path) as file:
        about = file.metadata
        limits.ROWS.check(about.num_rows, path.name)
        limits.COLUMNS.check(about.num_columns, path.name)
        groups = map(about.row_group, range(about.num_row_groups))
        limits.UNPACKED_BYTES.check(sum(group.total_byte_size for group in groups), path.name)
        partial = most is not None and about.num_rows > most
        rows = next(file.iter_batches(most)) if partial else file.read()
    # Long ids with gaps must not pass through floating point.
    frame = rows.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    return replace(_of_frame(path.name, frame), partial=partial)


def _of_frame(name: str, frame: pd.DataFrame) -> RawTable:
    in_index = [level for level in frame.index.names if level is not None and level not in frame]
    frame = frame.reset_index(in_index) if in_index else frame
    header = [column for column in frame.columns if column not in schema.ORIGIN]
    rows = table.named(frame.set_axis(range(1, len(frame) + 1)), list(frame.columns), name)
    typed = schema.is_export(header) and rows["price"].dtype.kind == "f"
    return RawTable(name, rows, standard=typed)
