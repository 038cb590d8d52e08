"""Which column holds which field: as the user says, else as its name and its values suggest."""

from collections.abc import Mapping, Sequence

import pandas as pd

from bidscreen.bids.schema import FIELDS, RULED_OUT, of_kind
from bidscreen.errors import InputError
from bidscreen.intake import vocabulary
from bidscreen.intake.options import LABELS
from bidscreen.intake.sample import Columns, Sample, is_ranking
from bidscreen.intake.table import RawTable, files_of
from bidscreen.intake.values import cells, moments, numbers, vat, words
from bidscreen.text import languages, wording

TIME_OF = {"submitted_at": "submitted_time", "deadline": "deadline_time"}
AMOUNTS = (*of_kind("number"), "quantity", "unit_price", "stated_total")
# Fields that need fitting values too, since their names are also used for other things.
_ONLY_IF_FITTING = {"price", "bidder", "bidder_id", "title", "collusive", "floor_price", "round"}
_ONLY_IF_FITTING |= {"award_rule", "alternate", *of_kind("degrees"), *vat.BASES.values()}


def stated(table: RawTable, columns: Mapping[str, str]) -> Columns:
    """The user's choices that apply to this table. One made for its files alone comes last."""
    given, own = {}, ("", table.name, *(one.name for one in table.parts))
    for scoped, name in sorted(columns.items(), key=lambda pair: ":" in pair[0]):
        file, _, field = scoped.rpartition(":")
        if file in own and (column := column_named(table, name) if name else "") is not None:
            given[field] = column
    return given


def column_named(table: RawTable, name: str) -> str | None:
    """Also several, as in “district+year”, which `cells.joined` makes one."""
    for spelling in (str, str.casefold, lambda text: languages.plain(text) or text):
        found = [column for column in table.header if spelling(column) == spelling(name)]
        if len(found) == 1:
            return found[0]
    pieces = name.split("+") if "+" in name else name.split(",")
    several = [column_named(table, piece.strip()) or "" for piece in pieces] if pieces[1:] else [""]
    return cells.JOINER.join(several) if all(several) else None


def check_stated(tables: Sequence[RawTable], columns: Mapping[str, str], *more: str) -> None:
    wanted = [(scoped.rpartition(":")[0], name) for scoped, name in columns.items()]
    for file, name in [*wanted, *(("", name) for name in more)]:
        within = [t for t in tables if file in ("", t.name, *(one.name for one in t.parts))]
        if not within:
            names = wording.quoted(one.name for one in files_of(tables))
            raise InputError(f"“{file}” is not among the files: {names}.")
        if name and not any(column_named(table, name) for table in within):
            has = " ".join(f"{table.name} has {in_full(table.header)}." for table in within[:3])
            raise InputError(f"There is no column “{name}”. {has}")


def in_full(names: Sequence[str]) -> str:
    """What an answer has to name must not be cut short."""
    return wording.quoted(names, 40, longest=None)


def suggest(table: RawTable, given: Mapping[str, str]) -> Columns:
    return completed(Sample(table, dict(given))).found


def completed(sample: Sample) -> Sample:
    """Add to what is `found`. A column that has a field's own name always stands for that field."""
    found, given, header = sample.found, set(sample.found), sample.table.header
    named = {column: vocabulary.fields_named(column) for column in header}
    clocks = [column for column in header if _holds_clocks(sample.text(column), named[column])]
    for column, fields in named.items():
        for field in (field for field, rank in fields.items() if rank == 0):
            repeated = field == "price" and any(c.startswith(f"{column} (column ") for c in header)
            if not (field in TIME_OF and column in clocks) and not repeated and field != "round":
                found.setdefault(field, column)
    # Status before region: "State" is a status only if its words are.
    for field in sorted(LABELS, key=lambda field: field == "region"):
        free = [c for c in header if field in named[c] and c not in [*found.values(), *clocks]]
        if field not in found and (best := _best(field, free, sample)):
            found[field] = best
    _settle_bidder_id(sample, "bidder_id" in given)
    if "published_at" in named.get(found.get("date", ""), {}):
        found.setdefault("published_at", found["date"])
    # Found by their words under any name, or withdrawn bids would count.
    for field in (field for field in ("status", "cancelled") if field not in found):
        found[field] = next((c for c in sample.free if _rules_out(field, c, sample)), "")
    _pair_clocks(sample, [column for column in clocks if column in sample.free])
    if "date" in found and "date" not in given and "submitted_at" not in found:
        days = found["date"]
        if sample.varies(sample.text(days)) and moments.parse(sample.rows[days])["timed"].any():
            found["submitted_at"] = found.pop("date")
    return sample


def _settle_bidder_id(sample: Sample, is_given: bool) -> None:
    """Without a name, the id is the bidder. A place in one tender's list is neither."""
    if not (column := sample.found.get("bidder_id")):
        return
    if is_given:
        sample.found.setdefault("bidder", column)
    elif _counts_bids(column, sample) or sample.found.setdefault("bidder", column) == column:
        del sample.found["bidder_id"]


def _best(field: str, free: list[str], sample: Sample) -> str | None:
    rank = {column: vocabulary.fields_named(column)[field] for column in free}
    ranked = sorted(free, key=rank.__getitem__)
    fitting = [column for column in ranked if _fits(field, column, sample)]
    if field == "price" and len(fitting) > 1:
        # "Price (net)" and "Price (gross)": only the user knows which one counts.
        first, second = fitting[:2]
        if rank[first] == rank[second] or second.startswith(f"{first} (column "):
            return None
    if fitting or field in _ONLY_IF_FITTING:
        return next(iter(fitting), None)
    # A column that fits by name alone is taken, so that the user hears why it is of no use.
    return next((column for column in ranked if len(vocabulary.fields_named(column)) == 1), None)


def _fits(field: str, column: str, sample: Sample) -> bool:
    text = sample.text(column)
    others = {f for c in sample.table.header if c != column for f in vocabulary.fields_named(c)}
    if text.isna().all():
        return False
    if field == "price":
        # Beside the amounts, a column “Bid” of 1, 2, 3 numbers them.
        numbering = is_ranking(text) and "price" in others
        numeric = sample.is_numeric(column, percent=True)
        return numeric and not numbering and sample.varies(text) is not False
    if field == "bidder":
        return not _counts_bids(column, sample)
    if field == "bidder_id":
        return _tells_firms_apart(text, sample)
    if field in ("title", "collusive"):
        return not sample.varies(text)
    if field == "floor_price":
        return sample.is_numeric(column) and not _is_lowest_bid(column, sample)
    if field == "award_rule":
        return words.award_rules(text, {}).notna().any()
    if field == "round":
        return words.rounds(text).count() == text.count()
    if field in vat.BASES.values():
        amounts = sample.is_numeric(column) and text.nunique() > 2
        return vat.stated_by(text).count() * 2 > text.count() and not amounts
    if field in of_kind("degrees"):
        # Alone, “Longitud” is a road's length.
        paired = {field, *others} >= set(of_kind("degrees"))
        return paired and numbers.degrees(sample.rows[column]).notna().any()
    if field in AMOUNTS:
        return sample.is_numeric(column)
    if field == "status":
        return words.statuses(text, {}).count() * 2 > text.count()
    if field in FIELDS and FIELDS[field].kind in ("moment", "day"):
        read = moments.parse(sample.rows[column], years=field == "date")[list(moments.ORDERS)]
        return read.notna().any(axis=1).sum() * 2 > text.count()
    return True


def _tells_firms_apart(ids: pd.Series, sample: Sample) -> bool:
    """A bare “Tax id” may be the buyer's or the winner's, and would make rivals one firm."""
    if not (names := sample.found.get("bidder")):
        return sample.varies(ids) is not False
    tenders = sample.by_tender(ids)["nunique"]
    firms = sample.by_tender(sample.text(names).where(ids.notna()))["nunique"]
    return not ((tenders == 1) & (firms > 1)).sum() * 2 > len(tenders)


def _is_lowest_bid(column: str, sample: Sample) -> bool:
    """“Min price” may sum up the bids, and is then no floor."""
    price, tender = map(sample.found.get, ("price", "tender_id"))
    if (called_a_floor := "floor" in languages.plain(column)) or not (price and tender):
        return not called_a_floor
    gap = (sample.amounts(price) - sample.amounts(column)).abs().groupby(sample.text(tender)).min()
    return (gap.dropna() == 0).all()


def _rules_out(field: str, column: str, sample: Sample) -> bool:
    """Whether its words rule out some bids (for "status") or whole tenders (for "cancelled")."""
    if (text := sample.text(column)).nunique() > 30:
        return False
    status = words.statuses(text, {})
    if field == "status":
        return 0 < status.isin(RULED_OUT).sum() < len(status)
    return (status == words.CANCELLED).any() and not sample.varies(text)


def _counts_bids(column: str, sample: Sample) -> bool:
    """A tender's number of bidders, or 1, 2, 3 in each, would make firms out of nothing."""
    if not cells.matches((text := sample.text(column)).dropna(), r"^\d{1,3}$").all():
        return False
    tenders = cells.as_float(text).groupby(sample.by()).agg(["count", "max"]).query("count > 1")
    return len(tenders) >= 3 and (tenders["max"] == tenders["count"]).mean() > 0.9


def _holds_clocks(text: pd.Series, fields: Mapping[str, int]) -> bool:
    clock = r"(?i)^\d\d?(?:[:h]\d\d| ?[ap]m)[^/]{0,18}$"
    if fields.keys() & TIME_OF.keys():
        # Under any other name, 09.30 and 0930 are numbers.
        clock += r"|^(?:[01]\d|2[0-3])(?:\.?[0-5]\d){1,2}$"
    return cells.matches(text, clock).sum() * 2 > text.count()


def _pair_clocks(sample: Sample, clocks: list[str]) -> None:
    """A time of day belongs to the date that its name says, or else to the one before it."""
    found, header = sample.found, sample.table.header
    for column in clocks:
        before, named = header[max(header.index(column) - 1, 0)], vocabulary.fields_named(column)
        owners = [field for field in TIME_OF if field in named]
        if not named:
            owners = [field for field in TIME_OF if found.get(field) == before]
        plain_date = found.get("date") and "submitted_at" not in found
        if plain_date and "deadline" not in owners and sample.varies(sample.text(column)):
            found["submitted_at"], owners = found.pop("date"), ["submitted_at"]
        for field in owners:
            if found.get(field):
                found.setdefault(TIME_OF[field], column)
