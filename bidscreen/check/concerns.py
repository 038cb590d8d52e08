"""All that keeps a tender's light from being green, and what to do about each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from bidscreen.check.benchmarks import Judgement
from bidscreen.indicators import LEAKAGE, Outcome
from bidscreen.text import wording

# A share of the price: one in a hundred thousand.
_TIED_WITHIN = 1e-5
_SHOW_IT = "Show the note to your superior or your compliance office before you award."
_KEEP_QUIET = "Do not tell the bidders. Keep the original bids, envelopes and e-mails."
_NOT_YET = "Do not rely on this check until then."
_ABOUT_PRICES = (
    _SHOW_IT,
    _KEEP_QUIET,
    "Look for an innocent reason, such as list prices, a published estimate or one supplier.",
    "Compare the bids for the same layout, spelling mistakes or unit prices.",
)
_ABOUT_A_LEAK = (
    "Show the note to someone outside the team that received the bids before you award.",
    "Ask for the log of who could open the bids before the deadline.",
)
_ABOUT_A_MISFIT = (
    "Compare the prices with your own estimate or with earlier awards.",
    "Upload your earlier tenders, and use their own ranking as the benchmark.",
)
WITHOUT_CONCERN = {
    "green": (
        "No test flagged these bids. File the note with the tender.",
        "Prices cannot show every cartel. Still report anything else that struck you as odd.",
    ),
    "grey": (
        "This is no all-clear. Compare the prices with your own estimate or with earlier awards.",
        "If few firms bid, ask those who stayed away why.",
    ),
}


@dataclass(frozen=True)
class Concern:
    """`finding` follows the light's colour in the headline, and `lines` explain it."""

    finding: str
    lines: tuple[str, ...]
    steps: tuple[str, ...]
    red: bool = False


def of_prices(judgement: Judgement) -> Iterator[Concern]:
    if judgement.verdict in ("not_flagged", "untestable"):
        return
    if judgement.outside:
        finding = "the bids are close, but the rule is not made for what you are buying"
        yield Concern(finding, (), _ABOUT_PRICES[2:])
    else:
        finding = f"the bids are {judgement.verdict.replace('_', ' ')}"
        yield Concern(finding, (), _ABOUT_PRICES, red=judgement.verdict != "unusual")


def of_reading(typos: tuple[str, ...], doubts: tuple[str, ...]) -> Iterator[Concern]:
    if typos:
        lines = (*typos, "One wrong price is enough to hide a cartel.")
        step = "Compare the queried price with the bid itself, and correct it or confirm it."
        yield Concern("a price may be mistyped", lines, (step, _NOT_YET))
    if doubts:
        step = "Correct or remove the queried lines, or confirm that they were read rightly."
        yield Concern("a line may have been misread", doubts, (step, _NOT_YET))


def of_ties(counted: pd.DataFrame) -> Iterator[Concern]:
    """A rule on the spread of prices cannot see that two of them are the same."""
    apart = counted["price"].diff() > _TIED_WITHIN * counted["price"]
    tied = [bids for _, bids in counted.groupby(apart.cumsum()) if len(bids) > 1]
    if not tied:
        return
    same = ["the same" if bids["price"].nunique() == 1 else "almost the same" for bids in tied]
    lines = tuple(
        f"{wording.listing(bids['label'])} bid {how} price, {bids['written'].iloc[0]}."
        for bids, how in zip(tied, same, strict=True)
    )
    who = "two firms" if len(tied[0]) == 2 else f"{len(tied[0]):,} firms"
    price = "lowest price" if tied[0]["price"].min() == counted["price"].min() else "price"
    step = "Find out why the prices are the same: a list price, a floor or the published estimate."
    yield Concern(f"{who} bid {same[0]} {price}", lines, (step, _KEEP_QUIET))


def of_indicators(outcomes: Sequence[Outcome]) -> Iterator[Concern]:
    for outcome in (outcome for outcome in outcomes if outcome.flagged):
        indicator, finding = outcome.indicator, outcome.finding
        lines = (f"{finding.headline}. {finding.detail}",)
        if indicator.name == LEAKAGE.name:
            yield Concern("the winner may have seen the other bids", lines, _ABOUT_A_LEAK)
        else:
            innocent = [f"Rule out an innocent cause. {cause}" for cause in indicator.innocent[:1]]
            yield Concern(f"it is flagged for {indicator.subject}", lines, (_SHOW_IT, *innocent))


def of_groups(lines: tuple[str, ...]) -> Iterator[Concern]:
    if lines:
        steps = (_SHOW_IT, _KEEP_QUIET, "Read the evidence on these firms, under Leads.")
        yield Concern("some of these firms have bid unusually together before", lines, steps)


def of_misfit(judgement: Judgement) -> Iterator[Concern]:
    if judgement.misfit:
        finding = "the benchmark does not hold for this tender"
        yield Concern(finding, (judgement.misfit,), _ABOUT_A_MISFIT)
