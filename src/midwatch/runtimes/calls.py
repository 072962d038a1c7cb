"""One request to a runner. It is another machine, so nothing that it says is trusted to be well formed."""

import functools
from contextlib import closing
from typing import Any, TypeVar

from pydantic import TypeAdapter

from midwatch.environments.interface import OutcomeUnknown
from midwatch.runner.link import Channel, Link
from midwatch.runner.protocol import FAULTS, Fields, receive_message, send_message
from midwatch.text import clip, storable

Shape = TypeVar("Shape")

MESSAGE_CHARACTERS = 2000
GARBLED = "The runner's reply can't be read. Check that its version matches the server's."


@functools.cache
def _reader(shape: type) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


async def exchange(
    channel: Channel, request: Fields, shape: type[Shape], body: bytes = b"", max_bytes: int = 0
) -> tuple[Shape, bytes]:
    await send_message(channel, request, body)
    try:
        fields, content = await receive_message(channel, max_bytes)
        if "fault" in fields:
            message = clip(storable(str(fields.get("message"))), MESSAGE_CHARACTERS)
            raise FAULTS.get(str(fields["fault"]), OutcomeUnknown)(message)
        kind: type = shape
        return _reader(kind).validate_python(fields), content
    except ValueError:
        raise OutcomeUnknown(GARBLED) from None


async def ask(link: Link, shape: type[Shape], op: str, **fields: Any) -> Shape:
    with closing(link.open()) as channel:
        return (await exchange(channel, {"op": op, **fields}, shape))[0]
