"""Submission times, deadlines and dates of one table, on one clock."""

import re

import pandas as pd

from bidscreen import parallel
from bidscreen.bids import schema
from bidscreen.intake import mapping
from bidscreen.intake.options import Question
from bidscreen.intake.remarks import Remarks
from bidscreen.intake.shapes.layout import Layout
from bidscreen.intake.values import cells, moments
from bidscreen.intake.values.cells import Readings, Values
from bidscreen.text import wording

END_OF_DAY = pd.Timedelta(days=1, seconds=-1)
_IN_UTC = re.compile(r"(?i)(?<![a-z])(?:utc|gmt)(?![a-z]| ?[-+−])")
# The column of the deadline as its own clock showed it, where it has a UTC offset.
LOCAL_DEADLINE = "local_deadline"
_NO_DATE = "not a possible date"


def parsed(rows: pd.DataFrame) -> Readings:
    present = (name for name in (*schema.MOMENTS, "date") if name in rows)
    return parallel.each_by_key(lambda name: _parse(rows, name), present)


def of_table(rows: pd.DataFrame, parsed: Readings, layout: Layout, remarks: Remarks) -> Values:
    order = moments.date_order(parsed.values(), remarks.options.date_order)
    if order is None and _ask_order(rows, parsed, layout, remarks):
        parsed = {name: one for name, one in parsed.items() if not moments.undecided(one).any()}
        order = moments.date_order(parsed.values(), remarks.options.date_order)
    clocks = {}
    for name, readings in parsed.items():
        clock, written = readings[order or "dmy"], readings["written"]
        if order is None:
            # Read only so far that the question about the time zone can be asked as well.
            clocks[name] = clock
        elif not remarks.mostly_unread(rows, name, written & clock.isna(), written, _NO_DATE):
            clocks[name] = _of_field(rows, name, clock, readings["timed"], remarks)
    day = {"date": clocks.pop("date")} if "date" in clocks else {}
    offsets = {name: _offsets(parsed[name], name, layout) for name in clocks}
    zoned = not remarks.options.time_zone and any(map(pd.Series.count, offsets.values()))
    if zoned and "published_at" in clocks:
        # A bare day never has an offset, and is too coarse to be worth a question.
        offsets["published_at"] = offsets["published_at"].where(parsed["published_at"]["timed"], 0)
    if "deadline" in clocks and offsets["deadline"].notna().any():
        day[LOCAL_DEADLINE] = clocks["deadline"].where(offsets["deadline"].notna())
    return day | _on_one_clock(rows, clocks, offsets, remarks)


def _parse(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    column = rows[name]
    readings = moments.parse(column, years=name == "date")
    if name == "submitted_at" and column.dtype == object and readings["timed"].any():
        # A workbook gives a time of exactly midnight as a bare day.
        readings["timed"] |= ~column.map(lambda cell: isinstance(cell, str)).astype(bool)
    if (time_of_day := mapping.TIME_OF.get(name)) in rows:
        return moments.at_clock(readings, cells.value_text(rows[time_of_day]))
    return readings


def _offsets(readings: pd.DataFrame, name: str, layout: Layout) -> pd.Series:
    """A header such as “Submitted (UTC)” speaks for its whole column."""
    headers = (layout.columns.get(field, "") for field in (name, mapping.TIME_OF.get(name, name)))
    return readings["offset"].fillna(0) if any(map(_IN_UTC.search, headers)) else readings["offset"]


def _ask_order(rows: pd.DataFrame, parsed: Readings, layout: Layout, remarks: Remarks) -> bool:
    """True if the reading can go on without an answer, and without the date."""
    unclear = [name for name in parsed if moments.undecided(parsed[name]).any()]
    value = remarks.example(rows, unclear[0], moments.undecided(parsed[unclear[0]]))
    text = f"The date order of {layout.table.name} is unclear: {value} can be read in several ways."
    flag = "--date-order dmy (day first), mdy (month first) or ymd"
    suggested = {name for name, column in layout.columns.items() if column != name} - layout.stated
    if set(unclear) <= suggested & {"date", "published_at"}:
        unused = wording.quoted(list(dict.fromkeys(layout.columns[name] for name in unclear)))
        text += f" Until it is known, the dates under {unused} are not used."
        remarks.ask("date_order", text, flag, waits=False)
        return True
    remarks.ask("date_order", text, flag)
    return False


def _of_field(
    rows: pd.DataFrame, name: str, clock: pd.Series, timed: pd.Series, remarks: Remarks
) -> pd.Series:
    bare = clock.notna() & ~timed
    if name == "date":
        return clock.dt.normalize()
    if name == "published_at" or not bare.any():
        return clock
    if name == "deadline":
        remarks.notes.append(
            f"Deadline: {wording.count(bare.sum(), 'value')} without a time of day, such as "
            f"{remarks.example(rows, name, bare)}, taken as the end of that day."
        )
        return clock.mask(bare, clock + END_OF_DAY)
    if bare.sum() == clock.count():
        remarks.notes.append("Submissions have no time of day, so bids of one day are tied.")
        return clock
    # At midnight, it would pass for the first bid of its day.
    remarks.blank(rows, name, bare, "no time of day")
    return clock.mask(bare)


def _on_one_clock(rows: pd.DataFrame, clocks: Values, offsets: Values, remarks: Remarks) -> Values:
    clocks = {name: clock for name, clock in clocks.items() if clock.notna().any()}
    local = {name: clock.notna() & offsets[name].isna() for name, clock in clocks.items()}
    if not remarks.options.time_zone:
        if all(local[name].sum() == clock.count() for name, clock in clocks.items()):
            return clocks
        if name := next((name for name in local if local[name].any()), None):
            value, file = remarks.example(rows, name, local[name]), remarks.table.name
            cause = f"Some times in {file} have a UTC offset, and {value} has none."
            remarks.blocking.append(which_zone(cause))
    own_zones = (getattr(getattr(rows[name].dtype, "tz", None), "key", None) for name in clocks)
    zone = remarks.options.time_zone or next(filter(None, own_zones), "UTC")
    found = {name: moments.in_zone(clock, offsets[name], zone) for name, clock in clocks.items()}
    for name, clock in clocks.items():
        lost = clock.notna() & found[name].isna()
        remarks.blank(rows, name, lost, "skipped or repeated when the clocks change")
    return found


def which_zone(cause: str) -> Question:
    text = f"{cause} Which time zone are the local times in?"
    return Question("time_zone", text, "--time-zone ZONE, such as Europe/Zurich")


def with_local_days(bids: pd.DataFrame) -> pd.DataFrame:
    """A tender without a date has its deadline's, which in UTC may be another day."""
    if LOCAL_DEADLINE not in bids or "deadline" not in bids or schema.time_zone(bids) != "UTC":
        return bids
    day = bids[LOCAL_DEADLINE].dt.normalize()
    day = day.where(day != bids["deadline"].dt.tz_localize(None).dt.normalize())
    return bids.assign(date=bids.get("date", day).fillna(day))


def with_whole_closing_days(bids: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Databases write a bare day as midnight. If bids arrive on that day, its end was meant."""
    if not {"submitted_at", "deadline"} <= set(bids):
        return bids, []
    deadline = bids["deadline"]
    clock = deadline.dt.tz_localize(None)
    local = bids.get(LOCAL_DEADLINE, clock)
    midnight = (clock == clock.dt.normalize()) | (local == local.dt.normalize())
    after = (bids["submitted_at"] - deadline)[midnight].dropna()
    that_day = (after > pd.Timedelta(0)) & (after <= END_OF_DAY)
    if not that_day.sum() > 0.05 * len(after):
        return bids, []
    note = "Deadlines at 00:00 are taken as the end of that day, since bids arrived during it."
    return bids.assign(deadline=deadline.mask(midnight, deadline + END_OF_DAY)), [note]
