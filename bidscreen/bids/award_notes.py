"""How the tenders were taken to be run, in sentences that go with every result."""

from collections.abc import Iterator

import pandas as pd

from bidscreen.bids import award_rules
from bidscreen.bids.award_rules import AUCTION, HIGHEST, LOWEST, SCORED
from bidscreen.bids.exclusions import Exclusion
from bidscreen.text import wording

_LABELS = {
    LOWEST: "Lowest price",
    HIGHEST: "Highest bid",
    SCORED: "Scored",
    AUCTION: "Open auction",
}
_RULES = {
    AUCTION: ("Open auctions", "Bids were visible, so neither leakage nor prices are tested."),
    HIGHEST: ("Won by the highest bid", "Their prices are compared the other way round."),
    SCORED: ("Awarded on more than price", "They are not tested for leakage."),
}
_SOURCES = {
    award_rules.BY_NAME: "going by the name of",
    award_rules.BY_PATTERN: "going by the order of the bids in",
    award_rules.BY_WINNERS: "going by who won in",
}
_MOST_NAMED = 3


def on_awards(
    tenders: pd.DataFrame, excluded: pd.DataFrame, floors: tuple[float, ...]
) -> tuple[str, ...]:
    return (*_rules(tenders), *_floors(tenders, excluded, floors), *_outcomes(tenders))


def on_rule(tender: pd.Series) -> str:
    """One tender's rule, and how it is known."""
    rule, source = _LABELS[tender["award_rule"]], tender["rule_source"]
    if source in _SOURCES:
        return f"{rule}, {_SOURCES[source]} {tender['rule_group']}"
    return f"{rule} (assumed)" if source == award_rules.ASSUMED else rule


def _rules(tenders: pd.DataFrame) -> Iterator[str]:
    for rule, (kind, effect) in _RULES.items():
        groups = tenders.loc[tenders["award_rule"] == rule, ["rule_source", "rule_group"]]
        for source, group in groups.groupby("rule_source")["rule_group"]:
            count = wording.count(len(group), "tender")
            if source == award_rules.STATED:
                yield f"{kind}: {count}, as stated. {effect}"
                continue
            where = (
                _some(group)
                if len(group) < len(tenders) or source == award_rules.BY_NAME
                else "them all"
            )
            yield (
                f"{kind}: {count}, {_SOURCES[source]} {where}. {effect} "
                "If that is wrong, state the award rule in the data."
            )


def _some(groups: pd.Series) -> str:
    return wording.listing(groups.value_counts().index, most=_MOST_NAMED)


def _floors(
    tenders: pd.DataFrame, excluded: pd.DataFrame, floors: tuple[float, ...]
) -> Iterator[str]:
    tied = tenders["n_at_floor"] >= 2
    if ties := int(tied.sum()):
        stated = tenders["floor_stated"][tied].all()
        shares = wording.listing((f"{share * 100:g}%" for share in floors), "or")
        floor = f"what looks like a price floor (about {shares} of the reserve price)"
        yield (
            f"In {wording.count(ties, 'tender')} bids tie at "
            f"{'the stated price floor' if stated else floor}. That is competition, so "
            "their prices are not flagged and set no standard for other tenders."
        )
    if under := int((excluded["reason"] == Exclusion.BELOW_FLOOR).sum()):
        yield f"Left out for being under the stated price floor: {wording.count(under, 'bid')}."


def _outcomes(tenders: pd.DataFrame) -> Iterator[str]:
    if cancelled := int(tenders["cancelled"].sum()):
        yield f"Cancelled, and so not screened: {wording.count(cancelled, 'tender')}."
    if shared := int((tenders["n_winners"] > 1).sum()):
        yield (
            f"Awarded to several firms: {wording.count(shared, 'tender')}. Each firm has a win, at "
            "its own price. The tender's value and its flags go by the best of the winning bids."
        )
    unstated = tenders.loc[
        ~tenders["award_stated"] & (tenders["n_bids"] > 0), ["award_rule", "highest_wins"]
    ]
    scored, highest = unstated["award_rule"] == SCORED, unstated["highest_wins"]
    for these, so in (
        (~scored & ~highest, "the lowest price was assumed to win"),
        (highest, "the highest bid was assumed to win"),
        (scored, "none was assumed to, since price alone did not decide"),
    ):
        if count := int(these.sum()):
            yield f"Nothing says who won in {wording.count(count, 'tender')}, so {so}."
