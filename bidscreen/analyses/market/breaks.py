"""Dated breaks in one measure, apart from those with an innocent cause, and the suspect period."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import pairwise

import numpy as np

from bidscreen.analyses.market import breaks, floors, measures, sentences, steps
from bidscreen.analyses.market.measures import Columns
from bidscreen.analyses.market.result import LEVEL, Break, Overcharge, Test
from bidscreen.analyses.market.series import PRICE_LEVEL, YEAR, Series, SeriesKind
from bidscreen.analyses.market.steps import Level
from bidscreen.bids.market import Market

# Prices swing so much by the year that only a market's own years can show what is usual.
_YEARS_FOR_PRICE = 3
# A step this unusual is no evidence, but it can date a second sign.
_TO_DATE = 0.05
# Beside a break in the spread, a smaller move in prices is worth reporting.
_LEAST_PRICE_STEP = np.log(1.02)


@dataclass(frozen=True, eq=False)
class History:
    """`suspect` has an entry for each stretch that `cut_days` divide the time into."""

    series: Series
    test: Test
    breaks: tuple[Break, ...] = ()
    explained: tuple[Break, ...] = ()
    cut_days: np.ndarray | None = None
    suspect: np.ndarray | None = None

    def only_evidence(self) -> "History":
        """Without the steps, unless they are evidence on their own."""
        if self.test.verdict == "evidence" or not self.breaks:
            return self
        steady = sentences.steady(self.series.measure, bool(self.explained))
        return History(self.series, replace(self.test, sentence=steady), (), self.explained)


def series_of(measure: SeriesKind, columns: Columns, tenders: np.ndarray) -> Series:
    day, plain = columns["day"][tenders], columns[measure.name][tenders]
    known = np.flatnonzero(np.isfinite(day) & np.isfinite(plain))
    known = known[day[known].argsort(kind="stable")]
    tenders, day, plain = tenders[known], day[known], plain[known]
    values = measures.logarithm(plain) - columns[f"{measure.name}_mix"][tenders]
    return Series(measure, tenders, day, plain, values)


def history(market: Market, columns: Columns, series: Series, explain: bool) -> History:
    """With `explain`, also look for plain changes that the mix of tenders accounts for."""
    measure = series.measure
    if not _is_long_enough(series):
        return History(series, Test(None, sentences.too_short(measure, _YEARS_FOR_PRICE)))
    cuts = series.cuts()
    around = _around(series, cuts)
    found = [describe(series, *edges) for edges in around]
    shares = [floors.share_of_step(market, columns, series, *edges) for edges in around]
    explained = [_excused(found[nth], "floor") for nth, share in enumerate(shares) if share == 1]
    left = [nth for nth, share in enumerate(shares) if share < 1]
    explained += _due_to_mix(series) if explain else []
    quiet = History(
        series, Test(1.0, sentences.steady(measure, bool(explained))), (), tuple(explained)
    )
    if not left:
        return quiet
    levelled = _without_steps(series, cuts, shares)
    kept, breaks = [cuts[nth] for nth in left], tuple(found[nth] for nth in left)
    suspect = levelled.suspect_stretches(kept)
    p_value = levelled.p_value(series.day[kept], suspect)
    if p_value > _TO_DATE:
        return replace(quiet, test=replace(quiet.test, p_value=p_value, noticed=True))
    largest = max(breaks, key=lambda one: abs(np.log(one.ratio)))
    alone = "" if p_value <= LEVEL else f" {sentences.NOT_ALONE}"
    test = Test(p_value, largest.sentence + alone, noticed=True)
    return History(series, test, breaks, quiet.explained, series.day[kept], suspect)


def describe(series: Series, start: int, cut: int, end: int) -> Break:
    sides = slice(start, cut), slice(cut, end)
    before, after = (float(np.median(series.plain[side])) for side in sides)
    earlier, later = (Level.of(series.values[side]).mean for side in sides)
    name, day = series.measure.name, as_date(series.day[cut])
    sentence = sentences.change(name, sentences.moment(day, series.day), before, after)
    ratio = float(np.exp(later - earlier))
    return Break(day, name, before, after, ratio, cut - start, end - cut, sentence)


def as_date(day: float) -> date:
    return date(1970, 1, 1) + timedelta(days=float(day))


def _is_long_enough(series: Series) -> bool:
    if len(series.day) < 2 * steps.FEWEST:
        return False
    end = steps.end_of(series.day)
    if series.measure is PRICE_LEVEL and round((end - series.day[0]) / YEAR) < _YEARS_FOR_PRICE:
        return False
    return len(steps.possible_cuts(series.day, end)) > 0


def _around(series: Series, cuts: list[int]) -> list[tuple[int, int, int]]:
    """Each cut between its neighbours."""
    stretches = pairwise([0, *cuts, len(series.day)])
    return [(start, cut, end) for (start, cut), (_, end) in pairwise(stretches)]


def _excused(found: Break, cause: sentences.Excuse) -> Break:
    return replace(
        found, explained_by=cause, sentence=f"{found.sentence} {sentences.EXCUSES[cause]}"
    )


def _without_steps(series: Series, cuts: list[int], shares: list[float]) -> Series:
    """With these shares of its steps taken out."""
    parts = np.split(series.values, cuts)
    rises = np.diff([Level.of(part).mean for part in parts]) * shares
    offsets = np.repeat(np.append(0, np.cumsum(rises)), [len(part) for part in parts])
    return replace(series, values=series.values - offsets)


def _due_to_mix(series: Series) -> list[Break]:
    """Changes that would count as breaks, but of which under half is left among like tenders."""
    plain = replace(series, values=measures.logarithm(series.plain))
    cuts = plain.cuts()
    if not cuts or plain.p_value(plain.day[cuts], plain.suspect_stretches(cuts)) > LEVEL:
        return []
    pairs = [(describe(plain, *at), describe(series, *at)) for at in _around(series, cuts)]
    return [
        _excused(alike, "mix")
        for seen, alike in pairs
        if np.log(alike.ratio) / np.log(seen.ratio) < 0.5
        and abs(np.log(alike.ratio)) < series.measure.least_step
    ]


@dataclass(frozen=True, eq=False)
class Period:
    """`inside` is true for each of the assessed tenders that falls in it."""

    inside: np.ndarray
    spans: tuple[tuple[date, date], ...]
    when: str
    overcharge: Overcharge | None

    @property
    def dearer(self) -> bool:
        return self.overcharge is not None and self.overcharge.low > 0


def suspect_period(
    market: Market, day: np.ndarray, found: History, prices: Series
) -> Period | None:
    """None without a break, or where bids were close while prices were clearly lower."""
    if found.cut_days is None or found.suspect is None:
        return None
    overcharge = _overcharge(market, prices, found.cut_days, found.suspect)
    if overcharge and overcharge.high < 0:
        return None
    stretch = found.cut_days.searchsorted(day, side="right")
    inside = np.isfinite(day) & found.suspect[stretch]
    run = np.append(0, np.cumsum(np.diff(found.suspect)))[stretch]
    spans = tuple(span(day[inside & (run == number)]) for number in np.unique(run[inside]))
    return Period(inside, spans, sentences.during(spans, found.series.day), overcharge)


def span(day: np.ndarray) -> tuple[date, date]:
    return breaks.as_date(day.min()), breaks.as_date(day.max())


def price_steps_beside(spread: History, prices: Series) -> list[Break]:
    """How the price level moved on the days of the breaks in the spread."""
    if spread.cut_days is None:
        return []
    edges = [0, *prices.day.searchsorted(spread.cut_days).tolist(), len(prices.day)]
    return [
        breaks.describe(prices, start, cut, end)
        for start, cut, end in zip(edges, edges[1:], edges[2:], strict=False)
        if steps.differ(prices.values[start:cut], prices.values[cut:end], _LEAST_PRICE_STEP)
    ]


def _overcharge(
    market: Market, prices: Series, cut_days: np.ndarray, suspect: np.ndarray
) -> Overcharge | None:
    inside = suspect[prices.stretch(cut_days)]
    if min(inside.sum(), (~inside).sum()) < steps.FEWEST:
        return None
    contrast = prices.contrast(cut_days, suspect)
    share, low, high = (-np.expm1(-np.array([contrast.difference, *contrast.limits]))).tolist()
    return Overcharge(share, low, high, market.value_of(prices.tenders[inside]))
