"""Leads from the flags of single tenders: parties that have many, pairs of firms that a flag
names, and very large tenders."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, compress

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from bidscreen.analyses.causes import Explanations, likeliest, told_of_both
from bidscreen.analyses.firms.result import some_of
from bidscreen.analyses.firms.signs import Sharing
from bidscreen.analyses.market.screening import WORTH_A_LOOK
from bidscreen.bids import grouping
from bidscreen.bids.market import Market
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.indicators import PRICES, Screening
from bidscreen.text import wording
from bidscreen.triage import flag_tables
from bidscreen.triage.leads.lead import LEVELS, Contrast, Fact, Ground, Lead, surprise_of

# Few bids, close prices and haste all come with some kinds of work. These kinds of sign do not.
_CONDUCT = ("award", "timing")
# Buyers differ for innocent reasons, so in a large market a small difference is certain and dull.
_TIMES_THE_OTHERS, _IN_THE_REST = 2, 1.5
_UNUSUAL, _LEVEL_IN_THE_REST = 0.05, 0.01
# More such firms than this describe the market.
_MOST_STAYING_AWAY = 12
# A very large tender is worth so many average ones.
_VERY_LARGE, _DEAR = 10, 1.1
# A wider web of flagged pairs is no one group, and is listed pair by pair.
_LARGEST_WEB = 12
# A national register has thousands of sister firms. Those with the most money become leads.
_MOST_WEBS = 200


def of_parties(party: str, screenings: Mapping[str, Screening]) -> list[Lead]:
    market = next(iter(screenings.values())).market
    everything = np.ones(len(market.tenders), bool)
    rows = flag_tables.by_party(market, list(screenings.values()), party, everything)
    rows = rows.assign(
        p_value=rows["p_value"] * rows["indicator"].nunique(),
        kind=rows["indicator"].map({name: one.indicator.kind for name, one in screenings.items()}),
    )
    unusual = rows["p_value"] <= np.where(rows["kind"].isin(_CONDUCT), WORTH_A_LOOK, _UNUSUAL)
    rows = rows[unusual & (rows["share"] >= _TIMES_THE_OTHERS * rows["others"])]
    named = market.tenders[flag_tables.PARTIES[party]]
    positions = named[named.isin(rows["name"])].pipe(lambda some: some.groupby(some).groups)
    found = []
    for name, own in rows.groupby("name"):
        tenders = positions[name].to_numpy()
        if party == "parent_buyer":
            own = own[[_in_several_offices(row, screenings, tenders) for row in own.itertuples()]]
        if len(own):
            found.append(_of_party(party, name, own, tenders, screenings))
    return _staying_away(found, market) if party == "firm" else found


def _staying_away(leads: list[Lead], market: Market) -> list[Lead]:
    """Firms that each win with little competition, in the same work at the same buyers, are one
    lead: they may take turns to stay away."""
    alone = [one for one in leads if one.grounds[0].kind == "competition"]
    if len(alone) < 2 or len(alone) > _MOST_STAYING_AWAY or market.lacks("buyer"):
        return leads
    owner = np.repeat(np.arange(len(alone)), [len(one.tenders) for one in alone])
    tenders = market.tenders[["buyer", "category"]].take(
        np.concatenate([one.tenders for one in alone])
    )
    shared = [
        pd.Series(owner).groupby(grouping.numbered(tenders, (by,))).transform("nunique") > 1
        for by in tenders
    ]
    ring = list(compress(alone, np.bincount(owner, shared[0] & shared[1]) > np.bincount(owner) / 2))
    if len(ring) < 2:
        return leads
    first, firms = min(ring, key=lambda one: one.p_value), tuple(one.who for one in ring)
    fact = (
        "Each wins with little competition, in the same kind of work and at the same buyers as the "
        "others. That fits taking turns to stay away."
    )
    joined = replace(
        first,
        kind="group",
        who=some_of(firms),
        level=0,
        explained_by={**first.explained_by, "niche": Sharing.causes["niche"]},
        tenders=np.unique(np.concatenate([one.tenders for one in ring])),
        facts=(Fact(fact, ""), *(one.facts[0] for one in ring)),
        firms=firms,
    )
    return [joined, *(one for one in leads if one not in ring)]


def _in_several_offices(
    row: pd.Series, screenings: Mapping[str, Screening], tenders: np.ndarray
) -> bool:
    """Whether a body's flag is still common without the office that has most of it."""
    screening = screenings[row.indicator]
    office = pd.factorize(screening.market.tenders["buyer"].take(tenders))[0] + 1
    most = np.bincount(office, screening.flagged[tenders]).argmax()
    rest = pd.Series(screening.flags[tenders[office != most]])
    by_chance = bdtrc(rest.sum() - 1, rest.count(), row.others)
    return bool(by_chance <= _LEVEL_IN_THE_REST and rest.mean() >= _IN_THE_REST * row.others)


def _of_party(
    party: str,
    name: str,
    rows: pd.DataFrame,
    tenders: np.ndarray,
    screenings: Mapping[str, Screening],
) -> Lead:
    """`rows` are its flags, the most striking first. It passes with two kinds, one on conduct."""
    level = LEVELS["flags"] / len(flag_tables.PARTIES)
    passing = rows.loc[rows["p_value"] <= level, "kind"]
    query = {"tab": flag_tables.TABS[party], "name": name}
    facts, causes, theirs = [], list[Explanations](), "wins" if party == "firm" else "tenders"
    grounds = []
    for row in rows.itertuples():
        one = screenings[row.indicator]
        shares = {f"Its tested {theirs}": row.share, "Elsewhere": row.others}
        contrast = Contrast(_flagged(one), shares)
        grounds.append(Ground(row.indicator, row.kind, surprise_of(row.p_value), contrast))
        rest = (
            f"Among all its {theirs} that could be tested, {wording.percent(row.share, 0)} have "
            f"this flag, against {wording.roughly(row.others)} elsewhere."
        )
        flagged = tenders[one.flagged[tenders]]
        facts.append(Fact(_flagged(one), "flags", query, name, row.indicator, flagged, rest))
        if row.p_value <= _UNUSUAL or not causes:
            causes.append(one.indicator.causes)
    return Lead(
        kind="firm" if party == "firm" else "buyer",
        who=name,
        p_value=rows["p_value"].min(),
        level=level if passing.nunique() > 1 and passing.isin(_CONDUCT).any() else 0,
        grounds=tuple(grounds),
        explained_by=told_of_both(causes),
        otherwise=likeliest(causes[0]),
        tenders=tenders[np.any([screenings[one].flagged[tenders] for one in rows["indicator"]], 0)],
        facts=tuple(facts),
        firms=(name,) if party == "firm" else (),
        buyer=None if party == "firm" else name,
        body=name if party == "parent_buyer" else None,
    )


def _flagged(screening: Screening) -> str:
    return f"Flagged for {screening.indicator.subject}"


def of_pairs(screening: Screening) -> Iterator[Lead]:
    """The firms that a flag names, however seldom they met.

    Pairs are joined where they close a circle, so one busy firm does not join its partners.
    """
    import networkx as nx

    pairs = screening.indicator.pairs(screening.result)
    if pairs is None:
        return
    pairs = pairs[screening.flagged[pairs["tender"]]].dropna(subset=["firm_a", "firm_b"])
    graph = nx.Graph()
    for row, edge in enumerate(zip(pairs["firm_a"], pairs["firm_b"], strict=True)):
        graph.add_edge(*edge, rows=[*graph.get_edge_data(*edge, {"rows": []})["rows"], row])
    webs = {
        tuple(sorted(set(chain(*edges)))): sorted(r for e in edges for r in graph.edges[e]["rows"])
        for web in nx.biconnected_component_edges(graph)
        for edges in ([web] if len(set(chain(*web))) <= _LARGEST_WEB else zip(web))
    }
    # Without any amounts, the number of tenders decides.
    money = screening.market.money_awarded.fillna(1).to_numpy()[pairs["tender"]]
    for firms in sorted(webs, key=lambda firms: -money[webs[firms]].sum())[:_MOST_WEBS]:
        yield _of_web(firms, pairs.take(webs[firms]), screening)


def _of_web(firms: tuple[str, ...], pairs: pd.DataFrame, screening: Screening) -> Lead:
    market, indicator = screening.market, screening.indicator
    tenders = np.unique(pairs["tender"])
    largest = pairs.iloc[market.money_awarded.take(pairs["tender"]).fillna(0).argmax()]
    surprise = screening.surprise[tenders].mean() * len(set(market.occasions[tenders]))
    causes = indicator.causes_for(screening.result, firms, tenders)
    return Lead(
        kind="group",
        who=some_of(firms),
        p_value=np.clip(np.exp(-surprise) * screening.tested.sum(), 1e-300, 1),
        level=0,
        grounds=(Ground(indicator.name, indicator.kind or indicator.name, surprise),),
        explained_by=causes,
        otherwise=likeliest(causes),
        tenders=tenders,
        facts=(_with_example(screening, tenders, largest["tender"], largest["reason"]),),
        firms=firms,
        of_pairs=True,
    )


def _with_example(screening: Screening, tenders: np.ndarray, example: int, reason: str) -> Fact:
    tender_id, lot = screening.market.tenders[TENDER_KEY].iloc[example]
    rest = f"In {wording.tender_name(tender_id, lot)}, {wording.uncapitalised(reason).rstrip('.')}."
    query = {"tender": tender_id} | ({"lot": lot} if lot else {})
    return Fact(_flagged(screening), "tender", query, "", screening.indicator.name, tenders, rest)


def of_large_tenders(screenings: Sequence[Screening]) -> Iterator[Lead]:
    """Very large tenders with several kinds of flag, joined where they share a leading bidder."""
    import networkx as nx

    market, rare = screenings[0].market, [one for one in screenings if not one.common]
    money, _ = market.money_in_one_currency(market.tenders.index)
    large = np.flatnonzero(money >= _VERY_LARGE * money.mean())
    by_kind = pd.DataFrame([one.surprise[large] for one in rare], columns=large)
    # The ranking of prices reads the price level too, so the two are not independent here.
    kinds = [
        "competition" if one.indicator.name == PRICES.name else one.indicator.kind for one in rare
    ]
    by_kind = by_kind.groupby(kinds).max()
    chance = np.exp(-by_kind.sum()) * len(large)
    seeds = large[((by_kind > 0).sum() > 1) & (chance <= WORTH_A_LOOK)]
    entered = pd.concat(
        bids[np.isin(bids["tender"], large) & (bids["firm"] >= 0)]
        for bids in (market.bids, market.excluded)
    )
    leading = entered[entered["tender"].isin(seeds) & (entered["rank"] <= 2)]
    # Firms are the negative nodes.
    graph = nx.Graph(zip(leading["tender"], -1 - leading["firm"], strict=True))
    for nodes in map(np.array, map(sorted, nx.connected_components(graph))):
        own, firms = nodes[nodes >= 0], -1 - nodes[nodes < 0]
        raised = [one for one in rare if one.flagged[own].any()]
        # Their other large tenders belong to the case if they have one of its flags.
        theirs = np.unique(entered["tender"][entered["firm"].isin(firms)])
        tenders = theirs[np.any([one.flagged[theirs] for one in raised], axis=0)]
        if len(own) > 1 or chance[own[0]] <= _UNUSUAL or len(tenders) > 1:
            names = tuple(sorted(market.firms[firms]))
            yield _of_tenders(tenders, names, raised, np.log(len(large)) / len(raised))


def _of_tenders(
    tenders: np.ndarray, firms: tuple[str, ...], raised: list[Screening], for_the_search: float
) -> Lead:
    market, facts, grounds = raised[0].market, [], []
    raised = sorted(raised, key=lambda one: -one.surprise[tenders].sum())
    for one in raised:
        indicator, shown = one.indicator, tenders[one.flagged[tenders]]
        largest = market.money_awarded.take(shown).idxmax()
        reason = one.tenders["reason"].iloc[largest].split(". ")[0]
        facts.append(_with_example(one, shown, largest, reason))
        surprise = max(one.surprise[tenders].sum() - for_the_search, 0)
        grounds.append(Ground(indicator.name, indicator.kind, surprise))
    priced = market.tenders.take(tenders).dropna(subset=["winning_price", "reserve_price"])
    paid, estimated = priced["winning_price"].sum(), priced["reserve_price"].sum()
    if len(priced) == len(tenders) > 1 and paid > _DEAR * estimated:
        more = wording.percent(paid / estimated - 1, 0)
        estimates = wording.sums({"": estimated})
        above = f"Together they went for {more} more than their estimates of {estimates}."
        facts.append(Fact(above, ""))
    causes = [one.indicator.causes for one in raised]
    return Lead(
        kind="group" if len(firms) > 1 else "firm",
        who=some_of(firms),
        p_value=1,
        level=0,
        grounds=tuple(grounds),
        explained_by=told_of_both(causes),
        otherwise=likeliest(causes[0]),
        tenders=tenders,
        facts=tuple(facts),
        firms=firms,
        of_large_tenders=True,
    )
