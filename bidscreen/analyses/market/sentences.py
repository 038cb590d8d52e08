"""The findings in words."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np

from bidscreen.analyses.causes import Explanations
from bidscreen.analyses.market import steps
from bidscreen.analyses.market.result import MeasureName, Test
from bidscreen.analyses.market.series import SeriesKind
from bidscreen.text.wording import count, listing, percent

Excuse = Literal["mix", "floor"]
EXCUSES: dict[Excuse, str] = {
    "mix": "A change in the kinds of tender accounts for it.",
    "floor": "A price floor accounts for it.",
}
NOT_ALONE = "Alone, that would not be evidence."


@dataclass(frozen=True)
class Words:
    """What a test is for, its sign in brief and as a clause, what it measures, and its causes."""

    subject: str
    sign: str
    seen: str
    measured: str
    causes: Explanations


# Where each test is shown.
TABS = dict.fromkeys(("spread", "price_level"), "When did it change?") | {
    "missing_bids": "Missing bids",
    "bid_order": "Order of bids",
    "identical_bids": "Identical bids",
}
TESTS = {
    "spread": Words(
        "changes in the spread of bids", "close bids", "bids varied unusually little",
        "The typical spread between a tender's bids",
        {"reform": "The work became more or less standard, or the rules of bidding changed, "
         "in a way that the data does not record."},
    ),
    "price_level": Words(
        "changes in the price level", "high prices", "prices were unusually high",
        "The typical winning price, against the estimate",
        {"costs": "The buyer changed how it makes its estimates, or they fell behind costs.",
         "reform": "The rules of bidding changed, and with them how hard firms compete.",
         "records": "Prices or estimates were recorded in another way, such as without tax."},
    ),
    "missing_bids": Words(
        "missing bids", "missing bids", "close losing bids are missing",
        "The runner-up came close",
        {"unequal_costs": "One bidder is often much cheaper, as with the only plant nearby, "
         "or firms that do not want the work bid high to stay on the list."},
    ),
    "bid_order": Words(
        "the order of bids", "order of bids", "winners bid before their runners-up too often",
        "In a close finish, the winner bid first",
        {"records": "A clerk or a migration entered the bids, in order of rank."},
    ),
    "identical_bids": Words(
        "identical bids", "identical bids", "rivals often bid the same price",
        "All rivals bid the same price",
        {"tariff": "Prices follow a tariff, a list or the published estimate.",
         "records": "Each row holds the price of the award, and not that of its own bid."},
    ),
}  # fmt: skip


def moment(day: date, days: np.ndarray) -> str:
    """As exact as the dates are: a bare year is stored as its first day."""
    bare_years = steps.end_of(days) - days[-1] >= 365
    bare_years |= days[0] == days[-1] and (day.month, day.day) == (1, 1)
    return str(day.year) if bare_years else f"{day:%B} {day.year}"


def during(spans: tuple[tuple[date, date], ...], days: np.ndarray) -> str:
    ends = [(moment(start, days), moment(end, days)) for start, end in spans]
    return listing(
        f"in {start}" if start == end else f"from {start} to {end}" for start, end in ends
    )


def change(measure: MeasureName, when: str, before: float, after: float) -> str:
    if measure == "spread":
        return (
            f"In {when} the typical spread between a tender's bids went from "
            f"{percent(before)} to {percent(after)}."
        )
    return (
        f"In {when} the typical winning price went from {percent(before)} to "
        f"{percent(after)} of the estimate."
    )


def steady(measure: SeriesKind, explained: bool) -> str:
    other = "other " if explained else ""
    return f"The {measure.label} shows no {other}sudden change beyond its usual ups and downs."


def too_short(measure: SeriesKind, years: int) -> str:
    need = "two bids, over half a year"
    if measure.name == "price_level":
        need = f"a reserve price, over {years} years"
    return (
        f"Changes in the {measure.label} cannot be tested: that takes {2 * steps.FEWEST} dated "
        f"tenders with {need} or more."
    )


def suspect(tests: dict[str, Test], when: str, tenders: int) -> str:
    signs = listing(TESTS[name].seen for name in tests)
    period = f" {when} ({count(tenders, 'tender')})" if when else ""
    return f"Bidding shows {'signs' if len(tests) > 1 else 'a sign'} of rigging{period}: {signs}."


def quiet(tests: dict[str, Test], changed: bool) -> str:
    untested = [TESTS[name].subject for name, test in tests.items() if test.p_value is None]
    if len(untested) == len(tests):
        return "There is too little here to test as a market."
    opening = "Taken as a whole, the bidding shows no sign of rigging"
    if changed:
        opening = "Bidding changed, but not as a cartel changes it: closer bids were also cheaper"
    return (
        f"{opening}. It could not be tested for {listing(untested, 'or')}."
        if untested
        else f"{opening}."
    )
