"""Price floors: the stated ones, and those that show as a heap of bids at one share of the reserve.

Firms that would go lower all stop at a floor, so they tie there, and few bids lie under it.
"""

import numpy as np
import pandas as pd

from bidscreen.bids import grouping

_GROUPINGS = ((), ("buyer",), ("category",), ("procedure",), ("year",), ("buyer", "year"))
# Bids that gather at the estimate itself show no floor, but a lack of competition.
_SHARES = (0.2, 0.985)
_DIGITS = 4
# How far from a floor a price may lie, as a share of it: any price, and a round one.
_EXACT, _ROUNDED = 1.5e-4, 1e-3
# The same for bids that tie for the best price, which is itself a sign of the floor.
_TIED, _TIED_AND_ROUNDED = 1e-3, 1e-2
_FEWEST_TIES, _MOST_SHARES = 5, 200
# A few firms that always name the same price are a ring, unless they are half of the market.
_FEWEST_FIRMS = 8
# Firms that bid round discounts make many heaps. A floor's heap holds this many times the bids of
# any other that lies nearby above it.
_HEAP_RATIO, _NEARBY = 2, 0.06
# A floor set on part of the estimate, such as the works without tax, is this share or more.
_LEAST_PART_OF_ESTIMATE = 0.85


def find(tenders: pd.DataFrame, bids: pd.DataFrame) -> list[float]:
    """The shares of the reserve price at which the market, or some part of it, has a floor."""
    share, tied = _shares_of_reserve(tenders, bids), _tied_for_best(bids)
    tied = tied[(share[tied] > _SHARES[0]) & (share[tied] < _SHARES[1])]
    ties = pd.Series(share[tied]).round(_DIGITS)
    counts = ties.value_counts()
    candidates = counts.index[counts >= _FEWEST_TIES][:_MOST_SHARES].tolist()
    if not candidates:
        return []
    dated, tolerance = tenders.assign(year=tenders["date"].dt.year), _tolerances(bids)
    groups = [grouping.numbered(dated, by) for by in _GROUPINGS]
    bids = bids[["tender", "rank", "firm"]].assign(share=share, tolerance=tolerance)
    found, unexplained = [], np.ones(len(tied), dtype=bool)
    for floor in candidates:
        if (ties[unexplained] == floor).sum() >= _FEWEST_TIES and _holds_in_some_group(
            floor, bids, groups
        ):
            found.append(floor)
            unexplained &= ~_is_at(share[tied], floor, tolerance[tied])
    return found


def _holds_in_some_group(floor: float, bids: pd.DataFrame, groups: list[np.ndarray]) -> bool:
    tender, best, size = bids["tender"].to_numpy(), bids["rank"].to_numpy() == 1, len(groups[0])
    at = _is_at(bids["share"].to_numpy(), floor, bids["tolerance"].to_numpy())
    on = np.bincount(tender[best & at], minlength=size)
    under = np.bincount(tender[best & ~at & (bids["share"] < floor)], minlength=size)
    tied = on * (np.bincount(tender[at], minlength=size) >= 2)
    for group in groups:
        few_under = np.bincount(group, on) > np.bincount(group, under)
        in_group = (few_under & (np.bincount(group, tied) >= _FEWEST_TIES))[group]
        if in_group.any() and _is_heap(floor, bids, at, in_group[tender]):
            return True
    return False


def _is_heap(floor: float, bids: pd.DataFrame, at: np.ndarray, in_group: np.ndarray) -> bool:
    above = bids["share"][in_group & ~at]
    above = above[above.between(floor, min(floor + _NEARBY, _SHARES[1]))]
    next_heap = above.round(_DIGITS).value_counts().to_numpy().max(initial=0)
    firms = bids["firm"][in_group & at]
    many = min(_FEWEST_FIRMS, (bids["firm"].max() + 1) / 2)
    return len(firms) >= _HEAP_RATIO * next_heap and ((firms < 0).any() or firms.nunique() >= many)


def apply(
    tenders: pd.DataFrame, bids: pd.DataFrame, found: list[float]
) -> tuple[pd.Series, np.ndarray]:
    """Each tender's floor price, and whether each bid is at it."""
    if not found and tenders["floor_price"].isna().all():
        return tenders["floor_price"], np.zeros(len(bids), dtype=bool)
    tolerance, selling = _tolerances(bids), tenders["highest_wins"]
    # In a sale the floor is the worst price that is accepted, and rivalry does not end there.
    limit = tenders["floor_price"].mask(selling)
    limit = limit.fillna(_share_met(tenders, bids, found, tolerance) * tenders["reserve_price"])
    at_floor = _is_at(bids["price"].to_numpy(), limit.to_numpy()[bids["tender"]], tolerance)
    return limit.mask(selling, tenders["floor_price"]), at_floor


def _share_met(
    tenders: pd.DataFrame, bids: pd.DataFrame, found: list[float], tolerance: np.ndarray
) -> np.ndarray:
    """The floor on which a tender's bids tie, or else on which its best bid lies.

    Nothing is known of the floor of a tender whose bids all lie higher.
    """
    tender, share = bids["tender"].to_numpy(), _shares_of_reserve(tenders, bids)
    buyer, best = grouping.numbered(tenders, ("buyer",)), bids["rank"].to_numpy() == 1
    met, tied_best = np.full((2, len(tenders)), np.nan)
    tied = _tied_for_best(bids)
    tied_best[tender[tied]] = share[tied]
    for floor in found:
        at = _is_at(share, floor, tolerance)
        ties = np.bincount(tender[at], minlength=len(tenders)) >= 2
        met[tender[at & best & np.isnan(met[tender])]] = floor
        met[ties] = floor
        lower = ~ties & (tied_best < floor) & (tied_best > floor * _LEAST_PART_OF_ESTIMATE)
        usual = np.minimum(np.bincount(buyer, ties), np.bincount(buyer, lower)) >= _FEWEST_TIES
        met = np.where(lower & usual[buyer], tied_best, met)
    return met


def shares(tenders: pd.DataFrame, found: list[float]) -> tuple[float, ...]:
    """The found shares, and those at which a stated floor usually lies."""
    stated = (tenders["floor_price"] / tenders["reserve_price"]).dropna().round(_DIGITS)
    counts = stated[stated < _SHARES[1]].value_counts()
    usual = counts.index[counts >= max(_FEWEST_TIES, len(stated) / 5)]
    return tuple(sorted({*found, *map(float, usual)}))


def is_near(amount: pd.Series, floor: np.ndarray) -> np.ndarray:
    """At the floor, allowing for the coarsest rounding."""
    return _is_at(amount.to_numpy(), floor, _ROUNDED)


def is_under(amount: pd.Series, floor: np.ndarray) -> pd.Series:
    """A floor worked out as a percentage may have more decimals than any bid."""
    return amount < floor * (1 - 1e-6)


def _shares_of_reserve(tenders: pd.DataFrame, bids: pd.DataFrame) -> np.ndarray:
    return bids["price"].to_numpy() / tenders["reserve_price"].to_numpy()[bids["tender"]]


def _tied_for_best(bids: pd.DataFrame) -> np.ndarray:
    """The rows of the best bids that the next bid equals."""
    price, second = bids["price"].to_numpy(), np.flatnonzero(bids["rank"] == 2)
    return second[_is_at(price[second], price[second - 1], _EXACT)] - 1


def _is_at(
    value: np.ndarray, floor: float | np.ndarray, tolerance: float | np.ndarray
) -> np.ndarray:
    return np.abs(value - floor) <= tolerance * floor


def _tolerances(bids: pd.DataFrame) -> np.ndarray:
    """How far each bid may lie from a floor. A price in whole thousands may be a thousand off."""
    amount, units = bids["amount"].to_numpy(), 10.0 ** np.arange(6, -1, -1)
    rounding = np.select([amount % unit == 0 for unit in units], units.tolist(), 0.01) / amount
    tender, tied = bids["tender"].to_numpy(), _tied_for_best(bids)
    best = np.full(tender.max(initial=0) + 1, np.nan)
    best[tender[tied]] = amount[tied]
    in_tie = _is_at(amount, best[tender], _EXACT)
    return np.where(
        in_tie, rounding.clip(_TIED, _TIED_AND_ROUNDED), rounding.clip(_EXACT, _ROUNDED)
    )
