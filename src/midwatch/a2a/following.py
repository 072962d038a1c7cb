"""Sends one message to a remote agent, at most once, and follows its task until it ends or waits for a person.

Slow to import: see `features.load`.
"""

import asyncio
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from typing import Any

from a2a import types

from midwatch.a2a import records
from midwatch.a2a.faults import Declined, Outage, RemoteFault
from midwatch.a2a.models import Delegation
from midwatch.a2a.remote import Remote
from midwatch.a2a.snapshots import Snapshot
from midwatch.credentials.sending import NeedsCredential
from midwatch.db.database import Database
from midwatch.sessions.claims import Claim
from midwatch.text import storable

FIRST_PAUSE_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 5
SILENCE_SECONDS = 60
"""A connection can die unnoticed, so the task is fetched again after this long."""
STALE_SECONDS = 30
STOP_GRACE_SECONDS = 1.5
UNKNOWN = "Outcome unknown: the agent didn't acknowledge the task, and doesn't list it. It was not sent again."

Events = AsyncGenerator[types.StreamResponse]


@dataclass
class Follower:
    """It lasts through outages, and each try gets a new connection."""

    database: Database
    claim: Claim
    delegation: Delegation
    message_id: str
    text: str
    seen: Callable[[Snapshot], Awaitable[None]]
    remarked: Callable[[str], Awaitable[None]]
    snapshot: Snapshot = field(default_factory=Snapshot)
    _why_unacknowledged: str = ""
    _stale_until: float = field(default_factory=lambda: time.monotonic() + STALE_SECONDS)

    async def follow(self, remote: Remote) -> Snapshot:
        if await self._is_unsent(remote):
            async with aclosing(remote.send(self._message())) as events:
                await self._send(events)
                if problem := await self._read(events):
                    await self.remarked(problem)
        pause = FIRST_PAUSE_SECONDS
        # The end of a stream says nothing of the task.
        while not self._is_settled:
            await self._take(types.StreamResponse(task=await remote.get(self.delegation.remote_task_id)))
            if remote.streams and not self._is_settled:
                async with aclosing(remote.subscribe(self.delegation.remote_task_id)) as events:
                    await self._read(events)  # a refusal: it has just ended, or takes no subscribers
            if not self._is_settled:
                await asyncio.sleep(pause)
                pause = min(1.5 * pause, LONGEST_PAUSE_SECONDS)
        if remote.streams and self.snapshot.task.id and self.snapshot.has_ended and not self.snapshot.has_results:
            await self._fetch_results(remote)
        return self.snapshot

    async def _fetch_results(self, remote: Remote) -> None:
        """Some agents store results that they never stream."""
        with suppress(RemoteFault):
            stored = Snapshot(await remote.get(self.snapshot.task.id))
            if stored.has_ended and (stored.has_results or not self.snapshot.answer()):
                self.snapshot = stored

    @property
    def _is_settled(self) -> bool:
        """Just after an answer, an agent may still show the question."""
        is_stale = self.snapshot.mark == self.delegation.asked and time.monotonic() < self._stale_until
        return self.snapshot.has_ended or (self.snapshot.waits and not is_stale)

    def _message(self) -> types.Message:
        ids: dict[str, Any] = {
            "task_id": self.delegation.remote_task_id,
            "context_id": self.delegation.remote_context_id,
        }
        return types.Message(
            message_id=self.message_id, role=types.Role.ROLE_USER, parts=[types.Part(text=self.text)], **ids
        )

    async def _is_unsent(self, remote: Remote) -> bool:
        delegation = self.delegation
        if delegation.sent == self.message_id:
            return False
        if delegation.remote_task_id:  # it may have the answer already, or have gone on without one
            now = Snapshot(await remote.get(delegation.remote_task_id))
            if now.waits and delegation.sending != self.message_id:
                await self.database.insist(records.note, delegation, asked=now.mark)
                return True
        elif delegation.sending != self.message_id:
            return True
        elif task := await remote.task_begun_by(self.message_id):
            now = Snapshot(task)
        else:
            raise RemoteFault(f"{UNKNOWN} {self._why_unacknowledged}".strip())
        await self._arrived(now.task)
        return False

    async def _send(self, events: Events) -> None:
        async def until_acknowledged() -> None:
            try:
                first = await anext(events, None)
            except (Declined, NeedsCredential, Outage) as error:
                self._why_unacknowledged = str(error)
                if not (isinstance(error, Outage) and error.reached):
                    await self.database.insist(records.note, self.delegation, sending="")
                raise
            if first is None:
                raise Outage("It closed the stream with no answer.", reached=True)
            self.snapshot.take(first)
            if not (self.snapshot.task.id or self.snapshot.has_ended):
                raise RemoteFault("Its answer has neither a task nor a message.")
            await self._arrived(self.snapshot.task)

        await self.database.insist(records.note, self.delegation, self.claim, sending=self.message_id)
        self._stale_until = time.monotonic() + STALE_SECONDS
        sending = asyncio.create_task(until_acknowledged())
        try:
            await asyncio.shield(sending)
        except asyncio.CancelledError:  # without the task's id, it could be neither cancelled nor taken up again
            await asyncio.wait([sending], timeout=STOP_GRACE_SECONDS)
            sending.cancel()
            await asyncio.gather(sending, return_exceptions=True)
            raise
        await self.seen(self.snapshot)

    async def _arrived(self, task: types.Task) -> None:
        if task.id or self.delegation.remote_task_id:
            ids = (
                {"remote_task_id": storable(task.id), "remote_context_id": storable(task.context_id)} if task.id else {}
            )
            await self.database.insist(records.note, self.delegation, sent=self.message_id, **ids)

    async def _read(self, events: Events) -> str:
        """Gives the problem that ended the stream, if any. Only fetching the task tells whether it matters."""
        while not self._is_settled:
            try:
                async with asyncio.timeout(SILENCE_SECONDS):
                    event = await anext(events, None)
            except (RemoteFault, TimeoutError) as problem:
                return str(problem)
            if event is None:
                break
            await self._take(event)
        return ""

    async def _take(self, event: types.StreamResponse) -> None:
        self.snapshot.take(event)
        if event.HasField("status_update") or not self.snapshot.waits:
            self._stale_until = 0
        await self.seen(self.snapshot)
