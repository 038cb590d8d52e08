"""One member is clearly lowest, and the others bunch above it.

The relative distance of Imhof, Karagök and Rutz (2018), within a group.
"""

import numpy as np
from scipy.special import gammainc, log_ndtr

from bidscreen.analyses.firms.participation import MOST_COLUMNS, Meetings
from bidscreen.analyses.firms.signs import surprises
from bidscreen.analyses.firms.signs.interface import (
    Batch,
    ConductSign,
    Measurement,
    Samples,
    with_enough,
)
from bidscreen.analyses.firms.signs.norms import lead
from bidscreen.text import wording
from bidscreen.text.exhibits import Tally

_ALLOWANCE = 0.25
_NEAR_MISS_ALLOWANCE, _MOST_NEAR_MISS_TRIALS = 1.15, 100


class CoverPrices(ConductSign):
    name, label, topic, kind = "cover_prices", "bunched losing bids", "Losing bids", "gaps"
    causes = {
        "unequal_costs": "Each time one of them may be much cheaper, with the nearest plant or "
        "idle crews, while the others send list prices.",
    }

    def measure(self, batch: Batch) -> dict[int, Measurement]:
        sizes, reference = (~np.isnan(batch.prices)).sum(axis=1), self.norms.lead
        rows, samples = with_enough(batch.sample, sizes >= 3)
        if not samples or not reference.values:
            return {}
        sizes, gaps = sizes[rows], lead(batch.prices[rows])
        scores = reference.scores(gaps, sizes)
        # A firm that is simply cheaper leaves the same gap.
        cheaper = dominance(samples, batch.prices[rows], batch.firms[rows])
        surprise = surprises.of_scores(samples.mean(scores), samples.sizes, _ALLOWANCE + cheaper)
        return samples.measurements(
            surprise=surprise,
            notability=surprise,
            observed=samples.median(gaps),
            usual=samples.median(reference.medians(sizes)),
            as_second=_no_near_misses(samples, scores, cheaper),
        )

    def clause(self, seen: Measurement, meetings: Meetings) -> str:
        return (
            f"the step from their lowest bid to the next is typically "
            f"{wording.percent(seen.observed, 0)} of their whole price range, against "
            f"{wording.percent(seen.usual, 0)} among other bids"
        )

    def tally(self, seen: Measurement, meetings: Meetings) -> Tally:
        prices = meetings.values(self.log_price)[:, :MOST_COLUMNS]
        rows = (~np.isnan(prices)).sum(axis=1) >= 3
        reading = "has that step, in logarithms, where three of them or more have a price."
        return Tally(reading, meetings.tenders[rows], lead(prices[rows]), False)


def _no_near_misses(samples: Samples, scores: np.ndarray, cheaper: np.ndarray) -> np.ndarray:
    """Equal rivals now and then lose by a hair. Cover bids keep a safe distance every time."""
    # Among honest rivals, each is exponential with a mean of 1.
    nearness = samples.mean(-log_ndtr(np.maximum(scores, -2.5))) * _NEAR_MISS_ALLOWANCE + cheaper
    trials = samples.sizes / (1 + samples.sizes / _MOST_NEAR_MISS_TRIALS)
    return -np.log(np.maximum(gammainc(trials, trials * nearness), 1e-300))


def dominance(samples: Samples, prices: np.ndarray, firms: np.ndarray) -> np.ndarray:
    """From 0 where members are lowest about equally often, to 1 where one always is."""
    priced = ~np.isnan(prices)
    lowest = prices == np.fmin.reduce(prices, axis=1)[:, None]
    keys, member = np.unique(
        (firms * len(samples) + samples.of_row[:, None])[priced], return_inverse=True
    )
    fair, got = (
        np.bincount(member, (one / one.sum(axis=1)[:, None])[priced]) for one in (priced, lowest)
    )
    of_member, most = keys % len(samples), np.zeros(len(samples))
    np.maximum.at(most, of_member, (got - fair) / (samples.sizes[of_member] - fair))
    return most**2
