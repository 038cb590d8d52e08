"""The same tests on firms that the user names, with no allowance for a search."""

from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from bidscreen.analyses.firms import evidence, selection, sharing
from bidscreen.analyses.firms.conduct import ConductTest
from bidscreen.analyses.firms.pairs import FEWEST_MEETINGS, FirmPairs
from bidscreen.analyses.firms.participation import Participation
from bidscreen.analyses.firms.result import GroupResult
from bidscreen.analyses.firms.search import Candidate
from bidscreen.analyses.firms.signs import SentTogether
from bidscreen.analyses.firms.signs.surprises import AT_1_PERCENT
from bidscreen.bids.market import Market
from bidscreen.errors import InputError
from bidscreen.progress import silent
from bidscreen.text import wording

_LISTING = "Give the name as it stands in the table of firms."


def known_firms(names: tuple[str, ...], participation: Participation) -> tuple[int, ...]:
    for name in names:
        if name not in participation.names:
            known = participation.names
            alike = known[known.str.contains(name, case=False, regex=False)].tolist()[:3]
            quoted = [f"“{one}”" for one in alike or get_close_matches(name, known.tolist())]
            hint = f"Did you mean {wording.listing(quoted, 'or')}?" if quoted else _LISTING
            raise InputError(f"There is no firm “{name}” in this data.", hint)
    return tuple(np.sort(participation.numbers_of(names)).tolist())


def assess(
    members: tuple[int, ...], market: Market, test: ConductTest, pairs: FirmPairs, level: float
) -> GroupResult:
    # As in the search, each member but one brings its tie to the others.
    ties = np.sort(pairs.surprise[pairs.among(members)])[::-1][: len(members) - 1]
    judged = selection.judge([Candidate(members, tuple(ties.tolist()))], test, 1, silent)
    (tested,) = selection.corroborated(judged, level)
    group = evidence.describe(tested, test.participation, pairs, level)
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
