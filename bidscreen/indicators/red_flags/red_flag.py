"""What the red flags share: one cut-off, and a table of values, flags and reasons."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bidscreen.analyses.untested import Untested, first_obstacle, problems
from bidscreen.bids.market import Market
from bidscreen.errors import InputError
from bidscreen.indicators.interface import Indicator


@dataclass(frozen=True)
class CutOff:
    cut_off: float

    def __post_init__(self) -> None:
        if not 0 <= self.cut_off < math.inf:
            raise InputError("A cut-off must be a number of zero or more.")


@dataclass(frozen=True, kw_only=True)
class RedFlag(Indicator[CutOff, pd.DataFrame]):
    """`rule` says when it is raised, with `{:g}` for the cut-off, which is in `unit`.

    `within` are the least and the most cut-off that mean something. Counts have whole numbers.
    """

    rule: str
    unit: str
    within: tuple[float, float] = (0, math.inf)
    counts: bool = False

    def possible(self, cut_off: float) -> float:
        """For what a user gives. One that an earlier release stored stays in force."""
        least, most = self.within
        if not least <= cut_off <= most or (self.counts and cut_off % 1):
            raise InputError(
                f"The cut-off of “{self.label}” must be a {'whole ' * self.counts}number "
                f"from {least:,g} to {most:,g} ({self.unit})."
            )
        return cut_off

    @property
    def cut_off(self) -> str:
        return self.rule.format(self.settings.cut_off)


def table(
    market: Market,
    value: ArrayLike,
    flagged: ArrayLike,
    say: Callable[[float], str],
    obstacles: Mapping[Untested, ArrayLike],
    worded: np.ndarray | None = None,
) -> pd.DataFrame:
    """`say` words a flagged value, or else its `worded`. The first obstacle that applies counts."""
    obstacle = first_obstacle({**problems(market.tenders), **obstacles}, len(market.tenders))
    tested = obstacle.isna()
    values = np.where(tested, np.asarray(value, float), np.nan)
    raised = tested & np.asarray(flagged, bool)
    # Only distinct values are put into words, which keeps a national register quick.
    distinct, which = np.unique(
        _significant((values if worded is None else worded)[raised]), return_inverse=True
    )
    code = np.where(tested, len(Untested), obstacle.codes.astype(int))
    code[raised] += 1 + which
    said = [*(one.sentence for one in Untested), "Not seen.", *map(say, distinct)]
    same, reasons = pd.factorize(pd.Series(said))
    reason = pd.Categorical.from_codes(same[code], reasons)
    return pd.DataFrame(
        {"value": values, "flagged": raised, "reason": reason, "obstacle": obstacle}
    )


def _significant(values: np.ndarray, digits: int = 3) -> np.ndarray:
    scale = 10.0 ** (digits - 1 - np.floor(np.log10(np.abs(np.where(values == 0, 1, values)))))
    return np.round(values * scale) / scale
