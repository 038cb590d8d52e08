"""The dashboard as a whole, in a real browser."""

import pandas as pd
import pytest

from bidscreen.simulate import SAMPLES, simulate_market
from bidscreen.store import datasets, reviews
from bidscreen.workflows import importing
from testbed import ROOT, driver, words_of
from tests.support import INPUTS, opened, screened_ahead, stored, words_on

PAGES = ["", *sorted(path.stem for path in (ROOT / "pages").glob("*.py"))]


@pytest.mark.parametrize("page", PAGES[1:])
def test_every_page_opens_without_data(page):
    app = opened(page)
    assert 'href="./check"' in words_on(app)
    assert len(words_of(words_on(app.main))) > 80


def test_every_page_opens_by_its_own_url(chromium, workspace):
    stored(simulate_market("railway", tenders=600).bids)
    with driver.server(workspace) as address:
        tab = driver.Tab(chromium, address)
        # Deep links first, while the server has never run app.py.
        for page in reversed(PAGES):
            tab.open(page)
            assert tab.page.get_by_role("link", name="Check one tender").count(), page
            assert len(tab.text) > 80, page
            assert "not finished" not in tab.text, page
            assert tab.outside == []
            assert tab.barriers() == [], page
        tab.page.locator(".bs-hint").first.evaluate("hint => hint.style.color = '#ddd'")
        assert [rule for rule, _ in tab.barriers()] == ["color-contrast"]
        tab.page.close()


def test_a_tender_is_found_and_reviewed_by_keyboard_alone(tab):
    dataset = screened_ahead(stored(simulate_market("railway", tenders=200).bids))
    tab.open("review").press_on("Price")
    dearest = tab.page.locator(".bs-table td a").first.inner_text()
    tab.page.keyboard.press("Enter")
    sorted_by = tab.page.locator("th[aria-sort=ascending] a")
    driver.expect(sorted_by).to_have_text("Price")
    driver.expect(sorted_by).to_be_focused()
    tab.back().press_on(f"Choose {dearest}", "checkbox", "Space")
    assert "chosen=" in tab.page.url

    tab.press_on(dearest).press_on("New", "radio", "ArrowRight").press_on("Save review", "button")
    assert reviews.of_tender(dataset, dearest, "")[0] == "in review"
    assert tab.barriers() == []


def test_from_the_map_to_the_ring_to_a_referred_tender_and_its_report(tab, chromium, tmp_path):
    made = simulate_market("railway", **SAMPLES["railway"] | {"cartel_share": 0})
    rigged = made.truth.loc[made.truth["collusive"], "tender_id"]
    canton = made.bids.loc[made.bids["tender_id"].isin(rigged), "region"].iloc[0]

    tab.open().click("Open simulated railway works")
    assert "Simulated data" in tab.text
    tab.click("Map", "link")
    tab.click_map(tab.page.locator(".scattergeo text", has_text=canton), below=14)
    tab.click("See the firms there", "link")
    assert all(member in tab.text for member in made.ring)
    tab.click_row("Tender")
    tender_id = tab.page.locator(".bs-answer b").first.inner_text().split()[1]
    assert tender_id in set(rigged)

    tab.page.get_by_text("Referred", exact=True).click()
    tab.page.get_by_role("textbox", name="Note").fill("Ask for the costings")
    tab.click("Save review")
    saved = reviews.of_tender(datasets.get("Simulated railway works"), tender_id, "")
    assert saved == ("referred", "Ask for the costings")

    report = tab.download("Download the report", tmp_path)
    offline = driver.Tab(chromium, tab.address)
    offline.page.goto(report.as_uri())
    driver.expect(offline.page.locator(".scatterlayer .point").first).to_be_visible()
    assert "Review: referred" in offline.page.inner_text("body")
    assert offline.outside == []
    offline.page.close()


def test_a_filter_holds_across_pages_and_in_downloads(tab, tmp_path):
    screened_ahead(stored(simulate_market("railway", tenders=600).bids))
    tab.open("overview").click("Filters").choose("Region", "Zürich")
    tab.page.keyboard.press("Escape")
    tab.click("Review list", "link")
    assert "region Zürich" in tab.text
    assert set(pd.read_csv(tab.download("CSV", tmp_path))["Region"]) == {"Zürich"}

    link = tab.open("overview", region="Zürich").page.locator(".bs-table td a").last
    link.scroll_into_view_if_needed()
    scrolled = "document.querySelector('.stMain').scrollTop"
    before = tab.page.evaluate(scrolled)
    assert before > 300
    link.click()
    assert "Links from here keep: region Zürich" in tab.settle().text
    tab.back().page.wait_for_function(f"() => Math.abs({scrolled} - {before}) < 2")


def test_names_show_as_typed_and_fetch_nothing(tab, chromium, tmp_path):
    dataset = importing.import_files(
        INPUTS / "hostile_text.csv", "![d](http://127.0.0.1:9/d.png)"
    ).dataset
    screened_ahead(dataset)
    typed = pd.read_csv(INPUTS / "hostile_text.csv")
    for page in ("overview", "regions", "firms"):
        assert dataset.name in tab.open(page, region="*North*").text
    assert typed["bidder"][1] in tab.open("firm", name=typed["bidder"][1]).text
    assert "<b>Works</b>" in tab.open("buyer", name="<b>Works</b>").text

    tab.open("tender", tender="T1")
    offline = driver.Tab(chromium, tab.address)
    offline.page.goto(tab.download("Download the report", tmp_path).as_uri())
    for page in (tab.page, offline.page):
        driver.expect(page.locator(".ytick text")).to_have_text(list(typed["bidder"]))
        assert "<b>Works</b>" in page.inner_text("body")
    assert offline.outside == []
    offline.page.close()
