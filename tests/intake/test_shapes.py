"""Suggested columns, and tables that are not a row per bid."""

import pandas as pd
import pytest

from bidscreen import intake
from bidscreen.bids.rejections import Rejection
from bidscreen.errors import InputError

ITEMS = "T,Alder,1,60\nT,Alder,2,40\nT,Birch,1,70\nT,Birch,2,32\n"
BIDS = "tender_id,bidder,price\nT1,Alder,100\nT1,Birch,102\nT2,Alder,50\n"


def bids(reading, *fields):
    table = reading.bids[list(fields or ("bidder", "price"))].astype(object)
    return table.where(table.notna(), None).values.tolist()


@pytest.mark.parametrize(
    "header",
    [
        "TENDER NO.;Supplier name;Bid Amount (excl. VAT);Date received;Closing date",
        "Vergabenummer;Bieter;Angebotssumme netto;Eingangsdatum;Angebotsfrist",
        "N° du marché;Soumissionnaire;Montant HT;Date de dépôt;Date limite",
        "CIG;Operatore economico;Importo offerto;Data di presentazione;Scadenza",
        "Nº de expediente;Licitador;Importe ofertado;Fecha de presentación;Fecha límite",
        "Número da licitação;Fornecedor;Valor da proposta;Data de envio;Prazo",
        "Номер закупки;Участник;Цена предложения, руб.;Дата подачи заявки;Срок подачи",
    ],
)
def test_usual_headers_in_seven_languages(read, header):
    reading = read(f"{header}\nT;Alder;100;2024-03-04 10:00;2024-03-05 10:00")
    sent, due = pd.Timestamp("2024-03-04 10:00"), pd.Timestamp("2024-03-05 10:00")
    fields = ("tender_id", "bidder", "price", "submitted_at", "deadline")
    assert bids(reading, *fields) == [["T", "Alder", 100, sent, due]]


def test_a_fields_own_name_wins_and_a_stated_column_wins_over_that(read):
    text = "tender_id,Bid amount,price\nT,1,2"
    assert bids(read(text), "price") == [[2]]
    assert bids(read(text, columns={"price": "bid amount"}), "price") == [[1]]
    with pytest.raises(InputError, match=r"no column “cost”.*“Bid amount”"):
        read(text, columns={"price": "cost"})


@pytest.mark.parametrize("header", ["Price (net),Price (gross)", "price,price"])
def test_two_equally_likely_prices_are_a_question(asked, header):
    assert asked(f"Tender,Bidder,{header}\nT,A,100,119") == ["columns"]


def test_a_tenders_amount_is_not_taken_for_its_bids(asked):
    rows = "".join(f"T{n},{firm},{n}00\n" for n in (1, 2, 3) for firm in "AB")
    assert asked("Tender,Bidder,Amount\n" + rows) == ["columns"]


def test_places_in_a_list_are_not_taken_for_firms(read):
    rows = "".join(f"T{n},{place},{n}0{place}\n" for n in (1, 2, 3) for place in (1, 2))
    assert "bidder" not in read("Tender,Bidder id,Price\n" + rows).fields


def test_state_is_a_status_or_a_region_by_its_words(read):
    assert bids(read("Tender,Price,State\nT,1,Ohio"), "region", "status") == [["Ohio", "valid"]]
    assert bids(read("Tender,Price,State\nT,1,withdrawn"), "status") == [["withdrawn"]]


def test_a_file_without_tenders_is_one_only_if_it_can_be_nothing_else(read, asked):
    assert bids(read("Bidder,Price\nA,1\nB,2"), "tender_id") == [["a"], ["a"]]
    assert asked("Job,Bidder,Price\nx,A,1\ny,B,2") == ["columns"]
    assert bids(read("Job,Bidder,Price\nx,A,1", tender="T9"), "tender_id") == [["T9"]]


def test_ids_written_once_per_tender(read, asked):
    text = "Tender,Lot,Bidder,Price\nT1,a,A,1\n,,B,2\n,b,A,3\nT2,,A,4\n,,B,5\n,Total,,15"
    assert asked(text) == ["blank_ids"]
    expected = [["T1", "a"], ["T1", "a"], ["T1", "b"], ["T2", ""], ["T2", ""]]
    assert bids(read(text, blank_ids="fill"), "tender_id", "lot") == expected
    assert len(read(text, blank_ids="skip").bids) == 2


def test_a_sum_is_no_bid_though_a_firm_may_be_called_total(read):
    reading = read("Tender,Bidder,Price\nT,A,100\nT,B,102\nT,Total,202\nU,A,5\nU,B,6\nU,Total,7")
    assert reading.rejected["row"].tolist() == [4]
    assert bids(reading)[-1] == ["Total", 7]


def test_an_estimate_among_the_bidders_becomes_the_reserve_price(read):
    reading = read("Tender,Bidder,Price\nT,A,100\nT,ENGINEER'S ESTIMATE,110\nT,Estimate Ltd,105")
    assert bids(reading, "bidder", "reserve_price") == [["A", 110], ["Estimate Ltd", 110]]
    assert reading.rejected["reason"].tolist() == [Rejection.ESTIMATE]


def test_repeats_by_every_firm_are_a_question(read, asked):
    text = "tender_id,bidder,x,price\n" + ITEMS
    assert asked(text) == ["shape"]
    assert bids(read(text, shape="items")) == [["Alder", 100], ["Birch", 102]]
    assert len(read(text, shape="bids").bids) == 4
    assert bids(read(text, columns={"lot": "x"}), "lot") == [["1"], ["2"], ["1"], ["2"]]


def test_quantities_and_unit_prices_settle_items(read):
    header = "Tender,Bidder,Item no,Qty,Unit price\n"
    reading = read(header + "T,A,1,2,10.5\nT,A,2,3,1\nT,B,1,2,11\nT,B,2,3,2")
    assert bids(reading) == [["A", 24], ["B", 28]]


def test_items_leave_out_totals_and_never_make_a_partial_sum(read):
    more = "T,Alder,Subtotal,60\nT,Birch,,102\nT,Cedar,1,50\nT,Cedar,2,?!\n"
    reading = read("tender_id,bidder,item,price\n" + ITEMS + more, shape="items")
    assert bids(reading) == [["Alder", 100], ["Birch", 102], ["Cedar", None]]
    assert reading.rejected["row"].tolist() == [6, 7]
    assert reading.blanked["text"].tolist() == ["?!"]


def test_a_column_per_bidder_leaves_out_figures_about_the_tender(read):
    reading = read("Tender,A,B,Average,No of bids\nT,100,no bid,100,1\nU,5,6,5.5,2\nTotal,105,6,,")
    assert bids(reading) == [["A", 100], ["A", 5], ["B", 6]]


def test_numbered_columns_are_not_firms(read):
    assert bids(read("Tender,Bid 1,Bid 2\nT,100,102")) == [[None, 100], [None, 102]]
    paired = "Tender,Bidder 1,Price 1,Bidder 2,Price 2\nT,Alder,100,Birch,102"
    assert bids(read(paired)) == [["Alder", 100], ["Birch", 102]]


def test_columns_of_unlike_size_are_not_assumed_to_be_bidders(read, asked):
    text = "Tender,A,B,Days\nT,1000,1020,30\nU,5000,6000,45"
    assert asked(text) == ["shape"]
    assert asked("Tender,Initial cost,Agreed price\nT,100,102") == ["shape"]
    assert len(read(text, bidder_columns=("A", "B")).bids) == 4


def test_times_and_details_are_joined_and_unmatched_rows_reported(read):
    times = (
        "Tender,Firm,Received\nT1,ALDER,2024-03-04 10:00\nT1,Elm,2024-03-04 11:00\n"
        "T2,Alder,2024-03-04 12:00\nT2,Alder,2024-03-04 13:00"
    )
    reading = read(times, BIDS, "Tender,Buyer,Amount\nT1,Town,7\nT9,City,8")
    assert bids(reading, "submitted_at", "buyer") == [
        [pd.Timestamp("2024-03-04 10:00"), "Town"],
        [None, "Town"],
        [None, None],
    ]
    listed = reading.rejected[["file", "row"]].values.tolist()
    assert listed == [["a.csv", 3], ["a.csv", 4], ["a.csv", 5], ["c.csv", 3]]
    assert "a.csv: Joined by tender and bidder to 1 of 3 bids." in reading.notes


def test_a_join_by_bid_id_with_a_mapping_for_one_file(read):
    first, second = "Tender,Bid id,Price\nT,b1,1\nT,b2,2", "Ref,Received\nb2,2024-03-04 10:00"
    reading = read(first, second, columns={"b.csv:bid_id": "Ref"})
    assert reading.bids["submitted_at"].notna().tolist() == [False, True]


def test_joins_that_cannot_be_right_are_refused(read, asked):
    with pytest.raises(InputError, match="both sides need a column for the bidder"):
        read(BIDS, "Tender,Received\nT1,2024-03-04 10:00")
    with pytest.raises(InputError, match=r"No row of b\.csv matches"):
        read(BIDS, "Tender,Buyer\nX,Town")
    local = "tender_id,price,submitted_at\nT,1,2024-03-04 10:00"
    assert asked(local, "tender_id,deadline\nT,2024-03-05T10:00Z") == ["time_zone"]


def test_files_that_overlap_hold_each_bid_once(read):
    reading = read("tender_id,price\nT,1\nT,1", "Price;Tender\n1;T\n1;T\n1;T\n2;U")
    assert bids(reading, "tender_id") == [["T"], ["T"], ["T"], ["U"]]
    assert reading.rows_read == 6 and len(reading.rejected) == 2


@pytest.mark.parametrize(
    "options",
    [{"columns": {"cost": "x"}}, {"decimal": ";"}, {"time_zone": "Mars"}, {"statuses": {"a": "b"}}],
)
def test_options_are_checked(options):
    with pytest.raises(InputError, match="Use "):
        intake.ReadOptions(**options)


def test_pay_items_with_a_column_per_bidder(read, asked):
    text = "Item,Alder,Birch\nPaving,60,70\nSigns,40,32\nTotal,100,102"
    assert asked(text, tender="T", shape="wide") == ["shape"]
    assert bids(read(text, tender="T", shape="items")) == [["Alder", 100], ["Birch", 102]]


def test_a_lump_sum_is_an_item(read):
    text = "Tender,Bidder,Item,Unit,Price\nT,A,1,Sum,60\nT,A,2,m,40"
    assert bids(read(text, shape="items")) == [["A", 100]]


@pytest.mark.parametrize(("name", "word"), [("Remarks", "Withdrawn"), ("Withdrawn", "x")])
def test_a_withdrawn_bid_is_noticed_under_any_column_name(read, name, word):
    reading = read(f"Tender,Price,{name}\nT,100,\nT,60,{word}")
    assert bids(reading, "status") == [["valid"], ["withdrawn"]]


def test_ids_that_differ_only_in_case_are_pointed_out(read):
    assert "“T1” and “t1”" in read("tender_id,price\nT1,1\nt1,2").notes[0]


@pytest.mark.parametrize(
    ("column", "usual", "odd", "status"),
    [
        ("status", "valid", "withdrawn", "valid"),
        ("status", "valid", "disqualified", "disqualified"),
        ("vat_included", "yes", "no", "valid"),
    ],
)
def test_unlike_items_are_not_added_up(read, column, usual, odd, status):
    rows = f"T,A,1,60,{usual}\nT,A,2,40,{odd}\nT,B,1,70,{usual}\nT,B,2,32,{usual}"
    reading = read(f"tender_id,bidder,item,price,{column}\n{rows}", shape="items")
    assert bids(reading, "price", "status") == [[None, status], [102, "valid"]]


def test_the_floors_of_items_are_added_up(read):
    text = "tender_id,bidder,item,price,floor_price\nT,A,1,60,50\nT,A,2,40,30"
    assert bids(read(text, shape="items"), "floor_price") == [[80]]


def test_items_of_one_price_are_added_up_and_a_repeated_total_is_not(read):
    alike = "tender_id,bidder,item,quantity,unit_price\nT,A,1,1,10\nT,A,2,1,10"
    assert bids(read(alike)) == [["A", 20]]
    repeated = "tender_id,bidder,item,quantity,unit_price,Bid total\nT,A,1,1,10,30\nT,A,2,2,10,30"
    for shape in ("items", None):
        assert set(read(repeated, shape=shape).bids["price"]) == {30}


def test_discounts_on_items_are_not_added_up(read):
    with pytest.raises(InputError, match="cannot be added up"):
        read("tender_id,bidder,item,price\nT,A,1,5%\nT,A,2,6%", shape="items", discounts=True)


def test_a_rounded_average_of_so_many_bids_is_none(read):
    assert len(read("Tender,Bidder,Price\nT,A,1001\nT,B,1200\nT,Average of 2 bids,1100").bids) == 2


@pytest.mark.parametrize("tender", ["T", ""])
def test_items_below_a_firm_that_is_named_once(read, asked, tender):
    header = "Tender,Bidder,Item,Quantity,Unit price\n"
    text = f"{header}T,A,1,1,10\n{tender},,2,2,10\n{tender},B,1,1,20\n{tender},,2,2,20"
    assert set(asked(text)) == {"blank_ids"}
    assert bids(read(text, blank_ids="fill")) == [["A", 30], ["B", 60]]
    assert asked(f"{header}T,,1,1,10\nT,,2,2,10") == ["shape"]


def test_a_nameless_bid_for_the_item_of_its_rivals_is_a_bid(read):
    text = "Tender,Lot,Item,Bidder,Price\nT,1,Salt,A,10\nT,1,Salt,,11\nT,2,Grit,,20\nT,2,Grit,A,21"
    assert read(text).bids["bidder"].fillna("").tolist() == ["A", "", "", "A"]


@pytest.mark.parametrize("row", [",Total,,30", "U,Total,,20", "U,Grit,,"])
def test_a_total_or_an_unpriced_row_is_no_item_of_the_firm_above(read, row):
    text = f"Tender,Item,Bidder,Price\nT,Salt,A,10\nU,Salt,B,20\n{row}"
    assert bids(read(text))[:2] == [["A", 10], ["B", 20]]


def test_a_second_offer_for_one_supply_is_no_pay_item(read, asked):
    text = "Tender,Bidder,Item,Quantity,Unit price,Status\nT,A,Salt,10,5,\nT,B,Salt,10,6,\n"
    for second in ("T,B,Sea salt,10,7,Withdrawn", "T,B,Sea salt,10,,"):
        assert bids(read(text + second))[:2] == [["A", 50], ["B", 60]]
    assert asked(text + "T,B,Sea salt,10,6,") == ["shape"]
