"""Start Streamlit behind a gate, with the product's own privacy settings."""

import os
import secrets
import ssl
import threading
import webbrowser
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
from starlette.middleware import Middleware
from streamlit.web.server.starlette.starlette_server import UvicornRunner

from bidscreen import access
from bidscreen.errors import InputError
from bidscreen.paths import SITE
from bidscreen.store.workspace import catalogue
from bidscreen.ui.server import settings, team_gate
from bidscreen.ui.server.owner_gate import OwnerGate
from bidscreen.ui.server.sign_ins import SignIns
from bidscreen.workflows import uploads
from bidscreen.workflows.checking import team_benchmark
from bidscreen.workflows.team_file import Team


def serve(port: int | None, open_browser: bool) -> None:
    settings.forget_variables()
    chosen = {"server.headless": not open_browser} | ({"server.port": port} if port else {})
    _run(for_the_owner(chosen))


def for_the_owner(chosen: Mapping[str, object] | None = None) -> dict[str, Any]:
    """The arguments of `st.App`. Without `chosen`, what `streamlit run` was told holds."""
    settings.pin(settings.typed() if chosen is None else chosen)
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


def serve_team(team: Team) -> None:
    if team.workspace:
        os.environ["BIDSCREEN_WORKSPACE"] = str(team.workspace)
    _try_certificate(team)
    sign_ins = SignIns(team)
    # This also makes the workspace, or names what is wrong with it before anybody signs in.
    with catalogue():
        access.log_file().touch(0o600)
    settings.forget_variables()
    settings.pin(_settings_of(team))
    access.identify_with(partial(team_gate.user, sign_ins))

    @asynccontextmanager
    async def lifespan(app: st.App) -> AsyncIterator[None]:
        print(f"bidscreen serves the team at {team.url}", flush=True)
        uploads.keep_sweeping()
        team_benchmark.keep_ready(team.dataset)
        yield

    gate = Middleware(team_gate.TeamGate, sign_ins=sign_ins)
    _run({"middleware": [gate], "lifespan": lifespan})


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
        "server.trustedUserHeaders": {team_gate.KEY_HEADER: team_gate.KEY_HEADER},
        **{name: str(path) for name, path in files},
    }


def _run(arguments: dict[str, Any]) -> None:
    UvicornRunner(st.App(SITE / "app.py", **arguments)).run()
