"""What Windows and macOS do otherwise, by emulation."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest

from bidscreen.analyses.boosting import load_xgboost
from bidscreen.analyses.cartels import CartelSettings, screen
from bidscreen.errors import InputError
from bidscreen.jobs import Job
from bidscreen.simulate import simulate_market
from bidscreen.store import database, datasets
from bidscreen.workflows import screened_dataset
from testbed import ROOT
from tests.jobs.test_job import wait_for
from tests.support import stored

# For the job's process: a file that the page has open cannot be replaced.
NO_REPLACING_WHILE_OPEN = """
import os, psutil
def replace(source, target, replace=os.replace):
    if os.path.realpath(target) in [file.path for file in psutil.Process().parent().open_files()]:
        raise PermissionError(13, "Access is denied", str(target))
    replace(source, target)
os.replace = replace
"""


@pytest.fixture
def dataset():
    return stored(simulate_market("railway", tenders=60).bids)


@pytest.fixture
def no_deleting_while_open(monkeypatch):
    unlink = os.unlink

    def refusing(path, *, dir_fd=None):
        everyone = [psutil.Process(), *psutil.Process().children()]
        files = [Path(file.path) for process in everyone for file in process.open_files()]
        if any(os.path.samestat(os.stat(path, dir_fd=dir_fd), f.stat()) for f in files):
            raise PermissionError(13, "The file is being used by another process", str(path))
        unlink(path, dir_fd=dir_fd)

    monkeypatch.setattr(os, "unlink", refusing)


def start(dataset):
    job, request = screened_dataset.of_dataset(dataset).job(screen, CartelSettings())
    job.start(*request)
    return job


def test_a_job_goes_on_while_a_page_reads_its_status(dataset, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(NO_REPLACING_WHILE_OPEN)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), str(ROOT)]))
    with database.lock(dataset.file):
        job = start(dataset)
        wait_for(job, "running")
        page = (job.folder / "status.json").open()
    with page:
        assert wait_for(job, "done", "failed").state == "done"


def test_a_page_reads_the_status_again_while_it_is_replaced(tmp_path, monkeypatch):
    (tmp_path / "status.json").write_text('{"state": "failed", "text": "Why"}')
    refusals, read = [PermissionError()] * 2, Path.read_bytes

    def refusing(path):
        if refusals:
            raise refusals.pop()
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", refusing)
    assert Job(tmp_path).status().text == "Why"


def test_a_dataset_deleted_during_a_job_leaves_nothing(dataset, no_deleting_while_open):
    with database.lock(dataset.file):
        worker = psutil.Process(wait_for(start(dataset), "running").worker)
        worker.suspend()
    with dataset.file.open("rb"):
        datasets.delete(dataset)
    worker.resume()
    worker.wait(60)
    assert datasets.list_all() == [] and dataset.file.exists()
    datasets.finish_deleting()
    assert not dataset.folder.exists()


def test_redirected_output_holds_any_name(tmp_path):
    bids = pd.DataFrame({"tender_id": "T", "bidder": ["Łódź", "B", "C"], "price": [10, 12, 15]})
    bids.to_csv(tmp_path / "bids.csv", index=False)
    command = [sys.executable, "-m", "bidscreen", "import", tmp_path / "bids.csv"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([*command, "--dataset", "Łódź"], env=environment)
    assert "Łódź" in printed.decode("utf-8")


def test_a_mac_without_libomp_is_told_what_to_install(tmp_path, monkeypatch):
    (tmp_path / "xgboost.py").write_text("raise ValueError('Library could not be loaded')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "xgboost", raising=False)
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(InputError, match="brew install libomp"):
        load_xgboost()
