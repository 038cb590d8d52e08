import compileall
import gc

import pytest
from hypothesis import settings
from streamlit.components.v2.component_manager import BidiComponentManager

from bidscreen import paths
from bidscreen.jobs import Job
from bidscreen.store import codec
from bidscreen.workflows import uploads
from tests import support

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def without_needless_work():
    # Where Python is told to write no bytecode, each process that a test starts compiles anew.
    compileall.compile_dir(paths.PACKAGE, quiet=2)
    # The libraries' objects stay to the end, so the collector need not visit them again and again.
    gc.freeze()
    with pytest.MonkeyPatch.context() as patch:
        # Each AppTest would search all installed packages for components. We have none.
        patch.setattr(BidiComponentManager, "discover_and_register_components", lambda *_, **__: 0)
        # Its thread would outlive the test, and sweep the next one's workspace under the old lock.
        patch.setattr(uploads, "keep_sweeping", lambda: None)
        yield


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """No test ever sees the user's own data."""
    monkeypatch.setenv("BIDSCREEN_WORKSPACE", str(tmp_path / "workspace"))
    return tmp_path / "workspace"


@pytest.fixture(scope="session")
def real_data():
    folder = support.ROOT.parent / "shared" / "data"
    support.require(folder.is_dir(), "the public bid data is not in ../shared/data")
    return folder


@pytest.fixture
def jobs_at_once(monkeypatch):
    """A page's jobs run inside the page, since AppTest does not wait for their progress."""

    def start(job, task, *arguments):
        job.folder.mkdir(parents=True, exist_ok=True)
        codec.save(task(*arguments, progress=lambda *at: None), job.result_file)

    monkeypatch.setattr(Job, "start", start)
