"""Typed or pasted text as a table. Only its cells and column names are settled here: what a
cell or a row means is left to the reader, as for a file."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from bidscreen.bids.rejections import Rejection
from bidscreen.errors import InputError
from bidscreen.intake import table, vocabulary
from bidscreen.intake.sample import is_ranking
from bidscreen.intake.table import RawTable
from bidscreen.intake.values import cells, moments, numbers, words
from bidscreen.text import wording
from bidscreen.text.languages import any_of, listed

NAME = "the list"
NO_BIDS = "There are no bids to check. Give one price per bid."
_MOST_BIDS = 2_000
_LONGEST_LINE = 1_000
_OTHER_TITLES = listed("columns.other_titles")

_CURRENCY = "|".join(map(re.escape, sorted(numbers.CURRENCIES, key=len, reverse=True)))
_DAY = r"\d{1,4}[-/.]\d\d?[-/.](?:\d{4}|\d\d?)"
_FULL_DAY = r"\d{4}-\d\d-\d\d|\d\d?[-/.]\d\d?[-/.]\d{4}"
_CLOCK = r"\d\d?:\d\d"
_TIME_AT_END = re.compile(
    rf"[\s,=]+({_DAY},?[ T]{_CLOCK}.*|(?:{_FULL_DAY}|{_CLOCK}(?::\d\d)?)\s*$)"
)
# The name has a letter. Without possessive quantifiers, a long line would backtrack for minutes.
_PRICE_AT_END = re.compile(
    rf"(?i)(?P<firm>[\W\d_]*+[^\W\d_].*?)[\s,:=]++"
    rf"(?P<price>(?:(?:{_CURRENCY})\.? ?)?-?\d[\d.,'’\s]*+[-–—]*(?: ?(?:{_CURRENCY})\.?)?)"
)
_SET_APART = re.compile(r"^(?P<firm>.*[^\s=])(?:\s*=|:\s|,\s|\s\s)\s*(?P<price>[^\s=:,][^=:]*)$")
# A spreadsheet puts quotes around a cell with a line break in it.
_CELL_OF_LINES = re.compile(r'(?<![^\t\n])"([^"\t\n]*\n[^"\t]*)"(?![^\t\r\n])')
_EMPTY_OR_RULE = re.compile(r"[\s;|]*|(?=.*---)[\s|:+-]*")
_ONE_PER_LINE = "Put each bid on a line of its own."


def of_text(text: str) -> RawTable:
    """Rows are numbered as the lines that are not empty."""
    if "\t" in text:
        text = _CELL_OF_LINES.sub(lambda cell: " ".join(cell[1].split()), text)
    lines = [line for line in text.splitlines() if not _EMPTY_OR_RULE.fullmatch(line)]
    if len(lines) == 1 and len(prices := _listed(lines[0])) > 1:
        return replace(of_prices(prices), notes=(f"The line was read as {len(prices)} bids.",))
    grid = _grid(lines)
    amounts = _are_amounts(grid)
    if len(grid) <= 3 and (amounts.sum(axis=1) > 0).sum() == 1 and amounts.sum(axis=None) >= 3:
        grid, amounts = (one.T.set_axis(range(1, one.shape[1] + 1)) for one in (grid, amounts))
    wordy = grid[:-1][~amounts[:-1].any(axis=1)]
    header = next((n for n, row in wordy.iterrows() if _is_header(row, amounts, n)), None)
    if header is not None:
        return _table(grid.loc[header + 1 :], grid.loc[header].dropna(), grid.loc[: header - 1])
    first = grid.iloc[0].dropna()
    if len(grid) == 1 or len(first) > 1 or _has_digit(first.iloc[0]):
        return _table(grid)
    # Typed headers, such as “Bidder, Price”, stay in one cell.
    titles = re.split(r"[\s,=:]+", first.iloc[0])
    are_titles = all(vocabulary.fields_named(t) or t.lower() in _OTHER_TITLES for t in titles)
    return _table(
        grid[1:], None, grid[:1], Rejection.ABOVE_HEADER if are_titles else Rejection.NOTE
    )


def of_prices(prices: Sequence[object]) -> RawTable:
    """Each is a bid: a number, or a line of text."""
    for place, price in enumerate(prices, 1):
        if not (cells.spelled(price) or "").strip():
            raise InputError(f"Bid {place} has no price.", "Give it one, or remove it.")
    if all(isinstance(price, str) for price in prices):
        return _table(_grid([str(price) for price in prices]))
    return RawTable(NAME, pd.DataFrame({"price": prices}, range(1, len(prices) + 1), dtype=object))


def _is_header(row: pd.Series, amounts: pd.DataFrame, number: int) -> bool:
    """A firm with words for its price, as in “Alder, see annex”, must not pass for one."""
    # “#VALUE!” is not “Value”, and “Firm A” is not “Firma”.
    titles = [cell for cell in row.dropna() if not re.search(r"^#\w|\s\w$", cell)]
    fields = [vocabulary.fields_named(title) for title in titles]
    other = any(t.lower() in _OTHER_TITLES or t.upper() in numbers.CURRENCIES for t in titles)
    known = sum(map(bool, fields)) + other
    return known > 1 or (known == 1 and not amounts.loc[:number].any(axis=None))


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _listed(line: str) -> list[str]:
    """A single line may hold all the bids."""
    for separator in (r"[\t;|]", r",\s+", r"\s+", ","):
        parts = [part.strip() for part in re.split(separator, line.strip()) if part.strip()]
        if len(parts) > 1 and numbers.are_readable(pd.Series(parts, dtype="str")).all():
            # Pieces such as 1 and 000 come from amounts with a mark between their thousands.
            sizes = {len(re.split(r"\D", part)[0]) for part in parts}
            cut = any(re.match(r"0\d", part) for part in parts) or {1, 3} <= sizes
            if cut and separator in (r"\s+", ","):
                raise InputError("It is not clear where one price ends.", _ONE_PER_LINE)
            return parts
    return [line]


def _grid(lines: list[str]) -> pd.DataFrame:
    if not lines:
        raise InputError(NO_BIDS)
    if len(lines) > _MOST_BIDS or max(map(len, lines)) > _LONGEST_LINE:
        raise InputError("That is too much text for one tender.", "Upload it as a file instead.")
    mark = next((mark for mark in "\t;|" if any(mark in line for line in lines)), None)
    if mark and all(mark in line or not _has_digit(line) for line in lines):
        rows = pd.Series(lines).str.split(mark, expand=True, regex=False).to_numpy().tolist()
    else:
        rows = _typed(lines)
    grid = pd.DataFrame(rows, range(1, len(rows) + 1), dtype="str").apply(cells.as_text)
    return grid.dropna(axis="columns", how="all")


def _typed(lines: list[str]) -> list[list[Any]]:
    """The firm, price and time of each line, where the lines have no columns."""
    spaced = pd.Series(lines, dtype=object).str.replace(r"[\t;|]+", " = ", regex=True)
    sent = spaced.str.extract(_TIME_AT_END)[0]
    rest = spaced.str.replace(_TIME_AT_END, "", regex=True).str.strip().str.strip(" =")
    parts = rest.str.extract(_SET_APART).assign(whole=rest)
    amounts = _are_amounts(parts[["whole", "price"]])
    pairs = (
        (None, whole) if bare else (firm, price) if set_apart else _firm_and_price(whole)
        for (firm, price, whole), (bare, set_apart) in zip(
            parts.values, amounts.values, strict=True
        )
    )
    return [[*pair, time] for pair, time in zip(pairs, sent, strict=True)]


def _firm_and_price(line: str) -> tuple[str | None, str]:
    if not (found := _PRICE_AT_END.fullmatch(line)):
        return None, line
    cut = re.search(r"\d,$", line[: found.start("price")])
    if cut or re.match(r"\d+(?:\s+\d|,\d{4})", found["price"]):
        raise InputError(
            f"In “{line}” it is not clear where the name ends and the price begins.",
            "Put a semicolon between them.",
        )
    return found["firm"], found["price"]


def _are_amounts(grid: pd.DataFrame) -> pd.DataFrame:
    readable = numbers.are_readable(pd.Series(grid.to_numpy().ravel(), dtype="str"))
    return pd.DataFrame(readable.reshape(grid.shape), grid.index, grid.columns)


def _table(
    grid: pd.DataFrame,
    titles: pd.Series | None = None,
    above: pd.DataFrame | None = None,
    why: Rejection = Rejection.ABOVE_HEADER,
) -> RawTable:
    """A column whose title names no field is named after the field that its cells look like."""
    grid = grid.dropna(axis="columns", how="all")
    given = {} if titles is None else titles.to_dict()
    known = {place: vocabulary.fields_named(given.get(place, "")) for place in grid}
    taken = {field for fields in known.values() for field in fields}
    untitled = grid[[place for place in grid if not known[place]]]
    names = given | _guessed(untitled, taken)
    aside = [
        # An amount above the column names may be a bid.
        (n, " ".join(row.dropna()), Rejection.NOTE if numbers.are_readable(row).any() else why)
        for n, row in (() if above is None else above.iterrows())
    ]
    header = [names.get(place) for place in grid]
    return RawTable(NAME, table.named(grid, header, NAME), table.set_aside(aside), separator=" ")


def _guessed(grid: pd.DataFrame, taken: set[str]) -> dict[int, str]:
    kinds = {place: _kind(column.dropna()) for place, column in grid.items()}

    def of_kind(*wanted: str) -> list[int]:
        return [place for place, kind in kinds.items() if kind in wanted]

    found: dict[str, list[int]] = {"currency": of_kind("currency"), "lot": of_kind("lot")}
    if not taken & {"price", "unit_price"}:
        price = _only_price(grid, of_kind("amount") or of_kind("some amounts") or of_kind("rank"))
        # Bids of one rank have one price. Otherwise the numbers are those of lots.
        lots = (p for p in of_kind("rank") if (grid[price].groupby(grid[p]).nunique() > 1).any())
        found |= {"price": [price], "lot": [*found["lot"], *lots]}
    # A firm may be called Active, and a town is the same for several firms.
    texts = sorted(
        of_kind("text", "some statuses", "some amounts"), key=lambda p: -grid[p].nunique()
    )
    texts = [place for place in texts if [place] != found.get("price")]
    if "bidder" not in taken and texts:
        found["bidder"] = [min(texts, key=lambda place: kinds[place] != "text")]
    found["status"] = [p for p in of_kind("status", "some statuses") if [p] != found.get("bidder")]
    if of_kind("moment"):
        found["submitted_at"] = of_kind("moment")
    elif of_kind("day") and of_kind("clock"):
        found |= {"submitted_at": of_kind("day"), "submitted_time": of_kind("clock")}
    return {places[0]: field for field, places in found.items() if places and field not in taken}


def _kind(filled: pd.Series) -> str:
    if is_ranking(filled):
        return "rank"
    if (amounts := numbers.are_readable(filled)).mean() >= 0.5:
        return "amount"
    if filled.str.upper().isin(numbers.CURRENCIES).all():
        return "currency"
    if filled.str.match(rf"(?i){any_of('labels.lots')}(?: \w{{1,2}}|\d\d?)$").all():
        return "lot"
    if when := _kind_of_time(filled):
        return when
    if (statuses := words.statuses(filled, {}).notna()).any():
        return "status" if statuses.mean() > 0.5 else "some statuses"
    return "some amounts" if amounts.any() else "text"


def _kind_of_time(filled: pd.Series) -> str | None:
    if not filled.str.contains(r"\d\W+\w").any():
        return None
    day = moments.parse(filled)[list(moments.ORDERS)].notna().any(axis=1)
    clock = filled.str.contains(_CLOCK)
    shares = {"moment": (day & clock).mean(), "day": day.mean(), "clock": clock.mean()}
    return next((kind for kind, share in shares.items() if share >= 0.5), None)


def _only_price(grid: pd.DataFrame, places: list[int]) -> int:
    if len(places) == 1:
        return places[0]
    shown = [f"“{grid[place].dropna().iloc[0][:60]}”" for place in places or grid.columns[-1:]]
    if places:
        raise InputError(
            f"More than one column could be the price: those with {wording.listing(shown)}.",
            "Paste only the totals and the names, or include headers such as Bidder and Price.",
        )
    cause = "".join(f": {cell} cannot be read as an amount" for cell in shown)
    raise InputError(
        f"No prices were found{cause}.", "Give each bid as a price, or a name and a price."
    )
