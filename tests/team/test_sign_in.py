"""Signing in and out at a running server."""

import sys
from html import unescape
from urllib.parse import parse_qs, urlsplit

import pytest
import requests
from joserfc import jwt
from joserfc.jwk import RSAKey
from oidc_provider_mock._storage import storage

from bidscreen import access
from bidscreen.ui.server import sign_ins
from bidscreen.workflows import team_file
from testbed import driver, servers
from testbed.servers import Browser
from tests.browser.test_privacy import handshake

ANALYST = "analyst@example.org"
ROLES = f'[roles]\nanalyst = ["{ANALYST}"]\n[groups]\nmanager = ["/buying"]\n'


@pytest.fixture(scope="module")
def served(provider, tmp_path_factory):
    port, workspace = driver.free_port(), tmp_path_factory.mktemp("team") / "workspace"
    address = f"http://127.0.0.1:{port}"
    provider.knows("A1", email=ANALYST.upper(), email_verified=True, name="First Analyst")
    with servers.team(workspace, provider.file(address) + ROLES, port):
        yield address, workspace


@pytest.fixture
def address(served, monkeypatch):
    monkeypatch.setenv("BIDSCREEN_WORKSPACE", str(served[1]))
    return served[0]


def last_logged():
    return tuple(access.logged()[-1][key] for key in ("who", "account", "event"))


def test_a_link_survives_signing_in_and_leads_nowhere_else(address):
    link = f"{address}/firm?name=M%C3%BCller+%26+Co&dataset=a%2Fb"
    landed = Browser().sign_in(link, "A1")
    assert (landed.status_code, landed.url) == (200, link)
    assert last_logged() == (f"First Analyst ({ANALYST})", ANALYST, "signed in")

    browser = Browser()
    form = browser.get(f"{address}/sign-in", params={"to": "//127.0.0.1:1/"}).url
    assert "prompt" not in parse_qs(urlsplit(form).query)
    back = browser.post(form, data={"sub": "A1"}, allow_redirects=False).headers["location"]
    assert browser.get(back, allow_redirects=False).headers["location"].startswith(f"{address}/")


def test_signing_out_ends_every_sign_in_of_that_person(address, provider):
    provider.knows("M1", groups=["/buying"])
    here, at_home, colleague = Browser(), Browser(), Browser()
    for browser, sub in ((here, "A1"), (at_home, "A1"), (colleague, "M1")):
        assert browser.sign_in(address, sub).ok
    copied = {"Cookie": "; ".join(f"{name}={value}" for name, value in here.cookies.items())}
    host = urlsplit(address)
    assert requests.get(address, headers=copied).headers["cache-control"] == "no-store"
    assert handshake(host.port, host.netloc, **copied) == 101

    asked = here.get(f"{address}/sign-out", headers={"Sec-Fetch-Site": "cross-site"})
    assert "Sign out?" in asked.text and here.get(address).ok
    assert here.get(f"{address}/sign-out").url.startswith(f"{provider.issuer}/oauth2/end_session")
    assert last_logged() == (f"First Analyst ({ANALYST})", ANALYST, "signed out")
    for method, path in (
        ("GET", "/"),
        ("GET", "/media/a.csv"),
        ("PUT", "/_stcore/upload_file/a/b"),
    ):
        assert requests.request(method, address + path, headers=copied).status_code == 401
    assert handshake(host.port, host.netloc, **copied) == 403
    assert "Reload the page" in at_home.get(f"{address}/_stcore/host-config").json()
    assert at_home.get(address).status_code == 401 and colleague.get(address).ok
    assert "Please sign in" in here.get(f"{address}/oauth2callback").text


def test_a_manager_can_upload_only_what_states_the_size_of_an_offer(address, provider):
    provider.knows("M1", groups=["/buying"])
    manager, target = Browser(), f"{address}/_stcore/upload_file/a/b"
    assert manager.sign_in(address, "M1").ok
    assert "so large a file" not in manager.put(target, data=b"offer").text
    assert "so large a file" in manager.put(target, data=iter([b"of no stated size"])).text


def test_the_next_person_in_a_browser_ends_the_sign_in_of_the_last(address, provider):
    provider.knows("M1", groups="/buying")
    browser = Browser()
    forms = [browser.at_provider(address) for _ in range(2)]
    assert browser.post(forms[0], data={"sub": "A1"}).ok
    of_the_first = browser.cookies.copy()
    assert browser.post(forms[1], data={"sub": "M1"}).ok
    assert requests.get(address, cookies=of_the_first).status_code == 401


@pytest.mark.parametrize(
    ("claims", "why"),
    [
        ({"email": ANALYST, "email_verified": False}, "does not call your e-mail address verified"),
        ({"email": ANALYST}, 'claim = "sub" and give a role to “X1”'),
        ({"upn": ANALYST}, "sent no “email” to know you by"),
        ({"email": "b@example.org", "email_verified": "true"}, "a role to “b@example.org”"),
        ({"groups": ["/buying/other", "/Buying"], "name": "<b>"}, "&lt;b&gt; (X1) has no role"),
        ({"_claim_names": {"groups": "src1"}}, "too many groups"),
    ],
)
def test_whoever_gets_no_role_is_told_why(address, provider, claims, why):
    provider.knows("X1", **claims)
    page = Browser().sign_in(address, "X1")
    assert page.status_code == 403 and (why in page.text or why in unescape(page.text))
    assert last_logged()[2] == "was refused" and last_logged()[1] != ANALYST


def signed_with(**changes):
    """A fault: the provider's own key signs other claims."""

    def fault(tokens):
        key = RSAKey.import_key(storage.jwk.as_dict(is_private=True))
        token = jwt.decode(tokens["id_token"], key)
        return tokens | {"id_token": jwt.encode(token.header, token.claims | changes, key)}

    return fault


@pytest.mark.parametrize(
    ("fault", "why"),
    [
        (lambda _: ({"error": "invalid_client"}, 401), "wrong or has expired"),
        (lambda _: ("Down for repairs", 503), "status 503"),
        (lambda tokens: {"access_token": "a", "token_type": "Bearer"}, "no ID token"),
        (lambda tokens: tokens | {"id_token": tokens["id_token"][:-9] + "A" * 9}, "not valid"),
        *[(signed_with(**{one: "other"}), f"'{one}'") for one in ("iss", "aud", "nonce")],
        (signed_with(exp=1), "expired"),
    ],
)
def test_a_failed_sign_in_says_why(address, provider, monkeypatch, fault, why):
    browser = Browser()
    monkeypatch.setitem(provider.faults, "/oauth2/token", fault)
    page = browser.sign_in(f"{address}/leads", "A1")
    assert page.status_code == 401 and why in unescape(page.text)
    assert f'href="{address}/leads"' in page.text
    assert browser.get(address).status_code == 401


def test_an_answer_counts_once_and_in_the_browser_that_asked(address, provider):
    browser = Browser()
    state = parse_qs(urlsplit(browser.at_provider(address)).query)["state"]
    denied = {"error": "access_denied", "error_description": "Not assigned", "state": state}
    assert (
        "access_denied: Not assigned"
        in browser.get(f"{address}/oauth2callback", params=denied).text
    )
    assert "used before" in browser.get(f"{address}/oauth2callback", params=denied).text
    other = Browser()
    assert "another browser" in other.post(browser.at_provider(address), data={"sub": "A1"}).text
    assert other.get(address).status_code == 401


def test_a_sign_in_ends_by_itself(provider, tmp_path, monkeypatch):
    (tmp_path / "team.toml").write_text(provider.file("http://127.0.0.1:8501") + ROLES)
    known = sign_ins.SignIns(team_file.read(tmp_path / "team.toml"))
    known._current["key"] = sign_ins.SignIn({"sub": "M1", "groups": ["/buying"]}, "", ends_at=100)
    for now, role in ((99, "manager"), (100, "")):
        monkeypatch.setattr(sign_ins.time, "time", lambda now=now: now)
        assert known.user("key").role == role


def test_the_trial_of_the_manual_lets_its_people_in(workspace):
    mock, port = (
        [sys.executable, "-W", "ignore", "-m", "oidc_provider_mock", "--port"],
        driver.free_port(),
    )
    with driver.server(workspace, mock) as issuer:
        text = servers.from_the_manual("toml").replace("http://127.0.0.1:9400", issuer)
        with servers.team(workspace, text.replace("127.0.0.1:8501", f"127.0.0.1:{port}"), port):
            assert Browser().sign_in(f"http://127.0.0.1:{port}", ANALYST).status_code == 200
            assert Browser().sign_in(f"http://127.0.0.1:{port}", "b@example.org").status_code == 403
