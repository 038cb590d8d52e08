"""Long work as a page sees it: a result, or progress with a way to cancel."""

from collections.abc import Callable

import streamlit as st

from bidscreen.analyses.firms import GroupResult, find_groups
from bidscreen.analyses.market import MarketResult, MarketSettings, screen_market
from bidscreen.errors import InputError
from bidscreen.indicators import Screening
from bidscreen.indicators.interface import Analysis, Result, Settings
from bidscreen.jobs import Job
from bidscreen.text import wording
from bidscreen.ui import text
from bidscreen.workflows.screened_dataset import ScreenedDataset

# The sum of squared bids per tender. Up to here, starting a process takes longer than the work.
_SMALL = 150_000


def result_from_job(
    view: ScreenedDataset, analysis: Analysis[Settings, Result], settings: Settings, label: str
) -> Result | None:
    """The stored result. Until there is one, shows progress in its place and returns None."""
    job, request = view.job(analysis, settings)
    return view.run(analysis, settings) if _done(job, label, *request) else None


def result(
    view: ScreenedDataset, analysis: Analysis[Settings, Result], settings: Settings, label: str
) -> Result | None:
    """Like `result_from_job`, but a small market is analysed in the page itself."""
    tenders = view.market.tenders
    if len(tenders) > _SMALL or ((tenders["n_bids"] + tenders["n_excluded"]) ** 2.0).sum() > _SMALL:
        return result_from_job(view, analysis, settings, label)
    try:
        with st.spinner(label):
            return view.run(analysis, settings)
    except (InputError, OSError) as error:
        text.problem(error, f"{label}: not finished.")
        return None


def screening(view: ScreenedDataset, name: str) -> Screening | None:
    one = view.indicators[name]
    label = f"{one.label} before the batch" if view.without_batch else one.label
    if one.slow and result(view, one.analysis, one.settings, label) is None:
        return None
    return view.screening(name)


def groups(view: ScreenedDataset) -> GroupResult | None:
    return result(view, find_groups, view.group_settings, "Groups of firms")


def screenings_ready(view: ScreenedDataset) -> bool:
    # A list, so that all of them start at once.
    started = [screening(view, name) for name, one in view.indicators.items() if one.slow]
    return all(started)


def market_tests(view: ScreenedDataset) -> MarketResult | None:
    return result(view, screen_market, MarketSettings(), "Tests of the whole market")


def leads_ready(view: ScreenedDataset) -> bool:
    """The slowest starts first, and the quickest last, so that two cores are not overrun."""
    searched, screened = groups(view), screenings_ready(view)
    return screened and market_tests(view) is not None and searched is not None


def wait(view: ScreenedDataset) -> ScreenedDataset:
    """Stops the page until every indicator's result is there."""
    if not screenings_ready(view):
        st.stop()
    return view


def task_result(
    job: Job, label: str, task: Callable[..., Result], *arguments: object
) -> Result | None:
    """Like `result_from_job`, for any function of the package that takes `progress`."""
    return job.result() if _done(job, label, task, *arguments) else None


def _done(job: Job, label: str, task: Callable[..., object], *arguments: object) -> bool:
    status = job.status()
    if status.state == "done":
        return True
    if status.state == "new":
        job.start(task, *arguments)
    if status.state == "new" or status.active:
        _watch(job, label)
        return False
    if status.state == "cancelled":
        text.answer(f"{label}: cancelled.", tone="untested")
    else:
        text.problem(status.text, f"{label}: not finished.")
    st.button(
        "Run again", key=f"again_{job.folder.name}", on_click=job.start, args=(task, *arguments)
    )
    return False


@st.fragment(run_every=0.5)
def _watch(job: Job, label: str) -> None:
    status = job.status()
    if not status.active:
        st.rerun()
    with st.container(border=True, key=f"working_{job.folder.name}"):
        text.say(f"{label}: {wording.uncapitalised(status.text)}…")
        st.progress(min(max(float(status.done), 0.0), 1.0))
        st.button("Cancel", key=f"cancel_{job.folder.name}", on_click=job.cancel)
