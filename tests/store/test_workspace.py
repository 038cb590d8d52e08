import os
import stat
import zipfile

import pytest

from bidscreen.errors import InputError
from bidscreen.simulate import simulate_market
from bidscreen.store import backup, contents, datasets, reviews
from bidscreen.store.workspace import MODELS
from tests.support import run, stored


@pytest.fixture
def dataset():
    return stored(simulate_market(tenders=30).bids)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_looking_creates_no_workspace(workspace):
    assert (datasets.list_all(), MODELS.names()) == ([], [])
    assert not workspace.exists()


@pytest.mark.skipif(os.name != "posix", reason="file modes are POSIX")
def test_only_the_owner_can_read_the_workspace(workspace):
    workspace.mkdir(0o755)
    usual = os.umask(0o022)
    contents.market(stored(simulate_market(tenders=30).bids))
    os.umask(usual)
    paths = [workspace, *workspace.rglob("*")]
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_a_newer_store_is_refused_untouched(dataset, workspace):
    (workspace / "format-version").write_text("99")
    before = files(workspace)
    refusal = run("datasets")
    assert (refusal.exit_code, "newer bidscreen" in refusal.stderr) == (2, True)
    assert files(workspace) == before


def test_a_name_is_only_text(dataset, workspace):
    name = "../x'; DROP TABLE datasets; --"
    assert run("rename", "bids", name).exit_code == 0
    assert len(contents.market(datasets.get(name)).tenders) == 30
    assert list(workspace.parent.iterdir()) == [workspace]


def test_two_datasets_cannot_share_a_name(dataset):
    other = stored(simulate_market(tenders=5).bids, "other")
    with pytest.raises(InputError, match="already a dataset"):
        datasets.rename(other, "bids")


def test_deleting_needs_confirmation_and_leaves_no_trace(dataset, workspace):
    contents.market(dataset)
    assert run("delete", "bids").exit_code == 1
    assert datasets.list_all() == [dataset]
    assert run("delete", "bids", "--yes").exit_code == 0
    assert not any(b"Simulated firm" in body for body in files(workspace).values())


def test_a_backup_restores_everything_and_overwrites_nothing(dataset, tmp_path, monkeypatch):
    reviews.record(dataset, "SIM-01", "", "cleared", "Fine")
    MODELS.put("mine", {"a": 1})
    fingerprint = contents.market(dataset).fingerprint
    assert run("backup", "--out", tmp_path / "saved.zip").exit_code == 0
    monkeypatch.setenv("BIDSCREEN_WORKSPACE", str(tmp_path / "new"))
    assert backup.restore(tmp_path / "saved.zip").names == ["bids"]
    reviews.record(datasets.get("bids"), "SIM-01", "", "referred", "Fine")
    assert backup.restore(tmp_path / "saved.zip").names == ["bids (restored 1)"]
    restored = datasets.get("bids")
    assert contents.market(restored).fingerprint == fingerprint
    assert (list(reviews.of(restored)["note"]), MODELS.names()) == (["Fine"], ["mine"])


def test_a_damaged_or_newer_backup_restores_nothing(tmp_path):
    (tmp_path / "text.zip").write_text("not a zip")
    with zipfile.ZipFile(tmp_path / "newer.zip", "w") as archive:
        archive.writestr("format-version", "99")
    assert "not a bidscreen backup" in run("restore", tmp_path / "text.zip").stderr
    assert "newer bidscreen" in run("restore", tmp_path / "newer.zip").stderr
    assert datasets.list_all() == []
