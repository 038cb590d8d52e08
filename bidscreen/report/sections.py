"""The sections of the report on a dataset."""

import pandas as pd

from bidscreen.analyses.leakage import patterns
from bidscreen.analyses.market import patterns as market_patterns
from bidscreen.figures import leakage as leakage_figures
from bidscreen.figures import regions as region_figures
from bidscreen.figures import whole_market as market_figures
from bidscreen.report.page import Block, Bullets, Chart, Facts, Heading, Paragraph, Table
from bidscreen.text import wording
from bidscreen.triage import comparison, coverage, flag_tables
from bidscreen.workflows.screened_market import ScreenedMarket

_FIRST_LEADS = 10
_FIRST_PARTS = 10
_REGIONS_SHOWN = 10


def on_leads(screened: ScreenedMarket) -> list[Block]:
    found = screened.leads
    blocks: list[Block] = [
        screened.leads_finding,
        Facts(coverage.money(screened.market, screened.queue)),
    ]
    for number, lead in enumerate(found[:_FIRST_LEADS], 1):
        blocks += [
            Heading(f"{number}. {lead.standing}: {lead.who}"),
            *map(Paragraph, screened.stakes_of(lead).splitlines()),
            Bullets([fact.text for fact in lead.facts]),
            Paragraph(f"Rule out first: {lead.innocent}"),
        ]
    if len(found) > _FIRST_LEADS:
        blocks.append(Paragraph(f"These are the first {_FIRST_LEADS} of {len(found):,} leads."))
    return blocks


def on_the_market(screened: ScreenedMarket) -> list[Block]:
    """Only the tests that found something get their picture."""
    market, result, selected = screened.market, screened.market_tests, screened.selected
    whole = result.whole
    blocks: list[Block] = [Heading("The market as a whole"), Bullets(result.facts)]
    pictures = market_figures.over_time(result, selected) if whole.breaks or whole.explained else []
    if whole.missing_bids.verdict == "evidence":
        pictures += market_figures.missing(market, result, selected)
    if whole.bid_order.verdict == "evidence":
        pictures += market_figures.order(whole.bid_order)
    if whole.suspicion:
        pictures += market_figures.against_the_estimate(market, result, selected)
        blocks.append(Paragraph(f"The likeliest innocent explanation: {whole.suspicion.innocent}"))
    blocks += [Chart(one.figure, f"{one.title.rstrip('?')}: {one.reading}") for one in pictures]
    if result.standing_out:
        parts = market_patterns.of_parts(result.standing_out[:_FIRST_PARTS])
        labels = {"kind": "Kind", "name": "Name", "signs": "Signs", "period": "Period"}
        blocks += [Heading("Buyers, categories and regions that show it"), Table.of(parts, labels)]
    return blocks


def on_flags(screened: ScreenedMarket) -> list[Block]:
    counts = flag_tables.per_indicator(screened.queue)
    cells = {
        "Flag": counts["label"],
        "Flagged": counts["flagged"].map("{:,}".format).where(counts["tested"] > 0),
        "Tested": counts["tested"].map("{:,}".format),
        "Awarded in those flagged": counts["value"].map(wording.sums),
        "Why others were not tested": counts["obstacle"],
    }
    headline = flag_tables.finding(screened.queue).headline
    return [Heading("Red flags"), Paragraph(headline), Table(pd.DataFrame(cells))]


def on_leakage(screened: ScreenedMarket) -> list[Block]:
    if (fit := screened.leakage.fit) is None:
        return []
    bands = patterns.close_finishes(fit.among(screened.selected), fit.fair, "margin")
    if bands.empty:
        return []
    caption = (
        "A firm that saw its rivals' bids wins narrowly, with a later bid. Leakage lifts the left "
        "end above what honest bidding would give."
    )
    chart = Chart(leakage_figures.close_finishes(bands, "margin"), caption)
    return [Heading("The evidence on leakage"), chart]


def by_region(screened: ScreenedMarket) -> list[Block]:
    measure, values = next(iter(comparison.values_by_measure(screened.screenings).items()))
    compared = screened.compared("region", measure, values)
    if (~compared.table["too_few"]).sum() < 2:
        return []
    finding = compared.finding
    figure = region_figures.ranked(compared, _REGIONS_SHOWN, wide=True)
    return [
        Heading("By region"),
        Paragraph(f"{finding.headline} {finding.detail}"),
        Chart(figure, "Lines are 95% intervals. A red diamond stands out from chance."),
    ]
