"""Run the tests on the dataset and on each of its parts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bidscreen.analyses.causes import likeliest
from bidscreen.analyses.market import bid_order, breaks, missing_bids, sentences
from bidscreen.analyses.market.breaks import History, Period
from bidscreen.analyses.market.measures import Columns, measure
from bidscreen.analyses.market.result import Assessment, Break, MarketResult, Suspicion, Test
from bidscreen.analyses.market.series import PRICE_LEVEL, SPREAD
from bidscreen.bids.market import Market
from bidscreen.progress import Progress, silent

# Changes in one measure this many days apart are one event.
_SAME_EVENT = 183


@dataclass(frozen=True)
class MarketSettings:
    """`parts` names the fields whose every value is tested as a market of its own."""

    parts: tuple[str, ...] = ("buyer", "category", "region")


def screen_market(
    market: Market, settings: MarketSettings = MarketSettings(), progress: Progress = silent
) -> MarketResult:
    progress(0, "Measuring the tenders")
    measures = measure(market)
    columns, everything = _columns(measures), np.arange(len(measures))
    chosen = [
        (field, name, tenders)
        for field in settings.parts
        for name, tenders in market.tenders.groupby(field).indices.items()
        if bid_order.FEWEST <= len(tenders) < len(everything)
    ]
    parts = []
    for done, (field, name, tenders) in enumerate(chosen):
        if done % 100 == 0:
            progress(0.3 + 0.7 * done / len(chosen), "Testing buyers, categories and regions")
        part = _assess(market, columns, tenders, explain=False)
        if part.p_value is not None:
            parts.append(replace(part, field=field, name=name))
    return MarketResult(
        whole=_assess(market, columns, everything, explain=True),
        parts=tuple(sorted(parts, key=lambda part: part.p_value or 0)),
        measures=measures,
        floors=market.floors,
    )


def assess(market: Market, measures: pd.DataFrame, selected: np.ndarray) -> Assessment:
    """Test any tenders, such as a group's. `selected` is a mask, or their positions."""
    return _assess(market, _columns(measures), np.arange(len(measures))[selected], explain=True)


def among(market: Market, result: MarketResult, selected: np.ndarray) -> MarketResult:
    """The result for the tenders that pass some filters, taken as one market."""
    if selected.all():
        return result
    return replace(result, whole=assess(market, result.measures, selected), parts=())


def _columns(measures: pd.DataFrame) -> Columns:
    return {name: measures[name].to_numpy() for name in measures}


def _assess(market: Market, columns: Columns, tenders: np.ndarray, explain: bool) -> Assessment:
    spread, prices = (
        breaks.history(market, columns, breaks.series_of(one, columns, tenders), explain)
        for one in (SPREAD, PRICE_LEVEL)
    )
    day, place = columns["day"][tenders], columns["runner_up_place"][tenders]
    period = breaks.suspect_period(market, day, spread, prices.series)
    confirmed = period and missing_bids.confirm(place, period.inside)
    if spread.test.verdict != "evidence" and not confirmed:
        period, spread = None, spread.only_evidence()
    harmless, prices = bool(spread.breaks) and period is None, prices.only_evidence()
    period = period or breaks.suspect_period(market, day, prices, prices.series)
    # Other times that lack close bids too, at much the same prices, are no competitive contrast.
    if period and not period.dearer and missing_bids.confirm(place, ~period.inside):
        period = None
    gaps = (
        missing_bids.test(place, period.inside, period.when) if period else missing_bids.test(place)
    )
    order = bid_order.test(columns["winner_first"][tenders])
    found = _all_breaks(spread, prices)
    tests = {
        "spread": replace(spread.test, p_value=1.0, noticed=True) if harmless else spread.test,
        "price_level": _price_test(prices, found),
        "missing_bids": gaps,
        "bid_order": order,
    }
    evidence = {name: test for name, test in tests.items() if test.verdict == "evidence"}
    suspicion = _suspicion(market, tenders, day, period, evidence, found) if evidence else None
    return Assessment(
        field=None,
        name=None,
        tenders=len(tenders),
        spread=tests["spread"],
        price_level=tests["price_level"],
        missing_bids=gaps,
        bid_order=order,
        breaks=found,
        explained=_apart_from(found, spread.explained + prices.explained),
        suspicion=suspicion,
        headline=sentences.suspect(evidence, period.when if period else "", len(suspicion.tenders))
        if suspicion
        else sentences.quiet(tests, harmless),
    )


def _all_breaks(spread: History, prices: History) -> tuple[Break, ...]:
    beside = _apart_from(prices.breaks, breaks.price_steps_beside(spread, prices.series))
    return tuple(sorted([*spread.breaks, *prices.breaks, *beside], key=lambda one: one.date))


def _apart_from(told: Sequence[Break], changes: Sequence[Break]) -> tuple[Break, ...]:
    def is_same(one: Break, other: Break) -> bool:
        return one.measure == other.measure and abs((one.date - other.date).days) <= _SAME_EVENT

    return tuple(one for one in changes if not any(is_same(one, other) for other in told))


def _price_test(prices: History, found: tuple[Break, ...]) -> Test:
    """It must not say that prices never moved while a move is listed beside the spread's."""
    moves = [one for one in found if one.measure == "price_level"]
    if prices.breaks or not moves:
        return prices.test
    sentence = f"{moves[0].sentence} {sentences.NOT_ALONE}"
    return replace(prices.test, sentence=sentence, noticed=True)


def _suspicion(
    market: Market,
    tenders: np.ndarray,
    day: np.ndarray,
    period: Period | None,
    evidence: dict[str, Test],
    found: tuple[Break, ...],
) -> Suspicion:
    dated = np.sort(day[np.isfinite(day)])
    spans = period.spans if period else (breaks.span(dated),) if len(dated) else ()
    suspects = tenders[period.inside] if period else tenders
    signs = [test.sentence for test in evidence.values()] + [one.sentence for one in found]
    return Suspicion(
        tenders=suspects,
        dated=period is not None,
        periods=spans,
        when=period.when if period else sentences.during(spans, dated),
        value=market.value_of(suspects),
        overcharge=period.overcharge if period else None,
        signs=tuple(dict.fromkeys(signs)),
        innocent=likeliest(sentences.TESTS[next(iter(evidence))].causes),
    )
