"""One written day, in each order that it could be meant."""

import re
from datetime import datetime
from typing import NamedTuple

from bidscreen.text import languages
from bidscreen.text.languages import any_of, listed

EARLIEST, LATEST = 1950, 2100

_MONTHS = ["|".join(starts) for starts in listed("dates.months")]
_WEEKDAY = re.compile(rf"^{any_of('dates.weekdays')}[^\W\d]*\.?,? ")
_FILLERS = re.compile(rf"(?<=\d){any_of('dates.after_digits')}\b|\b{any_of('dates.fillers')}\b")
_NUMERIC = re.compile(r"(\d{1,4})([-/.]|\. | )(\d{1,2})\2(\d{1,4})\.?(?: ?г\.?)?")


class Day(NamedTuple):
    """`hint` is the order that its spelling implies unless the file shows otherwise."""

    dmy: datetime | None = None
    mdy: datetime | None = None
    ymd: datetime | None = None
    hint: str = ""


def parse(text: object) -> Day:
    if not isinstance(text, str) or len(text) > 50:
        return Day()
    text = _WEEKDAY.sub("", text)
    if compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text):
        return _certain(_day(*compact.groups()))
    if not (numeric := _NUMERIC.fullmatch(text)):
        return _certain(_with_month_name(text))
    first, mark, second, third = numeric.groups()
    if len(first) == 4:
        return _certain(_day(first, second, third))
    year_first = _day(first, second, third) if len(first) == len(third) == 2 else None
    hint = "dmy" if "." in mark else "any" if year_first else ""
    return Day(_day(third, second, first), _day(third, first, second), year_first, hint)


def _certain(day: datetime | None) -> Day:
    return Day(day, day, day)


def _with_month_name(text: str) -> datetime | None:
    words = _FILLERS.sub(" ", languages.plain(text))
    names, numbers = re.findall(r"[^\W\d]+", words), re.findall(r"\d+", words)
    if len(names) != 1 or len(numbers) != 2:
        return None
    month = next((n for n, start in enumerate(_MONTHS, 1) if re.match(start, names[0])), 0)
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    return _day(year, str(month), day)


def _day(year: str, month: str, day: str) -> datetime | None:
    full_year = int(year)
    if len(year) == 2:
        full_year += 1900 if full_year >= 70 else 2000
    try:
        return datetime(full_year, int(month), int(day)) if EARLIEST <= full_year < LATEST else None
    except (ValueError, OverflowError):
        return None
