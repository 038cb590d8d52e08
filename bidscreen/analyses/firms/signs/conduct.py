"""All signs of agreement in one group, as one test."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import log

import numpy as np

from bidscreen.analyses.firms.pairs import FEWEST_MEETINGS
from bidscreen.analyses.firms.participation import MOST_COLUMNS, Meetings, Participation
from bidscreen.analyses.firms.result import GroupSettings
from bidscreen.analyses.firms.search import by_quorum
from bidscreen.analyses.firms.signs import prices_and_wins
from bidscreen.analyses.firms.signs.dropping_out import DropOuts, drop_outs, dropping_out
from bidscreen.analyses.firms.signs.norms import Norms, price_norms
from bidscreen.analyses.firms.signs.samples import Samples
from bidscreen.analyses.firms.signs.signal import TELLING, Signal, combined
from bidscreen.analyses.firms.signs.timing import SubmissionTimes, sent_together, submission_times
from bidscreen.bids.market import Market

# An honest niche, or a firm that is careless with forms, shows these too. They never suffice.
COMMONLY_INNOCENT = frozenset({"close_prices", "high_prices", "dropping_out"})
_BY_BUYER = ("sent_together", "dropping_out")
# So many firms need not all attend. They can fix a price where they are most of the bidders.
LARGE, MOST_BIDDERS = 6, 0.5
# The allowances outweigh chance long before so many meetings.
_MOST_MEETINGS = 300
_FEWEST_TO_HALVE = 40
# Groups are tested together until their meetings have so many pairs of columns.
_BATCH = 50_000


@dataclass(frozen=True)
class Scope:
    """Which meetings count: of at least `quorum` members, and within a span of occasions."""

    quorum: int = 2
    most_bidders: bool = False
    span: tuple[int, int] | None = None
    later: bool = False

    def select(self, meetings: Meetings, participation: Participation) -> Meetings:
        rows = meetings.sizes >= self.quorum
        if self.most_bidders:
            rows &= meetings.sizes >= MOST_BIDDERS * participation.bidders[meetings.tenders]
        if self.span:
            occasion = participation.occasion[meetings.tenders]
            rows &= (occasion >= self.span[0]) & (occasion <= self.span[1])
        return meetings.take(rows)


@dataclass(frozen=True)
class Conduct:
    """What a group did in some meetings. Surprises are minus log p.

    corroboration: the surprise without the signs that are commonly innocent.
    notability: all signs against the market at large; see `Signal`.
    """

    scope: Scope = Scope()
    surprise: float = 0
    corroboration: float = 0
    notability: float = 0
    signals: dict[str, Signal] = field(default_factory=dict)

    @property
    def unusual(self) -> list[str]:
        """The signs that tell something, the strongest first."""
        return [name for name in self.ranked if self.signals[name].notability >= TELLING]

    @property
    def ranked(self) -> list[str]:
        return sorted(self.signals, key=lambda name: -self.signals[name].notability)

    def beyond_its_buyers(self) -> "Conduct":
        """With no credit for timing or drop-outs that other firms at its buyers show too."""
        signals = {
            name: replace(one, notability=one.surprise) if name in _BY_BUYER else one
            for name, one in self.signals.items()
        }
        return replace(self, notability=_notability(signals), signals=signals)


@dataclass(frozen=True, eq=False)
class ConductTest:
    """Holds what is usual in a market. `log_price` is per seat, and NaN where it tells nothing."""

    participation: Participation
    log_price: np.ndarray
    norms: Norms
    times: SubmissionTimes | None
    drop_outs: DropOuts | None
    dated: bool

    def conduct(self, members: Sequence[int]) -> Conduct:
        return next(self.conducts([members]))

    def conducts(self, groups: Iterable[Sequence[int]]) -> Iterator[Conduct]:
        """Quickest where groups of one size follow each other."""
        batch, filled = list[tuple[int, Meetings]](), 0
        for members in groups:
            everywhere = self.participation.meetings(members)
            batch.append((len(members), everywhere))
            filled += len(everywhere) * min(everywhere.seat.shape[1], MOST_COLUMNS) ** 2
            if filled >= _BATCH:
                yield from self._of_batch(batch)
                batch, filled = [], 0
        yield from self._of_batch(batch)

    def _of_batch(self, groups: list[tuple[int, Meetings]]) -> Iterator[Conduct]:
        """Each group is given by its size and all its meetings. Each of its scopes is a sample."""
        scoped = [
            (group, *one)
            for group, (size, everywhere) in enumerate(groups)
            for one in self._scopes(self.participation.separate(everywhere), size)
        ]
        tried: list[list[Conduct]] = [[] for _ in groups]
        if scoped:
            samples = [(group, meetings) for group, _, meetings in scoped]
            signs = self._signs([everywhere.tenders for _, everywhere in groups], samples)
            for number, (group, scope, _) in enumerate(scoped):
                found = {name: sign[number] for name, sign in signs.items() if number in sign}
                tried[group].append(_conduct(scope, found))
        return map(_most_telling, tried)

    def _scopes(self, meetings: Meetings, members: int) -> Iterator[tuple[Scope, Meetings]]:
        for quorum, attended in by_quorum(meetings, members):
            yield Scope(quorum), attended
        if members < LARGE:
            return
        theirs = Scope(most_bidders=True).select(meetings, self.participation)
        if len(theirs) >= FEWEST_MEETINGS:
            yield Scope(most_bidders=True), theirs
        # A ring begins and ends, while its firms go on meeting.
        if self.dated and len(theirs) >= _FEWEST_TO_HALVE:
            for later, half in enumerate(np.array_split(np.arange(len(theirs)), 2)):
                first, last = self.participation.occasion[theirs.tenders[half[[0, -1]]]].tolist()
                yield Scope(2, True, (first, last), bool(later)), theirs.take(half)

    def _signs(
        self, tenders_of: list[np.ndarray], samples: list[tuple[int, Meetings]]
    ) -> dict[str, dict[int, Signal]]:
        """`samples` are meetings, each with its group's position in `tenders_of`."""
        starts, norms = np.cumsum([0, *map(len, tenders_of)]), self.norms
        rows = np.concatenate(
            [starts[group] + tenders_of[group].searchsorted(one.tenders) for group, one in samples]
        )
        sizes = np.array([len(one) for _, one in samples])
        sample = np.repeat(np.arange(len(sizes)), sizes)
        meetings = _stacked([one for _, one in samples])
        # Of very many meetings an even sample is read, and for turns the first ones.
        place, step = Samples(sample).places, -(-sizes // _MOST_MEETINGS)[sample]
        first, even = place < _MOST_MEETINGS, place % step == 0
        turns = prices_and_wins.turns(sample[first], *self._bids(meetings.take(first)))
        sample, meetings, rows = sample[even], meetings.take(even), rows[even]
        spread, level = (
            one.without(*tenders_of).take(rows) for one in (norms.spreads, norms.levels)
        )
        (prices, firms, won), times, outs = self._bids(meetings), self.times, self.drop_outs
        return {
            "close_prices": prices_and_wins.close_prices(sample, prices, firms, norms, spread),
            "high_prices": prices_and_wins.high_prices(sample, norms, level),
            "cover_prices": prices_and_wins.cover_prices(sample, prices, firms, norms),
            "turns": turns,
            "sent_together": sent_together(sample, meetings, times) if times else {},
            "dropping_out": dropping_out(sample, meetings, won, outs) if outs else {},
        }

    def _bids(self, meetings: Meetings) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Per seat: the log price, the firm, and whether it won outright."""
        return (
            meetings.values(self.log_price),
            np.where(meetings.present, self.participation.firm[meetings.seat], -1),
            meetings.present & self.participation.won_outright[meetings.seat],
        )


def _stacked(samples: list[Meetings]) -> Meetings:
    tenders, end = np.concatenate([one.tenders for one in samples]), 0
    columns = min(max(one.seat.shape[1] for one in samples), MOST_COLUMNS)
    seat = np.full((len(tenders), columns), -1)
    for one in samples:
        end += len(one)
        seat[end - len(one) : end, : one.seat.shape[1]] = one.seat[:, :columns]
    return Meetings(tenders, seat)


def _conduct(scope: Scope, found: dict[str, Signal]) -> Conduct:
    seldom_innocent = [found[name] for name in found if name not in COMMONLY_INNOCENT]
    seconds = [signal.as_second for signal in seldom_innocent]
    corroboration = max([_surprise(seldom_innocent), *seconds])
    return Conduct(scope, _surprise(found.values()), corroboration, _notability(found), found)


def _most_telling(tried: list[Conduct]) -> Conduct:
    """The best scope, at the price of having tried each."""
    if len(tried) < 2:
        return tried[0] if tried else Conduct()
    best, price = max(tried, key=lambda one: one.surprise + one.notability), log(len(tried))
    # Where another sign chose the scope, the corroborating ones had but one try.
    chosen_apart = not COMMONLY_INNOCENT.isdisjoint(best.ranked[:1])
    corroboration = best.corroboration - (0 if chosen_apart else price)
    return replace(
        best, surprise=max(best.surprise - price, 0), corroboration=max(corroboration, 0)
    )


def _surprise(signals: Iterable[Signal]) -> float:
    return combined([signal.surprise for signal in signals])


def _notability(signals: dict[str, Signal]) -> float:
    return combined([signal.notability for signal in signals.values()])


def conduct_test(
    market: Market, participation: Participation, settings: GroupSettings
) -> ConductTest:
    norms = price_norms(market, np.random.default_rng(settings.seed))
    return ConductTest(
        participation,
        np.r_[norms.log_price, np.full(len(market.excluded), np.nan)][participation.bid],
        norms,
        submission_times(market, participation, settings.minutes),
        drop_outs(market, participation),
        "date" in market.fields,
    )
