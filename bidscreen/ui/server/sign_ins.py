"""Who is signed in. A cookie holds only a random key, so a sign-in that ends here ends everywhere.

Nothing is stored, so a restart signs everybody out.
"""

import logging
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response

from bidscreen import access
from bidscreen.errors import InputError
from bidscreen.ui.server import notice
from bidscreen.ui.server.provider import Provider
from bidscreen.workflows.team_file import Claims, Team

# A sign-in must not long outlive an account that was closed at the provider.
SIGNED_IN_SECONDS = 12 * 3600
_MOST_ATTEMPTS = 1000


@dataclass(frozen=True)
class SignIn:
    claims: Claims
    id_token: str
    ends_at: float


class _Attempt(NamedTuple):
    """A sign-in that is away at the provider. Only the browser that began it may finish it."""

    browser: str
    link: str
    begun: dict[str, str]


class SignIns:
    def __init__(self, team: Team) -> None:
        self.team, self.provider = team, Provider(team)
        self.secure = team.url.startswith("https")
        # The prefix keeps other hosts from setting it. The port keeps two servers on one apart.
        self.cookie = f"{'__Host-' if self.secure else ''}bidscreen_{team.port}"
        self.browser_cookie = f"{self.cookie}_browser"
        self._current: dict[str, SignIn] = {}
        self._attempts: dict[str, _Attempt] = {}

    def key_of(self, request: HTTPConnection) -> str:
        return request.cookies.get(self.cookie, "")

    def get(self, key: str) -> SignIn | None:
        found = self._current.get(key)
        return found if found and time.time() < found.ends_at else None

    def user(self, key: str) -> access.User:
        """Nobody, once the sign-in has ended or while the roles cannot be read."""
        with suppress(InputError):
            if found := self.get(key):
                return self.team.user_of(found.claims)
        return access.User("")

    async def begin(self, request: HTTPConnection) -> Response:
        browser = request.cookies.get(self.browser_cookie) or secrets.token_urlsafe()
        link = f"{self.team.url}/{request.query_params.get('to', '').lstrip('/')}"
        begun = await self.provider.begin()
        self._attempts[begun["state"]] = _Attempt(browser, link, begun)
        if len(self._attempts) > _MOST_ATTEMPTS:
            del self._attempts[next(iter(self._attempts))]
        return self._redirect(begun["url"], self.browser_cookie, browser)

    async def finish(self, request: HTTPConnection) -> Response:
        # The provider comes back here after a sign-out too.
        if not {"code", "error"} & set(request.query_params):
            return RedirectResponse(self.team.url, 303)
        attempt = self._attempts.pop(request.query_params.get("state", ""), None)
        if not attempt or attempt.browser != request.cookies.get(self.browser_cookie):
            why = "It was used before, or begun in another browser, without cookies or before the "
            return self._failure(why + "server was restarted.", self.team.url)
        try:
            claims, id_token = await self.provider.finish(attempt.begun, dict(request.query_params))
        except InputError as error:
            logging.getLogger(__name__).warning("A sign-in failed: %r", str(error))
            return self._failure(str(error), attempt.link)
        # Somebody else's tabs must not stay open in this browser, out of reach of “Sign out”.
        before = self.get(self.key_of(request))
        if before and before.claims["sub"] != claims["sub"]:
            self._end(before)
        self._current = {key: one for key, one in self._current.items() if self.get(key)}
        key = secrets.token_urlsafe()
        self._current[key] = SignIn(claims, id_token, time.time() + SIGNED_IN_SECONDS)
        role = self.user(key).role
        event = ("signed in", f"as {role}") if role else ("was refused", "no role")
        access.log(*event, who=self.team.person_of(claims))
        return self._redirect(attempt.link, self.cookie, key)

    async def sign_out(self, request: HTTPConnection) -> Response:
        if not (found := self.get(self.key_of(request))):
            return RedirectResponse(self.team.url, 303)
        # A link on some other web page must not throw anybody out.
        if request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
            return notice(200, "Sign out?", "It holds in every browser.", "Sign out", "/sign-out")
        self._end(found)
        if address := self.provider.sign_out_address(found.id_token):
            return RedirectResponse(address, 303)
        detail = "You may still be signed in at your provider. Sign out there on a shared computer."
        return notice(200, "You have signed out of bidscreen.", detail, "Sign in", "/sign-in")

    def _end(self, ended: SignIn) -> None:
        """Every sign-in of that person, in any browser."""
        sub = ended.claims["sub"]
        self._current = {key: one for key, one in self._current.items() if one.claims["sub"] != sub}
        access.log("signed out", who=self.team.person_of(ended.claims))

    def _redirect(self, address: str, cookie: str, value: str) -> Response:
        response = RedirectResponse(address, 303)
        response.set_cookie(cookie, value, httponly=True, secure=self.secure, samesite="lax")
        return response

    def _failure(self, why: str, link: str) -> Response:
        return notice(401, "The sign-in failed.", why, "Try again", link)
