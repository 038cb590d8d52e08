"""The evidence on a subject as it stands now, and what has changed since it was kept."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from bidscreen import access
from bidscreen.analyses.firms import Group
from bidscreen.analyses.firms.signs import SIGNS
from bidscreen.bids.filters import Filters
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.errors import InputError
from bidscreen.indicators import Screening
from bidscreen.store import cases
from bidscreen.store.cases import CaseEvidence, Subject
from bidscreen.text import wording
from bidscreen.text.exhibits import Tally
from bidscreen.triage import coverage, groups
from bidscreen.triage.leads import Fact, Lead, counterpart
from bidscreen.triage.leads.lead import shares_most
from bidscreen.workflows.cases import signs
from bidscreen.workflows.screened_dataset import ScreenedDataset
from bidscreen.workflows.screened_market import ScreenedMarket

_MOST_NAMED = 5
_OF_BID = [*TENDER_KEY, "bidder", "price", "currency", "submitted_at", "status", "won"]
_OF_GROUP = {
    "significant": "They stand out: chance does not explain their bids",
    "worth_a_look": "Worth a look: chance or one ordinary cause could explain their bids",
    None: "Their bids are within what chance gives",
}
_GONE = {"lead": "a lead", "group": "among the listed groups"}


@dataclass(frozen=True, eq=False)
class Findings:
    """What is said of a subject, before its bids are fetched. See `CaseEvidence`."""

    title: str
    tenders: np.ndarray
    grounds: Mapping[str, Tally | None]
    signs: Mapping[str, str]
    innocent: Sequence[str]
    firms: Sequence[str] = ()
    buyers: Sequence[str] = ()
    winners: Sequence[str] = ()
    verdict: str = ""
    notes: Sequence[str] = ()


def add(
    view: ScreenedDataset,
    subject: Subject,
    number: int | None,
    title: str = "",
    firms: Sequence[str] = (),
) -> int:
    """To the case of this number, or else to a new one that the user owns."""
    access.require("decide")
    if (found := find(view, subject, firms)) is None:
        raise InputError(f"This {subject.kind} is no longer in “{view.name}”.")
    kept = evidence(view, subject, found, partial(cases.traced_bids, view.dataset))
    if number is None:
        title = title.strip() or wording.shortened(found.title, 100)
        return cases.begin(view.dataset, title, kept, access.user().name)
    cases.add(view.dataset, number, kept)
    return number


def find(view: ScreenedDataset, subject: Subject, firms: Sequence[str]) -> Findings | None:
    """Whatever the filters are. `firms` find a group again, also if its members have changed."""
    if view.market.tenders.empty:
        return None
    view, firms = view.among(Filters()).testing(()), view.names_now(firms)
    if subject.kind == "lead":
        key = f"firm: {firms[0]}" if subject.name.startswith("firm: ") and firms else subject.name
        lead = counterpart(key, firms, view.leads)
        return of_lead(view, lead) if lead else None
    if subject.kind == "group":
        alike = [one for one in view.groups.groups if shares_most(firms, one.members)]
        group = min(alike, key=lambda one: len(set(firms) ^ set(one.members)), default=None)
        return _of_group(group, "Group:") if group else None
    if subject.kind == "test":
        if len(view.everyone.numbers_of(firms)) < max(len(firms), 2):
            return None
        result = view.testing(firms).groups
        found = _of_group(result.groups[0], "Test of")
        if result.reason:
            return replace(found, signs={}, verdict=f"They could not be tested: {result.reason}.")
        return replace(found, notes=[*found.notes, result.detail])
    if subject.kind == "tender":
        number = view.market.number_of(subject.name, subject.lot)
        return None if number is None else _of_tender(view, number)
    return _of_party(view, subject)


def of_lead(view: ScreenedMarket, lead: Lead) -> Findings:
    """With the facts that its card has no room for, and the other signs of its group."""
    facts, notes = [*lead.facts, *lead.more_facts], []
    innocent = [*lead.explained_by.values()] or [lead.innocent]
    for group in view.groups.groups:
        if group.members == lead.firms and np.array_equal(group.tenders, lead.tenders):
            # A fact on the card may be a sign's sentence with an example after it.
            told = " ".join(one.text for one in facts)
            facts += [Fact(n, "", tally=one) for n, one in group.tallies.items() if n not in told]
            # What they did together tells more than the flags on one firm or buyer.
            facts.sort(key=lambda one: one.page == "flags")
            notes = _notes(group)
            innocent += [] if lead.explained_by else groups.innocent(group)[1:]
    meaning = (
        "neither chance nor any one ordinary cause explains it"
        if lead.strong
        else "chance or one ordinary cause could explain it"
    )
    return Findings(
        lead.who,
        lead.tenders,
        {one.text: _tally(view, one, lead) for one in facts},
        {one.name: one.kind for one in lead.grounds},
        innocent,
        lead.firms,
        lead.buyers,
        lead.winners,
        f"{lead.standing}: {meaning}.",
        notes,
    )


def _tally(view: ScreenedMarket, fact: Fact, lead: Lead) -> Tally | None:
    """A flag on a tender of another party does not count towards it."""
    if fact.tenders is None:
        return fact.tally
    screening, tenders = view.screening(fact.sign), np.union1d(lead.tenders, fact.tenders)
    flags = screening.flags[tenders] * np.isin(tenders, fact.tenders)
    return Tally(_marks(screening), tenders, flags)


def _marks(screening: Screening) -> str:
    return f"marks those tenders. The rule: {wording.uncapitalised(screening.indicator.cut_off)}."


def _of_group(group: Group, opening: str) -> Findings:
    cause = ", though one ordinary cause could" * bool(group.significant and group.explained_by)
    return Findings(
        f"{opening} {group.name}",
        group.tenders,
        group.tallies | {fact: group.tallies.get(fact) for fact in group.facts},
        {name: SIGNS[name].kind for name in group.surprises},
        groups.innocent(group),
        group.members,
        verdict=f"{_OF_GROUP[group.grade]}{cause}.",
        notes=_notes(group),
    )


def _notes(group: Group) -> list[str]:
    """Which of their meetings the grounds count, and the tests that showed nothing."""
    tested = wording.listing(group.ordinary)
    untold = group.kind == "meeting" and not group.evidence[0].startswith(group.facts)
    notes = [f"Which tenders these are: {group.evidence[0]}"] if untold else []
    return notes + [f"Also tested, and not clearly unusual: {tested}."] * bool(tested)


def _of_tender(view: ScreenedDataset, number: int) -> Findings:
    summary = view.summary_of(number)
    raised = [outcome for outcome in summary.outcomes if outcome.flagged]
    untested = [] if raised else [one for one in summary.findings if one.tone == "untested"]
    told = (*(one.finding for one in raised), *untested, *summary.check_findings)
    grounds = [] if raised else ["No indicator flags it."]
    return Findings(
        f"Tender {summary.name}",
        np.array([number]),
        dict.fromkeys([*grounds, *(f"{one.headline}. {one.detail}" for one in told)]),
        {one.indicator.name: one.indicator.kind for one in raised},
        summary.innocent_explanations,
        summary.bids["bidder"].dropna().unique().tolist(),
    )


def _of_party(view: ScreenedDataset, subject: Subject) -> Findings | None:
    name = view.merged.get(subject.name, subject.name) if subject.kind == "firm" else subject.name
    firms, buyers = ([name], []) if subject.kind == "firm" else ([], [name])
    if not len(own := np.flatnonzero(view.tenders_of(firms, buyers))):
        return None
    leads = [lead for lead in view.leads if name in (*lead.firms, *lead.buyers)]
    grounds = {}
    for lead, fact in ((one, fact) for one in leads for fact in one.facts):
        told = fact.text.replace(" these ", " that lead's ")
        grounds[f"{lead.standing} ({lead.who}): {told}"] = _tally(view, fact, lead)
    raised, notes = [], []
    for sentence, one in coverage.flagged(view.queue.numbered(own)).items():
        if one.flagged[own].any():
            grounds[sentence] = Tally(_marks(one), own, one.flags[own])
            raised.append(one.indicator.innocent[0])
        else:
            notes.append(sentence)
    return Findings(
        f"{subject.kind.capitalize()}: {name}",
        own,
        grounds,
        {one.name: one.kind for lead in leads for one in lead.grounds},
        [*(lead.innocent for lead in leads), *raised],
        firms,
        buyers,
        verdict=f"It is named in a lead: {leads[0].standing.lower()}."
        if leads
        else "No lead names it.",
        notes=notes,
    )


def evidence(
    view: ScreenedMarket,
    subject: Subject,
    found: Findings,
    trace: Callable[[pd.DataFrame], pd.DataFrame],
    exhibits: bool = True,
) -> CaseEvidence:
    """`trace` fetches the bids of some tenders, as `cases.traced_bids` does."""
    view = view.among(Filters())
    tenders = view.queue.numbered(found.tenders).in_order().table()
    # A tender that nobody won put no money at stake.
    tenders["value"] = view.market.money_awarded.take(tenders.index)
    tenders["reserve_price"] = view.market.tenders["reserve_price"].take(tenders.index)
    bids, places = trace(tenders), np.arange(len(tenders))
    tallies = {ground: tally for ground, tally in found.grounds.items() if tally}
    shown = [
        *(signs.other_tenders(view, found.tenders, *one) for one in tallies.items()),
        *(make(view, found.tenders, found.firms) for make in signs.EXHIBITS if exhibits),
    ]
    return CaseEvidence(
        subject,
        found.title,
        list(found.grounds),
        tenders[cases.TENDER_COLUMNS].reset_index(drop=True),
        cases.as_kept(bids, view.market),
        list(dict.fromkeys(found.innocent)),
        list(found.firms),
        list(found.buyers),
        view.provenance | cases.zone_setting(view.market.bids["submitted_at"]),
        found.verdict,
        [*found.notes, *view.notes_on(found.tenders), *_spellings(bids, found.firms)],
        list(found.winners),
        found.signs,
        {
            ground: replace(
                one, tenders=places, values=one.series.reindex(tenders.index).to_numpy()
            )
            for ground, one in tallies.items()
        },
        [one for some in shown for one in some] if exhibits else [],
    )


def _spellings(bids: pd.DataFrame, firms: Sequence[str]) -> list[str]:
    """A reader who follows a bid to its row must not be surprised by the name there."""
    own = bids[bids["firm"].isin(firms) & (bids["firm"] != bids["bidder"])]
    return [
        wording.sentence(f"Counted as {firm}: the bids of {wording.listing(sorted(set(names)))}")
        for firm, names in own.dropna(subset="bidder").groupby("firm")["bidder"]
    ]


def changes_since(kept: CaseEvidence, view: ScreenedDataset) -> list[str]:
    """Empty where nothing has changed. A check is of typed bids, which no batch changes."""
    if kept.subject.kind == "check":
        return []
    if (found := find(view, kept.subject, kept.firms)) is None:
        return [gone(kept.subject)]
    verdict = [found.verdict] if kept.whole and found.verdict != kept.verdict else []
    told = [f"Now: {one}" for one in (*verdict, *found.grounds) if one not in kept.grounds]
    if lost := [name for name in kept.signs if name not in found.signs]:
        labels = (SIGNS[name].label if name in SIGNS else name.replace("_", " ") for name in lost)
        told.insert(0, f"No longer among its signs: {wording.listing(labels)}.")
    if not kept.settings:
        return told
    now = evidence(view, kept.subject, found, partial(cases.traced_bids, view.dataset), False)
    both = kept.tenders.merge(now.tenders, "outer", TENDER_KEY, indicator=True)
    stayed = both[both["_merge"] == "both"]
    compared = [*_OF_BID, *["reserve_price"] * kept.whole]
    bids = pd.concat([one.bids[compared].drop_duplicates() for one in (kept, now)])
    # Only once they are together, since a time's text depends on the others in its column.
    bids = bids.astype("str")
    kinds = {
        "New": both[both["_merge"] == "right_only"],
        "No longer among its tenders": both[both["_merge"] == "left_only"],
        "With other bids than before": stayed.merge(
            bids.drop_duplicates(keep=False)[TENDER_KEY].drop_duplicates()
        ),
        "With other flags than before": stayed[stayed["signal_x"] != stayed["signal_y"]],
    }
    return [*(f"{kind}: {named(rows)}." for kind, rows in kinds.items() if len(rows)), *told]


def gone(subject: Subject) -> str:
    return f"It is no longer {_GONE.get(subject.kind, 'in the dataset')}."


def named(tenders: pd.DataFrame) -> str:
    names = map(wording.tender_name, tenders["tender_id"], tenders["lot"])
    return wording.listing(names, most=_MOST_NAMED)
