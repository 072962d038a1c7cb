"""From a stored agent to an open connection."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from midwatch.a2a.faults import RemoteFault
from midwatch.a2a.identity import identity_for
from midwatch.a2a.models import AgentRow
from midwatch.accounts.secrets import UnreadableSecret
from midwatch.credentials.service import Credentials
from midwatch.environments.interface import Environment
from midwatch.errors import ApiError
from midwatch.features import load

if TYPE_CHECKING:
    from midwatch.a2a.remote import Remote


@asynccontextmanager
async def reach(
    credentials: Credentials,
    row: AgentRow,
    environment: Environment,
    person_id: int,
    secrets: set[str],
    *,
    prefers_service: bool,
) -> AsyncIterator["Remote"]:
    """Adds to `secrets` those that it sends."""
    await load("midwatch.a2a.remote")
    from midwatch.a2a.remote import connected

    try:
        identity = await identity_for(credentials, row, person_id, environment, prefers_service=prefers_service)
    except (UnreadableSecret, ApiError) as error:
        raise RemoteFault(str(error)) from None
    identity.secrets = secrets
    async with connected(identity, environment) as remote:
        yield remote
