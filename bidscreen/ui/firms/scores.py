"""The tables of all firms and all pairs, to be sorted by any sign."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from bidscreen.analyses.firms import Scores, history, score_firms, scores
from bidscreen.text import wording
from bidscreen.ui import background, kept, links, memory, search, tables, text
from bidscreen.ui.firms import profile_parts
from bidscreen.workflows.screened_dataset import ScreenedDataset

_Signs = Mapping[str, tuple[str, str]]
_COUNTS = {
    "tenders": "Tenders",
    "wins": "Wins",
    "value_won": "Money won",
    "only_bidders": "No other bidder",
}
_SCORES = {"firms": "Weighted value", "pairs": "All signs together"}
# The points from which a sign is named. Chance gives them to about one in fifteen.
_NAMED_FROM = 1.5


def _scores(view: ScreenedDataset) -> Scores | None:
    return background.result(view, score_firms, view.group_settings, "Scores of firms")


def show_firms(view: ScreenedDataset) -> None:
    if found := _scores(view):
        table = found.firms
        if view.filtered:
            among = partial(found.firms_among, view.market, view.everyone, view.selected)
            table = memory.remember(view, "firms among", among)
        to_firm = links.to_profile("firm", "bidder")
        _show(view, table, {"bidder": "Firm"}, scores.FIRM_SIGNS, "firms", to_firm, found.currency)


def show_pairs(view: ScreenedDataset) -> None:
    if not (found := _scores(view)):
        return
    if found.pairs.empty:
        text.say(scores.NO_PAIRS)
        return
    table, names = found.pairs, {"firm_a": "Firm", "firm_b": "Rival"}
    if view.filtered:
        active = history.firms_in(view.everyone, view.selected)
        table = table[table["firm_a"].isin(active) & table["firm_b"].isin(active)]
    _show(view, table, names, scores.PAIR_SIGNS, "pairs", _to_pair)
    pair = st.query_params.get_all("pair")
    if len(tenders := history.tenders_with(view.everyone, pair, as_rivals=True)):
        text.heading_in_view(f"Where {wording.listing(pair)} met")
        profile_parts.list_tenders(background.wait(view), tenders, "pair")


def _to_pair(row: Any) -> str:
    return kept.address(pair=[row["firm_a"], row["firm_b"]])


def _show(
    view: ScreenedDataset,
    table: pd.DataFrame,
    names: dict[str, str],
    signs: _Signs,
    key: str,
    link: Callable[[Any], str],
    currency: str = "",
) -> None:
    tested = {name: label for name, (label, _) in signs.items() if table[name].notna().any()}
    counts = {name: label for name, label in _COUNTS.items() if name in table}
    score = _SCORES[key] + ", whole dataset" * view.filtered
    if key == "pairs" and view.filtered:
        counts = {name: f"{label}, whole dataset" for name, label in counts.items()}
    orders = {"score": score, **tested}
    with st.container(horizontal=True):
        order = kept.order("Sort by", key, list(orders), format_func=orders.get, width=220)
        table = search.by_name(table, list(names))
    whole = " The signs are those of the whole dataset." * view.filtered
    text.hint(f"{scores.READING[key]} It is no test: every market has a top.{whole}")

    columns = {name: tables.name(label) for name, label in names.items()}
    columns["signs"] = tables.words("What is unusual, strongest first")
    shown = {"score": score, **counts} if key == "firms" else counts
    columns |= {name: tables.whole(label) for name, label in shown.items()}
    if currency:
        columns["value_won"] = tables.whole(f"Money won in {currency}")
    tables.show(
        table.sort_values(order, ascending=False, kind="stable"),
        columns,
        key,
        link=link,
        download=key,
        labels={"score": score} | {name: f"Points: {label}" for name, label in tested.items()},
        completed=lambda rows: rows.assign(signs=_in_words(rows, tested)),
        by={"signs": table[list(tested)].max(axis=1)},
    )
    with st.expander("What the signs mean"):
        text.bullets(f"{label}: {meaning}" for label, meaning in signs.values())
        if untested := [label for name, (label, _) in signs.items() if name not in tested]:
            text.hint(f"This data cannot show: {wording.listing(untested).lower()}.")
        text.hint("The downloads have the points for each sign.")


def _in_words(rows: pd.DataFrame, labels: dict[str, str]) -> list[str]:
    names, points = list(labels.values()), rows[list(labels)].fillna(0).to_numpy()
    return [
        ", ".join(names[n] for n in (-row).argsort(kind="stable") if row[n] >= _NAMED_FROM)
        for row in points
    ]
