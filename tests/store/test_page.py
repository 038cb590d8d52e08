import os

import bidscreen
from bidscreen.store import contents, datasets
from testbed import words_of
from tests.support import INPUTS, opened, words_on

FILES = INPUTS / "corrections"


def press(app, label):
    return next(one for one in app.button if one.label == label).click().run()


def test_an_undo_asks_by_name_closes_its_question_reports_and_is_redone():
    dataset = bidscreen.import_bids(FILES / "first.csv", "works").dataset
    bidscreen.import_bids(FILES / "one_row.csv", "works", "correct")
    app = press(opened("datasets", tab="Batches"), "Undo this batch")
    assert "as if batch 2 (one_row.csv) had never been imported" in words_on(app)
    press(app, "Yes, undo it")
    assert "Batch 2 is undone (one_row.csv): 1 tender changed." in words_on(app)
    assert [one.label for one in app.main.button] == ["Redo this batch"]
    press(press(app, "Redo this batch"), "Yes, redo it")
    assert contents.market_inputs(dataset).batches == [1, 2]


def test_a_damaged_dataset_is_named_on_the_pages_and_stops_no_other():
    damaged = bidscreen.import_bids(FILES / "first.csv", "roads").dataset
    bidscreen.import_bids(FILES / "first.csv", "works")
    os.truncate(damaged.file, 20_000)
    for page, query in [("overview", {}), ("datasets", {"tab": "Batches"})]:
        assert "“roads” is damaged" in words_of(words_on(opened(page, **query)))
    assert "damaged" not in words_on(opened("check", dataset="works"))
    app = opened("datasets", tab="Manage")
    assert "A whole backup cannot be made" in words_on(app)
    press(app.checkbox[0].check().run(), "Delete")
    assert "“roads” is deleted" in words_on(app)
    assert [one.name for one in datasets.list_all()] == ["works"]
