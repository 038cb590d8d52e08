"""Everything known about one tender, for its page and its report."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from bidscreen.bids import award_notes, exclusions
from bidscreen.bids.market import Market
from bidscreen.bids.schema import FIELDS
from bidscreen.indicators import Outcome, Screening
from bidscreen.indicators.interface import in_brief
from bidscreen.store.reviews import SavedCheck
from bidscreen.text import wording
from bidscreen.triage import unit_prices

_OTHER_BIDS = "The bids that count now are not those that were checked."


@dataclass(frozen=True, eq=False)
class TenderSummary:
    """Prices are in money. `bids` has `above_lowest` as a share and `minutes_left`."""

    name: str
    tender: pd.Series
    facts: dict[str, str]
    bids: pd.DataFrame
    excluded: pd.DataFrame
    outcomes: Sequence[Outcome]
    bills: unit_prices.Bills | None
    checks: Sequence[SavedCheck] = ()

    @property
    def check_findings(self) -> list[wording.Finding]:
        """What its checks said at the time, each against the benchmark that it names."""
        prices = sorted(self.bids["price"])
        return [
            wording.Finding(
                f"Checked on {check.checked_at:%Y-%m-%d}. {check.headline}",
                check.detail if check.prices == prices else f"{_OTHER_BIDS} {check.detail}",
                check.tone if check.prices == prices or check.tone != "clear" else "untested",
            )
            for check in self.checks
        ]

    @property
    def finding(self) -> wording.Finding:
        """Never green, since a tender is seldom tested for everything."""
        if raised := [one.indicator.subject for one in self.outcomes if one.flagged]:
            headline = f"Tender {self.name} is flagged for {wording.listing(raised)}."
            return wording.Finding(headline, tone="alert")
        tested = sum(one.tested for one in self.outcomes)
        return wording.Finding(
            f"Tender {self.name} has no flag in this dataset.",
            f"{tested} of {len(self.outcomes)} tests could be made.",
            "plain" if tested else "untested",
        )

    @property
    def findings(self) -> list[wording.Finding]:
        """Of the scores and the flags raised. Nothing is green on a tender that has a flag."""
        shown = [one for one in self.outcomes if one.flagged or one.indicator.score]
        found = [one.finding for one in sorted(shown, key=lambda one: not one.flagged)]
        return (
            [one.without_green() for one in found] if any(one.flagged for one in shown) else found
        )

    @property
    def other_tests(self) -> list[str]:
        return in_brief(one for one in self.outcomes if not (one.flagged or one.indicator.score))

    @property
    def innocent_explanations(self) -> list[str]:
        flagged = (outcome.indicator for outcome in self.outcomes if outcome.flagged)
        return list(dict.fromkeys(line for indicator in flagged for line in indicator.innocent))


def summary_of(market: Market, number: int, screenings: Sequence[Screening]) -> TenderSummary:
    tender, bids = market.tenders.iloc[number], market.bids_of(number)
    left = market.tenders["deadline"].array.take(bids["tender"]) - bids["submitted_at"]
    excluded = market.excluded[market.excluded["tender"] == number]
    outcomes = [screening.outcome(number) for screening in screenings]
    return TenderSummary(
        name=wording.tender_name(tender["tender_id"], tender["lot"]),
        tender=tender,
        facts=_facts(tender, bids["submitted_at"]),
        bids=bids.assign(
            price=bids["amount"],
            above_lowest=bids["amount"] / bids["amount"].min() - 1,
            minutes_left=left.dt.total_seconds() / 60,
        ),
        excluded=excluded.assign(
            price=excluded["amount"], reason=exclusions.in_words(excluded["reason"])
        ),
        outcomes=outcomes,
        bills=unit_prices.of_tender(market, number, outcomes),
    )


def _facts(tender: pd.Series, sent: pd.Series) -> dict[str, str]:
    known = tender.dropna()
    names = ("buyer", "region", "category", "procedure")
    facts = {FIELDS[name].label: known[name] for name in names if name in known}
    if "deadline" in known:
        facts["Deadline"] = f"{known['deadline']:%Y-%m-%d %H:%M %Z}".strip()
    elif "date" in known:
        facts["Date"] = f"{known['date']:%Y-%m-%d}"
    facts["Award rule"] = award_notes.on_rule(tender)
    awarded = "Awarded at" if tender["award_stated"] else "Assumed to be awarded at"
    if tender["n_winners"] > 1:
        facts["Shared award"], awarded = (
            wording.shortened(tender["winners"], 200),
            "Best winning bid",
        )
    amounts = {
        "reserve_price": "Reserve price",
        "floor_price": "Floor price" if tender["floor_stated"] else "Apparent floor price",
        "winning_price": awarded,
    }
    for name, label in amounts.items():
        if name in known:
            facts[label] = wording.money(known[name], known.get("currency"))
    if len(sent) > 1 and sent.notna().all() and (sent != sent.dt.normalize()).any():
        facts["From first to last bid"] = wording.duration(
            (sent.max() - sent.min()).total_seconds() / 60
        )
    return facts
