"""The child process of `analyse_isolated`: a request on standard input, a report on standard output."""

import os
import resource
import sys
import threading
import time

from midwatch.triage.report import TriageError
from midwatch.triage.request import TriageRequest

REFUSED = 3
OUT_OF_MEMORY = 4


def _watch(memory_limit_mb: int, parent: int) -> None:
    """Resident memory is polled because macOS ignores memory rlimits, and Polars reserves far more than it uses."""
    units_per_mb = 1024 * 1024 if sys.platform == "darwin" else 1024
    while os.getppid() == parent:
        if resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > memory_limit_mb * units_per_mb:
            os._exit(OUT_OF_MEMORY)
        time.sleep(0.02)
    os._exit(1)


def main() -> int:
    threading.Thread(target=_watch, args=(int(sys.argv[1]), os.getppid()), daemon=True).start()
    request = TriageRequest.model_validate_json(sys.stdin.buffer.read())
    try:
        from midwatch.triage.analysis import analyse

        sys.stdout.write(analyse(request).model_dump_json())
    except TriageError as error:
        sys.stdout.write(str(error))
        return REFUSED
    except MemoryError:
        return OUT_OF_MEMORY
    except Exception as error:
        # Only its type, since the message may hold a path of the server.
        sys.stdout.write(type(error).__name__)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
