"""The three ways to an MCP server, each through an environment. Slow to import: see `features.load`."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from typing import Any

import anyio
import httpx2
import mcp_types
from mcp.client._transport import TransportStreams
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage

from midwatch.environments.http import client_from
from midwatch.environments.interface import LAST_WORDS, Connection, Environment, Program
from midwatch.mcp.target import ServerFault, Target
from midwatch.text import clip

MAX_MESSAGE_BYTES = 20 * 1024 * 1024
TOO_LARGE = f"It sent a message of over {MAX_MESSAGE_BYTES // 1024**2} MB."
LAST_WORDS_CHARACTERS = 2000


@asynccontextmanager
async def over_stdio(
    environment: Environment, program: Program, ended: Callable[[str], None]
) -> AsyncIterator[TransportStreams]:
    """`ended` is told why the program's output has stopped."""
    to_client, incoming = anyio.create_memory_object_stream[SessionMessage | Exception](0)
    outgoing, from_client = anyio.create_memory_object_stream[SessionMessage](0)

    async def read() -> None:
        with to_client, suppress(anyio.BrokenResourceError):
            try:
                async for line in _lines(connection):
                    with suppress(ValueError):  # a banner or a log line on the wrong stream
                        message = mcp_types.jsonrpc_message_adapter.validate_json(line, by_name=False)
                        await to_client.send(SessionMessage(message))
            except ServerFault as fault:
                ended(str(fault))

    async def write() -> None:
        with from_client, suppress(OSError):  # the reader says why
            async for each in from_client:
                await connection.send(each.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")

    with closing(await environment.converse(program)) as connection, incoming, outgoing:
        pumps = [asyncio.create_task(read()), asyncio.create_task(write())]
        try:
            yield incoming, outgoing
        finally:
            for pump in pumps:
                pump.cancel()


async def _lines(connection: Connection) -> AsyncIterator[bytes]:
    """Ends with a ServerFault."""
    pending = bytearray()
    try:
        while data := await connection.receive():
            pending += data
            if len(pending) > MAX_MESSAGE_BYTES:
                raise ServerFault(TOO_LARGE)
            if b"\n" in data:
                output, mark, rest = pending.partition(LAST_WORDS)
                *whole, unfinished = output.split(b"\n")
                pending = unfinished + mark + rest
                for line in whole:
                    yield bytes(line)
    except OSError:
        raise ServerFault("The link to its runner dropped.") from None
    words = pending.partition(LAST_WORDS)[2].decode(errors="replace").strip()
    raise ServerFault(clip(words, LAST_WORDS_CHARACTERS) or "Its program was ended.")


class _Capped(httpx2.AsyncByteStream):
    """The SDK limits an event of a stream, but not a plain body."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > MAX_MESSAGE_BYTES:
                raise httpx2.ReadError(TOO_LARGE)
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


@asynccontextmanager
async def over_http(
    environment: Environment, target: Target, auth: httpx2.Auth | None, seen: Callable[[httpx2.Response], None]
) -> AsyncIterator[TransportStreams]:
    """The SDK follows no redirect to another origin, so the headers stay with this one."""

    async def look_at(response: httpx2.Response) -> None:
        if response.headers.get("content-encoding", "identity") != "identity":
            raise httpx2.DecodingError("It compressed its answer, though it was asked not to.")
        if not response.headers.get("content-type", "").startswith("text/event-stream"):
            response.stream = _Capped(response.stream)
        seen(response)

    row = target.row
    client = client_from(
        environment,
        row.url,
        by_admin=row.by_admin,
        verify=not row.allow_insecure_tls_skip_verify,
        headers=httpx2.Headers({**target.values, "Accept-Encoding": "identity"}),
        auth=auth,
        timeout=httpx2.Timeout(None, connect=row.connect_timeout),
        event_hooks={"response": [look_at]},
    )
    if row.transport == "sse":
        transport = sse_client(
            row.url, httpx_client_factory=lambda *_, **__: client, max_sse_event_size=MAX_MESSAGE_BYTES
        )
        async with transport as streams:
            yield streams
        return
    async with (
        client,
        streamable_http_client(row.url, http_client=client, max_sse_event_size=MAX_MESSAGE_BYTES) as streams,
    ):
        yield streams
