"""The file that describes a team's server. One that would expose the bids is refused."""

import functools
import ipaddress
import re
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

from bidscreen import access
from bidscreen.errors import InputError
from bidscreen.text import wording

_KEYS: dict[str, dict[str, type]] = {
    "": {
        **dict.fromkeys(["url", "listen", "workspace", "dataset"], str),
        **dict.fromkeys(["tls", "sign_in", "roles", "groups"], dict),
        "port": int,
        "behind_proxy": bool,
    },
    "tls": dict.fromkeys(["certificate", "key"], str),
    "sign_in": dict.fromkeys(
        ["issuer", "client_id", "client_secret", "claim", "groups_claim"], str
    ),
    "roles": dict.fromkeys(access.ROLES, list),
    "groups": dict.fromkeys(access.ROLES, list),
}
_KINDS = {str: "text", int: "a number", bool: "true or false", dict: "a section", list: "a list"}
_ENTRA_ID = re.compile(r"login\.(partner\.)?microsoftonline\.\w+|(login|sts)\.windows\.net")
_FREELY_EDITED = ("name", "given_name", "family_name", "nickname")
DISCOVERY = "/.well-known/openid-configuration"
ANY_TENANT = (
    "This “issuer” lets in accounts of any organisation.",
    "Name your own tenant, as in https://login.microsoftonline.com/TENANT-ID/v2.0.",
)
Claims = dict[str, Any]


@dataclass(frozen=True)
class Team:
    """url: the origin that people open.
    tls: the certificate and its key.
    claim, groups_claim: what the provider calls the entries under [roles], and under [groups].
    dataset: what managers' checks are measured against, if the file says.
    """

    file: Path
    url: str
    listen: str
    port: int
    tls: tuple[Path, Path] | None
    issuer: str
    client_id: str
    client_secret: str
    claim: str
    groups_claim: str
    workspace: Path | None
    dataset: str | None

    @property
    def on_trial(self) -> bool:
        """Whether both the provider and the server are on this machine, and unencrypted."""
        return self.issuer.lower().startswith("http:")

    def person_of(self, claims: Claims) -> access.User:
        """Without a role. A name alone would not do as an author, since two may share it."""
        account = self._listed_as(claims) or claims["sub"]
        logins = [claims.get(one) for one in ("preferred_username", "upn", "email")]
        login = account if "@" in account else next(filter(None, logins), account)
        name = claims.get("name")
        return access.User(f"{name} ({login})" if name else str(login), account=account)

    def user_of(self, claims: Claims) -> access.User:
        """With their highest role. The file is read each time, so a role can end at once."""
        given, listed_as = _parsed(_text(self.file)), self._listed_as(claims)
        groups = claims.get(self.groups_claim) or []
        groups = groups if isinstance(groups, list) else [groups]
        for role in reversed(access.ROLES):
            people = [
                self._folded(str(one).strip()) for one in given.get("roles", {}).get(role, [])
            ]
            in_group = any(one in groups for one in given.get("groups", {}).get(role, []))
            if in_group or (listed_as and listed_as in people):
                return replace(self.person_of(claims), role=role)
        return self.person_of(claims)

    def why_no_role(self, claims: Claims) -> str:
        if listed_as := self._listed_as(claims):
            why = f"Ask an administrator to give a role to “{listed_as}”."
        elif claims.get(self.claim):
            why = (
                "Your provider does not call your e-mail address verified. An administrator can "
                f'have it do so, or set claim = "sub" and give a role to “{claims["sub"]}”.'
            )
        else:
            sent = wording.listing(sorted(claims))
            why = f"Your provider sent no “{self.claim}” to know you by. It sent {sent}."
        # How Entra ID says that it left the groups out.
        if "hasgroups" in claims or "groups" in claims.get("_claim_names", ()):
            why += " You are in too many groups for your provider to send them."
        return why

    def _listed_as(self, claims: Claims) -> str:
        """Empty if the provider does not vouch for it: people can type in a colleague's address."""
        # The provider for trials says nothing of verification, and lets anybody be anybody.
        verified = claims.get("email_verified", self.on_trial) in (True, "true")
        if self.claim == "email" and not verified:
            return ""
        return self._folded(str(claims.get(self.claim) or ""))

    def _folded(self, name: str) -> str:
        """`sub` is case-sensitive. Beyond ASCII, two different letters can share a small form."""
        return name if self.claim == "sub" else name.encode().lower().decode()


def read(file: Path) -> Team:
    file = file.absolute()
    given = _parsed(_text(file))
    url, sign_in = _origin(given.get("url", "")), given.get("sign_in", {})
    _require_sign_in(sign_in, url)
    _require_safe_accounts(sign_in)
    if not any(names for part in ("roles", "groups") for names in given.get(part, {}).values()):
        raise InputError(
            "Nobody has a role.", "List people under [roles], or groups under [groups]."
        )
    tls = _tls(given["tls"], file.parent) if "tls" in given else None
    listen = given.get("listen", "127.0.0.1")
    _require_encryption(url, listen, bool(tls), given.get("behind_proxy", False))
    return Team(
        file=file,
        url=url,
        listen=listen,
        port=_port(given, url),
        tls=tls,
        issuer=sign_in["issuer"].removesuffix(DISCOVERY).rstrip("/"),
        client_id=sign_in["client_id"],
        client_secret=sign_in["client_secret"],
        claim=sign_in.get("claim", "email"),
        groups_claim=sign_in.get("groups_claim", "groups"),
        workspace=_beside(file.parent, given["workspace"]) if "workspace" in given else None,
        dataset=given.get("dataset"),
    )


def _text(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"The team's file cannot be read: {error}") from error


@functools.lru_cache(1)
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


def _require_safe_accounts(sign_in: dict[str, str]) -> None:
    issuer, claim = urlsplit(sign_in["issuer"].lower()), sign_in.get("claim", "email")
    if claim in _FREELY_EDITED:
        raise InputError(f"People can choose their own “{claim}”.", 'Use claim = "sub" instead.')
    if not _ENTRA_ID.fullmatch(issuer.hostname or ""):
        return
    if issuer.path.strip("/").partition("/")[0] in ("common", "organizations", "consumers"):
        raise InputError(*ANY_TENANT)
    if claim == "email":
        raise InputError(
            "Entra ID does not vouch for e-mail addresses.",
            'Add claim = "oid" under [sign_in], '
            "and list each person's object ID under [roles] in place of their address.",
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
