"""Each search's findings as leads.

The searches share the 5% chance of a strong lead in an honest market. Each p-value here already
allows for the size of its own search.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from bidscreen.analyses.causes import likeliest
from bidscreen.analyses.firms import GroupResult
from bidscreen.analyses.firms.signs import SIGNS
from bidscreen.analyses.leakage import LeakageResult
from bidscreen.analyses.market import MarketResult
from bidscreen.analyses.market.result import Assessment
from bidscreen.bids.market import Market
from bidscreen.indicators import LEAKAGE, Screening
from bidscreen.text import wording
from bidscreen.triage.flag_tables import PARTIES
from bidscreen.triage.leads.lead import CONDUCT, Fact, Lead, corroborated
from bidscreen.triage.leads.overcharge import LikeTenders

WHOLE_MARKET = "The whole market"
_RISK = {"market": 0.015, "parts": 0.005, "groups": 0.015, "leakage": 0.0025, "flags": 0.0025}
# A part of the market, or a flag on conduct, is worth a look if chance gives one in two markets.
_WORTH_A_LOOK = 0.5
# The lower limit of a leak share that is no borderline case.
_CLEAR_LEAK_SHARE = 0.02
# Buyers differ for innocent reasons, so in a large market a small difference is certain and dull.
_TIMES_THE_OTHERS = 2


def _strength(p_value: float) -> float:
    return -math.log(max(p_value, 1e-300))


def of_market(result: MarketResult) -> Iterator[Lead]:
    yield from _of_assessment(result.whole, 1, _RISK["market"])
    for part in result.parts:
        if not _repeats(part, result.whole):
            yield from _of_assessment(part, len(result.parts), _RISK["parts"])


def _repeats(part: Assessment, whole: Assessment) -> bool:
    """What shows in the whole market shows in its buyers too, and says nothing about them."""
    if part.suspicion is None or whole.suspicion is None:
        return False
    inside = np.isin(part.suspicion.tenders, whole.suspicion.tenders).mean() > 0.5
    return bool(inside) and (part.p_value or 0) >= (whole.p_value or 0)


def _of_assessment(tested: Assessment, searched: int, risk: float) -> Iterator[Lead]:
    found, p_value = tested.suspicion, (tested.p_value or 0) * searched
    if found is None or p_value > _WORTH_A_LOOK:
        return
    part = {tested.field: str(tested.name)} if tested.field else {}
    who = f"{tested.field.capitalize()} {tested.name}" if tested.field else WHOLE_MARKET
    yield Lead(
        kind="buyer" if tested.field == "buyer" else "market",
        who=part.get("buyer", who),
        strong=p_value <= risk,
        strength=_strength(p_value),
        tenders=found.tenders,
        facts=tuple(Fact(sign, "market", part) for sign in found.signs),
        innocent=found.innocent,
        buyer=part.get("buyer"),
        when=found.when,
        overcharge=found.overcharge,
    )


def of_groups(result: GroupResult, market: Market) -> Iterator[Lead]:
    like_tenders = LikeTenders(market)
    for number, group in enumerate(result.groups, 1):
        if group.grade:
            yield Lead(
                kind="group",
                who=group.name,
                strong=group.significant and group.p_value <= _RISK["groups"],
                strength=group.strength,
                tenders=group.tenders,
                facts=tuple(Fact(fact, "firms", {"group": str(number)}) for fact in group.facts),
                innocent=group.innocent,
                firms=group.members,
                overcharge=like_tenders.overcharge(group.tenders),
                signs=frozenset(SIGNS[name].kind for name in group.sign_names),
            )
    for loser in result.losers:
        yield Lead(
            kind="firm",
            who=loser.name,
            strong=False,
            strength=loser.strength,
            tenders=loser.tenders,
            facts=tuple(Fact(fact, "firm", {"name": loser.name}) for fact in loser.facts),
            innocent=loser.innocent,
            firms=(loser.name,),
            signs=frozenset({"competition"}),
        )


def of_leakage(screening: Screening[LeakageResult]) -> Iterator[Lead]:
    result, tenders = screening.result, screening.market.tenders
    if result.verdict == "evidence":
        yield Lead(
            kind="market",
            who="Bid leakage across the market",
            strong=result.ci_low >= _CLEAR_LEAK_SHARE,
            strength=(2 * result.leak_share / (result.leak_share - result.ci_low + 1e-9)) ** 2 / 2,
            tenders=np.flatnonzero(
                screening.flagged if screening.flagged.any() else screening.tested
            ),
            facts=(Fact(result.headline, "leakage"),),
            innocent=LEAKAGE.causes["records"],
        )
    suspects = pd.concat([result.pairs, result.buyers])
    suspects = suspects[suspects["significant"]]
    at_buyer = tenders["buyer"].where(screening.tested & tenders["buyer"].isin(suspects["buyer"]))
    positions, by_buyer = at_buyer.groupby(at_buyer).indices, defaultdict(list)
    for row in suspects.itertuples():
        by_buyer[row.buyer].append(row)
    for buyer, rows in by_buyer.items():
        own, p_value = positions.get(buyer, np.zeros(0, int)), min(row.adjusted_p for row in rows)
        flagged = own[screening.flagged[own]]
        yield Lead(
            kind="buyer",
            who=buyer,
            strong=p_value <= _RISK["leakage"],
            strength=_strength(p_value),
            tenders=flagged if len(flagged) else own,
            facts=tuple(Fact(_close_finishes(row), "leakage", {"buyer": buyer}) for row in rows),
            innocent=LEAKAGE.causes["habit"],
            firms=tuple(row.winner for row in rows if pd.notna(row.winner)),
            buyer=buyer,
            signs=frozenset({LEAKAGE.kind}),
        )


def _close_finishes(row: pd.Series) -> str:
    late = "the later bid" if pd.isna(row.winner) else f"{row.winner}, bidding later,"
    return (
        f"In close finishes here, {late} won {wording.count(round(row.close_wins), 'time')} and "
        f"lost {wording.count(round(row.close_losses), 'time')}. Honest ones are about even."
    )


def of_flags(
    rows: pd.DataFrame, party: str, market: Market, screenings: Mapping[str, Screening]
) -> Iterator[Lead]:
    """`rows` are from `out_of_line.table`. One kind of sign alone is never a strong lead."""
    rows = rows.assign(
        p_value=rows["p_value"] * rows["indicator"].nunique(),
        kind=rows["indicator"].map({name: one.indicator.kind for name, one in screenings.items()}),
    )
    unusual = rows["p_value"] <= np.where(rows["kind"].isin(CONDUCT), _WORTH_A_LOOK, 0.05)
    rows = rows[unusual & (rows["share"] >= _TIMES_THE_OTHERS * rows["others"])]
    named = market.tenders[PARTIES[party]]
    positions = named[named.isin(rows["name"])].pipe(lambda some: some.groupby(some).groups)
    for name, own in rows.groupby("name"):
        raised = [screenings[indicator] for indicator in own["indicator"]]
        best = own.groupby("kind")["p_value"].min()
        tenders = positions[name].to_numpy()
        query = {"tab": f"By {party}", "name": name}
        yield Lead(
            kind="buyer" if party == "buyer" else "firm",
            who=name,
            strong=corroborated(frozenset(best.index[best <= _RISK["flags"]])),
            strength=best.map(_strength).sum(),
            tenders=tenders[np.any([one.flagged[tenders] for one in raised], axis=0)],
            facts=tuple(
                Fact(_flagged_often(row, party, one.indicator.subject), "flags", query)
                for row, one in zip(own.itertuples(), raised, strict=True)
            ),
            innocent=likeliest(raised[0].indicator.causes),
            firms=() if party == "buyer" else (name,),
            buyer=name if party == "buyer" else None,
            signs=frozenset(best.index),
        )


def _flagged_often(row: pd.Series, party: str, subject: str) -> str:
    theirs = "tenders" if party == "buyer" else "tenders won"
    return (
        f"Flagged for {subject}: {row.flagged:,} of {row.tested:,} {theirs}, or "
        f"{wording.percent(row.share, 0)}, against {wording.percent(row.others, 0)} elsewhere."
    )
