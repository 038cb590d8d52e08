"""A checked tender: its light, and why, in a category manager's words."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import pandas as pd

from bidscreen.bids import exclusions
from bidscreen.bids.market import Market
from bidscreen.check import benchmarks, concerns, doubts
from bidscreen.check.benchmarks import Judgement
from bidscreen.check.concerns import Concern
from bidscreen.check.entry import Tender
from bidscreen.indicators import IDENTICAL_BIDS, LEAKAGE, PRICES, Outcome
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
    further: concerns that come from neither the prices nor an indicator.
    confidential: the indicators, with the prices, whose results tell of the dataset's contents.
    decisive, needed: queries about rows without which the prices are flagged, or too few.
    for_analysts: the whole check, if this is what a manager may see of it.
    simulated: whether it rests on a simulated dataset.
    """

    tender: Tender
    market: Market
    screens: Mapping[str, float]
    judgement: Judgement
    outcomes: Mapping[str, Outcome]
    confirmed: bool = False
    history: tuple[str, ...] = ()
    further: tuple[Concern, ...] = ()
    confidential: frozenset[str] = frozenset()
    decisive: tuple[str, ...] = ()
    needed: tuple[str, ...] = ()
    simulated: bool = False
    for_analysts: "Check | None" = None

    def confirm(self) -> "Check":
        whole = self.for_analysts and self.for_analysts.confirm()
        return replace(self, confirmed=True, for_analysts=whole)

    def for_a_manager(self, as_typed: Tender) -> "Check":
        """The same light, with no word or figure that depends on which firms bid."""
        hidden = [concern for concern in self.concerns if concern.confidential]
        further = [concerns.for_review(hidden[0].red)] if hidden else []
        judgement = self.judgement
        if PRICES.name in self.confidential and self.verdict != "untestable":
            told = benchmarks.spread(self.market)
            judgement = Judgement(self.benchmark, "withheld", told, misfit=judgement.misfit)
        outcomes = {
            name: one
            for name, one in self.outcomes.items()
            if not (one.tested and name in self.confidential)
        }
        return replace(
            self,
            tender=as_typed,
            judgement=judgement,
            outcomes=outcomes,
            history=(),
            further=(*further, *(one for one in self.further if not one.confidential)),
            for_analysts=self,
        )

    @property
    def verdict(self) -> str:
        return self.judgement.verdict

    @property
    def benchmark(self) -> str:
        return self.judgement.benchmark

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The tender's rows, with why a bid is `left_out`, if it is."""
        reasons = exclusions.in_words(self.market.excluded.set_index("row")["reason"])
        return self.tender.rows.assign(left_out=lambda rows: rows["row"].map(reasons))

    @property
    def bids(self) -> pd.DataFrame:
        return self.rows[self.rows["role"] == "bid"]

    @cached_property
    def counted(self) -> pd.DataFrame:
        """The bids that count, lowest first."""
        return self.bids[self.bids["left_out"].isna()].sort_values("price", kind="stable")

    @cached_property
    def typos(self) -> tuple[str, ...]:
        return doubts.likely_typos(self.tender.bids)

    @property
    def queries(self) -> tuple[str, ...]:
        """What the user has to correct or confirm."""
        return (*self.typos, *self.tender.doubts, *self.decisive, *self.needed)

    @cached_property
    def concerns(self) -> list[Concern]:
        """The gravest first."""
        at_floor = self.market.bids["amount"][self.market.bids["at_floor"]]
        ties = list(concerns.of_ties(self.counted[~self.counted["price"].isin(at_floor)]))
        told = IDENTICAL_BIDS.name if ties else None
        outcomes = [one for name, one in self.outcomes.items() if name != told]
        found = [
            *concerns.of_prices(self.judgement, PRICES.name in self.confidential),
            *concerns.of_queries(self.typos, self.tender.doubts, self.decisive + self.needed),
            *ties,
            *concerns.of_indicators(outcomes, self.confidential),
            *self.further,
            *concerns.of_misfit(self.judgement),
        ]
        found = [concern for concern in found if not (concern.query and self.confirmed)]
        return sorted(found, key=lambda concern: not concern.red)

    @cached_property
    def finish(self) -> str:
        return concerns.late_and_close(self.market)

    @property
    def light(self) -> Light:
        if self.concerns:
            return "red" if self.concerns[0].red else "amber"
        return "grey" if self.verdict == "untestable" else "green"

    @property
    def tone(self) -> wording.Tone:
        return _TONES[self.light]

    @property
    def headline(self) -> str:
        finding = self.concerns[0].finding if self.concerns else _FINDINGS[self.light]
        return f"{_LIGHTS[self.light]}: {finding}."

    @property
    def reasons(self) -> list[str]:
        """Why the light is what it is, beginning with what the headline says."""
        lines = [line for concern in self.concerns for line in concern.lines]
        prices_last = bool(self.concerns and self.concerns[0].lines)
        lines.insert(len(lines) if prices_last else 0, self.judgement.reason)
        lines += [self.finish] if self.finish else []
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
    def details(self) -> str:
        """Those in use. A manager is shown none that come from a stored tender."""
        known = (self.bids if self.for_analysts else self.market.tenders).iloc[0].dropna()
        shown = {"Tender": wording.tender_name(self.tender.tender_id, self.tender.lot)}
        shown |= {name.capitalize(): known.get(name) for name in ("buyer", "category", "region")}
        shown["Bought"] = self.tender.entry.buying or ""
        if "deadline" in known:
            shown["Deadline"] = f"{known['deadline']:%Y-%m-%d %H:%M}"
        if "reserve_price" in known and self.tender.scale_known:
            shown["Estimate"] = wording.money(known["reserve_price"])
        return " · ".join(f"{label}: {value}" for label, value in shown.items() if value)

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
        lines += in_brief(one for one in quiet if not (one.tested and one.indicator.score))
        whole = self.for_analysts.outcomes if self.for_analysts else {}
        if hidden := [one.indicator.subject for n, one in whole.items() if n not in self.outcomes]:
            lines.append(f"Tested for {wording.listing(hidden)}. Only analysts see the figures.")
        return lines

    @property
    def next_steps(self) -> tuple[str, ...]:
        steps = [step for concern in self.concerns for step in concern.steps]
        steps += [concerns.ASK_FOR_THE_LOG] if self.finish else []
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
            "tender": self.details,
            "likely_typos": self.typos,
            "queried_lines": (*self.tender.doubts, *self.decisive, *self.needed),
            "rows": self.rows[["label", "written", "price", "role", "left_out"]].to_dict("records"),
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
