"""A text file, gzipped or not and in whatever encoding, as a stream of UTF-8."""

import codecs
from collections.abc import Iterator
from pathlib import Path

import chardet
import pyarrow as pa

from bidscreen.errors import InputError
from bidscreen.intake import limits

BLOCK = 1 << 22


def unpacked(path: Path) -> pa.NativeFile:
    with path.open("rb") as file:
        packed = file.read(2) == b"\x1f\x8b"
    return pa.input_stream(path, compression="gzip" if packed else None)


def blocks(stream: pa.NativeFile) -> Iterator[bytes]:
    return iter(lambda: stream.read(BLOCK), b"")


def survey(path: Path, stated_encoding: str | None) -> tuple[int, str]:
    """The unpacked size, checked against the limit, and the encoding."""
    size, telling = 0, b""
    with unpacked(path) as stream:
        for block in blocks(stream):
            size += len(block)
            limits.UNPACKED_BYTES.check(size, path.name)
            # The first accent may come after a million rows.
            if not telling or (telling.isascii() and not block.isascii()):
                telling = block
    encoding = stated_encoding or _encoding_of(telling)
    if encoding is None:
        raise InputError(
            f"{path.name} is not a table.", "Use CSV, Excel, Parquet or Open Contracting JSON."
        )
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(
            f"“{encoding}” is not an encoding.", "Try utf-8 or windows-1252."
        ) from None
    return size, codecs.lookup(encoding).name.replace("ascii", "utf-8")


def _encoding_of(block: bytes) -> str | None:
    """Among the encodings of old Macs and of DOS, “Bäumli” can pass for quite other letters."""
    current = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(block, max_bytes=BLOCK, encoding_era=current)["encoding"]


def as_utf8(path: Path, encoding: str) -> pa.NativeFile:
    stream = unpacked(path)
    return stream if encoding == "utf-8" else pa.transcoding_input_stream(stream, encoding, "utf-8")
