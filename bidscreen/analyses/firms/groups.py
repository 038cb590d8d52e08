"""Groups that stand out from chance: chosen by who bids with whom, judged by their conduct."""

from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from bidscreen import parallel
from bidscreen.analyses.firms import communities, describing, links, search, selection, sharing
from bidscreen.analyses.firms.conduct import ConductTest, conduct_test
from bidscreen.analyses.firms.pairs import (
    FEWEST_MEETINGS,
    Encounters,
    FirmPairs,
    encounters_of,
    frequent_pairs,
)
from bidscreen.analyses.firms.participation import Participation, participation_of
from bidscreen.analyses.firms.records import steady_losers, tie_winners
from bidscreen.analyses.firms.result import Group, GroupResult, GroupSettings
from bidscreen.analyses.firms.search import Candidate, CoBidders
from bidscreen.analyses.firms.sharing import find_sharing
from bidscreen.analyses.firms.signs import SIGNS, SentTogether
from bidscreen.analyses.firms.signs.surprises import AT_1_PERCENT
from bidscreen.bids.market import Market
from bidscreen.errors import InputError
from bidscreen.progress import Progress, part, silent
from bidscreen.text import wording

# Small markets have few groups worth testing, and should not wait for the rest.
_FEWEST_TESTED, _MOST_TESTED = 600, 4_000
_TENDERS_PER_TEST = 25
# Of the level, the shares that go to communities, and to linked firms if there are any.
_FOR_COMMUNITIES, _FOR_LINKED = 0.2, 0.2
# Beside the significant groups, one in so many of those tested is listed.
_TESTED_PER_LISTED = 30
# So many more are described, since the full strength and the grade can still lift them.
_BEYOND_THE_LIST = 60
# The list of groups that are worth a look stays short, most so for what niches cause.
_MOST_LOOKS, _MOST_ALIKE = 20, 3
_LISTING = "Give the name as it stands in the table of firms."


def find_groups(
    market: Market, settings: GroupSettings = GroupSettings(), progress: Progress = silent
) -> GroupResult:
    progress(0, "Counting which firms meet")
    participation = participation_of(market, everyone=True)
    members = known_firms(settings.named, participation)
    if not len(participation.firm):
        return GroupResult(reason="no bid names its bidder")
    encounters, pairs, test = survey(market, participation, settings)
    if members:
        return _test_named(members, market, test, pairs, settings.level)
    co_bidders = CoBidders(participation, pairs)
    by_size = min(_FEWEST_TESTED + len(market.tenders) // _TENDERS_PER_TEST, _MOST_TESTED)
    most = settings.most_tested or by_size
    # Large sparse products leave the interpreter free for the search.
    with parallel.in_thread(find_sharing, market, test) as sharing:
        small = search.candidates(co_bidders, settings.largest, most, part(progress, 0.3, 0.4))
        large = communities.candidates(encounters, participation, settings.seed)
        linked = _linked(test, pairs, settings.largest)[:most]
        share = 1 - _FOR_COMMUNITIES - _FOR_LINKED * bool(linked)
        tested = selection.judge(small, test, share, part(progress, 0.65, 0.85))
        tested += selection.judge(linked, test, _FOR_LINKED, silent)
        # Firms that are on both lists keep the better place.
        best = {one.members: one for one in sorted(tested, key=lambda one: -one.factor)}
        tested = [one for one in tested if best[one.members] is one]
        tested += selection.judge(large, test, _FOR_COMMUNITIES, part(progress, 0.85, 0.9))
    listed = max(len(small), _FEWEST_TESTED) // _TESTED_PER_LISTED
    distinct = selection.without_overlaps(tested, test, co_bidders, settings)
    loose = [
        one.candidate.members
        for one in distinct
        if one.candidate.loose and one.p_value > settings.level
    ]
    fragile = communities.fragile(loose, encounters, participation, settings.seed)
    distinct = [one for one in distinct if one.candidate.members not in fragile]
    groups = [
        describing.describe(one, test, pairs, settings.level)
        for one in _leading(distinct, settings.level, listed)
    ]
    groups = _shortlisted(groups + sharing.result(), listed)
    reason = "" if any(group.grade for group in groups) else _why_untested(len(tested), test)
    return GroupResult(
        groups=() if reason else tuple(groups),
        groups_tested=len(tested),
        pairs_untested=len(pairs.met) - sum(len(group.members) == 2 for group in small),
        has_times=bool(test.sign(SentTogether).rates),
        timing_note=test.sign(SentTogether).market_note(),
        reason=reason,
        losers=steady_losers(participation),
        tie_winners=tie_winners(participation),
    )


def survey(
    market: Market, participation: Participation, settings: GroupSettings
) -> tuple[Encounters, FirmPairs, ConductTest]:
    """Who meets whom, and what conduct is usual. The two are worked out side by side."""
    with parallel.in_thread(conduct_test, market, participation, settings) as test:
        encounters = encounters_of(participation)
        pairs = frequent_pairs(participation, market.tenders, encounters)
    return encounters, pairs, test.result()


def _linked(test: ConductTest, pairs: FirmPairs, largest: int) -> list[Candidate]:
    """Links say nothing of prices or times either, so they may choose whose conduct is tested."""
    rows, numbers_of = test.links.rows, test.participation.numbers_of
    return [
        _candidate(tuple(sorted(numbers_of(firms).tolist())), pairs, pairs.choice)
        for firms, tenders in links.circles(rows).items()
        if tenders >= FEWEST_MEETINGS and len(firms) <= largest
    ]


def _candidate(members: tuple[int, ...], pairs: FirmPairs, choice: float = 0) -> Candidate:
    """As in the search, each member but one brings its tie to the others."""
    ties = np.sort(pairs.surprise[pairs.among(members)])[::-1][: len(members) - 1]
    return Candidate(members, tuple((ties - choice).tolist()))


def _why_untested(candidates: int, test: ConductTest) -> str:
    if not candidates:
        return f"no two firms met on {FEWEST_MEETINGS} separate occasions"
    if not test.norms.spread.values:
        return "too few tenders have rival prices to tell what is usual"
    return ""


def _leading(chosen: list[selection.Tested], level: float, listed: int) -> list[selection.Tested]:
    """Those that could make the list. Describing every group would take long."""

    def strength(one: selection.Tested) -> tuple[bool, float]:
        attendance = describing.attendance_strength(one.candidate.cohesion)
        return one.p_value <= level, one.conduct.notability + attendance

    passing = sum(one.p_value <= level for one in chosen)
    return sorted(chosen, key=strength, reverse=True)[: passing + listed + _BEYOND_THE_LIST]


def _shortlisted(groups: list[Group], listed: int) -> list[Group]:
    """Significant groups, then a short list of those worth a look, then the closest others."""
    graded, shown = [], list[frozenset[str]]()
    for group in sorted(groups, key=lambda group: -group.strength):
        if group.grade == "worth_a_look":
            signs = frozenset(group.surprises)
            of_a_niche = group.kind == "meeting" and all("niche" in SIGNS[n].causes for n in signs)
            if len(shown) >= _MOST_LOOKS or (of_a_niche and shown.count(signs) >= _MOST_ALIKE):
                group = replace(group, grade=None)
            else:
                shown.append(signs)
        graded.append(group)
    graded.sort(key=lambda group: (not group.significant, not group.grade))
    return graded[: sum(group.significant for group in graded) + listed]


def known_firms(names: tuple[str, ...], participation: Participation) -> tuple[int, ...]:
    for name in names:
        if name not in participation.names:
            known = participation.names
            alike = known[known.str.contains(name, case=False, regex=False)].tolist()[:3]
            quoted = [f"“{one}”" for one in alike or get_close_matches(name, known.tolist())]
            hint = f"Did you mean {wording.listing(quoted, 'or')}?" if quoted else _LISTING
            raise InputError(f"There is no firm “{name}” in this data.", hint)
    return tuple(np.sort(participation.numbers_of(names)).tolist())


def _test_named(
    members: tuple[int, ...], market: Market, test: ConductTest, pairs: FirmPairs, level: float
) -> GroupResult:
    judged = selection.judge([_candidate(members, pairs)], test, 1, silent)
    (tested,) = selection.graded(judged, test, level)
    group = describing.describe(tested, test, pairs, level, named=True)
    result = GroupResult((group,), 1, has_times=bool(test.sign(SentTogether).rates), named=True)
    table = sharing.avoidance(market, test.participation, np.array(members))
    odds = table.ties[np.triu_indices(len(members), 1)].sum()
    if not group.grade and odds >= AT_1_PERCENT:
        apart = sharing.describe(list(range(len(members))), odds, table, market, test)
        return replace(result, groups=(apart,))
    if tested.conduct.measured or group.grade:
        return result
    if len(test.participation.separate(test.participation.meetings(members))) < FEWEST_MEETINGS:
        return replace(
            result, reason=f"they met on fewer than {FEWEST_MEETINGS} separate occasions"
        )
    return replace(result, reason="too few of their bids have a price or time to compare")
