"""The ways in which a tender is awarded, and how one may come to be known."""

import functools
import re
from collections.abc import Collection

import pandas as pd

from bidscreen.text.languages import any_of, fold, listed

LOWEST, HIGHEST, SCORED, AUCTION = "lowest", "highest", "scored", "auction"
# Each rule as it ends the sentence "The tender was ...".
RULES = {
    LOWEST: "awarded to the lowest price",
    HIGHEST: "awarded to the highest bid",
    SCORED: "awarded on more than price",
    AUCTION: "an open auction, where bids are visible",
}

STATED, BY_NAME, BY_PATTERN, BY_WINNERS, ASSUMED = (
    "stated", "procedure", "pattern", "winners", "assumed",
)  # fmt: skip


def why_not(tenders: pd.DataFrame, rules: Collection[str]) -> pd.Series:
    """A sentence for each tender that follows none of `rules`, and missing for the others."""
    reasons = pd.Series(index=tenders.index, dtype="str")
    for rule, words in RULES.items():
        if rule not in rules and (follow := tenders["award_rule"] == rule).any():
            reasons = reasons.mask(follow, f"Not tested: the tender was {words}.")
    return reasons


def is_named(rule: str, procedure: str) -> bool:
    """Whether the name of this procedure says that it follows the rule."""
    name = fold(procedure).replace("_", " ")
    return bool(_names(rule).search(name)) and not (rule == AUCTION and _sealed().search(name))


@functools.cache
def _names(rule: str) -> re.Pattern[str]:
    # Folding splits Korean syllables and Japanese voiced letters, but would turn \W into \w.
    entries = listed(f"procedures.names.{rule}")
    return re.compile("|".join(entry if entry.isascii() else fold(entry) for entry in entries))


@functools.cache
def _sealed() -> re.Pattern[str]:
    sealed, negation = any_of("procedures.names.sealed"), any_of("procedures.names.negations")
    return re.compile(rf"{sealed}|\b{negation}\W+(?:\w+\W+){{0,2}}(?:{_names(AUCTION).pattern})")
