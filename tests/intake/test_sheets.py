"""Tabulations as agencies publish them, and what a cell's format adds to its value."""

import zipfile

import pytest

from bidscreen import intake
from bidscreen.bids.market import prepare
from bidscreen.errors import InputError
from tests.support import INPUTS


def sample(name, **options):
    return intake.read([INPUTS / "sheets" / name], intake.ReadOptions(**options))


def prices(reading):
    return reading.bids.set_index("bidder")["price"].fillna(0).to_dict()


def test_blocks_of_pay_items():
    reading = sample("pay_item_blocks.xlsx")
    assert prices(reading) == {"Alder": 9800, "Birch": 11_200, "Cedar": 12_300}
    assert set(reading.bids["reserve_price"]) == {10_400}
    assert reading.rejected["row"].tolist() == [1, 6]


def test_blocks_with_sections_places_and_an_unpriced_item(read, asked):
    text = (
        "Main Street,,,Low bidder,,Bidder 2,,Bidder 3,,Bidder 4,\n"
        "Item,Description,Qty,Elm Inc,,Fir LLC,,Oak Co,,,\n"
        ",,,Unit cost,Amount,Unit cost,Amount,Unit cost,Amount,Unit cost,Amount\n"
        ",Schedule A,,,,,,,,,\n1,Pipe,10,$5,$50,$6,$60,$4,$40,,$0\n"
        ",Subtotal schedule A,,,$50,,$60,,$40,,$0\n2,Valve,2,$20,$40,$25,$50,,,,$0\n"
        ",Total base bid,,,$95,,$110,,$40,,$0"
    )
    assert asked(text) == ["totals"]
    assert prices(read(text, totals="computed")) == {"Elm Inc": 90, "Fir LLC": 110, "Oak Co": 0}
    assert prices(read(text, totals="stated")) == {"Elm Inc": 95, "Fir LLC": 110, "Oak Co": 0}
    assert prices(read(text.replace("$95", "$90")))["Elm Inc"] == 90


@pytest.mark.parametrize(
    "text",
    [
        "Item,Qty,Elm unit price,Elm total,Fir unit price,Fir total\n"
        "1,10,5,50,6,60\n2,2,20,40,25,50",
        ",,Elm,Fir\nPosition,Menge,Einheitspreis,Einheitspreis\n1,10,5,6\n2,2,20,25",
    ],
)
def test_other_blocks(text, read):
    assert prices(read(text)) == {"Elm": 90, "Fir": 110}


@pytest.mark.parametrize(
    "last", [["", "", 14, 140, 9, 90, 11, 110], ["Total", 12, 14, 140, 9, 90, 11, 110]]
)
def test_a_last_row_of_sums_is_no_item(last, sheet):
    rows = [
        ["", "", "Estimate", "", "Elm", "", "Fir"],
        ["Item", "Qty", *["Unit price", "Total"] * 3],
        [1, 10, 10, 100, 5, 50, 6, 60],
        [2, 2, 20, 40, 20, 40, 25, 50],
    ]
    reading = intake.read(sheet([*rows, last]))
    assert prices(reading) == {"Elm": 90, "Fir": 110}
    assert set(reading.bids["reserve_price"]) == {140}


def test_a_firm_spelt_in_two_ways_has_one_bid(read, asked):
    text = (INPUTS / "sheets" / "dot_alternates.csv").read_text()
    assert prices(read(text.replace("Alder,200", "ALDER.,200")))["Alder"] == 6000
    assert asked(text.replace("Alder,200", "Adler,200")) == ["shape"]


def test_portlands_pay_items_add_up_to_its_summary(real_data):
    path = [real_data / "tabulations" / "portland_2024D045.xlsx"]
    items, summary = (
        intake.read(path, intake.ReadOptions(sheets="Bid Tabulation")),
        intake.read(path),
    )
    assert prices(items) == pytest.approx(prices(summary))
    assert set(items.bids["reserve_price"]) == {991_760}
    assert "Non-responsive" in summary.questions[0].text


def test_alternates(read):
    assert prices(sample("dot_alternates.csv")) == {"Alder": 6000, "Birch": 6400, "Cedar": 6900}
    offers = {"A": [1, 10, "", 0, 200], "B": [2, "", 20, 100, 300], "C": [3, 30, "", "", ""]}
    rows = (
        f"T,{firm},{item},{alternate},1,{price}"
        for firm, own in offers.items()
        for item, (alternate, price) in enumerate(
            zip(["", "A1", "A2", "B1", "B2"], own, strict=True)
        )
    )
    reading = read("\n".join(["Tender,Bidder,Item,Alt,Qty,Unit price", *rows]))
    assert prices(reading) == {"A": 211, "B": 122, "C": 0}


def test_a_footnote_is_quoted_and_asked_about(read, asked):
    with pytest.raises(intake.OpenQuestions, match="Non-responsive bid"):
        sample("footnote_nonresponsive.xlsx")
    bids = sample("footnote_nonresponsive.xlsx", statuses={"*": "disqualified"}).bids
    assert prepare(bids).bids["price"].tolist() == [1_000_000, 1_010_000, 1_020_000]
    text = "Bieter;Preis\nUlme AG (1);700\nEiche AG;900†\n(1) Zu spät;\n† Rechnerisch korrigiert;"
    assert asked(text) == ["statuses"]
    bids = read(text, statuses={"(1) Zu spät": "disqualified"}).bids
    assert bids.set_index("bidder")["status"].to_dict() == {
        "Ulme AG": "disqualified",
        "Eiche AG": "valid",
    }


@pytest.mark.parametrize("name", ["rank_column.xlsx", "secop.csv"])
def test_read_with_no_flag(name):
    assert prepare(sample(name).bids).tenders["n_bids"].tolist() == [3]


def test_error_cells_are_blank_and_listed(read):
    reading = sample("errors.xlsx")
    assert reading.bids["bidder"].count() == 1 and len(reading.blanked) == len(reading.bids) == 4
    reading = read("Tender;Los;Bieter;Preis\nT;1;#BEZUG!;5\nT;1;B;#WERT!\nT;#NV;C;7")
    assert reading.blanked["text"].tolist() == ["#BEZUG!", "#WERT!"]
    assert reading.rejected["row"].tolist() == [4]


def test_a_merged_block_belongs_to_each_row():
    statuses = sample("merged_block_status.xlsx").bids["status"]
    assert statuses.tolist() == ["disqualified", "disqualified", "valid", "valid"]


def test_formats_give_currencies_and_zeros(sheet):
    assert prepare(sample("currency_format.xlsx").bids).tenders["n_bids"].tolist() == [0]
    assert set(sample("idformat.xlsx").bids["tender_id"]) == {"007"}
    tender = (2407, '"T"\\-000\\-00')
    rows = [
        ["Tender", "Bidder", "Price"],
        [tender, (12, "00000"), (10.5, '#,##0.00\\ "zł";[Red]\\-#,##0.00')],
        [tender, (123456, "00000"), (11, "[$£-809]#,##0")],
    ]
    bids = intake.read(sheet(rows)).bids[["tender_id", "bidder", "price", "currency"]]
    assert bids.values.tolist() == [
        ["T-024-07", "00012", 10.5, "PLN"],
        ["T-024-07", "123456", 11, "GBP"],
    ]


def test_a_currency_column_outranks_a_cell_format(sheet):
    rows = [["Tender", "Price", "Currency"], ["T", (9, "[$€-2] 0"), "CHF"]]
    assert intake.read(sheet(rows)).bids["currency"].tolist() == ["CHF"]


def test_formats_in_open_document(tmp_path):
    def row(*cells):
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    def cell(shown, kind="string", value=""):
        value = f' office:value="{value}"' if value else ""
        text = f"<text:p>{shown}</text:p>"
        return f'<table:table-cell office:value-type="{kind}"{value}>{text}</table:table-cell>'

    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    rows = row(cell("Tender"), cell("Bid")) + row(
        cell("007", "float", 7), cell("5%", "percentage", 0.05)
    )
    with zipfile.ZipFile(tmp_path / "b.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    bids = intake.read([tmp_path / "b.ods"], intake.ReadOptions(discounts=True)).bids
    assert bids[["tender_id", "price"]].values.tolist() == [["007", 95]]


@pytest.mark.parametrize("name", ["formats.xls", "formats.ods"])
def test_formats_and_merged_cells_are_read_as_in_xlsx(name):
    bids = sample(name, sheets="Prices").bids[["tender_id", "bidder", "price", "currency"]]
    assert bids.values.tolist() == [
        ["T-024-07", "00012", 10.5, "PLN"],
        ["T-024-07", "123456", 11, "GBP"],
    ]
    with pytest.raises(intake.OpenQuestions, match="are percentages"):
        sample(name, sheets="Discounts")
    assert prices(sample(name, sheets="Discounts", discounts=True)) == {"A": 95, "B": 99.5}


def test_formats_that_cannot_be_read_are_not_passed_over():
    with pytest.raises(InputError, match=r"save it as xlsx.*--bare-numbers"):
        sample("formats.xlsb")
    assert len(sample("formats.xlsb", bare_numbers=True).bids)


def test_midnight_with_an_offset_is_the_end_of_that_day(read):
    assert prepare(sample("midnight_offset.csv").bids).tenders["n_bids"].tolist() == [2]
    bids = "Tender,Price,Deadline,Submitted\nT,9,2024-01-01 00:00+09:00,2024-01-01 23:00+09:00"
    tenders = prepare(read(bids).bids).tenders
    assert (tenders["n_bids"][0], tenders["date"][0].year) == (1, 2024)


def test_encodings_beyond_western_europe(read):
    assert sample("turkish.csv").bids["bidder"][0] == "Yılmaz İnşaat A.Ş."
    for encoding, name in {"cp1253": "Οδοποιία Παπαδόπουλος", "cp949": "대한토건 한국산업"}.items():
        assert read(f"Tender;Bidder;Price\nT;{name};9".encode(encoding)).bids["bidder"][0] == name
