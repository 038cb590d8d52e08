import re

from playwright.sync_api import expect

from bidscreen.simulate import simulate_market
from bidscreen.store import contents
from testbed import offers
from tests.support import stored


def test_pasted_bids_get_a_light_a_one_page_note_and_a_place_in_the_dataset(tab, tmp_path):
    bids = simulate_market("railway", tenders=200).bids
    dataset = stored(bids, "ours")
    firms = ["<b>Bold</b> *Works*", *bids["bidder"].value_counts().index[:7]]
    rows = [f"{firm}\t1'00{n}'000.–\t2024-03-1{n} 09:15" for n, firm in enumerate(firms)]
    page = tab.open("check").page
    page.get_by_text("More about the tender").click()
    page.get_by_role("textbox", name="Tender number").fill("NEW-1")
    page.get_by_role("textbox", name="The bids").fill("\n".join(rows))
    tab.click("Check")
    expect(page.get_by_text("Amber: the bids are unusual.")).to_be_visible()
    expect(page.locator(".bs-picture").first).to_contain_text("<b>Bold</b> *Works*")
    assert "the 200 tenders of “ours”" in tab.settle().text and "These firms before" in tab.text
    assert tab.barriers() == []

    with page.expect_download() as download:
        page.get_by_role("button", name="Download the note").click()
    download.value.save_as(tmp_path / "note.html")

    page.get_by_text("Compare the offers' files").click()
    for box, write in enumerate([offers.word, offers.pdf]):
        file = {"name": "offer", "mimeType": "text/plain", "buffer": write("Hi", "<i>Ann</i> Lee")}
        tab.settle().page.locator("input[type=file]").nth(box).set_input_files(file)
    tab.settle().page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.locator(".bs-matches mark")).to_have_text(["<i>Ann</i> Lee"] * 2)

    tab.settle().page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("1 new tender and 8 bids added")).to_be_visible()
    assert contents.market(dataset).number_of("NEW-1") is not None

    tab.click("Open the tender", "link")
    expect(page.get_by_text("Amber: the bids are unusual.")).to_be_visible()
    assert "Checked on" in tab.text
    expect(page.locator(".bs-matches mark")).to_have_count(2)
    page.go_back()
    expect(page.get_by_role("textbox", name="The bids")).to_have_value("\n".join(rows))
    expect(page.get_by_role("link", name="Open the tender")).to_be_visible()
    assert "NEW-1" not in page.url and "Bold" not in page.url

    page.goto((tmp_path / "note.html").as_uri())
    expect(page.locator(".bs-picture [title]")).to_have_count(8)
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == 1
