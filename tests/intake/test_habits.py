"""Habits of people and systems that would otherwise be misread without a word."""

from pathlib import Path

import pandas as pd
import pytest

from bidscreen import intake
from bidscreen.errors import InputError
from bidscreen.workflows import importing
from tests.intake.test_files import workbook
from tests.support import run

HEAD = "tender_id,bidder,price"


def values(reading, *names):
    return reading.bids[list(names)].astype(object).fillna("").to_numpy().tolist()


@pytest.mark.parametrize("name", ["bids.xls", "bids.ods"])
def test_other_workbook_formats(name):
    reading = intake.read([Path(__file__).with_name(name)])
    assert values(reading, "tender_id", "bidder", "price", "submitted_at") == [
        ["007", "Bäumli", 1.234, pd.Timestamp("2024-03-04 12:30:05")],
        ["007", "B", 1200, pd.Timestamp("2024-03-04")],
    ]


def test_a_sheet_of_times_is_joined(tmp_path):
    path = workbook(
        tmp_path / "b.xlsx",
        Times=[["Tender", "Bidder", "Submitted"], ["T1", "A", "2024-03-04 10:00"]],
        Bids=[["Tender", "Bidder", "Price"], ["T1", "A", 100]],
    )
    assert values(intake.read([path]), "submitted_at") == [[pd.Timestamp("2024-03-04 10:00")]]
    assert "submitted_at" not in intake.read([path], intake.ReadOptions(sheets="Bids")).fields


def test_ids_rounded_to_one_number_are_not_one_tender(tmp_path):
    rows = [["Tender", "Price"], [373200041524000123, 1], [373200041524000124, 2], [7, 3]]
    reading = intake.read([workbook(tmp_path / "b.xlsx", Bids=rows)])
    assert values(reading, "tender_id") == [["7"]]
    assert list(reading.rejected["row"]) == [2, 3]


def test_a_lot_named_only_in_its_first_row(read, asked):
    text = "Tender,Lot,Bidder,Price\nT1,1,A,100\nT1,,B,110\nT1,2,A,500\nT1,,B,520\nT2,,A,5\n"
    assert asked(text) == ["blank_ids"]
    assert list(read(text, blank_ids="fill").bids["lot"]) == ["1", "1", "2", "2", ""]
    assert list(read(text, blank_ids="skip").bids["lot"]) == ["1", "", "2", "", ""]


def test_ditto_marks_are_no_tender(read, asked):
    text = f'{HEAD}\nT1,A,100\n"""",B,110\nT2,A,500\ndito,B,520\n'
    assert asked(text) == ["blank_ids"]
    assert list(read(text, blank_ids="fill").bids["tender_id"]) == ["T1", "T1", "T2", "T2"]


def test_figures_about_a_tender_are_no_bids(read):
    reading = read(
        f"{HEAD}\nT1,A,100\nT1,B,110\nT1,Average,105\nT1,Lowest bid,100\n"
        "T1,Engineer's Estimate (EE),120\nT1 Total,,210\nRenovation total,A,7\n"
    )
    assert values(reading, "price", "reserve_price") == [[100, 120], [110, 120], [7, ""]]


def test_a_second_table_with_other_columns_is_refused(read):
    with pytest.raises(InputError, match=r"row 3 .* another order"):
        read("Tender,Price,Estimate\nT1,100,120\nTender,Estimate,Price\nT2,500,450\n")


def test_a_stray_comma_does_not_shift_the_price(read):
    reading = read(f"{HEAD},buyer,region\nT1,A,1,200.00,X,\nT1,B,900.00,X,\n")
    assert (values(reading, "price"), list(reading.rejected["row"])) == ([[900]], [2])


def test_a_header_can_say_utc(read):
    text = f"{HEAD},Submitted (UTC),Deadline\nT1,A,100,2024-03-05 11:00,2024-03-05 11:30\n"
    ((sent, deadline),) = values(read(text, time_zone="Europe/Zurich"), "submitted_at", "deadline")
    assert sent - deadline == pd.Timedelta("30min")


@pytest.mark.parametrize(
    "sent", ["20240305,0930", "20240305,093000", "5.3.2024,09.30", "202403050930,"]
)
def test_times_without_a_colon(read, sent):
    reading = read(f"{HEAD},Eingangsdatum,Eingangszeit\nT1,A,100,{sent}\n")
    assert values(reading, "submitted_at") == [[pd.Timestamp("2024-03-05 09:30")]]


def test_a_lost_bid_did_not_win(read):
    reading = read(f"{HEAD},status\nT1,A,100,lost\nT1,B,110,won\nT2,A,5,submitted\n")
    assert values(reading, "won") == [[False], [True], [""]]


def test_a_column_of_validity_is_not_passed_over(asked):
    assert asked(f"{HEAD},Responsive\nT1,A,100,N\nT1,B,110,Y\n") == ["statuses"]


def test_members_may_be_a_list():
    frame = pd.DataFrame({"tender_id": ["T1"], "price": [5], "members": [["A", "B"]]})
    assert values(intake.read(frame), "members") == [["A|B"]]


def test_overlapping_files_fill_each_other(read):
    reading = read(
        f"{HEAD},submitted_at\nT1,A,100,\nT1,B,110,2024-03-05 10:00\n",
        f"{HEAD},submitted_at,status\nT1,B,110,,\nT1,A,100,2024-03-05 09:00,withdrawn\nT2,A,5,,\n",
    )
    assert values(reading, "price", "status") == [[100, "withdrawn"], [110, "valid"], [5, "valid"]]
    assert list(reading.bids["submitted_at"].dt.hour[:2]) == [9, 10]


@pytest.mark.parametrize(("later", "field"), [("100,withdrawn", "status"), ("115,valid", "price")])
def test_files_that_contradict_each_other_are_refused(read, later, field):
    with pytest.raises(InputError, match=rf"Row 2 of b\.csv differs .* {field}"):
        read(f"{HEAD},status\nT1,A,100,valid\n", f"{HEAD},status\nT1,A,{later}\n")


def test_a_second_chosen_sheet_is_read_next_month_too(tmp_path):
    def month(tender, *flags):
        bids, details = (
            [["Tender", "Price"], [tender, 100]],
            [["Tender", "Buyer"], [tender, "Town"]],
        )
        path = workbook(tmp_path / f"{tender}.xlsx", Bids=bids, Tenders=details)
        return run("import", path, "--dataset", "d", "--no-news", *flags)

    month("T1", "--sheet", "Bids", "--sheet", "Tenders")
    assert "sheets" in month("T2").stderr
    assert list(importing.bids_of("d")["buyer"]) == ["Town", "Town"]


def test_the_choice_of_a_sheet_is_remembered(tmp_path):
    def month(tender, *flags):
        draft, final = ([["Tender", "Price"], [tender, price]] for price in (5, 100))
        path = workbook(tmp_path / f"{tender}.xlsx", Draft=draft, Final=final)
        return run("import", path, "--dataset", "d", "--no-news", *flags).exit_code

    assert [month("T1"), month("T1", "--sheet", "Final"), month("T2")] == [2, 0, 0]
    assert month("T3", "--forget") == 2
    assert list(importing.bids_of("d")["price"]) == [100, 100]
