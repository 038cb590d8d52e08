"""What the latest batch changed: its flagged tenders, the estimates, the leads and open cases."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from bidscreen.analyses.leakage import LeakageResult
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.progress import Progress, silent
from bidscreen.store import cases, codec, contents, corrections
from bidscreen.store.cases import CaseEvidence
from bidscreen.store.datasets import Dataset
from bidscreen.text import wording
from bidscreen.triage.leads import Lead, counterpart
from bidscreen.triage.queue import Queue
from bidscreen.workflows import choices, screened_dataset
from bidscreen.workflows.cases import gathering
from bidscreen.workflows.screened_dataset import ScreenedDataset
from bidscreen.workflows.screened_market import ScreenedMarket

_MOST_NAMED, _MOST_CHANGES = 5, 6


@dataclass(frozen=True, eq=False)
class Snapshot:
    """What the next batch is compared with. Stored, it spares a second dataset in memory."""

    flags: pd.DataFrame
    figures: dict[str, str]

    @classmethod
    def of(cls, view: ScreenedMarket) -> Self:
        return cls(_flags_of(view.queue), _figures_of(view))


@dataclass(frozen=True, eq=False)
class CaseNews:
    number: int
    name: str
    new: Queue
    told: list[str]


@dataclass(frozen=True, eq=False)
class WhatsNew:
    """earlier: opens the dataset as it was before the batch, unless that is the first.
    flagged: the new and the corrected tenders that have a rare flag.
    reflagged: the earlier tenders whose flags have changed.
    """

    before: Snapshot | None
    earlier: Callable[[], ScreenedDataset | None]
    now: ScreenedDataset
    headline: str
    movements: list[str]
    new: Queue
    flagged: Queue
    changes: pd.DataFrame
    reflagged: pd.DataFrame

    def leads(self) -> list[str]:
        """Apart from the rest, since it takes the search for groups, before and after."""
        earlier = self.earlier()
        changed = list(_changed_leads(earlier.leads if earlier else [], self.now.leads))
        more = f"And {len(changed) - _MOST_CHANGES:,} more changes. The Leads page has all leads."
        return changed[:_MOST_CHANGES] + [more] * (len(changed) > _MOST_CHANGES)

    def in_cases(self, verdicts: bool) -> Iterator[CaseNews]:
        """Each open case that the batch touched in what it held then. `verdicts` take the leads."""
        dataset = self.now.dataset
        came = contents.market_inputs(dataset).added_at[-1]
        for case in (case for case in cases.list_all(dataset) if case.is_open):
            earlier = {entry.about for entry in case.history if entry.made_at <= came}
            held = [(entry.id, one) for one, entry in case.held.items() if entry.about in earlier]
            if kept := [cases.kept_evidence(dataset, *one) for one in held]:
                new, told = _in_case(self, kept, verdicts)
                if told:
                    yield CaseNews(case.number, f"Case {case.number}, {case.title}", new, told)

    def lines(self, leads: bool) -> list[str]:
        named = [
            f"  {wording.tender_name(row.tender_id, row.lot)}: {row.reason}"
            for row in self.flagged[:_MOST_NAMED].table().itertuples()
        ]
        touched = [f"{case.name}: {' '.join(case.told)}" for case in self.in_cases(leads)]
        return [self.headline, *named, *self.movements, *touched, *(self.leads() if leads else [])]


def batch_to_compare(dataset: Dataset) -> int | None:
    """The latest batch, unless it is the only one."""
    *earlier, latest = contents.market_inputs(dataset).batches
    return latest if earlier else None


def since(
    before: Snapshot | None, earlier: Callable[[], ScreenedDataset | None], now: ScreenedDataset
) -> WhatsNew:
    *earlier_batches, batch = contents.market_inputs(now.dataset).batches
    changes, new = contents.changes(now.dataset, batch), now.queue
    if earlier_batches:
        new = new.numbered(now.market.numbers_of(contents.tenders_first_seen(now.dataset, batch)))
    corrected = changes[TENDER_KEY].drop_duplicates()
    flagged = now.queue[now.queue.column("flag_set") & now.queue.rare_flags > 0]
    of_new = flagged.numbered(new.numbers)
    of_corrected = flagged.numbered(now.market.numbers_of(corrected))
    said = []
    if len(new):
        said.append(
            f"brought {wording.count(len(new), 'new tender')}, with {_some(of_new)} flagged"
        )
    if len(corrected):
        stored = wording.count(len(corrected), "stored tender")
        said.append(f"corrected {stored}, with {_some(of_corrected)} flagged now")
    headline = f"The latest batch {', and '.join(said) or 'brought no new tenders'}."
    flagged = flagged.numbered(np.concatenate([of_new.numbers, of_corrected.numbers]))
    was = before.figures if before else {}
    movements = [
        f"{name}: {figure}." + (f" Before the batch: {was[name]}." if name in was else "")
        for name, figure in _figures_of(now).items()
    ]
    if len(changes):
        movements.insert(
            0, f"In tenders that were stored, it {corrections.effects_in_words(changes)}."
        )
    reflagged = _changed_flags(before.flags, now) if before else pd.DataFrame(columns=["change"])
    if len(reflagged):
        counts = reflagged["change"].value_counts(sort=False).items()
        told = wording.listing(f"{count:,} {change.lower()}" for change, count in counts)
        movements.append(f"Earlier tenders: {told}.")
    return WhatsNew(
        before, earlier, now, headline, movements, new, flagged.in_order(), changes, reflagged
    )


def _some(tenders: Queue) -> str:
    return f"{len(tenders):,}" if len(tenders) else "none"


def after_import(dataset: Dataset, progress: Progress = silent) -> WhatsNew:
    """Screen the dataset, which also leaves the results ready for the dashboard."""
    progress(0, "Loading the bids")

    def without(batch: int | None) -> ScreenedDataset:
        return replace(screened_dataset.of_dataset(dataset, batch), progress=progress)

    latest, now = batch_to_compare(dataset), cache(lambda: without(None))
    before = _stored_snapshot(dataset, latest, lambda: without(latest)) if latest else None
    # For the next batch.
    _stored_snapshot(dataset, None, now)
    return since(before, cache(lambda: without(latest) if latest else None), now())


def _stored_snapshot(
    dataset: Dataset, without_batch: int | None, view: Callable[[], ScreenedMarket]
) -> Snapshot:
    """`view` opens the dataset without that batch, and is not called if the snapshot is there."""
    revision, file = contents.revision(dataset), _snapshot_file(dataset, without_batch)
    if codec.intact(file):
        return codec.load(file)
    snapshot = Snapshot.of(view())
    # Somebody else may have changed the bids or the settings in the meantime.
    if (contents.revision(dataset), _snapshot_file(dataset, without_batch)) == (revision, file):
        contents.store_result(dataset, file, snapshot)
    return snapshot


def _snapshot_file(dataset: Dataset, without_batch: int | None) -> Path:
    made_from = contents.market_inputs(dataset, without_batch)
    return contents.result_folder(dataset, made_from, choices.in_force(dataset)) / "snapshot"


def _flags_of(queue: Queue) -> pd.DataFrame:
    columns = {name: queue.column(name) for name in (*TENDER_KEY, "flag_set")}
    return pd.DataFrame(columns | {"signal": queue.signals})


def _figures_of(view: ScreenedMarket) -> dict[str, str]:
    return {"Leak share": _share(view.leakage)} | {
        f"Tenders flagged for {screening.indicator.subject}": f"{screening.flagged.sum():,}"
        for screening in view.screenings
        if screening.indicator.score and screening.tested.any()
    }


def _share(result: LeakageResult) -> str:
    if result.verdict == "untestable":
        return "could not be tested"
    share, low, high = map(wording.percent, (result.leak_share, result.ci_low, result.ci_high))
    return f"{share} ({low} to {high}, {result.verdict.replace('_', ' ')})"


def _changed_flags(before: pd.DataFrame, now: ScreenedMarket) -> pd.DataFrame:
    """The earlier tenders that got their first rare flag or lost their last, `then` and `now`."""
    number, rare = now.market.numbers_of(before), now.queue.rare_flags
    present = np.append(now.queue.column("flag_set"), 0)[number] & rare > 0
    differs = (before["flag_set"].to_numpy() & rare > 0) != present
    new = _flags_of(now.queue.numbered(number[differs]))
    rows = before[differs].merge(new, "left", TENDER_KEY, suffixes=("", "_now"))
    change = np.where(present[differs], "Newly flagged", "No longer flagged")
    return (
        rows[TENDER_KEY]
        .assign(change=change, then=rows["signal"], now=rows["signal_now"])
        .sort_values("change", kind="stable")
    )


def _changed_leads(before: Sequence[Lead], now: Sequence[Lead]) -> Iterator[str]:
    """A strong lead that comes or goes, and one that enters or leaves the first five for good."""
    for place, lead in enumerate(now):
        old = counterpart(lead.key, lead.firms, before)
        told = f"({lead.standing.lower()}): {lead.who.removesuffix('.')}. {lead.extent}"
        if old is None and (lead.strong or place < _MOST_NAMED):
            yield f"New {told} {lead.facts[0].text}"
        elif old and lead.strong != old.strong:
            yield f"{'Stronger' if lead.strong else 'Weaker'} {told}"
        elif old and place < _MOST_NAMED and before.index(old) >= 2 * _MOST_NAMED:
            yield f"Now number {place + 1} {told}"
    for place, old in enumerate(before):
        if (old.strong or place < _MOST_NAMED) and not counterpart(old.key, old.firms, now):
            yield wording.sentence(f"Vanished ({old.standing.lower()}): {old.who}")


def _in_case(news: WhatsNew, kept: list[CaseEvidence], verdicts: bool) -> tuple[Queue, list[str]]:
    """The new tenders of its firms and buyers, and all that the batch did to it in words."""
    now = news.now
    firms = now.names_now(name for one in kept for name in one.firms)
    theirs = now.tenders_of(firms, [name for one in kept for name in one.buyers])
    new = news.new[theirs[news.new.numbers]].in_order()
    held = pd.concat(one.tenders[TENDER_KEY] for one in kept).drop_duplicates()
    corrected = news.changes[TENDER_KEY].drop_duplicates()
    is_held = pd.MultiIndex.from_frame(corrected).isin(pd.MultiIndex.from_frame(held))
    touched = {
        "Corrected": corrected[is_held | np.append(theirs, False)[now.market.numbers_of(corrected)]]
    }
    if news.before:
        flags = held.merge(news.before.flags).merge(_flags_of(now.queue), on=TENDER_KEY)
        touched["With other flags"] = flags[flags["flag_set_x"] != flags["flag_set_y"]]
    told = [f"{wording.count(len(new), 'new tender')}."] * bool(new)
    told += [f"{what}: {gathering.named(rows)}." for what, rows in touched.items() if len(rows)]
    if not (verdicts and (earlier := news.earlier())):
        return new, told
    for one in (one for one in kept if one.subject.kind not in ("tender", "check")):
        found = (gathering.find(view, one.subject, one.firms) for view in (earlier, now))
        was, verdict = (each.verdict if each else gathering.gone(one.subject) for each in found)
        if verdict != was:
            told.append(f"{one.title}. Now: {verdict} Before: {was}")
    return new, told
