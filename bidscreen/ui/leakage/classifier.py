"""The density differences of the classifier's scores, and the classifier's checks of itself."""

from functools import partial

import pandas as pd
import streamlit as st

from bidscreen.analyses.leakage.paper import PaperResult, differences
from bidscreen.figures import leakage as figures
from bidscreen.ui import elements, kept, tables, text
from bidscreen.ui.leakage import LeakageView, classifier_options, evidence, second_opinion

# In the real tenders, and in the placebo.
_SHARES = {
    "Three or more bids": ("share_main", "share_placebo"),
    "Two bids, by the most similar tender": ("share_two_bids", "share_placebo_two_bids"),
    "More likely leaked than not": ("likely_main", "likely_placebo"),
}
_MEASURES = {"accuracy": "Accuracy", "auc": "AUC", "auc_without_margin": "AUC without the margin"}
_ASSUMPTIONS = {
    "independence_p": "Independence: honest winners are like runners-up",
    "parity_p": "Parity: they differ alike at every rank",
}


def show(leaks: LeakageView) -> None:
    picture, opinion = st.container(), st.container()
    settings = classifier_options()
    with opinion:
        result = second_opinion(leaks.view, settings)
    if result is None:
        return
    if result.verdict != "untestable":
        found = differences.of(result.densities)
        with picture:
            elements.chart(
                figures.density_differences(found),
                "differences",
                found.sentence,
                "Bars show where winners outnumber runners-up, and the line the same among losers. "
                "Leaks lift the bars on the right above the line, but so can honest causes.",
            )
        kept.folded("The densities behind the differences", partial(_densities, result))
        kept.folded("Checks of the classifier", partial(_checks, result))
    kept.folded(
        "What the classifier tested", partial(evidence.funnel, result, "What became of each tender")
    )


def _densities(result: PaperResult) -> None:
    samples: list[str] = list(result.densities["sample"].unique())
    sample = kept.choice(
        st.radio, "Sample", "sample", samples, format_func=figures.SAMPLES.get, horizontal=True
    )
    elements.chart(figures.densities_of(result.densities, sample), "densities")


def _checks(result: PaperResult) -> None:
    checks = result.checks()
    text.heading(
        "Share of leaks",
        "Mean and deviation over the repeats. The placebo is the same tenders without their "
        "winners, so it should show none.",
    )
    shares = [
        (label, *(_figure(checks, name, ".1%") for name in names))
        for label, names in _SHARES.items()
    ]
    _table(shares, ["Tenders", "Real", "Placebo"])
    text.heading(
        "How well it tells the cheaper bid from the dearer",
        "0.5 is a guess. Leakage lifts the first row above the others.",
    )
    scores = [
        (label, *(_figure(checks, f"{kind}_{name}", ".3f") for kind in _MEASURES))
        for name, label in figures.SAMPLES.items()
    ]
    _table(scores, ["Sample", *_MEASURES.values()])
    text.heading(
        "The assumptions",
        "Kolmogorov-Smirnov tests on the losers. A small p-value speaks against the assumption; "
        "a large one does not prove that it holds for winners.",
    )
    tests = [(label, _p_value(checks.loc[name, "mean"])) for name, label in _ASSUMPTIONS.items()]
    _table(tests, ["Assumption", "Mean p-value"])
    _order(result.order)


def _order(order: pd.DataFrame) -> None:
    text.heading(
        "Is the later bid the cheaper?",
        "Under independence it is, among losers, half the time. The row without winning last bids "
        "is the test of Korovkin and others, which runs low because it takes cheap late bids out.",
    )
    columns = {
        "pair": tables.words("Bids compared"),
        "share": tables.share("The later is cheaper"),
        **tables.INTERVAL,
        "tenders": tables.whole("Tenders"),
    }
    tables.show(order, columns, "checks order")


def _figure(checks: pd.DataFrame, name: str, form: str) -> str:
    mean, deviation = checks.loc[name]
    if pd.isna(mean):
        return "too few tenders"
    return f"{mean:{form}}" + (f" ± {deviation:{form}}" if pd.notna(deviation) else "")


def _p_value(value: float) -> str:
    if pd.isna(value):
        return "too few tenders"
    return "under 0.001" if value < 0.001 else f"{value:.3f}"


def _table(rows: list, labels: list[str]) -> None:
    columns = {label: tables.worded(label) for label in labels} | {
        labels[0]: tables.words(labels[0])
    }
    tables.show(pd.DataFrame(rows, columns=labels), columns, f"checks {labels[1]}")
