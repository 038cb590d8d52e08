"""Damage is named, blocks nothing else, and never replaces a good backup."""

import errno
import os
import shutil
import zipfile

import pandas as pd
import pytest

import bidscreen
from bidscreen.simulate import simulate_market
from bidscreen.store import contents, datasets, reviews
from bidscreen.store.workspace import MODELS
from bidscreen.workflows import screened_dataset, whats_new
from tests.support import run, stored


def cut_in_half(path):
    os.truncate(path, path.stat().st_size // 2)


def garble(path):
    path.write_bytes(b"x" * path.stat().st_size)


def names():
    return [one.name for one in datasets.list_all()]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BIDSCREEN_WORKSPACE", str(folder / "workspace"))
        for name, price in (("roads", 100), ("water", 200)):
            stored(pd.DataFrame({"tender_id": "T1", "price": [price, price + 1]}), name)
        MODELS.put("mine", {"a": 1})
        bidscreen.write_backup(folder / "saved.zip")
    return folder


@pytest.fixture
def saved(original, tmp_path):
    return shutil.copytree(original, tmp_path, dirs_exist_ok=True) / "saved.zip"


@pytest.mark.parametrize(
    ("harm", "word"),
    [(cut_in_half, "damaged"), (lambda file: shutil.rmtree(file.parent), "missing")],
)
def test_a_damaged_dataset_is_named_spares_the_last_backup_and_comes_back(saved, harm, word):
    good = saved.read_bytes()
    harm(datasets.get("roads").file)
    for command in (["backup", "--out", saved], ["verify"], ["export", "roads"]):
        failed = run(*command)
        assert (failed.exit_code, f"“roads” is {word}" in failed.stderr) == (2, True)
    assert saved.read_bytes() == good
    assert run("restore", saved.with_stem("saved-partial"), "--list").stdout.startswith("“water”")
    assert run("export", "water").exit_code == run("check", 100, 120, 150).exit_code == 0
    assert "“roads” in place of the damaged one" in run("restore", saved).stdout
    assert bidscreen.verify_workspace() == ["roads", "water"]
    assert list(bidscreen.read_bids("roads")["price"]) == [100, 101]


def test_results_of_a_batch_that_a_restore_lost_are_not_those_of_the_next(saved):
    def news_of(tender, prices):
        dataset = stored(pd.DataFrame({"tender_id": tender, "price": prices}), "roads")
        return whats_new.after_import(dataset)

    news_of("lost", [500, 500])
    garble(datasets.get("roads").file)
    bidscreen.restore_backup(saved)
    assert news_of("next", [700, 800]).now.market.bids["price"].max() == 800
    assert news_of("last", [900, 950]).reflagged.empty


def test_a_damaged_dataset_can_be_deleted(saved):
    shutil.rmtree(datasets.get("roads").folder)
    assert run("delete", "roads", "--yes").exit_code == 0
    assert names() == ["water"]


def test_what_is_sound_in_a_damaged_backup_is_restored(saved, tmp_path, monkeypatch):
    with zipfile.ZipFile(saved) as good, zipfile.ZipFile(tmp_path / "bad.zip", "w") as bad:
        for member in good.namelist():
            bad.writestr(member, good.read(member)[: 100_000 if member == "0.duckdb" else None])
    monkeypatch.setenv("BIDSCREEN_WORKSPACE", str(tmp_path / "new"))
    partly = run("restore", tmp_path / "bad.zip")
    assert (partly.exit_code, "“roads” is damaged in the backup" in partly.stderr) == (2, True)
    assert (names(), MODELS.names()) == (["water"], ["mine"])


def test_restoring_skips_what_is_unchanged_and_takes_a_choice(saved):
    datasets.delete(datasets.get("roads"))
    reviews.record(datasets.get("water"), "T1", "", "cleared", "")
    assert bidscreen.restore_backup(saved, ["roads"]).names == ["roads"]
    datasets.rename(datasets.get("roads"), "streets")
    assert bidscreen.restore_backup(saved).summary.splitlines() == [
        "“roads” is already there, unchanged as “streets”.",
        "Restored “water” as “water (restored 1)”, since the one in the workspace differs.",
    ]
    assert "Nothing was restored" in run("restore", saved).stdout
    assert "It has “roads” and “water”" in run("restore", saved, "--dataset", "rail").stderr


@pytest.mark.parametrize(("harm", "word"), [(garble, "damaged"), (os.unlink, "missing")])
def test_a_lost_catalogue_is_named_and_rebuilt(saved, workspace, caplog, harm, word):
    harm(workspace / "catalogue.duckdb")
    assert run("datasets").stdout == "roads\nwater\n"
    assert f"catalogue was {word}" in caplog.text
    assert run("backup", "--out", saved).exit_code == 2
    assert bidscreen.restore_backup(saved).summary.endswith("Restored 1 model.")
    assert (bidscreen.write_backup(saved), MODELS.names()) == (["roads", "water"], ["mine"])


def test_a_garbled_format_marker_stops_nothing(saved, workspace):
    garble(workspace / "format-version")
    assert names() == ["roads", "water"]


def test_an_empty_workspace_does_not_replace_a_backup(saved, tmp_path, monkeypatch):
    monkeypatch.setenv("BIDSCREEN_WORKSPACE", str(tmp_path / "mistyped"))
    assert "is empty" in run("backup", "--out", saved).stderr


def test_a_damaged_result_is_computed_again():
    dataset = stored(simulate_market(tenders=30).bids)
    flagged = screened_dataset.of_dataset(dataset).cartels.tenders
    for harm in (cut_in_half, garble):
        results = [path for path in dataset.folder.glob("results/*/*") if path.is_file()]
        assert {path.name for path in results} == {"market", "result"}
        for path in results:
            harm(path)
        pd.testing.assert_frame_equal(screened_dataset.of_dataset(dataset).cartels.tenders, flagged)
    assert len(contents.market(dataset).tenders) == 30


def test_a_failed_export_leaves_the_earlier_file(saved, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (out := tmp_path / "out" / "bids.csv").parent.mkdir()
    out.write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    failed = run("export", "roads", "--out", out)
    assert (failed.exit_code, str(out) in failed.stderr) == (2, True)
    assert [path.read_text() for path in out.parent.iterdir()] == ["earlier"]
