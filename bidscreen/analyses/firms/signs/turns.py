"""The member that has waited longest comes out ahead, as in a bid rotation."""

import numpy as np

from bidscreen.analyses.firms.participation import MOST_COLUMNS, Meetings
from bidscreen.analyses.firms.signs import surprises
from bidscreen.analyses.firms.signs.interface import Batch, ConductSign, Measurement, with_enough
from bidscreen.text.exhibits import Tally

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
        decided, wait, ahead = _waits(batch.sample, batch.prices, batch.firms, batch.won)
        present = batch.firms[decided] >= 0
        sizes = present.sum(axis=1)
        variance = (wait**2).sum(axis=1) / sizes
        due = (wait == wait.max(axis=1)[:, None]) & present
        rows, samples = with_enough(batch.sample[decided], variance > 0)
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

    def tally(self, seen: Measurement, meetings: Meetings) -> Tally:
        own = self.participation
        order = np.argsort(own.occasion[meetings.tenders], kind="stable")
        met = Meetings(meetings.tenders[order], meetings.entrant[order, :MOST_COLUMNS])
        firms, won = np.where(met.present, own.firm[met.entrant], -1), met.values(own.won_outright)
        decided, wait, ahead = _waits(0 * order, met.values(self.log_price), firms, won == 1)
        decided[decided] = wait[np.arange(len(wait)), ahead] >= wait.max(axis=1).clip(min=1)
        reading = (
            "marks those tenders. Ahead is the member that won, or else their lowest bidder. Each "
            "has waited since it was last ahead, and those that never were have waited longest. "
            "Where all have waited alike, the tender does not count."
        )
        return Tally(reading, met.tenders, decided)


def _waits(
    sample: np.ndarray, prices: np.ndarray, firms: np.ndarray, won: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows with one member ahead. In those, each member's wait, and which was ahead."""
    standing = np.where(won, -np.inf, np.where(np.isnan(prices), np.inf, prices))
    best = standing.min(axis=1)
    decided = (best < np.inf) & ((standing == best[:, None]).sum(axis=1) == 1)
    firms, ahead = firms[decided], standing[decided].argmin(axis=1)
    present, last = firms >= 0, _last_ahead(sample[decided], firms, ahead)
    # For each member present: how many of the others have won since it did, less how many not.
    since = np.sign(last[:, None, :] - last[:, :, None]) * present[:, None, :]
    return decided, since.sum(axis=2) * present, ahead


def _last_ahead(sample: np.ndarray, firms: np.ndarray, ahead: np.ndarray) -> np.ndarray:
    """Per entrant, the last earlier row of the sample in which its firm came out ahead, or -1."""
    rows = np.arange(len(firms))
    start = (sample[:, None] * (firms.max(initial=0) + 2) + firms + 1) * len(firms)
    record = np.append(-1, np.sort(start[rows, ahead] + rows))
    return np.maximum(record[record.searchsorted(start + rows[:, None]) - 1] - start, -1)
