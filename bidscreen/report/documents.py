"""The reports on a dataset, a group of firms, a tender and the latest batch."""

from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np
import pandas as pd

from bidscreen.analyses.firms import Group
from bidscreen.bids.filters import Filters
from bidscreen.bids.market import Market
from bidscreen.errors import InputError
from bidscreen.figures import overview
from bidscreen.figures import tender as tender_figures
from bidscreen.paths import write_whole
from bidscreen.report import page, sections
from bidscreen.report.page import Block, Bullets, Chart, Drawing, Facts, Heading, Paragraph, Table
from bidscreen.text import wording
from bidscreen.triage import coverage, groups
from bidscreen.triage.queue import Queue
from bidscreen.workflows.screened_market import ScreenedMarket
from bidscreen.workflows.whats_new import WhatsNew

_FIRST_TENDERS = 20
_GROUP_TENDERS = 200
_FIRST_GROUPS = 5
LIMITS = (
    "These are statistical patterns. They say where to look, and prove nothing about any firm "
    "or official.",
    "A ranking marks its top in every market, honest ones too. A careful cartel can imitate "
    "competitive prices.",
    "The leak share counts only favoured firms that won narrowly, so it can be too low. "
    "Honest firms that are both cheap and late can raise it.",
    "A tender that could not be tested has not been cleared.",
)
CHANGE_LABELS = {
    "tender_id": "Tender",
    "lot": "Lot",
    "change": "Change",
    "then": "Before",
    "now": "Now",
}
NO_LEADS = "No strong lead came or went, and the first five are much the same."
_NEW_ROWS = 100


def on_dataset(screened: ScreenedMarket) -> str:
    queue, selected = screened.queue, screened.selected
    notes = map(screened.of_the_whole, screened.leakage.notes)
    blocks: list[Block] = [
        *sections.on_leads(screened),
        Heading("What each analysis found"),
        *screened.findings.values(),
        Heading("What was screened"),
        Bullets([*coverage.screened(queue), *screened.notes, *notes]),
        *_chart(overview.over_time(queue), overview.READING),
        Heading("What was left out"),
        Bullets(screened.left_out()),
        *sections.on_the_market(screened),
        *sections.on_flags(screened),
        *sections.on_leakage(screened),
        *sections.by_region(screened),
    ]
    if screened.filtered:
        blocks.insert(0, Paragraph(f"Filtered to {'; '.join(screened.filters.describe())}."))
    if waiting := screened.review_list.waiting:
        blocks += [Heading("Tenders to look at first"), *_tenders(waiting, _FIRST_TENDERS)]
    blocks += _buyers(screened.leak_suspects[0])
    active = [group for group in screened.groups.among(selected).values() if group.grade]
    for group in active[:_FIRST_GROUPS]:
        blocks += [Heading(screened.of_the_whole(group.headline)), Bullets(group.evidence)]
    return _render(f"Screening report: {screened.name}", blocks, screened)


def on_group(screened: ScreenedMarket, group: Group) -> str:
    result = screened.groups
    queue = screened.among(Filters()).queue.numbered(group.tenders)
    labels = {
        "firm": "Firm",
        "tenders": "Tenders in all",
        "wins": "Won in all",
        "met": "Tenders with the group",
        "met_wins": "Won of those",
    }
    blocks: list[Block] = [
        groups.finding(result, np.ones_like(screened.selected))
        if result.named
        else wording.Finding(group.headline, tone=group.tone),
        Heading("Evidence"),
        Bullets(group.evidence),
        Heading("The members"),
        Table.of(group.firms, labels),
        Heading("Their tenders"),
        Chart(tender_figures.of_group(screened.market, group), tender_figures.READING_GROUP),
        *_tenders(queue.in_order(), _GROUP_TENDERS),
        Heading("Innocent explanations to rule out"),
        Bullets(groups.innocent(group)),
    ]
    return _render(f"Group of {len(group.members)} firms in {screened.name}", blocks, screened)


def on_tender(screened: ScreenedMarket, number: int) -> str:
    summary = screened.summary_of(number)
    review = screened.among(Filters()).queue.whole.loc[number]
    findings = [*summary.check_findings, *summary.findings]
    blocks: list[Block] = [*findings, Bullets(summary.other_tests), Facts(summary.facts)]
    if review["reviewed"]:
        blocks.insert(0, wording.Finding(f"Review: {review['status']}"))
    if len(notes := screened.notes_of(number)):
        labels = {"changed_at": "When (UTC)", "author": "Who", "status": "Status", "note": "Note"}
        notes = notes.assign(changed_at=notes["changed_at"].dt.strftime("%Y-%m-%d %H:%M"))
        blocks += [Heading("All notes"), Table.of(notes, labels)]
    if len(summary.bids):
        above = summary.bids["above_lowest"].map(lambda share: wording.percent(share, 2), "ignore")
        blocks += [
            Heading("Bids"),
            Table(_bids(summary.bids).assign(**{"Above the lowest": above})),
            *_chart(tender_figures.prices(summary), tender_figures.READING_PRICES),
            *_chart(tender_figures.times(summary), tender_figures.READING_TIMES),
        ]
    if summary.bills:
        blocks += _chart(tender_figures.unit_prices(summary.bills), tender_figures.READING_BILLS)
    if len(summary.excluded):
        excluded = _bids(summary.excluded).assign(Why=summary.excluded["reason"])
        blocks += [Heading("Bids left out of the scores"), Table(excluded)]
    if summary.innocent_explanations:
        blocks += [
            Heading("Innocent explanations to rule out"),
            Bullets(summary.innocent_explanations),
        ]
    return _render(f"Tender {summary.name}", blocks, screened)


def _render(title: str, blocks: list[Block], screened: ScreenedMarket) -> str:
    closing: list[Block] = [
        Heading("Limits"),
        Bullets(LIMITS),
        Heading("To repeat this"),
        Facts(screened.provenance),
    ]
    return page.render(title, blocks + closing, screened.market.simulated)


def _chart(figure: Any, caption: str) -> list[Block]:
    return [Chart(figure, caption)] if figure else []


def _bids(bids: pd.DataFrame) -> pd.DataFrame:
    sent = bids["submitted_at"].dt.strftime("%Y-%m-%d %H:%M:%S")
    price = bids["price"].map(wording.price, na_action="ignore")
    result = np.where(bids["won"], "Awarded", "")
    return pd.DataFrame({"Bidder": bids["bidder"], "Price": price, "Sent": sent, "Result": result})


def _tenders(queue: Queue, most: int) -> list[Block]:
    rows = queue[:most].table()
    priced = rows.dropna(subset="value")
    cells = pd.DataFrame(
        {
            "Tender": map(wording.tender_name, rows["tender_id"], rows["lot"]),
            "Winner": rows["winners"].map(lambda names: wording.shortened(names, 200), "ignore"),
            "Price": pd.Series(
                map(wording.money, priced["value"], priced["currency"]), priced.index
            ),
            "Flag": rows["signal"],
            "Why": rows["reason"],
            "Review": rows["status"].where(rows["reviewed"]),
        },
        index=rows.index,
    )
    extent = [Paragraph(f"The first {most} of {len(queue):,}.")] if len(queue) > most else []
    return [*extent, Table(cells)]


def _buyers(ranked: pd.DataFrame) -> list[Block]:
    buyers = ranked[ranked["significant"]].head(_FIRST_TENDERS)
    if buyers.empty:
        return []
    labels = {
        "close_wins": "Close finishes won by the later bid",
        "fair_wins": "Expected without leaks",
        "close_losses": "Lost by the later bid",
    }
    counts = buyers.round().astype(dict.fromkeys(labels, int))
    table = Table.of(counts, {"buyer": "Buyer"} | labels)
    return [Heading("Buyers that stand out for leakage"), table]


def on_batch(news: WhatsNew, dashboard: str) -> str:
    """What the latest batch changed. Cases are linked to the `dashboard` at this address."""
    blocks: list[Block] = [
        wording.Finding(news.headline),
        Bullets(news.movements),
        Heading("Leads"),
        Bullets(news.leads() or [NO_LEADS]),
    ]
    for case in news.in_cases(verdicts=True):
        query = urlencode({"dataset": news.now.name, "case": case.number})
        link = f'<a href="{escape(dashboard.rstrip("/"))}/cases?{escape(query)}">Open the case</a>'
        blocks += [Heading(case.name), Bullets(case.told), Drawing(link)]
        blocks += _tenders(case.new, _NEW_ROWS) if case.new else []
    if news.flagged:
        blocks += [Heading("Flagged in this batch"), *_tenders(news.flagged, _NEW_ROWS)]
    if len(changed := news.reflagged):
        blocks.append(Heading("Earlier tenders whose flags changed"))
        if len(changed) > _NEW_ROWS:
            extent = (
                f"The first {_NEW_ROWS} of each kind. The Datasets page has all {len(changed):,}."
            )
            blocks.append(Paragraph(extent))
        blocks.append(Table.of(changed.groupby("change").head(_NEW_ROWS), CHANGE_LABELS))
    return page.render(f"What is new in {news.now.name}", blocks, news.now.market.simulated)


def write_report(
    screened: ScreenedMarket, out: Path, tender: str | None, lot: str, group: int | None
) -> None:
    """`group` counts from 1, strongest first."""
    if screened.group_settings.named:
        if group is not None:
            raise InputError("A report is on a listed group or on named firms, not on both.")
        group = 1
    if tender is not None and group is not None:
        raise InputError("A report is on a tender or on a group, not on both.")
    if tender is not None:
        document = on_tender(screened, _tender_number(screened.market, tender, lot))
    elif group is None:
        document = on_dataset(screened)
    elif group in range(1, len(found := screened.groups.groups) + 1):
        document = on_group(screened, found[group - 1])
    else:
        raise InputError(f"There is no group {group}: the search lists {len(found)}.")
    write_whole(out, document.encode())


def _tender_number(market: Market, tender: str, lot: str) -> int:
    number = market.number_of(tender, lot)
    if number is None:
        lots = market.tenders.loc[market.tenders["tender_id"] == tender, "lot"].head(20)
        known = f" Its lots are {wording.listing(lots)}." if lots.any() else ""
        raise InputError(f"There is no tender “{wording.tender_name(tender, lot)}”.{known}")
    return number
