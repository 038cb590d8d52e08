from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from bidscreen.analyses import firms
from bidscreen.store import settings
from bidscreen.ui import background
from bidscreen.workflows import importing
from testbed import ROOT
from tests.support import INPUTS, stored, tables_on, words_on


@pytest.fixture(autouse=True)
def results_at_once(monkeypatch):
    """Analyses run in the page, since a test has no job to wait for."""

    def at_once(view, analysis, settings, label):
        if isinstance(settings, firms.GroupSettings):
            settings = replace(settings, most_tested=60)
        return view.run(analysis, settings)

    monkeypatch.setattr(background, "result_from_job", at_once)


def opened(page, tab=None, **query):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=60).switch_page(f"pages/{page}.py")
    app.query_params.update(query)
    if tab:
        app.query_params["tab"] = tab
    return app.run()


def test_the_groups_follow_the_filters_and_the_link(railway):
    stored(railway.bids)
    theirs = railway.bids[railway.bids["bidder"].isin(railway.ring)]
    there = words_on(opened("firms", region=theirs["region"].mode()[0]))
    assert "1 group of firms stands out from chance in these tenders" in there
    assert "Group 1: stands out" in there
    away = min(set(railway.bids["region"]) - set(theirs["region"]))
    assert "Clear the filters to see" in words_on(opened("firms", region=away))
    assert "Group 2: within chance" in words_on(opened("firms", group="2"))
    assert "Group 1: stands out" in words_on(opened("firms", group="none"))
    ranked = tables_on(opened("firms", "Cluster ranking"))[0]["Firms"]
    assert set(ranked.iloc[0].split(", ")) <= set(railway.ring)


def test_the_tables_sort_and_named_firms_are_tested(railway):
    stored(railway.bids)
    by_score, by_bids = (
        tables_on(opened("firms", "Firms", sort_firms=by))[0] for by in ("", "-tenders")
    )
    assert by_score["Weighted value"].is_monotonic_decreasing
    member = by_score[by_score["Firm"].isin(railway.ring)].iloc[0]
    assert "Sent together" in member["What is unusual, strongest first"]
    assert by_bids["Firm"].iloc[0] == railway.bids["bidder"].mode()[0]
    pairs = opened("firms", "Pairs", search=railway.ring[0], pair=list(railway.ring[:2]))
    assert tables_on(pairs)[0]["Rival"].iloc[0] in railway.ring
    assert f"Where {railway.ring[0]} and {railway.ring[1]} met" in words_on(pairs)
    tested = words_on(opened("firms", "Test named firms", test=list(railway.ring)))
    assert "No allowance is made for a search" in tested and "Whom they meet" in tested
    unknown = opened("firms", "Test named firms", test=[railway.ring[0], "Nobody"])
    assert "There is no firm “Nobody”" in words_on(unknown)


def test_profiles_and_their_choosers(railway):
    stored(railway.bids)
    name = railway.ring[0]
    page = words_on(opened("firm", name=name))
    assert f"{name} bid in {(railway.bids['bidder'] == name).sum()} tenders" in page
    assert "It is in group 1" in page
    assert tables_on(opened("firm", "Rivals", name=name))[-1]["Firm"][0] in railway.ring
    chooser = opened("firm", name="Nobody")
    assert "There is no firm “Nobody”" in words_on(chooser)
    assert tables_on(chooser.text_input[0].input(name.upper()).run())[0]["Firm"].item() == name
    busiest = tables_on(opened("buyer"))[0].iloc[0]
    assert f"held {busiest['Tenders']} tenders" in words_on(opened("buyer", name=busiest["Buyer"]))


def test_spellings_merge_on_a_click_and_split_again(railway):
    bids = railway.bids.head(40).copy()
    bids.loc[[0, 10, 20, 30, 39], "bidder"] = ["Alder AG", "Alder AG", "ALDER AG", "Elm", "ELM"]
    dataset = stored(bids)

    def click(label):
        app = opened("firms", "Spellings")
        next(button for button in app.button if button.label == label).click().run()

    assert "2 names may be" in words_on(opened("firms", "Spellings")) and not settings.merges(
        dataset
    )
    click("Merge")
    assert settings.merges(dataset) == {"ALDER AG": "Alder AG"}
    assert "Alder AG bid in 3 tenders" in words_on(opened("firm", name="ALDER AG"))
    click("Keep apart")
    assert "No two names" in words_on(opened("firms", "Spellings"))
    app = opened("firms", "Spellings")
    split = next(button for button in app.button if button.label == "Split")
    assert split.disabled
    next(box for box in app.selectbox if "split off" in box.label).select("ALDER AG").run()
    next(button for button in app.button if button.label == "Split").click().run()
    assert not settings.merges(dataset)


@pytest.mark.parametrize(
    "tab", ["Groups", "Firms", "Pairs", "Interaction matrix", "Cluster ranking"]
)
def test_one_tender_is_not_testable(tab):
    importing.import_files(INPUTS / "hostile_text.csv", "few")
    assert "could not be tested" in words_on(opened("firms", tab))


def test_without_names_the_pages_say_so(railway):
    stored(railway.bids[["tender_id", "price"]].head(20))
    assert "no bid names its bidder" in words_on(opened("firms"))
    assert "name no firm" in words_on(opened("firm"))
    assert "name no buyer" in words_on(opened("buyer"))
