"""File operations that stay inside one folder, whatever a command does to it meanwhile.

The kernel is never handed more than one name, nor allowed to follow a link: each step opens a name
relative to a folder that is already open, and links are resolved here.
"""

import errno
import os
import secrets
import stat
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from midwatch.environments.interface import WORKSPACE, EnvironmentFault, FileEntry
from midwatch.environments.ownership import give_to_commands

MAX_DEPTH = 64
MAX_LINKS = 40
MAX_LISTED_FILES = 100_000

_OPEN_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


@dataclass(frozen=True)
class _Location:
    folder: int
    name: str
    path: PurePosixPath
    """Relative to the workspace, with links resolved."""

    def status(self) -> os.stat_result:
        return os.stat(self.name, dir_fd=self.folder, follow_symlinks=False)


class Workspace:
    """Every method blocks."""

    def __init__(self, root: Path, *, confined: bool) -> None:
        """A confined one's commands see it elsewhere, and may run as another user."""
        self.root = root
        self._names = [PurePosixPath(WORKSPACE), *([] if confined else [PurePosixPath(root)])]
        self._give: Callable[[int], None] = give_to_commands if confined else lambda _: None

    def bytes_used(self) -> int:
        measured = subprocess.run(["/usr/bin/du", "-sk", str(self.root)], capture_output=True).stdout.split()
        return int(measured[0]) * 1024 if measured else 0

    def create(self) -> bool:
        try:
            self.root.mkdir(mode=0o700)
        except FileExistsError:
            created = False
        else:
            created = True
        # A command may have locked everyone out with `chmod 0 .`
        self.root.chmod(0o700)
        with ExitStack() as opened:
            self._give(_open_folder(opened, self.root))
        return created

    def read(self, path: str, max_bytes: int) -> bytes:
        with self._locate(path) as location, ExitStack() as opened:
            # O_NONBLOCK, or opening a FIFO would wait for a writer.
            descriptor = os.open(location.name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=location.folder)
            opened.callback(os.close, descriptor)
            status = os.fstat(descriptor)
            _require_regular(path, status)
            if status.st_size > max_bytes:
                raise EnvironmentFault(f"{path} is too large: {status.st_size:,} bytes, over {max_bytes:,}.")
            with os.fdopen(descriptor, "rb", closefd=False) as file:
                return file.read(status.st_size)

    def write(self, path: str, content: bytes, executable: bool = False) -> None:
        """Replaces the file in one step, so that a full disk or a crash leaves the old content."""
        with self._locate(path, make_folders=True) as location:
            mode = 0o644
            with suppress(FileNotFoundError):
                status = location.status()
                _require_regular(path, status)
                mode = status.st_mode & 0o777 | 0o600
            draft = f".midwatch-{secrets.token_hex(8)}"
            descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=location.folder)
            try:
                with os.fdopen(descriptor, "wb") as file:
                    file.write(content)
                    os.fchmod(descriptor, mode | 0o111 if executable else mode)
                    self._give(descriptor)
                os.replace(draft, location.name, src_dir_fd=location.folder, dst_dir_fd=location.folder)
            except OSError:
                os.unlink(draft, dir_fd=location.folder)
                raise

    def remove(self, path: str) -> None:
        with self._locate(path) as location:
            os.unlink(location.name, dir_fd=location.folder)
        with suppress(EnvironmentFault):  # the first that isn't empty
            for folder in location.path.parents[:-1]:
                with self._locate(str(folder)) as above:
                    os.rmdir(above.name, dir_fd=above.folder)

    def open_new(self, path: str) -> BinaryIO:
        """Unbuffered, so that readers see each write."""
        with self._locate(path, make_folders=True) as location:
            descriptor = os.open(location.name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o644, dir_fd=location.folder)
            self._give(descriptor)
            return os.fdopen(descriptor, "wb", buffering=0)

    def list(self, path: str) -> list[FileEntry]:
        with self._locate(path) as location, ExitStack() as opened:
            status = location.status()
            if not stat.S_ISDIR(status.st_mode):
                _require_regular(path, status)
                return [FileEntry(str(location.path), status.st_size)]
            entries: list[FileEntry] = []
            _collect(_open_folder(opened, location.name, location.folder), location.path, entries)
            return sorted(entries, key=lambda entry: entry.path)

    @contextmanager
    def _locate(self, path: str, *, make_folders: bool = False) -> Iterator[_Location]:
        """Also words the errors of the caller's block, which would otherwise name paths of the server."""
        try:
            with ExitStack() as opened:
                yield _resolve(
                    opened, _open_folder(opened, self.root), path, self._names, self._give if make_folders else None
                )
        except OSError as error:
            raise EnvironmentFault(f"{path}: {error.strerror}.") from error
        except ValueError as error:
            raise EnvironmentFault(f"{path!r} is not a valid path.") from error


def _resolve(
    opened: ExitStack, root: int, path: str, root_names: list[PurePosixPath], give: Callable[[int], None] | None
) -> _Location:
    """With `give`, it makes the folders that are missing."""
    outside = EnvironmentFault(f"{path} is outside the workspace ({root_names[-1]}).")
    folders = [root]
    here = PurePosixPath()
    pending = list(PurePosixPath(path).parts)
    links = entered = 0
    while pending:
        name = pending.pop(0)
        if name.startswith("/"):
            leads = [each.parts[1:] for each in reversed(root_names)]
            lead = next((lead for lead in leads if tuple(pending[: len(lead)]) == lead), None)
            if lead is None:
                raise outside
            del pending[: len(lead)]
            folders, here = [root], PurePosixPath()
        elif name == "..":
            if len(folders) == 1:
                raise outside
            folders.pop()
            here = here.parent
        elif (target := _link_target(folders[-1], name)) is not None:
            links += 1
            if links > MAX_LINKS:
                raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
            pending[:0] = PurePosixPath(target).parts
        elif not pending:
            return _Location(folders[-1], name, here / name)
        elif entered == MAX_DEPTH:
            # Each stays open until the operation ends.
            raise EnvironmentFault(f"{path} leads through more than {MAX_DEPTH} folders.")
        else:
            entered += 1
            if give:
                with suppress(FileExistsError):
                    os.mkdir(name, 0o755, dir_fd=folders[-1])
            folders.append(_open_folder(opened, name, folders[-1]))
            if give:
                give(folders[-1])
            here /= name
    return _Location(folders[-1], ".", here)


def _link_target(folder: int, name: str) -> str | None:
    try:
        return os.readlink(name, dir_fd=folder)
    except OSError:
        # Not a link. Any other cause comes up again when the name is opened.
        return None


def _open_folder(opened: ExitStack, name: str | Path, parent: int | None = None) -> int:
    descriptor = os.open(name, _OPEN_FOLDER, dir_fd=parent)
    opened.callback(os.close, descriptor)
    return descriptor


def _require_regular(path: str, status: os.stat_result) -> None:
    if stat.S_ISDIR(status.st_mode):
        raise EnvironmentFault(f"{path} is a folder, not a file.")
    if not stat.S_ISREG(status.st_mode):
        raise EnvironmentFault(f"{path} is not a regular file.")


def _collect(folder: int, path: PurePosixPath, entries: list[FileEntry]) -> None:
    with os.scandir(folder) as children:
        for child in children:
            # What a command has just removed, swapped or made unreadable is left out.
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError), ExitStack() as opened:
                status = child.stat(follow_symlinks=False)
                if stat.S_ISREG(status.st_mode):
                    entries.append(FileEntry(str(path / child.name), status.st_size))
                elif stat.S_ISDIR(status.st_mode) and len(path.parts) < MAX_DEPTH:
                    _collect(_open_folder(opened, child.name, folder), path / child.name, entries)
            if len(entries) > MAX_LISTED_FILES:
                raise EnvironmentFault(f"There are over {MAX_LISTED_FILES:,} files. Name a folder that holds fewer.")
