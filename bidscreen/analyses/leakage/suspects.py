"""Buyers, and firms at a buyer, ranked by how often the later bid just won instead of just lost."""

import numpy as np
import pandas as pd
from scipy.special import betainc

from bidscreen.analyses.leakage.fair import FairModels
from bidscreen.analyses.leakage.finishes import CLOSE, WIDE, outcomes

_RISK = 0.025  # For each of the two lists.
# A group is tested where the later bid came last, where a rival was still to come, and in both.
_PARTS_OF_RISK = {"last": 0.7, "early": 0.2, "any": 0.1}
# Honest odds vary from buyer to buyer, so a group is tested against more than the market's.
_ALLOWANCE = 1.15
# With fewer, even winning them all would be within that risk.
FEWEST_FINISHES = 6
_PAIRED = 2**31


def rank(comparisons: pd.DataFrame, fair: FairModels | None) -> list[pd.DataFrame]:
    """The buyers, and the pairs of buyer and winner, strongest evidence first.

    Each is indexed by its number from `_groups`.
    """
    counts = _counts(comparisons, fair).assign(tenders=comparisons["tested"].astype(int))
    last, (buyer, pair) = comparisons["rivals_after"].to_numpy() == 0, _groups(comparisons)
    close = (counts["close_wins"] + counts["close_losses"]).to_numpy() > 0
    pair = np.where(pd.Index(pair).isin(pair[close]), pair, -1)
    buyers, pairs = _ranked(counts, buyer, last), _ranked(counts, pair, last)
    pairs = pairs[pairs["close_wins"] > 0]
    names, firms = (comparisons[name].cat.categories for name in ("buyer", "later_bidder"))
    buyers.insert(0, "buyer", names.take(buyers.index).astype("str"))
    pairs.insert(0, "buyer", names.take(pairs.index // _PAIRED).astype("str"))
    pairs.insert(1, "winner", firms.take(pairs.index % _PAIRED).astype("str"))
    return [buyers, pairs]


def _groups(comparisons: pd.DataFrame) -> list[np.ndarray]:
    """A number for each row's buyer, and one for its buyer and later bidder; -1 if unnamed."""
    buyer, firm = (comparisons[name].cat.codes.to_numpy(int) for name in ("buyer", "later_bidder"))
    return [buyer, np.where((buyer < 0) | (firm < 0), -1, buyer * _PAIRED + firm)]


def _counts(comparisons: pd.DataFrame, fair: FairModels | None) -> pd.DataFrame:
    won, lost = outcomes(comparisons).T
    fair_odds = fair.highest_odds(comparisons) if fair else 1
    if fair and fair.pursued:
        # An honest firm that beats a favourite by a little must not take its place on the list.
        won, lost = (side * (comparisons["undercut_before"].to_numpy() < 1) for side in (won, lost))
    close, wide = comparisons["margin"].to_numpy() < CLOSE, comparisons["margin"].to_numpy() >= WIDE
    columns = {
        "close_wins": won * close,
        "close_losses": lost * close,
        "fair_wins": (won + lost) * close * fair_odds / (1 + fair_odds),
        "wide_wins": won * wide,
        "fair_wide_wins": lost * fair_odds * wide,
    }
    return pd.DataFrame(columns, comparisons.index, copy=False)


def with_expected_leaks(
    ranked: list[pd.DataFrame], comparisons: pd.DataFrame, probability: np.ndarray
) -> list[pd.DataFrame]:
    some = comparisons["tested"].to_numpy() & (probability > 0)
    tables = []
    for table, group in zip(ranked, _groups(comparisons), strict=True):
        row = table.index.get_indexer(group[some])
        leaks = np.bincount(row + 1, probability[some], len(table) + 1)[1:].astype(float)
        tables.append(table.assign(expected_leaks=leaks).reset_index(drop=True))
    return tables


def leaks_by_buyer(buyers: pd.DataFrame, pairs: pd.DataFrame) -> pd.Series:
    """The close wins beyond the fair odds at each buyer that stands out, alone or with a firm.
    Strongest evidence first."""
    found = [
        table["surplus_wins"].groupby(table["buyer"].astype("str"), sort=False).sum()
        for table in (buyers[buyers["significant"]], pairs[pairs["significant"]])
    ]
    return pd.concat(found).groupby(level=0, sort=False).max()


def _ranked(counts: pd.DataFrame, group: np.ndarray, last: np.ndarray) -> pd.DataFrame:
    """`last` is whether the later bid came last of all."""
    named = group >= 0
    numbers, row = np.unique(group[named], return_inverse=True)
    cell, size = 2 * row + last[named], 2 * len(numbers)
    sums = pd.DataFrame(
        {name: np.bincount(cell, counts[name].to_numpy()[named], size) for name in counts},
        numbers.repeat(2),
    ).astype(counts.dtypes)
    groups = {"last": sums.iloc[1::2], "early": sums.iloc[::2]}
    whole = groups["any"] = groups["last"] + groups["early"]
    tests = [_tested(groups[part]) for part in _PARTS_OF_RISK]
    p_values, surpluses = np.array(tests).transpose(1, 2, 0)
    table = whole[["tenders", "close_wins", "close_losses", "fair_wins"]].assign(
        surplus_wins=surpluses.max(axis=1),
        p_value=(p_values / list(_PARTS_OF_RISK.values())).min(axis=1).clip(0, 1),
    )
    table["adjusted_p"] = _adjusted(table["p_value"], table["close_wins"] + table["close_losses"])
    table["significant"] = table["adjusted_p"] <= _RISK
    order = ["adjusted_p", "p_value", "surplus_wins"]
    return table.sort_values(order, ascending=[True, True, False], kind="stable")


def _tested(groups: pd.DataFrame) -> list[pd.Series]:
    """The p-value of each group's close wins, and how many of them the fair odds leave over."""
    wins, losses, fair = (groups[name] for name in ("close_wins", "close_losses", "fair_wins"))
    # A group whose later bids also win by a mile has a firm that is honestly cheap and late.
    habit = np.sqrt(((groups["wide_wins"] + 3) / (groups["fair_wide_wins"] + 3)).clip(lower=1))
    fair_odds = (fair / (wins + losses - fair)).fillna(1)
    odds = fair_odds.clip(lower=1) * habit * _ALLOWANCE
    p_value = betainc(wins, losses + 1, odds / (1 + odds)).where(wins > 1e-6, 1.0)
    return [p_value, (wins - fair_odds * losses).clip(lower=0)]


def _adjusted(p_value: pd.Series, finishes: pd.Series) -> np.ndarray:
    """Benjamini and Hochberg's adjustment, among the groups with enough close finishes to stand
    out at all."""
    able = (finishes >= FEWEST_FINISHES).to_numpy()
    adjusted = np.ones(len(p_value))
    if able.any():
        from scipy.stats import false_discovery_control

        adjusted[able] = false_discovery_control(p_value.to_numpy()[able])
    return adjusted
