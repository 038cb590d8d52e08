"""A report's section on the market as a whole."""

from bidscreen.analyses.market import patterns
from bidscreen.figures import market as figures
from bidscreen.report.page import Block, Bullets, Chart, Heading, Paragraph, Table
from bidscreen.workflows.screened_market import Screened

_FIRST_PARTS = 10


def section(screened: Screened) -> list[Block]:
    """Only the tests that found something get their picture."""
    market, result, selected = screened.market, screened.market_tests, screened.selected
    whole = result.whole
    blocks: list[Block] = [Heading("The market as a whole"), Bullets(result.facts)]
    pictures = figures.over_time(result, selected) if whole.breaks or whole.explained else []
    if whole.missing_bids.verdict == "evidence":
        pictures += figures.missing(market, result, selected)
    if whole.bid_order.verdict == "evidence":
        pictures += figures.order(whole.bid_order)
    if whole.suspicion:
        pictures += figures.against_the_estimate(market, result, selected)
        blocks.append(Paragraph(f"The likeliest innocent explanation: {whole.suspicion.innocent}"))
    blocks += [Chart(one.figure, f"{one.title.rstrip('?')}: {one.reading}") for one in pictures]
    if result.standing_out:
        parts = patterns.of_parts(result.standing_out[:_FIRST_PARTS])
        labels = {"field": "Kind", "name": "Name", "signs": "Signs", "period": "Period"}
        blocks += [Heading("Buyers, categories and regions that show it"), Table.of(parts, labels)]
    return blocks
