import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import bidscreen
from bidscreen.analyses.market.result import Overcharge
from bidscreen.bids.market import prepare
from bidscreen.simulate import SAMPLES, simulate_market
from bidscreen.triage.leads import Fact, Lead, overcharge
from bidscreen.triage.leads.listing import listed
from bidscreen.triage.leads.sources import WHOLE_MARKET
from tests.support import market_of, opened, run, stored, words_of, words_on


@pytest.fixture(scope="module")
def made():
    return simulate_market("railway", **SAMPLES["railway"])


def test_the_ring_and_the_cartels_period_lead_by_command_and_on_the_pages(made, tmp_path):
    dataset = stored(made.bids)
    told = run("leads", "bids", "--json", "--out", tmp_path / "leads.csv")
    period, ring, *_ = leads = json.loads(told.stdout)["leads"]
    assert (period["kind"], period["grade"]) == ("market", "strong")
    assert [lead["grade"] for lead in leads].count("strong") == 2
    assert period["overcharge"]["low"] > 0
    assert (ring["kind"], sorted(ring["firms"])) == ("group", sorted(made.ring))
    assert all(1 <= len(lead["signs"]) <= 3 and lead["value"]["CHF"] > 0 for lead in leads)
    assert len(pd.read_csv(tmp_path / "leads.csv")) == len(leads)

    overview = words_on(opened("overview", dataset))
    assert ring["signs"][0] in words_of(overview) and "Money screened" in overview
    assert "bs-answer bs-clear" not in overview
    key = bidscreen.find_leads("bids")[1].key
    assert f"2. Strong lead {ring['who']}" in words_of(words_on(opened("leads", dataset, lead=key)))


def test_an_honest_market_has_no_strong_lead():
    leads = bidscreen.find_leads(simulate_market("railway", tenders=500, ring_tenders=0).bids)
    assert len(leads) <= 5 and not any(lead.strong for lead in leads)


def test_a_tiny_file_has_no_lead_and_is_not_called_clean():
    dataset = stored(pd.DataFrame({"tender_id": "T", "price": [100, 120, 150]}))
    assert "No lead" in run("leads", "bids").stdout
    assert "bs-plain" in words_on(opened("leads", dataset)).partition("No lead")[0][-60:]


@pytest.fixture(scope="module")
def market():
    return market_of(tender_id=[f"T{n:03}" for n in range(200)], price=10.0)


def lead(kind, who, tenders, strong=False, **more):
    return Lead(kind, who, strong, len(tenders), np.array(tenders), (Fact(who, kind),), "", **more)


def test_the_whole_markets_period_is_not_cut_down_to_its_clearest_part(market):
    whole, part = lead("market", WHOLE_MARKET, range(150)), lead("market", "Roads", range(90))
    (kept,) = listed([replace(part, strength=999), whole], market)
    assert len(kept.tenders) == 150


def test_a_market_lead_keeps_its_key_and_takes_no_small_parts_overcharge(market):
    cost = Overcharge(0.2, 0.1, 0.3, {"": 100})
    whole = lead("market", WHOLE_MARKET, range(150))
    (kept,) = listed([whole, lead("market", "Roads", range(20), overcharge=cost)], market)
    assert not kept.cost
    ring = lead("group", "A and B", range(140), firms=("A", "B"), overcharge=cost)
    (kept,) = listed([whole, ring], market)
    assert (kept.key, kept.firms, kept.overcharge) == (whole.key, ring.firms, cost)


def test_an_overcharge_on_percentages_of_an_unknown_amount_is_told_as_a_share():
    cost = Overcharge(0.2, 0.1, 0.3, {})
    assert cost.sentence.endswith("is 20.0% of the price paid (95% interval 10.0% to 30.0%).")
    told = lead("group", "A and B", range(9), overcharge=cost).cost
    assert told == "Indicative overcharge: 20.0% (10.0% to 30.0%)."


def test_independent_signs_come_before_one_stronger_sign(market):
    found = [
        lead("group", "Close", range(50), signs=frozenset({"prices", "competition"})),
        lead("group", "Two signs", range(50, 55), signs=frozenset({"timing", "competition"})),
        lead("group", "Together", range(60, 70), signs=frozenset({"timing"})),
    ]
    assert [one.who for one in listed(found, market)] == ["Two signs", "Close", "Together"]


def test_overlapping_leads_are_one_and_a_party_inside_a_period_stays(market):
    found = [
        lead("firm", "A", range(4), firms=("A",)),
        lead("group", "A and B", range(10), firms=("A", "B")),
        lead("market", "A region", range(20, 60)),
        lead("market", "A period", range(150), strong=True),
        lead("buyer", "Town", range(160, 170), buyer="Town"),
        lead("buyer", "Town", range(168, 180), buyer="Town"),
    ]
    leads = listed(found, market)
    assert [(one.who, len(one.tenders), len(one.facts)) for one in leads] == [
        ("A period", 150, 1),
        ("A and B", 10, 2),
        ("Town", 20, 2),
    ]
    assert leads[2].value == {"": 200}


@pytest.mark.parametrize("markup", [1, 1.25])
def test_the_overcharge_recovers_a_planted_one(markup):
    bids = simulate_market("railway", ring_tenders=0).bids
    own = bids["tender_id"].str.endswith("7")
    market = prepare(bids.assign(price=bids["price"] * np.where(own, markup, 1)))
    tenders = np.flatnonzero(market.tenders["tender_id"].str.endswith("7"))
    found = overcharge.LikeTenders(market).overcharge(tenders)
    assert found.low < 1 - 1 / markup < found.high < found.low + 0.1
