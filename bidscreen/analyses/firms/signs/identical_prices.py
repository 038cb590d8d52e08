"""Members bid the very same price, where no floor, round figure or round discount explains it."""

import numpy as np

from bidscreen.analyses.causes import Cause, Explanations
from bidscreen.analyses.firms.participation import Meetings
from bidscreen.analyses.firms.signs import surprises
from bidscreen.analyses.firms.signs.baselines import rates_of
from bidscreen.analyses.firms.signs.interface import Batch, ConductSign, Measurement, with_enough
from bidscreen.analyses.indexing import is_round, is_whole
from bidscreen.bids import grouping
from bidscreen.text import wording
from bidscreen.text.exhibits import Tally

_ROUND_DIGITS = 3
# A tariff is ruled out by so many like tenders of other firms, with this part of the group's ties.
_FEWEST_OTHERS, _SELDOM = 20, 0.2
_LARGEST_JOINT_BID = 3


class IdenticalPrices(ConductSign):
    name, label, topic, kind = "identical_prices", "identical prices", "Identical prices", "prices"
    causes = {
        "tariff": "Their prices may follow a tariff or one supplier's list.",
        "records": "The partners of a joint bid may be listed row by row.",
    }
    set_by_buyer, implies = True, "close_prices"

    def __post_init__(self) -> None:
        """`tied` is per entrant: whether a rival has its price, and that is no round one."""
        participation, tenders = self.participation, self.market.tenders
        tender, price = participation.tender, self.log_price
        # Entrants are in order of price, and partners share a side.
        same = (np.diff(tender) == 0) & (np.diff(price) == 0) & (np.diff(participation.side) != 0)
        self.tied = np.r_[False, same] | np.r_[same, False]
        amount, estimate = (
            np.exp(price[self.tied]),
            tenders["reserve_price"].to_numpy()[tender[self.tied]],
        )
        self.tied[self.tied] = ~(
            is_round(amount, _ROUND_DIGITS) | is_whole(amount / estimate * 200)
        )
        priced = np.bincount(tender, ~np.isnan(price), len(tenders))
        self.rates = rates_of(
            np.bincount(tender, self.tied, len(tenders)), priced * (priced > 1), tenders
        )

    def _among_members(self, meetings: Meetings) -> np.ndarray:
        """Per member and meeting, whether it ties with a fellow member."""
        ties = meetings.present & self.tied[meetings.entrant]
        rows = np.flatnonzero(ties.sum(axis=1) > 1)
        found = np.zeros_like(ties)
        found[rows] = ties[rows] & (meetings.take(rows).distances(self.log_price) == 0).any(axis=2)
        return found

    def measure(self, batch: Batch) -> dict[int, Measurement]:
        """Only where some tie, so that the sign costs the many groups without any no power."""
        tied = self._among_members(batch.meetings).sum(axis=1)
        sizes, has_ties = (~np.isnan(batch.prices)).sum(axis=1), np.bincount(batch.sample, tied) > 0
        rows, samples = with_enough(batch.sample, (sizes > 1) & has_ties[batch.sample])
        if not samples:
            return {}
        own = np.array([tied, sizes])[:, rows]
        others = self.rates.among_others(batch.sample[rows], batch.meetings.tenders[rows], own)
        share, nearby = samples.mean(own[0] / own[1]), samples.mean(others)
        usual = self.rates.without(samples.total(own[0]), samples.total(own[1]))
        surprise, notability = surprises.of_share(share, samples.sizes, np.array([nearby, usual]))
        return samples.measurements(
            surprise=surprise,
            notability=surprises.damped(notability),
            observed=share,
            usual=usual,
            nearby=nearby,
        )

    def clause(self, seen: Measurement, meetings: Meetings) -> str:
        ties = self._among_members(meetings).any(axis=1).sum()
        return (
            f"two of them or more bid exactly the same price in {ties:,} of these "
            f"{len(meetings):,} tenders, as {wording.percent(seen.usual)} of other bids do"
            + seen.at_their_buyers(wording.percent(seen.nearby, 0))
        )

    def tally(self, seen: Measurement, meetings: Meetings) -> Tally:
        reading = "marks those tenders. Ties at a round price or a price floor are not counted."
        return Tally(reading, meetings.tenders, self._among_members(meetings).max(axis=1))

    def rules_out(self, own: Meetings, elsewhere: Meetings) -> Explanations:
        tied, tenders, found = self._among_members(own), self.market.tenders, dict[Cause, str]()
        rows = tied.any(axis=1)
        if not rows.any():
            return {}
        category = grouping.numbered(tenders, ("category",))
        others = np.isin(category, category[own.tenders[rows]]) & (self.rates.counts[1] > 0)
        others[own.tenders] = others[elsewhere.tenders] = False
        theirs = (self.rates.counts[0][others] > 0).sum()
        if others.sum() >= _FEWEST_OTHERS and theirs < _SELDOM * rows.mean() * others.sum():
            found["tariff"] = "Other firms that bid for the same kind of work seldom tie."
        sent = self.participation.values(self.market, "submitted_at").array.take(
            own.entrant.ravel()
        )
        sent = np.where(tied, sent.view("i8").reshape(tied.shape), np.nan)[rows]
        alone = (tied & self.participation.won[own.entrant]).sum(axis=1) == 1
        rivals = (alone & tenders["award_stated"].to_numpy()[own.tenders])[rows]
        rivals |= np.nanmax(sent, axis=1) > np.nanmin(sent, axis=1)
        unrecorded = self.market.lacks("won") and self.market.lacks("submitted_at")
        if (
            rivals | (bool(unrecorded) & (tied[rows].sum(axis=1) > _LARGEST_JOINT_BID))
        ).mean() > 0.5:
            found["records"] = (
                "The tied bids are separate ones, and no joint bid listed by partner."
            )
        return found
