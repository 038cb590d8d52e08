"""The member that has waited longest comes out ahead, as in a bid rotation."""

import numpy as np

from bidscreen.analyses.firms.participation import Meetings
from bidscreen.analyses.firms.signs import surprises
from bidscreen.analyses.firms.signs.interface import Batch, ConductSign, Measurement, with_enough

# A full order book makes honest firms take turns a little.
_ALLOWANCE = 0.25


class Turns(ConductSign):
    name, label, topic, kind = "turns", "taking turns", "Turns", "turns"
    causes = {
        "unequal_costs": "A firm that has just won may be too busy to bid keenly for the next "
        "contract.",
    }
    consecutive = True

    def measure(self, batch: Batch) -> dict[int, Measurement]:
        prices = np.where(np.isnan(batch.prices), np.inf, batch.prices)
        standing = np.where(batch.won, -np.inf, prices)
        best = standing.min(axis=1)
        decided = (best < np.inf) & ((standing == best[:, None]).sum(axis=1) == 1)
        sample, firms = batch.sample[decided], batch.firms[decided]
        ahead = standing[decided].argmin(axis=1)
        present, last = firms >= 0, _last_ahead(sample, firms, ahead)
        # For each member present: how many of the others have won since it did, less how many not.
        since = np.sign(last[:, None, :] - last[:, :, None]) * present[:, None, :]
        wait, sizes = since.sum(axis=2) * present, present.sum(axis=1)
        variance = (wait**2).sum(axis=1) / sizes
        due = (wait == wait.max(axis=1)[:, None]) & present
        rows, samples = with_enough(sample, variance > 0)
        scores = wait[rows, ahead[rows]] / np.sqrt(variance[rows])
        surprise = surprises.of_scores(samples.mean(scores), samples.sizes, _ALLOWANCE)
        return samples.measurements(
            surprise=surprise,
            notability=surprise,
            observed=samples.total(due[rows, ahead[rows]]),
            usual=samples.total((due.sum(axis=1) / sizes)[rows]),
        )

    def clause(self, seen: Measurement, meetings: Meetings) -> str:
        return (
            f"the member that had waited longest came out ahead in {seen.observed:,.0f} of these "
            f"{len(meetings):,} tenders, against {seen.usual:,.1f} by chance"
        )


def _last_ahead(sample: np.ndarray, firms: np.ndarray, ahead: np.ndarray) -> np.ndarray:
    """Per entrant, the last earlier row of the sample in which its firm came out ahead, or -1."""
    rows = np.arange(len(firms))
    start = (sample[:, None] * (firms.max(initial=0) + 2) + firms + 1) * len(firms)
    record = np.append(-1, np.sort(start[rows, ahead] + rows))
    return np.maximum(record[record.searchsorted(start + rows[:, None]) - 1] - start, -1)
