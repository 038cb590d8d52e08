"""Which benchmark a tender is held against, and which dataset it is looked up in."""

import functools
from collections.abc import Callable
from contextlib import suppress

from bidscreen.analyses.cartels import descriptors
from bidscreen.bids.market import Market
from bidscreen.check.benchmarks import PAPER, PAPER_NAME, RuleBenchmark
from bidscreen.errors import InputError
from bidscreen.store import contents, datasets
from bidscreen.store.database import Damaged
from bidscreen.store.datasets import Dataset
from bidscreen.text import wording
from bidscreen.workflows import model_library, screened_dataset
from bidscreen.workflows.screened_dataset import ScreenedDataset

# With fewer, the top 5% is a handful of tenders, and says more about luck than about the market.
ENOUGH_TENDERS = 100


def resolve(
    benchmark: str | None, dataset: str | None
) -> tuple[RuleBenchmark | None, ScreenedDataset | None]:
    """The rule to judge by, if it is not the dataset's own tenders, and the dataset."""
    screen = functools.cache(screened_dataset.of_dataset)
    opened = datasets.get(dataset) if dataset else None
    if benchmark is None:
        if (own := opened or own_data(screen)) is None:
            return PAPER, None
        return (None if is_enough(screen(own).market) else PAPER), screen(own)
    if benchmark != PAPER_NAME and (named := datasets.named(benchmark)):
        if opened not in (None, named):
            raise InputError("The benchmark and the dataset name different datasets.", "Give one.")
        return None, screen(named)
    return rule_named(benchmark), screen(opened) if opened else None


def rule_named(name: str) -> RuleBenchmark:
    if name == PAPER_NAME:
        return PAPER
    if name not in model_library.names():
        known = [PAPER_NAME, *(one.name for one in datasets.list_all()), *model_library.names()]
        options = wording.listing((f"“{one}”" for one in known), "or")
        raise InputError(f"There is no benchmark “{name}”.", f"Choose {options}.")
    return RuleBenchmark.of(model_library.load(name))


def own_data(
    screen: Callable[[Dataset], ScreenedDataset], preferred: Dataset | None = None
) -> Dataset | None:
    """Of the datasets with enough tenders, `preferred` or else the last real one added to."""
    added = {}
    for dataset in datasets.list_all():
        # A damaged one is named when it is opened, and must not stop a check that does not need it.
        with suppress(Damaged):
            if dataset == preferred or not dataset.simulated:
                added[dataset] = contents.history(dataset)["added_at"].max()
    real = sorted(added, key=lambda one: (one == preferred, added[one]))
    return next((one for one in reversed(real) if is_enough(screen(one).market)), None)


def is_enough(market: Market) -> bool:
    return descriptors.is_testable(market).sum() >= ENOUGH_TENDERS
