"""A session's sandbox as one turn sees it: started when first needed, with the attachments in place."""

import itertools
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Literal

from midwatch.environments.interface import Environment, EnvironmentFault
from midwatch.events.history import attached_files, of_kind
from midwatch.events.journal import Journal
from midwatch.events.types import AttachedFile, EnvironmentStep
from midwatch.triage.formats import TEXT_COPY

ATTACHMENTS = "attachments"


class Workspace:
    def __init__(
        self,
        environment: Environment,
        journal: Journal,
        fetch: Callable[[AttachedFile], Awaitable[bytes]],
        command_problem: str,
        inherited: Sequence[AttachedFile] | None = None,
    ) -> None:
        """A subagent inherits the attachments, in a workspace that has been announced already."""
        self._inherited = inherited
        self._environment = environment
        self._journal = journal
        self._fetch = fetch
        self._command_problem = command_problem
        self._ready = False

    async def open(self) -> Environment:
        if not self._ready:
            await self._prepare()
            self._ready = True
        return self._environment

    async def _prepare(self) -> None:
        steps = of_kind(self._journal.events, EnvironmentStep)
        ready_before = self._inherited is not None or any(step.phase == "ready" for step in steps)
        mode: Literal["init", "reclaim"] = "reclaim" if ready_before else "init"
        announced = steps[-1].phase != "ready" if steps else not ready_before
        try:
            if announced:
                await self._journal.append(EnvironmentStep(phase="creating", mode=mode))
            announced |= await self._environment.start()
            if announced:
                await self._journal.append(EnvironmentStep(phase="starting", mode=mode))
            await self._stage_attachments()
        except EnvironmentFault as error:
            await self._journal.append(EnvironmentStep(phase="failed", mode=mode, message=str(error)))
            raise
        if announced:
            await self._journal.append(EnvironmentStep(phase="ready", mode=mode, message=self._command_problem))

    async def _stage_attachments(self) -> None:
        """Puts back any that is missing or has another size, as after a crash in the middle of writing it."""
        attached = self._inherited or attached_files(self._journal.events)
        copies = [file.text_copy for file in attached if file.text_copy]
        # A folder may bring a file of the same name as a copy, and then that one is staged.
        for file in {file.path: file for file in [*copies, *attached]}.values():
            try:
                present = [entry.size for entry in await self._environment.list_files(file.path)] == [file.size]
            except EnvironmentFault:
                present = False
            if not present:
                await self._environment.write_file(file.path, await self._fetch(file))


def staging_folder(name: str, taken: Iterable[str]) -> str:
    """Where a file or a whole folder goes, given the paths in use.

    A repeated name goes in a numbered folder, since a log's own name may be all that names its service.
    """
    files = set(taken)
    folders = {path[:end] for path in files for end, character in enumerate(path) if character == "/"}
    used = files | folders | {path + TEXT_COPY for path in files}
    for folder in itertools.chain([ATTACHMENTS], (f"{ATTACHMENTS}/{number}" for number in itertools.count(2))):
        if folder not in files and not used & {f"{folder}/{name}", f"{folder}/{name}{TEXT_COPY}"}:
            break
    return folder
