"""The caller's side: starts a child under its caps, a few at a time."""

import asyncio
import contextlib
import os
import sys
from typing import Literal
from weakref import WeakValueDictionary

from midwatch.isolation.child import OUT_OF_MEMORY, REFUSED

AT_ONCE = min(max(os.cpu_count() or 1, 2), 8)

# None of the caller's variables is passed on: they hold its keys, and PYTHONPATH could name the evidence folder.
_ENVIRONMENT = {"PYTHONUTF8": "1", "OPENBLAS_NUM_THREADS": "1"}
# Each module has a queue of its own, so that an upload never waits behind a long analysis.
_queues: WeakValueDictionary[tuple[asyncio.AbstractEventLoop, str], asyncio.Semaphore] = WeakValueDictionary()


class ChildFailed(Exception):
    def __init__(self, how: Literal["refused", "timed_out", "out_of_memory", "crashed"], words: str = "") -> None:
        super().__init__(words)
        self.how = how


async def run_child(module: str, request: bytes, *, seconds: float, memory_mb: int) -> bytes:
    """Runs a module that calls `serve`. The time counts from its start, not from joining the queue."""
    # -P keeps the current directory off the module path.
    command = [sys.executable, "-P", "-m", module, str(memory_mb)]
    pipe, discard = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
    async with _queues.setdefault((asyncio.get_running_loop(), module), asyncio.Semaphore(AT_ONCE)):
        child = await asyncio.create_subprocess_exec(
            *command, stdin=pipe, stdout=pipe, stderr=discard, env=_ENVIRONMENT, start_new_session=True
        )
        try:
            async with asyncio.timeout(seconds):
                output, _ = await child.communicate(request)
        except TimeoutError:
            raise ChildFailed("timed_out") from None
        finally:
            if child.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    child.kill()
                await child.wait()
    if child.returncode == 0:
        return output
    if child.returncode == REFUSED:
        raise ChildFailed("refused", output.decode())
    if child.returncode == OUT_OF_MEMORY:
        raise ChildFailed("out_of_memory")
    raise ChildFailed("crashed", output[:200].decode(errors="replace") or f"exit status {child.returncode}")
