"""Each red flag on a tender that has it, one that has not, and one that cannot be tested."""

import json

import numpy as np
import pandas as pd
import pytest

import bidscreen
from bidscreen.simulate import simulate_market
from bidscreen.workflows import choices, importing, screened_dataset
from tests.support import market_of, opened, run, stored, words_on

DEADLINE = pd.Timestamp("2024-03-20 12:00")
OUT = "disqualified"


def before(*minutes):
    return [DEADLINE - pd.Timedelta(minutes=each) for each in minutes]


def tender(tender_id="T", **changes):
    """Three bids with nothing odd about them, or as many as there are prices."""
    count = len(changes.get("price", "abc"))
    plain = {
        "tender_id": tender_id,
        "price": [90_000, 97_000, 108_000],
        "bidder": list("ABCDEF"[:count]),
        "submitted_at": before(3000, 1500, 200, 900, 4000)[:count],
        "won": [True, *[False] * (count - 1)],
        "status": "valid",
        "deadline": DEADLINE,
        "published_at": DEADLINE - pd.Timedelta(days=30),
        "reserve_price": 100_000,
    }
    return pd.DataFrame(plain | changes)


def flags_of(bids):
    """Beside a tender that shows that disqualifications are recorded."""
    other = tender("U", status=["valid", "valid", OUT])
    table = bidscreen.flag_tenders(pd.concat([bids, other]).dropna(axis="columns", how="all"))
    others = ["lot", "cartels", "leakage", "copied_prices", "shared_documents", "linked_bidders"]
    return table.set_index("tender_id").loc["T"].drop(others)


@pytest.mark.parametrize(
    ("changes", "raised"),
    [
        ({}, []),
        ({"price": [90_000]}, ["single_bid"]),
        ({"price": [90_000, None]}, []),
        ({"price": [90_000, 95_000], "bidder": ["A", "A"]}, ["single_bid"]),
        ({"price": [90_000, 95_000], "status": ["valid", "withdrawn"]}, ["single_bid"]),
        ({"price": [90_000, None, None], "status": ["valid", OUT, OUT]}, ["others_disqualified"]),
        (
            {"price": [90_000, 97_000, 80_000], "status": ["valid"] * 2 + [OUT]},
            ["lowest_disqualified"],
        ),
        ({"price": [97_000, 90_000, 108_000]}, ["lowest_passed_over"]),
        ({"submitted_at": before(-5, 1500, 200)}, ["late_winner"]),
        ({"submitted_at": before(3000, -5, 200)}, []),
        ({"published_at": DEADLINE - pd.Timedelta(days=6.9)}, ["short_period"]),
        ({"published_at": DEADLINE - pd.Timedelta(days=7)}, []),
        ({"price": [90_000, 97_000, 97_003]}, ["identical_bids"]),
        ({"price": [90_000, 90_000]}, ["identical_bids"]),
        ({"price": [90_000, 90_000], "floor_price": 90_000}, []),
        ({"price": [90_000, 97_000, 97_000], "status": ["valid"] * 2 + [OUT]}, ["identical_bids"]),
        ({"submitted_at": before(300, 296, 2000)}, ["sent_together"]),
        ({"submitted_at": before(300, 300, 300)}, ["sent_together"]),
        ({"submitted_at": before(9, 6, 2)}, []),
        ({"price": [99_800, 104_000]}, ["at_estimate"]),
        ({"price": [110_000, 120_000]}, []),
        ({"price": [111_000, 120_000]}, ["above_estimate"]),
        ({"price": [60_000, 97_000]}, ["steep_discount"]),
    ],
)
def test_just_these_flags_are_raised(changes, raised):
    flags = flags_of(tender(**changes))
    assert list(flags.index[flags.fillna(0) == 1]) == raised
    assert changes or flags.drop("two_bids").notna().all()


@pytest.mark.parametrize(
    ("changes", "untested"),
    [
        (
            {"price": [90_000, 97_000, None], "status": ["valid"] * 2 + [OUT]},
            ["lowest_disqualified"],
        ),
        ({"won": None}, ["lowest_passed_over"]),
        ({"won": None, "submitted_at": before(-5, 9, 900)}, ["lowest_passed_over", "late_winner"]),
        ({"award_rule": "scored"}, ["lowest_passed_over"]),
        ({"award_rule": "auction"}, ["late_winner", "identical_bids", "sent_together"]),
        ({"published_at": pd.NaT}, ["short_period"]),
        ({"submitted_at": before(720, 720, 720)}, ["sent_together"]),
        ({"reserve_price": np.nan}, ["at_estimate", "above_estimate", "steep_discount"]),
    ],
)
def test_what_cannot_be_tested_is_blank(changes, untested):
    flags = flags_of(tender(**changes)).drop("two_bids")
    assert list(flags.index[flags.isna()]) == untested


@pytest.mark.parametrize(
    ("others", "more", "flagged"),
    [(12, [90_003], False), (12, [90_000], True), (60, [90_000], False), (60, [90_000] * 7, True)],
)
def test_the_more_bids_the_more_ties_are_chance(others, more, flagged):
    market = market_of(tender_id="T", price=[*np.linspace(90_000, 99_000, others), *more])
    assert screened_dataset.of_market("", market).screening("identical_bids").flagged[0] == flagged


def test_a_cancelled_tender_is_not_tested():
    assert flags_of(tender(price=[99_900], cancelled=True)).isna().all()


def test_a_list_of_winners_holds_no_single_bids_and_no_disqualifications():
    awards = market_of(tender_id=[f"T{n}" for n in range(40)], price=100)
    data = screened_dataset.of_market("", awards)
    assert not data.screening("single_bid").tested.any()
    assert not data.screening("others_disqualified").tested.any()


@pytest.mark.parametrize(
    ("name", "value"), [("two_bids", 5), ("single_bid", 1.5), ("steep_discount", 150)]
)
def test_an_impossible_cut_off_is_refused_everywhere(name, value):
    dataset = stored(simulate_market(tenders=40).bids)
    before = choices.indicators_of(dataset)[name].settings
    app = opened("flags", dataset, tab="Cut-offs").number_input(key=f"cut_off_{name}")
    app = app.set_value(value).run()
    assert "number from 1 to" in words_on(app)
    assert app.number_input(key=f"cut_off_{name}").value == before.cut_off
    assert choices.indicators_of(dataset)[name].settings == before
    assert run("flags", "bids", "--cut-off", f"{name}={value}").exit_code == 2
    with pytest.raises(bidscreen.InputError, match="number from 1 to"):
        bidscreen.flag_tenders("bids", {name: value})
    # As an earlier release could have stored it.
    choices.keep(dataset, name, cut_off=value)
    app = opened("flags", dataset, tab="Cut-offs")
    assert app.number_input(key=f"cut_off_{name}").value == value


def test_a_cut_off_changed_on_the_page_holds_for_commands_and_a_flag_overrides_it():
    dataset = stored(tender())
    app = opened("flags", dataset, tab="Cut-offs")
    app.number_input(key="cut_off_short_period").set_value(45).run()
    assert "Flagged: 1 of 1 tender." in words_on(app)

    def short(*flags):
        found = json.loads(run("flags", "bids", "--json", *flags).stdout)["indicators"]
        return found["short_period"]["flagged"]

    assert (short(), short("--cut-off", "short_period=10")) == (1, 0)
    for wrong in ("short_period=soon", "short=1", "short_period=-1"):
        assert run("flags", "bids", "--cut-off", wrong).exit_code == 2


def test_a_flag_shows_in_the_managers_check_and_leaves_no_green_on_the_tender():
    prices = [100_000, 115_000, 130_000]
    assert bidscreen.check_tender(prices).light == "green"
    checked = bidscreen.check_tender(prices, reserve_price=100_000)
    assert (checked.light, "exactly the estimate" in checked.detail) == ("amber", True)
    market = pd.concat([tender(f"T{n}", price=[9e4, 9.7e4 + n * 90, 1.2e5]) for n in range(40)])
    odd = tender("X", price=[100_000, 130_000, 170_000])
    said = words_on(opened("tender", stored(pd.concat([market, odd])), tender="X"))
    assert "Price at the estimate: flagged" in said and "bs-answer bs-clear" not in said


def test_a_buyer_is_out_of_line_only_on_many_separate_occasions():
    rng = np.random.default_rng(1)
    buyer = np.repeat(list("ABCDEFGHIJ"), 40)
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(700, size=400), "D")
    short = rng.random(400) < np.where(buyer <= "B", 0.7, 0.05)
    deadline = day.where(buyer != "B", day[0])
    bids = market_of(
        tender_id=[f"T{n}" for n in range(400)],
        price=1000.0,
        buyer=buyer,
        deadline=deadline,
        published_at=deadline - pd.to_timedelta(np.where(short, 3, 20), "D"),
    )
    rows = screened_dataset.of_market("", bids).out_of_line("buyer")
    (row,) = rows[rows["stands_out"]].itertuples()
    assert (row.name, row.flagged, row.value) == ("A", short[:40].sum(), 1000 * short[:40].sum())
    assert row.low < 0.7 < row.high


def test_assam(real_data):
    data = importing.open_source(real_data / "assam_bids.csv")
    counts = {one.indicator.name: one.flagged.sum() for one in data.screenings}
    assert (counts["single_bid"], counts["short_period"]) == (342, 720)
    assert counts["others_disqualified"] == 451
    assert not data.screening("lowest_disqualified").tested.any()
    two_bids = data.market.tenders["tender_id"][data.screening("two_bids").flagged]
    assert {"2023_PWBNH_32128_1", "2023_PWBNH_33527_1"} <= set(two_bids)


@pytest.mark.parametrize(
    ("changes", "flag"),
    [
        ({}, 1),
        ({"price": [111_000, 130_000]}, 0),
        ({"price": [111_000, 111_000]}, 0),
        ({"price": [99_000, 100_000]}, 0),
        ({"submitted_at": before(3000, 100)}, 0),
        ({"submitted_at": pd.NaT, "bidder": None}, None),
    ],
)
def test_two_bids_need_three_signs(changes, flag):
    arranged = {"price": [111_000, 114_000], "submitted_at": before(130, 100)}
    seen = flags_of(tender(**arranged | changes))["two_bids"]
    assert pd.isna(seen) if flag is None else seen == flag


def test_two_firms_that_exchange_wins_show_a_sign_of_two_bids():
    dear = {"price": [111_000, 114_000], "buyer": "Town"}
    bids = [tender(name, bidder=list(name), **dear) for name in ("AB", "BA", "AC")]
    flags = bidscreen.flag_tenders(pd.concat(bids)).set_index("tender_id")["two_bids"]
    assert flags.to_dict() == {"AB": 1, "AC": 0, "BA": 1}
