"""Towns, counties and coordinates."""

import json

import numpy as np
import pandas as pd
import pytest

import bidscreen
from bidscreen.analyses.regions import gazetteer, locating
from bidscreen.analyses.regions.measures import TENDERS
from bidscreen.bids.filters import Filters
from bidscreen.errors import InputError
from bidscreen.workflows import choices, screened_dataset
from tests.support import market_of, opened, run, stored, words_on


def bids_in(regions, **more):
    ids = [f"T{number:03}" for number in range(len(regions))]
    return {"tender_id": ids, "price": 100.0, "bidder": "Alder", "region": regions, **more}


def screened(regions, **more):
    return screened_dataset.of_market("", market_of(**bids_in(regions, **more)))


def scope_of(names):
    return gazetteer.likely_scope(dict.fromkeys(names.split("|"), 1), [])


@pytest.mark.parametrize(
    ("names", "scope"),
    [
        ("München|Köln|Leipzig|Neustadt", "DE"),
        ("Manchester|Birmingham|Bristol|Cardiff|Glasgow", "GB"),
        ("土浦市|つくば市|水戸市|日立市", "JP JP-08"),
        ("Campinas - SP|Santos/SP|Londrina-PR|Joinville", "BR"),
        ("Houston|Dallas|Austin|El Paso", "US US-TX"),
        ("Chicago|Springfield", "US"),
        ("MARION|LAKE|ALLEN", "US2"),
        ("MARION|LAKE|ALLEN|TIPPECANOE", "US2 US-IN"),
        ("Depot A|Head Office|North|Central|7", ""),
        ("Works|Finance|Parks|Roads|Water", ""),
        ("Córdoba|Valencia", ""),
    ],
)
def test_the_set_of_names_settles_where_to_look(names, scope):
    assert scope_of(names) == scope


@pytest.mark.parametrize(
    ("scope", "spelling", "places"),
    [
        ("DE", "Muenchen", ["Munich"]),
        ("DE", "34117 Stadt Kassel", ["Kassel"]),
        ("DE", "Frankfurt", []),
        ("DE", "Frankfurt (Oder)", ["Frankfurt (Oder)"]),
        ("RU", "г. Казань", ["Kazan"]),
        ("GB", "London Road", []),
        ("GB", "Oxford Street, London", ["London"]),
        ("US", "Chicago", ["Chicago"]),
        ("US", "Portland", []),
        ("US", "Portland, ME", ["Portland, Maine"]),
        ("US US-IL", "Springfield", ["Springfield, Illinois"]),
        ("US US-IL", "Springfield, MO", ["Springfield, Missouri"]),
        ("US US-IL", "Springfield, WY", []),
        ("IN IN-AS", "Lakhipur", []),
        ("IN IN-AS", "Sonapur", []),
        ("IN IN-AS", "Civil Hospital Goalpara", ["Goālpāra"]),
        ("IN IN-AS", "Dispur, Guwahati", ["Dispur"]),
        ("IN IN-AS", "Dhubri and Silchar", ["Dhubri", "Silchar"]),
        ("IN IN-AS", "Dhubri to Silchar", []),
        ("US2", "Marion", []),
        ("US2", "Cook County, Illinois", ["Cook County, IL"]),
        ("US2 US-IN", "La Porte", ["LaPorte County, IN"]),
        ("US2 US-IN", "DELAWARE, OHIO", ["Delaware County, IN", "Ohio County, IN"]),
        ("US2 US-IN", "VARIOUS, KNOX", ["Knox County, IN"]),
        ("US2 US-MT", "Lewis and Clark", ["Lewis and Clark County, MT"]),
        ("US2 US-MD", "Baltimore", []),
    ],
)
def test_a_name_is_placed_unless_it_has_namesakes(scope, spelling, places):
    assert [one.name for one in gazetteer.finder(scope).find(spelling)[0]] == places


def test_a_tender_in_several_counties_counts_in_each_and_once_in_all():
    view = screened(["LAKE", "LAKE, PORTER", "Porter County", "VIGO", "VARIOUS"])
    compared = view.compared("place", TENDERS, np.zeros(5))
    assert compared.table["tenders"].tolist() == [2, 2, 1] and compared.ungrouped == 1
    assert compared.finding.detail == "4 tenders in 3 places." and view.market_summary.placed == 4
    there = view.among(Filters(place=("Porter County, IN",)))
    assert np.flatnonzero(there.selected).tolist() == [1, 2] and there.market_summary.placed == 2
    assert there.compared("place", TENDERS, np.zeros(5)).chosen == ["Porter County, IN"]
    assert len(view.places.plane[0]) == 92


def test_coordinates_come_before_names_unless_they_are_zero_or_disagree():
    ids = ["A", "B", "C", "D", "D", "E"]
    points = {"latitude": [0, -1.29, 0, -4, -1, 1], "longitude": [32.5, 36.82, 0, 39, 39, None]}
    view = screened([None, "Mombasa", "Mombasa", None, None, "Kisumu"], tender_id=ids, **points)
    places = view.places.of_tender.to_dict()
    assert places == {0: "Near Entebbe", 1: "Near Nairobi", 2: "Mombasa", 4: "Kisumu"}
    assert view.places.spots.loc["Near Nairobi", "latitude"] == -1.29


def test_many_points_become_few_dots_and_none_is_lost():
    north, east = np.random.default_rng(0).normal([-17, 179], 1, (2000, 2)).T
    places = screened([None] * 2000, latitude=north, longitude=(east + 180) % 360 - 180).places
    assert len(places.tenders) == 2000 and 30 < len(places.spots) <= 134
    assert np.isfinite(places.plane[2]).all()


def test_regions_need_no_towns_and_a_canton_is_not_taken_for_its_capital(monkeypatch):
    view = screened(["Zürich", "Bern", "Aargau", "Ticino", "Basel"])
    assert view.places.tenders.empty and view.market_summary.placed == 4
    monkeypatch.setattr(gazetteer, "_table", None)
    assert screened(["Zürich", "Bern", "Aargau"]).market_summary.placed == 3
    assert screened(["Guwahati", "Silchar"]).findings


def test_what_the_user_places_is_kept_and_changes_no_score():
    towns = ["Guwahati", "Guwahati, Assam", "Silchar", "Tezpur", "Baksa", "BAKSA", "Cachar"]
    dataset = stored(market_of(**bids_in(towns)).tenders[["tender_id", "region"]].assign(price=1.0))
    before = screened_dataset.of_dataset(dataset)
    assert "Not placed: BAKSA (2) and Cachar (1)" in words_on(opened("regions", dataset))
    given = {"Baksa": "26,66; 91,33", "Cachar": "silchar", "Tezpur": locating.OFF_THE_MAP}
    scope = before.places.scope
    assigned = {name: locating.stated_place(name, at, scope) for name, at in given.items()}
    choices.keep_places(dataset, assigned=assigned)
    after = screened_dataset.of_dataset(dataset)
    counts = after.places.of_tender.value_counts().to_dict()
    assert counts == {"Guwahati": 2, "Silchar": 2, "Baksa (26.66, 91.33)": 2}
    assert after.key == before.key and after.market.tenders.equals(before.market.tenders)
    assert json.loads(run("market", "bids", "--json").stdout)["placed"] == 6
    assert bidscreen.screen_market("bids", only={"region": "Cachar"}).placed == 1
    for typed in ("91, 26", "Lakhipur", "26,66"):
        with pytest.raises(InputError, match="neither one place"):
            locating.stated_place("Baksa", typed, scope)
    choices.keep_map(dataset, map="none")
    assert bidscreen.screen_market("bids").placed == 0


def test_a_firms_map_counts_its_bids_and_wins():
    bids = pd.DataFrame(bids_in(["Guwahati", "Guwahati", "Silchar", "Depot"]))
    dataset = stored(pd.concat([bids, bids.assign(bidder="Birch", price=[110, 110, 90, 90])]))
    app = opened("firm", dataset, name="Alder")
    assert "3 of 4 bids have a place" in words_on(app)
    charts = (json.loads(chart.proto.spec) for chart in app.get("plotly_chart"))
    dots = next(one for one in charts if one["layout"].get("annotations"))["data"][-1]
    assert dots["hovertext"] == ["<b>Guwahati</b><br>Won 2 of 2", "<b>Silchar</b><br>Won 0 of 1"]


def test_the_real_registers(real_data):
    assam = pd.read_csv(real_data / "assam_bids.csv").drop_duplicates("tender_id")["location"]
    places = screened(assam.tolist()).places
    assert len(places.tenders) > 0.6 * len(assam) and set(places.spots["state"]) == {"IN-AS"}
    file = real_data / "tabulations" / "indiana_2022-2026.parquet"
    counties = pd.read_parquet(file, columns=["County"])["County"].unique()
    places = screened(list(counties)).places
    assert places.spellings.query("places == ''").index.tolist() == ["VARIOUS"]
    assert len(places.spots) == 92 and set(places.spots["state"]) == {"US-IN"}
