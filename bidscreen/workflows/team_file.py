"""The file that describes a team's server. One that would expose the bids is refused."""

import functools
import ipaddress
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

from bidscreen import access
from bidscreen.errors import InputError
from bidscreen.text import wording

_KEYS: dict[str, dict[str, type]] = {
    "": {
        **dict.fromkeys(["url", "listen", "workspace", "dataset"], str),
        **dict.fromkeys(["tls", "sign_in", "roles"], dict),
        "port": int,
        "behind_proxy": bool,
    },
    "tls": dict.fromkeys(["certificate", "key"], str),
    "sign_in": dict.fromkeys(["issuer", "client_id", "client_secret", "claim"], str),
    "roles": dict.fromkeys(access.ROLES, list),
}
_KINDS = {str: "text", int: "a number", bool: "true or false", dict: "a section", list: "a list"}
_DISCOVERY = "/.well-known/openid-configuration"


@dataclass(frozen=True)
class Team:
    """url: the origin that people open.
    tls: the certificate and its key.
    claim: what the provider calls the names that have roles.
    dataset: what managers' checks are measured against, if the file says.
    """

    file: Path
    url: str
    listen: str
    port: int
    tls: tuple[Path, Path] | None
    discovery_url: str
    client_id: str
    client_secret: str
    claim: str
    workspace: Path | None
    dataset: str | None

    def user_of(self, claims: dict[str, Any]) -> access.User:
        """The file is read each time, so a role ends as soon as it is taken out."""
        name = str(claims.get(self.claim) or "").strip().lower()
        # With some providers, anybody can type a colleague's address into their own profile.
        if self.claim == "email" and claims.get("email_verified") in (False, "false"):
            return access.User(f"{name} (not verified)")
        return access.User(name, _roles(_text(self.file)).get(name, ""))


def read(file: Path) -> Team:
    file = file.absolute()
    given = _parsed(_text(file))
    url, sign_in = _origin(given.get("url", "")), given.get("sign_in", {})
    _require_sign_in(sign_in, url)
    if not _roles(_text(file)):
        raise InputError("Nobody has a role.", "List people under [roles].")
    tls = _tls(given["tls"], file.parent) if "tls" in given else None
    listen = given.get("listen", "127.0.0.1")
    _require_encryption(url, listen, bool(tls), given.get("behind_proxy", False))
    return Team(
        file=file,
        url=url,
        listen=listen,
        port=_port(given, url),
        tls=tls,
        discovery_url=sign_in["issuer"].removesuffix(_DISCOVERY).rstrip("/") + _DISCOVERY,
        client_id=sign_in["client_id"],
        client_secret=sign_in["client_secret"],
        claim=sign_in.get("claim", "email"),
        workspace=_beside(file.parent, given["workspace"]) if "workspace" in given else None,
        dataset=given.get("dataset"),
    )


def _text(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"The team's file cannot be read: {error}") from error


def _parsed(text: str) -> dict[str, Any]:
    try:
        given = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"The team's file is not valid TOML: {error}.") from error
    for section, known in _KEYS.items():
        for key, value in (given.get(section, {}) if section else given).items():
            place = f"“{key}” under [{section}]" if section else f"“{key}”"
            if key not in known:
                raise InputError(
                    f"{place} is not a setting.", f"Use {wording.listing(known, 'or')}."
                )
            if type(value) is not known[key]:
                raise InputError(f"{place} must be {_KINDS[known[key]]}.")
    return given


@functools.lru_cache(1)
def _roles(text: str) -> dict[str, str]:
    """Someone who is listed twice has the higher role."""
    listed = _parsed(text).get("roles", {})
    roles = {str(one).strip().lower(): r for r in access.ROLES for one in listed.get(r, [])}
    return {name: role for name, role in roles.items() if name}


def _address(key: str, text: str) -> SplitResult:
    try:
        parts = urlsplit(text)
        _ = parts.port
    except ValueError as error:
        raise InputError(f"“{key}” is not an address: {error}.") from error
    return parts


def _origin(url: str) -> str:
    """As a browser names it."""
    parts = _address("url", url.lower().rstrip("/"))
    if parts.scheme not in ("http", "https") or not parts.hostname or any(parts[2:]):
        raise InputError(
            "“url” must be the address that people will open, with no path, such as "
            "https://bids.example.org."
        )
    usual = parts.port == {"http": 80, "https": 443}[parts.scheme]
    return f"{parts.scheme}://{parts.netloc.rpartition(':')[0] if usual else parts.netloc}"


def _port(given: dict[str, Any], url: str) -> int:
    public = urlsplit(url).port or (443 if url.startswith("https") else 80)
    port = given.get("port", 8501 if given.get("behind_proxy") else public)
    if not 0 < port < 65536:
        raise InputError("“port” must be from 1 to 65535.")
    return port


def _require_sign_in(sign_in: dict[str, str], url: str) -> None:
    if missing := [key for key in ("issuer", "client_id", "client_secret") if not sign_in.get(key)]:
        raise InputError(
            "A team server does not start without sign-in.",
            f"Give {wording.listing(missing)} under [sign_in].",
        )
    issuer = _address("issuer", sign_in["issuer"])
    on_trial = _is_loopback(issuer.hostname) and _is_loopback(urlsplit(url).hostname)
    if issuer.scheme != "https" and not (on_trial and issuer.scheme == "http"):
        raise InputError(
            "“issuer” must begin with https://, unless both it and “url” are on this machine."
        )


def _tls(given: dict[str, str], folder: Path) -> tuple[Path, Path]:
    certificate, key = (_beside(folder, given.get(name, "")) for name in ("certificate", "key"))
    if not (certificate.is_file() and key.is_file()):
        raise InputError("Under [tls], “certificate” and “key” must each name a PEM file.")
    return certificate, key


def _require_encryption(url: str, listen: str, has_tls: bool, behind_proxy: bool) -> None:
    local = _is_loopback(listen) and _is_loopback(urlsplit(url).hostname)
    if not (has_tls or behind_proxy) and (not local or url.startswith("https")):
        raise InputError(
            "Beyond this machine, bids must travel encrypted.",
            "Give a certificate and its key under [tls], or set behind_proxy = true if a proxy "
            "does that.",
        )
    if (has_tls or behind_proxy) and not url.startswith("https"):
        raise InputError("With [tls] or a proxy, “url” must begin with https://.")


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def _beside(folder: Path, path: str) -> Path:
    return folder / Path(path).expanduser()
