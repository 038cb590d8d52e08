"""What every sign of a group declares, and what it is measured on."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from bidscreen.analyses.causes import Explanations
from bidscreen.analyses.firms.pairs import FEWEST_MEETINGS, Encounters
from bidscreen.analyses.firms.participation import Meetings, Participation
from bidscreen.analyses.firms.signs.baselines import Baseline, Contexts
from bidscreen.analyses.firms.signs.norms import Norms
from bidscreen.analyses.indexing import begins_a_run
from bidscreen.bids.market import Market
from bidscreen.text.exhibits import Tally


@dataclass(frozen=True)
class Measurement:
    """One sign in one group. A surprise is minus the log of a p-value.

    surprise: against the strictest comparison, for the test.
    notability: the surprise against the market at large, for the order of leads. A buyer at which
        everyone does the same excuses a group in the test, although they may all be colluding.
    nearby: what other firms do at the same buyers, where that is the stricter comparison.
    as_second: the surprise by a sharper test, which may back up another sign but not stand alone.
    """

    surprise: float
    notability: float
    meetings: int
    observed: float
    usual: float
    nearby: float = 0
    minutes: float = 0
    as_second: float = 0

    def at_their_buyers(self, figure: str) -> str:
        """To follow what is usual, where `nearby` is clearly more."""
        return f" ({figure} going by other firms at the same buyers)" * (
            self.nearby > self.usual + 0.05
        )


class Samples:
    """`sample` gives each row the number of its sample, and never falls.

    Statistics have a value for each of `numbers`, and `of_row` is each row's position in those.
    """

    def __init__(self, sample: np.ndarray) -> None:
        first = begins_a_run(sample)
        self.numbers, self.starts = sample[first], np.flatnonzero(first)
        self.of_row = first.cumsum() - 1
        self.sizes = np.bincount(self.of_row)

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def places(self) -> np.ndarray:
        """Per row, how many of its sample come before it."""
        return np.arange(len(self.of_row)) - self.starts[self.of_row]

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.of_row, values, len(self))

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self.total(values) / self.sizes

    def median(self, values: np.ndarray) -> np.ndarray:
        ordered = values[np.lexsort((values, self.of_row))]
        middle = self.starts + np.array([self.sizes - 1, self.sizes]) // 2
        return ordered[middle].sum(axis=0) / 2

    def measurements(self, **fields: np.ndarray) -> dict[int, Measurement]:
        """By the number of each sample, from an array for each field but `meetings`."""
        fields["meetings"] = self.sizes
        rows = zip(*(values.tolist() for values in fields.values()), strict=True)
        return {
            number: Measurement(**dict(zip(fields, row, strict=True)))
            for number, row in zip(self.numbers.tolist(), rows, strict=True)
        }


def with_enough(sample: np.ndarray, usable: np.ndarray) -> tuple[np.ndarray, Samples]:
    """The usable rows of those samples that have enough of them to be tested."""
    rows = np.flatnonzero(usable & (np.bincount(sample, usable) >= FEWEST_MEETINGS)[sample])
    return rows, Samples(sample[rows])


@dataclass(frozen=True, eq=False)
class Batch:
    """Samples of many groups' meetings, each in order of time. `sample` numbers the rows.

    tenders_of: per group, all tenders in which it met. `position` is each row's in those, joined.
    prices, firms and won are laid out like `meetings.entrant`, with NaN or -1 where nobody is.
    """

    sample: np.ndarray
    meetings: Meetings
    tenders_of: list[np.ndarray]
    position: np.ndarray
    participation: Participation
    log_price: np.ndarray

    @cached_property
    def prices(self) -> np.ndarray:
        return self.meetings.values(self.log_price)

    @cached_property
    def firms(self) -> np.ndarray:
        return np.where(self.meetings.present, self.participation.firm[self.meetings.entrant], -1)

    @cached_property
    def won(self) -> np.ndarray:
        return self.meetings.present & self.participation.won_outright[self.meetings.entrant]

    def baseline(self, contexts: Contexts) -> Baseline:
        """What is usual for each row's kind of tender, going by other firms' tenders."""
        return contexts.without(*self.tenders_of).take(self.position)


class Sign:
    """Something that a group of firms does and rivals seldom do.

    kind: signs of one kind tend to come together, as those of the red flags do.
    causes: the ordinary causes that can produce it.
    """

    name: ClassVar[str]
    label: ClassVar[str]
    kind: ClassVar[str]
    causes: ClassVar[Explanations]


@dataclass(eq=False)
class ConductSign(Sign):
    """A sign that is tested on a group's meetings. An instance knows what is usual in one market.

    topic: opens its line among a group's evidence.
    of_firm, of_pair: its label and meaning in those tables. Without them it has no column there.
    set_by_buyer: whether a buyer's ways can make all of its bidders show it.
    implies: a sign that this one brings about. Only the stronger of the two counts.
    consecutive: whether it needs an unbroken run of meetings, not an even sample of them.
    log_price: per entrant, and NaN where the price tells nothing.
    """

    topic: ClassVar[str]
    of_firm: ClassVar[tuple[str, str] | None] = None
    of_pair: ClassVar[tuple[str, str] | None] = None
    set_by_buyer: ClassVar[bool] = False
    implies: ClassVar[str] = ""
    consecutive: ClassVar[bool] = False

    market: Market
    participation: Participation
    norms: Norms
    log_price: np.ndarray
    minutes: float

    def __post_init__(self) -> None:
        """Work out what is usual, beyond `norms`."""

    def measure(self, batch: Batch) -> dict[int, Measurement]:
        """By sample. One with too few usable meetings has none."""
        raise NotImplementedError

    def clause(self, seen: Measurement, meetings: Meetings) -> str:
        """What was seen in all of these meetings, without a capital and a full stop.

        A count is always one of these tenders, so that a reader can check it against their list.
        """
        raise NotImplementedError

    def tally(self, seen: Measurement, meetings: Meetings) -> Tally | None:
        """The figure of its clause, meeting by meeting, for a referral's table of tenders."""
        return None

    def rules_out(self, own: Meetings, elsewhere: Meetings) -> Explanations:
        """Those of its causes that the data contradict, each with the fact that does.

        `own` are the meetings that show the sign, and `elsewhere` the group's others.
        """
        return {}

    def between(self, encounters: Encounters) -> np.ndarray:
        """For the table of pairs, a value per encounter, or NaN."""
        raise NotImplementedError

    def of_entrants(self, encounters: Encounters) -> np.ndarray:
        """For the table of firms, a value per entrant, or NaN."""
        raise NotImplementedError

    def surprise_of_mean(self, mean: np.ndarray, count: np.ndarray) -> np.ndarray:
        """Of a pair's or a firm's mean of those values over so many occasions."""
        raise NotImplementedError

    def membership_odds(self, own: Meetings, theirs: Meetings, tenders: np.ndarray) -> float:
        """The log odds that the first firm of `own` acts as the others do in `theirs`."""
        return 0

    def agreement(self, entrants: np.ndarray, members: Meetings) -> np.ndarray | None:
        """Per entrant, a normal score for how it acts like the `members` in its tender."""
        return None
