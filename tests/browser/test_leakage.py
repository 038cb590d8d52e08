import re

from bidscreen.simulate import simulate_market
from tests.support import stored


def test_clicks_lead_to_tenders_firms_and_buyers_and_back_again(tab):
    stored(simulate_market(tenders=1_500, leak_share=0.2).bids)
    assert "show signs of bid leakage" in tab.open("leakage").text
    assert tab.page.locator(".scatterlayer .point").count() > 10

    tab.click("Decision tree", "tab")
    assert tab.page.locator(".annotation").count() >= 5
    leaves = tab.page.get_by_role("combobox", name="List the tenders of a branch")
    leaf = tab.page.locator(".annotation").last
    size = re.search(r"in ([\d,]+) tenders", leaf.text_content())[1]
    assert f"Rows 1 to 12 of {size}\n" not in tab.text
    assert f"Rows 1 to 12 of {size}\n" in tab.click_corner(leaf).text
    at_the_leaf = tab.choose("List the tenders of a branch", 1).text
    chosen = leaves.input_value()
    at_the_tender = tab.click_row().text
    assert "/tender?" in tab.page.url
    assert "/firm?" in tab.click_row().page.url
    assert tab.back().text == at_the_tender
    assert tab.back().text == at_the_leaf
    assert leaves.input_value() == chosen != ""

    tab.click("Where to look", "tab").click_row()
    assert "/buyer?" in tab.page.url and "Simulated buyer" in tab.text

    tab.click("Review list", "link").click("New").click("Next", "link")
    assert "/tender?" in tab.click_row().page.url
    assert "Rows 11 to 20" in tab.back().text and "status=new" in tab.page.url
