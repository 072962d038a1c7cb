"""The built-in environment: a workspace on the server's disk, and commands in bubblewrap."""

import asyncio
import functools
import logging
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from midwatch.environments.interface import Command, CommandOutcome, EnvironmentFault, FileEntry, Progress, Sink
from midwatch.environments.jobs import JOBS
from midwatch.environments.ledger import admit
from midwatch.environments.limits import SandboxLimits
from midwatch.environments.supervision import StartFailure, run_confined
from midwatch.environments.workspace import Workspace

__all__ = ["Sandbox", "SandboxLimits", "sandbox_problem"]

logger = logging.getLogger(__name__)

_DEFAULT_LIMITS = SandboxLimits()


class Sandbox:
    """One session's environment. All its state is in `folder`, so the object can be made anew at any time."""

    def __init__(self, folder: Path, limits: SandboxLimits = _DEFAULT_LIMITS) -> None:
        self._folder = folder.absolute()
        self._limits = limits
        self._workspace = Workspace(self._folder / "workspace")

    async def start(self) -> bool:
        return await asyncio.to_thread(self._create)

    async def run(self, command: Command) -> CommandOutcome:
        await self._admit(command)
        output = bytearray()
        return replace(await self._confined(command, output.extend), output=bytes(output))

    async def spawn(self, job_id: str, command: Command, output_path: str) -> None:
        await self._admit(command)
        copy = await asyncio.to_thread(self._workspace.open_new, output_path)
        await JOBS.start(str(self._folder), job_id, functools.partial(self._confined, command), copy)

    async def poll(self, job_id: str, offset: int, wait_seconds: float, *, until_output: bool) -> Progress:
        return await JOBS.find(str(self._folder), job_id).poll(offset, wait_seconds, until_output)

    async def release(self, job_id: str) -> None:
        await JOBS.release(str(self._folder), job_id)

    async def _admit(self, command: Command) -> None:
        if problem := await asyncio.to_thread(sandbox_problem):
            raise EnvironmentFault(problem)
        await self.start()
        await asyncio.to_thread(admit, self._folder / "calls.sqlite", command)

    async def _confined(self, command: Command, sink: Sink) -> CommandOutcome:
        try:
            return await run_confined(command, self._workspace.root, self._limits, sink)
        except StartFailure as failure:
            logger.error("The sandbox in %s did not start: %s", self._folder, failure)
            raise EnvironmentFault("The sandbox did not start, so nothing ran. The server's log says why.") from failure

    async def read_file(self, path: str, *, max_bytes: int) -> bytes:
        return await asyncio.to_thread(self._workspace.read, path, max_bytes)

    async def write_file(self, path: str, content: bytes) -> None:
        await self.start()
        await asyncio.to_thread(self._workspace.write, path, content)

    async def list_files(self, path: str) -> list[FileEntry]:
        return await asyncio.to_thread(self._workspace.list, path)

    async def remove(self) -> None:
        """Ends its jobs and deletes the folder. Stop other commands first."""
        await JOBS.release(str(self._folder))
        await asyncio.to_thread(self._delete)

    def _create(self) -> bool:
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            return self._workspace.create()
        except OSError as error:
            raise EnvironmentFault(f"The workspace could not be created: {error.strerror}.") from error

    def _delete(self) -> None:
        # shutil.rmtree fails on a tree deeper than Python's recursion limit, and a command can make one.
        delete = ["/bin/rm", "-rf", str(self._folder)]
        if subprocess.run(delete, capture_output=True).returncode == 0:
            return
        subprocess.run(["/bin/chmod", "-R", "u+rwX", str(self._folder)], capture_output=True)
        second_try = subprocess.run(delete, capture_output=True, text=True, errors="replace")
        if second_try.returncode != 0:
            logger.error("The sandbox in %s was not deleted: %s", self._folder, second_try.stderr[:1000])
            raise EnvironmentFault("The workspace could not be deleted. The server's log says why.")


@functools.cache
def sandbox_problem() -> str | None:
    """None if commands can run here, or else why not and what to do. The first call blocks to try one."""
    if sys.platform != "linux":
        return "Commands are off because their sandbox, bubblewrap, needs Linux: run Midwatch on Linux to turn them on."
    if shutil.which("bwrap") is None:
        return "Commands are off because bubblewrap is not installed: install that package and restart Midwatch."
    try:
        # In a thread of its own, since the caller's may already run an event loop.
        with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as thread:
            workspace = Workspace(Path(folder, "workspace"))
            workspace.create()
            output = bytearray()
            trial = run_confined(Command("echo > probe", 30, "", 0), workspace.root, _DEFAULT_LIMITS, output.extend)
            outcome = thread.submit(asyncio.run, trial).result()
        if outcome.exit_code == 0:
            return None
        cause = output.decode(errors="replace").strip()
    except (StartFailure, OSError) as failure:
        cause = str(failure)
    return (
        f"Commands are off because the sandbox can't start here ({cause}): give Midwatch bubblewrap 0.8 or newer "
        "and the right to create user namespaces, which containers and AppArmor often withhold, and restart it."
    )
