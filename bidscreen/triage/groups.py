"""The search for groups of firms, as pages and reports state it."""

import numpy as np

from bidscreen.analyses.firms import Group, GroupResult
from bidscreen.analyses.firms.result import CAUTION, standing_out, strongest
from bidscreen.text.wording import WHOLE, Finding, listing

INNOCENT = (
    "The firms have one owner, or work together openly, and the buyer knows it.",
    "They use the same supplier, costing software or bidding agent.",
    "They are the only specialists for this work, and each wins when it has spare capacity.",
)


def finding(result: GroupResult, selected: np.ndarray) -> Finding:
    """The test is always the whole dataset's. Filters only choose among its groups."""
    if result.verdict == "untestable":
        return Finding(result.headline, result.detail, "untested")
    if result.named:
        group = result.groups[0]
        headline = result.headline if selected.all() else f"{WHOLE} {result.headline}"
        return Finding(headline, result.detail, group.tone if group.grade else "clear")
    graded = [group for group in result.among(selected).values() if group.grade]
    losers = [firm.name for firm in result.losers_among(selected)]
    headline, detail = result.headline, result.detail
    if (everywhere := len(result.significant + result.worth_a_look)) and not selected.all():
        headline = f"{standing_out(graded, ' in these tenders')}."
        elsewhere = f"Clear the filters to see the {everywhere:,} found elsewhere."
        first = graded and strongest(graded[0]).removesuffix(".")
        detail = f"{first} of the whole dataset. {CAUTION}" if graded else elsewhere
    elif not selected.all():
        detail = f"{WHOLE} {detail}"
    if losers:
        detail += f"\nBidding often and almost never winning: {listing(losers)}."
    if result.timing_note:
        where = "here" if selected.all() else "in the whole dataset"
        detail += f"\nBids {where} are often sent together. {result.timing_note}"
    if any(group.significant for group in graded):
        return Finding(headline, detail, "alert")
    return Finding(
        headline, detail, "caution" if graded or losers or result.timing_note else "clear"
    )


def innocent(group: Group) -> list[str]:
    """The likeliest explanation first."""
    return [group.innocent, *(INNOCENT if group.kind == "meeting" else ())]
