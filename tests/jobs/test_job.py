import io
import os
import signal
import time
from dataclasses import replace

import pytest
from filelock import FileLock

from bidscreen import access
from bidscreen import jobs as job_module
from bidscreen.analyses.cartels import CartelSettings, screen
from bidscreen.jobs import Job
from bidscreen.simulate import simulate_market
from bidscreen.store import contents, database
from bidscreen.workflows import screened_dataset, uploads
from tests.support import opened, stored, words_on


@pytest.fixture
def dataset():
    return stored(simulate_market("railway", tenders=200).bids)


def start(dataset, fingerprint):
    job = Job(contents.result_folder(dataset, fingerprint, screen, CartelSettings()))
    job.start(screened_dataset.analyse, dataset, None, fingerprint, screen, CartelSettings())
    return job


def wait_for(job, *states):
    for _ in range(1200):
        if (status := job.status()).state in states:
            return status
        time.sleep(0.1)
    raise AssertionError(f"still {status}")


def test_a_result_is_computed_once_and_never_outlives_its_data(dataset):
    market = contents.market(dataset)
    job = start(dataset, market.fingerprint)
    assert wait_for(job, "done", "failed").state == "done"
    steps = []
    result = replace(
        screened_dataset.of_dataset(dataset), progress=lambda *at: steps.append(at)
    ).cartels
    assert (steps, len(result.tenders)) == ([], 200)
    stored(simulate_market("railway", tenders=60).bids)
    assert len(screened_dataset.of_dataset(dataset).cartels.tenders) == 260


def test_a_job_for_data_that_has_changed_fails_with_the_cause(dataset):
    assert "changed" in wait_for(start(dataset, "older"), "failed", "done").text


@pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals")
def test_a_cancelled_or_killed_job_says_so_and_can_run_again(dataset, monkeypatch):
    processes, launch = [], job_module.subprocess.Popen
    monkeypatch.setattr(
        job_module.subprocess,
        "Popen",
        lambda *a, **k: processes.append(launch(*a, **k)) or processes[-1],
    )
    fingerprint = contents.market(dataset).fingerprint
    with database.lock(dataset.file):
        job = start(dataset, fingerprint)
        start(dataset, fingerprint)
        assert len(processes) == 1
        wait_for(job, "running")
        job.cancel()
        wait_for(job, "cancelled")
        wait_for(start(dataset, fingerprint), "running")
        processes[1].send_signal(signal.SIGKILL)
        assert "stopped unexpectedly" in wait_for(job, "failed").text
    assert wait_for(start(dataset, fingerprint), "done", "failed").state == "done"


def test_a_cancel_that_comes_after_the_batch_is_stored_says_so(dataset):
    draft = uploads.create()
    draft.add("late.csv", io.BytesIO(b"tender_id,price\nLate,5\n"))
    draft.send_to(dataset.id)
    draft.begin("ask")
    access.log_file().touch()
    # The import logs once it has stored, and so waits here.
    with FileLock(access.log_file().with_suffix(".lock")):
        draft.job.start(uploads.run_import, draft)
        while len(contents.history(dataset)) < 2:
            assert draft.job.status().active
            time.sleep(0.2)
        draft.job.cancel()
        time.sleep(0.6)
    assert wait_for(draft.job, "done", "cancelled", "failed").state == "done"
    assert "too late to cancel" in words_on(opened("upload", dataset, upload=draft.folder.name))
    draft.job.cancel()
    assert not draft.folder.exists()
