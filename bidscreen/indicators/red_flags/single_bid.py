"""Nobody competed: rivals were kept away, or agreed to stay away."""

import pandas as pd

from bidscreen.analyses.untested import Untested
from bidscreen.bids.market import Market
from bidscreen.indicators.red_flags import all_bids
from bidscreen.indicators.red_flags.red_flag import CutOff, RedFlag, table
from bidscreen.progress import Progress
from bidscreen.text import wording

# Among this many tenders, a register of bids would show a second bid somewhere.
_ENOUGH_TO_TELL = 30


def measure(market: Market, chosen: CutOff, progress: Progress) -> pd.DataFrame:
    uncounted = all_bids.count(market, all_bids.uncounted(market)["tender"])
    bidders = market.tenders["n_bids"].to_numpy() + uncounted
    awards_only = len(bidders) >= _ENOUGH_TO_TELL and bidders.max() <= 1
    obstacles = {
        Untested.WINNERS_ONLY: awards_only,
        Untested.ALL_WITHDRAWN: bidders == 0,
    }

    def say(count: float) -> str:
        return f"It drew only {wording.count(round(count), 'bid')}."

    return table(market, bidders, bidders <= chosen.cut_off, say, obstacles)


SINGLE_BID = RedFlag(
    name="single_bid",
    label="Single bid",
    subject="a single bid",
    kind="competition",
    rule="Bidders who did not withdraw: at most {:g}",
    unit="bidders",
    within=(1, 100),
    counts=True,
    analysis=measure,
    settings=CutOff(1),
    causes={
        "niche": "Only one firm can supply this.",
        "costs": "The work is small, remote or poorly paid, so that others stayed away.",
        "rules": "The procedure invites only one firm.",
        "records": "Only the winner was recorded.",
    },
)
