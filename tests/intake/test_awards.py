"""How tenders were run, as files say it: discounts, VAT, rules, and what is awarded apart."""

import pandas as pd
import pytest

from bidscreen import intake
from bidscreen.bids.market import prepare
from bidscreen.errors import InputError
from bidscreen.intake import listings
from bidscreen.workflows import importing
from tests.support import INPUTS, run


def sample(name, **options):
    return intake.read([INPUTS / "awards" / name], intake.ReadOptions(**options))


def questions_of(name, **options):
    with pytest.raises(intake.OpenQuestions) as raised:
        sample(name, **options)
    return raised.value.questions


def cvs(market):
    prices = market.bids.groupby("tender")["price"]
    return (prices.std() / prices.mean()).round(3).tolist()


@pytest.mark.parametrize("name", ["discount_cells.xlsx", "discount_signs.csv"])
def test_percentages_are_asked_about_and_the_highest_discount_wins(name):
    assert [one.option for one in questions_of(name)] == ["discounts"]
    market = prepare(sample(name, discounts=True).bids)
    assert (market.tenders["winner"][0], cvs(market)[0]) == ("Cedar", 0.075)
    assert sample(name, discounts=False).bids["price"].tolist()[:3] == [12.5, 18.25, 24.75]


@pytest.mark.parametrize(
    ("header", "offers"),
    [
        ("Ribasso %", ["12,345", "20,5", "7"]),
        ("Offerta", ["12,345 %", "20,5 %", "7 %"]),
        ("Offerta", ["-12.345%", "-20.5%", "-7%"]),
        ("Offerta", ["0.12345", "0.205", "0.07"]),
    ],
)
def test_discounts_are_the_equal_market_in_prices(header, offers, read, asked):
    def file(name, values):
        rows = (f"G;{firm};{value};200000" for firm, value in zip("ABC", values, strict=True))
        return "\n".join([f"Gara;Ditta;{name};Base d'asta", *rows])

    assert asked(file(header, offers)) == ["discounts"]
    prices = read(file("Prezzo", [175310, 159000, 186000])).bids
    pd.testing.assert_frame_equal(read(file(header, offers), discounts=True).bids, prices)


def test_a_discount_beside_the_price_is_used_only_if_stated(read):
    text = "Tender,Bidder,Price,Discount\nT,A,900,10%\nT,B,800,20%"
    assert read(text).bids["price"].tolist() == [900, 800]
    bids = read(text, discounts=True, award_rule="highest").bids
    assert bids[["price", "award_rule"]].values.tolist() == [[90, "lowest"], [80, "lowest"]]
    with pytest.raises(InputError, match="cannot be percentages off"):
        read("Tender,Bidder,Price\nT,A,900\nT,B,800", discounts=True)


def test_the_rule_and_discounts_by_command_and_next_month(write):
    first = write("Tender,Bidder,Bid\nT,A,10%\nT,B,20%")
    refused = run("import", first, "--dataset", "d", "--no-news")
    assert refused.exit_code == 2 and "--discounts" in refused.stderr
    flags = ["--no-discounts", "--award-rule", "highest"]
    assert run("import", first, "--dataset", "d", "--no-news", *flags).exit_code == 0
    importing.import_files(write("Tender,Bidder,Bid\nU,A,30%\nU,B,25%", "next.csv"), "d")
    winners = prepare(importing.bids_of("d")).tenders[["winner", "winning_price"]]
    assert winners.values.tolist() == [["B", 20], ["A", 30]]


def test_words_for_award_rules(read, asked):
    words = ["Menor preço", "Técnica e preço", "Maior lance", "Sorteio"]
    rows = (f"{number},A,100,{word}" for number, word in enumerate(words))
    text = "\n".join(["Processo,Empresa,Valor,Critério de julgamento", *rows])
    assert asked(text) == ["rules"]
    found = read(text, rules={"sorteio": "scored"}).bids["award_rule"]
    assert found.fillna("").tolist() == ["", "scored", "highest", "scored"]


def test_items_awarded_apart():
    market = prepare(sample("brazil_items.csv").bids)
    assert (market.tenders["winner"].tolist(), cvs(market)) == (["Alder", "Birch"], [0.091, 0.059])


def test_unlike_baskets_are_not_summed_unasked(read, asked):
    text = (
        "Tender,Item,Bidder,Qty,Unit price\nT,Pens,A,10,2\nT,Pens,B,10,3\nT,Ink,A,5,8\nT,Ink,C,5,7"
    )
    assert asked(text) == ["shape"]
    bids = read(text, shape="lots").bids
    assert bids.groupby("lot")["price"].agg(list).to_dict() == {"Pens": [20, 30], "Ink": [40, 35]}


def test_an_item_named_only_in_its_first_row(read):
    text = "Tender,Item,Bidder,Price\nT,Pens,A,20\nT,,B,30\nT,Ink,A,40\nT,,C,35"
    assert read(text, shape="lots").bids["lot"].tolist() == ["Pens", "Pens", "Ink", "Ink"]


def test_items_won_together_are_summed(read):
    rows = "T,1,A,10,2,no\nT,2,A,5,8,yes\nT,1,B,10,3,no\nT,2,B,5,9,no"
    bids = read(f"Tender,Item,Bidder,Qty,Unit price,Won\n{rows}").bids
    assert bids[["price", "won"]].values.tolist() == [[60, True], [75, False]]


def test_call_offs(read, asked):
    market = prepare(sample("framework.csv").bids)
    assert market.tenders["winning_price"].tolist() == [10_000, 50_000, 9000]
    unnamed = sample("framework.csv", columns={"bidder": ""})
    assert unnamed.bids["lot"].nunique() == 3
    rows = "F,2024-01-09,A,10\nF,2024-01-09,B,11\nF,2024-06-02,A,52\nF,2024-06-02,B,50"
    assert asked(f"Contract,Deadline,Supplier,Price\n{rows}") == ["shape"]
    by_day = read(f"Contract,Deadline,Supplier,Price\n{rows}", shape="call-offs")
    by_name = read(f"Contract,Call-off no,Supplier,Price\n{rows}")
    for reading in (by_day, by_name):
        assert prepare(reading.bids).tenders["winning_price"].tolist() == [10, 50]


@pytest.mark.parametrize("column", ["순위", "비고"])
def test_a_rank_can_be_stated_as_a_status(column):
    named = {"tender_id": "공고번호", "price": "투찰금액", "bidder": "업체명"}
    assert [one.subjects for one in questions_of("korea_floor.csv", columns=named)] == [("status",)]
    out = {"-1": "disqualified", "낙찰하한가미만": "disqualified"}
    bids = sample("korea_floor.csv", columns=named | {"status": column}, statuses=out).bids
    assert prepare(bids).tenders.loc[0, ["n_bids", "winning_price"]].tolist() == [3, 18_650_000]


def test_status_codes_are_not_ranks(asked):
    text = "Tender,Bidder,Price,Status\nT,A,9,1\nT,B,8,1\nT,C,7,2\nT,D,6,0"
    assert asked(text, statuses={"0": "disqualified"}) == ["statuses"]


def test_an_estimate_without_vat_waits_for_the_rate():
    reading = sample("vat.csv")
    assert reading.bids["reserve_price"].isna().all()
    assert [one.option for one in reading.questions] == ["vat_rate"]
    assert set(sample("vat.csv", vat_rate=20).bids["reserve_price"]) == {120_000}


def test_an_estimate_with_vat_in_another_file(read):
    files = (
        "Vergabe;Bieter;Preis netto\nV;A;900\nV;B;950",
        "Vergabe;Schätzung inkl. MwSt.\nV;1190",
    )
    assert "reserve_price" not in read(*files).fields
    assert read(*files, vat_rate=19).bids["reserve_price"].tolist() == [1000, 1000]


def test_bids_that_differ_in_vat_are_not_compared_also_after_an_export(read):
    text = "Tender,Bidder,Price,VAT\nT,A,1200,included\nT,B,1050,excluded\nU,A,9,yes\nU,B,8,yes"
    bids = read(text).bids
    for version in (bids, read(listings.exported(bids).to_csv(index=False)).bids):
        assert prepare(version).tenders["n_bids"].tolist() == [0, 2]
    assert read(text, vat_rate=20).bids["price"].tolist() == [1000, 1050, 9, 8]


def test_unsuccessful_is_asked_about_unless_it_plainly_means_lost(read):
    (question,) = questions_of("prozorro_flat.csv")
    assert "unsuccessful" in question.subjects
    bids = read("Tender,Price,Status\nT,9,Successful\nT,8,Unsuccessful").bids
    assert bids[["status", "won"]].values.tolist() == [["valid", True], ["valid", False]]


def test_a_firms_label_is_not_the_tenders_unasked():
    reading = sample("bidder_level_label.csv")
    assert "collusive" not in reading.fields and reading.questions[0].subjects == ("collusive",)
    assert (
        "collusive" in sample("bidder_level_label.csv", columns={"collusive": "is_cartel"}).fields
    )


@pytest.mark.parametrize(
    ("header", "other"), [("Status", "valid"), ("Tender status", "complete"), ("Phase", "done")]
)
def test_cancelled_tenders_in_a_column_of_words(header, other, read):
    rows = f"T,9,Cancelled\nT,8,Cancelled\nU,7,{other}\nU,6,{other}"
    bids = read(f"Tender,Price,{header}\n{rows}").bids
    assert bids["cancelled"].tolist() == [True, True, False, False]


def test_one_cancelled_bid_is_withdrawn(read):
    bids = read("Tender,Price,Status\nT,9,cancelled\nT,8,valid").bids
    assert bids["status"].tolist() == ["withdrawn", "valid"] and not bids["cancelled"].any()


@pytest.mark.parametrize("code", ["DQ1", "Rej 3", "99"])
def test_a_code_among_ranks_is_asked_about(read, asked, code):
    text = "Tender,Bidder,Price,Status\nT,A,8,L1\nT,B,9,2nd\nT,C,7,"
    assert asked(text + code, columns={"status": "Status"}) == ["statuses"]
    assert set(read(text + "3.", columns={"status": "Status"}).bids["status"]) == {"valid"}


def test_awarded_beside_every_bid_is_said_of_the_tender(read, asked):
    text = "Tender,Bidder,Price,Status\nT,A,8,Awarded\nT,B,9,Awarded\nU,A,7,Awarded\nU,B,6,"
    assert prepare(read(text + "Awarded").bids).bids["won"].tolist() == [True, False] * 2
    assert asked(text + "Lost") == ["winners"]
    assert read(text + "Lost", winners="several").bids["won"].tolist() == [True, True, True, False]
    withdrawn = read(text + "Awarded\nU,C,5,Withdrawn").bids
    assert prepare(withdrawn).bids["won"].tolist() == [True, False] * 2


def test_words_that_only_begin_like_their_opposite(read):
    bids = read("tender_id,price,award_rule\nT,1,Highest offered discount").bids
    assert bids["award_rule"].isna().all()
    text = "tender_id,Price (not incl. VAT),Estimate (excl. VAT)\nT,100,110"
    assert read(text, vat_rate=20).bids["reserve_price"].tolist() == [110]


def test_the_items_of_a_winner_are_not_several_winners(read):
    header = "Tender,Bidder,Item,Quantity,Unit price,Status\n"
    rows = [f"{tender},A,{item},{item},10,Awarded" for tender in "TU" for item in (1, 2)]
    assert read(header + "\n".join(rows)).bids["won"].tolist() == [True, True]


@pytest.mark.parametrize("words", ["Highest offer", "Highest offers", "Highest offered price"])
def test_words_for_a_sale(read, words):
    assert read(f"tender_id,price,award_rule\nT,1,{words}").bids["award_rule"][0] == "highest"
