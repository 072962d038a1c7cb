"""What the gate asks of a stored session before it lets a call run."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from midwatch.accounts import audit
from midwatch.accounts.audit import Actor
from midwatch.db.database import Database
from midwatch.sessions.models import SessionRow


@dataclass(frozen=True)
class StoredOversight:
    database: Database
    actor: Actor
    attended: bool

    async def approved_patterns(self) -> Collection[str]:
        query = select(SessionRow.approved_patterns).where(SessionRow.id == self.actor.session_id)
        return await self.database.read(lambda tx: tx.scalar(query)) or ()

    async def record(self, action: str, resource_id: str, resource_name: str, detail: dict[str, Any]) -> None:
        await self.database.insist(audit.record, self.actor, action, resource_id, resource_name, detail)
