"""Who belongs to a group whose conduct is striking.

A test of the whole group still fires with an honest neighbour in it, or with a member missing.
So each firm is weighed on its own bids: do they go with the others' as those go with each other?
"""

import numpy as np

from bidscreen.analyses.firms.conduct import Conduct, ConductTest
from bidscreen.analyses.firms.pairs import FEWEST_MEETINGS
from bidscreen.analyses.firms.participation import MOST_COLUMNS, Meetings
from bidscreen.analyses.firms.search import CoBidders
from bidscreen.analyses.indexing import row_means

# In log odds. Honest neighbours are often there too, so presence alone cannot get a firm named.
_ATTENDANCE, _FOR_ATTENDANCE = (0.25, 1.0), (-1.5, 3.5)
_TO_JOIN, _TO_STAY = 4.0, 1.0
_MOST_JOINERS = 5
_ROUNDS = 3


def settle(
    members: tuple[int, ...], test: ConductTest, co_bidders: CoBidders, largest: int, least: float
) -> tuple[int, ...]:
    """Drop or add one firm at a time, until no change is called for.

    No firm is added that would leave the group's conduct less surprising than `least`.
    """
    seen = set()
    while members not in seen:
        seen.add(members)
        rests = {firm: tuple(one for one in members if one != firm) for firm in members}
        staying = {
            firm: _odds(firm, rest, co_bidders.ties(rest), test, co_bidders)
            for firm, rest in rests.items()
            if len(rest) >= 2
        }
        if min(staying.values(), default=0) < 0:
            members = rests[min(staying, key=staying.__getitem__)]
            continue
        ties = co_bidders.ties(members) if len(members) < largest else {}
        closest = sorted(ties, key=ties.__getitem__, reverse=True)[:_MOST_JOINERS]
        joining = {firm: _odds(firm, members, ties, test, co_bidders) for firm in closest}
        if max(joining.values(), default=0) > _TO_JOIN:
            larger = tuple(sorted([*members, max(joining, key=joining.__getitem__)]))
            members = larger if test.conduct(larger).surprise >= least else members
    return members


def settle_loose(members: tuple[int, ...], conduct: Conduct, test: ConductTest) -> tuple[int, ...]:
    """For a community: every firm in its telling tenders is weighed at once, a few times over."""
    participation = test.participation
    for _ in range(_ROUNDS):
        meetings = conduct.scope.select(participation.meetings(members), participation)
        if len(meetings := participation.separate(meetings)) < FEWEST_MEETINGS:
            break
        entrants = participation.in_tenders(meetings.tenders)
        firms, firm = np.unique(participation.firm[entrants], return_inverse=True)
        row = np.repeat(
            np.arange(len(meetings)), np.diff(participation.tender_start)[meetings.tenders]
        )
        others = meetings.entrant[row, :MOST_COLUMNS]
        beside = Meetings(meetings.tenders[row], np.where(others == entrants[:, None], -1, others))
        by_sign = [test.signs[name].agreement(entrants, beside) for name in conduct.unusual]
        if not (agreements := [scores for scores in by_sign if scores is not None]):
            break
        odds, was_member = np.zeros(len(firms)), np.isin(firms, members)
        for scores in agreements:
            expected = np.fmax(row_means(scores[None, was_member[firm]])[0], 0)
            odds += np.bincount(firm, np.nan_to_num(expected * scores - expected**2 / 2))
        needed = np.where(was_member, _TO_STAY, _TO_JOIN)
        members = tuple(firms[(odds >= needed) & (np.bincount(firm) >= FEWEST_MEETINGS)].tolist())
    return members


def _odds(
    firm: int,
    rest: tuple[int, ...],
    ties: dict[int, float],
    test: ConductTest,
    co_bidders: CoBidders,
) -> float:
    """The log odds that `firm` acts with `rest`, and not on its own."""
    participation = test.participation
    everywhere = participation.meetings((firm, *rest))
    own = everywhere.with_at_least(3)
    own = participation.separate(own.take(own.present[:, 0]))
    theirs = participation.separate(participation.meetings(rest))
    if not len(own) or not len(theirs):
        return -co_bidders.choice
    attendance = len(own) / len(theirs)
    if len(fuller := theirs.with_at_least(3)) >= FEWEST_MEETINGS:
        theirs, attendance = fuller, max(attendance, len(own.with_at_least(4)) / len(fuller))
    most = float(np.interp(attendance, _ATTENDANCE, _FOR_ATTENDANCE))
    presence = (
        min(max(ties[firm], _FOR_ATTENDANCE[0]), most) if firm in ties else -co_bidders.choice
    )
    by_sign = (
        sign.membership_odds(own, theirs, everywhere.tenders) for sign in test.signs.values()
    )
    return presence + sum(by_sign)
