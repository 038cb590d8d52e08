"""What can be compared between groups of tenders, and the comparison in words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen.analyses.leakage import LeakageResult
from bidscreen.analyses.regions.breakdowns import FEWEST, SHRINKAGE
from bidscreen.text import wording

# What tenders can be grouped by, and its plural.
GROUPINGS = {
    "region": "regions",
    "place": "places",
    "procedure": "procedures",
    "year": "years",
    "category": "categories",
    "buyer": "buyers",
}


@dataclass(frozen=True)
class Measure:
    """A share of flagged tenders, or with `averaged` the mean of a probability."""

    label: str
    axis: str
    subject: str = ""
    averaged: bool = False


TENDERS = Measure("Tenders", "Tenders")

HOW_TO_READ = (
    "Shares count only the tenders that could be tested. Scores come from the whole dataset.",
    f"A group with under {FEWEST} tested tenders gets no colour, dot or rank, whatever its share.",
    f"For colour and rank, a high share is toned down as if the group had {SHRINKAGE} more "
    "tenders of the average kind. Dots and printed figures are the group's own.",
    "A group stands out when chance would seldom give it so much, allowing for the number of "
    "groups compared.",
    "A group can stand out for innocent reasons, such as standard work at list prices. That is a "
    "reason to look, never a finding of guilt.",
)


def summary(
    table: pd.DataFrame, measure: Measure, by: str, overall: float, tenders: int
) -> tuple[str, str]:
    """A headline and its detail for a table from `breakdown` of so many tenders."""
    plural = GROUPINGS[by]
    if measure == TENDERS:
        top = table.loc[table["tenders"].idxmax()]
        spread = wording.count(len(table), by, plural)
        detail = f"{wording.count(tenders, 'tender')} in {spread}."
        return f"{top['group']} has the most tenders: {top['tenders']:,}.", detail
    judged, hot = table[~table["too_few"]], table[table["stands_out"]]
    if len(judged) == 0 or len(table) == 1:
        reason = f"No {by} has {FEWEST} or more tenders that could be tested for {measure.subject}."
        only = f"All of these tenders have the same {by}."
        return f"The {plural} cannot be compared.", only if len(judged) else reason
    top = f"At the top is {judged.iloc[0]['group']}: {_figure(judged.iloc[0], measure, overall)}"
    if hot.empty:
        headline = f"No {by} has {_more(measure)}."
        if judged["total"].any():
            return headline, top
        # Small groups, and tenders in no group, may well hold flags.
        where = f" in any {by} with {FEWEST} or more tested tenders" if overall > 0 else ""
        return headline, f"Nothing is flagged{where}."
    if len(hot) == 1:
        return summary_of_group(hot.iloc[0], measure, overall)
    named = wording.listing(hot["group"]) if len(hot) <= 3 else f"{len(hot):,} {plural}"
    return f"{named} have {_more(measure)}.", top


def summary_of_group(row: pd.Series, measure: Measure, overall: float) -> tuple[str, str]:
    """The same for one of its rows."""
    name = row["group"]
    if measure == TENDERS:
        return f"{name} has {wording.count(row['tenders'], 'tender')}.", ""
    if row["too_few"]:
        tested = f"Of its {wording.count(row['tenders'], 'tender')}, {row['tested']:,} could be "
        tested += f"tested for {measure.subject}. A comparison needs {FEWEST}."
        return f"{name} has too few tenders to compare.", tested
    verdict = "has" if row["stands_out"] else "does not have"
    figure = _figure(row, measure, overall)
    return f"{name} {verdict} {_more(measure)}.", figure[0].upper() + figure[1:]


def _more(measure: Measure) -> str:
    what = "signs of" if measure.averaged else "flags for"
    return f"more {what} {measure.subject} than chance explains"


def about_leakage(leakage: LeakageResult, chosen: np.ndarray | None) -> str:
    """A probability leans on the whole market, so a chosen group also gets a count of its own."""
    market = f"In the whole dataset: {wording.uncapitalised(leakage.headline)}"
    if chosen is None or leakage.tenders["probability"][chosen].count() < FEWEST:
        return market
    share, low, high = leakage.share_among(chosen)
    bounds = interval(pd.Series({"low": low, "high": high}))
    own = f"Its own tenders alone put the share of leaks at {wording.percent(share)}"
    return f"{own} ({bounds}). {market}"


def counts(row: pd.Series, measure: Measure) -> str:
    """What a group's figure rests on, in a few words."""
    if measure == TENDERS:
        return wording.count(row["tenders"], "tender")
    if measure.averaged or not row["tested"]:
        return f"{row['tested']:,} tested"
    return f"{row['total']:,.0f} of {row['tested']:,}"


def interval(row: pd.Series) -> str:
    return f"95% interval {wording.percent(row['low'])} to {wording.percent(row['high'])}"


def _figure(row: pd.Series, measure: Measure, overall: float) -> str:
    mean, against = wording.percent(row["mean"]), f"against {wording.percent(overall)} overall."
    if measure.averaged:
        opening = f"the average probability of its {row['tested']:,} tested tenders is {mean}"
    else:
        opening = f"{counts(row, measure)} tested tenders are flagged, or {mean}"
    return f"{opening} ({interval(row)}), {against}"
