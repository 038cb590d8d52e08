"""A tested group of firms that meet, with its signs, strength, grade and evidence."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from bidscreen.analyses.causes import likeliest
from bidscreen.analyses.firms.conduct import Scope
from bidscreen.analyses.firms.pairs import FirmPairs
from bidscreen.analyses.firms.participation import Meetings, Participation
from bidscreen.analyses.firms.result import Grade, Group, some_of
from bidscreen.analyses.firms.selection import Tested
from bidscreen.analyses.firms.signs import CONDUCT_SIGNS, SIGNS
from bidscreen.text import wording

_UNTIMED = "Timing could not be tested: too few of their bids have a usable time."
_FEWEST_LOSSES = 5
_MOST_WINNERS = 6
# In log odds, beyond the allowance for a search.
_FREQUENT = 15
# Of the tenders that any member entered, the share that members had to themselves.
_EXCLUSIVE = 0.5


def attendance_strength(cohesion: float) -> float:
    """Who bids with whom counts with diminishing returns, since specialists meet honestly."""
    return float(3 * np.log1p(max(cohesion, 0)))


def describe(tested: Tested, participation: Participation, pairs: FirmPairs, level: float) -> Group:
    members, conduct, cohesion = tested.members, tested.conduct, tested.candidate.cohesion
    everywhere = participation.meetings(members)
    meetings = conduct.scope.select(everywhere, participation)
    firms = firm_table(members, meetings.tenders, participation)
    links = _pair_table(members, pairs, participation)
    exclusive, to_themselves = _to_themselves(members, everywhere, participation)
    signs = tested.signs
    facts = [CONDUCT_SIGNS[name].fact(conduct.measured[name]) for name in signs[:2]]
    if not tested.candidate.loose and cohesion >= _FREQUENT:
        signs.append("exclusive" if exclusive >= _EXCLUSIVE else "frequent")
    met = _met(meetings, len(members), conduct.scope, participation)
    often, wins = _against_expected(links, len(members)), list(_wins(firms, len(meetings)))
    facts += [*(to_themselves if "exclusive" in signs else often), met, wins[0]]
    tests = [
        CONDUCT_SIGNS[one].evidence(conduct.measured[one], one in signs) for one in conduct.ranked
    ]
    untimed = [] if "sent_together" in conduct.measured else [_UNTIMED]
    grade: Grade = "significant" if tested.p_value <= level else "worth_a_look" if signs else None
    return Group(
        members=tuple(firms["firm"]),
        kind="meeting",
        grade=grade,
        p_value=tested.p_value,
        strength=conduct.notability + attendance_strength(cohesion) * (1 + exclusive / 2),
        quorum=conduct.scope.quorum,
        tenders=meetings.tenders,
        sign_names=tuple(signs),
        facts=tuple(facts[:3]),
        evidence=(" ".join([met, *often]), *tests, *to_themselves, *wins, *untimed),
        innocent=likeliest(SIGNS[signs[0] if signs else "frequent"].causes),
        firms=firms,
        pairs=links,
    )


def _to_themselves(
    members: tuple[int, ...], meetings: Meetings, participation: Participation
) -> tuple[float, list[str]]:
    """The share of their tenders that had no other bidder, and a sentence if there are any."""
    alone = int((meetings.sizes == participation.bidders[meetings.tenders]).sum())
    if not alone:
        return 0, []
    entered = len(participation.entered_by(members))
    tenders = f"{alone:,} of the {wording.count(entered, 'tender')}"
    return alone / entered, [
        f"They met with no other bidder in {tenders} that any of them entered."
    ]


def firm_table(
    members: tuple[int, ...], tenders: np.ndarray, participation: Participation
) -> pd.DataFrame:
    entrants = participation.of_firms(members)
    member = np.searchsorted(members, participation.firm[entrants])
    won, met = (
        participation.won[entrants],
        np.isin(participation.tender[entrants], tenders, kind="table"),
    )
    counted = {"tenders": slice(None), "wins": won, "met": met, "met_wins": met & won}
    counts = {
        name: np.bincount(member[rows], minlength=len(members)) for name, rows in counted.items()
    }
    return pd.DataFrame({"firm": participation.names[list(members)], **counts})


def _pair_table(
    members: tuple[int, ...], pairs: FirmPairs, participation: Participation
) -> pd.DataFrame:
    rows = pairs.among(members)
    return pd.DataFrame(
        {
            "firm_a": participation.names[pairs.first[rows]],
            "firm_b": participation.names[pairs.second[rows]],
            "occasions": pairs.met[rows],
            "expected": pairs.expected[rows],
        }
    )


def _met(meetings: Meetings, size: int, scope: Scope, participation: Participation) -> str:
    quorum, occasions = scope.quorum, len(participation.separate(meetings))
    who = "They" if size == 2 else f"All {size}" if quorum == size else f"At least {quorum} of them"
    sentence = f"{who} bid against each other"
    if scope.most_bidders:
        sentence = f"These {size:,} firms made up half or more of the bidders"
    sentence += f" in {wording.count(len(meetings), 'tender')}"
    if scope.span:
        sentence += f" of the {'later' if scope.later else 'earlier'} half of their time together"
    if occasions < len(meetings):
        sentence += f", counted as {occasions:,} because lots and a buyer's day count once"
    return f"{sentence}."


def _against_expected(links: pd.DataFrame, size: int) -> list[str]:
    # Only frequent pairs have an expectation, and a few of those would flatter a loose group.
    if len(links) < size * (size - 1) / 4:
        return []
    mean = links["expected"].mean()
    expected = f"{mean:,.1f}" if mean >= 0.1 else "less than 0.1"
    pair = "The two met" if size == 2 else "A pair of them met on average"
    return [
        f"{pair} on {links['occasions'].mean():,.0f} separate occasions, against "
        f"{expected} expected from how often, where and when each bids."
    ]


def _wins(firms: pd.DataFrame, tenders: int) -> Iterator[str]:
    """Told but not tested, since high costs make a firm lose as surely as a pact does."""
    names, bids, wins = (firms[column].tolist() for column in ("firm", "met", "met_wins"))
    winners = sorted(np.flatnonzero(wins), key=lambda firm: -wins[firm])
    shares = [f"{wins[firm]:,} by {names[firm]}" for firm in winners]
    if len(shares) > _MOST_WINNERS:
        rest = [wins[firm] for firm in winners[3:]]
        shares[3:] = [f"{sum(rest):,} by {len(rest):,} other members"]
    listed = wording.listing(shares) or "none"
    yield f"Their wins in the {wording.count(tenders, 'tender')}: {listed}."
    losers = [firm for firm, won in enumerate(wins) if not won and bids[firm] >= _FEWEST_LOSSES]
    if losers and winners:
        never = some_of([f"{names[firm]} ({bids[firm]:,} bids)" for firm in losers])
        yield f"Never won one of them: {never}. That fits cover bids, and also high costs."
