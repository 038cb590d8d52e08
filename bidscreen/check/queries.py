"""What may have been misread or mistyped. One wrong row is enough to hide a cartel."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from bidscreen.analyses.cartels.screens import FEWEST_BIDS
from bidscreen.bids.market import Market
from bidscreen.bids.rejections import Rejection
from bidscreen.bids.schema import FIELDS, TENDER_KEY
from bidscreen.errors import InputError
from bidscreen.intake import Reading, vocabulary
from bidscreen.intake.shapes.layout import Layout
from bidscreen.intake.values import cells, numbers
from bidscreen.text import wording

FIGURES = (Rejection.TOTAL, Rejection.STATISTIC, Rejection.ESTIMATE)
# A slipped digit makes a bid ten times too large or small. Honest bids seldom differ fourfold.
_TYPO_FACTOR = 4
_LARGEST_PRICE = 1e15
_MOST_TRIED_SINGLY = 30


def refuse_unread_prices(reading: Reading, bids: pd.DataFrame, plan: Layout) -> None:
    negative = bids["row"][bids["price"] < 0].tolist()
    # The reader takes the error “#N/A” for an empty cell.
    errors = bids["price"].isna() & bids["written"].str.startswith("#")
    unread = [*negative, *bids["row"][errors | (bids["price"] > _LARGEST_PRICE)]]
    unread += list(reading.rejected["row"][reading.rejected["reason"] == Rejection.UNREAD_PRICE])
    if unread:
        firm, price = _name_and_price(plan, row := min(unread))
        whose = f"{firm}'s price" if firm else f"The price in line {row}"
        fault = "is negative" if row in negative else "cannot be read"
        remedy = "Write it like 1250.50 or 1'250.50, or remove the line if it is no bid."
        raise InputError(f"{whose} is not an amount: “{price}” {fault}.", remedy)


def _name_and_price(plan: Layout, row: int) -> list[str | None]:
    line = plan.table.cells.reindex([row]).iloc[0]
    return [cells.spelled(line.get(plan.columns.get(name))) for name in ("bidder", "price")]


def remarks(reading: Reading, plan: Layout, overruled: pd.DataFrame) -> list[str]:
    """What the reader made of the text. Its word on the roles of `overruled` no longer holds."""
    rejected = reading.rejected
    above = (rejected["reason"] == Rejection.ABOVE_HEADER).sum()
    lines = [f"Not used: {wording.count(above, 'line')} above the headers."] if above else []
    lines += [note for note in reading.notes if note not in plan.describe()]
    lines += [one.text for one in reading.questions if one.option not in ("bidders", "date_order")]
    for one in rejected[rejected["reason"].isin(FIGURES[:2])].itertuples():
        line = " ".join(filter(None, _name_and_price(plan, one.row))) or one.text
        lines.append(f"“{line}” was left out: {Rejection(one.reason).words}.")
    names = overruled["bidder"].fillna(overruled["written"])[overruled["role"] != "bid"]
    lines = [line for line in lines if not line.startswith(tuple("“" + names.str[:60]))]
    if firsts := [str(column.dropna().iloc[0]) for column in _unused_columns(plan)]:
        columns = "column" if len(firsts) == 1 else "columns"
        lines.append(f"Not used: the {columns} with {wording.quoted(firsts, 6)}.")
    return lines


def _unused_columns(plan: Layout) -> list[pd.Series]:
    table = plan.table.cells.drop(columns=list(set(plan.columns.values())))
    titles = (one for one in table if not set(TENDER_KEY) & set(vocabulary.fields_named(one)))
    return [table[title] for title in titles if table[title].count()]


def about_lines(
    reading: Reading, bids: pd.DataFrame, plan: Layout, like_estimates: Collection[str]
) -> Iterator[str]:
    rejected, valid = reading.rejected, bids[bids["status"] == "valid"]
    labels, written, priced = valid["label"], valid["written"], valid.dropna(subset="price")
    for text in rejected["text"][~rejected["reason"].isin([*FIGURES, Rejection.ABOVE_HEADER])]:
        yield f"The line “{text.strip()}” was not understood, and left out."
    for name in labels[valid["price"].isna() & ~cells.matches(written, numbers.NO_PRICE)]:
        yield f"{name} has no price, and was left out."
    for name in labels[labels.isin(like_estimates)]:
        yield f"“{name}” was counted as a bid. Is it one?"
    for field, what in (("bidder", "name"), ("submitted_at", "time"), ("bidder_id", "id")):
        if priced[field].count() == len(priced) - 1 > 1:
            row = priced[priced[field].isna()].iloc[0]
            yield f"{row['written' if what == 'name' else 'label']} has no {what}, and was counted."
    for price in written[numbers.parse(written)["footnote"].astype(bool)]:
        yield f"{price} has a footnote mark, and was counted."
    for column in _unused_columns(plan):
        if 0 < len(notes := column[valid["row"]].dropna()) < len(valid):
            yield f"“{notes.iloc[0]}” stands beside some bids. They were counted."
    for text in reading.blanked["text"]:
        yield f"“{text}” was not understood, and left blank."


def about_details(rows: pd.DataFrame, given: Mapping[str, object]) -> Iterator[str]:
    """Where the pasted rows hold another value than was given beside them."""
    for name, value in given.items():
        used, typed = rows[name].dropna().iloc[0], str(value).strip()
        amounts = numbers.parse(pd.Series([typed], dtype="str"))[["point", "comma"]].iloc[0]
        if str(used) != typed and used not in amounts.tolist():
            used = wording.money(used) if name == "reserve_price" else used
            yield (
                f"{FIELDS[name].label}: the pasted {used} is used, and not the {typed} "
                "that was given beside it. Is that right?"
            )


def likely_typos(bids: pd.DataFrame) -> Iterator[str]:
    """A query for each price that is far from the others, or is their sum."""
    valid = bids[(bids["price"] > 0) & (bids["status"] == "valid")]
    if len(valid) < FEWEST_BIDS or valid["currency"].nunique() > 1:
        return
    prices = valid["price"].to_numpy()
    middle, highest = np.sort(prices)[(len(prices) - 1) // 2], prices.max()
    others = np.delete(prices, prices.argmax())
    # An average may stand between the bids and their sum.
    sums = np.append(others.cumsum()[2:], others.sum())
    is_sum = others.max() < 1.5 * others.min() and np.isclose(highest, sums, 0.005, 0).any()
    for label, written, price in valid[["label", "written", "price"]].to_numpy():
        opening = f"Is {written} ({label}) right? It is about"
        if is_sum and price == highest:
            yield f"{opening} the sum of the other prices."
        elif (factor := max(price / middle, middle / price)) >= _TYPO_FACTOR:
            side = "higher" if price > middle else "lower"
            yield f"{opening} {factor:,.0f} times {side} than the middle bid."


def about_decisive_rows(
    one: Market, rows: pd.DataFrame, flags: Callable[[Market], bool], try_all: bool
) -> Iterator[str]:
    """A query for the rows without which the prices of `one` are flagged.

    An estimate or a mistyped price looks like any bid, so rows are left out in turn. `rows` are
    in the order of `one.bids`, and `proven` where a time, an id or the dataset shows a firm's bid.
    """
    names, found = ("“" + rows["label"] + "” (" + rows["written"] + ")").array, list[set[int]]()
    for places in _worth_leaving_out(one.bids["price"].values, rows["proven"].values, try_all):
        if not any(fewer <= set(places) for fewer in found) and flags(_without(one, places)):
            found.append(set(places))
            two = len(rows) - len(places) < FEWEST_BIDS
            result = "only two bids are left, close together" if two else "the prices are flagged"
            ask = "Is it a firm's bid" if len(places) == 1 else "Are they firms' bids"
            yield f"Without {wording.listing(names[places])}, {result}. {ask}, and rightly typed?"


def about_three_rows(rows: pd.DataFrame) -> Iterator[str]:
    """Two bids and an estimate get a light where the two alone get none, whatever their prices."""
    names = "“" + rows["label"][rows["bidder"].notna() & ~rows["proven"]] + "”"
    if len(rows) == FEWEST_BIDS and len(names):
        which, it = wording.listing(names, "or"), "it" if len(names) == 1 else "each"
        yield f"Without {which}, too few bids are left to judge. Is {it} a firm's bid?"


def _worth_leaving_out(prices: np.ndarray, proven: np.ndarray, try_all: bool) -> Iterator[list]:
    """Places in sorted prices: one, then the two or three outer ones that leave least spread."""
    count, logs = len(prices), np.log(prices)
    gaps = np.diff(logs, prepend=-np.inf, append=np.inf)
    for inner in range(1, count - 1) if count > FEWEST_BIDS else ():
        if (try_all and count <= _MOST_TRIED_SINGLY) or (not proven[inner] and sum(~proven) <= 2):
            yield [inner]
    for size in range(1, min(3, count - 2) + 1):
        by_spread = {}
        for first in range(size + 1):
            last = count - 1 - size + first
            places, spread = [*range(first), *range(last + 1, count)], logs[last] - logs[first]
            apart = min(gaps[first], gaps[last + 1]) > 2 * spread
            # Most honest tenders hold some close pair, or some close run among many bids. So
            # those count only if the other rows lie well apart from them.
            worth_trying = (apart and size < 3) if last - first == 1 else (apart or size < 3)
            if worth_trying and size == 1:
                yield places
            # Several rows that are all firms' would all have to be mistyped.
            elif worth_trying and not proven[places].all():
                by_spread[spread] = places
        if by_spread:
            yield by_spread[min(by_spread)]


def _without(one: Market, places: list[int]) -> Market:
    """Two bids cannot be judged, so a third is put between them, where a true price might lie."""
    bids = one.bids.drop(index=places)
    if len(bids) < FEWEST_BIDS:
        third = one.bids.iloc[places[:1]].assign(price=bids["price"].mean())
        bids = pd.concat([bids, third]).sort_values("price")
    bids = bids.assign(rank=range(1, len(bids) + 1)).reset_index(drop=True)
    tenders = one.tenders.assign(n_bids=len(bids), lowest_price=bids["price"].min())
    return replace(one, tenders=tenders, bids=bids)
