"""One case, one lead: the findings about the same parties or tenders are joined."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import get_args

import numpy as np
from scipy import sparse

from bidscreen.analyses.causes import in_common
from bidscreen.analyses.indexing import sparse_rows
from bidscreen.triage.leads.lead import MOST_FACTS, Fact, Kind, Lead
from bidscreen.triage.leads.sources import WHOLE_MARKET

_KINDS = get_args(Kind)
# The share of their tenders that two leads must have in common to be one.
_MOST = 0.5
_FEW_FIRMS = 12
# All that is found about one of so few firms is told in one lead, whatever the tenders.
_ONE_STORY = 5
# A finding that is likelier than this by chance rules out no cause of the lead that it joins.
_SECOND_SIGN = 0.02


def merged(found: Iterable[Lead], rank: Callable[[Lead], float], tenders: int) -> list[Lead]:
    """A lead is compared only with those that share a tender, a party or a parent body."""

    def precedence(lead: Lead) -> tuple[bool, bool, int, bool, float]:
        """A wide finding takes in its parts', even one that shows it more clearly.
        Named pairs join last, so that no later fact pushes theirs out."""
        wide = lead.who in (WHOLE_MARKET, lead.body)
        return lead.of_pairs, not lead.strong, _KINDS.index(lead.kind), not wide, -rank(lead)

    leads = sorted(found, key=precedence)
    starts = np.cumsum([0, *(len(lead.tenders) for lead in leads)])
    numbers = np.concatenate([starts[:0], *(lead.tenders for lead in leads)])
    held = sparse_rows(np.ones_like(numbers), numbers, starts, tenders)
    shared = sparse.tril(held @ held.T, -1).tolil()
    kept, about = dict[int, Lead](), defaultdict[str, list[int]](list)
    for number, lead in enumerate(leads):
        met = dict(zip(shared.rows[number], shared.data[number], strict=True))
        parties = [lead.key, *lead.firms[:_FEW_FIRMS], *filter(None, [lead.body])]
        near = sorted({*met, *(n for party in parties for n in about[party])} & kept.keys())
        same = next((n for n in near if _same(kept[n], lead, met.get(n, 0))), None)
        kept[number if same is None else same] = lead if same is None else _joined(kept[same], lead)
        for party in parties if same is None else parties[:1]:
            about[party].append(number if same is None else same)
    return list(kept.values())


def _one_party(first: Lead, later: Lead) -> bool:
    """The same parties, or offices of one body that show one pattern."""
    pattern = _signs(first) & _signs(later)
    return first.key == later.key or bool(first.body and first.body == later.body and pattern)


def _same(first: Lead, later: Lead, shared: int) -> bool:
    """A firm or buyer inside a much wider lead stays a lead, since it says whom to look at."""
    if _one_party(first, later):
        return True
    firms, common = max(len(first.firms), len(later.firms)), set(first.firms) & set(later.firms)
    if later.of_pairs:
        inside = common == set(later.firms) and shared > _MOST * len(later.tenders)
        return inside and first.kind == "group" and firms <= _FEW_FIRMS
    if common and firms <= _ONE_STORY and later.kind != "buyer" and not later.strong:
        return True
    if shared <= _MOST * len(later.tenders):
        return False
    repeats = _signs(later) <= _signs(first)
    return (
        shared > _MOST * len(first.tenders)
        or first.kind == later.kind == "market"
        or (bool(common) and common == set(later.firms) and firms <= _FEW_FIRMS)
        or (first.kind == "group" and first.strong and not later.strong)
        or (first.kind == "buyer" and later.kind == "firm" and repeats)
    )


def _signs(lead: Lead) -> set[str]:
    return {one.name for one in lead.grounds}


def _joined(first: Lead, later: Lead) -> Lead:
    """The later lead adds its best fact, unless it only shows the same signs again."""
    known = _signs(first)
    new = tuple(one for one in later.grounds if one.name not in known)
    more_firms = not set(later.firms) <= set(first.named)
    another_office = _one_party(first, later) and first.who not in (first.body, later.who)
    told = [fact for fact in later.facts if fact.sign not in known or more_firms or another_office]
    if later.of_pairs:
        first = _with_pairs_fact(first, later.facts[0])
    elif told and (new or more_firms or another_office):
        at = MOST_FACTS - 1
        first = replace(first, facts=(*first.facts[:at], told[0], *first.facts[at:], *told[1:]))
    # A group's facts count in the tenders of its test, so a flag on its firms adds none.
    if _one_party(first, later) and first.of_pairs == later.of_pairs:
        first = _widened(first, later)
    # What a small part shows is no sign of the whole lead.
    if np.isin(first.tenders, later.tenders).mean() <= _MOST and first.key != later.key:
        return first
    passes = first if first.p_value <= first.level or later.p_value > later.level else later
    beyond_chance = [one for one in (first, later) if one.p_value <= _SECOND_SIGN] or [first]
    return replace(
        first,
        firms=first.firms or later.firms,
        p_value=passes.p_value,
        level=passes.level,
        grounds=first.grounds + new,
        explained_by=in_common([first.explained_by, later.explained_by])
        or in_common([one.explained_by for one in beyond_chance]),
        overcharge=first.overcharge or later.overcharge,
    )


def _with_pairs_fact(lead: Lead, fact: Fact) -> Lead:
    """A group's facts begin with its first two signs. If it is one, it gains the example."""
    facts, told = list(lead.facts), [one.name for one in lead.grounds[: min(2, len(lead.facts))]]
    if fact.sign in told and fact.sign not in [one.sign for one in facts]:
        at = told.index(fact.sign)
        facts[at] = replace(
            facts[at], text=f"{facts[at].text} {fact.rest}", page=fact.page, query=fact.query
        )
    else:
        facts.insert(MOST_FACTS - 1, fact)
    return replace(lead, facts=tuple(facts))


def _widened(first: Lead, later: Lead) -> Lead:
    who = first.who if first.key == later.key else str(first.body)
    tenders = np.union1d(first.tenders, later.tenders)
    return replace(
        first,
        who=who,
        buyer=first.buyer and who,
        tenders=tenders,
        when=first.when if len(tenders) == len(first.tenders) else "",
    )
