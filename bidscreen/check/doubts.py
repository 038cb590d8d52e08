"""What the reader may have misunderstood. A file can spare a listed row; one tender cannot."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from bidscreen.analyses.cartels import screens
from bidscreen.bids.market import Market
from bidscreen.bids.rejections import Rejection
from bidscreen.bids.schema import TENDER_KEY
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


def refuse_unread(reading: Reading, bids: pd.DataFrame, plan: Layout) -> None:
    """No light is given while a bid's price is not an amount."""
    unread = [
        *reading.rejected["row"][reading.rejected["reason"] == Rejection.UNREAD_PRICE],
        # To a file, the error “#N/A” is an empty cell.
        *bids["row"][bids["price"].isna() & bids["written"].str.startswith("#")],
        *bids["row"][(bids["price"] < 0) | (bids["price"] > _LARGEST_PRICE)],
    ]
    if not unread:
        return
    row = min(unread)
    firm, price = (_cell(plan, name, row) for name in ("bidder", "price"))
    whose = f"{firm}'s price" if firm else f"The price in line {row}"
    negative = (bids["price"][bids["row"] == row] < 0).any()
    raise InputError(
        f"{whose} is not an amount: “{price}” {'is negative' if negative else 'cannot be read'}.",
        "Write it like 1250.50 or 1'250.50, or remove the line if it is no bid.",
    )


def _cell(plan: Layout, field: str, row: int) -> str | None:
    column = plan.columns.get(field)
    return cells.spelled(plan.table.cells.loc[row, column]) if column else None


def remarks(reading: Reading, plan: Layout, remarked: pd.DataFrame | None) -> tuple[str, ...]:
    """Once the user has changed a role, `remarked` has the rows, and the reader's notes on their
    roles no longer hold."""
    rejected = reading.rejected
    above = (rejected["reason"] == Rejection.ABOVE_HEADER).sum()
    lines = [f"Not used: {wording.count(above, 'line')} above the headers."] if above else []
    lines += [note for note in reading.notes if note not in plan.describe()]
    lines += [one.text for one in reading.questions if one.option in ("statuses", "vat_rate")]
    lines += [
        f"“{_line(plan, row, text)}” was left out: {Rejection(reason).words}."
        for row, text, reason in rejected[["row", "text", "reason"]].to_numpy()
        if reason in (Rejection.TOTAL, Rejection.STATISTIC)
    ]
    if remarked is not None:
        figures = remarked[remarked["role"] != "bid"]
        quoted = tuple("“" + figures["bidder"].fillna(figures["written"]).str[:60])
        lines = [line for line in lines if not line.startswith(quoted)]
    if firsts := [str(column.dropna().iloc[0]) for column in _unused(plan)]:
        columns = "column" if len(firsts) == 1 else "columns"
        lines.append(f"Not used: the {columns} with {wording.quoted(firsts, 6)}.")
    return tuple(lines)


def _line(plan: Layout, row: int, otherwise: str) -> str:
    if row not in plan.table.cells.index:
        return otherwise
    return (
        " ".join(filter(None, (_cell(plan, name, row) for name in ("bidder", "price"))))
        or otherwise
    )


def _unused(plan: Layout) -> list[pd.Series]:
    columns = plan.table.cells.drop(columns=list(set(plan.columns.values())))
    return [
        column
        for title, column in columns.items()
        # These give the tender its name.
        if column.notna().any() and not set(TENDER_KEY) & set(vocabulary.fields_named(title))
    ]


def about_lines(
    reading: Reading, bids: pd.DataFrame, plan: Layout, unsure: Collection[str]
) -> tuple[str, ...]:
    """`unsure` are the names that the reader would ask about in a file."""
    lost = reading.rejected[~reading.rejected["reason"].isin([*FIGURES, Rejection.ABOVE_HEADER])]
    standing = bids[bids["status"] == "valid"]
    labels, written = standing["label"], standing["written"]
    unpriced = standing["price"].isna() & ~cells.matches(written, numbers.NO_PRICE)
    marked = written[numbers.parse(written)["footnote"].astype(bool)]
    beside_some = (column[standing["row"]] for column in _unused(plan))
    notes = [column.dropna() for column in beside_some if 0 < column.count() < len(column)]
    priced = standing.dropna(subset="price")
    lacking = [
        f"{priced[shown][priced[field].isna()].iloc[0]} has no {what}, and was counted."
        for field, what, shown in (
            ("bidder", "name", "written"),
            ("submitted_at", "time", "label"),
            ("bidder_id", "id", "label"),
        )
        if priced[field].count() == len(priced) - 1 > 1
    ]
    return (
        *(f"The line “{text.strip()}” was not understood, and left out." for text in lost["text"]),
        *(f"{name} has no price, and was left out." for name in labels[unpriced]),
        *(f"“{name}” was counted as a bid. Is it one?" for name in labels[labels.isin(unsure)]),
        *lacking,
        *(f"{price} has a footnote mark, and was counted." for price in marked),
        *(f"“{note.iloc[0]}” stands beside some bids. They were counted." for note in notes),
        *(f"“{text}” was not understood, and left blank." for text in reading.blanked["text"]),
    )


def decisive_rows(
    one: Market,
    counted: pd.DataFrame,
    proven: np.ndarray,
    is_flagged: Callable[[Market], bool],
    try_all: bool,
) -> tuple[str, ...]:
    """A query for the rows without which the prices of `one` would not be green.

    An estimate or a mistyped price looks like any bid, under any label. So rows are left out in
    turn, and the rest is judged again. `counted` and `proven` follow `one.bids`, and `proven` is
    true where a time, an id or the dataset shows that a row is a firm's.
    """
    names = ("“" + counted["label"] + "” (" + counted["written"] + ")").to_numpy()
    prices, found, queries = one.bids["price"].to_numpy(), list[set[int]](), []
    for suspects in _suspects(prices, proven, try_all):
        if any(earlier <= set(suspects) for earlier in found):
            continue
        if is_flagged(_without(one, suspects)):
            found.append(set(suspects))
            two = len(prices) - len(suspects) < screens.FEWEST_BIDS
            result = "only two bids are left, close together" if two else "the prices are flagged"
            it = "Is it a firm's bid," if len(suspects) == 1 else "Are they firms' bids,"
            queries.append(
                f"Without {wording.listing(names[suspects])}, {result}. {it} and rightly typed?"
            )
    return tuple(queries)


def needed_for_three(counted: pd.DataFrame, proven: np.ndarray) -> tuple[str, ...]:
    """Two bids and an estimate get a light where the two alone get none, whatever their prices."""
    names = counted["bidder"][~proven].dropna()
    if len(counted) > screens.FEWEST_BIDS or names.empty:
        return ()
    which = wording.listing((f"“{name}”" for name in counted["label"][names.index]), "or")
    it = "it" if len(names) == 1 else "each"
    return (f"Without {which}, too few bids are left to judge. Is {it} a firm's bid?",)


def _suspects(prices: np.ndarray, proven: np.ndarray, try_all: bool) -> Iterator[list[int]]:
    """Positions in the sorted `prices` to leave out: one row, and then the two or three at the
    ends that leave the closest rest."""
    count, logs = len(prices), np.log(prices)
    if count > screens.FEWEST_BIDS:
        inner = np.arange(1, count - 1)
        odd = inner[~proven[inner]] if (~proven).sum() <= 2 else inner[:0]
        yield from ([int(n)] for n in (inner if try_all and count <= _MOST_TRIED_SINGLY else odd))
    for size in range(1, min(3, count - 2) + 1):
        by_width = {}
        for first in range(size + 1):
            last = count - 1 - size + first
            suspects, width = [*range(first), *range(last + 1, count)], logs[last] - logs[first]
            gaps = np.diff(logs, prepend=-np.inf, append=np.inf)[[first, last + 1]]
            apart = gaps.min() > 2 * width
            # Most honest tenders hold some close pair, or some close run among many bids. So
            # those count only if the other rows lie well apart from them.
            worth_trying = (apart and size < 3) if last - first == 1 else (apart or size < 3)
            if worth_trying and size == 1:
                yield suspects
            # Several rows that are all firms' would all have to be mistyped.
            elif worth_trying and not proven[suspects].all():
                by_width[width] = suspects
        if by_width:
            yield by_width[min(by_width)]


def _without(one: Market, suspects: list[int]) -> Market:
    """Two bids cannot be judged, so a third is put between them, where a true price might lie."""
    bids = one.bids.drop(index=suspects)
    if len(bids) < screens.FEWEST_BIDS:
        third = one.bids.iloc[suspects[:1]].assign(price=bids["price"].mean())
        bids = pd.concat([bids, third]).sort_values("price")
    bids = bids.assign(rank=range(1, len(bids) + 1)).reset_index(drop=True)
    tenders = one.tenders.assign(n_bids=len(bids), lowest_price=bids["price"].min())
    return replace(one, tenders=tenders, bids=bids)


def likely_typos(bids: pd.DataFrame) -> tuple[str, ...]:
    """A question for each price that is far from the others, or is their sum."""
    standing = bids[(bids["price"] > 0) & (bids["status"] == "valid")]
    if len(standing) < screens.FEWEST_BIDS or standing["currency"].nunique() > 1:
        return ()
    prices = standing["price"].to_numpy()
    middle, highest = np.sort(prices)[(len(prices) - 1) // 2], prices.max()
    others = np.delete(prices, prices.argmax())
    # An average may stand between the bids and their sum.
    sums = np.append(others.cumsum()[2:], others.sum())
    is_sum = others.max() < 1.5 * others.min() and np.isclose(highest, sums, 0.005, 0).any()

    def oddity(price: float) -> str | None:
        if is_sum and price == highest:
            return "It is about the sum of the other prices."
        if (factor := max(price / middle, middle / price)) < _TYPO_FACTOR:
            return None
        side = "higher" if price > middle else "lower"
        return f"It is about {factor:,.0f} times {side} than the middle bid."

    return tuple(
        f"Is {written} ({label}) right? {odd}"
        for label, written, price in standing[["label", "written", "price"]].to_numpy()
        if (odd := oddity(price))
    )
