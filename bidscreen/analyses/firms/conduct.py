"""All signs of agreement in one group, as one test."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import log
from typing import TypeVar, cast

import numpy as np

from bidscreen.analyses.firms.pairs import FEWEST_MEETINGS
from bidscreen.analyses.firms.participation import MOST_COLUMNS, Meetings, Participation
from bidscreen.analyses.firms.result import GroupSettings
from bidscreen.analyses.firms.search import by_quorum
from bidscreen.analyses.firms.signs import CONDUCT_SIGNS
from bidscreen.analyses.firms.signs.interface import Batch, ConductSign, Measurement, Samples
from bidscreen.analyses.firms.signs.norms import Norms, price_norms
from bidscreen.analyses.firms.signs.surprises import AT_5_PERCENT, combined
from bidscreen.bids.market import Market

# An honest niche, or a firm that is careless with forms, shows these too. They never suffice.
COMMONLY_INNOCENT = frozenset(
    name for name, sign in CONDUCT_SIGNS.items() if {"niche", "rules"} & sign.causes.keys()
)
# So many firms need not all attend. They can fix a price where they are most of the bidders.
LARGE, MOST_BIDDERS = 6, 0.5
# The allowances outweigh chance long before so many meetings.
_MOST_MEETINGS = 300
_FEWEST_TO_HALVE = 40
# Groups are tested together until their meetings have so many pairs of columns.
_BATCH = 50_000
_Sign = TypeVar("_Sign", bound=ConductSign)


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
    notability: all signs against the market at large; see `Measurement`.
    """

    scope: Scope = Scope()
    surprise: float = 0
    corroboration: float = 0
    notability: float = 0
    measured: dict[str, Measurement] = field(default_factory=dict)

    @property
    def unusual(self) -> list[str]:
        """The signs that tell something, the strongest first."""
        return [name for name in self.ranked if self.measured[name].notability >= AT_5_PERCENT]

    @property
    def ranked(self) -> list[str]:
        return sorted(self.measured, key=lambda name: -self.measured[name].notability)

    def beyond_its_buyers(self) -> "Conduct":
        """With no credit for timing or drop-outs that other firms at its buyers show too."""
        measured = {
            name: replace(one, notability=one.surprise) if CONDUCT_SIGNS[name].set_by_buyer else one
            for name, one in self.measured.items()
        }
        return replace(self, notability=_notability(measured), measured=measured)


@dataclass(frozen=True, eq=False)
class ConductTest:
    """Holds what is usual in a market. `log_price` is per entrant, or NaN."""

    participation: Participation
    log_price: np.ndarray
    norms: Norms
    signs: dict[str, ConductSign]
    dated: bool

    def sign(self, kind: type[_Sign]) -> _Sign:
        return cast(_Sign, self.signs[kind.name])

    def conduct(self, members: Sequence[int]) -> Conduct:
        return next(self.conducts([members]))

    def conducts(self, groups: Iterable[Sequence[int]]) -> Iterator[Conduct]:
        """Quickest where groups of one size follow each other."""
        batch, filled = list[tuple[int, Meetings]](), 0
        for members in groups:
            everywhere = self.participation.meetings(members)
            batch.append((len(members), everywhere))
            filled += len(everywhere) * min(everywhere.entrant.shape[1], MOST_COLUMNS) ** 2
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
            signs = self._measured([everywhere.tenders for _, everywhere in groups], samples)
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

    def _measured(
        self, tenders_of: list[np.ndarray], samples: list[tuple[int, Meetings]]
    ) -> dict[str, dict[int, Measurement]]:
        """`samples` are meetings, each with its group's position in `tenders_of`."""
        starts = np.cumsum([0, *map(len, tenders_of)])
        position = np.concatenate(
            [starts[group] + tenders_of[group].searchsorted(one.tenders) for group, one in samples]
        )
        sizes = np.array([len(one) for _, one in samples])
        sample = np.repeat(np.arange(len(sizes)), sizes)
        meetings = _stacked([one for _, one in samples])
        # Of very many meetings, only the first ones or an even sample are read.
        place, step = Samples(sample).places, -(-sizes // _MOST_MEETINGS)[sample]
        first, even = (
            Batch(sample[rows], meetings.take(rows), tenders_of, position[rows],
                  self.participation, self.log_price)
            for rows in (place < _MOST_MEETINGS, place % step == 0)
        )  # fmt: skip
        return {
            name: sign.measure(first if sign.consecutive else even)
            for name, sign in self.signs.items()
        }


def _stacked(samples: list[Meetings]) -> Meetings:
    tenders, end = np.concatenate([one.tenders for one in samples]), 0
    columns = min(max(one.entrant.shape[1] for one in samples), MOST_COLUMNS)
    entrant = np.full((len(tenders), columns), -1)
    for one in samples:
        end += len(one)
        entrant[end - len(one) : end, : one.entrant.shape[1]] = one.entrant[:, :columns]
    return Meetings(tenders, entrant)


def _conduct(scope: Scope, found: dict[str, Measurement]) -> Conduct:
    seldom_innocent = [found[name] for name in found if name not in COMMONLY_INNOCENT]
    seconds = [seen.as_second for seen in seldom_innocent]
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


def _surprise(measured: Iterable[Measurement]) -> float:
    return combined([seen.surprise for seen in measured])


def _notability(measured: dict[str, Measurement]) -> float:
    return combined([seen.notability for seen in measured.values()])


def conduct_test(
    market: Market, participation: Participation, settings: GroupSettings
) -> ConductTest:
    norms = price_norms(market, np.random.default_rng(settings.seed))
    log_price = np.r_[norms.log_price, np.full(len(market.excluded), np.nan)][participation.bid]
    signs = {
        name: sign(market, participation, norms, log_price, settings.minutes)
        for name, sign in CONDUCT_SIGNS.items()
    }
    return ConductTest(participation, log_price, norms, signs, "date" in market.fields)
