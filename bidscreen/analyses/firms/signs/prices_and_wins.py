"""Signs of agreement in a group's prices and wins.

Each is a mean of per-meeting scores that are standard normal among honest rivals. `prices` are
logs, laid out like the meetings' seats, and `firms` likewise, with -1 for an empty seat. `sample`
numbers the rows as for `Samples`, and a sample with too few usable meetings gets no signal.
"""

import numpy as np
from scipy.special import gammainc, log_ndtr, ndtr

from bidscreen.analyses.firms.signs.contexts import Yardstick
from bidscreen.analyses.firms.signs.norms import CROWDED, Norms, lead, log_spread
from bidscreen.analyses.firms.signs.samples import Samples, with_enough
from bidscreen.analyses.firms.signs.signal import TELLING, UNUSUAL, Signal, of_scores, signals

# By how much the log spread of an honest niche's prices may differ from the market's.
NICHE_SPREAD = 0.22
# Likewise its prices against the estimate, in standard deviations: estimates err by trade.
NICHE_LEVEL = 0.4
# An odd but honest niche is still worth a look, so the order of leads allows half as much.
_FOR_A_LOOK = 0.5
# To be named, a spread is at most this share of the usual, and a level this much above it.
_CLOSER, _DEARER = 0.8, 0.015
# Beyond so many bids a spread is well measured, and more of them do not sharpen its score.
_MANY = 6
_LEAD_ALLOWANCE = 0.25
_NEAR_MISS_ALLOWANCE, _MOST_NEAR_MISS_TRIALS = 1.15, 100
# A full order book makes honest firms take turns a little.
_TURN_ALLOWANCE = 0.25


def close_prices(
    sample: np.ndarray, prices: np.ndarray, firms: np.ndarray, norms: Norms, yardstick: Yardstick
) -> dict[int, Signal]:
    """The members' prices lie closer together than as many bids in comparable tenders."""
    sizes = (~np.isnan(prices)).sum(axis=1)
    rows, samples = with_enough(sample, sizes >= 2)
    if not samples or not norms.spread.values:
        return {}
    yardstick, prices, sizes = yardstick.take(rows), prices[rows], sizes[rows]
    crowded = norms.size[yardstick.tenders] >= np.maximum(CROWDED, 2 * sizes + 1)
    usual = np.where(crowded, norms.spreads.measure[yardstick.tenders], yardstick.usual)
    spread = log_spread(prices)
    # One firm just under one other, time after time, is a leak or a price match and no pact.
    undercutting = _dominance(samples, prices, firms[rows]) * samples.mean(sizes == 2)
    variances = _niche_variances(NICHE_SPREAD, samples.mean(yardstick.doubt * ~crowded))
    allowances = np.sqrt(variances * (np.minimum(samples.mean(sizes), _MANY) - 1)) + undercutting
    seen, typical = map(samples.median, np.exp([spread, usual + norms.spread.medians(sizes)]))
    scores = -norms.spread.scores(spread - usual, sizes)
    return _of_a_niche(samples, scores, allowances, seen, typical, seen <= _CLOSER * typical)


def high_prices(sample: np.ndarray, norms: Norms, yardstick: Yardstick) -> dict[int, Signal]:
    """The best price is nearer the estimate, or further above it, than in comparable tenders."""
    rows, samples = with_enough(sample, ~np.isnan(norms.level[yardstick.tenders]))
    if not samples:
        return {}
    yardstick = yardstick.take(rows)
    place = ndtr(samples.median(yardstick.usual)) * (len(norms.sorted_levels) - 1)
    seen = samples.median(norms.level[yardstick.tenders])
    typical = norms.sorted_levels[place.astype(int)]
    scores = norms.levels.measure[yardstick.tenders] - yardstick.usual
    allowances = np.sqrt(_niche_variances(NICHE_LEVEL, samples.mean(yardstick.doubt)))
    return _of_a_niche(samples, scores, allowances, seen, typical, seen >= typical + _DEARER)


def _niche_variances(deviation: float, doubt: np.ndarray) -> np.ndarray:
    """For the test, which excuses a group that has a buyer or trade to itself, and for a look."""
    return np.array([deviation**2 + doubt, np.full(len(doubt), (deviation * _FOR_A_LOOK) ** 2)])


def _of_a_niche(
    samples: Samples, scores: np.ndarray, allowances: np.ndarray,
    observed: np.ndarray, usual: np.ndarray, visible: np.ndarray,
) -> dict[int, Signal]:  # fmt: skip
    """However extreme, a sign that a niche can cause lifts a lead only so far."""
    surprise, for_a_look = of_scores(samples.mean(scores), samples.sizes, allowances)
    notability = np.minimum(for_a_look, UNUSUAL) + np.log1p(np.maximum(for_a_look - UNUSUAL, 0))
    # A difference that a reader could hardly see is no sign, however sure it is.
    notability = np.where(visible, notability, np.minimum(notability, TELLING / 2))
    return signals(
        samples, surprise=surprise, notability=notability, observed=observed, usual=usual
    )


def cover_prices(
    sample: np.ndarray, prices: np.ndarray, firms: np.ndarray, norms: Norms
) -> dict[int, Signal]:
    """One member is clearly lowest, and the others bunch above it."""
    sizes = (~np.isnan(prices)).sum(axis=1)
    rows, samples = with_enough(sample, sizes >= 3)
    if not samples or not norms.lead.values:
        return {}
    sizes, gaps = sizes[rows], lead(prices[rows])
    scores = norms.lead.scores(gaps, sizes)
    # A firm that is simply cheaper leaves the same gap.
    dominance = _dominance(samples, prices[rows], firms[rows])
    surprise = of_scores(samples.mean(scores), samples.sizes, _LEAD_ALLOWANCE + dominance)
    return signals(
        samples,
        surprise=surprise,
        notability=surprise,
        observed=samples.median(gaps),
        usual=samples.median(norms.lead.medians(sizes)),
        as_second=_no_near_misses(samples, scores, dominance),
    )


def _no_near_misses(samples: Samples, scores: np.ndarray, dominance: np.ndarray) -> np.ndarray:
    """Equal rivals now and then lose by a hair. Cover bids keep a safe distance every time."""
    # Among honest rivals, each is exponential with a mean of 1.
    nearness = samples.mean(-log_ndtr(np.maximum(scores, -2.5))) * _NEAR_MISS_ALLOWANCE + dominance
    trials = samples.sizes / (1 + samples.sizes / _MOST_NEAR_MISS_TRIALS)
    return -np.log(np.maximum(gammainc(trials, trials * nearness), 1e-300))


def _dominance(samples: Samples, prices: np.ndarray, firms: np.ndarray) -> np.ndarray:
    """From 0 where members are lowest about equally often, to 1 where one always is."""
    priced = ~np.isnan(prices)
    lowest = prices == np.fmin.reduce(prices, axis=1)[:, None]
    keys, member = np.unique(
        (firms * len(samples) + samples.of_row[:, None])[priced], return_inverse=True
    )
    fair, got = (
        np.bincount(member, (one / one.sum(axis=1)[:, None])[priced]) for one in (priced, lowest)
    )
    of_member, most = keys % len(samples), np.zeros(len(samples))
    np.maximum.at(most, of_member, (got - fair) / (samples.sizes[of_member] - fair))
    return most**2


def turns(
    sample: np.ndarray, prices: np.ndarray, firms: np.ndarray, won: np.ndarray
) -> dict[int, Signal]:
    """The member that has waited longest comes out ahead. A sample's rows are in order of time."""
    standing = np.where(won, -np.inf, np.where(np.isnan(prices), np.inf, prices))
    best = standing.min(axis=1)
    decided = (best < np.inf) & ((standing == best[:, None]).sum(axis=1) == 1)
    sample, firms, ahead = sample[decided], firms[decided], standing[decided].argmin(axis=1)
    present, last = firms >= 0, _last_ahead(sample, firms, ahead)
    # For each member present: how many of the others have won since it did, less how many not.
    since = np.sign(last[:, None, :] - last[:, :, None]) * present[:, None, :]
    wait, sizes = since.sum(axis=2) * present, present.sum(axis=1)
    variance = (wait**2).sum(axis=1) / sizes
    due = (wait == wait.max(axis=1)[:, None]) & present
    rows, samples = with_enough(sample, variance > 0)
    scores = wait[rows, ahead[rows]] / np.sqrt(variance[rows])
    surprise = of_scores(samples.mean(scores), samples.sizes, _TURN_ALLOWANCE)
    return signals(
        samples,
        surprise=surprise,
        notability=surprise,
        observed=samples.total(due[rows, ahead[rows]]),
        usual=samples.total((due.sum(axis=1) / sizes)[rows]),
    )


def _last_ahead(sample: np.ndarray, firms: np.ndarray, ahead: np.ndarray) -> np.ndarray:
    """Per seat, the last earlier row of the sample in which its firm came out ahead, or -1."""
    rows = np.arange(len(firms))
    start = (sample[:, None] * (firms.max(initial=0) + 2) + firms + 1) * len(firms)
    record = np.append(-1, np.sort(start[rows, ahead] + rows))
    return np.maximum(record[record.searchsorted(start + rows[:, None]) - 1] - start, -1)
