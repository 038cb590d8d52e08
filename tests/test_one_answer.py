"""Pages, commands, the API, reports and downloads all say the same."""

import html
import io
import json
import random
import re
from dataclasses import dataclass

import pandas as pd
import pytest
import streamlit as st

import bidscreen
from bidscreen import indicators
from bidscreen.indicators import Indicator
from bidscreen.simulate import simulate_market
from bidscreen.store import reviews
from bidscreen.workflows import choices, screened_dataset
from testbed import words_of
from tests.support import opened, run, stored, words_on


@pytest.fixture(scope="module")
def bids():
    """With a leaking buyer, and with a region under two spellings."""
    made = simulate_market("railway", tenders=900, leak_share=0.3).bids
    home = (made["region"] == made["region"].mode()[0]) & (made["tender_id"].str[-1] < "3")
    return made.assign(region=made["region"].mask(home, made["region"] + "."))


@pytest.fixture
def downloads(monkeypatch):
    """By file name, what each download button of the last page would give."""
    offered = {}
    monkeypatch.setattr(
        st, "download_button", lambda label, data, name, *a, **k: offered.update({name: data})
    )
    return offered


def answers(app):
    """The tone and the words of each answer on a page."""
    found = re.findall(r'bs-answer bs-(\w+)" role="status">(.*?)</div>', words_on(app), re.S)
    return [(tone, words_of(inner.replace("<summary>More</summary>", ""))) for tone, inner in found]


def random_filters(bids, seed):
    draw = random.Random(seed)
    start = draw.choice(bids["deadline"].dropna().sort_values().tolist()[: len(bids) // 2])
    offered = {
        "start": f"{start:%Y-%m-%d}",
        "end": f"{start + pd.Timedelta(days=draw.randint(400, 900)):%Y-%m-%d}",
        "procedure": draw.choice(bids["procedure"].tolist()),
        "region": draw.sample(sorted(bids["region"].value_counts().index[:4]), 2),
    }
    return dict(draw.sample(sorted(offered.items()), draw.randint(1, 3)))


def test_under_any_filter_the_pages_agree_with_the_report_and_the_downloads(bids, downloads):
    dataset = stored(bids)
    choices.keep(dataset, "cartels", top_share=0.15)
    first = (
        screened_dataset.of_dataset(dataset).review_list.waiting.rows["tender_id"].head(40).tolist()
    )
    for tender_id in first[::2]:
        reviews.record(dataset, tender_id, "", "cleared", "")
    for seed in range(3):
        query = random_filters(bids, seed)
        overview = answers(opened("overview", dataset, **query))
        report = downloads["report.html"]().decode()
        waiting = pd.read_csv(io.BytesIO(downloads["tenders.csv"]()))
        for page in ("leads", "leakage", "cartels", "firms"):
            tone, words = answers(opened(page, dataset, **query))[0]
            # Beside a lead, nothing is green.
            tone = tone.replace("clear", "plain")
            assert (tone, words) in overview, (query, page)
            opening = words.partition(". ")[0][:30]
            assert re.search(f'answer {tone}">.*?{re.escape(opening)}', html.unescape(report))
            assert words in words_of(report), (query, page)
        listed = words_of(report).partition("Tenders to look at first")[2]
        assert re.findall(r"SIM-\d+", listed)[:20] == waiting["Tender"].head(20).tolist()
        assert not set(first[::2]) & set(waiting["Tender"])

        opened("cartels", dataset, **query)
        flagged = len(pd.read_csv(io.BytesIO(downloads["flagged-tenders.csv"]())))
        (tested,) = re.findall(rf"\b{flagged} of (\d+) tested tenders have", words_of(report))
        for by in ("region", "year"):
            app = opened("regions", dataset, **query)
            app.button_group[0].set_value(by)
            app.selectbox(key="kept_show").set_value("Cartel prices").run()
            groups = pd.read_csv(io.BytesIO(downloads[f"by_{by}.csv"]()))
            if by == "region" and by in query:
                groups = groups[groups["Region"].isin({name.strip(".") for name in query[by]})]
            assert (groups["Flagged"].sum(), groups["Tested"].sum()) == (flagged, int(tested))


def test_a_datasets_choices_hold_everywhere_and_flags_override_them(bids, tmp_path, jobs_at_once):
    dataset = stored(bids)
    opened("cartels", dataset).slider(key="cartel_top").set_value(15).run()

    def flagged(*flags):
        return json.loads(run("cartels", "bids", "--json", *flags).stdout)["flagged"]

    assert flagged() == bidscreen.screen_cartels("bids").tenders["flagged"].sum() == 135
    assert flagged("--top-share", 0.05) == 45
    assert bidscreen.flag_tenders("bids")["cartels"].sum() == 135
    assert "Tenders flagged for cartel prices: 135." in words_on(opened("datasets", dataset))
    run("report", "bids", "--out", tmp_path / "report.html")
    assert "top 15% marked" in (tmp_path / "report.html").read_text("utf-8")
    choices.keep(dataset, "cartels", model="swiss-construction")
    assert bidscreen.screen_cartels("bids").settings.model.name == "swiss-construction"
    assert flagged("--top-share", 0.05) == 45


def test_spellings_of_a_region_give_the_result_of_the_clean_file(bids):
    clean = simulate_market("railway", tenders=900, leak_share=0.3).bids
    assert bids["region"].nunique() == clean["region"].nunique() + 1
    assert bidscreen.screen_cartels(bids).tenders.equals(bidscreen.screen_cartels(clean).tenders)


def test_a_report_uses_the_regions_that_the_user_assigned(bids, tmp_path):
    dataset = stored(bids)
    view = screened_dataset.of_dataset(dataset)
    big, other = view.market.tenders["region"].value_counts().index[:2]
    choices.assign(dataset, view.placement.map, other, view.placement.region_of_group[big])
    tender_id = bids.loc[bids["region"] == other, "tender_id"].iloc[0]
    run("report", "bids", "--tender", tender_id, "--out", tmp_path / "report.html")
    assert f"Region {big}" in words_of((tmp_path / "report.html").read_text("utf-8"))


def test_only_buyers_that_stand_out_under_the_filter_are_reported(downloads):
    made = simulate_market(tenders=3_000, leak_share=0.3, firms=60).bids
    dataset = stored(made.assign(buyer=made["buyer"].str[-1].radd("Buyer ")))
    month = {"start": f"{made['deadline'].min():%Y-%m-%d}"}
    month["end"] = f"{made['deadline'].min() + pd.Timedelta(days=20):%Y-%m-%d}"
    for query, listed in (({}, True), (month, False)):
        opened("overview", dataset, **query)
        assert ("Buyers that stand out" in downloads["report.html"]().decode()) == listed


@dataclass(frozen=True)
class Crowd:
    bids: int = 6


def crowded(market, settings, progress):
    count = market.tenders["n_bids"].astype(float)
    return pd.DataFrame({"value": count, "flagged": count >= settings.bids, "reason": "A crowd."})


def test_a_further_indicator_shows_everywhere(bids, monkeypatch, tmp_path, downloads):
    crowd = Indicator(
        "crowd", "Crowded", "crowding", crowded, Crowd(), {"costs": "Times are hard."}
    )
    monkeypatch.setattr(indicators, "ALL", [*indicators.ALL, crowd])
    dataset = stored(bids)
    tender_id = bids["tender_id"].value_counts().index[0]
    said = words_on(opened("tender", dataset, tender=tender_id))
    assert "Crowded: flagged" in said and "Times are hard." in said
    opened("review", dataset)
    assert b"Crowded" in downloads["tenders.csv"]()
    assert "Crowded" in opened("regions", dataset).selectbox(key="kept_show").options
    assert json.loads(run("flags", "bids", "--json").stdout)["indicators"]["crowd"]["flagged"] > 0
    run("report", "bids", "--out", tmp_path / "report.html")
    report = words_of((tmp_path / "report.html").read_text("utf-8"))
    assert "Crowded" in report and "Crowded Bids 6" in report


def test_buyers_that_are_leads_come_first_and_their_profiles_say_so(bids, downloads):
    dataset = stored(bids)
    view = screened_dataset.of_dataset(dataset)
    lead = next(lead for lead in view.leads if lead.buyer)
    assert answers(opened("buyer", dataset))[0][0] == lead.tone
    first = pd.read_csv(io.BytesIO(downloads["buyers.csv"]())).iloc[0]
    own = view.market.tenders[view.market.tenders["buyer"] == lead.buyer]
    assert list(first[["Buyer", "Lead", "Tenders"]]) == [lead.buyer, lead.standing, len(own)]
    assert first["Awarded CHF"] == pytest.approx(view.market.money_awarded[own.index].sum())
    assert lead.facts[0].text in answers(opened("buyer", dataset, name=lead.buyer))[0][1]


def test_no_download_has_an_internal_column_name(bids, downloads):
    dataset = stored(bids)
    for page in ("leads", "flags", "cartels"):
        opened(page, dataset)
    opened("firms", dataset, tab="Interaction matrix")
    assert {"flags.csv", "firm-interactions.csv"} <= set(downloads)
    for name in (name for name in downloads if name.endswith(".csv")):
        header = pd.read_csv(io.BytesIO(downloads[name]())).columns
        assert [column for column in header if "_" in column or column.islower()] == [], name
