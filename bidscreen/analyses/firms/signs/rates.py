"""How often other firms do a thing: in the market, at the buyer and in the tender."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

_PRIOR_TRIALS = 5


@dataclass(frozen=True, eq=False)
class Rates:
    """`counts` has two rows, hits and trials, per tender. `of_buyer` has their sums per buyer."""

    counts: np.ndarray
    buyer: np.ndarray
    of_buyer: np.ndarray
    usual: float

    def among_others(self, sample: np.ndarray, tenders: np.ndarray, own: np.ndarray) -> np.ndarray:
        """The highest of the three rates, leaving out each sample's `own` hits and trials."""
        buyer = self.buyer[tenders]
        at = pd.factorize(sample * self.of_buyer.shape[1] + buyer)[0]
        at_buyer = self.of_buyer[:, buyer] - [np.bincount(at, counts)[at] for counts in own]
        in_tender, rate = self.counts[:, tenders] - own, np.full(len(tenders), self.usual)
        for hits, trials in (at_buyer, in_tender):
            rate = np.maximum(rate, (hits + _PRIOR_TRIALS * rate) / (trials + _PRIOR_TRIALS))
        return np.minimum(rate, 1)


def rates_of(hits: np.ndarray, trials: np.ndarray, tenders: pd.DataFrame) -> Rates:
    buyer = pd.factorize(tenders["buyer"], use_na_sentinel=False)[0]
    of_buyer = np.array([np.bincount(buyer, hits), np.bincount(buyer, trials)])
    return Rates(np.array([hits, trials]), buyer, of_buyer, (hits.sum() + 1) / (trials.sum() + 2))
