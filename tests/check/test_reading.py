from datetime import datetime

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidscreen import check_tender, intake
from bidscreen.bids import schema
from bidscreen.check import parsing
from bidscreen.errors import InputError
from bidscreen.intake import OpenQuestions

MILLIONS = [1_000_000, 1_020_000.5, 1_040_000]


def read(text, **options):
    return parsing.parse(parsing.TenderInput(text, **options))


def prices(text, **options):
    return read(text, **options).bids["price"].tolist()


@pytest.mark.parametrize(
    "text",
    [
        "1000000\n1020000.50\n1040000",
        "1'000'000.–\r\n1’020’000.50\r\n\r\nCHF 1'040'000.-\r\n",
        "1.000.000,00 €\n1.020.000,50 €\n1.040.000 €",
        "$1,000,000\n$1,020,000.50*\n$1,040,000",
        "1 000 000\n1\u00a0020\u00a0000,50\n1 040 000",
        "10,00,000\n10,20,000.50\nRs. 10,40,000",
        "1000000 1020000.5 1040000",
        "1,000,000, 1,020,000.50, 1,040,000",
        "1000000,1020000.5,1040000",
        "1 000 000\t1 020 000,50\t1 040 000",
        "Price\n1000000\n1020000,5\n1040000",
        "1\t1000000\n2\t1020000.5\n3\t1040000",
    ],
)
def test_usual_ways_to_write_prices(text):
    assert prices(text) == MILLIONS


@pytest.mark.parametrize(
    "text",
    [
        "Alder AG\t1000000\nBirch, Inc.\t1020000.5\nFirm 3\t1040000",
        "1000000;Alder AG\n1020000,5;Birch, Inc.\n1040000;Firm 3",
        "Alder AG 1'000'000\nBirch, Inc., CHF 1'020'000.50\nFirm 3: 1 040 000",
        "Alder AG,1000000\nBirch, Inc.=1020000.5\nFirm 3; 1040000",
        "Alder AG\tBirch, Inc.\tFirm 3\n1000000\t1020000.5\t1040000",
        "Firm\tAlder AG\tBirch, Inc.\tFirm 3\nTotal\t1000000\t1020000.5\t1040000",
        "Rang\tAnbieter\tPLZ\tBetrag CHF\n1\tAlder AG\t8000\t1000000\n"
        "2\tBirch, Inc.\t3000\t1020000.5\n3\tFirm 3\t6000\t1040000",
        "Lot\tFirm\tPrice\n2\tAlder AG\t1000000\n2\tBirch, Inc.\t1020000.5\n2\tFirm 3\t1040000",
        "Alder AG\t1000000\nBirch, Inc.\t1020000.5\nDeclined Ltd\tno bid\nFirm 3\t1040000\n"
        "Engineer's Estimate\t900000\nTotal\t3060000.5",
    ],
)
def test_usual_ways_to_write_firms_and_prices(text):
    bids = read(text).bids.dropna(subset="price")
    assert bids["bidder"].tolist() == ["Alder AG", "Birch, Inc.", "Firm 3"]
    assert bids["price"].tolist() == MILLIONS


def test_a_tabulation_with_titles_a_wrapped_name_and_a_footnote():
    tender = read(
        'Airport works\t\n2025-03-19\t\nBidder\tTotal Price\n"Alder\nPaving"\t681107.1\n'
        "Birch\t$945,062.70*\n*Late\t\n"
    )
    assert tender.bids[["bidder", "price"]].values.tolist() == [
        ["Alder Paving", 681107.1],
        ["Birch", 945062.7],
    ]
    assert tender.queries[0] == "The line “*Late” was not understood, and left out."
    assert "2 lines above" in tender.remarks[0] and "footnote mark" in tender.remarks[-1]


def test_an_estimate_among_the_bids_is_the_reserve_price_and_is_remarked():
    tender = read("A\t100\nB\t102\nEngineer's Estimate\t120\nC\t104")
    assert set(tender.bids["reserve_price"]) == {120}
    assert "serves as the reserve price" in tender.remarks[0]


def test_of_two_estimates_the_higher_is_the_reserve_price_as_in_a_file():
    assert read("A\t100\nBudget\t150\nEstimate\t160").bids["reserve_price"].tolist() == [160]


@pytest.mark.parametrize(
    "text",
    [
        "A\t100\t2024-03-13 09:15",
        "A\t13.03.2024\t09:15\t100",
        "A 100 13/03/2024 9:15",
        "A; 100; 3/13/2024 9:15 AM",
        "Bidder\tPrice\tSubmitted\tDeadline\nA\t100\t2024-03-13 09:15\t2024-03-14 12:00",
    ],
)
def test_times(text):
    (bid,) = read(text).bids.itertuples()
    assert (bid.bidder, bid.price, bid.submitted_at) == ("A", 100, datetime(2024, 3, 13, 9, 15))


def test_a_deadline_without_a_time_lasts_the_whole_day():
    assert read("100", deadline="13.03.2024").bids["deadline"].iloc[0] == datetime(
        2024, 3, 13, 23, 59, 59
    )


def test_an_open_decimal_mark_is_asked_about_only_where_it_changes_the_verdict():
    with pytest.raises(OpenQuestions, match=r"“1\.200” can be read in two ways"):
        read("1.200\n980\n1.150")
    with pytest.raises(OpenQuestions):
        read("1.200\n1.250\n1.150", reserve_price="1300")
    assert prices("1.200\n980\n1.150", decimal="comma") == [1200, 980, 1150]
    assert prices("1.200\n980,50\n1.150") == [1200, 980.5, 1150]
    assert not read("1.200\n1.250\n1.150").scale_known


def test_an_open_date_order_is_asked_about():
    text = "A;100;03/04/2024 10:00"
    with pytest.raises(OpenQuestions, match="date order"):
        read(text)
    assert read(text, date_order="dmy").bids["submitted_at"].iloc[0].month == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "no bids"),
        ("Alder\tBirch", "No prices"),
        ("hello", "cannot be read"),
        ("100\n1O2\n104", "“1O2” cannot be read"),
        ("1oo\n102\n104\n106", "“1oo” cannot be read"),
        ("A\t1oo\nB\t102\nC\t104", "“1oo” cannot be read"),
        ("A\t100\nB\ttwelve\nC\t104", "“twelve” cannot be read"),
        ("100k\n102k\n104k", "cannot be read"),
        ("100\n-102\n104", "negative"),
        ("100\ninf\n104", "cannot be read"),
        ("Firm 1 100\nFirm 2 102", "where the name ends"),
        ("B1,100\nB2,102", "where the name ends"),
        ("1 200 000 1 250 000", "where one price ends"),
        ("A\t100\t108\nB\t102\t110\nC\t104\t112", "More than one column"),
        ("Bidder\tNet price\tGross price\nA\t100\t108\nB\t102\t110", "Which column"),
        ("A\t100\tvalid\nB\t102\tunder review", "“under review” in row 2. Does such a bid count"),
        ("Lot\tFirm\tPrice\n1\tA\t100\n1\tB\t102\n2\tC\t200\n2\tD\t204", "more than one tender"),
        ("1\tA\t100\n1\tB\t102\n2\tC\t200\n2\tD\t204", "more than one tender"),
        ("Lot 1\tA\t100\nLot 1\tB\t102\nLot 2\tA\t200", "more than one tender"),
        ("A\ttwelve\nB\t102\nC\t104", "A's price is not an amount"),
        ("Firm A\ton request\nFirm B\t102\nFirm C\t104", "Firm A's price is not an amount"),
        ("A\t#VALUE!\nB\t102\nC\t104", "A's price is not an amount"),
        ("A\t100\nB\t#N/A\nC\t104", "B's price is not an amount"),
        ("A\t100\nB\tQuote\nC\t104", "B's price is not an amount"),
        ("A\tB\tC\tD\n100\t#REF!\t102\t104", "B's price is not an amount"),
        (["100", "", "104"], "Bid 2 has no price"),
        ("a" * 330 + " 1" * 330 + " x", "cannot be read"),
        ("100\n" * 2_001, "too much text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


BIDS = "Alder\t100000\nBirch\t115000\nCedar\t130000\n"


@pytest.mark.parametrize(
    "line",
    [
        "Sum of all bids (excl. VAT):\t345000",
        "Summe netto\t345000",
        "Total for the three offers received\t345000",
        "TOTAL\t372945",
        "\t345000",
        "Avg.\t115000",
        "Moyenne des offres\t115000",
        "Market average\t115000",
        "Min\t100000\nMax\t130000\nSpread\t30%",
        "Kostendach CHF\t140000",
        "Our estimate\t140000\nTotal\t345000",
        "Maximum price\t140000",
    ],
)
def test_figures_below_the_bids_are_left_out_and_said_to_be(line):
    tender = read(BIDS + line)
    assert tender.bids["bidder"].tolist() == ["Alder", "Birch", "Cedar"]
    assert tender.remarks and not tender.queries


CLOSE = "Alder\t1003171\nBirch\t1019420\nCedar\t1047760\n"


@pytest.mark.parametrize(
    "line",
    [
        "Razem\t3070351",
        "Kosztorys inwestorski\t1400000",
        "Keskiarvo\t1023450.33\n合計\t3070351",
        # Swahili, which is in no list of words.
        "Jumla\t3070351",
    ],
)
def test_figures_in_other_languages_are_left_out(line):
    for text in (CLOSE + line, f"{line}\n{CLOSE}"):
        checked = check_tender(text)
        assert checked.counted["bidder"].tolist() == ["Alder", "Birch", "Cedar"]
        assert checked.light == "red"


@pytest.mark.parametrize(
    "text",
    [
        CLOSE + "Makadirio\t1400000",
        "Makadirio\t800000\n" + CLOSE,
        CLOSE + "Wastani\t1023450.33\nJumla\t3070351",
        CLOSE + "Jumla na kodi\t3623013",
        "Alder AG\t100000\nBirch SA\t102000\nMakadirio\t140000",
        "Alder\t100000\nBirch\t130000\nWastani\t115000",
        "Alder\t100000\nBirch\t130000\nJumla\t230000",
        CLOSE + "Makadirio Ltd\t1400000",
        "Alder\t100\t2024-03-13 09:15\nBirch\t115\t2024-03-13 10:15\nMakadirio\t140\t",
    ],
)
def test_a_line_that_may_be_a_figure_in_any_language_is_queried(text):
    checked = check_tender(text)
    assert checked.light == "amber"
    assert any(word in checked.queries()[0] for word in ("Makadirio", "Jumla", "Wastani"))
    assert check_tender(text, confirmed=True).light == "green"


@pytest.mark.parametrize("text", [BIDS + "Elm\t150000", "100\n110\n120"])
def test_plain_bids_are_not_queried(text):
    assert check_tender(text).light == "green"


def test_small_or_crowded_prices_are_not_taken_for_averages():
    milk = read("Alder\t0.131\nBirch\t0.152\nCedar\t0.17\nElm\t0.147")
    assert len(milk.bids) == 4 and not milk.queries
    crowd = [400_000, 1_000_000, 1_000_100, 1_000_300, 1_000_400, 1_900_000, 1_000_201]
    assert prices("\n".join(f"Oak{'s' * n}\t{price}" for n, price in enumerate(crowd))) == crowd


def test_a_file_loses_sums_asks_about_averages_and_keeps_evenly_spaced_or_tied_bids():
    def names_read(prices, **bidders):
        rows = [(n, name, price * (n + 7)) for n in range(5) for name, price in prices.items()]
        table = pd.DataFrame(rows, columns=["tender", "bidder", "price"])
        return "".join(
            intake.read(table, intake.ReadOptions(bidders=bidders)).bids["bidder"].unique()
        )

    bids = {"A": 1010, "B": 1130, "C": 1170, "D": 1450}
    assert names_read(bids | {"Jumla": 4760}) == "ABCD"
    with pytest.raises(OpenQuestions, match="“Wastani” is the sum or average"):
        names_read(bids | {"Jumla": 4760, "Wastani": 1190})
    assert names_read(bids | {"Wastani": 1190, "Jumla": 4760}, Wastani="figure") == "ABCD"
    assert names_read({"A": 1000, "B": 1020, "C": 1060, "D": 1080, "E": 1040}) == "ABCDE"
    assert names_read({"A": 1010, "B": 1130, "C": 1450, "D": 1130}) == "ABCD"


@pytest.mark.parametrize(
    "firm", ["Total Paving Ltd", "Max Bau AG", "Ceiling Systems Inc.", "Active"]
)
def test_a_firm_named_like_a_figure_or_a_status_stays(firm):
    tender = read(f"{BIDS}{firm}\t130000")
    assert tender.bids["bidder"].iloc[-1] == firm and not tender.queries


@pytest.mark.parametrize(
    "text",
    [
        "1.\tAlder\t100\n2.\tBirch\t102\n2.\tCedar\t102",
        "Alder\t100\t1st\nBirch\t102\t2nd\nCedar\t102\t2nd",
        "Bid\tFirm\tTotal\n1\tAlder\t100\n2\tBirch\t102\n3\tCedar\t102",
        "Bidder,Price\nAlder,100\nBirch,102\nCedar,102",
        "| Firm | Price |\n|---|---|\n| Alder | 100 |\n| Birch | 102 |\n| Cedar | 102 |",
        "Name\tCHF\nAlder\t100\nBirch\t102\nCedar\t102",
        "Bern\tAlder\t100\nBern\tBirch\t102\nThun\tCedar\t102",
        "Alder\t100\t03/04/2024\nBirch\t102\t04/04/2024\nCedar\t102\t04/04/2024",
        "Alder\t100\t09:15\nBirch\t102\t10:00\nCedar\t102\t11:30",
        "Alder 100 09:15\nBirch 102 10:00\nCedar 102 11:30",
        "Alder 100 03.04.2024\nBirch 102 04.04.2024\nCedar 102 04.04.2024",
        "Firm;Price;Received\nAlder;100;03/04/2024\nBirch;102;04/04/2024\nCedar;102;04/04/2024",
        "Firm;Price;Submitted\nAlder;100;09:15\nBirch;102;10:00\nCedar;102;11:30",
    ],
)
def test_ranks_towns_and_bare_days_or_times_do_not_get_in_the_way(text):
    tender = read(text)
    assert tender.bids["bidder"].tolist() == ["Alder", "Birch", "Cedar"]
    assert tender.bids["price"].tolist() == [100, 102, 102] and not tender.queries


def test_a_file_also_leaves_out_a_bare_sum_and_takes_a_ranked_list_for_one_tender():
    bare = pd.DataFrame({"tender_id": [*"TTTTUUU"], "price": [41, 42, 43, 126, 10, 20, 30]})
    assert intake.read(bare).bids["price"].tolist() == [41, 42, 43, 10, 20, 30]
    ranked = pd.DataFrame({"Rank": [1, 2, 3], "Firm": [*"ABC"], "Price": [41, 42, 43]})
    assert intake.read(ranked).bids["tender_id"].nunique() == 1


AMOUNT = st.integers(90_000, 130_000)
SPELLINGS = ["{}".format, "{:,}.50".format, "CHF {}.–".format, lambda n: f"{n:_}".replace("_", "'")]


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(AMOUNT, st.sampled_from(["", "won", "lost", "withdrawn"])), min_size=3, max_size=6
    ),
    st.sampled_from(SPELLINGS),
    st.lists(st.sampled_from(["Total CHF", "Average", "Ceiling", "Declined", ""]), unique=True),
    st.booleans(),
)
def test_the_same_cells_give_the_same_bids_pasted_and_in_a_file(
    tmp_path_factory, bids, spelled, figures, headed
):
    total = sum(price for price, _ in bids)
    amounts = {"Total CHF": total, "": total, "Average": total // len(bids), "Ceiling": 140_000}
    rows = [
        [f"Firm {n}x", spelled(price), f"2024-03-1{n} 09:1{n}", status]
        for n, (price, status) in enumerate(bids)
    ]
    rows += [
        [name, spelled(amounts[name]) if name in amounts else "no bid", "", ""] for name in figures
    ]
    lines = ["\t".join(row) for row in [["Bidder", "Price", "Submitted", "Status"], *rows]]
    file = tmp_path_factory.mktemp("cells") / "bids.tsv"
    file.write_text("\n".join(lines), encoding="utf-8")
    filed = intake.read([file], intake.ReadOptions(tender="T", winners="several")).bids
    pasted = read("\n".join(lines if headed else lines[1:]), tender_id="T").bids.reset_index()
    pd.testing.assert_frame_equal(pasted[list(schema.FIELDS)], filed[list(schema.FIELDS)])


def test_a_total_may_hold_the_bid_of_a_firm_named_like_one():
    assert prices("Alder\t100\nTotal Paving Ltd\t104\nSun Media\t102\nTotal\t306") == [
        100,
        104,
        102,
    ]
