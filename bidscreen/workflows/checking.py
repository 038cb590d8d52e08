"""A check in the workspace: its benchmark and dataset, the user's role, the log, and saving."""

import functools
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from typing import Any

from bidscreen import access, indicators
from bidscreen.analyses.cartels import descriptors, screens
from bidscreen.bids import exclusions, schema
from bidscreen.bids.market import Market, prepare
from bidscreen.check import concerns, history, parsing, queries
from bidscreen.check.benchmarks import PAPER, PAPER_NAME, DatasetBenchmark, RuleBenchmark
from bidscreen.check.concerns import Concern
from bidscreen.check.parsing import ParsedTender, TenderInput
from bidscreen.check.result import Check
from bidscreen.documents import Comparison
from bidscreen.errors import InputError
from bidscreen.indicators import PRICES, Outcome, Screening
from bidscreen.intake import OpenQuestions
from bidscreen.store import batches, contents, datasets, reviews
from bidscreen.store import offers as kept_offers
from bidscreen.store.database import Damaged
from bidscreen.store.datasets import Dataset
from bidscreen.text import wording
from bidscreen.text.languages import plain
from bidscreen.workflows import model_library, screened_dataset
from bidscreen.workflows.screened_dataset import ScreenedDataset

# With fewer, the top 5% is a handful of tenders, and says more about luck than about the market.
ENOUGH_TENDERS = 100
_ORIGIN = "a checked tender"
# Checks that share the CPU all end late, so managers' queue. An analyst's may wait for a job.
_ONE_MANAGER_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Benchmark:
    """`rule` judges the prices, or else the tenders of `view` do. All else is looked up there."""

    rule: RuleBenchmark | None
    view: ScreenedDataset | None

    @classmethod
    def of(cls, view: ScreenedDataset | None) -> "Benchmark":
        enough = view and descriptors.is_testable(view.market).sum() >= ENOUGH_TENDERS
        return cls(None if enough else PAPER, view)


def check_tender(
    prices: str | Iterable[float | str],
    *,
    benchmark: str | None = None,
    dataset: str | None = None,
    confirmed: bool = False,
    offers: Comparison | None = None,
    **details: Any,
) -> Check:
    """Check one tender's bids, given as numbers, as written amounts or as pasted text.

    benchmark: "paper", or the name of a stored dataset or a trained model. The default is
        `dataset`, or else the user's own data once there is enough of it, or else the paper.
    dataset: where to look up the firms' past and the leakage result.
    confirmed: the queried rows are right.
    offers: what `compare_documents` found in the firms' files.
    details: firms, times, deadline, reserve_price, buying, tender_id, lot, buyer, region,
        category, date, decimal, date_order and rows, as `TenderInput` describes them.
    """
    checked = check(TenderInput(prices, **details), _benchmark_named(benchmark, dataset), offers)
    return confirm(checked) if confirmed and checked.queries() else checked


def _benchmark_named(name: str | None, dataset: str | None) -> Benchmark:
    screen = functools.cache(screened_dataset.of_dataset)
    opened = datasets.get(dataset) if dataset else None
    if name is None:
        own = opened or default_dataset(screen)
        return Benchmark.of(screen(own) if own else None)
    if name != PAPER_NAME and (named := datasets.named(name)):
        if opened not in (None, named):
            raise InputError("The benchmark and the dataset name different datasets.", "Give one.")
        return Benchmark(None, screen(named))
    return Benchmark(rule_named(name), screen(opened) if opened else None)


def rule_named(name: str) -> RuleBenchmark:
    if name != PAPER_NAME and name not in model_library.names():
        known = [PAPER_NAME, *(one.name for one in datasets.list_all()), *model_library.names()]
        options = wording.listing((f"“{one}”" for one in known), "or")
        raise InputError(f"There is no benchmark “{name}”.", f"Choose {options}.")
    return PAPER if name == PAPER_NAME else RuleBenchmark.of(model_library.load(name))


def default_dataset(
    screen: Callable[[Dataset], ScreenedDataset], preferred: Dataset | None = None
) -> Dataset | None:
    """Of the datasets with enough tenders, `preferred` or else the last real one added to."""
    added = {}
    for dataset in datasets.list_all():
        # A damaged one is named when it is opened, and must not stop a check that does not need it.
        with suppress(Damaged):
            if dataset == preferred or not dataset.simulated:
                added[dataset] = contents.history(dataset)["added_at"].max()
    ordered = sorted(added, key=lambda one: (one == preferred, added[one]))
    return next((one for one in reversed(ordered) if not Benchmark.of(screen(one)).rule), None)


def check(given: TenderInput, benchmark: Benchmark, offers: Comparison | None = None) -> Check:
    access.require("check")
    view, is_analyst = benchmark.view, access.may("investigate")
    with nullcontext() if is_analyst else _ONE_MANAGER_AT_A_TIME:
        tender = parsing.parse(given, schema.time_zone(view.market.tenders) if view else None)
        checked = _judged(tender, benchmark.rule, view, offers)
    return _logged("checked", checked if is_analyst else checked.for_a_manager(tender))


def confirm(checked: Check) -> Check:
    return _logged("confirmed a check", checked.confirm())


def _logged(event: str, checked: Check) -> Check:
    name = wording.tender_name(*checked.tender.key) or "No number"
    bids = wording.count(len(checked.tender.bids), "bid")
    access.log(event, f"{name}: {bids}, {checked.light}, against {checked.benchmark}")
    return checked


def _judged(
    tender: ParsedTender,
    rule: RuleBenchmark | None,
    view: ScreenedDataset | None,
    offers: Comparison | None,
) -> Check:
    """The whole check, which is the same for every role."""
    judge: RuleBenchmark | DatasetBenchmark = rule or PAPER
    if view is None:
        one, meetings, group = prepare(tender.bids[schema.COLUMNS]), tuple[str, ...](), ""
    else:
        name = f"“{view.name}” (simulated)" if view.market.simulated else f"“{view.name}”"
        tender, one = history.as_part_of(tender, view.market, view.merged, name)
        one, judge = view.placement.joined(one), rule or DatasetBenchmark(name, view.prices)
        meetings = history.meetings(one, view.market, name)
        group = history.group(one, view.market, lambda: view.groups)
    outcomes, secret = _outcomes(one, view)
    if offers and one.offers is None:
        del outcomes[indicators.SHARED_DOCUMENTS.name]
    simulated = bool(view and view.market.simulated and (secret or meetings or not rule))
    stored = view is not None and view.market.number_of(*tender.key) is not None
    secret |= set(outcomes) if stored else set()
    secret -= {name for name, outcome in outcomes.items() if outcome.indicator.for_managers}
    secret |= {PRICES.name} if not rule and (stored or "bidder" in one.fields) else set()
    judgement = judge.judge(one, tender.given.buying)
    if len(one.bids) < screens.FEWEST_BIDS:
        judgement = replace(judgement, reason=_too_few(one))
    checked = Check(tender, one, judgement, outcomes, (), False, frozenset(secret), meetings)
    raised = [
        *concerns.of_prices(judgement, PRICES.name in secret),
        *concerns.of_offers(offers),
        *concerns.of_queries("typo", queries.likely_typos(tender.bids)),
        *concerns.of_queries("line", tender.queries),
        *concerns.of_indicators(outcomes.values(), secret, one, checked.counted),
        *concerns.of_group(group),
        *concerns.of_misfit(judgement),
    ]
    if judgement.verdict == "not_flagged" and all(concern.query for concern in raised):
        raised += _on_what_green_rests(checked, judge, view)
    raised.sort(key=lambda concern: not concern.red)
    return replace(checked, raised=tuple(raised), simulated=simulated, offers=offers)


def _on_what_green_rests(
    checked: Check, judge: RuleBenchmark | DatasetBenchmark, view: ScreenedDataset | None
) -> Iterator[Concern]:
    one = checked.market
    rows = checked.counted[:: -1 if one.tenders["highest_wins"][0] else 1].copy()
    known = view.market.firms.get_indexer(one.named(one.bids)["bidder"]) >= 0 if view else False
    rows["proven"] = rows[["submitted_at", "bidder_id"]].notna().any(axis="columns") | known
    try_all = isinstance(judge, RuleBenchmark)
    yield from concerns.of_queries(
        "decisive", queries.about_decisive_rows(one, rows, judge.flags, try_all)
    )
    yield from concerns.of_queries("three rows", queries.about_three_rows(rows))


def _outcomes(one: Market, view: ScreenedDataset | None) -> tuple[dict[str, Outcome], set[str]]:
    """What each indicator but the prices says, and the names of those that consulted `view`."""
    outcomes, consulted = {}, set()

    def screening(view: ScreenedDataset, name: str) -> Screening:
        consulted.add(name)
        return view.screening(name)

    for each in view.indicators.values() if view else indicators.ALL:
        if each.name != PRICES.name:
            known = functools.partial(screening, view, each.name) if view else None
            outcomes[each.name] = Outcome(each, each.row_of_new(one, known), one)
    return outcomes, consulted


def _too_few(one: Market) -> str:
    reasons = wording.listing(sorted(set(exclusions.in_words(one.excluded["reason"]))))
    if one.bids.empty:
        return f"None of the bids can be compared: {reasons}."
    opening = f"Only {'one bid counts' if len(one.bids) == 1 else 'two bids count'}"
    return (
        f"{opening}{f' (left out: {reasons})' if reasons else ''}. It takes three to tell a "
        "pattern, since two honest prices are often close by chance."
    )


def save(check: Check, name: str, on_change: batches.OnChange = "ask") -> batches.ImportResult:
    """Add the tender to a dataset. A stored one of the same id changes only if `on_change` says."""
    if not check.tender.key[0].strip():
        raise InputError("A tender needs its number to be saved.")
    if not check.tender.scale_known:
        raise OpenQuestions(check.tender.decimal_question)
    # Three bids are needed for a light, but not for saving.
    if (asked := check.queries(but="three rows")) and not check.confirmed:
        raise InputError(asked[0], "Correct it before saving, or confirm it.", "--confirm")
    dataset = datasets.named(name)
    # This dataset's time zone need not be that of the benchmark.
    tender = parsing.parse(check.tender.given, contents.time_zone(dataset) if dataset else None)
    # Names keep the spelling that the check found for them, or one firm would become two.
    names = {field: check.tender.bids[field] for field in ("bidder", "buyer", "category")}
    bids = tender.bids[schema.COLUMNS].assign(**names, file=_ORIGIN).reset_index(drop=True)
    batch = batches.Batch(bids, schema.no_rejected_rows(), tender.fields, (_ORIGIN,), len(bids))
    outcome = batches.add(name, batch, on_change)
    if outcome.state != "needs_decision":
        said = check.tone, check.headline, check.detail, check.counted["price"].tolist()
        reviews.record_check(outcome.dataset, *tender.key, reviews.SavedCheck(*said))
        if check.offers:
            stored = dict(zip(tender.bids["label"].map(plain), names["bidder"], strict=True))
            kept_offers.keep(outcome.dataset, *tender.key, check.offers.renamed(stored))
    return outcome
