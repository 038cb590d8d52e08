"""Two rivals whose whole bills move together."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from bidscreen.analyses import copies
from bidscreen.analyses.copies import Copies
from bidscreen.analyses.firms.signs import CopiedPrices
from bidscreen.analyses.untested import Untested, as_sentences, first_obstacle, problems
from bidscreen.bids.market import Market
from bidscreen.indicators.interface import Indicator, Screening
from bidscreen.text import wording

# From so many tenders, what is usual is the market's own figure and no assumption.
_ENOUGH_TENDERS = 20


class CopiedBills(Indicator[None, Copies]):
    @property
    def cut_off(self) -> str:
        return "Two bills are closer than the market and the tender's other pairs make likely"

    def rows(self, result: Copies) -> pd.DataFrame:
        """Of each tender's closest pair, whose bills are `first` and `second`."""
        closest = result.pairs.sort_values("closeness", kind="stable").drop_duplicates("tender")
        closest, size = closest.set_index("tender"), len(result.problem)
        rows = closest[["scatter", "first", "second"]].reindex(range(size))
        obstacles = {
            Untested.FEW_ITEMS: rows["scatter"].isna(),
            Untested.BILLS_ALIKE: not result.standard.tells,
        }
        obstacle = first_obstacle(problems(result.problem) | obstacles, size)
        said = [_of_tender(pair, result) for pair in closest[closest["copied"]].itertuples()]
        reason = as_sentences(obstacle).add_categories(list(dict.fromkeys(["Not seen.", *said])))
        reason[closest.index[obstacle.isna()[closest.index]]] = "Not seen."
        reason[flagged := closest.index[closest["copied"]]] = said
        return rows.assign(
            value=rows.pop("scatter").where(obstacle.isna()),
            flagged=np.bincount(flagged, minlength=size) > 0,
            reason=reason,
            obstacle=obstacle,
        )

    def pairs(self, result: Copies) -> pd.DataFrame:
        copied = result.pairs[result.pairs["copied"]]
        said = [in_words(pair, pair.firm_b, pair.firm_a) for pair in copied.itertuples()]
        return copied.assign(reason=said)

    def row_of_new(self, one: Market, known: Callable[[], Screening[Copies]] | None) -> pd.Series:
        """By the dataset's standard, where that could change the answer."""
        found = copies.find(one)
        if known and (found.pairs["scatter"] <= copies.WIDEST).any():
            found = copies.by_standard(found, known().result.standard)
        return Screening(self, one, found).tenders.iloc[0]


def in_words(pair: pd.Series, second: str, first: str) -> str:
    if pair.same:
        items = f"{pair.equal:,} of {wording.count(pair.equal + pair.differing, 'pay item')}"
        return f"The unit prices of {second} are exactly those of {first} on {items}."
    return (
        f"The unit prices of {second} are {pair.ratio:.3f} times those of {first}, give or take "
        f"{wording.percent(pair.scatter)}, on {wording.count(pair.compared, 'pay item')}."
    )


def _of_tender(pair: pd.Series, result: Copies) -> str:
    said = [in_words(pair, "one bid", "another")]
    if pd.notna(pair.firm_a) and pd.notna(pair.firm_b):
        said.append(wording.sentence(f"They are the bids of {pair.firm_b} and of {pair.firm_a}"))
    if pair.equal and not pair.same:
        said.append(f"That is without {wording.count(pair.equal, 'item')} at the same price.")
    if result.standard.tenders >= _ENOUGH_TENDERS:
        usual = wording.percent(result.standard.usual, 0)
        said.append(f"Other rivals' bills typically scatter by {usual}.")
    return " ".join(said)


COPIED_PRICES = CopiedBills(
    name=CopiedPrices.name,
    label="Copied prices",
    subject=CopiedPrices.label,
    analysis=copies.find,
    settings=None,
    causes=CopiedPrices.causes,
    kind=CopiedPrices.kind,
    needs=("bill",),
    extra=True,
)
