"""Words in cells: statuses, yes and no, award rules, and labels that are no firm's name."""

import functools
import re
from collections.abc import Collection, Mapping

import pandas as pd

from bidscreen.bids.schema import AWARD_RULES
from bidscreen.intake import vocabulary
from bidscreen.intake.values import cells, numbers
from bidscreen.text import languages
from bidscreen.text.languages import any_of, listed

WON, LOST, CANCELLED = "won", "lost", "cancelled"
# The column of a price's footnote mark, while a table is read.
FOOTNOTE = "footnote"

_NOBODY = f"(?i)^{any_of('labels.nobody')}$"
_SUMS, _AVERAGES = any_of("labels.sums"), any_of("labels.averages")
_CURRENCIES = "|".join(map(re.escape, numbers.CURRENCIES))
# What may follow the name of a figure, as in “Total of all bids (CHF, excl. VAT):”.
_QUALIFIED = rf"(?:[ ,.]+(?:{any_of('labels.qualifiers')}|{_CURRENCIES})| ?\(.*\))*[*:. ]*$"
TOTAL = rf"(?i)^(?:{any_of('labels.before_sums')}[ -]?)?{_SUMS}{_QUALIFIED}"
SUBTOTAL = f"(?i) {any_of('labels.subtotals')}$"
STATISTIC = f"(?i)^{any_of('labels.statistics')}{_QUALIFIED}"
BARE_AVERAGE = f"(?i)^{_AVERAGES}{_QUALIFIED}"
# A firm may bear these names too, so they only mark a row whose amount is to be looked at.
AVERAGE = rf"(?i)(?:^|\PL){_AVERAGES}(?:\PL|$)|^{any_of('labels.short_averages')}{_QUALIFIED}"
EXTREME = f"(?i)^{any_of('labels.extremes')}{_QUALIFIED}"
NAMES_A_SUM = rf"(?i)(?:^|\PL)(?:sub)?{_SUMS}(?:\PL|$)"
NAMES_A_SUBTOTAL = rf"(?i)(?:^|\PL){any_of('labels.partial_sums')}"
COMPUTED = rf"{NAMES_A_SUM}|{AVERAGE}|{EXTREME}"
DITTO = f"(?i)^{any_of('labels.ditto')}$"
ESTIMATE = (
    rf"(?i)^-est-$|^(?:(?:the )?{any_of('labels.whose_estimate')}['’]?s?['’.]? )?(?:cost )?"
    rf"{any_of('labels.estimates', 'columns.fields.reserve_price')}{_QUALIFIED}"
).replace("d'", "d['’]")


def spelling(word: str) -> str:
    """What a word is known by. The rank -1 is not the rank 1."""
    negative = re.match(r"\s*[-−–]\d", word)
    return ("-" if negative else "") + (vocabulary.key(re.sub(r"(?<=\d)\.0+$", "", word)) or word)


@functools.cache
def _status_of() -> dict[str, str]:
    meanings = listed("statuses.meanings")
    return {spelling(word): status for status in meanings for word in meanings[status]}


@functools.cache
def _flag_of() -> dict[str, bool]:
    lists = {"statuses.yes": True, "statuses.meanings.won": True, "statuses.no": False}
    return {spelling(word): flag for path, flag in lists.items() for word in listed(path)}


def statuses(text: pd.Series, stated: Mapping[str, str]) -> pd.Series:
    """One of the schema's statuses, WON, LOST or CANCELLED, and missing for an unknown word."""
    # Beside "successful", it can only mean that the bid lost.
    beside = {"unsuccessful": LOST} if cells.matches(text, "(?i)^successful$").any() else {}
    known = _status_of() | beside | {spelling(word): status for word, status in stated.items()}

    def status(word: str) -> str | None:
        key = spelling(word)
        return known.get(key, "disqualified" if key.startswith("notadmitted") else None)

    return cells.mapped(text, status)


def has_status(bids: pd.DataFrame, *among: str) -> pd.Series:
    """False for every row of a table that has no statuses."""
    return bids["status"].isin(among) if "status" in bids else pd.Series(False, bids.index)


def flags(text: pd.Series) -> pd.Series:
    def flag(word: str) -> bool | None:
        key = spelling(re.sub(r"[.,]0+$", "", word))
        return None if word.startswith("-") else _flag_of().get(key)

    return cells.mapped(text, flag, "boolean")


def marks(text: pd.Series) -> pd.Series:
    """Like `flags`, where one sign that is no word, such as a star or a tick, means yes."""
    known = flags(text)
    others = text[known.isna()].dropna().drop_duplicates()
    is_sign = len(others) == 1 and cells.matches(others, r"^[^\pL\pN]+$|^\pL$").all()
    return known.mask(text.isin(others), True) if is_sign and not known.any() else known


def rounds(text: pd.Series) -> pd.Series:
    """The number of each round of bidding. One that is called final comes after all others."""

    def number(word: str) -> int | None:
        last = languages.whole_word("columns.last_round").search(languages.plain(word))
        return 100 if last else 0 if word == "0" else vocabulary.number_in(word) or None

    return cells.mapped(text, number, "float64")


def award_rules(text: pd.Series, stated: Mapping[str, str]) -> pd.Series:
    """One of the AWARD_RULES, and missing for an unknown word."""
    known = {rule: rule for rule in AWARD_RULES}
    known |= {languages.plain(word): rule for word, rule in stated.items()}
    patterns = {rule: "|".join(each) for rule, each in listed("procedures.criteria").items()}

    def rule(word: str) -> str | None:
        plain = languages.plain(word)
        fitting = (rule for rule, pattern in patterns.items() if re.search(pattern, plain))
        return known.get(plain) or next(fitting, None)

    return cells.mapped(text, rule)


def names(column: pd.Series, firms: Collection[str] = ()) -> pd.Series:
    """Bids by “unknown” are not by one firm, unless it is among the `firms`, in lower case."""

    def real(distinct: pd.Series) -> pd.Series:
        text = cells.value_text(distinct)
        # Among numbered firms, 0 is one of them.
        numbered = cells.matches(text, r"^\d+$").sum() > 1
        text = text.mask(cells.matches(text, _NOBODY) & ~(numbered & (text == "0")))
        return text.mask((own := distinct.astype("str")).str.lower().isin(firms), own)

    return cells.on_distinct(column, real)
