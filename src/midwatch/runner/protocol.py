"""What the server and a runner say to each other.

The server opens a channel for each request. A request and its reply are each a JSON object and a body of bytes. Every
request is safe to repeat after a drop. A `connect` or `converse` that succeeds leaves its channel as the connection.
"""

import json
import struct
from typing import Any

from midwatch.environments.interface import EnvironmentFault, OutcomeUnknown, ProcessLost
from midwatch.runner.link import Broken, Channel

VERSION = "1"
VERSION_HEADER = "Midwatch-Runner-Protocol"
PATH = "/safari/environment/connect"

# Codes of a WebSocket's closing. The runner tries again after any but REFUSED.
GOODBYE = 4000
REFUSED = 4401
IN_USE = 4409

MAX_FIELDS_BYTES = 32 * 1024 * 1024
FAULTS: dict[str, type[EnvironmentFault]] = {"lost": ProcessLost, "unknown": OutcomeUnknown, "fault": EnvironmentFault}

_SIZES = struct.Struct("!IQ")

Fields = dict[str, Any]


async def send_message(channel: Channel, fields: Fields, body: bytes = b"") -> None:
    encoded = json.dumps(fields).encode()
    await channel.send(_SIZES.pack(len(encoded), len(body)) + encoded)
    await channel.send(body)


async def receive_message(channel: Channel, max_body_bytes: int) -> tuple[Fields, bytes]:
    """One that is malformed or too large is a ValueError."""
    fields_size, body_size = _SIZES.unpack(await _exactly(channel, _SIZES.size))
    if fields_size > MAX_FIELDS_BYTES or body_size > max_body_bytes:
        raise ValueError("it is too large")
    try:
        fields = json.loads(await _exactly(channel, fields_size))
    except RecursionError:
        raise ValueError("it is nested too deep") from None
    if not isinstance(fields, dict):
        raise ValueError("it is not an object")
    return fields, await _exactly(channel, body_size)


async def _exactly(channel: Channel, size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        if not (chunk := await channel.receive(size - len(data))):
            raise Broken
        data += chunk
    return bytes(data)


def websocket_url(server_url: str, path: str) -> str:
    return "ws" + server_url.rstrip("/").removeprefix("http") + path
