"""Questions about a session's log, answered from the log alone."""

from collections.abc import Sequence
from typing import TypeVar

from midwatch.events.types import (
    Asked,
    AttachedFile,
    Event,
    ModelMessage,
    ToolCall,
    ToolResult,
    ToolStarted,
    UserMessage,
)

Kind = TypeVar("Kind")


def of_kind(events: Sequence[Event], kind: type[Kind]) -> list[Kind]:
    return [event for event in events if isinstance(event, kind)]


def latest(events: Sequence[Event], kind: type[Kind]) -> Kind | None:
    return next((event for event in reversed(events) if isinstance(event, kind)), None)


def current_turn(events: Sequence[Event]) -> Sequence[Event]:
    """From the last user message on."""
    for position in reversed(range(len(events))):
        if isinstance(events[position], UserMessage):
            return events[position:]
    return []


def open_calls(turn: Sequence[Event]) -> list[ToolCall]:
    answered = {result.call_id for result in of_kind(turn, ToolResult)}
    return [call for message in of_kind(turn, ModelMessage) for call in message.calls if call.call_id not in answered]


def runnable_calls(turn: Sequence[Event]) -> list[ToolCall]:
    asked = {question.call_id for question in of_kind(turn, Asked)}
    return [call for call in open_calls(turn) if call.call_id not in asked]


def is_waiting(turn: Sequence[Event]) -> bool:
    """Whether only a person can move it on."""
    return bool(open_calls(turn)) and not runnable_calls(turn)


def was_started(turn: Sequence[Event], call: ToolCall) -> bool:
    return any(start.call_id == call.call_id for start in of_kind(turn, ToolStarted))


def is_answered(turn: Sequence[Event]) -> bool:
    message = latest(turn, ModelMessage)
    return message is not None and message.is_answer


def attached_files(events: Sequence[Event]) -> list[AttachedFile]:
    return list({file.path: file for message in of_kind(events, UserMessage) for file in message.files}.values())
