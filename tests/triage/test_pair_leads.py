"""Two firms that a flag names are a lead, however seldom they met."""

import numpy as np
import pandas as pd

from bidscreen.indicators import Indicator, Screening
from bidscreen.triage.leads import from_flags
from bidscreen.triage.leads.listing import listed
from tests.support import market_of
from tests.triage.test_leads import lead

MARKET = market_of(tender_id=[f"T{n:03}" for n in range(200)], price=10.0, bidder="Winner")


class Named(Indicator):
    def rows(self, result):
        flagged = np.isin(np.arange(200), result["tender"])
        return pd.DataFrame({"value": flagged * 1.0, "flagged": flagged, "reason": ""})

    def pairs(self, result):
        return result.assign(reason="They share a pen.")


def leads_of(*pairs, beside=()):
    indicator = Named("pen", "Pen", "one pen", None, None, {"agent": "One agent."})
    named = pd.DataFrame(pairs, columns=["tender", "firm_a", "firm_b"])
    return listed([*from_flags.of_pairs(Screening(indicator, MARKET, named)), *beside], MARKET)


def test_one_meeting_of_two_losers_is_worth_a_look():
    (found,) = leads_of((7, "A", "B"))
    assert (found.firms, found.grade, found.innocent) == (("A", "B"), "worth_a_look", "One agent.")
    assert found.facts[0].text == "Flagged for one pen: this tender. In T007, they share a pen."


def test_a_circle_is_one_lead_and_a_busy_firms_partners_are_not():
    found = leads_of((1, "A", "B"), (2, "B", "C"), (3, "C", "A"), (4, "A", "D"), (5, "A", None))
    assert sorted(one.firms for one in found) == [("A", "B", "C"), ("A", "D")]


def test_a_pair_joins_only_a_lead_that_names_both():
    ring = lead("group", "ring", range(40), strong=True, firms=("A", "B", "C"))
    first, second = leads_of((1, "A", "B"), (2, "A", "D"), beside=[ring])
    assert "one pen: 1 of these 40 tenders" in first.facts[-1].text
    assert second.firms == ("A", "D")
