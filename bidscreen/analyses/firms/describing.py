"""A tested group of firms that meet, with its signs, strength, grade and evidence."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from bidscreen.analyses.causes import OPENLY_TOGETHER, likeliest
from bidscreen.analyses.firms.conduct import ConductTest, Scope
from bidscreen.analyses.firms.links import in_words
from bidscreen.analyses.firms.pairs import FirmPairs
from bidscreen.analyses.firms.participation import Meetings, Participation
from bidscreen.analyses.firms.result import Grade, Group, some_of
from bidscreen.analyses.firms.selection import Tested
from bidscreen.analyses.firms.signs import CONDUCT_SIGNS, Exclusive, Frequent, Linked
from bidscreen.text import wording
from bidscreen.text.exhibits import Tally

_UNTIMED = "Timing could not be tested: too few of their bids have a usable time."
_FEWEST_LOSSES = 5
_MOST_WINNERS = 6
# In log odds, beyond the allowance for a search.
_FREQUENT = 15
# Of the tenders that any member entered, the share that members had to themselves.
_EXCLUSIVE = 0.5
_CLEARLY_MORE = 1.5
# A link has no p-value. In the order of leads it weighs as a sign at one in a thousand.
_FOR_A_LINK = 7.0


def attendance_strength(cohesion: float) -> float:
    """Who bids with whom counts with diminishing returns, since specialists meet honestly."""
    return float(3 * np.log1p(max(cohesion, 0)))


def describe(
    tested: Tested, test: ConductTest, pairs: FirmPairs, level: float, named: bool = False
) -> Group:
    members, conduct, cohesion = tested.members, tested.conduct, tested.candidate.cohesion
    participation, signs = test.participation, tested.signs
    everywhere = participation.meetings(members)
    meetings = conduct.scope.select(everywhere, participation)
    firms = firm_table(members, meetings.tenders, participation)
    links = _pair_table(members, pairs, participation)
    seen = test.in_all(conduct, meetings, everywhere)
    clauses = {name: test.signs[name].clause(one, meetings) for name, one in seen.items()}
    tests = [
        f"{CONDUCT_SIGNS[name].topic} ({'' if name in signs else 'not clearly '}unusual): {clause}."
        for name, clause in clauses.items()
    ]
    ruled_out = list(dict.fromkeys(f for one in conduct.ruled_out.values() for f in one.values()))
    facts = [wording.sentence(clauses[name]) for name in signs[:2]] + ruled_out
    surprises = {name: conduct.measured[name].notability for name in signs}
    if signs:
        # The first sign pays for the group's place in the search.
        surprises[signs[0]] = max(surprises[signs[0]] - np.log(tested.place), 0)
    causes = (tested.explained_by or conduct.open_causes(signs[0])) if signs else Frequent.causes
    shared = test.links.among(firms["firm"], meetings.tenders)
    linked = [in_words(shared, len(meetings))] if len(shared) else []
    with_link = np.isin(meetings.tenders, shared["tender"])
    if conduct.linked or (linked and named):
        surprises = dict.fromkeys([*signs[:1], Linked.name], _FOR_A_LINK) | surprises
        facts[1:1], causes = linked, causes if signs else Linked.causes
    exclusive, to_themselves = _to_themselves(members, meetings, everywhere, participation)
    often = _against_expected(links, len(members))
    if not tested.candidate.loose and cohesion >= _FREQUENT:
        only_them = exclusive >= _EXCLUSIVE
        surprises[Exclusive.name if only_them else Frequent.name] = float(np.log1p(cohesion))
        facts += to_themselves if only_them else often
    met = _met(len(meetings), len(members), conduct.scope)
    wins = list(_wins(firms, len(meetings)))
    untimed = [] if "sent_together" in conduct.measured else [_UNTIMED]
    grade: Grade = "worth_a_look" if surprises else None
    return Group(
        members=tuple(firms["firm"]),
        kind="meeting",
        grade="significant" if tested.p_value <= level else grade,
        p_value=tested.p_value,
        strength=conduct.notability + attendance_strength(cohesion) * (1 + exclusive / 2),
        quorum=conduct.scope.quorum,
        tenders=meetings.tenders,
        surprises=surprises,
        facts=tuple([*facts, met, wins[0]][:3]),
        evidence=(
            " ".join([met, *often]),
            *tests,
            *linked,
            *ruled_out,
            *to_themselves,
            *wins,
            *untimed,
        ),
        explained_by=tested.explained_by if signs else causes,
        innocent=likeliest(causes or OPENLY_TOGETHER),
        firms=firms,
        pairs=links,
        tallies={
            wording.sentence(clauses[name]): test.signs[name].tally(seen[name], meetings)
            for name in signs
        }
        | dict.fromkeys(
            linked, Tally("marks those with any such link.", meetings.tenders, with_link)
        ),
        ordinary=tuple(CONDUCT_SIGNS[name].label for name in seen if name not in signs),
    )


def _to_themselves(
    members: tuple[int, ...], own: Meetings, everywhere: Meetings, participation: Participation
) -> tuple[float, list[str]]:
    """The share of their tenders that had no other bidder, and a sentence if `own` has any."""
    alone, in_all = (
        (one.sizes == participation.bidders[one.tenders]).sum() for one in (own, everywhere)
    )
    if not alone:
        return 0, []
    sentence = f"Nobody else bid in {alone:,} of these {wording.count(len(own), 'tender')}."
    return in_all / len(participation.entered_by(members)), [sentence]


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
    for name, more in participation.counted_aside.items():
        counts[name] += more[list(members)]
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


def _met(tenders: int, size: int, scope: Scope) -> str:
    quorum = scope.quorum
    who = "They" if size == 2 else f"All {size}" if quorum == size else f"At least {quorum} of them"
    did = f"{who} bid against each other"
    if scope.most_bidders:
        did = f"These {size:,} firms made up half or more of the bidders"
    half = f" of the {'later' if scope.later else 'earlier'} half of their time together"
    return f"{did} in {wording.count(tenders, 'tender')}{half * bool(scope.span)}."


def _against_expected(links: pd.DataFrame, size: int) -> list[str]:
    times = links["occasions"].sum() / max(links["expected"].sum(), 1e-9)
    # Only frequent pairs have an expectation, and a few of those would flatter a loose group.
    if len(links) < size * (size - 1) / 4 or times < _CLEARLY_MORE:
        return []
    often = "over 100" if times > 100 else f"{times:.{int(times < 10)}f}"
    return [
        f"Their meetings are {often} times those expected from how much, where and when each bids."
    ]


def _wins(firms: pd.DataFrame, tenders: int) -> Iterator[str]:
    """Told but not tested, since high costs make a firm lose as surely as a pact does."""
    names, bids, wins = (firms[column].tolist() for column in ("firm", "met", "met_wins"))
    names = [some_of([name]) for name in names]
    winners = sorted(np.flatnonzero(wins), key=lambda firm: -wins[firm])
    shares = [f"{wins[firm]:,} by {names[firm]}" for firm in winners]
    if len(shares) > _MOST_WINNERS:
        rest = [wins[firm] for firm in winners[3:]]
        shares[3:] = [f"{sum(rest):,} by {len(rest):,} other members"]
    listed = wording.listing(shares) or "none"
    yield wording.sentence(f"Their wins in these {wording.count(tenders, 'tender')}: {listed}")
    losers = [firm for firm, won in enumerate(wins) if not won and bids[firm] >= _FEWEST_LOSSES]
    if losers and winners:
        never = some_of([f"{names[firm]} ({bids[firm]:,} bids)" for firm in losers])
        yield f"Never won one of them: {never}. That fits cover bids, and also high costs."
