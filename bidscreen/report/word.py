"""An editable Word document, from the same blocks as a report."""

import io
import re
import zipfile
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, datetime
from html import escape

import docx
import pandas as pd
from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm, Emu, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from bidscreen.errors import InputError
from bidscreen.figures import printed
from bidscreen.report.page import Bullets, Facts, Heading, Paragraph, Table
from bidscreen.text.exhibits import Dots

MOST_TEMPLATE_MB = 20
# In twips, of which a centimetre has 567.
_LETTER, _PADDING, _EMU_PER_TWIP = 80, 150, 635
_LONGEST_WORD = 22
# The type of tables, in half points.
_SIZE, _SMALLEST = 14, 10
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NUMBER = r"(median |<)?-?[\d,]+(\.\d+)?%?( [A-Z]{3})?"
_EDGES = ("top", "left", "bottom", "right", "insideH", "insideV")
_BORDERS = "".join(f'<w:{edge} w:val="single" w:sz="4" w:color="B4BDC7"/>' for edge in _EDGES)
# Hindi and Thai take their size from szCs.
_CELL_STYLE = f"""<w:style {nsdecls("w")} w:type="paragraph" w:styleId="ReferralCell">
<w:name w:val="Referral Cell"/><w:pPr><w:spacing w:before="10" w:after="10" w:line="240"
w:lineRule="auto"/><w:ind w:left="0" w:firstLine="0"/></w:pPr>
<w:rPr><w:sz w:val="{_SIZE}"/><w:szCs w:val="{_SIZE}"/></w:rPr></w:style>"""


@dataclass(frozen=True)
class Subheading:
    text: str


@dataclass(frozen=True)
class NewPage:
    landscape: bool = False


Block = Heading | Subheading | Paragraph | Bullets | Facts | Table | Dots | NewPage


def render(title: str, footer: str, blocks: Sequence[Block], template: bytes = b"") -> bytes:
    """A `template` keeps its styles, page, header, footer and text. The blocks follow that text."""
    document = from_template(template) if template else _plain()
    about = document.core_properties
    about.title, about.author, about.comments = _clean(title)[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    document.styles.element.append(parse_xml(_CELL_STYLE))
    document.styles["Referral Cell"].base_style = document.styles.default(WD_STYLE_TYPE.PARAGRAPH)
    page = document.sections[-1]
    for foot in (page.footer, page.first_page_footer)[
        : 1 + page.different_first_page_header_footer
    ]:
        line = foot.add_paragraph(f"{_clean(footer)} · page ", "Referral Cell")
        line._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    document.add_heading(_clean(title), 0)
    for block in blocks:
        _add(document, block)
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _plain() -> Document:
    document = docx.Document()
    page, styles = document.sections[0], document.styles
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
    styles["Normal"].font.name, styles["Normal"].font.size = "Arial", Pt(10)
    styles["Normal"].paragraph_format.space_after, styles["Title"].font.size = Pt(5), Pt(18)
    styles["Normal"].paragraph_format.line_spacing = 1.05
    return document


def from_template(template: bytes) -> Document:
    """From a .docx or .dotx file. It gets those of our styles that it lacks."""
    try:
        with (
            zipfile.ZipFile(io.BytesIO(template)) as given,
            zipfile.ZipFile(copy := io.BytesIO(), "w") as ours,
        ):
            if sum(part.file_size for part in given.filelist) > MOST_TEMPLATE_MB * 2**20:
                raise InputError(f"The template holds more than {MOST_TEMPLATE_MB} MB.")
            for name in given.namelist():
                part = given.read(name)
                # A .dotx differs from a .docx in this type alone.
                if name == "[Content_Types].xml":
                    part = part.replace(b"template.main", b"document.main")
                ours.writestr(name, part)
        document = docx.Document(copy)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        if isinstance(error, InputError):
            raise
        remedy = "Save it from Word as .docx or .dotx, without macros or a password."
        raise InputError("The template is not a Word file that can be read.", remedy) from error
    usual = _plain()
    for name in ("Title", "Heading 1", "Heading 2"):
        if name not in document.styles:
            document.styles.element.append(deepcopy(usual.styles[name].element))
    page = document.sections[-1]
    for name in ("page_width", "page_height", "left_margin", "right_margin"):
        setattr(page, name, getattr(page, name) or getattr(usual.sections[0], name))
    return document


def _clean(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)


def _add(document: Document, block: Block) -> None:
    page = document.sections[-1]
    sides = [int(side or 0) for side in (page.page_width, page.page_height)]
    width = sides[0] - int(page.left_margin or 0) - int(page.right_margin or 0)
    match block:
        case Heading(text) | Subheading(text):
            document.add_heading(_clean(text), 1 + isinstance(block, Subheading))
        case Paragraph(text):
            document.add_paragraph(_clean(text))
        case Bullets(lines):
            for line in lines:
                _hanging(document, "•", line, 0.6)
        case Facts(values):
            indent = min(0.6 + 0.19 * max(map(len, values), default=0), 5.5)
            for label, value in values.items():
                _hanging(document, label, value, indent).runs[0].bold = True
        case Dots():
            png, key = printed.picture(block)
            paragraph = document.add_paragraph()
            paragraph.add_run().add_picture(io.BytesIO(png), width)
            paragraph.paragraph_format.keep_with_next = True
            paragraph = document.add_paragraph()
            for character, colour, name in key:
                paragraph.add_run(character).font.color.rgb = RGBColor.from_string(colour[1:])
                paragraph.add_run(f"\u00a0{_clean(name)}    ")
        case NewPage(landscape):
            page = document.add_section()
            page.different_first_page_header_footer = False
            page.orientation = WD_ORIENT.LANDSCAPE if landscape else WD_ORIENT.PORTRAIT
            page.page_width, page.page_height = map(Emu, sorted(sides, reverse=landscape))
        case Table() if not (cells := block.filled).empty:
            after = document.add_paragraph(style="Referral Cell")
            after._p.addprevious(parse_xml(_table(cells, width / _EMU_PER_TWIP)))


def _hanging(document: Document, label: str, text: str, indent: float) -> WordParagraph:
    paragraph = document.add_paragraph(f"{_clean(label)}\t")
    paragraph.add_run(_clean(text))
    looks = paragraph.paragraph_format
    looks.left_indent, looks.first_line_indent, looks.space_after = Cm(indent), Cm(-indent), Pt(3)
    looks.tab_stops.add_tab_stop(Cm(indent))
    return paragraph


def _table(cells: pd.DataFrame, width: float) -> str:
    """As XML, which is fifty times quicker than python-docx cell by cell."""
    numeric = [column.str.fullmatch(f"{_NUMBER}|").all() for _, column in cells.items()]
    rows, (widths, size) = [], _fitted(cells, width)
    smaller = f'<w:sz w:val="{size}"/><w:szCs w:val="{size}"/>' * (size < _SIZE)
    for nth, values in enumerate([cells.columns, *cells.to_numpy()]):
        shade = "" if nth else '<w:tcPr><w:shd w:val="clear" w:fill="EEF2F6"/></w:tcPr>'
        line = "".join(
            f'<w:tc>{shade}<w:p><w:pPr><w:pStyle w:val="ReferralCell"/>'
            f"{'' if nth > 1 else '<w:keepNext/>' * (nth < len(cells))}"
            f'<w:jc w:val="{"right" if right else "left"}"/></w:pPr>'
            f"<w:r><w:rPr>{'<w:b/><w:bCs/>' * (not nth)}{smaller}</w:rPr>"
            + "<w:br/>".join(f"<w:t>{escape(part)}</w:t>" for part in _clean(value).split("\n"))
            + "</w:r></w:p></w:tc>"
            for value, right in zip(values, numeric, strict=True)
        )
        # A row that may not split is cut off if it is taller than a page.
        marks = "<w:cantSplit/>" * (max(map(len, values)) < 600) + "<w:tblHeader/>" * (not nth)
        rows.append(f"<w:tr><w:trPr>{marks}</w:trPr>{line}</w:tr>")
    grid = "".join(f'<w:gridCol w:w="{one:.0f}"/>' for one in widths)
    return (
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblW w:w="{width:.0f}" w:type="dxa"/>'
        f'<w:tblBorders>{_BORDERS}</w:tblBorders><w:tblLayout w:type="fixed"/><w:tblCellMar>'
        '<w:left w:w="50" w:type="dxa"/><w:right w:w="50" w:type="dxa"/></w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )


def _length(word: str) -> float:
    """Capitals and % are wide. Japanese and Thai have no spaces, and break anywhere."""
    wide = 0.3 * sum(map(str.isupper, word)) + 0.6 * word.count("%")
    return len(word) + wide if word.isascii() else min(len(word), _LONGEST_WORD / 2)


def _fitted(cells: pd.DataFrame, width: float) -> tuple[pd.Series, int]:
    """The columns' widths, and the size of the type. Ids and numbers must not break, so each
    column first gets the room of its longest word, in smaller type if need be."""
    texts = [" ".join([str(name), *column]) for name, column in cells.items()]
    words = pd.Series([max(map(_length, set(re.split(r"[ \n|]+", text)))) for text in texts])
    words = words.clip(upper=_LONGEST_WORD)
    lengths = (column.str.split("\n").explode().str.len() for _, column in cells.items())
    more = ([one[one > 0].quantile(0.9) for one in lengths] - words).fillna(0).clip(0.1, 50)
    fits = _SIZE * (width - _PADDING * len(words)) / (words.sum() * _LETTER)
    size = min(max(int(fits), _SMALLEST), _SIZE)
    least = words * _LETTER * size / _SIZE + _PADDING
    spare = width - least.sum()
    return least + spare * (more / more.sum() if spare > 0 else least / least.sum()), size
