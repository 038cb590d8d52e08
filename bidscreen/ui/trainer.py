"""Training on the open dataset. The request is stored, so a reload finds the job again."""

import uuid
from dataclasses import asdict

import streamlit as st

from bidscreen.analyses.cartels.learning import training
from bidscreen.analyses.cartels.learning.model import LEARNERS
from bidscreen.analyses.cartels.learning.training import TrainSettings
from bidscreen.errors import InputError
from bidscreen.jobs import Job
from bidscreen.store import contents, settings
from bidscreen.store.datasets import Dataset
from bidscreen.ui import background, links, shell, text
from bidscreen.workflows import model_library, screened_dataset

_REQUEST = "training"


def is_under_way(dataset: Dataset | None) -> bool:
    """True also once it has finished, until its result has been shown."""
    if dataset is None or (request := settings.get(dataset, _REQUEST)) is None:
        return False
    return Job(contents.result_folder(dataset, request)).status().state in (
        "starting",
        "running",
        "done",
    )


def show(dataset: Dataset | None) -> None:
    if dataset is None:
        text.answer(
            "Training needs tenders whose outcome is known.",
            "Upload bids with a column that marks known cartels with 1 and honest tenders with 0.",
        )
        links.link("upload", "Upload your bids", "upload")
        return
    market = shell.view_of(dataset).market
    if missing := training.too_few_labels(market):
        text.answer(f"“{dataset.name}” has too few labels to train on.", missing, "untested")
        return
    counts = training.count_labels(market)
    text.answer(
        f"“{dataset.name}” has {counts['rigged']:,} rigged and {counts['honest']:,} honest tenders "
        "to learn from.",
        "The learners are compared on later tenders. The best is calibrated and stored under your "
        "name for it. This can take a few minutes, and goes on if you leave the page.",
    )
    if not _follow(dataset):
        _form(dataset)


def _follow(dataset: Dataset) -> bool:
    """Show the requested training, if any. True while it runs."""
    if (request := settings.get(dataset, _REQUEST)) is None:
        return False
    job, chosen = (
        Job(contents.result_folder(dataset, request)),
        TrainSettings(**request["settings"]),
    )
    done = background.task_result(job, "Training", screened_dataset.train, dataset, chosen)
    if done is None:
        return job.status().active
    settings.put(dataset, _REQUEST, None)
    links.go("models", model=done.model.name if done.model else None)


def _form(dataset: Dataset) -> None:
    with st.form("training"):
        left, right = st.columns(2, gap="large")
        name = left.text_input("Name of the model", max_chars=100)
        learner = right.selectbox(
            "Learner", ["", *LEARNERS], format_func=lambda key: LEARNERS.get(key, "The best one")
        )
        context = st.checkbox("Also try context: the bidders' other tenders, and the period", True)
        replace = st.checkbox("Replace my model of that name, if there is one")
        if not st.form_submit_button("Train", type="primary"):
            return
    try:
        name = model_library.free_name(name)
        if name in model_library.names() and not replace:
            raise InputError(
                f"There is already a model “{name}”.", "Replace it, or choose another name."
            )
    except InputError as error:
        text.problem(error, "Training has not started")
        return
    chosen = asdict(TrainSettings(name, learner or None, context))
    # The id makes it a new job, even where the same model was trained and deleted before.
    settings.put(dataset, _REQUEST, {"id": uuid.uuid4().hex, "settings": chosen})
    st.rerun()
