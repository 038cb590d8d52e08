"""One measure over time, cut into stretches, and how far two sets of stretches differ."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.special import comb, stdtr, stdtrit

from bidscreen.analyses.market import measures, steps
from bidscreen.analyses.market.result import MeasureName
from bidscreen.analyses.market.steps import Level

YEAR = 365.25
_FEWEST_IN_A_YEAR = 8
# Beside its passing shocks, an honest level wanders each year by this share of one.
_WANDERING = 0.4
_MEDIAN_SQUARE = 0.455  # of a standard normal


@dataclass(frozen=True)
class SeriesKind:
    """What is taken for granted of honest markets, on a logarithmic scale.

    least_step: smaller changes are everyday.
    least_shock: years differ by at least this standard deviation.
    trust: degrees of freedom granted to that, beside those of the market's own years.
    suspect_sign: whether a cartel lowers (-1) or raises (1) the measure.
    """

    name: MeasureName
    label: str
    least_step: float
    least_shock: float
    trust: int
    suspect_sign: int


SPREAD = SeriesKind("spread", "spread of bids", np.log(1.5), 0.12, 50, -1)
PRICE_LEVEL = SeriesKind("price_level", "price level", np.log(1.05), 0.005, 1, 1)


@dataclass(frozen=True)
class Contrast:
    difference: float
    error: float
    freedom: int

    @property
    def p_value(self) -> float:
        return float(2 * stdtr(self.freedom, -abs(self.difference) / self.error))

    @property
    def limits(self) -> tuple[float, float]:
        reach = stdtrit(self.freedom, 0.975) * self.error
        return self.difference - reach, self.difference + reach


@dataclass(frozen=True, eq=False)
class Series:
    """Tenders by date. `plain` is the measure, and `values` its logarithm for like tenders."""

    measure: SeriesKind
    tenders: np.ndarray
    day: np.ndarray
    plain: np.ndarray
    values: np.ndarray

    def cuts(self) -> list[int]:
        plain = measures.logarithm(self.plain)
        return steps.find(self.day, self.values, plain, self.measure.least_step)

    def stretch(self, cut_days: np.ndarray) -> np.ndarray:
        """For each tender, how many of these days have passed."""
        return cut_days.searchsorted(self.day, side="right")

    def suspect_stretches(self, cuts: list[int]) -> np.ndarray:
        """True for those nearer to the most cartel-like stretch than to the least."""
        levels = np.array([Level.of(values).mean for values in np.split(self.values, cuts)])
        return self.measure.suspect_sign * (levels - (levels.min() + levels.max()) / 2) > 0

    def contrast(
        self, cut_days: np.ndarray, suspect: np.ndarray, wandering: float = _WANDERING
    ) -> Contrast:
        """The suspect stretches less the others.

        However many tenders there are, a few good or bad years can make a difference, so the
        error adds yearly shocks and slow wandering to that of sampling.
        """
        stretch = self.stretch(cut_days)
        edges = np.array([self.day[0], *cut_days, steps.end_of(self.day)])
        lengths = np.diff(edges.clip(edges[0], edges[-1])) / YEAR
        years = np.array(
            [
                _busy_years(self.day[side[stretch]], lengths[side].sum())
                for side in (suspect, ~suspect)
            ]
        )
        one, other = (Level.of(self.values[side[stretch]]) for side in (suspect, ~suspect))
        shock, freedom = self._yearly_shock(stretch)
        weight = (1 / years).sum() + wandering**2 * years.sum() / 3
        error = np.sqrt(one.variance + other.variance + shock**2 * weight)
        return Contrast(one.mean - other.mean, float(error), freedom + self.measure.trust)

    def p_value(self, cut_days: np.ndarray, suspect: np.ndarray) -> float:
        """Allowing for the half-years at which the suspect period could have begun and ended."""
        # A mistyped year far from the others adds no place for a break.
        usual = 1.2 * np.ptp(np.quantile(self.day, [0.01, 0.99])) + YEAR
        half_years = max(2 * min(steps.end_of(self.day) - self.day[0], usual) / YEAR, 8)
        choices = comb(half_years, min(np.diff(suspect).sum(), half_years / 2))
        contrast = self.contrast(cut_days, suspect)
        # The least step in the spread is more than drift makes. That in prices is not, and a
        # year's rise in costs against the estimates may stay for good.
        if self.measure is PRICE_LEVEL:
            contrast = self.contrast(cut_days, suspect, wandering=1)
            drifted = np.clip(self._drift(cut_days, suspect), 0, abs(contrast.difference))
            contrast = replace(contrast, difference=contrast.difference - drifted)
        return min(contrast.p_value * float(choices), 1.0)

    def _drift(self, cut_days: np.ndarray, suspect: np.ndarray) -> float:
        """How much of the contrast the slope within the stretches would have made anyway."""
        stretch = self.stretch(cut_days)
        time = self.day - (np.bincount(stretch, self.day) / np.bincount(stretch))[stretch]
        slope = time @ steps.tamed(self.values) / max(time @ time, 1)
        return slope * (self.day[suspect[stretch]].mean() - self.day[~suspect[stretch]].mean())

    def _yearly_shock(self, stretch: np.ndarray) -> tuple[float, int]:
        """From the changes between one year and the next within a stretch."""
        year = self.day.astype("datetime64[D]").astype("datetime64[Y]").astype(int)
        edges = [0, *(np.flatnonzero(np.diff(year) | np.diff(stretch)) + 1), len(year)]
        years = [
            (stretch[start], Level.of(self.values[start:end]))
            for start, end in pairwise(edges)
            if end - start >= _FEWEST_IN_A_YEAR
        ]
        pairs = [
            ((one.mean - other.mean) ** 2, one.variance + other.variance)
            for (first, one), (second, other) in pairwise(years)
            if first == second
        ]
        if not pairs:
            return self.measure.least_shock, 0
        squares, sampling = np.transpose(pairs)
        # A step in the spread too small to be a break must not count as every year's shock.
        by_median = self.measure is SPREAD and len(pairs) > 5
        typical = np.median(squares) / _MEDIAN_SQUARE if by_median else squares.mean()
        seen = (typical - np.median(sampling)) / 2
        return float(np.sqrt(max(seen, self.measure.least_shock**2))), len(pairs)


def _busy_years(day: np.ndarray, years: float) -> float:
    """A few stray dates do not make a long period."""
    first, third = np.quantile(day, [0.25, 0.75])
    return max(min(years, (2 * (third - first) + steps.end_of(day) - day[-1]) / YEAR), 0.5)
