"""Sees a confined script to its end, and stops it at the limits that the kernel can't enforce."""

import asyncio
import os
import re
from contextlib import closing, suppress
from pathlib import Path

from midwatch.environments.bubblewrap import READY, ConfinedProcess
from midwatch.environments.interface import Command, CommandOutcome, Sink
from midwatch.environments.limits import MEGABYTE, SandboxLimits

_START_SECONDS = 30
_MEMORY_CHECK_SECONDS = 0.2
_RESIDENT_KILOBYTES = re.compile(rb"^Rss(?:Anon|Shmem):\s+(\d+)", re.MULTILINE)


class StartFailure(Exception):
    """The script never ran. The message may name paths of the server."""


async def run_confined(command: Command, workspace: Path, limits: SandboxLimits, sink: Sink) -> CommandOutcome:
    """The output goes to the sink, and not into the outcome."""
    try:
        process = ConfinedProcess(command, workspace, limits)
    except OSError as error:
        raise StartFailure(str(error)) from error
    ready, stopped_by = False, None
    try:
        with closing(process):
            try:
                await _await_ready(process.output)
                ready = True
                sink(b"")
                async with asyncio.timeout(command.timeout_seconds):
                    stopped_by = await _watch(process, sink, limits)
            except TimeoutError:
                stopped_by = "time"
            finally:
                process.kill(ready=ready)
    finally:
        exit_code = await asyncio.shield(asyncio.to_thread(process.wait))
    return CommandOutcome(b"", exit_code, stopped_by == "time", stopped_by == "output", stopped_by == "memory")


async def _await_ready(pipe: int) -> None:
    complaint = bytearray()
    while await _readable(pipe, _START_SECONDS) and (byte := os.read(pipe, 1)):
        if byte == READY:
            return
        complaint += byte
    raise StartFailure(" ".join(complaint.decode(errors="replace").split()) or "bubblewrap gave no answer")


async def _watch(process: ConfinedProcess, sink: Sink, limits: SandboxLimits) -> str | None:
    """Passes output on until it ends. Gives the cap that was passed, if one was."""
    clock = asyncio.get_running_loop().time
    began, room = clock(), limits.output_mb * MEGABYTE
    next_memory_check = began + _MEMORY_CHECK_SECONDS
    while room >= 0:
        if await _readable(process.output, next_memory_check - clock()):
            # bubblewrap holds the pipe too, so it ends only when the sandbox has.
            if not (chunk := os.read(process.output, MEGABYTE)):
                return None
            sink(chunk[:room])
            room -= len(chunk)
        if clock() >= next_memory_check:
            if await asyncio.to_thread(_memory_in_use, process.init_pid()) > limits.memory_mb * MEGABYTE:
                return "memory"
            # A monitor may run for weeks.
            next_memory_check = clock() + (_MEMORY_CHECK_SECONDS if clock() - began < 60 else 1)
    return "output"


async def _readable(pipe: int, seconds: float) -> bool:
    loop = asyncio.get_running_loop()
    readable = asyncio.Event()
    loop.add_reader(pipe, readable.set)
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await readable.wait()
    finally:
        loop.remove_reader(pipe)
    return readable.is_set()


def _memory_in_use(init_pid: int) -> int:
    """The kernel's limit is for one process and leaves out shared memory. This adds up the sandbox's own /proc."""
    kilobytes = 0
    # Processes, and the sandbox itself, may end at any moment.
    with suppress(OSError):
        for process in Path(f"/proc/{init_pid}/root/proc").iterdir():
            if process.name.isdigit():
                with suppress(OSError):
                    kilobytes += sum(map(int, _RESIDENT_KILOBYTES.findall((process / "status").read_bytes())))
    return kilobytes * 1024
