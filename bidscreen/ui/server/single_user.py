"""The dashboard of one user lets in their own account, or whoever has its key."""

import secrets
import threading
import webbrowser
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any

import psutil
import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp

from bidscreen.ui import streamlit_internals
from bidscreen.ui.server import Gate, notice
from bidscreen.workflows import uploads

Address = tuple[str, int]
# Streamlit's own scripts, which hold no data. A page takes dozens, and each lookup is slow.
_SCRIPTS = ("/static/js/", "/static/css/", "/static/media/")


def serve(port: int | None, open_browser: bool) -> None:
    streamlit_internals.forget_variables()
    chosen = {"server.headless": not open_browser} | ({"server.port": port} if port else {})
    streamlit_internals.run_server(**app_arguments(chosen))


def app_arguments(chosen: Mapping[str, object] | None = None) -> dict[str, Any]:
    """The arguments of `st.App`. Without `chosen`, what `streamlit run` was told holds."""
    streamlit_internals.pin_settings(chosen or streamlit_internals.settings_from_the_command_line())
    key = secrets.token_urlsafe(24)

    @asynccontextmanager
    async def lifespan(app: st.App) -> AsyncIterator[None]:
        scheme = "https" if st.get_option("server.sslCertFile") else "http"
        address = f"{scheme}://127.0.0.1:{st.get_option('server.port')}"
        print(f"bidscreen is open at {address}, for your account only.")
        print(f"From a container or through a tunnel, use {address}/?key={key}", flush=True)
        uploads.keep_sweeping()
        if not st.get_option("server.headless"):
            # Without the key: other accounts can read a browser's command line.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        yield

    return {"middleware": [Middleware(OwnerGate, key=key)], "lifespan": lifespan}


class OwnerGate(Gate):
    def __init__(self, app: ASGIApp, key: str) -> None:
        super().__init__(app)
        self.key = key
        # Cookies know no ports, so two dashboards must not share a name.
        self.cookie = f"bidscreen_{secrets.token_hex(4)}"

    async def admit(self, request: HTTPConnection) -> ASGIApp:
        path = request.scope["path"]
        if self._is_key(request.query_params.get("key")):
            return self._with_cookie(request)
        if self._is_key(request.cookies.get(self.cookie)) or _is_script(path):
            return self.app
        if await run_in_threadpool(_is_the_owners, request):
            return self.app
        return notice(
            403,
            "This dashboard belongs to another account.",
            "If you started it yourself, in a container or through a tunnel, it cannot tell your "
            "account. Open the link with a key that it printed at its start.",
        )

    def _is_key(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), self.key.encode())

    def _with_cookie(self, request: HTTPConnection) -> Response:
        """The key leaves the address, where it would be copied along with a link."""
        bare = request.url.remove_query_params("key")
        response = RedirectResponse(f"/{bare.path.lstrip('/')}?{bare.query}".rstrip("?"), 303)
        response.set_cookie(self.cookie, self.key, httponly=True)
        return response


def _is_script(path: str) -> bool:
    return path.startswith(_SCRIPTS) and ".." not in path and path.count("/") == 3


def _is_the_owners(request: HTTPConnection) -> bool:
    client, server = request.scope.get("client"), request.scope.get("server")
    # Uvicorn takes the client's address from this header, so a caller could forge it.
    if "x-forwarded-for" in request.headers or not client or not server:
        return False
    with suppress(psutil.Error):
        owner = psutil.Process().username()
        return any(one.username() == owner for one in _callers(tuple(client), tuple(server)))
    return False


def _callers(client: Address, server: Address) -> Iterator[psutil.Process]:
    """The processes at the other end of this connection, as far as the system shows them."""
    try:
        for one in psutil.net_connections("tcp"):
            if (one.laddr, one.raddr) == (client, server) and one.pid:
                yield psutil.Process(one.pid)
    except psutil.AccessDenied:
        # macOS lists connections only process by process, and only for one's own.
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                ends = [(one.laddr, one.raddr) for one in process.net_connections("tcp")]
                if (client, server) in ends:
                    yield process
