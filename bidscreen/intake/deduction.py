"""Columns that are known by how their values fit together, whatever they are called."""

from itertools import permutations

import numpy as np
import pandas as pd

from bidscreen.intake import mapping, vocabulary
from bidscreen.intake.options import LABELS, ReadOptions
from bidscreen.intake.sample import Columns, Sample
from bidscreen.intake.table import RawTable
from bidscreen.intake.values import cells, numbers
from bidscreen.intake.vocabulary import number_in
from bidscreen.text import languages

# What may name a tender that has no id.
_NAMING = ("buyer", "region", "category", "title", "date", "deadline")
_MOST_AMOUNT_COLUMNS = 15


def sampled(table: RawTable, options: ReadOptions) -> Sample:
    """With the columns that are stated, those that their names suggest, and those that follow."""
    given = mapping.stated(table, options.columns)
    if options.tender:
        given.setdefault("tender_id", "")
    if options.shape == "wide" or options.bidder_columns:
        given = dict.fromkeys(["price", "bidder", "unit_price"], "") | given
        given |= {f"bidder {n}": column for n, column in enumerate(options.bidder_columns)}
    sample = mapping.completed(Sample(table, dict(given)))
    found = sample.found
    if "price" not in given and (options.discounts or not found.keys() & {"price", "unit_price"}):
        found |= _discounts(sample)
    if found.get("bidder") and not table.standard:
        if given.get("round") and not _counts(sample, given["round"]):
            later = found.pop("round").split(cells.JOINER)
            sample.rounds = list(dict.fromkeys([found.get("price") or later[0], *later]))
        elif not given.keys() & {"price", "round"}:
            sample.rounds = _round_columns(sample)
        if sample.rounds:
            found["price"] = sample.rounds[0]
        if "tender_id" not in found:
            found |= _naming_columns(sample)
        repeats = not options.shape and sample.by("bidder").duplicated().mean() > 0.3
        if repeats or options.shape == "items":
            _find_amounts_of_items(sample, given)
    if "currency" not in given and (price := found.get("price") or found.get("unit_price")):
        found["currency"] = _currency_of(price, sample)
    sample.found = {field: found[field] for field in LABELS if found.get(field)}
    return sample


def _discounts(sample: Sample) -> Columns:
    for column in filter(vocabulary.names_a_discount, sample.table.header):
        least = sample.readings(column)[["point", "comma"]].min(axis="columns")
        if sample.is_numeric(column, percent=True) and least.median() <= 100:
            return {"price": column}
    return {}


def _counts(sample: Sample, name: str) -> bool:
    """Whether it numbers or names rounds, and does not hold their prices."""
    amounts = sample.amounts(column := name.split(cells.JOINER)[0]).dropna()
    return not sample.is_numeric(column) or (amounts.min() <= 1 and not (amounts % 1).any())


def _round_columns(sample: Sample) -> list[str]:
    """“Round 1” and “Round 2”, or “Bid 1” and “Bid 2” if no firm's price rises or collapses."""
    price = sample.found.get("price")
    free = [c for c in sample.table.header if c in (*sample.free, price) and number_in(c)]
    priced = (c for c in free if not _counts(sample, c) or not sample.text(c).count())
    counted = sorted(priced, key=number_in)
    rounds = [column for column in counted if vocabulary.hints_at("round", column)]
    if price and rounds and price not in rounds and number_in(rounds[0]) == 2:
        rounds.insert(0, price)
    if len(rounds) < 2:
        rounds = [column for column in counted if vocabulary.has_a_word_for(column, "price")]
        amounts = pd.DataFrame({column: sample.amounts(column) for column in rounds})
        change = (amounts.where(amounts > 0) / amounts.shift(axis=1)).stack().dropna()
        rounds = rounds if len(change) and change.between(0.7, 1).all() else []
    distinct = len(set(map(number_in, rounds))) == len(rounds) > 1
    return rounds if distinct and price in (None, *rounds) and sample.is_numeric(rounds[0]) else []


def _naming_columns(sample: Sample) -> Columns:
    """Without an id, a date and other details may part the rows into tenders of rival firms."""
    found = sample.found
    known = [column for name in _NAMING if (column := found.get(name))]
    others = [name for name in sample.free if sample.varies(sample.text(name), "bidder", *_NAMING)]
    # Not in the file's order, or the next batch could name the same tender otherwise.
    key = list(dict.fromkeys([*sorted(others), *known]))
    dated = any(vocabulary.has_a_word_for(name, "date", "deadline") for name in key)
    if len(key) < 2 or not (found.get("price") and (dated or found.get("date"))):
        return {}
    tender = sample.groups([*key, *filter(None, [found.get("lot")])])
    sizes, prices = tender.value_counts(), sample.amounts(found["price"]).groupby(tender)
    # A column that parts them further, or as well on its own, may be the id.
    rivals = [sample.groups([*key, name]).nunique() > len(sizes) for name in sample.free]
    rivals += [sample.groups([name]).equals(tender) for name in sample.free]
    once = not pd.concat([tender, sample.text(found["bidder"])], axis=1).duplicated().any()
    contested = sizes[sizes > 1].sum() * 2 >= len(tender)
    fits = once and contested and (prices.max() > 3 * prices.min()).mean() < 0.1
    return {"tender_id": cells.JOINER.join(key)} if fits and not any(rivals) else {}


def _find_amounts_of_items(sample: Sample, given: Columns) -> None:
    """Where a firm has several rows, a column named like a price may be the unit price, the row's
    amount or the total of the bid."""
    found = sample.found
    price = found.get("price", "")
    numeric = [c for c in (price, *sample.free) if c and sample.is_numeric(c)]
    numeric = numeric[:_MOST_AMOUNT_COLUMNS]
    product = _product(sample, numeric)
    found |= {field: column for field, column in product.items() if field not in given}
    of_bids = (c for c in numeric if c == price or vocabulary.hints_at("total", c))
    total = next((column for column in of_bids if _is_total_of_bid(column, sample)), None)
    computable = found.get("quantity") and found.get("unit_price") and "price" not in given
    if total and total != found.get("price"):
        found.setdefault("stated_total", total)
    elif total and computable and not product:
        found.setdefault("stated_total", found.pop("price"))
    unsure = price not in ("", total) and not vocabulary.hints_at("total", price)
    if unsure and found.get("quantity") and not found.get("unit_price"):
        # Perhaps it is per unit. Read as both, it is asked about unless all quantities are 1.
        found.setdefault("unit_price", price)
        products = sample.amounts(found["quantity"]) * sample.amounts(price)
        sums = products.groupby(sample.by("bidder")).transform("sum")
        if total and np.isclose(sums, sample.amounts(total), rtol=0.001).mean() > 0.8:
            del found["price"]


def _product(sample: Sample, numeric: list[str]) -> Columns:
    """Three columns, of which the first times the second is the third in nearly every row."""
    quantity, unit, price = (sample.found.get(n, "") for n in ("quantity", "unit_price", "price"))
    if quantity and unit:
        triples = [(quantity, unit, column) for column in numeric]
    elif quantity:
        triples = [(quantity, *pair) for pair in permutations(numeric, 2)]
    else:
        triples = [(a, unit or price, b) for a, b in permutations(numeric, 2) if unit or price]
    for mark in ("point", "comma"):
        amounts = {c: sample.amounts(c, mark).to_numpy() for c in {c for t in triples for c in t}}
        for triple in sorted(triples, key=lambda one: price not in one):
            count, each, total = (amounts[column] for column in triple)
            telling = (count != 1) & (each != 1) & (count * each * total > 0)
            fits = np.isclose(count * each, total, rtol=0.005)[telling]
            if len(set(triple)) == 3 and fits.sum() > max(1, 0.8 * len(fits)):
                # Not a rate of exchange, which is the same for a firm's rows, and not the
                # estimate's amounts, which are the same for its rivals.
                per_item = quantity or sample.varies(sample.text(triple[0]), "bidder")
                sums = sample.amounts(triple[2], mark).groupby(sample.by("bidder")).transform("sum")
                if per_item and (price in triple or sample.varies(sums)):
                    return dict(zip(("quantity", "unit_price", "price"), triple, strict=True))
    return {}


def _is_total_of_bid(column: str, sample: Sample) -> bool:
    """The same in all rows of a firm, and not in those of its rivals."""
    text = sample.text(column)
    is_price = column == sample.found.get("price")
    return not sample.varies(text, "bidder") and bool(is_price or sample.varies(text))


def holds_currencies(text: pd.Series) -> bool:
    codes = text.dropna().drop_duplicates().str.upper()
    known = codes.isin([*numbers.CURRENCIES, *languages.listed("money.rare_codes")])
    known |= codes.map(languages.fold).str.fullmatch(
        rf"(?:\D+ )?{languages.any_of('money.names')}s?"
    )
    return bool(known.mean() > 0.5 and (codes != "ALL").any())


def _currency_of(price: str, sample: Sample) -> str:
    """Of columns of codes that differ, the one whose name is most like the price's. Without
    such a one, it is asked for."""
    named = [sample.found["currency"]] if "currency" in sample.found else []
    codes = named + [column for column in sample.free if holds_currencies(sample.text(column))]
    other_amounts = codes and any(map(sample.is_numeric, sample.free))
    if not codes or numbers.currency_in(price):
        # Beside “Price in EUR”, the codes may be those of the amount as it was offered.
        return "" if other_amounts else "".join(named)
    own = set(languages.plain(price).split())

    def likeness(column: str) -> int:
        words = languages.plain(column).split()
        telling = {w for w in words if not vocabulary.has_a_word_for(w, "currency", "price")}
        return 0 if column in named else len(telling & own) - len(telling - own)

    most = max(map(likeness, codes))
    best = [c for c in codes if likeness(c) == most and (most >= 0 or not other_amounts)]
    agree = all(sample.text(column).equals(sample.text(best[0])) for column in best)
    return best[0] if best and agree else ""
