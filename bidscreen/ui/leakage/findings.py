"""The answer, the evidence for it, and who and what to look at."""

from functools import partial

import pandas as pd
import streamlit as st

from bidscreen.analyses.leakage import patterns, sentences
from bidscreen.analyses.leakage.finishes import CLOSE
from bidscreen.figures import leakage as figures
from bidscreen.indicators import LEAKAGE
from bidscreen.text import wording
from bidscreen.ui import charts, kept, links, tables, text
from bidscreen.ui.leakage import exploring, method
from bidscreen.ui.leakage.explored import Explored


def answer(explored: Explored) -> None:
    view = explored.view
    text.finding(
        explored.remember("finding", lambda: view.screening(LEAKAGE.name).finding(view.selected))
    )
    if notes := explored.default.notes:
        text.hint(" ".join(notes))


def evidence(explored: Explored) -> None:
    _close_finishes(explored)
    kept.folded("Timing, order and margins of all bids", partial(exploring.raw_patterns, explored))
    kept.folded("What was tested", partial(method.tested, explored))
    kept.folded("How the estimate is made", partial(method.explained, explored))


def _close_finishes(explored: Explored) -> None:
    fit = explored.default.fit
    assert fit is not None
    text.say(
        "A firm that has seen its rivals' bids can bid after them and just undercut them. "
        "So of the two lowest bids in a tender, how often did the later one win?"
    )
    about = {
        "margin": (
            "By winning margin",
            "Honest close finishes are a coin toss. Leakage lifts the left end above the line.",
        ),
        "minutes": (
            "By time to the deadline",
            "A firm that waits for every rival bids late. Leakage lifts the left end here too.",
        ),
    }
    bands = explored.remember(
        "finishes",
        lambda: {
            by: patterns.close_finishes(fit.among(explored.view.selected), fit.fair, by)
            for by in about
        },
    )
    if not (shown := [by for by in about if len(bands[by])]):
        text.hint("Too few of the selected tenders were tested to draw this.")
        return
    for column, by in zip(st.columns(len(shown)), shown, strict=True):
        with column:
            charts.show(figures.close_finishes(bands[by], by), f"finishes_{by}", *about[by])
    above = any((table["low"] > table["chance"]).any() for table in bands.values())
    if above and explored.default.verdict == "no_evidence":
        text.hint(
            "Some points lie above the line, but not by enough to count as evidence: "
            "among this many, some stray by chance."
        )
    for remark in sentences.remarks(fit.among(explored.view.selected)):
        text.hint(remark)


def where_to_look(explored: Explored) -> None:
    _buyers(explored)
    flagged = (explored.default.tenders["flagged"] & explored.view.selected).sum()
    text.heading(
        "Tenders",
        f"Flagged, as more likely leaked than not: {wording.count(flagged, 'tender')}."
        if flagged
        else "No tender is flagged. The order only shows where a leak is least unlikely.",
    )
    exploring.tender_table(explored, explored.view.selected, "all")
    kept.folded("Map, and kinds of tender", partial(exploring.where_and_which, explored))


def _buyers(explored: Explored) -> None:
    if "buyer" not in explored.view.market.fields:
        text.answer("Buyers cannot be ranked, because the data has no buyer.", tone="untested")
        return
    buyers, pairs = explored.remember("suspects", lambda: _with_standing(explored))
    counts = {
        "finding": tables.words("Finding"),
        "close_wins": tables.whole("Later bid won"),
        "close_losses": tables.whole("Later bid lost"),
        "fair_wins": tables.decimal("Wins by chance", 1),
    }
    if not explored.all_near_zero:
        counts["expected_leaks"] = tables.decimal("Likely leaks", 1)
    text.heading(
        "Buyers",
        f"Standing out from chance: {buyers['stands_out'].sum():,} of {len(buyers):,}. Counted "
        f"are finishes within {wording.percent(CLOSE, 0)}, which the later bid wins about half "
        "the time where nothing leaks.",
    )
    columns = {"buyer": tables.name("Buyer"), **counts, "tenders": tables.whole("Tenders")}
    _to_buyer(buyers, columns, "leakage-buyers")
    if len(pairs):
        columns = {
            "buyer": tables.name("Buyer"),
            "winner": tables.name("Firm"),
        } | counts
        standing_out = wording.count(pairs["significant"].sum(), "pair stands", "pairs stand")
        kept.folded(
            f"Buyers and favoured firms: {standing_out} out", partial(_pairs, pairs, columns)
        )


def _pairs(pairs: pd.DataFrame, columns: tables.Columns) -> None:
    text.hint(
        "The same for one firm's bids at one buyer. "
        "A firm that is simply always late loses close finishes as often as it wins them."
    )
    _to_buyer(pairs, columns, "leakage-pairs")


def _with_standing(explored: Explored) -> list[pd.DataFrame]:
    buyers, pairs = explored.view.leak_suspects
    with_a_firm = buyers["buyer"].isin(pairs["buyer"][pairs["significant"]]).to_numpy()
    buyers = buyers.assign(
        finding=sentences.standing(buyers, with_a_firm),
        stands_out=buyers["significant"] | with_a_firm,
    )
    first = buyers.sort_values("stands_out", ascending=False, kind="stable")
    return [first, pairs.assign(finding=sentences.standing(pairs))]


def _to_buyer(table: pd.DataFrame, columns: tables.Columns, name: str) -> None:
    tables.show(
        table,
        columns,
        name,
        link=links.to_profile("buyer"),
        download=name,
        labels={"adjusted_p": "P-value, allowing for how many were tested"},
    )
