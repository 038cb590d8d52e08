"""What every indicator declares, and what it says of a market and of one tender."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from bidscreen.analyses.causes import Explanations
from bidscreen.analyses.untested import Untested, first_obstacle, other_rules
from bidscreen.bids import award_rules
from bidscreen.bids.market import Market
from bidscreen.progress import Progress, silent
from bidscreen.text import wording
from bidscreen.text.wording import Finding

Settings = TypeVar("Settings")
Result = TypeVar("Result")
_COMMON, _FEW = 0.1, 20
Analysis = Callable[[Market, Settings, Progress], Result]


@dataclass(frozen=True)
class Indicator(Generic[Settings, Result]):
    """One reason to look at a tender. Most need no subclass.

    name: its column in tables, and the key of its stored settings.
    subject: reads after "flagged for" and "tested for".
    analysis: gives a row per tender: `value` (NaN where not tested), `flagged`, `reason`
        and, if some cannot be tested, their `obstacle`. Where the tested are no fair sample of
        the market, it gives each flag's `surprise` too.
    settings: a frozen dataclass, with the cut-off.
    causes: the ordinary causes that can raise this flag.
    kind: signs of one kind tend to come together, so in one tender they count once.
    needs: the fields without which nothing can be tested.
    rules: the award rules that it holds for. A tender under another is not tested.
    score: what the value is called, if it ranks tenders: the higher, the more suspicious.
    extra: it needs more than a file of bids holds, so a tender is fully tested without it.
    slow: whether a page leaves it to a background job.
    for_managers: whether a manager's check shows its words even where they rest on the dataset.
    """

    name: str
    label: str
    subject: str
    analysis: Analysis[Settings, Result]
    settings: Settings
    causes: Explanations
    kind: str = ""
    needs: tuple[str, ...] = ()
    rules: tuple[str, ...] = tuple(award_rules.RULES)
    score: str = ""
    extra: bool = False
    slow: bool = False
    for_managers: bool = False

    @property
    def cut_off(self) -> str:
        """The settings in words, for a report."""
        settings: Any = self.settings
        named = {
            one.name.replace("_", " "): getattr(settings, one.name) for one in fields(settings)
        }
        return ", ".join(f"{name} {value}" for name, value in named.items()).capitalize()

    @property
    def innocent(self) -> list[str]:
        return list(self.causes.values())

    def why_not(self, obstacle: str, market: Market) -> str:
        return Untested(obstacle).words.format(wording.listing(market.lacks(*self.needs), "or"))

    def rows(self, result: Any) -> pd.DataFrame:
        return result

    def pairs(self, result: Any) -> pd.DataFrame | None:
        """For a flag that is about two of a tender's firms, which then become a lead: a row per
        flagged `tender`, `firm_a` and `firm_b`, with a `reason` that names both and does not begin
        with a name."""
        return None

    def causes_for(self, result: Any, firms: tuple[str, ...], tenders: np.ndarray) -> Explanations:
        """Those of its causes that would account for what it says of these firms."""
        return self.causes

    def of_market(self, screening: "Screening[Result]", selected: np.ndarray) -> Finding:
        flagged, tested = screening.flagged[selected].sum(), screening.tested[selected].sum()
        if not tested:
            return Finding(f"No tender could be tested for {self.subject}.", "", "untested")
        among = f"{flagged:,} of {wording.count(tested, 'tested tender')}"
        return Finding(f"Flagged for {self.subject}: {among}.", "", "plain" if flagged else "clear")

    def of_tender(self, row: pd.Series) -> Finding:
        if pd.isna(row["value"]):
            return Finding(f"{self.label}: could not be tested", row["reason"], "untested")
        if row["flagged"]:
            return Finding(f"{self.label}: flagged", row["reason"], "alert")
        return Finding(f"{self.label}: not flagged", row["reason"], "clear")

    def row_of_new(self, one: Market, known: "Callable[[], Screening[Result]] | None") -> pd.Series:
        """The row for a market of one tender. `known` gives the screening of a dataset, if any."""
        return Screening(self, one, self.analysis(one, self.settings, silent)).tenders.iloc[0]


@dataclass(frozen=True, eq=False)
class Screening(Generic[Result]):
    """An indicator's result for a market."""

    indicator: Indicator[Any, Result]
    market: Market
    result: Result

    @cached_property
    def tenders(self) -> pd.DataFrame:
        """`value`, `flagged`, `reason` and `obstacle`, row for row with `market.tenders`."""
        rows, market = self.indicator.rows(self.result), self.market
        if "obstacle" not in rows:
            unsaid = {Untested.NOT_COMPARABLE: rows["value"].isna()}
            rows = rows.assign(obstacle=first_obstacle(unsaid, len(rows)))
        declared: dict = {Untested.LACKS_FIELD: bool(market.lacks(*self.indicator.needs))}
        declared |= other_rules(market.tenders, self.indicator.rules)
        obstacle = pd.Series(first_obstacle(declared, len(rows)))
        if not (spared := obstacle.notna()).any():
            return rows
        used = obstacle.cat.remove_unused_categories()
        reason = used.cat.rename_categories(lambda code: f"Not tested: {self.why_not(code)}.")
        if not spared.all():
            reason = reason.astype("str").fillna(rows["reason"].astype("str"))
        return rows.assign(
            value=rows["value"].mask(spared),
            flagged=rows["flagged"] & ~spared,
            reason=reason,
            obstacle=obstacle.fillna(rows["obstacle"]),
        )

    def why_not(self, obstacle: str) -> str:
        return self.indicator.why_not(obstacle, self.market)

    @cached_property
    def flagged(self) -> np.ndarray:
        return self.tenders["flagged"].to_numpy(bool)

    @cached_property
    def tested(self) -> np.ndarray:
        return self.tenders["value"].notna().to_numpy()

    @property
    def flags(self) -> np.ndarray:
        """1, 0, or NaN where a tender could not be tested."""
        return np.where(self.tested, self.flagged, np.nan)

    @property
    def common(self) -> bool:
        """A flag that so many tenders have describes the market, and singles none of them out."""
        many = self.flagged.sum() > max(_COMMON * self.tested.sum(), _FEW)
        return many and not self.indicator.score and "surprise" not in self.tenders

    @cached_property
    def surprise(self) -> np.ndarray:
        """Minus the log of the share of tested tenders that are flagged as strongly, or else 0."""
        if "surprise" in self.tenders:
            return self.tenders["surprise"].to_numpy()
        values = self.tenders["value"][self.flagged]
        as_strong = values.rank(ascending=False) if self.indicator.score else max(len(values), 1)
        surprise = np.zeros(len(self.flagged))
        surprise[self.flagged] = np.log((self.tested.sum() + 1) / as_strong)
        return surprise

    def finding(self, selected: np.ndarray) -> Finding:
        return self.indicator.of_market(self, selected)

    def outcome(self, tender: int) -> "Outcome":
        return Outcome(self.indicator, self.tenders.iloc[tender], self.market)


@dataclass(frozen=True, eq=False)
class Outcome:
    """What one indicator says of one tender."""

    indicator: Indicator
    row: pd.Series
    market: Market

    @property
    def tested(self) -> bool:
        return bool(pd.notna(self.row["value"]))

    @property
    def flagged(self) -> bool:
        return bool(self.row["flagged"])

    @property
    def finding(self) -> Finding:
        return self.indicator.of_tender(self.row)


def in_brief(outcomes: Iterable[Outcome]) -> list[str]:
    """Outcomes that raised no flag, in a line for the tested and one for the others."""
    clear: list[str] = []
    untested: dict[str, list[str]] = defaultdict(list)
    for one in outcomes:
        if one.tested:
            clear.append(one.indicator.subject)
        elif one.row["obstacle"] != Untested.NOT_TWO_BIDS:
            why = one.indicator.why_not(one.row["obstacle"], one.market)
            untested[why].append(one.indicator.subject)
    lines = [f"Tested for {wording.listing(clear)}, and nothing seen."] if clear else []
    if gaps := [f"{wording.listing(names, 'or')} ({why})" for why, names in untested.items()]:
        lines.append(f"Not tested for {'; '.join(gaps)}.")
    return lines


def not_tested(obstacle: Untested, **more: str) -> pd.Series:
    row = {"value": np.nan, "flagged": False, "reason": obstacle.sentence, "obstacle": obstacle}
    return pd.Series(row | more)
