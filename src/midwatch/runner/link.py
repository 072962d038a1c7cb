"""Many channels of bytes over one WebSocket, each with its own flow control, so that a slow one holds up no other."""

import asyncio
import struct
from collections.abc import AsyncIterable, Awaitable, Callable, Coroutine
from contextlib import closing, suppress
from enum import IntEnum
from itertools import count
from typing import Any

WINDOW_BYTES = 512 * 1024
FRAME_BYTES = 64 * 1024

_HEAD = struct.Struct("!BQ")


class _Frame(IntEnum):
    OPEN = 1
    DATA = 2
    CREDIT = 3
    FINISH = 4
    CLOSE = 5


class Broken(ConnectionError):
    """The link has dropped, or the other end has closed the channel."""


class Channel:
    def __init__(self, post: Callable[[_Frame, bytes], None]) -> None:
        self._post = post
        self._received = bytearray()
        self._credit = WINDOW_BYTES
        self._finished = False
        self._closed = False
        self._wakers: list[asyncio.Future[None]] = []

    async def receive(self, most: int = FRAME_BYTES) -> bytes:
        await self._until(lambda: bool(self._received) or self._finished)
        data = bytes(self._received[:most])
        del self._received[:most]
        if data and not self._closed:
            self._post(_Frame.CREDIT, len(data).to_bytes(4))
        return data

    async def send(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            await self._until(lambda: self._credit > 0 and not self._closed)
            size = min(len(rest), self._credit, FRAME_BYTES)
            self._credit -= size
            self._post(_Frame.DATA, bytes(rest[:size]))
            rest = rest[size:]

    def finish(self) -> None:
        if not self._closed:
            self._post(_Frame.FINISH, b"")

    def close(self) -> None:
        if not self._closed:
            self._post(_Frame.CLOSE, b"")
            self.take(_Frame.CLOSE, b"")

    def take(self, kind: _Frame, payload: bytes) -> None:
        self._finished |= kind == _Frame.FINISH
        self._closed |= kind == _Frame.CLOSE
        if kind == _Frame.DATA:
            self._received += payload
        elif kind == _Frame.CREDIT:
            self._credit += int.from_bytes(payload)
        if len(self._received) > WINDOW_BYTES or self._credit > WINDOW_BYTES:
            raise ValueError("the other end ignores flow control")
        for waker in self._wakers:
            if not waker.done():
                waker.set_result(None)
        self._wakers.clear()

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            if self._closed:
                raise Broken
            self._wakers.append(asyncio.get_running_loop().create_future())
            await self._wakers[-1]


Handler = Callable[[Channel], Coroutine[Any, Any, None]]


class Link:
    """One end opens channels, and the other has a handler for them, which is cancelled if its channel is closed."""

    def __init__(self, handler: Handler | None = None) -> None:
        self._handler = handler
        self._channels: dict[int, Channel] = {}
        self._handling: dict[int, asyncio.Task[None]] = {}
        self._numbers = count(1)
        self._outbox: asyncio.Queue[bytes] = asyncio.Queue()
        """Bounded by the channels' windows."""
        self.ending = asyncio.Event()

    @property
    def ended(self) -> bool:
        return self.ending.is_set()

    def open(self) -> Channel:
        if self.ended:
            raise Broken
        number = next(self._numbers)
        self._post(number, _Frame.OPEN, b"")
        return self._add(number)

    async def run(self, messages: AsyncIterable[bytes], send: Callable[[bytes], Awaitable[None]]) -> None:
        """Until the messages end. One that breaks the protocol is a ValueError."""

        async def write() -> None:
            with suppress(Exception):  # the reader learns of it too
                while True:
                    await send(await self._outbox.get())

        writer = asyncio.create_task(write())
        try:
            async for message in messages:
                self._dispatch(message)
        finally:
            self.ending.set()
            writer.cancel()
            for number in list(self._channels):
                self._dispatch(_HEAD.pack(_Frame.CLOSE, number))

    def _dispatch(self, message: bytes) -> None:
        if not isinstance(message, bytes) or len(message) < _HEAD.size:
            raise ValueError("this is not a frame")
        code, number = _HEAD.unpack_from(message)
        kind = _Frame(code)
        if kind == _Frame.OPEN and self._handler:
            self._handling[number] = asyncio.create_task(self._handle(self._handler, self._add(number)))
            self._handling[number].add_done_callback(lambda _: self._handling.pop(number, None))
        elif channel := self._channels.get(number):
            channel.take(kind, message[_HEAD.size :])
            if kind == _Frame.CLOSE:
                del self._channels[number]
                if number in self._handling:
                    self._handling[number].cancel()

    async def _handle(self, handler: Handler, channel: Channel) -> None:
        with closing(channel), suppress(Broken):
            await handler(channel)

    def _add(self, number: int) -> Channel:
        channel = self._channels[number] = Channel(lambda kind, payload: self._post(number, kind, payload))
        return channel

    def _post(self, number: int, kind: _Frame, payload: bytes) -> None:
        self._outbox.put_nowait(_HEAD.pack(kind, number) + payload)
        if kind == _Frame.CLOSE:
            self._channels.pop(number, None)
