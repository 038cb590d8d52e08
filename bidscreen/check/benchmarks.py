"""What a tender's prices are held against: a rule, or the tenders of a dataset."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from scipy.special import chdtr

from bidscreen.analyses.cartels import CartelResult, descriptors, reasons, screens
from bidscreen.analyses.cartels.learning import applicability
from bidscreen.analyses.cartels.learning.model import Model
from bidscreen.analyses.cartels.learning.rule import Branch, Condition, Rule
from bidscreen.bids.market import Market
from bidscreen.check import buying
from bidscreen.indicators import Outcome
from bidscreen.text import wording

PAPER_NAME = "paper"
PAPER_CV = 0.053


@dataclass(frozen=True)
class Gauge:
    """A tender's value beside the limit that flags it. `end` is the scale's, if it has one."""

    label: str
    value: float
    limit: float
    flags_below: bool
    is_share: bool = True
    end: float | None = None

    def show(self, number: float) -> str:
        """With enough decimals to tell on which side of the limit the tender is."""
        scale, unit = (100, "%") if self.is_share else (1, "")
        gap = abs(self.value - self.limit) * scale
        decimals = 1 if gap >= 0.1 or gap < 1e-9 else min(math.ceil(-math.log10(gap)), 4)
        return f"{number * scale:z,.{decimals}f}{unit}"

    @property
    def sentence(self) -> str:
        side = "under" if self.flags_below else "over"
        return f"{self.label}: {self.show(self.value)}. The flag is {side} {self.show(self.limit)}."


@dataclass(frozen=True)
class Judgement:
    """`benchmark` fits into "by ...", and `rule` says how it works and what to bear in mind.

    misfit: why the benchmark does not hold for this tender, if so.
    outside: whether it is a rule for another trade, whose flag then is no red light.
    caveat: what is said beside the light, whatever its colour.
    """

    benchmark: str
    verdict: str
    reason: str
    rule: tuple[str, ...] = ()
    gauges: tuple[Gauge, ...] = ()
    score: float | None = None
    misfit: str = ""
    outside: bool = False
    caveat: str = ""


@dataclass(frozen=True)
class RuleBenchmark:
    """`model` is the one that the rule was learnt with. The paper's has none."""

    name: str
    rule: Rule
    about: tuple[str, ...]
    for_construction: bool
    model: Model | None = None

    @classmethod
    def of(cls, model: Model) -> "RuleBenchmark":
        origin = (
            "The rule was learnt from that model's known cases, and holds for tenders like them."
        )
        name, about = f"the rule learnt with “{model.name}”", (*model.rule.sentences, origin)
        return cls(name, model.rule, about, _is_swiss(model), model)

    def flags(self, one: Market) -> bool:
        return self.rule.apply(screens.of_prices(one.bids["price"])).suspicious

    def judge(self, one: Market, values: Mapping[str, float], bought: str | None) -> Judgement:
        if values["n_bids"] < screens.FEWEST_BIDS or not self.rule.is_informative:
            return Judgement(self.name, "untestable", self.rule.sentences[0])
        if not descriptors.is_testable(one)[0]:
            return Judgement(self.name, "untestable", reasons.not_testable(one)[0])
        flagging = [branch for branch in self.rule.branches if branch.suspicious]
        nearest = min(flagging, key=lambda branch: _unmet(branch, values))
        outside, caveat = "", ""
        if self.for_construction:
            outside = buying.outside_construction(one, bought)
            caveat = _false_alarms(int(values["n_bids"]), nearest.conditions[0].threshold)
            if not (outside or bought or buying.category_is_construction(one)):
                caveat += " It was not said what is bought, so this is taken to be construction."
        return Judgement(
            self.name,
            "suspicious" if self.rule.apply(values).suspicious else "not_flagged",
            spread(one),
            self.about,
            tuple(_gauge(condition, values) for condition in nearest.conditions),
            misfit=outside or _unlike(self.model, one),
            outside=bool(outside),
            caveat=caveat,
        )


PAPER = RuleBenchmark(
    "the rule for Swiss construction from Wallimann and Sticher's paper (CV under 0.053, or 5.3%)",
    # A tree asks "at most", and the paper "under".
    Rule.of_tree([0, PAPER_CV - 1e-12, 1.0, 0.0], ["cv"]),
    (
        "Suspicious if the bids vary by less than 5.3% of their average (the CV). Firms that "
        "agree on a winner tend to put their cover bids close together.",
        "The rule comes from Swiss construction cartels (Wallimann and Sticher, 2023), where it "
        "was right four times in five. Your own tenders are the better benchmark.",
    ),
    for_construction=True,
)


def spread(one: Market) -> str:
    amounts = one.bids["amount"]
    if not (above := amounts.max() / amounts.min() - 1):
        return f"All {len(amounts):,} bids are identical."
    return f"The highest of the {len(amounts):,} bids is {wording.percent(above)} above the lowest."


def honest_share(bids: int, variation: float, limit: float = PAPER_CV) -> float:
    """How often the CV of independent, normal prices is under `limit` (McKay's approximation)."""
    freedom = bids - 1
    statistic = (1 + variation**-2) * freedom * limit**2 / (1 + limit**2 * freedom / bids)
    return float(chdtr(freedom, statistic))


def _false_alarms(bids: int, limit: float) -> str:
    close, usual, wide = (
        wording.percent(honest_share(bids, variation, limit), 0) for variation in (0.04, 0.08, 0.15)
    )
    return (
        f"Honest tenders meet this rule too: with {bids:,} bids, {close} of them where prices "
        f"naturally vary by 4%, {usual} where they vary by 8%, and {wide} where they vary by 15%."
    )


def by_dataset(
    outcome: Outcome, result: CartelResult, dataset: str, one: Market, bought: str | None
) -> Judgement:
    """From the price indicator's `outcome` for the tender, and its `result` for the dataset."""
    settings, row, model = result.settings, outcome.row, result.settings.model
    if model is None:
        tested = wording.count(int(result.tenders["score"].count()), "tender")
        name, limit = f"the {tested} of {dataset}", 1 - settings.top_share
        label = "Share of your tenders that look less coordinated"
        rule = (
            f"Unusual if it is among the {settings.top_share * 100:g}% that look most "
            "coordinated, comparing like with like. Even an honest market has such a top, so "
            "a flag says where to look and no more."
        )
    else:
        name, limit = f"the model “{model.name}” on {dataset}", settings.suspicious
        label = "The model's probability of a cartel"
        rule = (
            f"Suspicious from a probability of {wording.percent(limit, 0)}, and very "
            f"suspicious from {wording.percent(settings.very_suspicious, 0)}."
        )
    if not outcome.tested:
        return Judgement(name, "untestable", row["reason"])
    gauge = Gauge(label, row["value"], limit, flags_below=False, end=1)
    outside = buying.outside_construction(one, bought) if model and _is_swiss(model) else ""
    misfit = outside or (result.detail if result.unlike else _unlike(model, one))
    # The reasons for a high score that stays under the flag would read like an alarm.
    reason = row["reason"] if outcome.flagged else spread(one)
    told = (row["verdict"], reason, (rule,), (gauge,), float(row["value"]))
    return Judgement(name, *told, misfit=misfit, outside=bool(outside))


def _is_swiss(model: Model) -> bool:
    return model.name == "swiss-construction"


def _unlike(model: Model | None, one: Market) -> str:
    if model is None:
        return ""
    found = applicability.differences(model.document["market"], descriptors.describe(one), one)
    if not found:
        return ""
    # Of one tender, a trait is out of range in all or in none.
    traits = wording.listing(trait.removesuffix(" in 100%") for trait in found)
    return f"This tender is unlike those that the model learnt from: {traits}."


def _unmet(branch: Branch, values: Mapping[str, float]) -> int:
    return sum(not condition.holds(values) for condition in branch.conditions)


def _gauge(condition: Condition, values: Mapping[str, float]) -> Gauge:
    name, value = condition.screen, values[condition.screen]
    label = "How much the bids vary (CV)" if name == "cv" else screens.LABELS[name]
    known = 0 if math.isnan(value) else value
    return Gauge(label, known, condition.threshold, condition.at_most, name in screens.SHARES)
