"""The log's events as the API shows them."""

import json
import math
from typing import Any

from midwatch.agent.reports import told
from midwatch.errors import InvalidParameter
from midwatch.events import team_context, types, waiting
from midwatch.events.store import Logged
from midwatch.sessions import wire
from midwatch.text import map_text, storable

AGENT = "ai-sre"
DEEPEST_ARGUMENTS = 50

LISTED_KINDS: tuple[type[types.Event], ...] = (
    types.UserMessage,
    types.ModelMessage,
    types.ToolResult,
    waiting.Asked,
    waiting.Decided,
    types.Compacting,
    types.Compacted,
    types.Forked,
    team_context.Mounted,
    team_context.SkillLoaded,
    team_context.RemoteStatus,
    types.EnvironmentStep,
    types.ModelRetry,
    types.LimitReached,
    types.Failure,
    types.Interruption,
)
"""What `get` lists. The rest is bookkeeping."""


def event_id(session_id: str, seq: int) -> str:
    # Padded, so that ids sort as their events do.
    return f"e_{session_id.partition('_')[2]}_{seq:010d}"


def seq_of(session_id: str, given: str, field: str) -> int:
    digits = given.rpartition("_")[2]
    if not (digits.isdecimal() and len(digits) == 10 and given == event_id(session_id, int(digits))):
        raise InvalidParameter(f"{field}: {given!r} is not an event of this session.")
    return int(digits)


def _finite(written: str) -> float:
    if not math.isfinite(number := float(written)):
        raise ValueError(f"JSON has no {written}")
    return number


def _arguments(call: types.ToolCall) -> dict[str, Any]:
    try:
        given = json.loads(call.arguments or "{}", parse_constant=_finite, parse_float=_finite)
        if isinstance(given, dict) and _depth(given) <= DEEPEST_ARGUMENTS:
            return dict(map_text(given, storable))
    except (ValueError, RecursionError):
        pass
    return {"invalid_json": call.arguments}


def _depth(value: Any) -> int:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + max(map(_depth, items), default=0)


def function_call(call: types.ToolCall) -> wire.FunctionCall:
    return wire.FunctionCall(id=call.call_id, name=call.name, args=_arguments(call))


def response_body(result: types.ToolResult) -> dict[str, Any]:
    body = {"output" if result.status == "ok" else "error": result.output, "status": result.status}
    return body | {key: result.display[key] for key in ("answers", "reason", "task_id") if key in result.display}


def _images(result: types.ToolResult) -> dict[str, Any]:
    images = [{"file_id": file.object_key.rpartition("/")[2], "name": file.filename} for file in result.images]
    return {"images": images or None}


def _part(part: types.ReplyPart) -> wire.Part:
    if isinstance(part, types.ToolCall):
        return wire.Part(function_call=function_call(part))
    return text_part(isinstance(part, types.Reasoning), part.text)


def text_part(thought: bool, text: str) -> wire.Part:
    return wire.Part(text=text, thought=thought or None)


def _usage(usage: types.Usage) -> wire.UsageMetadata:
    return wire.UsageMetadata(
        prompt_token_count=usage.input_tokens,
        cached_content_token_count=usage.cached_tokens,
        candidates_token_count=usage.output_tokens,
        thoughts_token_count=usage.reasoning_tokens,
        total_token_count=usage.input_tokens + usage.output_tokens,
    )


def _fields(event: types.Event) -> dict[str, Any]:
    match event:
        case types.UserMessage():
            text = told(event) if event.source == "task" else event.text
            parts = [wire.Part(text=text)] if text else []
            detail = wire.UserDetail.model_validate(event)
            author = {"person": "user", "task": "task", "parent": AGENT}[event.source]
            return {"author": author, "content": wire.Content(role="user", parts=parts), "detail": detail}
        case types.ModelMessage():
            parts = [_part(part) for part in event.parts if isinstance(part, types.ToolCall) or part.text]
            return {
                "content": wire.Content(role="model", parts=parts),
                "partial": event.interrupted,
                "turn_complete": event.is_answer,
                "usage_metadata": event.usage and _usage(event.usage),
                "detail": wire.ModelDetail.model_validate(event),
            }
        case types.ToolResult():
            response = wire.FunctionResponse(id=event.call_id, name=event.name, response=response_body(event))
            return {
                "content": wire.Content(role="user", parts=[wire.Part(function_response=response)]),
                "detail": wire.ToolResultDetail.model_validate(
                    event.display | event.model_dump(include={"status", "duration_ms", "approval"}) | _images(event)
                ),
            }
        case waiting.Asked():
            return {"detail": wire.QuestionDetail.model_validate(event)}
        case waiting.Decided():
            return {"detail": wire.DecisionDetail.model_validate(event)}
        case types.Compacting():
            return {"detail": wire.CompactingDetail.model_validate(event)}
        case types.Compacted():
            return {"detail": wire.CompactedDetail.model_validate(event)}
        case types.Forked():
            return {"detail": wire.ForkDetail.model_validate(event)}
        case team_context.Mounted():
            return {"detail": wire.MountDetail.model_validate(event)}
        case team_context.SkillLoaded():
            return {"detail": wire.SkillDetail.model_validate(event)}
        case team_context.RemoteStatus():
            return {"detail": wire.RemoteStatusDetail.model_validate(event)}
        case types.EnvironmentStep():
            return {"detail": wire.EnvironmentDetail.model_validate(event)}
        case types.ModelRetry():
            return {"detail": wire.RetryDetail.model_validate(event)}
        case types.LimitReached():
            return {"detail": wire.LimitDetail.model_validate(event)}
        case types.Failure():
            error = {"error_code": event.code, "error_message": event.message}
            return {**error, "turn_complete": event.ends_turn, "detail": wire.ErrorDetail()}
        case types.Interruption():
            error = {"error_code": "Interrupted", "error_message": "Interrupted"}
            return {**error, "turn_complete": True, "detail": wire.InterruptedDetail()}
    raise TypeError(f"{event.kind} is not a listed kind")


def listed_event(session_id: str, entry: Logged, compacted_seq: int) -> wire.Event:
    return wire.Event(
        event_id=event_id(session_id, entry.seq),
        session_id=session_id,
        created_at=entry.created_at,
        invocation_id=entry.invocation_id,
        status="compressed" if entry.seq <= compacted_seq else "normal",
        **{"author": AGENT, **_fields(entry.event)},
    )
