"""Names that may be one firm. They are only suggested: a wrong merger would hide a rival."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from bidscreen.analyses.firms.links import identified
from bidscreen.analyses.firms.participation import Participation
from bidscreen.bids.firm_names import COMMON_WORDS
from bidscreen.bids.identifiers import KINDS
from bidscreen.bids.market import Market
from bidscreen.text import wording
from bidscreen.text.languages import fold

SAME_LETTERS = "Only case, accents or punctuation differ"
SAME_WORDS = "Only the legal form or word order differs"
ONE_LETTER = "One letter differs"
SAME_DETAILS = "They never met, and the register gives both one entry or bank account"
_ENTRY = "an entry"

# Short words and short names that differ in one letter are usually different names.
_SHORTEST_WORD, _SHORTEST_NAME = 5, 9


def suggest_merges(participation: Participation, market: Market) -> pd.DataFrame:
    """A row per `spelling` and the busier `firm` that it resembles, the likeliest first.

    Also `reason`, the `tenders` of both, and `meetings`: firms that were rivals are seldom one.
    `shared` is what both have in the register, in words.
    """
    activity = np.diff(participation.firm_start)
    by_activity = np.argsort(-activity, kind="stable").tolist()
    names = participation.names.tolist()
    first_with: dict[str, dict[str, int]] = defaultdict(dict)
    rows, details = [], _details(market, participation.names)
    for firm in by_activity:
        matches = [
            (reason, busier)
            for reason, key in (*_keys(names[firm]), *_telling(details[firm]))
            if (busier := first_with[reason].setdefault(key, firm)) != firm
        ]
        if matches:
            reason, busier = matches[0]
            met = len(participation.meetings([firm, busier]))
            shared = wording.listing(
                sorted({words for words, _ in details[firm] & details[busier]})
            )
            counts = activity[firm], activity[busier], met
            if reason != SAME_DETAILS or not met:
                rows.append((names[firm], names[busier], reason, *counts, shared))
    columns = ["spelling", "firm", "reason", "spelling_tenders", "firm_tenders", "meetings"]
    table = pd.DataFrame(rows, columns=[*columns, "shared"])
    doubt = table["reason"].map([SAME_LETTERS, SAME_WORDS, ONE_LETTER, SAME_DETAILS].index)
    order = np.lexsort((table["shared"] == "", doubt, table["meetings"] > 0))
    return table.iloc[order].reset_index(drop=True)


def _details(market: Market, names: pd.Index) -> dict[int, set[tuple[str, int]]]:
    """By firm, the words and the key of its entry in the register, and of what that holds."""
    details: dict[int, set[tuple[str, int]]] = defaultdict(set)
    if market.register:
        firms = identified(market, names).reset_index(names="firm").query("listed")
        ties = market.register.ties
        ties = ties[ties["aside"].isna() & (ties["party"] == ties["holder"])].merge(
            firms, on="party"
        )
        for firm, party in firms[["firm", "party"]].to_numpy().tolist():
            details[firm].add((_ENTRY, party))
        for firm, kind, key in zip(ties["firm"], ties["kind"], ties["key"], strict=True):
            details[firm].add((KINDS[kind].words, key))
    return details


def _telling(details: set[tuple[str, int]]) -> list[tuple[str, str]]:
    one_firm_s = (_ENTRY, KINDS["bank_account"].words)
    return [(SAME_DETAILS, str(key)) for words, key in sorted(details) if words in one_firm_s]


def _keys(name: str) -> Iterator[tuple[str, str]]:
    """Digits are never touched, since 00123, 123 and 124 are three firms."""
    words = _words(name)
    if not any(letter.isalpha() for word in words for letter in word):
        return
    yield SAME_LETTERS, re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))
    kept = [word for word in words if word not in COMMON_WORDS]
    if not kept:
        return
    numbered = any(word.isdigit() for word in kept)
    yield SAME_WORDS, " ".join(kept if numbered else sorted(kept))
    core = " ".join(kept)
    if len(core) >= _SHORTEST_NAME and not re.search(r"\d", core):
        yield ONE_LETTER, core
        for word in re.finditer(rf"\w{{{_SHORTEST_WORD},}}", core):
            for place in range(word.start() + 1, word.end()):
                yield ONE_LETTER, core[:place] + core[place + 1 :]


def _words(name: str) -> list[str]:
    # The dots and slashes of S.p.A. and M/s part no words.
    plain = re.sub(r"(?<=\b[^\W\d])[./](?=[^\W\d]\b)", "", fold(name))
    return "".join(" " if unicodedata.category(c)[0] in "PSZC" else c for c in plain).split()
