"""From cells as written to typed values. What cannot be read is left blank, and listed."""

import pandas as pd

from bidscreen import parallel
from bidscreen.bids import schema
from bidscreen.errors import InputError
from bidscreen.intake import mapping
from bidscreen.intake.options import MEANINGS, OpenQuestions
from bidscreen.intake.remarks import Remarks
from bidscreen.intake.shapes.layout import Layout
from bidscreen.intake.table import ROWS_PER_FILE
from bidscreen.intake.values import cells, discounts, numbers, statuses, times, vat, words
from bidscreen.intake.values.cells import Readings, Values
from bidscreen.text import wording

UNREAD_PRICE = "unread_price"
NOT_A_NUMBER = "not a number"
_NAMES = ("bidder", "buyer", "bidder_id")
_READ_APART = (*schema.TENDER_KEY, "members", "status", "award_rule")


def as_typed(rows: pd.DataFrame, layout: Layout, remarks: Remarks) -> pd.DataFrame:
    """`rows` as typed fields. UNREAD_PRICE keeps the text of a price that is no number."""
    present = (name for name in mapping.AMOUNTS if name in rows)
    amounts = parallel.each_by_key(lambda name: numbers.parse(rows[name]), present)
    moments, file = times.parsed(rows), rows["row"] // ROWS_PER_FILE
    if _disagree(file, amounts, "point", "comma") or _disagree(file, moments, "dmy", "mdy"):
        typed = pd.concat([as_typed(own, layout, remarks) for _, own in rows.groupby(file)])
        if (typed.filter(schema.MOMENTS).dtypes == "object").any():
            raise OpenQuestions(times.which_zone("Only some files give their times' UTC offset."))
        return typed
    found = _texts(rows, remarks)
    found |= _amounts(rows, amounts, found, layout, remarks)
    found |= _coordinates(rows, remarks)
    found |= times.of_table(rows, moments, layout, remarks)
    found |= vat.bases_of(rows, layout.columns, remarks)
    found |= _award_rules(rows, remarks)
    found |= statuses.of_column(rows, remarks)
    found |= _flags(rows, found, remarks)
    for status in (name for name in schema.STATUSES if name in found):
        before = found.get("status", pd.Series(index=rows.index, dtype="str"))
        found["status"] = before.mask(found.pop(status).fillna(False), status)
    found |= statuses.by_footnotes(rows, found, remarks)
    return pd.DataFrame(found, copy=False)


def _disagree(file: pd.Series, parsed: Readings, one: str, other: str) -> bool:
    """Whether some files write their values one way, and some the other."""
    if not parsed or file.iloc[0] == file.iloc[-1]:
        return False
    leaning = sum(each[one].notna().astype(int) - each[other].notna() for each in parsed.values())
    by_file = pd.Series(leaning).groupby(file).sum()
    return bool(by_file.min() < 0 < by_file.max())


def _texts(rows: pd.DataFrame, remarks: Remarks) -> Values:
    found = {name: rows[name] for name in ("row", "tender_id", "bid_id") if name in rows}
    found["lot"] = rows["lot"].fillna("") if "lot" in rows else pd.Series("", rows.index, "str")
    if "tender_id" in found:
        _note_lookalike_ids(found["tender_id"], remarks)
    readers = {
        name: cells.value_text
        for name in (*schema.of_kind("text"), "item", "alternate", "call_off", "round")
        if name not in _READ_APART
    }
    firms = [name.lower() for name, kind in remarks.options.bidders.items() if kind == "firm"]
    readers |= {"region": lambda column: cells.on_distinct(column, _regions)} | dict.fromkeys(
        _NAMES, words.names
    )
    readers["bidder"] = lambda column: words.names(column, firms)
    present = (name for name in readers if name in rows)
    found |= parallel.each_by_key(lambda name: readers[name](rows[name]), present)
    if "currency" in found:
        found["currency"] = cells.on_distinct(found["currency"], _currency_codes)
    for name in (name for name in _NAMES if name in rows and found[name].hasnans):
        nobody = found[name].isna() & cells.filled(rows[name])
        remarks.blank(rows, name, nobody, "a placeholder, not a name")
    if "members" in rows:
        found["members"] = cells.on_distinct(cells.value_text(rows["members"]), _members)
        joint = found["members"].str.replace(schema.MEMBER_SEPARATOR, " + ")
        found["bidder"] = found.get("bidder", joint).fillna(joint)
    return found


def _regions(text: pd.Series) -> pd.Series:
    """NA is the province of Naples, and Navarre."""
    return cells.value_text(text).mask(cells.as_text(text) == "NA", "NA")


def _note_lookalike_ids(ids: pd.Series, remarks: Remarks) -> None:
    if ids.equals(ids.str.upper()):
        return
    distinct = ids.drop_duplicates()
    folded = distinct.str.lower()
    if len(again := folded[folded.duplicated()]):
        remarks.notes.append(
            "Tender ids that differ only in letter case are separate tenders, such as "
            f"{wording.quoted(distinct[folded == again.iloc[0]].tolist())}."
        )


def _award_rules(rows: pd.DataFrame, remarks: Remarks) -> Values:
    """An unknown rule left blank would pass for the lowest price."""
    if remarks.options.award_rule:
        return {"award_rule": pd.Series(remarks.options.award_rule, rows.index, "str")}
    if "award_rule" not in rows:
        return {}
    text = cells.value_text(rows["award_rule"])
    rule = words.award_rules(text, remarks.options.rules)
    if (unknown := text.notna() & rule.isna()).any():
        unread = tuple(text[unknown].value_counts().index[:40])
        question = (
            f"{remarks.table.name} has an unknown award rule: {mapping.in_full(unread)}, first "
            f"in {remarks.table.place(rows['row'][unknown].iloc[0])}. "
            f"Does it mean {wording.listing(schema.AWARD_RULES, 'or')}?"
        )
        flag = "--rule WORD=RULE for each word, or with --award-rule RULE for the whole file"
        remarks.ask("rules", question, flag, *unread)
    # An open auction goes to the “lowest price” too. Left blank, it can still be recognised.
    return {"award_rule": rule.mask((rule == "lowest") & (text.str.lower() != "lowest"))}


def _currency_codes(text: pd.Series) -> pd.Series:
    upper = text.str.normalize("NFKC").str.upper()
    return upper.str.rstrip(".").map(numbers.CURRENCIES).astype("str").fillna(upper)


def _members(text: pd.Series) -> pd.Series:
    text = cells.replaced(text, r" ?\|[ |]*", schema.MEMBER_SEPARATOR).str.strip("|")
    return text.mask(text == "")


def _amounts(
    rows: pd.DataFrame, parsed: Readings, texts: Values, layout: Layout, remarks: Remarks
) -> Values:
    mark = numbers.decimal_mark(parsed.values(), remarks.options.decimal)
    if layout.table.standard and not remarks.options.decimal:
        mark = mark or "point"
    if mark is None:
        _ask_about_mark(rows, parsed, remarks)
    found: Values = {}
    percent = _percentages(parsed["price"], remarks) if "price" in parsed else pd.Series([False])
    for name, readings in parsed.items():
        amounts = numbers.amounts(readings, mark or "point", name == "price" and percent.any())
        unread = readings["written"] & amounts.isna()
        if name == "price":
            if amounts.isna().all():
                raise _no_prices(rows, unread, layout, remarks)
            found[UNREAD_PRICE] = cells.as_text(rows[name][unread]).reindex(rows.index)
        elif remarks.mostly_unread(rows, name, unread, readings["written"], NOT_A_NUMBER):
            continue
        found[name] = amounts
    if "price" not in found and {"quantity", "unit_price"} <= set(found):
        found["price"] = (found["quantity"] * found["unit_price"]).round(6)
        remarks.notes.append("Each row's price is its quantity times its unit price.")
    if priced := next((name for name in ("price", "unit_price") if name in parsed), None):
        header = layout.columns.get(priced, "")
        shown = {layout.table.signs.get(name) for name in layout.priced} - {"", None}
        found |= _currency(rows[priced], parsed[priced], texts, header, shown)
        marks = parsed[priced]["footnote"]
        found[words.FOOTNOTE] = marks.mask(marks == "").astype("str")
    if "price" in parsed:
        found |= discounts.of_prices(rows, found, percent, layout, remarks)
    return found


def _coordinates(rows: pd.DataFrame, remarks: Remarks) -> Values:
    found: Values = {}
    for name, most in (("latitude", 90), ("longitude", 180)):
        if name in rows:
            degrees = numbers.degrees(rows[name])
            written, usable = cells.value_text(rows[name]).notna(), degrees.abs() <= most
            reason = f"not from -{most} to {most} degrees"
            remarks.blank(rows, name, written & ~usable, reason)
            found[name] = degrees.where(usable)
    return found


def _percentages(prices: pd.DataFrame, remarks: Remarks) -> pd.Series:
    """Among amounts of money, a stray 5% is no bid."""
    signed = prices["currency"] == "%"
    return signed & bool(remarks.options.discounts or signed.sum() * 2 > prices["written"].sum())


def _ask_about_mark(rows: pd.DataFrame, parsed: Readings, remarks: Remarks) -> None:
    name = next(name for name in parsed if numbers.undecided(parsed[name]).any())
    undecided = numbers.undecided(parsed[name])
    small, large = sorted(parsed[name][undecided].iloc[0][["point", "comma"]], key=abs)
    text = (
        f"The number format of {remarks.table.name} is unclear: "
        f"{remarks.example(rows, name, undecided)} could be {small:g} or {large:.0f}, depending on "
        "the decimal mark."
    )
    remarks.ask("decimal", text, "--decimal point or --decimal comma")


def _no_prices(
    rows: pd.DataFrame, unread: pd.Series, layout: Layout, remarks: Remarks
) -> InputError:
    if layout.table.standard and not unread.any():
        cause = f"The bids in {layout.table.name} have no amounts, so no prices can be compared."
        return InputError(cause, "Ask the publisher for data with the value of each bid.")
    column = f"The column “{layout.columns.get('price', 'price')}” of {layout.table.name}"
    text = f"text such as {remarks.example(rows, 'price', unread)}"
    cause = f"{column} holds no prices, but {text if unread.any() else 'only empty cells'}."
    return InputError(cause, "Name the column of prices.", "--map price=COLUMN")


def _currency(
    prices: pd.Series, readings: pd.DataFrame, texts: Values, header: str, shown: set[str | None]
) -> Values:
    """The sign at a price, else the currency column, else a code in the price's header. A cell's
    format comes last, since it is often given to a whole column without a thought."""
    signs = readings["currency"].astype("str")
    signs = signs.mask(signs == "%")
    unsure = signs.isin(numbers.SHARED_SIGNS)
    if prices.dtype == object and "currency" in texts:
        unsure |= prices.map(lambda cell: isinstance(cell, cells.SignedNumber)).astype(bool)
    currency = signs.mask(unsure)
    for fallback in (texts.get("currency"), numbers.currency_in(header), signs, *shown):
        currency = currency if fallback is None else currency.fillna(fallback)
    return {"currency": currency}


def _flags(rows: pd.DataFrame, texts: Values, remarks: Remarks) -> Values:
    found: Values = {}
    for name in rows.columns.intersection([*schema.of_kind("flag"), *schema.RULED_OUT]):
        text = cells.value_text(rows[name])
        flags = words.marks(text) if name == "won" else words.flags(text)
        if name in MEANINGS and (flags.isna() & text.notna()).any():
            flags = statuses.as_flags(name, text, flags, rows, texts.get("bidder"), remarks)
        unread = text.notna() & flags.isna()
        if not remarks.mostly_unread(rows, name, unread, text.notna(), "neither yes nor no"):
            found[name] = flags
    return found
