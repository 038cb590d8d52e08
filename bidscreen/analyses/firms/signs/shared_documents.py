"""The members' offers have an author, a contact or text in common."""

import numpy as np
import pandas as pd

from bidscreen.analyses.firms.participation import Meetings
from bidscreen.analyses.firms.signs import surprises
from bidscreen.analyses.firms.signs.interface import Batch, ConductSign, Measurement, with_enough
from bidscreen.text.exhibits import Tally

# Offers are compared where there is a suspicion, so the other tenders are no standard.
# This is above the share of honest ones with such a match: docs/methods/documents.md.
_USUAL = 0.05


class SharedDocuments(ConductSign):
    name, label, topic, kind = "shared_documents", "shared documents", "Offers", "documents"
    causes = {
        "agent": "One consultant, supplier or trade association may have written for both.",
        "records": "The buyer may have handed out the text, or scanned or saved the files itself.",
        "open_group": "The firms may have one owner or work together, and the buyer may know it.",
    }

    def _among_members(self, meetings: Meetings, offers: pd.DataFrame) -> np.ndarray:
        """Per meeting, whether it has both firms of one of these rows."""
        at = np.flatnonzero(np.isin(meetings.tenders, offers["tender"]))
        rows = pd.DataFrame({"at": at, "tender": meetings.tenders[at]}).merge(offers)
        at, firm = rows["at"].to_numpy(), self.participation.values(self.market, "firm").to_numpy()
        firms = np.where(meetings.present[at], firm[meetings.entrant[at]], -2)
        a, b = (self.market.firms.get_indexer(rows[side])[:, None] for side in ("firm_a", "firm_b"))
        both = (firms == a).any(axis=1) & (firms == b).any(axis=1)
        return np.bincount(at[both], minlength=len(meetings)) > 0

    def _tested_and_matched(self, meetings: Meetings) -> tuple[np.ndarray, np.ndarray]:
        assert self.market.offers is not None
        offers = self.market.offers.dropna(subset=["firm_a", "firm_b"])
        tested = offers[offers["telling"] | (offers["complete"] & (offers["shared"] == ""))]
        matched = offers[offers["telling"]]
        return self._among_members(meetings, tested), self._among_members(meetings, matched)

    def measure(self, batch: Batch) -> dict[int, Measurement]:
        """Only where there is a match, so that the sign costs the other groups no power."""
        if self.market.offers is None:
            return {}
        tested, matched = self._tested_and_matched(batch.meetings)
        has_matches = np.bincount(batch.sample, matched) > 0
        rows, samples = with_enough(batch.sample, tested & has_matches[batch.sample])
        if not samples:
            return {}
        share, usual = samples.mean(matched[rows]), np.full(len(samples), _USUAL)
        surprise = surprises.of_share(share, samples.sizes, usual, odds=1)
        return samples.measurements(
            surprise=surprise, notability=surprise, observed=share, usual=usual
        )

    def clause(self, seen: Measurement, meetings: Meetings) -> str:
        tested, matched = self._tested_and_matched(meetings)
        return (
            f"in {matched.sum():,} of the {tested.sum():,} tenders in which their offers were "
            "compared, two members' files have something in common"
        )

    def tally(self, seen: Measurement, meetings: Meetings) -> Tally:
        tested, matched = self._tested_and_matched(meetings)
        return Tally("marks those tenders.", meetings.tenders, np.where(tested, matched, np.nan))
