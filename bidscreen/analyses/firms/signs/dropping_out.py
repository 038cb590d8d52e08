"""Bids that are withdrawn or faulty where a fellow member wins: rivals on paper only."""

import numpy as np

from bidscreen.analyses.firms.pairs import Encounters
from bidscreen.analyses.firms.signs import surprises
from bidscreen.analyses.firms.signs.baselines import rates_of
from bidscreen.analyses.firms.signs.interface import Batch, ConductSign, Measurement, with_enough
from bidscreen.bids.exclusions import Exclusion
from bidscreen.text import wording


class DroppingOut(ConductSign):
    name, label, kind = "dropping_out", "bids that drop out", "award"
    topic = "Withdrawn and disqualified bids"
    causes = {
        "rules": "A firm may lack a licence or be careless with forms, or the buyer may be strict."
    }
    of_firm = "Drops out", "Its losing bids are often withdrawn or disqualified."
    of_pair = "One drops out", "Where one wins, the other withdraws or is disqualified."
    set_by_buyer = True

    def __post_init__(self) -> None:
        """`dropped` is per entrant, and the rates are among losing bids."""
        market, participation, lost = self.market, self.participation, ~self.participation.won
        out = market.excluded["reason"].isin([Exclusion.WITHDRAWN, Exclusion.DISQUALIFIED])
        self.dropped = np.r_[np.zeros(len(market.bids), bool), out][participation.bid] & lost
        hits, trials = (
            np.bincount(participation.tender, one, len(market.tenders))
            for one in (self.dropped, lost)
        )
        self.rates, self.recorded = rates_of(hits, trials, market.tenders), self.dropped.any()

    def measure(self, batch: Batch) -> dict[int, Measurement]:
        if not self.recorded:
            return {}
        meetings, winners = batch.meetings, batch.won.sum(axis=1)
        rows, samples = with_enough(batch.sample, (winners > 0) & (winners < meetings.sizes))
        dropped = (self.dropped[meetings.entrant] & meetings.present).sum(axis=1)
        own = np.array([dropped, meetings.sizes - winners])[:, rows]
        others = self.rates.among_others(batch.sample[rows], meetings.tenders[rows], own)
        share, nearby = samples.mean(own[0] / own[1]), samples.mean(others)
        usual = np.full(len(samples), self.rates.usual)
        surprise, notability = surprises.of_share(share, samples.sizes, np.array([nearby, usual]))
        return samples.measurements(
            surprise=surprise, notability=notability, observed=share, usual=usual, nearby=nearby
        )

    @staticmethod
    def clause(seen: Measurement) -> str:
        return (
            f"where one of them won, {wording.percent(seen.observed, 0)} of the others' bids were "
            f"withdrawn or disqualified, against a usual {seen.usual_share}"
        )

    def between(self, encounters: Encounters) -> np.ndarray:
        one_won = np.not_equal(*self.participation.won[encounters.entrant]) & self.recorded
        return np.where(one_won, self.dropped[encounters.entrant].any(axis=0), np.nan)

    def of_entrants(self, encounters: Encounters) -> np.ndarray:
        return np.where(~self.participation.won & self.recorded, self.dropped, np.nan)

    def surprise_of_mean(self, mean: np.ndarray, count: np.ndarray) -> np.ndarray:
        return surprises.of_share(mean, count, self.rates.usual)
