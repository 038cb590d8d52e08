import pandas as pd
import pytest

from bidscreen.analyses.market import assess, screen_market
from bidscreen.workflows import importing
from tests.support import market_of


def swiss(real_data, name):
    return pd.read_csv(real_data / "cartels" / f"DB_Collusion_Switzerland_{name}_processed.csv")


def screened(rows, dates):
    market = market_of(tender_id=rows["Tender"], price=rows["Bid_value"], date=dates)
    return market, screen_market(market)


def test_graubuenden_ends_in_2011_and_bids_are_missing_until_then(real_data):
    rows = swiss(real_data, "GR_and_See-Gaster")
    rows = rows[rows.groupby("Tender")["Collusive_competitor_original"].transform("min") == 1]
    market, result = screened(
        rows, pd.to_datetime((rows["Date"] // 366 + 2003).astype(str), format="%Y")
    )
    (end,) = result.whole.breaks
    assert end.date.year == 2011
    assert (end.before, end.after) == pytest.approx((0.034, 0.074), abs=0.001)
    during = (market.tenders["date"] < "2011").to_numpy()
    assert assess(market, result.measures, during).missing_bids.verdict == "evidence"
    assert assess(market, result.measures, ~during).missing_bids.verdict == "no_evidence"


@pytest.mark.parametrize("joint_bids", ["by member", "once"])
def test_ticino_ends_within_three_months_of_april_2005(real_data, joint_bids):
    rows = swiss(real_data, "Ticino")
    rows = rows.drop_duplicates(["Tender", "Bid_value"]) if joint_bids == "once" else rows
    _, result = screened(rows, pd.to_datetime(rows["Date"], unit="s"))
    assert "2005-01-01" <= str(result.whole.breaks[-1].date) <= "2005-07-01"
    assert result.whole.missing_bids.verdict == "evidence"


def test_tsuchiura_lacks_close_bids_and_its_floor_is_no_break(real_data):
    rows = pd.read_csv(real_data / "tsuchiura_bids.csv")
    market = market_of(
        tender_id=rows["pid"],
        price=rows["bid"],
        reserve_price=rows["reserveprice"],
        floor_price=rows["minprice"],
        date=pd.to_datetime(rows["date"].astype(str), format="%Y%m%d"),
    )
    found = screen_market(market).whole
    assert found.missing_bids.verdict == "evidence" and found.breaks == ()


def test_assams_floors_make_no_break_and_its_winners_bid_first(real_data):
    found = importing.open_source(real_data / "assam_bids.csv").market_tests.summary()
    assert found["breaks"] == [] and found["floors"] == [0.9, 0.95]
    assert found["bid_order"]["verdict"] == "evidence"
    assert found["owed_to"] == "Bodoland Territorial Council"
