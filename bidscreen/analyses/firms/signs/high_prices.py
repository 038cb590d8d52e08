"""The best price is nearer the estimate, or further above it, than in comparable tenders."""

import numpy as np
from scipy.special import ndtr

from bidscreen.analyses.firms.pairs import Encounters
from bidscreen.analyses.firms.participation import Meetings
from bidscreen.analyses.firms.signs import surprises
from bidscreen.analyses.firms.signs.baselines import Baseline
from bidscreen.analyses.firms.signs.interface import Batch, ConductSign, Measurement, with_enough
from bidscreen.text import wording
from bidscreen.text.exhibits import Tally

# To be named, a price is this share of the estimate above the usual one.
_DEARER = 0.015


class HighPrices(ConductSign):
    name, label, topic, kind = "high_prices", "high prices", "Price level", "prices"
    causes = {
        "niche": "The estimates for their kind of work may be too low, or few firms may be able "
        "to do it.",
        "costs": "Costs may have risen ahead of the estimates while they bid.",
        "reform": "The rules of that time may have kept competition down for all firms.",
        "tariff": "Their prices may follow a list or the published estimate.",
        "records": "Their buyer may enter the best bid as its estimate.",
        "rules": "Strict rules may have removed the cheaper bids.",
    }
    of_firm = "High prices", "Its tenders go for unusually much, against the estimate."
    of_pair = "High prices", "Their tenders go for unusually much, against the estimate."

    def measure(self, batch: Batch) -> dict[int, Measurement]:
        return self.against(batch.sample, batch.baseline(self.norms.levels))

    def against(self, sample: np.ndarray, baseline: Baseline) -> dict[int, Measurement]:
        norms = self.norms
        rows, samples = with_enough(sample, ~np.isnan(norms.level[baseline.tenders]))
        if not samples:
            return {}
        baseline = baseline.take(rows)
        place = ndtr(samples.median(baseline.usual)) * (len(norms.sorted_levels) - 1)
        seen = samples.median(norms.level[baseline.tenders])
        typical = norms.sorted_levels[place.astype(int)]
        score = samples.mean(norms.levels.measure[baseline.tenders] - baseline.usual)
        # Estimates err by trade.
        variances = surprises.niche_variances(
            surprises.BETWEEN_FIRMS, samples.mean(baseline.variance)
        )
        surprise, for_a_look = surprises.of_scores(score, samples.sizes, np.sqrt(variances))
        notability = surprises.damped(for_a_look, seen >= typical + _DEARER)
        return samples.measurements(
            surprise=surprise, notability=notability, observed=seen, usual=typical
        )

    def clause(self, seen: Measurement, meetings: Meetings) -> str:
        return (
            f"the best bid in their tenders is typically {wording.percent(seen.observed, 0)} of "
            f"the estimate, against {wording.percent(seen.usual, 0)} in comparable tenders"
        )

    def tally(self, seen: Measurement, meetings: Meetings) -> Tally:
        reading = "has the best valid bid as a share of the estimate."
        return Tally(reading, meetings.tenders, self.norms.level[meetings.tenders], False)

    def between(self, encounters: Encounters) -> np.ndarray:
        return self.of_entrants(encounters)[encounters.entrant[0]]

    def of_entrants(self, encounters: Encounters) -> np.ndarray:
        return self.norms.levels.for_its_trade()[self.participation.tender]

    def surprise_of_mean(self, mean: np.ndarray, count: np.ndarray) -> np.ndarray:
        return surprises.of_shrunk_mean(mean, count)
