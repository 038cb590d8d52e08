"""Comparing the offers, after setting aside what the buyer or the software put into them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from bidscreen import parallel
from bidscreen.documents import KINDS, Comparison, File, Match, Side, reading, texts
from bidscreen.documents.reading import Document
from bidscreen.documents.texts import Text
from bidscreen.errors import InputError
from bidscreen.text import wording
from bidscreen.text.languages import any_of, fold, listed, plain

MOST_FILES, MOST_CHARACTERS, MINUTES = 100, 20_000_000, 10
# Honest firms write their offers in the same working hours. The more files were made within
# these minutes of each other, the closer two must be, so that chance gives a match this seldom.
_WORKING_DAY, _BY_CHANCE = 480, 0.05
Files = str | Path | Sequence[str | Path]
# For each thing found, what each firm's offer shows of it. The firm "" is the buyer.
_Holders = dict[str, dict[str, Side]]


def compare_documents(offers: Mapping[str, Files], reference: Files = ()) -> Comparison:
    """What the firms' offers share. `offers` has a file or several for each firm.

    reference: the tender's own documents and blank forms. What comes from them proves nothing.
    """
    if not all(firm.strip() for firm in offers):
        raise InputError("Each offer needs the name of its firm.")
    with ExitStack() as files:
        return compare(
            [
                (firm.strip(), Path(path).name, files.enter_context(Path(path).open("rb")))
                for firm, paths in [*offers.items(), ("", reference)]
                for path in ([paths] if isinstance(paths, str | Path) else paths)
            ]
        )


def compare(files: Sequence[tuple[str, str, BinaryIO]]) -> Comparison:
    """Each file comes after its firm and its name. The tender's own have the firm ""."""
    spelling = {fold(firm): firm for firm, _, _ in reversed(files)}
    if len(spelling.keys() - {""}) < 2:
        raise InputError("It takes the offers of two firms or more to compare them.")
    if len(files) > MOST_FILES:
        raise InputError(f"At most {MOST_FILES} files are compared at once.", "Leave out annexes.")
    documents = parallel.each(lambda one: reading.read(spelling[fold(one[0])], *one[1:]), files)
    if sum(len(one.content.text) for one in documents) > MOST_CHARACTERS:
        cause = f"Together the files have more than {MOST_CHARACTERS:,} characters."
        raise InputError(cause, "Leave out annexes.")
    found = of_documents(documents)
    opened = {one.firm for one in documents if one.firm and one.content.opened}
    if len(opened) < 2 and not found.matches:
        raise InputError(" ".join(["Fewer than two firms' offers can be read.", *found.untested]))
    return found


def of_documents(documents: Sequence[Document]) -> Comparison:
    search = _Search(documents)
    found = (search.files, search.authors, search.names, search.contacts, search.passages)
    matches = [match for kind in (*found, search.mistakes, search.times) for match in kind()]
    # That two files are the same says all that there is to say of them.
    same = {_files(match) for match in matches if match.kind == "same_file"}
    matches = [one for one in matches if one.kind == "same_file" or _files(one) not in same]
    return Comparison(
        tuple(File(one.firm, one.name, one.sha256, one.content.untested) for one in documents),
        tuple(search.compared),
        search.has_reference,
        tuple(sorted(matches, key=lambda match: [*KINDS].index(match.kind))),
        tuple(dict.fromkeys(search.set_aside)),
        search.question,
    )


def _files(match: Match) -> frozenset[tuple[str, str]]:
    return frozenset((side.firm, side.file) for side in match.sides)


def _match(kind: str, matched: str, sides: Iterable[Side]) -> Match:
    first, second = sorted(sides, key=lambda side: side.firm)
    return Match(kind, matched, (first, second))


@dataclass
class _Search:
    documents: Sequence[Document]
    set_aside: list[str] = field(default_factory=list)
    question: str = ""
    # The keys of what was set aside.
    ordinary: set[str] = field(default_factory=set)

    @cached_property
    def texts(self) -> list[Text]:
        return [Text(one) for one in self.documents if one.content.opened]

    @cached_property
    def of_firm(self) -> dict[str, list[Text]]:
        firms = dict.fromkeys(one.firm for one in self.documents)
        return {firm: [one for one in self.texts if one.document.firm == firm] for firm in firms}

    @cached_property
    def compared(self) -> list[str]:
        return [*dict.fromkeys(one.firm for one in self.documents if one.firm and one.content.text)]

    @property
    def has_reference(self) -> bool:
        return any(one.content.text for one in self.documents if not one.firm)

    def in_all(self, firms: Iterable[str]) -> bool:
        """A scan has lost what the form gave it, so it need not be among them."""
        return len(self.compared) > 2 and set(self.compared) <= set(firms)

    def matches(
        self, kind: str, held: _Holders, despite_all: Callable[[str], bool] = lambda key: False
    ) -> Iterator[Match]:
        for key, sides in held.items():
            offers = [side for firm, side in sides.items() if firm]
            if len(offers) < 2:
                continue
            what = offers[0].file if kind == "same_file" else offers[0].found
            if "" in sides:
                self.set_aside.append(f"“{what}” comes from the tender's {sides[''].file}.")
            elif self.in_all(sides) and not despite_all(key):
                self.set_aside.append(f"All the offers share {KINDS[kind]}: “{what}”.")
            else:
                yield from (_match(kind, what, pair) for pair in combinations(offers, 2))
                continue
            self.ordinary.add(key)

    def files(self) -> Iterator[Match]:
        held: _Holders = defaultdict(dict)
        for one in self.documents:
            if one.sha256:
                held[one.sha256][one.firm] = Side(one.firm, one.name, one.sha256, "SHA-256 ")
        # A blank form comes with an offer. It is not the whole of it.
        whole = len({one.sha256 for one in self.documents if one.firm}) == 1
        return self.matches("same_file", held, lambda key: whole)

    def authors(self) -> Iterator[Match]:
        held: _Holders = defaultdict(dict)
        created: dict[str, dict[str, datetime | None]] = defaultdict(dict)
        for one in self.documents:
            for role, name in (("Author", one.content.author), ("Last editor", one.content.editor)):
                if key := self._person(name, one):
                    side = Side(one.firm, one.name, name.strip()[:200], f"{role}: ")
                    held[key].setdefault(one.firm, side)
                    created[key].setdefault(one.firm, one.created)
        for sides in held.values():
            name = " ".join(fold(next(iter(sides.values())).found).split())
            for text in self.of_firm.get("", []) if len(sides) > 1 and " " in name else []:
                if name in " ".join(text.words):
                    sides.setdefault("", Side("", text.document.name, name))

        def is_unexplained(key: str) -> bool:
            """Copies of one form keep its time of creation."""
            times = set(created[key].values())
            if (one_form := len(times) == 1 and None not in times) or self.has_reference:
                return not one_form
            self.question = (
                f"“{next(iter(held[key].values())).found}” is named in all of them, and so set "
                "aside. If that is nobody at the buyer's, one person wrote them all. Compare "
                "again with the tender's own documents."
            )
            return False

        return self.matches("author", held, is_unexplained)

    def _person(self, name: str, document: Document) -> str:
        """One key for “Meier, Anna” and “anna.meier”, and none for what software fills in."""
        words = plain(name)
        bare = " ".join(re.findall(r"[^\W\d]+", words))
        by_software = f" {words} " in f" {plain(document.content.software)} "
        default = re.fullmatch(rf"(?:{fold(any_of('documents.default_authors'))}(?: |$))*", bare)
        device = re.match(rf"{any_of('documents.software')}\b", bare)
        if by_software or default or device or (len(words) < 4 and words.isascii()):
            return ""
        return " ".join(sorted(words.split()))

    def names(self) -> Iterator[Match]:
        ordinary = {fold(word) for text in self.texts for word in text.lower_case}
        for firm in filter(None, self.of_firm):
            core, own = set(texts.core_of(firm)), self.of_firm[firm]
            sides: dict[str, Side] = {}
            for text in self.texts:
                other = text.document.firm
                # “Alder” is part of the names “Alder Rail” and “Alder + Birch”.
                if other in sides or (other != firm and core <= set(texts.core_of(other))):
                    continue
                if span := text.mentions(firm, ordinary, own):
                    sides[other] = text.side(span)
            named = sides.pop(firm, Side(firm, "", firm, "The bidder "))
            if "" in sides and len(sides) > 1:
                self.set_aside.append(f"The tender's {sides[''].file} names {firm} too.")
            elif self.in_all([firm, *sides]) and all(s.found.isalpha() for s in sides.values()):
                self.set_aside.append(f"All the offers have the one word of the name {firm}.")
            elif "" not in sides:
                yield from (_match("name", firm, (named, side)) for side in sides.values())

    def contacts(self) -> Iterator[Match]:
        held: _Holders = defaultdict(dict)
        found = [(one, *contact) for one in self.texts for contact in one.contacts([*self.of_firm])]
        certain = {key for _, key, _, is_contact in found if is_contact}
        for text, key, span, _ in found:
            if key in certain and text.document.firm not in held[key]:
                held[key][text.document.firm] = text.side(span)
        # Any officer of the buyer may be written to.
        domains = {key.partition("@")[2]: held[key][""] for key in held if "" in held[key]}
        for key, sides in held.items():
            domain = key.partition("@")[2]
            if domain and domain in domains and not re.match(any_of("documents.webmail"), domain):
                sides.setdefault("", domains[domain])
        return self.matches("contact", held)

    def passages(self) -> Iterator[Match]:
        firms = [firm for firm, own in self.of_firm.items() if own]
        unique = [pd.unique(np.concatenate([t.shingles for t in self.of_firm[f]])) for f in firms]
        codes, known = pd.factorize(np.concatenate([np.zeros(0, np.int64), *unique]))
        owner = np.repeat(np.arange(len(firms)), [len(one) for one in unique])
        holders, sum_of_owners = np.bincount(codes), np.bincount(codes, owner).astype(int)
        of_buyer = np.bincount(codes, np.array(firms)[owner] == "") > 0
        index, longest = pd.Index(known), dict[tuple[str, str], tuple[Text, np.ndarray]]()
        words: dict[tuple[str, str], int] = defaultdict(int)
        for text in (one for one in self.texts if one.document.firm):
            firm, at = text.document.firm, index.get_indexer(text.shingles)
            ordinary = of_buyer[at] | (holders[at] > 2)
            if text.passages(holders[at] > 2, of_buyer[at]):
                self.set_aside.append("Three or more offers share text, as a form would give.")
            if text.passages(of_buyer[at], np.zeros(len(at))):
                self.set_aside.append("Some text comes from the tender's documents.")
            other = np.where(~ordinary & (holders[at] == 2), sum_of_owners[at], -1)
            for total in np.unique(other[other >= 0]):
                pair = firm, firms[total - firms.index(firm)]
                for run in text.passages(other == total, ordinary):
                    words[pair] += len(run)
                    if pair not in longest or len(run) > len(longest[pair][1]):
                        longest[pair] = text, run
        for (firm, rival), (text, run) in longest.items():
            if firm < rival or (rival, firm) not in longest:
                side = text.side(text.span(run[0], run[-1]))
                copy = max(self.of_firm[rival], key=lambda one: len(one.echo(text, run)))
                echo = copy.echo(text, run)
                sides = side, copy.side(copy.span(echo[0], echo[-1]))
                yield _match("passage", f"{words[firm, rival]:,} words: “{side.found}…”", sides)

    def mistakes(self) -> Iterator[Match]:
        users: dict[str, dict[str, Text]] = defaultdict(dict)
        for text in self.texts:
            for word in set(text.written):
                users[word.lower()].setdefault(text.document.firm, text)
        shared: dict[tuple[Text, ...], list[str]] = defaultdict(list)
        for word, firms in users.items():
            if len(firms) == 2 and "" not in firms:
                first, second = firms.values()
                is_ordinary = word in first.lower_case or word in second.lower_case
                if is_ordinary and texts.is_mistake(word, first.language):
                    shared[first, second].append(word)
        for pair, slips in shared.items():
            # The other dictionaries have more gaps, so one word alone may be no mistake.
            if len(slips) < (1 if pair[0].language == "en" else 2):
                continue
            slips.sort()
            places = [[word.lower() for word in text.written].index(slips[0]) for text in pair]
            sides = (text.side(text.span(at, at)) for text, at in zip(pair, places, strict=True))
            yield _match("mistake", wording.listing(slips, most=10), sides)

    def times(self) -> Iterator[Match]:
        dated = [(at, one) for one in self.documents if (at := one.created) and _is_real(at)]
        of_buyer = {at.replace(second=0, microsecond=0) for at, one in dated if not one.firm}
        # Copies of a form keep its author and its time, though the reference may be a PDF of it.
        forms = Counter(at for at, o in dated if self._person(o.content.author, o) in self.ordinary)
        dated = [
            (at, one)
            for at, one in dated
            if at.replace(second=0, microsecond=0) not in of_buyer and forms[at] < 2
        ]

        def is_general(moment: datetime, minutes: float) -> bool:
            return self.in_all(o.firm for at, o in dated if _minutes(at, moment) <= minutes)

        if any(is_general(at, MINUTES) for at, _ in dated):
            self.set_aside.append(f"All the offers have a file created within {MINUTES} minutes.")
        dated = [(at, one) for at, one in dated if not is_general(at, MINUTES)]
        pairs = [
            (_minutes(a[0], b[0]), a, b)
            for a, b in combinations(dated, 2)
            if a[1].firm != b[1].firm and a[1].sha256 != b[1].sha256
        ]
        same_day = sum(minutes <= _WORKING_DAY for minutes, _, _ in pairs)
        seen = set()
        for minutes, *both in sorted(pairs, key=lambda pair: pair[0]):
            firms = tuple(sorted(one.firm for _, one in both))
            if minutes > MINUTES or firms in seen:
                continue
            seen.add(firms)
            apart = f"{wording.duration(minutes)} apart" if minutes else "at the same moment"
            if same_day * 2 * minutes / _WORKING_DAY > _BY_CHANCE:
                self.set_aside.append(
                    f"Files of {wording.listing(firms)} were created {apart}. With so many made "
                    "on one day, chance does that."
                )
                continue
            sides = (
                Side(o.firm, o.name, f"{at:%Y-%m-%d %H:%M:%S} UTC", "Created ") for at, o in both
            )
            yield _match("created", apart, sides)


def _minutes(one: datetime, other: datetime) -> float:
    return abs((one - other).total_seconds()) / 60


def _is_real(moment: datetime) -> bool:
    """Not that of a template or an unset clock, nor a day without a time."""
    unset = moment.year < 2009 or (moment.hour, moment.minute, moment.second) == (0, 0, 0)
    return not unset and f"{moment:%Y-%m-%d}" not in listed("documents.default_days")
