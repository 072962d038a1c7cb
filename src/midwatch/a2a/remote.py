"""One remote agent, reached from an environment through a2a-sdk's transports. Slow to import: see `features.load`."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager, suppress
from typing import Any, TypeVar

import httpx2
from a2a import types
from a2a.client.transports.jsonrpc import JsonRpcTransport
from a2a.client.transports.rest import RestTransport
from a2a.utils import errors
from google.protobuf.json_format import ParseError

from midwatch.a2a.cards import Card, Interface, card_address, read_card
from midwatch.a2a.faults import Declined, NotFound, NotTheAgent, Outage, RemoteFault
from midwatch.a2a.identity import Identity
from midwatch.environments.bodies import limit_body
from midwatch.environments.http import client_from, network_problem
from midwatch.environments.interface import Environment
from midwatch.text import shorten

CONNECT_SECONDS = 10
REQUEST_SECONDS = 30
SEND_SECONDS = 600
"""An agent may answer only when it has finished, whatever it was asked."""
MAX_MESSAGE_BYTES = 72 * 1024 * 1024
"""50 MB of files, as base64."""
MAX_CARD_BYTES = 1024 * 1024
SEARCHED_TASKS = 100

Result = TypeVar("Result")


class _Unauthorized(Exception):
    def __init__(self, response: httpx2.Response) -> None:
        super().__init__()
        self.response = response


@contextmanager
def _as_faults() -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise Outage("It gave no answer in time.", reached=True) from None
    except (httpx2.HTTPError, errors.A2AError, json.JSONDecodeError) as error:
        raise _explained(error) from None
    except (ParseError, ValueError, TypeError, httpx2.InvalidURL) as error:
        raise RemoteFault(f"Its answer is not valid A2A 1.0: {shorten(str(error), 300)}") from None


def _explained(error: Exception) -> RemoteFault:
    cause, is_of_the_protocol = error.__cause__ or error, type(error) in errors.A2A_ERROR_MAPPING
    if isinstance(error, errors.TaskNotFoundError):
        return RemoteFault("It no longer knows the task.")
    if isinstance(transport := error if isinstance(error, httpx2.TransportError) else cause, httpx2.TransportError):
        never_sent = isinstance(transport, httpx2.ConnectError | httpx2.ConnectTimeout)
        return Outage(network_problem(transport), reached=not never_sent)
    if isinstance(cause, json.JSONDecodeError):
        return NotTheAgent("Its answer is not JSON.")
    if isinstance(error, errors.InternalError):
        return Outage(f"It failed: {shorten(str(error), 500)}", reached=True)
    if isinstance(cause, httpx2.HTTPStatusError) and (not is_of_the_protocol or cause.response.status_code == 404):
        return _refusal(cause.response)
    return Declined(f"It refused: {shorten(str(error), 500)}")


def _refusal(response: httpx2.Response) -> RemoteFault:
    status, said = response.status_code, "" if response.text.lstrip().startswith("<") else shorten(response.text, 300)
    words = f"{response.url.copy_with(query=None)} answered HTTP {status} {response.reason_phrase}. {said}".strip()
    if response.is_server_error or status in (408, 429):
        return Outage(words, reached=status not in (408, 429, 503))
    return NotFound(words) if status == 404 else Declined(words)


class Remote:
    def __init__(self, client: httpx2.AsyncClient, identity: Identity) -> None:
        self._client, self._identity = client, identity
        self.card, self.interface = Card(), Interface()

    @property
    def streams(self) -> bool:
        return self._identity.row.streaming and self.card.capabilities.streaming

    async def resolve(self) -> None:
        address = card_address(self._identity.row.url)
        content = await self.download(address, MAX_CARD_BYTES)
        try:
            self.card, self.interface = read_card(content, address)
        except RemoteFault as fault:
            raise NotTheAgent(str(fault)) from None

    async def download(self, url: str, max_bytes: int) -> bytes:
        async def get() -> bytes:
            return (await self._client.get(url, extensions={"max_bytes": max_bytes})).raise_for_status().content

        return await self._signed(get)

    async def send(self, message: types.Message) -> AsyncGenerator[types.StreamResponse]:
        request = types.SendMessageRequest(tenant=self.interface.tenant, message=message)
        if self.streams:
            async with aclosing(self._stream(lambda: self._transport.send_message_streaming(request))) as events:
                async for event in events:
                    yield event
            return
        request.configuration.return_immediately = True
        reply = await self._signed(lambda: self._transport.send_message(request), SEND_SECONDS)
        yield types.StreamResponse(**{field.name: value for field, value in reply.ListFields()})

    def subscribe(self, task_id: str) -> AsyncGenerator[types.StreamResponse]:
        request = types.SubscribeToTaskRequest(tenant=self.interface.tenant, id=task_id)
        return self._stream(lambda: self._transport.subscribe(request))

    async def get(self, task_id: str) -> types.Task:
        request = types.GetTaskRequest(tenant=self.interface.tenant, id=task_id)
        return await self._signed(lambda: self._transport.get_task(request))

    async def cancel(self, task_id: str) -> None:
        request = types.CancelTaskRequest(tenant=self.interface.tenant, id=task_id)
        await self._signed(lambda: self._transport.cancel_task(request))

    async def task_begun_by(self, message_id: str) -> types.Task | None:
        """For a message whose answer was lost. An agent need not list its tasks, or keep their history."""
        request = types.ListTasksRequest(tenant=self.interface.tenant, page_size=SEARCHED_TASKS, history_length=1000)
        with suppress(Declined):
            listed = await self._signed(lambda: self._transport.list_tasks(request))
            return next((task for task in listed.tasks if has_message(task, message_id)), None)
        return None

    @property
    def _transport(self) -> JsonRpcTransport | RestTransport:
        kind = JsonRpcTransport if self.interface.binding == "JSONRPC" else RestTransport
        client: Any = self._client  # the SDK takes httpx2's, though its types name httpx's
        return kind(client, types.AgentCard(), self.interface.url)

    async def _signed(self, work: Callable[[], Awaitable[Result]], seconds: float = REQUEST_SECONDS) -> Result:
        """A request that was refused for its token is sent again with a new one."""
        for _ in range(2):
            try:
                with _as_faults():
                    async with asyncio.timeout(seconds):
                        return await work()
            except _Unauthorized as refusal:
                await self._identity.refused(refusal.response)
        raise Declined("It refused a new token too.")

    async def _stream(
        self, start: Callable[[], AsyncGenerator[types.StreamResponse]]
    ) -> AsyncGenerator[types.StreamResponse]:
        async def first() -> tuple[AsyncGenerator[types.StreamResponse], types.StreamResponse | None]:
            return (events := start()), await anext(events, None)

        events, event = await self._signed(first, SEND_SECONDS)
        async with aclosing(events):
            while event is not None:
                yield event
                with _as_faults():
                    event = await anext(events, None)


def has_message(task: types.Task, message_id: str) -> bool:
    return any(message.message_id == message_id for message in task.history)


@asynccontextmanager
async def connected(identity: Identity, environment: Environment) -> AsyncIterator[Remote]:
    async def look_at(response: httpx2.Response) -> None:
        of_file = response.request.extensions.get("max_bytes")
        limit_body(response, of_file or MAX_MESSAGE_BYTES, RemoteFault, as_json=not of_file)
        if response.status_code == 401:
            raise _Unauthorized(response)
        if response.status_code in (301, 302, 303) and response.request.method == "POST":  # it would go on as a GET
            raise Declined(
                f"It redirects to {shorten(response.headers.get('location', ''), 200)}. Put that in its card."
            )

    row = identity.row
    async with client_from(
        environment,
        row.url,
        by_admin=row.by_admin,
        verify=not row.allow_insecure_tls_skip_verify,
        headers={"A2A-Version": "1.0", "Accept-Encoding": "gzip"},
        follow_redirects=True,
        max_redirects=5,
        timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
        event_hooks={"request": [identity.sign], "response": [look_at]},
    ) as client:
        remote = Remote(client, identity)
        await remote.resolve()
        yield remote
