"""What follows a session's deletion. A note commits with it, so a server that dies finishes the job when it is back."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import delete, select

from midwatch.accounts.audit import Actor
from midwatch.db import scrubbing
from midwatch.db.base import Transaction
from midwatch.environments.interface import EnvironmentFault
from midwatch.errors import ServiceUnavailable
from midwatch.ids import now_ms
from midwatch.runtimes.choosing import Choice
from midwatch.sessions.agents import SessionAgents
from midwatch.sessions.attachments import blob_prefix
from midwatch.sessions.erasure_models import Erasure
from midwatch.sessions.turns import Turns

NOTES_PER_QUERY = 200
MERGE_PAUSE_SECONDS = 0.04
LATE_WRITES_MS = 60_000
"""A note is kept this long, since a worker on another node may write a file before it hears of the deletion."""


def _notes_after(tx: Transaction, last_id: int) -> Sequence[Erasure]:
    return tx.scalars(select(Erasure).where(Erasure.id > last_id).order_by(Erasure.id).limit(NOTES_PER_QUERY)).all()


def _drop_notes(tx: Transaction, ids: Sequence[int]) -> None:
    tx.execute(delete(Erasure).where(Erasure.id.in_(ids)))


@dataclass(frozen=True)
class Eraser:
    agents: SessionAgents
    turns: Turns

    async def erase(self, note: Erasure) -> None:
        """At once, as far as it can. The sweep does the rest."""
        await self._remove_files(note)
        if self.agents.database.is_sqlite:
            await asyncio.to_thread(scrubbing.empty_log, self.agents.settings.sqlite_path)

    async def sweep(self) -> None:
        database, settled_before = self.agents.database, now_ms() - LATE_WRITES_MS
        finished, last_id = [], 0
        while notes := await database.read(_notes_after, last_id):
            last_id = notes[-1].id
            finished += [n.id for n in notes if await self._remove_files(n) and n.created_at < settled_before]
        if last_id and database.is_sqlite and not await self._scrub(with_index=bool(finished)):
            return
        for start in range(0, len(finished), NOTES_PER_QUERY):
            await database.write(_drop_notes, finished[start : start + NOTES_PER_QUERY])

    async def _scrub(self, *, with_index: bool) -> bool:
        """Merging rewrites the whole index, so it waits for a note's last sweep, and lets other writes in between."""
        database, path = self.agents.database, self.agents.settings.sqlite_path
        # First, or each sweep during a long read, such as a backup, would add a copy of the index to the log.
        if not await asyncio.to_thread(scrubbing.scrub, path):
            return False
        more = with_index and await database.write(scrubbing.merge_index, is_first_step=True)
        while more:
            await asyncio.sleep(MERGE_PAUSE_SECONDS)
            more = await database.write(scrubbing.merge_index, is_first_step=False)
        return await asyncio.to_thread(scrubbing.empty_log, path)

    async def _remove_files(self, note: Erasure) -> bool:
        """Whether all are gone. A part that fails has logged why, and doesn't hold up the others."""
        agents, failed = self.agents, False
        try:
            await self.turns.forget(note.session_id)
        except EnvironmentFault:
            failed = True
        if note.runner_id:  # one that is away is told when it comes back
            runner, actor = Choice("byoc", note.runner_id), Actor(note.account_id, 0, note.session_id)
            await (await agents.database.read(agents.environments.open, runner, actor)).remove()
        with suppress(ServiceUnavailable):
            await agents.blobs.delete_below(blob_prefix(note.session_id))
            return not failed
        return False
