"""Names that may be one firm. They are only suggested: a wrong merger would hide a rival."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from bidscreen.analyses.firms.participation import Participation
from bidscreen.bids.firm_names import COMMON_WORDS
from bidscreen.text.languages import fold

SAME_LETTERS = "Only case, accents or punctuation differ"
SAME_WORDS = "Only the legal form or word order differs"
ONE_LETTER = "One letter differs"

# Short words and short names that differ in one letter are usually different names.
_SHORTEST_WORD, _SHORTEST_NAME = 5, 9


def suggest_merges(participation: Participation) -> pd.DataFrame:
    """A row per `spelling` and the busier `firm` that it resembles, the likeliest first.

    Also `reason`, the `tenders` of both, and `meetings`: firms that were rivals are seldom one.
    """
    activity = np.diff(participation.firm_start)
    by_activity = np.argsort(-activity, kind="stable").tolist()
    names = participation.names.tolist()
    first_with: dict[str, dict[str, int]] = defaultdict(dict)
    rows = []
    for firm in by_activity:
        matches = [
            (reason, busier)
            for reason, key in _keys(names[firm])
            if (busier := first_with[reason].setdefault(key, firm)) != firm
        ]
        if matches:
            reason, busier = matches[0]
            met = len(participation.meetings([firm, busier]))
            rows.append((names[firm], names[busier], reason, activity[firm], activity[busier], met))
    columns = ["spelling", "firm", "reason", "spelling_tenders", "firm_tenders", "meetings"]
    table = pd.DataFrame(rows, columns=columns)
    doubt = table["reason"].map([SAME_LETTERS, SAME_WORDS, ONE_LETTER].index)
    return table.iloc[np.lexsort((doubt, table["meetings"] > 0))].reset_index(drop=True)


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
