"""A manager's check on its way to the analysts, and their answer on its way back."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

import pandas as pd

from bidscreen import __version__, access
from bidscreen.check.result import Check
from bidscreen.errors import InputError
from bidscreen.indicators import PRICES, SHARED_DOCUMENTS
from bidscreen.store import cases, datasets
from bidscreen.store.cases import CaseEvidence, Subject
from bidscreen.store.database import Damaged, now
from bidscreen.store.datasets import Dataset
from bidscreen.text import wording

_WRITES = " writes: "
# What only the person who holds the bids can see.
QUESTIONS = (
    "Do two bids share handwriting, layout or mistakes?",
    "Is a losing bidder named as the winner's subcontractor?",
    "Is a regular bidder missing?",
    "Do two bidders share an address, a phone number or a contact?",
)


@dataclass(frozen=True)
class Sent:
    """All that its sender may know of a case: not its notes or other contents."""

    title: str
    sent_at: datetime
    light: str
    answers: list[str]
    waits: bool


def takes_checks(dataset: Dataset) -> bool:
    """Real bids stay out of a sample market, unless a team is trying the server with one."""
    return access.is_team() or not dataset.simulated


def send(
    check: Check,
    dataset: Dataset,
    comment: str,
    seen: Mapping[str, bool],
    number: int | None = None,
) -> int:
    """To the case of this number, or the open one in which the sender has sent this tender
    before, or else to a new one that nobody owns yet.

    The bids stay out of the dataset's own.
    """
    access.require("check")
    if not takes_checks(dataset):
        raise InputError(
            f"“{dataset.name}” is simulated.", "Open a dataset of your own bids first."
        )
    if not check.tender.scale_known:
        raise InputError("Write the prices so that the decimal mark is clear, such as 1200.00.")
    # The sender reads the first of the grounds again, so it is the headline that they were shown.
    shown, check = check.headline, check.for_analysts or check
    tender, sender = check.tender, access.user()
    name = wording.tender_name(*tender.key)
    observed = [f"{question} {'Yes' if yes else 'No'}." for question, yes in seen.items()]
    remark = [f"{sender.name}{_WRITES}{comment.strip()}"] if comment.strip() else []
    told = check.detail, *(check.offers.grounds if check.offers else ()), *check.market.notes
    flagged = [one.indicator for one in check.outcomes.values() if one.flagged]
    flagged += [SHARED_DOCUMENTS] if check.offers and check.offers.matches else []
    tenders = check.market.tenders.assign(value=check.market.money_awarded, signal=check.headline)
    typed = tender.bids.assign(firm=tender.bids["bidder"], sha256=pd.Series(dtype="str"))
    bids = cases.as_kept(typed, check.market).assign(file="typed into the check")
    found = CaseEvidence(
        Subject("check", sender.account, now().isoformat()),
        f"Check of tender {name}" if name else "Check of a tender without a number",
        [*dict.fromkeys([shown, check.headline]), *remark, *observed, *told],
        tenders,
        bids,
        [cause for indicator in flagged or [PRICES] for cause in indicator.innocent],
        bids["bidder"].dropna().unique().tolist(),
        settings={"bidscreen version": __version__, "Benchmark": check.benchmark}
        | cases.zone_setting(tender.bids["submitted_at"]),
        signs={one.name: one.kind for one in flagged},
    )
    if number is not None:
        access.require("decide")
        cases.add(dataset, number, found)
        return number
    with access.for_a_check():
        for case, before in _sent_to(dataset):
            same_bids = sorted(before.bids["price"].dropna()) == sorted(bids["price"].dropna())
            if _is_held(case) and before.title == found.title and (name or same_bids):
                said = [one for one in before.grounds if _WRITES in one and one not in remark]
                earlier = (f"Earlier, {one.removeprefix('Earlier, ')}" for one in said)
                again = replace(found, subject=before.subject, grounds=[*found.grounds, *earlier])
                cases.add(dataset, case.number, again)
                return case.number
        return cases.begin(dataset, wording.shortened(found.title, 100), found, owner="")


def sent_by_user() -> list[Sent]:
    """To any dataset, since the team's may have changed since. The latest first."""
    access.require("check")
    sent = []
    with access.for_a_check():
        for dataset in datasets.list_all():
            with suppress(Damaged):
                for case, kept in _sent_to(dataset):
                    answers = [f"{e.author}: {e.text}" for e in case.history if e.event == "answer"]
                    at = _sendings(case)[-1].made_at
                    sent.append(Sent(kept.title, at, kept.grounds[0], answers, _waits(case)))
    return sorted(sent, key=lambda one: one.sent_at, reverse=True)


def waiting(dataset: Dataset) -> list[cases.Case]:
    """The checks that have had neither an answer nor a decision since they were last sent."""
    return [case for case in cases.list_all(dataset) if case.sent_check and _waits(case)]


def _sent_to(dataset: Dataset) -> Iterator[tuple[cases.Case, CaseEvidence]]:
    """The cases that this user opened with a check, each with that check as it was last sent."""
    for case in cases.list_all(dataset):
        subject = Subject.parsed(case.sent_check.about) if case.sent_check else None
        if subject and subject.name == access.user().account:
            yield case, cases.kept_evidence(dataset, _sendings(case)[-1].id, subject)


def _sendings(case: cases.Case) -> list[cases.HistoryEntry]:
    about = case.sent_check and case.sent_check.about
    return [entry for entry in case.history if entry.event == "added" and entry.about == about]


def _is_held(case: cases.Case) -> bool:
    return case.is_open and _sendings(case)[-1] in case.held.values()


def _waits(case: cases.Case) -> bool:
    since = (entry.event for entry in case.history if entry.id > _sendings(case)[-1].id)
    return _is_held(case) and "answer" not in since
