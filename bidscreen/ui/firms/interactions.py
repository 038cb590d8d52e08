"""Wallimann and Sticher's two views of flagged tenders: the matrix, and the ranking of clusters."""

import numpy as np
import streamlit as st

from bidscreen.analyses.firms import clusters, history, matrix
from bidscreen.figures import firms as figures
from bidscreen.text import wording
from bidscreen.ui import elements, kept, memory, tables, text
from bidscreen.ui.firms import profile_parts
from bidscreen.workflows.screened_dataset import ScreenedDataset

_NO_TEST = (
    "This is no test: a few tenders reach 100% by chance. Counted are the tenders that could be "
    "tested for cartel prices."
)
_COUNTED = {
    "share": tables.share("Share flagged"),
    "flagged": tables.whole("Flagged"),
    "tenders": tables.whole("Tenders"),
}
_COUNTING = {"Two members met": False, "Any member bid": True}


def _tested(view: ScreenedDataset) -> np.ndarray:
    return view.selected & view.prices.tested


def _count(label: str, name: str, default: int, **looks: str) -> int:
    return kept.number(st.number_input, label, name, default, (1, 1_000_000), width=220, **looks)


def _included(view: ScreenedDataset) -> np.ndarray:
    label, hint = (
        "Flagged tenders per firm, at least",
        "A firm must also have met another such firm.",
    )
    fewest = _count(label, "flagged", matrix.FEWEST_FLAGGED, help=hint)
    return memory.remember(
        view,
        ("included", fewest),
        lambda: matrix.included(view.participation, _tested(view), view.prices.flagged, fewest),
    )


def _nobody(view: ScreenedDataset) -> None:
    if _tested(view).any():
        text.say("No two firms with that many flagged tenders met. Try a lower number.")
    else:
        text.answer("None of these tenders could be tested for cartel prices.", tone="untested")


def show_matrix(view: ScreenedDataset) -> None:
    picture = st.container()
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        firms = _included(view)
        most = kept.number(st.number_input, "Firms shown, at most", "most", 14, (2, 40), width=220)
    if not len(firms):
        _nobody(view)
        return
    shown = ("matrix", firms[:most].tolist())
    table = memory.remember(
        view,
        shown,
        lambda: matrix.interactions(
            view.participation, firms[:most], _tested(view), view.prices.flagged
        ),
    )
    some = f"{most} most closely tied of " if len(firms) > most else ""
    title = f"The {some}{len(firms):,} firms with repeated flags for cartel prices"
    linked = view.links.among(table.names, np.flatnonzero(view.selected))[["firm_a", "firm_b"]]
    figure, key = figures.interaction_matrix(table, linked), memory.key(view, shown)
    with picture:
        cell = elements.clickable_chart(figure, f"matrix_{key}", title, figures.READING_MATRIX)
        text.hint(_NO_TEST)
    if cell:
        kept.put("pair", list(dict.fromkeys(cell)))
    with controls:
        kept.choices(st.multiselect, "List the tenders of", "pair", list(table.names), width=400)
        labels = {"firm_a": "Firm", "firm_b": "Rival"} | tables.labels_of(_COUNTED)
        tables.downloads(table.table(), "firm-interactions", labels)
    if names := _opened(view, "pair"):
        _show_tenders(view, names, as_rivals=len(names) > 1)


def _opened(view: ScreenedDataset, name: str) -> tuple[str, ...]:
    """The firms that were last clicked."""
    asked = dict.fromkeys(st.query_params.get_all(name))
    return tuple(firm for firm in asked if firm in view.participation.names)


def show_clusters(view: ScreenedDataset) -> None:
    with st.container(horizontal=True):
        firms = _included(view)
        counting = kept.choice(
            st.segmented_control,
            "Count a tender when",
            "count",
            _COUNTING,
            help="The first leaves out the diagonal of the matrix, and the second includes it.",
        )
        diagonal = _COUNTING[counting]
        fewest = 1 if diagonal else _count("Meetings per member, at least", "meetings", 3)
    if not len(firms):
        _nobody(view)
        return
    asked = ("clusters", firms[: clusters.MOST_FIRMS].tolist(), diagonal, fewest)
    ranking = memory.remember(
        view,
        asked,
        lambda: clusters.rank_clusters(
            view.participation, firms, _tested(view), view.prices.flagged, diagonal, fewest
        ),
    )
    text.heading(
        "Sets of firms by their share of flagged tenders",
        f"{_extent(ranking, len(firms))} {_NO_TEST}",
    )
    if ranking.table.empty:
        text.say("No set of firms met that often and has a flagged tender. Try fewer meetings.")
        return
    tables.show(
        ranking.table.assign(firms=ranking.table["members"].map(", ".join)),
        {"firms": tables.words("Firms")} | _COUNTED,
        "clusters",
        link=lambda row: kept.address(cluster=row["members"]),
        download="clusters",
    )
    if names := _opened(view, "cluster"):
        _show_tenders(view, names, as_rivals=not diagonal and len(names) > 1)


def _extent(ranking: clusters.Ranking, firms: int) -> str:
    if ranking.exact:
        return f"Every set of the {firms} firms with repeated flags was counted."
    searched = f"the {ranking.firms} most closely tied of " if ranking.firms < firms else ""
    return (
        f"Sets of up to {clusters.LARGEST_SEARCHED} were searched among {searched}the {firms:,} "
        "firms with repeated flags, so a better set may exist."
    )


def _show_tenders(view: ScreenedDataset, names: tuple[str, ...], as_rivals: bool) -> None:
    tenders = history.tenders_with(view.participation, names, as_rivals)
    if as_rivals:
        text.heading_in_view(f"Where {'two of ' * (len(names) > 2)}{wording.listing(names)} met")
    else:
        text.heading_in_view(f"Where {wording.listing(names, 'or')} bid")
    profile_parts.list_tenders(
        view, tenders[_tested(view)[tenders]], f"met_{memory.key(view, names)}"
    )
