"""Tables are our own HTML, so they must keep text as text and numbers readable."""

import html
import re
from urllib.parse import parse_qs

import pytest

from bidscreen.simulate import simulate_market
from bidscreen.ui import tables
from tests.support import opened, stored, tables_on, words_on

pytestmark = pytest.mark.usefixtures("jobs_at_once")


def test_a_name_stays_text_in_its_cell_its_link_and_its_tooltip():
    name = '"><img src=x> & Söhne #1?' + " of the long name" * 9
    bids = simulate_market("railway", tenders=20).bids
    bids.loc[0, "bidder"] = name
    stored(bids)
    page = words_on(opened("search", search="söhne"))
    assert "<img" not in page and f'title="{html.escape(name)}"' in page
    query = html.unescape(re.search(r'href="\./firm\?([^"]*)"', page)[1])
    assert parse_qs(query) == {"dataset": ["bids"], "name": [name]}


def test_only_a_flag_that_was_raised_leads_to_the_review_list():
    stored(simulate_market("railway", tenders=120).bids)
    app = opened("flags")
    flags = tables_on(app)[0]
    linked = re.findall(r'href="\./review\?[^"]*flag=[^>]*>([^<]*)', words_on(app))
    assert linked == list(flags["Flag"][flags["Flagged"] > 0]) and 0 < len(linked) < len(flags)


@pytest.mark.parametrize(
    ("gap", "written"), [(0, "0.0%"), (0.000063, "0.0063%"), (0.0012, "0.1%"), (2.5, "250.0%")]
)
def test_a_tiny_gap_between_bids_does_not_read_as_a_tie(gap, written):
    assert tables.gap("Gap").written(gap) == written
