"""A reading is checked against the file's own numbers, and asks where they do not agree."""

import pytest

from bidscreen import intake
from bidscreen.bids.market import prepare
from tests.support import INPUTS, run

ITEMS = [("A", 1, 1, 90), ("A", 2, 20, 7), ("B", 1, 1, 40), ("B", 2, 20, 10)]
SUMS = {"A": 230, "B": 240}


def sample(name, **options):
    return intake.read([INPUTS / "sheets" / name], intake.ReadOptions(**options))


def questions_of(name, **options):
    with pytest.raises(intake.OpenQuestions) as raised:
        sample(name, **options)
    return raised.value.questions


def prices(reading):
    return reading.bids.set_index("bidder")["price"].fillna(0).to_dict()


def winners(reading):
    return prepare(reading.bids).tenders[["winner", "winning_price"]].values.tolist()


def items(header, row):
    rows = (f"T,{firm},{item},{row(firm, count, each)}" for firm, item, count, each in ITEMS)
    return "\n".join([f"Tender,Bidder,Item,{header}", *rows])


@pytest.mark.parametrize("shape", ["items", None])
def test_a_unit_price_is_known_by_its_product(shape):
    totals = sample("unit_prices.xlsx", shape=shape).bids["price"].tolist()
    assert totals == [159_000, 175_000, 174_500, 102_000, 99_000, 110_000]


@pytest.mark.parametrize(
    "header", ["Qty,Price,Line", "Antal,Price,Belopp", "Qty,Pris,Belopp", "Qty,Unit price,Belopp"]
)
def test_the_product_is_found_under_any_names(read, header):
    assert prices(read(items(header, lambda _, n, each: f"{n},{each},{n * each}"))) == SUMS


def test_a_price_that_may_be_per_unit_is_asked_about(read, asked):
    text = items("Qty,Bid price", lambda _, n, each: f"{n},{each}")
    assert asked(text, shape="items") == ["totals"]
    assert prices(read(text, shape="items", totals="computed")) == SUMS
    assert prices(read(text, shape="items", totals="stated")) == {"A": 97, "B": 50}
    assert prices(read(text.replace("Bid price", "Amount"), shape="items")) == {"A": 97, "B": 50}
    named = {"shape": "items", "columns": {"price": "Pris"}}
    assert asked(items("Qty,Pris,Sum", lambda _, n, p: f"{n},{p},{n * p}"), **named) == ["totals"]


def test_a_rate_of_exchange_is_no_quantity(read):
    text = items("Rate,Price,In euros", lambda _, n, each: f"2,{n * each},{2 * n * each}")
    assert prices(read(text, shape="items")) == SUMS


def test_a_wrong_extension_is_asked_about(read, asked):
    text = items("Qty,Unit price,Extension", lambda _, n, each: f"{n},{each},{n * each}")
    text = text.replace(",140", ",14")
    assert asked(text, shape="items") == ["totals"]
    assert prices(read(text, shape="items", totals="computed")) == SUMS
    assert prices(read(text, shape="items", totals="stated"))["A"] == 104


@pytest.mark.parametrize("name", ["Bid total", "Vendor grand total"])
def test_items_must_add_up_to_a_column_of_totals(read, asked, name):
    def file(totals):
        header = f"Qty,Unit price,Extension,{name}"
        return items(header, lambda firm, n, each: f"{n},{each},{n * each},{totals[firm]}")

    assert prices(read(file(SUMS))) == SUMS
    assert asked(file({"A": 230, "B": 200})) == ["totals"]
    assert prices(read(file({"A": 230, "B": 200}), totals="stated")) == {"A": 230, "B": 200}


def test_tax_may_follow_a_total_and_a_rebate_is_asked_about(read, asked):
    text = items("Qty,Unit price,Extension", lambda _, n, each: f"{n},{each},{n * each}")
    text += "\nT,A,Total,,,230\nT,A,Grand total,,,"
    assert prices(read(text + "276")) == SUMS
    assert asked(text + "220") == ["totals"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("Alternate 1", "Additive A: footpath"),
        ("Alternate 1,,,,,$5000.00,,$3000.00,,$4000.00", ",,Option 1,,,,,,,"),
        ("Base Bid Total:,,,,,$10000.00,,$10500.00,,$11500.00", ""),
        ("Base Bid Total:,,,,,$10000.00,,$10500.00,,$11500.00", "Total,,,,,15000,,13500,,15500"),
    ],
)
def test_a_section_of_alternates_is_not_added_unasked(read, asked, old, new):
    text = (INPUTS / "sheets" / "alternate_section.csv").read_text().replace(old, new)
    assert asked(text) == ["alternates"]
    assert list(prices(read(text, alternates="skip")).values()) == [10_000, 10_500, 11_500]
    assert list(prices(read(text, alternates="add")).values()) == [15_000, 13_500, 15_500]


def test_an_unknown_section_outside_the_stated_total(read, asked):
    text = (INPUTS / "sheets" / "alternate_section.csv").read_text().replace("Alternate 1", "Ziada")
    assert asked(text) == ["totals"]
    assert list(prices(read(text, totals="stated")).values()) == [10_000, 10_500, 11_500]


def test_the_currency_beside_the_price(read, asked):
    for which, codes in {"opening": ["USD", "KES", "EUR"], "evaluated": ["KES"] * 3}.items():
        bids = sample("currency_column.csv", columns={"price": f"{which}.price.amount"}).bids
        assert bids["currency"].tolist() == codes
    beside = read("Tender,Bidder,Price,Mata\nT,A,9,USD\nT,B,8,EUR")
    assert beside.bids["currency"].tolist() == ["USD", "EUR"]
    named = read("Tender,Bidder,Price,Denomination\nT,A,9,US Dollar\nT,B,800,Kenyan Shillings")
    assert named.bids["currency"].tolist() == ["US DOLLAR", "KENYAN SHILLINGS"]
    assert asked("Tender,X,Price,Y\nT,USD,9,KES\nT,EUR,8,KES") == ["columns"]
    assert asked("Tender,Price,Asal,Mata\nT,9,10,USD\nT,8,80,KES") == ["columns"]


def test_each_contest_has_one_winner(read):
    named = {"tender_id": "COD_LICITACAO", "price": "VALOR_FINAL"}
    expected = [["Amieiro Ltda", 1000], ["Betula ME", 50_000]]
    assert winners(sample("pooled_items.csv", columns=named)) == expected
    text = "Tender,Kode,Price,Won\nT,a,10,yes\nT,a,11,no\nT,b,13,no\nT,b,12,yes"
    with pytest.raises(intake.OpenQuestions, match='--map "lot=Kode"'):
        read(text)
    assert read(text, columns={"lot": "Kode"}).bids["lot"].tolist() == [*"aabb"]
    assert len(read(text, winners="several").bids) == 4


@pytest.mark.parametrize("name", ["Kode", "Date"])
def test_a_column_that_parts_prices_of_unlike_size_is_asked_about(asked, name):
    rows = "T,A,2030-01-05,10\nT,B,2030-01-05,11\nT,C,2030-03-05,700\nT,D,2030-03-05,710"
    assert asked(f"Tender,Bidder,{name},Price\n{rows}") == ["columns"]


def test_another_column_may_hold_the_items_amounts(asked):
    text = items("Bid price,Ext amount", lambda _, n, each: f"{each},{n * each}")
    assert asked(text, shape="items") == ["columns"]


@pytest.mark.parametrize(
    ("header", "field", "cell"),
    [("Units", "quantity", lambda n, each: 30 - n), ("Worth", "price", lambda n, each: n * each)],
)
def test_prices_that_may_be_per_unit_are_not_added_up_unasked(read, header, field, cell):
    text = items(f"Bid price,{header}", lambda _, n, each: f"{each},{cell(n, each)}")
    with pytest.raises(intake.OpenQuestions, match=f"--map {field}="):
        read(text, shape="items")


@pytest.mark.parametrize(("name", "step"), [("Line", 1), ("Work code", -1)])
def test_the_numbers_of_lines_are_no_quantities(read, name, step):
    text = items(f"Price,{name}", lambda _, n, each: f"{n * each},{100 + step * n}")
    assert prices(read(text, shape="items")) == SUMS


def test_the_currency_of_another_amount_is_not_taken(read, asked):
    rows = "\nT,A,100,USD,13000,KES\nT,B,9000,KES,9000,KES"
    assert asked(f"Tender,Bidder,Price,Cur.,Evaluated,Currency{rows}") == ["columns"]
    converted = read(f"Tender,Bidder,Offered,Currency,Price (KES),Home{rows}")
    assert converted.bids["currency"].tolist() == ["KES", "KES"]


@pytest.mark.parametrize(
    ("header", "first", "second"), [("Attempt", 1, 2), ("Rebid", 0, 1), ("Stage", "I", "Final")]
)
def test_a_column_that_may_be_the_round_is_asked_about(read, asked, header, first, second):
    rows = f"T,{first},A,105\nT,{first},B,108\nT,{first},C,110\nT,{second},A,99\nT,{second},B,98"
    text = f"Tender,{header},Bidder,Price\n{rows}\nU,{first},D,50\nU,{first},E,51"
    assert asked(text) == ["columns"]
    assert prices(read(text, columns={"round": header})) == {"A": 99, "B": 98, "D": 50, "E": 51}


def test_any_columns_can_be_named_as_rounds(read, asked):
    rows = "\nT,A,105,99\nT,B,108,98\nU,C,50,"
    last = {"A": 99, "B": 98, "C": 50}
    assert asked(text := f"Tender,Bidder,Price,Revised price{rows}") == ["columns"]
    assert prices(read(text, columns={"round": "Revised price"})) == last
    assert prices(read(f"Tender,Bidder,R1,R2{rows}", columns={"round": "R1+R2"})) == last
    assert prices(read(text, columns={"round": ""})) == {"A": 105, "B": 108, "C": 50}


def test_a_lone_bid_among_buyers_that_share_numbers_is_a_tender(read, asked):
    rows = "\n1,N,A,10\n1,N,B,11\n1,S,C,15\n1,S,D,16\n1,W,E,9\n2,N,A,5\n2,N,B,6\n2,S,C,7"
    ids = read(f"Tender,Buyer,Bidder,Price{rows}").bids["tender_id"]
    assert ids.unique().tolist() == ["1 (N)", "1 (S)", "1 (W)", "2 (N)", "2 (S)"]
    assert asked(f"Tender,Municipality,Bidder,Price{rows}") == ["columns"]


def test_a_count_of_rows_is_no_status(read):
    assert len(read(",Tender,Bidder,Price\n0,T,A,7\n1,T,B,8\n2,T,C,9").bids) == 3


def test_firms_in_a_column_of_an_unknown_name_are_asked_about(asked):
    assert asked("Tender,Mzabuni,Price\nT,Alder Ltd,9\nT,Birch Ltd,8\nT,Elm,7") == ["columns"]


@pytest.mark.parametrize(
    "marks", [",*,", ",✓,", "2,1,3", "lost,Winner,lost", ",●,", "N,W,N", ",8,"]
)
def test_marks_of_the_winner(read, marks):
    rows = (f"T,{f},{p},{m}" for f, p, m in zip("ABC", (7, 8, 9), marks.split(","), strict=True))
    assert winners(read("\n".join(["Tender,Bidder,Price,WIN", *rows]))) == [["B", 8]]


def test_unknown_words_for_the_winner_are_asked_about(read, asked):
    assert winners(sample("winner_mark.csv")) == [["Birch Farms", 0.175], ["Alder Dairy", 0.168]]
    text = "Tender,Bidder,Price,Winner\nT,A,7,hapana\nT,B,8,ndiyo"
    assert asked(text) == ["statuses"]
    assert winners(read(text, statuses={"ndiyo": "won", "hapana": "lost"})) == [["B", 8]]


def test_awarded_is_said_of_a_single_tender(read):
    assert winners(sample("all_awarded.csv")) == [["Alder", 900]]
    assert "won" not in read("Tender,Bidder,Price,Awarded\nT,A,8,yes\nT,B,9,yes").bids.dropna(
        axis=1
    )


def test_long_status_words_can_be_answered():
    (question,) = questions_of("long_status.csv")
    assert all(f"“{word}”" in question.text for word in question.subjects)
    out, back = sorted(question.subjects)
    bids = sample("long_status.csv", statuses={out: "disqualified", back: "valid"}).bids
    assert bids["status"].tolist() == ["valid", "valid", "disqualified", "valid"]


def test_tenders_that_share_a_number(read):
    assert winners(sample("number_per_buyer.csv")) == [["Alder", 10_000], ["Damson", 700_000]]
    rows = "1,2029-03-01,A,10\n1,2029-03-01,B,11\n1,2030-03-01,A,21\n1,2030-03-01,B,20"
    ids = read(f"Tender,Date,Bidder,Price\n{rows}").bids["tender_id"]
    assert ids.unique().tolist() == ["1 (2029)", "1 (2030)"]
    header = "Tender,Buyer,Bidder,Price\n"
    of_each = read(f"{header}1,North,A,10\n1,North,B,11", f"{header}1,South,A,50\n1,South,B,49")
    assert winners(of_each) == [["A", 10], ["B", 49]]
    spelt = read(f"{header}1,North,A,10\n1,North,B,11\n1,NORTH,C,12\n1,NORTH,D,13")
    assert set(spelt.bids["tender_id"]) == {"1"}
    mistyped = read(f"{header}1,North,A,10\n1,North,B,11\n1,Nroth,C,12")
    assert set(mistyped.bids["tender_id"]) == {"1"}


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--map", "tender_id=district+year"],
        ["--map", "tender_id=district,year"],
        ["--map", "tender_id=district", "--map", "tender_id=year"],
    ],
)
def test_several_columns_name_a_tender(flags):
    rows = run("export", INPUTS / "sheets" / "district_year.csv", *flags).stdout.splitlines()[1:]
    assert [(row.split(",")[0], row.split(",")[7]) for row in rows[::2]] == [
        ("Northvale / 1984", "1984-01-01"),
        ("Northvale / 1985", "1985-01-01"),
        ("Southby / 1984", "1984-01-01"),
    ]


def test_a_tender_of_several_columns_keeps_its_name(read):
    rows = (line.split(",") for line in (INPUTS / "sheets/district_year.csv").read_text().split())
    bids = read("\n".join([*(",".join(row[::-1]) for row in rows), ",,,Source: the state"])).bids
    assert len(bids) == 6 and bids["tender_id"][0] == "Northvale / 1984"
    assert read("Tender,Year,Price\nT,1984.0,5").bids["date"][0].year == 1984


def test_columns_name_a_tender_only_if_nothing_else_could(read, asked):
    text = (INPUTS / "sheets" / "district_year.csv").read_text()
    assert read(text.replace("district", "shule")).bids["tender_id"].nunique() == 3
    assert asked(text + "Southby,1984,Cedar,0.170") == ["columns"]
    jobs = (
        "Job,District,Year,Vendor,Price\n"
        + "x,N,1984,A,9\nx,N,1984,B,8\ny,N,1984,C,9\ny,N,1984,D,8"
    )
    assert asked(jobs) == ["columns"]


@pytest.mark.parametrize(
    "names", ["Round 1,Round 2", "1st bid,2nd bid", "第1回,第2回", "First bid,Second bid"]
)
def test_the_last_round_counts(read, names):
    text = (INPUTS / "sheets" / "rounds.csv").read_text().replace("Round 1,Round 2", names)
    assert winners(read(text)) == [["Alder", 9_900_000], ["Birch", 4_700_000]]
    left = read(text.replace("11000000,10400000", "9000000,"))
    assert winners(left)[0] == ["Alder", 9_900_000] and left.rejected["row"].tolist() == [4]


def test_a_row_per_round(read, asked):
    text = "Tender,Round,Bidder,Price\nT,1,A,12\nT,1,B,10\nT,2,A,11\nT,2,B,13\nU,1,A,5"
    assert winners(read(text)) == [["A", 11], ["A", 5]]
    assert asked("Tender,Bidder,Price 1,Price 2\nT,A,10,500\nT,B,11,480") == ["columns"]


@pytest.mark.parametrize("left_out", [[], ["bidder_id", "won"], ["submitted_at", "won"]])
def test_a_firm_with_an_id_or_a_time_may_have_any_name(left_out):
    bids = sample("firms_named_like_figures.csv", columns=dict.fromkeys(left_out, "")).bids
    assert len(bids) == 48 and bids["reserve_price"].isna().all()


@pytest.mark.parametrize("name", ["Average", "Total", "Spread", "Budget", "Unknown"])
def test_the_answer_overrides_every_rule(read, name):
    text = f"Tender,Bidder,Price\nT,A,100\nT,B,110\nT,{name},{105 if name == 'Average' else 210}"
    assert name not in prices(read(text))
    assert name in prices(read(text, bidders={name: "firm"}))


def test_a_name_is_no_proof_of_a_figure(read, asked):
    text = "Tender,Bidder,Price,Won\nT,A,100,{}\nT,B,110,no\nT,Medyan,130,{}"
    assert asked(text.format("yes", "no")) == ["bidders"]
    assert len(read(text.format("no", "yes")).bids) == 3
    numbered = "Tender,Bidder,Vendor id,Price\nT,A,A17,100\nT,Engineer's Estimate,EST,110"
    assert asked(numbered) == ["bidders"]


def test_a_korean_name_hints_at_the_winner(asked):
    assert asked("Tender,Bidder,Price,낙찰여부\nT,A,9,N\nT,B,8,Y") == ["columns"]


def test_round_prices_that_add_up_once_are_bids(read):
    usual = (
        f"{t},{firm},{100 + n}"
        for t in "UVW"
        for n, firm in enumerate(["Elm", "Fir", "Oak", "Ash"])
    )
    text = "\n".join(["Tender,Bidder,Price\nT,Elm,100\nT,Fir,100\nT,Oak,100\nT,Ash,300", *usual])
    assert len(read(text).bids) == 16
    assert len(read("Tender,Bidder,Price\nT,Elm,100\nT,Fir,100\nT,,1").bids) == 3
