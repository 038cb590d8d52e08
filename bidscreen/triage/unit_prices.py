"""One tender's bills side by side, for its page, its report, its check and a referral."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen.analyses import copies
from bidscreen.bids.market import Market
from bidscreen.indicators import COPIED_PRICES, Outcome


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
