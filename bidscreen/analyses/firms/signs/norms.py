"""How far apart honest prices lie in this market, and how high, by kind of tender."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import digamma, ndtri

from bidscreen.analyses.firms.participation import MOST_COLUMNS
from bidscreen.analyses.firms.signs.baselines import Contexts, cells_of, fit_contexts, shrinkage
from bidscreen.bids.award_rules import AUCTION
from bidscreen.bids.market import Market

# Prices closer than a thousandth are equal for this purpose.
LEAST_SPREAD = 0.001
# A tender with this many bids sets its own usual spread, unless the group makes up half of it.
CROWDED = 25
_MOST_ROUNDS, _SETTLED, _DAMPING = 1_000, 0.003, 0.8
_SETS_DRAWN = 20_000
_FEWEST_TENDERS = 30
# Where few tenders have more bids than this, they may all be one ring's, and set no standard.
_ORDINARY_SIZE, _LEAST_SHARE = 6, 0.1


@dataclass(frozen=True, eq=False)
class Reference:
    """A statistic on random sets of bids from one tender: sorted values for each size of set."""

    values: dict[int, np.ndarray]

    def scores(self, statistic: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Normal scores: standard normal for sets like the reference's. 0 without a reference."""
        scores = np.zeros(len(sizes))
        for size in self.values.keys() & np.flatnonzero(np.bincount(sizes)).tolist():
            known, rows = self.values[size], sizes == size
            rank = sum(known.searchsorted(statistic[rows], side) for side in ("left", "right"))
            scores[rows] = ndtri((rank + 1) / (2 * len(known) + 2))
        return scores.clip(-3, 3)

    def medians(self, sizes: np.ndarray) -> np.ndarray:
        known = (self.values.get(size, [np.nan]) for size in range(sizes.max() + 1))
        return np.array([values[len(values) // 2] for values in known])[sizes]


@dataclass(frozen=True, eq=False)
class Norms:
    """
    log_price: per valid bid; NaN where a floor or an open auction, not the firm, set the price.
    size: per tender, how many bids have a `log_price`.
    level: per tender, its best price over the estimate.
    spreads, levels: the log spread of prices, and the normal score of `level`, by kind of tender.
    """

    log_price: np.ndarray
    size: np.ndarray
    level: np.ndarray
    sorted_levels: np.ndarray
    spreads: Contexts
    levels: Contexts
    spread: Reference
    lead: Reference

    def usual_spreads(self) -> np.ndarray:
        return _usual_spreads(self.spreads, self.size)


def log_spread(prices: np.ndarray) -> np.ndarray:
    """Per row of log prices, in which NaN is an absent bid."""
    present = ~np.isnan(prices)
    size, filled = present.sum(axis=1), np.where(present, prices, 0)
    deviation = (filled - (filled.sum(axis=1) / size)[:, None]) * present
    return np.log(np.maximum(np.sqrt((deviation**2).sum(axis=1) / (size - 1)), LEAST_SPREAD))


def lead(prices: np.ndarray) -> np.ndarray:
    """The gap from the lowest price to the next, as a share of the whole range."""
    ordered = np.sort(prices, axis=1)
    extent = np.fmax.reduce(ordered, axis=1) - ordered[:, 0]
    return (ordered[:, 1] - ordered[:, 0]) / np.maximum(extent, LEAST_SPREAD)


def closeness(distance: np.ndarray, usual: np.ndarray, norms: Norms) -> np.ndarray:
    """Normal scores for the distances between two log prices, given the usual log spread."""
    spread = np.log(np.maximum(distance / np.sqrt(2), LEAST_SPREAD)) - usual
    known = ~np.isnan(spread)
    spread[known] = -norms.spread.scores(spread[known], np.full(known.sum(), 2))
    return spread


def normal_scores(values: np.ndarray) -> np.ndarray:
    ranks = pd.Series(values).rank()
    return ndtri((ranks - 0.5) / ranks.count()).to_numpy()


def price_norms(market: Market, rng: np.random.Generator) -> Norms:
    """Spreads are those of firms with equal costs: two such firms are close without agreeing."""
    bids, tenders = market.bids, market.tenders
    forced = ((tenders["award_rule"] == AUCTION) | (tenders["n_at_floor"] >= 2)).to_numpy()
    free = ~(bids["at_floor"].to_numpy() | forced[bids["tender"]])
    log_price = np.where(free, np.log(bids["price"].to_numpy()), np.nan)
    tender, firm = (bids[name].to_numpy()[free] for name in ("tender", "firm"))
    price = log_price[free]
    size, cell = np.bincount(tender, minlength=len(tenders)), cells_of(tenders)
    costs = _cost_levels(price, tender, firm, size) if (size[tender] > 1)[firm >= 0].any() else 0
    levelled = _centred(price - costs, tender, size)
    spreads = fit_contexts(cell, _log_spreads(levelled, tender, size))
    level = _levels(tenders)
    references = _references(price, levelled, size, _usual_spreads(spreads, size), rng)
    levels = fit_contexts(cell, normal_scores(level))
    return Norms(
        log_price, size, level, np.sort(level[~np.isnan(level)]), spreads, levels, *references
    )


def _usual_spreads(spreads: Contexts, size: np.ndarray) -> np.ndarray:
    return np.where(size >= CROWDED, spreads.measure, spreads.fitted())


def _levels(tenders: pd.DataFrame) -> np.ndarray:
    level = tenders["lowest_price"] / tenders["reserve_price"]
    return (level.round(3) if level.count() >= _FEWEST_TENDERS else level * np.nan).to_numpy()


def _log_spreads(deviation: np.ndarray, tender: np.ndarray, size: np.ndarray) -> np.ndarray:
    freedom = np.maximum(size - 1, 1)
    variance = np.maximum(np.bincount(tender, deviation**2, len(size)) / freedom, LEAST_SPREAD**2)
    # The log spread of few bids runs low.
    bias = digamma(freedom / 2) - np.log(freedom / 2)
    return np.where(size >= 2, (np.log(variance) - bias) / 2, np.nan)


def _references(
    price: np.ndarray, levelled: np.ndarray, size: np.ndarray, usual: np.ndarray,
    rng: np.random.Generator,
) -> tuple[Reference, Reference]:  # fmt: skip
    """Of `log_spread` beyond the `usual`, and of `lead`."""
    spreads, leads = dict[int, np.ndarray](), dict[int, np.ndarray]()
    common = max(_LEAST_SHARE * np.count_nonzero(size >= 2), _FEWEST_TENDERS)
    for members in range(2, MOST_COLUMNS + 1):
        eligible = np.flatnonzero(size >= members)
        if len(eligible) >= (_FEWEST_TENDERS if members <= _ORDINARY_SIZE else common):
            drawn, bids = _draw_sets(eligible, size, members, rng)
            spreads[members] = np.sort(log_spread(levelled[bids]) - usual[drawn])
            leads[members] = np.sort(lead(price[bids]))
        elif members - 1 in spreads:
            # Smaller sets are close or uneven more often, so this errs towards innocence.
            spreads[members], leads[members] = spreads[members - 1], leads[members - 1]
    leads.pop(2, None)
    return Reference(spreads), Reference(leads)


def _centred(values: np.ndarray, tender: np.ndarray, size: np.ndarray) -> np.ndarray:
    return values - (np.bincount(tender, values, len(size)) / np.maximum(size, 1))[tender]


def _cost_levels(
    price: np.ndarray, tender: np.ndarray, firm: np.ndarray, size: np.ndarray
) -> np.ndarray:
    """Per bid, how dear its firm usually is. All zero in a market whose firms do not differ."""
    share = np.where(firm >= 0, 1 - 1 / size[tender], 0)
    deviation, firm = _centred(price, tender, size), np.maximum(firm, 0)
    limit = 5 * np.median(np.abs(deviation[share > 0]))
    deviation, weight = deviation.clip(-limit, limit), np.bincount(firm, share)
    level = np.zeros(len(weight))
    for _ in range(_MOST_ROUNDS):
        rest = _centred(deviation - level[firm], tender, size) * (share > 0)
        total = np.bincount(firm, rest) + weight * level
        step = total / (weight + shrinkage(total, weight, rest @ rest / share.sum())) - level
        # Whole steps would swing to and fro between two firms that meet only each other.
        level += _DAMPING * step
        if np.abs(step).max() <= _SETTLED * limit:
            return level[firm] * (share > 0)
    raise ArithmeticError("The fit of the firms' cost levels did not converge.")


def _draw_sets(
    eligible: np.ndarray, size: np.ndarray, members: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Tenders, and for each the rows of so many different bids (Floyd's sampling)."""
    drawn = rng.choice(eligible, min(_SETS_DRAWN, 10 * len(eligible)))
    picks = np.empty((len(drawn), members), dtype=int)
    for column in range(members):
        last = size[drawn] - members + column
        pick = rng.integers(last + 1)
        picks[:, column] = np.where((picks[:, :column] == pick[:, None]).any(axis=1), last, pick)
    return drawn, picks + (size.cumsum() - size)[drawn, None]
