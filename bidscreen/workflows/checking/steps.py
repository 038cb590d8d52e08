"""From prices to a check."""

import threading
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from datetime import date, datetime
from functools import partial

from bidscreen import access, indicators
from bidscreen.analyses.cartels import screens
from bidscreen.bids import exclusions, schema
from bidscreen.bids.market import Market, prepare
from bidscreen.check import benchmarks, concerns, doubts, entry, history
from bidscreen.check.benchmarks import RuleBenchmark
from bidscreen.check.buying import CHOICES
from bidscreen.check.entry import Entry, Tender
from bidscreen.check.outcome import Check
from bidscreen.errors import InputError
from bidscreen.indicators import PRICES, Outcome, Screening
from bidscreen.text import wording
from bidscreen.workflows.checking import benchmark_choice
from bidscreen.workflows.screened_dataset import ScreenedDataset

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
    rows: Mapping[int | str, str] | None = None,
    confirmed: bool = False,
) -> Check:
    """Check one tender's bids, given as numbers, as written amounts or as pasted text.

    buying: "construction", "goods" or "services". The paper's rule holds for the first alone.
    benchmark: "paper", or the name of a stored dataset or a trained model. The default is
        `dataset`, or else the user's own data once there is enough of it, or else the paper.
    dataset: where to look up the firms' past and the leakage result.
    decimal, date_order: "point" or "comma", and "dmy" or "mdy", where the text leaves it open.
    rows: from a row's name, or its number from 1, to "bid", "estimate" or "nothing".
    confirmed: the queried rows are right.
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
        rows or {},
    )
    return check(typed, *benchmark_choice.resolve(benchmark, dataset), confirmed)


def check(
    typed: Entry, rule: RuleBenchmark | None, known: ScreenedDataset | None, confirmed: bool = False
) -> Check:
    """Judge by `rule`, or without one against the tenders of `known`."""
    access.require("check")
    with nullcontext() if access.may("investigate") else _MANAGERS_TURN:
        tender = entry.read(typed, schema.time_zone(known.market.tenders) if known else None)
        checked = _with_decisive_rows(_checked(tender, rule, known), rule, known)
    if not access.may("investigate"):
        checked = checked.for_a_manager(tender)
    return confirm(checked) if confirmed and checked.queries else _logged("checked", checked)


def confirm(checked: Check) -> Check:
    return _logged("confirmed a check", checked.confirm())


def _logged(event: str, checked: Check) -> Check:
    """With no names and no prices."""
    name = wording.tender_name(checked.tender.tender_id, checked.tender.lot) or "No number"
    bids = wording.count(len(checked.bids), "bid")
    access.log(event, f"{name}: {bids}, {checked.light}, against {checked.benchmark}")
    return checked


def _checked(tender: Tender, rule: RuleBenchmark | None, known: ScreenedDataset | None) -> Check:
    """The same for every role."""
    if known is None:
        one, name, stored = prepare(tender.bids[schema.COLUMNS]), "", False
    else:
        name = f"“{known.name}” (simulated)" if known.market.simulated else f"“{known.name}”"
        stored = known.market.number_of(tender.tender_id, tender.lot) is not None
        tender, one = _within(tender, known, name)
    outcomes, confidential = _outcomes(one, rule, known)
    if stored:
        confidential |= set(outcomes)
    elif "bidder" not in one.fields:
        confidential.discard(PRICES.name)
    values = screens.of_prices(one.bids["price"]) if len(one.bids) else _NO_SCREENS
    if rule:
        judgement = rule.judge(one, values, tender.entry.buying)
    else:
        assert known is not None
        prices = outcomes.pop(PRICES.name)
        judgement = benchmarks.by_dataset(prices, known.cartels, name, one, tender.entry.buying)
    if len(one.bids) < screens.FEWEST_BIDS:
        judgement = replace(judgement, reason=_too_few(one))
    checked = Check(tender, one, values, judgement, outcomes, confidential=frozenset(confidential))
    if known is None:
        return checked
    past = history.of_firms(one, known.market, name)
    groups = concerns.of_groups(history.in_groups(one, known.market, lambda: known.groups))
    simulated = known.market.simulated and bool(confidential or past or not rule)
    return replace(checked, history=past, further=tuple(groups), simulated=simulated)


def _outcomes(
    one: Market, rule: RuleBenchmark | None, known: ScreenedDataset | None
) -> tuple[dict[str, Outcome], set[str]]:
    """What each indicator says of the tender, and the names of those that consulted the dataset."""
    consulted, outcomes = set(), {}

    def screening(dataset: ScreenedDataset, name: str) -> Screening:
        consulted.add(name)
        return dataset.screening(name)

    for each in known.indicators.values() if known else indicators.ALL:
        # Under a rule, the dataset's prices need not be ranked.
        if not (rule and each.name == PRICES.name):
            row = each.row_of_new(one, partial(screening, known, each.name) if known else None)
            outcomes[each.name] = Outcome(each, row, one)
    return outcomes, consulted


def _with_decisive_rows(
    checked: Check, rule: RuleBenchmark | None, known: ScreenedDataset | None
) -> Check:
    if checked.confirm().light != "green":
        return checked

    def is_flagged(one: Market) -> bool:
        if rule:
            return rule.flags(one)
        assert known is not None
        return known.indicators[PRICES.name].row_of_new(one, lambda: known.prices)["flagged"]

    one = checked.market
    counted = checked.counted[:: -1 if one.tenders["highest_wins"][0] else 1]
    proven = counted[["submitted_at", "bidder_id"]].notna().any(axis="columns").to_numpy()
    if known:
        names = one.named(one.bids)["bidder"]
        proven = proven | (known.market.firms.get_indexer(names) >= 0)
    found = doubts.decisive_rows(one, counted, proven, is_flagged, try_all=bool(rule))
    return replace(checked, decisive=found, needed=doubts.needed_for_three(counted, proven))


def _within(tender: Tender, known: ScreenedDataset, name: str) -> tuple[Tender, Market]:
    """With the dataset's spellings. A stored tender takes the details not typed from there."""
    spelled = history.spellings(tender.bids, known.market, known.merged)
    remarks = [
        f"“{typed}” is taken to be “{stored}” of {name}."
        for names in spelled.values()
        for typed, stored in names.items()
    ]
    rows = tender.rows.assign(**{n: tender.rows[n].replace(to) for n, to in spelled.items() if to})
    tender = replace(tender, rows=rows)
    bids, floors = tender.bids[schema.COLUMNS], known.market.floors
    if (number := known.market.number_of(tender.tender_id, tender.lot)) is not None:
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
        remarks.append(f"{name} already holds this tender. Details left blank are taken from it.")
    one = known.placement.joined(prepare(bids, known.merged, floors))
    return replace(tender, remarks=(*tender.remarks, *remarks)), one


def _too_few(one: Market) -> str:
    reasons = wording.listing(sorted(set(exclusions.in_words(one.excluded["reason"]))))
    if one.bids.empty:
        return f"None of the bids can be compared: {reasons}."
    opening = f"Only {'one bid counts' if len(one.bids) == 1 else 'two bids count'}"
    return (
        f"{opening}{f' (left out: {reasons})' if reasons else ''}. It takes three to tell a "
        "pattern, since two honest prices are often close by chance."
    )
