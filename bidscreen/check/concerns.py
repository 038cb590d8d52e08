"""All that keeps a tender's light from being green, and what to do about each."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import pandas as pd

from bidscreen.analyses.cartels.result import FLAGS
from bidscreen.analyses.leakage.finishes import LAST_HOUR, VERY_CLOSE
from bidscreen.bids.market import Market
from bidscreen.check.benchmarks import Judgement
from bidscreen.documents import Comparison
from bidscreen.indicators import IDENTICAL_BIDS, LEAKAGE, Outcome
from bidscreen.text import wording

# A share of the price: one in a hundred thousand.
_TIED_WITHIN = 1e-5
_SHOW_IT = "Show the note to your superior or your compliance office before you award."
_KEEP_QUIET = "Do not tell the bidders. Keep the original bids, envelopes and e-mails."
_ABOUT_PRICES = (
    "Look for an innocent reason, such as list prices, a published estimate or one supplier.",
    "Compare the bids for the same layout, spelling mistakes or unit prices.",
)
ASK_FOR_THE_LOG = "Ask for the log of who could open the bids before the deadline."
_ABOUT_A_LEAK = (
    "Show the note to someone outside the team that received the bids before you award.",
    ASK_FOR_THE_LOG,
)
_ABOUT_A_MISFIT = (
    "Compare the prices with your own estimate or with earlier awards.",
    "Upload your earlier tenders, and use their own ranking as the benchmark.",
)
_ABOUT_A_QUERY = (
    "Compare the queried rows with the bids themselves. Correct them, or confirm them.",
    "Do not rely on this check until then.",
)
_QUERIES = {
    "typo": "a price may be mistyped",
    "line": "a line may have been misread",
    "decisive": "confirm the rows on which a green light would rest",
    "three rows": "confirm the rows on which a green light would rest",
}


@dataclass(frozen=True)
class Concern:
    """`finding` follows the light's colour in the headline, and `lines` explain it.

    confidential: it tells of the dataset's firms or tenders, so a manager gets `for_review`.
    query: its kind, if it ends when the user confirms the rows.
    """

    finding: str
    lines: tuple[str, ...]
    steps: tuple[str, ...]
    red: bool = False
    confidential: bool = False
    query: str = ""


def for_review(red: bool) -> Concern:
    """The same words for every confidential concern, so that they give away only the light."""
    line = "It was compared with the team's earlier tenders. Only analysts see what was found."
    steps = ("Send it for review, and wait for the answer before you award.", _KEEP_QUIET)
    return Concern("this tender needs a review", (line,), steps, red)


def of_prices(judgement: Judgement, confidential: bool) -> Iterator[Concern]:
    if judgement.verdict in FLAGS and judgement.other_trade:
        finding = "the bids are close, but the rule is not made for what you are buying"
        yield Concern(finding, (), _ABOUT_PRICES, confidential=confidential)
    elif judgement.verdict in FLAGS:
        finding = f"the bids are {judgement.verdict.replace('_', ' ')}"
        steps = (_SHOW_IT, _KEEP_QUIET, *_ABOUT_PRICES)
        yield Concern(finding, (), steps, judgement.verdict != "unusual", confidential)


def of_queries(kind: str, queries: Iterable[str]) -> Iterator[Concern]:
    if lines := tuple(queries):
        yield Concern(_QUERIES[kind], lines, _ABOUT_A_QUERY, query=kind)


def of_indicators(
    outcomes: Iterable[Outcome], confidential: Collection[str], one: Market, counted: pd.DataFrame
) -> Iterator[Concern]:
    """Tied bids come first, and take the place of the indicator that would not name the firms."""
    ties = _of_ties(counted[~counted["price"].isin(one.bids["amount"][one.bids["at_floor"]])])
    yield from ties
    for outcome in outcomes:
        indicator = outcome.indicator
        if not outcome.flagged or (ties and indicator.name == IDENTICAL_BIDS.name):
            continue
        innocent = [f"Rule out an innocent cause. {cause}" for cause in indicator.innocent[:1]]
        finding, steps = f"it is flagged for {indicator.subject}", (_SHOW_IT, *innocent)
        if indicator.name == LEAKAGE.name:
            finding, steps = "the winner may have seen the other bids", _ABOUT_A_LEAK
        lines = (f"{outcome.finding.headline}. {outcome.finding.detail}",)
        yield Concern(finding, lines, steps, confidential=indicator.name in confidential)


def _of_ties(counted: pd.DataFrame) -> list[Concern]:
    apart = counted["price"].diff() > _TIED_WITHIN * counted["price"]
    if not (tied := [bids for _, bids in counted.groupby(apart.cumsum()) if len(bids) > 1]):
        return []
    same = ["the same" if bids["price"].nunique() == 1 else "almost the same" for bids in tied]
    lines = tuple(
        f"{wording.listing(bids['label'])} bid {how} price, {bids['written'].iloc[0]}."
        for bids, how in zip(tied, same, strict=True)
    )
    who = "two firms" if len(tied[0]) == 2 else f"{len(tied[0]):,} firms"
    price = "lowest price" if tied[0]["price"].min() == counted["price"].min() else "price"
    step = "Find out why the prices are the same: a list price, a floor or the published estimate."
    return [Concern(f"{who} bid {same[0]} {price}", lines, (step, _KEEP_QUIET))]


def of_offers(offers: Comparison | None) -> Iterator[Concern]:
    """The user holds these files, so a manager too is told what they share."""
    if offers and (offers.matches or offers.question):
        lines = (offers.finding.headline, *offers.finding.detail.splitlines())
        innocent = "Rule out a form of the buyer's, standard terms or a shared supplier."
        steps = (_SHOW_IT, _KEEP_QUIET, innocent)
        yield Concern("rival offers have something in common", lines, steps)


def of_group(line: str) -> Iterator[Concern]:
    if line:
        steps = (_SHOW_IT, _KEEP_QUIET, "Read the evidence on these firms, under Leads.")
        finding = "some of these firms have bid unusually together before"
        yield Concern(finding, (line,), steps, confidential=True)


def late_and_close(one: Market) -> str:
    """The finish that a leak gives, if this tender has it. Honest ones do too, so it is no flag."""
    if len(one.bids) < 2 or one.tenders["award_rule"][0] not in LEAKAGE.rules:
        return ""
    prices, times = one.bids["price"], one.bids["submitted_at"]
    margin = 1 - prices[0] / prices[1]
    if not (times[0] > times[1] and 0 < margin < VERY_CLOSE):
        return ""
    if pd.isna(deadline := one.tenders["deadline"][0]):
        late, when = times[0] == times.max(), "last"
    else:
        minutes = (deadline - times[0]).total_seconds() / 60
        late, when = minutes <= LAST_HOUR, f"{wording.duration(minutes)} before the deadline"
    if not late:
        return ""
    lead = wording.percent(margin, 1 if margin >= 0.0005 else 3)
    return (
        f"The best bid came {when}, after the runner-up's, and beats it by only {lead}. "
        "A leak looks like that, and so do some honest finishes."
    )


def of_misfit(judgement: Judgement) -> Iterator[Concern]:
    if judgement.misfit:
        finding = "the benchmark does not hold for this tender"
        yield Concern(finding, (judgement.misfit,), _ABOUT_A_MISFIT)
