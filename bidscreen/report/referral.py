"""A case as a referral for a lawyer, from the evidence as it was kept."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from bidscreen import __version__, paths
from bidscreen.analyses.damages import Worksheet
from bidscreen.errors import InputError
from bidscreen.report import tables, word, worksheet
from bidscreen.report.case_tables import CaseTables
from bidscreen.report.page import Bullets, Facts, Heading, Paragraph, Table
from bidscreen.report.word import Block, NewPage, Subheading
from bidscreen.text import wording
from bidscreen.text.exhibits import MOST_ROWS
from bidscreen.workflows.cases import signs
from bidscreen.workflows.cases.file import TEMPLATE, CaseFile, amounts, worksheet_of
from bidscreen.workflows.screened_market import ScreenedMarket

_MOST_NAMED, _MOST_TELLING = 6, 3
_NO_BASIS = "[To be completed: the provision that the conduct would infringe.]"
_LIMITS = (
    "The grounds are patterns in the bids as they were recorded. They prove nothing about any firm "
    "or official, and the records have not been compared with the original bids.",
    "A ground that names a column can be recounted there. What a ground calls usual, expected or "
    "found elsewhere is computed from the whole dataset, under the settings in Annex B.",
    "Firms and tenders that are not named here have not been cleared.",
)
_READING = (
    "A row per tender, in order of date. A bid has its price, the time at which it was sent, and "
    "why it did not count, if so. The gap is from the lowest valid bid to the next. Any buyers "
    "are under the table, and the files in Annex B."
)
_MARKS = " G1 is for ground 1, and so on: ● counts towards it, – does not, and a blank is untested."
_CUT = (
    f" Only the first {MOST_ROWS:,} tenders are printed, but the last row is of all. The Excel "
    "file of the bids has them all, with the grounds."
)


def write(
    file: CaseFile,
    view: ScreenedMarket,
    out: Path,
    template: Path | None,
    basis: str,
    assumptions: Mapping[str, Any] | None,
    bids: Path | None,
) -> None:
    """With `assumptions`, it has a worksheet under those in place of the saved one."""
    if out.suffix.lower() != ".docx":
        raise InputError("A referral is a Word document.", "End its name in .docx.")
    if template and not template.is_file():
        raise InputError(f"There is no template “{template}”.")
    paths.refuse_overwriting(out, template)
    damages = worksheet_of(file, view, assumptions) if assumptions else saved_damages(file, view)
    styles = template.read_bytes() if template else None
    paths.write_whole(out, document(file, file.changes(view), damages, styles, basis))
    if bids:
        paths.refuse_overwriting(bids, out, template)
        tables.write(file.labelled_bids, bids)


def saved_damages(file: CaseFile, view: ScreenedMarket) -> Worksheet | str:
    """Or else why there are none."""
    try:
        return "" if file.assumptions is None else worksheet_of(file, view)
    except InputError as error:
        return error.cause


def document(
    file: CaseFile,
    changes: Sequence[str] = (),
    damages: Worksheet | str = "",
    template: bytes | None = None,
    basis: str = "",
) -> bytes:
    """`changes` say what later batches have changed. The template and the legal basis are by
    default those of the dataset and the case."""
    case, explained = file.case, file.explanations.items()
    origins = pd.concat(one.bids[["file", "sha256"]] for one in file.evidence).fillna("")
    origins = origins.drop_duplicates().set_axis(["Name", "SHA-256"], axis="columns")
    files = {pair: n for n, pair in enumerate(origins.itertuples(False, None), 1)}
    shown = [CaseTables(one, file.currency, files) for one in file.evidence]
    marks = ["Simulated data"] * file.simulated + ["Confidential"]
    marks += [f"Case {case.number}"] * bool(case.number)
    sheet = damages if isinstance(damages, Worksheet) else None
    blocks: list[Block] = [
        Paragraph(" · ".join(filter(None, [*marks, case.owner, f"Written on {date.today()}"]))),
        Facts(_summary(file, sheet, bool(changes))),
        Subheading("The most telling facts"),
        Facts(_most_telling(file)),
        Paragraph("These are patterns in bids: grounds to inquire, and no finding of guilt."),
        Subheading("Legal basis"),
        Paragraph(basis or case.latest("basis") or _NO_BASIS),
        NewPage(),
        Heading("1. Grounds"),
    ]
    for number, one in enumerate(shown, 1):
        blocks += _grounds(file, f"Annex A{number}", one)
    if changes:
        blocks += [Subheading("Changed since the evidence was kept"), Bullets(changes)]
    causes = [f"{cause}\nWhat was done: {done or 'nothing yet.'}" for cause, done in explained]
    opening = "Each of these could produce some of the signs." if causes else "None is noted."
    blocks += [Heading("2. Innocent explanations"), Paragraph(opening), Bullets(causes)]
    blocks.append(Heading("3. Damages"))
    blocks += worksheet.blocks(sheet) if sheet else [Paragraph(f"Not estimated. {damages}")]
    blocks.append(Heading("4. Documents to request"))
    for source, documents in signs.requests(file.signs).items():
        blocks += [Subheading(source), Bullets(documents)]
    blocks += [Heading("5. Limits"), Bullets(_LIMITS), NewPage(landscape=True)]
    for number, one in enumerate(shown, 1):
        blocks += _annex(file, f"Annex A{number}", one)
    origins.insert(0, "File", list(files.values()))
    blocks += [Heading("Annex B. Sources and settings"), Table(origins.replace("", "not recorded"))]
    blocks += [Paragraph(f"Written with bidscreen {__version__}."), *_settings(file)]
    if case.number:
        rows = [(f"{one.made_at:%Y-%m-%d %H:%M}", one.author, one.words) for one in case.history]
        history = pd.DataFrame(rows, columns=["When (UTC)", "Who", "What"])
        blocks += [Heading("Annex C. History of the case"), Table(history)]
    template = base64.b64decode(file.setting(TEMPLATE)) if template is None else template
    return word.render(f"Referral: {case.title}", " · ".join(marks), blocks, template)


def _summary(file: CaseFile, damages: Worksheet | None, changed: bool) -> dict[str, str]:
    firms, buyers = file.suspected, file.tenders["buyer"].value_counts().index
    winners = sorted({name for one in file.evidence for name in one.winners} - set(firms))
    parties = {
        "Suspected firms": firms or ["No firm is singled out"],
        "Subjects": [one.title for one in file.evidence if not one.suspected],
        "Winners, not accused": winners,
    }
    conduct = "; ".join(signs.conduct(file.signs)[:_MOST_TELLING])
    judged = [one for one in file.evidence if one.verdict][:_MOST_TELLING]
    summary = {label: wording.listing(names, most=_MOST_NAMED) for label, names in parties.items()}
    summary |= {
        "Buyers": wording.listing(buyers, most=2 if len(buyers) <= 2 else 1),
        "Suspected conduct": wording.sentence(conduct or "none is recorded: see the grounds"),
        "When": file.facts.get("Dates", "No tender has a date."),
        "How much": _money(file, {"suspected firms": firms, "winners named above": winners}),
        "Damages": damages.headline if damages else "Not estimated.",
        "Strength": "\n".join(file.said_of(one, one.verdict) for one in judged),
        "Since then": "The data or the results have changed: see the end of part 1." * changed,
    }
    return {label: told for label, told in summary.items() if told}


def _money(file: CaseFile, parties: Mapping[str, Sequence[str]]) -> str:
    tenders, awarded = wording.count(len(file.tenders), "tender"), amounts(file.tenders)
    if not awarded:
        return f"{tenders}, with no known award."
    told = [f"{tenders}, awarded for {wording.sums(awarded)} in all."]
    if unknown := file.tenders["value"].isna().sum():
        told.append(f"No amount is counted for {unknown:,} of them.")
    for who, won in ((who, file.won_by(firms)) for who, firms in parties.items() if firms):
        paid = amounts(won) and f", for {wording.sums(amounts(won))}"
        told.append(f"The {who} won {len(won) or 'none'} of them{paid or ''}.")
    return " ".join(told + ["The data states no currency."] * ("" in awarded))


def _most_telling(file: CaseFile) -> dict[str, str]:
    """The first ground of each subject that has signs, then the second, and so on."""
    subjects = [one for one in file.evidence if one.signs or not one.whole] or file.evidence
    turns = zip_longest(*([(one, ground) for ground in one.grounds] for one in subjects))
    return {
        f"Ground {file.grounds[one.subject][ground]}": file.said_of(one, ground)
        for one, ground in list(filter(None, chain.from_iterable(turns)))[:_MOST_TELLING]
    }


def _grounds(file: CaseFile, annex: str, shown: CaseTables) -> Iterator[Block]:
    kept, day = shown.kept, file.case.held[shown.kept.subject].made_at
    extent = f"{annex} lists its {wording.count(len(kept.tenders), 'tender')}"
    yield Subheading(kept.title)
    yield Paragraph(f"{kept.verdict} {extent}, as the data stood on {day:%Y-%m-%d}.".strip())
    for ground, number in file.grounds[kept.subject].items():
        tally = kept.tallies.get(ground)
        column = f"\nColumn G{number} of {annex} {tally.reading}" if tally else ""
        yield Facts({f"Ground {number}": ground + column})
    yield Bullets([*kept.notes, *filter(None, [kept.lacks])])
    if len(kept.tenders):
        yield from shown.chart()
    if len(kept.tenders) > 1:
        yield shown.by_firm()
    for exhibit in kept.exhibits:
        yield from (Subheading(f"Exhibit: {exhibit.title}"), Paragraph(exhibit.reading))
        yield from filter(None, [exhibit.chart])
        yield Table(pd.DataFrame(exhibit.rows, columns=exhibit.columns))


def _annex(file: CaseFile, annex: str, shown: CaseTables) -> Iterator[Block]:
    kept = shown.kept
    yield Heading(f"{annex}. Tenders and bids: {kept.title}")
    if kept.tenders.empty:
        yield Paragraph("There is no tender in which these firms met.")
        return
    currencies = shown.tenders["currency"].unique()
    unit = f" Amounts are in {currencies[0] or 'a currency that the data does not state'}."
    reading = _READING + _MARKS * bool(kept.tallies) + unit * (len(currencies) == 1)
    yield Paragraph(reading + _CUT * (len(kept.tenders) > MOST_ROWS))
    yield from (shown.by_tender(file.grounds[kept.subject]), shown.by_buyer())


def _settings(file: CaseFile) -> Iterator[Block]:
    """Evidence that was kept under the same settings shares one list."""
    annexes: dict[tuple, list[str]] = {}
    for number, one in enumerate(file.evidence, 1):
        annexes.setdefault(tuple(one.settings.items()), []).append(f"A{number}")
    for settings, names in annexes.items():
        yield Table(pd.DataFrame(settings, columns=["Setting", f"For {wording.listing(names)}"]))
