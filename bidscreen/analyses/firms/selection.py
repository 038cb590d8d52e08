"""From the candidates to distinct groups: test each, allow for the search, settle the members."""

from dataclasses import dataclass, field, replace

import numpy as np

from bidscreen.analyses.causes import Explanations, in_common
from bidscreen.analyses.firms import membership
from bidscreen.analyses.firms.conduct import LARGE, Conduct, ConductTest
from bidscreen.analyses.firms.result import GroupSettings
from bidscreen.analyses.firms.search import Candidate, CoBidders
from bidscreen.progress import Progress

# Conduct this surprising is a pattern that single firms can be held against.
_STRIKING = -np.log(0.02)
_NOTABLE = -np.log(0.1)
# By how much one more member may weaken a group that does not pass.
_WEAKENING = 2.0
_MOST_SETTLED = 400
# A cause does not account for everything if the signs that it leaves pass at this level.
_SECOND_SIGN = 0.02


@dataclass(frozen=True)
class Tested:
    """`place` and Bonferroni's `factor` are the candidate's. `members` may come to differ.

    explained_by: each ordinary cause that would account for all of its signs alone.
    """

    members: tuple[int, ...]
    candidate: Candidate
    conduct: Conduct
    place: int
    factor: float
    p_value: float
    explained_by: Explanations = field(default_factory=dict)

    @property
    def signs(self) -> list[str]:
        """None, unless chance would give fewer than one such group this far up the list."""
        notable = self.conduct.notability >= max(np.log(self.place), _NOTABLE)
        return self.conduct.unusual if notable else []


def judge(
    listed: list[Candidate], test: ConductTest, share: float, progress: Progress
) -> list[Tested]:
    """Bonferroni's rule. The list has a `share` of the level, which falls as 1 / place on it."""
    places = np.arange(1, len(listed) + 1)
    factors = places * (1 / places).sum() / share
    by_size, conducts = sorted((one.members for one in listed), key=len), {}
    for members, conduct in zip(by_size, test.conducts(by_size), strict=True):
        conducts[members] = conduct
        progress(len(conducts) / len(listed), "Testing the groups' conduct")
    tested = []
    for place, candidate, factor in zip(places.tolist(), listed, factors, strict=True):
        conduct = conducts[candidate.members]
        if candidate.loose:
            # A community is much the same as a buyer's suppliers, and not to blame for its ways.
            conduct = conduct.beyond_its_buyers()
        p_value = _adjusted(conduct.surprise, factor)
        tested.append(Tested(candidate.members, candidate, conduct, place, factor, p_value))
    return tested


def without_overlaps(
    tested: list[Tested], test: ConductTest, co_bidders: CoBidders, settings: GroupSettings
) -> list[Tested]:
    """Of groups that overlap, keep the one that best fits the evidence, with its final p-value."""
    tested = [one for one in tested if one.conduct.measured or one.candidate.cohesion > 0]
    small = _small_without_overlaps(
        [one for one in tested if not one.candidate.loose], test, co_bidders, settings
    )
    large: list[Tested] = []
    loose = [one for one in tested if one.candidate.loose and one.signs]
    for one in sorted(loose, key=lambda one: -one.conduct.surprise - one.conduct.notability):
        if any(_mostly_in(one, other) or _mostly_in(other, one) for other in large):
            continue
        if one.conduct.surprise >= _STRIKING:
            one = _with_members(one, membership.settle_loose(one.members, one.conduct, test), test)
        inside = [other for other in small if _mostly_in(other, one)]
        if len(one.members) >= LARGE and one.signs and _outgrows(one, inside, test, settings):
            large.append(one)
            parts = {other.members for other in inside if _alike(other, one)}
            small = [other for other in small if other.members not in parts]
    return graded(large + small, test, settings.level)


def graded(groups: list[Tested], test: ConductTest, level: float) -> list[Tested]:
    """A group passes only if the signs that no common cause explains do so on their own.

    They need allow only for the groups that came this far, not for the whole search again.
    """
    groups = [_with_ruled_out(one, test) if one.signs else one for one in groups]
    passing = max(sum(one.p_value <= level for one in groups), 1)

    def explained_by(conduct: Conduct) -> Explanations:
        each = [conduct.open_causes(name) for name in conduct.unusual]
        # One that would explain the faint signs too is the likeliest.
        first = {**in_common(each), **each[0]}
        return {
            cause: how
            for cause, how in first.items()
            if _adjusted(conduct.beyond(cause), passing) > _SECOND_SIGN
        }

    return [
        replace(
            one,
            p_value=max(one.p_value, _adjusted(one.conduct.corroboration, passing)),
            explained_by=explained_by(one.conduct) if one.signs else {},
        )
        for one in groups
    ]


def _with_ruled_out(one: Tested, test: ConductTest) -> Tested:
    conduct = test.with_ruled_out(one.members, one.conduct)
    p_value = one.p_value
    if conduct.surprise > one.conduct.surprise:
        p_value = _adjusted(conduct.surprise, one.factor)
    return replace(one, conduct=conduct, p_value=p_value)


def _small_without_overlaps(
    tested: list[Tested], test: ConductTest, co_bidders: CoBidders, settings: GroupSettings
) -> list[Tested]:
    kept: list[Tested] = []
    places: dict[int, list[int]] = {}

    def is_new(members: tuple[int, ...]) -> bool:
        shared = [place for firm in members for place in places.get(firm, ())]
        return len(shared) == len(set(shared))

    def fit(one: Tested) -> tuple[bool, float]:
        conduct = one.conduct.surprise + one.conduct.notability / 4
        return one.p_value <= settings.level, conduct + one.candidate.completeness

    for one in sorted(tested, key=fit, reverse=True):
        worth_it = one.p_value <= settings.level or len(kept) < _MOST_SETTLED
        if worth_it and one.conduct.surprise >= _STRIKING and is_new(one.members):
            one = _settled(one, test, co_bidders, settings)
        if is_new(one.members):
            kept.append(one)
            for firm in one.members:
                places.setdefault(firm, []).append(len(kept))
    return kept


def _settled(
    one: Tested, test: ConductTest, co_bidders: CoBidders, settings: GroupSettings
) -> Tested:
    needed = np.log(one.factor / settings.level)
    least = needed if one.p_value <= settings.level else one.conduct.surprise - _WEAKENING
    members = membership.settle(one.members, test, co_bidders, settings.largest, least)
    return _with_members(one, members, test)


def _with_members(one: Tested, members: tuple[int, ...], test: ConductTest) -> Tested:
    """The firms that are finally named must pass the test that the candidate passed."""
    conduct = test.conduct(members) if len(members) > 1 else Conduct()
    conduct = conduct.beyond_its_buyers() if one.candidate.loose else conduct
    p_value = max(one.p_value, _adjusted(conduct.surprise, one.factor))
    return replace(one, members=members, conduct=conduct, p_value=p_value)


def _mostly_in(one: Tested, other: Tested) -> bool:
    return 2 * len(set(one.members) & set(other.members)) > len(one.members)


def _alike(small: Tested, large: Tested) -> bool:
    """A small group with a sign of its own is a lead of its own, also within a community."""
    return not set(large.signs).isdisjoint(small.conduct.ranked[:1])


def _outgrows(
    large: Tested, inside: list[Tested], test: ConductTest, settings: GroupSettings
) -> bool:
    """A community must not owe its conduct to a small ring in its midst, nor hide a proven one."""
    rings = [one for one in inside if one.signs]
    proven = [one for one in rings if _passes(one, settings.level)]
    if proven and not _passes(large, settings.level):
        return False
    # It cannot owe its main sign to a ring that lacks it.
    if not (rings := proven or [one for one in rings if large.signs[0] in one.signs]):
        return True
    ring = max(rings, key=lambda one: one.conduct.surprise)
    others = sorted(set(large.members) - set(ring.members))
    if len(ring.members) == settings.largest:
        return True
    return len(others) > 1 and test.conduct(others).beyond_its_buyers().notability >= _NOTABLE


def _passes(one: Tested, level: float) -> bool:
    return max(one.p_value, _adjusted(one.conduct.corroboration, 1)) <= level


def _adjusted(surprise: float, factor: float) -> float:
    return float(min(np.exp(-surprise) * factor, 1))
