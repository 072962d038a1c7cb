"""Finds the way to a runner: its own link to this node, or a relay through the node that has it."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterable
from contextlib import suppress
from typing import cast

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from midwatch.accounts.secrets import UnreadableSecret, Vault
from midwatch.db.database import Database
from midwatch.environments.interface import EnvironmentFault
from midwatch.ids import now_ms
from midwatch.runner.link import Link
from midwatch.runner.protocol import websocket_url
from midwatch.runtimes.models import EnvironmentRow
from midwatch.runtimes.presence import RUNNER_CHANGED
from midwatch.settings import Settings

RELAY_PATH = "/safari/environment/relay"
RETRY_SECONDS = 0.5
RELAY_CONNECT_SECONDS = 3
TICKET_SECONDS = 300


class Unreachable(EnvironmentFault):
    pass


class Hub:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings = settings
        self._database = database
        self._tickets = Vault(settings, "relay")
        self._started_at = now_ms()
        self.links: dict[str, Link] = {}
        """Of the runners that are connected to this node."""
        self._relays: dict[str, Link] = {}
        self._dialling: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._carrying: set[asyncio.Task[None]] = set()
        self._changes: dict[str, asyncio.Event] = defaultdict(asyncio.Event)
        database.signals.listen(RUNNER_CHANGED, self.wake)

    def wake(self, environment_id: str) -> None:
        self._changes.pop(environment_id, asyncio.Event()).set()

    def next_change(self, environment_id: str) -> asyncio.Event:
        return self._changes[environment_id]

    async def link_to(self, environment_id: str, *, patient: bool) -> Link:
        """A patient caller waits for a runner that has dropped, until it counts as gone."""
        while True:
            changed, problem = self.next_change(environment_id), ""
            if link := self._open_link(environment_id):
                return link
            row = await self._database.read(lambda tx: tx.get(EnvironmentRow, environment_id))
            if row is None:
                raise Unreachable("The runner has been deleted.")
            if row.link_id and not self._database.is_sqlite and row.node_url != self._settings.node_url:
                try:
                    return await self._relay(environment_id, row.node_url)
                except (OSError, EOFError, WebSocketException):
                    problem = " If it is running, check the MIDWATCH_NODE_URL of the node that it is connected to."
            silent_ms = now_ms() - max(row.last_seen_at, self._started_at)
            if not (patient and row.link_id) or silent_ms > self._settings.runner_offline_seconds * 1000:
                raise Unreachable(f"The runner {row.name!r} is offline.{problem}")
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), RETRY_SECONDS)

    def _open_link(self, environment_id: str) -> Link | None:
        known = (self.links.get(environment_id), self._relays.get(environment_id))
        return next((link for link in known if link and not link.ended), None)

    async def _relay(self, environment_id: str, node_url: str) -> Link:
        async with self._dialling[environment_id]:
            if link := self._open_link(environment_id):
                return link
            ticket = self._tickets.seal(f"{environment_id} {time.time() + TICKET_SECONDS}")
            socket = await connect(
                websocket_url(node_url, RELAY_PATH),
                additional_headers={"Authorization": f"Bearer {ticket}"},
                compression=None,
                proxy=None,
                open_timeout=RELAY_CONNECT_SECONDS,
                close_timeout=1,
            )
            link = self._relays[environment_id] = Link()
            carrying = asyncio.create_task(_carry(link, socket))
            self._carrying.add(carrying)
            carrying.add_done_callback(self._carrying.discard)
            return link

    def link_for_ticket(self, ticket: str) -> Link | None:
        """Only a node with the same secret key can make one."""
        try:
            environment_id, expiry = self._tickets.open(ticket).split()
        except (UnreadableSecret, ValueError):
            return None
        return self.links.get(environment_id) if float(expiry) > time.time() else None

    async def close(self) -> None:
        for carrying in self._carrying:
            carrying.cancel()
        await asyncio.gather(*self._carrying, return_exceptions=True)


async def _carry(link: Link, socket: ClientConnection) -> None:
    async with socket:
        with suppress(WebSocketException, ValueError):
            await link.run(cast(AsyncIterable[bytes], socket), socket.send)
