"""What a compaction folds away, and how to get it back. Made by code, so it doesn't depend on the summary."""

import json
from collections.abc import Sequence
from contextlib import suppress

from midwatch.agent.context import FOLDED_REQUEST_CHARACTERS
from midwatch.agent.referenced import all_references
from midwatch.agent.reports import told, unreported_tasks
from midwatch.environments.interface import EnvironmentFault
from midwatch.events.history import attached_files, of_kind
from midwatch.events.team_context import AgentIntroduced, SkillLoaded, ToolsLoaded
from midwatch.events.types import Event, Forked, ModelMessage, ToolResult, UserMessage
from midwatch.text import shorten
from midwatch.tools.gate import Gate
from midwatch.tools.todos import current_todos

LISTED_PATHS = 30


async def manifest(events: Sequence[Event], cut: int, gate: Gate) -> str:
    folded = events[:cut]
    # A fork's workspace has nothing of what was written before it.
    forked_at = max((position for position, event in enumerate(events) if isinstance(event, Forked)), default=0)
    results = of_kind(events[forked_at:cut], ToolResult)
    succeeded = {result.call_id for result in results if result.status == "ok"}
    calls = [call for message in of_kind(folded, ModelMessage) for call in message.calls if call.call_id in succeeded]
    written = [json.loads(call.arguments)["path"] for call in calls if call.name in ("write", "edit")]
    saved = [result.display["saved_to"] for result in results if "saved_to" in result.display]
    todos = [f"[{todo['status']}] {todo['content']}" for todo in current_todos(folded)]
    sections = {
        "Skills; load one again with skill(name)": [skill.name for skill in of_kind(folded, SkillLoaded)],
        "MCP tools; load them again with tool_search": [
            tool.alias for loaded in of_kind(folded, ToolsLoaded) for tool in loaded.tools
        ],
        "Notes on remote agents; they come again when you next dispatch to one": [
            agent.name for agent in of_kind(folded, AgentIntroduced)
        ],
        "Attachments; use read or grep": [file.path for file in attached_files(folded)],
        "Referenced objects; look them up with the incident tools": [
            f"{each.kind} {each.id}: {each.title}" for each in all_references(folded)
        ],
        "Long messages, saved whole; use read or grep": await _save_long_messages(folded, gate),
        "Long outputs, saved whole; use read or grep": saved,
        "Files that you wrote; use read": written,
        "Tasks that have yet to report": [
            f"{result.display['task_id']}: {result.display['description']}"
            for result in unreported_tasks(events[forked_at:])
        ],
        "The todo list; update it with write_todos": todos,
    }
    lines = [f"- {heading}: {_listed(items)}" for heading, items in sections.items() if items]
    return "\n".join(["Folded out of context, and how to get it back:", *lines]) if lines else ""


async def _save_long_messages(folded: Sequence[Event], gate: Gate) -> list[str]:
    """Such a message is mostly a pasted log, of which a summary keeps little."""
    saved = []
    with suppress(EnvironmentFault):
        for number, message in enumerate(of_kind(folded, UserMessage), 1):
            if len(text := told(message)) > FOLDED_REQUEST_CHARACTERS:
                path = f"messages/{gate.file_prefix}{number}.txt"
                await (await gate.environment()).write_file(path, text.encode())
                saved.append(path)
    return saved


def _listed(items: list[str]) -> str:
    distinct = [shorten(item, 200) for item in dict.fromkeys(items)]
    more = f" and {len(distinct) - LISTED_PATHS} earlier ones" if len(distinct) > LISTED_PATHS else ""
    return json.dumps(distinct[-LISTED_PATHS:], ensure_ascii=False) + more
