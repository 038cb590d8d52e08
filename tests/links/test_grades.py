"""What a link does to a lead."""

import pandas as pd
import pytest

import bidscreen


def made(**design):
    return bidscreen.simulate_market("railway", **{"tenders": 500, "ring_tenders": 0} | design)


def leads_on(firms, bids, **register):
    register = pd.DataFrame({"bidder": firms} | register) if register else None
    return [one for one in bidscreen.find_leads(bids, register=register) if {*firms} & {*one.firms}]


def test_rivals_that_met_once_and_won_nothing_are_worth_a_look():
    bids = made().bids
    losers = bids[bids["tender_id"] == "SIM-007"].nlargest(2, "price").index
    bids.loc[losers, "bidder"] = ["Shell A", "Shell B"]
    (lead,) = leads_on(["Shell A", "Shell B"], bids, owner="Ann Lee", bank_account="4711-88")
    assert (lead.firms, lead.grade, len(lead.tenders)) == (
        ("Shell A", "Shell B"),
        "worth_a_look",
        1,
    )
    assert list(lead.explained_by) == ["open_group"]


@pytest.mark.parametrize(
    ("shared", "strong"),
    [
        ({"address": "7 Quay Road"}, False),
        ({"owner": "Ann Lee"}, True),
        ({"bank_account": "4711-88"}, True),
    ],
)
def test_one_agent_explains_an_office_and_timing_but_no_owner(shared, strong):
    bids = made(agent_clients=3, links=True).bids
    clients = sorted(set(bids["bidder"][bids["ip_address"] == "198.51.100.7"]))
    lead = leads_on(clients, bids, **shared)[0]
    assert (sorted(lead.firms), lead.strong) == (clients, strong)
    assert {"sent_together", "linked_bidders"} <= {one.name for one in lead.grounds}
    assert ("agent" in lead.explained_by) != strong
    assert f"of these {len(lead.tenders)} tenders" in lead.facts[1].text


def test_a_ring_stays_exact_beside_an_honest_firm_at_its_address():
    market = made(ring_tenders=30)
    honest = market.bids["bidder"][~market.bids["bidder"].isin(market.ring)].mode()[0]
    first, *others = leads_on([*market.ring, honest], market.bids, address="7 Quay Road")
    assert first.strong and sorted(first.firms) == sorted(market.ring)
    assert not any(one.strong for one in others)


def test_the_sample_s_look_alikes_are_set_aside_and_its_ring_is_linked():
    market = made(ring_tenders=30, links=True)
    found = bidscreen.find_links(market.bids, register=market.register)
    assert len(found.set_aside) == 6
    first, *others = bidscreen.find_leads(market.bids, register=market.register)
    assert first.strong and sorted(first.firms) == sorted(market.ring)
    assert "Linked" in first.facts[1].text and not any(one.strong for one in others)
    named = bidscreen.find_groups(
        market.bids, found.table()["firms"].iloc[-1], register=market.register
    )
    assert named.groups[0].grade
