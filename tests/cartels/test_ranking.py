import numpy as np
import pandas as pd
import pytest

from bidscreen.analyses.cartels import CartelSettings, score_new, screen
from bidscreen.analyses.cartels.ranking import Weights
from bidscreen.bids.market import prepare
from bidscreen.errors import InputError
from bidscreen.figures import cartels as figures
from bidscreen.store import codec
from bidscreen.workflows import model_library
from testbed import labelled_markets
from tests.support import market_of


def honest(counts, spread=0.1, seed=0):
    """Columns of bids that vary independently; `spread` may be one per tender."""
    tender = np.repeat(np.arange(len(counts)), counts)
    noise = np.random.default_rng(seed).standard_normal(len(tender))
    price = 1000 * np.exp(noise * np.broadcast_to(spread, len(counts))[tender])
    return pd.DataFrame({"tender_id": [f"T{n:05}" for n in tender], "price": price})


def with_first(prices, bids):
    return market_of(**pd.concat([pd.DataFrame({"tender_id": "A", "price": prices}), bids]))


def test_the_planted_ring_comes_near_the_top(railway, railway_ranking):
    tenders, ring = railway_ranking.tenders, railway.truth["collusive"]
    assert tenders["flagged"].sum() == 60
    assert tenders["flagged"][ring].sum() >= 15
    assert ring[tenders["score"].nlargest(10).index].sum() >= 7
    assert railway_ranking.headline.startswith("60 of 1,200 tested tenders")


def test_labels_and_row_order_change_nothing(railway, railway_ranking):
    label = railway.bids["tender_id"].map(railway.truth.set_index("tender_id")["collusive"])
    bids = railway.bids.assign(collusive=label.astype("boolean")).sample(frac=1, random_state=1)
    again = screen(prepare(bids.reset_index(drop=True)))
    pd.testing.assert_frame_equal(again.tenders, railway_ranking.tenders, check_exact=True)


@pytest.mark.parametrize("regulars", [4, 12, 40])
def test_bidding_often_earns_nothing(regulars):
    """The same prices twice: once from a few regulars, once from firms that never return."""
    bids, rng = honest([4] * 1000), np.random.default_rng(1)
    busy = np.concatenate([rng.choice(regulars, 4, replace=False) for _ in range(1000)])
    twins = [
        bids.assign(tender_id="busy " + bids["tender_id"], bidder=busy.astype(str)),
        bids.assign(tender_id="once " + bids["tender_id"], bidder=[f"n{n}" for n in bids.index]),
    ]
    tenders = screen(market_of(**pd.concat(twins))).tenders
    often, once = tenders[:1000], tenders[1000:]
    assert often["score"].mean() == pytest.approx(once["score"].mean(), abs=0.005)
    assert often["flagged"].sum() <= once["flagged"].sum() + 4


def test_few_and_many_bids_are_flagged_alike():
    counts = np.tile([3, 5, 12], 400)
    flagged = screen(market_of(**honest(counts))).tenders["flagged"]
    assert flagged.groupby(counts).mean().between(0.04, 0.06).all()


def test_a_category_with_close_prices_is_compared_with_itself():
    fuel = np.arange(600) % 4 == 0
    bids = honest([4] * 600, np.where(fuel, 0.005, 0.15))
    result = screen(market_of(**bids, category=np.repeat(np.where(fuel, "Fuel", "Works"), 4)))
    assert result.tenders["flagged"].groupby(fuel).mean().between(0.03, 0.07).all()


def test_outsiders_do_not_hide_a_close_majority():
    market = with_first([1000, 1002, 1003, 1004, 1190, 1260], honest([6] * 300))
    first = screen(market).tenders.iloc[0]
    assert first["verdict"] == "unusual"
    assert first["reason"].startswith("4 of the 6 bids lie within 0.4%, closer than in over 99%")


def test_the_reason_states_the_facts():
    market = with_first([1000, 1015, 1018, 1020, 1021], honest([5] * 99, 0.02))
    tenders = screen(market).tenders
    wider = ((tenders["cv"] > tenders["cv"][0]).sum() + 0.5) / 100
    expected = f"The 5 bids lie within 2.1%; {wider:.0%} of comparable tenders are spread wider."
    assert expected in tenders["reason"][0]
    assert "The lowest bid stands apart more than in" in tenders["reason"][0]


@pytest.mark.parametrize("others", [2, 100])
def test_identical_bids_come_first_in_any_market(others):
    first = screen(with_first([0.1 + 0.2, 0.3, 0.3], honest([3] * others))).tenders.iloc[0]
    assert (first["score"], first["verdict"]) == (1, "unusual")
    assert first["reason"].startswith("All 3 bids are identical.")


def test_common_identical_bids_do_not_bury_other_leads():
    result = screen(market_of(**honest([3] * 500, np.repeat([0, 0.1], [100, 400]))))
    assert result.tenders["flagged"][:100].all()
    assert result.tenders["flagged"][100:].sum() == 20
    assert "floor or a tariff" in result.detail


def test_untestable_tenders_say_why_and_keep_their_screens():
    market = market_of(
        tender_id=list("aaabbcccd"),
        price=[10, 11, 12, 5, 6, 7, 8, 9, None],
        currency=[*["CHF"] * 7, "EUR", "CHF"],
    )
    result = screen(market)
    assert result.verdict == "untestable"
    assert result.tenders["score"].isna().all()
    assert result.tenders["spd"][0] == pytest.approx(0.2)
    causes = ["too small to rank", "Only two valid", "mixed currencies", "No valid bid"]
    assert all(map(str.__contains__, result.tenders["reason"], causes))


@pytest.mark.parametrize("model", [None, "swiss-construction"])
def test_an_empty_market_is_untestable(railway, model):
    result = screen(prepare(railway.bids[:0]), CartelSettings(model and model_library.load(model)))
    assert (result.verdict, result.detail) == ("untestable", "There are no tenders.")


@pytest.mark.parametrize("scorer", ["ranking", "bundled", "trained"])
def test_one_tender_gets_its_row_of_the_batch(railway, railway_market, trained, tmp_path, scorer):
    model = {"bundled": model_library.load("swiss-construction"), "trained": trained}.get(scorer)
    codec.save(screen(railway_market, CartelSettings(model)), tmp_path / "result")
    result = codec.load(tmp_path / "result")
    for row in result.tenders.sort_values("score").iloc[[0, 600, -9, -1]].itertuples():
        bids = railway.bids[railway.bids["tender_id"] == row.tender_id]
        alone = score_new(result, prepare(bids.reset_index(drop=True)), railway_market)
        assert (alone.score, alone.verdict, alone.reason) == (row.score, row.verdict, row.reason)


def test_a_new_tender_ranks_higher_from_the_ring(railway, railway_market, railway_ranking):
    def scored(bidders):
        one = market_of(tender_id="new", price=[100, 106, 108, 112], bidder=bidders)
        return score_new(railway_ranking, one, railway_market)

    ring, strangers = scored(list(railway.ring)), scored(list("wxyz"))
    assert strangers == scored(None)
    assert (ring.verdict, strangers.verdict) == ("unusual", "not_flagged")
    assert "these firms met look more coordinated" in ring.reason


def test_a_long_name_stays_text_and_keeps_its_end_in_the_chart():
    market = market_of(tender_id="<b>Resurfacing of the northern road</b> 7", price=[10, 11, 12])
    chart = figures.bids_on_lines(market, screen(market).tenders, 0.1)
    assert chart.layout.yaxis.ticktext == ("&lt;b&gt;Resurfacin… road&lt;/b&gt; 7",)


@pytest.mark.parametrize("wrong", [{"top_share": 0}, {"suspicious": 0.8}, {"suspicious": np.nan}])
def test_thresholds_must_make_sense(wrong):
    with pytest.raises(InputError):
        CartelSettings(**wrong)


def test_the_real_markets(real_data):
    markets = map(labelled_markets.market, labelled_markets.FILES)
    found = pd.DataFrame(labelled_markets.measure(market, Weights()) for market in markets)
    assert found["auc"].mean() >= 0.75
    assert (found["auc"] >= found["cv"] - 0.03).all()
    assert (found["honest"] <= 0.15).all()
