from bidscreen import models
from bidscreen.simulate import simulate_market
from tests.support import stored

HOSTILE = "![x](http://127.0.0.1:9/x.png) <b>roads</b>"


def test_rank_then_train_then_score_with_the_model(tab):
    made = simulate_market("railway", tenders=120, ring_tenders=40)
    label = made.bids["tender_id"].map(made.truth.set_index("tender_id")["collusive"])
    stored(made.bids.assign(collusive=label))
    assert "6 of 120 tested tenders have bids that are unusual" in tab.open("cartels").text
    assert tab.page.locator(".scatterlayer .point").count() >= 18
    assert "of 40 known rigged tenders" in tab.click("Method", "tab").text

    tab.click("Train a model on known cases", "link")
    tab.page.get_by_label("Name of the model").fill(HOSTILE)
    assert f"“{HOSTILE}” flagged" in tab.click("Train").text
    assert models.names() == ["swiss-construction", HOSTILE]
    assert f"under the model “{HOSTILE}”" in tab.click("Score the open dataset with it").text
