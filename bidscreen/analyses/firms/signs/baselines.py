"""What other firms do: a measure by kind of tender, and a rate by buyer and tender."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

_PRIOR_TENDERS = 10
_PRIOR_TRIALS = 5


@dataclass(frozen=True, eq=False)
class Baseline:
    """Per tender of a set, the usual value, and the variance of the set's mean of those."""

    tenders: np.ndarray
    usual: np.ndarray
    variance: np.ndarray

    def take(self, rows: np.ndarray) -> "Baseline":
        return Baseline(self.tenders[rows], self.usual[rows], self.variance[rows])

    def at(self, tenders: np.ndarray) -> np.ndarray:
        """For one set, whose tenders are sorted."""
        return self.usual[self.tenders.searchsorted(tenders)]


@dataclass(frozen=True, eq=False)
class Contexts:
    """`measure` is per tender, less its mean, and NaN where unknown. `noise` is its variance.

    `cell` and `rest` have a row per kind of context and a column per tender; `rest` is what the
    earlier rows left unexplained. `weight` is a cell's `count` plus the shrinkage towards zero.
    """

    measure: np.ndarray
    cell: np.ndarray
    rest: np.ndarray
    total: np.ndarray
    count: np.ndarray
    weight: np.ndarray
    noise: float
    known: int

    def fitted(self) -> np.ndarray:
        return (self.total / self.weight)[self.cell].sum(axis=0)

    def for_its_trade(self) -> np.ndarray:
        """The measure less the effects of what is bought and how, the first two contexts."""
        return np.where(np.isnan(self.measure), np.nan, self.rest[2])

    def without(self, *sets: np.ndarray) -> Baseline:
        """What the other tenders say of each set, so that a ring does not set its own standard."""
        tenders = np.concatenate(sets)
        of_set = np.repeat(np.arange(len(sets)), [len(one) for one in sets])
        cell, rest = self.cell.take(tenders, axis=1), self.rest.take(tenders, axis=1)
        at, measure = (
            pd.factorize((of_set * len(self.total) + cell).ravel())[0],
            self.measure[tenders],
        )
        known = ~np.isnan(measure)

        def in_cell(values: np.ndarray) -> np.ndarray:
            return np.bincount(at, values.ravel())[at].reshape(cell.shape)

        def in_set(values: np.ndarray | int) -> np.ndarray:
            return np.bincount(of_set, np.where(known, values, 0))[of_set]

        own, count = in_cell(np.tile(known, len(cell))), in_set(1)
        total, weight = self.total[cell] - in_cell(rest), self.weight[cell] - own
        variance = self.noise * in_set((own / weight).sum(axis=0)) / np.maximum(count, 1) ** 2
        # A large ring also moves the market's mean, which counts as far as the cells are silent.
        others = -in_set(measure) / (self.known - count + _PRIOR_TENDERS)
        silent = (1 - (self.count[cell] - own) / weight).prod(axis=0)
        return Baseline(tenders, (total / weight).sum(axis=0) + others * silent, variance)


def cells_of(tenders: pd.DataFrame) -> np.ndarray:
    """Per kind of context and tender, the number of its cell. No two kinds share a number.

    The year and the number of bids are no contexts: a ring has its years, and keeps rivals away.
    """
    kinds = [tenders[name] for name in ("category", "procedure", "region", "buyer")]
    kinds += [np.log(tenders["lowest_price"]).round()]
    cell = np.array([pd.factorize(kind, use_na_sentinel=False)[0] for kind in kinds])
    sizes = cell.max(axis=1) + 1
    return cell + (sizes.cumsum() - sizes)[:, None]


def fit_contexts(cell: np.ndarray, measure: np.ndarray) -> Contexts:
    known = ~np.isnan(measure)
    measure = measure - measure[known].sum() / max(known.sum(), 1)
    rest = np.nan_to_num(measure)
    noise = float((rest**2).sum() / max(known.sum(), 1))
    rests, sums = [], []
    for kind in cell - cell.min(axis=1)[:, None]:
        total, count = np.bincount(kind, rest), np.bincount(kind, known)
        weight = count + shrinkage(total, count, noise)
        rests.append(rest)
        sums.append([total, count, weight])
        rest = rest - (total / weight)[kind] * known
    total, count, weight = np.concatenate(sums, axis=1)
    return Contexts(measure, cell, np.array(rests), total, count, weight, noise, known.sum())


def shrinkage(total: np.ndarray, weight: np.ndarray, noise: float) -> float:
    """The weight of zero as a guess at an effect: great where cells differ no more than noise."""
    used = weight > 0
    beyond = (total[used] ** 2 / weight[used]).sum() - noise * used.sum()
    return max(noise * weight.sum() / beyond, 0.5) if beyond > 0 else np.inf


@dataclass(frozen=True, eq=False)
class Rates:
    """`counts` has two rows, hits and trials, per tender. `of_buyer` has their sums per buyer."""

    counts: np.ndarray
    buyer: np.ndarray
    of_buyer: np.ndarray
    usual: float

    def without(self, hits: np.ndarray, trials: np.ndarray) -> np.ndarray:
        """The market's rate without so many of its hits and trials."""
        all_hits, all_trials = self.of_buyer.sum(axis=1)
        return (all_hits - hits + 1) / (all_trials - trials + 2)

    def among_others(self, sample: np.ndarray, tenders: np.ndarray, own: np.ndarray) -> np.ndarray:
        """The highest of the three rates, leaving out each sample's `own` hits and trials."""
        buyer = self.buyer[tenders]
        at = pd.factorize(sample * self.of_buyer.shape[1] + buyer)[0]
        at_buyer = self.of_buyer[:, buyer] - [np.bincount(at, counts)[at] for counts in own]
        rate = self.without(*(np.bincount(sample, counts)[sample] for counts in own))
        for hits, trials in (at_buyer, self.counts[:, tenders] - own):
            rate = np.maximum(rate, (hits + _PRIOR_TRIALS * rate) / (trials + _PRIOR_TRIALS))
        return np.minimum(rate, 1)


def rates_of(hits: np.ndarray, trials: np.ndarray, tenders: pd.DataFrame) -> Rates:
    buyer = pd.factorize(tenders["buyer"], use_na_sentinel=False)[0]
    of_buyer = np.array([np.bincount(buyer, hits), np.bincount(buyer, trials)])
    return Rates(np.array([hits, trials]), buyer, of_buyer, (hits.sum() + 1) / (trials.sum() + 2))
