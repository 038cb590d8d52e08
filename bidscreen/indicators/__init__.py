"""The reasons to look at a tender. Everything that shows a flag loops over this list."""

from bidscreen.indicators.copied_prices import COPIED_PRICES
from bidscreen.indicators.interface import Indicator, Outcome, Screening
from bidscreen.indicators.leakage import LEAKAGE
from bidscreen.indicators.linked_bidders import LINKED_BIDDERS
from bidscreen.indicators.prices import PRICES
from bidscreen.indicators.red_flags.above_estimate import ABOVE_ESTIMATE
from bidscreen.indicators.red_flags.at_estimate import AT_ESTIMATE
from bidscreen.indicators.red_flags.identical_bids import IDENTICAL_BIDS
from bidscreen.indicators.red_flags.late_winner import LATE_WINNER
from bidscreen.indicators.red_flags.lowest_disqualified import LOWEST_DISQUALIFIED
from bidscreen.indicators.red_flags.lowest_passed_over import LOWEST_PASSED_OVER
from bidscreen.indicators.red_flags.others_disqualified import OTHERS_DISQUALIFIED
from bidscreen.indicators.red_flags.red_flag import RedFlag
from bidscreen.indicators.red_flags.sent_together import SENT_TOGETHER
from bidscreen.indicators.red_flags.short_period import SHORT_PERIOD
from bidscreen.indicators.red_flags.single_bid import SINGLE_BID
from bidscreen.indicators.red_flags.steep_discount import STEEP_DISCOUNT
from bidscreen.indicators.red_flags.two_bids import TWO_BIDS
from bidscreen.indicators.shared_documents import SHARED_DOCUMENTS

ALL: list[Indicator] = [
    PRICES,
    LEAKAGE,
    SINGLE_BID,
    OTHERS_DISQUALIFIED,
    LOWEST_DISQUALIFIED,
    LOWEST_PASSED_OVER,
    LATE_WINNER,
    SHORT_PERIOD,
    IDENTICAL_BIDS,
    SENT_TOGETHER,
    AT_ESTIMATE,
    ABOVE_ESTIMATE,
    STEEP_DISCOUNT,
    TWO_BIDS,
    COPIED_PRICES,
    SHARED_DOCUMENTS,
    LINKED_BIDDERS,
]

__all__ = [
    "ALL",
    "COPIED_PRICES",
    "IDENTICAL_BIDS",
    "LEAKAGE",
    "LINKED_BIDDERS",
    "PRICES",
    "SHARED_DOCUMENTS",
    "SINGLE_BID",
    "TWO_BIDS",
    "Indicator",
    "Outcome",
    "RedFlag",
    "Screening",
]
