"""From every search's leads to one list, with their money and in order."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bidscreen.analyses.firms import GroupResult
from bidscreen.analyses.indexing import spans
from bidscreen.analyses.market import MarketResult
from bidscreen.bids.filters import members_of
from bidscreen.bids.market import Market
from bidscreen.indicators import LEAKAGE, Screening
from bidscreen.text import wording
from bidscreen.triage import flag_tables
from bidscreen.triage.leads import from_flags, merging, sources
from bidscreen.triage.leads.lead import MOST_FACTS, Fact, Lead

ORDER = (
    "Within a grade, leads are ordered by the money that the named parties won, times the weight "
    "of the evidence, which grows with each independent sign."
)
_MOST_WINNERS, _LONGEST_NAME = 3, 70
# Firms that win under this share of their tenders may be covering for whoever wins so many.
_SELDOM, _SERVED, _FEWEST_SERVED = 0.25, 0.15, 2


def seek(screenings: Sequence[Screening], tests: MarketResult, groups: GroupResult) -> list[Lead]:
    by_name = {screening.indicator.name: screening for screening in screenings}
    market = screenings[0].market
    found = [
        *sources.of_market(tests, market),
        *sources.of_groups(groups, market),
        *sources.of_leakage(by_name[LEAKAGE.name]),
        *from_flags.of_large_tenders(screenings),
        *(lead for screening in screenings for lead in from_flags.of_pairs(screening)),
    ]
    # A flag that names two firms says nothing of the buyer, or of another firm that won.
    by_name = {n: one for n, one in by_name.items() if one.indicator.pairs(one.result) is None}
    for party, column in flag_tables.PARTIES.items():
        if market.tenders[column].notna().any():
            found += from_flags.of_parties(party, by_name)
    return listed(found, market)


def listed(found: Iterable[Lead], market: Market) -> list[Lead]:
    tenders, awards = market.tenders, _Awards(market)
    offices = tenders[["buyer", "parent_buyer"]].dropna().drop_duplicates("buyer")
    body_of = dict(offices.to_numpy())
    found = [replace(one, body=one.body or body_of.get(one.buyer)) for one in found]

    def rank(lead: Lead) -> float:
        return lead.weight * awards.share(lead)

    # Firms that win nothing, and lose to nobody in particular, are no case by themselves.
    found = [
        one
        for one in map(awards.counted, found)
        if one.value or not one.awarded or one.strong or one.of_pairs
    ]
    leads = merging.merged(found, rank, len(tenders))
    counted = set(found)
    leads = [_described(one if one in counted else awards.counted(one), market) for one in leads]
    return sorted(leads, key=lambda lead: (not lead.strong, -rank(lead), -lead.weight))


class _Awards:
    """Who won what. Currencies are never added up: each weighs as its share of the tenders."""

    def __init__(self, market: Market) -> None:
        self.market, self.money = market, market.money_awarded.fillna(0).to_numpy()
        self.totals = market.value_of(market.tenders.index)
        self.weights = market.tenders["currency"].fillna("").value_counts(normalize=True)
        # As arrays and dictionaries, since a national register has thousands of leads.
        self.numbers = {name: number for number, name in enumerate(market.firms.tolist())}
        self.winner, names = pd.factorize(market.tenders["winner"])
        self.names = names.tolist()
        won = market.bids.loc[market.bids["won"], ["tender", "firm", "members"]]
        self.won_tender, self.won_firm = won["tender"].to_numpy(), won["firm"].to_numpy()
        members = members_of(won.set_index("tender"))
        self.won_jointly = members.groupby(members).groups

    def share(self, lead: Lead) -> float:
        if not self.totals:
            return len(lead.tenders) / len(self.money)
        return sum(won / self.totals[name] * self.weights[name] for name, won in lead.value.items())

    def counted(self, lead: Lead) -> Lead:
        """With its money, and the winners that it should name."""
        market, tenders = self.market, lead.tenders
        awarded = market.value_of(tenders)
        if lead.kind == "market":
            return replace(lead, value=awarded, awarded=awarded)
        winner, of_buyer = self.winner[tenders], lead.kind == "buyer"
        theirs = np.zeros(len(tenders), bool) if of_buyer else self._won_by(tenders, lead.firms)
        others = ~theirs & (winner >= 0)
        firms, which, wins = np.unique(winner[others], return_inverse=True, return_counts=True)
        order = np.lexsort((-wins, -np.bincount(which, self.money[tenders[others]])))
        if not (of_buyer or lead.of_large_tenders):
            served = wins >= max(_SERVED * len(tenders), _FEWEST_SERVED)
            served |= (lead.kind == "firm") & (wins == wins.max(initial=0))
            order = order[served[order] & (theirs.mean() < _SELDOM)]
        largest = firms[order[:_MOST_WINNERS]]
        won_by = wording.listing(
            f"{self.names[firm]} ({wording.sums(market.value_of(own)) or len(own)})"
            for firm in largest
            for own in [tenders[winner == firm]]
        )
        called = "The largest winner" if of_buyer else "Other winner"
        named = tenders[theirs | np.isin(winner, largest)]
        return replace(
            lead,
            winners=tuple(self.names[n] for n in largest if self.names[n] not in lead.firms),
            awarded=awarded,
            value=awarded if of_buyer else market.value_of(named),
            won_by=won_by and f"{called}{'s' * (len(largest) > 1)}: {won_by}.",
        )

    def _won_by(self, tenders: np.ndarray, firms: Sequence[str]) -> np.ndarray:
        """Alone, with others, or in a joint bid."""
        rows = spans(*self.won_tender.searchsorted([tenders, tenders + 1]))
        own = np.isin(self.won_firm[rows], [self.numbers[n] for n in firms if n in self.numbers])
        jointly = (self.won_jointly[name] for name in firms if name in self.won_jointly)
        return np.isin(tenders, np.concatenate([self.won_tender[rows[own]], *jointly]))


def _described(lead: Lead, market: Market) -> Lead:
    first, rest = lead.facts[:MOST_FACTS], lead.facts[MOST_FACTS:]
    own = [one for one in rest if one.about in ("", lead.who) or one.tenders is not None]
    facts, more = (
        tuple(_in_words(one, lead) for one in some[:MOST_FACTS]) for some in (first, own)
    )
    lead = replace(lead, facts=facts, more_facts=more)
    lead = replace(lead, overcharge=lead.overcharge if lead.strong else None)
    if lead.buyer:
        buyers = Counter(market.tenders["buyer"].array[lead.tenders].dropna().tolist())
        lead = replace(lead, buyers=tuple(name for name, _ in buyers.most_common()))
    days = market.tenders["date"].to_numpy()[lead.tenders].astype("datetime64[D]")
    if np.isnat(days).all():
        return lead
    start, end = np.nanmin(days).item(), np.nanmax(days).item()
    years = f"in {start.year}" if start.year == end.year else f"from {start.year} to {end.year}"
    return replace(lead, start=start, end=end, when=lead.when or years)


def _in_words(fact: Fact, lead: Lead) -> Fact:
    """Its count is of the lead's own tenders, or else it says whose they are."""
    text, foreign = fact.text, fact.about not in ("", lead.who)
    if fact.tenders is not None:
        inside, own = np.isin(fact.tenders, lead.tenders).sum(), len(lead.tenders)
        count = f"{inside:,} of {'its own among ' * foreign}these {own:,} tenders"
        if inside < len(fact.tenders):
            count += f", and {len(fact.tenders) - inside:,} more"
        elif inside == own:
            count = {1: "this tender", 2: "both tenders"}.get(own, f"all {own:,} tenders")
        text = f"{text}: {count}. {fact.rest}"
    elif foreign:
        text = text.replace(" these ", " their ")
    if foreign:
        text = f"{wording.shortened(fact.about, _LONGEST_NAME).removesuffix('.')}. {text}"
    return replace(fact, text=text, about="", rest="")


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
        detail = "Chance or one ordinary cause could explain any of them."
        return wording.Finding(f"No strong lead, and {others} worth a look.", detail, "caution")
    more = f", and {others} more worth a look" if len(leads) > strong else ""
    detail = (
        "Strong means that neither chance nor any one ordinary cause explains it. "
        "A lead is a reason to look, not a finding of guilt."
    )
    return wording.Finding(f"{wording.count(strong, 'strong lead')}{more}.", detail, "alert")


def table(leads: Sequence[Lead]) -> pd.DataFrame:
    """A row per lead. `value` is in the `currency` in which most was awarded."""
    rows = [
        lead.summary()
        | {
            "firms": " | ".join(lead.named),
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
