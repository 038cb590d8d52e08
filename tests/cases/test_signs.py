"""What each sign brings to a referral."""

import re

import numpy as np
import pandas as pd
import pytest

from bidscreen import indicators
from bidscreen.analyses.firms import GroupSettings, find_groups
from bidscreen.analyses.firms.signs import SIGNS
from bidscreen.analyses.market.sentences import TESTS
from bidscreen.bids.market import prepare
from bidscreen.report import referral
from bidscreen.simulate import simulate_market
from bidscreen.store.cases import Subject
from bidscreen.text.exhibits import Dots, Exhibit
from bidscreen.workflows.cases import signs
from tests.support import case_on, read_word, stored

KINDS = [(one.name, one.kind) for one in (*indicators.ALL, *SIGNS.values())]
KINDS += [(name, name) for name in (*TESTS, "seldom_wins", "winning_ties")]


@pytest.mark.parametrize(("name", "kind"), KINDS)
def test_every_sign_names_its_conduct_and_the_documents_to_request(name, kind):
    assert signs.conduct({name: kind}), "Add it to workflows/cases/signs.toml"
    assert signs.requests({name: kind}) != signs.requests({})


def test_a_case_keeps_an_exhibit_and_the_referral_prints_it(monkeypatch):
    def exhibit(view, tenders, firms):
        chart = Dots("Item", "Ratio", {firms[0]: [[1, 0.5], [2, 0.75]]})
        cells = pd.DataFrame({"Firm": firms, "Tenders": len(tenders), "Unknown": None})
        yield Exhibit.of("Shared things", "How to read it.", cells, chart)

    monkeypatch.setattr(signs, "EXHIBITS", [exhibit])
    dataset = stored(pd.DataFrame({"tender_id": "T", "price": [1.5, 2.5], "bidder": ["山田", "B"]}))
    file = case_on(dataset, Subject("firm", "山田"))
    monkeypatch.setattr(signs, "EXHIBITS", [])
    text, tables = read_word(referral.document(file))
    assert "Exhibit: Shared things\nHow to read it.\n\n●\u00a0山田" in text
    assert tables[0].to_dict("list") == {"Firm": ["山田"], "Tenders": ["1"]}


@pytest.mark.parametrize(
    ("way", "sign"),
    [("covers", "turns"), ("identical", "identical_prices"), ("dropping out", "dropping_out")],
)
def test_a_groups_sentences_can_be_recounted_from_their_tallies(way, sign):
    made = simulate_market(
        "railway", tenders=400, ring_tenders=90, ring_way=way.replace("dropping out", "covers")
    )
    bids = made.bids
    if way == "dropping out":
        loses = bids["price"] > bids.groupby("tender_id")["price"].transform("min")
        bids["status"] = np.where(loses & (bids["bidder"] == made.ring[0]), "withdrawn", "valid")
    (group,) = find_groups(prepare(bids), GroupSettings(named=made.ring)).groups
    assert sign in group.surprises and len(group.tallies) > 1
    for sentence, tally in group.tallies.items():
        if tally.counts:
            assert f"in {tally.total.replace(' of ', ' of these ')} tenders" in sentence.lower()
        else:
            stated = re.search(r"([\d.]+)%", sentence)[1]
            median = 100 * np.nanmedian(tally.values)
            assert f"{median:.{len(stated.partition('.')[2])}f}" == stated
