"""Bids sent within minutes of each other, more often than habits and the deadline explain."""

from dataclasses import dataclass
from math import comb, log

import numpy as np
import pandas as pd

from bidscreen.analyses.firms.participation import Meetings, Participation
from bidscreen.analyses.firms.signs.rates import Rates, rates_of
from bidscreen.analyses.firms.signs.samples import Samples, with_enough
from bidscreen.analyses.firms.signs.signal import Signal, of_share, signals
from bidscreen.analyses.indexing import begins_a_run
from bidscreen.bids.award_rules import AUCTION
from bidscreen.bids.market import Market

_DAY = 24 * 60
# Bids for several tenders that go out within hours are one sitting, and count once.
_SITTING = 180
# One person who fills in a portal's forms for one firm after another takes longer.
_SLOWER = 3
_SHIFTS = 12


@dataclass(frozen=True, eq=False)
class SubmissionTimes:
    """Minutes on the local clock: `sent` per seat, `closes` per tender.

    rates: for each window in minutes, how many pairs of a tender's bids fall within it.
    by_rush: the share within the first window if the bids came from different tenders.
    """

    sent: np.ndarray
    closes: np.ndarray
    rates: dict[float, Rates]
    by_rush: float

    @property
    def window(self) -> float:
        return min(self.rates)

    @property
    def usual(self) -> float:
        return self.rates[self.window].usual

    @property
    def slower_usual(self) -> float:
        return self.rates[max(self.rates)].usual


def submission_times(
    market: Market, participation: Participation, window: float
) -> SubmissionTimes | None:
    tenders, tender = market.tenders, participation.tender
    sent, deadline = (
        _minutes(participation.values(market, "submitted_at")),
        _minutes(tenders["deadline"]),
    )
    in_tender = pd.Series(sent).groupby(tender)
    # Midnight, the deadline itself and one time for all are a clerk's entries, not moments.
    stamped = (sent % _DAY == 0) | (sent == deadline[tender])
    stamped |= (in_tender.transform("min") == in_tender.transform("max")).to_numpy()
    sent = np.where(stamped | (tenders["award_rule"] == AUCTION).to_numpy()[tender], np.nan, sent)
    timed = ~np.isnan(sent)
    if not timed.any():
        return None
    last_hour = np.ceil(in_tender.max().reindex(tenders.index).to_numpy() / 60) * 60
    closes = np.where(np.isnan(deadline), last_hour, deadline)
    size = np.bincount(tender[timed], minlength=len(tenders))
    pairs, windows = size * (size - 1) / 2, (window, _SLOWER * window)
    close = _followers(tender[timed], sent[timed], *windows)
    rates = {
        minutes: rates_of(np.bincount(tender[timed], hits, len(tenders)), pairs, tenders)
        for minutes, hits in zip(windows, close, strict=True)
    }
    # As if all bids were for one tender.
    by_rush = max(
        _followers(0, (sent - start[tender])[timed], window)[0].sum() for start in _starts(closes)
    )
    return SubmissionTimes(sent, closes, rates, by_rush / max(comb(int(size.sum()), 2), 1))


def _starts(closes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A habit is a time before the deadline, or an hour of the day."""
    return closes, closes // _DAY * _DAY


def _minutes(moments: pd.Series) -> np.ndarray:
    return (moments.dt.tz_localize(None) - pd.Timestamp(0)).dt.total_seconds().to_numpy() / 60


def _followers(tender: np.ndarray | int, sent: np.ndarray, *windows: float) -> list[np.ndarray]:
    """Per window, and bid in order of tender and time, how many later bids fall within it."""
    seconds = np.round((sent - sent.min()) * 60).astype(int)
    reaches = [round(window * 60) for window in windows]
    line = np.sort(tender * (seconds.max() + max(reaches) + 1) + seconds)
    return [
        line.searchsorted(line + reach, "right") - np.arange(len(line)) - 1 for reach in reaches
    ]


def sent_together(
    sample: np.ndarray, meetings: Meetings, times: SubmissionTimes
) -> dict[int, Signal]:
    """A sitting counts by the share of its members' bids that follow another within the window.

    The more telling window counts, at the price of having tried both.
    """
    sent = meetings.values(times.sent)
    size, began = (~np.isnan(sent)).sum(axis=1), np.fmin.reduce(sent, axis=1)
    order = np.lexsort((began, sample))
    order = order[size[order] >= 2]
    sample, tenders, sent, size = sample[order], meetings.tenders[order], sent[order], size[order]
    afresh = begins_a_run(sample) | (np.diff(began[order], prepend=-np.inf) > _SITTING)
    sittings, samples = with_enough(sample, afresh)
    if not samples:
        return {}

    def chance(rate: np.ndarray | float) -> np.ndarray:
        """That a bid follows another closely, if any two do so at this rate."""
        return samples.mean(1 - (1 - rate) ** (size[sittings] / 2))

    gaps = np.diff(np.sort(sent[sittings]))
    apart = np.abs(np.subtract(*(sent[:, one] for one in np.triu_indices(sent.shape[1], 1))))
    windows, starts = np.array(list(times.rates)), _starts(times.closes[tenders[sittings], None])
    habits = np.maximum(*(_habits(samples, sent[sittings] - start, windows) for start in starts))
    tried = []
    for (window, rates), habit in zip(times.rates.items(), habits, strict=True):
        together = samples.mean((gaps <= window).sum(axis=1) / (size[sittings] - 1))
        own = np.array([(apart <= window).sum(axis=1), size * (size - 1) / 2])
        habit = np.maximum(habit, rates.usual)[samples.of_row]
        others = np.maximum(habit, rates.among_others(sample, tenders, own)[sittings])
        # Only what is above the market's rate needs an excuse.
        plain = chance(rates.usual)
        nearby, usual = np.where(together > plain, [chance(others), chance(habit)], plain)
        surprise, notability = of_share(together, samples.sizes, np.array([nearby, usual]))
        tried.append([surprise, notability, together, usual, nearby])
    table = np.array(tried)
    best = (table[:, 0] + table[:, 1]).argmax(axis=0)
    surprise, notability, together, usual, nearby = table[best, :, np.arange(len(samples))].T
    return signals(
        samples,
        surprise=np.maximum(surprise - log(len(tried)), 0),
        notability=np.maximum(notability - log(len(tried)), 0),
        observed=together,
        usual=usual,
        nearby=nearby,
        minutes=windows[best],
    )


def _habits(samples: Samples, offsets: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """Per window, how often one member's time falls near another's in a different tender."""
    row, member = np.nonzero(~np.isnan(offsets))
    of_bid, shifts = samples.of_row[row], np.arange(1, _SHIFTS + 1)
    start, rows = samples.starts[of_bid, None], samples.sizes[of_bid, None]
    place = samples.places[row, None]
    others = offsets.take(start + (place + shifts) % rows, axis=0)
    # Not the member itself, and no tender twice in a short sample.
    others[np.arange(len(row)), :, member] = others[shifts >= rows] = np.nan
    apart = np.abs(others.reshape(len(row), -1) - offsets[row, member, None])
    *near, known = (
        np.bincount(of_bid, (apart <= window).sum(axis=1)) for window in (*windows, np.inf)
    )
    return np.array(near) / np.maximum(known, 1)
