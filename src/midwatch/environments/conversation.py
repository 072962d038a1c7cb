"""A running program, as a connection to its standard input and output."""

import asyncio
import contextvars
import shlex
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress

from midwatch.environments.connections import SocketConnection
from midwatch.environments.interface import LAST_WORDS, Command, CommandOutcome, EnvironmentFault, Program, Sink

KEPT_ERROR_BYTES = 8000

Execute = Callable[[Command, Sink], Awaitable[CommandOutcome]]

_running: set[asyncio.Task[bytes]] = set()
"""A task that nothing refers to could be collected before it has killed its process."""


class Conversation:
    def __init__(self, streams: SocketConnection, running: asyncio.Task[bytes]) -> None:
        self._streams = streams
        self._running = running
        self._ended = False

    async def receive(self) -> bytes:
        with suppress(ConnectionResetError):  # it ended with input unread
            if data := await self._streams.receive():
                return data
        await asyncio.wait([self._running])
        ended_before, self._ended = self._ended, True
        return b"" if ended_before or self._running.cancelled() else LAST_WORDS + self._running.result()

    async def send(self, data: bytes) -> None:
        with suppress(ConnectionError):  # the reader is told why
            await self._streams.send(data)

    def finish(self) -> None:
        self._streams.finish()

    def close(self) -> None:
        self._streams.close()
        if not self._running.cancelling():
            self._running.cancel()


async def start_conversation(program: Program, execute: Execute) -> Conversation:
    near, far = socket.socketpair()
    streams = SocketConnection(*await asyncio.open_connection(sock=near))
    end = far.fileno()
    exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in program.variables.items())
    script = f"{exports}exec -- {shlex.join(program.words)} <&{end} >&{end} {end}>&-"
    errors = bytearray()

    def keep(chunk: bytes) -> None:
        far.close()  # the program has its own by now
        errors.extend(chunk)
        del errors[:-KEPT_ERROR_BYTES]

    async def run() -> bytes:
        try:
            outcome = await execute(Command(script, None, "", 0, descriptors=(end,)), keep)
        except EnvironmentFault as fault:
            return str(fault).encode()
        return f"It ended with exit code {outcome.exit_code}.\n".encode() + errors

    task = asyncio.create_task(run(), context=contextvars.Context())
    _running.add(task)
    task.add_done_callback(_running.discard)
    task.add_done_callback(lambda _: far.close())
    return Conversation(streams, task)
