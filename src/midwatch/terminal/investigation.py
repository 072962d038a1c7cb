"""Runs one turn and prints its answer."""

import asyncio
import signal
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.markdown import Markdown

from midwatch.agent.assemble import assemble_agent, sandbox_in
from midwatch.agent.citations import with_footnotes
from midwatch.environments.sandbox import Sandbox
from midwatch.errors import MidwatchError
from midwatch.events.history import latest, of_kind
from midwatch.events.types import AttachedFile, Event, Failure, ModelMessage, ToolResult, UserMessage
from midwatch.ids import now_ms
from midwatch.providers.clients import ModelClients
from midwatch.settings import Settings
from midwatch.shapes import Language
from midwatch.terminal.files import attach_files
from midwatch.terminal.inputs import choose_models, choose_zone
from midwatch.terminal.progress import TerminalJournal, without_escapes
from midwatch.text import code_block, shorten, storable

INTERRUPTED = 130


@dataclass(frozen=True)
class Question:
    text: str
    paths: Sequence[Path]
    timezone: str | None
    language: Language
    account: str | None


def investigate(settings: Settings, question: Question) -> int:
    """Returns the exit code."""
    if not question.text.strip() and not question.paths:
        raise MidwatchError("The question is empty.")
    progress = Console(stderr=True, highlight=False)
    for ending in (signal.SIGTERM, signal.SIGHUP):  # so that the copies of the files are removed then too
        signal.signal(ending, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        events = asyncio.run(_run_turn(settings, question, progress))
    except KeyboardInterrupt:
        progress.print("Interrupted.")
        return INTERRUPTED
    answer = of_kind(events, ModelMessage)[-1]
    output, text = Console(), without_escapes(_with_sources(answer, events))
    if output.is_terminal:
        output.print(Markdown(text, hyperlinks=False))
    else:
        print(text)
    analysis = latest(events, ToolResult)
    failed = analysis.status != "ok" if analysis else latest(events, Failure) is not None
    return int(answer.builtin and failed)


def _with_sources(answer: ModelMessage, events: Sequence[Event]) -> str:
    if not answer.citations:
        return answer.text
    calls = {call.call_id: call for message in of_kind(events, ModelMessage) for call in message.calls}
    notes = []
    for number, citation in enumerate(answer.citations, 1):
        call = calls.get(citation.call_id)
        where = f"{call.name} {shorten(call.arguments, 80)}" if call else "any output"
        notes.append(f"[{number}] {citation.quote}\n    {'found' if citation.verified else 'NOT FOUND'} in {where}")
    return with_footnotes(answer) + "\n\n" + code_block("\n".join(notes))


async def _run_turn(settings: Settings, question: Question, progress: Console) -> Sequence[Event]:
    zone = choose_zone(question.timezone)
    configs, clients = choose_models(settings, question.account), ModelClients(settings)
    keys = [config.api_key for config in configs]
    files, contents = await attach_files(question.paths, [*keys, *settings.secret_values()])

    async def fetch(file: AttachedFile) -> bytes:
        return contents[file.object_key]

    folder = Path(tempfile.mkdtemp(prefix="midwatch-ask-"))
    try:
        with progress.status("Investigating") as status:
            journal = TerminalJournal(progress, status)
            text = storable(question.text)
            await journal.append(UserMessage(text=text, files=tuple(files), sent_at=now_ms(), timezone=zone))
            agent = await assemble_agent(
                settings,
                journal,
                models=[clients.model(config) for config in configs],
                secrets=[*keys, *settings.secret_values()],
                environment=sandbox_in(folder, settings),
                fetch_attachment=fetch,
                language=question.language,
                epoch=1,
            )
            await agent.run_turn()
        return journal.events
    finally:
        await clients.close()
        await Sandbox(folder).remove()
