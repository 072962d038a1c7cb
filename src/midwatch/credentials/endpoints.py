"""Saving and describing the fields that every endpoint has."""

from contextlib import suppress
from typing import Any

from midwatch.accounts import access
from midwatch.accounts.access import Caller
from midwatch.accounts.scope import keeps_secret, scope_fields
from midwatch.accounts.secrets import UnreadableSecret, Vault
from midwatch.credentials.models import CredentialRow, EndpointRow
from midwatch.credentials.schemas import (
    CredentialStatus,
    EndpointFields,
    OAuthClient,
    OAuthClientInfo,
    SecretSchema,
    given_fields,
)
from midwatch.credentials.store import OWN
from midwatch.db.base import Transaction
from midwatch.errors import InvalidParameter, ResourceNotFound
from midwatch.runtimes.models import ENVIRONMENTS
from midwatch.text import MASK


def find_endpoint(tx: Transaction, caller: Caller, resource_id: str) -> EndpointRow:
    """Of any team, since a session that mounts it may need the member's credential."""
    for table in EndpointRow.__subclasses__():
        if tx.get(table, resource_id):
            return access.find_in_account(tx, caller, table, resource_id, "resource")
    raise ResourceNotFound(f"There is no resource with the id {resource_id!r}.")


def secret_schema(row: EndpointRow) -> SecretSchema:
    return SecretSchema.model_validate_json(row.secret_schema)


def kept_secret(vault: Vault, field: str, given: str, stored: str, *, moved: bool) -> str:
    """The sealed value to save. Whoever changes the destination must not get a secret sent there unseen."""
    if not keeps_secret(given):
        with suppress(UnreadableSecret):
            if vault.open(stored) == given:  # so that it doesn't pass for a change
                return stored
        return vault.seal(given)
    if stored and moved:
        raise InvalidParameter(f"{field}: the destination has changed, so enter it again, or remove it.")
    if given == MASK and not stored:
        raise InvalidParameter(f"{field}: there is no saved value to keep. Enter one.")
    return stored


def apply(tx: Transaction, vault: Vault, caller: Caller, row: EndpointRow, given: EndpointFields, moved: bool) -> bool:
    """`moved` says that its destination has changed. Gives whether members' credentials must be revoked."""
    before, fields = _terms(row), given_fields(given, EndpointFields)
    for added in set(given.environments or ()) - {"cloud", *row.environments}:
        if ENVIRONMENTS.find(tx, caller, added, "use").kind != "byoc":
            raise InvalidParameter("environments: give `cloud` for all sandboxes, or runners' ids.")
    client = fields.pop("oauth_client", None) or OAuthClient(**row.oauth_client | {"client_secret": ""})
    for name, value in fields.items():
        setattr(row, name, value)
    row.oauth_client = (
        _sealed_client(vault, client, row.oauth_client, moved) if row.auth_mode == "per_user_oauth" else {}
    )
    if row.auth_mode == "per_user_secret" and not row.secret_schema:
        raise InvalidParameter("secret_schema: members' own secrets need a `header_name` to be sent in.")
    return moved or _terms(row) != before


def _terms(row: EndpointRow) -> tuple[object, ...]:
    """What members agreed to when they gave a credential, besides the destination."""
    return row.auth_mode, row.oauth_client.get("issuer") or "", row.oauth_client.get("client_id") or ""


def _sealed_client(vault: Vault, given: OAuthClient, stored: dict[str, Any], moved: bool) -> dict[str, Any]:
    saved, moved = stored.get("client_secret", ""), moved or given.issuer != stored.get("issuer")
    secret = given.client_id and kept_secret(
        vault, "oauth_client.client_secret", given.client_secret, saved, moved=moved
    )
    return given.model_dump() | {"client_secret": secret}


def credential_status(row: CredentialRow | None) -> CredentialStatus:
    return "none" if row is None else "connected" if row.usable else "expired"


def endpoint_fields(tx: Transaction, caller: Caller, row: EndpointRow) -> dict[str, Any]:
    """Those of EndpointInfo."""
    own = tx.get(CredentialRow, (row.id, caller.person_id, OWN)) if row.auth_mode != "shared" else None
    hidden = {"client_secret": MASK if row.oauth_client.get("client_secret") else ""}
    return {
        **scope_fields(tx, caller, row),
        **{name: getattr(row, name) for name in EndpointFields.model_fields},
        "status": "enabled" if row.enabled else "disabled",
        "oauth_client": OAuthClientInfo(**row.oauth_client | hidden),
        "credential_status": credential_status(own),
    }
