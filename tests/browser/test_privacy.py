"""Both ways of starting the dashboard keep it to its owner on this machine."""

import http.client
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlparse

import pytest
import requests
from streamlit import net_util
from streamlit.web.server import server_util

from bidscreen.ui import streamlit_internals
from testbed import ROOT, driver

STARTS = {
    "bidscreen": driver.DASHBOARD,
    "streamlit": [
        *[sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")],
        *["--server.headless=true", "--server.port"],
    ],
}


def handshake(port, host, **more):
    """Ask our own server for a session, under the given Host name."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    headers = {"Host": host, "Sec-WebSocket-Key": "A" * 22 + "==", **upgrade, **more}
    connection.request("GET", "/_stcore/stream", headers=headers)
    status = connection.getresponse().status
    connection.close()
    return status


LOOSE = """
[server]
enableCORS = false
enableXsrfProtection = false
enableAgentApi = true
corsAllowedOrigins = ["http://bids.example"]
baseUrlPath = "elsewhere"
[theme]
font = "Remote:http://127.0.0.1:9/font.css"
"""


@pytest.fixture(scope="module", params=STARTS)
def started(request, tmp_path_factory):
    """The address and key of a server whose working folder tries to open it up."""
    folder = tmp_path_factory.mktemp("work")
    (folder / ".streamlit").mkdir()
    (folder / ".streamlit" / "config.toml").write_text(LOOSE)
    with (
        (folder / "printed").open("w") as printed,
        driver.server(folder / "workspace", STARTS[request.param], stdout=printed) as address,
    ):
        assert requests.get(f"{address}/_stcore/health", timeout=120).ok
        yield address, re.search(r"\?key=(\S+)", (folder / "printed").read_text())[1]


def as_another_account(address, path, *options):
    fetch = ["curl", "--silent", "--noproxy", "*", "--write-out", "%{http_code}", *options]
    return subprocess.check_output([*fetch, address + path], user="nobody", text=True)


def test_another_account_gets_no_page_session_or_download(started):
    if not (os.name == "posix" and os.geteuid() == 0 and shutil.which("curl")):
        pytest.skip("it takes root and curl to act as another account")
    address, key = started
    assert as_another_account(address, "/overview").endswith("403")
    assert as_another_account(address, "/media/0123.csv").endswith("403")
    upgrade = ["Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13"]
    headers = [f"-H{line}" for line in [*upgrade, f"Sec-WebSocket-Key: {'A' * 22}=="]]
    assert as_another_account(address, "/_stcore/stream", "-m", "20", *headers).endswith("403")
    assert as_another_account(address, f"/?key={key}", "-L", "-b", "").endswith("200")


def test_the_key_lets_in_where_the_account_cannot_be_told(started):
    address, key = started
    tunnel = requests.Session()
    tunnel.headers["X-Forwarded-For"] = "127.0.0.1"
    for path in ("/", "/?key=wrong", "/?key=é"):
        refusal = tunnel.get(address + path)
        assert refusal.status_code == 403 and "link with a key" in refusal.text
    assert key not in refusal.text
    assert tunnel.get(f"{address}/review?key={key}&tab=a").url == f"{address}/review?tab=a"
    assert tunnel.get(f"{address}/overview").ok


def test_the_owner_gets_a_page_that_fetches_nothing(started, chromium):
    tab = driver.Tab(chromium, started[0]).open("check")
    assert "Do these bids look agreed?" in tab.text
    assert "Upload your bids" in tab.click("bidscreen", "link").text
    assert tab.outside == []
    tab.page.close()


def test_the_server_listens_on_loopback_and_takes_local_names_only(started):
    address = started[0]
    port = urlparse(address).port
    assert handshake(port, f"localhost:{port}") == 101
    assert handshake(port, f"localhost:{port}", Origin=f"http://localhost:{port}") == 101
    assert handshake(port, f"bids.example:{port}") == 403
    for origin in ("http://bids.example", f"http://localhost:{port + 1}"):
        assert handshake(port, f"localhost:{port}", Origin=origin) == 403
    assert requests.get(address, headers={"Host": "bids.example"}).status_code == 403
    if sys.platform == "linux":
        sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        listening = {s[1] for s in sockets if s[1].endswith(f":{port:04X}") and s[3] == "0A"}
        assert listening == {f"0100007F:{port:04X}"}


def test_a_foreign_origin_makes_no_address_lookup(monkeypatch):
    lookups = []
    for name in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, name, lambda: lookups.append("asked"))
    monkeypatch.setattr(requests, "get", lambda *_, **__: pytest.fail("a request was made"))
    assert not server_util.is_url_from_allowed_origins("http://bids.example")
    assert lookups
    lookups.clear()
    streamlit_internals.stop_address_lookups()
    assert not server_util.is_url_from_allowed_origins("http://bids.example")
    assert not lookups
