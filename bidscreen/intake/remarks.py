"""All that there is to say about one table: notes, questions, rows left out, values not read."""

from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pandas as pd

from bidscreen.bids import schema
from bidscreen.bids.rejections import Rejection
from bidscreen.intake.options import LABELS, Question
from bidscreen.intake.table import RawTable
from bidscreen.intake.values import cells
from bidscreen.text import wording

BLANKED = {**schema.ORIGIN, "field": "str", "text": "str", "reason": "str"}
Mask: TypeAlias = pd.Series | np.ndarray


@dataclass(eq=False)
class Remarks:
    """Its methods take frames with a `row` column, which is the row's number in the table.

    summed: the rows of pay items, of which a bid names only its first.
    """

    table: RawTable
    notes: list[str] = field(default_factory=list)
    blocking: list[Question] = field(default_factory=list)
    optional: list[Question] = field(default_factory=list)
    blanked: list[pd.DataFrame] = field(default_factory=list)
    summed: list[pd.Series] = field(default_factory=list)
    reasons: list[pd.DataFrame] = field(default_factory=list)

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
        self.blanked.append(pd.DataFrame({"file": self.table.name, **listed}).astype(BLANKED))
        self.notes.append(
            f"{LABELS[name]}: {wording.count(len(text), 'value')} left blank ({reason}), "
            f"such as {example(frame, name, lost)}."
        )

    def mostly_unread(
        self, frame: pd.DataFrame, name: str, unread: Mask, written: Mask, reason: str
    ) -> bool:
        """Record unread values. True if most are: the column then holds something else."""
        if unread.sum() * 2 <= written.sum():
            self.blank(frame, name, unread, reason)
            return False
        self.notes.append(
            f"{LABELS[name]}: the column is not used, since most of it is like "
            f"{example(frame, name, unread)}, which is {reason}."
        )
        return True

    def rejected(self, used_rows: pd.Series) -> pd.DataFrame:
        """A row with a column per bidder counts as used if any of its bids is."""
        listed = [self.table.aside.assign(detail="")]
        used_rows = pd.concat([used_rows, *self.summed])
        for reasons in self.reasons:
            reasons = reasons[~reasons.index.isin(used_rows)]
            listed.append(reasons.assign(text=self.table.original(reasons.index)))
        rows = pd.concat(listed).rename_axis("row").reset_index().drop_duplicates("row")
        rows = rows.sort_values("row").assign(file=self.table.name)
        return rows[list(schema.REJECTED)].astype(schema.REJECTED)


def example(frame: pd.DataFrame, name: str, among: Mask) -> str:
    first = int(np.argmax(among))
    text = " ".join((cells.spelled(frame[name].iloc[first]) or "").split())
    return f"“{text[:60]}” in row {frame['row'].iloc[first]}"
