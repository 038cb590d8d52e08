from bidscreen.simulate import simulate_market
from tests.support import stored


def test_a_leaf_leads_to_a_tender_and_a_ranked_buyer_to_its_page(tab):
    stored(simulate_market(tenders=1_500, leak_share=0.2).bids)
    assert "show signs of bid leakage" in tab.open("leakage").text
    assert tab.page.locator(".scatterlayer .point").count() > 10

    tab.click("What drives it", "tab")
    assert tab.page.locator(".annotation").count() >= 5
    assert "/tender?" in tab.click_row().page.url

    tab.open("leakage").click("Buyers", "tab").click_row()
    assert "/buyer?" in tab.page.url and "Simulated buyer" in tab.text
