"""What a session's log can hold.

These shapes are stored. A new field needs a default; any other change needs a new VERSION and a way to read the old.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

VERSION = 1

ToolStatus = Literal["ok", "error", "interrupted", "unknown"]
Outcome = Literal["completed", "interrupted", "failed"]


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class AttachedFile(_Stored):
    object_key: str
    filename: str
    mime: str
    size: int
    path: str
    """Where it is staged in the workspace."""


class UserMessage(_Stored):
    """Starts a turn."""

    kind: Literal["user_message"] = "user_message"
    text: str
    files: tuple[AttachedFile, ...] = ()
    person_id: int = 0
    person_name: str = ""
    client_msg_id: str = ""
    sent_at: int = 0
    timezone: str = "UTC"


class Echo(_Stored):
    """What a provider attached to a part of its reply and wants back unchanged."""

    provider: str | None = None
    id: str | None = None
    signature: str | None = None
    details: dict[str, Any] | None = None


class Prose(_Stored):
    type: Literal["text"] = "text"
    text: str
    echo: Echo | None = None


class Reasoning(_Stored):
    type: Literal["reasoning"] = "reasoning"
    text: str
    echo: Echo | None = None


class ToolCall(_Stored):
    type: Literal["call"] = "call"
    call_id: str
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""
    echo: Echo | None = None


ReplyPart = Annotated[Prose | Reasoning | ToolCall, Field(discriminator="type")]


class Usage(_Stored):
    input_tokens: int = 0
    """Cached ones included."""
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    """Reasoning included."""
    reasoning_tokens: int = 0


class ModelMessage(_Stored):
    kind: Literal["model_message"] = "model_message"
    parts: tuple[ReplyPart, ...]
    model: str = ""
    provider: str = ""
    usage: Usage | None = None
    builtin: bool = False
    interrupted: bool = False
    cut_off: bool = False

    @property
    def calls(self) -> list[ToolCall]:
        return [part for part in self.parts if isinstance(part, ToolCall)]

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts if isinstance(part, Prose))

    @property
    def is_answer(self) -> bool:
        return not self.calls and not self.interrupted


class ToolStarted(_Stored):
    kind: Literal["tool_started"] = "tool_started"
    call_id: str


class ToolResult(_Stored):
    kind: Literal["tool_result"] = "tool_result"
    call_id: str
    name: str
    status: ToolStatus
    output: str
    duration_ms: int = 0
    display: dict[str, Any] = {}


class EnvironmentStep(_Stored):
    kind: Literal["environment"] = "environment"
    phase: Literal["creating", "starting", "ready", "failed"]
    mode: Literal["init", "resume", "reclaim"]
    message: str = ""


class ModelBound(_Stored):
    """The session's first draw from the pool, or a failover."""

    kind: Literal["model_bound"] = "model_bound"
    model_id: str
    name: str
    context_window: int


class ModelRetry(_Stored):
    kind: Literal["model_retry"] = "model_retry"
    model: str
    next_model: str
    message: str


class LimitReached(_Stored):
    kind: Literal["limit"] = "limit"
    reason: Literal["steps", "repetition", "time"]


class Failure(_Stored):
    kind: Literal["failure"] = "failure"
    code: str
    message: str
    ends_turn: bool = False


class Interruption(_Stored):
    kind: Literal["interruption"] = "interruption"


class TurnEnded(_Stored):
    kind: Literal["turn_ended"] = "turn_ended"
    outcome: Outcome


class QueueChanged(_Stored):
    """The words stay in the inbox until they are read, so that a withdrawn message leaves none behind."""

    kind: Literal["queue_changed"] = "queue_changed"
    change: Literal["enqueued", "edited", "cancelled"]


Event = (
    UserMessage
    | ModelMessage
    | ToolStarted
    | ToolResult
    | EnvironmentStep
    | ModelBound
    | ModelRetry
    | LimitReached
    | Failure
    | Interruption
    | TurnEnded
    | QueueChanged
)

EVENT_READER: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])
