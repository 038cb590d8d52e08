"""The details that can link two firms, with one key for all spellings of each value.

A key is a 64-bit hash, and 0 for no value. Whole columns are worked on at once: a register can
have millions of rows, and libraries for phone numbers and addresses take one value at a time.
"""

import ipaddress
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bidscreen.bids.firm_names import COMMON_WORDS
from bidscreen.text.languages import any_of, fold, listed
from bidscreen.text.wording import Reason

_NO_LETTER = r"[^\pL\pM\pN]+"
# The calling codes of ITU-T E.164: none begins with another.
_COUNTRY = r"(?:\+|00)(?:[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3})"
_ONE_DIGIT = "|".join(f"{digit}{{6,}}" for digit in range(10))
_FILLER = rf"^\pL{{0,2}}0?(?:{_ONE_DIGIT}|1234567(?:8|89|890)?|9876543210?)$"
_STARS = r"\*|•|##|\?\?|x{4}"
_CROSSES = rf"{_STARS}|…|\.\.\.|(?:^|\PL)xx+(?:\PL|$)|\.x\b"


class Aside(Reason):
    """Why a shared value links nobody."""

    NOTHING = "nothing", "It stands for no value"
    MASKED = "masked", "It is masked"
    VAGUE = "vague", "It is incomplete, or points at no one place"
    MANY = "many", "Many firms share it"


def _folded(text: pd.Series) -> pd.Series:
    lower, foreign = text.str.lower(), ~text.str.isascii()
    return lower.mask(foreign, text[foreign].map(fold)) if foreign.any() else lower


def _replaced(text: pd.Series, *changes: tuple[str, str]) -> pd.Series:
    for pattern, by in changes:
        changed = pc.replace_substring_regex(pa.array(text), pattern, by)
        text = pd.Series(changed, dtype="str").set_axis(text.index)
    return text


def _hashed(text: pd.Series) -> np.ndarray:
    hashes = pd.util.hash_array(text.to_numpy(object), categorize=False).view(np.int64)
    return np.where(text != "", hashes, 0)


def _summed(text: pd.Series, keys_of: Callable[[pd.Series], np.ndarray]) -> np.ndarray:
    """The sum of its words' keys, which is the same in any order. A word is worked on once."""
    words = pc.utf8_split_whitespace(pa.chunked_array(pa.array(text)).combine_chunks())
    codes, distinct = pd.factorize(pd.Series(words.flatten(), dtype="str"))
    keys = keys_of(pd.Series(distinct))
    total = np.zeros((len(text), *keys.shape[1:]), np.int64)
    np.add.at(total, np.asarray(pc.list_parent_indices(words)), keys[codes])
    return total


@cache
def _synonyms(kind: str) -> dict[str, str]:
    return {word: words[0] for words in listed(f"registers.same.{kind}") for word in words}


def _of_words(kind: str, words: pd.Series) -> np.ndarray:
    """Two columns: each word's key, and the same unless it is a legal form or a title."""
    words = words.map(_synonyms(kind)).astype("str").fillna(words)
    # Müller is also written Mueller.
    keys = _hashed(_replaced(words, (r"(^|[^aeiouq])([aou])e(\pL)", r"\1\2\3")))
    return np.column_stack(
        [keys, keys * ~words.isin(COMMON_WORDS.union(listed("registers.names.titles")))]
    )


def _bag(kind: str, text: pd.Series, *changes: tuple[str, str]) -> np.ndarray:
    def of_written(words: pd.Series) -> np.ndarray:
        parted = _replaced(_folded(words), *changes, (_NO_LETTER, " "))
        return _summed(parted, partial(_of_words, kind))

    return _summed(text, of_written)


def name_keys(text: pd.Series) -> np.ndarray:
    """Two columns: for the whole name, and for the name without a legal form or a title."""
    keys = _bag("name", text, (r"[./'’]", ""))
    return np.where(keys == 0, keys[:, :1], keys)


def number_keys(text: pd.Series) -> np.ndarray:
    """Of ids and accounts. Spreadsheets drop leading zeros, and OCDS adds the register's code."""
    noise = rf"^iban|^[a-z]{{2}}-[a-z][a-z_]+-0*|^0+|{_NO_LETTER}"
    return _hashed(_replaced(text.str.lower(), (noise, "")))


def _address_keys(text: pd.Series) -> np.ndarray:
    """Words may come in any order, but “Flat 3, 12 Mill Lane” is not “Flat 12, 3 Mill Lane”."""
    ending = rf"({any_of('registers.address.endings')})(?:\PL|$)"
    words = _bag(
        "address", text, (r"^(p)\.(o)\.?|['’]", r"\1\2"), (r"\d+", r" \0 "), (ending, r" \1 ")
    )[:, 0]
    return words + _hashed(_replaced(text, (r"(?:\D|\d{4,})+", " ")).str.strip())


def _phone_keys(text: pd.Series) -> np.ndarray:
    """The national number, without an extension, a country's code or a trunk prefix."""
    digits = _replaced(text, (r"(?i)(?:ext|x|доб)\W*\d{1,5}$|[^\d+]", ""))
    return _hashed(_replaced(digits, (rf"^{_COUNTRY}0*|^0+|^[178](\d{{10}})$", r"\1")))


def _email_keys(text: pd.Series) -> np.ndarray:
    return _hashed(_replaced(text.str.lower(), (r"^mailto:|^.*<|[>\s]", "")))


def _ip_keys(text: pd.Series) -> np.ndarray:
    def shortest(address: str) -> str:
        with suppress(ValueError):
            return ipaddress.ip_address(address).compressed
        return address

    ports = r"^\[(.*)\](?::\d+)?$|^(?:::ffff:)?([\d.]+)(?::\d+|/32)?$"
    text = _replaced(text.str.lower(), (ports, r"\1\2"), (r"\b0+(\d)", r"\1"))
    return _hashed(text.mask(long := text.str.contains(":"), text[long].map(shortest)))


def _account_keys(text: pd.Series) -> np.ndarray:
    return name_keys(text)[:, 0]


@dataclass(frozen=True)
class Kind:
    """words: reads after "they share". many: so many firms with one value are not linked by it.
    complete, masked: patterns in lower case. between: what separates the values in one cell.
    keys: none for people and companies, which the register identifies.
    """

    words: str
    many: int
    keys: Callable[[pd.Series], np.ndarray] | None = None
    complete: str = ""
    masked: str = _STARS
    between: str = "|;"


_A_HOUSE = r"\pL.*(?:^|\D)\d{1,3}(?:\D|$)|(?:^|\D)\d{1,3}\D*\pL|\d.* .* | .*\d.* | .* .*\d|( .*){4}"
_A_PHONE, _AN_IP = r"(?:\d\D*){7}", r"\d\.\d+\.\d+\.0*[1-9]|:.*:.*[^:1]|:.*:.*\w1$|\w::1$"
# The most telling come first.
KINDS = {
    "owner": Kind("an owner", 10),
    "bank_account": Kind("a bank account", 10, number_keys, r"(?:\d\D*){3}", _CROSSES),
    "director": Kind("a director", 8),
    "ip_address": Kind("an IP address", 8, _ip_keys, _AN_IP, _CROSSES, "|;,"),
    "submitted_by": Kind("a sender", 8, _account_keys),
    "phone": Kind("a phone number", 8, _phone_keys, _A_PHONE, _CROSSES, "|;,"),
    "email": Kind("an e-mail address", 8, _email_keys, r"\S@\S+\.\S", _CROSSES, "|;,"),
    "address": Kind("an address", 8, _address_keys, _A_HOUSE, between="|"),
}
KIND = pd.CategoricalDtype(list(KINDS), ordered=True)
PEOPLE = ("owner", "director")


def values_of(kind: str, cells: pd.Series) -> pd.Series:
    """A row per value, under the index of its cell."""
    text, marks = cells.dropna().astype("str"), f"[{KINDS[kind].between}]"
    if (several := text.str.contains(marks)).any():
        parts = text[several].str.split(marks, regex=True).explode().astype("str").str.strip()
        text = pd.concat([text[~several], parts[parts != ""]])
    return text


def keys_of(kind: str, values: pd.Series) -> np.ndarray:
    """Kinds share no key. A value without any, such as a dash, goes by how it is written."""
    codes, distinct = pd.factorize(values)
    text, rule = pd.Series(distinct, dtype="str"), KINDS[kind].keys
    keys = rule(text) if rule else np.zeros(len(text), np.int64)
    keys[keys == 0] = _hashed(text[keys == 0])
    return keys[codes] + list(KINDS).index(kind)


def faults_of(kind: str, values: pd.Series) -> pd.Series:
    """For each value that says nothing of its firm, an `Aside`."""
    codes, distinct = pd.factorize(values)
    text, about = pd.Series(distinct, dtype="str").str.lower(), KINDS[kind]
    words = any_of("labels.nobody", "registers.cells.nothing")
    whole, national = (
        _replaced(text, (rf"{one}{_NO_LETTER}", "")) for one in ("", f"^{_COUNTRY}|")
    )
    faults = {
        Aside.NOTHING: text.str.contains(rf"^[^\pL\pN*]*(?:{words})?[^\pL\pN*]*$")
        | whole.str.contains(_FILLER)
        | national.str.contains(_FILLER),
        Aside.MASKED: text.str.contains(about.masked),
        Aside.VAGUE: ~text.str.contains(about.complete)
        | text.str.contains(r"^(?:127\.|192\.168\.|169\.254\.)\d+\.|^\d[.,]\d+e\+\d+$"),
    }
    found = np.select(list(faults.values()), range(len(faults)), -1)
    return pd.Series(pd.Categorical.from_codes(found[codes], list(map(str, Aside))), values.index)
