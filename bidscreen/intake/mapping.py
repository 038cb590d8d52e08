"""Which column holds which field: as the user says, else as its name and its values suggest."""

from collections.abc import Mapping, Sequence

import pandas as pd

from bidscreen.bids.schema import FIELDS, RULED_OUT, of_kind
from bidscreen.errors import InputError
from bidscreen.intake import vocabulary
from bidscreen.intake.options import LABELS, ReadOptions
from bidscreen.intake.table import RawTable
from bidscreen.intake.values import cells, moments, numbers, vat, words
from bidscreen.text import languages, wording

SAMPLE_ROWS = 3000
TIME_OF = {"submitted_at": "submitted_time", "deadline": "deadline_time"}
AMOUNTS = (*of_kind("number"), "quantity", "unit_price")
# Fields that need fitting values too, since their names are also used for other things.
_ONLY_IF_FITTING = (
    "title",
    "collusive",
    "floor_price",
    "bidder_id",
    "award_rule",
    "alternate",
    *of_kind("degrees"),
    *vat.BASES.values(),
)
_PLACE = r"^[#T=]?(?P<place>\d{1,3})(?:[.)=]|st|nd|rd|th)?$"

Columns = dict[str, str]


def columns_of(table: RawTable, options: ReadOptions) -> Columns:
    given = stated(table, options.columns)
    if options.tender:
        given.setdefault("tender_id", "")
    if options.shape == "wide" or options.bidder_columns:
        given = dict.fromkeys(["price", "bidder", "unit_price"], "") | given
        given |= {f"bidder {n}": column for n, column in enumerate(options.bidder_columns)}
    found = suggest(table, given)
    if "price" not in given and (options.discounts or not found.keys() & {"price", "unit_price"}):
        offs = filter(vocabulary.names_a_discount, table.header)
        if column := next((n for n in offs if _in_percent(table.cells[n].head(SAMPLE_ROWS))), None):
            found["price"] = column
    return {field: found[field] for field in LABELS if found.get(field)}


def _in_percent(column: pd.Series) -> bool:
    least = numbers.parse(column)[["point", "comma"]].min(axis="columns")
    return is_numeric(column, percent=True) and least.median() <= 100


def stated(table: RawTable, columns: Mapping[str, str]) -> Columns:
    """The user's choices that apply to this table. One made for this file alone comes last."""
    given = {}
    for scoped, name in sorted(columns.items(), key=lambda pair: ":" in pair[0]):
        file, _, field = scoped.rpartition(":")
        if (
            file in ("", table.name)
            and (column := column_named(table, name) if name else "") is not None
        ):
            given[field] = column
    return given


def column_named(table: RawTable, name: str) -> str | None:
    for spelling in (str, str.casefold, lambda text: languages.plain(text) or text):
        found = [column for column in table.header if spelling(column) == spelling(name)]
        if len(found) == 1:
            return found[0]
    return None


def check_stated(tables: Sequence[RawTable], options: ReadOptions) -> None:
    wanted = [(scoped.rpartition(":")[0], name) for scoped, name in options.columns.items()]
    for file, name in [*wanted, *(("", name) for name in options.bidder_columns)]:
        within = [table for table in tables if file in ("", table.name)]
        if not within:
            names = wording.quoted(table.name for table in tables)
            raise InputError(f"“{file}” is not among the files: {names}.")
        if name and not any(column_named(table, name) for table in within):
            has = " ".join(f"{table.name} has {wording.quoted(table.header)}." for table in within)
            raise InputError(f"There is no column “{name}”. {has}")


def suggest(table: RawTable, given: Mapping[str, str]) -> Columns:
    """Complete `given`. A column that has a field's own name always stands for that field."""
    sample = table.cells.head(SAMPLE_ROWS)
    named = {column: vocabulary.fields_named(column) for column in table.header}
    found = dict(given)
    clocks = [column for column in table.header if _holds_clocks(sample[column], named[column])]
    for column, fields in named.items():
        for field in (field for field, rank in fields.items() if rank == 0):
            if not (field in TIME_OF and column in clocks) and not _is_repeated_price(
                column, field, named
            ):
                found.setdefault(field, column)
    # Status before region: "State" is a status only if its words are.
    for field in sorted(LABELS, key=lambda field: field == "region"):
        free = [c for c in named if field in named[c] and c not in [*found.values(), *clocks]]
        if field not in found and (best := _best(field, free, named, sample, found)):
            found[field] = best
    _settle_bidder_id(found, given, sample)
    if "published_at" in named.get(found.get("date", ""), {}):
        found.setdefault("published_at", found["date"])
    # Found by their words under any name, or withdrawn bids would count.
    for field in (field for field in ("status", "cancelled") if field not in found):
        unused = (column for column in named if column not in found.values())
        found[field] = next((c for c in unused if _rules_out(field, sample[c], sample, found)), "")
    _pair_clocks(found, [c for c in clocks if c not in found.values()], named, sample)
    if "date" in found and "date" not in given and "submitted_at" not in found:
        days = sample[found["date"]]
        if varies(days, sample, found) and moments.parse(days)["timed"].any():
            found["submitted_at"] = found.pop("date")
    return found


def _settle_bidder_id(found: Columns, given: Mapping[str, str], sample: pd.DataFrame) -> None:
    """Without a name, the id is the bidder. A place in one tender's list is neither."""
    if not (column := found.get("bidder_id")):
        return
    if "bidder_id" in given:
        found.setdefault("bidder", column)
    elif (
        _counts_bids(cells.value_text(sample[column]), sample, found)
        or found.setdefault("bidder", column) == column
    ):
        del found["bidder_id"]


def _is_repeated_price(column: str, field: str, named: Mapping[str, Mapping[str, int]]) -> bool:
    return field == "price" and any(other.startswith(f"{column} (column ") for other in named)


def _best(
    field: str,
    free: list[str],
    named: Mapping[str, Mapping[str, int]],
    sample: pd.DataFrame,
    found: Columns,
) -> str | None:
    ranked = sorted(free, key=lambda column: named[column][field])
    fitting = [column for column in ranked if _fits(field, sample[column], sample, found)]
    if field == "price" and len(fitting) > 1:
        # "Price (net)" and "Price (gross)": only the user knows which one counts.
        first, second = (named[column][field] for column in fitting[:2])
        if first == second or fitting[1].startswith(f"{fitting[0]} (column "):
            return None
    if fitting or field in ("price", "bidder", *_ONLY_IF_FITTING):
        return next(iter(fitting), None)
    # A column that fits by name alone is taken, so that a note says why its values are not used.
    return next((column for column in ranked if len(named[column]) == 1), None)


def _fits(field: str, column: pd.Series, sample: pd.DataFrame, found: Columns) -> bool:
    text = cells.value_text(column)
    if text.isna().all():
        return False
    if field == "price":
        # Beside the amounts, a column “Bid” of 1, 2, 3 numbers them.
        numbering = is_ranking(column) and _has_other_amounts(sample, column.name)
        numeric = is_numeric(column, percent=True)
        return numeric and not numbering and varies(text, sample, found) is not False
    if field == "bidder":
        return not _counts_bids(text, sample, found)
    if field == "bidder_id":
        return _tells_firms_apart(text, sample, found)
    if field in ("title", "collusive"):
        return not varies(text, sample, found)
    if field == "floor_price":
        return is_numeric(column) and not _is_lowest_bid(column, sample, found)
    if field == "award_rule":
        return words.award_rules(text, {}).notna().any()
    if field in vat.BASES.values():
        return vat.stated_by(text).count() * 2 > text.count() and not (
            is_numeric(column) and text.nunique() > 2
        )
    if field in of_kind("degrees"):
        # Alone, “Longitud” is a road's length.
        named = {name for header in sample for name in vocabulary.fields_named(header)}
        return named >= set(of_kind("degrees")) and numbers.degrees(column).notna().any()
    if field in AMOUNTS:
        return is_numeric(column)
    if field == "status":
        return words.statuses(text, {}).count() * 2 > text.count()
    if field in FIELDS and FIELDS[field].kind in ("moment", "day"):
        read = moments.parse(column, years=field == "date")[list(moments.ORDERS)]
        return read.notna().any(axis=1).sum() * 2 > text.count()
    return True


def _tells_firms_apart(ids: pd.Series, sample: pd.DataFrame, found: Columns) -> bool:
    """A bare “Tax id” may be the buyer's or the winner's, and would make rivals one firm."""
    if not found.get("bidder"):
        return varies(ids, sample, found) is not False
    tenders = _by_tender(ids, sample, found)["nunique"]
    firms = _by_tender(cells.value_text(sample[found["bidder"]]).where(ids.notna()), sample, found)
    return not ((tenders == 1) & (firms["nunique"] > 1)).sum() * 2 > len(tenders)


def _is_lowest_bid(column: pd.Series, sample: pd.DataFrame, found: Columns) -> bool:
    """“Min price” may sum up the bids, and is then no floor."""
    called_a_floor = "floor" in languages.plain(str(column.name))
    if called_a_floor or not (found.get("price") and found.get("tender_id")):
        return not called_a_floor
    price, least = (
        numbers.amounts(numbers.parse(one), "point") for one in (sample[found["price"]], column)
    )
    gap = (price - least).abs().groupby(cells.as_text(sample[found["tender_id"]])).min()
    return (gap.dropna() == 0).all()


def _rules_out(field: str, column: pd.Series, sample: pd.DataFrame, found: Columns) -> bool:
    """Whether its words rule out some bids (for "status") or whole tenders (for "cancelled")."""
    text = cells.as_text(column)
    if text.nunique() > 30:
        return False
    status = words.statuses(text, {})
    if field == "status":
        return 0 < status.isin(RULED_OUT).sum() < len(status)
    return (status == words.CANCELLED).any() and not varies(text, sample, found)


def is_numeric(column: pd.Series, percent: bool = False) -> bool:
    readings = numbers.parse(column)
    return numbers.amounts(readings, "point", percent).count() * 2 > readings["written"].sum()


def is_ranking(column: pd.Series) -> bool:
    """Places such as 1, 2, 3 or 1st, 1st, 3rd: from one, and none beyond their count."""
    text = cells.value_text(column).dropna()
    places = cells.as_float(cells.parts(text, _PLACE)["place"])
    return places.notna().all() and places.min() == 1 and places.max() <= min(len(places), 100)


def _has_other_amounts(sample: pd.DataFrame, column: object) -> bool:
    others = (name for name in sample if name != column)
    return any("price" in vocabulary.fields_named(name) for name in others)


def tender_numbers(sample: pd.DataFrame, found: Columns) -> pd.Series:
    """Without a column for the tender, all rows are of one."""
    key = [cells.as_text(sample[found[name]]) for name in ("tender_id", "lot") if found.get(name)]
    if not key:
        return pd.Series(0, sample.index)
    return sample.groupby([part.fillna("") for part in key]).ngroup()


def _by_tender(values: pd.Series, sample: pd.DataFrame, found: Columns) -> pd.DataFrame:
    """For tenders of several rows: `count`, `nunique` and `max` of the values."""
    tenders = values.groupby(tender_numbers(sample, found)).agg(["count", "nunique", "max"])
    return tenders[tenders["count"] > 1]


def varies(column: pd.Series, sample: pd.DataFrame, found: Columns) -> bool | None:
    """Whether it describes bids rather than tenders. None if there are too few to tell."""
    tenders = _by_tender(cells.value_text(column), sample, found)
    if (tenders["nunique"] > 1).any():
        return True
    return False if len(tenders) >= 3 else None


def _counts_bids(text: pd.Series, sample: pd.DataFrame, found: Columns) -> bool:
    """A tender's number of bidders, or 1, 2, 3 in each, would make firms out of nothing."""
    if not cells.matches(text.dropna(), r"^\d{1,3}$").all():
        return False
    tenders = _by_tender(cells.as_float(text), sample, found)
    return len(tenders) >= 3 and (tenders["max"] == tenders["count"]).mean() > 0.9


def _holds_clocks(column: pd.Series, fields: Mapping[str, int]) -> bool:
    text = cells.value_text(column.head(200)).dropna()
    clock = r"(?i)^\d\d?(?:[:h]\d\d| ?[ap]m)[^/]{0,18}$"
    if fields.keys() & TIME_OF.keys():
        # Under any other name, 09.30 and 0930 are numbers.
        clock += r"|^(?:[01]\d|2[0-3])(?:\.?[0-5]\d){1,2}$"
    return cells.matches(text, clock).sum() * 2 > len(text)


def _pair_clocks(
    found: Columns, clocks: list[str], named: Mapping[str, Mapping[str, int]], sample: pd.DataFrame
) -> None:
    """A time of day belongs to the date that its name says, or else to the one before it."""
    header = list(named)
    for column in clocks:
        before = header[max(header.index(column) - 1, 0)]
        owners = [field for field in TIME_OF if field in named[column]]
        if not named[column]:
            owners = [field for field in TIME_OF if found.get(field) == before]
        plain_date = found.get("date") and "submitted_at" not in found
        if plain_date and "deadline" not in owners and varies(sample[column], sample, found):
            found["submitted_at"], owners = found.pop("date"), ["submitted_at"]
        for field in owners:
            if found.get(field):
                found.setdefault(TIME_OF[field], column)
