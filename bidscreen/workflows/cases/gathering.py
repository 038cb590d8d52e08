"""The evidence on a lead, a firm, a buyer or a tender, as it stands now."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bidscreen import access
from bidscreen.bids.filters import Filters
from bidscreen.errors import InputError
from bidscreen.store import cases, evidence
from bidscreen.store.evidence import Evidence, Subject
from bidscreen.text import wording
from bidscreen.triage import coverage
from bidscreen.triage.leads import Lead, counterpart
from bidscreen.workflows.screened import ScreenedDataset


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


def gather(view: ScreenedDataset, subject: Subject, firms: Sequence[str]) -> Evidence | None:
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


def _of_lead(view: ScreenedDataset, subject: Subject, lead: Lead) -> Evidence:
    grounds = [f"{lead.standing}: {lead.extent}", *(fact.text for fact in lead.facts), lead.cost]
    buyers = [lead.buyer] if lead.buyer else []
    return _with_bids(
        view, subject, lead.who, grounds, lead.tenders, [lead.innocent], lead.firms, buyers
    )


def _of_tender(view: ScreenedDataset, subject: Subject, number: int) -> Evidence:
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


def _of_party(view: ScreenedDataset, subject: Subject) -> Evidence | None:
    if subject.kind == "firm":
        name = view.merged.get(subject.name, subject.name)
        own, firms, buyers = view.tenders_of([name], []), [name], []
    else:
        name = subject.name
        own, firms, buyers = view.tenders_of([], [name]), [], [name]
    if not own.any():
        return None
    queue = view.queue[own]
    leads = [lead for lead in view.leads if name in (*lead.firms, lead.buyer)]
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
) -> Evidence:
    tenders = view.queue.numbered(numbers).in_order().table()
    # A tender that nobody won put no money at stake.
    tenders["value"] = view.market.money_awarded
    bids = evidence.bids_of(view.dataset, tenders)
    return Evidence(
        subject,
        title,
        [*filter(None, grounds), *view.notes_on(numbers), *_spellings(bids, firms)],
        tenders[evidence.TENDER_COLUMNS],
        bids[evidence.BID_COLUMNS],
        list(dict.fromkeys(innocent)),
        list(firms),
        buyers,
        view.provenance | evidence.clock(view.market.bids["submitted_at"]),
    )


def _spellings(bids: pd.DataFrame, firms: Sequence[str]) -> list[str]:
    """A reader who follows a bid to its row must not be surprised by the name there."""
    own = bids[bids["bidder"].isin(firms) & (bids["spelling"] != bids["bidder"])]
    return [
        f"Counted as {firm}: the bids of {wording.listing(sorted(set(names)))}."
        for firm, names in own.dropna(subset="spelling").groupby("bidder")["spelling"]
    ]
