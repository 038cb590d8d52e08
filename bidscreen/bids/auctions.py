"""Open auctions, told from the order in which the bids came.

In an auction the winner bids last, and so does a firm that saw its rivals' sealed bids. But only in
an auction does the runner-up also come after everyone whom it beat.
"""

import logging
from collections.abc import Iterator

import numpy as np
import pandas as pd

from bidscreen.bids import grouping

_GROUPINGS = (
    ("procedure",), ("category",), ("buyer",),
    ("procedure", "category"), ("procedure", "buyer"), ("category", "buyer"),
)  # fmt: skip
# The chance that the winner is last where many, most and all tenders leak. The last is also an
# auction's, so that only the order of the losers tells the two apart.
_WINNER_LAST = (0.7, 0.85, 0.96)
# The chance that the runner-up is next in a lively auction, and in a sluggish one, where many never
# better their first bid.
_RUNNER_UP_NEXT, _SLUGGISH_SHARE = (0.87, 0.68), 0.25
# Cheap firms are later under seal too: among n the cheapest is last with a chance of n ** power.
_SEALED_POWERS = (-0.8, -0.4)
# The Dirichlet prior's counts for each kind of group: honest, the three that leak, and auctions.
_PRIOR = np.array([1, 0.1, 0.1, 0.1, 0.003])
# The fit has converged once no chance moves by this much in a round. A rare kind starts so small
# that it moves less than that in the first rounds.
_TOLERANCE, _FEWEST_ROUNDS, _MOST_ROUNDS = 1e-4, 50, 3_000
_FEWEST_TENDERS = 5
# An auction taken for a sealed tender accuses its buyer, which is worse than a test left undone.
_LIKELY_ENOUGH = 0.2
# A procedure or category with this many buyers does not leak in every tender.
_MANY_BUYERS = 5
# The gap that `are_mixed_in` sees where one tender in twenty is an auction, and its least z-score.
_MIXED_GAP, _MIXED_Z = 0.05, 3.0


def order_of_bids(bids: pd.DataFrame, tenders: int) -> pd.DataFrame:
    """Per tender whose order is known: `n_bids`, `winner_last` and `runner_up_next`.

    `bids` has each firm's best bid, sorted by tender and price.
    """
    tender, price = bids["tender"].to_numpy(), bids["price"].to_numpy()
    time = np.where(bids["submitted_at"].isna(), np.nan, bids["submitted_at"].array.view("i8"))
    count = grouping.count(tender, tenders)
    first = np.cumsum(count) - count
    dearer = np.arange(len(tender)) - first[tender] >= 2
    rest = np.fmax(grouping.most(tender[dearer], time[dearer], tenders), -np.inf)
    timed = np.flatnonzero((count >= 2) & (np.bincount(tender, np.isnan(time), tenders) == 0))
    best, rest = first[timed], rest[timed]
    winner, runner_up = time[best], time[best + 1]
    # Equal times say nothing of the order, and equal prices are sorted by their times.
    known = (price[best] < price[best + 1]) & (winner != runner_up) & (runner_up != rest)
    columns = {
        "n_bids": count[timed],
        "winner_last": winner > np.maximum(runner_up, rest),
        "runner_up_next": runner_up > rest,
    }
    return pd.DataFrame(columns, index=timed)[known]


def find(tenders: pd.DataFrame, order: pd.DataFrame) -> Iterator[pd.Series]:
    """The tenders of each kind of group that behaves like auctions, with the group in words.

    `tenders` are those still in question, and `order` is from `order_of_bids`.
    """
    # Lots share their times, so a tender counts once.
    row = tenders.index.get_indexer(order.index)
    order, row = order[row >= 0], row[row >= 0]
    order = order[np.diff(grouping.procurements(tenders)[row], prepend=-1) > 0]
    if len(order) < _FEWEST_TENDERS:
        return
    # Tenders with as many bids in the same order fit alike. Those of unknown order add nothing.
    kind = pd.Series(grouping.numbered(order, tuple(order)), order.index)
    fits = _log_likelihoods(order[~kind.duplicated()], _sealed_power(order))
    fits = np.vstack([fits, np.zeros(fits.shape[1])])
    kind = kind.reindex(tenders.index, fill_value=-1).to_numpy()
    varying = {name for name in ("procedure", "category", "buyer") if _varies(tenders[name])}
    # The whole market is the one group of a procedure that never varies.
    for by in (by for by in _GROUPINGS if varying.issuperset(by) or by == _GROUPINGS[0]):
        if tenders.empty:
            return
        group = grouping.numbered(tenders, by)
        *sealed, lively, sluggish = (np.bincount(group, fit[kind]) for fit in fits.T)
        either = np.logaddexp(
            lively + np.log1p(-_SLUGGISH_SHARE), sluggish + np.log(_SLUGGISH_SHARE)
        )
        sums = np.column_stack([*sealed, either])
        all_leak, auction = _posterior(sums).T
        auction += all_leak * _cannot_all_leak(tenders, group, by)
        found = (auction > _LIKELY_ENOUGH)[group] & (lively != 0)[group]
        if found.any():
            yield grouping.described(tenders[found], by)
            tenders, kind = tenders[~found], kind[~found]


def are_mixed_in(order: pd.DataFrame) -> bool:
    """Whether some of these tenders are auctions, though no group of them is.

    Then the runner-up comes after the other losers more often where the winner came last.
    """
    order = order[order["n_bids"] > 2]
    surplus = (order["runner_up_next"] - 1 / (order["n_bids"] - 1)).groupby(order["winner_last"])
    mean, error = (figure.reindex([True, False]) for figure in (surplus.mean(), surplus.sem()))
    gap = mean[True] - max(mean[False], 0)
    return bool(gap > max(_MIXED_GAP, _MIXED_Z * np.hypot(*error)))


def _varies(values: pd.Series) -> bool:
    return values.nunique(dropna=False) > 1


def _log_likelihoods(order: pd.DataFrame, power: float) -> np.ndarray:
    """A row per tender, and a column per kind of group, as in `_PRIOR`, with two for auctions."""
    count = order["n_bids"].to_numpy(float)

    def fit(seen: str, chance: float | np.ndarray) -> np.ndarray:
        return np.log(np.where(order[seen], chance, 1 - chance))

    losers = [fit("runner_up_next", np.where(count > 2, chance, 1)) for chance in _RUNNER_UP_NEXT]
    sealed = fit("runner_up_next", (count - 1) ** power)
    winners = [fit("winner_last", chance) for chance in (count**power, *_WINNER_LAST)]
    return np.column_stack([*(winner + sealed for winner in winners), *(winners[-1] + losers)])


def _sealed_power(order: pd.DataFrame) -> float:
    """The market's own of the _SEALED_POWERS, fitted on tenders that the last bid did not win."""
    sealed = order[~order["winner_last"] & (order["n_bids"] > 2)]
    powers = np.linspace(*_SEALED_POWERS, 9)
    expected = [((sealed["n_bids"] - 1.0) ** power).sum() for power in powers]
    # A little above what was seen, since one buyer's firms may be later than the market's.
    seen = sealed["runner_up_next"].sum() + 0.03 * len(sealed)
    return float(np.interp(seen, expected, powers)) if len(sealed) >= 30 else _SEALED_POWERS[0]


def _posterior(log_likelihoods: np.ndarray) -> np.ndarray:
    """Each group's chances that all its tenders leak, and that they are auctions.

    The kinds are a mixture with a Dirichlet prior. A group's own prior is how common they are among
    the other groups, so a small buyer is taken for an auctioneer only where many clearly are.
    """
    # Most of a register's small groups fit exactly alike, and are worked out once.
    pattern = grouping.numbered(table := pd.DataFrame(log_likelihoods.round(9)), tuple(table))
    _, first, counts = np.unique(pattern, return_index=True, return_counts=True)
    distinct = log_likelihoods[first]
    likelihoods = np.exp(distinct - distinct.max(axis=1, keepdims=True))
    chances = np.zeros_like(likelihoods)
    for number in range(1, _MOST_ROUNDS + 1):
        before, chances = chances, likelihoods * (_PRIOR + counts @ chances - chances)
        chances /= chances.sum(axis=1, keepdims=True)
        if number >= _FEWEST_ROUNDS and np.abs(chances - before)[:, -2:].max() < _TOLERANCE:
            break
    else:
        logging.getLogger("bidscreen").warning(
            "The search for auctions did not converge. To be sure of them, state the award rule."
        )
    return chances[pattern, -2:]


def _cannot_all_leak(tenders: pd.DataFrame, group: np.ndarray, by: tuple[str, ...]) -> np.ndarray:
    """Where the winner is always last in one part of a market, whoever buys, bids were visible."""
    if "buyer" in by or not group.any():
        return np.zeros(group.max() + 1, dtype=bool)
    return tenders["buyer"].groupby(group).nunique().to_numpy() >= _MANY_BUYERS
