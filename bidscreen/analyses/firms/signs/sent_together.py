"""Bids sent within minutes of each other, more often than habits and the deadline explain."""

from math import comb, log

import numpy as np
import pandas as pd

from bidscreen.analyses.firms.pairs import Encounters
from bidscreen.analyses.firms.participation import Meetings
from bidscreen.analyses.firms.signs import surprises
from bidscreen.analyses.firms.signs.baselines import Rates, rates_of
from bidscreen.analyses.firms.signs.interface import (
    Batch,
    ConductSign,
    Measurement,
    Samples,
    with_enough,
)
from bidscreen.analyses.indexing import begins_a_run, means_by, row_means
from bidscreen.bids.award_rules import AUCTION
from bidscreen.text import wording
from bidscreen.text.exhibits import Tally

_DAY = 24 * 60
# Bids for several tenders that go out within hours are one sitting, and count once.
_SITTING = 180
# One person who fills in a portal's forms for one firm after another takes longer.
_SLOWER = 3
_SHIFTS = 12
_FEWEST_COINCIDING = 50


class SentTogether(ConductSign):
    name, label, topic, kind = "sent_together", "sent together", "Timing", "timing"
    causes = {
        "agent": "They may use one bidding agent or office.",
        "records": "A clerk may enter their bids one by one.",
    }
    of_firm = "Sent together", "Its bids arrive within minutes of a rival's."
    of_pair = "Sent together", "Their bids arrive within minutes of each other."
    set_by_buyer = True

    def __post_init__(self) -> None:
        """Minutes on the local clock: `sent` per entrant, `closes` per tender.

        rates: for each window in minutes, how many pairs of a tender's bids fall within it.
        """
        tenders, tender = self.market.tenders, self.participation.tender
        sent = _minutes(self.participation.values(self.market, "submitted_at"))
        deadline, in_tender = _minutes(tenders["deadline"]), pd.Series(sent).groupby(tender)
        # Midnight, the deadline itself and one time for all are a clerk's entries, not moments.
        stamped = (sent % _DAY == 0) | (sent == deadline[tender])
        stamped |= (in_tender.transform("min") == in_tender.transform("max")).to_numpy()
        stamped |= (tenders["award_rule"] == AUCTION).to_numpy()[tender]
        self.sent, self.rates = np.where(stamped, np.nan, sent), dict[float, Rates]()
        if not (timed := ~np.isnan(self.sent)).any():
            return
        last_hour = np.ceil(in_tender.max().reindex(tenders.index).to_numpy() / 60) * 60
        self.closes = np.where(np.isnan(deadline), last_hour, deadline)
        size = np.bincount(tender[timed], minlength=len(tenders))
        windows = self.minutes, _SLOWER * self.minutes
        followers = _followers(tender[timed], sent[timed], *windows)
        for window, close in zip(windows, followers, strict=True):
            hits = np.bincount(tender[timed], close, len(tenders))
            self.rates[window] = rates_of(hits, size * (size - 1) / 2, tenders)

    def measure(self, batch: Batch) -> dict[int, Measurement]:
        """A sitting counts by the share of members' bids that follow another within the window.

        The more telling window counts, at the price of having tried both.
        """
        if not self.rates:
            return {}
        sample, meetings = batch.sample, batch.meetings
        sent = meetings.values(self.sent)
        size, began = (~np.isnan(sent)).sum(axis=1), np.fmin.reduce(sent, axis=1)
        order = np.lexsort((began, sample))
        order = order[size[order] >= 2]
        sample, tenders = sample[order], meetings.tenders[order]
        sent, size = sent[order], size[order]
        afresh = begins_a_run(sample) | (np.diff(began[order], prepend=-np.inf) > _SITTING)
        sittings, samples = with_enough(sample, afresh)
        if not samples:
            return {}

        def chance(rate: np.ndarray | float) -> np.ndarray:
            """That a bid follows another closely, if any two do so at this rate."""
            return samples.mean(1 - (1 - rate) ** (size[sittings] / 2))

        gaps = np.diff(np.sort(sent[sittings]))
        apart = np.abs(np.subtract(*(sent[:, one] for one in np.triu_indices(sent.shape[1], 1))))
        windows, starts = np.array(list(self.rates)), _starts(self.closes[tenders[sittings], None])
        habits = np.maximum(
            *(_habits(samples, sent[sittings] - start, windows) for start in starts)
        )
        tried = []
        for (window, rates), habit in zip(self.rates.items(), habits, strict=True):
            together = samples.mean((gaps <= window).sum(axis=1) / (size[sittings] - 1))
            own = np.array([(apart <= window).sum(axis=1), size * (size - 1) / 2])
            habit = np.maximum(habit, rates.usual)[samples.of_row]
            others = np.maximum(habit, rates.among_others(sample, tenders, own)[sittings])
            # Only what is above the market's rate needs an excuse.
            plain = chance(rates.usual)
            nearby, usual = np.where(together > plain, [chance(others), chance(habit)], plain)
            surprise, notability = surprises.of_share(
                together, samples.sizes, np.array([nearby, usual])
            )
            tried.append([surprise, notability, together, usual, nearby])
        table = np.array(tried)
        best = (table[:, 0] + table[:, 1]).argmax(axis=0)
        surprise, notability, together, usual, nearby = table[best, :, np.arange(len(samples))].T
        return samples.measurements(
            surprise=np.maximum(surprise - log(len(tried)), 0),
            notability=np.maximum(notability - log(len(tried)), 0),
            observed=together,
            usual=usual,
            nearby=nearby,
            minutes=windows[best],
        )

    def clause(self, seen: Measurement, meetings: Meetings) -> str:
        gaps = np.diff(np.sort(meetings.values(self.sent)))
        usual, nearby = (
            (1 - (1 - rate) ** (~np.isnan(gaps)).sum(axis=1)).sum()
            for rate in (seen.usual, seen.nearby)
        )
        return (
            f"two of their bids came within {wording.duration(seen.minutes)} of each other in "
            f"{(gaps <= seen.minutes).any(axis=1).sum():,} of these {len(meetings):,} tenders, "
            f"against {usual:,.1f} expected{seen.at_their_buyers(f'{nearby:,.1f}')}"
        )

    def tally(self, seen: Measurement, meetings: Meetings) -> Tally:
        close = np.fmin.reduce(np.diff(np.sort(meetings.values(self.sent))), 1) <= seen.minutes
        reading = (
            "marks those tenders. Times at midnight, at the deadline or equal for all bidders are "
            "taken for a clerk's entries, and not counted."
        )
        return Tally(reading, meetings.tenders, close)

    def between(self, encounters: Encounters) -> np.ndarray:
        apart = np.abs(np.subtract(*self.sent[encounters.entrant]))
        return np.where(np.isnan(apart), np.nan, apart <= _SLOWER * self.minutes)

    def of_entrants(self, encounters: Encounters) -> np.ndarray:
        both = np.tile(self.between(encounters), 2)
        return means_by(encounters.entrant.ravel(), both, len(self.sent))[0]

    def surprise_of_mean(self, mean: np.ndarray, count: np.ndarray) -> np.ndarray:
        return (
            surprises.of_share(mean, count, self.rates[max(self.rates)].usual)
            if self.rates
            else mean
        )

    def membership_odds(self, own: Meetings, theirs: Meetings, tenders: np.ndarray) -> float:
        if not self.rates:
            return 0
        usual = self.rates[self.minutes].usual
        among, beside = theirs.distances(self.sent), own.distances(self.sent)[:, 0]
        of_members = (among <= self.minutes).sum() / max((among >= 0).sum(), 1)
        of_members = max(min(of_members, 0.9), usual)
        timed = (beside >= 0).sum(axis=1)
        near = (beside <= self.minutes).sum(axis=1)[timed > 0] / timed[timed > 0]
        if_near, if_not = np.log([of_members / usual, (1 - of_members) / (1 - usual)])
        return float((near * if_near + (1 - near) * if_not).sum())

    def agreement(self, entrants: np.ndarray, members: Meetings) -> np.ndarray | None:
        if not self.rates:
            return None
        apart = np.abs(members.values(self.sent) - self.sent[entrants, None])
        near = row_means(np.where(np.isnan(apart), np.nan, apart <= self.minutes))
        usual = self.rates[self.minutes].usual
        return (near - usual) / np.sqrt(usual * (1 - usual))

    def market_note(self) -> str:
        """A sentence if bids are sent together all over the market."""
        close, pairs = self.rates[self.minutes].counts if self.rates else np.zeros((2, 1))
        if (close > 0).sum() < _FEWEST_COINCIDING:
            return ""
        # By tender, so that a few with hundreds of bids do not decide it.
        share, timed = (close[pairs > 0] / pairs[pairs > 0]).mean(), ~np.isnan(self.sent)
        # The same share if all bids were for one tender is what the rush alone explains.
        offsets = (
            (self.sent - start[self.participation.tender])[timed] for start in _starts(self.closes)
        )
        by_rush = max(_followers(0, one, self.minutes)[0].sum() for one in offsets)
        by_rush /= max(comb(int(timed.sum()), 2), 1)
        if share < 3 * by_rush:
            return ""
        return (
            f"In this market's average tender, {wording.percent(share)} of pairs of bids "
            f"came within {wording.duration(self.minutes)} of each other, where the rush before "
            f"deadlines explains {wording.percent(by_rush)}. Shared offices, bidding agents or "
            "many small rings can cause that. Firms that seldom meet cannot be singled out for it."
        )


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
