"""Carries a compaction out: the summary, and the manifest of what was folded and how to get it back."""

import json
import math
from collections.abc import Sequence
from itertools import takewhile

from midwatch.agent.attached import attachment_list
from midwatch.agent.citations import source_label
from midwatch.agent.commands import is_command_or_its_reply
from midwatch.agent.compaction import Plan
from midwatch.agent.model import ModelFailure, ModelRequest, Said
from midwatch.agent.pool import Pool
from midwatch.agent.prompt import prompt_text
from midwatch.agent.sizes import BYTES_PER_TOKEN, context_tokens, estimated_tokens
from midwatch.events.history import attached_files, latest, of_kind
from midwatch.events.journal import Journal
from midwatch.events.types import (
    Compacted,
    Compacting,
    Event,
    Forked,
    ModelMessage,
    Spoken,
    ToolResult,
    Usage,
    UserMessage,
)
from midwatch.text import clip, shorten
from midwatch.tools.todos import current_todos

MAX_PARTS = 4
PART_SHARE = 0.5
SUMMARY_SHARE = 0.15
SHORTEST_LINE = 80
LISTED_PATHS = 30


async def compact(journal: Journal, pool: Pool, plan: Plan, preamble: int, focus: str = "") -> None:
    """It always ends in a compaction: if the model can't write the summary, a plain digest stands in."""
    events = list(journal.events)
    earlier = latest(events, Compacted)
    summary, usage = earlier.summary if earlier else "", Usage()
    room = round(SUMMARY_SHARE * plan.window)
    parts = _parts(_lines(events, plan, with_tools=True), round(PART_SHARE * plan.window * BYTES_PER_TOKEN))
    try:
        for number, part in enumerate(parts, 1):
            await journal.append(Compacting(part=number, parts=len(parts)))
            reply = await pool.aside(_request(summary, part, focus, room), journal.events)
            summary, usage = reply.text.strip(), usage + (reply.usage or Usage())
    except ModelFailure:
        lines = [earlier.summary if earlier else "", *_lines(events, plan, with_tools=False)]
        summary = "\n".join(_fitted(lines, room * BYTES_PER_TOKEN)).strip()
    before = context_tokens(events, preamble)
    compacted = Compacted(
        trigger=plan.trigger,
        folded=sum(isinstance(event, Spoken) for event in events[: plan.cut]),
        summary=_clip_bytes(summary, room * BYTES_PER_TOKEN),
        manifest=manifest(events[: plan.cut]),
        tokens_before=before,
        tokens_after=0,
        usage=usage,
    )
    # Scaled, since `before` is mostly the provider's own count and the estimate is cruder.
    shrink = estimated_tokens([*events, compacted], preamble) / max(1, estimated_tokens(events, preamble))
    await journal.append(compacted.model_copy(update={"tokens_after": math.floor(before * shrink)}))


def _request(summary: str, part: str, focus: str, room: int) -> ModelRequest:
    sections = [f"<earlier-notes>\n{summary}\n</earlier-notes>"] if summary else []
    sections.append(f"<transcript>\n{part}\n</transcript>")
    sections.append(f"Write the notes now, in at most {min(1000, room // 2)} words.")
    if focus:
        sections.append(f"The user asks that they keep this: {clip(focus, 1000)}")
    return ModelRequest(prompt_text("summary"), [Said("\n\n".join(sections))], tools=[])


def _lines(events: Sequence[Event], plan: Plan, *, with_tools: bool) -> list[str]:
    lines = []
    source = len(of_kind(events[: plan.start], ToolResult))
    for event in events[plan.start : plan.cut]:
        if is_command_or_its_reply(event):
            continue
        if isinstance(event, UserMessage):
            lines.append(f"User: {event.text}" + (f"\n{attachment_list(event)}" if event.files else ""))
        elif isinstance(event, ModelMessage):
            lines += [f"Agent: {event.text}"] if event.text.strip() else []
            lines += [f"Call: {call.name} {call.arguments}" for call in event.calls if with_tools]
        elif isinstance(event, ToolResult):
            source += 1
            if with_tools or "answers" in event.display:
                lines.append(f"Result of {event.name} ({event.status}): {event.output}{source_label(source)}")
    return lines


def _clip_bytes(text: str, size: int) -> str:
    return clip(text, size * len(text) // max(1, len(text.encode())))


def _fitted(lines: list[str], size: int) -> list[str]:
    """The longest lines give way first."""
    sizes = sorted(len(line.encode()) for line in lines)
    for shorter, length in enumerate(sizes):
        share = size // (len(sizes) - shorter)
        if length > share:
            return [_clip_bytes(line, max(share, SHORTEST_LINE)) for line in lines]
        size -= length
    return lines


def _parts(lines: list[str], size: int) -> list[str]:
    lines = _fitted([_clip_bytes(line, size // 2) for line in lines], size * (MAX_PARTS - 1))
    parts: list[list[str]] = [[]]
    filled = 0
    for line in lines:
        if filled and filled + len(line.encode()) > size and len(parts) < MAX_PARTS:
            parts.append([])
            filled = 0
        parts[-1].append(line)
        filled += len(line.encode())
    return [_clip_bytes("\n".join(part), size) for part in parts]


def manifest(folded: Sequence[Event]) -> str:
    """Made by code, so that nothing depends on what the summary remembers."""
    # A fork's workspace has nothing of what was written before it.
    results = of_kind(list(takewhile(lambda event: not isinstance(event, Forked), reversed(folded))), ToolResult)[::-1]
    succeeded = {result.call_id for result in results if result.status == "ok"}
    calls = [call for message in of_kind(folded, ModelMessage) for call in message.calls if call.call_id in succeeded]
    written = [json.loads(call.arguments)["path"] for call in calls if call.name in ("write", "edit")]
    saved = [result.display["saved_to"] for result in results if "saved_to" in result.display]
    todos = [f"[{todo['status']}] {todo['content']}" for todo in current_todos(folded)]
    sections = {
        "Attachments; use read or grep": [file.path for file in attached_files(folded)],
        "Long outputs, saved whole; use read or grep": saved,
        "Files that you wrote; use read": written,
        "The todo list; update it with write_todos": todos,
    }
    lines = [f"- {heading}: {_listed(items)}" for heading, items in sections.items() if items]
    return "\n".join(["Folded out of context, and how to get it back:", *lines]) if lines else ""


def _listed(items: list[str]) -> str:
    distinct = [shorten(item, 200) for item in dict.fromkeys(items)]
    more = f" and {len(distinct) - LISTED_PATHS} earlier ones" if len(distinct) > LISTED_PATHS else ""
    return json.dumps(distinct[-LISTED_PATHS:], ensure_ascii=False) + more
