"""Bids that are withdrawn or faulty where a fellow member wins: rivals on paper only."""

import numpy as np

from bidscreen.analyses.firms.pairs import Encounters
from bidscreen.analyses.firms.participation import Meetings
from bidscreen.analyses.firms.signs import surprises
from bidscreen.analyses.firms.signs.baselines import rates_of
from bidscreen.analyses.firms.signs.interface import (
    Batch,
    ConductSign,
    Measurement,
    Samples,
    with_enough,
)
from bidscreen.bids import grouping
from bidscreen.bids.exclusions import Exclusion
from bidscreen.text import wording
from bidscreen.text.exhibits import Tally

_NEARLY_ALWAYS = 0.6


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
        dropped = (self.dropped[meetings.entrant] & meetings.present)[rows]
        own = np.array([dropped.sum(axis=1), (meetings.sizes - winners)[rows]])
        others = self.rates.among_others(batch.sample[rows], meetings.tenders[rows], own)
        share, nearby = samples.mean(own[0] / own[1]), samples.mean(others)
        usual = np.full(len(samples), self.rates.usual)
        surprise, notability = surprises.of_share(share, samples.sizes, np.array([nearby, usual]))
        # One member that drops out nearly every time is worth a look, however the others fare.
        of_one = _most_of_one_firm(samples, batch.firms[rows], dropped) / samples.sizes
        members = samples.mean(meetings.sizes[rows])
        one_sided = surprises.of_share(of_one, samples.sizes, usual * (1 - 1 / members), odds=1)
        one_sided = (one_sided - np.log(members)) * (
            of_one >= np.maximum(_NEARLY_ALWAYS, 2 * usual)
        )
        return samples.measurements(
            surprise=surprise,
            notability=np.maximum(notability, one_sided),
            observed=share,
            usual=usual,
            nearby=nearby,
        )

    def clause(self, seen: Measurement, meetings: Meetings) -> str:
        participation, entrant = self.participation, meetings.entrant
        won = meetings.present & participation.won_outright[entrant]
        dropped = meetings.present & self.dropped[entrant] & won.any(axis=1)[:, None]
        won &= dropped.any(axis=1)[:, None]

        def who(rows: np.ndarray, otherwise: str) -> str:
            firms = np.unique(participation.firm[entrant[rows]])
            return participation.names[firms[0]] if len(firms) == 1 else otherwise

        return (
            f"in {dropped.any(axis=1).sum():,} of these {len(meetings):,} tenders "
            f"{who(won, 'one of them')} won and {who(dropped, 'another')} withdrew or was "
            f"disqualified, as {wording.percent(seen.usual, 0)} of all losing bids are"
            + seen.at_their_buyers(wording.percent(seen.nearby, 0))
        )

    def tally(self, seen: Measurement, meetings: Meetings) -> Tally:
        won, dropped = (
            (meetings.present & one[meetings.entrant]).any(axis=1)
            for one in (self.participation.won_outright, self.dropped)
        )
        reading = "marks those tenders. A win among bids tied at a price floor is not counted."
        return Tally(reading, meetings.tenders, won & dropped)

    def between(self, encounters: Encounters) -> np.ndarray:
        one_won = np.not_equal(*self.participation.won[encounters.entrant]) & self.recorded
        return np.where(one_won, self.dropped[encounters.entrant].any(axis=0), np.nan)

    def of_entrants(self, encounters: Encounters) -> np.ndarray:
        return np.where(~self.participation.won & self.recorded, self.dropped, np.nan)

    def surprise_of_mean(self, mean: np.ndarray, count: np.ndarray) -> np.ndarray:
        return surprises.of_share(mean, count, self.rates.usual)


def _most_of_one_firm(samples: Samples, firms: np.ndarray, hit: np.ndarray) -> np.ndarray:
    keys, counts = np.unique(
        (firms * len(samples) + samples.of_row[:, None])[hit], return_counts=True
    )
    return np.nan_to_num(grouping.most(keys % max(len(samples), 1), counts, len(samples)))
