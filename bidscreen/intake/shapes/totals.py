"""Rows that are laid out like a bid or a pay item and are none: totals, averages and the like.

They are told by their label and, in whatever language that is, by their amount.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean, median

import numpy as np
import pandas as pd

from bidscreen.bids import grouping
from bidscreen.bids.rejections import Rejection
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.intake.remarks import Remarks, example
from bidscreen.intake.shapes.items import bid_numbers
from bidscreen.intake.shapes.layout import Layout
from bidscreen.intake.values import cells, words
from bidscreen.text import languages, wording

SUM, MEAN, MEDIAN = "sum", "average", "median"
_ROWS_LOOKED_AT, _TENDERS_LOOKED_AT = 5_000, 40
# Figures stand in a block of so many rows at most, above or below the bids.
_MOST_FIGURE_ROWS = 7
_FEWEST_REPEATS = 3
# Prices that come from round discounts often lie halfway between their neighbours.
_LEAST_CHANCE = {MEAN: 0, MEDIAN: 0.005}


def without_statistics(bids: pd.DataFrame, remarks: Remarks) -> pd.DataFrame:
    """Drop totals and averages. A firm may be called Total, so the amount must agree too."""
    if "bidder" in bids:
        named, computed = cells.matches_of_distinct(bids["bidder"], words.STATISTIC, words.COMPUTED)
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
    """Totals and averages whose label is in none of the word lists."""
    for name, formula in _labels_of_formulas(bids).items():
        remarks.notes.append(f"“{name}” is the {formula} of the bids, and no bidder.")
        reason = Rejection.TOTAL if formula == SUM else Rejection.STATISTIC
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


def without_subtotals(items: pd.DataFrame, layout: Layout, remarks: Remarks) -> pd.DataFrame:
    """Among pay items, they would be added to the bid a second time."""
    # A total has no unit price, so few rows need searching.
    unpriced = items.filter(["unit_price"]).isna().all(axis=1)
    table = layout.table.cells.loc[items["row"][unpriced].unique()]
    labelled, mentioned = np.zeros((2, len(table)), dtype=bool)
    for column in table:
        # A firm may be called Total, and the unit of a lump sum is "sum".
        of_units = languages.plain(column).startswith("unit")
        if column != layout.columns.get("bidder") and not of_units:
            text = cells.as_text(table[column])
            labelled |= cells.matches(text, words.TOTAL)
            mentioned |= cells.matches(text, words.NAMES_A_SUM)
    totals = items["row"].isin(table.index[labelled])
    if "quantity" in items:
        # As in “Subtotal, schedule A”. An item has a quantity.
        totals |= items["row"].isin(table.index[mentioned]) & items["quantity"].isna()
    totals &= unpriced
    if "item" in items:
        (called_total,) = cells.matches_of_distinct(items["item"], words.TOTAL)
        totals |= called_total & bool(called_total.any() and items["item"].nunique() > 1)
    if layout.blocks:
        totals |= _outside_the_items(items)
        _note_other_totals(items, totals, remarks)
    items = remarks.without(items, totals, Rejection.TOTAL)
    bid = bid_numbers(items)
    items = remarks.without(items, _repeats_sum(items, bid), Rejection.TOTAL)
    amount = grouping.paired(bid[items.index].to_numpy(), pd.factorize(items["price"].fillna(0))[0])
    alike = layout.table.cells.loc[np.unique(items["row"][grouping.recurs(amount)])]
    if (copies := alike.index[alike.duplicated()]).size:
        remarks.notes.append(
            f"{wording.count(len(copies), 'row')} the same as an earlier one, first row "
            f"{copies[0]}, added to the bid all the same."
        )
    return items


def _outside_the_items(items: pd.DataFrame) -> pd.Series:
    """Whatever its words, such as “Bid as read”: a row with no number, quantity or unit price."""
    bare = items.filter(["item", "quantity", "unit_price"]).isna().all(axis=1)
    return bare & ({"item", "quantity"} <= set(items) and bare.mean() < 0.5)


def _note_other_totals(items: pd.DataFrame, totals: pd.Series, remarks: Remarks) -> None:
    bid = bid_numbers(items)
    added = items["price"].mask(totals).groupby(bid).transform("sum")
    stated = items["price"].where(totals)
    agrees = ((stated - added).abs() < 0.5) | (
        (stated.groupby(bid).transform("sum") - added).abs() < 0.5
    )
    if (differs := stated.notna() & ~agrees.groupby(bid).transform("any")).any():
        remarks.notes.append(
            f"The total of {example(items, 'bidder', differs)} is not the sum of its items. "
            "The sum counts."
        )


def _repeats_sum(items: pd.DataFrame, bid: pd.Series) -> pd.Series:
    """A row that names no item and equals all the others together."""
    described = items.filter(["item", "quantity"])
    bare = described.isna().all(axis=1) & (described.shape[1] > 0)
    others = items["price"].mask(bare).groupby(bid).transform("sum")
    return bare & np.isclose(items["price"], others, rtol=1e-9, atol=0.011)


def formulas_giving(
    prices: Sequence[float], place: int, within: float = 0
) -> Iterator[tuple[str, float]]:
    """The formulas that give this amount from the others, to within rounding or a share of it.

    With each, how likely a real bid is to fit as well.
    """
    price = prices[place]
    reach = max(min(0.011 if price % 1 else 1, 1e-4 * price), within * price)
    width = max(_last_digit_place(price), 2 * reach)
    for others in _possible_bids(prices, place):
        low, high = min(others), max(others)
        if abs(price - sum(others)) <= reach < low:
            yield SUM, 0 if len(others) > 2 and price > 2 * high else width / low
        centres = {MEAN: fmean(others), MEDIAN: median(others)}
        # Rigged bids may be tied or evenly spaced, and so at the centre by design.
        room = 2 * min(abs(price - other) for other in others)
        by_design = room <= width or abs(centres[MEAN] - centres[MEDIAN]) < 10 * reach
        for formula, centre in centres.items():
            if abs(price - centre) <= reach and low < high:
                yield formula, 1 if by_design else max(width / room, _LEAST_CHANCE[formula])


def _possible_bids(prices: Sequence[float], place: int) -> Iterator[Sequence[float]]:
    above = [prices[:end] for end in range(max(2, len(prices) - _MOST_FIGURE_ROWS), place + 1)]
    below = [
        prices[start:] for start in range(place + 1, min(_MOST_FIGURE_ROWS, len(prices) - 2) + 1)
    ]
    # The first row may be no bid either, but a budget.
    yield from (*above, *below, *(some[1:] for some in above if len(some) > 2))


def _last_digit_place(price: float) -> float:
    """The place of the last digit that is not zero."""
    digits = f"{price * 100:.0f}"
    return 10.0 ** (len(digits) - len(digits.rstrip("0")) - 2)


def _labels_of_formulas(bids: pd.DataFrame) -> dict[str, str]:
    """The names that stand for a formula, in most tenders and beyond any chance."""
    head = bids.head(_ROWS_LOOKED_AT)
    head = head[head["price"] > 0]
    tender = head.groupby(TENDER_KEY, sort=False, dropna=False).ngroup()
    tenders: dict[int, list[tuple[str, float]]] = defaultdict(list)
    first = head[tender < _TENDERS_LOOKED_AT]
    for number, name, price in zip(
        tender[first.index], first["bidder"], first["price"], strict=True
    ):
        tenders[number].append((name, price))
    large = [rows for rows in tenders.values() if len(rows) > 2]
    seen = Counter(name for rows in large for name, _ in rows if isinstance(name, str))
    chances: dict[tuple[str, str], list[float]] = defaultdict(list)
    for rows in large:
        names, prices = zip(*rows, strict=True)
        for place, name in enumerate(names):
            if seen[name] * 2 >= len(large):
                least = dict(sorted(formulas_giving(prices, place), key=lambda fit: -fit[1]))
                for formula, chance in least.items():
                    chances[name, formula].append(chance)
    return {
        name: formula
        for (name, formula), each in chances.items()
        if len(each) >= 0.75 * seen[name] and _beyond_chance(each)
    }


def _beyond_chance(chances: list[float]) -> bool:
    return min(chances) < 1e-4 or sum(chance < 0.1 for chance in chances) >= _FEWEST_REPEATS
