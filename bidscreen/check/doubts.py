"""What the reader may have misunderstood. A file can spare a listed row; one tender cannot."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from bidscreen.analyses.cartels import screens
from bidscreen.bids.firm_names import LEGAL_FORM, PLAINLY_A_FIRM
from bidscreen.bids.rejections import Rejection
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.check.benchmarks import PAPER_CV
from bidscreen.errors import InputError
from bidscreen.intake import Reading, vocabulary
from bidscreen.intake.shapes import formulas
from bidscreen.intake.shapes.layout import Layout
from bidscreen.intake.values import cells, numbers, words
from bidscreen.text import wording

# A slipped digit makes a bid ten times too large or small. Honest bids seldom differ fourfold.
_TYPO_FACTOR = 4
_LARGEST_PRICE = 1e15
_UNDERSTOOD = (Rejection.TOTAL, Rejection.STATISTIC, Rejection.ESTIMATE, Rejection.ABOVE_HEADER)
_NAMES_A_FIGURE = (
    rf"{words.COMPUTED}|(?i)\b(?:estimated?|budget|ceiling|limit|price|cost|target|benchmark"
    r"|reference|previous|last year|maximum|minimum|lowest|highest|vat|award|amount|value|prix"
    r"|montant|importo|importe|valor|precio|prezzo)\b|preis\b|betrag|summe|kosten|schätz|:$"
    r"|^(?:engineer|owner|buyer|client|internal|in-house|ours?)\b(?:['’]s.*)?$"
)
# Spreadsheets and people round an average.
_ABOUT_EQUAL = 2e-4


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


def remarks(reading: Reading, plan: Layout) -> tuple[str, ...]:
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


def about_lines(reading: Reading, bids: pd.DataFrame, plan: Layout) -> tuple[str, ...]:
    lost = reading.rejected[~reading.rejected["reason"].isin(_UNDERSTOOD)]
    standing = bids[bids["status"] == "valid"]
    unpriced = standing["price"].isna() & ~cells.matches(standing["written"], numbers.NO_PRICE)
    figures = cells.matches(standing["bidder"], _NAMES_A_FIGURE)
    figures &= ~cells.matches(standing["bidder"], LEGAL_FORM) & standing["price"].notna().to_numpy()
    marked = standing["written"][numbers.parse(standing["written"])["footnote"].astype(bool)]
    named = standing["bidder"].notna()
    nameless = ~named & (named.sum() == len(named) - 1 > 1)
    beside_some = (column[standing["row"]] for column in _unused(plan))
    alike = standing[~figures]
    notes = [column.dropna() for column in beside_some if 0 < column.count() < len(column)]
    return (
        *(f"The line “{text.strip()}” was not understood, and left out." for text in lost["text"]),
        *(f"{name} has no price, and was left out." for name in standing["label"][unpriced]),
        *(f"“{name}” was counted as a bid. Is it one?" for name in standing["label"][figures]),
        *_unlike_bids(alike[alike["price"] > 0]),
        *(f"{price} has no name, and was counted." for price in standing["written"][nameless]),
        *(f"{price} has a footnote mark, and was counted." for price in marked),
        *(f"“{note.iloc[0]}” stands beside some bids. They were counted." for note in notes),
        *(f"“{text}” was not understood, and left blank." for text in reading.blanked["text"]),
    )


def _may_be_labels(standing: pd.DataFrame) -> np.ndarray:
    """Neither a legal form, a time, nor a numbering such as “B” or “Firm 3” shows them as firms."""
    firms = cells.matches(standing["bidder"], PLAINLY_A_FIRM)
    return ~firms & standing[["submitted_at", "bidder_id"]].isna().all(axis=1).to_numpy()


def _unlike_bids(standing: pd.DataFrame) -> Iterator[str]:
    """Figures whose label is in a language that we lack, told by their amount or empty cells."""
    prices, last = standing["price"].tolist(), len(standing) - 1
    named, details = standing["bidder"].notna().to_numpy(), standing[["submitted_at", "bidder_id"]]
    for place in np.flatnonzero(_may_be_labels(standing)):
        label, others = standing["label"].iloc[place], np.delete(prices, place)
        at_edge = place == last or (place == 0 and named[place])
        fits = dict(formulas.fitting(prices, int(place), _ABOUT_EQUAL if at_edge else 0))
        # Sorted bids, or bare ones, often have their average in the middle.
        likely = [f for f, chance in fits.items() if chance < 0.01 or (at_edge and named[place])]
        if likely:
            yield f"“{label}” is the {likely[0]} of other prices, and was counted. Is it a bid?"
        elif at_edge and named[place] and last > 1:
            if prices[place] > 0.98 * others.sum() and others.max() < 1.5 * others.min():
                yield f"“{label}” is as much as all the others, and was counted. Is it a bid?"
            elif (details.count() == last).any():
                yield f"“{label}” lacks a time or id that the others have. Is it a bid?"


def decisive_lines(counted: pd.DataFrame) -> tuple[str, ...]:
    """An estimate follows from nothing, and its label may be in any language. So a first or last
    line that alone keeps the bids from being close, or too few, must be known to be a firm's."""
    counted = counted.sort_values("row")
    prices, unsure = counted["price"].to_numpy(), _may_be_labels(counted)

    def decides(place: int) -> bool:
        others = np.delete(prices, place)
        if len(others) < screens.FEWEST_BIDS:
            return unsure.sum() == 1
        whole, rest = (some.std(ddof=1) / some.mean() for some in (prices, others))
        return rest < PAPER_CV and whole > rest * (2 if whole >= PAPER_CV else 4)

    return tuple(
        f"“{name}” was counted as a bid, and the verdict rests on it. Is it a firm's bid?"
        for place in (0, -1)
        if unsure[place] and pd.notna(name := counted["bidder"].iloc[place]) and decides(place)
    )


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
