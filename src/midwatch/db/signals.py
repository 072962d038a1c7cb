"""Signals between the parts of one node and, through LISTEN and NOTIFY, between nodes.

A signal is only a hint to look at the database. One may be lost, so whoever waits for it also looks now and then.
"""

import asyncio
import json
import logging
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from sqlalchemy import URL, func, select

from midwatch.db.base import Transaction
from midwatch.ids import new_id

log = logging.getLogger(__name__)

CHANNEL = "midwatch"
RECONNECT_SECONDS = 1
OUTBOX_SIZE = 10_000

Signal = tuple[str, Any]


def pending_signals(tx: Transaction) -> list[Signal]:
    pending: list[Signal] = tx.info.setdefault("signals", [])
    return pending


def signal(tx: Transaction, topic: str, payload: Any) -> None:
    """Reaches every node, this one too, if the transaction commits."""
    if (topic, payload) not in pending_signals(tx):
        pending_signals(tx).append((topic, payload))


def signal_here(tx: Transaction, topic: str, payload: Any) -> None:
    """Reaches this node alone, if the transaction commits."""
    local_signals(tx).append((topic, payload))


def local_signals(tx: Transaction) -> list[Signal]:
    pending: list[Signal] = tx.info.setdefault("local signals", [])
    return pending


class Signals:
    def __init__(self, postgresql_url: URL | None) -> None:
        self.node_id = new_id("node")
        self._url = postgresql_url
        self._handlers: dict[str, list[Callable[[Any], object]]] = defaultdict(list)
        self._outbox: asyncio.Queue[str] = asyncio.Queue(OUTBOX_SIZE)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._tasks: list[asyncio.Task[None]] = []

    @property
    def crosses_nodes(self) -> bool:
        return self._url is not None

    def listen(self, topic: str, handler: Callable[[Any], object]) -> None:
        """The handler runs on the event loop."""
        self._handlers[topic].append(handler)

    def broadcast(self, topic: str, payload: Any) -> None:
        """To the other nodes alone, outside any transaction. PostgreSQL takes under 8,000 bytes."""
        if self.crosses_nodes and not self._outbox.full():
            self._outbox.put_nowait(self._encode(topic, payload))

    def notify_other_nodes(self, tx: Transaction) -> None:
        if self.crosses_nodes:
            for topic, payload in pending_signals(tx):
                tx.execute(select(func.pg_notify(CHANNEL, self._encode(topic, payload))))

    def deliver_here(self, signals: list[Signal]) -> None:
        """Safe to call from any thread."""
        if self._loop is not None:
            for topic, payload in signals:
                self._loop.call_soon_threadsafe(self._dispatch, topic, payload)

    async def start(self) -> None:
        self._loop = asyncio.get_running_loop()
        if self._url is not None:
            url = self._url.set(drivername="postgresql").render_as_string(hide_password=False)
            listening = asyncio.Event()
            self._tasks = [asyncio.create_task(self._receive(url, listening)), asyncio.create_task(self._send(url))]
            await listening.wait()

    async def stop(self) -> None:
        self._loop = None
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _encode(self, topic: str, payload: Any) -> str:
        return json.dumps([self.node_id, topic, payload], ensure_ascii=False, separators=(",", ":"))

    def _dispatch(self, topic: str, payload: Any) -> None:
        for handler in self._handlers[topic]:
            handler(payload)

    async def _receive(self, url: str, listening: asyncio.Event) -> None:
        import psycopg

        while True:
            try:
                async with await psycopg.AsyncConnection.connect(url, autocommit=True) as connection:
                    await connection.execute(f"LISTEN {CHANNEL}")
                    listening.set()
                    async for notice in connection.notifies():
                        sender, topic, payload = json.loads(notice.payload)
                        if sender != self.node_id:
                            self.deliver_here([(topic, payload)])
            except psycopg.Error as error:
                log.warning("Not listening to the other nodes: %s", error)
                await asyncio.sleep(RECONNECT_SECONDS)

    async def _send(self, url: str) -> None:
        import psycopg

        while True:
            try:
                async with await psycopg.AsyncConnection.connect(url, autocommit=True) as connection:
                    while True:
                        await connection.execute("SELECT pg_notify(%s, %s)", (CHANNEL, await self._outbox.get()))
            except psycopg.Error as error:
                log.warning("Can't reach the other nodes: %s", error)
                await asyncio.sleep(RECONNECT_SECONDS)
