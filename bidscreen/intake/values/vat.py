"""Amounts with and without VAT. They are never compared until a rate puts them on one basis."""

import re

import pandas as pd

from bidscreen.bids.schema import RULED_OUT, TENDER_KEY
from bidscreen.intake import vocabulary
from bidscreen.intake.options import ReadOptions
from bidscreen.intake.questions import Question
from bidscreen.intake.remarks import Remarks
from bidscreen.intake.values import cells, words
from bidscreen.text import wording

# Each amount, and the column that says whether it includes VAT.
BASES = {"price": "vat_included", "reserve_price": "reserve_vat_included"}

_TAX = r"(?:vat|tax|taxes|gst|mwst|ust|mehrwertsteuer|umsatzsteuer|tva|iva|ндс|пдв|btw|impuestos)"
_WITHOUT = re.compile(
    rf"\b(?:(?:ex[ck]l\w*|ex|without|before|plus|zzgl|zuzuglich|ohne|hors|senza|oltre|sin|mas|sem"
    rf"|без|net|netto|(?:not|no|non|nicht|nao) in[ck]\w*|s)(?: \w+){{0,2}} {_TAX}"
    rf"|{_TAX} (?:exclu\w+|esclus\w+|(?:not|no|non|nao) in\w+)|net|nett[oa]\w*|neto|ht|htva)\b"
)
_WITH = re.compile(
    rf"\b(?:(?:in[ck]l\w*|inc|with|after|mit|avec|con|com|c|с|з)(?: \w+){{0,2}} {_TAX}"
    rf"|{_TAX} (?:inclu\w+|compres\w+|compris\w*)|gross|brutto\w*|bruto|lordo|ttc|tvac)\b"
)


def stated_in(text: str) -> bool | None:
    """Whether a header or a cell says that VAT is included."""
    plain = vocabulary.words(re.sub(r"\+", " plus ", text).lower())
    return False if _WITHOUT.search(plain) else True if _WITH.search(plain) else None


def stated_by(text: pd.Series) -> pd.Series:
    def bases(distinct: pd.Series) -> pd.Series:
        # Under the header “VAT”, a cell says just “excluded”.
        said = distinct.map(lambda cell: stated_in(f"vat {cell} vat"), na_action="ignore")
        return words.flags(distinct).fillna(said.astype("boolean"))

    return cells.on_distinct(text, bases)


def understand(
    rows: pd.DataFrame, columns: dict[str, str], remarks: Remarks
) -> dict[str, pd.Series]:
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


def on_one_basis(bids: pd.DataFrame, options: ReadOptions, remarks: Remarks) -> pd.DataFrame:
    """Bids that agree stay as written, and their estimate follows. Others go to net amounts."""
    if "vat_included" not in bids or "price" not in bids:
        return bids
    gross = bids["vat_included"].astype("float64").where(bids["price"].notna())
    counts = ~bids.get("status", bids["lot"]).isin(RULED_OUT)
    tenders = [bids[name] for name in TENDER_KEY]
    basis = gross.where(counts).groupby(tenders).transform("min")
    mixed = basis < gross.where(counts).groupby(tenders).transform("max")
    amounts = bids.columns.intersection(["reserve_price", "floor_price"])
    of_estimate = bids.get("reserve_vat_included", pd.Series(index=bids.index)).astype("float64")
    gap = (basis - of_estimate).fillna(0).where(bids[amounts].notna().any(axis=1), 0)
    if not mixed.any() and not gap.any():
        return bids
    cause = _cause(bids, mixed, gap != 0)
    if options.vat_rate is not None:
        factor = 1 + options.vat_rate / 100
        remarks.notes.append(f"{cause} They were put on one basis with {options.vat_rate:g}% VAT.")
        shifts = {"price": (basis - gross).fillna(0), **dict.fromkeys(amounts, gap)}
        return bids.assign(**{n: (bids[n] * factor**by).round(6) for n, by in shifts.items()})
    text = f"{cause} They are not compared until a rate is given. What is the VAT rate?"
    remarks.optional.append(Question("vat_rate", text, "--vat-rate PERCENT"))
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
