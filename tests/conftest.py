import pytest
from hypothesis import settings

from tests import support

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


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
