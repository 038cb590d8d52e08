"""Rows that are laid out like a bid and are none: totals, averages and the like."""

import numpy as np
import pandas as pd

from bidscreen.bids.rejections import Rejection
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.intake.remarks import Remarks
from bidscreen.intake.shapes import formulas
from bidscreen.intake.values import cells, words


def without_figures(bids: pd.DataFrame, remarks: Remarks) -> pd.DataFrame:
    """A firm may be called Total, so its amount must agree."""
    if "bidder" in bids:
        named, computed = cells.those_matching(bids["bidder"], words.STATISTIC, words.COMPUTED)
        named[named.copy()] = ~cells.matches(bids["bidder"][named], words.ESTIMATE)
        bids = _without_computed(
            remarks.without(bids, named, Rejection.STATISTIC), computed[~named], remarks
        )
        if not remarks.table.standard:
            bids = _without_formulas(bids, remarks)
    return (
        bids if remarks.table.standard else remarks.without(bids, _bare_sums(bids), Rejection.TOTAL)
    )


def _without_computed(bids: pd.DataFrame, worded: np.ndarray, remarks: Remarks) -> pd.DataFrame:
    """A row with no name, or with such a word in it, whose amount follows from the other bids."""
    suspect = bids["bidder"].isna() | worded
    if not suspect.any() or suspect.all():
        return bids
    near = bids[bids["tender_id"].isin(bids["tender_id"][suspect].unique())]
    names, price, suspect = near["bidder"], near["price"], suspect[near.index]
    estimate, called_total = (cells.matches(names, w) for w in (words.ESTIMATE, words.TOTAL))

    def of_others(how: str, apart: pd.Series = suspect) -> pd.Series:
        return price.mask(apart | estimate).groupby([near[n] for n in TENDER_KEY]).transform(how)

    def equals(how: str, apart: pd.Series = suspect) -> pd.Series:
        return apart & np.isclose(price, of_others(how, apart), rtol=1e-5, atol=0.011)

    # The sum may hold the bid of “Total Paving Ltd”.
    plain = names.isna() | called_total
    count = of_others("count", plain)
    total = (equals("sum") & (of_others("count") > 1)) | (equals("sum", plain) & (count > 1))
    # One such row shows what the word means in this file, also below a single bid.
    total |= equals("sum") & called_total & (total & called_total).any()
    # It may be rounded, or leave a bid out, but no firm asks twice as much as all its rivals.
    total |= called_total & (count > 2) & (price > 2 * of_others("max"))
    figure = cells.matches(names, words.AVERAGE) & (equals("mean") | equals("median"))
    figure |= cells.matches(names, words.EXTREME) & (equals("min") | equals("max"))
    bids = remarks.without(bids, bids.index.isin(near.index[total]), Rejection.TOTAL)
    return remarks.without(
        bids, bids.index.isin(near.index[figure & (of_others("count") > 1)]), Rejection.STATISTIC
    )


def _without_formulas(bids: pd.DataFrame, remarks: Remarks) -> pd.DataFrame:
    """Labels that are not among our words."""
    for name, formula in formulas.labels(bids).items():
        remarks.notes.append(f"“{name}” is the {formula} of the bids, and no bidder.")
        reason = Rejection.TOTAL if formula == formulas.SUM else Rejection.STATISTIC
        bids = remarks.without(bids, bids["bidder"] == name, reason)
    return bids


def _bare_sums(bids: pd.DataFrame) -> np.ndarray:
    """In a column without names, the sum of three or more like amounts above it."""
    jumps = bids["price"] > 2 * bids["price"].shift()
    if "bidder" in bids:
        jumps &= bids["bidder"].isna()
    if not jumps.any():
        return jumps.to_numpy()
    near = bids[bids["tender_id"].isin(bids["tender_id"][jumps].unique())]
    price = near["price"]
    tender = near.groupby(TENDER_KEY, sort=False).ngroup()
    above = price.fillna(0).groupby(tender).shift().groupby(tender)
    adds_up = np.isclose(price, above.cumsum(), rtol=1e-5, atol=0)
    return bids.index.isin(near.index[jumps[near.index] & adds_up & (price > 2 * above.cummax())])
