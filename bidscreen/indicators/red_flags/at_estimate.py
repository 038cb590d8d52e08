"""A winner that fears no rival asks for all that the buyer will pay."""

import numpy as np
import pandas as pd

from bidscreen.bids.market import Market
from bidscreen.indicators.red_flags import all_bids
from bidscreen.indicators.red_flags.red_flag import CutOff, RedFlag, table
from bidscreen.progress import Progress
from bidscreen.text import wording


def measure(market: Market, chosen: CutOff, progress: Progress) -> pd.DataFrame:
    level, obstacles = all_bids.against_estimate(market)
    off = np.abs(level - 1).round(12)

    def say(share: float) -> str:
        near = f"within {wording.percent(max(share, 1e-4), 2)} of" if share else "exactly"
        return f"The winning price was {near} the estimate."

    return table(market, off, off <= chosen.cut_off / 100, say, obstacles)


AT_ESTIMATE = RedFlag(
    name="at_estimate",
    label="Price at the estimate",
    subject="a price at the estimate",
    kind="competition",
    rule="The winning price is within {:g}% of the estimate",
    unit="%",
    within=(0, 100),
    needs=("reserve_price",),
    analysis=measure,
    settings=CutOff(0.5),
    causes={
        "tariff": "The estimate was published, or rests on the same official rates as the bids.",
        "records": "The buyer entered the best bid as its estimate.",
        "costs": "Costs rose until they met an old estimate.",
        "niche": "Few firms can do the work.",
    },
)
