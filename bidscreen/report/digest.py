"""What the latest batch changed, as a file to pass on."""

from bidscreen.report import page
from bidscreen.report.documents import tenders
from bidscreen.report.page import Block, Bullets, Heading, Paragraph, Table
from bidscreen.text import wording
from bidscreen.workflows.whats_new import WhatsNew

LABELS = {"tender_id": "Tender", "lot": "Lot", "change": "Change", "then": "Before", "now": "Now"}
NO_LEADS = "No lead is new, stronger or gone."
_MOST = 100


def render(news: WhatsNew) -> str:
    blocks: list[Block] = [
        wording.Finding(news.headline),
        Bullets(news.movements),
        Heading("Leads"),
        Bullets(news.leads() or [NO_LEADS]),
    ]
    for case, queue in news.in_cases.items():
        blocks += [
            Heading(f"{case}: {wording.count(len(queue), 'new tender')}"),
            *tenders(queue, _MOST),
        ]
    if news.flagged:
        blocks += [Heading("Flagged in this batch"), *tenders(news.flagged, _MOST)]
    if len(changed := news.reflagged):
        blocks.append(Heading("Earlier tenders whose flags changed"))
        if len(changed) > _MOST:
            extent = f"The first {_MOST} of each kind. The Datasets page has all {len(changed):,}."
            blocks.append(Paragraph(extent))
        blocks.append(Table.of(changed.groupby("change").head(_MOST), LABELS))
    return page.render(f"What is new in {news.now.name}", blocks, news.now.market.simulated)
