import json
from urllib.parse import parse_qs, urlparse

import numpy as np
from playwright.sync_api import expect

from bidscreen.simulate import simulate_market
from tests.support import stored


def test_a_canton_is_clicked_a_name_assigned_and_own_areas_loaded(tab):
    bids = simulate_market("railway", tenders=200).bids
    spellings = np.array(["Zürich", "ZH", "zurich", "Depot 7"])
    stored(bids.assign(region=spellings[bids["tender_id"].factorize()[0] % 4]))
    page = tab.open("regions").page
    assert "Switzerland" in tab.text and "1 name with 50 tenders" in tab.text
    expect(page.locator(".choroplethlocation")).to_have_count(26)

    tab.click_map(page.locator(".choroplethlocation").last)
    expect(page.get_by_role("link", name="See the firms there")).to_be_visible()
    assert sorted(parse_qs(urlparse(page.url).query)["region"]) == ["Zürich"]
    assert "150 of 200 tenders" in tab.settle().text

    tab.click("Map and names", "tab").choose("Belongs to", "Bern").click("Assign")
    assert "Not on the map" not in tab.open("regions").text

    def load(content):
        file = {"name": "areas.geojson", "mimeType": "application/json", "buffer": content}
        page.locator("input[type=file]").set_input_files(file)

    tab.click("Map and names", "tab")
    load(b"not a map")
    expect(page.get_by_text("The file is not JSON")).to_be_visible()
    outline = {"type": "Polygon", "coordinates": [[[8, 47], [9, 47], [9, 48], [8, 47]]]}
    area = {"type": "Feature", "properties": {"name": "DEPOT 7"}, "geometry": outline}
    load(json.dumps(area).encode())
    expect(page.locator(".choroplethlocation")).to_have_count(1)
    assert "3 names with 150 tenders" in tab.settle().text

    towns = np.array(["Guwahati", "Dispur, Guwahati", "Silchar", "Tezpur", "Baksa"])
    stored(bids.assign(region=towns[bids["tender_id"].factorize()[0] % 5]), "towns")
    assert "Not placed: Baksa (40)" in tab.open("regions", dataset="towns").text
    tab.click("Map and names", "tab").choose("Is at", "Mushalpur").click("Place it")
    assert "200 of 200 tenders are on the map" in tab.text
    tab.click_map(page.locator(".scattergeo .point").first)
    expect(page.get_by_role("link", name="See the firms there")).to_be_visible()
    assert "40 of 200 tenders: place " in tab.settle().text
