"""All buyers side by side."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bidscreen.bids.market import Market
from bidscreen.text import wording
from bidscreen.triage.leads import Lead
from bidscreen.triage.queue import Queue


def finding(leads: Sequence[Lead], queue: Queue) -> wording.Finding:
    """Of the buyers that have a tender in the queue."""
    listed = set(queue.column("buyer").unique())
    if not (own := {name: one for name, one in _first_of_each(leads).items() if name in listed}):
        return wording.Finding("No buyer is a lead.", "Their single tenders can still be flagged.")
    strong = sum(lead.strong for lead in own.values())
    return wording.Finding(
        f"{wording.count(len(own), 'buyer is a lead', 'buyers are leads')}: "
        f"{strong:,} strong, and {len(own) - strong:,} worth a look.",
        "That is a reason to look at their tenders. It does not say that the buyer took part.",
        "alert" if strong else "caution",
    )


def table(market: Market, queue: Queue, leads: Sequence[Lead]) -> tuple[pd.DataFrame, str]:
    """Leads first, then the busiest; and the commonest currency, which alone counts in `value`.

    `several` is the share of tenders with several kinds of flag. Under each indicator's name is
    the number of tenders that it flagged, if it could test any.
    """
    rows = pd.DataFrame({name: queue.column(name) for name in ("buyer", "signs")})
    money, usual = market.money_in_one_currency(rows.index)
    by_buyer = pd.DataFrame({"value": money, "several": rows["signs"] > 1}).groupby(rows["buyer"])
    found = pd.DataFrame(
        {
            "tenders": by_buyer.size(),
            "value": by_buyer["value"].sum(min_count=1),
            "several": by_buyer["several"].mean(),
        }
    )
    buyer = by_buyer.ngroup().fillna(-1).to_numpy(int) + 1
    for one in queue.screenings:
        flagged, tested = (
            np.bincount(buyer[marked], minlength=len(found) + 1)[1:]
            for marked in (queue.flagged_by(one), queue.tested_by(one))
        )
        found[one.indicator.name] = pd.Series(flagged, found.index, "Int64").where(tested > 0)
    own = pd.Series(
        {name: one.standing for name, one in _first_of_each(leads).items()}, dtype="str"
    )
    place = pd.Series(range(len(own)), own.index)
    found = found.assign(standing=own, place=place).sort_values(
        ["place", "tenders"], ascending=[True, False]
    )
    return found.reset_index(names="name"), usual


def _first_of_each(leads: Sequence[Lead]) -> dict[str, Lead]:
    own: dict[str, Lead] = {}
    for lead in leads:
        for buyer in lead.buyers:
            own.setdefault(buyer, lead)
    return own
