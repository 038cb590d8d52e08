"""One bidder was left because the buyer threw out all the others."""

import pandas as pd

from bidscreen.analyses.untested import Untested
from bidscreen.bids.market import Market
from bidscreen.indicators.red_flags import all_bids
from bidscreen.indicators.red_flags.red_flag import CutOff, RedFlag, table
from bidscreen.progress import Progress
from bidscreen.text import wording


def measure(market: Market, chosen: CutOff, progress: Progress) -> pd.DataFrame:
    uncounted = all_bids.uncounted(market)
    thrown_out = all_bids.count(market, uncounted["tender"][uncounted["disqualified"]])
    others = all_bids.count(market, uncounted["tender"]) - thrown_out
    left = market.tenders["n_bids"].to_numpy() + others
    flagged = (left == 1) & (thrown_out >= max(chosen.cut_off, 1))

    def say(count: float) -> str:
        rivals = wording.count(round(count), "rival was", "rivals were")
        return f"One bidder was left after {rivals} disqualified."

    return table(market, thrown_out, flagged, say, {Untested.NO_STATUSES: not thrown_out.any()})


OTHERS_DISQUALIFIED = RedFlag(
    name="others_disqualified",
    label="All rivals disqualified",
    subject="disqualifying all rivals",
    kind="award",
    rule="One bidder left, and disqualified rivals: at least {:g}",
    unit="rivals",
    within=(1, 100),
    counts=True,
    analysis=measure,
    settings=CutOff(1),
    causes={
        "rules": "The rivals really lacked a licence, a guarantee or a required document.",
    },
)
