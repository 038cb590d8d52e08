"""Pay items stay with their bid, from the file to the export."""

import pandas as pd
import pytest

import bidscreen
from bidscreen.bids import bills
from bidscreen.store import contents, datasets, settings
from tests.support import run

ROWS = pd.DataFrame(
    {
        "tender_id": "T1",
        "bidder": ["Alder"] * 3 + ["Birch"] * 3,
        "item": ["=pipe", 'sand, "fine"', "=pipe"] * 2,
        "quantity": [10, 2.5, 4] * 2,
        "unit_price": [1.1, 20, 3, 1.25, 18, 0],
    }
)


def listed(items):
    return sorted(map(tuple, items[list(ROWS)].to_numpy().tolist()))


def fingerprint():
    return contents.market(datasets.get("works")).fingerprint


def test_a_file_and_a_dataset_export_the_same_items(tmp_path):
    ROWS.to_csv(file := tmp_path / "items.csv", index=False)
    bidscreen.import_bids(file, "works")
    assert run("export", file, "--items", tmp_path / "a.csv").stdout == ""
    bidscreen.export_items("works", tmp_path / "b.csv")
    text = (tmp_path / "a.csv").read_text()
    assert text == (tmp_path / "b.csv").read_text()
    assert text.startswith("tender_id,lot,bidder,item,quantity,unit_price\nT1,,Alder,'=pipe,4")
    assert listed(bidscreen.read_items(tmp_path / "a.csv")) == listed(ROWS)


@pytest.mark.parametrize("shape", [None, "items"])
def test_items_beside_the_total_of_their_bid_are_kept(shape):
    rows = ROWS.assign(price=[73] * 3 + [57.5] * 3)
    assert bidscreen.read_bids(rows, shape=shape)["price"].tolist() == [73, 57.5]
    assert listed(bidscreen.read_items(rows, shape=shape)) == listed(ROWS)


def test_bids_without_items_have_none():
    assert bidscreen.read_items(pd.DataFrame({"tender_id": ["T1"], "price": [5]})).empty


def test_the_order_of_rows_is_no_difference():
    bidscreen.import_bids(ROWS, "works")
    assert bidscreen.import_bids(ROWS[::-1], "works").state == "nothing_new"


def test_unit_prices_that_change_under_the_same_total_are_shown_and_can_be_undone(tmp_path):
    bidscreen.import_bids(ROWS, "works")
    before = fingerprint()
    shifted = ROWS.assign(unit_price=[1.6, 18, 3, 1.25, 18, 0])
    with pytest.raises(bidscreen.InputError, match=r"3 items, with =pipe: 10 at 1\.1 and sand"):
        bidscreen.import_bids(shifted, "works")
    bidscreen.import_bids(shifted, "works", "correct")
    assert listed(bidscreen.read_items("works")) == listed(shifted)
    assert fingerprint() != before
    bidscreen.undo_batch("works", 2)
    assert fingerprint() == before
    bidscreen.write_backup(tmp_path / "backup.zip")
    datasets.delete(datasets.get("works"))
    bidscreen.restore_backup(tmp_path / "backup.zip")
    assert listed(bidscreen.read_items("works")) == listed(ROWS)
    bidscreen.redo_batch("works", 2)
    assert listed(bidscreen.read_items("works")) == listed(shifted)


def test_a_batch_of_totals_and_a_merged_spelling_leave_the_items():
    dataset = bidscreen.import_bids(ROWS, "works").dataset
    totals = pd.DataFrame({"tender_id": "T1", "bidder": ["Alder"], "price": [74]})
    bidscreen.import_bids(totals, "works", "replace")
    assert listed(bidscreen.read_items("works")) == listed(ROWS[:3])
    settings.merge_spellings(dataset, ["Alder"], "Alder Ltd")
    market = contents.market(dataset)
    assert market.named(market.bills)["bidder"].tolist() == ["Alder Ltd"]


def test_a_line_total_stands_in_for_a_missing_unit_price():
    rows = pd.DataFrame({"quantity": [4, None, 0, 2], "price": [10, 7, 0, None]})
    items = bills.items_of(bills.from_rows(rows, pd.Series([3, 3, 3, 3])))
    assert items["item"].tolist() == ["1", "2", "3", "4"]
    assert items["unit_price"].fillna(-1).tolist() == [2.5, -1, -1, 7]
