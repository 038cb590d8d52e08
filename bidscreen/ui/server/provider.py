"""The team's OpenID Connect provider. Authlib does the protocol, and each fault is named here."""

from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.common.urls import add_params_to_uri
from authlib.integrations.starlette_client import OAuth
from joserfc.errors import JoseError

from bidscreen.errors import InputError
from bidscreen.workflows.team_file import ANY_TENANT, DISCOVERY, Claims, Team

_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")
_WAIT_SECONDS = 15
# A token with many groups would make the address longer than proxies and providers take.
_LONGEST_TOKEN_HINT = 3000
_REMEDIES = {
    "invalid_client": "The client's id or secret in the team's file is wrong or has expired.",
    "unauthorized_client": "Check the client's id and secret, and its settings at the provider.",
}


class Provider:
    def __init__(self, team: Team) -> None:
        self.team = team
        self.callback = f"{team.url}/oauth2callback"
        self.metadata = _metadata(team)
        options = {"scope": "openid email profile", "timeout": _WAIT_SECONDS}
        if "S256" in (self.metadata.get("code_challenge_methods_supported") or []):
            options["code_challenge_method"] = "S256"
        used = (*_ENDPOINTS, "id_token_signing_alg_values_supported")
        self.client = OAuth().register(
            "team",
            client_id=team.client_id,
            client_secret=team.client_secret,
            client_kwargs=options,
            **{name: self.metadata.get(name) for name in used},
        )

    async def begin(self) -> dict[str, str]:
        """The `url` to send a browser to, its `state`, and the secrets that `finish` needs."""
        return await self.client.create_authorization_url(self.callback)

    async def finish(self, begun: dict[str, str], answer: dict[str, str]) -> tuple[Claims, str]:
        """The verified claims of the ID token, and that token. `answer` is the callback's query."""
        if "error" in answer:
            raise _refusal(answer["error"], answer.get("error_description"))
        expected = {"iss": self.metadata["issuer"], "aud": self.team.client_id}
        try:
            tokens = await self.client.fetch_access_token(
                self.callback, code=answer.get("code"), code_verifier=begun.get("code_verifier")
            )
            if "id_token" not in tokens:
                raise InputError(
                    "The provider sent no ID token.", "It must allow the scope openid."
                )
            claims = await self.client.parse_id_token(
                tokens, begun["nonce"], {name: {"values": [one]} for name, one in expected.items()}
            )
        except JoseError as error:
            raise InputError(f"The provider's ID token is not valid: {error}.") from error
        except AuthlibBaseError as error:
            raise _refusal(error.error, error.description) from error
        except InputError:
            raise
        except (httpx2.HTTPError, ValueError) as error:
            raise _unanswered("The provider", error) from error
        return dict(claims), tokens["id_token"]

    def sign_out_address(self, id_token: str) -> str | None:
        """Where a browser ends its sign-in at the provider too, if the provider offers that."""
        if not (address := self.metadata.get("end_session_endpoint")):
            return None
        query = {"client_id": self.team.client_id, "post_logout_redirect_uri": self.callback}
        hint = {"id_token_hint": id_token} if len(id_token) < _LONGEST_TOKEN_HINT else {}
        return add_params_to_uri(address, query | hint)


def _metadata(team: Team) -> dict[str, Any]:
    address = team.issuer + DISCOVERY
    try:
        # httpx2 trusts the system's certificates, among them an organisation's own authority.
        metadata = httpx2.get(address, timeout=_WAIT_SECONDS).raise_for_status().json()
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, OSError) as error:
        raise _unanswered(address, error) from error
    for name in ("issuer", *_ENDPOINTS):
        if not (isinstance(metadata, dict) and isinstance(metadata.get(name), str)):
            raise InputError(f"{address} names no “{name}”.", "Check “issuer” under [sign_in].")
        if not (team.on_trial or metadata[name].startswith("https://")):
            raise InputError(f"The provider's “{name}”, {metadata[name]}, must use https://.")
    if "{tenantid}" in metadata["issuer"]:
        raise InputError(*ANY_TENANT)
    # OpenID Connect Discovery 1.0, section 4.3.
    if metadata["issuer"].rstrip("/") != team.issuer:
        raise InputError(
            f"The provider at {team.issuer} calls itself {metadata['issuer']}.",
            "If that is your provider, give that address as “issuer” under [sign_in].",
        )
    return metadata


def _unanswered(asked: str, error: Exception) -> InputError:
    check = "Check that the provider is up, and “issuer” under [sign_in]."
    if isinstance(error, httpx2.HTTPStatusError):
        return InputError(f"{asked} answers with status {error.response.status_code}.", check)
    if isinstance(error, ValueError):
        return InputError(f"{asked} answers with something that is not JSON.", check)
    if "certificate" in str(error).lower():
        return InputError(
            f"{asked} has a certificate that is not trusted ({error}).",
            "Add your authority's certificate to this system's, or name its file in the variable "
            "SSL_CERT_FILE.",
        )
    return InputError(f"{asked} cannot be reached ({str(error) or 'timed out'}).", check)


def _refusal(code: str, description: str | None) -> InputError:
    said = f"{code}: {description}" if description else code
    return InputError(f"The provider answered “{said[:500]}”.", _REMEDIES.get(code, ""))
