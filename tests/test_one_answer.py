"""Pages, commands, the API, reports and downloads all say the same."""

import html
import io
import json
import random
import re
from dataclasses import dataclass
from urllib.parse import parse_qs

import numpy as np
import pandas as pd
import pytest
import streamlit as st

import bidscreen
from bidscreen import indicators
from bidscreen.bids.filters import Filters
from bidscreen.bids.schema import conform
from bidscreen.indicators import Indicator
from bidscreen.simulate import SAMPLES, simulate_market
from bidscreen.store import reviews
from bidscreen.text import wording
from bidscreen.workflows import choices, screened_dataset
from testbed import words_of
from tests.support import opened, run, stored, tables_on, words_on

COUNTS = re.compile(r"(?:: (?:all )?|, and )(\d+) (?:of these|of its own|tenders\.|more)")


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


def figures_in(words):
    return [float(one.replace(",", "")) for one in re.findall(r"\d[\d,]*\.?\d*", words)]


def follow_the_evidence(dataset, lead, **filters):
    """Each link of the lead's card must open its fact: word for word, or as a row of figures."""
    card = words_on(opened("leads", dataset, lead=lead.key, **filters))
    links = dict(re.findall(r'<li>([^<]*)</li></ul><a class="bs-link" href="./([^"]*)"', card))
    for fact in (one for one in lead.facts if one.page):
        page, _, query = html.unescape(links[html.escape(fact.text)]).partition("?")
        app = opened(page, dataset, **parse_qs(query))
        shown, stated = words_of(words_on(app)), re.split(r"\. (?=[A-Z])", fact.text)
        if page == "flags":
            count = 1 if "this tender" in fact.text else sum(map(int, COUNTS.findall(fact.text)))
            rows = tables_on(app)[0]
            rows = rows[rows["Flagged"] == count]
            shares = [
                figures_in(" ".join(one)) for one in rows[["Share flagged", "Its peers"]].values
            ]
            assert pytest.approx(figures_in(stated[-1]), abs=1) in shares, fact.text
        elif page == "leakage" and "buyer" in query:
            counts = pd.concat(tables_on(app))[["Later bid won", "Later bid lost"]]
            assert figures_in(stated[-2])[-2:] in counts.to_numpy().tolist(), fact.text
        elif page == "tender":
            example, _, reason = stated[-1].removeprefix("In ").partition(", ")
            assert f"Tender {example} is flagged" in shown
            assert set(figures_in(reason)) <= set(figures_in(shown)), fact.text
        else:
            assert stated[-1].replace(" their ", " these ") in shown.replace(" their ", " these ")
    return {fact.page for fact in lead.facts}


def test_under_a_filter_a_lead_is_marked_and_its_evidence_opens_its_figures(downloads):
    bids = simulate_market("railway", **SAMPLES["railway"], leak_share=0.3).bids
    hasty = bids["buyer"].isin(bids["buyer"].value_counts().index[:2])
    bids["parent_buyer"] = hasty.map({True: "Hasty", False: "Calm"})
    bids["published_at"] = bids["deadline"] - pd.to_timedelta(hasty.map({True: 3, False: 30}), "D")
    dataset, followed = stored(bids), {}
    whole = screened_dataset.of_dataset(dataset)
    for seed in range(2):
        query = random_filters(bids, seed)
        view = whole.among(Filters.of(query))
        shown = words_of(words_on(opened("overview", dataset, **query)))
        lead = next(one for one in view.leads if not view.selected[one.tenders].all())
        own = view.market.tenders[view.selected].index.intersection(lead.tenders)
        money = wording.sums({"CHF": view.market.money_awarded[own].sum()})
        for words in (shown, words_of(downloads["report.html"]().decode())):
            assert f"Under these filters: {len(own)} tenders, awarded for {money}." in words
            assert f"In the whole dataset, as is all that follows: {lead.stakes}" in words
        for lead in (one for one in view.leads if one not in followed):
            followed[lead] = follow_the_evidence(dataset, lead, **query)
    assert "1 buyer is a lead" in words_on(
        opened("buyer", dataset, buyer=bids["buyer"][hasty].min())
    )
    spared = whole.market.tenders.drop(np.concatenate([one.tenders for one in whole.leads]))
    day = min(set(spared["date"]) - set(whole.market.tenders["date"].drop(spared.index)))
    finding = whole.among(Filters(day.date(), day.date())).leads_finding
    assert finding.detail == f"In the whole dataset: {len(whole.leads)} leads."
    assert set().union(*followed.values()) >= {"flags", "leakage", "firms", "market", "tender"}


def test_a_firm_has_the_same_tenders_and_wins_wherever_they_are_counted(bids, downloads):
    firm, other = bids["bidder"].value_counts().index[:2]
    bids = bids.assign(status=None)
    bids.loc[::7, "status"] = "disqualified"
    listed = bids[:4].assign(bidder=[firm, other, "Only listed", "Too"], won=True, status=None)
    listed = listed.assign(tender_id="List", price=[100e3, 110e3, 120e3, 130e3], reserve_price=None)
    bids = pd.concat(
        [bids, listed.assign(**listed.iloc[0][["buyer", "deadline", "date"]])], ignore_index=True
    )
    dataset = stored(bids)
    view = screened_dataset.of_dataset(dataset)
    assert len(view.scores.firms)
    for query in ({}, random_filters(bids, 0)):
        opened("firms", dataset, tab="Firms", **query)
        table = pd.read_csv(io.BytesIO(downloads["firms.csv"]())).set_index("Firm")
        for name in [firm] if query else [firm, "Only listed"]:
            tenders, wins = table.loc[name, ["Tenders", "Wins"]]
            said = answers(opened("firm", dataset, name=name, **query))[0][1]
            assert f"bid in {wording.count(tenders, 'tender')} and won {wins}." in said
            assert view.among(Filters.of(query | {"firm": name})).selected.sum() == tenders
        if not query:
            assert table.loc[firm, "Tenders"] == bids["tender_id"][bids["bidder"] == firm].nunique()
            assert table.loc["Only listed"].filter(like="Money won").item() == 120e3
    said = words_of(words_on(opened("firm", dataset, name="Only listed")))
    assert "No contest: 1 of its 1 tender." in said and "4 winners: " in said
    assert len(view.queue.searched("only listed")) == 1

    buyer = listed["buyer"].iloc[0]
    rows = tables_on(opened("firm", dataset, name=firm, tab="Buyers"))[0].set_index("Buyer")
    opened("buyer", dataset, name=buyer, tab="Firms")
    there = pd.read_csv(io.BytesIO(downloads["firms.csv"]())).set_index("Firm")
    assert there.loc[firm, "Tenders"] == rows.loc[buyer, "Tenders"]


def test_a_buyer_has_one_share_of_single_bids():
    """A rival that was disqualified still bid."""
    rows = {"tender_id": [*"ABBCCDD"], "bidder": [*"xxyxyxy"], "price": [5, 5, 6, 5, 6, 5, 6]}
    status = [None, None, "disqualified", *[None] * 4]
    dataset = stored(conform(pd.DataFrame(rows).assign(buyer="Town", status=status)))
    said = words_of(words_on(opened("buyer", dataset, name="Town")))
    assert "With a single bid 25.0%" in said and "single bid: 1 of 4 tested tenders (25.0%" in said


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
    assert "The 15% of tenders" in (tmp_path / "report.html").read_text("utf-8")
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
