"""The two servers, for one user and for a team. Each request passes a gate before Streamlit."""

from html import escape

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bidscreen.ui.streamlit_internals import is_host_allowed

_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>bidscreen</title>
<meta name="viewport" content="width=device-width">
<body style="font: 16px/1.5 sans-serif; color: #1c2733; max-width: 34rem; margin: 15vh auto">
<p style="font-size: 1.45rem; font-weight: 700; color: #0b62a4">bidscreen</p>
<h1 style="font-size: 1.35rem">{headline}</h1><p>{detail}</p>{link}</body></html>"""
_BUTTON = (
    '<a href="{address}" style="background: #0b62a4; color: white; padding: 0.6rem 1.2rem; '
    'border-radius: 6px; text-decoration: none; display: inline-block">{label}</a>'
)


def notice(status: int, headline: str, detail: str, label: str = "", address: str = "") -> Response:
    link = _BUTTON.format(address=escape(address), label=escape(label)) if label else ""
    page = _PAGE.format(headline=escape(headline), detail=escape(detail), link=link)
    return HTMLResponse(page, status)


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.append("content-security-policy", "frame-ancestors 'self'")
                # A page or download that the browser kept would outlast a sign-out.
                if message["status"] >= 400 or not scope["path"].startswith("/static/"):
                    headers["cache-control"] = "no-store"
            await send(message)

        request = HTTPConnection(scope)
        answer = await self._answer(request)
        if isinstance(answer, Response) and scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await answer(scope, receive, with_headers)

    async def _answer(self, request: HTTPConnection) -> ASGIApp:
        origin = request.headers.get("origin")
        if not is_host_allowed(request.headers.get("host")):
            return PlainTextResponse("bidscreen does not answer to this name.", 403)
        # Streamlit alone would trust a page on any port of this machine, whoever serves it.
        if origin is not None and not self.is_own(origin, request):
            return PlainTextResponse("bidscreen does not answer other web pages.", 403)
        if request.scope["path"] == "/_stcore/health":
            return self.app
        return await self.admit(request)

    def is_own(self, origin: str, request: HTTPConnection) -> bool:
        """Whether a page of this origin is the dashboard itself."""
        return origin.partition("://")[2] == request.headers.get("host")

    async def admit(self, request: HTTPConnection) -> ASGIApp:
        """`self.app` to let the request through, or a response that refuses it."""
        raise NotImplementedError
