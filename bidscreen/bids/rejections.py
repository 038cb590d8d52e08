"""Why a row of a file is in no bid. The codes are stored, so they never change; the words may."""

import pandas as pd

from bidscreen.text.wording import Reason


class Rejection(Reason):
    """In the words, {} stands for the row's `detail`."""

    ABOVE_HEADER = "above_header", "above the column names"
    REPEATED_HEADER = "repeated_header", "repeats the column names"
    NOTE = "note", "a heading or note, not a bid"
    TOTAL = "total", "a total, not a bid"
    STATISTIC = "statistic", "a figure about the tender, not a bid"
    ESTIMATE = "estimate", "an estimate, not a bid"
    UNCHOSEN_ALTERNATE = "unchosen_alternate", "an alternate that was not chosen, not a bid"
    EARLIER_ROUND = "earlier_round", "an earlier round of bidding"
    UNPRICED_ITEM = "unpriced_item", "a row without any price, not a bid"
    IN_EARLIER_FILE = "in_earlier_file", "the same bid is in an earlier file"
    INVITATION = "invitation", "an invitation, draft or expression of interest, not a bid"
    EMPTIED = "emptied", "a withdrawn or rejected entry with neither lot nor price, not a bid"
    NO_BIDS_LISTED = "no_bids_listed", "a process that lists no bids, not a bid"

    TOO_MANY_CELLS = "too_many_cells", "more cells than there are columns"
    TOO_FEW_CELLS = "too_few_cells", "fewer cells than there are columns"
    CELL_ERROR = "cell_error", "the {} is a spreadsheet's error"
    ROUNDED_ID = "rounded_id", "a spreadsheet has rounded the tender id"
    NO_TENDER_ID = "no_tender_id", "no tender id"
    NO_BID_ID = "no_bid_id", "no bid id"
    NO_LOT = "no_lot", "the bid does not say which of the lots it is for"
    NO_ITEM = "no_item", "no item, where items are awarded apart"
    NO_BIDDER = "no_bidder", "a pay item of no bidder"
    NO_PRICES = "no_prices", "no bidder has a price in this row"
    UNREAD_PRICE = "unread_price", "the price is not a number"
    ONLY_LINKED = "only_linked", "the record only links to its releases"
    UNMATCHED = "unmatched", "matches no bid by {}"
    CONTRADICTED = "contradicted", "another row says otherwise for the same {}"
    # Stored before format 4 in words that have no code. They are its detail.
    OTHER = "other", "{}"


# Nothing is lost with these rows. Any other may have been a bid.
HARMLESS = (
    Rejection.ABOVE_HEADER,
    Rejection.REPEATED_HEADER,
    Rejection.NOTE,
    Rejection.TOTAL,
    Rejection.STATISTIC,
    Rejection.ESTIMATE,
    Rejection.UNCHOSEN_ALTERNATE,
    Rejection.EARLIER_ROUND,
    Rejection.UNPRICED_ITEM,
    Rejection.IN_EARLIER_FILE,
    Rejection.INVITATION,
    Rejection.EMPTIED,
    Rejection.NO_BIDS_LISTED,
)


def in_words(rejected: pd.DataFrame) -> pd.Series:
    """Each row's reason, from the columns `reason` and `detail`."""
    kinds = rejected[["reason", "detail"]]
    distinct = kinds.drop_duplicates()
    words = [Rejection(code).words.format(detail) for code, detail in distinct.to_numpy()]
    worded = kinds.merge(distinct.assign(words=words), "left")["words"]
    return worded.astype("str").set_axis(rejected.index).rename("reason")
