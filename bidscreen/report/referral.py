"""A case as a referral for a lawyer, from the evidence as it was kept."""

from collections.abc import Sequence
from datetime import date

import pandas as pd

from bidscreen import __version__
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.figures import printed
from bidscreen.report import word
from bidscreen.report.documents import LIMITS
from bidscreen.report.page import Bullets, Facts, Heading, Paragraph, Table
from bidscreen.report.word import Block, Picture, Subheading
from bidscreen.store.cases import Case, CaseEvidence
from bidscreen.text import wording
from bidscreen.workflows.cases.file import CaseFile

_MOST_TENDERS, _MOST_BIDS, _MOST_FIRMS = 150, 600, 30
_TO_REQUEST = (
    "From the buyer: the original bids with their envelopes, covering letters and electronic "
    "files, including the files' properties.",
    "From the buyer: the notice, the estimate and who knew it, the minutes of the opening and the "
    "evaluation, and the reasons for each disqualification.",
    "From the platform: the times and network addresses of every log-in and submission, and the "
    "log of who could open bids before the deadline.",
    "From the buyer: the contracts, later changes of price, and the lists of subcontractors.",
    "From the company register: each bidder's owners, directors and addresses at the time.",
    "From the firms, once an investigation is open: their costings, bid guarantees, payments to "
    "each other, and calendars and messages around each deadline.",
)


def document(file: CaseFile, changes: Sequence[str] = ()) -> bytes:
    """`changes` say what later batches have changed."""
    case = file.case
    marks = ["Simulated data"] if file.simulated else []
    opening = {
        "Case": f"{case.number} in {file.dataset.name}",
        "Status": case.status,
        **({"Owner": case.owner} if case.owner else {}),
        "Written": f"{date.today()}",
    }
    blocks: list[Block] = [
        *map(Subheading, marks),
        Facts(opening),
        Heading("1. Grounds"),
        Paragraph(
            "These are patterns in bids. They are grounds to inquire, and no finding of guilt."
        ),
        *_grounds(file, changes),
        Heading("2. Money and dates"),
        Facts(file.facts | _parties(file.evidence)),
        *_pictures(file),
        Heading("3. Innocent explanations, and what was done about them"),
        _explanations(file),
        Heading("4. Documents to request"),
        Bullets(_TO_REQUEST),
        Heading("5. Limits"),
        Bullets(LIMITS),
        Heading("Annex A. History of the case"),
        _history(case),
        Heading("Annex B. Tenders"),
        *_tenders(file.tenders),
        Heading("Annex C. Bids and their sources"),
        *_bids(file.bids),
        Heading("Annex D. Version and settings"),
        Paragraph(f"Written with bidscreen {__version__}."),
        *_settings(file),
    ]
    footer = " · ".join([*marks, "Confidential", f"Case {case.number}"])
    return word.render(f"Referral: {case.title}", footer, blocks)


def _grounds(file: CaseFile, changes: Sequence[str]) -> list[Block]:
    blocks: list[Block] = []
    for one in file.evidence:
        blocks += [Subheading(one.title), Bullets(one.grounds)]
    if changes:
        blocks += [Subheading("Changed since the evidence was kept"), Bullets(changes)]
    return blocks


def _parties(evidence: Sequence[CaseEvidence]) -> dict[str, str]:
    named = {
        "Firms": dict.fromkeys(name for one in evidence for name in one.firms),
        "Buyers": dict.fromkeys(name for one in evidence for name in one.buyers),
    }
    return {
        label: wording.listing(names, most=_MOST_FIRMS) for label, names in named.items() if names
    }


def _pictures(file: CaseFile) -> list[Block]:
    firms = {name for one in file.evidence for name in one.firms}
    drawn = {
        f"The bids of up to {printed.MOST_TENDERS} tenders, those with the most signs. Cover bids "
        "tend to lie close together, a step away from the winner.": printed.bids(
            file.tenders, file.bids, firms
        ),
        "Who was awarded the most in these tenders.": printed.winners(file.tenders),
    }
    return [Picture(png, caption) for caption, png in drawn.items() if png]


def _explanations(file: CaseFile) -> Block:
    rows = [(cause, done or "Not looked into yet.") for cause, done in file.explanations.items()]
    if not rows:
        return Paragraph("None has been noted.")
    return Table(pd.DataFrame(rows, columns=["Explanation", "What was done"]))


def _history(case: Case) -> Table:
    rows = [(f"{one.made_at:%Y-%m-%d %H:%M}", one.author, one.words) for one in case.history]
    return Table(pd.DataFrame(rows, columns=["When (UTC)", "Who", "What"]))


def _extent(shown: int, rows: pd.DataFrame, noun: str) -> list[Block]:
    if shown == len(rows):
        return []
    told = f"{shown:,} of {len(rows):,} {noun}, from the tenders with the most signs."
    return [Paragraph(f"{told} The case's Excel file has all the bids.")]


def _names(rows: pd.DataFrame) -> list[str]:
    return list(map(wording.tender_name, rows["tender_id"], rows["lot"]))


def _tenders(tenders: pd.DataFrame) -> list[Block]:
    rows = tenders.head(_MOST_TENDERS).sort_values("date", kind="stable")
    buyers = rows["buyer"].unique()
    cells = {
        "Tender": _names(rows),
        "Date": rows["date"].dt.strftime("%Y-%m-%d"),
        # One buyer of them all is named once, above the table.
        "Buyer": rows["buyer"] if len(buyers) > 1 else None,
        "Winner": rows["winner"],
        "Awarded": rows["value"].map(wording.money, na_action="ignore"),
        "Currency": rows["currency"],
        "Flags": rows["signal"],
    }
    named = [Paragraph(f"Buyer: {buyers[0]}")] if len(buyers) == 1 and pd.notna(buyers[0]) else []
    return [*_extent(len(rows), tenders, "tenders"), *named, Table(pd.DataFrame(cells))]


def _bids(bids: pd.DataFrame) -> list[Block]:
    """A hash is long, so each file is listed once and the bids refer to it."""
    origin = bids[["file", "sha256"]].fillna("not recorded")
    source = origin.groupby(["file", "sha256"], sort=False).ngroup() + 1
    files = origin.assign(source=source).drop_duplicates()
    rows = bids.merge(
        bids.head(_MOST_BIDS)[TENDER_KEY].drop_duplicates(), how="left", indicator=True
    )
    rows = rows[rows["_merge"] == "both"].head(2 * _MOST_BIDS)
    cells = {
        "Tender": _names(rows),
        "Bidder": rows["bidder"],
        "Price": rows["price"].map(wording.price, na_action="ignore"),
        "Currency": rows["currency"],
        "Sent": rows["submitted_at"].dt.strftime("%Y-%m-%d %H:%M"),
        "Result": rows["status"].replace("valid", "").mask(rows["won"].eq(True), "awarded"),
        "File": source[rows.index],
        "Row": rows["row"].astype("Int64"),
    }
    return [
        Bullets(
            [f"File {one.source}: {one.file}\nSHA-256: {one.sha256}" for one in files.itertuples()]
        ),
        *_extent(len(rows), bids, "bids"),
        Table(pd.DataFrame(cells)),
    ]


def _settings(file: CaseFile) -> list[Block]:
    """Evidence that was kept under the same settings shares one list."""
    titles: dict[tuple, list[str]] = {}
    for one in (one for one in file.evidence if one.settings):
        titles.setdefault(tuple(one.settings.items()), []).append(one.title)
    return [
        block
        for settings, names in titles.items()
        for block in (Subheading(f"For {wording.listing(names)}"), Facts(dict(settings)))
    ]
