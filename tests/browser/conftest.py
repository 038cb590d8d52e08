import pytest

from testbed import driver
from tests import support


@pytest.fixture(scope="package")
def chromium():
    support.require(driver.CHROMIUM, "Chromium is not on the PATH")
    with driver.browser() as browser:
        yield browser


@pytest.fixture(scope="package")
def served_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("served") / "workspace"


@pytest.fixture(scope="package")
def address(served_folder):
    """One server for many tests, since each start imports all the libraries again."""
    with driver.server(served_folder) as address:
        yield address


@pytest.fixture(autouse=True)
def workspace(request, workspace, served_folder, monkeypatch):
    if "tab" not in request.fixturenames:
        return workspace
    if served_folder.exists():
        # In one step, so that a job of the last test never meets half a workspace.
        served_folder.rename(workspace.with_name("last-workspace"))
    monkeypatch.setenv("BIDSCREEN_WORKSPACE", str(served_folder))
    return served_folder


@pytest.fixture
def tab(chromium, address):
    """A tab on an empty workspace. Any request that tries to leave the server fails the test."""
    opened = driver.Tab(chromium, address)
    yield opened
    opened.page.close()
    assert opened.outside == []
