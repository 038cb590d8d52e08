"""A table reads back the same from every dialect, and from its own export."""

import csv
import gzip
import io
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from bidscreen import intake
from bidscreen.bids import schema
from bidscreen.intake import ReadOptions, listings
from bidscreen.report import tables

NAMES = ["Alder", "Bäumli Gleisbau AG", 'O\'Neill; "Sons", Ltd', "=1+1", "-x", "NO", "007", "a|b"]
ROW = st.fixed_dictionaries(
    {
        "tender_id": st.sampled_from(["007", "7", "1.10", "#4", "T-1/24", "2024-03-05", "1e5"]),
        "bidder": st.sampled_from(NAMES),
        "price": st.integers(1, 10**11).map(lambda cents: cents / 100),
        "submitted_at": st.integers(0, 10**6).map(
            lambda minutes: datetime(2023, 1, 1) + timedelta(minutes=minutes)
        ),
        "status": st.sampled_from(schema.STATUSES),
    }
)
TABLES = st.lists(ROW, min_size=1, max_size=8, unique_by=lambda r: (r["tender_id"], r["bidder"]))
HEADERS = [
    ["tender_id", "bidder", "price", "submitted_at", "status"],
    ["TENDER ID", "Supplier", "Bid Amount", "Received", "Bid status"],
    ["Ausschreibung", "Anbieter", "Betrag", "Eingang", "Status"],
]
TIMES = {
    "%Y-%m-%dT%H:%M:%S": None,
    "%d.%m.%Y %H:%M": None,
    "%d %b %Y, %H:%M": None,
    "%d/%m/%y %H:%M": "dmy",
    "%m/%d/%Y %I:%M %p": "mdy",
}
MARKS = [("", "."), ("", ","), (",", "."), (".", ","), ("’", "."), ("\u00a0", ",")]


def read_back(content, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "bids"
        path.write_bytes(content)
        return intake.read([path], ReadOptions(**options)).bids


def assert_same(bids, rows):
    expected = schema.conform(pd.DataFrame(rows))
    pd.testing.assert_frame_equal(bids[HEADERS[0]], expected[HEADERS[0]], check_exact=True)


@given(TABLES, st.data())
def test_text_dialects(rows, data):
    def any_of(*choices):
        return data.draw(st.sampled_from(choices))

    (thousands, decimal), times = any_of(*MARKS), any_of(*TIMES)
    money, case = any_of("{}", "€ {}", "{} EUR"), any_of(str.lower, str.upper)
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=any_of(*",;\t|"),
        lineterminator=any_of("\n", "\r\n", "\r"),
        quoting=any_of(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
    )
    writer.writerows(any_of([], [["Bids, as opened"], []], [["Report", "", "", "", ""]]))
    writer.writerow(any_of(*HEADERS))
    for row in rows:
        price = f"{row['price']:,.2f}".translate({ord(","): thousands, ord("."): decimal})
        sent = row["submitted_at"].strftime(times)
        writer.writerow(
            [row["tender_id"], row["bidder"], money.format(price), sent, case(row["status"])]
        )
        writer.writerows(any_of([], [[]], [[""] * 5]))
    writer.writerows(any_of([], [["* Without tax"]]))
    encoding = any_of("utf-8", "utf-8-sig", "utf-16", "cp1252")
    content = any_of(bytes, gzip.compress)(text.getvalue().encode(encoding))
    assert_same(read_back(content, date_order=TIMES[times]), rows)


@settings(max_examples=8)
@given(TABLES, st.sampled_from([tables.as_excel, pd.DataFrame.to_parquet]))
def test_typed_formats(rows, write):
    assert_same(read_back(write(pd.DataFrame(rows))), rows)


@settings(max_examples=12)
@given(
    st.lists(ROW, min_size=1, max_size=8),
    st.sampled_from([tables.as_csv, tables.as_excel]),
    st.sampled_from([None, "UTC"]),
)
def test_an_export_reads_back_as_the_same_bids(rows, write, zone):
    frame = pd.DataFrame(rows)
    sent = frame["submitted_at"].dt.tz_localize(zone)
    frame = frame.assign(
        price=1.234 + frame.index,
        submitted_at=sent,
        deadline=sent.dt.normalize() + pd.Timedelta(days=1),
        date=frame["submitted_at"].dt.normalize(),
        won=frame.index == 0,
        buyer="@town",
    )
    bids = schema.conform(frame)
    again = read_back(write(listings.exported(bids)))
    pd.testing.assert_frame_equal(again[list(schema.FIELDS)], bids[list(schema.FIELDS)])
