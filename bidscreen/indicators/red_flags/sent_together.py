"""Bids sent within minutes of each other may come from one desk."""

import numpy as np
import pandas as pd

from bidscreen.analyses.leakage import eligibility
from bidscreen.analyses.untested import Untested
from bidscreen.bids.award_rules import HIGHEST, LOWEST, SCORED
from bidscreen.bids.market import Market
from bidscreen.indicators.red_flags import all_bids
from bidscreen.indicators.red_flags.red_flag import CutOff, RedFlag, table
from bidscreen.progress import Progress
from bidscreen.text import wording

# Everyone hurries at the end, so bids sent this close to the deadline are together by chance.
_RUSH_MINUTES = 30
_ENOUGH_TO_TELL = 20


def measure(market: Market, chosen: CutOff, progress: Progress) -> pd.DataFrame:
    bids = all_bids.everyone(market, "submitted_at")
    sent = eligibility.minutes(bids["submitted_at"])
    clock = eligibility.minutes(bids["submitted_at"].dt.tz_localize(None)) % (24 * 60)
    # In a few bids, one time of day is a sign. In many, it stands for “time unknown”.
    blank = eligibility.blank_clock(market) if len(market.tenders) >= _ENOUGH_TO_TELL else None
    timed = ~np.isnan(sent) & (clock != 0) & (clock.round(4) != blank)
    tender, time = all_bids.in_order(bids["tender"].to_numpy()[timed], sent[timed])
    bidders = all_bids.count(market, tender)
    last = np.arange(len(time)) + np.maximum(np.ceil(bidders / 2), 2).astype(int)[tender] - 1
    first = np.flatnonzero(last < np.cumsum(bidders)[tender])
    spans = time[last[first]] - time[first]
    rush = (
        eligibility.minutes(market.tenders["deadline"])[tender[first]] - time[first] < _RUSH_MINUTES
    )
    span = all_bids.least(market, tender[first], np.where(rush, np.inf, spans))
    at_once = all_bids.least(market, tender, time) == -all_bids.least(market, tender, -time)
    registered = (bidders > 1).sum() >= _ENOUGH_TO_TELL and at_once[bidders > 1].mean() > 0.5
    obstacles = {
        Untested.ONE_TIME: bidders < 2,
        Untested.REGISTERED_TIMES: registered,
    }

    def say(minutes: float) -> str:
        within = "in the same minute" if minutes < 1 else f"within {wording.duration(minutes)}"
        return f"At least half of the bids, from different firms, were sent {within}."

    return table(market, span, span <= chosen.cut_off, say, obstacles)


SENT_TOGETHER = RedFlag(
    name="sent_together",
    label="Bids sent together",
    subject="bids sent together",
    kind="timing",
    rule="Half of the bids or more were sent within {:g} minutes, before the last half hour",
    unit="minutes",
    within=(0, 10_080),
    needs=("submitted_at",),
    rules=(LOWEST, HIGHEST, SCORED),
    analysis=measure,
    settings=CutOff(10),
    causes={
        "agent": "The firms use one bidding agent or office.",
        "records": "A clerk entered paper bids in one go.",
    },
)
