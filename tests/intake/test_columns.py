"""Columns that are taken by their usual names, and those that raise a question."""

import pytest

from bidscreen import intake
from bidscreen.errors import InputError
from tests.support import INPUTS

BIDS = [f"{tender},{firm},{100 + n}" for tender in "TUV" for n, firm in enumerate("ABCD")]


def with_column(name, values):
    rows = (f"{bid},{value}" for bid, value in zip(BIDS, values.split(",") * 3, strict=True))
    return "\n".join([f"Tender,Bidder,Price,{name}", *rows])


def test_usual_names_of_the_optional_fields(read):
    bids = read(
        "Gara;Oggetto;Data di pubblicazione;Ditta;Partita IVA;Prezzo;Prezzo minimo;Annullata\n"
        "G;Strade;2024-03-01;A;0123;100;80;no\nG;Strade;2024-03-01;B;0456;110;80;no"
    ).bids
    found = bids.loc[1, ["title", "bidder_id", "floor_price", "cancelled"]].tolist()
    assert found == ["Strade", "0456", 80, False] and bids["published_at"].dt.day[0] == 1


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Min price", "100,100,100,100"),
        ("Tax id", "77,77,77,77"),
        ("Subject", "Offer,Our bid,Quote,Re"),
        ("Rank", "1,2,3,4"),
        ("SME", "yes,no,yes,no"),
        ("Technical score", "71,80,64,90"),
        ("Bidder group", "x,x,y,y"),
        ("Award notice", "N1,N1,N1,N1"),
    ],
)
def test_columns_that_are_rightly_left_alone(name, values, read):
    assert read(with_column(name, values)).fields == {"tender_id", "bidder", "price"}


@pytest.mark.parametrize(
    ("name", "values", "field"),
    [
        ("Evaluation result", "pass,pass,fail,pass", "status"),
        ("Remarks", "Rejected: no bid bond,,,", "status"),
        ("Place", "-1,1,2,3", "status"),
        ("Work package ref", "P1,P1,P2,P2", "lot"),
        ("Scope", "Lot 1,Lot 1,Lot 2,Lot 2", "lot"),
        ("Selected", "no,yes,no,no", "won"),
        ("Awarded to", "B,B,B,B", "won"),
        ("Valgt", ",x,,", "won"),
    ],
)
def test_an_unused_column_that_matters_is_asked_about(name, values, field, read):
    with pytest.raises(intake.OpenQuestions, match=name) as raised:
        read(with_column(name, values))
    assert [one.subjects for one in raised.value.questions] == [(field,)]
    assert len(read(with_column(name, values), columns={field: ""}).bids) == 12


def test_a_second_status_column(read, asked):
    text = "Tender,Price,Status,Technical\nT,7,submitted,non-compliant\nT,8,submitted,compliant"
    assert asked(text) == ["columns"]
    bids = read(text, columns={"disqualified": "Technical"}).bids
    assert bids["status"].tolist() == ["disqualified", "valid"]


def test_repeated_column_names_are_never_guessed(read, asked):
    with pytest.raises(InputError, match="repeats the column name “Bidder Name”"):
        intake.read([INPUTS / "sheets" / "side_by_side.csv"])
    text = "Tender,Price,Estimate,Estimate\nT,90,100,120\nT,95,100,120"
    assert asked(text) == ["columns"]
    chosen = read(text, columns={"reserve_price": "Estimate (column 4)"})
    assert set(chosen.bids["reserve_price"]) == {120}
    assert set(read(text.replace("120", "100")).bids["reserve_price"]) == {100}


def test_all_questions_of_all_files_come_at_once(asked):
    bids = (
        "Tender,Bidder,Price,Deadline,Status,Chosen\nT,A,1.200,03/04/2024,odd,x\n"
        ",A,1.300,03/04/2024,ok,\n,B,1.400,03/04/2024,ok,\n,B,1.500,03/04/2024,ok,"
    )
    other = "Tender,Bidder,Bid\nU,A,5%\nU,B,6%"
    expected = {"columns", "blank_ids", "decimal", "date_order", "statuses", "shape", "discounts"}
    assert set(asked(bids, other)) == expected


def dated(days):
    return "\n".join(["Tender,Price,Deadline", *(f"{n},9,{day}" for n, day in enumerate(days))])


@pytest.mark.parametrize("days", [["24/03/05"], ["24.03.05", "24.03.19", "24.04.28"]])
def test_a_date_that_may_begin_with_its_year(days, read, asked):
    assert asked(dated(days)) == ["date_order"]
    assert str(read(dated(days), date_order="ymd").bids["deadline"][0].date()) == "2024-03-05"


@pytest.mark.parametrize("days", [[f"{day}/03/24" for day in range(13, 29)], ["03/13/24"]])
def test_short_years_that_the_file_settles(days, read):
    assert str(read(dated(days)).bids["deadline"][0].date()) == "2024-03-13"


@pytest.mark.parametrize(
    ("written", "degrees"),
    [
        ("-86.150", -86.15),
        ("1,200", 1.2),
        ("0", 0),
        ("86,15 W", -86.15),
        ("E 91.5°", 91.5),
        ("86°9'36″W", -86.16),
        ("−0°30'", -0.5),
    ],
)
def test_degrees_are_no_money(written, degrees, read):
    bids = read(f"Tender;Price;Lat;Lng\nT;1.200,50;26.125;{written}").bids
    assert bids.loc[0, ["price", "latitude", "longitude"]].tolist() == pytest.approx(
        [1200.5, 26.125, degrees]
    )
    assert bids["currency"].isna().all()


def test_degrees_out_of_range_are_left_blank_and_listed(read):
    reading = read("tender_id,price,latitude,longitude\nT,1,91.7,26.1\nU,1,-90,181\nV,1,n/a,east")
    assert reading.bids[["latitude", "longitude"]].count().tolist() == [1, 1]
    assert reading.blanked[["text", "reason"]].values.tolist() == [
        ["91.7", "not from -90 to 90 degrees"],
        ["181", "not from -180 to 180 degrees"],
        ["east", "not from -180 to 180 degrees"],
    ]


def test_a_length_is_no_longitude(read):
    assert "longitude" not in read(with_column("Longitud", "12.5,12.5,12.5,12.5")).fields
