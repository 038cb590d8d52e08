"""A text file, gzipped or not and in whatever encoding, as a stream of UTF-8."""

import codecs
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import chardet
import pyarrow as pa

from bidscreen.errors import InputError
from bidscreen.intake import limits
from bidscreen.intake.options import OpenQuestions, Question

File: TypeAlias = Path | zipfile.Path
FORMATS = "Use CSV, Excel, ODS, Parquet, Stata, HTML, JSON or eForms XML."
BLOCK = 1 << 22
# Not “|”, which is also the second byte of some Chinese and Japanese letters.
_CELL_ENDS = bytes.maketrans(b',;\t"\r', b"\n" * 5)
# Accents among plain letters are in a Latin code page. Given all, chardet takes “à” for Cyrillic.
_LATIN = ["utf-8", "cp1252", "cp1250", "cp1254", "cp1257"]
_ACCENTS_IN_WORDS = re.compile(rb"[A-Za-z]{3}[\x80-\xff]|[\x80-\xff][A-Za-z]{3}")
_NON_LATIN_WORD = re.compile(rb"[\x80-\xff]{4}")


def damaged(file: str, error: Exception) -> InputError:
    cause = str(error).strip().partition("\n")[0][:200]
    remedy = "It may be damaged or cut off; export it again."
    return InputError(f"{file} cannot be read ({cause}).", remedy)


def unpacked(path: File) -> pa.NativeFile:
    with path.open("rb") as file:
        packed = file.read(2) == b"\x1f\x8b"
    source = path if isinstance(path, Path) else pa.py_buffer(path.read_bytes())
    return pa.input_stream(source, compression="gzip" if packed else None)


def blocks(stream: pa.NativeFile) -> Iterator[bytes]:
    return iter(lambda: stream.read(BLOCK), b"")


def survey(path: File, stated_encoding: str | None, code_page: str | None) -> tuple[int, str]:
    """The unpacked size, checked against the limit, and the encoding."""
    size, telling = 0, b""
    with unpacked(path) as stream:
        for block in blocks(stream):
            size += len(block)
            limits.UNPACKED_BYTES.check(size, path.name)
            # The first accent may come after a million rows.
            if not telling or (telling.isascii() and not block.isascii()):
                telling = block
    encoding = stated_encoding or _encoding_of(telling, code_page, path.name)
    if encoding is None:
        raise InputError(f"{path.name} is not a table.", FORMATS)
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(
            f"“{encoding}” is not an encoding.", "Try utf-8 or windows-1252."
        ) from None
    return size, codecs.lookup(encoding).name.replace("ascii", "utf-8")


def _encoding_of(block: bytes, code_page: str | None, file: str) -> str | None:
    """A few accents cannot settle a code page, so that of the dataset's earlier files holds."""
    sample = block if block.isascii() or b"\0" in block else _accented_cells(block)
    # Among the encodings of old Macs and of DOS, “Bäumli” can pass for quite other letters.
    current = chardet.EncodingEra.MODERN_WEB
    latin = _ACCENTS_IN_WORDS.search(sample) and not _NON_LATIN_WORD.search(sample)
    guess = chardet.detect(
        sample, max_bytes=BLOCK, encoding_era=current, include_encodings=_LATIN if latin else None
    )["encoding"]
    if not (guess and code_page) or guess.lower().startswith(("utf", "ascii")):
        return guess
    readings = [sample.decode(name, errors="replace") for name in (code_page, guess)]
    if _NON_LATIN_WORD.search(sample) and readings[0] != readings[1]:
        text = f"{file} looks like {guess} text, and earlier files were {code_page}. Which is it?"
        raise OpenQuestions(Question("encoding", text, f"--encoding {guess} or {code_page}"))
    return code_page


def _accented_cells(block: bytes) -> bytes:
    """The first line, and each cell that is not ASCII once. The rest would drown them out."""
    distinct = dict.fromkeys(block.translate(_CELL_ENDS).split(b"\n"))
    first_line = block[:1000].splitlines()[0]
    plain_header = [first_line] if first_line.isascii() else []
    return b"\n".join([*plain_header, *(cell for cell in distinct if not cell.isascii())])


def as_utf8(path: File, encoding: str) -> pa.NativeFile:
    stream = unpacked(path)
    return stream if encoding == "utf-8" else pa.transcoding_input_stream(stream, encoding, "utf-8")
