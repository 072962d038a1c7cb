"""Questions about a session's log, answered from the log alone."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any, TypeVar

from midwatch.events.team_context import SkillLoaded
from midwatch.events.types import (
    AttachedFile,
    Event,
    Failure,
    ModelMessage,
    ToolCall,
    ToolResult,
    ToolStarted,
    UserMessage,
)
from midwatch.events.waiting import Asked, Decided, Resumed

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


def open_asks(turn: Sequence[Event]) -> list[Asked]:
    """The requests that wait for a person."""
    newest = {event.call_id: event for event in turn if isinstance(event, Asked | ToolResult | Decided)}
    return of_kind(list(newest.values()), Asked)


def runnable_calls(turn: Sequence[Event]) -> list[ToolCall]:
    """A call that waits for approval holds up those after it, which may count on its effect."""
    asks = {asked.call_id: asked for asked in open_asks(turn)}
    ahead = takewhile(lambda call: call.call_id not in asks or not asks[call.call_id].needs_decision, open_calls(turn))
    return [call for call in ahead if call.call_id not in asks]


def decision_on(turn: Sequence[Event], call: ToolCall) -> Decided | None:
    return next((decided for decided in reversed(of_kind(turn, Decided)) if decided.call_id == call.call_id), None)


def acting_person(turn: Sequence[Event]) -> int:
    """Whose words the agent is acting on, and so whose credentials it may use."""
    people = (event.person_id for event in reversed(turn) if isinstance(event, UserMessage | Resumed))
    return next(filter(None, people), 0)


def skills_in_force(events: Sequence[Event]) -> list[SkillLoaded]:
    """Those loaded since the last message that wasn't a task's report, which only carries their work on."""
    since = takewhile(lambda event: not isinstance(event, UserMessage) or event.source == "task", reversed(events))
    return of_kind(list(since)[::-1], SkillLoaded)


def is_waiting(turn: Sequence[Event]) -> bool:
    """Whether only a person can move it on."""
    return bool(open_calls(turn)) and not runnable_calls(turn)


def was_started(turn: Sequence[Event], call: ToolCall) -> bool:
    """A call that went on to ask for something had done nothing yet."""
    own = [event for event in turn if isinstance(event, ToolStarted | Asked) and event.call_id == call.call_id]
    return bool(own) and isinstance(own[-1], ToolStarted)


def is_answered(turn: Sequence[Event]) -> bool:
    message = latest(turn, ModelMessage)
    return message is not None and message.is_answer


def has_failed(turn: Sequence[Event]) -> bool:
    return any(failure.ends_turn for failure in of_kind(turn, Failure))


def attached_files(events: Sequence[Event]) -> list[AttachedFile]:
    return list({file.path: file for message in of_kind(events, UserMessage) for file in message.files}.values())


def presented_files(events: Sequence[Event]) -> list[dict[str, Any]]:
    return [file for result in of_kind(events, ToolResult) for file in result.display.get("files", ())]
