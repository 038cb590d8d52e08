"""The buyer threw out a bid that was better than every valid one."""

import numpy as np
import pandas as pd

from bidscreen.analyses.untested import Untested
from bidscreen.bids.market import OTHER_SCALE, Market
from bidscreen.indicators.red_flags import all_bids
from bidscreen.indicators.red_flags.red_flag import CutOff, RedFlag, table
from bidscreen.progress import Progress
from bidscreen.text import wording


def measure(market: Market, chosen: CutOff, progress: Progress) -> pd.DataFrame:
    uncounted, lowest = all_bids.uncounted(market), market.tenders["lowest_price"].to_numpy()
    thrown_out = uncounted[uncounted["disqualified"]]
    priced = thrown_out["price"] * OTHER_SCALE > lowest[thrown_out["tender"]]
    best = all_bids.least(market, thrown_out["tender"][priced], thrown_out["price"][priced])
    saving = np.nan_to_num(1 - best / lowest)
    flagged = saving > chosen.cut_off / 100
    obstacles = {
        Untested.NO_STATUSES: thrown_out.empty,
        Untested.NO_DISQUALIFIED_PRICES: not priced.any(),
        Untested.NO_PRICE: np.isnan(lowest),
        Untested.DISQUALIFIED_UNPRICED: ~flagged
        & (all_bids.count(market, thrown_out["tender"][~priced]) > 0),
    }

    def say(share: float) -> str:
        return f"A disqualified bid was {wording.percent(share)} better than the best valid one."

    return table(market, saving, flagged, say, obstacles)


LOWEST_DISQUALIFIED = RedFlag(
    name="lowest_disqualified",
    label="Lowest bid disqualified",
    subject="disqualifying the lowest bid",
    kind="award",
    rule="A disqualified bid is more than {:g}% below the lowest valid one",
    unit="%",
    within=(0, 99),
    analysis=measure,
    settings=CutOff(0),
    causes={
        "rules": "The bid was cheap because it left out part of the work, or was abnormally low.",
    },
)
