"""Turns the log into a conversation that a strict provider accepts, whatever happened before."""

import json
from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from midwatch.agent.model import Message, Results, Said
from midwatch.agent.prompt import prompt_text
from midwatch.events.types import (
    EnvironmentStep,
    Event,
    LimitReached,
    ModelMessage,
    Prose,
    ToolCall,
    ToolResult,
    UserMessage,
)

CLOCK_REMINDER_AFTER_MS = 10 * 60_000

LIMIT_REASONS = {
    "steps": "This turn has reached its limit of steps.",
    "repetition": "You are repeating the same calls.",
    "time": "This turn has reached its time limit.",
}
NO_REPLY = ModelMessage(parts=(Prose(text="(No reply.)"),))
WORKSPACE_REBUILT = "[The workspace had been lost and was rebuilt. Only the attachments are back.]\n"


def conversation(events: Sequence[Event]) -> list[Message]:
    """Roles alternate, each call is followed by its one result, and a longer log only adds to the end."""
    results = _results_by_call(events)
    messages: list[Message] = []
    clock_told_at = session_clock(events).sent_at if events else 0

    def say(text: str) -> None:
        if messages and not isinstance(messages[-1], ModelMessage):
            messages.append(NO_REPLY)
        messages.append(Said(text))

    for event in events:
        if isinstance(event, UserMessage):
            notes = [_attachment_note(event)] if event.files else []
            if event.sent_at - clock_told_at > CLOCK_REMINDER_AFTER_MS:
                clock_told_at = event.sent_at
                notes.append(f"It is now {local_time(event)}.")
            say("\n\n".join([*map(_reminder, notes), event.text]).strip())
        elif isinstance(event, LimitReached):
            say(_reminder(prompt_text("wrap_up").format(reason=LIMIT_REASONS[event.reason])))
        elif isinstance(event, ModelMessage) and (message := _replayable(event)):
            messages.append(message)
            if message.calls:
                messages.append(Results([results.get(call.call_id) or _no_result(call) for call in message.calls]))
    return messages


def session_clock(events: Sequence[Event]) -> UserMessage:
    """The first message, whose time and zone the system prompt gives."""
    return next(event for event in events if isinstance(event, UserMessage))


def local_time(message: UserMessage) -> str:
    moment = datetime.fromtimestamp(message.sent_at / 1000, ZoneInfo(message.timezone))
    return f"{moment.isoformat(timespec='minutes')} in the user's zone, {message.timezone}"


def _results_by_call(events: Sequence[Event]) -> dict[str, ToolResult]:
    results = {}
    rebuilt = False
    for event in events:
        if isinstance(event, EnvironmentStep):
            rebuilt = event.phase == "ready" and event.mode == "reclaim"
        elif isinstance(event, ToolResult):
            told = event.model_copy(update={"output": WORKSPACE_REBUILT + event.output}) if rebuilt else event
            results[event.call_id], rebuilt = told, False
    return results


def _reminder(text: str) -> str:
    return f"<system-reminder>{text}</system-reminder>"


def _attachment_note(message: UserMessage) -> str:
    # Quoted, since a file's name is not ours.
    names = (json.dumps(file.path, ensure_ascii=False).replace("<", "\\u003c") for file in message.files)
    lines = (f"- {name} ({file.size} bytes)" for name, file in zip(names, message.files, strict=True))
    return "\n".join(["The user attached these files:", *lines])


def _replayable(message: ModelMessage) -> ModelMessage | None:
    if not message.interrupted:
        return message
    # Reasoning that was cut short has no signature, and a message can't be empty.
    if not message.text.strip():
        return None
    return ModelMessage(parts=(Prose(text=f"{message.text}\n[Interrupted by the user.]"),))


def _no_result(call: ToolCall) -> ToolResult:
    return ToolResult(call_id=call.call_id, name=call.name, status="unknown", output="No result was recorded.")
