"""All signs of agreement in one group, as one test."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf, log
from typing import TypeVar, cast

import numpy as np

from bidscreen.analyses.causes import Cause, Explanations
from bidscreen.analyses.firms.links import Links, causes_of, find_links
from bidscreen.analyses.firms.pairs import FEWEST_MEETINGS
from bidscreen.analyses.firms.participation import MOST_COLUMNS, Meetings, Participation
from bidscreen.analyses.firms.result import GroupSettings
from bidscreen.analyses.firms.search import by_quorum
from bidscreen.analyses.firms.signs import CONDUCT_SIGNS
from bidscreen.analyses.firms.signs.interface import Batch, ConductSign, Measurement, Samples
from bidscreen.analyses.firms.signs.norms import Norms, price_norms
from bidscreen.analyses.firms.signs.surprises import AT_5_PERCENT, combined
from bidscreen.bids.market import Market

# Every market has groups with these causes, so what they explain never makes a group significant.
_COMMON_CAUSES: tuple[Cause, ...] = ("niche", "tariff", "rules")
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
    """What a group did in the most telling of the scopes `tried`. Surprises are minus log p.

    ruled_out: per sign, the causes that the data contradict.
    linked: the causes that would account for links in most of its tenders, if it has those.
    """

    scope: Scope = Scope()
    measured: dict[str, Measurement] = field(default_factory=dict)
    tried: int = 1
    ruled_out: dict[str, Explanations] = field(default_factory=dict)
    linked: Explanations = field(default_factory=dict)

    @cached_property
    def surprise(self) -> float:
        """Of all signs, at the price of having tried each scope."""
        return max(combined([one.surprise for one in self.measured.values()]) - log(self.tried), 0)

    @cached_property
    def notability(self) -> float:
        """Of all signs against the market at large; see `Measurement`."""
        return combined([one.notability for one in self.measured.values()])

    @property
    def unusual(self) -> list[str]:
        """The signs that tell something, the strongest first."""
        return [name for name in self.ranked if self.measured[name].notability >= AT_5_PERCENT]

    @property
    def ranked(self) -> list[str]:
        return sorted(self.measured, key=lambda name: -self.measured[name].notability)

    def open_causes(self, name: str) -> Explanations:
        causes, ruled_out = CONDUCT_SIGNS[name].causes, self.ruled_out.get(name, {})
        return {cause: how for cause, how in causes.items() if cause not in ruled_out}

    def beyond(self, cause: Cause) -> float:
        """The surprise of the signs that this cause leaves unexplained.

        Beside a rare cause they need no allowance for a common one, which would be a second.
        """
        if self.linked and cause not in self.linked:
            return inf
        rest = {n: one for n, one in self.measured.items() if cause not in self.open_causes(n)}
        each = [
            one.surprise if cause in _COMMON_CAUSES else one.notability for one in rest.values()
        ]
        best = max([combined(each), *(one.as_second for one in rest.values())])
        # Where another sign chose the scope, these had but one try.
        return max(best - log(self.tried) * (rest.keys() >= set(self.ranked[:1])), 0)

    @property
    def corroboration(self) -> float:
        return min(map(self.beyond, _COMMON_CAUSES))

    def beyond_its_buyers(self) -> "Conduct":
        """With no credit for what other firms at its buyers show too."""
        measured = {
            name: replace(one, notability=one.surprise) if CONDUCT_SIGNS[name].set_by_buyer else one
            for name, one in self.measured.items()
        }
        return replace(self, measured=measured)


@dataclass(frozen=True, eq=False)
class ConductTest:
    """Holds what is usual in a market. `log_price` is per entrant, or NaN."""

    participation: Participation
    log_price: np.ndarray
    norms: Norms
    signs: dict[str, ConductSign]
    dated: bool
    links: Links

    def sign(self, kind: type[_Sign]) -> _Sign:
        return cast(_Sign, self.signs[kind.name])

    def conduct(self, members: Sequence[int]) -> Conduct:
        return next(self.conducts([members]))

    def with_ruled_out(self, members: Sequence[int], conduct: Conduct) -> Conduct:
        """Where the data rule out a niche, prices need no allowance for one either."""
        everywhere = self.participation.meetings(members)
        own = conduct.scope.select(everywhere, self.participation)
        elsewhere = everywhere.take(~np.isin(everywhere.tenders, own.tenders))
        ruled_out = {name: self.signs[name].rules_out(own, elsewhere) for name in conduct.unusual}
        measured = conduct.measured
        if any("niche" in causes for causes in ruled_out.values()):
            measured = {
                name: replace(one, surprise=max(one.surprise, one.notability))
                if "niche" in self.signs[name].causes
                else one
                for name, one in measured.items()
            }
        links = self.links.among(self.participation.names[list(members)], own.tenders)
        linked = causes_of(links, len(own)) if 2 * links["tender"].nunique() > len(own) else {}
        return replace(conduct, measured=measured, ruled_out=ruled_out, linked=linked)

    def in_all(
        self, conduct: Conduct, own: Meetings, everywhere: Meetings
    ) -> dict[str, Measurement]:
        """Each sign over all of the `own` tenders, to be told: the test counts an occasion once."""
        seen = conduct.measured
        if seen and len(own) > min(len(self.participation.separate(own)), _MOST_MEETINGS):
            in_order = own.take(np.argsort(self.participation.occasion[own.tenders], kind="stable"))
            again = self._measured([everywhere.tenders], [(0, in_order)], most=len(own))
            seen = {name: again[name].get(0, one) for name, one in seen.items()}
        return {name: seen[name] for name in conduct.ranked}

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
                tried[group].append(Conduct(scope, _without_implied(found)))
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
        self,
        tenders_of: list[np.ndarray],
        samples: list[tuple[int, Meetings]],
        most: int = _MOST_MEETINGS,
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
        place, step = Samples(sample).places, -(-sizes // most)[sample]
        first, even = (
            Batch(sample[rows], meetings.take(rows), tenders_of, position[rows],
                  self.participation, self.log_price)
            for rows in (place < most, place % step == 0)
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


def _without_implied(found: dict[str, Measurement]) -> dict[str, Measurement]:
    twins = [(name, CONDUCT_SIGNS[name].implies) for name in found]
    weaker = [min(two, key=lambda name: found[name].surprise) for two in twins if two[1] in found]
    return {name: one for name, one in found.items() if name not in weaker}


def _most_telling(tried: list[Conduct]) -> Conduct:
    best = max(tried, key=lambda one: one.surprise + one.notability, default=Conduct())
    return replace(best, tried=len(tried)) if len(tried) > 1 else best


def conduct_test(
    market: Market, participation: Participation, settings: GroupSettings
) -> ConductTest:
    norms = price_norms(market, np.random.default_rng(settings.seed))
    log_price = np.r_[norms.log_price, np.full(len(market.excluded), np.nan)][participation.bid]
    signs = {
        name: sign(market, participation, norms, log_price, settings.minutes)
        for name, sign in CONDUCT_SIGNS.items()
    }
    links = find_links(market, participation)
    return ConductTest(participation, log_price, norms, signs, "date" in market.fields, links)
