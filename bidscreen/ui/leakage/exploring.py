"""The raw patterns, and what the probabilities of a leak go with."""

import numpy as np
import pandas as pd
import streamlit as st

from bidscreen.analyses.leakage import characteristics, patterns, surrogate
from bidscreen.figures import leakage as figures
from bidscreen.figures import regions as region_figures
from bidscreen.text import wording
from bidscreen.triage.comparison import LEAK_PROBABILITY, compare
from bidscreen.ui import charts, kept, links, tables, text
from bidscreen.ui.leakage.explored import Explored, chosen

_REGIONS_SHOWN = 14


def raw_patterns(explored: Explored) -> None:
    found = explored.remember(
        "patterns", lambda: patterns.by_rank(explored.view.market, explored.tested)
    )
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
    for place, (draw, table, title, how) in zip(_grid(len(drawable), 2), drawable, strict=False):
        with place:
            charts.show(draw(table), f"pattern {title}", title, how)


def _grid(count: int, across: int) -> list:
    return [column for _ in range(0, count, across) for column in st.columns(across)]


def where_and_which(main: Explored) -> None:
    if (explored := chosen(main)) is None:
        return
    _say_if_noise(explored)
    if "region" in explored.view.market.fields:
        _by_region(explored)
    market, scored = explored.view.market, explored.shown.tenders
    found = explored.remember(
        "profiles", lambda: characteristics.by_characteristic(market, scored, explored.tested)
    )
    if not found:
        return
    text.heading(
        "Probability of a leak by kind of tender",
        "Above the dashed average, leaks are more likely. The bands and tests leave out the doubt "
        "about the overall share. Margin, timing and the number of bids go into the probability.",
    )
    overall = scored["probability"][explored.tested].mean()
    for place, (name, profile) in zip(_grid(len(found), 3), found.items(), strict=False):
        with place:
            charts.show(figures.profile(profile.groups, name, overall), f"profile_{name}")
            text.hint(profile.sentence)


def _by_region(explored: Explored) -> None:
    view, values = explored.view, explored.shown.tenders["probability"].to_numpy()
    found = explored.remember(
        "regions", lambda: compare(view.market, view.filters, "region", LEAK_PROBABILITY, values)
    )
    if found.table.empty:
        return
    common = (LEAK_PROBABILITY, found.overall, found.chosen)
    if view.placement.map:
        figure = region_figures.region_map(found.table, view.placement, *common)
    else:
        figure = region_figures.ranked(found.leading(_REGIONS_SHOWN), *common, wide=True)
    charts.show(figure, "leakage_regions", "Average probability of a leak by region")


def _say_if_noise(explored: Explored) -> None:
    if explored.default.verdict != "evidence" and not explored.default.leaking_buyers:
        text.say("There is no evidence of leakage in this data, so what follows may be mere noise.")


def decision_tree(main: Explored) -> None:
    if (explored := chosen(main, "paper" if main.all_near_zero else "default")) is None:
        return
    _say_if_noise(explored)
    picture, scored = st.container(), explored.shown.tenders
    depth = kept.number(st.slider, "Depth of the tree", "depth", 3, (1, 5), width=260)
    tree = explored.remember(f"tree {depth}", lambda: surrogate.fit(scored, explored.tested, depth))
    if len(tree.nodes) == 1:
        text.hint("The probabilities hardly differ between these tenders, so there is no tree.")
        return
    leaves = tree.nodes[tree.nodes["is_leaf"]].sort_values("probability", ascending=False)
    highest = "The classifier reacts most" if explored.by_paper else "A leak is likeliest"
    with picture:
        charts.show(
            figures.tree(tree.nodes),
            "tree",
            f"{highest} where {wording.uncapitalised(leaves['sentence'].iloc[0])}",
            "Follow what the winner did from left to right. Each box gives the average probability "
            f"of a leak. The tree explains {wording.percent(tree.fidelity, 0)} of how they differ.",
        )
    labels = {
        leaf.node: f"{leaf.sentence}: {wording.percent(leaf.probability)} in "
        + wording.count(leaf.tenders, "tender")
        for leaf in leaves.itertuples()
    }
    node = kept.choice(
        st.selectbox, "List the tenders of a branch", "branch", labels, format_func=labels.get
    )
    tender_table(explored, tree.leaf == node, f"leaf_{depth}_{node}")


def tender_table(explored: Explored, rows: np.ndarray, key: str) -> None:
    """Most likely leaks first, and untested tenders last."""
    table = explored.remember(f"table {key}", lambda: _ranked(explored, rows))
    columns = {
        "tender_id": tables.words("Tender"),
        "lot": tables.words("Lot"),
        "probability": tables.share("By the classifier" if explored.by_paper else "Probability"),
        "buyer": tables.name("Buyer"),
        "winner": tables.name("Winner"),
        "reason": tables.below("Why"),
    }
    tables.show(table, columns, f"leakage_{key}", link=links.to_tender, download="leakage")


def _ranked(explored: Explored, rows: np.ndarray) -> pd.DataFrame:
    scored, listed = explored.shown.tenders, np.flatnonzero(rows)
    order = listed[np.argsort(-scored["probability"].to_numpy()[listed], kind="stable")]
    table = scored[["tender_id", "lot", "probability", "reason"]].take(order)
    return table.join(explored.view.market.tenders[["buyer", "winner"]].take(order))
