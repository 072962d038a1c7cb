"""Carries a compaction out: has the folded history summarised, in parts if it is long."""

import math
from collections.abc import Sequence

from midwatch.agent.attached import attachment_list
from midwatch.agent.citations import source_label
from midwatch.agent.commands import is_command_or_its_reply
from midwatch.agent.compaction import Plan
from midwatch.agent.manifest import manifest
from midwatch.agent.model import ModelFailure, ModelRequest, Said
from midwatch.agent.pool import Pool
from midwatch.agent.prompt import prompt_text
from midwatch.agent.referenced import binding_text, reference_text
from midwatch.agent.reports import told
from midwatch.agent.sizes import BYTES_PER_TOKEN, context_tokens, estimated_tokens
from midwatch.events.history import latest, of_kind
from midwatch.events.references import IncidentBound
from midwatch.events.types import (
    Compacted,
    Compacting,
    Event,
    ModelMessage,
    Spoken,
    ToolResult,
    Usage,
    UserMessage,
)
from midwatch.text import clip
from midwatch.tools.gate import Gate

MAX_PARTS = 4
PART_SHARE = 0.5
SUMMARY_SHARE = 0.15
SHORTEST_LINE = 80


async def compact(gate: Gate, pool: Pool, plan: Plan, preamble: int, focus: str = "") -> None:
    """If no model writes the summary, a manual compaction raises ModelFailure. For any other, a digest stands in."""
    journal = gate.journal
    events = list(journal.events)
    earlier = latest(events, Compacted)
    summary, usage = earlier.summary if earlier else "", Usage()
    room = round(SUMMARY_SHARE * plan.window)
    parts = _parts(_lines(events, plan), round(PART_SHARE * plan.window * BYTES_PER_TOKEN))
    try:
        for number, part in enumerate(parts, 1):
            await journal.append(Compacting(part=number, parts=len(parts)))
            reply = await pool.aside(_request(summary, part, focus, room), journal.events, insist=True)
            summary, usage = reply.text.strip(), usage + (reply.usage or Usage())
    except ModelFailure:
        if plan.trigger == "manual":
            raise
        lines = [earlier.summary if earlier else "", *_lines(events, plan)]
        summary = "\n".join(_fitted(lines, room * BYTES_PER_TOKEN)).strip()
    before = context_tokens(events, preamble)
    compacted = Compacted(
        trigger=plan.trigger,
        folded=sum(isinstance(event, Spoken) for event in events[: plan.cut]),
        summary=_clip_bytes(summary, room * BYTES_PER_TOKEN),
        manifest=await manifest(events, plan.cut, gate),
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


def _lines(events: Sequence[Event], plan: Plan) -> list[str]:
    lines = []
    source = len(of_kind(events[: plan.start], ToolResult))
    for event in events[plan.start : plan.cut]:
        if is_command_or_its_reply(event):
            continue
        if isinstance(event, UserMessage):
            lines.append(f"User: {told(event)}" + (f"\n{attachment_list(event)}" if event.files else ""))
            lines += [reference_text(event)] if event.refs else []
        elif isinstance(event, IncidentBound) and (text := binding_text(event)):
            lines.append(text)
        elif isinstance(event, ModelMessage):
            lines += [f"Agent: {event.text}"] if event.text.strip() else []
            lines += [f"Call: {call.name} {call.arguments}" for call in event.calls]
        elif isinstance(event, ToolResult):
            source += 1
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
    piece = max(1, size // 12)  # in characters, of up to four bytes each
    fitted = _fitted(lines, size * MAX_PARTS * 2 // 3)
    lines = [line[at : at + piece] for line in fitted for at in range(0, len(line), piece)]
    parts: list[list[str]] = [[]]
    filled = 0
    for line in lines:
        if filled and filled + len(line.encode()) > size and len(parts) < MAX_PARTS:
            parts.append([])
            filled = 0
        parts[-1].append(line)
        filled += len(line.encode())
    return [_clip_bytes("\n".join(part), size) for part in parts]
