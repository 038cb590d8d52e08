"""One lead: who, when, how much money, and on what facts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

import numpy as np

from bidscreen.analyses.market.result import Overcharge
from bidscreen.text import wording

Kind = Literal["market", "group", "buyer", "firm"]
MOST_FACTS = 3
# Few bids, close prices and haste all come with some kinds of work. These kinds of sign do not.
CONDUCT = frozenset({"award", "timing"})


@dataclass(frozen=True)
class Fact:
    """A sentence, and the page on which it can be checked."""

    text: str
    page: str
    query: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Lead:
    """strong: an honest market yields any such lead at most one time in twenty.
    strength: the order among leads of one kind and grade, roughly minus the log of a p-value.
    tenders: their numbers in the market.
    value: awarded in them, by currency, which is "" where the data states none.
    signs: the kinds of sign that a party shows. Those of one kind tend to come together.
    """

    kind: Kind
    who: str
    strong: bool
    strength: float
    tenders: np.ndarray
    facts: tuple[Fact, ...]
    innocent: str
    firms: tuple[str, ...] = ()
    buyer: str | None = None
    start: date | None = None
    end: date | None = None
    when: str = ""
    value: Mapping[str, float] = field(default_factory=dict)
    overcharge: Overcharge | None = None
    signs: frozenset[str] = frozenset()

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
        return f"{told}, awarded for {wording.sums(self.value)}." if self.value else f"{told}."

    @property
    def cost(self) -> str:
        """Empty without a fair comparison, or where it shows no clear difference."""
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
            "firms": list(self.firms),
            "buyer": self.buyer,
            "start": self.start and self.start.isoformat(),
            "end": self.end and self.end.isoformat(),
            "tenders": len(self.tenders),
            "value": dict(self.value),
            "overcharge": self.overcharge and self.overcharge.summary(),
            "signs": [fact.text for fact in self.facts],
            "innocent_explanation": self.innocent,
        }


def corroborated(signs: frozenset[str]) -> bool:
    return len(signs) > 1 and bool(signs & CONDUCT)


def counterpart(key: str, firms: Sequence[str], leads: Sequence[Lead]) -> Lead | None:
    """The same lead in another list. A group stays itself while most of its firms do."""

    def shares_most(lead: Lead) -> bool:
        both = len(set(firms) & set(lead.firms))
        return lead.kind == "group" and 2 * both > max(len(firms), len(lead.firms))

    same = (lead for lead in leads if lead.key == key)
    alike = filter(shares_most, leads if key.startswith("group") else ())
    return next(same, None) or next(alike, None)
