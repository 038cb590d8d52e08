"""Amounts and degrees as people write them. 1.200 is never guessed."""

from collections.abc import Collection, Mapping
from decimal import Decimal

import numpy as np
import pandas as pd

from bidscreen.intake.values import cells
from bidscreen.text.languages import any_of, listed, plain

SHARED_SIGNS = listed("money.shared_signs")
# What may be written for a currency, in capitals, and its code.
CURRENCIES = {code: code for code in [*listed("money.codes"), *SHARED_SIGNS]}
CURRENCIES |= {sign: code for code, signs in listed("money.signs").items() for sign in signs}

_EXPONENT = r"(?:[eE][+-]?\d{1,2})?"
_PLAIN = rf"^-?\d+(?:\.\d+)?{_EXPONENT}$"
_DIGITS = rf"\d(?:[\d.,' ]*\d)?{_EXPONENT}"
_RESPELLED = (
    ("[’‘`´ʼ]", "'"),
    (r"(\d[.,])[-–—]+", r"\100"),
    (r"^([\p{Sc}-]*)([.,]\d)", r"\10\2"),
)
_DECORATED = (
    r"^(?P<open>[-−+(]?) ?(?P<before>[\p{L}\p{Sc}]*)(?:\. |\.?) ?(?P<minus>[-−]?)"
    r"0(?:/-|[.,])? ?(?P<after>%|[\p{L}\p{Sc}]*)\.?(?P<close>[-)]?) ?(?P<footnote>[*^†‡¹²³]*)$"
)
_DEGREES = (
    r"(?i)^(?P<before>[-−+NSEW]?) ?(?P<degrees>\d{1,3}(?:\.\d+)?(?:e-\d+)?)"
    r"(?: ?[°º](?: ?(?P<minutes>[0-5]?\d(?:\.\d+)?) ?['′’]"
    r"(?: ?(?P<seconds>[0-5]?\d(?:\.\d+)?) ?(?:[\"″”]|''))?)?)? ?(?P<after>[NSEW]?)$"
)
NO_PRICE = f"(?i)^{any_of('statuses.no_price')}$"


def parse(column: pd.Series) -> pd.DataFrame:
    """A row per cell: its value if the decimal mark is a `point` and if it is a `comma`,
    whether anything is `written`, its `currency` (or "%"), and its `footnote` mark or ""."""
    if column.dtype.kind in "iuf":
        return _exact(column.astype("float64"))
    if column.dtype == object:
        typed = column.map(_is_number).astype(bool)
        exact = _exact(column[typed].astype("float64"))
        exact["currency"] = column[typed].map(lambda n: getattr(n, "sign", None)).astype("str")
        return pd.concat([exact, _of_text(cells.as_text(column[~typed]))]).reindex(column.index)
    return _of_text(column if isinstance(column.dtype, pd.StringDtype) else cells.as_text(column))


def are_readable(column: pd.Series) -> np.ndarray:
    return parse(column)[["point", "comma"]].notna().any(axis="columns").to_numpy()


def _is_number(cell: object) -> bool:
    return isinstance(cell, int | float | Decimal | np.number) and not isinstance(cell, bool)


def _exact(values: pd.Series) -> pd.DataFrame:
    finite = values.where(np.isfinite(values))
    return _readings(finite, finite, values.notna())


def _readings(point: pd.Series, comma: pd.Series, written: pd.Series) -> pd.DataFrame:
    readings = pd.DataFrame({"point": point, "comma": comma, "written": written}, copy=False)
    return readings.assign(currency=pd.Series(dtype="str"), footnote="")


def _of_text(column: pd.Series) -> pd.DataFrame:
    if (text := cells.all_like(column, _PLAIN)) is None:
        return cells.on_distinct(column, _of_spelled)
    point = cells.as_float(text)
    comma = point.mask(text.str.contains(".", regex=False))
    if (grouped := cells.matches(text, r"^-?[1-9]\d{0,2}\.\d{3}$")).any():
        comma = comma.mask(grouped, (point * 1000).round())
    return _readings(point, comma, text.notna())


def _of_spelled(column: pd.Series) -> pd.DataFrame:
    if (text := cells.all_like(column, f"^{_DIGITS}$")) is not None:
        return _readings(*_both_ways(text), text.notna())
    text = cells.value_text(column)
    text = text.mask(cells.matches(text, NO_PRICE))
    if (full_width := cells.matches(text, "[０-９]")).any():
        text = text.mask(full_width, text[full_width].str.normalize("NFKC"))
    for pattern, usual in _RESPELLED:
        if cells.matches(text, pattern).any():
            text = cells.replaced(text, pattern, usual)
    # With 0 for its digits, “€ 1.200,50” is “€ 0”. Each such outline is parsed once.
    outlines = cells.replaced(text, _DIGITS, "0")
    around = cells.on_distinct(outlines, _decoration)
    marks = "".join(set("".join(outlines[around["sign"].notna()].unique())) - {"0"})
    point, comma = _both_ways(text.where(around["sign"].notna()).str.strip(marks))
    comma = comma.mask(around["groups_by_comma"] & (point > comma))
    # No percentage is in the thousands.
    percent = around["currency"] == "%"
    point, comma = point.mask(percent & (point > comma)), comma.mask(percent & (comma > point))
    readings = _readings(point * around["sign"], comma * around["sign"], text.notna())
    return readings.assign(currency=around["currency"], footnote=around["footnote"])


def _decoration(outlines: pd.Series) -> pd.DataFrame:
    """No `sign` where there is an unknown word: "k" or "Mio" would change the amount."""
    found = cells.parts(outlines, _DECORATED)
    mark = (found["before"] + found["after"]).str.upper()
    currency = mark.map(CURRENCIES | {"%": "%"}).astype("str")
    negative = cells.matches(found["open"] + found["minus"] + found["close"], "[-−(]")
    return pd.DataFrame(
        {
            "sign": np.where((mark == "") | currency.notna(), np.where(negative, -1, 1), np.nan),
            "currency": currency,
            "footnote": found["footnote"].fillna(""),
            # Nobody writes three decimals after a comma with these signs.
            "groups_by_comma": found["before"].isin(["$", "£", "₹"]),
        }
    )


def _both_ways(digits: pd.Series) -> tuple[pd.Series, pd.Series]:
    return _read(digits, ".", ","), _read(digits, ",", ".")


def _read(digits: pd.Series, decimal: str, thousands: str) -> pd.Series:
    """Groups of two before the last are Indian: 12,34,567."""
    grouped = "|".join(
        rf"[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+|[1-9]\d?(?:[{mark}]\d\d)+[{mark}]\d{{3}}"
        for mark in (thousands, "' ")
    )
    pattern = rf"^-?(?:\d+|{grouped})(?:[{decimal}]\d+)?{_EXPONENT}$"
    digits = digits.where(cells.matches(digits, pattern))
    for mark, usual in ((thousands, ""), ("'", ""), (" ", ""), (decimal, ".")):
        digits = digits.str.replace(mark, usual)
    return cells.as_float(digits)


def undecided(readings: pd.DataFrame) -> pd.Series:
    return (readings["point"] - readings["comma"]).abs() > 0


def settled_convention(
    stated: str | None, evidence: Mapping[str, int], undecided: int
) -> str | None:
    """The decimal mark or date order for the `undecided` values, or None if it must be asked.

    `evidence` counts the values that can be read in only one way. A few stray ones decide nothing.
    A stated way is asked about if the file contradicts it: it may have been meant for another.
    """
    total = sum(evidence.values())
    if stated:
        against = total - evidence.get(stated, 0)
        return None if against * 2 > total and against * 10 > undecided else stated
    likeliest = max(evidence, key=lambda way: evidence[way])
    support = evidence[likeliest]
    settled = support > 50 * (total - support) and support * 50 >= undecided
    return likeliest if settled else None


def evidence(columns: Collection[pd.DataFrame], one: str, other: str) -> dict[str, int]:
    """For each of two ways to read, how many values can be read only so."""
    ways = ((one, other), (other, one))
    return {a: sum(int((c[a].notna() & c[b].isna()).sum()) for c in columns) for a, b in ways}


def decimal_mark(columns: Collection[pd.DataFrame], stated: str | None) -> str | None:
    """None if some value depends on the mark and the others do not settle it."""
    if not (unclear := sum(int(undecided(readings).sum()) for readings in columns)):
        return "point"
    return settled_convention(stated, evidence(columns, "point", "comma"), unclear)


def are_most(readings: pd.DataFrame, percent: bool = False) -> bool:
    return amounts(readings, "point", percent).count() * 2 > readings["written"].sum()


def currency_in(header: str) -> str | None:
    found = [*plain(header).upper().split()[1:], *(sign for sign in "€£₹₽" if sign in header)]
    codes = {CURRENCIES[word] for word in found if word in CURRENCIES}
    return codes.pop() if len(codes) == 1 else None


def amounts(readings: pd.DataFrame, mark: str, percent: bool = False) -> pd.Series:
    """A value that can be read in only one way is read in that way. With `percent`, 5% is 5."""
    found = readings[mark].fillna(readings["comma" if mark == "point" else "point"])
    return found if percent else found.mask(readings["currency"] == "%")


def degrees(column: pd.Series) -> pd.Series:
    """-86.15, 86,15 W or 86°9'0"W. Degrees have no thousands, so any mark is the decimal one."""
    if column.dtype.kind in "iuf":
        return column.astype("float64")
    return cells.on_distinct(cells.value_text(column), _degrees)


def _degrees(text: pd.Series) -> pd.Series:
    found = cells.parts(text.str.replace(",", "."), _DEGREES)
    whole, minutes, seconds = (
        cells.as_float(found[name].replace("", "0")) for name in ("degrees", "minutes", "seconds")
    )
    negative = cells.matches(found["before"] + found["after"], "(?i)[-−SW]")
    return (whole + minutes / 60 + seconds / 3600) * np.where(negative, -1, 1)
