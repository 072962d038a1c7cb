"""An authorization server on the SDK's routes: dynamic registration, a consent page, single-use refresh tokens."""

import html
import secrets
import time

import anyio
from mcp.server.auth.provider import AccessToken, AuthorizationCode, RefreshToken, TokenError, construct_redirect_uri
from mcp.shared.auth import OAuthToken
from starlette.responses import HTMLResponse, RedirectResponse


class Authority:
    def __init__(self, origin):
        self.origin = origin
        self.clients, self._requests, self._codes, self._access, self._refresh = {}, {}, {}, {}, {}
        self.lifetime_seconds, self.next_access_token = 3600, f"access-{secrets.token_hex(16)}"
        self.logins, self.refreshes, self.revoked, self.issued = [], [], [], []
        self.may_refresh = lambda: True
        """A refresh waits until this holds."""

    def expire_access_tokens(self):
        self._access.clear()

    def forget_grants(self):
        self._access.clear()
        self._refresh.clear()

    async def consent(self, request):
        """Whoever is named in the form is signed in."""
        ticket = request.query_params["ticket"]
        if "user" not in request.query_params:
            return HTMLResponse(
                f'<title>Consent</title><form><input type="hidden" name="ticket" value="{html.escape(ticket)}">'
                '<label>User <input name="user" value="ada"></label><button>Allow</button>'
                '<button name="deny" value="1">Deny</button></form>'
            )
        client, asked = self._requests.pop(ticket)
        if "deny" in request.query_params:
            return RedirectResponse(
                construct_redirect_uri(str(asked.redirect_uri), error="access_denied", state=asked.state), 302
            )
        code, user = secrets.token_hex(20), request.query_params["user"]
        fields = asked.model_dump(exclude={"state", "scopes"})
        self._codes[code] = AuthorizationCode(
            code=code,
            scopes=asked.scopes or [],
            expires_at=time.time() + 300,
            client_id=client.client_id,
            subject=user,
            **fields,
        )
        self.logins.append(user)
        return RedirectResponse(construct_redirect_uri(str(asked.redirect_uri), code=code, state=asked.state), 302)

    def _issue(self, grant):
        access, refresh = self.next_access_token, f"refresh-{secrets.token_hex(16)}"
        self.next_access_token = f"access-{secrets.token_hex(16)}"
        fields = grant.model_dump(include={"client_id", "scopes", "resource", "subject"})
        self._access[access], self._refresh[refresh] = (
            AccessToken(token=access, **fields),
            RefreshToken(token=refresh, **fields),
        )
        self.issued += [access, refresh]
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=self.lifetime_seconds)

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client_info):
        self.clients[client_info.client_id] = client_info

    async def authorize(self, client, params):
        self._requests[ticket := secrets.token_hex(8)] = client, params
        return f"{self.origin}/consent?ticket={ticket}"

    async def load_authorization_code(self, client, authorization_code):
        return self._codes.get(authorization_code)

    async def exchange_authorization_code(self, client, authorization_code):
        return self._issue(self._codes.pop(authorization_code.code))

    async def load_refresh_token(self, client, refresh_token):
        self.refreshes.append(refresh_token)
        return self._refresh.get(refresh_token)

    async def exchange_refresh_token(self, client, refresh_token, scopes):
        if self._refresh.pop(refresh_token.token, None) is None:
            raise TokenError("invalid_grant")
        while not self.may_refresh():  # noqa: ASYNC110
            await anyio.sleep(0.01)
        return self._issue(refresh_token)

    async def load_access_token(self, token):
        return self._access.get(token)

    async def revoke_token(self, token):
        self.revoked.append(token.subject)
        self._access.pop(token.token, None)
        self._refresh.pop(token.token, None)
