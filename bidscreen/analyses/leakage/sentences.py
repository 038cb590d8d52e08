"""The default method's findings in words."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bidscreen.analyses.leakage.eligibility import Obstacle
from bidscreen.analyses.leakage.finishes import CLOSE, outcomes
from bidscreen.analyses.leakage.suspects import FEWEST_FINISHES
from bidscreen.analyses.untested import as_sentences
from bidscreen.bids.market import Market
from bidscreen.bids.schema import OF_BASE
from bidscreen.text.wording import count, listing, percent, sums

# Words by upper limit. NaN, for a tender without a deadline, sorts after infinity.
_MARGINS = {
    0.005: "under 0.5%",
    0.01: "0.5% to 1%",
    0.02: "1% to 2%",
    0.05: "2% to 5%",
    np.inf: "5% or more",
}
_MINUTES = {
    10: ", in the final 10 minutes,",
    60: ", in the final hour,",
    1440: ", in the final 24 hours,",
    np.inf: ", over a day early,",
    np.nan: "",
}
_RECORDS = (".", ", a pattern at this buyer.")
_ORDERS = ("at the same time as the runner-up", "last", "after the runner-up")
_EARLIER = "The winner bid before the runner-up, so it cannot have seen that bid."
_MOST_NAMED = 3


def headline(share: float, low: float, high: float, buyers: Sequence[str] = ()) -> str:
    """`buyers` are those that stand out."""
    if low > 0:
        where = f", most clearly at {_some_of(buyers)}" if buyers else ""
        return (
            f"About {percent(share)} of the tested tenders (between {percent(low)} and "
            f"{percent(high)}) show signs of bid leakage{where}."
        )
    if buyers:
        return (
            f"Tenders of {_some_of(buyers)} show signs of bid leakage, "
            "though the tenders as a whole do not."
        )
    return (
        f"No evidence of bid leakage, though leaks in up to {percent(high)} of the tested "
        "tenders could go unnoticed."
    )


def _some_of(buyers: Sequence[str]) -> str:
    if len(buyers) <= _MOST_NAMED:
        return listing(buyers)
    return listing([*buyers[:2], f"{len(buyers) - 2:,} other buyers"])


def detail(comparisons: pd.DataFrame, tenders: pd.DataFrame) -> str:
    close = comparisons[comparisons["margin"] < CLOSE]
    won, lost = close["cheaper_later"].sum(), close["dearer_later"].sum()
    tested, flagged = comparisons["tested"].sum(), tenders["flagged"].sum()
    extent = "All" if tested == len(tenders) else f"{tested:,} of"
    flags = "No tender is flagged."
    if flagged:
        flags = (
            f"{count(flagged, 'tender is', 'tenders are')} flagged: a reason to look, not proof."
        )
    return (
        f"{extent} {len(tenders):,} tenders could be tested. Where the two lowest prices were "
        f"within {percent(CLOSE, 0)}, the later of the two won {count(round(won), 'time')} and "
        f"lost {count(round(lost), 'time')}. {flags}"
    )


def remarks(comparisons: pd.DataFrame) -> list[str]:
    """What else the close finishes show."""
    won, lost = outcomes(comparisons)[comparisons["margin"] < CLOSE].sum(axis=0)
    if lost - won < 3 * np.sqrt(won + lost + 1):
        return []
    return [
        f"Here the later bid loses close finishes more often than it wins them "
        f"({percent(lost / (won + lost), 0)} of the time). Leakage cannot cause that, and it is "
        "not counted as leakage. Cover bids sent after the chosen winner's can, and it may hide "
        "some leaks."
    ]


def excess(row: Any) -> tuple[str, str]:
    """A headline and its detail for a row of `Cost.by_comparison`."""
    amount = percent(row.excess_share, 2)
    if row.currency == OF_BASE:
        low, high = percent(row.low_share, 2), percent(row.high_share, 2)
        amount += " of the price, where bids are percentages of an amount that is not given"
    else:
        total, low, high, spend = (
            sums({row.currency or "": float(f"{figure:.3g}")})
            for figure in (row.excess, row.low, row.high, row.spend)
        )
        flow = "received in sales" if row.highest_wins else "spent"
        amount = f"{total}, or {amount} of the {spend} {flow}"
    likely = f"It likely lies between {low} and {high}, in {count(row.tenders, 'tested tender')}."
    if row.low_share > 0:
        return f"Leakage cost about {amount}.", likely
    return f"The cost of leakage is uncertain: at best guess {amount}.", likely


def standing(groups: pd.DataFrame, with_a_firm: np.ndarray | bool = False) -> np.ndarray:
    """For each ranked buyer or pair. `with_a_firm`: whether a pair of that buyer stands out."""
    finishes = groups["close_wins"] + groups["close_losses"]
    cases = [groups["significant"], with_a_firm, finishes < FEWEST_FINISHES]
    words = ["Stands out", "Stands out with one firm", "Too few to tell"]
    return np.select(cases, words, "Within chance")


def notes(market: Market) -> tuple[str, ...]:
    lost = {
        "deadline": "Without a deadline, bids in the last minutes cannot be told from other last "
        "bids, so the probabilities are less sharp and a small share is harder to detect.",
        "reserve_price": "Without a reserve price, the cost of leakage cannot be estimated.",
        "buyer": "Without a buyer, buyers cannot be ranked, and the probabilities cannot draw "
        "on a buyer's other tenders.",
        "bidder": "Without a bidder, repeated wins of one firm at a buyer cannot be seen.",
    }
    return tuple(sentence for field, sentence in lost.items() if field not in market.fields)


def untestable(
    obstacle: Obstacle, opening: str = "Bid leakage could not be tested"
) -> dict[str, Any]:
    """The fields of an estimate that could not be made."""
    return dict.fromkeys(("leak_share", "ci_low", "ci_high"), np.nan) | {
        "verdict": "untestable",
        "tenders_used": 0,
        "headline": f"{opening}, because {obstacle.code.words}.",
        "detail": obstacle.detail,
        "notes": (),
    }


def explain(
    later: np.ndarray,
    pursued: np.ndarray,
    margin: np.ndarray,
    minutes: np.ndarray,
    repeated: np.ndarray,
) -> pd.Categorical:
    """A reason per tested tender. `later` is 1 for a winner who bid after the runner-up, and
    less in a tie. `pursued` says that some rival bid later still."""
    parts = (_ORDERS, _MINUTES.values(), _MARGINS.values(), _RECORDS)
    phrases = [
        f"The winner bid {order}{when} and won by {lead}{record}"
        for order, when, lead, record in itertools.product(*parts)
    ]
    choice = (
        np.where(later == 1, 1 + pursued, 0),
        np.searchsorted(list(_MINUTES), minutes),
        np.searchsorted(list(_MARGINS), margin, side="right"),
        repeated,
    )
    code = np.ravel_multi_index(choice, [len(part) for part in parts])
    return pd.Categorical.from_codes(np.where(later > 0, code, len(phrases)), [*phrases, _EARLIER])


def reasons(explained: pd.Series, reason: pd.Categorical) -> pd.api.extensions.ExtensionArray:
    """As text. `explained` is categorical, and missing for the tenders that were not tested."""
    why_not, own = as_sentences(reason), explained.cat
    phrases = pd.array([*why_not.categories, *own.categories], "str")
    codes = own.codes.to_numpy(int)
    return phrases.take(np.where(codes < 0, why_not.codes, len(why_not.categories) + codes))
