"""What the search for groups takes and gives."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from bidscreen.analyses.causes import Explanations, likeliest
from bidscreen.analyses.firms.signs import SIGNS
from bidscreen.errors import InputError
from bidscreen.text import wording
from bidscreen.text.exhibits import Tally

CAUTION = "This is a reason to look, not a finding of guilt."
Grade = Literal["significant", "worth_a_look"] | None
GRADES: dict[Grade, str] = {
    "significant": "stands out",
    "worth_a_look": "worth a look",
    None: "within chance",
}
_MOST_NAMED = 5


@dataclass(frozen=True)
class GroupSettings:
    """
    level: the highest chance that an honest market yields any significant group.
    minutes: bids this close in time count as sent together.
    largest: the most members of a group that is grown firm by firm. Communities can be larger.
    most_tested: how many groups are tested, those that meet most surprisingly first.
        By default 600, and more in a larger market, up to 4,000.
    named: test just these firms, with no search and no allowance for one.
    """

    level: float = 0.05
    minutes: float = 10
    largest: int = 12
    most_tested: int | None = None
    seed: int = 0
    named: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        limits = {
            "The level must be above 0 and below 1.": 0 < self.level < 1,
            "The minutes must be above 0 and at most 120.": 0 < self.minutes <= 120,
            "The largest group must have from 2 to 24 firms.": 2 <= self.largest <= 24,
            "At least one group must be tested.": self.most_tested is None or self.most_tested > 0,
            "Name at least two different firms to test.": len(set(self.named)) != 1,
        }
        for message, holds in limits.items():
            if not holds:
                raise InputError(message)


@dataclass(frozen=True, eq=False)
class Group:
    """
    kind: whether the firms bid against each other, or share the market by staying apart.
    p_value: of its conduct, allowing for every group that was tested.
    strength: the order within a grade.
    tenders: the numbers of those that the evidence is about.
    surprises: what is unusual, as keys of `SIGNS`, each with about minus the log of its p-value.
    explained_by: each ordinary cause that would account for all of that alone.
    facts: the up to three sentences that say most. `evidence` has them all, unusual or not.
    firms: a row per member: `firm`, `tenders` and `wins` in all, `met` and `met_wins` in the group.
    pairs: a row per pair that has an expectation: `firm_a`, `firm_b`, `occasions`, `expected`.
    tallies: the sentence on each unusual sign of conduct, with its figure tender by tender.
    ordinary: the labels of the signs that were tested, and are not clearly unusual.
    """

    members: tuple[str, ...]
    kind: Literal["meeting", "sharing"]
    grade: Grade
    p_value: float
    strength: float
    quorum: int
    tenders: np.ndarray
    surprises: dict[str, float]
    facts: tuple[str, ...]
    evidence: tuple[str, ...]
    explained_by: Explanations
    innocent: str
    firms: pd.DataFrame
    pairs: pd.DataFrame
    tallies: dict[str, Tally | None] = field(default_factory=dict)
    ordinary: tuple[str, ...] = ()

    @property
    def signs(self) -> tuple[str, ...]:
        return tuple(SIGNS[name].label for name in self.surprises)

    @property
    def significant(self) -> bool:
        return self.grade == "significant"

    @property
    def tone(self) -> wording.Tone:
        return (
            "alert"
            if self.significant and not self.explained_by
            else "caution"
            if self.grade
            else "plain"
        )

    @property
    def name(self) -> str:
        return some_of(self.members)

    @property
    def headline(self) -> str:
        if self.significant:
            return f"{self.name} bid in a way that chance does not explain."
        if self.grade:
            return f"{self.name} are worth a look ({', '.join(self.signs)})."
        if self.signs:
            return f"{self.name} show signs ({', '.join(self.signs)}), but others show more."
        return f"Nothing in the bids of {self.name} goes beyond chance."


@dataclass(frozen=True, eq=False)
class OddRecord:
    """A firm that all but never wins, or wins too many ties. `tenders` are those that show it."""

    name: str
    tenders: np.ndarray
    surprise: float
    strength: float
    facts: tuple[str, ...]
    explained_by: Explanations

    @property
    def innocent(self) -> str:
        return likeliest(self.explained_by)


@dataclass(frozen=True, eq=False)
class GroupResult:
    """`groups` are strongest first. `reason` says why nothing could be tested, if so.

    pairs_untested: those that met repeatedly, but too unsurprisingly to make the list.
    timing_note: set where bids are sent together all over the market.
    named: whether the one group was named, not searched for.
    """

    groups: tuple[Group, ...] = ()
    groups_tested: int = 0
    pairs_untested: int = 0
    has_times: bool = False
    timing_note: str = ""
    reason: str = ""
    losers: tuple[OddRecord, ...] = ()
    tie_winners: tuple[OddRecord, ...] = ()
    named: bool = False

    @property
    def significant(self) -> tuple[Group, ...]:
        return tuple(group for group in self.groups if group.significant)

    @property
    def worth_a_look(self) -> tuple[Group, ...]:
        return tuple(group for group in self.groups if group.grade == "worth_a_look")

    @property
    def verdict(self) -> Literal["evidence", "no_evidence", "untestable"]:
        if self.reason:
            return "untestable"
        return "evidence" if self.significant else "no_evidence"

    @property
    def headline(self) -> str:
        if self.reason:
            who = self.groups[0].name if self.named else "Groups of firms"
            return f"{who} could not be tested, because {self.reason}."
        return self.groups[0].headline if self.named else standing_out(self.groups) + "."

    @property
    def detail(self) -> str:
        if self.reason:
            return "The test needs named bidders who meet each other in several tenders."
        if self.named:
            return (
                "No allowance is made for a search, so the result holds only if these firms were "
                "picked for a reason outside this data, such as a tip."
            )
        conduct = "prices, wins and submission times" if self.has_times else "prices and wins"
        tested = f"Tested: the {conduct} of {wording.count(self.groups_tested, 'group')} of firms."
        if not (self.significant or self.worth_a_look):
            return (
                f"{tested} A ring would not show if it seldom meets, prices like honest rivals, "
                "or takes in the whole market."
            )
        return f"{strongest(self.groups[0])} {tested} {CAUTION}"

    def among(self, selected: np.ndarray) -> dict[int, Group]:
        """By their numbers, the groups that have a selected tender."""
        numbered = enumerate(self.groups, 1)
        return {number: group for number, group in numbered if selected[group.tenders].any()}

    def losers_among(self, selected: np.ndarray) -> list[OddRecord]:
        return [firm for firm in self.losers if selected[firm.tenders].any()]

    def summary(self) -> dict[str, object]:
        def told(one: Group | OddRecord, *names: str) -> dict[str, object]:
            names = (*names, "strength", "facts", "innocent")
            return {name: getattr(one, name) for name in names} | {"tenders": len(one.tenders)}

        of_group = ("members", "significant", "grade", "kind", "p_value", "signs", "evidence")
        names = ("verdict", "headline", "detail", "timing_note", "groups_tested", "pairs_untested")
        return {name: getattr(self, name) for name in names} | {
            "groups": [told(group, *of_group) for group in self.groups],
            "steady_losers": [told(firm, "name") for firm in self.losers],
            "tie_winners": [told(firm, "name") for firm in self.tie_winners],
        }

    def table(self) -> pd.DataFrame:
        """A row per group, numbered from 1."""
        columns = ["group", "members", "firms", "significant", "p_value", "tenders", "signs"]
        rows = [
            (number, " | ".join(one.members), len(one.members), one.significant, one.p_value,
             len(one.tenders), ", ".join(one.signs), " ".join(one.evidence), one.grade or "")
            for number, one in enumerate(self.groups, 1)
        ]  # fmt: skip
        return pd.DataFrame(rows, columns=[*columns, "evidence", "grade"])


def some_of(names: Sequence[str]) -> str:
    """Firms that go by a number are called firms, or they would read as figures."""
    called = ("Firms " if names[1:] else "Firm ") * "".join(names).isdigit()
    if len(names) <= _MOST_NAMED:
        return called + wording.listing(names)
    return f"{called}{', '.join(names[:3])} and {len(names) - 3:,} other firms"


def strongest(group: Group) -> str:
    did = "met" if group.kind == "meeting" else "stayed apart"
    tenders = wording.count(len(group.tenders), "tender")
    return f"The strongest is {group.name}, who {did} in {tenders}."


def standing_out(groups: Iterable[Group], where: str = "") -> str:
    grades = [group.grade for group in groups]
    found, looks = grades.count("significant"), grades.count("worth_a_look")
    opening = f"No group of firms stands out from chance{where}"
    if found:
        verb = "stands" if found == 1 else "stand"
        opening = f"{wording.count(found, 'group')} of firms {verb} out from chance{where}"
    if not looks:
        return opening
    more = f"and {looks:,} more" if found else f"but {looks:,}"
    return f"{opening}, {more} {'is' if looks == 1 else 'are'} worth a look"
