from bidscreen.simulate import simulate_market
from bidscreen.store.workspace import MODELS
from bidscreen.workflows import model_library
from tests.support import stored

HOSTILE = "![x](http://127.0.0.1:9/x.png) <b>roads</b>"


def test_the_ranking_is_drawn_and_a_model_can_take_its_place(tab):
    stored(simulate_market("railway", tenders=120).bids)
    MODELS.put(HOSTILE, model_library.load("swiss-construction").document)
    assert "6 of 120 tested tenders have bids that are unusual" in tab.open("cartels").text
    assert tab.page.locator(".scatterlayer .point").count() >= 18
    tab.page.get_by_text("Change how tenders are scored").click()
    assert f"model “{HOSTILE}”" in tab.choose("Scored by", f"Model: {HOSTILE}").text
    assert f"“{HOSTILE}” flagged" in tab.click("Method", "tab").click("card", "link").text
