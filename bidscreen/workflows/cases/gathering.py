"""The evidence on a lead, firm, buyer or tender as it stands now, and what has changed since."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bidscreen import access
from bidscreen.bids.filters import Filters
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.errors import InputError
from bidscreen.store import cases
from bidscreen.store.cases import CaseEvidence, Subject
from bidscreen.text import wording
from bidscreen.triage import coverage
from bidscreen.triage.leads import Lead, counterpart
from bidscreen.workflows.screened_dataset import ScreenedDataset

_MOST_NAMED = 5
_OF_BID = [*TENDER_KEY, "bidder", "price", "currency", "submitted_at", "status", "won"]


def add(
    view: ScreenedDataset,
    subject: Subject,
    number: int | None,
    title: str = "",
    firms: Sequence[str] = (),
) -> int:
    """To the case of this number, or else to a new one that the user owns."""
    access.require("decide")
    if (found := gather(view, subject, firms)) is None:
        raise InputError(f"This {subject.kind} is no longer in “{view.name}”.")
    if number is None:
        title = title.strip() or wording.shortened(found.title, 100)
        return cases.begin(view.dataset, title, found, access.user().name)
    cases.add(view.dataset, number, found)
    return number


def gather(view: ScreenedDataset, subject: Subject, firms: Sequence[str]) -> CaseEvidence | None:
    """Whatever the filters are. `firms` find a group's lead again whose members have changed."""
    if view.market.tenders.empty:
        return None
    view = view.among(Filters())
    if subject.kind == "lead":
        firms = view.names_now(firms)
        key = subject.name
        if key.startswith("firm: ") and firms:
            key = f"firm: {firms[0]}"
        lead = counterpart(key, firms, view.leads)
        return _of_lead(view, subject, lead) if lead else None
    if subject.kind == "tender":
        number = view.market.number_of(subject.name, subject.lot)
        return None if number is None else _of_tender(view, subject, number)
    return _of_party(view, subject)


def _of_lead(view: ScreenedDataset, subject: Subject, lead: Lead) -> CaseEvidence:
    grounds = [f"{lead.standing}: {lead.extent}", *(fact.text for fact in lead.facts), lead.cost]
    buyers = lead.buyers
    return _with_bids(
        view, subject, lead.who, grounds, lead.tenders, [lead.innocent], lead.firms, buyers
    )


def _of_tender(view: ScreenedDataset, subject: Subject, number: int) -> CaseEvidence:
    summary = view.summary_of(number)
    raised = [outcome.finding for outcome in summary.outcomes if outcome.flagged]
    untested = [] if raised else [one for one in summary.findings if one.tone == "untested"]
    grounds = [
        *([] if raised else ["No indicator flags it."]),
        *(f"{one.headline}. {one.detail}" for one in (*raised, *untested, *summary.check_findings)),
    ]
    return _with_bids(
        view,
        subject,
        f"Tender {summary.name}",
        grounds,
        np.array([number]),
        summary.innocent_explanations,
        summary.bids["bidder"].dropna().tolist(),
        [],
    )


def _of_party(view: ScreenedDataset, subject: Subject) -> CaseEvidence | None:
    if subject.kind == "firm":
        name = view.merged.get(subject.name, subject.name)
        own, firms, buyers = view.tenders_of([name], []), [name], []
    else:
        name = subject.name
        own, firms, buyers = view.tenders_of([], [name]), [], [name]
    if not own.any():
        return None
    queue = view.queue[own]
    leads = [lead for lead in view.leads if name in (*lead.firms, *lead.buyers)]
    grounds = [
        *(f"{lead.standing} ({lead.who}): {fact.text}" for lead in leads for fact in lead.facts),
        *coverage.flagged(queue),
    ]
    raised = (one.indicator for one in queue.screenings if queue.flagged_by(one).any())
    innocent = [*(lead.innocent for lead in leads), *(one.innocent[0] for one in raised)]
    title = f"{subject.kind.capitalize()}: {name}"
    return _with_bids(view, subject, title, grounds, np.flatnonzero(own), innocent, firms, buyers)


def _with_bids(
    view: ScreenedDataset,
    subject: Subject,
    title: str,
    grounds: Sequence[str],
    numbers: np.ndarray,
    innocent: Sequence[str],
    firms: Sequence[str],
    buyers: Sequence[str],
) -> CaseEvidence:
    tenders = view.queue.numbered(numbers).in_order().table()
    # A tender that nobody won put no money at stake.
    tenders["value"] = view.market.money_awarded
    bids = cases.traced_bids(view.dataset, tenders)
    return CaseEvidence(
        subject,
        title,
        [*filter(None, grounds), *view.notes_on(numbers), *_spellings(bids, firms)],
        tenders[cases.TENDER_COLUMNS],
        bids[cases.BID_COLUMNS],
        list(dict.fromkeys(innocent)),
        list(firms),
        buyers,
        view.provenance | cases.zone_setting(view.market.bids["submitted_at"]),
    )


def _spellings(bids: pd.DataFrame, firms: Sequence[str]) -> list[str]:
    """A reader who follows a bid to its row must not be surprised by the name there."""
    own = bids[bids["bidder"].isin(firms) & (bids["spelling"] != bids["bidder"])]
    return [
        f"Counted as {firm}: the bids of {wording.listing(sorted(set(names)))}."
        for firm, names in own.dropna(subset="spelling").groupby("bidder")["spelling"]
    ]


def changes_since(kept: CaseEvidence, view: ScreenedDataset) -> list[str]:
    """Empty where nothing has changed. A check is of typed bids, which no batch changes."""
    if kept.subject.kind == "check":
        return []
    if (now := gather(view, kept.subject, kept.firms)) is None:
        gone = "a lead" if kept.subject.kind == "lead" else "in the dataset"
        return [f"It is no longer {gone}."]
    if not kept.settings:
        return [f"Now: {ground}" for ground in now.grounds]
    both = kept.tenders.merge(now.tenders, "outer", TENDER_KEY, indicator=True)
    stayed = both[both["_merge"] == "both"]
    bids = pd.concat([one.bids[_OF_BID].drop_duplicates() for one in (kept, now)])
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
    return [
        *(f"{kind}: {_named(rows)}." for kind, rows in kinds.items() if len(rows)),
        *(f"Now: {ground}" for ground in now.grounds if ground not in kept.grounds),
    ]


def _named(tenders: pd.DataFrame) -> str:
    names = map(wording.tender_name, tenders["tender_id"], tenders["lot"])
    return wording.listing(names, most=_MOST_NAMED)
