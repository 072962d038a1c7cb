"""A member's OAuth 2.1 grant for an endpoint, through the MCP SDK. Slow to import: see `features.load`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import httpx2
from mcp.client import oauth as sdk

from midwatch.accounts.secrets import UnreadableSecret
from midwatch.credentials.models import EndpointRow
from midwatch.credentials.store import OWN, Locker
from midwatch.db.database import Database
from midwatch.environments.http import client_from
from midwatch.environments.interface import Environment
from midwatch.errors import InvalidParameter, ServiceUnavailable
from midwatch.text import shorten, storable

CALLBACK_PATH = "/oauth/{issuer_hash}/callback"
CHALLENGE = "challenge"
CHALLENGE_SECONDS = 86_400
# A flow may be begun with a key or from a chat, so it is tied to the member and not to one browser.
ANY_BROWSER = "member"


@dataclass(frozen=True)
class _Store:
    database: Database
    locker: Locker

    async def get(self, key: sdk.StoreKey) -> str | None:
        return await self.database.read(self.locker.get, _name_of(key))

    async def compare_and_set(
        self, key: sdk.StoreKey, expected: str | None, value: str | None, ttl: int | None
    ) -> bool:
        is_tokens = value and key.kind == "tokens"
        usable = not is_tokens or sdk.StoredTokens.model_validate_json(value or "").status.state == "authorized"
        return await self.database.write(self.locker.swap, _name_of(key), expected, value, ttl, usable)


def _name_of(key: sdk.StoreKey) -> str:
    return OWN if key.kind == "tokens" else str(key)


class Grant:
    """All its requests go out from the environment."""

    def __init__(
        self, database: Database, locker: Locker, row: EndpointRow, environment: Environment, public_url: str
    ) -> None:
        self._database, self._locker, self._row = database, locker, row
        verify = not row.allow_insecure_tls_skip_verify
        with _as_api_errors():
            settings = _settings(row, locker)
            self._app = sdk.OAuthApp(
                "Midwatch",
                store=_Store(database, locker),
                redirect_uri=public_url + CALLBACK_PATH,
                server_settings={row.oauth_resource: settings},
                http_client_factory=lambda: client_from(environment, row.url, by_admin=row.by_admin, verify=verify),
            )
            self.auth = self._app.auth(row.oauth_resource, user_id=str(locker.person_id), account=row.id)

    async def keep_challenge(self, error: sdk.AuthorizationRequiredError) -> None:
        """It names the authorization server and the scopes, so it must not come back by way of a browser."""
        if error.challenge:
            challenge = error.challenge.model_dump_json()
            await self._database.write(self._locker.put, CHALLENGE, challenge, CHALLENGE_SECONDS)

    async def token(self, refusal: httpx2.Response | None) -> str:
        """For requests that the SDK doesn't sign. After a refusal, it is another than the one that was sent."""
        if refusal is None:
            return await self.auth.get_access_token()
        sent = refusal.request.headers.get("authorization", "").removeprefix("Bearer ")
        challenge = sdk.Challenge.from_response(refusal, self.auth.server_url)
        return await self.auth.get_access_token(rejected_token=sent, challenge=challenge)

    async def start(self) -> sdk.AuthorizationRequest:
        kept = await self._database.read(self._locker.get, CHALLENGE)
        challenge = sdk.Challenge.model_validate_json(kept) if kept else None
        with _as_api_errors():
            return await self.auth.start_authorization(challenge, session_id=ANY_BROWSER)

    async def finish(self, callback_url: str) -> None:
        with _as_api_errors():
            await self._app.finish_authorization(callback_url, user_id=self.auth.user_id, session_id=ANY_BROWSER)

    async def revoke(self) -> None:
        with _as_api_errors():
            await self.auth.delete_tokens()


def _settings(row: EndpointRow, locker: Locker) -> sdk.ServerSettings:
    given, client = row.oauth_client, None
    if given.get("client_id"):
        secret = locker.vault.open(given["client_secret"]) or None
        client = sdk.RegisteredClient(issuer=given["issuer"], client_id=given["client_id"], client_secret=secret)
    return sdk.ServerSettings(
        client=client,
        issuer=given.get("issuer") or None,
        scopes=given.get("scopes", "").split() or None,
        allow_insecure_http=row.allow_insecure_oauth_http,
    )


def explain(error: sdk.OAuthError) -> str:
    """The SDK's own advice is for programmers."""
    if isinstance(error, sdk.PreRegistrationRequiredError):
        return (
            f"{error.issuer} doesn't let clients register themselves. Register one there with the redirect URI "
            f"{error.redirect_uri}, and enter it as the OAuth client in this resource's settings."
        )
    words = str(error).partition(". ")[0]
    if error.reason == "insecure_server_url":
        return f"{words}: it is plain HTTP. Use HTTPS, or for a test allow OAuth over HTTP in this resource's settings."
    cause = error.__cause__ if error.reason == "network_error" else ""
    return shorten(storable(f"{words}. {cause}"), 1000)


@contextmanager
def _as_api_errors() -> Iterator[None]:
    try:
        yield
    except sdk.OAuthUnavailableError as error:
        raise ServiceUnavailable(explain(error)) from None
    except sdk.OAuthError as error:
        raise InvalidParameter(explain(error)) from None
    except (UnreadableSecret, ValueError) as error:
        raise InvalidParameter(f"OAuth can't be used with these settings: {error}") from None
