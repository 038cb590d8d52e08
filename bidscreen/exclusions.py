"""Which bids do not count, and why. Excluded bids stay in the data."""

import numpy as np
import pandas as pd

WITHDRAWN = "withdrawn"
DISQUALIFIED = "disqualified"
NO_PRICE = "no price"
NOT_POSITIVE = "price of zero or less"
PLACEHOLDER = "placeholder price"
LATE = "arrived after the deadline"
MIXED_CURRENCIES = "mixed currencies in the tender"
REUSED_ID = "one tender id with different buyers or far-apart dates"
REPEATED = "repeats the same firm's bid"
VARIANT = "dearer variant from the same firm"

REASONS = (
    WITHDRAWN,
    DISQUALIFIED,
    NO_PRICE,
    NOT_POSITIVE,
    PLACEHOLDER,
    LATE,
    MIXED_CURRENCIES,
    REUSED_ID,
    REPEATED,
    VARIANT,
)
# These leave nothing of a tender to compare.
OF_WHOLE_TENDER = (MIXED_CURRENCIES, REUSED_ID)

_TOKENS = [0.01, 1, 2]
_ALL_NINES = [10.0**digits - rest for digits in range(6, 16) for rest in (1, 0.01)]
_LONGEST_TENDER = pd.Timedelta(days=300)


def find(bids: pd.DataFrame) -> pd.Series:
    """The first reason that applies to each bid, or a missing value for a bid that counts.

    `bids` has the integer columns `tender` and `firm`, and is sorted by tender and price.
    """
    code = np.full(len(bids), -1, dtype=np.int8)

    def exclude(reason: str, applies: pd.Series | np.ndarray) -> None:
        code[(code < 0) & np.asarray(applies)] = REASONS.index(reason)

    exclude(WITHDRAWN, bids["status"] == "withdrawn")
    exclude(DISQUALIFIED, bids["status"] == "disqualified")
    exclude(NO_PRICE, bids["price"].isna())
    exclude(NOT_POSITIVE, bids["price"] <= 0)
    exclude(REUSED_ID, _reused_id(bids))
    # Before placeholders: a price is only small beside prices in the same currency.
    exclude(MIXED_CURRENCIES, _differs_in_tender(bids["currency"].where(code < 0), bids["tender"]))
    exclude(PLACEHOLDER, _placeholder(bids, bids["price"].where(code < 0)))
    exclude(LATE, bids["submitted_at"] > bids["deadline"].groupby(bids["tender"]).transform("max"))
    exclude(REPEATED, _repeats(bids, code < 0, ["tender", "firm", "price"]))
    exclude(VARIANT, _repeats(bids, code < 0, ["tender", "firm"]))
    return pd.Series(pd.Categorical.from_codes(code, REASONS), index=bids.index)


def _placeholder(bids: pd.DataFrame, price: pd.Series) -> pd.Series:
    """Judged against the tender, since 0.14 is a real price for a carton of milk."""
    in_tender = price.groupby(bids["tender"])
    lowest, highest = in_tender.transform("min"), in_tender.transform("max")
    dwarfed = (price <= 1) & (np.fmax(highest, bids["reserve_price"]) >= 50 * price)
    only_tokens = (price.isin(_TOKENS) | price.isna()).groupby(bids["tender"]).transform("all")
    token = only_tokens | ((price == 1) & (highest >= 2))
    nines = price.isin(_ALL_NINES) & (price > 10 * lowest)
    middle = price.mask(nines).groupby(bids["tender"]).transform("median")
    return dwarfed | token | nines | (price * 1000 < middle)


def _differs_in_tender(values: pd.Series, tender: pd.Series) -> pd.Series:
    codes = pd.Series(pd.factorize(values)[0], index=values.index)
    in_tender = codes.where(codes >= 0).groupby(tender)
    return in_tender.transform("min") < in_tender.transform("max")


def _reused_id(bids: pd.DataFrame) -> pd.Series:
    reused = _differs_in_tender(bids["buyer"].str.lower(), bids["tender"])
    for name in ("deadline", "date"):
        in_tender = bids[name].groupby(bids["tender"])
        reused |= in_tender.transform("max") - in_tender.transform("min") > _LONGEST_TENDER
    return reused


def _repeats(bids: pd.DataFrame, counting: np.ndarray, key: list[str]) -> np.ndarray:
    named = counting & (bids["firm"].to_numpy() >= 0)
    repeats = np.zeros(len(bids), dtype=bool)
    repeats[named] = bids.loc[named, key].duplicated()
    return repeats
