import pandas as pd
import pytest

from bidscreen.errors import InputError
from bidscreen.store import batches, contents, datasets, reviews, settings

NOON = pd.Timestamp("2024-03-05 12:00")


def add(on_change="ask", **columns):
    bids = pd.DataFrame({"tender_id": "T1"} | columns)
    return batches.add("bids", batches.Batch.of(bids, "test"), on_change)


def held(*names):
    bids = contents.bids(datasets.get("bids")).sort_values(["tender_id", "price"])
    return [tuple(row) for row in bids[list(names or ["bidder", "price"])].to_numpy()]


@pytest.fixture
def dataset():
    return add(bidder=["A", "B"], price=[100, 102]).dataset


def test_the_same_bids_again_add_nothing(dataset):
    revision = contents.revision(dataset)
    assert add(bidder=["B", "A"], price=[102, 100]).state == "nothing_new"
    assert add(price=[102, 100]).state == "nothing_new"
    assert add("add", bidder=["A"], price=[100]).state == "nothing_new"
    assert (contents.revision(dataset), len(contents.history(dataset))) == (revision, 1)


def test_a_growing_export_adds_only_its_new_tenders(dataset):
    outcome = add(tender_id=["T1", "T1", "T2"], bidder=list("ABA"), price=[100, 102, 7])
    assert (outcome.state, outcome.tenders_added, outcome.bids_added) == ("stored", 1, 1)
    assert list(contents.tenders_first_seen(dataset, 2)["tender_id"]) == ["T2"]


def test_equal_unnamed_bids_stay_two():
    add(price=[100, 100])
    assert add("add", price=[100, 100, 100]).bids_added == 1


@pytest.mark.parametrize("on_change", ["ask", "add"])
def test_a_changed_price_is_shown_and_nothing_is_stored(dataset, on_change):
    outcome = add(on_change, tender_id=["T1", "T1", "T2"], bidder=list("ABA"), price=[100, 90, 7])
    assert (outcome.state, outcome.can_add) == ("needs_decision", False)
    assert outcome.differences[["bidder", "stored", "new"]].to_numpy().tolist() == [
        ["B", "102.0", "90.0"]
    ]
    assert held() == [("A", 100), ("B", 102)]


def test_a_late_bid_is_added_when_told(dataset):
    assert add(bidder=["C"], price=[104]).can_add
    assert len(held()) == 2
    add("add", bidder=["C"], price=[104])
    assert held() == [("A", 100), ("B", 102), ("C", 104)]


def test_times_reach_known_bids_and_outlive_a_price_correction(dataset):
    add("add", bidder=["A", "B"], submitted_at=[NOON, NOON + pd.Timedelta("1h")])
    add("replace", bidder=["A"], price=[101])
    assert held("bidder", "price", "submitted_at") == [("A", 101, NOON)]


def test_a_time_goes_to_the_variant_that_counts():
    add(bidder=["A", "A"], price=[100, 130])
    add("add", bidder=["A"], submitted_at=[NOON])
    assert held("price", "submitted_at")[0] == (100, NOON)


def test_a_batch_without_prices_neither_removes_nor_makes_bids(dataset):
    add("add", bidder=["A", "B"], submitted_at=NOON)
    add("replace", bidder=["A"], submitted_at=NOON - pd.Timedelta("1h"))
    assert [time.hour for _, time in held("bidder", "submitted_at")] == [11, 12]
    batches.undo(dataset, 1)
    assert held() == []


def test_a_file_without_statuses_does_not_revive_a_withdrawn_bid():
    add(bidder=["A"], price=[100], status=["withdrawn"])
    assert add(bidder=["A"], price=[100]).state == "nothing_new"
    assert add(bidder=["A"], price=[100], status=["valid"]).state == "needs_decision"


def test_any_batch_can_be_undone(dataset):
    before = contents.market(dataset).fingerprint
    add("replace", bidder=["A"], price=[90])
    add(tender_id="T2", bidder=["Z"], price=[5])
    batches.undo(dataset, 2)
    assert held() == [("A", 100), ("B", 102), ("Z", 5)]
    assert contents.market(dataset, without_batch=3).fingerprint == before
    assert len(held()) == 3
    batches.undo(dataset, 1)
    assert held() == [("Z", 5)]
    assert list(contents.history(dataset)["undone"]) == [False, True, True]
    with pytest.raises(InputError, match="no batch 1"):
        batches.undo(dataset, 1)


def test_times_keep_their_zone_and_never_mix_with_clock_times():
    zurich = NOON.tz_localize("Europe/Zurich")
    add(price=[100], submitted_at=[zurich])
    add(tender_id="T2", price=[100], submitted_at=[NOON.tz_localize("UTC")])
    assert [str(time) for (time,) in held("submitted_at")] == [
        "2024-03-05 12:00:00+01:00",
        "2024-03-05 13:00:00+01:00",
    ]
    with pytest.raises(InputError, match="time zone"):
        add(tender_id="T3", price=[100], submitted_at=[NOON])


def test_reviews_and_merges_outlive_batches(dataset):
    reviews.record(dataset, "T1", "", "referred", "Call the buyer")
    settings.merge_spellings(dataset, ["A", "B"], "A")
    add("replace", bidder=["A", "B"], price=[90, 91])
    assert list(reviews.of(dataset)["note"]) == ["Call the buyer"]
    assert list(contents.market(dataset).firms) == ["A"]
    settings.split_spelling(dataset, "B")
    assert list(contents.market(dataset).firms) == ["A", "B"]


def test_real_bids_never_join_a_simulated_dataset():
    batch = batches.Batch.of(pd.DataFrame({"tender_id": "S", "price": [5]}), "the simulator")
    batches.add("bids", batch, simulated=True)
    with pytest.raises(InputError, match="simulated"):
        add(price=[100])


def test_a_corrected_name_is_the_same_bid():
    add(bidder=["Aldr", "B"], price=[100, 102], submitted_at=NOON)
    assert not add("add", bidder=["Alder", "B"], price=[100, 102]).can_add
    assert not add("add", bidder=["b"], price=[102]).can_add
    assert add(bidder=["C"], price=[100]).can_add
    add("replace", bidder=["Alder", "B"], price=[100, 102])
    assert held("bidder", "submitted_at") == [("Alder", NOON), ("B", NOON)]


def test_digits_that_a_spreadsheet_drops_are_no_change():
    add(price=[0.1 + 0.2])
    assert add(price=[0.3]).state == "nothing_new"


@pytest.mark.parametrize(
    ("tender_id", "lot"), [("7", "01"), ("007", "1"), ("007", ""), ("7.0", "1.0")]
)
def test_the_same_bids_under_a_mangled_id_are_refused(tender_id, lot):
    bids = {"bidder": ["A", "B"], "price": [100, 102]}
    add(tender_id="007", lot="01", **bids)
    with pytest.raises(InputError, match="stored already, as “007” lot “01”"):
        add(tender_id=tender_id, lot=lot, **bids)
    assert add(tender_id="007", lot="02", **bids).bids_added == 2
    assert add(tender_id=tender_id, lot=lot, bidder=["A", "B"], price=[100, 7]).bids_added == 2
