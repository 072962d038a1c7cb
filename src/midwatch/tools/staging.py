"""Keeping a folder of the workspace equal to files that the server holds."""

import json
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from typing import Protocol

from pydantic import BaseModel, ValidationError

from midwatch.environments.interface import Environment, EnvironmentFault

STAMP = ".staged"
MAX_STAMP_BYTES = 4 * 1024 * 1024


class Staged(Protocol):
    @property
    def path(self) -> str: ...
    @property
    def content(self) -> bytes: ...
    @property
    def executable(self) -> bool: ...


class _Stamp(BaseModel):
    version: str = ""
    sizes: dict[str, int] = {}


async def unstage_all_but(environment: Environment, parent: str, kept: Collection[str]) -> None:
    """Removes the staged folders in `parent` that are no longer wanted."""

    async def nothing() -> list[Staged]:
        return []

    with suppress(EnvironmentFault):
        for entry in await environment.list_files(parent):
            folder, _, name = entry.path.rpartition("/")
            if name == STAMP and folder not in kept:
                await stage_folder(environment, folder, "none", nothing)
                await environment.remove_file(entry.path)


async def stage_folder(
    environment: Environment, folder: str, version: str, fetch: Callable[[], Awaitable[Sequence[Staged]]]
) -> None:
    """Fetches nothing if that version is there whole. Files that others have put there stay."""
    stamp, present = _Stamp(), {}
    with suppress(EnvironmentFault, ValidationError):
        present = {entry.path.removeprefix(f"{folder}/"): entry.size for entry in await environment.list_files(folder)}
        stamp = _Stamp.model_validate_json(await environment.read_file(f"{folder}/{STAMP}", max_bytes=MAX_STAMP_BYTES))
    if stamp.version == version and stamp.sizes.items() <= present.items():
        return
    files = await fetch()
    sizes = {file.path: len(file.content) for file in files}
    for gone in (stamp.sizes.keys() & present.keys()) - sizes.keys():
        with suppress(EnvironmentFault):  # a subagent may be doing the same
            await environment.remove_file(f"{folder}/{gone}")
    for file in files:
        await environment.write_file(f"{folder}/{file.path}", file.content, executable=file.executable)
    await environment.write_file(f"{folder}/{STAMP}", json.dumps({"version": version, "sizes": sizes}).encode())
