"""Made-up offers as Word, Excel and PDF files, each written by a library that bidders use."""

import io
import textwrap
from datetime import datetime

import docx
import openpyxl
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas


def word(text, author=None, editor=None, created=None, footer=""):
    """What is not given stays at the library's default, here and below."""
    document = docx.Document()
    for paragraph in text.split("\n"):
        document.add_paragraph(paragraph)
    document.sections[0].footer.paragraphs[0].text = footer
    _set(document.core_properties, author=author, last_modified_by=editor, created=created)
    document.save(file := io.BytesIO())
    return file.getvalue()


def excel(text, author=None, editor=None, created=None):
    book = openpyxl.Workbook()
    for number, line in enumerate(text.split("\n")):
        book.active.append([f"{number}.", f" {line}", 12.5 * number])
    _set(book.properties, creator=author, lastModifiedBy=editor, created=created)
    book.save(file := io.BytesIO())
    return file.getvalue()


def pdf(text, author=None, editor=None, created=None, scanned_pages=0, **options):
    """A PDF has no last editor."""
    canvas = Canvas(file := io.BytesIO(), **options)
    if author:
        canvas.setAuthor(author)
    canvas.setDateFormatter(lambda *_: f"D:{created or datetime(2000, 1, 1):%Y%m%d%H%M%S}+00'00'")
    lines = [line for paragraph in text.split("\n") for line in textwrap.wrap(paragraph, 85)]
    for start in range(0, len(lines), 50):
        for number, line in enumerate([*lines[start : start + 50], f"Page {start // 50 + 1}"]):
            canvas.drawString(50, 800 - 15 * number, line)
        canvas.showPage()
    for _ in range(scanned_pages):
        canvas.drawImage(ImageReader(Image.effect_noise((60, 80), 40)), 0, 0, 595, 842)
        canvas.drawString(400, 10, "Scanned with CamScanner")
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def _set(properties, **values):
    for name, value in values.items():
        if value is not None:
            setattr(properties, name, value)
