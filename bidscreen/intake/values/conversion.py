"""From cells as written to typed values. What cannot be read is left blank, and listed."""

import numpy as np
import pandas as pd

from bidscreen import parallel
from bidscreen.bids import schema
from bidscreen.errors import InputError
from bidscreen.intake import mapping
from bidscreen.intake.options import MEANINGS, Question, ReadOptions
from bidscreen.intake.remarks import Remarks, example
from bidscreen.intake.shapes.layout import Layout
from bidscreen.intake.values import cells, discounts, numbers, statuses, times, vat, words
from bidscreen.text import languages, wording

UNREAD_PRICE = "unread_price"
NOT_A_NUMBER = "not a number"
_NAMES = ("bidder", "buyer", "bidder_id")
_READ_APART = (*schema.TENDER_KEY, "members", "status", "award_rule")
Values = dict[str, pd.Series]


def as_typed(
    rows: pd.DataFrame, layout: Layout, options: ReadOptions, remarks: Remarks
) -> pd.DataFrame:
    """`rows` as typed fields. UNREAD_PRICE keeps the text of a price that is no number."""
    found = _texts(rows, remarks)
    found |= _amounts(rows, found, layout, options, remarks)
    found |= _coordinates(rows, remarks)
    found |= times.of_table(rows, layout, options, remarks)
    found |= vat.bases_of(rows, layout.columns, remarks)
    found |= _award_rules(rows, options, remarks)
    found |= statuses.of_column(rows, options, remarks)
    found |= _flags(rows, found, options, remarks)
    for status in (name for name in schema.STATUSES if name in found):
        before = found.get("status", pd.Series(index=rows.index, dtype="str"))
        found["status"] = before.mask(found.pop(status).fillna(False), status)
    found |= statuses.by_footnotes(rows, found, options, remarks)
    return pd.DataFrame(found, copy=False)


def _texts(rows: pd.DataFrame, remarks: Remarks) -> Values:
    found = {name: rows[name] for name in ("row", "tender_id", "bid_id") if name in rows}
    found["lot"] = rows["lot"].fillna("") if "lot" in rows else pd.Series("", rows.index, "str")
    if "tender_id" in found:
        _note_lookalike_ids(found["tender_id"], remarks)
    readers = {
        name: cells.value_text
        for name in (*schema.of_kind("text"), "item", "alternate", "call_off")
        if name not in _READ_APART
    }
    readers |= {"region": _regions} | dict.fromkeys(_NAMES, words.names)
    present = (name for name in readers if name in rows)
    found |= parallel.each_by_key(lambda name: readers[name](rows[name]), present)
    if "currency" in found:
        found["currency"] = cells.on_distinct(found["currency"], _currency_codes)
    for name in _NAMES:
        if name in rows and (nobody := found[name].isna()).any():
            remarks.blank(
                rows, name, nobody & cells.filled(rows[name]), "a placeholder, not a name"
            )
    if "members" in rows:
        found["members"] = cells.on_distinct(cells.value_text(rows["members"]), _members)
        joint = found["members"].str.replace(schema.MEMBER_SEPARATOR, " + ")
        found["bidder"] = found.get("bidder", joint).fillna(joint)
    return found


def _regions(column: pd.Series) -> pd.Series:
    def tidied(distinct: pd.Series) -> pd.Series:
        # NA is the province of Naples, and Navarre.
        text = cells.as_text(distinct)
        return cells.value_text(text).mask(text == "NA", text)

    return cells.on_distinct(cells.as_text(column) if column.dtype == object else column, tidied)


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


def _award_rules(rows: pd.DataFrame, options: ReadOptions, remarks: Remarks) -> Values:
    """An unknown rule left blank would pass for the lowest price."""
    if options.award_rule:
        return {"award_rule": pd.Series(options.award_rule, rows.index, "str")}
    if "award_rule" not in rows:
        return {}
    text = cells.value_text(rows["award_rule"])
    rule = words.award_rules(text, options.rules)
    if (unknown := text.notna() & rule.isna()).any():
        unread = tuple(text[unknown].value_counts().index[:40])
        question = (
            f"{remarks.table.name} has an unknown award rule: {wording.quoted(unread, 12)}, first "
            f"in row {rows['row'][unknown].iloc[0]}. "
            f"Does it mean {wording.listing(schema.AWARD_RULES, 'or')}?"
        )
        flag = "--rule WORD=RULE for each word, or with --award-rule RULE for the whole file"
        remarks.blocking.append(Question("rules", question, flag, unread))
    # An open auction goes to the “lowest price” too. Left blank, it can still be recognised.
    return {"award_rule": rule.mask((rule == "lowest") & (text.str.lower() != "lowest"))}


def _currency_codes(text: pd.Series) -> pd.Series:
    upper = text.str.normalize("NFKC").str.upper()
    return upper.str.rstrip(".").map(numbers.CURRENCIES).astype("str").fillna(upper)


def _members(text: pd.Series) -> pd.Series:
    text = cells.replaced(text, r" ?\|[ |]*", schema.MEMBER_SEPARATOR).str.strip("|")
    return text.mask(text == "")


def _amounts(
    rows: pd.DataFrame, texts: Values, layout: Layout, options: ReadOptions, remarks: Remarks
) -> Values:
    present = (name for name in mapping.AMOUNTS if name in rows)
    parsed = parallel.each_by_key(lambda name: numbers.parse(rows[name]), present)
    mark = numbers.decimal_mark(parsed.values(), options.decimal)
    if layout.table.standard and not options.decimal:
        mark = mark or "point"
    if mark is None:
        remarks.blocking.append(_which_mark(rows, parsed, layout))
    found: Values = {}
    percent = _percentages(parsed["price"], options) if "price" in parsed else pd.Series([False])
    for name, readings in parsed.items():
        amounts = numbers.amounts(readings, mark or "point", name == "price" and percent.any())
        unread = readings["written"] & amounts.isna()
        if name == "price":
            _check_prices(rows, amounts, unread, layout)
            found[UNREAD_PRICE] = cells.as_text(rows[name][unread]).reindex(rows.index)
        elif remarks.mostly_unread(rows, name, unread, readings["written"], NOT_A_NUMBER):
            continue
        found[name] = amounts
    if "price" not in found and {"quantity", "unit_price"} <= set(found):
        found["price"] = (found["quantity"] * found["unit_price"]).round(6)
        remarks.notes.append("Each row's price is its quantity times its unit price.")
    if priced := next((name for name in ("price", "unit_price") if name in parsed), None):
        found |= _currency(rows[priced], parsed[priced], texts, layout.columns.get(priced, ""))
        marks = parsed[priced]["footnote"]
        found[words.FOOTNOTE] = marks.mask(marks == "").astype("str")
    if "price" in parsed:
        found |= discounts.of_prices(rows, found, percent, layout, options, remarks)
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


def _percentages(prices: pd.DataFrame, options: ReadOptions) -> pd.Series:
    """Among amounts of money, a stray 5% is no bid."""
    signed = prices["currency"] == "%"
    return signed & bool(options.discounts or signed.sum() * 2 > prices["written"].sum())


def _which_mark(rows: pd.DataFrame, parsed: dict[str, pd.DataFrame], layout: Layout) -> Question:
    name = next(name for name in parsed if numbers.undecided(parsed[name]).any())
    undecided = numbers.undecided(parsed[name])
    small, large = sorted(parsed[name][undecided].iloc[0][["point", "comma"]], key=abs)
    text = (
        f"The number format of {layout.table.name} is unclear: {example(rows, name, undecided)} "
        f"could be {small:g} or {large:.0f}, depending on the decimal mark."
    )
    return Question("decimal", text, "--decimal point or --decimal comma")


def _check_prices(rows: pd.DataFrame, prices: pd.Series, unread: pd.Series, layout: Layout) -> None:
    if prices.notna().any():
        return
    column = f"The column “{layout.columns.get('price', 'price')}” of {layout.table.name}"
    found = f"text such as {example(rows, 'price', unread)}" if unread.any() else "only empty cells"
    raise InputError(
        f"{column} holds no prices, but {found}.",
        "Name the column of prices.",
        "--map price=COLUMN",
    )


def _currency(prices: pd.Series, readings: pd.DataFrame, texts: Values, header: str) -> Values:
    """The sign at a price, else the currency column, else a code in the price's header."""
    signs = readings["currency"].astype("str")
    signs = signs.mask(signs == "%")
    unsure = signs.isin(numbers.SHARED_SIGNS)
    if prices.dtype == object and ("currency" in texts or signs.nunique() == 1):
        # A cell format is often given to a whole column without a thought.
        unsure |= prices.map(lambda cell: isinstance(cell, cells.SignedNumber)).astype(bool)
    currency = signs.mask(unsure)
    if "currency" in texts:
        currency = currency.fillna(texts["currency"])
    in_header = [*languages.plain(header).upper().split()[1:], *(s for s in "€£₹₽" if s in header)]
    codes = {numbers.CURRENCIES[word] for word in in_header if word in numbers.CURRENCIES}
    if len(codes) == 1:
        currency = currency.fillna(codes.pop())
    return {"currency": currency.fillna(signs)}


def _flags(rows: pd.DataFrame, texts: Values, options: ReadOptions, remarks: Remarks) -> Values:
    found: Values = {}
    for name in rows.columns.intersection([*schema.of_kind("flag"), *schema.RULED_OUT]):
        text = cells.value_text(rows[name])
        flags = words.flags(text)
        if name in MEANINGS and (flags.isna() & text.notna()).any():
            flags = flags.fillna(
                statuses.as_flags(name, text.where(flags.isna()), rows, options, remarks)
            )
        unread = text.notna() & flags.isna()
        if name == "won" and "bidder" in texts and unread.sum() * 2 > text.count():
            # The column may name the winner.
            is_winner = text.str.lower() == texts["bidder"].str.lower()
            if is_winner.any():
                found[name] = is_winner.astype("boolean").where(text.notna())
                continue
        if not remarks.mostly_unread(rows, name, unread, text.notna(), "neither yes nor no"):
            found[name] = flags
    return found


def without_stray_reserve(bids: pd.DataFrame, layout: Layout, remarks: Remarks) -> pd.DataFrame:
    """An estimate in other units than the bids would make every tender look odd."""
    if "reserve_price" not in layout.columns or "reserve_price" not in bids:
        return bids
    if discounts.IS_DISCOUNT in bids:
        return bids
    both = (bids["price"] > 1) & (bids["reserve_price"] > 0)
    ratio = np.median((bids["price"] / bids["reserve_price"])[both]) if both.any() else 1
    if 0.05 < ratio < 20:
        return bids
    column = layout.columns["reserve_price"]
    chosen = "reserve_price" in layout.stated or column == "reserve_price"
    outcome = "Check their units" if chosen else "It is not used as the reserve price"
    remarks.notes.append(f"Bids are typically {ratio:,.3g} times “{column}”. {outcome}.")
    return bids if chosen else bids.drop(columns="reserve_price")
