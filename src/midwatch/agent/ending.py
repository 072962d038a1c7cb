"""The events that close a turn, so that no call is left without a result."""

from collections.abc import Sequence

from midwatch.events.history import has_failed, is_answered, is_waiting, open_calls, was_started
from midwatch.events.types import (
    Event,
    Failure,
    Interruption,
    ModelMessage,
    Prose,
    Reasoning,
    ToolCall,
    ToolResult,
    TurnEnded,
)


def closing_events(
    turn: Sequence[Event],
    unfinished_reply: Sequence[tuple[bool, str]] = (),
    failure: Failure | None = None,
    *,
    may_wait: bool = True,
) -> list[Event]:
    """A turn with its answer is complete and one with a question waits, even if Stop came just after."""
    if is_answered(turn):
        return [TurnEnded(outcome="completed")]
    if has_failed(turn) and not open_calls(turn):
        return [TurnEnded(outcome="failed")]
    if may_wait and is_waiting(turn):
        return [TurnEnded(outcome="waiting")]
    events: list[Event] = [_cut_short(call, started=was_started(turn, call)) for call in open_calls(turn)]
    if unfinished_reply:
        parts = tuple(Reasoning(text=text) if thought else Prose(text=text) for thought, text in unfinished_reply)
        events.append(ModelMessage(parts=parts, interrupted=True))
    if failure:
        return [*events, failure, TurnEnded(outcome="failed")]
    return [*events, Interruption(), TurnEnded(outcome="interrupted")]


def _cut_short(call: ToolCall, *, started: bool) -> ToolResult:
    output = "Interrupted while running. It may have partly taken effect." if started else "Interrupted before it ran."
    return ToolResult(call_id=call.call_id, name=call.name, status="interrupted", output=output)
