"""What a tender's prices are held against: a rule, or the tenders of a dataset."""

import math
import re
from dataclasses import dataclass

from scipy.special import chdtr

from bidscreen.analyses.cartels import CartelResult, descriptors, reasons, screens
from bidscreen.analyses.cartels.learning import applicability
from bidscreen.analyses.cartels.learning.model import Model
from bidscreen.analyses.cartels.learning.rule import Condition, Rule
from bidscreen.bids.market import Market
from bidscreen.indicators import Screening
from bidscreen.text import languages, wording

PAPER_NAME = "paper"
TRADES = ("construction", "goods", "services")
_PAPER_CV = 0.053
_SWISS_MODEL = "swiss-construction"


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
    """What a benchmark says of a tender's prices.

    rule: how it works. caveat: what to say beside the light, whatever its colour.
    misfit: why it does not hold for this tender. other_trade: that is because of what is bought.
    """

    benchmark: str
    verdict: str
    reason: str
    rule: tuple[str, ...] = ()
    gauges: tuple[Gauge, ...] = ()
    score: float | None = None
    misfit: str = ""
    other_trade: bool = False
    caveat: str = ""


@dataclass(frozen=True)
class RuleBenchmark:
    """`model` is the one that the rule was learnt with. The paper's has none."""

    name: str
    rule: Rule
    about: tuple[str, ...]
    model: Model | None = None

    @classmethod
    def of(cls, model: Model) -> "RuleBenchmark":
        fit = "The rule was learnt from that model's known cases, and holds for tenders like them."
        name = f"the rule learnt with “{model.name}”"
        return cls(name, model.rule, (*model.rule.sentences, fit), model)

    def flags(self, one: Market) -> bool:
        return self.rule.apply(screens.of_prices(one.bids["price"])).suspicious

    def judge(self, one: Market, bought: str | None) -> Judgement:
        if not self.rule.is_informative:
            return Judgement(self.name, "untestable", self.rule.sentences[0])
        if not descriptors.is_testable(one)[0]:
            return Judgement(self.name, "untestable", reasons.not_testable(one)[0])
        values = screens.of_prices(one.bids["price"])
        flagging = (branch.conditions for branch in self.rule.branches if branch.suspicious)
        nearest = min(flagging, key=lambda needs: sum(not need.holds(values) for need in needs))
        trade, caveat = "", ""
        if self.model is None or self.model.name == _SWISS_MODEL:
            trade = _other_trade(one, bought)
            caveat = _false_alarms(len(one.bids), nearest[0].threshold)
            if not (trade or bought or _is_construction(one)):
                caveat += " It was not said what is bought, so this is taken to be construction."
        verdict = "suspicious" if self.rule.apply(values).suspicious else "not_flagged"
        gauges = tuple(_gauge(condition, values[condition.screen]) for condition in nearest)
        fit = trade or _unlike(self.model, one), bool(trade), caveat
        return Judgement(self.name, verdict, spread(one), self.about, gauges, None, *fit)


PAPER = RuleBenchmark(
    "the rule for Swiss construction from Wallimann and Sticher's paper (CV under 0.053, or 5.3%)",
    # A tree flags a CV of at most its threshold, and the paper only one under it.
    Rule.of_tree([0, _PAPER_CV - 1e-12, 1.0, 0.0], ["cv"]),
    (
        "Suspicious if the bids vary by less than 5.3% of their average (the CV). Firms that "
        "agree on a winner tend to put their cover bids close together.",
        "The rule comes from Swiss construction cartels (Wallimann and Sticher, 2023), where it "
        "was right four times in five. Your own tenders are the better benchmark.",
    ),
)


@dataclass(frozen=True)
class DatasetBenchmark:
    """A dataset's own ranking, or the model that it is scored with."""

    dataset: str
    prices: Screening[CartelResult]

    def flags(self, one: Market) -> bool:
        return self.prices.indicator.row_of_new(one, lambda: self.prices)["flagged"]

    def judge(self, one: Market, bought: str | None) -> Judgement:
        result, settings = self.prices.result, self.prices.result.settings
        if (model := settings.model) is None:
            tested = wording.count(int(result.tenders["score"].count()), "tender")
            name, limit = f"the {tested} of {self.dataset}", 1 - settings.top_share
            label = "Share of your tenders that look less coordinated"
            rule = (
                f"Unusual if it is among the {settings.top_share * 100:g}% that look most "
                "coordinated, comparing like with like. Even an honest market has such a top, so "
                "a flag says where to look and no more."
            )
        else:
            name, limit = f"the model “{model.name}” on {self.dataset}", settings.suspicious
            label = "The model's probability of a cartel"
            rule = (
                f"Suspicious from a probability of {wording.percent(limit, 0)}, and very "
                f"suspicious from {wording.percent(settings.very_suspicious, 0)}."
            )
        row = self.prices.indicator.row_of_new(one, lambda: self.prices)
        if math.isnan(score := float(row["value"])):
            return Judgement(name, "untestable", row["reason"])
        trade = _other_trade(one, bought) if model and model.name == _SWISS_MODEL else ""
        fit = trade or (result.detail if result.unlike else _unlike(model, one)), bool(trade)
        # The reasons for a high score that stays under the flag would read like an alarm.
        reason = row["reason"] if row["flagged"] else spread(one)
        gauge = Gauge(label, score, limit, flags_below=False, end=1)
        return Judgement(name, row["verdict"], reason, (rule,), (gauge,), score, *fit)


def spread(one: Market) -> str:
    amounts = one.bids["amount"]
    if not (above := amounts.max() / amounts.min() - 1):
        return f"All {len(amounts):,} bids are identical."
    return f"The highest of the {len(amounts):,} bids is {wording.percent(above)} above the lowest."


def honest_share(bids: int, variation: float, limit: float = _PAPER_CV) -> float:
    """How often the CV of independent, normal prices is under `limit` (McKay, 1932)."""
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


def _other_trade(one: Market, bought: str | None) -> str:
    """Why a rule for construction does not hold here, if so. What the user says comes first."""
    if bought == "construction" or (not bought and _is_construction(one) is not False):
        return ""
    category = one.tenders["category"][0]
    what = f"this tender is for {bought}" if bought else f"“{category}” does not read as such"
    return (
        f"The rule was made for construction, and {what}. In other trades honest prices often "
        "lie closer, and agreed ones may lie further apart."
    )


def _is_construction(one: Market) -> bool | None:
    """None where there is no category, or it is only a code such as “Type 3”."""
    words = languages.plain(one.tenders["category"].fillna("")[0])
    # In the EU's Common Procurement Vocabulary, division 45 is construction work.
    if code := re.search(r"\b(\d\d)\d{6}\b", words):
        return code[1] == "45"
    if not re.search(r"[^\W\d]{3}|\bit\b", languages.whole_word("trades.empty").sub("", words)):
        return None
    yes, no = (re.search(languages.any_of(f"trades.{n}"), words) for n in ("construction", "other"))
    return bool(yes and not no)


def _unlike(model: Model | None, one: Market) -> str:
    if model is None:
        return ""
    found = applicability.differences(model.document["market"], descriptors.describe(one), one)
    # Each ends with the share of tenders that it is true of, which says nothing of one tender.
    traits = wording.listing(trait.removesuffix(" in 100%") for trait in found)
    return f"This tender is unlike those that the model learnt from: {traits}." if found else ""


def _gauge(condition: Condition, value: float) -> Gauge:
    name, value = condition.screen, 0 if math.isnan(value) else value
    label = "How much the bids vary (CV)" if name == "cv" else screens.LABELS[name]
    return Gauge(label, value, condition.threshold, condition.at_most, name in screens.SHARES)
