"""Pages keep what the user did."""

import pytest

from bidscreen.simulate import simulate_market
from bidscreen.store import reviews, settings
from tests.support import followed, opened, stored, tables_on, words_on

pytestmark = pytest.mark.usefixtures("jobs_at_once")


@pytest.fixture(scope="module")
def bids():
    return simulate_market("railway", tenders=120).bids


def named(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def test_each_save_keeps_the_review_just_entered(bids):
    dataset, tender_id = stored(bids), bids["tender_id"][0]
    app = opened("tender", tender=tender_id)
    for review in [("in review", "First"), ("referred", "Second"), ("cleared", "Third")]:
        named(app.radio, "Status").set_value(review[0])
        named(app.text_area, "Note").input(review[1])
        named(app.button, "Save review").click().run()
        assert reviews.of_tender(dataset, tender_id, "") == review


def test_rivals_are_merged_only_after_a_warning(bids):
    dataset = stored(bids)
    first, second = bids["bidder"][:2]
    app = opened("firms", tab="Spellings")
    named(app.selectbox, "This name").select(first)
    named(app.selectbox, "Is the same firm as").select(second).run()
    met = bids[bids["bidder"].isin([first, second])].groupby("tender_id").size().eq(2).sum()
    assert f"were rivals in {met} tender" in words_on(app)
    assert named(app.button, "Merge these").disabled
    named(app.button, "Merge them all the same").click().run()
    assert settings.merges(dataset) == {first: second}


def test_a_filter_follows_its_firm_into_a_merge(bids):
    bids = bids.copy()
    bids.loc[[0, 10, 20], "bidder"] = ["Alder AG", "Alder AG", "ALDER AG"]
    stored(bids)
    app = opened("firms", tab="Spellings", firm="ALDER AG")
    assert "1 of 120 tenders: firm ALDER AG" in words_on(app)
    named(app.button, "Merge").click().run()
    assert "3 of 120 tenders: firm Alder AG" in words_on(app)
    assert named(app.multiselect, "Firm").value == ["Alder AG"]


def test_the_url_alone_brings_back_a_page_of_a_list(bids):
    dataset = stored(bids)
    for tender_id in bids["tender_id"].unique()[:25]:
        reviews.record(dataset, tender_id, "", "referred", "")
    app = opened("review")
    named(app.button_group, "Status").set_value(["referred"]).run()
    followed(app, "Last")
    assert "Rows 21 to 25 of 25" in words_on(opened("review", **app.query_params))
    named(app.button_group, "Status").set_value(["new", "referred"]).run()
    assert "Rows 1 to 10 of" in words_on(app)


@pytest.mark.parametrize("page", ["0", "99", "two", "nan"])
def test_a_url_that_asks_for_what_is_not_there_gets_the_default(bids, page):
    stored(bids)
    app = opened("search", search="SIM", page_found=page)
    assert "Rows 1 to 12 of 120" in words_on(app)
    assert "flagged tender" in words_on(opened("cartels", tab=page))


def test_a_long_note_shows_whole_and_beside_the_main_reason(bids):
    dataset, note = stored(bids), "Ask for <b>the</b> costings." * 9
    flagged = tables_on(opened("review"))[0]["Tender"][0]
    reviews.record(dataset, flagged, "", "referred", note)
    (table,) = tables_on(opened("review", status="referred"))
    assert table["Tender"][1].startswith("Main reason: ") and table["Tender"][2] == f"Note: {note}"
