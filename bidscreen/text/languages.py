"""The words of many languages in `words/`, and one spelling for the ways of typing a name."""

import functools
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

# Accents only: the marks of Indic and Japanese scripts tell words apart.
_ACCENTS = re.compile("[\u0300-\u036f]")
# Letters that Unicode does not split into a plain letter and an accent.
_LETTERS = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ı": "i", "ə": "a", "æ": "ae", "œ": "oe"}
)


def fold(text: str) -> str:
    """Lower case and without accents: “Łódź” is “lodz”."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_LETTERS)


def plain(name: str) -> str:
    """Folded words without punctuation: “BidValue_(€)” is “bid value”."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.replace("№", " no ").replace("º", ""))
    return " ".join(re.findall(r"[^\W_]+", fold(spaced)))


@functools.cache
def _file(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "words" / f"{name}.toml").read_text("utf-8"))


def listed(path: str) -> Any:
    """A list or a table of lists: "labels.sums" is `sums` in `words/labels.toml`."""
    name, *keys = path.split(".")
    return functools.reduce(dict.__getitem__, keys, _file(name))


def any_of(*paths: str) -> str:
    """A regular expression for any entry of these lists."""
    return f"(?:{'|'.join(entry for path in paths for entry in listed(path))})"


@functools.cache
def whole_word(path: str) -> re.Pattern[str]:
    """For folded text, in which Korean syllables are split into their letters."""
    entries = (entry if entry.isascii() else fold(entry) for entry in listed(path))
    return re.compile(rf"\b(?:{'|'.join(entries)})\b")
