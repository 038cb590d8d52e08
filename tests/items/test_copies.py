"""Copied bills are flagged, and what only looks like one is not."""

import numpy as np
import pandas as pd
import pytest

import bidscreen
from bidscreen.analyses.untested import Untested
from bidscreen.indicators import COPIED_PRICES
from bidscreen.simulate import simulate_market
from bidscreen.workflows import checking, importing
from tests.support import opened, read_word, run, tables_on, words_on

RNG = np.random.default_rng(0)
USUAL = RNG.lognormal(5, 1, 40) + 30
A, B, C = (USUAL * RNG.lognormal(0, 0.4, (3, 40))).round(2)
COPY = (A * 1.08 * RNG.uniform(0.95, 1.05, 40)).round(2)


def rows_of(tender="T", **prices):
    return pd.concat(
        pd.DataFrame({"unit_price": own, "item": [f"item {n}" for n in range(len(own))]}).assign(
            tender_id=tender, bidder=firm, quantity=10
        )
        for firm, own in prices.items()
    ).reset_index(drop=True)


def market(tenders, spread):
    bid, item = np.divmod(np.arange(tenders * 3 * 40), 40)
    prices = USUAL[item] * np.random.default_rng(1).lognormal(0, spread, len(item))
    names = {"tender_id": ("M", bid // 3), "bidder": ("Firm ", bid), "item": ("item ", item)}
    texts = {name: np.char.add(word, one.astype(str)) for name, (word, one) in names.items()}
    return pd.DataFrame({**texts, "quantity": 10, "unit_price": prices.round(2)})


def screened(*rows):
    view = importing.open_source(pd.concat(rows, ignore_index=True))
    return view.screening(COPIED_PRICES.name).tenders.set_axis(view.market.tenders["tender_id"])


def mixed(first, rest, count):
    return np.r_[first[:count], rest[count:]]


COPIES = {
    "a mark-up and noise": {"A": A, "B": COPY, "C": C},
    "whole units, and no third bid": {"A": A, "B": COPY.round()},
    "the same bill but for two items": {"A": A, "B": mixed(B, A, 2), "C": C},
    "two items rewritten": {"A": A, "B": mixed(A * 3, COPY, 2)},
    "half fixed by the buyer": {"A": A, "B": mixed(A, (A * 1.3).round(2), 20)},
    "token prices": {"A": mixed(np.full(9, 0.01), A, 9), "B": mixed(np.ones(9), COPY, 9)},
    "three of one bill": {"A": A, "B": COPY, "C": (A * 1.15).round(2)},
    "eight items": {"A": A[:8], "B": COPY[:8]},
}
LOOK_ALIKES = {
    "rivals": {"A": A, "B": B, "C": C},
    "a subcontractor's quote": {"A": A, "B": mixed(A, B, 32), "C": C},
    "the quote with a mark-up": {"A": A, "B": mixed(A * 1.1, B, 26)},
}
UNTESTED = {
    "four items": {"A": A[:4], "B": COPY[:4]},
    "one price for all items": {"A": np.full(20, 41.5), "B": np.full(20, 44.25)},
    "all but four fixed": {"A": A, "B": mixed(A, B, 36), "C": mixed(A, C, 36)},
    "one bid": {"A": A},
}


def test_copies_and_look_alikes_in_one_letting():
    cases = COPIES | LOOK_ALIKES | UNTESTED
    found = screened(*(rows_of(name, **prices) for name, prices in cases.items()))
    assert set(found.index[found["flagged"]]) == set(COPIES)
    assert set(found.index[found["obstacle"] == Untested.FEW_ITEMS]) == set(UNTESTED)
    assert set(found.index[found["reason"] == "Not seen."]) == set(LOOK_ALIKES)


def test_the_figures_are_those_of_the_bills():
    row = screened(rows_of(A=A[:15], B=COPY[:15])).iloc[0]
    logs = np.log(COPY / A)[:15]
    assert row["value"] == pytest.approx(np.sqrt(((logs - np.median(logs)) ** 2).sum() / 14))
    assert f"{np.exp(np.median(logs)):.3f} times" in row["reason"]


def test_partners_and_a_firms_own_variant_are_no_rivals():
    joint = rows_of(A=A, AB=COPY).assign(members=lambda rows: rows["bidder"].map({"AB": "A|B"}))
    variants = rows_of("V", A=A, B=COPY).assign(bid_id=lambda rows: rows["bidder"], bidder="A")
    assert screened(joint)["value"].isna().all() and screened(variants)["value"].isna().all()


def test_items_without_names_are_matched_by_quantity():
    rows = rows_of(A=A, B=COPY).drop(columns="item").assign(quantity=np.arange(80) % 40 + 1)
    assert screened(rows.sample(frac=1, random_state=0))["flagged"].all()


def test_a_disqualified_copy_is_flagged():
    rows = rows_of(A=A, B=COPY)
    rows["status"] = np.where(rows["bidder"] == "B", "disqualified", "valid")
    assert screened(rows)["flagged"].all()


def test_the_standard_is_the_markets():
    close = rows_of(A=A, B=(A * np.random.default_rng(2).lognormal(0.05, 0.07, 40)).round(2))
    assert list(screened(market(60, 0.4), close).query("flagged").index) == ["T"]
    assert not screened(market(60, 0.07), close)["flagged"].any()


def test_a_market_of_nothing_but_copies_is_not_called_clear():
    assert (screened(market(60, 0.01))["obstacle"] == Untested.BILLS_ALIKE).all()


def test_one_copy_is_a_lead_a_flag_a_picture_and_an_exhibit(tmp_path):
    rows = pd.concat([market(25, 0.4), rows_of(Alder=A, Birch=COPY, Cedar=C)], ignore_index=True)
    dataset = bidscreen.import_bids(rows, "works").dataset
    flags = bidscreen.flag_tenders("works").set_index("tender_id")["copied_prices"]
    assert flags["T"] == flags.sum() == 1
    (lead,) = [one for one in bidscreen.find_leads("works") if "Birch" in one.firms]
    assert (lead.firms, lead.grade) == (("Alder", "Birch"), "worth_a_look")
    page = opened("tender", dataset, **lead.facts[0].query)
    assert "A copy lies in a narrow band" in words_on(page)
    assert list(tables_on(page)[1])[:2] == ["Item", "Quantity"]
    run("referral", "works", "--lead", 1, "--out", tmp_path / "referral.docx")
    text, tables = read_word((tmp_path / "referral.docx").read_bytes())
    (listed,) = (one for one in tables if "Give or take" in one)
    (items,) = (one for one in tables if "Second bill" in one)
    recounted = items["Multiple"].astype(float).median()
    assert "Exhibit: The unit prices in T" in text and len(items) == 40
    assert float(listed["Multiple"].iloc[0]) == pytest.approx(recounted, abs=0.001)


def test_the_check_reads_pasted_items_and_saves_them():
    pasted = rows_of(Alder=A, Birch=COPY).to_csv(sep="\t", index=False)
    check = bidscreen.check_tender(pasted)
    assert (check.light, check.headline) == ("amber", "Amber: it is flagged for copied prices.")
    checking.save(check, "checked")
    assert len(bidscreen.read_items("checked")) == 80


def test_a_copying_ring_is_strong_and_one_estimator_is_not():
    made = simulate_market(
        "railway", tenders=600, ring_tenders=30, unit_prices=True, estimator_clients=2
    )
    bids = bidscreen.read_bids(made.rows)
    assert np.allclose(bids["price"], made.bids["price"], rtol=0, atol=0.005)
    leads = bidscreen.find_leads(made.rows)
    ring, clients = (one for one in leads if one.grounds and "copied" in str(one.grounds))
    assert ring.strong and ring.firms == made.ring
    assert "tender" in [fact.page for fact in ring.facts]
    assert not clients.strong and "agent" in clients.explained_by
