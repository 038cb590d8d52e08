"""Why a tender could not be tested. Tables hold the code, in a column `obstacle`."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bidscreen.bids.schema import AWARD_RULES
from bidscreen.text.wording import Reason


class Untested(Reason):
    """An award rule, and a problem of the whole tender, each have their own code here too."""

    # Of any test.
    LACKS_FIELD = "lacks_field", "the data has no {}"
    NEEDS_DATASET = "needs_dataset", "it takes a dataset of earlier tenders"
    LOWEST = "lowest", "the tender was awarded to the lowest price"
    HIGHEST = "highest", "the tender was awarded to the highest bid"
    SCORED = "scored", "the tender was awarded on more than price"
    AUCTION = "auction", "the tender was an open auction, where bids are visible"
    CANCELLED = "cancelled", "the tender was cancelled"
    MIXED_CURRENCIES = "mixed_currencies", "mixed currencies in the tender"
    REUSED_ID = "reused_id", "one tender id with different buyers or far-apart dates"
    NOT_COMPARABLE = "not_comparable", "its bids cannot be compared"
    # Of the red flags.
    NO_STATUSES = "no_statuses", "the data records no disqualification"
    NO_AWARD = "no_award", "the data does not say who won"
    NO_WINNING_PRICE = "no_winning_price", "no winning price is known"
    NO_ESTIMATE = "no_estimate", "the tender has no estimate"
    OTHER_SCALE = "other_scale", "the price and the estimate are on different scales"
    ONE_PRICE = "one_price", "fewer than two bids have a price"
    NO_WINNERS_TIME = "no_winners_time", "the winning bid's time or the deadline is missing"
    NO_PRICE = "no_price", "no valid bid has a price"
    DISQUALIFIED_UNPRICED = "disqualified_unpriced", "a disqualified bid has no price"
    NO_DISQUALIFIED_PRICES = "no_disqualified_prices", "no disqualified bid in the data has a price"
    FEW_SIGNS = "few_signs", "the data cannot show enough of its signs"
    NOT_TWO_BIDS = "not_two_bids", "it does not have exactly two valid bids"
    ONE_TIME = "one_time", "fewer than two bids have a time of day"
    REGISTERED_TIMES = (
        "registered_times",
        "most tenders have one time for all bids, which cannot be when they were sent",
    )
    NO_PERIOD = "no_period", "the day of publication or the deadline is missing"
    NEGATIVE_PERIOD = "negative_period", "the deadline lies before the publication"
    WINNERS_ONLY = "winners_only", "no tender has a second bid, so the data may list winners only"
    ALL_WITHDRAWN = "all_withdrawn", "every bid was withdrawn"
    # Of copied prices.
    FEW_ITEMS = "few_items", "no two rivals have enough pay items that can be compared"
    BILLS_ALIKE = (
        "bills_alike",
        "nearly all rivals' bills move together here, as under a schedule of rates or one cartel",
    )
    # Of shared documents.
    NO_OFFERS = "no_offers", "no offers' files were compared"
    UNREAD_OFFERS = "unread_offers", "the comparison of the offers left something untested"
    # Of linked bidders.
    NOTHING_TO_LINK = "nothing_to_link", "there is no register, and no bid says where it came from"
    UNKNOWN_RIVALS = "unknown_rivals", "fewer than two rivals are in the register or can be traced"
    # Of cartel prices.
    NO_BID = "no_bid", "no valid bid; the test needs three"
    ONE_BID = "one_bid", "only one valid bid; the test needs three"
    TWO_BIDS = "two_bids", "only two valid bids; the test needs three"
    SMALL_MARKET = "small_market", "the market is too small to rank"
    MODEL_NEEDS_FIELD = "model_needs_field", "the model needs a field that the data lacks"
    # Of leakage, in one tender.
    NO_RIVAL = "no_rival", "fewer than two valid bids"
    NO_TIME = "no_time", "a valid bid has no submission time"
    DATE_ONLY = "date_only", "a submission time is a date only"
    SAME_MOMENT = "same_moment", "all bids carry the same time"
    FLOOR_TIE = "floor_tie", "bids tie at the price floor"
    TIED_PRICE = "tied_price", "two bids share the lowest price"
    NOT_AWARDED = "not_awarded", "the lowest bid did not win"
    NO_DEADLINE = "no_deadline", "no deadline"
    ONLY_TIES = "only_ties", "one bid is left without those that lost a tie"
    # Of leakage, in a whole market.
    NO_TIMES = "no_times", "the data has no submission time"
    NO_DEADLINES = "no_deadlines", "the data has no deadline"
    AUCTIONS = "auctions", "the tenders are open auctions"
    DATES_ONLY = "dates_only", "the submission times are dates only"
    TIED_TIMES = "tied_times", "the submission times are mostly tied"
    NOT_ON_PRICE = "not_on_price", "awards seldom go to the lowest price"
    AUCTIONS_MIXED_IN = (
        "auctions_mixed_in",
        "open auctions seem to be mixed in with the sealed tenders",
    )
    FEW_TENDERS = "few_tenders", "too few tenders can be compared"
    FEW_FOR_CLASSIFIER = "few_for_classifier", "too few tenders have enough bids for the classifier"
    ALWAYS_LAST = "always_last", "cheaper bids nearly always come later here"
    NO_FIT = "no_fit", "the fit of honest bidders' timing did not converge"

    @property
    def sentence(self) -> str:
        return f"Not tested: {self.words}."


OBSTACLES = pd.CategoricalDtype([one.value for one in Untested])


def first_obstacle(applies: Mapping[Untested, ArrayLike], tenders: int) -> pd.Categorical:
    """Per tender, the first that applies, and missing where none does."""
    masks = [np.broadcast_to(np.asarray(rows, bool), tenders) for rows in applies.values()]
    codes = OBSTACLES.categories.get_indexer(list(applies))
    return pd.Categorical.from_codes(np.select(masks, codes, -1), dtype=OBSTACLES)


def problems(tenders: pd.DataFrame) -> dict[Untested, ArrayLike]:
    found = tenders["problem"]
    return {Untested(why): found == why for why in found.dropna().unique()}


def other_rules(tenders: pd.DataFrame, rules: Collection[str]) -> dict[Untested, ArrayLike]:
    others = (rule for rule in AWARD_RULES if rule not in rules)
    return {Untested(rule): tenders["award_rule"] == rule for rule in others}


def as_sentences(obstacle: pd.Categorical) -> pd.Categorical:
    return obstacle.rename_categories(lambda code: Untested(code).sentence)
