"""One tender's bills side by side, for its page, its report, its check and a referral."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen.analyses import copies
from bidscreen.bids.market import Market
from bidscreen.indicators import COPIED_PRICES, Outcome, Screening
from bidscreen.text import wording
from bidscreen.text.exhibits import OTHERS, Dots, Exhibit

_MOST_IN_FULL, _HIGHEST_DRAWN = 2, 2
_READING = (
    "The multiple is the median of the items compared. Give or take is the standard deviation of "
    "the log ratios around it, without the furthest item in every twenty."
)


@dataclass(frozen=True, eq=False)
class Bills:
    """items: a row per pay item, those worth most first: `item`, `quantity`, and a unit price under
        each key of `firms`, which are rows of `market.bills`.
    base: the bill that the others are set against, and `copies` are those that follow it.
    """

    items: pd.DataFrame
    firms: dict[int, str]
    base: int
    copies: tuple[int, ...]
    notes: tuple[str, ...]

    def multiples(self, bill: int) -> pd.DataFrame:
        """The items with their `price` in the base, and the `multiple` of that in this bill."""
        price, own = self.items[self.base], self.items[bill]
        rows = self.items.assign(price=price, multiple=own / price)
        return rows[~copies.is_rough(price.to_numpy()) & ~copies.is_rough(own.to_numpy())]


def of_tender(market: Market, tender: int, outcomes: Iterable[Outcome]) -> Bills | None:
    rows = (one.row for one in outcomes if one.flagged and one.indicator.name == COPIED_PRICES.name)
    return side_by_side(market, tender, next(((row["first"], row["second"]) for row in rows), ()))


def side_by_side(market: Market, tender: int, pair: tuple[int, ...]) -> Bills | None:
    """Against the first of a copied `pair`, or else against the best bid."""
    start, end = market.bills["tender"].searchsorted([tender, tender + 1])
    if start == end:
        return None
    offers = market.named(market.bills.iloc[start:end])
    names = offers["bidder"].fillna("Bid " + (offers.index.to_series() - start + 1).astype("str"))
    lines = copies.lines_of(offers).astype({"item": "str"})
    prices = lines.pivot(index="line", columns="bill", values="unit_price")
    items = lines.groupby("line")[["item", "quantity"]].first()
    order = np.argsort(-prices.median(axis=1) * items["quantity"].fillna(1), kind="stable")
    sums = (lines["unit_price"] * lines["quantity"].fillna(1)).groupby(lines["bill"]).sum()
    notes = tuple(
        f"The pay items of {name} add up to {total:,.2f}, and its bid is {amount:,.2f}."
        for name, total, amount in zip(names, sums, offers["amount"], strict=True)
        if abs(total - amount) > 0.001 * amount
    )
    base, *following = map(int, pair or [start])
    items = items.join(prices.set_axis(offers.index, axis="columns")).take(order)
    return Bills(items, names.to_dict(), base, tuple(following), notes)


def exhibits(screening: Screening, tenders: np.ndarray, firms: Sequence[str]) -> Iterator[Exhibit]:
    """The copies in these tenders by any of these firms, and the largest of them item by item."""
    market, pairs = screening.market, screening.indicator.pairs(screening.result)
    assert pairs is not None
    theirs = pairs[["firm_a", "firm_b"]].isin(firms).any(axis=1) | (not firms)
    pairs = pairs[theirs & pairs["tender"].isin(tenders)]
    if pairs.empty:
        return
    keys = market.tenders.take(pairs["tender"])
    pairs = pairs.assign(name=list(map(wording.tender_name, keys["tender_id"], keys["lot"])))
    cells = {
        "Tender": pairs["name"],
        "The bill of": pairs["firm_b"],
        "Follows that of": pairs["firm_a"],
        "Multiple": pairs["ratio"].map("{:.3f}".format),
        "Give or take": pairs["scatter"].map(wording.percent),
        "Items compared": pairs["compared"],
    }
    reading = f"{_READING} The figures do not show who copied whom."
    yield Exhibit.of("Bills that move together", reading, pd.DataFrame(cells))
    largest = np.argsort(-market.money_awarded.take(pairs["tender"]).to_numpy(), kind="stable")
    for pair in pairs.take(largest).drop_duplicates("tender").head(_MOST_IN_FULL).itertuples():
        if bills := side_by_side(market, pair.tender, (pair.first, pair.second)):
            yield _item_by_item(bills, pair)


def _item_by_item(bills: Bills, pair: pd.Series) -> Exhibit:
    items, multiple = bills.items, bills.multiples(pair.second)["multiple"]
    number = pd.Series(range(1, len(items) + 1), items.index)
    compared = multiple.index[(multiple == 1) == pair.same]
    cells = {
        "No.": number,
        "Item": items["item"],
        "Quantity": items["quantity"].map(lambda amount: wording.exact(amount, 0), "ignore"),
        "First bill": items[pair.first].map(wording.exact, "ignore"),
        "Second bill": items[pair.second].map(wording.exact, "ignore"),
        "Multiple": multiple[compared].map("{:.3f}".format).reindex(items.index),
    }
    series: dict[str, list] = {OTHERS: []}
    for bill in (bill for bill in bills.firms if bill != pair.first):
        above = (bills.multiples(bill)["multiple"] - 1).clip(upper=_HIGHEST_DRAWN)
        name = bills.firms[bill] if bill == pair.second else OTHERS
        series.setdefault(name, []).extend(zip(number[above.index].tolist(), above, strict=True))
    reading = (
        f"{bills.firms[pair.first]} sent the first bill, and {bills.firms[pair.second]} the "
        "second. An item without a multiple is not compared: its price is missing, too round or "
        f"{'different' if pair.same else 'the same'} in the two. In the chart, anything higher "
        "stands at 200%."
    )
    chart = Dots("Item number", "Above the first bill", series)
    return Exhibit.of(f"The unit prices in {pair.name}", reading, pd.DataFrame(cells), chart)
