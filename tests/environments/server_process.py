"""Stands in for the server: calls a sandbox as the user given, so that tests can change the user and kill it."""

# Imported up front: the ordinary user may not be able to read this Python's library.
import asyncio
import concurrent.futures.thread  # noqa: F401
import encodings.idna  # noqa: F401
import os
import pickle
import sys

from midwatch.environments.interface import EnvironmentFault
from midwatch.environments.sandbox import Sandbox


async def cancel_once_started(sandbox, command):
    running = asyncio.create_task(sandbox.run(command))
    await sandbox.start()
    while not (running.done() or await sandbox.list_files(".")):  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    running.cancel()
    await asyncio.wait([running])
    return running.cancelled()


async def serve():
    while sys.stdin.buffer.peek(1):
        sandbox, method, arguments, options = pickle.load(sys.stdin.buffer)
        call = globals().get(method) or getattr(Sandbox, method)
        try:
            answer = await call(Sandbox(*sandbox), *arguments, **options)
        except EnvironmentFault as fault:
            answer = fault
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    user = int(sys.argv[1])
    if user != os.geteuid():
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
        sys.executable = "/usr/bin/python3"  # for the proxy's listener
    asyncio.run(serve())
