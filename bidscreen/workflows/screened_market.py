"""A market with its settings, filters and results. Pages, commands and reports all ask it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from bidscreen import __version__, parallel
from bidscreen.analyses.cartels import CartelResult
from bidscreen.analyses.firms import GroupResult, GroupSettings, Scores, find_groups, score_firms
from bidscreen.analyses.firms.links import Links
from bidscreen.analyses.firms.participation import Participation, participation_of
from bidscreen.analyses.leakage import LeakageResult
from bidscreen.analyses.market import MarketResult, MarketSettings, among, screen_market
from bidscreen.analyses.regions import Placement
from bidscreen.analyses.regions.locating import PlaceChoice, Places, locate
from bidscreen.analyses.regions.measures import Measure
from bidscreen.bids import award_notes
from bidscreen.bids.filters import BY_VALUE, Filters, entered
from bidscreen.bids.market import Market
from bidscreen.errors import InputError
from bidscreen.indicators import LEAKAGE, LINKED_BIDDERS, PRICES, Indicator, RedFlag, Screening
from bidscreen.indicators.interface import Analysis, Result, Settings
from bidscreen.progress import Progress, silent
from bidscreen.store import codec
from bidscreen.text import wording
from bidscreen.text.wording import Finding
from bidscreen.triage import coverage, flag_tables, groups, leads, tender
from bidscreen.triage.comparison import Comparison, compare
from bidscreen.triage.leads import Lead
from bidscreen.triage.queue import Queue
from bidscreen.workflows import choices


@dataclass(frozen=True, eq=False, kw_only=True)
class ScreenedMarket:
    """Results are computed when first asked for, and always on the whole market.

    market: with one name for all spellings of a region.
    indicators: by name, each with the settings in force.
    latest: the last result of each analysis, shared with the copies that `among` makes.
    """

    name: str
    market: Market
    placement: Placement
    indicators: dict[str, Indicator]
    group_settings: GroupSettings = GroupSettings()
    filters: Filters = Filters()
    place_choice: PlaceChoice = field(default_factory=PlaceChoice)
    progress: Progress = silent
    latest: dict[object, tuple[str, Any]] = field(default_factory=dict, repr=False)

    def among(self, filters: Filters) -> Self:
        regions = tuple(dict.fromkeys(map(self.placement.name_of, filters.region)))
        return replace(self, filters=replace(filters, region=regions))

    def narrowed(self, filters: Filters) -> Self:
        """Like `among`, for filters that were typed: each name must occur."""
        narrowed = self.among(filters)
        for name in (*BY_VALUE, "firm"):
            for value in getattr(narrowed.filters, name):
                if not Filters.of({name: value}).select(self.market).any():
                    raise InputError(f"No tender has the {name} “{value}”.", "Check its spelling.")
        if narrowed.filtered and not narrowed.selected.any():
            raise InputError(f"No tender passes: {'; '.join(filters.describe())}.", "Widen that.")
        return narrowed

    def choosing(self, name: str, **settings: Any) -> Self:
        """With other settings for one indicator. Nothing is stored."""
        changed = choices.changed(self.indicators[name], settings)
        return replace(self, indicators=self.indicators | {name: changed})

    def testing(self, firms: Sequence[str]) -> Self:
        """With just these firms as its one group, if any are named."""
        if isinstance(firms, str):
            raise InputError("Give the firms to test as a list of names.")
        named = tuple(sorted(str(name) for name in firms))
        return replace(self, group_settings=replace(self.group_settings, named=named))

    def scoring(self, model: str | None, top_share: float | None = None, **lights: float) -> Self:
        """With prices scored by this model, or by the ranking with this top, or else as before."""
        chosen: dict[str, Any] = lights | ({"model": model} if model else {})
        if top_share is not None:
            chosen |= {"model": None, "top_share": top_share}
        scored = self.choosing(PRICES.name, **chosen)
        ranks = scored.indicators[PRICES.name].settings.model is None
        if ranks and (model or lights):
            raise InputError("--top-share goes with the ranking; the thresholds go with --model.")
        return scored

    def with_cut_offs(self, cut_offs: Mapping[str, float | str]) -> Self:
        flags = {name: one for name, one in self.indicators.items() if isinstance(one, RedFlag)}
        changed = self
        for name, value in cut_offs.items():
            if name not in flags:
                raise InputError(
                    f"There is no red flag “{name}”.", f"Choose {wording.listing(flags, 'or')}."
                )
            number = float(pd.to_numeric(value, errors="coerce"))
            changed = changed.choosing(name, cut_off=flags[name].possible(number))
        return changed

    @cached_property
    def selected(self) -> np.ndarray:
        """True for each tender that passes the filters."""
        places = self.places.of_tender if self.filters.place else None
        return self.filters.select(self.market, places)

    @property
    def places(self) -> Places:
        choice, tenders = self.place_choice, self.market.tenders
        return self._kept(
            Places, codec.key(choice), lambda: locate(tenders, self.placement, choice)
        )

    @property
    def regions(self) -> Places:
        return self._kept(
            Placement, "", lambda: Places.of_regions(self.market.tenders, self.placement)
        )

    @property
    def mapped(self) -> Places:
        """The regions or the places, whichever puts more tenders on the map."""
        return max(self.places, self.regions, key=lambda one: len(one.tenders))

    def compared(self, by: str, measure: Measure, values: np.ndarray) -> Comparison:
        places = self.places.of_tender if self.filters.place or by == "place" else None
        return compare(self.market, self.filters, by, measure, values, places)

    @property
    def filtered(self) -> bool:
        return self.filters != Filters()

    def of_the_whole(self, words: str) -> str:
        """Marks a statement whose figures take no account of the filters."""
        return f"{wording.WHOLE} {words}" if self.filtered and words else words

    @cached_property
    def key(self) -> str:
        """Equal only where all results and the selection are."""
        settings = [indicator.settings for indicator in self.indicators.values()]
        where = self.filters, self.place_choice if self.filters.place else None
        return codec.key(self.market.fingerprint, where, settings, self.group_settings)

    def run(self, analysis: Analysis[Settings, Result], settings: Settings) -> Result:
        return self._kept(analysis, codec.key(settings), lambda: self._computed(analysis, settings))

    def _kept(self, slot: object, key: str, compute: Callable[[], Result]) -> Result:
        if (found := self.latest.get(slot)) is None or found[0] != key:
            found = self.latest[slot] = key, compute()
        return found[1]

    def _computed(self, analysis: Analysis[Settings, Result], settings: Settings) -> Result:
        return analysis(self.market, settings, self.progress)

    def screening(self, name: str) -> Screening:
        one = self.indicators[name]
        return self._kept(
            name,
            codec.key(one.settings),
            lambda: Screening(one, self.market, self.run(one.analysis, one.settings)),
        )

    @cached_property
    def screenings(self) -> list[Screening]:
        return parallel.each(self.screening, self.indicators)

    @property
    def leakage(self) -> LeakageResult:
        return self.screening(LEAKAGE.name).result

    @property
    def links(self) -> Links:
        return self.screening(LINKED_BIDDERS.name).result

    def links_of(self, firms: Sequence[str], tenders: np.ndarray) -> pd.DataFrame:
        """Between these firms, in those of these tenders that are selected."""
        return self.links.among(firms, tenders[self.selected[tenders]])

    @property
    def links_finding(self) -> Finding:
        return self.screening(LINKED_BIDDERS.name).finding(self.selected)

    @cached_property
    def prices(self) -> Screening[CartelResult]:
        return self.screening(PRICES.name)

    @property
    def cartels(self) -> CartelResult:
        return self.prices.result

    @property
    def participation(self) -> Participation:
        return self._kept(participation_of, "", lambda: participation_of(self.market))

    @property
    def everyone(self) -> Participation:
        """Like `participation`, with the unpriced and disqualified bids too."""
        return self._kept(Participation, "", lambda: participation_of(self.market, everyone=True))

    @property
    def scores(self) -> Scores:
        return self.run(score_firms, replace(self.group_settings, named=()))

    @property
    def groups(self) -> GroupResult:
        return self.run(find_groups, self.group_settings)

    @cached_property
    def market_tests(self) -> MarketResult:
        """Of the selected tenders, taken as one market."""
        return among(self.market, self.run(screen_market, MarketSettings()), self.selected)

    @property
    def market_summary(self) -> MarketResult:
        """`market_tests` as scripts get it: with the number of its tenders that are on the map."""
        placed = self.places.tenders.union(self.regions.tenders)
        return replace(self.market_tests, placed=int(self.selected[placed].sum()))

    @cached_property
    def leak_suspects(self) -> list[pd.DataFrame]:
        """The buyers, and the pairs of buyer and firm, counted in the selected tenders."""
        result = self.leakage
        if self.selected.all():
            return [result.buyers, result.pairs]
        return result.suspects_among(self.selected)

    @cached_property
    def queue(self) -> Queue:
        """The selected tenders."""
        reviews = self._reviews()
        key = codec.key(self.among(Filters()).key, reviews)
        whole = self._kept(Queue, key, lambda: Queue.of(self.market, self.screenings, reviews))
        return whole[self.selected]

    def out_of_line(self, party: str) -> pd.DataFrame:
        """The flags of the selected tenders, summed by "buyer" or by "firm"."""
        return flag_tables.by_party(self.market, self.screenings, party, self.selected)

    @cached_property
    def leads(self) -> list[Lead]:
        """Those with a selected tender. They are always sought in the whole market."""
        whole = self.among(Filters())
        found = self._kept(
            Lead, whole.key, lambda: leads.seek(self.screenings, whole.market_tests, self.groups)
        )
        return [lead for lead in found if self.selected[lead.tenders].any()]

    def stakes_of(self, lead: Lead) -> str:
        """Under a filter, the lead's part in it comes first."""
        if not self.filtered:
            return lead.stakes
        own = lead.tenders[self.selected[lead.tenders]]
        money = wording.sums(self.market.value_of(own))
        return (
            f"Under these filters: {wording.count(len(own), 'tender')}"
            f"{money and ', awarded for '}{money}.\n"
            f"In the whole dataset, as is all that follows: {lead.stakes}"
        )

    @cached_property
    def review_list(self) -> Queue:
        """The queue, ordered with the leads too, and with the tenders to review marked."""
        whole = self.among(Filters())
        key = codec.key(whole.key, self._reviews())
        return self._kept("review list", key, lambda: whole.queue.with_leads(whole.leads))[
            self.selected
        ]

    @property
    def leads_finding(self) -> Finding:
        searches = {
            "the market as a whole": self.among(Filters()).market_tests.verdict,
            "groups of firms": self.groups.verdict,
            "leakage": self.leakage.verdict,
        }
        untested = [name for name, verdict in searches.items() if verdict == "untestable"]
        if not self.leads and (elsewhere := len(self.among(Filters()).leads)):
            detail = f"{wording.WHOLE} {wording.count(elsewhere, 'lead')}."
            return Finding("None of these tenders is in a lead.", detail)
        return leads.finding(self.leads, untested)

    @cached_property
    def findings(self) -> dict[str, Finding]:
        """Each analysis's answer, by the name of its page. None is green beside a lead."""
        found = {
            "market": self.market_tests.finding,
            "firms": groups.finding(self.groups, self.selected),
        }
        scored = (one for one in self.screenings if one.indicator.score)
        found |= {one.indicator.name: one.finding(self.selected) for one in scored}
        return {name: one.without_green() if self.leads else one for name, one in found.items()}

    def _reviews(self) -> pd.DataFrame | None:
        return None

    @cached_property
    def unread_rows(self) -> int:
        """Rows of the files that held no bid. They pass no filter."""
        return 0

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was assumed or found about how the selected tenders were run."""
        return self.notes_on(np.flatnonzero(self.selected)) if self.filtered else self.market.notes

    def notes_on(self, numbers: np.ndarray) -> tuple[str, ...]:
        tenders, excluded = self.market.tenders, self.market.excluded
        excluded = excluded[excluded["tender"].isin(numbers)]
        return award_notes.on_awards(tenders.take(numbers), excluded, self.market.floors)

    def tenders_of(self, firms: Collection[str], buyers: Collection[str]) -> np.ndarray:
        """True where one of these firms took part, priced or not, or one of these buyers bought."""
        return entered(self.market, firms) | self.market.tenders["buyer"].isin(buyers).to_numpy()

    @property
    def provenance(self) -> dict[str, str]:
        """What it takes to repeat the results."""
        search, map = self.group_settings, self.placement.map
        return {
            "Data": self.name,
            "Data fingerprint": self.market.fingerprint,
            "bidscreen version": __version__,
            **{one.label: one.cut_off for one in self.indicators.values()},
            "Groups": f"Level {search.level:g}, {search.minutes:g} minutes, seed {search.seed}",
            **({"Register": self.market.register.name} if self.market.register else {}),
            **({"Map": map.title} if map else {}),
        }

    def left_out(self) -> list[str]:
        return coverage.left_out(self.market, self.queue, self.unread_rows)

    def notes_of(self, number: int) -> pd.DataFrame:
        """A tender's reviews, the latest first. Only a stored dataset has any."""
        return pd.DataFrame()

    def summary_of(self, number: int) -> tender.TenderSummary:
        return tender.summary_of(self.market, number, self.screenings)
