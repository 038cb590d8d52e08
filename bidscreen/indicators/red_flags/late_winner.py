"""The award went to a bid that arrived after the deadline."""

import numpy as np
import pandas as pd

from bidscreen.analyses.untested import Untested
from bidscreen.bids.award_rules import HIGHEST, LOWEST, SCORED
from bidscreen.bids.market import Market
from bidscreen.indicators.red_flags import all_bids
from bidscreen.indicators.red_flags.red_flag import CutOff, RedFlag, table
from bidscreen.progress import Progress
from bidscreen.text import wording


def measure(market: Market, chosen: CutOff, progress: Progress) -> pd.DataFrame:
    tenders, names = market.tenders, ["tender", "submitted_at", "won"]
    bids = pd.concat([market.bids[names], market.excluded[names]], ignore_index=True)
    closed = tenders["deadline"].array.take(bids["tender"])
    minutes = (bids["submitted_at"] - closed).dt.total_seconds() / 60
    late = all_bids.least(market, bids["tender"][bids["won"]], minutes[bids["won"]])
    any_late = all_bids.count(market, bids["tender"][minutes > 0]) > 0
    obstacles = {
        Untested.NO_AWARD: any_late & ~tenders["award_stated"],
        Untested.NO_WINNERS_TIME: np.isnan(late),
    }

    def say(after: float) -> str:
        return f"The winning bid arrived {wording.duration(after)} after the deadline."

    return table(market, late, late > chosen.cut_off, say, obstacles)


LATE_WINNER = RedFlag(
    name="late_winner",
    label="Late bid won",
    subject="a late winner",
    kind="award",
    rule="The winning bid arrived more than {:g} minutes after the deadline",
    unit="minutes",
    within=(0, 10_080),
    needs=("submitted_at", "deadline"),
    rules=(LOWEST, HIGHEST, SCORED),
    analysis=measure,
    settings=CutOff(0),
    causes={
        "records": "The time is that of a later correction or of registering.",
        "rules": "The deadline was extended.",
    },
)
