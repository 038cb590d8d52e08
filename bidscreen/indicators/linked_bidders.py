"""Rivals with one owner, account or contact may not be rivals at all."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bidscreen.analyses.causes import Explanations
from bidscreen.analyses.firms import links
from bidscreen.analyses.firms.links import Links
from bidscreen.analyses.untested import Untested, as_sentences, first_obstacle
from bidscreen.bids.identifiers import KINDS
from bidscreen.bids.market import Market
from bidscreen.indicators.interface import Indicator, Screening
from bidscreen.progress import Progress
from bidscreen.text import wording

_MOST_NAMED = 3
_TAKES = "It takes a register of the firms, or bids with an IP address, a sender or contacts."


@dataclass(frozen=True)
class NoSettings:
    pass


def measure(market: Market, settings: NoSettings, progress: Progress) -> Links:
    return links.find_links(market)


class LinkedBidders(Indicator[NoSettings, Links]):
    """Its words name the firms and the kind of link. They never hold what the firms share."""

    @property
    def cut_off(self) -> str:
        return "Two rivals share an owner, director, account, sender or contact that few others do"

    def rows(self, result: Links) -> pd.DataFrame:
        count = np.bincount(result.rows["tender"], minlength=len(result.known))
        lacking = {
            Untested.NOTHING_TO_LINK: not (result.matched or result.rivals.any()),
            Untested.UNKNOWN_RIVALS: (result.known < 2) & (count == 0),
        }
        obstacle = first_obstacle(lacking, len(count))
        reason = pd.Series(as_sentences(obstacle))
        if obstacle.isna().any():
            partly = "Not seen. Nothing is known about some of the bidders."
            clear = np.where(result.known < result.rivals, partly, "Not seen.")
            reason = reason.astype("str").fillna(pd.Series(clear))
            pairs = self.pairs(result)
            place = pairs.groupby("tender").cumcount()
            lines = pairs["reason"].mask(place == _MOST_NAMED, "More of its rivals are linked.")
            lines = (lines + " ")[place <= _MOST_NAMED].groupby(pairs["tender"]).sum()
            reason.update(lines.str.strip())
        value = np.where(obstacle.isna(), count, np.nan)
        told = {"value": value, "flagged": count > 0, "reason": reason, "obstacle": obstacle}
        return pd.DataFrame(told)

    def pairs(self, result: Links) -> pd.DataFrame:
        same = ["tender", "firm_a", "firm_b"]
        if (rows := result.rows.drop_duplicates([*same, "kind"])).empty:
            return rows.assign(reason=pd.Series(dtype="str"))
        # Each kind has a bit for a link by id, and one for a link by name.
        words = [links.named(kind, by_name) for kind in KINDS for by_name in (False, True)]
        rows = rows.assign(bits=2 ** (2 * rows["kind"].cat.codes.astype(int) + rows["by_name"]))
        pairs = rows.groupby(same, as_index=False)["bits"].sum()
        shared = {
            bits: wording.listing(one for n, one in enumerate(words) if bits >> n & 1)
            for bits in pairs["bits"].unique()
        }
        who = "The rivals " + pairs["firm_a"] + " and " + pairs["firm_b"]
        return pairs.assign(reason=who + " share " + pairs["bits"].map(shared) + ".")

    def causes_for(
        self, result: Links, firms: tuple[str, ...], tenders: np.ndarray
    ) -> Explanations:
        return links.causes_of(result.among(firms, tenders), len(tenders))

    def of_market(self, screening: Screening[Links], selected: np.ndarray) -> wording.Finding:
        """Green only if every tender with rivals could be tested."""
        found, plain = screening.result, super().of_market(screening, selected)
        unknown = ((found.known < found.rivals) & (found.rivals > 1))[selected].sum()
        gaps = [f"Nothing is known about some bidders in {wording.count(unknown, 'tender')}."]
        told = [*found.notes, *(gaps if unknown else [])]
        tone = "caution" if screening.flagged[selected].any() else plain.tone
        answer = wording.Finding(
            plain.headline, " ".join(told) or _TAKES * (tone == "untested"), tone
        )
        return answer.without_green() if unknown else answer

    def row_of_new(self, one: Market, known: Callable[[], Screening[Links]] | None) -> pd.Series:
        """A tender without a date is today's."""
        today = one.tenders["date"].fillna(pd.Timestamp.today().normalize())
        one, wider = replace(one, tenders=one.tenders.assign(date=today)), known and known()
        if wider and one.spellings is not None and (spelt := wider.market.spellings) is not None:
            # The dataset may know the id of a firm whose name was typed.
            spelt = pd.concat([one.spellings, spelt[spelt["firm"].isin(one.firms)]])
            one = replace(one, spellings=spelt)
        return self.rows(links.find_links(one, wider=wider.result if wider else None)).iloc[0]


LINKED_BIDDERS = LinkedBidders(
    name="linked_bidders",
    label="Linked bidders",
    subject="linked bidders",
    kind="links",
    analysis=measure,
    settings=NoSettings(),
    causes=links.CAUSES,
    extra=True,
    for_managers=True,
)
