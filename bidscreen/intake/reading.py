"""From tables to checked bids, with an account of every row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from bidscreen.bids import rejections, schema
from bidscreen.bids.rejections import Rejection
from bidscreen.errors import InputError
from bidscreen.intake import unused
from bidscreen.intake.formats import files
from bidscreen.intake.options import OpenQuestions, Question, ReadOptions
from bidscreen.intake.remarks import BLANKED, Remarks, summed_up
from bidscreen.intake.shapes import contests, estimates, figures, items, joining, layout, rows
from bidscreen.intake.shapes.layout import Layout
from bidscreen.intake.table import RawTable
from bidscreen.intake.values import cells, conversion, discounts, times, vat
from bidscreen.progress import Progress, part, silent
from bidscreen.text import wording

Read = tuple[pd.DataFrame, Remarks]
# While a question about one of these is open, the rows cannot be grouped into bids.
_OF_SHAPE = ("tender_id", "lot", "bidder", "wide")
# Fields in whose columns a blank means valid, not awarded or not cancelled.
_OUTCOMES = {"status", "won", "cancelled"}


@dataclass(frozen=True, eq=False)
class Reading:
    """rejected: the rows that are in no bid. Every other row of `rows_read` is in one.
    fields: those that hold any value, and those whose blank column says “no”.
    blanked: values that could not be read, of bids that stay.
    questions: what kept a column from being used, without stopping the reading.
    unused: the columns whose values are in no bid.
    """

    bids: pd.DataFrame
    rejected: pd.DataFrame
    fields: frozenset[str]
    rows_read: int
    notes: tuple[str, ...]
    blanked: pd.DataFrame
    questions: tuple[Question, ...]
    files: tuple[str, ...]
    unused: tuple[str, ...] = ()

    @property
    def remarks(self) -> list[str]:
        """All that a command has to say about the reading."""
        return [self.summary, *self.notes, *map(str, self.questions)]

    @property
    def summary(self) -> str:
        read = f"Read {wording.count(self.rows_read, 'row')}"
        bids = wording.count(len(self.bids), "bid")
        if self.rejected.empty:
            return f"{read} as {bids}."
        reasons = rejections.in_words(self.rejected).value_counts()
        why = "; ".join(f"{reason}: {count:,}" for reason, count in reasons.items())
        used = self.rows_read - len(self.rejected)
        return f"{read}: {used:,} used for {bids}, {len(self.rejected):,} left out ({why})."


def read(
    source: Sequence[Path] | pd.DataFrame,
    options: ReadOptions = ReadOptions(),
    progress: Progress = silent,
) -> Reading:
    tables = files.load(source, options, part(progress, 0, 0.4))
    return understand(tables, options, part(progress, 0.4, 1))


def understand(
    tables: Sequence[RawTable],
    options: ReadOptions = ReadOptions(),
    progress: Progress = silent,
    stored: Callable[[], pd.DataFrame] | None = None,
) -> Reading:
    """`stored` gives a dataset's bids, for tables without prices to add their details to."""
    layouts = layout.plan(tables, options, needs_prices=stored is None)
    read = [
        _read(one, options, part(progress, number / len(layouts), (number + 1) / len(layouts)))
        for number, one in enumerate(layouts)
    ]
    if asked := [*(q for _, remarks in read for q in remarks.blocking), *_about_clocks(read)]:
        # The shape's answer may need the dates that the reading could otherwise do without.
        if any(one.option == "shape" for one in asked):
            asked += [q for _, one in read for q in one.optional if q.option == "date_order"]
        raise OpenQuestions(*_once_each(asked))
    priced = [pair for pair, one in zip(read, layouts, strict=True) if one.has_prices]
    details = [pair for pair, one in zip(read, layouts, strict=True) if not one.has_prices]
    bids = _stacked(priced) if priced or stored is None else _named_keys(stored())
    touched = pd.Series(bool(priced), index=bids.index)
    for frame, remarks in details:
        bids, matched = joining.join(bids, frame, remarks)
        touched |= matched
    if not priced:
        bids = bids[touched].assign(file=tables[0].files[0].name)
    first = (priced or read)[0][1]
    bids = vat.on_one_basis(discounts.as_prices(bids, first), first)
    bids = estimates.without_shared(bids, bids.get("price", bids.get("stored_price")), first)
    bids, notes = times.with_whole_closing_days(bids)
    reading = _account(times.with_local_days(bids), [remarks for _, remarks in read], notes)
    named = {name for one in layouts if one.has_prices for name in one.columns}
    outcomes = {"status" if name in schema.RULED_OUT else name for name in named} & _OUTCOMES
    idle = [column for one in layouts for column in _idle_columns(one, reading.fields)]
    return replace(reading, fields=reading.fields | outcomes, unused=tuple(dict.fromkeys(idle)))


def _idle_columns(layout: Layout, fields: frozenset[str]) -> list[str]:
    """Those that were given no field, or whose values were of no use to it."""
    useless = [c for name, c in layout.columns.items() if name in schema.FIELDS.keys() - fields]
    sample = layout.table.sample
    return [c for c in (*layout.unused, *useless) if cells.filled(cells.joined(sample, c)).any()]


def _once_each(questions: list[Question]) -> tuple[Question, ...]:
    """One answer holds for all files."""
    alike = {(one.option, one.file, one.subjects): one for one in reversed(questions)}
    return tuple(one for one in dict.fromkeys(questions) if one in alike.values())


def _read(layout: Layout, options: ReadOptions, progress: Progress) -> Read:
    """A question does not end the reading, so that all of them are found."""
    remarks = Remarks(layout.table, options, [*layout.table.notes, *layout.describe()])
    remarks.blocking += layout.questions
    remarks.optional += unused.about_cartel_labels(layout.sample, layout.stated)
    try:
        return _bids(layout, remarks, progress), remarks
    except InputError:
        # With a question open, the error may only come from the answer that was assumed.
        if not remarks.blocking:
            raise
        return pd.DataFrame(), remarks


def _bids(layout: Layout, remarks: Remarks, progress: Progress) -> pd.DataFrame:
    progress(0, "Finding the bids")
    selected = rows.with_errors_blank(rows.select(layout, remarks), remarks)
    if selected.empty:
        raise _no_bids([remarks])
    progress(0.2, "Reading prices and times")
    frame = conversion.as_typed(selected, layout, remarks)
    if not layout.has_prices or any(one.subjects[0] in _OF_SHAPE for one in layout.questions):
        return frame
    if "price" not in frame:
        raise InputError(f"{layout.table.name} has no prices. {remarks.optional[-1].text}")
    progress(0.8, "Checking the bids")
    frame = contests.apart(items.with_one_spelling(contests.numbered(frame)), remarks)
    frame = figures.sorted_out(frame, remarks)
    itemised = items.are_items(frame, layout, remarks)
    frame = _without_unread_prices(frame, itemised or layout.wide is not None, remarks)
    if itemised:
        frame = items.summed(frame, layout, remarks)
    else:
        frame = items.under_their_total(frame, remarks)
    frame = estimates.without_stray(estimates.as_reserve(frame, remarks), layout, remarks)
    if not any(one.option == "shape" for one in remarks.blocking):
        figures.ask_about_unknown_labels(frame, remarks)
        contests.ask_about_winners(frame, layout, remarks)
    remarks.notes += unused.joint_bids(frame, layout.sample)
    return layout.table.traced(frame.assign(table_row=frame["row"]))


def _without_unread_prices(frame: pd.DataFrame, keep: bool, remarks: Remarks) -> pd.DataFrame:
    """With `keep`, the row is more than this one price: an item of a bid, or several bids."""
    if conversion.UNREAD_PRICE not in frame:
        return frame
    text = frame.pop(conversion.UNREAD_PRICE)
    if not keep:
        return remarks.without(frame, text.notna(), Rejection.UNREAD_PRICE)
    remarks.blank(frame.assign(price=text), "price", text.notna(), conversion.NOT_A_NUMBER)
    return frame


def _about_clocks(read: list[Read]) -> list[Question]:
    """Times of several tables either all have a zone, or none has."""
    timed = {
        bool(schema.time_zone(frame)): remarks.table.name
        for frame, remarks in read
        if any(name in frame for name in schema.MOMENTS)
    }
    if len(timed) < 2:
        return []
    cause = f"The times in {timed[True]} have a UTC offset, and those in {timed[False]} do not."
    return [times.which_zone(cause)]


def _stacked(priced: list[Read]) -> pd.DataFrame:
    if len(priced) == 1 and not priced[0][1].table.parts:
        return priced[0][0].reset_index(drop=True)
    bids, again = joining.once_each(pd.concat([frame for frame, _ in priced], ignore_index=True))
    for _, remarks in priced:
        own = again & _is_from(bids, remarks)
        remarks.without(bids.assign(row=bids["table_row"]), own, Rejection.IN_EARLIER_FILE)
    return bids[~again].reset_index(drop=True)


def _is_from(bids: pd.DataFrame, remarks: Remarks) -> pd.Series:
    return bids["file"].isin([one.name for one in remarks.table.files])


def _named_keys(stored: pd.DataFrame) -> pd.DataFrame:
    """Without a price, the store knows a bid by its bidder or its id alone."""
    keys = stored[[*schema.TENDER_KEY, "bidder", "bid_id"]].assign(stored_price=stored["price"])
    return keys.dropna(subset=["bidder", "bid_id"], how="all").reset_index(drop=True)


def _account(bids: pd.DataFrame, remarks: list[Remarks], notes: list[str]) -> Reading:
    if bids.empty:
        raise _no_bids(remarks)
    own = list(dict.fromkeys(remarks[0].notes))
    if len(remarks) > 1:
        own = list(summed_up({one.table.name: dict.fromkeys(one.notes) for one in remarks}))
    fields = frozenset(
        name
        for name in schema.KEPT
        if name in bids and (bids[name] != "" if name == "lot" else bids[name].notna()).any()
    )
    used = bids.get("table_row", pd.Series(0, bids.index))
    rejected = [one.rejected(used[_is_from(bids, one)]) for one in remarks]
    blanked = [pd.DataFrame(columns=list(BLANKED)).astype(BLANKED)]
    blanked += [frame for one in remarks for frame in one.blanked]
    return Reading(
        bids=schema.conform(bids),
        rejected=pd.concat(rejected, ignore_index=True),
        fields=fields,
        rows_read=sum(one.table.rows_read for one in remarks),
        notes=(*own, *notes),
        blanked=pd.concat(blanked).sort_values(["file", "row"], kind="stable", ignore_index=True),
        questions=_once_each([question for one in remarks for question in one.optional]),
        files=tuple(file.name for one in remarks for file in one.table.files),
    )


def _no_bids(remarks: list[Remarks]) -> InputError:
    rejected = remarks[0].rejected(pd.Series([], dtype="int64")).tail(1)
    last, reason = rejected.iloc[0], rejections.in_words(rejected).iloc[0]
    return InputError(
        f"No row of {last['file']} is a bid. Row {last['row']}, for one, is left out "
        f"({reason}): {last['text'][:100]}"
    )
