"""An OpenID provider, a team's server and the manual's nginx, all on loopback."""

import re
import shutil
import sys
import threading
import warnings
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import flask
import requests
import trustme
from werkzeug.serving import make_server

from testbed import ROOT, driver

# It imports a deprecated part of Authlib, which sets its own filter so that the warning shows.
with warnings.catch_warnings(record=True):
    import oidc_provider_mock

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
_NGINX_MAIN = """daemon off; master_process off; pid {folder}/pid; error_log {folder}/errors;
events {{}}
http {{ {temporary} {block} }}
"""


def from_the_manual(language):
    manual = (ROOT / "docs" / "team.md").read_text("utf-8")
    return re.search(f"^```{language}\n(.*?)^```", manual, re.M | re.S)[1]


@dataclass
class Provider:
    """Its certificate comes from a private authority. `faults` changes its JSON, by path."""

    folder: Path
    issuer: str = ""
    faults: dict = field(default_factory=dict)

    @property
    def authority(self):
        return self.folder / "authority.pem"

    def knows(self, sub, **claims):
        known = requests.put(f"{self.issuer}/users/{sub}", json=claims, verify=self.authority)
        known.raise_for_status()

    def file(self, address, sign_in="", top=""):
        """A team's file, up to its roles."""
        client = 'client_id = "bidscreen"\nclient_secret = "for tests"'
        return (
            f'url = "{address}"\n{top}\n[sign_in]\nissuer = "{self.issuer}"\n{client}\n{sign_in}\n'
        )


@contextmanager
def provider(folder):
    made, authority, app = Provider(folder), trustme.CA(), oidc_provider_mock.app()
    authority.cert_pem.write_to_path(made.authority)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "pem")

    @app.after_request
    def with_faults(response):
        if fault := made.faults.get(flask.request.path):
            return flask.make_response(fault(response.json))
        return response

    server = make_server("127.0.0.1", 0, app, True, ssl_context=(folder / "pem", folder / "pem"))
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    made.issuer = f"https://127.0.0.1:{server.port}"
    try:
        yield made
    finally:
        server.shutdown()
        server.server_close()


@contextmanager
def team(workspace, text, port):
    """Yields the team's file."""
    file = workspace.parent / "team.toml"
    file.write_text(text)
    with driver.server(
        workspace, [sys.executable, "-m", "bidscreen", "serve", "--config", file], port
    ):
        yield file


@contextmanager
def nginx(folder, port, behind):
    """The manual's block, with only its ports and its certificate changed."""
    block = re.sub(r"/etc/\S+(?=;)", str(folder / "pem"), from_the_manual("nginx"))
    block = block.replace("listen 443", f"listen 127.0.0.1:{port}").replace(":8501", f":{behind}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    settings = folder / "nginx.conf"
    settings.write_text(_NGINX_MAIN.format(folder=folder, temporary=temporary, block=block))
    with driver.server(settings, [NGINX, "-e", folder / "errors", "-c", settings], port):
        yield


class Browser(requests.Session):
    """Enough of one to sign in."""

    def at_provider(self, link):
        button = re.search(r'href="(/sign-in[^"]*)"', self.get(link).text)[1]
        return self.get(requests.compat.urljoin(link, button)).url

    def sign_in(self, link, sub, **more):
        """Returns the page that it ends on."""
        return self.post(self.at_provider(link), data={"sub": sub, **more})
