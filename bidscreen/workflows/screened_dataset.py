"""Opening a market or a stored dataset to be screened, and keeping a dataset's results."""

import gc
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import Self

import pandas as pd

from bidscreen import indicators
from bidscreen.analyses.cartels.learning.training import Training, TrainSettings
from bidscreen.analyses.regions.placing import MapChoice, fitting_maps
from bidscreen.bids.filters import Filters
from bidscreen.bids.market import Market, prepare
from bidscreen.bids.register import Register
from bidscreen.errors import InputError
from bidscreen.indicators.interface import Analysis, Result, Settings
from bidscreen.jobs import Job
from bidscreen.progress import Progress, part, silent
from bidscreen.store import contents, left_out, offers, reviews, settings
from bidscreen.store.datasets import Dataset
from bidscreen.triage import tender
from bidscreen.workflows import choices, model_library
from bidscreen.workflows.screened_market import ScreenedMarket


@dataclass(frozen=True, eq=False, kw_only=True)
class ScreenedDataset(ScreenedMarket):
    """It goes by the dataset's stored choices, and keeps its results in the workspace."""

    dataset: Dataset
    without_batch: int | None = None
    merged: dict[str, str] = field(default_factory=dict)

    def names_now(self, firms: Iterable[str]) -> tuple[str, ...]:
        """A spelling that has been merged since is followed to its firm."""
        return tuple(dict.fromkeys(self.merged.get(name, name) for name in firms))

    def among(self, filters: Filters) -> Self:
        return super().among(replace(filters, firm=self.names_now(filters.firm)))

    def testing(self, firms: Sequence[str]) -> Self:
        named = super().testing(firms).group_settings.named
        return super().testing([self.merged.get(name, name) for name in named])

    def with_stored_choices(self) -> Self:
        with self.dataset.connect():
            indicators, places = (
                choices.indicators_of(self.dataset),
                choices.places_of(self.dataset),
            )
        return replace(self, indicators=indicators, place_choice=places)

    def job(self, analysis: Analysis[Settings, Result], settings: Settings) -> tuple[Job, tuple]:
        """The job that holds this result, and what to start it with."""
        fingerprint = self.market.fingerprint
        # A tender's page would otherwise wait for these again after each comparison of offers.
        slow = any(one.slow and one.analysis is analysis for one in self.indicators.values())
        about = offers.without(fingerprint) if slow else fingerprint
        job = Job(contents.result_folder(self.dataset, about, analysis, settings))
        return job, (analyse, self.dataset, self.without_batch, fingerprint, analysis, settings)

    def _computed(self, analysis: Analysis[Settings, Result], settings: Settings) -> Result:
        job, _ = self.job(analysis, settings)
        compute = partial(super()._computed, analysis, settings)
        # It holds the register's values, and could be stored just after the register was removed.
        if analysis is indicators.LINKED_BIDDERS.analysis:
            return compute()
        return contents.stored_result(self.dataset, job.result_file, compute)

    def _reviews(self) -> pd.DataFrame:
        return reviews.of(self.dataset)

    def notes_of(self, number: int) -> pd.DataFrame:
        return reviews.history(self.dataset, *self.market.tenders.loc[number, ["tender_id", "lot"]])

    def summary_of(self, number: int) -> tender.TenderSummary:
        saved = reviews.checks_of(
            self.dataset, *self.market.tenders.loc[number, ["tender_id", "lot"]]
        )
        return replace(super().summary_of(number), checks=saved)

    @cached_property
    def unread_rows(self) -> int:
        return 0 if self.filtered else int(left_out.rows(self.dataset)["unreadable"].sum())


def of_market(name: str, market: Market) -> ScreenedMarket:
    placement = MapChoice().place(market.tenders, fitting_maps(market.tenders))
    defaults = {indicator.name: indicator for indicator in indicators.ALL}
    return ScreenedMarket(
        name=name, market=placement.joined(market), placement=placement, indicators=defaults
    )


def of_dataset(dataset: Dataset, without_batch: int | None = None) -> ScreenedDataset:
    """The dataset as it is, or as it would be without one of its batches."""
    market = contents.market(dataset, without_batch)
    placement, merged = choices.placement(dataset, market), settings.merges(dataset)
    return ScreenedDataset(
        name=dataset.name,
        market=offers.joined(dataset, placement.joined(market), merged),
        placement=placement,
        indicators=choices.indicators_of(dataset),
        place_choice=choices.places_of(dataset),
        dataset=dataset,
        without_batch=without_batch,
        merged=merged,
    )


def with_register(dataset: Dataset, register: Register) -> ScreenedMarket:
    """In the place of the dataset's own. Nothing that follows from it is stored."""
    own = of_dataset(dataset)
    market = prepare(contents.bids(dataset), own.merged, register=register)
    market = offers.joined(dataset, own.placement.joined(market), own.merged)
    chosen = {one.name: getattr(own, one.name) for one in fields(ScreenedMarket)}
    return replace(ScreenedMarket(**chosen), market=market)


def analyse(
    dataset: Dataset,
    without_batch: int | None,
    fingerprint: str,
    analysis: Analysis[Settings, Result],
    settings: Settings,
    progress: Progress,
) -> Result:
    """The work of a background job."""
    progress(0, "Loading the bids")
    market = of_dataset(dataset, without_batch).market
    if market.fingerprint != fingerprint:
        raise InputError("The dataset changed in the meantime.")
    return analysis(market, settings, part(progress, 0.05, 1))


def screen(dataset: Dataset, progress: Progress) -> int:
    """The work of a job that leaves stored all that a check needs. Returns how many results."""
    view = of_dataset(dataset)
    return len([*view.screenings, view.groups]) if len(view.market.tenders) else 0


def train(dataset: Dataset, settings: TrainSettings, progress: Progress = silent) -> Training:
    """The work of a job that stores the model even if nobody is watching any more."""
    progress(0, "Loading the bids")
    market = of_dataset(dataset).market
    return model_library.train_and_store(dataset.name, market, settings, progress)


_MOST_IN_MEMORY = 3
_Key = tuple[Dataset, int | None]
# The least recently used comes first.
_held: dict[_Key, tuple[object, ScreenedDataset]] = {}
_loading: dict[_Key, threading.Lock] = defaultdict(threading.Lock)


def in_memory(dataset: Dataset, without_batch: int | None = None) -> ScreenedDataset:
    """One copy, shared by all who look at it. A role that the store refuses gets no copy either."""
    key = dataset, without_batch
    # So that the file is opened once for both.
    with dataset.connect():
        state = contents.revision(dataset), choices.map_of(dataset)
    with _loading[key]:
        held = _held.pop(key, None)
        if held is None or held[0] != state:
            # The old copy goes before the new one comes.
            del held
            gc.collect()
            held = state, of_dataset(dataset, without_batch)
        _held[key] = held
    for oldest in list(_held)[:-_MOST_IN_MEMORY]:
        _held.pop(oldest, None)
    return held[1].with_stored_choices()
