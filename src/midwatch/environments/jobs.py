"""Commands that run in the background of this process, and their output until it has been fetched."""

import asyncio
import contextvars
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, BinaryIO

from midwatch.environments.interface import CommandOutcome, ProcessLost, Progress, Sink

Run = Callable[[Sink], Coroutine[Any, Any, CommandOutcome]]


class Job:
    def __init__(self, run: Run, copy: BinaryIO | None) -> None:
        self._copy = copy
        self._unfetched = bytearray()
        self._offset = 0
        self._changed = asyncio.Event()
        self.task = asyncio.create_task(run(self._take), context=contextvars.Context())
        self.task.add_done_callback(self._ended)

    def _take(self, chunk: bytes) -> None:
        self._unfetched += chunk
        if self._copy:
            with suppress(OSError):  # a full disk costs the copy, not the job
                self._copy.write(chunk)
        self._changed.set()

    def _ended(self, _task: object) -> None:
        if self._copy:
            self._copy.close()
        self._changed.set()

    async def started(self) -> None:
        await self._changed.wait()
        if self.task.done():
            self._outcome()

    async def poll(self, offset: int, wait_seconds: float, until_output: bool) -> Progress:
        del self._unfetched[: max(0, offset - self._offset)]
        self._offset = max(offset, self._offset)
        with suppress(TimeoutError):
            async with asyncio.timeout(wait_seconds):
                while not self.task.done() and not (until_output and self._unfetched):
                    self._changed.clear()
                    await self._changed.wait()
        return Progress(bytes(self._unfetched), self._outcome() if self.task.done() else None)

    def _outcome(self) -> CommandOutcome:
        if self.task.cancelled():
            raise ProcessLost("Its process was ended.")
        return self.task.result()


class Jobs:
    """Each has the key of its workspace and an id."""

    def __init__(self) -> None:
        self._jobs: dict[tuple[str, str], Job] = {}

    async def start(self, workspace: str, job_id: str, run: Run, copy: BinaryIO | None) -> None:
        job = self._jobs[workspace, job_id] = Job(run, copy)
        try:
            await job.started()
        except BaseException:
            await self.release(workspace, job_id)
            raise

    def find(self, workspace: str, job_id: str) -> Job:
        if job := self._jobs.get((workspace, job_id)):
            return job
        raise ProcessLost("Its process is gone: what ran it was stopped or restarted. It was not started again.")

    async def release(self, workspace: str | None = None, job_id: str | None = None) -> None:
        """None stands for all. Returns when their processes are gone."""
        for key, job in list(self._jobs.items()):
            if workspace in (None, key[0]) and job_id in (None, key[1]):
                if not job.task.cancelling():
                    job.task.cancel()
                await asyncio.wait([job.task])
                self._jobs.pop(key, None)


JOBS = Jobs()
"""A process's children are its own, whichever object started them."""
