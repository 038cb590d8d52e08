"""Bidding was open so briefly that only a forewarned firm could prepare."""

import pandas as pd

from bidscreen.analyses.untested import Untested
from bidscreen.bids.market import Market
from bidscreen.indicators.red_flags.red_flag import CutOff, RedFlag, table
from bidscreen.progress import Progress
from bidscreen.text import wording


def measure(market: Market, chosen: CutOff, progress: Progress) -> pd.DataFrame:
    days = (market.tenders["deadline"] - market.tenders["published_at"]).dt.total_seconds() / 86_400
    obstacles = {
        Untested.NO_PERIOD: days.isna(),
        Untested.NEGATIVE_PERIOD: days < 0,
    }

    def say(open_for: float) -> str:
        return (
            f"Bidding was open for only {open_for:g} days."
            if open_for >= 2
            else f"Bidding was open for only {wording.duration(open_for * 1440)}."
        )

    return table(market, days, days < chosen.cut_off, say, obstacles)


SHORT_PERIOD = RedFlag(
    name="short_period",
    label="Short bidding period",
    subject="a short bidding period",
    kind="period",
    rule="Bidding was open for under {:g} days",
    unit="days",
    within=(0.1, 365),
    needs=("published_at", "deadline"),
    analysis=measure,
    settings=CutOff(7),
    causes={
        "rules": "The need was urgent, the purchase simple, or the tender was issued a second "
        "time.",
        "records": "The recorded day of publication is that of a later notice, or of data entry.",
    },
)
