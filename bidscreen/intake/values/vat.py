"""Amounts with and without VAT. They are never compared until a rate puts them on one basis."""

import re

import pandas as pd

from bidscreen.bids.schema import RULED_OUT, TENDER_KEY
from bidscreen.intake.remarks import Remarks
from bidscreen.intake.values import cells, words
from bidscreen.text import languages, wording
from bidscreen.text.languages import any_of

# Each amount, and the column that says whether it includes VAT.
BASES = {"price": "vat_included", "reserve_price": "reserve_vat_included"}


def _phrases(side: str) -> re.Pattern[str]:
    before, after, alone = (any_of(f"money.vat.{side}.{at}") for at in ("before", "after", "alone"))
    tax = any_of("money.vat.tax")
    return re.compile(rf"\b(?:{before}(?: \w+){{0,2}} {tax}|{tax} {after}|{alone})\b")


_WITHOUT, _WITH = _phrases("without"), _phrases("with")


def stated_in(text: str) -> bool | None:
    """Whether a header or a cell says that VAT is included."""
    plain = languages.plain(re.sub(r"\+", " plus ", text).lower())
    return False if _WITHOUT.search(plain) else True if _WITH.search(plain) else None


def stated_by(text: pd.Series) -> pd.Series:
    def bases(distinct: pd.Series) -> pd.Series:
        # Under the header “VAT”, a cell says just “excluded”.
        said = distinct.map(lambda cell: stated_in(f"vat {cell} vat"), na_action="ignore")
        return words.flags(distinct).fillna(said.astype("boolean"))

    return cells.on_distinct(text, bases)


def bases_of(rows: pd.DataFrame, columns: dict[str, str], remarks: Remarks) -> dict[str, pd.Series]:
    """The BASES that a column or an amount's header gives."""
    found = {}
    for amount, name in BASES.items():
        in_header = stated_in(columns.get(amount, ""))
        if name in rows:
            text = cells.value_text(rows[name])
            basis = stated_by(text)
            remarks.blank(rows, name, text.notna() & basis.isna(), "neither yes nor no")
            found[name] = basis if in_header is None else basis.fillna(in_header)
        elif in_header is not None:
            found[name] = pd.Series(in_header, rows.index, "boolean")
    return found


def on_one_basis(bids: pd.DataFrame, remarks: Remarks) -> pd.DataFrame:
    """Bids that agree stay as written, and their estimate follows. Others go to net amounts."""
    if "vat_included" not in bids or "price" not in bids:
        return bids
    gross = bids["vat_included"].astype("float64").where(bids["price"].notna())
    counts = ~words.has_status(bids, *RULED_OUT)
    tenders = [bids[name] for name in TENDER_KEY]
    basis = gross.where(counts).groupby(tenders).transform("min")
    mixed = basis < gross.where(counts).groupby(tenders).transform("max")
    amounts = bids.columns.intersection(["reserve_price", "floor_price"])
    of_estimate = bids.get("reserve_vat_included", pd.Series(index=bids.index)).astype("float64")
    gap = (basis - of_estimate).fillna(0).where(bids[amounts].notna().any(axis=1), 0)
    if not mixed.any() and not gap.any():
        return bids
    cause = _cause(bids, mixed, gap != 0)
    if remarks.options.vat_rate is not None:
        factor = 1 + remarks.options.vat_rate / 100
        remarks.notes.append(
            f"{cause} They were put on one basis with {remarks.options.vat_rate:g}% VAT."
        )
        shifts = {"price": (basis - gross).fillna(0), **dict.fromkeys(amounts, gap)}
        return bids.assign(**{n: (bids[n] * factor**by).round(6) for n, by in shifts.items()})
    text = f"{cause} They are not compared until a rate is given. What is the VAT rate?"
    remarks.ask("vat_rate", text, "--vat-rate PERCENT", waits=False)
    bids = bids.assign(**{name: bids[name].mask(gap != 0) for name in amounts})
    return _as_two_currencies(bids, gross.where(mixed))


def _cause(bids: pd.DataFrame, mixed: pd.Series, estimate_differs: pd.Series) -> str:
    def tenders(among: pd.Series) -> str:
        found = bids[among].drop_duplicates(TENDER_KEY)["tender_id"]
        return f"In {wording.count(len(found), 'tender')}, such as “{found.iloc[0]}”,"

    causes = {"some bids include VAT and others do not": mixed}
    causes["the bids and the estimate differ in VAT"] = estimate_differs
    return " ".join(f"{tenders(among)} {what}." for what, among in causes.items() if among.any())


def _as_two_currencies(bids: pd.DataFrame, gross: pd.Series) -> pd.DataFrame:
    """The currency is stored and exported, so the bids stay apart wherever they go."""
    if gross.isna().all():
        return bids
    currency = bids.get("currency", pd.Series(index=bids.index, dtype="str"))
    marked = currency.fillna("") + " " + gross.map({0: "NET", 1: "GROSS"}).astype("str")
    return bids.assign(currency=marked.str.strip().fillna(currency))
