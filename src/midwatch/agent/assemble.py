"""Puts an agent together, the same way for the server and for `midwatch ask`."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from midwatch.agent.fetching import FetchingModel
from midwatch.agent.limits import Limits
from midwatch.agent.loop import Agent
from midwatch.agent.model import Fetch, Model
from midwatch.agent.pool import Pool
from midwatch.environments.sandbox import Sandbox, SandboxLimits, sandbox_problem
from midwatch.events.history import of_kind
from midwatch.events.journal import Journal
from midwatch.events.types import UserMessage
from midwatch.settings import Settings
from midwatch.shapes import Language
from midwatch.tools.files import EDIT, READ, WRITE
from midwatch.tools.gate import Gate
from midwatch.tools.search import GLOB, GREP
from midwatch.tools.shell import BASH
from midwatch.tools.spec import Tool
from midwatch.tools.triage import TRIAGE
from midwatch.tools.workspace import Workspace


async def assemble_agent(
    settings: Settings,
    journal: Journal,
    *,
    models: Sequence[Model],
    secrets: Sequence[str],
    sandbox_folder: Path,
    fetch_attachment: Fetch,
    language: Language,
    epoch: int,
    more_tools: Sequence[Tool[Any]] = (),
) -> Agent:
    problem = await asyncio.to_thread(sandbox_problem)
    caps = SandboxLimits(memory_mb=settings.sandbox_memory_mb, processes=settings.sandbox_processes)
    gate = Gate(
        tools=[TRIAGE, BASH, READ, GREP, GLOB, WRITE, EDIT, *more_tools],
        journal=journal,
        environment=Workspace(Sandbox(sandbox_folder, caps), journal, fetch_attachment, problem or "").open,
        epoch=epoch,
        timezone=of_kind(journal.events, UserMessage)[-1].timezone,
        language=language,
        secrets=[*secrets, *settings.secret_values()],
        unavailable={BASH.name: problem} if problem else {},
    )
    pool = Pool([FetchingModel(model, fetch_attachment) for model in models])
    return Agent(journal, pool, gate, Limits(settings.max_steps, settings.max_turn_seconds), language)
