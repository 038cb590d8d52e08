"""Which bids do not count, and why. Excluded bids stay in the data."""

import numpy as np
import pandas as pd

from bidscreen.bids import floors, grouping
from bidscreen.bids.award_rules import AUCTION
from bidscreen.text.wording import Reason


class Exclusion(Reason):
    WITHDRAWN = "withdrawn", "withdrawn"
    DISQUALIFIED = "disqualified", "disqualified"
    NO_PRICE = "no_price", "no price"
    NOT_POSITIVE = "not_positive", "price of zero or less"
    PLACEHOLDER = "placeholder", "placeholder price"
    CANCELLED = "cancelled", "the tender was cancelled"
    BELOW_FLOOR = "below_floor", "under the price floor"
    LATE = "late", "arrived after the deadline"
    MIXED_CURRENCIES = "mixed_currencies", "mixed currencies in the tender"
    REUSED_ID = "reused_id", "one tender id with different buyers or far-apart dates"
    REPEATED = "repeated", "repeats the same firm's bid"
    VARIANT = "variant", "dearer variant from the same firm"


# These leave nothing of a tender to compare.
OF_WHOLE_TENDER = (Exclusion.MIXED_CURRENCIES, Exclusion.REUSED_ID, Exclusion.CANCELLED)

_CODES = [reason.value for reason in Exclusion]
_TOKENS = [0.01, 1, 2]
_ALL_NINES = [10.0**digits - rest for digits in range(6, 16) for rest in (1, 0.01)]
LONGEST_TENDER = pd.Timedelta(days=300) / pd.Timedelta(microseconds=1)


def in_words(reasons: pd.Series) -> pd.Series:
    return reasons.map(Exclusion.words_by_code()).astype("str")


def under_any_rule(bids: pd.DataFrame, tenders: int) -> pd.Series:
    """The first reason that applies to each bid, or a missing value for a bid that may count.

    `bids` has its text as categoricals and the integer columns `tender` and `firm`, and is sorted
    by tender and price.
    """
    tender = bids["tender"].to_numpy()
    code = np.full(len(bids), -1, dtype=np.int8)
    _exclude(code, Exclusion.WITHDRAWN, bids["status"] == "withdrawn")
    _exclude(code, Exclusion.DISQUALIFIED, bids["status"] == "disqualified")
    _exclude(code, Exclusion.NO_PRICE, bids["price"].isna())
    _exclude(code, Exclusion.NOT_POSITIVE, bids["price"] <= 0)
    cancelled = grouping.count(tender[bids["cancelled"].fillna(False)], tenders) > 0
    _exclude(code, Exclusion.CANCELLED, cancelled[tender])
    _exclude(code, Exclusion.REUSED_ID, _reused_id(bids, tenders)[tender])
    # Before placeholders: a price is only small beside prices in the same currency.
    mixed = _differs(bids["currency"], tender, code < 0, tenders)
    _exclude(code, Exclusion.MIXED_CURRENCIES, mixed[tender])
    code[_placeholders(bids, code < 0, tenders)] = _CODES.index(Exclusion.PLACEHOLDER)
    return pd.Series(pd.Categorical.from_codes(code, _CODES), index=bids.index)


def under_its_rule(bids: pd.DataFrame, tenders: pd.DataFrame) -> pd.Series:
    """Complete `reason`, once the rules are known and each tender's best bid comes first."""
    code, tender = bids["reason"].cat.codes.to_numpy(copy=True), bids["tender"].to_numpy()
    under = floors.is_under(bids["amount"], tenders["floor_price"].to_numpy()[tender])
    # Where a bid under the floor won, the floor only called for an explanation.
    waived = grouping.count(tender[under & bids["won"].fillna(False)], len(tenders)) > 0
    _exclude(code, Exclusion.BELOW_FLOOR, under & ~waived[tender])
    # An auction is held after the deadline for entering it.
    deadline = tenders["deadline"].mask(tenders["award_rule"] == AUCTION)
    _exclude(code, Exclusion.LATE, bids["submitted_at"] > deadline.array.take(tender))
    twice = _of_firms_bidding_twice(bids, code < 0)
    for reason, same in ((Exclusion.REPEATED, ["firm", "price"]), (Exclusion.VARIANT, ["firm"])):
        again = twice.duplicated(["tender", *same])
        _exclude(code, reason, again.reindex(bids.index, fill_value=False))
    return pd.Series(pd.Categorical.from_codes(code, _CODES), index=bids.index)


def is_best_of_its_firm(bids: pd.DataFrame) -> pd.Series:
    usable = bids["reason"].isna()
    worse = _of_firms_bidding_twice(bids, usable.to_numpy()).duplicated(["tender", "firm"])
    return usable & ~worse.reindex(bids.index, fill_value=False)


def _exclude(code: np.ndarray, reason: Exclusion, applies: pd.Series | np.ndarray) -> None:
    code[(code < 0) & np.asarray(applies)] = _CODES.index(reason)


def _placeholders(bids: pd.DataFrame, counting: np.ndarray, tenders: int) -> np.ndarray:
    """Rows whose price stands for none. It is judged against its tender: 0.14 may be real."""
    tender, price = bids["tender"].to_numpy(), bids["price"].where(counting).to_numpy()
    lowest, highest = (how(tender, price, tenders) for how in (grouping.least, grouping.most))
    # Every rule below takes a token or prices ten times apart, which few tenders have.
    odd = bids[counting & ((lowest <= max(_TOKENS)) | (highest > 10 * lowest))[tender]]
    price, tender = odd["price"], odd["tender"]
    lowest, highest = lowest[tender], highest[tender]
    dwarfed = (price <= 1) & (np.fmax(highest, odd["reserve_price"]) >= 50 * price)
    token = price.isin(_TOKENS).groupby(tender).transform("all") | ((price == 1) & (highest >= 2))
    nines = price.isin(_ALL_NINES) & (price > 10 * lowest)
    tiny = price * 1000 < price.mask(nines).groupby(tender).transform("median")
    return odd.index[dwarfed | token | nines | tiny].to_numpy()


def _differs(text: pd.Series, tender: np.ndarray, counting: np.ndarray, tenders: int) -> np.ndarray:
    """Whether each tender has more than one such text, whatever the letter case."""
    codes = text.cat.codes.to_numpy()
    alike = pd.factorize(text.cat.categories.str.lower())[0].astype(codes.dtype)
    stated = counting & (codes >= 0)
    tender, codes = tender[stated], alike[codes[stated]]
    changes = (tender[1:] == tender[:-1]) & (codes[1:] != codes[:-1])
    return grouping.count(tender[1:][changes], tenders) > 0


def _reused_id(bids: pd.DataFrame, tenders: int) -> np.ndarray:
    tender = bids["tender"].to_numpy()
    reused = _differs(bids["buyer"], tender, np.ones(len(bids), bool), tenders)
    for name in ("deadline", "date"):
        dated = bids[name].notna().to_numpy()
        known = tender[dated], bids[name].array.view("i8")[dated].astype(float), tenders
        reused |= grouping.most(*known) - grouping.least(*known) > LONGEST_TENDER
    return reused


def _of_firms_bidding_twice(bids: pd.DataFrame, counting: np.ndarray) -> pd.DataFrame:
    named = bids.loc[counting & (bids["firm"] >= 0), ["tender", "firm", "price"]]
    firm_in_tender = named["tender"] * (bids["firm"].max() + 1) + named["firm"]
    return named[grouping.recurs(firm_in_tender.to_numpy())]
