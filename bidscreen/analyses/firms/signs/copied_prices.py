"""One member's bill is another's, with a mark-up."""

import numpy as np

from bidscreen.analyses import copies
from bidscreen.analyses.causes import Explanations
from bidscreen.analyses.firms.participation import Meetings
from bidscreen.analyses.firms.signs import surprises
from bidscreen.analyses.firms.signs.baselines import rates_of
from bidscreen.analyses.firms.signs.interface import Batch, ConductSign, Measurement, with_enough
from bidscreen.text.exhibits import Tally


class CopiedPrices(ConductSign):
    name, label, topic, kind = "copied_prices", "copied prices", "Unit prices", "bills"
    causes = {
        "agent": "One estimator or costing software may price for both, or one may have quoted "
        "the whole job to the other as its subcontractor.",
        "tariff": "Both may price from one schedule of rates, or from the buyer's own estimate.",
        "open_group": "The firms may have one owner, and the buyer may know it.",
        "records": "One firm may be listed under two names, or a joint bid partner by partner.",
    }
    set_by_buyer = True

    def __post_init__(self) -> None:
        """`copied` has a number for each tender and two firms whose bills are copies there."""
        market, pairs = self.market, copies.find(self.market).pairs
        self.any, copied = pairs["copied"].any(), pairs[pairs["copied"]]
        if not self.any:
            return
        self.firm = self.participation.values(market, "firm").to_numpy()
        firms = (market.bills["firm"].to_numpy()[copied[side]] for side in ("first", "second"))
        self.copied = self._numbered(copied["tender"].to_numpy(), *firms)
        self.has_copy, self.tested, self.has_other = (
            np.bincount(some["tender"], minlength=len(market.tenders)) > 0
            for some in (copied, pairs, pairs[~pairs["copied"]])
        )
        self.rates = rates_of(self.has_copy * 1.0, self.tested * 1.0, market.tenders)

    def _numbered(self, tender: np.ndarray, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        firms = len(self.market.firms) + 1
        return (tender * firms + one + 1) * firms + other + 1

    def _among_members(self, meetings: Meetings) -> np.ndarray:
        """Per meeting, whether one member's bill is another's."""
        found = self.has_copy[meetings.tenders]
        some = meetings.take(found)
        firm = np.where(some.present, self.firm[some.entrant], -1)
        pairs = self._numbered(some.tenders[:, None, None], firm[:, :, None], firm[:, None, :])
        named = (firm[:, :, None] >= 0) & (firm[:, None, :] >= 0)
        found[found.copy()] = (np.isin(pairs, self.copied) & named).any(axis=(1, 2))
        return found

    def measure(self, batch: Batch) -> dict[int, Measurement]:
        """Only where there is a copy, so that the sign costs the other groups no power."""
        if not self.any:
            return {}
        tenders, copied = batch.meetings.tenders, self._among_members(batch.meetings)
        has_copies = np.bincount(batch.sample, copied) > 0
        rows, samples = with_enough(batch.sample, self.tested[tenders] & has_copies[batch.sample])
        if not samples:
            return {}
        own = np.array([copied[rows], np.ones(len(rows))])
        nearby = samples.mean(self.rates.among_others(batch.sample[rows], tenders[rows], own))
        share, usual = samples.mean(own[0]), self.rates.without(*map(samples.total, own))
        surprise, notability = surprises.of_share(share, samples.sizes, np.array([nearby, usual]))
        return samples.measurements(
            surprise=surprise, notability=notability, observed=share, usual=usual, nearby=nearby
        )

    def clause(self, seen: Measurement, meetings: Meetings) -> str:
        others = self.tested.copy()
        others[meetings.tenders] = False
        return (
            f"in {self._among_members(meetings).sum():,} of these {len(meetings):,} tenders one "
            "member's unit prices follow another's through the whole bill, as rivals' do in "
            f"{self.has_copy[others].sum():,} of {others.sum():,} other tenders tested"
        )

    def tally(self, seen: Measurement, meetings: Meetings) -> Tally:
        return Tally("marks those tenders.", meetings.tenders, self._among_members(meetings))

    def rules_out(self, own: Meetings, elsewhere: Meetings) -> Explanations:
        copied = own.tenders[self._among_members(own)]
        if 2 * self.has_other[copied].sum() > len(copied):
            return {"tariff": "Other bills in the same tenders do not follow these unit prices."}
        return {}
