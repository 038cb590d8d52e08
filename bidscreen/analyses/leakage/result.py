"""What a leakage analysis takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from bidscreen.analyses.indexing import fisher
from bidscreen.analyses.leakage import share, suspects
from bidscreen.analyses.leakage.fair import FairModels
from bidscreen.analyses.leakage.finishes import CLOSE, outcomes
from bidscreen.analyses.leakage.probability import LeakModel

_FADING_LEVEL = 0.02
Verdict = Literal["evidence", "no_evidence", "untestable"]


@dataclass(frozen=True)
class LeakageSettings:
    """The default method draws no random numbers, so it needs no seed."""

    flag_from: float = 0.5


@dataclass(frozen=True, eq=False)
class Estimate:
    """What both methods report. The three shares are NaN when the verdict is `untestable`.

    notes: what the analysis lost for lack of a field.
    funnel: `reason` and `tenders`, adding up to the whole market.
    tenders: a row per row of `market.tenders`: `tender_id`, `lot`, `probability` (NaN where not
        tested), `reason`, `flagged`, and what the probability rests on.
    """

    verdict: Verdict
    leak_share: float
    ci_low: float
    ci_high: float
    tenders_used: int
    headline: str
    detail: str
    notes: tuple[str, ...]
    funnel: pd.DataFrame
    tenders: pd.DataFrame

    def summary(self) -> dict[str, object]:
        names = ("leak_share", "ci_low", "ci_high", "tenders_used", "verdict")
        return {name: getattr(self, name) for name in (*names, "headline", "detail", "notes")}


@dataclass(frozen=True, eq=False)
class Fit:
    """All that is needed to count again in a part of the market, or to score a new tender."""

    comparisons: pd.DataFrame
    fair: FairModels
    leaks: LeakModel
    blank_clock: float | None

    def among(self, mask: np.ndarray) -> pd.DataFrame:
        return self.comparisons[np.asarray(mask)[self.comparisons["tender"]]]


@dataclass(frozen=True, eq=False)
class LeakageResult(Estimate):
    """The default method's result.

    buyers, pairs: strongest evidence first. `close_wins` and `close_losses` count the close
        finishes that the later bid won and lost, `fair_wins` the wins to expect without leaks,
        and `surplus_wins` the leaks that this suggests. `adjusted_p` and `significant` allow
        for how many were tested.
    """

    buyers: pd.DataFrame
    pairs: pd.DataFrame
    fit: Fit | None
    obstacle: str = ""

    @property
    def leaking_buyers(self) -> list[str]:
        """Those that stand out, alone or with a firm. Strongest evidence first."""
        return list(suspects.leaks_by_buyer(self.buyers, self.pairs).index)

    def may_flag(self, buyer: pd.Series) -> pd.Series:
        return buyer.isin(self.leaking_buyers) | (self.verdict == "evidence")

    def share_among(self, mask: np.ndarray) -> tuple[float, float, float]:
        """The share and its 95% interval in some rows of `tenders`; NaN if none was tested."""
        if self.fit is None:
            return np.nan, np.nan, np.nan
        return share.with_interval(self.fit.among(mask), self.fit.fair)

    def fades_with_the_margin(self, parts: Sequence[np.ndarray]) -> np.ndarray:
        """For each part of the rows of `tenders`, whether the later bid wins close finishes clearly
        more often than wider ones. The parts do not overlap. The test is Fisher's."""
        if self.fit is None or not parts:
            return np.zeros(len(parts), bool)
        part = np.full(len(self.tenders), len(parts))
        for number, rows in enumerate(parts):
            part[rows] = number
        close, wide = _close_and_wide(self.fit.comparisons, part, len(parts)).transpose(1, 2, 0)
        finishes = close.sum(axis=0) + wide.sum(axis=0)
        return fisher(close[0], close.sum(axis=0), close[0] + wide[0], finishes) <= _FADING_LEVEL

    @property
    def later_wins(self) -> list[float]:
        """The share that the later bid won, of the close finishes and of the wider ones."""
        whole = np.zeros(len(self.tenders), int)
        counts = _close_and_wide(self.fit.comparisons, whole, 1)[0] if self.fit else []
        return [won / max(won + lost, 1) for won, lost in counts]

    def suspects_among(self, mask: np.ndarray) -> list[pd.DataFrame]:
        """`buyers` and `pairs` in some rows of `tenders`."""
        if self.fit is None:
            return [self.buyers, self.pairs]
        comparisons = self.fit.among(mask)
        chance = self.tenders["probability"].fillna(0).to_numpy()[comparisons["tender"]]
        ranked = suspects.rank(comparisons, self.fit.fair)
        return suspects.with_expected_leaks(ranked, comparisons, chance)


def _close_and_wide(comparisons: pd.DataFrame, part: np.ndarray, parts: int) -> np.ndarray:
    """By `part` of each tender and kind of finish, how many the later bid won and lost."""
    cell = 2 * part[comparisons["tender"]] + ~(comparisons["margin"] < CLOSE).to_numpy()
    counts = [np.bincount(cell, one, 2 * parts)[: 2 * parts] for one in outcomes(comparisons).T]
    return np.stack(counts, axis=-1).round().reshape(parts, 2, 2)
