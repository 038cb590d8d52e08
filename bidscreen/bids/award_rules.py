"""Each tender's award rule: stated, or else read from its procedure's name or from the data."""

import functools
import re

import numpy as np
import pandas as pd

from bidscreen.bids import auctions, grouping
from bidscreen.text.languages import any_of, fold, listed

LOWEST, HIGHEST, SCORED, AUCTION = "lowest", "highest", "scored", "auction"
# Each rule as it ends the sentence "The tender was ...".
RULES = {
    LOWEST: "awarded to the lowest price",
    HIGHEST: "awarded to the highest bid",
    SCORED: "awarded on more than price",
    AUCTION: "an open auction, where bids are visible",
}

# How a tender's rule is known.
STATED, BY_NAME, BY_PATTERN, BY_WINNERS, ASSUMED = (
    "stated", "procedure", "pattern", "winners", "assumed",
)  # fmt: skip

_BY_PROCEDURE = ("procedure",)

_WINNERS_BY = (("procedure",), ("category",))
# How often the best bid wins where a rule holds. Some are always passed over.
_SHARE_FOLLOWING = 0.9
# Of the rule against a draw among the bidders, for one group. It rises with the number of groups.
_LEAST_BAYES_FACTOR = 100
# Price does not decide where the best price wins less often than this, by a standard error.
_SELDOM_SHARE, _FEWEST_WINNERS = 0.6, 30


def is_named(rule: str, procedure: str) -> bool:
    """Whether the name of this procedure says that it follows the rule."""
    name = fold(procedure).replace("_", " ")
    return bool(_names(rule).search(name)) and not (rule == AUCTION and _sealed().search(name))


@functools.cache
def _names(rule: str) -> re.Pattern[str]:
    # Folding splits Korean syllables and Japanese voiced letters, but would turn \W into \w.
    entries = listed(f"procedures.names.{rule}")
    return re.compile("|".join(entry if entry.isascii() else fold(entry) for entry in entries))


@functools.cache
def _sealed() -> re.Pattern[str]:
    sealed, negation = any_of("procedures.names.sealed"), any_of("procedures.names.negations")
    return re.compile(rf"{sealed}|\b{negation}\W+(?:\w+\W+){{0,2}}(?:{_names(AUCTION).pattern})")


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
    outcomes = _stated_outcomes(bids)
    # An auction's name says nothing of its direction, so that is looked for there too.
    highest = _highest_wins(tenders[~stated | (tenders["award_rule"] == AUCTION)], outcomes)
    _settle(tenders, _named_for(tenders, AUCTION), AUCTION, BY_NAME)
    for source, found in highest:
        _settle(tenders, found, HIGHEST, source)
    _settle(tenders, _named_for(tenders, SCORED), SCORED, BY_NAME)
    for by in _WINNERS_BY if len(outcomes) else ():
        left = _undecided(tenders)
        found = grouping.described(left[_seldom_on_price(left, outcomes, by)], by)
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


def _highest_wins(tenders: pd.DataFrame, outcomes: pd.DataFrame) -> list[tuple[str, pd.Series]]:
    """Stated winners overrule a name, either way."""
    if len(named := _named_for(tenders, HIGHEST)):
        named = named[~_always_wins("lowest", tenders.loc[named.index], outcomes, _BY_PROCEDURE)]
    found = [(BY_NAME, named)]
    for by in _WINNERS_BY if outcomes["highest"].any() else ():
        tenders = tenders.drop(found[-1][1].index)
        shown = _always_wins("highest", tenders, outcomes, by)
        found.append((BY_WINNERS, grouping.described(tenders[shown], by)))
    return found


def _named_for(tenders: pd.DataFrame, rule: str) -> pd.Series:
    procedure = tenders["procedure"]
    naming = [name for name in procedure.dropna().unique() if is_named(rule, name)]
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


def comparable_prices(amount: np.ndarray, tender: np.ndarray, tenders: pd.DataFrame) -> np.ndarray:
    """Prices of which the lowest is the best. Where the highest wins, ratios are turned over, so
    that a bid of 1.25 times the reserve price is like one of 0.8 times."""
    usable = pd.Series(np.where(amount > 0, amount, np.nan))
    pivot = tenders["reserve_price"].fillna(usable.groupby(tender).median()).to_numpy()[tender]
    turned = tenders["highest_wins"].to_numpy()[tender] & (amount > 0)
    return np.where(turned, pivot * (pivot / usable.to_numpy()), amount)


def _stated_outcomes(bids: pd.DataFrame) -> pd.DataFrame:
    """Per tender with a stated winner among unequal prices: `n_bids`, and whether the `lowest`
    or the `highest` of them won. `bids` are sorted by tender and price."""
    tender, price = bids["tender"].to_numpy(), bids["price"].to_numpy()
    count = np.bincount(tender)
    first = (np.cumsum(count) - count)[tender]
    won = np.flatnonzero(bids["won"].fillna(False).to_numpy(bool))
    lowest, highest = price[first[won]], price[first[won] + count[tender[won]] - 1]
    columns = {"lowest": price[won] == lowest, "highest": price[won] == highest}
    table = pd.DataFrame(columns | {"n_bids": count[tender[won]]}, index=tender[won])
    # Several winners, as on a framework, show no rule.
    return table[(lowest < highest) & ~table.index.duplicated(keep=False)]


def _always_wins(
    end: str, tenders: pd.DataFrame, outcomes: pd.DataFrame, by: tuple[str, ...]
) -> np.ndarray:
    """True for the tenders of groups in which the "lowest" or "highest" bid all but always won."""
    chance = 1 / outcomes["n_bids"]
    support = np.log(
        np.where(outcomes[end], _SHARE_FOLLOWING / chance, (1 - _SHARE_FOLLOWING) / (1 - chance))
    )
    group, (count, hits, total) = _sums(tenders, outcomes, by, outcomes[end], support)
    enough = total > np.log(_LEAST_BAYES_FACTOR * max(int(np.count_nonzero(count)), 1))
    return (enough & (hits >= (2 * _SHARE_FOLLOWING - 1) * count))[group]


def _seldom_on_price(
    tenders: pd.DataFrame, outcomes: pd.DataFrame, by: tuple[str, ...]
) -> np.ndarray:
    """True for the tenders of groups in which the lowest price seldom won."""
    group, (count, hits) = _sums(tenders, outcomes, by, outcomes["lowest"])
    return ((count >= _FEWEST_WINNERS) & (hits + np.sqrt(count) / 2 < _SELDOM_SHARE * count))[group]


def _sums(
    tenders: pd.DataFrame,
    outcomes: pd.DataFrame,
    by: tuple[str, ...],
    *values: pd.Series | np.ndarray,
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each tender's group, and per group the count of outcomes and the sum of each of `values`."""
    group = grouping.numbered(tenders, by)
    row = tenders.index.get_indexer(outcomes.index)
    of_seen, size = group[row[row >= 0]], group.max(initial=-1) + 1
    columns = (np.ones(len(outcomes)), *values)
    return group, [np.bincount(of_seen, np.asarray(v, float)[row >= 0], size) for v in columns]
