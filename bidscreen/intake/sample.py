"""The first rows of a table, which tell what its columns hold."""

from collections.abc import Iterable
from functools import cache

import pandas as pd

from bidscreen.bids import grouping
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.intake.table import ROWS_PER_FILE, RawTable
from bidscreen.intake.values import cells, numbers

Columns = dict[str, str]
_PLACE = r"^[#T=]?(?P<place>\d{1,3})(?:[.)=]|st|nd|rd|th)?$"


class Sample:
    """`found` has the column of each field so far, or "" for a field that is left out.
    `rounds` has the columns of prices, if there is one per round of bidding."""

    def __init__(self, table: RawTable, found: Columns) -> None:
        self.table, self.rows, self.found = table, table.sample, found
        self.rounds: list[str] = []
        self.text = cache(lambda column: cells.value_text(cells.joined(table.sample, column)))
        self.readings = cache(lambda column: numbers.parse(cells.joined(table.sample, column)))

    @property
    def free(self) -> list[str]:
        taken = {piece for name in self.found.values() for piece in name.split(cells.JOINER)}
        taken |= {*self.found.values(), *self.rounds}
        return [name for name in self.table.header if name not in taken]

    def amounts(self, column: str, mark: str = "point") -> pd.Series:
        return numbers.amounts(self.readings(column), mark)

    def is_numeric(self, column: str, percent: bool = False) -> bool:
        return numbers.are_most(self.readings(column), percent)

    def groups(self, columns: Iterable[str]) -> pd.Series:
        """The same number for the rows of one file that agree in these columns."""
        key = pd.DataFrame({name: self.text(name) for name in columns}, self.rows.index)
        key[""] = self.rows.index // ROWS_PER_FILE
        return pd.Series(grouping.numbered(key, tuple(key)), self.rows.index)

    def by(self, *fields: str) -> pd.Series:
        """The tenders' numbers, parted further by these fields. Without an id, a file is one."""
        return self.groups(filter(None, map(self.found.get, (*TENDER_KEY, *fields))))

    def by_tender(self, values: pd.Series, *fields: str) -> pd.DataFrame:
        """For tenders of several rows: the `count` of the values, and their `nunique`."""
        tenders = values.groupby(self.by(*fields)).agg(["count", "nunique"])
        return tenders[tenders["count"] > 1]

    def varies(self, values: pd.Series, *fields: str) -> bool | None:
        """Whether they describe bids rather than tenders. None if there are too few to tell."""
        tenders = self.by_tender(values, *fields)
        if (tenders["nunique"] > 1).any():
            return True
        return False if len(tenders) >= 3 else None


def is_ranking(column: pd.Series) -> bool:
    """Places such as 1, 2, 3 or 1st, 1st, 3rd: from one, and none beyond their count."""
    text = cells.value_text(column).dropna()
    places = cells.as_float(cells.parts(text, _PLACE)["place"])
    return places.notna().all() and places.min() == 1 and places.max() <= min(len(places), 100)
