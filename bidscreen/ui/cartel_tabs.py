"""The tabs of the Cartels page."""

import pandas as pd
import streamlit as st

from bidscreen.analyses.cartels import agreement, descriptives, screens
from bidscreen.analyses.cartels.learning.model import LEARNERS, Model
from bidscreen.analyses.cartels.result import VERDICTS, CartelResult
from bidscreen.figures import cartels as figures
from bidscreen.text import wording
from bidscreen.ui import elements, kept, links, memory, tables, text
from bidscreen.workflows.screened_dataset import ScreenedDataset

_DRAWN = 8
_MEANINGS = {
    "cv": "How much the bids vary around their mean. Agreed bids tend to vary little.",
    "spd": "How far the highest bid lies above the lowest.",
    "diffp": "How far the second bid lies above the lowest. A ring leaves its winner some room.",
    "rd": "The gap to the second bid, against how much the losing bids vary.",
    "rdalt": "The gap to the second bid, against the mean step between losing bids.",
    "rdnor": "The gap to the second bid, against the mean step between all bids.",
    "skew": "Below zero where the bids bunch at the top and leave the lowest apart.",
    "kurt": "High where most bids bunch and a few lie far off. It needs four bids.",
    "kstest": "The distance from evenly spread bids. It is close to one over the variation.",
}


def first(view: ScreenedDataset, result: CartelResult) -> None:
    """The flagged tenders: the first few drawn, and all of them listed with their reasons."""
    tenders = result.tenders
    flagged = memory.remember(
        view, "flagged", lambda: _by_score(tenders[tenders["flagged"].to_numpy() & view.selected])
    )
    if flagged.empty:
        text.say("No tender here is flagged. “All tenders” lists the scores.")
        return
    typical = tenders["spd"][tenders["score"].notna()].median()
    # Identical bids need no picture, and would crowd out the others.
    varied = flagged[flagged["spd"] > 0]
    drawn = (varied if len(varied) else flagged).head(_DRAWN)
    point = elements.clickable_chart(
        figures.bids_on_lines(view.market, drawn, typical),
        "cartel_lines",
        "How close the losing bids came in the first tenders"
        + ("" if len(varied) in (0, len(flagged)) else " (leaving out those with identical bids)"),
        "Each dot is a losing bid; a step to the left is ten times closer. Click one to open it.",
    )
    if point:
        links.go("tender", tender=tenders["tender_id"][point[0]], lot=tenders["lot"][point[0]])
    text.heading(wording.count(len(flagged), "flagged tender"))
    columns = {**tables.PARTIES, "reason": tables.below("Why")}
    # At the top of a ranking, the verdicts and scores are all alike.
    scores = _scores(result) if result.settings.model else {}
    _table(view, flagged, result, scores | columns, "flagged-tenders")


def everything(view: ScreenedDataset, result: CartelResult) -> None:
    shown = kept.choice(
        st.segmented_control,
        "Show",
        "show",
        ["Prices", "All nine screens"],
        label_visibility="collapsed",
    )
    rows = memory.remember(view, "by score", lambda: _by_score(result.tenders[view.selected]))
    columns = {
        "diffp": tables.gap("Second bid above the lowest"),
        "spd": tables.gap("Highest bid above the lowest"),
        "winners": tables.name("Winner"),
    }
    if shown != "Prices":
        columns = {
            name: tables.gap(label)
            if name in screens.SHARES
            else tables.Column(label, _ratio, "number")
            for name, label in screens.LABELS.items()
        }
    _table(view, rows, result, _scores(result) | columns, "all-tenders")


def _ratio(value: float) -> str:
    return "infinite" if value >= screens.CEILING else f"{value:z,.2f}"


def _by_score(tenders: pd.DataFrame) -> pd.DataFrame:
    """Of tenders with identical bids, those with more of them come first."""
    return tenders.sort_values(["score", "n_bids"], ascending=False).drop(columns="flagged")


def _scores(result: CartelResult) -> dict[str, tables.Column]:
    rank = tables.Column("More coordinated than", _of_the_others, "number")
    score = tables.share("Probability") if result.settings.model else rank
    return {"verdict": tables.words("Verdict"), "score": score}


def _of_the_others(share: float) -> str:
    return f"{wording.roughly(share)} of the others"


def _table(
    view: ScreenedDataset,
    table: pd.DataFrame,
    result: CartelResult,
    more: tables.Columns,
    name: str,
) -> None:
    columns = {**tables.TENDER, "n_bids": tables.whole("Bids"), **more}
    tables.show(
        table,
        columns,
        name,
        link=links.to_tender,
        download=name,
        labels={**tables.labels_of(_scores(result)), **screens.LABELS, "reason": "Why"},
        completed=lambda rows: rows.assign(verdict=rows["verdict"].map(VERDICTS)).join(
            view.market.tenders[["buyer", "winners"]].take(rows.index)
        ),
        by={**view.market.tenders[["buyer", "winners"]], "verdict": table["score"]},
    )


def patterns(view: ScreenedDataset, result: CartelResult) -> None:
    tested = result.tenders["score"].notna().to_numpy() & view.selected
    name = kept.choice(
        st.selectbox, "Measure", "screen", screens.NAMES, format_func=screens.LABELS.get, width=300
    )
    elements.chart(
        figures.distribution(result.tenders[name][tested]),
        "cartel_distribution",
        "All tested tenders",
        f"{_MEANINGS[name]} The bars at the ends include what lies beyond them.",
    )
    links.link("market", "How bids varied over time", "timeline", tab="When did it change?")


def untested(view: ScreenedDataset, result: CartelResult) -> None:
    if not (reasons := result.untested_sentences(view.selected)):
        text.say("Every tender here was tested.")
        return
    text.say("These tenders have no score. That says nothing about whether they were honest.")
    text.bullets(reasons)
    links.link("check", "Check one tender", "traffic")


def method(view: ScreenedDataset, result: CartelResult) -> None:
    if model := result.settings.model:
        text.say(f"{model.headline} {model.detail}")
        links.link("models", "The model's card", "model_training", model=model.name)
        return
    text.say(
        "Each tender with three or more bids is compared with tenders of its category and about "
        "its number of bids. No label is used, and nothing comes from another market. A tender "
        "ranks higher where:"
    )
    text.bullets(
        [
            "its bids, or a majority of them, lie close together, as cover bids do;",
            "the lowest bid stands apart from the rest, as a chosen winner's does;",
            "the lowest bid is high against the estimate, where there is one;",
            "other tenders in which the same firms met look alike (bidding often earns nothing);",
            "so do tenders of its category and region within six months, since cartels last.",
        ]
    )
    text.say(
        "Standard goods and published prices also give close bids, and a careful cartel can "
        "spread its bids out. In one of five real markets, the ranking did no better than chance."
    )
    if against := agreement.with_labels(result, view.market, view.selected):
        text.heading("Against your labels")
        text.say(against)
    links.link("models", "Train a model on known cases", "model_training", train=1)


def statistics(view: ScreenedDataset, result: CartelResult) -> None:
    tested = result.tenders["score"].notna().to_numpy() & view.selected
    if model := result.settings.model:
        _learners(view, result, model)
    text.heading("Tested tenders by year and procedure")
    years = memory.remember(view, "years", lambda: descriptives.by_year(view.market, tested))
    _by_procedure(years, "Year")
    text.heading("Their bids")
    bids = memory.remember(view, "bid figures", lambda: descriptives.of_bids(view.market, tested))
    _by_procedure(bids, "Figure")


def _by_procedure(table: pd.DataFrame, first: str) -> None:
    """Procedures are users' text, so they are labels only, and the columns go by number."""
    columns = {str(n): tables.figure(name) for n, name in enumerate(table)}
    rows = table.set_axis(list(columns), axis="columns").reset_index(names="row")
    tables.show(rows, {"row": tables.words(first)} | columns, f"cartels_{first}", rows=20)


def _learners(view: ScreenedDataset, result: CartelResult, model: Model) -> None:
    own = LEARNERS[model.card["learner"]].lower()
    text.heading(
        "What each learner would flag",
        f"The flags on this page are those of the {own}. The others were fitted on the same "
        "tenders, without calibration. Where they disagree, a flag is less certain."
        if "others" in model.document
        else f"This model holds only its {own}. Train it again to compare all learners.",
    )
    table = memory.remember(
        view,
        "learners",
        lambda: agreement.with_other_learners(model, result, view.market, view.selected),
    )
    columns = {
        "learner": tables.words("Learner"),
        "threshold": tables.decimal("From a probability of"),
        "flagged": tables.whole("Flagged"),
        "share": tables.share("Share of those tested"),
        "agreed": tables.whole("Also flagged on this page"),
    }
    tables.show(table, columns, "cartels_learners")
