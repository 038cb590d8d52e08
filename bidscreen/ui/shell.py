"""What every page does first. A deep link skips app.py, so nothing may depend on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from bidscreen import access
from bidscreen.bids.filters import Filters
from bidscreen.errors import InputError
from bidscreen.store import datasets, workspace
from bidscreen.store.datasets import Dataset
from bidscreen.text import wording
from bidscreen.ui import actions, filter_bar, links, memory, start, text
from bidscreen.workflows import screened_dataset, team_benchmark
from bidscreen.workflows.screened_dataset import ScreenedDataset

_MENU = {
    "": [
        ("search", "Search", "search"),
        ("check", "Check one tender", "traffic"),
        ("sent", "My checks", "inbox"),
    ],
    "Screen": [
        ("overview", "Overview", "summarize"),
        ("leads", "Leads", "target"),
        ("market", "Whole market", "timeline"),
        ("flags", "Red flags", "flag"),
        ("leakage", "Bid leakage", "schedule"),
        ("cartels", "Cartels", "stacked_bar_chart"),
    ],
    "Investigate": [
        ("regions", "Map", "map"),
        ("firms", "Firms", "hub"),
        ("links", "Links", "link"),
        ("buyer", "Buyers", "account_balance"),
        ("review", "Review list", "checklist"),
        ("cases", "Cases", "folder_open"),
    ],
    "Manage": [
        ("upload", "Upload bids", "upload"),
        ("datasets", "Datasets", "database"),
        ("activity", "Activity", "history"),
    ],
}


def open_page(title: str) -> Dataset | None:
    """Set up a page that works without data. Returns the open dataset, if there is one."""
    st.set_page_config(page_title=f"{title} · bidscreen", layout="wide", initial_sidebar_state=240)
    st.html(Path(__file__).with_name("style.css"))
    links.install_history_script()
    text.title(title)
    with st.sidebar.container(key="brand"):
        links.link("start" if access.may_open("start") else "check", "bidscreen", "home")
    choice = st.sidebar.container()
    with st.sidebar:
        _menu()
    _admit()
    actions.show_result(title)
    if not access.may("open a dataset"):
        ready = team_benchmark.current()
        return ready.view.dataset if ready and ready.view else None
    try:
        stored = datasets.list_all()
    except (InputError, OSError) as error:
        text.problem(error, "The workspace cannot be opened")
        st.stop()
    if loss := workspace.loss():
        text.answer(
            loss, "Restore a backup, or carry on without, under Datasets → Manage.", "caution"
        )
    with choice:
        return _choose_dataset(stored)


def _admit() -> None:
    page = links.this_page()
    if access.may_open(page):
        return
    if page == "start" and access.may_open("check"):
        links.go("check")
    text.stop("Your role does not include this page.", "Ask an administrator.")


def open_view(title: str, filters: bool = True, needs_bids: bool = True) -> ScreenedDataset:
    """Set up a page about a dataset. Without one, it offers ways to begin and stops."""
    dataset = open_page(title)
    if dataset is None:
        missing = st.query_params.get("dataset")
        text.answer(
            f"There is no dataset “{missing}”." if missing else "No bids have been loaded yet.",
            "Upload your own, or look around in a simulated market.",
        )
        links.link("upload", "Upload your bids", "upload")
        start.offer_samples()
        st.stop()
    view = view_of(dataset).among(filter_bar.from_url() if filters else Filters())
    if needs_bids and view.market.tenders.empty:
        text.answer(f"“{dataset.name}” holds no bids.", "All of its batches have been undone.")
        links.link("upload", "Upload your bids", "upload")
        st.stop()
    with st.container(horizontal=True, vertical_alignment="center", key="about_view"):
        text.hint(_describe(view), badge="Simulated data" if view.market.simulated else "")
        if filters:
            # Always in place, or the open filters would close when the notes come or go.
            place = st.empty()
            if notes := memory.remember(view, "notes", lambda: view.notes):
                with place.popover("How the tenders were run", icon=":material/gavel:"):
                    text.bullets(notes)
            filter_bar.show(view.market, view.filters)
        elif passed_on := filter_bar.from_url().describe():
            text.hint(f"Not filtered here. Links from here keep: {'; '.join(passed_on)}")
            filter_bar.offer_clearing()
    if view.filtered and not view.selected.any():
        text.stop("No tender passes these filters.", "Widen or clear them.")
    return view


def view_of(dataset: Dataset, without_batch: int | None = None) -> ScreenedDataset:
    with problems_shown(), st.spinner("Loading the bids"):
        return screened_dataset.in_memory(dataset, without_batch)


@contextmanager
def problems_shown() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        text.problem(error, "The dataset cannot be opened")
        links.link("datasets", "Restore or delete it", "history", tab="Manage")
        st.stop()


def _describe(view: ScreenedDataset) -> str:
    tenders = wording.count(len(view.selected), "tender")
    if not view.filtered:
        return f"{view.dataset.name} · {tenders}"
    active = "; ".join(view.filters.describe())
    return f"{view.dataset.name} · {view.selected.sum():,} of {tenders}: {active}"


def _choose_dataset(stored: list[Dataset]) -> Dataset | None:
    """A name in the URL that is not stored opens nothing, rather than another dataset."""
    if not stored:
        return None
    by_name = {dataset.name: dataset for dataset in stored}
    name = st.query_params.get("dataset") or stored[0].name
    st.session_state["dataset_choice"] = name if name in by_name else None
    st.selectbox("Dataset", by_name, key="dataset_choice", on_change=_switch_dataset)
    if name in by_name and "dataset" not in st.query_params:
        st.query_params["dataset"] = name
    return by_name.get(name)


def _switch_dataset() -> None:
    st.query_params.from_dict({"dataset": st.session_state["dataset_choice"] or ""})


def _menu() -> None:
    entries = []
    for section, pages in _MENU.items():
        listed = [links.anchor(*entry) for entry in pages if _is_listed(entry[0])]
        if section and listed:
            entries.append(f'<div class="bs-section">{section}</div>')
        entries += listed
    st.html(f'<nav class="bs-menu">{"".join(entries)}</nav>')
    if access.is_team():
        with st.container(gap=None):
            text.hint(f"{access.user().name}\n{access.user().role.capitalize()}")
            st.html('<a class="bs-sign-out" href="/sign-out">Sign out</a>')


def _is_listed(page: str) -> bool:
    return access.may_open(page) if access.is_team() else page not in ("sent", "activity")
