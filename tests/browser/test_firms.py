from bidscreen.simulate import simulate_market
from tests.support import stored

HOSTILE = "<b>A</b> %{x} ![i](x)"


def click_point(tab, position):
    point = tab.page.locator(".scatterlayer .point").nth(position)
    point.scroll_into_view_if_needed()
    box = point.bounding_box()
    tab.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=4)
    tab.page.locator(".hovertext").wait_for(state="attached")
    tab.page.mouse.down()
    tab.page.mouse.up()
    tab.settle()


def test_a_cell_leads_to_its_tenders_and_a_dot_to_its_firm(tab):
    made = simulate_market("railway", tenders=600, ring_tenders=20)
    stored(made.bids.replace({"bidder": {made.ring[0]: HOSTILE}}))
    tab.open("firms").click("Interaction matrix", "tab")
    assert HOSTILE in tab.page.locator(".ytick").all_text_contents()
    tab.click_corner(tab.page.locator(".barlayer .point path").nth(1))
    heading = tab.page.locator(".bs-heading").last.inner_text()
    assert sum(name in heading for name in (HOSTILE, *made.ring)) == 2

    tab.click("Groups", "tab")
    dots = tab.page.locator(".scatterlayer .textpoint").all_text_contents()
    click_point(tab, dots.index(HOSTILE))
    assert f"{HOSTILE} bid in" in tab.text
