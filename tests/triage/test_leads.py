import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import bidscreen
from bidscreen.analyses.damages import LikeTenders
from bidscreen.analyses.market.result import Overcharge
from bidscreen.bids.market import prepare
from bidscreen.simulate import LOOK_ALIKES, SAMPLES, simulate_market
from bidscreen.triage.leads import Fact, Lead, counterpart
from bidscreen.triage.leads.lead import LEVELS, Ground
from bidscreen.triage.leads.listing import listed
from bidscreen.triage.leads.sources import WHOLE_MARKET
from bidscreen.workflows import importing
from testbed import words_of
from tests.support import market_of, opened, run, stored, words_on


@pytest.fixture(scope="module")
def made():
    return simulate_market("railway", **SAMPLES["railway"])


def test_the_ring_and_the_cartels_period_lead_by_command_and_on_the_pages(made, tmp_path):
    dataset = stored(made.bids)
    told = run("leads", "bids", "--json", "--out", tmp_path / "leads.csv")
    ring, period, *_ = leads = json.loads(told.stdout)["leads"]
    assert (period["kind"], period["grade"]) == ("market", "strong")
    assert [lead["grade"] for lead in leads].count("strong") == 2
    assert period["overcharge"]["low"] > 0
    assert (ring["kind"], sorted(ring["firms"])) == ("group", sorted(made.ring))
    assert all(1 <= len(lead["signs"]) <= 3 and lead["value"]["CHF"] > 0 for lead in leads)
    assert len(pd.read_csv(tmp_path / "leads.csv")) == len(leads)

    overview = words_on(opened("overview", dataset))
    assert ring["signs"][0] in words_of(overview) and "Money screened" in overview
    assert "bs-answer bs-clear" not in overview
    key = bidscreen.find_leads("bids")[0].key
    assert f"1. Strong lead {ring['who']}" in words_of(words_on(opened("leads", dataset, lead=key)))


def test_an_honest_market_has_no_strong_lead():
    leads = bidscreen.find_leads(simulate_market("railway", tenders=500, ring_tenders=0).bids)
    assert len(leads) <= 5 and not any(lead.strong for lead in leads)


def test_a_tiny_file_has_no_lead_and_is_not_called_clean():
    dataset = stored(pd.DataFrame({"tender_id": "T", "price": [100, 120, 150]}))
    assert "No lead" in run("leads", "bids").stdout
    assert "bs-plain" in words_on(opened("leads", dataset)).partition("No lead")[0][-60:]


@pytest.fixture(scope="module")
def market():
    return market_of(tender_id=[f"T{n:03}" for n in range(200)], price=10.0, bidder="A")


def lead(kind, who, tenders, strong=False, kinds=("prices",), surprise=5, causes=None, **more):
    grounds = tuple(Ground(one, one, surprise) for one in kinds)
    facts = tuple(Fact(who, kind, sign=one) for one in kinds)
    causes = {} if strong else causes or {"niche": "A niche."}
    return Lead(kind, who, 0.001, 0.01, grounds, causes, "", np.array(tenders), facts, **more)


def test_the_whole_markets_period_is_not_cut_down_to_its_clearest_part(market):
    whole, part = lead("market", WHOLE_MARKET, range(150)), lead("market", "Roads", range(90))
    (kept,) = listed([replace(part, grounds=(Ground("prices", "prices", 99),)), whole], market)
    assert len(kept.tenders) == 150


def test_a_market_lead_keeps_its_key_and_takes_no_small_parts_overcharge(market):
    cost = Overcharge(0.2, 0.1, 0.3, {"": 100})
    whole = lead("market", WHOLE_MARKET, range(150), strong=True)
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


def test_the_order_is_money_times_the_weight_of_the_evidence(market):
    found = [
        lead("buyer", "Little money", range(10), buyer="A"),
        lead("buyer", "Much money", range(10, 40), buyer="B"),
        lead("buyer", "Two signs", range(40, 50), kinds=["timing", "award"], buyer="C"),
        lead("buyer", "Strong", range(50, 52), strong=True, buyer="D"),
    ]
    order = ["Strong", "Two signs", "Much money", "Little money"]
    assert [one.who for one in listed(found, market)] == order


def test_two_findings_are_strong_together_only_without_a_common_cause(market):
    def joined(*causes):
        found = [
            lead(
                "buyer",
                "Town",
                range(20),
                kinds=[str(n)],
                causes=dict.fromkeys(one, "Why."),
                buyer="Town",
            )
            for n, one in enumerate(causes)
        ]
        return listed(found, market)[0]

    assert not joined(["agent", "records"], ["tariff", "records"]).strong
    assert joined(["agent"], ["tariff", "records"]).strong


def test_the_levels_add_up():
    assert sum(LEVELS.values()) == pytest.approx(0.05)


def honest(**changes):
    return simulate_market("railway", firms=70, ring_tenders=0, seed=1, **changes).bids


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("contingency", "costs"),
        ("cost shock", "costs"),
        ("clerk", "records"),
        ("bidding agent", "agent"),
        ("migration", "records"),
        ("reform", "reform"),
        ("nearest plant", "unequal_costs"),
    ],
)
def test_a_look_alike_is_worth_a_look_with_its_cause_to_rule_out(name, cause):
    leads = bidscreen.find_leads(honest(tenders=1_500, **LOOK_ALIKES[name]))
    assert not any(lead.strong or lead.overcharge for lead in leads)
    assert any(lead.p_value <= 0.02 and next(iter(lead.explained_by)) == cause for lead in leads)


@pytest.mark.parametrize("changes", [LOOK_ALIKES["cost shock"], {"ring_way": "identical"}])
def test_a_ring_is_strong_and_exact_during_inflation_and_with_identical_prices(changes):
    made = simulate_market("railway", firms=70, ring_tenders=60, ring_together=0, **changes)
    (ring,) = (lead for lead in bidscreen.find_leads(made.bids) if lead.strong)
    assert ring.named == made.ring


def test_a_ring_that_stays_away_is_one_lead():
    made = simulate_market("railway", firms=70, ring_tenders=120, ring_way="away")
    assert bidscreen.find_leads(made.bids)[0].named == made.ring


def test_a_market_of_identical_bids_is_a_lead():
    bids = honest(tenders=200)
    bids["price"] = bids.groupby("tender_id")["price"].transform("min")
    first = bidscreen.find_leads(bids)[0]
    assert (first.who, next(iter(first.explained_by))) == (WHOLE_MARKET, "tariff")


@pytest.mark.parametrize("levels", [True, False])
def test_offices_with_one_pattern_are_one_lead_that_names_the_winners(levels):
    bids = honest(tenders=600)
    offices = bids["buyer"].isin(bids["buyer"].value_counts().index[1:4])
    bids["published_at"] = bids["deadline"] - pd.to_timedelta(np.where(offices, 2, 30), "D")
    if levels:
        bids["buyer"] = bids["buyer"].mask(offices, "Council > " + bids["buyer"])
    else:
        bids["parent_buyer"] = bids["buyer"].mask(offices, "Council")
    (found,) = (one for one in bidscreen.find_leads(bids) if one.grounds[0].name == "short_period")
    assert (found.who, len(found.buyers), len(found.named)) == ("Council", 3, 3)
    assert len(found.tenders) == bids["tender_id"][offices].nunique()


def test_unit_rates_are_no_money():
    market = market_of(tender_id=["A", "B"], price=[765, 900_000], reserve_price=[2e7, 1e6])
    assert market.value_of(market.tenders.index) == {"": 900_000}


def test_assams_first_leads(real_data):
    view = importing.open_source(real_data / "assam_bids.csv")
    council, *others = view.leads
    assert (council.who, len(council.tenders)) == ("Bodoland Territorial Council", 622)
    assert not any(lead.strong or lead.kind == "market" for lead in view.leads)
    largest = counterpart("group: Contractor 2560 | Contractor 6678", [], others[:4])
    assert largest.value[""] == pytest.approx(16.2e9, rel=0.01)
    (covers,) = (lead for lead in others if "Contractor 6885" in lead.firms)
    assert covers.winners == ("Contractor 4843",) and covers.value[""] < covers.awarded[""] / 4
    assert view.review_list.column("listed").mean() <= 0.1


def test_the_whole_swiss_files_are_strong(real_data):
    for name, end in (("Switzerland_GR_and_See-Gaster", 2009), ("Switzerland_Ticino", 2005)):
        rows = pd.read_csv(real_data / "cartels" / f"DB_Collusion_{name}_processed.csv")
        bids = pd.DataFrame({"tender_id": rows["Tender"], "price": rows["Bid_value"]})
        bids["date"] = pd.to_datetime(rows["Date"], unit="s")
        if "Contract_type" in rows:
            bids["date"] = pd.to_datetime((rows["Date"] // 366 + 2003).astype(str), format="%Y")
            bids["category"] = rows["Contract_type"].astype(str)
        first = bidscreen.find_leads(bids)[0]
        assert first.strong and first.end.year == end


def test_overlapping_leads_are_one_and_a_party_inside_a_period_stays(market):
    found = [
        lead("firm", "A", range(4), kinds=["award"], firms=("A",)),
        lead("group", "A and B", range(10), firms=("A", "B")),
        lead("market", "A region", range(20, 60)),
        lead("market", "A period", range(150), strong=True),
        lead("buyer", "Town", range(160, 170), buyer="Town"),
        lead("buyer", "Town", range(168, 180), kinds=["timing"], buyer="Town"),
    ]
    leads = listed(found, market)
    assert [(one.who, len(one.tenders), len(one.facts)) for one in leads] == [
        ("A period", 150, 1),
        ("Town", 20, 2),
        ("A and B", 10, 2),
    ]
    assert leads[1].value == {"": 200}


@pytest.mark.parametrize("markup", [1, 1.25])
def test_the_overcharge_recovers_a_planted_one(markup):
    bids = simulate_market("railway", ring_tenders=0).bids
    own = bids["tender_id"].str.endswith("7")
    market = prepare(bids.assign(price=bids["price"] * np.where(own, markup, 1)))
    tenders = np.flatnonzero(market.tenders["tender_id"].str.endswith("7"))
    found = LikeTenders(market).overcharge(tenders, ())
    assert found.low < 1 - 1 / markup < found.high < found.low + 0.1


@pytest.mark.parametrize(
    ("theirs", "others", "strong"),
    [
        ((0.02, 0.08), (0.08, 0.08), True),
        ((0.02, 0.02), (0.08, 0.08), False),
        ((0.02, 0.08), (0.02, 0.08), False),
    ],
    ids=["a ring that ends", "a niche", "a reform"],
)
def test_close_prices_that_open_up_and_fall_are_no_niche(theirs, others, strong):
    """The spreads are those of the earlier and the later half. Close prices are also higher."""
    rng, rows = np.random.default_rng(0), []
    for tender in range(900):
        own = tender % 6 == 0
        spread = (theirs if own else others)[tender >= 450]
        firms = rng.choice(10, 4, replace=False) if own else 10 + rng.choice(90, 4, replace=False)
        prices = 1e5 * np.exp(rng.normal(0.1 * (spread < 0.05), spread, 4) + rng.normal(0, 0.03))
        day = pd.Timestamp("2015") + pd.Timedelta(days=3 * tender)
        rows += [
            (tender, f"F{firm}", price, day) for firm, price in zip(firms, prices, strict=True)
        ]
    bids = pd.DataFrame(rows, columns=["tender_id", "bidder", "price", "date"])
    leads = bidscreen.find_leads(bids.round({"price": 2}).assign(reserve_price=1e5))
    assert [lead.firms for lead in leads if lead.strong] == [
        tuple(f"F{n}" for n in range(10))
    ] * strong


def test_a_leaking_buyers_largest_winner_is_the_firm_that_it_favours():
    made = simulate_market(tenders=6_000, leak_share=0.15)
    favoured = [one for one in bidscreen.find_leads(made.bids) if one.buyer and one.firms]
    assert favoured and favoured[0].strong
    for lead in favoured:
        assert lead.won_by.split(": ")[1].startswith(lead.firms)
        assert not set(lead.firms) & set(lead.winners)


def test_firms_joined_for_staying_away_keep_the_cause_that_explains_each():
    design = {"tenders": 1_500, "firms": 70, "ring_tenders": 0, **LOOK_ALIKES["clerk"]}
    leads = bidscreen.find_leads(simulate_market("railway", seed=10_059, **design).bids)
    (joined,) = (one for one in leads if "stay away" in one.facts[0].text)
    assert "records" in joined.explained_by and not any(one.strong for one in leads)
