"""The evidence for the answer, what was tested, and how the estimate is made."""

from functools import partial

import streamlit as st

from bidscreen.analyses.leakage import descriptives, patterns, sentences
from bidscreen.analyses.leakage.result import Estimate
from bidscreen.figures import leakage as figures
from bidscreen.text import wording
from bidscreen.ui import elements, kept, tables, text
from bidscreen.ui.leakage import LeakageView


def show(leaks: LeakageView) -> None:
    _close_finishes(leaks)
    kept.folded("Timing, order and margins of all bids", partial(_raw_patterns, leaks))
    kept.folded("What was tested", partial(_tested, leaks))
    kept.folded("How the estimate is made", partial(_explained, leaks))


def _close_finishes(leaks: LeakageView) -> None:
    fit = leaks.default.fit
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
    bands = leaks.remember(
        "finishes",
        lambda: {
            by: patterns.close_finishes(fit.among(leaks.view.selected), fit.fair, by)
            for by in about
        },
    )
    if not (shown := [by for by in about if len(bands[by])]):
        text.hint("Too few of the selected tenders were tested to draw this.")
        return
    for column, by in zip(st.columns(len(shown)), shown, strict=True):
        with column:
            elements.chart(figures.close_finishes(bands[by], by), f"finishes_{by}", *about[by])
    above = any((table["low"] > table["chance"]).any() for table in bands.values())
    if above and leaks.default.verdict == "no_evidence":
        text.hint(
            "Some points lie above the line, but not by enough to count as evidence: "
            "among this many, some stray by chance."
        )
    for remark in sentences.remarks(fit.among(leaks.view.selected)):
        text.hint(remark)


def _raw_patterns(leaks: LeakageView) -> None:
    found = leaks.remember("patterns", lambda: patterns.by_rank(leaks.view.market, leaks.tested))
    text.say(
        "What the bids show before any estimate. Ranks are compared in the "
        f"{wording.count(found.tenders, 'tested tender')} with {found.fewest_bids} or more bids "
        "and no tied prices among the lowest."
    )
    about = [
        (figures.last_by_field, found.by_field, "Does the last bid win too often?",
         "In all tested tenders. Above the line, lateness and winning go together."),
        (figures.last_by_rank, found.last, "Who bids last?",
         "A steady slope is a habit of cheap firms. A jump at the winner suggests leakage."),
        (figures.margins, found.margins, "Margins",
         "Undercutting gives winners more tiny margins than the other ranks have."),
        (figures.margins, found.margins_if_last, "Margins where the winner bid last",
         "With leakage, the winners' peak near zero is taller here."),
        (figures.timing, found.timing, "Timing on the last day",
         "Everyone hurries at the end. Look for winners who do so more than the rest."),
    ]  # fmt: skip
    drawable = [chart for chart in about if len(chart[1])]
    for place, (draw, table, title, how) in zip(
        elements.grid(len(drawable), 2), drawable, strict=False
    ):
        with place:
            elements.chart(draw(table), f"pattern {title}", title, how)


def _tested(leaks: LeakageView) -> None:
    market, selected = leaks.view.market, leaks.view.selected
    funnel(leaks.default, "What became of each tender")
    text.heading("The tested tenders")
    figures = leaks.remember("summary", lambda: descriptives.summary(market, leaks.tested))
    columns = {
        "figure": tables.words("Figure"),
        "mean": tables.figure("Mean"),
        "median": tables.figure("Median"),
        "deviation": tables.figure("Standard deviation"),
    }
    tables.show(figures, columns, "leakage_summary", rows=20)
    text.heading(
        "By number of bids",
        f"The last row includes tenders with more than {descriptives.LARGEST_FIELD} bids. "
        "The last two columns are for the tested tenders.",
    )
    fields = leaks.remember(
        "fields", lambda: descriptives.by_number_of_bids(market, selected, leaks.tested)
    )
    columns = {
        "n_bids": tables.whole("Valid bids"),
        "tenders": tables.whole("Tenders"),
        "at_reserve": tables.share("Won at the reserve price"),
        "last_won": tables.share("The last bid won"),
        "chance": tables.share("By chance"),
    }
    tables.show(fields, columns, "leakage_fields")


def funnel(result: Estimate, title: str) -> None:
    text.heading(
        title,
        "In the whole dataset. Each tender is counted once, under the first line that applies.",
    )
    table = result.funnel.assign(
        reason=result.funnel["reason"].str.capitalize(),
        share=result.funnel["tenders"] / len(result.tenders),
    )
    columns = {
        "reason": tables.words("What became of them"),
        "tenders": tables.whole("Tenders"),
        "share": tables.share("Share"),
    }
    tables.show(table, columns, f"funnel_{type(result).__name__}")


def _explained(leaks: LeakageView) -> None:
    text.bullets(
        [
            "Losing bids are taken as honest, and winners as a mix of honest and leaked.",
            "Cheap firms may bid late for honest reasons. How much is learnt from the order among "
            "losers, and from wins too wide to be an undercut.",
            "Every narrow win by the later bid beyond that counts as a leak. The range allows "
            "for chance, and for honest winners being unlike the bids they are compared with.",
            "A tender's probability comes from its margin, its timing, its number of bids and "
            "the buyer's other tenders. The probabilities average to the estimated share.",
            *leaks.default.notes,
        ]
    )
    text.heading("How it can mislead")
    text.bullets(
        [
            "It misses a favoured firm that wins by a wide margin, or whose bid is swapped "
            "without a new time.",
            "A cartel whose chosen winner bids last leaves the same trace, and so does a firm "
            "that learns its rivals' prices without the buyer's help.",
            "If the winner's time is that of a correction made only after close finishes, honest "
            "tenders can look leaked. Check what the time column records.",
        ]
    )
