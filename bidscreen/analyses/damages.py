"""What some tenders cost beyond like tenders, and the interest on that.

These are the comparator-based methods of the European Commission's Practical Guide on quantifying
harm (2013), on the winning price over the estimate.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import date
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.typing import SeriesGroupBy
from scipy.special import stdtrit

from bidscreen.analyses.market import breaks
from bidscreen.analyses.market.result import Overcharge
from bidscreen.analyses.market.series import PRICE_LEVEL, YEAR
from bidscreen.bids import grouping
from bidscreen.bids.filters import as_day, entered
from bidscreen.bids.market import Market
from bidscreen.errors import InputError
from bidscreen.text import wording

FEWEST = 8
# An estimate this far from the price is for something else, or in another unit.
_PLAUSIBLE = (0.3, 3)
_UNITS = ("winner", "buyer")
COMPARISONS = {
    "firms": "Other firms",
    "regions": "Other regions",
    "periods": "Before and after",
    "stated": "A stated percentage",
}
AFFECTED = {"won": "Won by the suspected firms", "all": "All its tenders"}


@dataclass(frozen=True, eq=False)
class Comparison:
    """`own` and `others` are the numbers of the tenders on its two sides."""

    overcharge: Overcharge
    own: np.ndarray
    others: np.ndarray


class LikeTenders:
    """Each comparison is None where too few tenders allow it."""

    def __init__(self, market: Market) -> None:
        self.market = market

    @cached_property
    def _rows(self) -> pd.DataFrame:
        tenders = self.market.tenders
        level = tenders["winning_price"] / tenders["reserve_price"]
        alike = tenders[["category"]].assign(year=tenders["date"].dt.year)
        rows = tenders[[*_UNITS, "region"]].assign(
            level=np.log(level), cell=grouping.numbered(alike, ("category", "year"))
        )
        return rows[level.between(*_PLAUSIBLE) & ~tenders["highest_wins"]]

    def without(self, firms: Sequence[str], own: np.ndarray) -> np.ndarray:
        """True for each tender in the time of `own` that none of these firms entered."""
        dates = self.market.tenders["date"]
        outside = (dates < dates.take(own).min()) | (dates > dates.take(own).max())
        return ~outside.to_numpy() & ~entered(self.market, firms)

    def overcharge(self, own: np.ndarray, firms: Sequence[str]) -> Overcharge | None:
        """Against other firms and applied to all of `own`, as a lead's worksheet does."""
        found = self.at_the_same_time(own, self.without(firms, own))
        paid = self.market.value_of(own)
        return replace(found.overcharge, compared_value=paid) if found else None

    def at_the_same_time(
        self, own: np.ndarray, allowed: np.ndarray, units: Sequence[str] = _UNITS
    ) -> Comparison | None:
        """Against those `allowed` tenders that are of the same category and year."""
        is_own = np.isin(self._rows.index, own, kind="table")
        rows, others = self._rows[is_own], self._rows[~is_own & allowed[self._rows.index]]
        cells = others.groupby("cell")["level"].agg(["mean", "sem", "size"])
        rows = rows.join(cells[cells["size"] >= FEWEST], on="cell", how="inner")
        gaps = (rows["level"] - rows["mean"]).groupby(self.market.occasions[rows.index]).mean()
        if len(gaps) < FEWEST:
            return None
        others = others[others["cell"].isin(rows["cell"])]
        of_others = rows.groupby("cell")["sem"].sum() / len(rows)
        apart = others["level"] - others["cell"].map(cells["mean"])
        of_units = sum(_lasting(apart.groupby(others[unit]), rows[unit]) for unit in units)
        error = np.sqrt(gaps.sem() ** 2 + (of_others**2).sum() + of_units)
        reach = stdtrit(len(gaps) - 1, 0.975) * error
        limits = gaps.mean() - reach, gaps.mean() + reach
        return self._comparison(gaps.mean(), limits, rows.index.to_numpy(), others.index.to_numpy())

    def at_other_times(
        self, own: np.ndarray, allowed: np.ndarray, measures: pd.DataFrame
    ) -> Comparison | None:
        """Against those `allowed` tenders that came before or after, as the market's tests do."""
        day, usable = measures["day"].to_numpy(), self._rows.index.to_numpy()
        own = np.intersect1d(own[np.isfinite(day[own])], usable)
        if len(own) < FEWEST:
            return None
        cuts = np.array([day[own].min(), day[own].max() + 1])
        others = usable[(allowed & ((day < cuts[0]) | (day >= cuts[1])))[usable]]
        if len(others) < FEWEST:
            return None
        columns = {name: measures[name].to_numpy() for name in measures}
        series = breaks.series_of(PRICE_LEVEL, columns, np.union1d(own, others))
        contrast = series.contrast(cuts, np.array([False, True, False]))
        return self._comparison(contrast.difference, contrast.limits, own, others)

    def _comparison(
        self, gap: float, limits: tuple[float, float], own: np.ndarray, others: np.ndarray
    ) -> Comparison:
        share, low, high = (-np.expm1(-np.array([gap, *limits]))).tolist()
        return Comparison(Overcharge(share, low, high, self.market.value_of(own)), own, others)


def _lasting(others: SeriesGroupBy, own: pd.Series) -> float:
    """The variance from honest firms, buyers or regions that always differ, by the method of
    moments. More tenders of the same few do not lessen it."""
    between = others.mean()[others.size() > 1].var() - (others.sem() ** 2).mean()
    return np.fmax(between, 0) * (own.value_counts(normalize=True) ** 2).sum()


def compare(
    market: Market,
    measures: pd.DataFrame,
    affected: np.ndarray,
    suspect: np.ndarray,
    firms: Sequence[str],
) -> dict[str, Comparison | None]:
    """Every comparison that data can make. No `suspect` tender serves as a fair one."""
    tenders, like = market.tenders, LikeTenders(market)
    own, fair = tenders.take(affected), ~tenders.index.isin(suspect)
    rivals = fair & like.without(firms, affected)
    elsewhere = tenders["region"].notna() & ~tenders["region"].isin(own["region"])
    same_buyers = tenders["buyer"].isin(own["buyer"]).to_numpy()
    return {
        "firms": like.at_the_same_time(affected, rivals),
        "regions": like.at_the_same_time(
            affected, rivals & elsewhere.to_numpy(), (*_UNITS, "region")
        ),
        "periods": like.at_other_times(affected, fair & same_buyers, measures),
    }


@dataclass(frozen=True)
class Assumptions:
    """comparison: by default the stated `percent` of the price paid, or the first that can be made.
    affected: by default "won" if any firm is suspected. `left_out` are tenders' names.
    interest: in percent a year, from each tender's date `until` that day.
    """

    comparison: str | None = None
    percent: float | None = None
    affected: str | None = None
    start: date | None = None
    end: date | None = None
    left_out: Sequence[str] = ()
    interest: float = 0
    compound: bool = False
    until: date = field(default_factory=date.today)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """From plain values, with days as dates or ISO text. None leaves the default."""
        known = [one.name for one in fields(cls)]
        if unknown := given.keys() - known:
            names = wording.listing(known, "or")
            raise InputError(f"There is no assumption {wording.quoted(unknown)}.", f"Use {names}.")
        stated = {name: value for name, value in given.items() if value is not None}
        stated |= {name: as_day(stated[name]) for name in stated.keys() & {"start", "end", "until"}}
        return cls(**stated)

    def __post_init__(self) -> None:
        known, percent = self.comparison in (None, *COMPARISONS), self.percent
        limits = {
            f"The comparison is one of: {', '.join(COMPARISONS)}.": known,
            "The affected tenders are “won” or “all”.": self.affected in (None, *AFFECTED),
            "The percentage must be above 0 and below 100.": percent is None or 0 < percent < 100,
            "State the percentage of the price paid.": self.comparison != "stated" or percent,
            "The interest must be from 0 to 100 percent a year.": 0 <= self.interest <= 100,
            "Give the tenders to leave out as a list.": not isinstance(self.left_out, str),
        }
        for message, holds in limits.items():
            if not holds:
                raise InputError(message)

    def growth(self, dates: pd.Series) -> pd.Series:
        """The interest on an amount of 1. A tender without a date bears none."""
        years = ((pd.Timestamp(self.until) - dates.dt.normalize()).dt.days / YEAR).clip(0).fillna(0)
        rate = self.interest / 100
        return (1 + rate) ** years - 1 if self.compound else rate * years


@dataclass(frozen=True, eq=False)
class Worksheet:
    """tenders: the affected ones, with `date`, `buyer`, `currency` and the `value` that was paid.
    comparisons: all of them, with the one of the `assumptions` among those that could be made.
    picked_for_prices: whether high prices are among the reasons to suspect these tenders.
    """

    assumptions: Assumptions
    tenders: pd.DataFrame
    comparisons: Mapping[str, Comparison | None]
    market: Market
    picked_for_prices: bool

    def overcharge(self, comparison: str | None = None) -> Overcharge | None:
        """Of all affected tenders. A stated percentage is its own limits."""
        paid = self.tenders.groupby("currency")["value"].sum().to_dict()
        name, stated = comparison or self.assumptions.comparison, self.assumptions.percent
        if name == "stated":
            return Overcharge(stated / 100, stated / 100, stated / 100, paid) if stated else None
        found = self.comparisons[str(name)]
        return replace(found.overcharge, compared_value=paid) if found else None

    @cached_property
    def chosen(self) -> Overcharge:
        found = self.overcharge()
        assert found
        return found

    @cached_property
    def by_buyer_and_year(self) -> pd.DataFrame:
        """With `tenders`, `paid`, `overcharge`, its `low` and `high`, `interest` and `total`."""
        rows, shares = self.tenders, self.chosen
        paid, growth = rows["value"], self.assumptions.growth(rows["date"])
        amounts = rows[["buyer", "currency"]].assign(
            year=rows["date"].dt.year.astype("Int64"),
            tenders=1,
            paid=paid,
            overcharge=paid * shares.share,
            low=paid * shares.low,
            high=paid * shares.high,
            interest=paid * shares.share * growth,
            total=paid * shares.share * (1 + growth),
        )
        return amounts.groupby(["currency", "buyer", "year"], dropna=False).sum().reset_index()

    @property
    def totals(self) -> pd.DataFrame:
        """By currency."""
        return self.by_buyer_and_year.drop(columns=["buyer", "year"]).groupby("currency").sum()

    @property
    def headline(self) -> str:
        found, name = self.chosen, str(self.assumptions.comparison)
        amount, low, high = found.amounts
        told = f"{amount}, or {wording.percent(found.share)} of the price paid in "
        told += wording.count(len(self.tenders), "tender")
        if name == "stated":
            told = f"Assumed overcharge: {told}."
        else:
            opening = "Overcharge" if found.low > 0 else "No clear overcharge. The difference is"
            basis = f"95% interval {low} to {high}; comparison: {COMPARISONS[name].lower()}"
            told = f"{opening}{':' * (found.low > 0)} {told} ({basis})."
        total = wording.sums(self.totals["total"].to_dict())
        return told + f" With interest: {total}." * bool(
            self.assumptions.interest and found.share > 0
        )

    def summary(self) -> dict[str, Any]:
        rows = self.by_buyer_and_year.astype(object)
        return {
            "headline": self.headline,
            "comparison": self.assumptions.comparison,
            "tenders": len(self.tenders),
            "totals": self.totals.to_dict("index"),
            "comparisons": {
                name: found and found.summary()
                for name in COMPARISONS
                for found in [self.overcharge(name)]
            },
            "by_buyer_and_year": rows.where(rows.notna(), None).to_dict("records"),
        }
