"""A checked tender: its light, and why, in a category manager's words."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from bidscreen.analyses.cartels import screens
from bidscreen.bids import exclusions
from bidscreen.bids.market import Market
from bidscreen.check import benchmarks, concerns
from bidscreen.check.benchmarks import Judgement
from bidscreen.check.concerns import Concern
from bidscreen.check.parsing import ParsedTender
from bidscreen.documents import Comparison
from bidscreen.indicators import LEAKAGE, PRICES, Outcome
from bidscreen.indicators.interface import in_brief
from bidscreen.text import wording

_HEADLINES = {
    "green": "Green: no sign of a cartel in these prices.",
    "grey": "No light: this tender cannot be judged.",
}
_STEPS = {
    "green": (
        "No test flagged these bids. File the note with the tender.",
        "Prices cannot show every cartel. Still report anything else that struck you as odd.",
    ),
    "grey": (
        "This is no all-clear. Compare the prices with your own estimate or with earlier awards.",
        "If few firms bid, ask those who stayed away why.",
    ),
}
_TONES: dict[str, wording.Tone] = {"green": "clear", "amber": "caution", "red": "alert"}


@dataclass(frozen=True, eq=False)
class Check:
    """market: the tender alone, with what its dataset knows of it.
    outcomes: of every indicator but the prices, by name.
    raised: every concern, the gravest first, also the queries that the user has `confirmed`.
    confidential: the indicators, with the prices, whose results tell of the dataset's contents.
    history: how these firms have met before. simulated: whether it rests on a simulated dataset.
    for_analysts: the whole check, if this is what a manager may see of it.
    offers: what the firms' files share, if they were compared.
    """

    tender: ParsedTender
    market: Market
    judgement: Judgement
    outcomes: Mapping[str, Outcome]
    raised: tuple[Concern, ...] = ()
    confirmed: bool = False
    confidential: frozenset[str] = frozenset()
    history: tuple[str, ...] = ()
    simulated: bool = False
    for_analysts: "Check | None" = None
    offers: Comparison | None = None

    def confirm(self) -> "Check":
        whole = self.for_analysts and self.for_analysts.confirm()
        return replace(self, confirmed=True, for_analysts=whole)

    def for_a_manager(self, as_typed: ParsedTender) -> "Check":
        """The same light, with no word or figure that depends on which firms bid."""
        raised = [concern for concern in self.raised if not concern.confidential]
        if hidden := [concern for concern in self.raised if concern.confidential]:
            raised.insert(sum(one.red for one in raised), concerns.for_review(hidden[0].red))
        judgement = self.judgement
        if PRICES.name in self.confidential and self.verdict != "untestable":
            told = benchmarks.spread(self.market)
            judgement = Judgement(self.benchmark, "withheld", told, misfit=judgement.misfit)
        shown = {
            n: o for n, o in self.outcomes.items() if not (o.tested and n in self.confidential)
        }
        check = Check(as_typed, self.market, judgement, shown, tuple(raised), self.confirmed)
        return replace(check, simulated=self.simulated, for_analysts=self, offers=self.offers)

    @property
    def verdict(self) -> str:
        return self.judgement.verdict

    @property
    def benchmark(self) -> str:
        return self.judgement.benchmark

    @cached_property
    def screens(self) -> Mapping[str, float]:
        if self.market.bids.empty:
            return {"n_bids": 0} | dict.fromkeys(screens.NAMES, float("nan"))
        return screens.of_prices(self.market.bids["price"])

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The tender's rows, with why a bid is `left_out`, if it is."""
        reasons = exclusions.in_words(self.market.excluded.set_index("row")["reason"])
        return self.tender.rows.assign(left_out=lambda rows: rows["row"].map(reasons))

    @cached_property
    def counted(self) -> pd.DataFrame:
        """The bids that count, lowest first."""
        counts = (self.rows["role"] == "bid") & self.rows["left_out"].isna()
        return self.rows[counts].sort_values("price", kind="stable")

    def queries(self, but: str = "") -> tuple[str, ...]:
        """What the user has to correct or confirm, but for one kind."""
        return tuple(q for one in self.raised if one.query not in ("", but) for q in one.lines)

    @property
    def concerns(self) -> list[Concern]:
        return [concern for concern in self.raised if not (concern.query and self.confirmed)]

    @property
    def light(self) -> str:
        if self.concerns:
            return "red" if self.concerns[0].red else "amber"
        return "grey" if self.verdict == "untestable" else "green"

    @property
    def tone(self) -> wording.Tone:
        return _TONES.get(self.light, "untested")

    @property
    def headline(self) -> str:
        return _HEADLINES.get(self.light) or f"{self.light.title()}: {self.concerns[0].finding}."

    @property
    def reasons(self) -> list[str]:
        """Why the light is what it is, beginning with what the headline says."""
        lines = [line for concern in self.concerns for line in concern.lines]
        prices_last = bool(self.concerns and self.concerns[0].lines)
        lines.insert(len(lines) if prices_last else 0, self.judgement.reason)
        lines.append(concerns.late_and_close(self.market))
        if self.offers and self.offers.finding.headline not in lines:
            lines += [self.offers.finding.headline, *self.offers.finding.detail.splitlines()]
        if self.confirmed:
            lines += [f"Queried, and confirmed as right: {query}" for query in self.queries()]
        return [line for line in lines if line]

    @property
    def about_benchmark(self) -> str:
        return f"Benchmark: {self.benchmark}. {self.judgement.caveat}".strip()

    @property
    def detail(self) -> str:
        return f"{' '.join(self.reasons)}\n{self.about_benchmark}"

    @property
    def about_tender(self) -> str:
        """The details in use. A manager is shown none that come from a stored tender."""
        known = (self.tender.bids if self.for_analysts else self.market.tenders).iloc[0].dropna()
        shown = {"Tender": wording.tender_name(*self.tender.key)}
        shown |= {name.capitalize(): known.get(name) for name in ("buyer", "category", "region")}
        shown["Bought"] = self.tender.given.buying or ""
        if "deadline" in known:
            shown["Deadline"] = f"{known['deadline']:%Y-%m-%d %H:%M}"
        if "reserve_price" in known and self.tender.scale_known:
            shown["Estimate"] = wording.money(known["reserve_price"])
        return " · ".join(f"{label}: {value}" for label, value in shown.items() if value)

    @property
    def remarks(self) -> list[str]:
        """How the bids were read."""
        dropped = self.rows.dropna(subset="left_out").fillna({"written": "no price"})
        rows = dropped[["label", "written", "left_out"]].to_numpy()
        return [*self.tender.remarks, *(f"Not counted: {n}, {p} ({why})." for n, p, why in rows)]

    @property
    def other_tests(self) -> list[str]:
        """The indicators that raised no flag, in few lines."""
        quiet = [outcome for outcome in self.outcomes.values() if not outcome.flagged]
        scored = [one for one in quiet if one.tested and one.indicator.score]
        lines = [f"{one.finding.headline}. {one.finding.detail}" for one in scored]
        lines += in_brief(one for one in quiet if one not in scored)
        whole = self.for_analysts.outcomes if self.for_analysts else {}
        if hidden := [one.indicator.subject for n, one in whole.items() if n not in self.outcomes]:
            lines.append(f"Tested for {wording.listing(hidden)}. Only analysts see the figures.")
        return lines

    @property
    def next_steps(self) -> tuple[str, ...]:
        steps = [step for concern in self.concerns for step in concern.steps]
        steps += [concerns.ASK_FOR_THE_LOG] if concerns.late_and_close(self.market) else []
        if self.verdict == "untestable" or not steps:
            steps += _STEPS["grey" if self.verdict == "untestable" else "green"]
        return tuple(dict.fromkeys(steps))

    def summary(self) -> dict[str, object]:
        leak, lines = self.outcomes[LEAKAGE.name], self.queries(but="typo")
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
            "tender": self.about_tender,
            "likely_typos": [query for query in self.queries() if query not in lines],
            "queried_lines": lines,
            "rows": self.rows[["label", "written", "price", "role", "left_out"]].to_dict("records"),
            "remarks": self.remarks,
            "next_steps": self.next_steps,
            "history": self.history,
            "offers": self.offers and self.offers.summary(),
            "leak_probability": float(leak.row["value"]) if leak.tested else None,
            "leak_reason": leak.row["reason"] if "submitted_at" in self.market.fields else None,
            "indicators": {
                name: {"flagged": one.flagged if one.tested else None, "reason": one.row["reason"]}
                for name, one in self.outcomes.items()
            },
        }
