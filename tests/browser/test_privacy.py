"""Both ways of starting the dashboard keep it to this machine."""

import http.client
import sys
from pathlib import Path
from urllib.parse import urlparse

import pytest
import requests
from streamlit import net_util
from streamlit.web.server import server_util

from bidscreen.ui import launcher
from tests.browser import driver
from tests.support import ROOT

STARTS = {
    "bidscreen": [sys.executable, "-m", "bidscreen", "app", "--no-browser", "--port"],
    "streamlit": [
        *[sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")],
        *["--server.headless=true", "--server.port"],
    ],
}


def handshake(port, host):
    """Ask our own server for a session, under the given Host name."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    headers = {"Host": host, "Sec-WebSocket-Key": "A" * 22 + "==", **upgrade}
    connection.request("GET", "/_stcore/stream", headers=headers)
    status = connection.getresponse().status
    connection.close()
    return status


@pytest.mark.parametrize("start", STARTS)
def test_the_server_listens_on_loopback_and_takes_local_names_only(workspace, start):
    with driver.server(workspace, STARTS[start]) as address:
        port = urlparse(address).port
        assert handshake(port, f"localhost:{port}") == 101
        assert handshake(port, f"bids.example:{port}") == 403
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
    launcher.stop_address_lookups()
    assert not server_util.is_url_from_allowed_origins("http://bids.example")
    assert not lookups
