"""From every search's leads to one list, in which overlapping leads are one."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd
from scipy import sparse

from bidscreen.analyses.firms import GroupResult
from bidscreen.analyses.indexing import sparse_rows
from bidscreen.analyses.market import MarketResult
from bidscreen.bids.market import Market
from bidscreen.indicators import LEAKAGE, Screening
from bidscreen.text import wording
from bidscreen.triage import flag_tables
from bidscreen.triage.leads import sources
from bidscreen.triage.leads.lead import MOST_FACTS, Kind, Lead, corroborated

_KINDS = get_args(Kind)
# The share of their tenders that two leads must have in common to be one.
_MOST = 0.5
_FEW_FIRMS = 12
# Leads with independent signs are a kind of their own, which begins and has so many turns a round.
_TURNS_AHEAD = 2


def seek(screenings: Sequence[Screening], tests: MarketResult, groups: GroupResult) -> list[Lead]:
    by_name = {screening.indicator.name: screening for screening in screenings}
    market = screenings[0].market
    found = [
        *sources.of_market(tests),
        *sources.of_groups(groups, market),
        *sources.of_leakage(by_name[LEAKAGE.name]),
    ]
    for party in flag_tables.PARTIES:
        rows = flag_tables.by_party(market, screenings, party, np.ones(len(market.tenders), bool))
        found += sources.of_flags(rows, party, market, by_name)
    return listed(found, market)


def listed(found: Iterable[Lead], market: Market) -> list[Lead]:
    """Strengths share no scale, so within a grade the kinds take turns."""
    turns = Counter[tuple[bool, str]]()

    def place(lead: Lead) -> tuple[bool, bool, float, bool]:
        ahead = not lead.strong and corroborated(lead.signs)
        queue = lead.strong, "ahead" if ahead else lead.kind
        turns[queue] += 1
        # A lead that names nobody and no period says least about where to begin.
        vague = len(lead.tenders) == len(market.tenders)
        return not lead.strong, vague, turns[queue] / (_TURNS_AHEAD if ahead else 1), not ahead

    return [_described(lead, market) for lead in sorted(_merged(found, market), key=place)]


def _merged(found: Iterable[Lead], market: Market) -> list[Lead]:
    """A lead is compared only with those that share a tender or its key."""
    leads = sorted(found, key=_precedence)
    starts = np.cumsum([0, *(len(lead.tenders) for lead in leads)])
    tenders = np.concatenate([starts[:0], *(lead.tenders for lead in leads)])
    held = sparse_rows(np.ones_like(tenders), tenders, starts, len(market.tenders))
    shared = sparse.tril(held @ held.T, -1).tolil()
    kept, with_key = dict[int, Lead](), dict[str, int]()
    for number, lead in enumerate(leads):
        met = dict(zip(shared.rows[number], shared.data[number], strict=True))
        near = sorted(n for n in {*met, with_key.get(lead.key, -1)} if n in kept)
        same = next((n for n in near if _same(kept[n], lead, met.get(n, 0))), None)
        if same is None:
            kept[number], with_key[lead.key] = lead, number
        else:
            kept[same] = _joined(kept[same], lead)
    return list(kept.values())


def _precedence(lead: Lead) -> tuple[bool, int, float]:
    """The whole market's finding takes in its parts', even one that shows it more clearly."""
    strength = np.inf if lead.who == sources.WHOLE_MARKET else lead.strength
    return not lead.strong, _KINDS.index(lead.kind), -strength


def _same(first: Lead, later: Lead, shared: int) -> bool:
    """A firm or buyer inside a much wider lead stays a lead, since it says whom to look at."""
    if first.key == later.key:
        return True
    among_few = (
        later.firms and set(later.firms) <= set(first.firms) and len(first.firms) <= _FEW_FIRMS
    )
    least = 0 if among_few or first.kind == later.kind == "market" else _MOST
    return shared > _MOST * len(later.tenders) and shared > least * len(first.tenders)


def _joined(first: Lead, later: Lead) -> Lead:
    """The later lead adds its best fact, unless it only repeats a test on a part of the market."""
    facts, same_party = first.facts, first.key == later.key
    if not later.facts[0].page == facts[0].page == "market":
        best, *rest = (
            fact if same_party else replace(fact, text=f"{later.who}: {fact.text}")
            for fact in later.facts
        )
        facts = (*facts[: MOST_FACTS - 1], best, *facts[MOST_FACTS - 1 :], *rest)
    # What a small part cost is not what the whole lead cost.
    as_wide = len(later.tenders) > _MOST * len(first.tenders)
    return replace(
        first,
        facts=facts,
        tenders=np.union1d(first.tenders, later.tenders) if same_party else first.tenders,
        when="" if same_party else first.when,
        firms=first.firms or later.firms,
        overcharge=first.overcharge or (later.overcharge if as_wide else None),
        signs=first.signs | later.signs,
    )


def _described(lead: Lead, market: Market) -> Lead:
    lead = replace(lead, facts=lead.facts[:MOST_FACTS], value=market.value_of(lead.tenders))
    days = market.tenders["date"].to_numpy()[lead.tenders].astype("datetime64[D]")
    if np.isnat(days).all():
        return lead
    start, end = np.nanmin(days).item(), np.nanmax(days).item()
    years = f"in {start.year}" if start.year == end.year else f"from {start.year} to {end.year}"
    return replace(lead, start=start, end=end, when=lead.when or years)


def finding(leads: Sequence[Lead], untested: Sequence[str] = ()) -> wording.Finding:
    """Never green: that no lead was found clears nobody."""
    strong = sum(lead.strong for lead in leads)
    if not leads:
        detail = "Single tenders can still be flagged, and a careful cartel can go unseen."
        if untested:
            headline = f"No lead, but {wording.listing(untested)} could not be tested."
            return wording.Finding(headline, detail)
        return wording.Finding("No lead: no period, buyer, firm or group stands out.", detail)
    others = f"{len(leads) - strong:,}"
    if not strong:
        detail = "Chance or an innocent cause could explain any of them."
        return wording.Finding(f"No strong lead, and {others} worth a look.", detail, "caution")
    more = f", and {others} more worth a look" if len(leads) > strong else ""
    detail = (
        "An honest market gives any strong lead less than one time in twenty. "
        "A lead is a reason to look, not a finding of guilt."
    )
    return wording.Finding(f"{wording.count(strong, 'strong lead')}{more}.", detail, "alert")


def table(leads: Sequence[Lead]) -> pd.DataFrame:
    """A row per lead. `value` is in the `currency` in which most was awarded."""
    rows = [
        lead.summary()
        | {
            "firms": " | ".join(lead.firms),
            "signs": " ".join(fact.text for fact in lead.facts),
            "value": lead.value.get(currency),
            "currency": currency,
            "overcharge": lead.cost,
        }
        for lead in leads
        for currency in [max(lead.value, key=lead.value.__getitem__, default="")]
    ]
    names = "kind grade who firms buyer start end tenders value currency overcharge signs"
    return pd.DataFrame(rows, columns=[*names.split(), "innocent_explanation"])
