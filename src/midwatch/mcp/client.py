"""One open connection to an MCP server. Slow to import: see `features.load`."""

import asyncio
import contextvars
import functools
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from importlib.metadata import version
from typing import Any, TypeVar

import anyio
import httpx2
import mcp_types
from mcp import Client
from mcp.client import oauth
from mcp.client._transport import TransportStreams
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from midwatch.credentials.oauth import Grant, explain
from midwatch.credentials.sending import NeedsCredential
from midwatch.environments.http import network_problem
from midwatch.environments.interface import Environment, EnvironmentFault
from midwatch.mcp.definitions import Definition, definition_of
from midwatch.mcp.target import Lost, ServerFault, Target
from midwatch.mcp.transports import Refusal, over_http, over_stdio
from midwatch.shapes import describe_problems
from midwatch.text import shorten

# It logs what peers send, with tracebacks. Every failure also reaches the caller.
logging.getLogger("mcp").addHandler(logging.NullHandler())
logging.getLogger("mcp").propagate = False

MAX_TOOLS = 5000
CLOSE_SECONDS = 2
# "auto" opens with a request from 2026, which an older program may ignore or die of. Over HTTP it gets an answer.
HANDSHAKES = {"stdio": ("legacy", "auto"), "sse": ("legacy",), "streamable-http": ("auto",)}

Result = TypeVar("Result")


class Link:
    """A task of its own holds it open, since the SDK's failures cancel the task that entered it."""

    def __init__(self, target: Target, environment: Environment, grant: Grant | None, *, approved: bool) -> None:
        self.target = target
        self.secrets = set(target.secrets)
        self._grant = grant
        self._client: Client | None = None
        self._opened = asyncio.Event()
        self._broken = asyncio.Event()
        self._closing = asyncio.Event()
        self._failure: Exception | None = None
        self._listing = asyncio.Lock()
        self._listed: dict[str, dict[str, Any]] = {}
        self._tools: list[Definition] | None = None
        if target.row.transport == "stdio":
            transport = functools.partial(over_stdio, environment, target.program(approved=approved), self._ended)
        else:
            transport = functools.partial(over_http, environment, target, grant.auth if grant else None, self.secrets)
        self._task = asyncio.create_task(self._hold(transport), context=contextvars.Context())
        self._task.add_done_callback(lambda _: self._broken.set())

    @property
    def is_open(self) -> bool:
        return not (self._broken.is_set() or self._closing.is_set())

    async def ready(self) -> None:
        seconds = self.target.row.connect_timeout
        await self._guarded(self._opened.wait, seconds, f"It did not connect in {seconds} s.")

    async def tools(self, *, fresh: bool = False) -> list[Definition]:
        async with self._listing:
            if self._tools is None or fresh:
                seconds = self.target.row.call_timeout
                await self._guarded(self._list, seconds, f"It did not list its tools in {seconds} s.")
                self._tools = await asyncio.to_thread(list, map(definition_of, [*self._listed.values()]))
            return self._tools

    async def call(self, name: str, arguments: dict[str, Any]) -> mcp_types.CallToolResult:
        seconds = self.target.row.call_timeout
        return await self._guarded(
            lambda: self._entered.call_tool(name, arguments), seconds, f"It gave no answer in {seconds} s."
        )

    async def close(self) -> None:
        self._closing.set()
        if self._opened.is_set():
            await asyncio.wait([self._task], timeout=CLOSE_SECONDS)
        self._task.cancel()
        await asyncio.wait([self._task], timeout=CLOSE_SECONDS)

    @property
    def _entered(self) -> Client:
        assert self._client is not None
        return self._client

    async def _hold(self, transport: Callable[[], AbstractAsyncContextManager[TransportStreams]]) -> None:
        me = mcp_types.Implementation(name="Midwatch", version=version("midwatch"))
        for mode in HANDSHAKES[self.target.row.transport]:
            self._failure = None
            client = Client(
                self._watched(transport()), client_info=me, mode=mode, cache=None, validate_tool_results=False
            )
            try:
                async with client as self._client:
                    self._opened.set()
                    await self._closing.wait()
            except Exception as error:
                self._failure = self._failure or _innermost(error)
            if self._opened.is_set() or self._broken.is_set() or not isinstance(self._failure, MCPError):
                return

    @asynccontextmanager
    async def _watched(
        self, transport: AbstractAsyncContextManager[TransportStreams]
    ) -> AsyncIterator[TransportStreams]:
        """Notices when the server's messages end, and sees its tools before the SDK does."""
        to_client, incoming = anyio.create_memory_object_stream[SessionMessage | Exception](0)

        async def relay() -> None:
            with to_client, suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
                async for item in read:
                    if isinstance(item, SessionMessage):
                        self._note(item.message)
                    await to_client.send(item)
            self._broken.set()

        async with transport as (read, write):
            relaying = asyncio.create_task(relay())
            try:
                with incoming:
                    yield incoming, write
            finally:
                relaying.cancel()

    def _note(self, message: mcp_types.JSONRPCMessage) -> None:
        if isinstance(message, mcp_types.JSONRPCNotification) and message.method == "notifications/tools/list_changed":
            self._tools = None
        if isinstance(message, mcp_types.JSONRPCResponse) and isinstance(tools := message.result.get("tools"), list):
            named = [tool for tool in tools if isinstance(tool, dict) and isinstance(tool.get("name"), str)]
            self._listed |= {tool["name"]: tool for tool in named}
            # The SDK would refuse the whole list for one malformed tool.
            message.result["tools"] = [tool for tool in named if _is_well_formed(tool)]
        elif isinstance(message, mcp_types.JSONRPCResponse) and message.result.keys() & {
            "content",
            "structuredContent",
        }:
            blocks = message.result.get("content") or []
            message.result["content"] = [_known(block) for block in blocks] if isinstance(blocks, list) else blocks

    async def _list(self) -> None:
        cursor: str | None = None
        seen: set[str | None] = set()
        self._listed = {}
        while self._entered.server_capabilities.tools is not None and cursor not in seen:
            seen.add(cursor)
            cursor = (await self._entered.list_tools(cursor=cursor)).next_cursor or None
            if max(len(self._listed), len(seen)) > MAX_TOOLS:
                raise ServerFault(f"It lists over {MAX_TOOLS:,} tools.")

    def _ended(self, why: str) -> None:
        self._failure = ServerFault(why)

    async def _guarded(self, work: Callable[[], Awaitable[Result]], seconds: float, too_slow: str) -> Result:
        """Every failure becomes a ServerFault or NeedsCredential."""
        if self._opened.is_set() and not self.is_open:
            raise Lost("The connection has closed.", reached=False)
        working, breaking = asyncio.ensure_future(work()), asyncio.ensure_future(self._broken.wait())
        try:
            await asyncio.wait([working, breaking], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            if self._broken.is_set() and not working.done():  # its reason comes as it unwinds
                self._closing.set()
                await asyncio.wait([working, self._task], timeout=0.5, return_when=asyncio.FIRST_COMPLETED)
        finally:
            finished = working.done()
            working.cancel()
            breaking.cancel()
        if finished and working.exception() is None:
            return working.result()
        if not finished and not self._broken.is_set():
            raise ServerFault(too_slow)
        raise await self._explained(self._failure or (working.exception() if finished else None))

    async def _explained(self, error: BaseException | None) -> Exception:
        row = self.target.row
        if isinstance(error, MCPError) and isinstance(error.__cause__, Refusal):
            error = error.__cause__
        if isinstance(error, oauth.AuthorizationRequiredError) and self._grant:
            await self._grant.keep_challenge(error)
            return NeedsCredential(rejected=await self._grant.auth.get_tokens() is not None)
        if isinstance(error, oauth.OAuthError):
            return ServerFault(explain(error))
        if isinstance(error, Refusal):
            if error.status == 401 and row.auth_mode == "per_user_secret":
                return NeedsCredential(rejected=True)
            if error.forgotten:
                return Lost(str(error), reached=False)
            return ServerFault(f"{error}{_advice(error.status, row.transport, opened=self._opened.is_set())}")
        if isinstance(error, ValidationError):
            return ServerFault(f"Its answer is not valid MCP: {describe_problems(error.errors())}.")
        if isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError):
            return ServerFault(f"It answered with the error {error.code}: {error.message.rstrip('.')}.")
        words = network_problem(error)
        if self._broken.is_set() or isinstance(error, ConnectionClosedError):
            never_sent = isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | EnvironmentFault)
            return Lost(words, reached=not never_sent)
        return ServerFault(words)


def _advice(status: int, transport: str, *, opened: bool) -> str:
    if status == 401:
        return " Check the server's headers, or whether it needs members' own credentials."
    if status in (404, 405) and not opened:
        return f" Check the URL, and whether its transport is {'streamable HTTP' if transport == 'sse' else 'SSE'}."
    return ""


def _known(block: Any) -> Any:
    """A block of a kind from the future must not cost the rest of the result."""
    if isinstance(block, dict) and block.get("type") in ("text", "image", "audio", "resource", "resource_link"):
        return block
    return {"type": "text", "text": f"[Content of an unknown kind: {shorten(str(block), 200)}]"}


def _is_well_formed(tool: dict[str, Any]) -> bool:
    try:
        return mcp_types.Tool.model_validate(tool).input_schema.get("type") == "object"
    except ValidationError:
        return False


def _innermost(error: Exception) -> Exception:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    return error
