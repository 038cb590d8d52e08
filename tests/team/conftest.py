import pytest

from bidscreen import access
from bidscreen.workflows import team_benchmark
from testbed import servers


@pytest.fixture
def be(monkeypatch):
    """Makes this process a team's server, asked by someone with the given role."""
    monkeypatch.setattr(team_benchmark, "_ready", None)

    def become(role):
        access.identify_with(lambda: access.User(f"{role}@example.org", role, f"id of {role}"))

    yield become
    access.identify_with(None)


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    with (
        servers.provider(tmp_path_factory.mktemp("provider")) as made,
        pytest.MonkeyPatch.context() as patch,
    ):
        for variable in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"):
            patch.setenv(variable, str(made.authority))
        yield made
