"""A checked tender as a one-page note for a superior. Unlike the reports, it loads no Plotly."""

from collections.abc import Sequence

from bidscreen.check.result import Check
from bidscreen.figures import check as figures
from bidscreen.report import page
from bidscreen.text import wording

_MOST_LINES = 3


def render(check: Check) -> str:
    judgement = check.judgement
    blocks: list[page.Block] = [wording.Finding(check.headline, check.detail, check.tone)]
    if check.about_tender:
        blocks.append(page.Paragraph(check.about_tender))
    if len(check.counted):
        # Beyond this the line cannot name every bid, and a list is the better record.
        few = len(check.counted) <= figures.MOST_NAMED
        blocks.append(page.Drawing(figures.bids_on_a_line(check)) if few else _listed(check))
    if check.offers and check.offers.matches:
        drawing = page.Drawing(figures.side_by_side(check.offers.matches))
        blocks += [page.Heading("What the offers share"), drawing]
    if check.remarks:
        blocks.append(page.Paragraph(" ".join(_first(check.remarks))))
    if judgement.gauges:
        limits = [gauge.sentence for gauge in judgement.gauges]
        blocks += [page.Heading("The rule"), page.Paragraph(" ".join([*limits, *judgement.rule]))]
    if check.other_tests:
        blocks.append(page.Paragraph(" ".join(check.other_tests)))
    if check.history:
        blocks += [page.Heading("These firms before"), page.Bullets(_first(check.history))]
    blocks += [page.Heading("What to do next"), page.Bullets(check.next_steps)]
    name = wording.tender_name(*check.tender.key)
    title = f"Check of tender {name}" if check.tender.key[0] else "Check of a tender"
    return page.render(title, blocks, check.simulated)


def _first(lines: Sequence[str]) -> list[str]:
    rest = len(lines) - _MOST_LINES
    return [*lines[:_MOST_LINES], f"({rest:,} more in bidscreen.)"] if rest > 1 else list(lines)


def _listed(check: Check) -> page.Paragraph:
    bids = check.counted
    shown = (bids["label"] + ": " + bids["written"]).head(3 * figures.MOST_NAMED)
    rest = len(bids) - len(shown)
    more = f", and {rest:,} higher up to {bids['written'].iloc[-1]}" if rest else ""
    return page.Paragraph(f"The bids, lowest first: {'; '.join(shown)}{more}.")
