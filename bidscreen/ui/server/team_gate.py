"""A team's server lets in those who have signed in and have a role, at every request and click."""

import time
from collections import deque
from contextvars import ContextVar
from email.message import EmailMessage
from functools import partial
from urllib.parse import unquote_plus, urlencode, urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.scriptrunner import get_script_run_ctx

from bidscreen import access
from bidscreen.errors import InputError
from bidscreen.ui.server.gate import Gate, notice
from bidscreen.ui.server.sign_ins import SignIns

# The gate hands Streamlit a connection's sign-in in this header, which `st.user` then holds.
KEY_HEADER = "x-bidscreen-sign-in"
_MOST_DOWNLOADS = 200
# A download is made in a thread of its connection, and not in a run of the page.
_key_of_connection = ContextVar("key", default="")


def user(sign_ins: SignIns) -> access.User:
    """Who is asking. Nobody, where that cannot be told."""
    in_a_page = get_script_run_ctx(suppress_warning=True) is not None
    return sign_ins.user(str(st.user.get(KEY_HEADER)) if in_a_page else _key_of_connection.get())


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
            return notice(403, "Your role does not let you upload.", "Ask an administrator.")
        return self.app

    async def _session(
        self, who: access.User, key: str, scope: Scope, receive: Receive, send: Send
    ) -> None:
        """After a sign-out or a change of role, the next click does nothing but reload the page."""
        MutableHeaders(scope=scope)[KEY_HEADER] = key
        _key_of_connection.set(key)
        offered = self.downloads.setdefault(who, deque(maxlen=_MOST_DOWNLOADS))

        async def checking() -> Message:
            message = await receive()
            if message["type"] != "websocket.receive" or self.sign_ins.user(key) == who:
                return message
            reload = ForwardMsg()
            # An empty address is the page's own.
            reload.auth_redirect.url = ""
            await send({"type": "websocket.send", "bytes": reload.SerializeToString()})
            await send({"type": "websocket.close", "code": 1008})
            return {"type": "websocket.disconnect", "code": 1008}

        async def noting(message: Message) -> None:
            if address := _download_in(message.get("bytes") or b""):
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


def _download_in(sent: bytes) -> str:
    """The address of the file that a message to the browser offers, if it offers one."""
    if b"/media/" not in sent:
        return ""
    message = ForwardMsg.FromString(sent)
    made_on_the_click = message.backend_operation_response.deferred_file.url
    return made_on_the_click or message.delta.new_element.download_button.url


def _page_of(scope: Scope) -> str:
    """As the browser tells it. Its address names the dataset and the filters."""
    page = urlsplit(HTTPConnection(scope).headers.get("referer", ""))
    return unquote_plus(f"{page.path}?{page.query}".strip("?"))[:300] or "no page"


def _file_name(headers: dict[bytes, bytes]) -> str:
    parsed = EmailMessage()
    parsed["Content-Disposition"] = headers.get(b"content-disposition", b"").decode("latin-1")
    return parsed.get_filename() or "a file"
