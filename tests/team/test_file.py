"""The team's file, and when the server refuses to start."""

import socket
import ssl
import sys

import pytest

from bidscreen.ui import streamlit_internals
from bidscreen.workflows import team_file
from testbed import driver
from tests.support import run

SIGN_IN = '[sign_in]\nissuer = "https://id.example.org"\nclient_id = "a"\nclient_secret = "b"\n'
ROLES = '[roles]\nanalyst = ["Analyst@example.org"]\nmanager = ["analyst@example.org", ""]\n'
LOCAL = 'url = "http://localhost:8501"\n'
PUBLIC = 'url = "https://bids.example.org"\n'
PROXY = "behind_proxy = true\n"
NOT_PEM = '[tls]\ncertificate = "team.toml"\nkey = "team.toml"\n'
ENTRA_ID = SIGN_IN.replace("id.example.org", "login.microsoftonline.com/{}/v2.0")
OID = 'claim = "oid"\n'
REFUSED = [
    (LOCAL + ENTRA_ID.format("common") + OID + ROLES, "any organisation"),
    (LOCAL + ENTRA_ID.format("Organizations") + OID + ROLES, "your own tenant"),
    (LOCAL + ENTRA_ID.format("0123") + ROLES, 'claim = "oid"'),
    (LOCAL + SIGN_IN + 'claim = "name"\n' + ROLES, "choose their own"),
    (LOCAL + ROLES, "without sign-in"),
    (LOCAL + SIGN_IN.replace('"b"', '""') + ROLES, "client_secret"),
    (LOCAL + SIGN_IN, "Nobody has a role"),
    (LOCAL + 'listen = "0.0.0.0"\n' + SIGN_IN + ROLES, "encrypted"),
    (LOCAL + 'listen = ""\n' + SIGN_IN + ROLES, "encrypted"),
    (PUBLIC + SIGN_IN + ROLES, "encrypted"),
    (PUBLIC.replace("https", "http") + PROXY + SIGN_IN + ROLES, "https://"),
    (PUBLIC + 'behind_proxy = "false"\n' + SIGN_IN + ROLES, "true or false"),
    (PUBLIC + PROXY + SIGN_IN.replace("https://id.example.org", "http://localhost") + ROLES, "iss"),
    (PUBLIC + SIGN_IN + ROLES + '[tls]\ncertificate = "none.pem"\n', "PEM file"),
    (PUBLIC + SIGN_IN + ROLES + NOT_PEM, "belong together"),
    (LOCAL.replace("8501", "8501/bids") + SIGN_IN + ROLES, "no path"),
    (LOCAL + SIGN_IN + ROLES.replace("manager", "admin"), "“admin” under [roles]"),
    (LOCAL + SIGN_IN + '[roles]\nanalyst = "a@example.org"', "a list"),
    (LOCAL + SIGN_IN.replace("id.example.org", "[tenant]") + ROLES, "not an address"),
    (SIGN_IN + ROLES, "“url”"),
    ("url = ", "TOML"),
]


@pytest.fixture(autouse=True)
def only_loopback_and_no_server(monkeypatch):
    look_up = socket.getaddrinfo

    def on_loopback(host, *more, **options):
        assert host == "127.0.0.1", "the file must be refused before any request"
        return look_up(host, *more, **options)

    monkeypatch.setattr(socket, "getaddrinfo", on_loopback)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(
        streamlit_internals, "pin_settings", lambda _: pytest.fail("the server started")
    )


@pytest.mark.parametrize(("text", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_an_unsafe_or_unclear_file_starts_nothing(tmp_path, workspace, text, cause):
    (tmp_path / "team.toml").write_text(text)
    outcome = run("serve", "--config", tmp_path / "team.toml")
    assert outcome.exit_code == 2 and cause in outcome.output
    assert not workspace.exists()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda said: said | {"issuer": said["issuer"] + "/{tenantid}/v2.0"}, "any organisation"),
        (lambda said: said | {"issuer": said["issuer"] + "/other"}, "calls itself"),
        (lambda said: said | {"token_endpoint": "http://127.0.0.1/token"}, "must use https://"),
        (lambda said: said | {"jwks_uri": None}, "names no “jwks_uri”"),
        (lambda said: "<html>", "not JSON"),
        (lambda said: ("", 404), "status 404"),
        ("untrusted", "certificate that is not trusted"),
        ("down", "cannot be reached"),
    ],
)
def test_a_fault_of_the_provider_is_named_at_the_start(
    provider, tmp_path, monkeypatch, fault, cause
):
    if fault == "untrusted":
        monkeypatch.delenv("SSL_CERT_FILE")
    elif fault == "down":
        monkeypatch.setattr(provider, "issuer", f"https://127.0.0.1:{driver.free_port()}")
    else:
        monkeypatch.setitem(provider.faults, team_file.DISCOVERY, fault)
    (tmp_path / "team.toml").write_text(provider.file("http://localhost:8501") + ROLES)
    outcome = run("serve", "--config", tmp_path / "team.toml")
    assert outcome.exit_code == 2 and cause in outcome.output


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the system's store is no file")
def test_the_systems_certificates_are_trusted(provider, tmp_path, monkeypatch):
    for variable in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(variable, raising=False)
    system = ssl.get_default_verify_paths()._replace(openssl_cafile=str(provider.authority))
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: system)
    monkeypatch.setattr(streamlit_internals, "pin_settings", lambda _: sys.exit("started"))
    (tmp_path / "team.toml").write_text(provider.file("http://localhost:8501") + ROLES)
    assert run("serve", "--config", tmp_path / "team.toml").output == "started\n"


def test_roles_follow_the_file_and_a_verified_address(tmp_path):
    file = tmp_path / "team.toml"
    file.write_text('url = "https://Bids.example.org:443/"\n' + PROXY + SIGN_IN + ROLES)
    team = team_file.read(file)
    assert (team.url, team.listen, team.port) == ("https://bids.example.org", "127.0.0.1", 8501)
    analyst = {"sub": "1", "email": "ANALYST@example.org", "email_verified": True}
    assert team.user_of(analyst).role == "analyst"
    assert team.user_of(analyst | {"email": ""}).role == ""
    file.write_text(PUBLIC + PROXY + SIGN_IN)
    assert team.user_of(analyst).role == ""


@pytest.mark.parametrize(
    ("claim", "given", "role"),
    [
        ("sub", "Kim", "analyst"),
        ("sub", "kim", ""),
        ("upn", "KIM", "analyst"),
        ("upn", "\u212aim", ""),
    ],
)
def test_only_sub_minds_capitals(tmp_path, claim, given, role):
    file = tmp_path / "team.toml"
    file.write_text(f'{LOCAL}{SIGN_IN}claim = "{claim}"\n[roles]\nanalyst = ["Kim"]')
    assert team_file.read(file).user_of({"sub": "1", claim: given}).role == role
