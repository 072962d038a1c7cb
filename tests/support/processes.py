"""Finding the processes that a command has started."""

import uuid
from contextlib import suppress
from pathlib import Path

from tests.support.waiting import eventually


def processes_named(name):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if name.encode() in (process / "cmdline").read_bytes():
                found.append(process.name)
    return found


class Sleeper:
    """A command that runs until it is killed. It has a child that detaches and ignores signals."""

    def __init__(self):
        self.name = f"sleeper-{uuid.uuid4().hex}"
        sleep = f"exec -a {self.name} sleep 600"
        self.command = f"""setsid bash -c 'trap "" TERM HUP; {sleep}' >/dev/null 2>&1 & ({sleep})"""

    @property
    def alive(self):
        return bool(processes_named(self.name))

    def wait_until_running(self):
        eventually(lambda: len(processes_named(self.name)) >= 2, "the command to start")

    def wait_until_gone(self):
        eventually(lambda: not self.alive, "the command's processes to end")


def wait_for_file(name):
    """For a command, which the test lets go on by making the file in the workspace."""
    return f"until [ -e {name} ]; do sleep 0.02; done"
