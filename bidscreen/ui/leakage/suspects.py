"""Which buyers, firms and tenders are the likeliest leaks, and what those tenders share."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from bidscreen.analyses.leakage import characteristics, sentences, surrogate
from bidscreen.analyses.leakage.finishes import CLOSE
from bidscreen.figures import leakage as figures
from bidscreen.figures import regions as region_figures
from bidscreen.text import wording
from bidscreen.triage.comparison import LEAK_PROBABILITY
from bidscreen.ui import elements, kept, links, tables, text
from bidscreen.ui.leakage import LeakageView, with_chosen_method

_REGIONS_SHOWN = 14


def where_to_look(leaks: LeakageView) -> None:
    _buyers(leaks)
    flagged = (leaks.default.tenders["flagged"] & leaks.view.selected).sum()
    text.heading(
        "Tenders",
        f"Flagged, as more likely leaked than not: {wording.count(flagged, 'tender')}."
        if flagged
        else "No tender is flagged. The order only shows where a leak is least unlikely.",
    )
    _tender_table(leaks, leaks.view.selected, "all")
    kept.folded("Map, and kinds of tender", partial(_map_and_kinds, leaks))


def _buyers(leaks: LeakageView) -> None:
    if "buyer" not in leaks.view.market.fields:
        text.answer("Buyers cannot be ranked, because the data has no buyer.", tone="untested")
        return
    buyers, pairs = leaks.remember("suspects", lambda: _with_standing(leaks))
    counts = {
        "finding": tables.words("Finding"),
        "close_wins": tables.whole("Later bid won"),
        "close_losses": tables.whole("Later bid lost"),
        "fair_wins": tables.decimal("Wins by chance", 1),
    }
    if not leaks.all_near_zero:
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
        title = f"Buyers and favoured firms: {standing_out} out"
        if leaks.view.filters.buyer:
            text.heading(title)
            _pairs(pairs, columns)
        else:
            kept.folded(title, partial(_pairs, pairs, columns))


def _pairs(pairs: pd.DataFrame, columns: tables.Columns) -> None:
    text.hint(
        "The same for one firm's bids at one buyer. "
        "A firm that is simply always late loses close finishes as often as it wins them."
    )
    _to_buyer(pairs, columns, "leakage-pairs")


def _with_standing(leaks: LeakageView) -> list[pd.DataFrame]:
    buyers, pairs = leaks.view.leak_suspects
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


def _map_and_kinds(main: LeakageView) -> None:
    if (leaks := with_chosen_method(main)) is None:
        return
    _say_if_noise(leaks)
    if "region" in leaks.view.market.fields:
        _by_region(leaks)
    market, scored = leaks.view.market, leaks.shown.tenders
    found = leaks.remember(
        "profiles", lambda: characteristics.by_characteristic(market, scored, leaks.tested)
    )
    if not found:
        return
    text.heading(
        "Probability of a leak by kind of tender",
        "Above the dashed average, leaks are more likely. The bands and tests leave out the doubt "
        "about the overall share. Margin, timing and the number of bids go into the probability.",
    )
    overall = scored["probability"][leaks.tested].mean()
    for place, (name, profile) in zip(elements.grid(len(found), 3), found.items(), strict=False):
        with place:
            elements.chart(figures.profile(profile.groups, name, overall), f"profile_{name}")
            text.hint(profile.sentence)


def _by_region(leaks: LeakageView) -> None:
    view, values = leaks.view, leaks.shown.tenders["probability"].to_numpy()
    mapped = view.mapped
    by = "place" if len(mapped.tenders) and not mapped.regions else "region"
    found = leaks.remember(
        ("regions", view.place_choice), lambda: view.compared(by, LEAK_PROBABILITY, values)
    )
    if found.table.empty:
        return
    if len(mapped.tenders):
        figure = region_figures.region_map(found, mapped)
    else:
        figure = region_figures.ranked(found, _REGIONS_SHOWN, wide=True)
    elements.chart(figure, "leakage_regions", f"Average probability of a leak by {by}")


def _say_if_noise(leaks: LeakageView) -> None:
    if leaks.default.verdict != "evidence" and not leaks.default.leaking_buyers:
        text.say("There is no evidence of leakage in this data, so what follows may be mere noise.")


def decision_tree(main: LeakageView) -> None:
    if (leaks := with_chosen_method(main, "paper" if main.all_near_zero else "default")) is None:
        return
    _say_if_noise(leaks)
    picture, scored = st.container(), leaks.shown.tenders
    depth = kept.number(st.slider, "Depth of the tree", "depth", 3, (1, 5), width=260)
    tree = leaks.remember(f"tree {depth}", lambda: surrogate.fit(scored, leaks.tested, depth))
    if len(tree.nodes) == 1:
        text.hint("The probabilities hardly differ between these tenders, so there is no tree.")
        return
    leaves = tree.nodes[tree.nodes["is_leaf"]].sort_values("probability", ascending=False)
    highest = "The classifier reacts most" if leaks.by_paper else "A leak is likeliest"
    with picture:
        clicked = elements.clickable_chart(
            figures.tree(tree.nodes),
            "tree",
            f"{highest} where {wording.uncapitalised(leaves['sentence'].iloc[0])}",
            "Follow what the winner did from left to right. Each box gives the average probability "
            f"of a leak. The tree explains {wording.percent(tree.fidelity, 0)} of how they differ. "
            "Click a box at the end of a branch for its tenders.",
        )
    if clicked:
        kept.change("branch", clicked[0])
    labels = {
        leaf.node: f"{leaf.sentence}: {wording.percent(leaf.probability)} in "
        + wording.count(leaf.tenders, "tender")
        for leaf in leaves.itertuples()
    }
    node = kept.choice(
        st.selectbox, "List the tenders of a branch", "branch", labels, format_func=labels.get
    )
    with st.container():
        if clicked:
            text.heading_in_view(f"Tenders where {wording.uncapitalised(labels[node])}")
    _tender_table(leaks, tree.leaf == node, f"leaf_{depth}_{node}")


def _tender_table(leaks: LeakageView, rows: np.ndarray, key: str) -> None:
    """Most likely leaks first, and untested tenders last."""
    table = leaks.remember(f"table {key}", lambda: _ranked(leaks, rows))
    columns = {
        **tables.TENDER,
        "probability": tables.share("By the classifier" if leaks.by_paper else "Probability"),
        **tables.PARTIES,
        "reason": tables.below("Why"),
    }
    tables.show(table, columns, f"leakage_{key}", link=links.to_tender, download="leakage")


def _ranked(leaks: LeakageView, rows: np.ndarray) -> pd.DataFrame:
    scored, listed = leaks.shown.tenders, np.flatnonzero(rows)
    order = listed[np.argsort(-scored["probability"].to_numpy()[listed], kind="stable")]
    table = scored[["tender_id", "lot", "probability", "reason"]].take(order)
    return table.join(leaks.view.market.tenders[["buyer", "winners"]].take(order))
