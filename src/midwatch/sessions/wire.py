"""Events and stream frames as the API shows them. They are projections of the log, which has its own schema."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from midwatch.environments.interface import EnvironmentKind
from midwatch.events.charts import SeriesChart
from midwatch.events.types import CompactionTrigger, EnvironmentMode, EnvironmentPhase, TaskKind, TaskStatus
from midwatch.events.waiting import ApprovalKind
from midwatch.rules.verdicts import Why
from midwatch.sessions.attachment_schemas import FileInfo
from midwatch.sessions.reference_schemas import ReferenceInfo
from midwatch.shapes import Reply
from midwatch.text import one_line_json
from midwatch.triage.report import Report


def _absent(value: object) -> bool:
    return value is None


class FunctionCall(Reply):
    id: str
    name: str
    args: dict[str, Any]


class FunctionResponse(Reply):
    id: str
    name: str
    response: dict[str, Any]
    """`{output, status}`, or `{error, status}` for a call that did not succeed."""


class Part(BaseModel):
    """Text, a thought, a call or a result: the other fields are left out."""

    text: str | None = Field(default=None, exclude_if=_absent)
    thought: bool | None = Field(default=None, exclude_if=_absent)
    function_call: FunctionCall | None = Field(default=None, exclude_if=_absent)
    function_response: FunctionResponse | None = Field(default=None, exclude_if=_absent)


class Content(Reply):
    role: Literal["user", "model"]
    parts: list[Part]


class UsageMetadata(Reply):
    prompt_token_count: int
    cached_content_token_count: int
    candidates_token_count: int
    thoughts_token_count: int
    total_token_count: int


class Citation(Reply):
    """Replace the reply's text from `text_start` to `text_end` with it. Offsets count code points."""

    text_start: int
    text_end: int
    source: int
    """The number that the model knows the call by. 0 for evidence that a task reported."""
    call_id: str
    """For `session/output`. Blank if there is no such call."""
    task_id: str
    """For `session/output` too, if a subagent made the call."""
    quote: str
    verified: bool
    """Whether the call's stored output holds the quote, from `output_start` to `output_end`."""
    output_start: int
    output_end: int


class TaskReport(Reply):
    report_id: str
    task_id: str
    kind: TaskKind
    agent_name: str
    remote_agent_id: str
    description: str
    status: TaskStatus
    """Running: a batch of a monitor's output. Otherwise, how the task ended."""
    text: str
    citations: list[Citation]
    exit_code: int | None
    note: str


class UserDetail(Reply):
    kind: Literal["user_message"] = "user_message"
    source: Literal["person", "task", "parent"]
    """A task's has only reports. A parent's is the prompt of a subagent."""
    reports: list[TaskReport]
    person_id: int
    person_name: str
    client_msg_id: str
    files: list[FileInfo]
    refs: list[ReferenceInfo]


class ModelDetail(Reply):
    kind: Literal["model_message"] = "model_message"
    model: str
    builtin: bool
    """Written by built-in analysis, with no model."""
    cut_off: bool
    """The model reached its output limit."""
    command_reply: bool
    """Midwatch's own answer, as to a slash command."""
    citations: list[Citation]


class Todo(Reply):
    content: str
    status: Literal["pending", "in_progress", "completed", "cancelled"]
    priority: Literal["high", "medium", "low"]


class Answer(Reply):
    question: str
    answers: list[str]
    """Empty if it was skipped."""
    reason: Literal["", "user_skipped", "user_replied_with_message"]


class PresentedFile(Reply):
    file_id: str
    """For `artifact/sign`."""
    name: str
    size: int
    content_type: str


class ResultImage(Reply):
    file_id: str
    """For `artifact/sign`."""
    name: str


class Concern(Reply):
    why: Why
    part: str
    """Of the command."""
    rule: str


class Approval(Reply):
    kind: ApprovalKind
    command: str
    """Or the name of the MCP tool, or the path of the knowledge file in its pack."""
    environment_kind: EnvironmentKind
    environment_id: str
    environment_name: str
    concerns: list[Concern]
    patterns: list[str]
    """What `remember` would approve for the session. With none, only the one call can be approved."""
    resource_id: str
    resource_name: str
    """Of the pack, or of the MCP server that is called or started."""
    arguments: str
    """The tool's, as JSON."""
    diff: str
    """The change, as a unified diff."""
    team_id: int
    """Of the pack. Only those who can edit it may approve."""
    person_id: int
    """If the call would use a member's own credential. Then nobody else may approve."""


class Authorization(Reply):
    method: Literal["secret", "oauth", "remote"]
    """Remote: an A2A agent asks for something to be done on its side. Then anyone in the session can go on."""
    message: str
    """What that agent said."""
    resource_id: str
    resource_name: str
    destination: str
    """The host or the program that gets the credential."""
    person_id: int
    person_name: str
    """Whose credential is needed."""
    help_url: str
    rejected: bool
    """They have given one, and the service has refused it."""
    expires_at: int
    """When an OAuth request can no longer be started from this card."""


class ToolResultDetail(Reply):
    kind: Literal["tool_result"] = "tool_result"
    status: Literal["ok", "error", "interrupted", "unknown"]
    duration_ms: int
    triage: Report | None = None
    todos: list[Todo] | None = None
    """The whole list, as `write_todos` left it."""
    answers: list[Answer] | None = None
    """One for each question of an `ask_user` call."""
    files: list[PresentedFile] | None = None
    """What `present_files` or `publish_artifact` showed."""
    approval: Approval | None = None
    """What the call needed in an unattended session. Approving it by `session/answer` runs it in a new turn."""
    images: list[ResultImage] | None = None
    chart: SeriesChart | None = None
    origin: str = ""
    """Of an MCP tool, as `mcp:server/tool`."""


class Question(Reply):
    question: str
    options: list[str]
    multi: bool
    required: bool


class QuestionDetail(Reply):
    """It waits for `session/answer` until the call has a result, or a decision."""

    kind: Literal["asked"] = "asked"
    call_id: str
    questions: list[Question]
    approval: Approval | None
    authorization: Authorization | None
    """One of these two comes instead of questions."""
    number: int
    """Among the call's requests. It may need a credential first, and then an approval."""


class DecisionDetail(Reply):
    """On a call's latest request. In an unattended session it comes later, and belongs to no turn."""

    kind: Literal["decided"] = "decided"
    call_id: str
    approved: bool
    reason: str
    patterns: list[str]
    person_id: int
    person_name: str


class CompactingDetail(Reply):
    """This part of the history is being summarised. Any other event of the turn ends it."""

    kind: Literal["compacting"] = "compacting"
    part: int
    parts: int


class CompactedDetail(Reply):
    kind: Literal["compacted"] = "compacted"
    trigger: CompactionTrigger
    summary: str
    manifest: str
    tokens_before: int
    tokens_after: int


class ForkDetail(Reply):
    """The divider between what was copied and what is new."""

    kind: Literal["forked"] = "forked"
    source_session_id: str
    source_invocation_id: str
    source_name: str


class MountDetail(Reply):
    """The agent has read another team's knowledge, and has all that the team provides from here on."""

    kind: Literal["mounted"] = "mounted"
    team_id: int
    team_name: str


class SkillDetail(Reply):
    kind: Literal["skill_loaded"] = "skill_loaded"
    name: str
    allowed_tools: list[str]
    """If there are any, no others work until a person's next message."""


class RemoteStatusDetail(Reply):
    """In the session of a task that an A2A agent works on. While it is unreachable, Midwatch keeps trying."""

    kind: Literal["remote_status"] = "remote_status"
    state: Literal["working", "unreachable"]
    text: str


class EnvironmentDetail(Reply):
    """A step of the set-up card: creating, starting and perhaps setup, or else connecting; then ready or failed."""

    kind: Literal["environment"] = "environment"
    phase: EnvironmentPhase
    mode: EnvironmentMode
    environment_kind: EnvironmentKind
    environment_name: str
    idle_minutes: int
    """Before a resume or a reclaim. 0 for a workspace that was lost in another way."""
    message: str
    """Why it failed, or why commands can't run in an environment that is otherwise ready."""


class RetryDetail(Reply):
    """A model failed, and the turn goes on with another try or another model."""

    kind: Literal["model_retry"] = "model_retry"
    model: str
    next_model: str
    message: str


class LimitDetail(Reply):
    """The turn was told to sum up."""

    kind: Literal["limit"] = "limit"
    reason: Literal["steps", "repetition", "time"]


class ErrorDetail(Reply):
    """The event's `error_code` and `error_message` say what went wrong."""

    kind: Literal["error"] = "error"


class InterruptedDetail(Reply):
    kind: Literal["interrupted"] = "interrupted"


Detail = Annotated[
    UserDetail
    | ModelDetail
    | ToolResultDetail
    | QuestionDetail
    | DecisionDetail
    | CompactingDetail
    | CompactedDetail
    | ForkDetail
    | MountDetail
    | SkillDetail
    | RemoteStatusDetail
    | EnvironmentDetail
    | RetryDetail
    | LimitDetail
    | ErrorDetail
    | InterruptedDetail,
    Field(discriminator="kind"),
]


class Event(Reply):
    event_id: str
    session_id: str
    created_at: int
    partial: bool = False
    """A reply that Stop cut short."""
    turn_complete: bool = False
    """The last event of its turn."""
    invocation_id: str
    author: str
    content: Content | None = None
    usage_metadata: UsageMetadata | None = None
    error_code: str = ""
    error_message: str = ""
    status: Literal["normal", "compressed"] = "normal"
    """Compressed: the model now has only a summary of it."""
    detail: Detail


FrameType = Literal[
    "user",
    "assistant",
    "assistant_token",
    "assistant_reset",
    "error",
    "notice",
    "turn_complete",
    "session_turn_settled",
    "user_message_enqueued",
    "user_message_edited",
    "user_message_cancelled",
    "session_turn_resumed",
    "session.rewound",
    "session.renamed",
    "session.deleted",
    "task.updated",
]


class Frame(BaseModel):
    """One `data:` line of the stream."""

    type: FrameType
    created_at: int
    invocation_id: str
    payload: dict[str, Any]
    event_id: str | None = Field(default=None, exclude_if=_absent)
    """Present if the frame is stored. Resume from the last one."""
    event: Event | None = Field(default=None, exclude_if=_absent)
    """Present if `session/get` lists the frame among its events."""

    def as_line(self) -> str:
        return one_line_json(self.model_dump_json())
