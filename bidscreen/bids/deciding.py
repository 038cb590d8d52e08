"""Each tender's award rule: stated, or else read from its procedure's name or from the data."""

import numpy as np
import pandas as pd

from bidscreen.bids import auctions, award_rules, grouping, winners
from bidscreen.bids.award_rules import (
    ASSUMED,
    AUCTION,
    BY_NAME,
    BY_PATTERN,
    BY_WINNERS,
    HIGHEST,
    LOWEST,
    RULES,
    SCORED,
    STATED,
)

_BY_PROCEDURE = ("procedure",)


def from_terms_and_winners(tenders: pd.DataFrame, bids: pd.DataFrame) -> pd.DataFrame:
    """Add `rule_source`, `rule_group` and `highest_wins`, and fill `award_rule`.

    `bids` are those with a usable price, sorted by tender and price.
    """
    stated = tenders["award_rule"].isin(RULES)
    tenders = tenders.assign(
        award_rule=tenders["award_rule"].where(stated, LOWEST),
        rule_source=pd.array([ASSUMED, STATED], dtype="str").take(stated.to_numpy(int)),
        rule_group=pd.Series(dtype="str"),
    )
    seen = winners.outcomes(bids)
    # An auction's name says nothing of its direction, so that is looked for there too.
    highest = _highest_wins(tenders[~stated | (tenders["award_rule"] == AUCTION)], seen)
    _settle(tenders, _named(tenders, AUCTION), AUCTION, BY_NAME)
    for source, found in highest:
        _settle(tenders, found, HIGHEST, source)
    _settle(tenders, _named(tenders, SCORED), SCORED, BY_NAME)
    for by in winners.GROUPINGS if len(seen) else ():
        left = _undecided(tenders)
        found = grouping.described(left[winners.seldom_on_price(left, seen, by)], by)
        _settle(tenders, found, SCORED, BY_WINNERS)
    tenders["highest_wins"] = tenders["award_rule"] == HIGHEST
    for _, found in highest:
        tenders["highest_wins"] |= tenders.index.isin(found.index)
    return tenders


def with_auctions(tenders: pd.DataFrame, bids: pd.DataFrame) -> pd.DataFrame:
    """Find the auctions that nothing names. `bids` has each firm's best comparable price."""
    tenders = tenders.copy(deep=False)
    sealed = tenders["award_rule"].isin([LOWEST, HIGHEST]) & (tenders["rule_source"] != STATED)
    order = auctions.order_of_bids(bids, len(tenders))
    for found in auctions.find(tenders[sealed], order):
        _record(tenders, found, AUCTION, BY_PATTERN)
    return tenders


def _highest_wins(tenders: pd.DataFrame, seen: pd.DataFrame) -> list[tuple[str, pd.Series]]:
    """Stated winners overrule a name, either way."""
    if len(named := _named(tenders, HIGHEST)):
        named = named[~winners.always("lowest", tenders.loc[named.index], seen, _BY_PROCEDURE)]
    found = [(BY_NAME, named)]
    for by in winners.GROUPINGS if seen["highest"].any() else ():
        tenders = tenders.drop(found[-1][1].index)
        shown = winners.always("highest", tenders, seen, by)
        found.append((BY_WINNERS, grouping.described(tenders[shown], by)))
    return found


def _named(tenders: pd.DataFrame, rule: str) -> pd.Series:
    procedure = tenders["procedure"]
    naming = [name for name in procedure.dropna().unique() if award_rules.is_named(rule, name)]
    return grouping.described(tenders[procedure.isin(naming)], _BY_PROCEDURE)


def _undecided(tenders: pd.DataFrame) -> pd.DataFrame:
    return tenders[tenders["rule_source"] == ASSUMED]


def _settle(tenders: pd.DataFrame, groups: pd.Series, rule: str, source: str) -> None:
    """`groups` has the tenders' numbers as its index. What was decided before stands."""
    if len(groups):
        _record(tenders, groups[tenders["rule_source"][groups.index] == ASSUMED], rule, source)


def _record(tenders: pd.DataFrame, groups: pd.Series, rule: str, source: str) -> None:
    tenders.loc[groups.index, ["award_rule", "rule_source"]] = rule, source
    tenders.loc[groups.index, "rule_group"] = groups


def comparable(amount: np.ndarray, tender: np.ndarray, tenders: pd.DataFrame) -> np.ndarray:
    """Prices of which the lowest is the best. Where the highest wins, ratios are turned over, so
    that a bid of 1.25 times the reserve price is like one of 0.8 times."""
    usable = pd.Series(np.where(amount > 0, amount, np.nan))
    pivot = tenders["reserve_price"].fillna(usable.groupby(tender).median()).to_numpy()[tender]
    turned = tenders["highest_wins"].to_numpy()[tender] & (amount > 0)
    return np.where(turned, pivot * (pivot / usable.to_numpy()), amount)
