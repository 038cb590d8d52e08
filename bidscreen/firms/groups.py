"""Groups that stand out from chance: chosen by who bids with whom, judged by their conduct."""

from dataclasses import dataclass, replace

import numpy as np

from bidscreen.firms import evidence, search
from bidscreen.firms.conduct import Conduct, Examiner
from bidscreen.firms.norms import price_norms
from bidscreen.firms.pairs import FEWEST_MEETINGS, frequent_pairs
from bidscreen.firms.result import GroupResult, GroupSettings
from bidscreen.firms.search import FIRM_TIE, Candidate
from bidscreen.firms.seats import seats_of
from bidscreen.firms.timing import clock_of
from bidscreen.market import Market
from bidscreen.progress import Progress, part, silent

_DEFAULTS = GroupSettings()
# Small markets have few groups worth testing, and should not wait for the rest.
_TESTED_ANYWAY = 600
_TENDERS_PER_TEST = 25


@dataclass(frozen=True)
class _Lead:
    members: tuple[int, ...]
    candidate: Candidate
    conduct: Conduct
    p_value: float
    significant: bool


def find_groups(
    market: Market, settings: GroupSettings = _DEFAULTS, progress: Progress = silent
) -> GroupResult:
    progress(0, "Counting which firms meet")
    seats = seats_of(market)
    if not len(seats.firm):
        return GroupResult(reason="no valid bid names its bidder")
    pairs = frequent_pairs(seats, market.tenders)
    if not len(pairs.met):
        return GroupResult(reason=f"no two firms met on {FEWEST_MEETINGS} separate occasions")
    most = min(settings.most_tested, _TESTED_ANYWAY + len(market.tenders) // _TENDERS_PER_TEST)
    listed = search.candidates(seats, pairs, settings.largest, most, part(progress, 0.2, 0.45))
    progress(0.45, "Measuring what is usual in this market")
    examiner = Examiner(
        seats,
        np.log(market.bids["price"].to_numpy())[seats.bid],
        price_norms(market, settings.largest, np.random.default_rng(settings.seed)),
        clock_of(market, seats, settings.minutes),
    )
    if not examiner.norms.spread.values and not examiner.clock:
        return GroupResult(reason="there are too few tenders to tell what is usual")
    leads = _test(listed, examiner, settings.level, part(progress, 0.55, 0.95))
    chosen = sorted(_distinct(leads, examiner, settings.others_listed), key=_strength, reverse=True)
    groups = tuple(
        evidence.describe(one.members, one.conduct, one.p_value, one.significant, examiner, pairs)
        for one in chosen
    )
    return GroupResult(groups, len(listed), examiner.clock is not None)


def _test(
    listed: list[Candidate], examiner: Examiner, level: float, progress: Progress
) -> list[_Lead]:
    """Bonferroni's rule, with a share of the level that falls as 1 / place on the list."""
    places = np.arange(1, len(listed) + 1)
    leads = []
    for place, candidate, factor in zip(places, listed, places * (1 / places).sum(), strict=True):
        progress(place / len(listed), "Testing the groups' conduct")
        conduct = examiner.conduct(candidate.members)
        p_value = float(min(np.exp(-conduct.surprise) * factor, 1))
        leads.append(_Lead(candidate.members, candidate, conduct, p_value, p_value <= level))
    return leads


def _distinct(leads: list[_Lead], examiner: Examiner, others: int) -> list[_Lead]:
    """Of groups that share two members, keep the one that best fits the evidence."""

    def fit(lead: _Lead) -> tuple[bool, float]:
        return lead.significant, lead.conduct.surprise + lead.candidate.completeness

    kept: list[_Lead] = []
    places: dict[int, set[int]] = {}
    for lead in sorted(leads, key=fit, reverse=True):
        shared = [place for firm in lead.members for place in places.get(firm, ())]
        if len(shared) > len(set(shared)) or not lead.conduct.signals:
            continue
        kept.append(_without_bystanders(lead, examiner) if lead.significant else lead)
        for firm in kept[-1].members:
            places.setdefault(firm, set()).add(len(kept))
    rest = sorted((lead for lead in kept if not lead.significant), key=_strength, reverse=True)
    return [lead for lead in kept if lead.significant] + rest[:others]


def _without_bystanders(lead: _Lead, examiner: Examiner) -> _Lead:
    """An honest firm that is often there must not be named with a ring: it weakens the pattern."""
    while len(lead.members) > 2:
        smaller = [tuple(firm for firm in lead.members if firm != out) for out in lead.members]
        members, conduct = max(
            ((members, examiner.conduct(members)) for members in smaller),
            key=lambda tried: tried[1].surprise,
        )
        if conduct.surprise < lead.conduct.surprise + FIRM_TIE:
            break
        lead = replace(lead, members=members, conduct=conduct)
    return lead


def _strength(lead: _Lead) -> tuple[bool, float]:
    """Meeting often lifts a group with diminishing returns, since specialists do so honestly."""
    return lead.significant, lead.conduct.surprise + 3 * np.log1p(max(lead.candidate.cohesion, 0))
