"""What another service answers, made safe to parse."""

import re
import zlib
from collections.abc import AsyncIterator, Callable
from typing import Any

import httpx2

# An escaped backslash, a surrogate pair, or in group 1 half of one.
_ESCAPE = re.compile(rb"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)")


def repaired_json(lines: bytes) -> bytes:
    """JavaScript writes half an emoji when it cuts a string, and strict parsers refuse that, and any stray byte."""
    if b"\\ud" in lines or b"\\uD" in lines:
        lines = _ESCAPE.sub(lambda found: rb"\ufffd" if found[1] else found[0], lines)
    return lines.decode(errors="replace").encode()


def limit_body(
    response: httpx2.Response, max_bytes: int, fault: Callable[[str], Exception], *, as_json: bool = True
) -> None:
    """From a response hook. The limit holds after unpacking, and for each event of a stream."""
    response.stream = _Body(response, max_bytes, fault, repaired_json if as_json else bytes)


class _Body(httpx2.AsyncByteStream):
    def __init__(
        self,
        response: httpx2.Response,
        max_bytes: int,
        fault: Callable[[str], Exception],
        repair: Callable[[bytes], bytes],
    ) -> None:
        self._stream: Any = response.stream
        self._max_bytes, self._fault, self._repair = max_bytes, fault, repair
        is_stream = response.is_success and "event-stream" in response.headers.get("content-type", "")
        self._is_endless = is_stream and repair is repaired_json
        is_packed = response.headers.pop("content-encoding", "identity") != "identity"
        self._unpacker = zlib.decompressobj(zlib.MAX_WBITS + 32) if is_packed else None

    async def __aiter__(self) -> AsyncIterator[bytes]:
        pending = bytearray()
        async for chunk in self._stream:
            try:
                unpacked = self._unpacker.decompress(chunk, self._max_bytes + 1) if self._unpacker else chunk
            except zlib.error:
                raise self._fault("Its answer is compressed, and not with gzip.") from None
            searched = max(0, len(pending) - 2)
            pending += unpacked
            if len(pending) > self._max_bytes:
                raise self._fault(f"It sent a message of over {self._max_bytes // 1024**2} MB.")
            if self._is_endless and (end := _events_end(pending, searched)):
                yield self._repair(bytes(pending[:end]))
                del pending[:end]
        yield self._repair(bytes(pending))

    async def aclose(self) -> None:
        await self._stream.aclose()


def _events_end(pending: bytearray, start: int) -> int:
    """Just after the last blank line from `start` on. 0 if there is none."""
    return max(
        (at + len(blank) for blank in (b"\n\n", b"\n\r\n", b"\r\r") if (at := pending.rfind(blank, start)) >= 0),
        default=0,
    )
