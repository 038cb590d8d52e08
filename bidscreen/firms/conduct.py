"""All signs of agreement in one group, as one test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincc

from bidscreen.firms import signals
from bidscreen.firms.norms import Norms
from bidscreen.firms.search import by_quorum
from bidscreen.firms.seats import Meetings, Seats
from bidscreen.firms.signals import Signal
from bidscreen.firms.timing import Clock, sent_together


@dataclass(frozen=True)
class Conduct:
    """What a group did where at least `quorum` members met. `surprise` is minus log p."""

    quorum: int
    surprise: float
    signals: dict[str, Signal]


@dataclass(frozen=True, eq=False)
class Examiner:
    """Holds what is usual in a market. `log_price` is per seat."""

    seats: Seats
    log_price: np.ndarray
    norms: Norms
    clock: Clock | None

    def conduct(self, members: Sequence[int]) -> Conduct:
        """The most telling quorum, at the price of having tried each."""
        meetings = self.seats.separate(self.seats.meetings(members))
        tried = [self._at(quorum, attended) for quorum, attended in by_quorum(meetings)]
        best = max(tried, key=lambda conduct: conduct.surprise, default=Conduct(2, 0, {}))
        return Conduct(best.quorum, max(best.surprise - np.log(len(tried) or 1), 0), best.signals)

    def _at(self, quorum: int, meetings: Meetings) -> Conduct:
        prices = meetings.values(self.log_price)
        tested = {
            "close_prices": signals.close_prices(meetings, prices, self.norms),
            "cover_prices": signals.cover_prices(meetings, prices, self.norms),
            "turns": signals.turns(meetings, prices, self.seats.won),
            "sent_together": self.clock and sent_together(meetings, self.clock),
        }
        found = {name: signal for name, signal in tested.items() if signal}
        # Fisher's method: among honest rivals the four say next to nothing about each other.
        total = sum(signal.surprise for signal in found.values())
        p_value = gammaincc(len(found), total) if found else 1
        return Conduct(quorum, float(-np.log(max(p_value, 1e-300))), found)
