import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidscreen.analyses.cartels import screens
from bidscreen.analyses.cartels.screens import CEILING, of_prices
from testbed import labelled_markets

prices = st.lists(st.integers(1, 40).map(lambda n: 100 + n / 4), min_size=1, max_size=7)


def test_screens_match_values_worked_out_by_hand():
    # Mean 105; deviations -5, -1, 0, 6; the losing bids have a variance of 43/3.
    deviation = math.sqrt(62 / 3)
    assert of_prices([111, 100, 105, 104]) == pytest.approx(
        {
            "n_bids": 4,
            "cv": deviation / 105,
            "spd": 0.11,
            "diffp": 0.04,
            "rd": 4 / math.sqrt(43 / 3),
            "rdalt": 4 / (7 / 2),
            "rdnor": 4 / (11 / 3),
            "skew": 4 / (3 * 2) * 90 / deviation**3,
            "kurt": 20 / 6 * 1922 / deviation**4 - 27 / 2,
            "kstest": 111 / deviation - 4 / 5,
        }
    )


@pytest.mark.parametrize("name", labelled_markets.FILES)
def test_screens_match_the_published_columns(real_data, name):
    rows = labelled_markets.published(name).sort_values(["Tender", "Bid_value"])
    ours = screens.compute(rows["Tender"].to_numpy(), rows["Bid_value"].to_numpy())
    theirs, enough = rows.groupby("Tender").first(), ours["n_bids"] >= 3
    assert enough.sum() >= 100
    for screen in ("cv", "spd", "skew"):
        published = theirs[screen.upper()][enough]
        np.testing.assert_allclose(ours[screen][enough], published, rtol=0, atol=0.51e-4)


@pytest.mark.parametrize("same", [[7.0] * 4, [0.1 + 0.2, 0.3, 0.3, 0.3], [1e12 / 3] * 5])
def test_identical_bids_have_no_spread_and_no_shape(same):
    zeros = dict.fromkeys(screens.NAMES, 0)
    assert of_prices(same) == zeros | {"n_bids": len(same), "kstest": CEILING}


def test_a_cent_in_a_billion_is_a_difference():
    assert of_prices([1e9, 1e9, 1e9 + 0.01])["cv"] > 0


def test_ties_among_some_bids():
    losers, winners = of_prices([100, 110.1, 110.1, 110.1]), of_prices([100, 100, 110])
    assert (losers["rd"], losers["rdalt"], losers["rdnor"]) == (CEILING, CEILING, pytest.approx(3))
    assert (winners["diffp"], winners["rd"], winners["rdalt"], winners["rdnor"]) == (0, 0, 0, 0)


@given(prices)
def test_a_screen_is_missing_only_for_want_of_bids(bids):
    needs = dict.fromkeys(screens.NAMES, 3) | {"cv": 2, "spd": 2, "diffp": 2, "kurt": 4}
    values = of_prices(bids)
    assert all(math.isfinite(values[name]) == (len(bids) >= n) for name, n in needs.items())


@given(st.lists(prices, min_size=1, max_size=5))
def test_a_tender_is_the_same_alone_as_among_others(tenders):
    number = np.repeat(np.arange(len(tenders)) * 3, [len(bids) for bids in tenders])
    together = screens.compute(number, np.concatenate([sorted(bids) for bids in tenders]))
    for name in screens.NAMES:
        np.testing.assert_array_equal(together[name], [of_prices(bids)[name] for bids in tenders])
