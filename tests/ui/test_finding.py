"""Finding a name: in the filters, by the search, and in a table."""

import pytest

from bidscreen.simulate import simulate_market
from bidscreen.store import settings
from bidscreen.ui import memory
from tests.support import opened, stored, tables_on, words_on


@pytest.fixture(scope="module")
def bids():
    made = simulate_market(tenders=60, firms=30).bids.assign(status=None)
    made.loc[0, ["bidder", "status"]] = "Rare Ltd", "disqualified"
    return made


def test_a_filter_says_that_its_list_is_cut_and_finds_the_rest(bids, monkeypatch):
    monkeypatch.setattr(memory, "MOST_OPTIONS", 5)
    app = opened("flags", stored(bids))
    assert f"5 busiest of {bids['bidder'].nunique()}" in app.text_input(key="find_firm").label
    assert "Rare Ltd" not in app.multiselect(key="filter_firm").options
    app.text_input(key="find_firm").set_value("rare").run()
    assert app.multiselect(key="filter_firm").options == ["Rare Ltd"]
    assert "1 of 60 tenders" in words_on(
        app.multiselect(key="filter_firm").select("Rare Ltd").run()
    )


def test_search_finds_a_merged_spelling_and_shows_the_filter_that_it_passes_on(bids):
    dataset, firm = stored(bids), bids["bidder"].iloc[-1]
    settings.merge_spellings(dataset, ["Rare Ltd"], firm)
    app = opened("search", search="rare", start="2020-01-01")
    assert tables_on(app)[0]["Firm"].tolist() == [firm]
    assert "Links from here keep: from 2020-01-01" in words_on(app)


def test_an_empty_table_says_so(bids):
    app = opened("flags", stored(bids), tab="By firm", name="nobody")
    assert "Nothing here matches." in words_on(app) and not tables_on(app)
