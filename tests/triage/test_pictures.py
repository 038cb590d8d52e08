"""The Overview's picture of the market, and the small picture on a lead's card."""

import base64
import html
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from bidscreen.figures import overview, sketches
from bidscreen.triage.leads.lead import Contrast, Ground, Lead
from tests.support import market_of

ODD = "<b>A & \x01Co</b>"


@pytest.fixture(scope="module")
def market():
    days = np.repeat(pd.to_datetime(["2024-01-10", "2024-01-20", "2024-03-10", None]), 2)
    return market_of(
        tender_id=np.repeat(list("TUVW"), 2),
        bidder=[ODD, "Birch"] * 4,
        price=[100, 102, 204, 200, 400, 408, 800, 960],
        reserve_price=np.repeat([100, 200, 400, 800], 2),
        date=days,
        submitted_at=days + pd.to_timedelta([0, 5] * 4, "min"),
    )


def lead_on(tenders, name="new", kind="new", contrast=None, level=0):
    grounds = (Ground(name, kind, 9, contrast),)
    return Lead("group", ODD, 0.01, level, grounds, {}, "", np.array(tenders), (), (ODD, "Birch"))


@pytest.mark.parametrize(
    ("sign", "told", "dots"),
    [
        (("a", "b", Contrast("Flagged", {"Here": 0.5, "There": 0.004})), "50%. There: 0.4%.", 0),
        (("close_prices", "prices"), "The median is 2.00%.", 3),
        (("high_prices", "prices"), "The median is 101.0%.", 6),
        (("sent_together", "timing"), "The median is 5 minutes.", 3),
        (("unheard of", "new"), f"{ODD} bid in 3 and won 2. Birch bid in 3 and won 1.", 6),
    ],
)
def test_each_kind_of_sign_has_a_picture_and_its_words(market, sign, told, dots):
    shown = sketches.of_lead(lead_on([0, 1, 2], *sign), market)
    assert told in html.unescape(re.search('alt="(.*?)"', shown)[1]) and "<b>" not in shown
    svg = ElementTree.fromstring(base64.b64decode(re.search('base64,(.*?)"', shown)[1]))
    assert len(svg.findall("{*}circle")) == dots and not svg.findall(".//{*}b")


def test_without_times_or_names_a_sign_falls_back_or_has_no_picture(market):
    assert "Who bid" in sketches.of_lead(lead_on([3], kind="timing"), market)
    assert sketches.of_lead(lead_on([0]), market_of(tender_id="T", price=[1.5, 2])) == ""


def test_money_in_two_leads_counts_once_and_follows_the_filter(market):
    leads = [lead_on([0], level=0.05), lead_on([0, 1])]
    figure, reading = overview.money_and_leads(market, np.ones(4, bool), leads)
    bars = {bar.name: bar.y.tolist() for bar in figure.select_traces({"type": "bar"})}
    assert list(bars.values()) == [[100, 0], [200, 0], [0, 400]]
    assert figure.data[-1].hovertext == ("1 tender", "2 tenders")
    assert overview.money_and_leads(market, np.ones(4, bool), [])[1].startswith("In no lead: 700")
    assert "In strong leads: 100" in reading and "1 tender without a date" in reading
    _, reading = overview.money_and_leads(market, np.array([False, True, True, False]), leads[1:])
    assert reading.startswith("In leads worth a look: 200") and "without" not in reading
