"""From prices to a check."""

import threading
import uuid
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace
from datetime import date, datetime

from bidscreen import access
from bidscreen.analyses.cartels import screens
from bidscreen.bids import exclusions, schema
from bidscreen.bids.market import Market, prepare
from bidscreen.check import benchmarks, entry, history
from bidscreen.check.benchmarks import RuleBenchmark
from bidscreen.check.buying import CHOICES
from bidscreen.check.entry import Entry, Tender
from bidscreen.check.outcome import Check
from bidscreen.errors import InputError
from bidscreen.indicators import PRICES
from bidscreen.text import wording
from bidscreen.workflows import screened
from bidscreen.workflows.checking import benchmark_choice
from bidscreen.workflows.screened import ScreenedDataset

_NO_SCREENS = {"n_bids": 0} | dict.fromkeys(screens.NAMES, float("nan"))
# Checks that run side by side all end late. An analyst's may have to load results, so it goes by.
_MANAGERS_TURN = threading.Lock()


def check_tender(
    prices: str | Iterable[float | str],
    *,
    firms: Iterable[str | None] | None = None,
    times: Iterable[datetime | str | None] | None = None,
    deadline: datetime | str | None = None,
    reserve_price: float | str | None = None,
    buying: str | None = None,
    benchmark: str | None = None,
    dataset: str | None = None,
    tender_id: str = "",
    lot: str = "",
    buyer: str | None = None,
    region: str | None = None,
    category: str | None = None,
    date: date | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    confirmed: bool = False,
) -> Check:
    """Check one tender's bids, given as numbers, as written amounts or as pasted text.

    buying: "construction", "goods" or "services". The paper's rule holds for the first alone.
    benchmark: "paper", or the name of a stored dataset or a trained model. The default is
        `dataset`, or else the user's own data once there is enough of it, or else the paper.
    dataset: where to look up the firms' past and the leakage result.
    decimal, date_order: "point" or "comma", and "dmy" or "mdy", where the text leaves it open.
    confirmed: the queried prices and lines are right.
    """
    if buying not in (None, *CHOICES):
        raise InputError(f"What is bought must be {wording.listing(CHOICES, 'or')}.")
    typed = Entry(
        prices if isinstance(prices, str) else tuple(prices),
        None if firms is None else tuple(firms),
        None if times is None else tuple(times),
        deadline,
        reserve_price,
        {
            "tender_id": tender_id,
            "lot": lot,
            "buyer": buyer,
            "region": region,
            "category": category,
            "date": date,
        },
        decimal,
        date_order,
        buying,
    )
    return check(typed, *benchmark_choice.resolve(benchmark, dataset), confirmed)


def check(
    typed: Entry, rule: RuleBenchmark | None, known: ScreenedDataset | None, confirmed: bool = False
) -> Check:
    """Judge by `rule`, or without one against the tenders of `known`."""
    access.require("check")
    with nullcontext() if access.may("investigate") else _MANAGERS_TURN:
        return _checked(typed, rule, known, confirmed)


def _checked(
    typed: Entry, rule: RuleBenchmark | None, known: ScreenedDataset | None, confirmed: bool
) -> Check:
    tender = entry.read(typed, schema.time_zone(known.market.tenders) if known else None)
    if known is None:
        one, name = prepare(tender.bids[schema.COLUMNS]), ""
        outcomes = screened.outcomes_alone(one)
    else:
        name = f"“{known.name}” (simulated)" if known.market.simulated else f"“{known.name}”"
        tender, one = _within(tender, known, name)
        # Under a rule, the dataset's prices need not be ranked.
        asked = {n: each for n, each in known.indicators.items() if not rule or n != PRICES.name}
        outcomes = replace(known, indicators=asked).outcomes_of_new(_as_scored(one))
    values = screens.of_prices(one.bids["price"]) if len(one.bids) else _NO_SCREENS
    prices = outcomes.pop(PRICES.name, None)
    if rule:
        judgement = rule.judge(one, values, typed.buying)
    else:
        assert known is not None and prices is not None
        judgement = benchmarks.by_dataset(prices, known.cartels, name, one, typed.buying)
    if len(one.bids) < screens.FEWEST_BIDS:
        judgement = replace(judgement, reason=_too_few(one))
    past = groups = tuple[str, ...]()
    if known and access.may("investigate"):
        past = history.of_firms(one, known.market, name)
        groups = history.in_groups(one, known.market, lambda: known.groups)
    uses_dataset = not rule or bool(past) or "submitted_at" in one.fields
    simulated = known is not None and known.market.simulated and uses_dataset
    return Check(tender, one, values, judgement, outcomes, confirmed, past, groups, simulated)


def _as_scored(one: Market) -> Market:
    """A manager must not learn a stored tender's flags by typing its number."""
    if access.may("investigate"):
        return one
    return replace(one, tenders=one.tenders.assign(tender_id=uuid.uuid4().hex))


def _within(tender: Tender, known: ScreenedDataset, name: str) -> tuple[Tender, Market]:
    """A tender that is already stored takes the details that were not typed from there."""
    bids, floors = tender.bids[schema.COLUMNS], known.market.floors
    number = known.market.number_of(tender.tender_id, tender.lot)
    if number is not None and access.may("investigate"):
        stored = known.market.tenders.iloc[number].dropna()
        blank = {n for n, field in schema.FIELDS.items() if field.of_tender} - tender.fields
        if "floor_price" in stored and not stored["floor_stated"]:
            # A floor that was only found bars no bid.
            floors = (*floors, stored["floor_price"] / stored["reserve_price"])
        if not (stored["floor_stated"] and tender.scale_known):
            blank.discard("floor_price")
        if not tender.scale_known:
            blank.discard("reserve_price")
        if schema.time_zone(bids) not in (None, schema.time_zone(known.market.tenders)):
            blank.discard("deadline")
        details = {field: stored[field] for field in blank if field in stored}
        bids = schema.conform(bids.dropna(axis="columns", how="all").assign(**details))
        remark = f"{name} already holds this tender. Details left blank are taken from it."
        tender = replace(tender, remarks=(*tender.remarks, remark))
    return tender, prepare(bids, known.merged, floors)


def _too_few(one: Market) -> str:
    reasons = wording.listing(sorted(set(exclusions.in_words(one.excluded["reason"]))))
    if one.bids.empty:
        return f"None of the bids can be compared: {reasons}."
    opening = f"Only {'one bid counts' if len(one.bids) == 1 else 'two bids count'}"
    return (
        f"{opening}{f' (left out: {reasons})' if reasons else ''}. It takes three to tell a "
        "pattern, since two honest prices are often close by chance."
    )
