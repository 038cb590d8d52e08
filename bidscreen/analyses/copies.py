"""Rivals whose whole bills move together: one's unit prices are the other's times one factor.

Single equal prices, and many at one ratio, are ordinary, since rivals pass on one subcontractor's
quote. The method and its limits are in docs/methods/unit-prices.md.
"""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy.special import chdtri, logit

from bidscreen import parallel
from bidscreen.analyses.indexing import begins_a_run, is_whole, spans
from bidscreen.bids import bills, exclusions, grouping
from bidscreen.bids.market import Market
from bidscreen.bids.schema import MEMBER_SEPARATOR
from bidscreen.progress import Progress, silent

FEWEST_ITEMS = 5
# A copier may rewrite one item in so many.
ONE_IN = 20
# A price is too rough to compare if rounding may have moved it by more than this share.
_ROUGH = 0.05
_CELLS_AT_ONCE = 1_000_000
# With few items the scatter is raised to its upper limit at this confidence.
_CONFIDENCE = 0.75
# A small market's standard rests on this scatter, which counts as so many tenders.
_ASSUMED_SCATTER, _ASSUMED_TENDERS = 0.4, 5
# The limit is what honest rivals reach in this share of tenders, going by the lower tail.
_LEVEL, _TAIL, _FEWEST_FOR_TAIL = 0.0005, (0.05, 0.25), 100
# Closer than the first is a copy unless rivals are usually close. Beyond the second is none.
_CLOSE, WIDEST = 0.08, 0.12
_PART_OF_USUAL = 0.25
# Where rivals usually scatter less than this, a copy cannot be told from them.
_ALL_ALIKE = 0.08
_found: WeakKeyDictionary[Market, "Copies"] = WeakKeyDictionary()


@dataclass(frozen=True)
class Standard:
    """A market's `usual` scatter, the `limit` for a copy, and the `tenders` that they rest on."""

    usual: float
    limit: float
    tenders: int

    @property
    def tells(self) -> bool:
        return self.usual >= _ALL_ALIKE


@dataclass(frozen=True, eq=False)
class Copies:
    """pairs: a row per two rival bills that could be compared, by `tender`. `first` and `second`
        are rows of `market.bills`, the better bid first, and `firm_a` and `firm_b` their bidders.
        Items at `equal` prices are not `compared`, unless the bills are the `same`. `ratio` is the
        second's median multiple of the first, and `scatter` the standard deviation of the log
        ratios around it. `closeness` is that over its limit, and up to 1 it is `copied`.
    problem: that column of the market's tenders.
    """

    pairs: pd.DataFrame
    standard: Standard
    problem: pd.DataFrame


def find(market: Market, settings: None = None, progress: Progress = silent) -> Copies:
    """It is kept, since the indicator and the search for groups both ask."""
    if market not in _found:
        pairs = compared(market)
        standard = standard_of(pairs)
        _found[market] = Copies(judged(pairs, standard), standard, market.tenders[["problem"]])
    return _found[market]


def by_standard(found: Copies, standard: Standard) -> Copies:
    return replace(found, pairs=judged(found.pairs, standard), standard=standard)


def lines_of(offers: pd.DataFrame) -> pd.DataFrame:
    """The pay items of some `market.bills`. `line` numbers a tender's items, from 0 on through all
    tenders. An item that stands twice in a bill is two lines."""
    items = bills.items_of(offers["bill"])
    bill, item = items["bill"].to_numpy(), items["item"].cat.codes.to_numpy(int)
    place, kinds = np.arange(len(items)), len(items["item"].cat.categories)
    nth = place - np.maximum.accumulate(place * begins_a_run(bill * kinds + item))
    key = (offers["tender"].to_numpy()[bill] * kinds + item) * (nth.max(initial=0) + 1) + nth
    return items.assign(line=pd.factorize(key)[0])


def compared(market: Market) -> pd.DataFrame:
    offers = market.bills[~market.bills["reason"].isin(exclusions.OF_WHOLE_TENDER)]
    offers = market.named(offers[grouping.recurs(offers["tender"].to_numpy())])
    sheet, (first, second) = _Sheet(offers), _rivals(offers)
    order = np.argsort(sheet.width[first], kind="stable")
    cuts = np.flatnonzero(np.diff(sheet.width[first[order]].cumsum() // _CELLS_AT_ONCE)) + 1
    parts = parallel.each(
        lambda rows: sheet.compare(first[rows], second[rows]).set_axis(rows), np.split(order, cuts)
    )
    pairs = pd.concat(parts).sort_index()
    pairs = pairs.assign(
        tender=offers["tender"].to_numpy()[first],
        first=offers.index[first],
        second=offers.index[second],
        firm_a=offers["bidder"].array.take(first),
        firm_b=offers["bidder"].array.take(second),
    )
    return pairs[pairs["distinct"] >= FEWEST_ITEMS].reset_index(drop=True)


def _rivals(offers: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each two bids of a tender that share no firm."""
    tender, firm = offers["tender"].to_numpy(), offers["firm"].to_numpy()
    later, end = np.arange(len(offers)) + 1, tender.searchsorted(tender, side="right")
    first, second = np.repeat(later - 1, end - later), spans(later, end)
    apart = (firm[first] != firm[second]) | (firm[first] < 0)
    joint = offers["members"].notna().to_numpy()
    if (rows := np.flatnonzero(joint[first] | joint[second])).size:
        names = offers["members"].fillna(offers["bidder"]).fillna("").str.split(MEMBER_SEPARATOR)
        firms = names.map(set).to_numpy()
        apart[rows] &= ~(firms[first[rows]] & firms[second[rows]]).astype(bool)
    return first[apart], second[apart]


class _Sheet:
    """Each bill's log prices on all lines of its tender, end to end. NaN where it has none."""

    def __init__(self, offers: pd.DataFrame) -> None:
        items, tender = lines_of(offers), pd.factorize(offers["tender"])[0]
        bill, line, price = (items[name].to_numpy() for name in ("bill", "line", "unit_price"))
        start = np.r_[line[begins_a_run(tender[bill])], line.max(initial=-1) + 1]
        self.width = np.diff(start)[tender]
        self.start = self.width.cumsum() - self.width
        price = np.where(price > 0, price, np.nan)
        cell = (self.start - start[tender])[bill] + line
        self.price = np.full(self.width.sum() + 1, np.nan)
        self.price[cell] = np.log(price)
        self.fine = np.zeros(len(self.price), bool)
        self.fine[cell] = ~is_rough(price)

    def compare(self, first: np.ndarray, second: np.ndarray) -> pd.DataFrame:
        column = np.arange(self.width[first].max(initial=1))
        inside = column < self.width[first, None]
        one, other = (np.where(inside, self.start[b, None] + column, -1) for b in (first, second))
        price, fine = self.price[one], self.fine[one] & self.fine[other]
        gap = self.price[other] - price
        equal, differing = (fine & (gap == 0)).sum(axis=1), (np.abs(gap) > 0).sum(axis=1)
        same = differing <= (equal + differing) // ONE_IN
        used = fine & ((gap == 0) == same[:, None])
        gap, items = np.sort(np.where(used, gap, np.inf)), used.sum(axis=1)
        rows = np.arange(len(gap))
        centre = np.nan_to_num((gap[rows, (items - 1) // 2] + gap[rows, items // 2]) / 2, posinf=0)
        kept = items - items // ONE_IN
        squares = np.sort((gap - centre[:, None]) ** 2).cumsum(axis=1)[rows, kept - 1]
        price = np.sort(np.where(used, price, np.nan))
        return pd.DataFrame(
            {
                "compared": items,
                "distinct": (np.diff(price) > 0).sum(axis=1) + 1,
                "equal": equal,
                "differing": differing,
                "same": same,
                "ratio": np.exp(centre),
                "scatter": np.sqrt(squares / np.maximum(kept - 1, 1)),
            }
        )


def is_rough(price: np.ndarray) -> np.ndarray:
    """Such as 0.01, 0.50 or 3. Token prices are among them."""
    step = np.select([is_whole(price * 10**digits) for digits in range(3)], [1, 0.1, 0.01], 0)
    return ~(price * _ROUGH >= step / 2)


def _cautious(pairs: pd.DataFrame) -> np.ndarray:
    """The scatter's upper confidence limit. Items at one price count once."""
    freedom, which = np.unique(pairs["distinct"] - 1, return_inverse=True)
    return pairs["scatter"].to_numpy() * np.sqrt(freedom / chdtri(freedom, _CONFIDENCE))[which]


def _of_other_pairs(pairs: pd.DataFrame, usual: float) -> np.ndarray:
    """The factor by which the tender's other pairs move the limit. They count for half, and only so
    far, or three copies of one bill would excuse each other."""
    own = np.log(np.clip(pairs["scatter"].to_numpy() / usual, 0.5, 2))
    count, total = (np.bincount(pairs["tender"], by)[pairs["tender"]] for by in (None, own))
    return np.exp((total - own) / np.maximum(count - 1, 1) / 2)


def standard_of(pairs: pd.DataFrame) -> Standard:
    """From the pairs that are plainly no copies, so that many copies do not hide each other."""
    tenders, values = pairs["tender"].nunique(), np.r_[pairs["scatter"], _ASSUMED_SCATTER]
    weights = np.r_[1 / np.bincount(pairs["tender"])[pairs["tender"]], _ASSUMED_TENDERS]

    def quantile(share: float, among: np.ndarray | slice) -> float:
        found = np.quantile(values[among], share, weights=weights[among], method="inverted_cdf")
        return float(found)

    plain = values >= min(_PART_OF_USUAL * quantile(0.75, np.s_[:]), WIDEST)
    usual = max(quantile(0.5, plain), 1e-9)
    limit = min(_PART_OF_USUAL * usual, _CLOSE)
    if plain.sum() >= _FEWEST_FOR_TAIL and usual >= _ALL_ALIKE:
        adjusted = (_cautious(pairs) / _of_other_pairs(pairs, usual))[plain[:-1]]
        # In logs and log odds, the lower tail is taken to go on in a straight line.
        line = np.polyfit(logit(_TAIL), np.log(np.quantile(adjusted, _TAIL)), 1)
        reached = np.exp(np.polyval(line, logit(_LEVEL * tenders / len(pairs))))
        limit = min(max(float(reached), limit), WIDEST)
    return Standard(usual, limit, tenders)


def judged(pairs: pd.DataFrame, standard: Standard) -> pd.DataFrame:
    limit = np.minimum(standard.limit * _of_other_pairs(pairs, standard.usual), WIDEST)
    closeness = _cautious(pairs) / limit
    return pairs.assign(closeness=closeness, copied=(closeness <= 1) & standard.tells)
