"""The one interface through which tools reach a sandbox or a runner."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from midwatch.environments.addresses import Reach
from midwatch.rules.verdicts import Judgement
from midwatch.text import MASK

WORKSPACE = "/workspace"
"""Where a sandbox's commands see the workspace. File tools take it on a runner too."""

EnvironmentKind = Literal["cloud", "byoc"]
"""A sandbox on the server, or a runner."""

Sink = Callable[[bytes], None]
"""Takes a command's output. It is first called with nothing, as soon as the command runs."""


class EnvironmentFault(Exception):
    """The environment refused or failed. The message names the cause and no path of the server."""


class OutcomeUnknown(EnvironmentFault):
    """A command may have run, fully or in part."""


class ProcessLost(OutcomeUnknown):
    """The environment knows no such process, as after a restart."""


@dataclass(frozen=True)
class Command:
    script: str
    timeout_seconds: float | None
    call_id: str
    """An environment runs each id at most once."""
    epoch: int
    """An environment refuses an epoch lower than one it has seen."""
    caller: str = ""
    """Each of the agents that share an environment has its own call ids and epochs."""
    watched: bool = False
    """Its output is read as it comes, so its programs are told to write each line at once."""
    approved: bool = False
    """A person allowed it. That overrides a rule that asks, but not one that denies."""
    descriptors: tuple[int, ...] = ()
    """Of this process, for the script to inherit."""


@dataclass(frozen=True)
class Program:
    """One that is talked to through its standard input and output."""

    words: list[str]
    variables: dict[str, str]
    approved: bool = False

    @property
    def line(self) -> str:
        """What rules judge and people are shown. The variables' values are secret."""
        return " ".join([*(f"{name}='{MASK}'" for name in self.variables), shlex.join(self.words)])


LAST_WORDS = b"\0"
"""When a program has ended, its output goes on with this, its exit code and the end of its standard error."""


@dataclass(frozen=True)
class CommandOutcome:
    output: bytes
    """Standard output and error, interleaved."""
    exit_code: int
    timed_out: bool
    output_capped: bool
    memory_capped: bool = False
    disk_capped: bool = False


@dataclass(frozen=True)
class Progress:
    output: bytes
    """From the offset that was asked for."""
    outcome: CommandOutcome | None
    """Once it has ended. Its own output is empty."""


@dataclass(frozen=True)
class FileEntry:
    path: str
    """Relative to the workspace, with forward slashes."""
    size: int


@dataclass(frozen=True)
class Facts:
    """What the agent and the user are told of an environment."""

    kind: EnvironmentKind = "cloud"
    id: str = ""
    name: str = "Sandbox"
    notes: str = "It has no network."
    has_setup: bool = False
    command_problem: str = ""
    """Why no command can run in it."""


@dataclass(frozen=True)
class Readiness:
    fresh: bool
    """The workspace is new, and `set_up` has yet to succeed."""
    idle_seconds: int = 0
    """How long it lay unused. For a fresh one, how long the one that was reclaimed did."""


class Connection(Protocol):
    """A stream of bytes each way. Its failures are OSErrors."""

    async def receive(self) -> bytes:
        """Empty at the end."""

    async def send(self, data: bytes) -> None:
        """Waits while the other end is behind."""

    def finish(self) -> None:
        """Says that no more will be sent."""

    def close(self) -> None: ...


class Files(Protocol):
    """Paths are relative to the workspace, or absolute as commands see them."""

    async def read_file(self, path: str, *, max_bytes: int) -> bytes:
        """The whole file. One larger than `max_bytes` is a fault."""

    async def write_file(self, path: str, content: bytes, *, executable: bool = False) -> None:
        """Makes the folders that are missing."""

    async def list_files(self, path: str) -> list[FileEntry]:
        """The file itself, or every regular file below a folder, sorted by path."""


class Environment(Files, Protocol):
    @property
    def facts(self) -> Facts: ...

    async def start(self) -> Readiness:
        """Makes the workspace if there is none."""

    async def set_up(self) -> None:
        """Runs the setup script, if there is one, in a fresh workspace."""

    async def judge(self, script: str) -> Judgement:
        """What its command rules say. It holds each command to them again as it starts it."""

    async def connect(self, host: str, port: int, reach: Reach) -> Connection: ...

    async def converse(self, program: Program) -> Connection:
        """Starts it under the rules and limits of a command. Closing the connection kills it."""

    async def run(self, command: Command) -> CommandOutcome:
        """Cancelling the caller kills the command and all that it started."""

    async def spawn(self, job_id: str, command: Command, output_path: str) -> None:
        """Returns once the command runs. It goes on by itself, and its output is also written to the file."""

    async def poll(self, job_id: str, offset: int, wait_seconds: float, *, until_output: bool) -> Progress:
        """Waits at most that long for the job to end. What lies before `offset` can't be asked for again."""

    async def release(self, job_id: str) -> None:
        """Kills the job and all that it started, and forgets it."""

    async def remove_file(self, path: str) -> None:
        """With the folders that this leaves empty."""
