"""A price too low to be meant can be raised later, if the buyer is in on it."""

import pandas as pd

from bidscreen.bids.award_rules import AUCTION, LOWEST, SCORED
from bidscreen.bids.market import Market
from bidscreen.indicators.red_flags import all_bids
from bidscreen.indicators.red_flags.red_flag import CutOff, RedFlag, table
from bidscreen.progress import Progress
from bidscreen.text import wording


def measure(market: Market, chosen: CutOff, progress: Progress) -> pd.DataFrame:
    level, obstacles = all_bids.against_estimate(market)
    discount = (1 - level).round(12)
    flagged = (discount >= chosen.cut_off / 100) & (market.tenders["n_at_floor"] == 0)

    def say(share: float) -> str:
        return f"The winning price was {wording.percent(share, 0)} below the estimate."

    return table(market, discount, flagged, say, obstacles)


STEEP_DISCOUNT = RedFlag(
    name="steep_discount",
    label="Steep discount",
    subject="a steep discount",
    kind="discount",
    rule="The winning price is {:g}% or more below the estimate",
    unit="%",
    within=(1, 95),
    needs=("reserve_price",),
    rules=(LOWEST, SCORED, AUCTION),
    analysis=measure,
    settings=CutOff(30),
    causes={
        "costs": "The estimate was too high, or a newcomer is buying its way in.",
        "records": "The estimate covers more than the bid.",
    },
)
