import pandas as pd
import pytest

from bidscreen.bids.market import prepare
from bidscreen.errors import InputError
from bidscreen.simulate import simulate_market
from tests.support import run


def timed(made):
    market = prepare(made.bids)
    bids = market.bids
    left = market.tenders["deadline"].to_numpy()[bids["tender"]] - bids["submitted_at"]
    last = bids["submitted_at"] == bids.groupby("tender")["submitted_at"].transform("max")
    return market, bids.assign(hours=left.dt.total_seconds() / 3600, last=last)


def test_the_seed_decides_the_market():
    one, same, other = (simulate_market(tenders=50, seed=seed).bids for seed in (1, 1, 2))
    assert one.equals(same)
    assert not one.equals(other)


def test_quotations_resemble_the_leakage_papers_table():
    market, bids = timed(simulate_market(leak_share=0))
    tenders = market.tenders
    assert market.excluded.empty
    assert tenders["reserve_price"].mean() == pytest.approx(199_000, rel=0.1)
    assert (tenders["n_bids"] == 2).mean() == pytest.approx(0.567, abs=0.02)
    assert bids["hours"].median() == pytest.approx(19.5, rel=0.1)
    assert bids["hours"].mean() == pytest.approx(39.1, rel=0.1)


def test_railway_works_resemble_the_cartel_papers_table():
    market = prepare(simulate_market("railway").bids)
    assert market.tenders["n_bids"].mean() == pytest.approx(3.97, abs=0.15)
    assert market.bids["price"].median() == pytest.approx(656_117, rel=0.2)
    assert market.bids["firm"].value_counts().pipe(lambda n: n.max() > 10 * n.median())


@pytest.mark.parametrize("leak_last", [1, 0.5])
def test_a_favourite_wins_and_is_last_as_often_as_set(leak_last):
    made = simulate_market(leak_share=0.2, leak_last=leak_last)
    _, bids = timed(made)
    winners = bids[bids["won"]][made.truth["leaked"].to_numpy()]
    assert len(winners) == 2_000
    assert winners["last"].mean() == pytest.approx(leak_last, abs=0.03)
    assert made.bids["collusive"].isna().all()


@pytest.mark.parametrize(("confounding", "share"), [(0, 0.5), (0.3, 0.597)])
def test_confounding_makes_honest_winners_late(confounding, share):
    market, bids = timed(simulate_market(leak_share=0, confounding=confounding))
    of_two = bids[bids["won"]][market.tenders["n_bids"].to_numpy() == 2]
    assert of_two["last"].mean() == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize("incomplete", [0, 1])
def test_a_ring_takes_turns_and_meets_outsiders_as_set(incomplete):
    made = simulate_market("railway", ring_incomplete=incomplete)
    market = prepare(made.bids)
    rigged = market.named(market.bids[made.truth["collusive"].to_numpy()[market.bids["tender"]]])
    member = rigged["bidder"].isin(made.ring)
    assert (~member).groupby(rigged["tender"]).any().mean() == incomplete
    assert list(rigged[member].drop_duplicates("tender")["bidder"].value_counts()) == [5] * 4


def halves(**changes):
    """Each tender's spread and price level, in the first half of the time and in the second."""
    made = simulate_market("railway", ring_tenders=0, **changes)
    tenders = made.bids.groupby("tender_id")
    table = pd.DataFrame(
        {
            "spread": tenders["price"].std() / tenders["price"].mean(),
            "level": tenders["price"].min() / tenders["reserve_price"].first(),
            "rigged": made.truth["collusive"].to_numpy(),
            "new": tenders["category"].first() == "Maintenance",
        }
    )
    return table[:550], table[650:]


def test_a_cartel_raises_prices_until_it_ends_and_leaves_the_rest_alone():
    (during, after), honest = halves(cartel_share=1, cartel_until=0.5), halves()
    assert during["rigged"].all() and after.equals(honest[1])
    assert (during["level"] / honest[0]["level"]).between(1.039, 1.141).all()


def test_honest_markets_drift_and_change_their_mix_as_set():
    early, late = halves(drift=0.1)
    assert late["spread"].median() / early["spread"].median() == pytest.approx(1.38, abs=0.15)
    shares = [half["new"].mean() for half in halves(mix_shift=0.8)]
    assert shares == pytest.approx([0.08, 0.8], abs=0.04)


def test_prices_keep_to_a_new_floor_and_to_round_numbers():
    early, late = halves(floor=0.9, floor_from=0.5)
    assert early["level"].min() < 0.7 and late["level"].min() == pytest.approx(0.9)
    prices = simulate_market(tenders=50, round_digits=2).bids["price"]
    assert prices.map("{:.0f}".format).str.rstrip("0").str.len().max() == 2


def test_an_impossible_design_is_refused():
    with pytest.raises(InputError, match="leak share"):
        simulate_market(leak_share=9)


def test_the_command_keeps_the_truth_in_a_file_of_its_own(tmp_path):
    assert run("simulate", "--tenders", 100, "--out", tmp_path / "m.csv").exit_code == 0
    assert not {"leaked", "collusive"} & set(pd.read_csv(tmp_path / "m.csv"))
    assert pd.read_csv(tmp_path / "m.truth.csv")["leaked"].sum() == 9
