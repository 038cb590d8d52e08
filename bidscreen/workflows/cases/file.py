"""A case with all the evidence that it holds, or a lead in the shape of a case."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count
from typing import Any

import pandas as pd

from bidscreen.analyses import damages
from bidscreen.analyses.damages import Assumptions, Worksheet
from bidscreen.bids import exclusions
from bidscreen.bids.filters import Filters
from bidscreen.bids.schema import FIELDS, MEMBER_SEPARATOR, SIMULATED_FIRM, TENDER_KEY
from bidscreen.errors import InputError
from bidscreen.intake import ReadOptions
from bidscreen.store import cases, settings
from bidscreen.store.cases import Case, CaseEvidence, HistoryEntry, Subject
from bidscreen.store.database import now
from bidscreen.store.datasets import Dataset
from bidscreen.text import wording
from bidscreen.workflows import importing
from bidscreen.workflows.cases import gathering
from bidscreen.workflows.screened_dataset import ScreenedDataset
from bidscreen.workflows.screened_market import ScreenedMarket

# The names of two settings of a dataset. The Word template is kept in base 64.
CURRENCY, TEMPLATE = "stated currency", "referral template"
_MORE = {"left_out": "Not counted", "file": "Source file", "row": "Row"}
_MORE |= {"sha256": "SHA-256 of the file"}
_TOO_FEW = f"A comparison takes {damages.FEWEST} separate tenders with an estimate on each side."
_OF_HIGH_PRICES = {"at_estimate", "above_estimate", "high_prices", "price_level", "two_bids"}


@dataclass(frozen=True, eq=False)
class CaseFile:
    """It holds at least one subject. A tender that several share counts once, as last kept.

    unsaved: the evidence on a lead for which no case is opened. Its `case` has the number 0.
    """

    dataset: Dataset | None
    case: Case
    unsaved: Sequence[CaseEvidence] = ()
    stated_currency: str = ""

    @property
    def stored_in(self) -> Dataset:
        assert self.dataset
        return self.dataset

    def setting(self, name: str) -> str:
        return (self.dataset and settings.get(self.dataset, name)) or ""

    @cached_property
    def currency(self) -> str:
        """Of the amounts for which the data states none."""
        return self.stated_currency or self.setting(CURRENCY)

    @cached_property
    def evidence(self) -> list[CaseEvidence]:
        held = self.case.held.items()
        stored = (cases.kept_evidence(self.stored_in, entry.id, subject) for subject, entry in held)
        return list(self.unsaved or stored)

    @cached_property
    def tenders(self) -> pd.DataFrame:
        """`kept` is the entry whose evidence a tender's row and bids are taken from."""
        rows = self._together([one.tenders for one in self.evidence])
        return rows[rows["kept"] == rows.groupby(TENDER_KEY)["kept"].transform("max")]

    @cached_property
    def bids(self) -> pd.DataFrame:
        """In the order of `tenders`."""
        rows = self._together([one.bids for one in self.evidence])
        return self.tenders[[*TENDER_KEY, "kept"]].merge(rows).drop(columns="kept")

    def _together(self, tables: list[pd.DataFrame]) -> pd.DataFrame:
        """Two checks without a tender number are not of one tender."""
        parts = [
            rows.replace({"tender_id": {"": f"No number ({place + 1})"}}).assign(kept=entry.id)
            for place, (entry, rows) in enumerate(zip(self.case.held.values(), tables, strict=True))
        ]
        return pd.concat(parts, ignore_index=True).fillna({"currency": self.currency})

    @cached_property
    def grounds(self) -> dict[Subject, dict[str, int]]:
        """Numbered through all subjects."""
        numbers = count(1)
        return {one.subject: {text: next(numbers) for text in one.grounds} for one in self.evidence}

    @property
    def signs(self) -> dict[str, str]:
        return {name: kind for one in self.evidence for name, kind in one.signs.items()}

    @property
    def labelled_bids(self) -> pd.DataFrame:
        """With every field, and each tender's figure for the grounds that have one."""
        labels = {name: one.label for name, one in FIELDS.items()} | _MORE
        bids = self.bids.assign(left_out=exclusions.in_words(self.bids["left_out"]))[list(labels)]
        for one in self.evidence:
            numbers = self.grounds[one.subject]
            figures = {f"Ground {numbers[n]}": tally.values for n, tally in one.tallies.items()}
            bids = bids.merge(one.tenders[TENDER_KEY].assign(**figures), "left")
        return bids.rename(columns=labels)

    @property
    def simulated(self) -> bool:
        named = self.bids["bidder"].astype("str").str.startswith(SIMULATED_FIRM).any()
        return bool(named or (self.dataset and self.dataset.simulated))

    @cached_property
    def suspected(self) -> list[str]:
        return list(dict.fromkeys(name for one in self.evidence for name in one.suspected))

    def won_by(self, firms: Sequence[str]) -> pd.DataFrame:
        """Of `tenders`, alone or in a joint bid."""
        theirs = entrants(self.bids).query("firm in @firms")[[*TENDER_KEY, "bidder"]]
        return self.tenders.merge(
            theirs.drop_duplicates().dropna().rename(columns={"bidder": "winner"})
        )

    @property
    def facts(self) -> dict[str, str]:
        days = self.tenders["date"].dropna().sort_values().dt.strftime("%Y-%m-%d").unique().tolist()
        awarded, won = (
            wording.sums(amounts(one)) for one in (self.tenders, self.won_by(self.suspected))
        )
        facts = {
            "Tenders": f"{len(self.tenders):,}",
            "Awarded": awarded,
            "Won by the suspected": (won or "Nothing") if awarded and self.suspected else "",
            "Dates": " to ".join(days[:1] + days[1:][-1:]),
        }
        return {label: fact for label, fact in facts.items() if fact}

    @property
    def explanations(self) -> dict[str, str]:
        """Each innocent explanation, with what was done about it."""
        causes = (cause for one in self.evidence for cause in one.innocent)
        return dict.fromkeys(causes, "") | self.case.explained

    def said_of(self, kept: CaseEvidence, sentence: str) -> str:
        """After its subject's name, if there are several."""
        return f"{wording.shortened(kept.title, 70)}. " * (len(self.evidence) > 1) + sentence

    def changes(self, view: ScreenedMarket) -> list[str]:
        if self.unsaved or not isinstance(view, ScreenedDataset):
            return []
        return [
            self.said_of(one, line)
            for one in self.evidence
            for line in gathering.changes_since(one, view)
        ]

    @property
    def assumptions(self) -> dict[str, Any] | None:
        """Those of the worksheet that was saved last, unless it was taken out since."""
        saved = [one.about for one in self.case.history if one.event == "damages"]
        return json.loads(saved[-1]) if saved else None

    def _scope(self, chosen: Assumptions) -> str:
        return chosen.affected or ("won" if self.suspected else "all")

    def affected(self, chosen: Assumptions) -> pd.DataFrame:
        """The tenders with an award that are in its scope, with their `name`, left out or not."""
        won = self._scope(chosen) == "won"
        rows = (self.won_by(self.suspected) if won else self.tenders).dropna(subset="value")
        for day, sign in ((chosen.start, 1), (chosen.end, -1)):
            if day:
                rows = rows[(rows["date"].dt.normalize() - pd.Timestamp(day)).dt.days * sign >= 0]
        names = pd.Series(
            map(wording.tender_name, rows["tender_id"], rows["lot"]), rows.index, "str"
        )
        return rows.assign(name=names).sort_values(["date", "name"], ignore_index=True)

    def worksheet(self, view: ScreenedMarket, chosen: Assumptions) -> Worksheet:
        """The prices paid are those that were kept. They are compared in the data as it is now."""
        view, rows = view.among(Filters()), self.affected(chosen)
        rows = rows[~rows["name"].isin(chosen.left_out)]
        if rows.empty:
            raise InputError("No affected tender has an award.", "Choose more of the tenders.")
        affected, suspect = map(view.market.numbers_of, (rows, self.tenders))
        firms = (
            view.names_now(self.suspected) if isinstance(view, ScreenedDataset) else self.suspected
        )
        found: dict = dict.fromkeys(["firms", "regions", "periods"])
        if len(affected := affected[affected >= 0]):
            found = damages.compare(
                view.market, view.market_tests.measures, affected, suspect, firms
            )
        possible = [name for name, one in found.items() if one]
        name = chosen.comparison or next(iter(["stated"] if chosen.percent else possible), "")
        if name not in (*possible, "stated"):
            instead = [f"choose “{damages.COMPARISONS[one].lower()}”" for one in possible[:1]]
            remedy = wording.sentence(" or ".join([*instead, "state a percentage"]))
            raise InputError(_TOO_FEW, remedy, "--percent")
        chosen = replace(chosen, comparison=name, affected=self._scope(chosen))
        return Worksheet(chosen, rows, found, view.market, bool(_OF_HIGH_PRICES & set(self.signs)))


def entrants(bids: pd.DataFrame) -> pd.DataFrame:
    """A row for each `firm` of each bid, under the bid's index."""
    names = bids["members"].astype("str").str.split(MEMBER_SEPARATOR, regex=False)
    firms = names.astype(object).where(names.notna(), bids["bidder"])
    return bids.assign(firm=firms).explode("firm")


def firms_of(bid: Any) -> list[str]:
    """Like `entrants`, for one row that has None for what is missing."""
    return bid.members.split(MEMBER_SEPARATOR) if bid.members else [bid.bidder]


def amounts(tenders: pd.DataFrame) -> dict[str, float]:
    """What was awarded, by currency."""
    return tenders.dropna(subset="value").groupby("currency")["value"].sum().to_dict()


def opened(
    view: ScreenedMarket,
    source: importing.Origin,
    options: ReadOptions,
    lead: int | None,
    case: int | None,
    currency: str,
) -> CaseFile:
    """The case of this number, or else the lead, counted from 1. `view` is the opened `source`."""
    dataset = view.dataset if isinstance(view, ScreenedDataset) else None
    stated = view.market.tenders["currency"]
    if (lead is None) == (case is None):
        raise InputError("Name either a lead or a case.", "Choose one.", "--lead N or --case N")
    if currency and len(stated) and stated.notna().all() and (stated != currency).any():
        raise InputError(f"The data states its own currency: {wording.listing(stated.unique())}.")
    if case is not None:
        if dataset is None:
            raise InputError("Only a stored dataset has cases.", "Name it in place of the file.")
        return CaseFile(dataset, cases.get(dataset, case), (), currency)
    if lead is None or lead not in range(1, len(view.leads) + 1):
        raise InputError(f"There is no lead {lead}: “{view.name}” has {len(view.leads) or 'none'}.")
    one, trace = view.leads[lead - 1], partial(importing.traced_bids, source, options)
    kept = gathering.evidence(view, Subject("lead", one.key), gathering.of_lead(view, one), trace)
    history = [HistoryEntry(0, 0, now(), "", "title", "", one.who)]
    history.append(HistoryEntry(1, 0, now(), "", "added", str(kept.subject), one.who))
    if one.cost:
        chosen = {} if one.kind == "group" else {"comparison": "periods", "affected": "all"}
        history.append(HistoryEntry(2, 0, now(), "", "damages", json.dumps(chosen), ""))
    return CaseFile(dataset, Case(0, tuple(history)), [kept], currency)


def worksheet_of(
    file: CaseFile, view: ScreenedMarket, given: Mapping[str, Any] | None = None
) -> Worksheet:
    """With what is `given` in place of the saved assumptions."""
    stated = {name: one for name, one in (given or {}).items() if one is not None}
    if "percent" in stated:
        stated.setdefault("comparison", "stated")
    chosen = Assumptions.of((file.assumptions or {}) | stated)
    known = map(wording.tender_name, file.tenders["tender_id"], file.tenders["lot"])
    if unknown := set(stated.get("left_out", ())) - set(known):
        raise InputError(f"Not among its tenders: {wording.quoted(sorted(unknown))}.")
    return file.worksheet(view, chosen)
