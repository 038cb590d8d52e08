"""The fields that a column's name may stand for. The names are in `text/words/columns.toml`."""

import functools
import re
from collections.abc import Iterator

from bidscreen.intake.options import LABELS
from bidscreen.text.languages import listed, plain, whole_word

_LINKS = frozenset(listed("columns.ignored.links"))
_UNITS = whole_word("columns.ignored.units")


def key(name: str) -> str:
    """The same for “Date de dépôt” and “date_depot”."""
    return "".join(word for word in plain(name).split() if word not in _LINKS)


@functools.lru_cache(10_000)
def fields_named(header: str) -> dict[str, int]:
    """The fields that a header may stand for, each with a rank. Rank 0 is the field's own name."""
    if found := _known().get(key(header)):
        return found
    bare = re.sub(r"\(.*?\)|\[.*?\]", " ", header)
    # The capital in “MwSt” begins no new word, and the one in “PriceEur” does.
    spellings = (bare, _UNITS.sub(" ", plain(bare)), _UNITS.sub(" ", plain(bare.lower())))
    found = next(filter(None, (_known().get(key(one)) for one in spellings)), {})
    return {field: rank + 1 for field, rank in found.items()}


def hints_at(what: str, header: str) -> bool:
    """Whether a header has one of the words that are listed for `what` under [hints]."""
    return bool(whole_word(f"columns.hints.{what}").search(plain(header)))


def has_a_word_for(header: str, *fields: str) -> bool:
    return any(
        fields_named(word).keys() & fields for word in re.findall(r"[^\W\d]+", plain(header))
    )


def number_in(name: str) -> int:
    """As in “Round 2” or “Second bid”, and 0 without one."""
    words, ordinals = plain(name), enumerate(listed("columns.ordinals"), 1)
    spelled = (number for number, each in ordinals if set(each) & set(words.split()))
    digits = re.search(r"(?<!\d)\d\d?(?!\d)", words)
    return int(digits[0]) if digits else next(spelled, 0)


def names_a_discount(header: str) -> bool:
    return hints_at("discount", header) and not hints_at("after_discount", header)


@functools.cache
def _known() -> dict[str, dict[str, int]]:
    known: dict[str, dict[str, int]] = {}
    for field, label in LABELS.items():
        for rank, name in enumerate([field, label, *_names_of(field)]):
            known.setdefault(key(name), {}).setdefault(field, rank)
    return known


def _names_of(field: str) -> Iterator[str]:
    parts = listed("columns.parts")
    for entry in listed("columns.fields").get(field, ()):
        if isinstance(entry, str):
            yield entry
            continue
        for subject in parts[entry["subject"]]:
            for word in (word for part in entry["with"] for word in parts[part]):
                joined = f"{word} {subject}", f"{subject} {word}", f"{subject}s {word}"
                yield from joined if word else [subject]
