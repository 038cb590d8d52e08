import pandas as pd
import pytest

from bidscreen.analyses.regions import atlas, find_maps, place
from bidscreen.analyses.regions.matching import matcher
from bidscreen.analyses.regions.placing import OFF_THE_MAP
from bidscreen.simulate.styles import CANTONS, OBLASTS


def tenders_in(*regions, currency=None):
    return pd.DataFrame({"region": list(regions), "currency": currency}, dtype="str")


def found(*regions, **more):
    return [map.key for map in find_maps(tenders_in(*regions, **more))]


@pytest.mark.parametrize(
    ("region", "spellings"),
    [
        ("CH-ZH", "Zürich|ZH|zurich|CH-ZH|ch zh|Zuerich|Kanton Zürich|Canton de Zurich|Zurigo"),
        ("CH-SG", "St. Gallen|Sankt Gallen|St.Gallen|Saint-Gall"),
        ("CH-BS", "BS|Basel-Stadt|Bâle-Ville"),
        ("CH-BL", "BL|Baselland"),
        ("CH-NW", "NW"),
        ("RU-MOW", "Moscow|Москва|г. Москва|MOW"),
        ("RU-MOS", "Moscow Oblast|Московская область|Московская обл.|RU-MOS"),
        ("RU-ALT", "Altai Krai|Алтайский край"),
        ("RU-AL", "Altai Republic|Республика Алтай"),
        ("RU-SPE", "Saint Petersburg|St Petersburg|Санкт-Петербург"),
        ("RU-VLG", "Вологодская область"),
        ("RU-CHU", "Chukotka"),
        ("RU-TA", "Татарстан Респ|Republic of Tatarstan"),
        ("UA-30", "Kyiv|Kiev City|м. Київ"),
        ("UA-32", "Kyiv Oblast|Київська область"),
        ("IT-75", "Puglia|Apulia|Regione Puglia|75"),
        ("BR-SP", "SP|Sao Paulo|Estado de São Paulo"),
        ("PL-14", "mazowieckie|woj. mazowieckie|PL-MZ|14"),
        ("JP-08", "茨城県|Ibaraki|8|JP-08"),
        ("US-CA", "CA|Calif.|California"),
        ("IE-CO", "County Cork|Cork"),
    ],
)
def test_spellings_of_one_region(region, spellings):
    lookup = matcher(atlas.maps()[region[:2]])
    assert {name: lookup.match(name) for name in spellings.split("|")} == dict.fromkeys(
        spellings.split("|"), region
    )


@pytest.mark.parametrize(
    ("key", "spelling"),
    [
        ("RU", "Altai"),
        ("RU", "Алтай"),
        ("KZ", "Almaty"),
        ("CH", "Basel"),
        ("CH", "Appenzell"),
        ("CH", "Kanton"),
        ("CH", "-"),
        ("US", "Washington County"),
        ("US", "Kansas City"),
    ],
)
def test_what_could_be_two_regions_or_none_is_not_guessed(key, spelling):
    assert matcher(atlas.maps()[key]).match(spelling) is None


@pytest.mark.parametrize(("names", "key"), [(CANTONS, "CH"), (OBLASTS, "RU")])
def test_every_region_of_the_simulated_markets_is_placed(names, key):
    tenders = tenders_in(*names)
    (map,) = find_maps(tenders)
    assert map.key == key
    assert place(tenders, map).spellings["region"].nunique() == len(names)


def test_the_country_and_its_level_follow_from_the_names():
    assert found("Lombardia", "Sicilia", "Lazio") == ["IT"]
    assert found("Milano", "Torino", "RM") == ["IT2"]
    assert found("Madrid", "Murcia") == ["ES"]
    assert found("SP", "RJ", "MG", "BA") == ["BR"]


def test_a_tie_between_countries_is_left_open_unless_the_currency_settles_it():
    assert {"CH", "NL"} <= set(found("ZH"))
    assert found("ZH", currency="CHF") == ["CH"]


def test_numbers_compass_points_and_a_few_lucky_names_point_to_no_country():
    assert found("1", "2", "3") == []
    assert found("North", "South", "East", "West", "North-West") == []
    assert found("Bern", "Depot A", "Depot B") == []
    assert found() == []


def test_assams_towns_are_no_regions_but_their_spellings_are_gathered(real_data):
    towns = pd.read_csv(real_data / "assam_bids.csv").drop_duplicates("tender_id")["location"]
    tenders = tenders_in(*towns)
    assert find_maps(tenders) == []
    assert place(tenders, None).name_of("GUWAHATI") == "Guwahati"


def test_spellings_count_as_one_region():
    tenders = tenders_in("ZH", "ZH", "ZH", "Zürich", "Zürich", "zurich", "BE", "Basel", None)
    placement = place(tenders, atlas.maps()["CH"])
    groups = tenders["region"].map(placement.name_of, na_action="ignore")
    assert groups.value_counts().to_dict() == {"Zürich": 6, "Bern": 1, "Basel": 1}
    assert {placement.name_of(name) for name in ("ZH", "zurich", "Kanton Zürich")} == {"Zürich"}
    assert placement.region_of_group["Zürich"] == "CH-ZH"
    assert placement.unplaced.index.tolist() == ["Basel"]


def test_an_ambiguous_name_lists_its_candidates():
    notes = place(tenders_in("Altai"), atlas.maps()["RU"]).spellings["note"]
    assert notes["Altai"] == "Could be Altai Republic or Altai Krai"


def test_the_users_assignment_overrides_the_match():
    tenders = tenders_in("Basel", "BASEL", "BS", "Zug", "ZG", "Uri")
    assigned = {"Basel": "CH-BS", "Zug": OFF_THE_MAP, "Uri": "gone from the map"}
    placement = place(tenders, atlas.maps()["CH"], assigned)
    assert [placement.name_of(name) for name in ("BASEL", "BS", "Basel")] == ["Basel-Stadt"] * 3
    assert placement.unplaced.index.tolist() == ["Zug"]
    assert placement.name_of("ZG") != placement.name_of("Zug")
    assert placement.spellings.loc["Uri", "region"] == "CH-UR"
