"""Web pages, flat JSON, Stata and eForms."""

import http.server
import json
import threading

import pandas as pd
import pytest

from bidscreen import intake
from bidscreen.errors import InputError
from tests.support import INPUTS

THREE = [["Alder", 900], ["Birch", 950], ["Cedar", 990]]
NOTICE = (INPUTS / "formats" / "eforms.xml").read_text()
PAGE = (INPUTS / "formats" / "bids.html").read_text()
RECORDS = [{"tender": "007", "bidder": name, "price": price} for name, price in THREE]


def values(reading, *fields):
    return (
        reading.bids[list(fields or ("bidder", "price"))].astype(object).fillna("").values.tolist()
    )


@pytest.mark.parametrize("name", ["bids.html", "flat.json", "eforms.xml"])
def test_samples_under_any_name(write, name):
    reading = intake.read([write((INPUTS / "formats" / name).read_bytes(), "bids.xls")])
    assert values(reading) == THREE and set(reading.bids["tender_id"]) == {"T1"}


def test_a_page_as_portals_write_it(read):
    page = (
        "<meta charset=windows-1252><table><tr><td>Home<td>Search<tr><td colspan=2><table>"
        "<thead><tr><td colspan=3>Bids of March<tr><th>Tender<th>Bidder<th>Price<tbody>"
        "<tr><td rowspan=2>007<td>Bäumli<br>Gleisbau&nbsp;AG<td><b>1.200,50</b>"
        "<span style='display: none'>7</span>"
        "<tr><td>Birch<script>x</script><td>1.300,00<sup>1</sup></table></table>"
    )
    assert values(read(page.encode("cp1252")), "tender_id", "bidder", "price") == [
        ["007", "Bäumli Gleisbau AG", 1200.5],
        ["007", "Birch", 1300],
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [("900", "<del>850</del> 900"), ("900", "<s>900</s>"), ("<html>", "Report<br>")],
)
def test_habits_of_pages(read, old, new):
    rows = "".join(f"<tr><td>T<td>{name}<td>{price}" for name, price in THREE)
    page = f"<html><table><thead><th>Tender<th>Bidder<th>Price</thead>{rows}</table>"
    assert values(read(page.replace(old, new))) == THREE


@pytest.mark.parametrize(
    "content",
    [
        'Tender,Bidder,Price\nT,A,"850\n900"\nT,"B\nLtd",950\nT,C,990',
        "<table><tr><th>Tender<th>Bidder<th>Price<tr><td>T<td>A<td>850<br>900"
        "<tr><td>T<td>B<br>Ltd<td><p>950</p><tr><td>T<td>C<td>\n990\n</table>",
    ],
)
def test_two_prices_in_one_cell_are_not_one_number(read, content):
    bids = read(content).bids
    assert bids.dropna(subset="price")[["bidder", "price"]].values.tolist() == [
        ["B Ltd", 950],
        ["C", 990],
    ]


def test_what_wraps_the_bids_says_nothing_of_them(read):
    answer = read(json.dumps({"status": "success", "date": "2031-01-01", "data": RECORDS}))
    assert values(answer) == THREE and "date" not in answer.fields
    assert values(read(json.dumps([["bidder", "price"], *THREE]))) == THREE


def test_stata_codes_that_share_a_label_stay_apart(tmp_path):
    bids = pd.DataFrame({"tender": [1, 1], "bidder": [7, 8], "price": [5, 6]})
    bids.to_stata(tmp_path / "a.dta", value_labels={"bidder": {7: "Alder", 8: "Alder"}})
    assert values(intake.read([tmp_path / "a.dta"])) == [["7", 5], ["8", 6]]


def test_several_tables_of_bids_are_asked_about(read, asked):
    page = PAGE + PAGE.replace("T1", "T2")
    assert asked(page) == ["sheets"]
    assert len(read(page, sheets=["Table 1", "Table 2"]).bids) == 6


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(map(json.dumps, RECORDS)),
        json.dumps({"count": 3, "results": RECORDS}),
        json.dumps({"records": [one | {"tenderID": "007"} for one in RECORDS]}),
        json.dumps(
            [{"tender": "007", "bids": [{"bidder": {"name": n}, "price": p} for n, p in THREE]}]
        ),
        json.dumps(
            [{"ocid": "007", "bidder": name, "price": f"{price},00"} for name, price in THREE]
        ),
        json.dumps({"columns": list(RECORDS[0]), "data": [list(one.values()) for one in RECORDS]}),
        pd.DataFrame(RECORDS).to_json(),
    ],
    ids=["lines", "wrapped", "records", "nested", "ocid", "rows", "columns"],
)
def test_flat_json(read, text):
    assert values(read(text), "tender_id", "bidder", "price") == [["007", *bid] for bid in THREE]


def test_long_ids_in_json_stay_apart(read):
    ids = [373200041524000123, 373200041524000124]
    bids = read(json.dumps([{"tender": one, "price": 1.234} for one in ids])).bids
    assert bids[["tender_id", "price"]].values.tolist() == [[str(one), 1.234] for one in ids]


@pytest.mark.parametrize("version", [114, 118])
def test_stata(tmp_path, version):
    frame = pd.DataFrame({"tender": 7, "bidder": [1, 2], "price": [0.171, 0.175]})
    frame = frame.assign(date=pd.Timestamp("1984-05-02")).astype({"price": "float32"})
    settings = {"value_labels": {"bidder": {1: "Alder"}}, "convert_dates": {"date": "td"}}
    frame.to_stata(tmp_path / "b", write_index=False, version=version, **settings)
    assert values(intake.read([tmp_path / "b"]), "tender_id", "bidder", "price", "date") == [
        ["7", "Alder", 0.171, pd.Timestamp("1984-05-02")],
        ["7", "2", 0.175, pd.Timestamp("1984-05-02")],
    ]


def with_result(xml):
    return NOTICE.replace("<efac:NoticeResult>", f"<efac:NoticeResult>{xml}")


def test_who_won_a_notice(read):
    def lot(code, more=""):
        ref = "<efac:TenderLot><cbc:ID>LOT-0001</cbc:ID></efac:TenderLot>"
        code = f"<cbc:TenderResultCode>{code}</cbc:TenderResultCode>"
        return f"<efac:LotResult>{code}{more}{ref}</efac:LotResult>"

    second = "<efac:LotTender><cbc:ID>TEN-0002</cbc:ID></efac:LotTender>"
    contract = f"<efac:SettledContract>{second}</efac:SettledContract>"
    funds = "<efac:DecisionReason><cbc:DecisionReasonCode>ins-fund</cbc:DecisionReasonCode>"
    assert read(NOTICE).bids["won"].tolist() == [True, False, False]
    assert read(with_result(lot("selec-w") + contract)).bids["won"].tolist() == [False, True, False]
    assert read(with_result(lot("clos-nw"))).bids["won"].tolist() == [False] * 3
    assert (
        read(with_result(lot("clos-nw", f"{funds}</efac:DecisionReason>"))).bids["cancelled"].all()
    )


def test_a_withheld_price_is_none(read):
    assert values(read(NOTICE.replace(">950<", ">-1<")))[1] == ["Birch", ""]


def test_the_sdks_examples(real_data):
    reading = intake.read([real_data / "eforms"])
    assert values(reading, "lot", "bidder", "price", "won") == [
        ["LOT-0001", "Espaces Verts Lemire", 95_414, True],
        ["LOT-0002", "ID Verde SASU", 26_500, True],
        ["GLO-0001", "Gyro Soft SA + The best App Ltd.", 9_999_999.99, True],
        ["LOT-0001", "Competitor", 9_999_999.99, True],
        ["LOT-0002", "Competitor", "", False],
    ]
    assert "More bids were received" in reading.notes[0]


def test_a_notice_without_bids_is_listed_among_others(read):
    empty = NOTICE.replace("NoticeResult", "Other").replace("T1", "T2")
    reading = read(empty, NOTICE)
    assert values(reading) == THREE and reading.rejected["file"].tolist() == ["a.csv"]


@pytest.fixture
def server():
    """On the loopback interface. Its `asked` lists what was requested."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as listening:
        listening.asked = []
        threading.Thread(target=listening.serve_forever, args=[0.01], daemon=True).start()
        yield listening
        listening.shutdown()


def test_nothing_is_fetched_or_expanded(read, write, server):
    url, secret = f"http://127.0.0.1:{server.server_port}", write("SECRET", "secret.txt").as_uri()
    entities = f'<!ENTITY f SYSTEM "{secret}"><!ENTITY u SYSTEM "{url}/u"><!ENTITY a "GROWN">'
    doctype = f'<!DOCTYPE x SYSTEM "{url}/dtd" [{entities}]>'
    with pytest.raises(InputError, match="document type") as refused:
        read(NOTICE.replace("?>", f"?>{doctype}", 1).replace("Alder", "&f;&u;&a;"))
    include = (
        f'<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="{secret}" parse="text"/>'
    )
    assert values(read(NOTICE.replace("Alder", f"Alder{include}"))) == THREE
    linked = f'<img src="{url}/i"><link href="{url}/l"><iframe src="{secret}"></iframe>'
    names = read(doctype + PAGE.replace("Alder", f"&f;&u;&a;{linked}")).bids["bidder"]
    assert names[0] == "&f;&u;&a;" and "SECRET" not in str(refused.value) and server.asked == []
