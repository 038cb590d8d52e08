"""Typed or pasted text as a table of bids, still as text: a price, a firm, a time, a status."""

import re
from collections.abc import Iterable

import pandas as pd

from bidscreen import wording
from bidscreen.errors import InputError
from bidscreen.intake import cells, numbers, vocabulary, words

COLUMNS = ["price", "bidder", "submitted_at", "status", "currency"]
MOST_BIDS = 2_000
_LONGEST_LINE = 2_000

_CURRENCY = "|".join(map(re.escape, sorted(numbers.CURRENCIES, key=len, reverse=True)))
_DAY = r"\d{1,4}[-/.]\d\d?[-/.](?:\d{4}|\d\d?)"
_CLOCK = r"\d\d?:\d\d"
_TIME_AT_END = re.compile(rf"[\s,]+({_DAY},?[ T]{_CLOCK}.*)$")
_PRICE_AT_END = re.compile(
    rf"(?i)(?P<firm>.*?[^\W\d_].*?)[\s,:=]+"
    rf"(?P<price>(?:(?:{_CURRENCY})\.? ?)?-?\d[\d.,'’\s]*[-–—]*(?: ?(?:{_CURRENCY})\.?)?)"
)
_ONE_PER_LINE = "Put each bid on a line of its own."


def of_text(text: str) -> tuple[pd.DataFrame, list[str]]:
    """The bids under `COLUMNS`, and remarks on what was left aside."""
    lines = [line for line in text.splitlines() if line.strip(" \t;|")]
    if len(lines) == 1 and len(listed := _listed(lines[0])) > 1:
        return of_lines(listed)[0], [f"The line was read as {len(listed)} separate bids."]
    grid = _grid(lines)
    amounts = _are_amounts(grid)
    if len(grid) <= 3 and (amounts.sum(axis=1) > 0).sum() == 1 and amounts.sum(axis=None) >= 3:
        grid = grid.T.reset_index(drop=True)
    if len(grid) > 1 and not grid.iloc[0].str.contains(r"\d").any() and _is_header(grid.iloc[0]):
        return _named(grid.iloc[1:], grid.iloc[0])
    return _named(grid)


def of_lines(lines: Iterable[str]) -> tuple[pd.DataFrame, list[str]]:
    """Each line is a bid."""
    return _named(_grid(list(lines)))


def _listed(line: str) -> list[str]:
    """A single line may hold all the bids."""
    for separator in (r"[\t;|]", r",\s+", r"\s+", ","):
        parts = [part.strip() for part in re.split(separator, line.strip()) if part.strip()]
        if len(parts) > 1 and _are_amounts(pd.DataFrame(parts, dtype="str")).all(axis=None):
            # Pieces such as 1 and 000 come from amounts with a mark between their thousands.
            sizes = {len(re.split(r"\D", part)[0]) for part in parts}
            cut = any(re.match(r"0\d", part) for part in parts) or {1, 3} <= sizes
            if cut and separator in (r"\s+", ","):
                raise InputError(f"It is not clear where one price ends. {_ONE_PER_LINE}")
            return parts
    return [line]


def _grid(lines: list[str]) -> pd.DataFrame:
    if not lines:
        raise InputError("There are no bids to check. Give one price per bid.")
    if len(lines) > MOST_BIDS or max(map(len, lines)) > _LONGEST_LINE:
        raise InputError("That is too much text for one tender. Upload it as a file instead.")
    mark = next((mark for mark in "\t;|" if any(mark in line for line in lines)), None)
    if mark and all(mark in line or not re.search(r"\d", line) for line in lines):
        rows = [line.split(mark) for line in lines]
    else:
        bare = _are_amounts(pd.DataFrame(lines, dtype="str"))[0]
        rows = [_typed(line.strip(), alone) for line, alone in zip(lines, bare, strict=True)]
    grid = pd.DataFrame(rows, dtype="str").apply(cells.as_text)
    return grid.dropna(axis="columns", how="all")


def _typed(line: str, is_amount: bool) -> list[str | None]:
    """The firm, price and time of a line without columns."""
    sent = _TIME_AT_END.search(line)
    rest = re.sub(r"[\t;|]+", " = ", line[: sent.start()] if sent else line).strip(" =")
    time = sent[1] if sent else None
    if sent:
        is_amount = bool(_are_amounts(pd.DataFrame([rest], dtype="str")).all(axis=None))
    if is_amount:
        return [None, rest, time]
    if stated := re.fullmatch(r"(.+?)\s*(?:=|:\s|,\s|\s\s)\s*([^\s=:,][^=:]*)", rest):
        if _are_amounts(pd.DataFrame([stated[2]], dtype="str")).all(axis=None):
            return [stated[1], stated[2], time]
    if not (found := _PRICE_AT_END.fullmatch(rest)):
        return [None, rest, time]
    if re.match(r"\d+\s+\d", found["price"]):
        raise InputError(
            f"In “{line}” it is not clear where the name ends and the price begins. "
            "Put a semicolon between them."
        )
    return [found["firm"], found["price"], time]


def _are_amounts(grid: pd.DataFrame) -> pd.DataFrame:
    stacked = pd.Series(grid.to_numpy().ravel(), dtype="str")
    readable = numbers.parse(stacked)[["point", "comma"]].notna().any(axis="columns")
    return pd.DataFrame(readable.to_numpy().reshape(grid.shape), grid.index, grid.columns)


def _is_header(row: pd.Series) -> bool:
    """Not a firm that declined to bid."""
    return any(vocabulary.fields_named(cell) for cell in row.dropna()) or row.count() > 1


def _named(grid: pd.DataFrame, header: pd.Series | None = None) -> tuple[pd.DataFrame, list[str]]:
    grid = grid.dropna(axis="columns", how="all")
    titles = {} if header is None else header.dropna().to_dict()
    amounts = _are_amounts(grid)
    found: dict[str, list[int]] = {name: [] for name in COLUMNS}
    aside = []
    for place, column in grid.items():
        kind = _kind(column.dropna(), amounts[place], titles.get(place), grid.shape[1])
        (found[kind] if kind else aside).append(place)
    if len(found["price"]) != 1:
        raise InputError(_no_single_price(grid[found["price"]]))
    table = pd.DataFrame({name: grid[places[0]] for name, places in found.items() if places})
    if len(found["submitted_at"]) == 2:
        day, clock = (grid[place] for place in found["submitted_at"])
        table["submitted_at"] = day + " " + clock
        found["submitted_at"].pop()
    aside += [place for places in found.values() for place in places[1:]]
    names = (f"“{titles.get(place) or grid[place].dropna().iloc[0]}”" for place in sorted(aside))
    remarks = [f"Not used: the column with {wording.listing(names)}."] if aside else []
    return table.reindex(columns=COLUMNS).astype("str").reset_index(drop=True), remarks


def _kind(filled: pd.Series, is_amount: pd.Series, title: str | None, columns: int) -> str | None:
    """Which of `COLUMNS` a column is, by its title where that is a known one."""
    fields = vocabulary.fields_named(title) if title else {}
    numeric = is_amount.sum() * 2 >= len(filled)
    if "price" in fields and numeric:
        return "price"
    if fields:
        fields = {"submitted_at": 0} if "submitted_time" in fields else fields
        return next((name for name in COLUMNS[1:] if name in fields), None)
    if filled.str.contains(rf"^{_DAY}\b|{_CLOCK}").all():
        return "submitted_at"
    if numeric:
        counts_rows = set(filled.str.rstrip(".")) == {str(n + 1) for n in range(len(filled))}
        return None if counts_rows and columns > 1 else "price"
    if filled.str.upper().isin(numbers.CURRENCIES).all():
        return "currency"
    if words.statuses(filled, {}).notna().any():
        return "status"
    return "price" if columns == 1 else "bidder"


def _no_single_price(candidates: pd.DataFrame) -> str:
    if candidates.columns.empty:
        return "No prices were found. Give each bid as a price, or as a name and a price."
    first = wording.listing(f"“{column.dropna().iloc[0]}”" for _, column in candidates.items())
    return (
        f"More than one column could be the price: those with {first}. Paste only the totals "
        "and the names, or include headers such as Bidder and Price."
    )
