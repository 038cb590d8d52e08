"""Winners who bid before their runners-up too often in close finishes.

In a close finish it is chance which of two honest firms wins, so it is chance which bid first.
A cover bid is written to sit above the chosen winner's, and so tends to be sent after it.
"""

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from bidscreen.analyses.market.result import LEVEL, ShareTest
from bidscreen.bids.market import Market
from bidscreen.text.wording import percent

FEWEST = 30
_CLOSEST = 0.25
# Above a half, since cheaper firms may also be quicker, and no finish is perfectly close.
_HONEST_LIMIT = 0.53


def winner_first(market: Market, eligible: np.ndarray) -> np.ndarray:
    """1 or 0 for the closest quarter of finishes, and blank for other tenders."""
    bids = market.bids[["tender", "firm", "price", "submitted_at", "won"]]
    rows = np.flatnonzero(market.bids["rank"] == 2)
    winner, runner_up = (bids.take(at).reset_index(drop=True) for at in (rows - 1, rows))
    margin = runner_up["price"] / winner["price"] - 1
    lead = (runner_up["submitted_at"] - winner["submitted_at"]).dt.total_seconds()
    # A tie is ranked by time, so its winner is first by definition.
    usable = eligible[winner["tender"]] & winner["won"] & (margin > 0) & (lead.abs() > 0)
    close = usable & (margin <= margin[usable].quantile(_CLOSEST))
    # Two firms that meet in several lots at one sitting toss the coin once.
    days = market.tenders["date"].dt.normalize().take(winner["tender"]).reset_index(drop=True)
    sittings = pd.DataFrame({"winner": winner["firm"], "rival": runner_up["firm"], "day": days})
    sittings["sent"] = winner["submitted_at"].where((winner["firm"] < 0) | days.isna())
    counted = sittings[close].drop_duplicates().index
    first = np.full(len(market.tenders), np.nan)
    first[winner["tender"][counted]] = lead[counted] > 0
    return first


def test(first: np.ndarray) -> ShareTest:
    finishes, earlier = int(np.isfinite(first).sum()), int((first == 1).sum())
    if finishes < FEWEST:
        lack = (
            f"The order of bids cannot be tested: that takes {FEWEST} close finishes with "
            f"submission times, and there are {finishes}."
        )
        return ShareTest(None, lack, earlier, finishes, _HONEST_LIMIT)
    p_value = float(bdtrc(earlier - 1, finishes, _HONEST_LIMIT))
    opening = (
        "Winners bid first too often" if p_value <= LEVEL else "No clear excess of early winners"
    )
    sentence = (
        f"{opening}: {finishes:,} of these tenders were close finishes, and the winner bid before "
        f"the runner-up in {earlier:,} ({percent(earlier / finishes, 0)}), where competition gives "
        "about half."
    )
    return ShareTest(p_value, sentence, earlier, finishes, _HONEST_LIMIT, noticed=p_value < 0.1)
