"""One lead: who, when, how much money, and on what facts."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

import numpy as np

from bidscreen.analyses.causes import Explanations, likeliest
from bidscreen.analyses.market.result import Overcharge
from bidscreen.text import wording
from bidscreen.text.exhibits import Tally

Kind = Literal["market", "group", "buyer", "firm"]
MOST_FACTS = 3
# The searches share the chance that a market with nothing in it has a strong lead: 5% in all.
LEVELS = {
    "market": 0.015, "parts": 0.005, "groups": 0.015,
    "leakage": 0.005, "leakage at a buyer": 0.005, "flags": 0.005,
}  # fmt: skip
# Beyond one in a billion, more certainty is no reason to open one case before another.
_MOST_SURPRISE = 20


@dataclass(frozen=True, eq=False)
class Fact:
    """A sentence, and the page that shows its figure, if one does.

    about: the party that it is about, which is named where the lead has another.
    sign: the name of the `Ground` that it states, if one.
    tenders: those that show it. Their count among the lead's then follows `text`, and then `rest`.
    tally: its figure tender by tender, where it has no `tenders`.
    """

    text: str
    page: str
    query: Mapping[str, str] = field(default_factory=dict)
    about: str = ""
    sign: str = ""
    tenders: np.ndarray | None = None
    rest: str = ""
    tally: Tally | None = None


@dataclass(frozen=True)
class Contrast:
    """What a sign measures, and its shares by their labels."""

    subject: str
    shares: Mapping[str, float]
    decimals: int = 0


@dataclass(frozen=True)
class Ground:
    """A sign by its name: of a group, a market test or an indicator.

    Signs of one `kind` tend to come together. `surprise` is about minus the log of its p-value,
    after the allowance for a search.
    """

    name: str
    kind: str
    surprise: float
    contrast: Contrast | None = field(default=None, compare=False)


@dataclass(frozen=True, eq=False)
class Lead:
    """p_value: allows for the size of its search. It passes at that search's `level`.
    grounds: the strongest first.
    explained_by: each ordinary cause that would account for all of its signs alone.
    otherwise: what to rule out where there is no such cause.
    tenders: their numbers in the market.
    more_facts: the next few after `facts`, for a referral.
    firms: those that the signs point at. `winners` are other firms that took the awards.
    buyer: a buyer, or the parent `body` of several. `buyers` are those that held its tenders.
    value: by currency, which is "" where the data states none: what its firms and winners won in
        its tenders, or for a buyer or a market all that was `awarded` in them.
    of_pairs: a flag names its firms, so it stands whatever they won.
    """

    kind: Kind
    who: str
    p_value: float
    level: float
    grounds: tuple[Ground, ...]
    explained_by: Explanations
    otherwise: str
    tenders: np.ndarray
    facts: tuple[Fact, ...]
    firms: tuple[str, ...] = ()
    winners: tuple[str, ...] = ()
    won_by: str = ""
    buyer: str | None = None
    body: str | None = None
    buyers: tuple[str, ...] = ()
    start: date | None = None
    end: date | None = None
    when: str = ""
    value: Mapping[str, float] = field(default_factory=dict)
    awarded: Mapping[str, float] = field(default_factory=dict)
    overcharge: Overcharge | None = None
    of_large_tenders: bool = False
    more_facts: tuple[Fact, ...] = ()
    of_pairs: bool = False

    @property
    def strong(self) -> bool:
        """Neither chance nor any one ordinary cause explains it."""
        return self.p_value <= self.level and not self.explained_by

    @property
    def innocent(self) -> str:
        if self.explained_by:
            return likeliest(self.explained_by)
        several = len({one.kind for one in self.grounds}) > 1
        return self.otherwise + " That alone would not explain all of its signs." * several

    @property
    def weight(self) -> float:
        """Of its evidence. It grows with each kind of sign, and its distance from chance."""
        kinds = {one.kind: one.surprise for one in sorted(self.grounds, key=lambda g: g.surprise)}
        return math.prod(1 + min(surprise, _MOST_SURPRISE) for surprise in kinds.values())

    @property
    def named(self) -> tuple[str, ...]:
        return self.firms + self.winners

    @property
    def key(self) -> str:
        """The same after another batch, as long as the lead is about the same parties."""
        firms = "" if self.kind == "market" else " | ".join(sorted(self.firms))
        return f"{self.kind}: {self.buyer or firms or self.who}"

    @property
    def grade(self) -> str:
        return "strong" if self.strong else "worth_a_look"

    @property
    def standing(self) -> str:
        return "Strong lead" if self.strong else "Worth a look"

    @property
    def tone(self) -> wording.Tone:
        return "alert" if self.strong else "caution"

    @property
    def extent(self) -> str:
        """How many tenders, when, and for how much."""
        told = f"{wording.count(len(self.tenders), 'tender')} {self.when}".strip()
        if not self.awarded:
            return f"{told}."
        told += f", awarded for {wording.sums(self.awarded)}."
        if self.value == self.awarded:
            return told
        return f"{told} The named firms won {wording.sums(self.value) or 'none'} of that."

    @property
    def stakes(self) -> str:
        return " ".join(filter(None, [self.extent, self.won_by, self.cost]))

    @property
    def cost(self) -> str:
        """Empty without a fair comparison, or where that shows no clear difference."""
        if self.overcharge is None or self.overcharge.low <= 0:
            return ""
        estimate, low, high = self.overcharge.amounts
        share = wording.percent(self.overcharge.share, 0)
        of_price = f", or {share} of the price" if self.overcharge.compared_value else ""
        return f"Indicative overcharge: {estimate} ({low} to {high}){of_price}."

    def summary(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "grade": self.grade,
            "who": self.who,
            "firms": list(self.named),
            "winners": list(self.winners),
            "buyer": self.buyer,
            "buyers": list(self.buyers),
            "start": self.start and self.start.isoformat(),
            "end": self.end and self.end.isoformat(),
            "tenders": len(self.tenders),
            "value": dict(self.value),
            "awarded": dict(self.awarded),
            "overcharge": self.overcharge and self.overcharge.summary(),
            "signs": [fact.text for fact in self.facts],
            "innocent_explanation": self.innocent,
            "explained_by": list(self.explained_by),
            "weight": round(self.weight, 1),
        }


def surprise_of(p_value: float) -> float:
    return -math.log(min(max(p_value, 1e-300), 1))


def shares_most(firms: Sequence[str], others: Sequence[str]) -> bool:
    return 2 * len(set(firms) & set(others)) > max(len(firms), len(others))


def counterpart(key: str, firms: Sequence[str], leads: Sequence[Lead]) -> Lead | None:
    """The same lead in another list. A group stays itself while most of its firms do."""
    same = (lead for lead in leads if lead.key == key)
    groups = (lead for lead in leads if lead.kind == "group" and key.startswith("group"))
    return next(same, None) or next((one for one in groups if shares_most(firms, one.firms)), None)
