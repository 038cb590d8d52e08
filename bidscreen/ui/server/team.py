"""A team's server lets in those who have signed in and have a role, at every request and click."""

import os
import ssl
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from email.message import EmailMessage
from functools import partial
from urllib.parse import unquote_plus, urlencode, urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bidscreen import access
from bidscreen.documents import reading
from bidscreen.errors import InputError
from bidscreen.store.workspace import catalogue
from bidscreen.ui import streamlit_internals
from bidscreen.ui.server import Gate, notice
from bidscreen.ui.server.sign_ins import SignIns
from bidscreen.workflows import team_benchmark, uploads
from bidscreen.workflows.team_file import Team

# The gate hands Streamlit a connection's sign-in in this header, which `st.user` then holds.
_KEY_HEADER = "x-bidscreen-sign-in"
_MOST_DOWNLOADS = 200
_MOST_BYTES_OF_AN_OFFER = (reading.MEGABYTES + 1) * 2**20
# A download is made in a thread of its connection, and not in a run of the page.
_key_of_connection = ContextVar("key", default="")


def serve(team: Team) -> None:
    if team.workspace:
        os.environ["BIDSCREEN_WORKSPACE"] = str(team.workspace)
    _try_certificate(team)
    sign_ins = SignIns(team)
    # This also makes the workspace, or names what is wrong with it before anybody signs in.
    with catalogue():
        access.log_file().touch(0o600)
    streamlit_internals.forget_variables()
    streamlit_internals.pin_settings(_settings_of(team))
    access.identify_with(partial(_user, sign_ins))

    @asynccontextmanager
    async def lifespan(app: st.App) -> AsyncIterator[None]:
        print(f"bidscreen serves the team at {team.url}", flush=True)
        uploads.keep_sweeping()
        team_benchmark.keep_ready(team.dataset)
        yield

    gate = Middleware(TeamGate, sign_ins=sign_ins)
    streamlit_internals.run_server(middleware=[gate], lifespan=lifespan)


def _try_certificate(team: Team) -> None:
    try:
        if team.tls:
            ssl.create_default_context(ssl.Purpose.CLIENT_AUTH).load_cert_chain(*team.tls, "")
    except ssl.SSLError as error:
        raise InputError(
            "Under [tls], “certificate” and “key” must be PEM files that belong together, and "
            "the key must have no password."
        ) from error


def _settings_of(team: Team) -> dict[str, object]:
    files = zip(("server.sslCertFile", "server.sslKeyFile"), team.tls or (), strict=False)
    return {
        "server.headless": True,
        "server.address": team.listen,
        "server.port": team.port,
        "server.allowedHosts": [urlsplit(team.url).hostname, team.listen, "localhost", "127.0.0.1"],
        "server.corsAllowedOrigins": [team.url],
        "server.trustedUserHeaders": {_KEY_HEADER: _KEY_HEADER},
        **{name: str(path) for name, path in files},
    }


def _user(sign_ins: SignIns) -> access.User:
    """Who is asking. Nobody, where that cannot be told."""
    in_a_page = streamlit_internals.in_a_page()
    return sign_ins.user(str(st.user.get(_KEY_HEADER)) if in_a_page else _key_of_connection.get())


class TeamGate(Gate):
    def __init__(self, app: ASGIApp, sign_ins: SignIns) -> None:
        super().__init__(app)
        self.team, self.sign_ins = sign_ins.team, sign_ins
        self.routes = {
            "/sign-in": sign_ins.begin,
            "/oauth2callback": sign_ins.finish,
            "/sign-out": sign_ins.sign_out,
        }
        self.downloads: dict[access.User, deque[str]] = {}
        self.last_download: dict[access.User, tuple[str, float]] = {}

    def is_own(self, origin: str, request: HTTPConnection) -> bool:
        return origin == self.team.url

    async def admit(self, request: HTTPConnection) -> ASGIApp:
        path = request.scope["path"]
        if path in self.routes:
            return await self.routes[path](request)
        key = self.sign_ins.key_of(request)
        sign_in = self.sign_ins.get(key)
        # A tab that has lost its connection asks for this, and shows the answer.
        if not sign_in and path == "/_stcore/host-config":
            return JSONResponse("Your sign-in has ended. Reload the page to sign in again.", 401)
        if not sign_in:
            link = urlencode({"to": f"{path}?{request.url.query}".rstrip("?")})
            detail = "This is a team's server. Use your organisation's account."
            return notice(401, "Please sign in.", detail, "Sign in", f"/sign-in?{link}")
        try:
            who = self.team.user_of(sign_in.claims)
        except InputError:
            detail = "An administrator must mend the team's file. Until then, nobody gets in."
            return notice(503, "The roles cannot be read.", detail)
        if not who.role:
            why = self.team.why_no_role(sign_in.claims)
            return notice(403, f"{who.name} has no role here.", why, "Sign out", "/sign-out")
        if request.scope["type"] == "websocket":
            return partial(self._session, who, key)
        if path.startswith("/media/"):
            if path in self.downloads.get(who, ()):
                return partial(self._download, who)
            return notice(403, "This download is not yours.", "Ask for it again on its page.")
        if path.startswith("/_stcore/upload_file") and not who.may("import"):
            # A manager uploads nothing but the offers of a check.
            size = request.headers.get("content-length", "")
            fits = size.isdecimal() and int(size) <= _MOST_BYTES_OF_AN_OFFER
            if not fits and request.scope["method"] != "DELETE":
                return notice(403, "Your role does not let you upload so large a file.", "")
        return self.app

    async def _session(
        self, who: access.User, key: str, scope: Scope, receive: Receive, send: Send
    ) -> None:
        """After a sign-out or a change of role, the next click does nothing but reload the page."""
        MutableHeaders(scope=scope)[_KEY_HEADER] = key
        _key_of_connection.set(key)
        offered = self.downloads.setdefault(who, deque(maxlen=_MOST_DOWNLOADS))

        async def checking() -> Message:
            message = await receive()
            if message["type"] != "websocket.receive" or self.sign_ins.user(key) == who:
                return message
            await send({"type": "websocket.send", "bytes": streamlit_internals.reload_message()})
            await send({"type": "websocket.close", "code": 1008})
            return {"type": "websocket.disconnect", "code": 1008}

        async def noting(message: Message) -> None:
            if address := streamlit_internals.download_in(message.get("bytes") or b""):
                offered.append(address)
            await send(message)

        await self.app(scope, checking, noting)

    async def _download(self, who: access.User, scope: Scope, receive: Receive, send: Send) -> None:
        async def logging(message: Message) -> None:
            sent = message.get("status") in (200, 206) and scope["method"] == "GET"
            if sent and not self._is_repeat(who, scope["path"]):
                name = _file_name(dict(message["headers"]))
                access.log("exported", f"{name} from {_page_of(scope)}", who)
            await send(message)

        await self.app(scope, receive, logging)

    def _is_repeat(self, who: access.User, path: str) -> bool:
        """A browser fetches a file twice for one click."""
        last, at = self.last_download.get(who, ("", 0))
        self.last_download[who] = path, time.monotonic()
        return path == last and time.monotonic() - at < 10


def _page_of(scope: Scope) -> str:
    """As the browser tells it. Its address names the dataset and the filters."""
    page = urlsplit(HTTPConnection(scope).headers.get("referer", ""))
    return unquote_plus(f"{page.path}?{page.query}".strip("?"))[:300] or "no page"


def _file_name(headers: dict[bytes, bytes]) -> str:
    parsed = EmailMessage()
    parsed["Content-Disposition"] = headers.get(b"content-disposition", b"").decode("latin-1")
    return parsed.get_filename() or "a file"
