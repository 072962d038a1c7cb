"""The child's side: a request on standard input, the result on standard output. Light to import."""

import os
import resource
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

REFUSED = 3
OUT_OF_MEMORY = 4


def _resident_bytes() -> int:
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # Linux starts ru_maxrss at the parent's peak, so a large server would have every child ended.
    return int(Path("/proc/self/statm").read_bytes().split()[1]) * resource.getpagesize()


def _watch(memory_mb: int, parent: int) -> None:
    """Resident memory is polled because macOS ignores memory rlimits, and Polars reserves far more than it uses."""
    while os.getppid() == parent:
        if _resident_bytes() > memory_mb * 1024 * 1024:
            os._exit(OUT_OF_MEMORY)
        time.sleep(0.02)
    os._exit(1)


def serve(work: Callable[[bytes], bytes], refusal: type[Exception]) -> int:
    """Gives the exit status. The message of a `refusal` is passed on."""
    threading.Thread(target=_watch, args=(int(sys.argv[1]), os.getppid()), daemon=True).start()
    try:
        sys.stdout.buffer.write(work(sys.stdin.buffer.read()))
    except refusal as error:
        sys.stdout.write(str(error))
        return REFUSED
    except MemoryError:
        return OUT_OF_MEMORY
    except Exception as error:
        # Only its type, since the message may hold a path of the server.
        sys.stdout.write(type(error).__name__)
        return 1
    return 0
