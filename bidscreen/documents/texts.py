"""What a text can give away: a rival's name, contacts, copied passages and misspellings."""

import functools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from spellchecker import SpellChecker

from bidscreen.bids.firm_names import COMMON_WORDS
from bidscreen.documents import Side
from bidscreen.documents.reading import Document
from bidscreen.text.languages import any_of, fold, listed

# Texts are compared by their runs of so many words, or shingles (Broder 1997).
_SHINGLE = 6
# A passage goes on past so many changed words. Its different words have so many letters.
_GAP, _ENOUGH_LETTERS = 12, 140
_AROUND, _LONGEST = 60, 400
# Chinese and Japanese have no spaces. Numbers are no words, since a copy gets its own prices.
# Nor are the answers to a form, which would make its short lines look like new text.
_LETTER = r"[^\W\d_\u3040-\u9fff]"
_WORD = re.compile(
    rf"(?i)[\u3040-\u9fff]|(?<!{_LETTER})(?!{any_of('documents.answers')}\b){_LETTER}+"
)
_ADDRESS = re.compile(r"(?i)(?<![\w.+-])(?:[\w.+-]{1,64}@|www\.)([\w-]+(?:\.[\w-]+)+)")
_NUMBER = re.compile(r"(?<![\w.,])[+(]?\d(?:[ ().\-/]{0,2}\d){7,14}(?!\w)")
_PHONE = re.compile(r"\+.*|\(\d{2,4}\).*|\d{3}-\d{3}-\d{4}")
_PHONE_LABEL = re.compile(rf"\b{any_of('documents.phone')}\W{{1,4}}$")
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?\d{1,3})?\b")
_DOUBLE = re.compile(r"(.)(?=\1)")
# The count that the dictionaries give to a word which they have hardly seen in use.
_RARE = 100
Span = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Text:
    document: Document

    @cached_property
    def whole(self) -> str:
        content = self.document.content
        said = "; ".join(filter(None, [*content.titles, content.author, content.editor]))
        text = content.text + (f"\n[Properties: {said}]" if said else "")
        return unicodedata.normalize("NFKC", text).replace("\xad", "")

    @cached_property
    def written(self) -> list[str]:
        return _WORD.findall(self.whole)

    @cached_property
    def words(self) -> list[str]:
        folded = {word: fold(word) for word in set(self.written)}
        return [folded[word] for word in self.written]

    @cached_property
    def lower_case(self) -> set[str]:
        """Ordinary words, as against names, acronyms and the parts of addresses."""
        return {word for word in set(_WORD.findall(_ADDRESS.sub("", self.whole))) if word.islower()}

    @cached_property
    def _starts(self) -> list[int]:
        return [word.start() for word in _WORD.finditer(self.whole)]

    def span(self, first: int, last: int) -> Span:
        return self._starts[first], self._starts[last] + len(self.written[last])

    def side(self, span: Span) -> Side:
        start, end = span
        found = self.whole[start:end]
        before = (
            re.sub(r"^\S*", "…", self.whole[start - _AROUND : start]) if start > _AROUND else ""
        )
        after = re.sub(r"(?<=.{30})\s\S*$", " …", self.whole[end : end + _AROUND], flags=re.S)
        after = after.partition("\n[")[0]
        if len(found) > _LONGEST:
            found, after = found[:_LONGEST], "…"
        parts = (re.sub(r"\s+", " ", part) for part in (found, before or self.whole[:start], after))
        return Side(self.document.firm, self.document.name, *parts)

    @cached_property
    def shingles(self) -> np.ndarray:
        """A hash for the run that starts at each word."""
        hashes = np.array([hash(word) for word in self.words], np.int64)
        runs = np.zeros(max(len(hashes) - _SHINGLE + 1, 0), np.int64)
        for step in range(_SHINGLE):
            runs = runs * 1_000_003 + hashes[step : step + len(runs)]
        return runs

    def passages(self, shared: np.ndarray, ordinary: np.ndarray) -> list[np.ndarray]:
        """The places of the words of each long passage. Both masks are of the shingles."""
        runs = self._runs(shared, ordinary)
        return [
            run for run in runs if len("".join({self.words[at] for at in run})) >= _ENOUGH_LETTERS
        ]

    def _runs(self, shared: np.ndarray, ordinary: np.ndarray) -> list[np.ndarray]:
        """No word of an `ordinary` shingle counts, or like answers would join a form's lines."""
        if not shared.any():
            return []
        inside, aside = (np.convolve(mask, np.ones(_SHINGLE)) > 0 for mask in (shared, ordinary))
        places = np.flatnonzero(inside & ~aside)
        return np.split(places, np.flatnonzero(np.diff(places) > _GAP + 1) + 1)

    def echo(self, other: "Text", run: np.ndarray) -> np.ndarray:
        """The places of the words that repeat a passage of another text."""
        shared = np.isin(self.shingles, other.shingles[run[0] : run[-1] - _SHINGLE + 2])
        return max(self._runs(shared, np.zeros(len(shared))), key=len, default=run[:0])

    def contacts(self, firms: Sequence[str]) -> Iterator[tuple[str, Span, bool]]:
        """Each with a key for all its spellings, and whether it plainly is a contact."""
        names = [name for firm in firms if len(name := "".join(core_of(firm))) > 3]
        for found in _ADDRESS.finditer(self.whole):
            domain = found[1].lower()
            if any(name in domain.replace("-", "") for name in names):
                yield domain, found.span(), True
            elif "@" in found[0] and not re.search(any_of("documents.public_domains"), domain):
                yield found[0].lower(), found.span(), True
        for found in _NUMBER.finditer(self.whole):
            label = fold(self.whole[max(found.start() - 20, 0) : found.start()])
            is_phone = bool(_PHONE.fullmatch(found[0]) or _PHONE_LABEL.search(label))
            # The last digits are the same with and without the country's code.
            if len(set(digits := re.sub(r"\D", "", found[0])[-8:])) > 1:
                yield digits, found.span(), is_phone
        for found in _IBAN.finditer(self.whole):
            iban = found[0].replace(" ", "")
            # The check digits of ISO 13616.
            if int("".join(str(int(sign, 36)) for sign in iban[4:] + iban[:4])) % 97 == 1:
                yield iban, found.span(), True

    def mentions(self, firm: str, ordinary: set[str], own: Sequence["Text"]) -> Span | None:
        """Where it names this firm. “Birch Road” and “Stone is laid” name no Birch and no Stone."""
        core = core_of(firm)
        for first, last in self._places(core):
            span = self.span(first, last)
            before, after = (
                self.whole[max(span[0] - 3, 0) : span[0]],
                self.whole[span[1] : span[1] + 40],
            )
            next_word = re.match(r",? ([^\W\d_][\w.]*)", after)
            follows = fold(next_word[1]).replace(".", "") if next_word else ""
            if follows in COMMON_WORDS - set(listed("legal_forms.fillers")):
                return self.span(first, last + 1)
            if len(core) > 1:
                is_name = not ordinary.issuperset(core) or all(
                    word[0].isupper() or len(word) < 4 for word in self.written[first : last + 1]
                )
            elif next_word and next_word[1][0].isupper():
                is_name = any(any(text._places([*core, follows])) for text in own)
            else:
                is_name = core[0] not in ordinary and bool(re.search(r"[^.!?\s] $", before))
            if is_name:
                return span
        return None

    def _places(self, words: list[str]) -> Iterator[tuple[int, int]]:
        if len("".join(words)) > 2 and words[0] in self.words:
            for at, word in enumerate(self.words):
                found = word == words[0] and self.words[at : at + len(words)] == words
                if found and not self.written[at].islower():
                    yield at, at + len(words) - 1

    @cached_property
    def language(self) -> str:
        """That of its commonest small words, if there is a dictionary for it."""
        small, used = listed("documents.languages"), set(self.words)
        best = max(
            small, key=lambda language: sum(map(set(small[language]).__contains__, self.words))
        )
        return best if len(used.intersection(small[best])) > 2 else ""


def core_of(firm: str) -> list[str]:
    """The words of a name, without a legal form at either end. “Firm 2” has none."""
    words = _WORD.findall(fold(re.sub(r"\(.*\)|\.", "", firm)))
    while words and words[-1] in COMMON_WORDS:
        words.pop()
    while words and words[0] in COMMON_WORDS:
        words.pop(0)
    placeholder = re.fullmatch(rf"{any_of('documents.unnamed')}( \w)?", " ".join(words))
    return [] if placeholder else words


@functools.lru_cache(maxsize=3)
def _dictionary(language: str) -> SpellChecker:
    return SpellChecker(language, distance=1)


def is_mistake(word: str, language: str) -> bool:
    """Whether it is one slip away from a common word, and no word itself.

    Dictionaries lack many endings, compounds and terms of trade, so not every slip counts.
    """
    if not language or not 6 <= len(word) <= 25 or word in (known := _dictionary(language)):
        return False
    if word in _dictionary("en") or re.sub(any_of("documents.variants"), "", word) in known:
        return False
    is_compound = any(word[:at] in known and word[at:] in known for at in range(4, len(word) - 2))
    for right in known.candidates(word) or ():
        if known[right] <= _RARE or right[0] != word[0] or not right.isalpha():
            continue
        swapped = sorted(right) == sorted(word) and word[-2:] not in ("re", "es")
        doubled = _DOUBLE.sub("", right) == _DOUBLE.sub("", word)
        if swapped or (doubled and not is_compound):
            return True
        changed = {c for pair in zip(word, right, strict=False) if len({*pair}) > 1 for c in pair}
        slip = len(right) != len(word) or changed <= {*"aeiouy"}
        # Short terms of trade are often one letter away from some word.
        if (
            language == "en"
            and slip
            and len(word) > 7
            and right[-1] == word[-1]
            and not is_compound
        ):
            return True
    return False
