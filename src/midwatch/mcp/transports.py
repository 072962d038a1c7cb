"""The three ways to an MCP server, each through an environment. Slow to import: see `features.load`."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from typing import Any

import anyio
import httpx2
import mcp_types
from mcp.client._transport import TransportStreams
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._per_request_error import PerRequestError
from mcp.shared.message import SessionMessage

from midwatch.credentials.sending import forms_of
from midwatch.environments.bodies import limit_body, repaired_json
from midwatch.environments.http import client_from
from midwatch.environments.interface import LAST_WORDS, Connection, Environment, Program
from midwatch.mcp.target import ServerFault, Target
from midwatch.text import clip, shorten

MAX_MESSAGE_BYTES = 10 * 1024 * 1024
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
                        message = mcp_types.jsonrpc_message_adapter.validate_json(_message_in(line), by_name=False)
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


def _message_in(line: bytes) -> bytes:
    """It may follow something that was printed with no line end."""
    return repaired_json(line if line.lstrip().startswith(b"{") else line[max(0, line.find(b'{"')) :])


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


class Refusal(PerRequestError):
    """The SDK fails only the one request with this, and leaves the others that share the connection alone."""

    def __init__(self, message: str, status: int = 0, *, forgotten: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.forgotten = forgotten
        """The server no longer knows the session, and so has not acted on the request."""


def _json_object(content: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(content), dict):
            return value
    return {}


async def _refuse(response: httpx2.Response, *, is_sse: bool) -> None:
    """Leaves to the SDK a proper answer to the request, and the probe that tells it the server's generation."""
    sent = _json_object(response.request.content) if response.request.method == "POST" else {}
    status, answer = response.status_code, _json_object(await response.aread())
    error = answer.get("error")
    said = str(error.get("message", "")) if isinstance(error, dict) else response.text
    has_session = bool(sent) and (is_sse or "mcp-session-id" in response.request.headers)
    is_answer = isinstance(error, dict) and "id" in sent and answer.get("id") == sent["id"] and not is_sse
    # 404 is the specification's way to say so, and 400 that of the TypeScript SDK's examples.
    forgotten = has_session and (
        (status == 404 and not is_answer) or (status in (400, 404) and "session" in said.lower())
    )
    is_awaited = "id" in sent and "method" in sent and (sent["method"] != "server/discover" or status == 401)
    if (is_awaited or is_sse) and (forgotten or status == 401 or not is_answer):
        words = "" if said.lstrip().startswith("<") else shorten(said, 500).rstrip(".?!")
        lead = f"It answered HTTP {status} {httpx2.codes.get_reason_phrase(status)}".rstrip()
        raise Refusal(f"{lead}: {words}." if words else f"{lead}.", status, forgotten=forgotten)


@asynccontextmanager
async def over_http(
    environment: Environment, target: Target, auth: httpx2.Auth | None, secrets: set[str]
) -> AsyncIterator[TransportStreams]:
    """Adds to `secrets` the tokens that it sends. The SDK follows no redirect to another origin."""

    async def look_at(response: httpx2.Response) -> None:
        secrets.update(forms_of(response.request.headers.get("authorization", "")))
        limit_body(response, MAX_MESSAGE_BYTES, Refusal)
        is_challenge = response.status_code == 401 or "insufficient_scope" in response.headers.get(
            "www-authenticate", ""
        )
        if response.is_error and not (auth and is_challenge):
            await _refuse(response, is_sse=row.transport == "sse")

    row = target.row
    client = client_from(
        environment,
        row.url,
        by_admin=row.by_admin,
        verify=not row.allow_insecure_tls_skip_verify,
        headers=httpx2.Headers({**target.values, "Accept-Encoding": "gzip"}),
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
