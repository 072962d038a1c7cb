"""Whose credential a call to a remote agent carries, and where it may go."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import httpx2

from midwatch.a2a.faults import Declined, Outage
from midwatch.a2a.models import AgentRow
from midwatch.credentials.sending import NeedsCredential, forms_of, own_secret
from midwatch.credentials.service import Credentials
from midwatch.environments.interface import Environment
from midwatch.sessions.models import SessionRow

if TYPE_CHECKING:
    from midwatch.credentials.oauth import Grant


def prefers_service(root: SessionRow) -> bool:
    """Where several people share a session, no one member's identity is right for it."""
    return bool(root.team_id) or root.group_chat


def is_own_origin(row: AgentRow, url: httpx2.URL) -> bool:
    own = httpx2.URL(row.url)
    is_upgrade = (own.scheme, own.port, url.scheme, url.port) == ("http", None, "https", None)
    return own.host == url.host and (is_upgrade or (own.scheme, own.port) == (url.scheme, url.port))


@dataclass
class Identity:
    row: AgentRow
    of_member: bool
    header: str = ""
    value: str = field(default="", repr=False)
    grant: "Grant | None" = None
    secrets: set[str] = field(default_factory=set, repr=False)

    async def sign(self, request: httpx2.Request) -> None:
        """Runs for each request, a redirect's too, so the credential stays with the registered origin."""
        request.headers.pop(self.header, None)
        if self.header and is_own_origin(self.row, request.url):
            if self.grant:
                await self._renew()
            request.headers[self.header] = self.value
            self.secrets.update(forms_of(self.value))

    async def refused(self, response: httpx2.Response) -> None:
        """Returns if there is a new token to try."""
        if not self.of_member or not is_own_origin(self.row, response.url):
            raise Declined(f"It answered HTTP 401. {self._advice(response.url)}")
        if self.grant is None:
            raise NeedsCredential(rejected=True)
        await self._renew(response)

    async def _renew(self, refusal: httpx2.Response | None = None) -> None:
        from mcp.client import oauth as sdk  # loaded with the grant

        from midwatch.credentials.oauth import explain

        assert self.grant is not None
        try:
            self.value = f"Bearer {await self.grant.token(refusal)}"
        except sdk.AuthorizationRequiredError as error:
            await self.grant.keep_challenge(error)
            raise NeedsCredential(rejected=await self.grant.auth.get_tokens() is not None) from None
        except sdk.OAuthUnavailableError as error:
            raise Outage(explain(error), reached=False) from None
        except sdk.OAuthError as error:
            raise Declined(explain(error)) from None

    def _advice(self, url: httpx2.URL) -> str:
        if not self.header:
            return "It needs an identity: give it a service or member authorization."
        if is_own_origin(self.row, url):
            return "Check its service authorization."
        return f"No credential was sent, since {url.netloc.decode()} is not the origin of its card URL."


async def identity_for(
    credentials: Credentials, row: AgentRow, person_id: int, environment: Environment, *, prefers_service: bool
) -> Identity:
    """A member who has given no credential is asked for one, and never lent the service's."""
    vault = credentials.environments.vault
    if row.auth_secret and (prefers_service or row.auth_mode == "shared"):
        secret = vault.open(row.auth_secret)
        if row.auth_type == "bearer":
            return Identity(row, False, "Authorization", f"Bearer {secret.removeprefix('Bearer ')}")
        return Identity(row, False, row.auth_header, secret)
    if row.auth_mode == "per_user_secret":
        return Identity(row, True, *await credentials.environments.database.read(own_secret, vault, row, person_id))
    if row.auth_mode == "per_user_oauth":
        return Identity(row, True, "Authorization", grant=await credentials.grant(row, person_id, environment))
    return Identity(row, False)
