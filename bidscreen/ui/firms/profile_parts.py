"""What the pages of a firm and of a buyer share."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from bidscreen.analyses.firms import profiles
from bidscreen.figures import overview
from bidscreen.figures import regions as region_figures
from bidscreen.indicators import PRICES
from bidscreen.store.cases import Subject
from bidscreen.text import wording
from bidscreen.triage import coverage
from bidscreen.triage.leads import Lead
from bidscreen.triage.queue import Queue
from bidscreen.ui import (
    background,
    case_parts,
    elements,
    kept,
    links,
    memory,
    reviewing,
    tables,
    text,
)
from bidscreen.workflows.screened_dataset import ScreenedDataset

_MOST_MAPS = 6
_COLUMNS = {
    "firm": tables.name("Firm"),
    "buyer": tables.name("Buyer"),
    "meetings": tables.whole("Meetings"),
    "joint_bids": tables.whole("Joint bids"),
    "tenders": tables.whole("Tenders"),
    "own_wins": tables.whole("This firm won"),
    "their_wins": tables.whole("The rival won"),
    "wins": tables.whole("Wins"),
    "flagged": tables.whole("Flagged for cartel prices"),
}


def leads_on(view: ScreenedDataset, name: str) -> list[Lead] | None:
    """Those of one firm or buyer. Until they are known, progress shows in their place."""
    if not background.leads_ready(view):
        return None
    # The groups of the search have a table of their own on a profile.
    others = (one for one in view.leads if one.facts[0].page != "firms")
    return [one for one in others if name in (*one.firms, *one.buyers)]


def answer(
    view: ScreenedDataset,
    headline: str,
    queue: Queue,
    leads: list[Lead],
    alerts: list[str],
    cautions: list[str],
) -> None:
    """`alerts` are about the selected tenders. `leads` and `cautions` are the whole dataset's."""
    told = [
        line for one in leads for line in (f"{one.standing}:", *(fact.text for fact in one.facts))
    ]
    told += [line for line in cautions if line not in " ".join(told)]
    lines = list(filter(None, [*alerts, view.of_the_whole("\n".join(told))]))
    strong = alerts or any(one.strong for one in leads)
    tone: wording.Tone = "alert" if strong else "caution" if lines else "plain"
    text.answer(headline, "\n".join(lines), tone, "\n".join(coverage.flagged(queue)))


def actions(view: ScreenedDataset, subject: Subject, leads: list[Lead] | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        case_parts.offer_adding(view, subject)
        if leads:
            links.link("leads", "Open the lead", "target", lead=leads[0].key)


def show_flags(queue: Queue) -> None:
    if figure := overview.against_the_market(queue):
        elements.chart(figure, "its_flags", "How often its tenders are flagged")


def show_map(view: ScreenedDataset, firms: Sequence[str]) -> None:
    """Where they bid and win. Of many firms, those that won most."""
    name = "where", tuple(firms), view.place_choice
    if drawn := memory.remember(view, name, lambda: _map_of(view, firms)):
        title = "Where they bid and win" if len(firms) > 1 else "Where it bids and wins"
        elements.chart(drawn[0], "bids_and_wins", title, drawn[1])


def _map_of(view: ScreenedDataset, firms: Sequence[str]) -> tuple[go.Figure, str] | None:
    entered = profiles.entries(view.everyone, firms, view.selected)
    if not (placed := entered["tender"].isin(view.mapped.tenders)).any():
        return None
    leading = entered[placed].groupby("firm")["won"].sum().nlargest(_MOST_MAPS).index
    rows = entered.set_index("firm").loc[leading].reset_index()
    rows = rows.join(view.mapped.of_tender.astype("str").rename("place"), "tender", how="inner")
    counts = rows.groupby(["firm", "place"], sort=False)["won"].agg(bids="size", wins="sum")
    reading = "Rings are bids, and discs are wins. "
    reading += f"{placed.sum():,} of {wording.count(len(placed), 'bid')} have a place."
    if len(firms) > _MOST_MAPS:
        reading += f" Shown are the {_MOST_MAPS} firms that won most."
    if len(firms) > 1:
        reading += " Firms that each win in places of their own may have shared them out."
    return region_figures.bids_and_wins(counts.reset_index(), view.mapped), reading


def period(queue: Queue) -> dict[str, str]:
    years = queue.column("date").dt.year.dropna().astype(int)
    if years.empty:
        return {}
    return {"Active": " to ".join(dict.fromkeys([str(years.min()), str(years.max())]))}


def list_tenders(view: ScreenedDataset, tenders: np.ndarray, key: str) -> None:
    reviewing.show_queue(view.queue.numbered(tenders).in_order(PRICES.score), key)


def show_tabs(queue: Queue, others: dict[str, pd.DataFrame], share: str) -> None:
    """Its tenders, and a tab for each of the `others` that has rows. `share` labels that column."""
    label, place = kept.tabs(["Tenders", *(label for label, rows in others.items() if len(rows))])
    with place:
        if label == "Tenders":
            reviewing.show_queue(queue.in_order(), "own")
            if figure := overview.over_time(queue):
                elements.chart(figure, "over_time", "Over time", overview.READING)
            return
        rows, known = others[label], _COLUMNS | {"share": tables.share(share)}
        link = links.to_profile("buyer" if "buyer" in rows else "firm")
        columns = {name: known[name] for name in rows if name in known}
        tables.show(rows, columns, label, link=link, download=label.lower())
