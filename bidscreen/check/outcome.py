"""A checked tender: its light, and why, in a category manager's words."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import pandas as pd

from bidscreen.bids import exclusions
from bidscreen.bids.market import Market
from bidscreen.check import concerns, doubts
from bidscreen.check.benchmarks import Judgement
from bidscreen.check.concerns import Concern
from bidscreen.check.entry import Tender
from bidscreen.indicators import IDENTICAL_BIDS, LEAKAGE, Outcome
from bidscreen.indicators.interface import in_brief
from bidscreen.text import wording

Light = Literal["green", "amber", "red", "grey"]
_LIGHTS = {"green": "Green", "amber": "Amber", "red": "Red", "grey": "No light"}
_TONES: dict[Light, wording.Tone] = {
    "green": "clear",
    "amber": "caution",
    "red": "alert",
    "grey": "untested",
}
_FINDINGS = {"green": "no sign of a cartel in these prices", "grey": "this tender cannot be judged"}


@dataclass(frozen=True, eq=False)
class Check:
    """market: the tender alone, with what its dataset knows of it.
    outcomes: of every indicator but the prices, by name.
    confirmed: the user has said that what was queried is right.
    history: how these firms have met before, in sentences.
    groups: a group of firms that stands out in the dataset and meets here again, in words.
    simulated: whether it rests on a simulated dataset.
    """

    tender: Tender
    market: Market
    screens: Mapping[str, float]
    judgement: Judgement
    outcomes: Mapping[str, Outcome]
    confirmed: bool = False
    history: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    simulated: bool = False

    @property
    def verdict(self) -> str:
        return self.judgement.verdict

    @property
    def benchmark(self) -> str:
        return self.judgement.benchmark

    @cached_property
    def bids(self) -> pd.DataFrame:
        """The tender's bids, with why each is `left_out`, if it is."""
        reasons = exclusions.in_words(self.market.excluded.set_index("row")["reason"])
        return self.tender.bids.assign(left_out=lambda bids: bids["row"].map(reasons))

    @cached_property
    def counted(self) -> pd.DataFrame:
        """The bids that count, lowest first."""
        return self.bids[self.bids["left_out"].isna()].sort_values("price", kind="stable")

    @cached_property
    def typos(self) -> tuple[str, ...]:
        return doubts.likely_typos(self.tender.bids)

    @cached_property
    def queried_lines(self) -> tuple[str, ...]:
        if self.tender.doubts or self.typos or self.verdict != "not_flagged":
            return self.tender.doubts
        return doubts.decisive_lines(self.counted)

    @property
    def queries(self) -> tuple[str, ...]:
        """What the user has to correct or confirm."""
        return (*self.typos, *self.queried_lines)

    @cached_property
    def _concerns(self) -> list[Concern]:
        """The gravest first."""
        at_floor = self.market.bids["amount"][self.market.bids["at_floor"]]
        ties = list(concerns.of_ties(self.counted[~self.counted["price"].isin(at_floor)]))
        told = IDENTICAL_BIDS.name if ties else None
        return [
            *concerns.of_prices(self.judgement),
            *(() if self.confirmed else concerns.of_reading(self.typos, self.queried_lines)),
            *ties,
            *concerns.of_indicators([one for name, one in self.outcomes.items() if name != told]),
            *concerns.of_groups(self.groups),
            *concerns.of_misfit(self.judgement),
        ]

    @property
    def light(self) -> Light:
        if self._concerns:
            return "red" if self._concerns[0].red else "amber"
        return "grey" if self.verdict == "untestable" else "green"

    @property
    def tone(self) -> wording.Tone:
        return _TONES[self.light]

    @property
    def headline(self) -> str:
        finding = self._concerns[0].finding if self._concerns else _FINDINGS[self.light]
        return f"{_LIGHTS[self.light]}: {finding}."

    @property
    def reasons(self) -> list[str]:
        """Why the light is what it is, beginning with what the headline says."""
        lines = [line for concern in self._concerns for line in concern.lines]
        prices_last = bool(self._concerns and self._concerns[0].lines)
        lines.insert(len(lines) if prices_last else 0, self.judgement.reason)
        if self.confirmed:
            lines += [f"Queried, and confirmed as right: {query}" for query in self.queries]
        return lines

    @property
    def against(self) -> str:
        return f"Benchmark: {self.benchmark}. {self.judgement.caveat}".strip()

    @property
    def detail(self) -> str:
        return f"{' '.join(self.reasons)}\n{self.against}"

    @property
    def remarks(self) -> list[str]:
        """How the bids were read."""
        dropped = self.bids.dropna(subset="left_out").fillna({"written": "no price"})
        rows = dropped[["label", "written", "left_out"]].to_numpy()
        return [*self.tender.remarks, *(f"Not counted: {n}, {p} ({why})." for n, p, why in rows)]

    @property
    def other_tests(self) -> list[str]:
        """The indicators that raised no flag, in few lines."""
        quiet = [outcome for outcome in self.outcomes.values() if not outcome.flagged]
        scored = [one.finding for one in quiet if one.tested and one.indicator.score]
        lines = [f"{finding.headline}. {finding.detail}" for finding in scored]
        return lines + in_brief(one for one in quiet if not (one.tested and one.indicator.score))

    @property
    def next_steps(self) -> tuple[str, ...]:
        steps = [step for concern in self._concerns for step in concern.steps]
        if self.verdict == "untestable" or not steps:
            steps += concerns.WITHOUT_CONCERN["grey" if self.verdict == "untestable" else "green"]
        return tuple(dict.fromkeys(steps))

    def summary(self) -> dict[str, object]:
        leak = self.outcomes[LEAKAGE.name]
        return {
            **self.screens,
            "verdict": self.verdict,
            "benchmark": self.benchmark,
            "benchmark_applies": not self.judgement.misfit,
            "score": self.judgement.score,
            "reason": self.judgement.reason,
            "light": self.light,
            "headline": self.headline,
            "detail": self.detail,
            "likely_typos": self.typos,
            "queried_lines": self.queried_lines,
            "remarks": self.remarks,
            "next_steps": self.next_steps,
            "history": self.history,
            "leak_probability": float(leak.row["value"]) if leak.tested else None,
            "leak_reason": leak.row["reason"] if "submitted_at" in self.market.fields else None,
            "indicators": {
                name: {"flagged": one.flagged if one.tested else None, "reason": one.row["reason"]}
                for name, one in self.outcomes.items()
            },
        }
