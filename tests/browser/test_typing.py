import re

import pandas as pd

from bidscreen.store import cases, reviews
from testbed.driver import expect
from tests.support import screened_ahead, stored


def test_typed_text_outlives_links_reloads_and_other_entries_until_it_is_saved(tab):
    bids = {"tender_id": list("111222"), "price": [100.0, 100, 130] * 2, "bidder": list("ABC") * 2}
    dataset = screened_ahead(stored(pd.DataFrame(bids)))

    def box(name):
        return tab.page.get_by_role("textbox", name=name)

    tab.open("tender", tender="1")
    box("Note").fill("Ask for the costings")
    tab.click_row("Bidder").back()
    expect(box("Note")).to_have_value("Ask for the costings")
    reviews.record(dataset, "1", "", "referred", "From another tab")
    tab.click("Add to a case").click(re.compile("^Add$")).click("Save review")
    assert reviews.of_tender(dataset, "1", "") == ("referred", "Ask for the costings")

    tab.click("In case 1", "link").click("Innocent explanations", "tab")
    box("Add a note").fill("Same typo")
    box("Or another explanation").fill("A price list")
    box("What was done").fill("There is none")
    tab.click("Save what was done")
    expect(box("What was done")).to_have_value("")
    expect(box("Add a note")).to_have_value("Same typo")
    tab.page.reload()
    expect(box("Add a note")).to_have_value("Same typo")
    tab.settle().page.get_by_role("button", name="Save", exact=True).dblclick(delay=50)
    tab.settle()
    expect(box("Add a note")).to_have_value("")
    history = cases.get(dataset, 1).history
    assert [one.text for one in history[3:]] == ["There is none", "Same typo"]

    tab.click("Review list", "link")
    for tender in "12":
        tab.page.get_by_role("checkbox", name=f"Choose {tender}").click()
    box("The reason").fill("One price list")
    tab.settle().page.reload()
    expect(box("The reason")).to_have_value("One price list")
    tab.settle().page.get_by_role("button", name="Save for the chosen").dblclick()
    assert "no change of status: 2 tenders" in tab.settle().text and "chosen" not in tab.page.url
    assert reviews.history(dataset, "2", "")["note"].tolist() == ["One price list"]
