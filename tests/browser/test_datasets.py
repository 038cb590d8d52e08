from bidscreen.simulate import simulate_market
from bidscreen.store import contents, datasets
from tests.support import screened_ahead, stored


def test_a_batch_shows_its_news_and_is_undone_and_the_dataset_renamed_and_deleted(tab):
    bids = simulate_market("railway", tenders=600).bids
    screened_ahead(stored(bids[bids["tender_id"] <= "SIM-400"]))
    dataset = screened_ahead(stored(bids))
    assert "brought 200 new tenders" in tab.open("datasets").text
    assert "Before the batch: 20." in tab.text

    tab.click("Batches", "tab").click("Undo this batch")
    tab.page.get_by_role("button", name="Yes, undo it").dblclick(delay=50)
    assert "Batch 2 is undone (test): 200 tenders removed" in tab.settle().text
    assert contents.market_inputs(dataset).batches == [1]

    tab.click("Manage", "tab").page.get_by_label("New name").fill("Works")
    tab.click("Rename")
    assert "dataset=Works" in tab.page.url

    tab.click("Manage", "tab").page.get_by_text("I want to delete this dataset").click()
    tab.settle().click("Delete")
    assert datasets.list_all() == []
    assert "Find rigged tenders" in tab.text
