"""Rows of many samples, one after another, so that a sign is measured in all of them at once."""

import numpy as np

from bidscreen.analyses.firms.pairs import FEWEST_MEETINGS
from bidscreen.analyses.indexing import begins_a_run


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


def with_enough(sample: np.ndarray, usable: np.ndarray) -> tuple[np.ndarray, Samples]:
    """The usable rows of those samples that have enough of them to be tested."""
    rows = np.flatnonzero(usable & (np.bincount(sample, usable) >= FEWEST_MEETINGS)[sample])
    return rows, Samples(sample[rows])
