"""What the search for groups takes and gives."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from bidscreen import wording
from bidscreen.errors import InputError


@dataclass(frozen=True)
class GroupSettings:
    """
    level: the highest chance that an honest market yields any significant group.
    minutes: bids this close in time count as sent together.
    largest: the most members of a group.
    most_tested: how many groups are tested at most, those that meet most surprisingly first.
    others_listed: how many groups are listed beside the significant ones.
    """

    level: float = 0.05
    minutes: float = 10
    largest: int = 12
    most_tested: int = 8_000
    others_listed: int = 20
    seed: int = 0

    def __post_init__(self) -> None:
        if not (0 < self.level < 1 and 2 <= self.largest <= 30):
            raise InputError("The level must be between 0 and 1, and a group's size from 2 to 30.")
        if not (0 < self.minutes <= 120 and self.most_tested > 0):
            raise InputError("The minutes must be from 1 to 120, and some groups must be tested.")


@dataclass(frozen=True, eq=False)
class Group:
    """
    p_value: of its conduct, allowing for every group that was tested.
    tenders: the numbers of those in which at least `quorum` members bid against each other.
    signs: in a few words each, the kinds of conduct that stand out taken alone.
    firms: a row per member: `firm`, `tenders` and `wins` in all, `met` and `met_wins` in the group.
    pairs: a row per pair that met often: `firm_a`, `firm_b`, `occasions`, `expected`.
    """

    members: tuple[str, ...]
    significant: bool
    p_value: float
    quorum: int
    tenders: np.ndarray
    signs: tuple[str, ...]
    evidence: tuple[str, ...]
    firms: pd.DataFrame
    pairs: pd.DataFrame

    @property
    def headline(self) -> str:
        firms = wording.listing(self.members)
        if self.significant:
            return f"{firms} bid in a way that chance does not explain."
        return f"{firms} meet repeatedly, but their conduct does not stand out from chance."


@dataclass(frozen=True, eq=False)
class GroupResult:
    """`groups` are strongest first. `reason` says why nothing could be tested, if so."""

    groups: tuple[Group, ...] = ()
    groups_tested: int = 0
    has_times: bool = False
    reason: str = ""

    @property
    def significant(self) -> tuple[Group, ...]:
        return tuple(group for group in self.groups if group.significant)

    @property
    def verdict(self) -> Literal["evidence", "no_evidence", "untestable"]:
        if self.reason:
            return "untestable"
        return "evidence" if self.significant else "no_evidence"

    @property
    def headline(self) -> str:
        if self.reason:
            return f"Groups of firms could not be tested, because {self.reason}."
        return standing_out(len(self.significant)) + "."

    @property
    def detail(self) -> str:
        if self.reason:
            return "The test needs named bidders who meet each other in several tenders."
        conduct = "prices, wins and submission times" if self.has_times else "prices and wins"
        tested = f"Tested: the {conduct} of {wording.count(self.groups_tested, 'group')} of firms."
        if not self.significant:
            return f"{tested} A ring that seldom meets, or that prices like rivals, would not show."
        first = self.groups[0]
        return (
            f"The strongest is {wording.listing(first.members)}, in "
            f"{wording.count(len(first.tenders), 'tender')}. {tested} "
            "This is a reason to look, not a finding of guilt."
        )

    def table(self) -> pd.DataFrame:
        """A row per group, numbered from 1."""
        columns = ["group", "members", "firms", "significant", "p_value", "tenders", "signs"]
        rows = [
            (number, " | ".join(one.members), len(one.members), one.significant, one.p_value,
             len(one.tenders), ", ".join(one.signs), " ".join(one.evidence))
            for number, one in enumerate(self.groups, 1)
        ]  # fmt: skip
        return pd.DataFrame(rows, columns=[*columns, "evidence"])


def standing_out(groups: int) -> str:
    if not groups:
        return "No group of firms stands out from chance"
    return f"{wording.count(groups, 'group')} of firms stand{'s' * (groups == 1)} out from chance"
