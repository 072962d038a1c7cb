"""The one interface through which tools reach a sandbox or a runner."""

from dataclasses import dataclass
from typing import Protocol

WORKSPACE = "/workspace"
"""Where commands see the workspace."""


class EnvironmentFault(Exception):
    """The environment refused or failed. The message names the cause and no path of the server."""


@dataclass(frozen=True)
class Command:
    script: str
    timeout_seconds: float
    call_id: str
    """An environment runs each id at most once."""
    epoch: int
    """An environment refuses an epoch lower than one it has seen."""


@dataclass(frozen=True)
class CommandOutcome:
    output: bytes
    """Standard output and error, interleaved."""
    exit_code: int
    timed_out: bool
    output_capped: bool
    memory_capped: bool = False


@dataclass(frozen=True)
class FileEntry:
    path: str
    """Relative to the workspace, with forward slashes."""
    size: int


class Environment(Protocol):
    """Paths are relative to the workspace, or absolute as commands see them."""

    async def start(self) -> bool:
        """Gets the workspace ready. True if it had to be created."""

    async def run(self, command: Command) -> CommandOutcome:
        """Cancelling the caller kills the command and all that it started."""

    async def read_file(self, path: str, *, max_bytes: int) -> bytes:
        """The whole file. One larger than `max_bytes` is a fault."""

    async def write_file(self, path: str, content: bytes) -> None:
        """Makes the folders that are missing."""

    async def list_files(self, path: str) -> list[FileEntry]:
        """The file itself, or every regular file below a folder, sorted by path."""
