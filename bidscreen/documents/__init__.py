"""What rivals' offers share: file -> `reading` -> `matching` -> a `Comparison`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

from bidscreen.text import wording
from bidscreen.text.languages import plain
from bidscreen.text.wording import Finding

# Each kind of match, the most telling first, as it reads after "the offers share".
KINDS = {
    "same_file": "a file",
    "author": "an author or last editor",
    "name": "one firm's name",
    "contact": "a contact",
    "passage": "a long passage",
    "mistake": "rare mistakes",
    "created": "a time of creation",
}
_NO_REFERENCE = (
    "The tender's own documents were not given. A form of the buyer's that these firms filled in "
    "would bring its author, time, contacts and text with it. Compare again with those documents."
)
_LIMITS = "Pictures and postal addresses are not compared, nor the spelling of every language."
_ONLY_TWO = "With only two offers, what all bids share cannot be told from what these two share."


@dataclass(frozen=True)
class Side:
    """What one firm's file shows of a match: `found`, between the words around it."""

    firm: str
    file: str
    found: str
    before: str = ""
    after: str = ""

    @property
    def quoted(self) -> str:
        return f"{self.firm} {self.file}\n{self.before}«{self.found}»{self.after}"


@dataclass(frozen=True)
class Match:
    kind: str
    matched: str
    sides: tuple[Side, Side]

    @property
    def firms(self) -> tuple[str, str]:
        return self.sides[0].firm, self.sides[1].firm

    @property
    def in_words(self) -> str:
        where = (f"{side.firm} ({side.file})" if side.file else side.firm for side in self.sides)
        return f"{wording.listing(where)} share {KINDS[self.kind]}: {self.matched}."


@dataclass(frozen=True)
class File:
    """firm: empty for a document of the tender. untested: what could not be compared, and why."""

    firm: str
    name: str
    sha256: str
    untested: str = ""


@dataclass(frozen=True)
class Comparison:
    """All that is left of the files once they are compared.

    compared: the firms with text that could be read.
    question: about an author of all the offers, whom no form of the buyer's is seen to explain.
    """

    files: tuple[File, ...]
    compared: tuple[str, ...]
    has_reference: bool
    matches: tuple[Match, ...]
    set_aside: tuple[str, ...] = ()
    question: str = ""

    def renamed(self, names: Mapping[str, object]) -> "Comparison":
        """With the firms as a dataset spells them. The keys are `plain` names."""

        def now(firm: str) -> str:
            return name if isinstance(name := names.get(plain(firm)), str) else firm

        def sides(match: Match) -> tuple[Side, Side]:
            first, second = (replace(side, firm=now(side.firm)) for side in match.sides)
            return first, second

        matches = (replace(match, sides=sides(match)) for match in self.matches)
        return replace(
            self,
            files=tuple(replace(one, firm=now(one.firm)) for one in self.files),
            compared=tuple(map(now, self.compared)),
            matches=tuple(one for one in matches if one.firms[0] != one.firms[1]),
        )

    @property
    def untested(self) -> list[str]:
        files = (one for one in self.files if one.untested)
        return [f"{one.name} ({one.firm or 'the tender'}) {one.untested}" for one in files]

    @property
    def shared(self) -> dict[frozenset[str], str]:
        """A sentence for each pair of firms with a match."""
        kinds: dict[frozenset[str], dict[str, None]] = {}
        for match in self.matches:
            kinds.setdefault(frozenset(match.firms), {})[KINDS[match.kind]] = None
        return {
            firms: f"The offers of {wording.listing(sorted(firms))} share {wording.listing(what)}."
            for firms, what in kinds.items()
        }

    def is_telling(self, firms: frozenset[str]) -> bool:
        """Whether neither the buyer's form nor chance is likely to account for their matches."""
        kinds = {match.kind for match in self.matches if set(match.firms) == firms}
        weak = len(kinds) < 2 and kinds <= {"created", "mistake"}
        return "name" in kinds or (self.has_reference and not weak)

    @property
    def grounds(self) -> list[str]:
        return [*(match.in_words for match in self.matches), *self.hashes]

    @property
    def hashes(self) -> list[str]:
        """Of the files with a match, by which the originals can be told."""
        shown = {(side.firm, side.file) for match in self.matches for side in match.sides}
        files = (one for one in self.files if (one.firm, one.name) in shown)
        return [f"{one.name} ({one.firm}) has the SHA-256 {one.sha256}." for one in files]

    @property
    def caveat(self) -> str:
        if self.has_reference or all(match.kind == "name" for match in self.matches):
            return ""
        return _NO_REFERENCE if len(self.compared) > 2 else f"{_ONLY_TWO} {_NO_REFERENCE}"

    @property
    def finding(self) -> Finding:
        gaps = [f"Not tested: {line}" for line in self.untested]
        if self.matches:
            first, *others = self.shared.values()
            detail = "\n".join(filter(None, [*others, self.question, self.caveat, *gaps]))
            return Finding(first, detail, "caution")
        if self.question:
            detail = "\n".join([self.question, *gaps])
            return Finding("All the offers name one author.", detail, "caution")
        if gaps:
            headline = "No match was seen, but not all of the offers could be tested."
            return Finding(headline, "\n".join(gaps), "untested")
        aside = ", beyond what was set aside" if self.set_aside else ""
        return Finding(
            f"The {len(self.compared)} firms' offers have no match{aside}.", _LIMITS, "clear"
        )

    def summary(self) -> dict[str, object]:
        return {
            "headline": self.finding.headline,
            "matches": [{"firms": match.firms, **asdict(match)} for match in self.matches],
            "caveat": self.caveat,
            "question": self.question,
            "untested": self.untested,
            "set_aside": self.set_aside,
            "files": [asdict(one) for one in self.files],
        }
