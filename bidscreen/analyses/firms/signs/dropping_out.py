"""Bids that are withdrawn or faulty where a fellow member wins: rivals on paper only."""

from dataclasses import dataclass

import numpy as np

from bidscreen.analyses.firms.participation import Meetings, Participation
from bidscreen.analyses.firms.signs.rates import Rates, rates_of
from bidscreen.analyses.firms.signs.samples import with_enough
from bidscreen.analyses.firms.signs.signal import Signal, of_share, signals
from bidscreen.bids.exclusions import Exclusion
from bidscreen.bids.market import Market


@dataclass(frozen=True, eq=False)
class DropOuts:
    """`dropped` is per seat. The rates are among losing bids."""

    dropped: np.ndarray
    rates: Rates


def drop_outs(market: Market, participation: Participation) -> DropOuts | None:
    out = market.excluded["reason"].isin([Exclusion.WITHDRAWN, Exclusion.DISQUALIFIED])
    lost = ~participation.won
    dropped = np.r_[np.zeros(len(market.bids), dtype=bool), out][participation.bid] & lost
    if not dropped.any():
        return None
    hits, trials = (
        np.bincount(participation.tender, one, len(market.tenders)) for one in (dropped, lost)
    )
    return DropOuts(dropped, rates_of(hits, trials, market.tenders))


def dropping_out(
    sample: np.ndarray, meetings: Meetings, won: np.ndarray, outs: DropOuts
) -> dict[int, Signal]:
    winners = won.sum(axis=1)
    rows, samples = with_enough(sample, (winners > 0) & (winners < meetings.sizes))
    dropped = (outs.dropped[meetings.seat] & meetings.present).sum(axis=1)
    own = np.array([dropped, meetings.sizes - winners])[:, rows]
    nearby = samples.mean(outs.rates.among_others(sample[rows], meetings.tenders[rows], own))
    share, usual = samples.mean(own[0] / own[1]), np.full(len(samples), outs.rates.usual)
    surprise, notability = of_share(share, samples.sizes, np.array([nearby, usual]))
    return signals(
        samples,
        surprise=surprise,
        notability=notability,
        observed=share,
        usual=usual,
        nearby=nearby,
    )
