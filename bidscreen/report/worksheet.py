"""The worksheet for damages: in words for a referral, and as Excel with live formulas."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from bidscreen import paths
from bidscreen.analyses.damages import AFFECTED, COMPARISONS, FEWEST, Worksheet
from bidscreen.analyses.market.series import YEAR
from bidscreen.bids.schema import FIELDS
from bidscreen.errors import InputError
from bidscreen.report import tables
from bidscreen.report.page import Bullets, Paragraph, Table
from bidscreen.text import wording

_SAME_TIME = (
    "The winning price over the estimate is compared with that in {} of the same category and "
    "year. A rise in costs that both sides share does not count as overcharge. The interval allows "
    "for chance, and for how much {} differ anyway."
)
_METHODS = {
    "firms": _SAME_TIME.format("other firms' tenders", "firms and buyers"),
    "regions": _SAME_TIME.format(
        "other firms' tenders in other regions,", "firms, buyers and regions"
    ),
    "periods": "The winning price over the estimate is compared with that in the same buyers' "
    "tenders before and after, adjusted for the kind of tender and its number of bids. The "
    "interval allows for chance, and for ordinary good and bad years. A rise in costs that the "
    "estimates missed counts as overcharge.",
    "stated": "The percentage is assumed, and not measured from the bids. So it has no interval.",
}
_PICKED = (
    "These tenders are suspected partly for their high prices. So the figure can run high, and is "
    "no further evidence against them."
)
AMOUNTS = {
    "paid": "Paid",
    "overcharge": "Overcharge",
    "low": "Lower limit",
    "high": "Upper limit",
    "interest": "Interest",
    "total": "With interest",
}
_KEYS = {"buyer": "Buyer", "year": "Year", "currency": "Currency", "tenders": "Tenders"}
_MOST_COMPARED = 50_000
_COMPARED = ("tender_id", "lot", "buyer", "region", "category", "date", "reserve_price")
_FORMATS = ("#,##0.00", "yyyy-mm-dd", "0.00%")
_Lines = list[Sequence[Any]]


def assumptions(sheet: Worksheet) -> list[str]:
    chosen, rows = sheet.assumptions, sheet.tenders
    found = sheet.comparisons.get(str(chosen.comparison))
    scope = [AFFECTED[str(chosen.affected)].lower(), "with a known award"]
    scope += [f"{word} {day}" for word, day in (("from", chosen.start), ("to", chosen.end)) if day]
    scope += [f"without {wording.listing(chosen.left_out)}"] * bool(chosen.left_out)
    lines = [
        f"Affected tenders: {', '.join(scope)}. The price paid is taken to be the winning bid.",
        _METHODS[str(chosen.comparison)],
    ]
    if found:
        lines.append(
            f"The share is measured in {len(found.own):,} of the affected tenders, against "
            f"{len(found.others):,} others (data fingerprint {sheet.market.fingerprint}), and is "
            "applied to all. It is too low if those others were rigged too, or if the estimates "
            "followed rigged prices."
        )
        lines += [_PICKED] * sheet.picked_for_prices
    undated = rows["date"].isna().sum()
    lines.append(
        f"Interest is {'compound' if chosen.compound else 'simple'}, at {chosen.interest:g}% a "
        f"year of {YEAR} days, from each tender's date to {chosen.until}."
        + f" It is left out for {wording.count(undated, 'tender')} without a date."
        * bool(undated)
        if chosen.interest
        else "No interest is added."
    )
    return lines


def comparisons(sheet: Worksheet) -> pd.DataFrame:
    """In words, how far the figure moves with the comparison."""
    rows = []
    for name, label in COMPARISONS.items():
        label += " (chosen)" * (name == sheet.assumptions.comparison)
        found, sides = sheet.overcharge(name), sheet.comparisons.get(name)
        if found:
            amount, low, high = found.amounts
            limits = f"{low} to {high}" if sides else "None"
            compared = f"{len(sides.own):,} with {len(sides.others):,}" if sides else ""
            rows.append((label, wording.percent(found.share), amount, limits, compared))
        elif name != "stated":
            rows.append(
                (label, "", "", "", f"Too few: it takes {FEWEST} with an estimate on each side")
            )
    labels = ["Comparison", "Share of the price", "Overcharge", "95% interval", "Tenders compared"]
    return pd.DataFrame(rows, columns=labels)


def amounts(sheet: Worksheet) -> pd.DataFrame:
    """In words, by buyer and year, and then in all."""
    rows = pd.concat([sheet.by_buyer_and_year, sheet.totals.reset_index().assign(buyer="In all")])
    unused = ["low", "high"] * (sheet.assumptions.comparison == "stated")
    unused += ["interest", "total"] * (not sheet.assumptions.interest)
    form = "{:z,.0f}" if rows["paid"].max() >= 100_000 else "{:z,.2f}"
    money = {name: rows[name].map(form.format) for name in AMOUNTS}
    labels = {name: label for name, label in (_KEYS | AMOUNTS).items() if name not in unused}
    return rows.assign(**money)[list(labels)].rename(columns=labels).reset_index(drop=True)


def blocks(sheet: Worksheet) -> list[Paragraph | Bullets | Table]:
    return [
        Paragraph(sheet.headline),
        Bullets(assumptions(sheet)),
        Table(comparisons(sheet)),
        Table(amounts(sheet)),
    ]


def write(sheet: Worksheet, out: Path) -> None:
    if out.suffix.lower() != ".xlsx":
        raise InputError("The worksheet is an Excel file.", "End its name in .xlsx.")
    paths.write_whole(out, as_excel(sheet))


@dataclass(frozen=True)
class _Formula:
    """With its result, for programs that do not recalculate. No other cell is ever a formula."""

    text: str
    result: float


def as_excel(sheet: Worksheet) -> bytes:
    """The share, its limits and the interest are cells to change. All amounts follow them."""
    chosen, found, last = sheet.assumptions, sheet.chosen, len(sheet.tenders) + 1
    if last > tables.EXCEL_ROWS:
        raise InputError(f"An Excel sheet holds {tables.EXCEL_ROWS:,} rows.", "Choose a period.")
    inputs = {
        "Share": ("Share of the price paid", found.share),
        "Lowest": ("Lower limit", found.low),
        "Highest": ("Upper limit", found.high),
        "Yearly": ("Interest a year", chosen.interest / 100),
        "Compound": ("Compound (1) or simple (0)", int(chosen.compound)),
        "Until": ("Interest until", pd.Timestamp(chosen.until)),
    }

    def summed(row: Any, of: str, line: int) -> Iterator[_Formula]:
        """Of the tenders whose column `of` equals the first cell of this line."""
        for to, name in zip("GHIJKL", AMOUNTS, strict=True):
            text = f"SUMPRODUCT((Tenders!{of}2:{of}{last}=A{line})*Tenders!{to}2:{to}{last})"
            yield _Formula(text, getattr(row, name))

    by_buyer: _Lines = [["Line", *_KEYS.values(), *AMOUNTS.values()]]
    for n, row in enumerate(sheet.by_buyer_and_year.itertuples(), 1):
        by_buyer.append(
            [n, row.buyer, row.year, row.currency, row.tenders, *summed(row, "A", n + 1)]
        )
    first: _Lines = [["To change"], *inputs.values(), [], ["In all", *AMOUNTS.values()]]
    for row in sheet.totals.itertuples():
        first.append([row.Index, *summed(row, "E", len(first) + 1)])
    told = ["Simulated data"] * sheet.market.simulated + [sheet.headline, *assumptions(sheet)]
    others = comparisons(sheet)
    first += [
        [],
        ["As downloaded"],
        *([line] for line in told),
        [],
        list(others),
        *others.to_numpy(),
    ]
    sheets = {"Worksheet": first, "By buyer and year": by_buyer, "Tenders": _tenders(sheet)}
    if sides := sheet.comparisons.get(str(chosen.comparison)):
        sheets["Compared"] = [
            ["Side", *(FIELDS[name].label for name in _COMPARED), "Winning price"]
        ]
        for side, numbers in (("Affected", sides.own), ("Comparison", sides.others)):
            rows = sheet.market.tenders[[*_COMPARED, "winning_price"]].take(
                numbers[:_MOST_COMPARED]
            )
            sheets["Compared"] += ([side, *row] for row in rows.itertuples(False))
            if len(numbers) > len(rows):
                sheets["Compared"].append([side, f"and {len(numbers) - len(rows):,} more"])
    return _workbook(sheets, list(inputs))


def _tenders(sheet: Worksheet) -> _Lines:
    """Each has the number of its line on the sheet by buyer and year."""
    found, dates = sheet.chosen, sheet.tenders["date"]
    groups = sheet.by_buyer_and_year[["currency", "buyer", "year"]].reset_index(names="line")
    rows = sheet.tenders.assign(year=dates.dt.year.astype("Int64")).merge(groups, "left")
    growth = sheet.assumptions.growth(rows["date"])
    lines: _Lines = [["Line", "Tender", "Buyer", "Date", "Currency", "Estimate", *AMOUNTS.values()]]
    for n, row in enumerate(rows.assign(growth=growth).itertuples(), 2):
        years, over = f"IF(ISNUMBER(D{n}),MAX(Until-INT(D{n}),0)/{YEAR},0)", row.value * found.share
        formulas = (
            _Formula(f"G{n}*Share", over),
            _Formula(f"G{n}*Lowest", row.value * found.low),
            _Formula(f"G{n}*Highest", row.value * found.high),
            _Formula(f"H{n}*IF(Compound=1,(1+Yearly)^{years}-1,Yearly*{years})", over * row.growth),
            _Formula(f"H{n}+K{n}", over * (1 + row.growth)),
        )
        given = row.name, row.buyer, row.date, row.currency, row.reserve_price, row.value
        lines.append([row.line + 1, *given, *formulas])
    return lines


def _workbook(sheets: dict[str, _Lines], inputs: list[str]) -> bytes:
    """`inputs` name the cells from B2 of the first sheet down."""
    import xlsxwriter

    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"in_memory": True}) as book:
        money, day, share = (book.add_format({"num_format": one}) for one in _FORMATS)
        for name, lines in sheets.items():
            page, is_first = book.add_worksheet(name), name == "Worksheet"
            page.set_column(0, 12, 26 if is_first else 17)
            page.set_row(0, None, book.add_format({"bold": True}))
            formats = {pd.Timestamp: day, float: share if is_first else money}
            for n, line in enumerate(lines):
                for place, cell in enumerate(line):
                    if isinstance(cell, _Formula):
                        page.write_formula(n, place, cell.text, money, cell.result)
                    elif isinstance(cell, str):
                        page.write_string(n, place, cell)
                    elif pd.notna(cell):
                        page.write(n, place, cell, formats.get(type(cell)))
        for n, name in enumerate(inputs, 2):
            book.define_name(name, f"=Worksheet!$B${n}")
    return buffer.getvalue()
