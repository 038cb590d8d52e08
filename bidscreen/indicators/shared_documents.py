"""Two rivals whose offers were compared on the tender's page, and have something in common."""

import numpy as np
import pandas as pd

from bidscreen.analyses.firms.signs import SharedDocuments
from bidscreen.analyses.untested import Untested, as_sentences, first_obstacle
from bidscreen.bids.market import Market
from bidscreen.indicators.interface import Indicator
from bidscreen.progress import Progress

# How often honest offers match, in round figures: see docs/methods/documents.md.
_BY_CHANCE = {True: 0.02, False: 0.2}
_DOUBT = " That alone may come from chance, or from a form of the buyer's."
_CLEAR = "The offers that were compared have no match."


def matches(market: Market, settings: None, progress: Progress) -> tuple[int, pd.DataFrame | None]:
    return len(market.tenders), market.offers


class SharedOffers(Indicator[None, tuple[int, pd.DataFrame | None]]):
    @property
    def cut_off(self) -> str:
        return "Any match in the offers that were compared"

    def rows(self, result: tuple[int, pd.DataFrame | None]) -> pd.DataFrame:
        size, offers = result
        compared, tested, surprise = np.zeros(size, bool), np.zeros(size, bool), np.zeros(size)
        said = pd.Series(dtype="str")
        if offers is not None:
            matched = offers[offers["shared"] != ""].sort_values("telling", ascending=False)
            first = matched.drop_duplicates("tender").set_index("tender")
            compared[offers["tender"]] = tested[offers["tender"]] = True
            tested[offers["tender"][~offers["complete"]]] = False
            tested[first.index] = True
            surprise[first.index] = -np.log(first["telling"].map(_BY_CHANCE).to_numpy(float))
            # The queue shows the first sentence, which a dot in a name would cut short.
            said = "Rivals' offers have something in common. " + _in_words(matched).groupby(
                matched["tender"]
            ).agg(" ".join)
        obstacles = {Untested.NO_OFFERS: ~compared, Untested.UNREAD_OFFERS: ~tested}
        obstacle = first_obstacle(obstacles, size)
        reason = as_sentences(obstacle).add_categories([_CLEAR, *said.unique()])
        reason[tested] = _CLEAR
        reason[said.index.to_numpy(int)] = said.to_numpy()
        return pd.DataFrame(
            {"value": np.where(tested, surprise > 0, np.nan), "flagged": surprise > 0}
            | {"reason": reason, "obstacle": obstacle, "surprise": surprise}
        )

    def pairs(self, result: tuple[int, pd.DataFrame | None]) -> pd.DataFrame | None:
        if (offers := result[1]) is None:
            return None
        matched = offers[offers["shared"] != ""]
        return matched.assign(reason=_in_words(matched))


def _in_words(matched: pd.DataFrame) -> pd.Series:
    return matched["shared"] + matched["telling"].map({True: "", False: _DOUBT}).astype("str")


SHARED_DOCUMENTS = SharedOffers(
    name=SharedDocuments.name,
    label="Shared documents",
    subject=SharedDocuments.label,
    analysis=matches,
    settings=None,
    causes=SharedDocuments.causes,
    kind=SharedDocuments.kind,
    extra=True,
)
