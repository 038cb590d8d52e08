"""Each search's findings as leads."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from bidscreen.analyses.causes import Explanations
from bidscreen.analyses.damages import LikeTenders
from bidscreen.analyses.firms import Group, GroupResult
from bidscreen.analyses.firms.signs import CONDUCT_SIGNS, SIGNS, HighPrices
from bidscreen.analyses.leakage import LeakageResult
from bidscreen.analyses.market import MarketResult, missing_bids
from bidscreen.analyses.market.result import Assessment, ShareTest
from bidscreen.analyses.market.screening import WORTH_A_LOOK
from bidscreen.analyses.market.sentences import TABS, TESTS
from bidscreen.bids.market import Market
from bidscreen.indicators import LEAKAGE, Screening
from bidscreen.text.exhibits import Tally
from bidscreen.triage.leads.lead import LEVELS, Contrast, Fact, Ground, Lead, surprise_of

WHOLE_MARKET = "The whole market"
# The lower limit of a leak share that is no borderline case.
_CLEAR_LEAK_SHARE = 0.02
# A limit at 0.5% lies this much further from the estimate than that at 2.5%, of five counts.
_FURTHER = 3.09 / 2.5
# Firms that only meet often are a lead if each wins, and together they take this share.
_THE_AWARDS = 0.8
_LATER_WON = "Of the two lowest bids, the later one won"
# For each test of a market: its column of the measures, and how to read that in a referral.
_TALLIED = {
    "spread": ("spread", "has the standard deviation of the valid bids over their mean."),
    "price_level": ("price_level", "has the winning price as a share of the estimate."),
    "missing_bids": (
        "runner_up_place",
        "marks a runner-up within a fifth of the way from the lowest price to the third. "
        "Equal prices count as one bid, unless they are round figures.",
    ),
    "bid_order": (
        "winner_first",
        "marks where the winner bid first, in the closest quarter of the dataset's finishes. Two "
        "firms count once a day.",
    ),
    "identical_bids": ("all_identical", "marks those tenders. A buyer's day counts once."),
}


def of_market(result: MarketResult, market: Market) -> Iterator[Lead]:
    tallies = partial(_tallies, market, result.measures)
    yield from _of_assessment(result.whole, 1, LEVELS["market"], tallies)
    for part in result.parts:
        if not _repeats(part, result.whole):
            yield from _of_assessment(part, len(result.parts), LEVELS["parts"], tallies)


def _tests_by_sentence(tested: Assessment) -> dict[str, str]:
    named = {one.sentence: one.measure for one in tested.breaks}
    return {test.sentence: name for name, test in tested.tests.items()} | named


def _tallies(market: Market, measures: pd.DataFrame, tested: Assessment) -> dict[str, Tally]:
    """By sentence."""
    rows = measures[market.tenders[tested.field] == tested.name] if tested.field else measures
    tallies = {}
    for sentence, name in _tests_by_sentence(tested).items():
        column, reading = _TALLIED[name]
        values = rows[column].dropna()
        if name == "missing_bids":
            values = values <= missing_bids.CLOSE
            if tested.suspicion and tested.missing_bids.in_period:
                values = values[values.index.isin(tested.suspicion.tenders)]
        counts = isinstance(tested.tests[name], ShareTest)
        tallies[sentence] = Tally(reading, values.index.to_numpy(), values.to_numpy(), counts)
    return tallies


def _repeats(part: Assessment, whole: Assessment) -> bool:
    """What shows in the whole market shows in its buyers too, and says nothing about them."""
    if part.suspicion is None or whole.suspicion is None or whole.owed_to:
        return False
    inside = np.isin(part.suspicion.tenders, whole.suspicion.tenders).mean() > 0.5
    return bool(inside) and (part.p_value or 0) >= (whole.p_value or 0)


def _of_assessment(
    tested: Assessment,
    searched: int,
    level: float,
    tallies_of: Callable[[Assessment], dict[str, Tally]],
) -> Iterator[Lead]:
    found, p_value = tested.suspicion, (tested.p_value or 0) * searched
    if found is None or p_value > WORTH_A_LOOK or tested.owed_to:
        return
    part = {tested.field: str(tested.name)} if tested.field else {}
    buyer = part.get("buyer", part.get("parent_buyer"))
    who = buyer or (f"{tested.kind_of_part.capitalize()} {tested.name}" if part else WHOLE_MARKET)
    surprises = {
        name: surprise_of((tested.tests[name].p_value or 0) * searched) for name in found.tests
    }
    tallies, tests = tallies_of(tested), _tests_by_sentence(tested)
    yield Lead(
        kind="buyer" if buyer else "market",
        who=who,
        p_value=p_value,
        level=level,
        grounds=tuple(Ground(n, n, s, _contrast(tested, n)) for n, s in surprises.items()),
        explained_by=found.explained_by,
        otherwise=found.innocent,
        tenders=found.tenders,
        facts=tuple(
            Fact(sign, "market", part | {"tab": TABS[tests[sign]]}, who, tally=tallies[sign])
            for sign in found.signs
        ),
        buyer=buyer,
        body=part.get("parent_buyer"),
        when=found.when,
        overcharge=found.overcharge,
    )


def _contrast(tested: Assessment, name: str) -> Contrast | None:
    test, subject = tested.tests[name], TESTS[name].measured
    if isinstance(test, ShareTest):
        return Contrast(
            subject, {"Here": test.share or 0, "Limit of competition": test.honest_limit}
        )
    change = next((one for one in tested.breaks if one.measure == name), None)
    if change is None:
        return None
    return Contrast(subject, {"Before the change": change.before, "After it": change.after}, 1)


def of_groups(result: GroupResult, market: Market) -> Iterator[Lead]:
    like_tenders = LikeTenders(market)
    for number, group in enumerate(result.groups, 1):
        if not group.grade or _only_meets(group):
            continue
        # An overcharge must not contradict the group's own test of its prices.
        dear = group.significant and HighPrices.name in group.surprises
        won = group.tenders[market.tenders["winner"].take(group.tenders).isin(group.members)]
        yield Lead(
            kind="group",
            who=group.name,
            p_value=group.p_value,
            level=LEVELS["groups"] * group.significant,
            grounds=tuple(Ground(n, SIGNS[n].kind, s) for n, s in group.surprises.items()),
            explained_by=group.explained_by,
            otherwise=group.innocent,
            tenders=group.tenders,
            facts=tuple(
                Fact(one, "firms", {"group": str(number)}, group.name, tally=group.tallies.get(one))
                for one in group.facts
            ),
            firms=group.members,
            overcharge=like_tenders.overcharge(won, group.members) if dear else None,
        )
    for sign, records in (("seldom_wins", result.losers), ("winning_ties", result.tie_winners)):
        for one in records:
            yield Lead(
                kind="firm",
                who=one.name,
                p_value=np.exp(-one.surprise),
                level=0,
                grounds=(Ground(sign, sign, one.surprise),),
                explained_by=one.explained_by,
                otherwise=one.innocent,
                tenders=one.tenders,
                facts=tuple(Fact(fact, "firm", {"name": one.name}) for fact in one.facts),
                firms=(one.name,),
            )


def _only_meets(group: Group) -> bool:
    if group.kind != "meeting" or CONDUCT_SIGNS.keys() & group.surprises.keys():
        return False
    wins = group.firms["met_wins"]
    return bool(wins.sum() < _THE_AWARDS * len(group.tenders) or not wins.all())


def of_leakage(screening: Screening[LeakageResult]) -> Iterator[Lead]:
    result, tenders = screening.result, screening.market.tenders
    if result.verdict == "evidence":
        margin = result.leak_share - result.ci_low
        clear = result.ci_low >= _CLEAR_LEAK_SHARE and result.leak_share > _FURTHER * margin
        surprise = (2.5 * result.leak_share / (margin + 1e-9)) ** 2 / 2
        shares = dict(zip(("In close finishes", "In wider ones"), result.later_wins, strict=True))
        yield Lead(
            kind="market",
            who="Bid leakage across the market",
            p_value=LEVELS["leakage"] if clear else 0.025,
            level=LEVELS["leakage"],
            grounds=(Ground(LEAKAGE.name, LEAKAGE.kind, surprise, Contrast(_LATER_WON, shares)),),
            explained_by=_of_late_winners(*result.fades_with_the_margin([screening.tested])),
            otherwise=LEAKAGE.causes["rules"],
            tenders=np.flatnonzero(
                screening.flagged if screening.flagged.any() else screening.tested
            ),
            facts=(Fact(result.headline, "leakage"),),
        )
    suspects = pd.concat([result.pairs, result.buyers])
    suspects = suspects[suspects["significant"]]
    at_buyer = tenders["buyer"].where(screening.tested & tenders["buyer"].isin(suspects["buyer"]))
    positions, by_buyer = at_buyer.groupby(at_buyer).indices, defaultdict(list)
    for row in suspects.itertuples():
        by_buyer[row.buyer].append(row)
    theirs = [positions.get(buyer, np.zeros(0, int)) for buyer in by_buyer]
    fading = result.fades_with_the_margin(theirs)
    for (buyer, rows), own, fades in zip(by_buyer.items(), theirs, fading, strict=True):
        p_value = min(row.adjusted_p for row in rows)
        flagged, (won, lost) = (
            own[screening.flagged[own]],
            (rows[0].close_wins, rows[0].close_losses),
        )
        whose = "its" if pd.isna(rows[0].winner) else "the firm's"
        contrast = Contrast(
            _LATER_WON,
            {f"In {whose} close finishes": won / (won + lost), "In honest ones, about": 0.5},
        )
        yield Lead(
            kind="buyer",
            who=buyer,
            p_value=p_value,
            level=LEVELS["leakage at a buyer"] / 2,
            grounds=(Ground(LEAKAGE.name, LEAKAGE.kind, surprise_of(p_value), contrast),),
            explained_by=_of_late_winners(fades),
            otherwise=LEAKAGE.causes["rules"],
            tenders=flagged if len(flagged) else own,
            facts=tuple(
                Fact(
                    _close_finishes(row), "leakage", {"buyer": buyer, "tab": "Where to look"}, buyer
                )
                for row in rows
            ),
            firms=tuple(row.winner for row in rows if pd.notna(row.winner)),
            buyer=buyer,
        )


def _of_late_winners(fades_with_the_margin: bool) -> Explanations:
    """A habit, a wait or a clerk would make the winner late at any margin."""
    if fades_with_the_margin:
        return {}
    return {cause: LEAKAGE.causes[cause] for cause in ("records", "habit", "agent")}


def _close_finishes(row: pd.Series) -> str:
    late = "the later bid" if pd.isna(row.winner) else f"{row.winner}, bidding later,"
    return (
        f"In all of this buyer's close finishes, {late} won {round(row.close_wins):,} and lost "
        f"{round(row.close_losses):,}. Honest ones are about even."
    )
