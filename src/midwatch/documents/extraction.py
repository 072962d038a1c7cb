"""Reads any file off the event loop. Light to import."""

import asyncio

from midwatch.documents.extracted import Extracted, Unreadable
from midwatch.documents.plain import is_gzip, read_text
from midwatch.isolation.parent import ChildFailed, run_child
from midwatch.triage.formats import format_of


async def extract(filename: str, content: bytes, *, seconds: float = 20, memory_mb: int = 1024) -> Extracted:
    """Plain text costs no more than its size, so it is spared the start of a child process."""
    if not content:
        raise Unreadable("is empty")
    kind = "gzip" if is_gzip(filename, content) else format_of(filename)
    if kind is None:
        return await asyncio.to_thread(read_text, filename, content)
    request = f"{kind}\n".encode() + content
    try:
        packed = await run_child("midwatch.documents.worker", request, seconds=seconds, memory_mb=memory_mb)
    except ChildFailed as failure:
        causes = {
            "refused": str(failure),
            "timed_out": f"takes over {seconds:g} seconds to read",
            "out_of_memory": f"takes over {memory_mb} MB of memory to read",
            "crashed": f"could not be read, and may be damaged ({failure})",
        }
        raise Unreadable(causes[failure.how]) from None
    return await asyncio.to_thread(Extracted.unpacked, packed)
