"""Writers that are killed midway, run out of space, or work at the same time."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from bidscreen.simulate import simulate_market
from bidscreen.store import backup, contents, datasets, reviews
from testbed import ROOT
from tests.support import stored

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")

PRELUDE = """
import os, resource, signal, sys
from bidscreen.simulate import simulate_market
from bidscreen.store import backup, batches, datasets, replay

def stored(bids, name="bids"):
    batches.add(name, batches.Batch.of(bids, "test"))

def die_after(module, name):
    step = getattr(module, name)
    setattr(module, name, lambda *a, **k: (step(*a, **k), os.kill(os.getpid(), signal.SIGKILL)))

more = simulate_market(tenders=4000).bids
"""


def start(script):
    return subprocess.Popen([sys.executable, "-c", PRELUDE + script], cwd=ROOT)


@pytest.fixture
def dataset():
    return stored(simulate_market(tenders=30).bids)


def state():
    return {one.name: len(contents.bids(one)) for one in datasets.list_all()}


@pytest.mark.parametrize(
    "script",
    [
        "die_after(batches, '_record'); stored(more)",
        "die_after(batches, '_add'); stored(more, 'new')",
        "die_after(replay, 'put_in_force'); batches.undo(datasets.get('bids'), 1)",
        "die_after(backup, '_unpack'); backup.restore(datasets.paths.workspace() / 'b.zip')",
        "die_after(backup, 'write'); backup.save(datasets.paths.workspace().parent / 'c.zip')",
    ],
    ids=["batch", "first batch", "undo", "restore", "backup"],
)
def test_a_killed_writer_leaves_everything_as_it_was(dataset, workspace, script):
    backup.save(workspace / "b.zip")
    before = state()
    assert start(script).wait() == -9
    assert state() == before
    stored(simulate_market(tenders=5).bids, "next")
    assert len(list(workspace.rglob("*.duckdb"))) == 3
    assert list(workspace.parent.iterdir()) == [workspace]


def test_a_full_disk_gets_a_message_and_stores_nothing(dataset):
    before = state()
    script = """
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
try:
    stored(more)
except batches.InputError as error:
    sys.exit(2 if "disk full" in str(error) else 1)
"""
    assert start(script).wait() == 2
    assert state() == before


def test_tabs_and_scheduled_imports_work_at_once(dataset):
    script = (
        "for n in range(3): stored(more[:10].assign(tender_id=f'{os.getpid()}-{n}', buyer='B'))"
    )
    writers = [start(script) for _ in range(2)]

    def use_a_tab(number):
        while True:
            reviews.record(dataset, str(number), "", "cleared", f"note {number}")
            assert (len(contents.bids(dataset)) - before) % 10 == 0
            if all(writer.poll() is not None for writer in writers):
                return
            time.sleep(0.1)

    before = len(contents.bids(dataset))
    with ThreadPoolExecutor(3) as tabs:
        list(tabs.map(use_a_tab, range(3)))
    assert [writer.returncode for writer in writers] == [0, 0]
    assert len(contents.history(dataset)) == 7
    assert sorted(reviews.of(dataset)["note"]) == ["note 0", "note 1", "note 2"]
