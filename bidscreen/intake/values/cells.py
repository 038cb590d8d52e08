"""Columns of cells as text, and whole-column operations on it."""

import datetime
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bidscreen import parallel
from bidscreen.bids.schema import MEMBER_SEPARATOR
from bidscreen.text.languages import any_of

Parsed = TypeVar("Parsed", pd.Series, pd.DataFrame)
# Columns by the name of their field: as they were read, and in all the ways that they could be.
Values = dict[str, pd.Series]
Readings = dict[str, pd.DataFrame]

JOINER = " + "
_CHUNK, _SAMPLE = 50_000, 1_000
_STACKED_NUMBERS = r"^(\D{0,4}\d[\d.,' ]*?) *[\r\n]\s*(\d{3}(?:[.,' ]\d+)*\D{0,4})$"
_INVISIBLE = r"\x{200b}\x{200e}\x{200f}\x{feff}\x{ad}"
_NOTHING = f"(?i)^{any_of('labels.nothing')}$"
_ERROR = f"^{any_of('labels.errors')}$"


class SignedNumber(float):
    """A number that its cell shows with a sign: a currency's code, "%", or SHARE."""

    # Shown in percent, and kept as a share of one.
    SHARE = "share"
    sign: str

    def __new__(cls, value: float, sign: str = "") -> "SignedNumber":
        is_share = sign == cls.SHARE
        number = super().__new__(cls, round(value * 100, 10) if is_share else value)
        number.sign = "%" if is_share else sign
        return number


def errors(column: pd.Series) -> np.ndarray:
    is_text = isinstance(column.dtype, pd.StringDtype)
    if column.dtype != object and not (is_text and may_hold(column, "#")):
        return np.zeros(len(column), dtype=bool)
    return matches(as_text(column), _ERROR)


def matches(text: pd.Series, pattern: str) -> np.ndarray:
    def search(start: int) -> np.ndarray:
        # In one piece, since Arrow compiles the pattern anew for each.
        piece = cells.slice(start, _CHUNK).combine_chunks()
        return np.asarray(pc.match_substring_regex(piece, pattern).fill_null(False))

    cells, starts = pa.table([pa.array(text)], ["text"])[0], range(0, len(text), _CHUNK)
    return np.concatenate(parallel.each(search, starts)) if starts[1:] else search(0)


def concatenated(texts: Iterable[pd.Series], mark: str) -> pd.Series:
    """Row by row, without the missing ones."""
    return reduce(lambda one, other: (one + mark + other).fillna(one).fillna(other), texts)


def joined(table: pd.DataFrame, name: str) -> pd.Series:
    """A column, or for “district + year” the cells of both, as in “Northvale / 1984”."""
    if name in table:
        return table[name]
    pieces = (value_text(table[piece]) for piece in name.split(JOINER))
    return replaced(concatenated(pieces, " / "), " 00:00:00", "")


def may_hold(text: pd.Series, characters: str) -> bool:
    """A quick look at the column's bytes, which spares most columns a search cell by cell."""
    chunks = pa.table({"text": pa.array(text)})["text"].chunks
    pieces = (bytes(chunk.buffers()[2] or b"") for chunk in chunks)
    return any(mark.encode() in piece for piece in pieces for mark in characters)


def all_like(column: pd.Series, pattern: str) -> pd.Series | None:
    """The column as text if every cell is empty or like `pattern`, and so needs no tidying."""
    if not isinstance(column.dtype, pd.StringDtype):
        return None
    text = column.astype("str")
    like = matches(text, pattern)
    if like.all():
        return text
    return text.where(like) if (text[~like].fillna("") == "").all() else None


def replaced(text: pd.Series, pattern: str, by: str) -> pd.Series:
    return of_arrow(pc.replace_substring_regex(pa.array(text), pattern, by), text)


def parts(text: pd.Series, pattern: str) -> pd.DataFrame:
    """A column per named group: "" where the group is unused, missing where nothing matches."""
    found = pc.extract_regex(pa.array(text), pattern)
    return pd.DataFrame(
        {part.name: of_arrow(pc.struct_field(found, part.name), text) for part in found.type}
    )


def as_float(text: pd.Series) -> pd.Series:
    """For text that is known to be plain digits or missing."""
    return pd.Series(np.asarray(pc.cast(pa.array(text), pa.float64())), index=text.index)


def of_arrow(values: pa.Array, like: pd.Series | pd.DataFrame) -> pd.Series:
    return pd.Series(values.cast(pa.large_string()), dtype="str").set_axis(like.index)


def on_distinct(values: pd.Series, parse: Callable[[pd.Series], Parsed]) -> Parsed:
    """Names, days and statuses repeat, so each is worked out once."""
    # Among Python's objects, True would count as 1, and a list cannot be hashed.
    values = as_text(values) if values.dtype == object else values
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    each = pd.Series(distinct, dtype=values.dtype)
    parsed = parse(each)
    # Most columns are tidy already, and a copy of one can be a gigabyte.
    return values if each.equals(parsed) else parsed.take(codes).set_axis(values.index)


def mapped(values: pd.Series, convert: Callable[[Any], object], dtype: str = "str") -> pd.Series:
    """`convert` is called once for each distinct value that is not missing."""
    return on_distinct(values, lambda each: each.map(convert, na_action="ignore").astype(dtype))


def as_text(column: pd.Series) -> pd.Series:
    """Any column as tidy text, in which an empty cell is missing. The id 7.0 is “7”."""
    if isinstance(column.dtype, pd.StringDtype):
        return _tidy(column.astype("str"))
    if column.dtype.kind in "iu":
        return of_arrow(pa.array(column), column)
    if column.dtype == object:
        return _tidy(column.map(spelled).astype("str"))
    return on_distinct(column, lambda values: as_text(values.astype(object)))


def spelled(cell: object) -> str | None:
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, list | tuple | np.ndarray):
        return MEMBER_SEPARATOR.join(filter(None, map(spelled, cell)))
    if pd.isna(cell) is True:
        return None
    if isinstance(cell, SignedNumber) and cell.sign == "%":
        return f"{cell:.10g}%"
    if isinstance(cell, float | np.floating) and float(cell).is_integer():
        return str(int(cell))
    if isinstance(cell, datetime.timedelta):
        return str(cell).removeprefix("0 days ")
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def _tidy(text: pd.Series) -> pd.Series:
    if matches(text, rf"^$|^[ '=]| $|  |[^\P{{Z}} ]|[\p{{Cc}}\p{{M}}{_INVISIBLE}]").any():
        return on_distinct(text, _tidy_distinct)
    return text


def _tidy_distinct(text: pd.Series) -> pd.Series:
    # ="007" keeps the zeros in a spreadsheet. An apostrophe is our exports' guard against formulas.
    text = replaced(text, r'^="([^"]*)"$', r"\1")
    text = replaced(text, r"^'('*(?:\s*[=+\-@]|[\t\r]))", r"\1")
    text = replaced(text, f"[{_INVISIBLE}]", "")
    # With a mere space between them, 850 over 900 would be 850,900.
    text = replaced(text, _STACKED_NUMBERS, r"\1 / \2")
    text = replaced(text, r"[\p{Z}\p{Cc}]+", " ").str.strip()
    if matches(text, r"\p{M}").any():
        text = text.str.normalize("NFC")
    return text.mask(text == "")


def value_text(column: pd.Series) -> pd.Series:
    """Like `as_text`, where “n/a”, “NULL” and a dash are empty too."""

    def tidied(distinct: pd.Series) -> pd.Series:
        text = as_text(distinct)
        return text.mask(nothing) if (nothing := matches(text, _NOTHING)).any() else text

    column = as_text(column) if column.dtype == object else column
    # Finding the distinct ids of a shuffled file takes longer than going through them all.
    repeats = column.iloc[:_SAMPLE].nunique() < _SAMPLE / 2
    return on_distinct(column, tidied) if repeats else tidied(column)


def filled(column: pd.Series) -> np.ndarray:
    if isinstance(column.dtype, pd.StringDtype):
        return matches(column, r"[^\s\p{Z}\x1a]")
    return (as_text(column) if column.dtype == object else column).notna().to_numpy()
