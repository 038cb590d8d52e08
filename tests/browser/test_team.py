"""Several people on a team's server at once, behind the manual's nginx and a real provider."""

import uuid

import pytest

from bidscreen import access
from bidscreen.simulate import simulate_market
from bidscreen.store import datasets
from testbed import driver, servers
from tests.support import require, stored
from tests.team.conftest import provider  # noqa: F401

MANAGER, ANALYST, ADMINISTRATOR = (f"{role.title()} ({role}@example.org)" for role in access.ROLES)
# As many as Entra ID sends.
GROUPS = [str(uuid.UUID(int=number)) for number in range(200)]
ROLES = f"""
[roles]
manager = ["id-of-manager"]
administrator = ["id-of-administrator"]
[groups]
analyst = ["{GROUPS[-1]}"]
"""


@pytest.fixture
def bids():
    return simulate_market("railway", tenders=150).bids


@pytest.fixture
def team(provider, workspace, bids):  # noqa: F811
    """The server's address, the provider's, and the team's file."""
    require(servers.NGINX, "nginx is not installed")
    stored(bids)
    for role in access.ROLES:
        known = {"oid": f"id-of-{role}", "name": role.title(), "upn": f"{role}@example.org"}
        provider.knows(role, **known, groups=GROUPS if role == "analyst" else [])
    port, behind = driver.free_port(), driver.free_port()
    address = f"https://127.0.0.1:{port}"
    text = provider.file(address, 'claim = "oid"', f"behind_proxy = true\nport = {behind}") + ROLES
    with (
        servers.team(workspace, text, behind) as file,
        servers.nginx(provider.folder, port, behind),
    ):
        yield address, provider.issuer, file


def signed_in(chromium, address, issuer, sub, link=""):
    tab = driver.Tab(chromium.new_context(ignore_https_errors=True), address, also=issuer)
    tab.page.goto(f"{address}/{link}")
    tab.page.get_by_role("link", name="Sign in").click()
    tab.page.locator("input[name=sub]").first.fill(sub)
    tab.page.get_by_role("button", name="Authorize").first.click()
    tab.page.wait_for_selector(".bs-title")
    # The provider's own page asked for a style sheet.
    tab.outside.clear()
    return tab.settle()


def rename(tab):
    """All but the last click."""
    tab.page.get_by_role("textbox", name="New name").fill("other")
    tab.page.keyboard.press("Enter")
    return tab.settle().page.get_by_role("button", name="Rename")


def test_each_person_gets_what_their_role_allows(chromium, team, bids, tmp_path):
    address, issuer, file = team
    manager = signed_in(chromium, address, issuer, "manager")
    assert "/check" in manager.page.url
    assert not manager.page.get_by_role("link", name="Overview").count()
    driver.expect(manager.page.get_by_text("are being screened")).to_have_count(0)
    manager.page.get_by_role("textbox", name="The bids").fill("1000000\n1002000\n1004000")
    assert "“bids”" in manager.click("Check").text
    assert "Check of a tender" in manager.download("Download the note", tmp_path).read_text()
    manager.page.get_by_text("Compare the offers' files").click()
    for box in (0, 1):
        offer = {"name": "offer.pdf", "mimeType": "application/pdf", "buffer": b"%PDF-1"}
        manager.settle().page.locator("input[type=file]").nth(box).set_input_files(offer)
    manager.settle().page.get_by_role("button", name="Compare", exact=True).click()
    driver.expect(manager.page.get_by_text("They share a file")).to_be_visible()
    assert "does not include" in manager.open("tender", tender=bids["tender_id"][0]).text

    analyst = signed_in(chromium, address, issuer, "analyst", "datasets?tab=Manage")
    assert "Only an administrator can delete" in analyst.text
    assert ANALYST in analyst.page.get_by_test_id("stSidebar").inner_text()
    with analyst.page.expect_download() as export:
        analyst.page.get_by_role("button", name="Export the bids").click()
    assert len(export.value.path().read_text().splitlines()) == len(bids) + 1
    assert manager.page.request.get(export.value.url).status == 403

    second = driver.Tab(analyst.page.context, address, also=issuer).open("upload")
    bids.assign(title="A long title. " * 300).to_csv(large := tmp_path / "large.csv", index=False)
    assert large.stat().st_size > 2**21
    second.page.locator("input[type=file]").set_input_files(large)
    driver.expect(second.page.get_by_text(f"Found {len(bids):,} bids")).to_be_visible()

    button = rename(analyst)
    second.settle().page.get_by_role("link", name="Sign out").click()
    second.page.wait_for_url(f"{issuer}/oauth2/end_session*")
    button.click()
    driver.expect(analyst.page.get_by_role("heading", name="Please sign in")).to_be_visible()
    assert "/datasets?tab=Manage" in analyst.page.url
    assert analyst.page.request.get(export.value.url).status == 401
    second.page.go_back()
    driver.expect(second.page.get_by_role("heading", name="Please sign in")).to_be_visible()

    administrator = signed_in(chromium, address, issuer, "administrator", "activity")
    assert all(part in administrator.text for part in (ANALYST, "id-of-analyst", "signed out"))
    button = rename(administrator.click("Datasets", "link").click("Manage", "tab"))
    file.write_text(file.read_text().replace("id-of-administrator", ""))
    button.click()
    driver.expect(administrator.page.get_by_role("heading", name="has no role")).to_be_visible()
    assert [dataset.name for dataset in datasets.list_all()] == ["bids"]
    assert manager.outside + analyst.outside + administrator.outside == []
    for tab in (manager, analyst, administrator):
        tab.page.context.close()

    logged = [(entry["who"], entry["event"], entry["subject"]) for entry in access.logged()]
    assert [entry for entry in logged if entry[1].startswith("signed")] == [
        (MANAGER, "signed in", "as manager"),
        (ANALYST, "signed in", "as analyst"),
        (ANALYST, "signed out", ""),
        (ADMINISTRATOR, "signed in", "as administrator"),
    ]
    exported = (ANALYST, "exported", "bids.csv from /datasets?tab=Manage&dataset=bids")
    assert logged.count(exported) == 1
