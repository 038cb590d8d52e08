"""The team's file, and when the server refuses to start."""

import pytest

from bidscreen.workflows import team_file
from tests.support import run

SIGN_IN = '[sign_in]\nissuer = "https://id.example.org"\nclient_id = "a"\nclient_secret = "b"\n'
ROLES = '[roles]\nanalyst = ["Analyst@example.org"]\nmanager = ["analyst@example.org", ""]\n'
LOCAL = 'url = "http://localhost:8501"\n'
PUBLIC = 'url = "https://bids.example.org"\n'
PROXY = "behind_proxy = true\n"
NOT_PEM = '[tls]\ncertificate = "team.toml"\nkey = "team.toml"\n'
REFUSED = [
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


@pytest.mark.parametrize(("text", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_an_unsafe_or_unclear_file_starts_nothing(tmp_path, workspace, text, cause):
    (tmp_path / "team.toml").write_text(text)
    outcome = run("serve", "--config", tmp_path / "team.toml")
    assert outcome.exit_code == 2 and cause in outcome.output
    assert not workspace.exists()


def test_roles_follow_the_file_and_a_verified_address(tmp_path):
    file = tmp_path / "team.toml"
    file.write_text('url = "https://Bids.example.org:443/"\n' + PROXY + SIGN_IN + ROLES)
    team = team_file.read(file)
    assert (team.url, team.listen, team.port) == ("https://bids.example.org", "127.0.0.1", 8501)
    analyst = {"email": "ANALYST@example.org"}
    assert team.user_of(analyst).role == "analyst"
    assert team.user_of(analyst | {"email_verified": False}).role == ""
    assert team.user_of({}).role == ""
    file.write_text(PUBLIC + PROXY + SIGN_IN)
    assert team.user_of(analyst).role == ""
