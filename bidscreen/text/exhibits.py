"""What a reader checks a sentence against. A case keeps it, and its referral prints it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bidscreen.text import wording

MOST_ROWS = 1_000
# The name of a series that stays in the background.
OTHERS = "Other bidders"


@dataclass(frozen=True, eq=False)
class Tally:
    """A sentence's figure tender by tender, which becomes a column of the table of tenders.

    reading: says what the column holds, and reads after "Column G1 of Annex A1".
    values: 1 or 0 where the sentence `counts` tenders, or else the shares whose median it states.
        NaN where a tender does not enter into it.
    """

    reading: str
    tenders: np.ndarray
    values: np.ndarray
    counts: bool = True

    @property
    def series(self) -> pd.Series:
        return pd.Series(self.values, self.tenders, float)

    def written(self, value: float) -> str:
        if np.isnan(value):
            return ""
        return "–●"[int(value)] if self.counts else wording.percent(value)

    @property
    def total(self) -> str:
        known = self.series.dropna()
        if self.counts:
            return f"{known.sum():,.0f} of {len(known):,}"
        return f"median {self.written(known.median())}" if len(known) else ""


@dataclass(frozen=True)
class Dots:
    """A chart with a named series of (x, y) points. An x is a number, or a day as 2024-12-31.

    The names are printed under the picture as text, so they can be in any script. The titles of
    the axes are drawn in it, and must not hold users' text. `ticks` label x = 1, 2 and so on.
    """

    x_title: str
    y_title: str
    series: Mapping[str, Sequence[Sequence[Any]]]
    percent: bool = True
    ticks: Sequence[str] = ()


@dataclass(frozen=True)
class Exhibit:
    """A titled table of text. `reading` says how to read it."""

    title: str
    reading: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    chart: Dots | None = None

    @classmethod
    def of(
        cls, title: str, reading: str, cells: pd.DataFrame, chart: Dots | None = None
    ) -> "Exhibit":
        """Cells are printed as they are, so format numbers first."""
        if len(cells) > MOST_ROWS:
            reading += f" These are the first {MOST_ROWS:,} of {len(cells):,} rows."
        rows = cells.head(MOST_ROWS).astype("str").fillna("").to_numpy().tolist()
        return cls(title, reading, list(cells), rows, chart)
