"""Regions, years and other groups of tenders side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bidscreen.analyses.regions import breakdown, breakdowns, measures
from bidscreen.analyses.regions.measures import TENDERS, Measure
from bidscreen.bids.filters import Filters
from bidscreen.bids.market import Market
from bidscreen.indicators import LEAKAGE, PRICES, Screening
from bidscreen.text.wording import Finding, Tone

LEAK_PROBABILITY = Measure("Leakage probability", "Average leakage probability", "leakage", True)


@dataclass(frozen=True, eq=False)
class Comparison:
    """`table` ignores a choice of groups in the filters: the `chosen` stay beside the others."""

    by: str
    measure: Measure
    table: pd.DataFrame
    overall: float
    chosen: list[str]
    ungrouped: int
    grouped: int = 0

    def leading(self, most: int) -> pd.DataFrame:
        """The rows for a chart: the first, and a few of the chosen."""
        if self.by == "year":
            return self.table.sort_values("group").tail(3 * most)
        return self.table[(self.table.index < most) | self.table["group"].isin(self.chosen[:5])]

    @property
    def finding(self) -> Finding:
        rows = self.table
        if len(self.chosen) == 1:
            rows = rows[rows["group"] == self.chosen[0]]
            said = measures.summary_of_group(rows.iloc[0], self.measure, self.overall)
        else:
            said = measures.summary(rows, self.measure, self.by, self.overall, self.grouped)
        tone: Tone = "alert" if rows["stands_out"].any() else "plain"
        if rows["too_few"].all():
            tone = "untested"
        return Finding(*said, "plain" if self.measure == TENDERS else tone)


def values_by_measure(screenings: Sequence[Screening]) -> dict[Measure, np.ndarray]:
    """A number per tender, NaN where it was not tested. The most telling measure is first."""
    by_name = {screening.indicator.name: screening for screening in screenings}
    leakage, prices = by_name[LEAKAGE.name], by_name[PRICES.name]
    shown = [one for one in screenings if one.tested.any() or one.indicator.score]
    values = {_flags_of(screening): screening.flags for screening in shown}
    values |= {LEAK_PROBABILITY: leakage.tenders["value"].to_numpy(), TENDERS: prices.flags}
    first = _flags_of(prices) if prices.tested.any() else TENDERS
    if leakage.result.verdict == "evidence":
        first = LEAK_PROBABILITY
    return {first: values[first]} | values


def _flags_of(screening: Screening) -> Measure:
    label, subject = screening.indicator.label, screening.indicator.subject
    return Measure(label, f"Share flagged for {subject}", subject)


def compare(
    market: Market,
    filters: Filters,
    by: str,
    measure: Measure,
    values: np.ndarray,
    places: pd.Series | None = None,
) -> Comparison:
    """`places` names the tenders' places, for a comparison or a filter by them."""
    around = _without_choice(filters, by)
    passing = around.select(market, places)
    tenders = market.tenders[[] if by == "place" else ["date" if by == "year" else by]]
    groups = places if by == "place" and places is not None else by
    table = breakdown(tenders[passing], values[passing], groups, market.occasions[passing])
    if measure == TENDERS:
        table = table.sort_values("tenders", ascending=False, kind="stable", ignore_index=True)
    chosen = []
    if around != filters:
        labels = breakdowns.labels_of(tenders[filters.select(market, places)], groups).dropna()
        # A chosen place's tenders may be in other places too.
        chosen = [str(one) for one in labels.unique() if by != "place" or one in filters.place]
    overall = pd.Series(values[passing]).mean()
    grouped = len(breakdowns.labels_of(tenders[passing], groups).dropna().index.unique())
    return Comparison(by, measure, table, overall, chosen, passing.sum() - grouped, grouped)


def _without_choice(filters: Filters, by: str) -> Filters:
    if by != "year":
        unset: dict = {by: ()}
        return replace(filters, **unset)
    # A period that cuts through a year is no choice of years, and stays in force.
    ends = ((filters.start, (1, 1)), (filters.end, (12, 31)))
    whole_years = all(day is None or (day.month, day.day) == edge for day, edge in ends)
    return replace(filters, start=None, end=None) if whole_years else filters
