from collections.abc import Callable
from functools import partial

import streamlit as st

from bidscreen.analyses.market import MarketResult, patterns
from bidscreen.analyses.market.result import Suspicion, Test
from bidscreen.analyses.market.sentences import TABS
from bidscreen.figures import whole_market as figures
from bidscreen.figures.whole_market import CaptionedChart
from bidscreen.indicators import IDENTICAL_BIDS
from bidscreen.text import wording
from bidscreen.ui import background, elements, kept, links, memory, shell, tables, text
from bidscreen.workflows.screened_dataset import ScreenedDataset


def show_stakes(view: ScreenedDataset, suspicion: Suspicion) -> None:
    facts = {"Tenders": f"{len(suspicion.tenders):,}"}
    if suspicion.dated:
        facts = {"Suspect period": suspicion.when.removeprefix("from ").removeprefix("in ")} | facts
    if suspicion.value:
        facts["Value awarded"] = wording.sums(suspicion.value)
    if (overcharge := suspicion.overcharge) and overcharge.low > 0:
        facts["Indicative overcharge"] = overcharge.amounts[0]
    text.facts(facts)
    with st.container(horizontal=True, vertical_alignment="center"):
        text.hint(f"Rule out first: {suspicion.innocent}")
        if suspicion.dated and len(suspicion.periods) == 1 and "bidder" in view.market.fields:
            start, end = map(str, suspicion.periods[0])
            links.link("firms", "See who bid in this period", "hub", start=start, end=end)


def show_changes(view: ScreenedDataset, result: MarketResult) -> None:
    whole = result.whole
    _draw(view, "changes", partial(figures.over_time, result, view.selected))
    for column, test in zip(st.columns(2), (whole.spread, whole.price_level), strict=True):
        with column:
            _verdict(test)
    told = f"{whole.spread.sentence} {whole.price_level.sentence}"
    text.bullets(one.sentence for one in whole.breaks + whole.explained if one.sentence not in told)


def show_missing_bids(view: ScreenedDataset, result: MarketResult) -> None:
    _verdict(result.whole.missing_bids)
    arguments = view.market, result, view.selected
    _draw(view, "missing", partial(figures.missing, *arguments))
    _draw(view, "estimate", partial(figures.against_the_estimate, *arguments))


def show_bid_order(view: ScreenedDataset, result: MarketResult) -> None:
    _verdict(result.whole.bid_order)
    _draw(view, "order", partial(figures.order, result.whole.bid_order))


def show_identical_bids(view: ScreenedDataset, result: MarketResult) -> None:
    _verdict(result.whole.identical_bids)
    links.link("review", "See such tenders", "checklist", flag=IDENTICAL_BIDS.label)


def show_parts(view: ScreenedDataset, result: MarketResult) -> None:
    if view.filtered:
        text.say("Clear the filters to test every buyer, category and region on its own.")
        return
    text.say(result.of_parts)
    if not result.parts:
        return
    columns = {
        "name": tables.name("Name"),
        "kind": tables.words("Kind"),
        "tenders": tables.whole("Tenders"),
        "result": tables.words("Result"),
        "signs": tables.words("Signs"),
        "period": tables.words("Period"),
    }
    tables.show(
        patterns.of_parts(result.parts, result.standing_out),
        columns,
        "market_parts",
        link=lambda row: links.address("market", **{row["field"]: row["name"]}),
        download="market-parts",
        labels={"p_value": "P-value"},
    )


def _verdict(test: Test) -> None:
    text.answer(test.sentence, test.chance, test.tone)


def _draw(view: ScreenedDataset, name: str, make: Callable[[], list[CaptionedChart]]) -> None:
    if not (pictures := memory.remember(view, f"market_{name}", make)):
        return
    for number, (column, one) in enumerate(zip(st.columns(len(pictures)), pictures, strict=True)):
        with column:
            elements.chart(one.figure, f"market_{name}_{number}", one.title, one.reading)


view = shell.open_view("Whole market")
if background.market_tests(view) is None:
    st.stop()

result = memory.remember(view, "market_tests", lambda: view.market_tests)
whole = result.whole
text.finding(result.finding, sentences=0 if whole.suspicion and not whole.owed_to else 2)
if whole.suspicion and not whole.owed_to:
    show_stakes(view, whole.suspicion)

sections = {
    TABS["spread"]: (show_changes, bool(whole.breaks)),
    TABS["missing_bids"]: (show_missing_bids, whole.missing_bids.verdict == "evidence"),
    TABS["bid_order"]: (show_bid_order, whole.bid_order.verdict == "evidence"),
    TABS["identical_bids"]: (show_identical_bids, whole.identical_bids.verdict == "evidence"),
    "Buyers, categories and regions": (show_parts, bool(result.standing_out)),
}
first_found = next((label for label, (_, found) in sections.items() if found), None)
if whole.owed_to:
    first_found = [*sections][-1]
section, tab = kept.tabs(sections, default=first_found)
with tab:
    sections[section][0](view, result)
text.hint("Use the filters to test one buyer, category or region, or the tenders of some firms.")
