"""Dates and times as people and systems write them. 03/04/2024 is never guessed."""

import contextlib
import re
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from bidscreen.intake.values import cells, numbers
from bidscreen.text import languages
from bidscreen.text.languages import any_of, listed

ORDERS = ("dmy", "mdy", "ymd")
_MOMENT = "datetime64[us]"
_ISO = r"^\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?$"
_REORDERED = (
    (r"^(20\d{6})(\d\d)(\d\d)$", r"\1 \2:\3"),
    (r"^(\d{8})t?(\d\d)(\d\d)(\d\d)(z?|[+-][\d:]+)$", r"\1 \2:\3:\4\5"),
    (r"^(\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?),? (\d+[-/. ].*\d)$", r"\2 \1"),
    (r"^(\pL.*) (\d\d?:\d\d.*) (\d{4})$", r"\1 \3 \2"),
)
_DAY_AND_CLOCK = r"^(?P<day>.*?\d)\D*[ t_](?P<clock>\d\d?(?:[:h.]\d\d| ?[ap]\.? ?m\b|h$).*)$"
_CLOCK = (
    r"^(?P<hour>\d\d?)(?:[:h.](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?)?"
    rf" ?(?:(?P<half>[ap])\.? ?m\.?)? ?{any_of('dates.after_clock')}? ?(?P<zone>.*)$"
)
_OFFSET = re.compile(r"(?:utc|gmt)? ?([-+−])([01]?\d):?([0-5]\d)?(?: ?[\[(a-z].*)?")
EARLIEST, LATEST = 1950, 2100

_MONTHS = ["|".join(starts) for starts in listed("dates.months")]
_WEEKDAY = re.compile(rf"^{any_of('dates.weekdays')}[^\W\d]*\.?,? ")
_FILLERS = re.compile(rf"(?<=\d){any_of('dates.after_digits')}\b|\b{any_of('dates.fillers')}\b")
_NUMERIC = re.compile(
    rf"(\d{{1,4}})([-/.]|\. | )(\d\d?)\2(\d{{1,4}})\.?(?: ?{any_of('dates.after_year')}\.?)?"
)


def parse(column: pd.Series, years: bool = False) -> pd.DataFrame:
    """A row per cell: the clock time in each of the ORDERS, its UTC `offset` in minutes, whether
    it is `timed` or a bare day, a `hint` at the order, and whether anything is `written`."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        clock = column.dt.tz_localize(None)
        offset = (clock - column.dt.tz_convert(None)) / pd.Timedelta(minutes=1)
        return _certain(clock, column.notna()).assign(offset=offset)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "M":
        return _certain(column, column.notna())
    if (text := cells.all_like(column, _ISO)) is not None:
        # The usual case, and the quickest. With an impossible day, the general parser takes over.
        with contextlib.suppress(pa.ArrowInvalid):
            clock = pd.Series(np.asarray(pa.array(text).cast(pa.timestamp("us"))), text.index)
            return _certain(clock, text.notna()).assign(timed=text.str.len() > 10)
    text = column if isinstance(column.dtype, pd.StringDtype) else cells.as_text(column)
    return cells.on_distinct(text, lambda each: _of_text(cells.value_text(each).str.lower(), years))


def _certain(clock: pd.Series, written: pd.Series) -> pd.DataFrame:
    usual = (clock >= str(EARLIEST)) & (clock < str(LATEST))
    # Zero in Unix time stands for "unknown".
    clock = clock.where(usual & (clock != "1970-01-01")).astype(_MOMENT)
    readings = pd.DataFrame(dict.fromkeys(ORDERS, clock), copy=False)
    return readings.assign(offset=np.nan, timed=True, hint="", written=written)


def _of_text(text: pd.Series, years: bool) -> pd.DataFrame:
    for pattern, order in _REORDERED:
        if cells.matches(text, pattern).any():
            text = cells.replaced(text, pattern, order)
    counted = cells.matches(text, r"^(?:\d{4,5}|\d{9,13})(?:[.,]\d+)?$")
    readings = [_of_count(text[counted], years), _of_spelling(text[~counted])]
    return pd.concat(readings).reindex(text.index)


def _of_count(text: pd.Series, years: bool) -> pd.DataFrame:
    """A year, an Excel day number, or Unix time in seconds or milliseconds."""
    number = cells.as_float(text.str.replace(",", "."))
    excel, unix = number.between(25570, 73050), number >= 3e8
    seconds = ((number - 25569) * 86400).round().where(excel)
    seconds = seconds.fillna(number.where(number < 3e11, number / 1000).where(unix))
    clock = pd.to_datetime((seconds * 1e6).round(), unit="us")
    if years:
        year = pd.to_datetime(
            cells.parts(text, r"^(?P<y>\d{4})(?:\.0)?$")["y"], format="%Y", errors="coerce"
        )
        clock = clock.fillna(year)
    readings = _certain(clock, text.notna())
    return readings.assign(offset=np.where(unix, 0, np.nan), timed=unix | (number % 1 > 0))


def _of_spelling(text: pd.Series) -> pd.DataFrame:
    split = cells.parts(text, _DAY_AND_CLOCK)
    readings = cells.on_distinct(split["day"].fillna(text), _days)
    readings = readings.assign(written=text.notna(), timed=False, offset=np.nan)
    return at_clock(readings, split["clock"])


def _days(text: pd.Series) -> pd.DataFrame:
    parsed = pd.DataFrame(map(parse_day, text), columns=list(Day._fields))
    return parsed.astype(dict.fromkeys(ORDERS, _MOMENT) | {"hint": "str"})


def at_clock(readings: pd.DataFrame, clock: pd.Series) -> pd.DataFrame:
    """Add the time of day, where there is one. If it cannot be read, neither can the moment."""
    timed = clock.notna()
    times = cells.on_distinct(clock, clocks)
    moved = {
        order: readings[order].mask(timed, readings[order].dt.normalize() + times["time"])
        for order in ORDERS
    }
    offset = times["offset"].where(timed, readings["offset"])
    return readings.assign(**moved, offset=offset, timed=readings["timed"] | timed)


def clocks(text: pd.Series) -> pd.DataFrame:
    """The `time` since midnight and the UTC `offset` in minutes."""
    text = cells.replaced(text, r"^(\d\d)(\d\d)(\d\d)$", r"\1:\2:\3")
    text = cells.replaced(text, r"^(\d\d)(\d\d)$", r"\1:\2")
    found = cells.parts(text.str.lower(), _CLOCK)
    hour, minute, second = (
        cells.as_float("0" + found[part].str.replace(",", "."))
        for part in ("hour", "minute", "second")
    )
    halves = found["half"].isin(["a", "p"]) & (hour <= 12)
    hour = hour.mask(halves, hour % 12 + 12 * (found["half"] == "p"))
    seconds = hour * 3600 + minute * 60 + second
    offset = cells.on_distinct(found["zone"], lambda zones: zones.map(_offset).astype("float64"))
    sound = (minute < 60) & (second < 61) & (seconds <= 86400)
    seconds = seconds.where(sound & ((found["zone"] == "") | offset.notna()))
    # A spreadsheet keeps a time of day as a share of the day.
    share = text.where(cells.matches(text, r"^0[.,](?:\d|\d{3,})$")).str.replace(",", ".")
    seconds = (cells.as_float(share) * 86400).round().fillna(seconds)
    time = pd.to_timedelta((seconds * 1e6).round(), unit="us").astype("timedelta64[us]")
    return pd.DataFrame({"time": time, "offset": offset})


def _offset(zone: object) -> float:
    if found := _OFFSET.fullmatch(str(zone)):
        return (1 if found[1] == "+" else -1) * (int(found[2]) * 60 + int(found[3] or 0))
    return listed("dates.zones").get(str(zone).strip("()"), np.nan) * 60


def undecided(readings: pd.DataFrame) -> pd.Series:
    year_first = (readings["hint"] != "") & readings["ymd"].notna()
    return _swapped(readings) | (year_first & (readings["ymd"] != readings["dmy"]))


def _swapped(readings: pd.DataFrame) -> pd.Series:
    return (readings["dmy"] != readings["mdy"]) & readings[["dmy", "mdy"]].notna().all(axis=1)


def date_order(columns: Collection[pd.DataFrame], stated: str | None) -> str | None:
    """None if some date depends on the order and the others do not settle it."""
    if stated == "ymd" or (not stated and _may_begin_with_year(columns)):
        return stated
    evidence = numbers.evidence(columns, "dmy", "mdy")
    hints = [readings["hint"][_swapped(readings)] for readings in columns]
    if not stated and not evidence["mdy"] and all((one == "dmy").all() for one in hints):
        return "dmy"
    found = numbers.settled_convention(stated, evidence, unclear := sum(map(len, hints)))
    return found if unclear or found else max(evidence, key=lambda order: evidence[order])


def _may_begin_with_year(columns: Collection[pd.DataFrame]) -> bool:
    """Read in the wrong order, the days of a month scatter over thirty years."""
    short = [
        one[(one["ymd"] != one["dmy"]) & one[list(ORDERS)].notna().any(axis=1)] for one in columns
    ]
    if not any(one["ymd"].notna().any() and (one["hint"] != "").any() for one in short):
        return False
    dates = pd.concat(short)
    if dates["ymd"].isna().mean() > 0.02:
        return False
    if dates["dmy"].isna().all():
        return True
    year_first, day_first = (dates[order].dt.year.nunique() for order in ("ymd", "dmy"))
    if (dates["hint"] == "any").any():
        return year_first < max(8, 2 * day_first)
    # With dots, the day is first unless the dates show otherwise.
    return day_first >= max(3, 3 * year_first)


def in_zone(clock: pd.Series, offset: pd.Series, zone: str) -> pd.Series:
    """Times without an offset are the zone's own. One that its clocks skip or repeat is lost."""
    shift = pd.to_timedelta(offset, unit="min").astype("timedelta64[us]")
    absolute = (clock - shift).dt.tz_localize("UTC").dt.tz_convert(zone)
    local = clock.where(offset.isna()).dt.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
    return absolute.fillna(local)


class Day(NamedTuple):
    """A day in each order that may be meant. `hint` is the one that its spelling implies."""

    dmy: datetime | None = None
    mdy: datetime | None = None
    ymd: datetime | None = None
    hint: str = ""


def parse_day(text: object) -> Day:
    if not isinstance(text, str) or len(text) > 50:
        return Day()
    text = _WEEKDAY.sub("", text)
    numeric = _NUMERIC.fullmatch(text) or re.fullmatch(r"(\d{4})()(\d\d)(\d\d)", text)
    first, mark, second, third = numeric.groups() if numeric else ("", "", "", "")
    if not numeric or len(first) == 4:
        day = _date(first, second, third) if numeric else _with_month_name(text)
        return Day(day, day, day)
    year_first = _date(first, second, third) if len(first) == len(third) == 2 else None
    hint = "dmy" if "." in mark else "any" if year_first else ""
    return Day(_date(third, second, first), _date(third, first, second), year_first, hint)


def _with_month_name(text: str) -> datetime | None:
    words = _FILLERS.sub(" ", languages.plain(text))
    names, digits = re.findall(r"[^\W\d]+", words), re.findall(r"\d+", words)
    if len(names) != 1 or len(digits) != 2:
        return None
    month = next((n for n, start in enumerate(_MONTHS, 1) if re.match(start, names[0])), 0)
    day, year = reversed(digits) if len(digits[0]) == 4 else digits
    return _date(year, str(month), day)


def _date(year: str, month: str, day: str) -> datetime | None:
    full_year = int(year)
    if len(year) == 2:
        full_year += 1900 if full_year >= 70 else 2000
    try:
        return datetime(full_year, int(month), int(day)) if EARLIEST <= full_year < LATEST else None
    except (ValueError, OverflowError):
        return None
