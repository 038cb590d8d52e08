"""One module reaches into Streamlit, and notices when what it reaches for is gone."""

import re
import subprocess
import sys

import pytest
from streamlit import config, net_util

from bidscreen.ui import streamlit_internals
from testbed import ROOT
from tests.support import run


def test_no_other_module_imports_from_inside_streamlit():
    inside = re.compile(r"^\s*(from streamlit(?!\.typing)|import streamlit\.)", re.M)
    sources = [ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("bidscreen/**/*.py")]
    reaching = [path.name for path in sources if inside.search(path.read_text("utf-8"))]
    assert reaching == ["streamlit_internals.py"]


@pytest.mark.parametrize("gone", ["get_external_ip", "get_config_files", "server.allowedHosts"])
def test_the_dashboard_does_not_start_without_a_guard(monkeypatch, gone):
    options = {name: one for name, one in config.get_config_options().items() if name != gone}
    monkeypatch.setattr(config, "get_config_options", lambda **_: options)
    monkeypatch.setattr(streamlit_internals, "run_server", lambda **_: pytest.fail("it started"))
    patched = {"get_external_ip": net_util, "get_internal_ip": net_util, "get_config_files": config}
    for name, module in patched.items():
        # So that each is put back afterwards.
        monkeypatch.setattr(module, name, getattr(module, name))
    if gone in patched:
        monkeypatch.delattr(patched[gone], gone)
    outcome = run("app", "--no-browser")
    assert outcome.exit_code == 2 and gone in outcome.output


def test_one_user_starts_without_the_teams_sign_in():
    code = "import sys, app, bidscreen.cli, bidscreen.ui.shell; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split())
    assert "bidscreen.ui.server.single_user" in loaded
    assert not loaded & {"bidscreen.ui.server.team", "authlib", "httpx2"}
