"""Numbers, times, statuses and names."""

import numpy as np
import pandas as pd
import pytest

from bidscreen import intake
from bidscreen.bids.rejections import Rejection
from bidscreen.intake.values import moments, numbers


def column(name, *values):
    rows = (f"T{n};{value};{100 + n}" for n, value in enumerate(values))
    return "\n".join([f"tender_id;{name};price", *rows])


def prices(*values):
    return "tender_id;price\n" + "\n".join(f"T1;{value}" for value in values)


def texts(values):
    return values.astype("str").fillna("").tolist()


AMOUNTS = {
    "1,234.50": 1234.5,
    "1.234,50 €": 1234.5,
    "1\u202f234,5": 1234.5,
    "CHF 1’234.–": 1234,
    "Fr. 1'234.50": 1234.5,
    "1.200,-": 1200,
    "Rs. 12,34,567/-": 1234567,
    "$1,200": 1200,
    "R$ 1.234.567": 1234567,
    "1 234,50 руб.": 1234.5,
    "0.123": 0.123,
    "0,123": 0.123,
    "1234.567": 1234.567,
    ".5": 0.5,
    "1.5E+06": 1.5e6,
    "EUR 15": 15,
    "(100)": -100,
    "-€5": -5,
    "$945,062.70*": 945062.7,
    "１２.５": 12.5,
}
NO_AMOUNTS = ["inf", "1_000", "12k", "1.5 Mio", "5%", "1,2,3", "12.03.2024", "100 200 5", "1e999"]


def test_amounts_with_only_one_reading():
    readings = numbers.parse(pd.Series([*AMOUNTS, *NO_AMOUNTS], dtype="str"))
    assert not numbers.undecided(readings).any()
    for mark in ("point", "comma"):
        expected = [*AMOUNTS.values(), *[np.nan] * len(NO_AMOUNTS)]
        np.testing.assert_array_equal(numbers.amounts(readings, mark), expected)


@pytest.mark.parametrize(
    ("other", "expected"), [("99,5", 1200), ("1.250.000", 1200), ("0.125", 1.2), ("7.25", 1.2)]
)
def test_other_values_settle_the_decimal_mark(read, other, expected):
    assert read(prices("1.200", other)).bids["price"][0] == expected


def test_the_decimal_mark_is_asked_where_nothing_or_too_little_settles_it(read, asked):
    assert asked(prices("1,200", "950")) == ["decimal"]
    assert asked(prices("1.200", "1,5", "2.5")) == ["decimal"]
    assert asked(prices(*["1.200"] * 100, "7.5")) == ["decimal"]
    assert read(prices("1,200", "950"), decimal="point").bids["price"].tolist() == [1200, 950]


def test_a_stated_convention_gives_in_to_a_file_that_contradicts_it(asked):
    assert asked(prices("1.200", "1.300,50"), decimal="point") == ["decimal"]
    assert asked(column("deadline", "03/04/2024", "25/04/2024"), date_order="mdy") == ["date_order"]


def test_a_late_decimal_is_not_rounded(read):
    bids = read("tender_id,price\n" + "1,100\n" * 60_000 + "00123,99.6\n").bids
    assert bids.iloc[-1][["tender_id", "price", "row"]].tolist() == ["00123", 99.6, 60_002]


def test_a_missing_price_stays_a_bid_and_an_unreadable_one_is_listed(read):
    reading = read("tender_id,bidder,price\nT,A,100\nT,B,\nT,C,n/a\nT,D,about 90\n")
    assert reading.bids["price"].isna().tolist() == [False, True, True]
    assert reading.rejected.values.tolist() == [
        ["a.csv", 5, "T,D,about 90", Rejection.UNREAD_PRICE, ""]
    ]


def test_currencies_come_from_signs_columns_and_headers(read):
    assert texts(read(prices("€ 100", "102 chf", "104")).bids["currency"]) == ["EUR", "CHF", ""]
    assert texts(read("Tender;Preis (€)\nT;100").bids["currency"]) == ["EUR"]
    assert texts(read("tender_id;price;currency\nT;$100;cad").bids["currency"]) == ["CAD"]


SPELLINGS = [
    "2024-03-15T14:05:00",
    "2024/3/15 14:05",
    "15.03.24 14.05 Uhr",
    "15. März 2024 um 14:05",
    "Friday, March 15th, 2024 at 2:05 p.m.",
    "15-MAR-24 02.05.00.000000 PM",
    "15 mars 2024 à 14h05",
    "15 de marzo de 2024, 14:05",
    "15 марта 2024 г. 14:05",
    "Fri Mar 15 14:05:00 2024",
    "14:05 15/03/2024",
    "20240315140500",
    "45366.58680555556",
]


def test_spellings_of_one_moment(read):
    reading = read(column("submitted_at", *SPELLINGS))
    assert texts(reading.bids["submitted_at"]) == ["2024-03-15 14:05:00"] * len(SPELLINGS)


def test_spellings_of_one_instant(read):
    spelled = ["1710511500", "1710511500000", "2024-03-15 19:35+0530", "2024-03-15 15:05 CET"]
    spelled += ["Fri, 15 Mar 2024 14:05:00 GMT", "2024-03-15T09:05:00.000-05", "20240315T140500Z"]
    bids = read(column("submitted_at", *spelled)).bids
    assert set(texts(bids["submitted_at"])) == {"2024-03-15 14:05:00+00:00"}


def test_noon_and_midnight():
    clocks = moments.clocks(pd.Series(["12:10 AM", "12:10 PM", "24:00", "25:00", "9:61"]))
    assert (clocks["time"].dt.total_seconds() / 60).fillna(-1).tolist() == [10, 730, 1440, -1, -1]


def test_the_date_order_is_settled_by_any_column_or_by_dots(read, asked):
    both = "tender_id;price;submitted_at;deadline\nT;1;03/04/20 10:00;03/25/20 10:00"
    assert texts(read(both).bids["submitted_at"]) == ["2020-03-04 10:00:00"]
    assert texts(read(column("date", "03.04.2024")).bids["date"]) == ["2024-04-03"]
    assert asked(column("date", "24-03-05")) == ["date_order"]
    assert texts(read(column("date", "24-03-05"), date_order="ymd").bids["date"]) == ["2024-03-05"]


def test_an_impossible_date_is_blanked_and_reported(read):
    good = ["2024-03-01 10:00"] * 4
    reading = read(column("submitted_at", *good, "2024-02-30 10:00", "1970-01-01", "9999-12-31"))
    assert reading.bids["submitted_at"].isna().tolist() == [False] * 4 + [True] * 3
    assert reading.blanked["row"].tolist() == [6, 7, 8]
    assert "2024-02-30 10:00” in row 6" in reading.notes[0]


def test_a_column_that_is_mostly_unreadable_is_left_out_and_asked_about(read):
    reading = read(column("Date", "366", "732", "2000"))
    assert "date" not in reading.fields
    assert "“366” in row 2" in reading.questions[0].text


@pytest.mark.parametrize("deadline", ["2024-03-05", "5 March 2024", "2024-03-05 00:00:00", "45356"])
def test_a_deadline_without_a_time_is_the_end_of_its_day(read, deadline):
    bids = read(f"tender_id,price,submitted_at,deadline\nT,9,2024-03-05 16:00,{deadline}").bids
    assert texts(bids["deadline"]) == ["2024-03-05 23:59:59"]


def test_a_true_midnight_deadline_stays(read):
    bids = read("tender_id,price,submitted_at,deadline\nT,9,2024-03-04 23:50,2024-03-05 00:00").bids
    assert bids["deadline"][0] == pd.Timestamp("2024-03-05")


def test_a_bare_day_among_times_does_not_become_the_first_bid(read):
    reading = read(column("submitted_at", "2024-03-05 10:00", "2024-03-05"))
    assert reading.blanked[["row", "reason"]].values.tolist() == [[3, "no time of day"]]
    assert reading.bids["submitted_at"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    "header", ["Submission date;Submission time", "Eingang;Uhrzeit", "Date;Time"]
)
def test_separate_columns_for_date_and_time(read, header):
    bids = read(f"Tender;Price;{header}\nT;1;13.03.2024;9:15\nT;2;13.03.2024;4:40 PM").bids
    assert texts(bids["submitted_at"]) == ["2024-03-13 09:15:00", "2024-03-13 16:40:00"]


def test_local_times_among_offsets_need_a_zone(read, asked):
    mixed = column("submitted_at", "2024-07-01T10:00Z", "2024-07-01 11:00", "2024-10-27 02:30")
    assert asked(mixed) == ["time_zone"]
    reading = read(mixed, time_zone="Europe/Zurich")
    expected = ["2024-07-01 12:00:00+02:00", "2024-07-01 11:00:00+02:00", ""]
    assert texts(reading.bids["submitted_at"]) == expected
    assert "clocks change" in reading.blanked["reason"][0]


def test_status_words(read, asked):
    known = column("status", "GÜLTIG", "Retirée", "Not Admitted-Fee", "Rejected-Finance", "Won")
    bids = read(known).bids
    assert texts(bids["status"]) == ["valid", "withdrawn", "disqualified", "valid", "valid"]
    assert bids["won"].fillna(False).tolist() == [False] * 4 + [True]
    unknown = column("status", "Rejected", "valid")
    assert asked(unknown) == ["statuses"]
    assert read(unknown, statuses={"rejected": "withdrawn"}).bids["status"][0] == "withdrawn"
    assert "status" not in read(unknown, columns={"status": ""}).fields


def test_a_winner_column_may_hold_names(read):
    bids = read("Tender,Bidder,Price,Winner\nT,Alder,1,Birch\nT,Birch,2,Birch").bids
    assert bids["won"].tolist() == [False, True]


def test_names_are_tidied_and_placeholders_name_nobody(read):
    names = [" Alder\u00a0 AG ", "Mu\u0308ller", "unknown", "NULL", "-", "NO", '="007"']
    bids = read(column("bidder", *names)).bids
    assert texts(bids["bidder"]) == ["Alder AG", "Müller", "", "", "", "NO", "007"]


def test_a_joint_bid_is_one_row(read):
    bids = read(column("members", "Alder | Birch")).bids
    assert bids[["bidder", "members"]].values.tolist() == [["Alder + Birch", "Alder|Birch"]]


def test_a_dataframe_of_any_types_goes_through_the_same_checks():
    sent = pd.to_datetime(["2024-03-05 10:00", None, "2024-03-05 12:00"])
    frame = pd.DataFrame(
        {
            "Tender": [7.0, 7.0, np.nan],
            "lot": pd.Categorical(["a", None, "a"]),
            "bidder": pd.array([2**60 + 1, None, 3], dtype="Int64"),
            "price": [1.234, "1,5", 3],
            "reserve_price": pd.array([2, None, 2], dtype="Float64"),
            "submitted_at": sent.tz_localize("Asia/Kolkata"),
            "date": [20240305] * 3,
            "won": [True, False, False],
        }
    ).set_axis([5, 5, 0])
    before = frame.copy()
    reading = intake.read(frame, intake.ReadOptions(blank_ids="skip"))
    first = ["7", "a", str(2**60 + 1), "1.234", "2.0", "2024-03-05 10:00:00+05:30"]
    assert [
        str(value) for value in reading.bids.iloc[0][["tender_id", *frame.columns[1:6]]]
    ] == first
    assert reading.bids["price"].tolist() == [1.234, 1.5]
    assert texts(reading.bids["date"]) == ["2024-03-05"] * 2
    assert reading.rejected[["row", "reason"]].values.tolist() == [[3, Rejection.NO_TENDER_ID]]
    pd.testing.assert_frame_equal(frame, before)


def test_a_month_is_not_taken_for_another_or_for_a_weekday():
    assert moments.parse_day("5 marraskuuta 2024").dmy is None
    assert moments.parse_day("dic 5 2024").dmy == pd.Timestamp("2024-12-05")
