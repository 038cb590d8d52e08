"""What the tests of a whole market find."""

from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from bidscreen.analyses.causes import Explanations
from bidscreen.bids.schema import FIELDS
from bidscreen.text.wording import Finding, Tone, count, percent, sums

Verdict = Literal["evidence", "no_evidence", "untestable"]
MeasureName = Literal["spread", "price_level"]

# Five tests at this level raise a false alarm in at most 5% of honest markets between them.
LEVEL = 0.01
# A part is named beside a finding on the whole if its p-value is so many times lower.
_CLEARER = 10
_SMALL_RINGS = "A ring that rigs only a few tenders does not move a whole market."


@dataclass(frozen=True)
class Test:
    """An honest market gives a `p_value` of p or less with a chance of at most p.

    It is None where there was too little to test, and `sentence` then says what is lacking.
    `noticed`: something was seen, whether or not it is evidence, so the answer is never green.
    """

    p_value: float | None
    sentence: str
    noticed: bool = field(default=False, kw_only=True)

    @property
    def verdict(self) -> Verdict:
        if self.p_value is None:
            return "untestable"
        return "evidence" if self.p_value <= LEVEL else "no_evidence"

    @property
    def tone(self) -> Tone:
        if self.p_value is None:
            return "untested"
        if self.p_value <= LEVEL:
            return "alert"
        return "plain" if self.noticed else "clear"

    @property
    def chance(self) -> str:
        if self.p_value is None or self.p_value > LEVEL:
            return ""
        odds = 10 ** min(int(-np.log10(max(self.p_value, 1e-300))), 6)
        return f"Chance alone gives this less than once in {odds:,} times."

    def summary(self) -> dict[str, Any]:
        return {"verdict": self.verdict, "p_value": self.p_value, "sentence": self.sentence}


@dataclass(frozen=True)
class ShareTest(Test):
    """`count` of `tenders`, against the share at the limit of what competition gives."""

    count: int
    tenders: int
    honest_limit: float
    in_period: bool = False  # counted in the suspect period alone

    @property
    def share(self) -> float | None:
        return self.count / self.tenders if self.tenders else None

    def summary(self) -> dict[str, Any]:
        names = ("count", "tenders", "share", "honest_limit", "in_period")
        return super().summary() | {name: getattr(self, name) for name in names}


@dataclass(frozen=True)
class Break:
    """`date` is the first day of the new state. `before` and `after` are plain medians, and
    `ratio` is after over before for like tenders."""

    date: date
    measure: MeasureName
    before: float
    after: float
    ratio: float
    tenders_before: int
    tenders_after: int
    sentence: str
    explained_by: Literal["mix", "floor"] | None = None

    def summary(self) -> dict[str, Any]:
        return vars(self) | {"date": self.date.isoformat()}


@dataclass(frozen=True)
class Overcharge:
    """The share of the price paid that lies above the other periods' level, with 95% limits."""

    share: float
    low: float
    high: float
    compared_value: dict[str, float]

    @property
    def money(self) -> dict[str, tuple[float, float, float]]:
        """The estimate and its lower and upper limit, by currency."""
        return {
            currency: (value * self.share, value * self.low, value * self.high)
            for currency, value in self.compared_value.items()
        }

    @property
    def amounts(self) -> tuple[str, str, str]:
        """The estimate and its limits in words: money, or else shares if no amount is known."""
        estimate, low, high = (
            sums({currency: value * share for currency, value in self.compared_value.items()})
            or percent(share)
            for share in (self.share, self.low, self.high)
        )
        return estimate, low, high

    @property
    def sentence(self) -> str:
        amount, low, high = self.amounts
        money = f", or {amount}" if self.compared_value else ""
        gap = f"{percent(self.share)} of the price paid{money} (95% interval {low} to {high})"
        if self.low <= 0:
            return f"Prices were not clearly higher than at other times: the difference is {gap}."
        return f"Against like tenders at other times, the indicative overcharge is {gap}."

    def summary(self) -> dict[str, Any]:
        names = ("estimate", "low", "high")
        money = {key: dict(zip(names, three, strict=True)) for key, three in self.money.items()}
        return {"share": self.share, "low": self.low, "high": self.high, "money": money}


@dataclass(frozen=True, eq=False)
class Suspicion:
    """The tenders that the evidence points at: those of a period if `dated`, or else all.

    tenders: positions in `market.tenders`.
    periods: first and last day of each suspect stretch; empty where there are no dates.
    value: awarded, by currency, which is "" where none is stated.
    signs: a sentence for each fact, the most telling first.
    tests: the names of those that hold for these tenders.
    explained_by: each ordinary cause that would account for all of them alone.
    innocent: the likeliest of those, or else the likeliest cause of the first sign.
    """

    tenders: np.ndarray
    dated: bool
    periods: tuple[tuple[date, date], ...]
    when: str
    value: dict[str, float]
    overcharge: Overcharge | None
    signs: tuple[str, ...]
    tests: tuple[str, ...]
    explained_by: Explanations
    innocent: str

    def summary(self) -> dict[str, Any]:
        return {
            "tenders": len(self.tenders),
            "periods": [{"start": str(start), "end": str(end)} for start, end in self.periods],
            "value": self.value,
            "overcharge": self.overcharge and self.overcharge.summary(),
            "signs": list(self.signs),
            "innocent_explanation": self.innocent,
        }


@dataclass(frozen=True, eq=False)
class Assessment:
    """The five tests on some tenders. `field` and `name` say which part, if it is one.

    `explained` holds the changes that a new mix of tenders or a floor accounts for.
    `owed_to` names the buyer or parent body without which the tests find nothing.
    """

    field: str | None
    name: str | None
    tenders: int
    spread: Test
    price_level: Test
    missing_bids: ShareTest
    bid_order: ShareTest
    identical_bids: ShareTest
    breaks: tuple[Break, ...]
    explained: tuple[Break, ...]
    suspicion: Suspicion | None
    headline: str
    owed_to: str = ""

    @property
    def tests(self) -> dict[str, Test]:
        names = ("spread", "price_level", "missing_bids", "bid_order", "identical_bids")
        return {name: getattr(self, name) for name in names}

    @property
    def p_value(self) -> float | None:
        """Of the tests together (Bonferroni), with no allowance for other parts."""
        found = [test.p_value for test in self.tests.values() if test.p_value is not None]
        return min(min(found) * len(found), 1.0) if found else None

    @property
    def verdict(self) -> Verdict:
        if self.suspicion:
            return "evidence"
        return "untestable" if self.p_value is None else "no_evidence"

    @property
    def tone(self) -> Tone:
        if self.suspicion:
            return "caution" if self.suspicion.explained_by else "alert"
        if self.breaks:
            return "caution"
        if self.p_value is None:
            return "untested"
        return "clear" if all(test.tone == "clear" for test in self.tests.values()) else "plain"

    @property
    def label(self) -> str:
        return f"{self.kind_of_part} “{self.name}”" if self.field else "the market"

    @property
    def kind_of_part(self) -> str:
        return FIELDS[self.field].label.lower() if self.field else ""

    @property
    def finding(self) -> Finding:
        if self.suspicion:
            cost = [self.suspicion.overcharge.sentence] if self.suspicion.overcharge else []
            owed = [f"Without “{self.owed_to}”, the tests find nothing."] if self.owed_to else []
            detail = " ".join([self.suspicion.signs[0], *cost, *owed])
        else:
            detail = "" if self.p_value is None else _SMALL_RINGS
        return Finding(self.headline, detail, self.tone)

    def summary(self) -> dict[str, Any]:
        return {
            "headline": self.headline,
            "verdict": self.verdict,
            "p_value": self.p_value,
            "tenders": self.tenders,
            "breaks": [found.summary() for found in self.breaks],
            "explained_changes": [found.summary() for found in self.explained],
            **{name: test.summary() for name, test in self.tests.items()},
            "owed_to": self.owed_to or None,
            "suspicion": self.suspicion and self.suspicion.summary(),
        }


@dataclass(frozen=True, eq=False)
class MarketResult:
    """parts: each buyer, category and region on which a test could run, lowest p-value first.

    measures: a row per row of `market.tenders`, as `measures.measure` describes.
    floors: the price floors, as shares of the reserve price.
    placed: how many of the tenders have a place on the map.
    """

    whole: Assessment
    parts: tuple[Assessment, ...]
    measures: pd.DataFrame
    floors: tuple[float, ...]
    placed: int | None = None

    @property
    def finding(self) -> Finding:
        whole = self.whole.finding
        if self.whole.owed_to:
            owner = next(part for part in self.parts if part.name == self.whole.owed_to)
            headline = f"Signs of rigging show in {owner.label}, and not in the rest of the market."
            detail = f"Its tenders alone: {owner.finding.detail}"
            return Finding(headline, detail, owner.tone)
        if not self.standing_out:
            return whole
        first, *others = self.standing_out
        if self.whole.suspicion:
            if (first.p_value or 0) * _CLEARER > (self.whole.p_value or 0):
                return whole
            return replace(whole, detail=f"{whole.detail} It is clearest in {first.label}.")
        more = f" and in {count(len(others), 'other part')}" if others else ""
        headline = f"Signs of rigging show in {first.label}{more}, not in the market as a whole."
        return Finding(headline, f"{first.headline} {first.finding.detail}", first.tone)

    @property
    def headline(self) -> str:
        return self.finding.headline

    @property
    def detail(self) -> str:
        return self.finding.detail

    @property
    def verdict(self) -> Verdict:
        return "evidence" if self.standing_out else self.whole.verdict

    @property
    def facts(self) -> list[str]:
        """A sentence for each test and each change."""
        whole = self.whole
        told = [test.sentence for test in whole.tests.values()]
        changes = [one.sentence for one in whole.breaks + whole.explained]
        return told + [change for change in changes if not any(change in one for one in told)]

    @property
    def of_parts(self) -> str:
        if not self.parts:
            return "No buyer, category or region has enough tenders to be tested on its own."
        return (
            f"Of {len(self.parts):,} buyers, categories and regions with enough tenders, "
            f"evidence holds in {len(self.standing_out) or 'none'} after allowing for the search."
        )

    @cached_property
    def standing_out(self) -> tuple[Assessment, ...]:
        """The parts whose evidence holds at 5% after allowing for how many were tested."""
        limit = 0.05 / max(len(self.parts), 1)
        return tuple(part for part in self.parts if part.suspicion and (part.p_value or 0) <= limit)

    def summary(self) -> dict[str, Any]:
        parts = [{"field": p.field, "name": p.name} | p.summary() for p in self.standing_out]
        return self.whole.summary() | {
            "headline": self.headline,
            "verdict": self.verdict,
            "floors": list(self.floors),
            "placed": self.placed,
            "parts_tested": len(self.parts),
            "parts": parts,
        }
