"""Run the tests on the dataset and on each of its parts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bidscreen.analyses.causes import in_common, likeliest
from bidscreen.analyses.market import bid_order, breaks, identical_bids, missing_bids, sentences
from bidscreen.analyses.market.breaks import History, Period
from bidscreen.analyses.market.measures import Columns, measure
from bidscreen.analyses.market.result import Assessment, Break, MarketResult, Suspicion, Test
from bidscreen.analyses.market.series import PRICE_LEVEL, SPREAD
from bidscreen.bids.market import Market
from bidscreen.progress import Progress, silent

# Changes in one measure this many days apart are one event.
_SAME_EVENT = 183
_BUYERS, _MOST_OWNERS = ("parent_buyer", "buyer"), 10
# A part is worth a look if chance gives one such in two markets.
WORTH_A_LOOK = 0.5


@dataclass(frozen=True)
class MarketSettings:
    """`parts` names the fields whose every value is tested as a market of its own."""

    parts: tuple[str, ...] = ("parent_buyer", "buyer", "category", "region")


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
    parts.sort(key=lambda part: part.p_value or 0)
    clear = [part for part in parts if (part.p_value or 0) * len(parts) <= WORTH_A_LOOK]
    buyers = [part for part in clear if part.field in _BUYERS][:_MOST_OWNERS]
    parts[: len(clear)] = [_with_owner(market, columns, part, buyers) for part in clear]
    whole = _assess(market, columns, everything, explain=True)
    return MarketResult(
        whole=_with_owner(market, columns, whole, buyers),
        parts=tuple(parts),
        measures=measures,
        floors=market.floors,
    )


def _with_owner(
    market: Market, columns: Columns, wide: Assessment, buyers: list[Assessment]
) -> Assessment:
    """A finding that goes when one buyer is taken out is that buyer's, if it shows there too."""
    if not wide.suspicion or wide.field == "buyer":
        return wide
    tenders = market.tenders
    inside = (
        (tenders[wide.field] == wide.name).to_numpy() if wide.field else np.ones(len(tenders), bool)
    )
    for buyer in buyers:
        if buyer.suspicion and set(buyer.suspicion.tests) & set(wide.suspicion.tests):
            rest = np.flatnonzero(inside & (tenders[buyer.field] != buyer.name).to_numpy())
            if 0 < len(rest) < inside.sum() and not _assess(market, columns, rest, False).suspicion:
                return replace(wide, owed_to=str(buyer.name))
    return wide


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
    always_missing = period is not None and missing_bids.confirm(place, ~period.inside)
    if period and not period.dearer and always_missing:
        period = None
    gaps = (
        missing_bids.test(place, period.inside, period.when) if period else missing_bids.test(place)
    )
    order = bid_order.test(columns["winner_first"][tenders])
    identical = identical_bids.test(columns["all_identical"][tenders])
    found = _all_breaks(spread, prices)
    tests = {
        "spread": replace(spread.test, p_value=1.0, noticed=True) if harmless else spread.test,
        "price_level": _price_test(prices, found),
        "missing_bids": gaps,
        "bid_order": order,
        "identical_bids": identical,
    }
    evidence = {name: test for name, test in tests.items() if test.verdict == "evidence"}
    # A step that only dates the missing bids is a sign too. What is always so marks no period.
    held = {name: name in evidence for name in tests}
    if period:
        held["spread"] |= bool(spread.breaks) and not harmless
        held["missing_bids"] &= not always_missing
    suspicion = (
        _suspicion(market, tenders, day, period, evidence, held, found) if evidence else None
    )
    return Assessment(
        field=None,
        name=None,
        tenders=len(tenders),
        spread=tests["spread"],
        price_level=tests["price_level"],
        missing_bids=gaps,
        bid_order=order,
        identical_bids=identical,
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
    holds: dict[str, bool],
    found: tuple[Break, ...],
) -> Suspicion:
    dated = np.sort(day[np.isfinite(day)])
    spans = period.spans if period else (breaks.span(dated),) if len(dated) else ()
    suspects = tenders[period.inside] if period else tenders
    signs = [test.sentence for test in evidence.values()] + [one.sentence for one in found]
    held = [name for name in holds if holds[name]] or list(evidence)
    causes = [sentences.TESTS[name].causes for name in held]
    return Suspicion(
        tenders=suspects,
        dated=period is not None,
        periods=spans,
        when=period.when if period else sentences.during(spans, dated),
        value=market.value_of(suspects),
        # Prices over the estimate move with costs, so alone they are no measure of a loss.
        overcharge=period.overcharge if period and held != ["price_level"] else None,
        signs=tuple(dict.fromkeys(signs)),
        tests=tuple(held),
        explained_by=in_common(causes),
        innocent=likeliest(in_common(causes) or causes[0]),
    )
