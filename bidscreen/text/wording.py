"""Answers, reasons, numbers and lists as they read in a sentence."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Self

# "clear" is tested and not flagged; "untested" must never look like it.
Tone = Literal["plain", "alert", "caution", "clear", "untested"]
WHOLE = "In the whole dataset:"


@dataclass(frozen=True)
class Finding:
    """An answer, as a page or a report opens with it."""

    headline: str
    detail: str = ""
    tone: Tone = "plain"

    def without_green(self) -> "Finding":
        """For a place where something else has been found."""
        return Finding(self.headline, self.detail) if self.tone == "clear" else self


class Reason(StrEnum):
    """A code with its words. Subclasses list their members as `NAME = "code", "the words"`.

    Tables, the store and tests hold the code, so the words can change without changing a result.
    """

    words: str

    def __new__(cls, code: str, words: str = "") -> Self:
        member = str.__new__(cls, code)
        member._value_, member.words = code, words
        return member

    @classmethod
    def words_by_code(cls) -> dict[str, str]:
        """For `Series.map`."""
        return {member.value: member.words for member in cls}


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float, decimals: int = 1) -> str:
    return f"{share * 100:z.{decimals}f}%"


def roughly(share: float) -> str:
    """A whole percentage. Rounding must not claim all, or none."""
    whole = round(share * 100)
    return {0: "under 1%", 100: "over 99%"}.get(whole, f"{whole}%")


def money(amount: float, currency: object = None) -> str:
    """Whole units, except where that would hide the differences between small prices."""
    digits = f"{amount:,.0f}" if abs(amount) >= 10_000 else price(amount)
    return f"{digits} {currency}" if isinstance(currency, str) else digits


def price(amount: float) -> str:
    """As it was bid, for evidence."""
    return f"{amount:,.{2 if abs(amount) >= 1 else 4}f}"


def exact(number: float, places: int = 2) -> str:
    """With at least so many decimal places, and up to six where it has more."""
    more = len(f"{number:.6f}".rstrip("0").partition(".")[2])
    return f"{number:z,.{max(places, more)}f}"


def sums(by_currency: Mapping[str, float]) -> str:
    """Large amounts in words, the largest first. Currencies are never added up."""
    ordered = sorted(by_currency.items(), key=lambda pair: -pair[1])
    return listing(f"{_in_words(amount)} {currency}".strip() for currency, amount in ordered)


def _in_words(amount: float) -> str:
    for size, word in ((1e12, "trillion"), (1e9, "billion"), (1e6, "million")):
        if abs(amount) >= size * 0.9995:
            return f"{float(f'{amount / size:.3g}'):,g} {word}"
    return money(amount)


def duration(minutes: float) -> str:
    if minutes < 1:
        return "under a minute"
    if minutes < 120:
        return count(round(minutes), "minute")
    if minutes < 48 * 60:
        return count(round(minutes / 60), "hour")
    return count(round(minutes / 1440), "day")


def listing(items: Iterable[str], joiner: str = "and", most: int | None = None) -> str:
    named = list(items) or [""]
    if most and len(named) > most:
        named[most:] = [f"{len(named) - most:,} more"]
    *rest, last = named
    return f"{', '.join(rest)} {joiner} {last}" if rest else last


def quoted(names: Iterable[str], most: int = 25, longest: int | None = 60) -> str:
    return listing((f"“{name[:longest]}”" for name in names), most=most)


def tender_name(tender_id: str, lot: object) -> str:
    return f"{tender_id}, lot {lot}" if isinstance(lot, str) and lot else tender_id


def sentence(clause: str) -> str:
    """It has one full stop, also after a name such as “Alder Inc.”."""
    return f"{clause[:1].upper()}{clause[1:].removesuffix('.')}."


def uncapitalised(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:]


def shortened(name: str, longest: int) -> str:
    """Long names tend to differ at the end, so the middle is left out, in whole words if it can."""
    if len(name) <= longest:
        return name
    half = longest // 2
    start = re.sub(r"(?<=.{8}\W)\w{1,13}$", "", name[:half])[: half - 1]
    end = re.sub(r"^\w{1,13}(?=\W.{8})", "", name[-half - 1 :])[-half:]
    return f"{start}…{end}"
