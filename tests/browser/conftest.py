import pytest

from tests import support
from tests.browser import driver


@pytest.fixture(scope="module")
def chromium():
    support.require(driver.CHROMIUM, "Chromium is not on the PATH")
    with driver.browser() as browser:
        yield browser


@pytest.fixture
def tab(chromium, workspace):
    """A tab on a fresh server. Any request that tries to leave it fails the test."""
    with driver.server(workspace) as address:
        opened = driver.Tab(chromium, address)
        yield opened
        opened.page.close()
    assert opened.outside == []
