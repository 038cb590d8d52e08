"""All that there is to say about one table: notes, questions, rows left out, values not read."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pandas as pd

from bidscreen.bids import schema
from bidscreen.bids.rejections import Rejection
from bidscreen.intake.options import LABELS, Question, ReadOptions, which_column
from bidscreen.intake.table import RawTable
from bidscreen.intake.values import cells
from bidscreen.text import wording

BLANKED = {**schema.ORIGIN, "field": "str", "text": "str", "reason": "str"}
Mask: TypeAlias = pd.Series | np.ndarray


@dataclass(eq=False)
class Remarks:
    """Its methods take frames with a `row` column, which is the row's number in the table.

    options: the user's answers so far.
    summed: the rows of pay items, of which a bid names only its first.
    """

    table: RawTable
    options: ReadOptions
    notes: list[str] = field(default_factory=list)
    blocking: list[Question] = field(default_factory=list)
    optional: list[Question] = field(default_factory=list)
    blanked: list[pd.DataFrame] = field(default_factory=list)
    summed: list[pd.Series] = field(default_factory=list)
    reasons: list[pd.DataFrame] = field(default_factory=list)

    def ask(self, option: str, text: str, flag: str, *subjects: str, waits: bool = True) -> None:
        """Unless it `waits` for the answer, the reading is valid without one."""
        (self.blocking if waits else self.optional).append(Question(option, text, flag, subjects))

    def example(self, frame: pd.DataFrame, name: str, among: Mask) -> str:
        first = int(np.argmax(among))
        text = " ".join((cells.spelled(frame[name].iloc[first]) or "").split())
        return f"“{text[:60]}” in {self.table.place(frame['row'].iloc[first])}"

    def without(
        self, frame: pd.DataFrame, unwanted: Mask, reason: Rejection, detail: str = ""
    ) -> pd.DataFrame:
        if not unwanted.any():
            return frame
        rows = frame["row"][unwanted].unique()
        self.reasons.append(pd.DataFrame({"reason": reason.value, "detail": detail}, rows))
        return frame[~unwanted]

    def blank(self, frame: pd.DataFrame, name: str, lost: Mask, reason: str) -> None:
        """Record values that are dropped from bids that stay. `frame` has them as written."""
        if not lost.any():
            return
        text = cells.as_text(frame[name][lost])
        listed = {"row": frame["row"][lost], "field": LABELS[name], "text": text, "reason": reason}
        self.blanked.append(self.table.traced(pd.DataFrame(listed)).astype(BLANKED))
        self.notes.append(
            f"{LABELS[name]}: {wording.count(len(text), 'value')} left blank ({reason}), "
            f"such as {self.example(frame, name, lost)}."
        )

    def mostly_unread(
        self, frame: pd.DataFrame, name: str, unread: Mask, written: Mask, reason: str
    ) -> bool:
        """Record unread values. True if most are: the column then holds something else."""
        if unread.sum() * 2 <= written.sum():
            self.blank(frame, name, unread, reason)
            return False
        text = (
            f"{LABELS[name]}: the column is not used, since most of it is like "
            f"{self.example(frame, name, unread)}, which is {reason}."
        )
        self.optional.append(which_column(self.table.name, name, text))
        return True

    def rejected(self, used_rows: pd.Series) -> pd.DataFrame:
        """A row with a column per bidder counts as used if any of its bids is."""
        listed = [self.table.aside.assign(detail="")]
        used_rows = pd.concat([used_rows, *self.summed])
        for reasons in self.reasons:
            reasons = reasons[~reasons.index.isin(used_rows)]
            listed.append(reasons.assign(text=self.table.original(reasons.index)))
        rows = pd.concat(listed).rename_axis("row").reset_index().drop_duplicates("row")
        rows = self.table.traced(rows.sort_values("row"))
        return rows[list(schema.REJECTED)].astype(schema.REJECTED)


def summed_up(notes: Mapping[str, Iterable[str]]) -> Iterator[str]:
    """The notes of several files. Of those that differ only in numbers and quotes, the first."""
    alike: dict[tuple[str, int], list[tuple[str, str]]] = {}
    for file, own in notes.items():
        kinds = []
        for note in own:
            kinds.append(re.sub(r"“.*”|\d[\d,]*(?: \w+)?", "", note))
            alike.setdefault((kinds[-1], kinds.count(kinds[-1])), []).append((file, note))
    for found in alike.values():
        if len(found) > 3:
            yield f"{found[0][0]}: {found[0][1]} Likewise in {len(found) - 1:,} more files."
        else:
            yield from (f"{file}: {note}" for file, note in found)
