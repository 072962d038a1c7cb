"""Sees a confined script to its end, and stops it at the limits that the kernel can't enforce."""

import asyncio
import os
import re
from contextlib import closing, suppress
from pathlib import Path

from midwatch.environments.bubblewrap import READY, ConfinedProcess
from midwatch.environments.interface import CommandOutcome
from midwatch.environments.limits import MEGABYTE, SandboxLimits

_START_SECONDS = 30
_MEMORY_CHECK_SECONDS = 0.2
_RESIDENT_KILOBYTES = re.compile(rb"^Rss(?:Anon|Shmem):\s+(\d+)", re.MULTILINE)


class StartFailure(Exception):
    """The script never ran. The message may name paths of the server."""


async def run_confined(script: str, workspace: Path, limits: SandboxLimits, timeout_seconds: float) -> CommandOutcome:
    try:
        process = ConfinedProcess(script, workspace, limits)
    except OSError as error:
        raise StartFailure(str(error)) from error
    output = bytearray()
    output_cap = limits.output_mb * MEGABYTE
    ready = timed_out = memory_capped = False
    try:
        with closing(process):
            try:
                await _await_ready(process.output)
                ready = True
                async with asyncio.timeout(timeout_seconds):
                    memory_capped = await _watch(process, output, output_cap, limits.memory_mb * MEGABYTE)
            except TimeoutError:
                timed_out = True
            finally:
                process.kill(ready=ready)
    finally:
        exit_code = await asyncio.shield(asyncio.to_thread(process.wait))
    return CommandOutcome(bytes(output[:output_cap]), exit_code, timed_out, len(output) > output_cap, memory_capped)


async def _await_ready(pipe: int) -> None:
    complaint = bytearray()
    while await _readable(pipe, _START_SECONDS) and (byte := os.read(pipe, 1)):
        if byte == READY:
            return
        complaint += byte
    raise StartFailure(" ".join(complaint.decode(errors="replace").split()) or "bubblewrap gave no answer")


async def _watch(process: ConfinedProcess, output: bytearray, output_cap: int, memory_cap: int) -> bool:
    """Collects output until it ends or a cap is passed. True if that was the memory cap."""
    clock = asyncio.get_running_loop().time
    next_memory_check = clock() + _MEMORY_CHECK_SECONDS
    while len(output) <= output_cap:
        if await _readable(process.output, next_memory_check - clock()):
            # bubblewrap holds the pipe too, so it ends only when the sandbox has.
            if not (chunk := os.read(process.output, MEGABYTE)):
                break
            output += chunk
        if clock() >= next_memory_check:
            if await asyncio.to_thread(_memory_in_use, process.init_pid()) > memory_cap:
                return True
            next_memory_check = clock() + _MEMORY_CHECK_SECONDS
    return False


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
