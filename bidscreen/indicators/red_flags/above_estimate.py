"""Rivals who agree on the winner can ask for more than the work is worth."""

import pandas as pd

from bidscreen.bids.award_rules import AUCTION, LOWEST, SCORED
from bidscreen.bids.market import Market
from bidscreen.indicators.red_flags import all_bids
from bidscreen.indicators.red_flags.red_flag import CutOff, RedFlag, table
from bidscreen.progress import Progress
from bidscreen.text import wording


def measure(market: Market, chosen: CutOff, progress: Progress) -> pd.DataFrame:
    level, obstacles = all_bids.against_estimate(market)
    excess = (level - 1).round(12)

    def say(share: float) -> str:
        return f"The winning price was {wording.percent(share, 0)} above the estimate."

    return table(market, excess, excess > chosen.cut_off / 100, say, obstacles)


ABOVE_ESTIMATE = RedFlag(
    name="above_estimate",
    label="Price above the estimate",
    subject="a price above the estimate",
    kind="competition",
    rule="The winning price is more than {:g}% above the estimate",
    unit="%",
    within=(0, 1_000),
    needs=("reserve_price",),
    rules=(LOWEST, SCORED, AUCTION),
    analysis=measure,
    settings=CutOff(10),
    causes={
        "costs": "The estimate was out of date.",
        "records": "The estimate leaves out tax or a part of the work.",
        "niche": "Few firms can do the work.",
        "rules": "Strict rules removed the cheaper bids.",
    },
)
