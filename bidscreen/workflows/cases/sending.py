"""A manager's check on its way to the analysts, and their answer on its way back."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

import pandas as pd

from bidscreen import __version__, access
from bidscreen.check.outcome import Check
from bidscreen.errors import InputError
from bidscreen.indicators import PRICES
from bidscreen.store import cases, evidence
from bidscreen.store.database import now
from bidscreen.store.datasets import Dataset
from bidscreen.store.evidence import Evidence, Subject
from bidscreen.text import wording

# What only the person who holds the bids can see.
QUESTIONS = (
    "Do two bids share handwriting, layout or mistakes?",
    "Is a losing bidder named as the winner's subcontractor?",
    "Is a regular bidder missing?",
    "Do two bidders share an address, a phone number or a contact?",
)


@dataclass(frozen=True)
class Sent:
    """All that its sender may know of a case: not its notes, status or other contents."""

    title: str
    sent_at: datetime
    light: str
    answers: list[str]


def send(
    check: Check,
    dataset: Dataset,
    comment: str,
    seen: Mapping[str, bool],
    number: int | None = None,
) -> int:
    """To the case of this number, or else to a new one that nobody owns yet.

    The bids stay out of the dataset's own.
    """
    access.require("check")
    if dataset.simulated:
        raise InputError(
            f"“{dataset.name}” is simulated.", "Open a dataset of your own bids first."
        )
    if not check.tender.scale_known:
        raise InputError("Write the prices so that the decimal mark is clear, such as 1200.00.")
    tender, sender = check.tender, access.user()
    name = wording.tender_name(tender.tender_id, tender.lot)
    observed = [f"{question} {'Yes' if yes else 'No'}." for question, yes in seen.items()]
    remark = [f"{sender.name} writes: {comment.strip()}"] if comment.strip() else []
    flagged = [one.indicator for one in check.outcomes.values() if one.flagged] or [PRICES]
    tenders = check.market.tenders.assign(value=check.market.money_awarded, signal=check.headline)
    bids = tender.bids.assign(
        file="typed into the check",
        sha256=pd.Series(dtype="str"),
        submitted_at=tender.bids["submitted_at"].dt.tz_localize(None),
    )
    found = Evidence(
        Subject("check", sender.account, now().isoformat()),
        f"Check of tender {name}" if name else "Check of a tender without a number",
        [check.headline, *remark, *observed, check.detail, *check.market.notes],
        tenders,
        bids,
        [cause for indicator in flagged for cause in indicator.innocent],
        bids["bidder"].dropna().unique().tolist(),
        settings={"bidscreen version": __version__, "Benchmark": check.benchmark}
        | evidence.clock(tender.bids["submitted_at"]),
    )
    if number is not None:
        cases.add(dataset, number, found)
        return number
    with access.for_a_check():
        return cases.begin(dataset, wording.shortened(found.title, 100), found, owner="")


def sent_by_user(dataset: Dataset) -> list[Sent]:
    access.require("check")
    sender = access.user().account
    with access.for_a_check():
        return [
            Sent(
                entry.text,
                entry.made_at,
                evidence.kept(dataset, entry.id, subject).grounds[0],
                [f"{one.author}: {one.text}" for one in case.history if one.event == "answer"],
            )
            for case in cases.list_all(dataset)
            if (entry := case.sent_check)
            and (subject := Subject.parsed(entry.about)).name == sender
        ]


def waiting(dataset: Dataset) -> list[cases.Case]:
    """The checks that have had no answer."""
    return [
        case
        for case in cases.list_all(dataset)
        if case.sent_check in case.held.values() and not case.latest("answer")
    ]
