"""The worksheet for damages: in words for a referral, and as Excel with live formulas."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from bidscreen import paths
from bidscreen.analyses.damages import AFFECTED, COMPARISONS, FEWEST, Worksheet
from bidscreen.analyses.market.series import YEAR
from bidscreen.errors import InputError
from bidscreen.report.page import Bullets, Paragraph, Table
from bidscreen.text import wording

_SAME_TIME = (
    "The winning price over the estimate is compared with that in {} of the same category and "
    "year. A rise in costs that both sides share does not count as overcharge. The interval allows "
    "for chance, and for how much {} differ anyway."
)
_METHODS = {
    "firms": _SAME_TIME.format("other firms' tenders", "buyers"),
    "regions": _SAME_TIME.format("other firms' tenders in other regions,", "regions"),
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


class _Formula(tuple[str, float]):
    """With its result, for programs that do not recalculate. No other cell is ever a formula."""


def as_excel(sheet: Worksheet) -> bytes:
    """The share, its limits and the interest are cells to change. All amounts follow them."""
    import xlsxwriter

    chosen, found, groups = sheet.assumptions, sheet.chosen, sheet.by_buyer_and_year
    inputs = {
        "Share": ("Share of the price paid", found.share),
        "Lowest": ("Lower limit", found.low),
        "Highest": ("Upper limit", found.high),
        "Yearly": ("Interest a year", chosen.interest / 100),
        "Compound": ("Compound (1) or simple (0)", int(chosen.compound)),
        "Until": ("Interest until", pd.Timestamp(chosen.until)),
    }
    rows = sheet.tenders.assign(
        year=sheet.tenders["date"].dt.year.astype("Int64"),
        growth=chosen.growth(sheet.tenders["date"]),
    )
    rows = rows.merge(groups[["currency", "buyer", "year"]].assign(line=groups.index + 1), "left")
    tenders: list[Sequence[Any]] = [
        ["Line", "Tender", "Buyer", "Date", "Currency", "Estimate", *AMOUNTS.values()]
    ]
    for n, row in enumerate(rows.itertuples(), 2):
        years, over = f"IF(ISNUMBER(D{n}),MAX(Until-INT(D{n}),0)/{YEAR},0)", row.value * found.share
        formulas = {
            f"G{n}*Share": over,
            f"G{n}*Lowest": row.value * found.low,
            f"G{n}*Highest": row.value * found.high,
            f"H{n}*IF(Compound=1,(1+Yearly)^{years}-1,Yearly*{years})": over * row.growth,
            f"H{n}+K{n}": over * (1 + row.growth),
        }
        given = row.line, row.name, row.buyer, row.date, row.currency, row.reserve_price, row.value
        tenders.append([*given, *map(_Formula, formulas.items())])

    def summed(row: Any, of: str, key: str) -> list[_Formula]:
        return [
            _Formula(
                (
                    f"SUMPRODUCT((Tenders!{of}2:{of}{len(tenders)}={key})*Tenders!{to}2:{to}{len(tenders)})",
                    getattr(row, name),
                )
            )
            for to, name in zip("GHIJKL", AMOUNTS, strict=True)
        ]

    by_buyer: list[Sequence[Any]] = [["Line", *_KEYS.values(), *AMOUNTS.values()]]
    for n, row in enumerate(groups.itertuples(), 2):
        by_buyer.append(
            [n - 1, row.buyer, row.year, row.currency, row.tenders, *summed(row, "A", f"A{n}")]
        )
    first: list[Sequence[Any]] = [
        ["To change", ""],
        *inputs.values(),
        [],
        ["In all", *AMOUNTS.values()],
    ]
    for row in sheet.totals.itertuples():
        first.append([row.Index, *summed(row, "E", f"A{len(first) + 1}")])
    others = comparisons(sheet)
    first += [
        [],
        ["As downloaded"],
        *([line] for line in [sheet.headline, *assumptions(sheet)]),
        [],
        list(others),
        *others.to_numpy().tolist(),
    ]
    sheets = {
        "Worksheet": first + [["Simulated data"]] * sheet.market.simulated,
        "By buyer and year": by_buyer,
        "Tenders": tenders,
    }
    if sides := sheet.comparisons.get(str(chosen.comparison)):
        names = [
            "tender_id",
            "lot",
            "buyer",
            "region",
            "category",
            "date",
            "reserve_price",
            "winning_price",
        ]
        labels = [
            "Side",
            "Tender",
            "Lot",
            "Buyer",
            "Region",
            "Category",
            "Date",
            "Estimate",
            "Winning price",
        ]
        sheets["Compared"] = [labels] + [
            [side, *row]
            for side, numbers in (("Affected", sides.own), ("Comparison", sides.others))
            for row in sheet.market.tenders[names].take(numbers).itertuples(False)
        ]
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"in_memory": True}) as book:
        money, day, share = (
            book.add_format({"num_format": one}) for one in ("#,##0.00", "yyyy-mm-dd", "0.00%")
        )
        for name, lines in sheets.items():
            page = book.add_worksheet(name)
            page.set_column(0, 12, 26 if lines is sheets["Worksheet"] else 17)
            page.set_row(0, None, book.add_format({"bold": True}))
            for n, line in enumerate(lines):
                for place, cell in enumerate(line):
                    if isinstance(cell, _Formula):
                        page.write_formula(n, place, cell[0], money, cell[1])
                    elif isinstance(cell, str):
                        page.write_string(n, place, cell)
                    elif pd.notna(cell):
                        number = (
                            (share if name == "Worksheet" else money)
                            if isinstance(cell, float)
                            else None
                        )
                        page.write(
                            n, place, cell, day if isinstance(cell, pd.Timestamp) else number
                        )
        for n, name in enumerate(inputs, 2):
            book.define_name(name, f"=Worksheet!$B${n}")
    return buffer.getvalue()
