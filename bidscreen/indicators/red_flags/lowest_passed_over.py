"""The award went to a dearer bid although a cheaper one was valid."""

import numpy as np
import pandas as pd

from bidscreen.analyses.untested import Untested
from bidscreen.bids.award_rules import AUCTION, HIGHEST, LOWEST
from bidscreen.bids.market import Market
from bidscreen.indicators.red_flags import all_bids
from bidscreen.indicators.red_flags.red_flag import CutOff, RedFlag, table
from bidscreen.progress import Progress
from bidscreen.text import wording


def measure(market: Market, chosen: CutOff, progress: Progress) -> pd.DataFrame:
    extra = all_bids.winning_price(market) / market.tenders["lowest_price"].to_numpy() - 1
    # A floor's ties are drawn by lot, and a bid under it could not win.
    at_floor = market.bids["tender"][market.bids["won"] & market.bids["at_floor"]]
    extra[at_floor] = 0
    obstacles = {
        Untested.NO_AWARD: ~market.tenders["award_stated"],
        Untested.NO_WINNING_PRICE: np.isnan(extra),
    }

    def say(share: float) -> str:
        return f"The winning bid was {wording.percent(share)} worse than the best valid one."

    return table(market, extra, extra > chosen.cut_off / 100, say, obstacles)


LOWEST_PASSED_OVER = RedFlag(
    name="lowest_passed_over",
    label="Lowest bid passed over",
    subject="passing over the lowest bid",
    kind="award",
    rule="The winning bid is more than {:g}% above the lowest valid one",
    unit="%",
    within=(0, 1_000),
    rules=(LOWEST, HIGHEST, AUCTION),
    analysis=measure,
    settings=CutOff(0),
    causes={
        "rules": "Quality counted too, or a preference for local or small firms applied.",
        "records": "The lowest bidder withdrew, failed a later check or had won its limit of lots.",
    },
)
