"""What is shown is what is changed, and any batch can be undone and redone."""

import hashlib
import uuid
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bidscreen
from bidscreen.bids import schema
from bidscreen.store import batches, contents, corrections, datasets, left_out, replay
from tests.support import INPUTS, run, stored

FILES = INPUTS / "corrections"
COMPARED = ["bidder", "price", "submitted_at", "region", "bill"]
BILLS = {"pipe\t1\t5": "1 item", "pipe\t1\t6\nsand\t2\t7": "2 items"}


@pytest.fixture
def dataset():
    return bidscreen.import_bids(FILES / "first.csv", "works").dataset


def importing(name, *flags):
    return run("import", FILES / name, "--dataset", "works", "--no-news", *flags)


def held(dataset, name):
    return contents.bids(dataset).set_index(["tender_id", "bidder"])[name].dropna().to_dict()


def csv(folder, text, name="bids.csv"):
    (folder / name).write_text(text)
    return folder / name


def test_a_removed_bid_is_shown_and_can_be_kept_or_removed(dataset):
    asked = importing("bid_removed.csv")
    assert (asked.exit_code, "Elm not in the batch" in asked.stdout) == (2, True)
    assert "--add keeps these tenders as they are stored.\n--replace removes 1 bid." in asked.stderr
    assert "Kept: 1 stored bid" in importing("bid_removed.csv", "--add").stdout
    assert ("T1", "Elm") in held(dataset, "price")
    assert "1 bid removed" in importing("bid_removed.csv", "--replace").stdout
    assert ("T1", "Elm") not in held(dataset, "price")


def test_a_value_is_erased_only_as_shown(dataset):
    asked = importing("time_cleared.csv")
    assert "Cedar  erases a value" in asked.stdout
    assert "--replace changes 1 value and erases 1 value." in asked.stderr
    importing("time_cleared.csv", "--correct")
    assert ("T2", "Cedar") in held(dataset, "submitted_at")
    importing("time_cleared.csv", "--replace")
    assert ("T2", "Cedar") not in held(dataset, "submitted_at")


def test_one_price_is_corrected_reported_and_traced_to_its_file(dataset):
    before = held(dataset, "price")
    said = run("import", FILES / "one_row.csv", "--correct").stdout
    assert held(dataset, "price") == before | {("T1", "Birch"): 103}
    assert "corrected 1 stored tender" in said
    traced = contents.bids(dataset).merge(contents.sources(dataset)).query("price == 103").iloc[0]
    digest = hashlib.sha256((FILES / "one_row.csv").read_bytes()).hexdigest()
    assert traced[["file", "row", "sha256"]].tolist() == ["one_row.csv", 2, digest]


def test_a_decision_holds_only_for_the_differences_that_were_shown(dataset):
    batch = batches.Batch.of(bidscreen.read_bids(FILES / "one_row.csv"), "test")
    shown = batches.add("works", batch).digest
    stored(
        pd.DataFrame({"tender_id": ["T1"], "bidder": "Fir", "price": 99}), "works", on_change="add"
    )
    again = batches.add("works", batch, "replace", shown=shown)
    assert (again.state, "Fir" in set(again.differences["bidder"])) == ("needs_decision", True)
    assert batches.add("works", batch, "replace", shown=again.digest).bids_removed == 4


def test_undo_and_redo_say_what_they_did(dataset):
    importing("one_row.csv", "--replace")
    assert run("undo", "works", 2).stdout == (
        "Batch 2 is undone (one_row.csv): 1 tender changed. “works” now holds 7 bids.\n"
    )
    assert run("undo", "works", 2).exit_code == 2
    assert "now holds 4 bids" in run("redo", "works", 2).stdout
    assert run("redo", "works", 2).exit_code == 2


def test_a_batch_is_not_redone_onto_another_clock(dataset):
    bidscreen.undo_batch("works", 1)
    bidscreen.import_bids(FILES / "first.csv", "works", time_zone="Europe/Zurich")
    with pytest.raises(bidscreen.InputError, match="time zone"):
        bidscreen.redo_batch("works", 1)


def test_undoing_does_not_go_through_the_batches_one_by_one(monkeypatch):
    for months in range(1, 7):
        ids = [f"T{month}" for month in range(months)]
        dataset = stored(pd.DataFrame({"tender_id": ids, "price": 100}))
    plans, plan = [], replay.Step.plan
    monkeypatch.setattr(replay.Step, "plan", lambda step: plans.append(step) or plan(step))
    assert (batches.undo(dataset, 6).tenders_removed, len(plans)) == (1, 1)


def test_next_months_file_follows_a_rename(dataset, tmp_path):
    run("rename", "works", "Roads")
    later = csv(tmp_path, "tender_id,bidder,price,submitted_at\nT3,Alder,7,2026-03-20 09:00\n")
    assert bidscreen.import_bids(later).dataset.id == dataset.id
    assert "Name its dataset" in run("import", csv(tmp_path, "tender_id,price\nT9,5\n")).stderr


def test_a_mended_row_is_no_longer_left_out_and_a_title_is_not_unreadable(tmp_path):
    first = "Bids of March\ntender_id,bidder,price\nT1,Alder,100\nT1,Birch,1O2\nT1,Bir,t.b.a\n"
    first += "T1,Cedar,104\nT1,Total,314\nT1,Elm,110\n,Fir,95\nT2,Birch,?!\n"
    dataset = bidscreen.import_bids(csv(tmp_path, first), "works", blank_ids="skip").dataset
    bidscreen.import_bids(csv(tmp_path, first + "T3,Birch,9\n"), "works")

    def unreadable():
        return left_out.rows(dataset).query("unreadable")["row"].tolist()

    assert unreadable() == [4, 5, 9, 10]
    assert "no bids: 2 rows" in left_out.described(left_out.rows(dataset))
    mended = csv(tmp_path, "tender_id,bidder,price\nT1,Birch,102\nT1,Fir,95\n")
    bidscreen.import_bids(mended, "works", "add")
    assert unreadable() == [5, 10]
    batches.undo(dataset, 3)
    assert unreadable() == [4, 5, 9, 10]


def test_times_keyed_by_bid_id_join_a_day_later(tmp_path):
    bids = "tender_id,bid_id,price\nT1,b1,100\nT1,b2,102\nT2,b3,7\n"
    dataset = bidscreen.import_bids(csv(tmp_path, bids), "works").dataset
    times = csv(
        tmp_path, "bid_id,submitted_at\nb2,2026-02-20 10:00\nb1,2026-02-20 11:00\n", "t.csv"
    )
    bidscreen.import_bids(times, "works", "add")
    hours = contents.bids(dataset).set_index("price")["submitted_at"].dropna().dt.hour
    assert hours.to_dict() == {100: 11, 102: 10}
    bidscreen.import_bids(csv(tmp_path, "tender_id,bid_id,price\nT3,b1,55\n"), "works")
    with pytest.raises(bidscreen.InputError, match="several tenders"):
        bidscreen.import_bids(times, "works", "add")


BID = st.tuples(
    st.sampled_from(["T1", "T2"]),
    st.sampled_from(["A", "B", "C", None]),
    st.sampled_from([100.0, 101.0, 102.0]),
    st.sampled_from([None, *pd.date_range("2024-03-05 09:00", periods=2, freq="h")]),
    st.sampled_from([None, "North", "South"]),
    st.sampled_from([None, *BILLS]),
)
IMPORT = st.tuples(
    st.lists(BID, min_size=1, max_size=5),
    st.sampled_from([[], [], ["region"], ["submitted_at", "region", "bill"], ["price"]]),
    st.sampled_from(["add", "correct", "replace"]),
)


def values_of(bids):
    """How often each tender has each value."""
    long = bids.astype(dict.fromkeys(COMPARED, "str")).melt("tender_id", COMPARED).dropna()
    labels = long["variable"].map(lambda name: schema.KEPT[name].label)
    return Counter(zip(long["tender_id"], labels, long["value"].replace(BILLS), strict=True))


def assert_changed_as_shown(before, after, shown):
    known = after[after["tender_id"].isin(before["tender_id"])]
    moved = values_of(known)
    moved.subtract(values_of(before))
    for row in shown.replace(r", with .*", "", regex=True).itertuples():
        moved[row.tender_id, row.field, row.stored] += isinstance(row.stored, str)
        moved[row.tender_id, row.field, row.new] -= isinstance(row.new, str)
    # A bid that comes or goes is shown by its price, and takes its other values along.
    came, went = (
        Counter(shown["tender_id"][shown["change"] == kind])
        for kind in (corrections.ADDED, corrections.ABSENT)
    )
    assert len(known) - len(before) == came.total() - went.total()
    for (tender, field, _), surplus in moved.items():
        assert surplus == 0 if field == "Price" else -went[tender] <= surplus <= came[tender]


def one_by_one(imported):
    """The bids that these batches add up to, by no short cut."""
    bids = schema.conform(pd.DataFrame()).assign(batch=0)
    for batch, choice in imported:
        known = batch.bids["tender_id"].isin(bids["tender_id"])
        touched = bids["tender_id"].isin(batch.bids["tender_id"])
        old, new = (side.reset_index(drop=True) for side in (bids[touched], batch.bids[known]))
        plan = corrections.compare(old, new.assign(batch=0), batch.fields)
        fresh = batch.bids[~known & ("price" in batch.fields)]
        merged = plan.under("correct" if choice == "add" else choice).result()
        bids = pd.concat([bids[~touched], merged, fresh], ignore_index=True)
    return bids


@settings(max_examples=5)
@given(
    st.lists(IMPORT, min_size=3, max_size=4), st.lists(st.integers(0, 3), min_size=1, max_size=3)
)
def test_random_corrections_undos_and_redos(imports, turns):
    start = pd.DataFrame({"tender_id": "T1", "bidder": ["A", "B"], "price": [100.0, 101.0]})
    dataset = stored(start, uuid.uuid4().hex)
    imported = {1: (batches.Batch.of(start, "test"), "add")}
    for rows, dropped, choice in imports:
        table = pd.DataFrame(rows, columns=["tender_id", *COMPARED]).drop(columns=dropped)
        batch, before = batches.Batch.of(table, "test"), contents.bids(dataset)
        outcome = batches.add(dataset.name, batch)
        if outcome.state == "needs_decision":
            shown = outcome.differences
            outcome = batches.add(dataset.name, batch, choice, shown=outcome.digest)
            if outcome.state == "stored":
                chosen = shown[shown["change"].isin(corrections.MAKES[choice])]
                assert outcome.differences.equals(chosen.reset_index(drop=True))
        made = outcome.differences if outcome.state == "stored" else outcome.differences[:0]
        assert_changed_as_shown(before, contents.bids(dataset), made)
        if outcome.state == "stored":
            imported[len(imported) + 1] = (batch, choice)
    whole, undone = contents.bids(dataset), set()
    for number in [turn % len(imported) + 1 for turn in turns]:
        (batches.redo if number in undone else batches.undo)(dataset, number)
        undone ^= {number}
        rest = [one for at, one in imported.items() if at not in undone]
        assert values_of(contents.bids(dataset)) == values_of(one_by_one(rest))
    for number in undone:
        batches.redo(dataset, number)
    assert rows_of(contents.bids(dataset)) == rows_of(whole)
    datasets.delete(dataset)


def rows_of(bids):
    return Counter(map(repr, bids[["tender_id", *COMPARED]].to_numpy().tolist()))
