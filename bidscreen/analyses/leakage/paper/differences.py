"""The density differences of the paper's Figure 9, in bins wide enough to read."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen.text import wording

_BINS = 20
_STEP = 0.01
_NOTICEABLE = 0.02  # Of the winners.


@dataclass(frozen=True, eq=False)
class Differences:
    """table: a row per `score`, and a column per sample: the share of its cheaper bids in that
    bin less the share of its dearer ones. `unexplained` is the real sample's surplus of high
    scores over both placebos'.
    """

    table: pd.DataFrame
    width: float

    @property
    def sentence(self) -> str:
        surplus = self.table["unexplained"].sum()
        if not surplus:
            return "Winners differ from runners-up hardly more than losers do from each other."
        return (
            "Winners differ from runners-up more than losers do from each other: the hatched part "
            f"holds {wording.percent(surplus, 0)} of the winners."
        )


def _unexplained(surplus: pd.Series) -> pd.Series:
    """Leaks lift all the highest scores. Single bins that stray by chance do not count."""
    from_there = surplus[::-1].cumsum()[::-1].where(surplus.index > 0.5)
    if not from_there.max() >= _NOTICEABLE:
        return pd.Series(0.0, surplus.index)
    return surplus.clip(lower=0) * (surplus.index >= from_there.idxmax())


def of(densities: pd.DataFrame) -> Differences:
    """From `validation.histograms`. The outer bins take in the thin tails."""
    real = densities[densities["sample"] == "real"]
    mass = ((real["winners"] + real["runners_up"]) * _STEP / 2).cumsum()
    first, last = real["score"].to_numpy()[np.searchsorted(mass, [0.005, 0.995])]
    width = _STEP * np.ceil((last - first + _STEP) / _STEP / _BINS)
    # A bin's edge lies at 0.5, where a bid starts to look more like a winner's.
    middle = 0.5 + width * (np.floor((densities["score"].clip(first, last) - 0.5) / width) + 0.5)
    surplus = (densities["winners"] - densities["runners_up"]) * _STEP
    table = surplus.groupby([middle, densities["sample"]]).sum().unstack()
    honest = table.drop(columns="real").max(axis=1).fillna(0).clip(lower=0)
    table["unexplained"] = _unexplained(table["real"] - honest)
    return Differences(table.reset_index(), float(width))
