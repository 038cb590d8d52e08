"""Opening a source as tables. The format follows from a file's content, never from its name."""

import io
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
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
from bidscreen.intake.formats import delimited, eforms, nested, ocds, sources, streams, workbooks
from bidscreen.intake.formats.streams import File
from bidscreen.intake.options import OpenQuestions, Question, ReadOptions
from bidscreen.intake.table import RawTable
from bidscreen.progress import Progress, part, silent
from bidscreen.text import wording

# Before version 13, a file begins with its version, its byte order and a 1.
_STATA = re.compile(rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01")
_JSON = re.compile(r"\{|\[\s*[{\[\]]")
_MARKUP = re.compile(r"(?is)<(?:[?!]|\w.*(?:</|<table))|[^<,;\t\n]*(?:<br\W*>\s*)*<table")
_OF_OCDS = (
    re.compile(r'"(?:ocid|tenderID)"'),
    re.compile(r'"(?:releases|compiledRelease|tender|bids|awards|parties|lots|tag)"\s*:\s*[\[{]'),
)


def load(
    source: Sequence[Path] | pd.DataFrame,
    options: ReadOptions = ReadOptions(),
    progress: Progress = silent,
    most: int | None = None,
) -> list[RawTable]:
    """A table for each layout. With `most`, about that many rows of each file are read."""
    if isinstance(source, pd.DataFrame):
        return [_with_rows(_of_frame("the table", source))]
    paths = list(dict.fromkeys(Path(path) for path in source))
    tables: dict[str, RawTable] = {}
    passed_over: list[str] = []
    for number, path in enumerate(paths):
        step = part(progress, number / len(paths), (number + 1) / len(paths))
        with _explained(path.name):
            for name, file, on_disk in sources.files_in(path, passed_over):
                step(0, f"Reading {name}")
                name += f" ({number + 1})" if name in tables else ""
                with _explained(name):
                    found = _tables(file, options, most, step)
                for one in found:
                    own = name + one.name.removeprefix(file.name)
                    own += f" ({number + 1})" if own in tables else ""
                    tables[own] = replace(one, name=own, path=on_disk)
    others = [f"Not read, as no tables: {wording.quoted(passed_over, 6)}."] if passed_over else []
    if not tables:
        raise InputError(" ".join(["There is no file of bids.", *others]), streams.FORMATS)
    first, *rest = map(_with_rows, sources.pooled(list(tables.values()), options))
    return [replace(first, notes=(*others, *first.notes)), *rest]


def _with_rows(one: RawTable) -> RawTable:
    if not one.cells.empty:
        return one
    misfits = one.aside["reason"][one.aside["reason"] != Rejection.ABOVE_HEADER].head(1)
    cause = [f" For {one.place(row)}: {Rejection(code).words}." for row, code in misfits.items()]
    raise InputError(f"{one.name} has no rows of bids.{''.join(cause)}")


@contextmanager
def _explained(file: str) -> Iterator[None]:
    try:
        yield
    except (CalamineError, ParseError) as error:
        if "Cell limit" in str(error):
            raise limits.SHEET_CELLS.refusal(file) from error
        raise InputError(
            f"{file} cannot be opened as a workbook ({error}).",
            "Unpack an archive that lies in another. Save a workbook without its password.",
        ) from error
    except (pa.ArrowException, UnicodeError, OSError, zipfile.BadZipFile, zlib.error) as error:
        if isinstance(error, UnicodeError) or "invalid UTF8" in str(error):
            text = f"{file} has characters that do not fit its encoding. Which is it in?"
            flag = "--encoding NAME, such as windows-1252"
            raise OpenQuestions(Question("encoding", text, flag)) from error
        if "straddl" in str(error):
            raise InputError(
                f"{file} has a row of several megabytes.",
                "Look for a quotation mark that is never closed.",
            ) from error
        raise streams.damaged(file, error) from error
    except NotImplementedError as error:
        raise InputError(f"{file} cannot be unpacked ({error}).", "Unpack it first.") from error


def _tables(
    file: File, options: ReadOptions, most: int | None, progress: Progress
) -> list[RawTable]:
    with file.open("rb") as opened:
        magic = opened.read(16)
    if magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return workbooks.load(file, options, most)
    if magic.startswith(b"PAR1"):
        return [_of_parquet(file, most)]
    if _STATA.match(magic):
        return [_of_stata(file)]
    if b"%PDF-" in magic:
        raise InputError(
            f"{file.name} is a PDF, whose tables cannot be read reliably.",
            "Ask for the same table as Excel or CSV, or copy it into a spreadsheet and check the "
            "amounts.",
        )
    size, encoding = streams.survey(file, options.encoding, options.code_page)
    with streams.as_utf8(file, encoding) as stream:
        start = stream.read(streams.BLOCK).decode("utf-8-sig", errors="ignore").lstrip()
    if _JSON.match(start) and all(sign.search(start) for sign in _OF_OCDS):
        found = [ocds.load(file, encoding, most, progress)]
    elif _JSON.match(start):
        found = [nested.of_json(file, encoding)]
    elif not _MARKUP.match(start):
        found = [delimited.load(file, encoding, size, options, most, progress)]
    elif eforms.NAMESPACE in start:
        found = [eforms.load(file)]
    else:
        found = workbooks.of_sheets(file.name, nested.of_html(file, encoding), options)
    code_page = None if encoding.startswith("utf") else encoding
    return [replace(one, code_page=code_page) for one in found]


def _of_parquet(file: File, most: int | None) -> RawTable:
    with file.open("rb") as opened, parquet.ParquetFile(opened) as stored:
        about = stored.metadata
        limits.ROWS.check(about.num_rows, file.name)
        limits.COLUMNS.check(about.num_columns, file.name)
        groups = map(about.row_group, range(about.num_row_groups))
        limits.UNPACKED_BYTES.check(sum(group.total_byte_size for group in groups), file.name)
        partial = most is not None and about.num_rows > most
        rows = next(stored.iter_batches(most)) if partial else stored.read()
    # Long ids with gaps must not pass through floating point.
    frame = rows.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    return replace(_of_frame(file.name, frame), partial=partial)


def _of_stata(file: File) -> RawTable:
    content = file.read_bytes()
    try:
        frame = pd.read_stata(io.BytesIO(content), convert_categoricals=False)
        # Where two codes have one label, only the codes tell them apart.
        with suppress(ValueError):
            frame = pd.read_stata(io.BytesIO(content), order_categoricals=False)
    except (ValueError, KeyError, IndexError, struct.error) as error:
        raise streams.damaged(file.name, error) from error
    # In Stata's usual single precision, 0.171 would become 0.17100000381.
    single = frame.select_dtypes("float32")
    frame[single.columns] = single.to_numpy().astype(str).astype(float)
    labelled = dict.fromkeys(frame.select_dtypes("category"), object)
    return _of_frame(file.name, frame.astype(labelled))


def _of_frame(name: str, frame: pd.DataFrame) -> RawTable:
    in_index = [level for level in frame.index.names if level is not None and level not in frame]
    frame = frame.reset_index(in_index) if in_index else frame
    header = [column for column in frame.columns if column not in schema.ORIGIN]
    rows = table.named(frame.set_axis(range(1, len(frame) + 1)), list(frame.columns), name)
    typed = schema.is_export(header) and rows["price"].dtype.kind == "f"
    return RawTable(name, rows, standard=typed)
