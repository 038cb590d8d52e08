"""The text and properties of a bidder's file, told by its content and not by its name.

Each file goes through a pipe to a process of its own. So one that hangs, crashes or fills the
memory costs only itself, and no copy is written to a disk.
"""

import hashlib
import io
import os
import re
import subprocess
import sys
import threading
import time
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import BinaryIO
from xml.etree import ElementTree

import msgspec
import psutil

from bidscreen.errors import InputError

MEGABYTES, UNPACKED_MEGABYTES, MEMORY_MEGABYTES = 100, 200, 1000
PAGES, CHARACTERS, SECONDS = 1000, 3_000_000, 30
# A scanner's stamp or a page number is no text to compare.
_FEWEST_LETTERS = 50
_OUT_OF_MEMORY = 77
_DAMAGED = "is damaged or otherwise unreadable. Ask for it again, or save it as PDF."
_ENCRYPTED = "is encrypted. Save a copy without the password."
_OTHER = "is no PDF, Word or Excel file. Unpack it, or save it as one of these."
_WORD_TEXT = r"word/(document|header|footer|footnotes|endnotes|comments)\d*\.xml"
_PROPERTIES = ("docProps/core.xml", "docProps/app.xml", "meta.xml")
_TITLES = ("title", "subject", "company")


@dataclass(frozen=True)
class Content:
    """titles: the title, subject and company among its properties. software: what wrote it.
    created: in ISO 8601. untested: what is missing and why, to follow the file's name.
    """

    text: str = ""
    author: str = ""
    editor: str = ""
    created: str = ""
    titles: list[str] = field(default_factory=list)
    software: str = ""
    untested: str = ""
    opened: bool = True


@dataclass(frozen=True, eq=False)
class Document:
    """`firm` is empty for one of the tender's own. `sha256` is empty if nothing was read."""

    firm: str
    name: str
    sha256: str
    content: Content

    @property
    def created(self) -> datetime | None:
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(self.content.created)
            return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
        return None


def read(firm: str, name: str, file: BinaryIO) -> Document:
    data = file.read(MEGABYTES * 10**6 + 1)
    if not 0 < len(data) <= MEGABYTES * 10**6:
        why = _too_large(f"{MEGABYTES} MB") if data else "is empty."
        return Document(firm, name, "", _refused(why))
    return Document(firm, name, hashlib.sha256(data).hexdigest(), _in_a_process(data))


def _refused(why: str) -> Content:
    return Content(untested=why, opened=False)


def _too_large(limit: str) -> str:
    return f"is over the limit of {limit}. Split it, or leave out drawings and annexes."


def _in_a_process(data: bytes) -> Content:
    # -P: a file in the current folder must not stand in for a library.
    command = [sys.executable, "-P", "-m", __name__]
    try:
        # Its errors could quote the file, so they go to no terminal or log.
        ended = subprocess.run(command, input=data, capture_output=True, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        return _refused(_too_large(f"{SECONDS} seconds to read"))
    if ended.returncode == _OUT_OF_MEMORY:
        return _refused(_too_large(f"{MEMORY_MEGABYTES:,} MB of memory"))
    if ended.returncode:
        return _refused(_DAMAGED)
    return msgspec.json.decode(ended.stdout, type=Content)


def content_of(data: bytes) -> Content:
    try:
        if data.startswith(b"PK"):
            content = _zipped(data)
        elif data.startswith(b"\xd0\xcf\x11\xe0"):
            content = _old_office(data)
        elif b"%PDF-" in data[:1024]:
            content = _pdf(data)
        else:
            raise InputError(_OTHER)
        _limit(len(content.text), CHARACTERS, "characters")
    except InputError as error:
        return _refused(error.cause)
    if _is_blank(content.text):
        why = content.untested or "has no text to compare. It may hold only pictures."
        return replace(content, text="", untested=why)
    return content


def _limit(amount: float, most: int, unit: str) -> None:
    if amount > most:
        raise InputError(_too_large(f"{most:,} {unit}"))


def _is_blank(text: str) -> bool:
    return sum(map(str.isalpha, text)) < _FEWEST_LETTERS


def _pdf(data: bytes) -> Content:
    import pypdfium2 as pdfium

    try:
        pdf = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
        raise InputError(_ENCRYPTED if locked else _DAMAGED) from error
    _limit(len(pdf), PAGES, "pages")
    pdf.init_forms()
    pages, scans = [], 0
    for number in range(len(pdf)):
        if pdf.formenv:
            # What was typed into a form's fields becomes text of the page.
            pdf[number].flatten()
        page = pdf[number]
        # PDFium marks a hyphen at the end of a line with U+FFFE.
        pages.append(page.get_textpage().get_text_range().replace("\ufffe", ""))
        scans += _is_blank(pages[-1]) and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
        page.close()
    said = pdf.get_metadata_dict()
    # As in D:20240313091500+01'00'.
    created = re.sub(r"^(?:D:)?(\d{8})", r"\1T", said["CreationDate"].replace("'", ""))
    return Content(
        "\n".join(pages).replace("\r", ""),
        said["Author"],
        created=re.sub("Z.*", "Z", created),
        titles=[said["Title"], said["Subject"]],
        software=f"{said['Creator']} {said['Producer']}",
        untested=f"is a scan without text on {scans} of {len(pages)} pages." if scans else "",
    )


def _zipped(data: bytes) -> Content:
    """Office Open XML, or OpenDocument."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    members, names = archive.infolist(), archive.namelist()
    _limit(sum(one.file_size for one in members) / 1e6, UNPACKED_MEGABYTES, "MB when unpacked")
    manifest = archive.read("META-INF/manifest.xml") if "META-INF/manifest.xml" in names else b""
    if any(one.flag_bits & 1 for one in members) or b"encryption-data" in manifest:
        raise InputError(_ENCRYPTED)

    def parsed(parts: list[str]) -> list[ElementTree.Element]:
        return [ElementTree.fromstring(archive.read(part)) for part in parts if part in names]

    if any(name.startswith("xl/workbook.") for name in names):
        text = _cells(data)
    elif parts := [name for name in names if re.fullmatch(_WORD_TEXT, name)]:
        text = "".join(map(_paragraphs, parsed(sorted(parts))))
    elif "content.xml" in names:
        text = "".join(map(_paragraphs, parsed(["content.xml", "styles.xml"])))
    else:
        raise InputError(_OTHER)
    said = {_tag(one): one.text or "" for root in parsed([*_PROPERTIES]) for one in root.iter()}
    # OpenDocument calls the last editor the creator.
    roles = ("initial-creator", "creator") if manifest else ("creator", "lastmodifiedby")
    return Content(
        text,
        said.get(roles[0], ""),
        said.get(roles[1], ""),
        said.get("created") or said.get("creation-date", ""),
        [said.get(name, "") for name in _TITLES],
    )


def _tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2].lower()


def _paragraphs(element: ElementTree.Element) -> str:
    """With hidden text, comments and what was deleted under tracked changes."""
    inner = (element.text or "") + "".join(_paragraphs(one) + (one.tail or "") for one in element)
    tag = _tag(element)
    if tag in ("p", "h", "br", "line-break"):
        return f"{inner}\n"
    return f" {inner} " if tag in ("tab", "s", "del", "instrtext", "nobreakhyphen") else inner


def _cells(data: bytes) -> str:
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError as error:
        raise InputError(_ENCRYPTED) from error
    names = (one.name for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet)
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    rows = (row for sheet in sheets for row in sheet.to_python())
    return "\n".join("\t".join(str(cell) for cell in row if cell != "") for row in rows)


def _old_office(data: bytes) -> Content:
    """The container of .doc and .xls, in which Office also puts any file that it encrypts."""
    from olefile import OleFileIO

    container = OleFileIO(io.BytesIO(data))
    if container.exists("EncryptedPackage"):
        raise InputError(_ENCRYPTED)
    is_word, said = container.exists("WordDocument"), container.get_metadata()
    # The code page is stored as a signed number.
    encoding = f"cp{(said.codepage or 1252) % 65536}"
    author, editor, *titles = (
        value.decode(encoding, "replace") if isinstance(value, bytes) else value or ""
        for value in (getattr(said, name) for name in ("author", "last_saved_by", *_TITLES))
    )
    why = "is an old Word file, of which only the properties were read. Save it as .docx or PDF."
    text, untested = ("", why) if is_word else (_cells(data), "")
    return Content(text, author, editor, str(said.create_time), titles, untested=untested)


def _watch() -> None:
    """It also ends a reader that hangs after whoever started it has gone."""
    end = time.monotonic() + 2 * SECONDS
    while psutil.Process().memory_info().rss < MEMORY_MEGABYTES * 1e6 and time.monotonic() < end:
        time.sleep(0.05)
    os._exit(_OUT_OF_MEMORY)


if __name__ == "__main__":
    threading.Thread(target=_watch, daemon=True).start()
    sys.stdout.buffer.write(msgspec.json.encode(content_of(sys.stdin.buffer.read())))
