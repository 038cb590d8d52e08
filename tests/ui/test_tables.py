"""Tables are our own HTML, so they must keep text as text and numbers readable."""

import html
import re
from urllib.parse import parse_qs

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from bidscreen.simulate import simulate_market
from bidscreen.ui import tables
from bidscreen.workflows import screened_dataset
from tests.support import followed, opened, stored, tables_on, words_on

pytestmark = pytest.mark.usefixtures("jobs_at_once")


def test_a_name_stays_text_in_its_cell_its_link_and_its_tooltip():
    name = '"><img src=x> & Söhne #1?' + " of the long name" * 9
    bids = simulate_market("railway", tenders=20).bids
    bids.loc[0, "bidder"] = name
    stored(bids)
    page = words_on(opened("search", search="söhne"))
    assert "<img" not in page and f'title="{html.escape(name)}"' in page
    query = html.unescape(re.search(r'href="\./firm\?([^"]*)"', page)[1])
    assert parse_qs(query) == {"dataset": ["bids"], "name": [name]}


def test_only_a_flag_that_was_raised_leads_to_the_review_list():
    stored(simulate_market("railway", tenders=120).bids)
    app = opened("flags")
    flags = tables_on(app)[0]
    linked = re.findall(r'href="\./review\?[^"]*flag=[^>]*>([^<]*)', words_on(app))
    assert linked == list(flags["Flag"][flags["Flagged"] > 0]) and 0 < len(linked) < len(flags)


@pytest.mark.parametrize(
    ("gap", "written"), [(0, "0.0%"), (0.000063, "0.0063%"), (0.0012, "0.1%"), (2.5, "250.0%")]
)
def test_a_tiny_gap_between_bids_does_not_read_as_a_tie(gap, written):
    assert tables.gap("Gap").written(gap) == written


def a_table():
    import pandas as pd

    from bidscreen.ui import tables

    rows = pd.DataFrame(
        {
            "name": ["zeta", "Émile", "", "10", "Fritz", "9"],
            "price": [900, 5_000_000, 10_000, None, 20, 7_000_000],
            "currency": ["EUR", "JPY", "EUR", "JPY", "EUR", "JPY"],
            "sent": pd.to_datetime(["2024-04-01", "2023-12-01", None, "2024-02-03", None, None]),
            "rate": ["9.5% ± 1%", "too few", "1,200.0%", "-3.0%", "10.0% ± 2%", ""],
        }
    ).assign(row=range(6))
    columns = {
        "row": tables.whole("Row"),
        "name": tables.name("Name"),
        "price": tables.money("Price"),
        "sent": tables.day("Sent", "%d %b %Y"),
        "rate": tables.worded("Rate"),
    }
    tables.show(rows, columns, "t", rows=4)


@pytest.mark.parametrize(
    ("clicks", "rows", "told"),
    [
        (["Name"], [5, 3, 1, 4], "ascending"),
        (["Name", "Name"], [0, 4, 1, 3], "descending"),
        (["Name", "Name", "Name"], [0, 1, 2, 3], None),
        (["Next", "Price"], [2, 0, 4, 5], "descending"),
        (["Price", "Next"], [1, 3], "descending"),
        (["Price", "Price"], [4, 0, 2, 1], "ascending"),
        (["Sent"], [0, 3, 1, 2], "descending"),
        (["Rate"], [2, 4, 0, 3], "descending"),
    ],
)
def test_a_heading_sorts_all_rows_by_their_values_and_each_currency_apart(clicks, rows, told):
    app = AppTest.from_function(a_table).run()
    for label in clicks:
        app = followed(app, label)
    assert list(tables_on(app)[0]["Row"]) == rows
    assert re.findall(r'aria-sort="(\w+)"', words_on(app)) == [told] * bool(told)
    assert ("Each currency is ranked on its own" in words_on(app)) == ("Price" in clicks)


def test_the_largest_winners_and_the_buyers_with_most_single_bids_are_found():
    bids = simulate_market(tenders=300).bids
    bids = bids[~(bids["tender_id"].str.endswith("7") & bids["tender_id"].duplicated())]
    abroad = bids["tender_id"].isin(bids["tender_id"].unique()[:30])
    price = bids["price"].mask(abroad, bids["price"] * 150)
    bids = bids.assign(price=price, currency=abroad.map({True: "JPY", False: "EUR"}))
    market = screened_dataset.of_dataset(dataset := stored(bids)).market
    tenders = market.tenders

    firms = tables_on(followed(opened("firms", dataset, tab="Firms"), "Money won in EUR"))[0]
    won = tenders[tenders["currency"] == "EUR"].groupby("winner")["winning_price"].sum()
    assert list(firms["Firm"][:10]) == list(won.nlargest(10).index)
    assert list(firms["Money won in EUR"][:10]) == pytest.approx(list(won.nlargest(10)), abs=1)

    last = opened("firms", dataset, tab="Firms", sort_firms="tenders")
    assert list(tables_on(last)[0]) == list(firms)

    buyers = tables_on(followed(opened("buyer", dataset), "Single bid"))[0].set_index("Buyer")
    single = (bids.groupby(["buyer", "tender_id"]).size() == 1).groupby("buyer").sum()
    assert buyers["Single bid"].iloc[0] == single.max() > 0
    assert buyers["Single bid"].to_dict() == single[buyers.index].to_dict()

    listed = tables_on(followed(opened("review", dataset), "Price"))[0]
    prices = pd.to_numeric(listed["Price"], errors="coerce").dropna()
    assert prices.is_monotonic_decreasing and listed["Currency"].iloc[0] == "EUR"
