"""The ways in which a tender is awarded, and how one may come to be known."""

from collections.abc import Collection

import pandas as pd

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
