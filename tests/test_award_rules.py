import numpy as np
import pandas as pd
import pytest

from bidscreen.analyses import cartels, leakage
from bidscreen.bids import auctions
from bidscreen.bids.exclusions import Exclusion
from bidscreen.bids.market import prepare
from bidscreen.bids.schema import conform
from bidscreen.simulate import simulate_market
from tests.support import market_of


@pytest.fixture(scope="module")
def honest():
    return simulate_market(tenders=1_500, leak_share=0, seed=3).bids


@pytest.fixture(scope="module")
def leaky():
    return simulate_market(tenders=1_500, leak_share=0.25, seed=3).bids


def third_of(bids, unit="tender_id"):
    return pd.Series(pd.factorize(bids[unit])[0] % 3 == 1)


def held_openly(bids, chosen):
    """The cheaper a bid, the later it came, and all came after the deadline."""
    place = bids.groupby("tender_id")["price"].rank()
    time = bids["deadline"] + pd.to_timedelta(60 - 3 * place, "min")
    return bids.assign(submitted_at=bids["submitted_at"].mask(chosen, time))


def rules_of_bids(market, bids):
    return bids["tender_id"].map(market.tenders.set_index("tender_id")["award_rule"])


@pytest.mark.parametrize(
    ("rule", "procedures"),
    [
        ("auction", "Reverse e-Auction; electronicAuction; Электронный аукцион; Pregão Eletrônico"),
        ("auction", "Subasta inversa; Asta elettronica; Enchères inversées; Aukcja; 역경매"),
        ("highest", "Sale by tender; Maior oferta; Verkauf zum Höchstgebot"),
        ("scored", "Request for Proposals; Técnica e Preço; Запрос предложений"),
        ("lowest", "Open tender; Sealed-bid auction; first_price_auction; Subasta; Asta pubblica"),
        ("lowest", "Open, without e-auction; Тендер без аукциона; Wholesale supply; Konkurs"),
    ],
)
def test_a_procedure_names_its_rule(rule, procedures):
    names = procedures.split("; ")
    tenders = market_of(tender_id=names, procedure=names, price=10).tenders
    assert dict(zip(tenders["procedure"], tenders["award_rule"], strict=True)) == dict.fromkeys(
        names, rule
    )


def test_a_stated_rule_stands_against_name_and_pattern(honest):
    bids = held_openly(honest, honest["price"] > 0).assign(procedure="Auction", award_rule="lowest")
    assert set(prepare(conform(bids)).tenders["award_rule"]) == {"lowest"}


def test_the_fit_of_the_groups_runs_to_its_fixed_point_or_says_so(monkeypatch, caplog):
    # Groups that tell the kinds apart this little need hundreds of rounds.
    fits = np.random.default_rng(0).normal(0, 0.2, (300, 5)) + np.array([0, 0, 0, 0, 0.02])
    converged = auctions._posterior(fits)
    assert not caplog.records
    monkeypatch.setattr(auctions, "_MOST_ROUNDS", 50)
    cut_short = auctions._posterior(fits)
    assert "did not converge" in caplog.text and np.abs(cut_short - converged).max() > 0.05
    monkeypatch.setattr(auctions, "_FEWEST_ROUNDS", 5_000)
    monkeypatch.setattr(auctions, "_MOST_ROUNDS", 5_000)
    assert np.abs(auctions._posterior(fits) - converged).max() < 0.02


@pytest.mark.parametrize("column", ["procedure", "category", "buyer"])
def test_auctions_that_nothing_names_are_found_and_their_bids_are_not_late(honest, column):
    chosen = third_of(honest, "buyer" if column == "buyer" else "tender_id")
    bids = held_openly(honest, chosen)
    if column != "buyer":
        bids[column] = bids[column].mask(chosen, "Type 2")
    market = prepare(bids)
    assert ((rules_of_bids(market, bids) == "auction") == chosen).all()
    assert market.excluded.empty and f"the order of the bids in the {column}" in market.notes[0]
    auction = market.tenders["award_rule"] == "auction"
    leaks, prices = leakage.estimate(market), cartels.screen(market).tenders
    assert leaks.verdict == "no_evidence" and not leaks.buyers["significant"].any()
    assert leaks.tenders["reason"][auction].str.contains("open auction").all()
    assert prices["reason"][auction].str.contains("open auction").all()
    assert (prices["verdict"][auction] == "untestable").all()


def test_leaks_beside_auctions_are_still_found(leaky):
    chosen = third_of(leaky)
    bids = held_openly(leaky, chosen).assign(procedure=leaky["procedure"].mask(chosen, "B"))
    result = leakage.estimate(prepare(bids))
    assert result.verdict == "evidence" and result.leak_share == pytest.approx(0.25, abs=0.06)


def test_a_buyer_that_leaks_every_tender_is_no_auctioneer():
    made = simulate_market(tenders=1_500, leak_share=0.2, leaking_buyers=0.01, seed=3)
    market = prepare(made.bids)
    assert made.truth["leaked"].groupby(market.tenders["buyer"]).mean().max() > 0.85
    assert set(market.tenders["award_rule"]) == {"lowest"}


def test_auctions_that_no_column_tells_apart_give_no_verdict(honest):
    bids = held_openly(honest, third_of(honest)).assign(deadline=pd.NaT)
    result = leakage.estimate(prepare(conform(bids)))
    assert result.verdict == "untestable" and "auctions" in result.headline


def test_a_firm_counts_once_in_an_auction():
    market = market_of(
        tender_id="T", price=[100, 98, 96, 95], bidder=list("ABAB"), award_rule="auction"
    )
    assert list(market.bids["price"]) == [95, 96] and market.tenders["winner"][0] == "B"


@pytest.mark.parametrize("told_by", ["award_rule", "won"])
def test_a_market_of_sales_gets_the_verdicts_of_its_mirror(leaky, told_by):
    sales = leaky.assign(price=leaky["reserve_price"] ** 2 / leaky["price"])
    best = sales["price"] == sales.groupby("tender_id")["price"].transform("max")
    sold = prepare(conform(sales.assign(**{told_by: best if told_by == "won" else "highest"})))
    bought = prepare(leaky)
    assert sold.tenders["winner"].equals(bought.tenders["winner"])
    assert list(sold.tenders["winning_price"]) == list(sales["price"][best])
    assert "highest bid" in sold.notes[0]
    reasons = cartels.screen(sold).tenders["reason"]
    told = reasons.str.extract(r"The highest bid is ([\d.]+)%")[0].astype(float).dropna()
    level = 100 * sold.tenders["winning_price"] / sold.tenders["reserve_price"]
    assert len(told) > 50 and (told - level).abs().max() <= 0.5
    assert not reasons.str.contains("lowest").any()
    for analysis in (leakage.estimate, cartels.screen):
        assert analysis(sold).tenders["flagged"].equals(analysis(bought).tenders["flagged"])


def test_a_sale_without_a_reserve_keeps_each_firms_highest_bid():
    market = market_of(
        tender_id="T", price=[100, 130, 120, 0], bidder=list("AABC"), award_rule="highest"
    )
    assert list(market.bids["amount"]) == [130, 120] and list(market.bids["won"]) == [True, False]
    assert market.notes[-1].endswith("the highest bid was assumed to win.")


def test_one_dear_winner_changes_no_rule():
    market = market_of(tender_id="T", price=[10, 11, 12], won=[False, False, True])
    assert market.tenders["award_rule"][0] == "lowest" and not market.notes


def test_winners_that_ignore_price_make_their_procedure_scored(honest):
    chosen, luck = third_of(honest), pd.Series(np.random.default_rng(0).random(len(honest)))
    merit = luck.where(chosen, honest["price"])
    won = merit == merit.groupby(honest["tender_id"]).transform("min")
    bids = conform(honest.assign(won=won, procedure=np.where(chosen, "B", "A")))
    market = prepare(bids)
    assert ((rules_of_bids(market, bids) == "scored") == chosen).all()
    assert "who won in the procedure “B”" in market.notes[0]


def test_a_winner_is_assumed_only_where_price_decides_and_nothing_is_stated():
    market = market_of(
        tender_id=list("11223344"),
        price=[10, 11, 10, 11, 10, 11, 10, None],
        bidder=list("AB") * 4,
        award_rule=[None, None, "scored", "scored", *[None] * 4],
        won=[*[None] * 4, False, False, None, True],
    )
    assert list(market.tenders["winner"].fillna("")) == ["A", "", "", "B"]
    assert list(market.tenders["award_stated"]) == [False, False, True, True]
    assert list(market.excluded["won"]) == [True]
    assert "who won in 1 tender, so the lowest price was assumed to win" in " ".join(market.notes)


def test_a_cancelled_tender_has_no_winner_and_is_not_screened():
    market = market_of(
        tender_id="T", price=10 + np.zeros(3), cancelled=[None, True, None], won=True
    )
    assert market.tenders["problem"][0] == Exclusion.CANCELLED
    assert market.tenders["winner"].isna().all() and not market.excluded["won"].any()
    (row,) = cartels.screen(market).tenders.itertuples()
    assert row.verdict == "untestable" and "cancelled" in row.reason


def test_ids_tell_firms_apart_and_names_are_shown():
    market = market_of(
        tender_id=list("111122223"),
        price=range(10, 19),
        bidder_id=["1", "2", "3", "4", "3", None, "n/a", "n/a", "3"],
        bidder=["Alder", "Alder", "Birch", None, "BIRCH Ltd", "BIRCH Ltd", "Elm", "Fir", "Birch"],
    )
    assert list(market.firms) == ["4", "Alder (1)", "Alder (2)", "Birch", "Elm", "Fir"]
    assert list(market.excluded["reason"]) == [Exclusion.VARIANT]


def test_a_tender_has_its_title_and_opening():
    opened = pd.Timestamp("2024-03-01 09:00")
    market = market_of(tender_id="T", price=[5, 6], title=[None, "Roof"], published_at=opened)
    assert market.tenders.loc[0, ["title", "published_at"]].tolist() == ["Roof", opened]
