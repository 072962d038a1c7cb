"""Runs an analysis in a child process, so that no file can stall or exhaust the caller. Light to import."""

import asyncio
import contextlib
import sys

from midwatch.triage.report import Report, TriageError
from midwatch.triage.request import TriageRequest
from midwatch.triage.wording import say
from midwatch.triage.worker import OUT_OF_MEMORY, REFUSED

# None of the caller's variables is passed on: they hold its keys, and PYTHONPATH could name the evidence folder.
_ENVIRONMENT = {"PYTHONUTF8": "1", "OPENBLAS_NUM_THREADS": "1"}


async def analyse_isolated(
    request: TriageRequest, *, timeout_seconds: float = 120, memory_limit_mb: int = 4096
) -> Report:
    # -P keeps the current directory off the module path.
    command = [sys.executable, "-P", "-m", "midwatch.triage.worker", str(memory_limit_mb)]
    pipe = asyncio.subprocess.PIPE
    child = await asyncio.create_subprocess_exec(
        *command, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL, env=_ENVIRONMENT, start_new_session=True
    )
    try:
        async with asyncio.timeout(timeout_seconds):
            output, _ = await child.communicate(request.model_dump_json().encode())
    except TimeoutError:
        raise TriageError(say(request.language, "timed_out", seconds=f"{timeout_seconds:g}")) from None
    finally:
        if child.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                child.kill()
            await child.wait()
    if child.returncode == 0:
        return Report.model_validate_json(output)
    if child.returncode == REFUSED:
        raise TriageError(output.decode())
    if child.returncode == OUT_OF_MEMORY:
        raise TriageError(say(request.language, "out_of_memory", limit=memory_limit_mb))
    cause = output.decode(errors="replace") or f"exit status {child.returncode}"
    raise TriageError(say(request.language, "crashed", cause=cause))
