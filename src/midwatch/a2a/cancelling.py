"""Cancels the remote side of tasks that have ended here: by Stop, a rewind, a failure or a deleted session."""

import asyncio
import contextvars
import logging
from collections.abc import Sequence

from sqlalchemy import delete, select

from midwatch.a2a import records
from midwatch.a2a.faults import NotTheAgent, Outage, RemoteFault
from midwatch.a2a.models import Delegation
from midwatch.a2a.reaching import reach
from midwatch.accounts.audit import Actor
from midwatch.credentials.sending import NeedsCredential
from midwatch.credentials.service import Credentials
from midwatch.db.base import Transaction
from midwatch.ids import now_ms
from midwatch.runtimes.choosing import Choice
from midwatch.sessions.task_listing import LIVE
from midwatch.sessions.task_models import TaskRow

log = logging.getLogger(__name__)

MAX_TRIES = 12
"""The pause between them doubles from a second, so they cover about an hour."""


def _due(tx: Transaction, *, lock: bool) -> Sequence[Delegation]:
    is_live = select(TaskRow.id).where(TaskRow.root_id == Delegation.root_id, TaskRow.id == Delegation.task_id, LIVE)
    query = select(Delegation).where(~is_live.exists(), Delegation.cancel_at <= now_ms())
    return tx.scalars(query.with_for_update(skip_locked=True) if lock else query).all()


def _claim_due(tx: Transaction) -> list[Delegation]:
    claimed = []
    for delegation in _due(tx, lock=True):
        if (
            delegation.finished
            or not (delegation.sending or delegation.remote_task_id)
            or delegation.cancel_tries >= MAX_TRIES
        ):
            tx.delete(delegation)
        else:
            delegation.cancel_at = now_ms() + 1000 * 2**delegation.cancel_tries
            delegation.cancel_tries += 1
            claimed.append(delegation)
    return claimed


class Cancellations:
    def __init__(self, credentials: Credentials) -> None:
        self._credentials = credentials
        self._database = credentials.environments.database
        self._trying: dict[tuple[str, str], asyncio.Task[None]] = {}

    async def sweep(self) -> None:
        if not await self._database.read(_due, lock=False):
            return
        for delegation in await self._database.write(_claim_due):
            if (key := (delegation.root_id, delegation.task_id)) not in self._trying:
                self._trying[key] = asyncio.create_task(self._try(key, delegation), context=contextvars.Context())

    async def close(self) -> None:
        for task in (tasks := list(self._trying.values())):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _try(self, key: tuple[str, str], delegation: Delegation) -> None:
        try:
            if await self._is_over(delegation):
                done = delete(Delegation).filter_by(root_id=delegation.root_id, task_id=delegation.task_id)
                await self._database.write(lambda tx: tx.execute(done))
        except Exception as error:
            log.warning("Cancelling the task %s failed, and will be tried again: %s", key[1], type(error).__name__)
        finally:
            del self._trying[key]

    async def _is_over(self, delegation: Delegation) -> bool:
        """Whether there is no point in another try."""
        actor = Actor(delegation.account_id, delegation.person_id, delegation.root_id)
        try:
            row = await self._database.read(records.agent_of, delegation)
            environment = await self._database.read(
                self._credentials.environments.open, Choice(**delegation.environment), actor
            )
            place = (self._credentials, row, environment, delegation.person_id, set[str]())
            async with reach(*place, prefers_service=delegation.prefers_service) as remote:
                begun = None if delegation.remote_task_id else await remote.task_begun_by(delegation.sending)
                if task_id := begun.id if begun else delegation.remote_task_id:
                    await remote.cancel(task_id)
                return bool(task_id)
        except (RemoteFault, NeedsCredential) as fault:
            return not isinstance(fault, Outage | NotTheAgent)
