"""Choosing what the tender is held against."""

from dataclasses import fields

import streamlit as st

from bidscreen import access
from bidscreen.analyses.firms import GroupResult
from bidscreen.check.benchmarks import PAPER_NAME
from bidscreen.indicators import Screening
from bidscreen.store import datasets
from bidscreen.store.datasets import Dataset
from bidscreen.store.workspace import MODELS
from bidscreen.ui import background, shell, text
from bidscreen.workflows import checking, team_benchmark
from bidscreen.workflows.checking import Benchmark
from bidscreen.workflows.screened_dataset import ScreenedDataset


def choose(opened: Dataset | None) -> Benchmark:
    """Under a rule, the open dataset still supplies the firms' past and the leakage test."""
    if not access.may("open a dataset"):
        return _of_the_team()
    by_name = {
        f"Tenders of “{one.name}”{' (simulated)' if one.simulated else ''}": one
        for one in datasets.list_all()
    }
    rules = {"A rule from Swiss construction cartels": PAPER_NAME}
    rules |= {
        f"The rule learnt with “{name}”": name for name in MODELS.names() if name != PAPER_NAME
    }
    options = [*rules, *by_name]
    key = f"check_benchmark_{opened and opened.id}"
    # Finding the default opens datasets, so it is skipped once one has been chosen.
    own = by_name.get(st.session_state.get(key, "")) or checking.default_dataset(
        shell.view_of, opened
    )
    default = next((options.index(label) for label, one in by_name.items() if one == own), 0)
    chosen = st.selectbox(
        "Compare with",
        options,
        default,
        key=key,
        help=f"The open dataset is the default once {checking.ENOUGH_TENDERS} of its "
        "tenders have three or more bids.",
        persist_state="session",
    )
    if chosen in by_name:
        return Benchmark(None, _waiting_view(by_name[chosen]))
    known = opened or own
    return Benchmark(checking.rule_named(rules[chosen]), _waiting_view(known) if known else None)


def _of_the_team() -> Benchmark:
    """A manager cannot try benchmarks until one gives green."""
    if (ready := team_benchmark.current()) is None:
        text.answer(
            "No light yet: the team's tenders are being screened.",
            "This page goes on by itself. If it takes more than some minutes, tell an analyst.",
            "untested",
        )
        _await_the_team()
        st.stop()
    return ready


@st.fragment(run_every=1)
def _await_the_team() -> None:
    if team_benchmark.current():
        st.rerun()
    st.container(key="working_for_the_team")


class _WaitingView(ScreenedDataset):
    """Stops the page for a slow result, but only once the check turns out to need it."""

    def screening(self, name: str) -> Screening:
        one = self.indicators[name]
        if one.slow and background.result(self, one.analysis, one.settings, one.label) is None:
            st.stop()
        return super().screening(name)

    @property
    def groups(self) -> GroupResult:
        if (found := background.groups(self)) is None:
            st.stop()
        return found


def _waiting_view(dataset: Dataset) -> ScreenedDataset:
    view = shell.view_of(dataset)
    return _WaitingView(**{field.name: getattr(view, field.name) for field in fields(view)})
