"""Makes sure that no session stays "running" with nobody at work. DBOS itself does not notice a dead node."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from dbos import DBOS
from sqlalchemy import BigInteger, cast, delete, extract, func, select

from midwatch.db.base import Transaction
from midwatch.db.database import Database
from midwatch.sessions.inbox import TurnKey
from midwatch.sessions.models import Node, SessionRow
from midwatch.sessions.turns import WORKFLOW_NAME, Turns

log = logging.getLogger(__name__)

ROUND_SECONDS = 1
UNFINISHED = ("PENDING", "ENQUEUED", "DELAYED")
WORKFLOWS_PER_ROUND = 5000


@dataclass(frozen=True)
class _Running:
    epoch: int
    stop_requested: bool


def _running_turns(tx: Transaction) -> dict[TurnKey, _Running]:
    query = select(SessionRow.id, SessionRow.turn_seq, SessionRow.epoch, SessionRow.stop_requested)
    rows = tx.execute(query.where(SessionRow.turn_seq > 0))
    return {TurnKey(session_id, seq): _Running(epoch, stop) for session_id, seq, epoch, stop in rows}


def _database_time_ms(tx: Transaction) -> int:
    """One clock for all, since the nodes' own may disagree."""
    return tx.execute(select(cast(extract("epoch", func.clock_timestamp()) * 1000, BigInteger))).scalar_one()


class Supervisor:
    def __init__(self, database: Database, turns: Turns, node_timeout_seconds: float) -> None:
        self._database = database
        self._turns = turns
        self._node_id = database.signals.node_id
        self._timeout = node_timeout_seconds
        self._beat_at = time.monotonic()
        self._judges_from = 0.0
        self._tasks: list[asyncio.Task[None]] = []

    async def join(self) -> None:
        """Before this node takes any work, so that no other thinks it dead."""
        if not self._database.is_sqlite:
            await self._beat()
            self.repeat(self._beat, min(ROUND_SECONDS, self._timeout / 4))

    def start(self) -> None:
        self.repeat(self._sweep)

    def repeat(self, chore: Callable[[], Awaitable[None]], seconds: float = ROUND_SECONDS) -> None:
        self._tasks.append(asyncio.create_task(self._repeat(chore, seconds)))

    async def leave(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _repeat(self, chore: Callable[[], Awaitable[None]], seconds: float) -> None:
        while True:
            try:
                await chore()
            except Exception as error:
                log.warning("Supervision failed, and will try again: %s", getattr(error, "orig", error))
            await asyncio.sleep(seconds)

    async def _beat(self) -> None:
        await self._database.write(lambda tx: tx.merge(Node(id=self._node_id, heartbeat_at=_database_time_ms(tx))))
        now = time.monotonic()
        if now - self._beat_at > self._timeout / 2:
            # The database may have been away for everyone. Give the others time to beat again.
            self._judges_from = now + self._timeout
        self._beat_at = now

    async def live_nodes(self) -> set[str] | None:
        """None while this node can't tell."""
        if self._database.is_sqlite:  # a lock on the data folder makes this the only one
            return {self._node_id}
        now = time.monotonic()
        if now < self._judges_from or now - self._beat_at > self._timeout / 2:
            return None

        def survivors(tx: Transaction) -> set[str]:
            silent_since = _database_time_ms(tx) - round(self._timeout * 1000)
            silent = select(Node.id).where(Node.heartbeat_at < silent_since).with_for_update(skip_locked=True)
            tx.execute(delete(Node).where(Node.id.in_(silent)))
            return {self._node_id, *tx.scalars(select(Node.id).where(Node.heartbeat_at >= silent_since))}

        return await self._database.write(survivors)

    async def _sweep(self) -> None:
        # Noted before the read, so that a worker that claims meanwhile isn't taken for a stale one.
        claimed = [worker for worker in self._turns.workers if worker.epoch]
        running = await self._database.read(_running_turns)
        for worker in claimed:
            if running.get(worker.turn) != _Running(worker.epoch, stop_requested=False):
                worker.stop.set()

        workflows = await DBOS.list_workflows_async(
            name=WORKFLOW_NAME, load_input=False, load_output=False, limit=WORKFLOWS_PER_ROUND
        )
        if finished := [workflow.workflow_id for workflow in workflows if workflow.status not in UNFINISHED]:
            await DBOS.delete_workflows_async(finished)

        executors = {w.executor_id for w in workflows if w.status == "PENDING" and w.executor_id} - {self._node_id}
        if executors and (alive := await self.live_nodes()) is not None and (dead := sorted(executors - alive)):
            await DBOS.recover_workflows_async(dead)

        # A crash can fall between committing a turn and starting its workflow.
        in_hand = {workflow.workflow_id for workflow in workflows if workflow.status in UNFINISHED}
        for turn in running:
            if turn.workflow_id not in in_hand:
                self._turns.start(turn)
