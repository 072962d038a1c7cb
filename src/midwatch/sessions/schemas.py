"""Requests and replies of the session routes."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, StrictBool, StringConstraints, model_validator

from midwatch.events.types import MAX_NAME_CHARACTERS
from midwatch.sessions.attachment_schemas import FileInfo
from midwatch.sessions.reference_schemas import ReferenceInfo, ReferenceKeys, ReferencePart
from midwatch.sessions.task_schemas import TaskInfo
from midwatch.sessions.wire import Event, FunctionCall
from midwatch.shapes import STORABLE, Identifier, Language, Number, PageRequest, Reply, Request, Text

MAX_MESSAGE_CHARACTERS = 200_000

EntryKind = Literal["web", "im", "api", "automation"]
Rating = Literal["like", "dislike", "none"]
AppName = Literal["ai-sre"]
MessageText = Annotated[Text, Field(max_length=MAX_MESSAGE_CHARACTERS)]


def _web_unless_known(kind: Any) -> Any:
    return kind if kind in get_args(EntryKind) else "web"


class NewSessionFields(Request):
    entry_kind: Annotated[EntryKind, BeforeValidator(_web_unless_known)] = "web"
    team_id: Number = 0
    incognito: bool = False
    group_chat: bool = False
    """For `im`: several people talk in it, so remote agents are called as the service where they can be."""
    language: Language | None = None
    """The language of the replies. Omitted is the account's."""
    incident_id: Identifier = ""
    """Binds the session to this incident. Omitted, the first message's references can."""
    incident_team: bool = True
    """Whether a new session with no team takes its incident's, if the caller may use that."""


class CreateSessionRequest(NewSessionFields):
    app_name: AppName


class CreatedSession(Reply):
    session_id: str
    app_name: AppName = "ai-sre"
    entry_kind: EntryKind


class SessionRequest(Request):
    session_id: Identifier


class ViewRequest(SessionRequest):
    share_token: Identifier = ""
    """Lets a member of the same account read a session that isn't theirs."""


class TextPart(Request):
    type: Literal["text"]
    text: MessageText


class FileReference(Request):
    object_key: Identifier
    mime: Text = ""
    filename: Text = ""
    size: int = 0


class FilePart(Request):
    type: Literal["file"]
    file: FileReference


MessagePart = Annotated[TextPart | FilePart | ReferencePart, Field(discriminator="type")]


class MessageRequest(NewSessionFields):
    session_id: Identifier = ""
    """Omitted: a new session."""
    app_name: AppName = "ai-sre"
    query: MessageText = ""
    parts: list[MessagePart] = Field(default=[], max_length=1000)
    client_msg_id: Identifier = ""
    """A repeat is not queued twice."""
    environment_kind: Literal["cloud", "byoc", "auto", ""] = ""
    environment_id: Identifier = ""


class Accepted(Reply):
    session_id: str
    invocation_id: str


class QueuedMessageRequest(SessionRequest):
    invocation_id: Identifier


class InterruptRequest(SessionRequest):
    invocation_id: Identifier = ""
    """If given, only that turn is stopped, and not one that has begun since."""
    subagents: bool = True
    """Also stops the subagents, at every level."""


class EditMessageRequest(QueuedMessageRequest):
    query: MessageText
    refs: ReferenceKeys | None = None
    """Omitted: it keeps its references."""


class CancelResult(Reply):
    result: Literal["removed", "consumed"]


class EditResult(Reply):
    result: Literal["updated", "consumed", "removed"]


class ClearResult(Reply):
    removed: list[str]
    """The invocation ids of the caller's own messages that were still waiting."""


class PendingPart(Reply):
    type: Literal["text", "file", "ref"]
    text: str | None = None
    file: FileInfo | None = None
    ref: ReferenceInfo | None = None


class PendingMessage(Reply):
    invocation_id: str
    person_id: int
    query: str
    client_msg_id: str
    parts: list[PendingPart]


class TokenUsage(Reply):
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    reasoning_tokens: int


class BoundEnvironment(Reply):
    kind: Literal["cloud", "byoc"]
    id: str
    """Blank for the default sandbox."""
    name: str
    status: Literal["pending", "online", "offline", "disabled", "deleted"]
    """Sending needs it online."""
    can_use: bool
    """Sending needs this too."""
    can_approve: bool


class SearchMatch(Reply):
    invocation_id: str
    snippet: str


class SessionInfo(Reply):
    session_id: str
    session_name: str
    app_name: AppName = "ai-sre"
    person_id: str
    team_id: int
    team_name: str
    incident_id: str
    """Blank if none is bound."""
    parent_session_id: str
    root_session_id: str
    """These two are blank unless it is a subagent's session."""
    entry_kind: EntryKind
    status: Literal["enabled"] = "enabled"
    access_source: Literal["owner", "team_member", "participant", "share_link"]
    is_mine: bool
    can_view: bool
    can_continue: bool
    can_manage: bool
    can_fork: bool
    share_enabled: bool
    incognito: bool
    is_running: bool
    """A turn runs, or a subagent is at work."""
    needs_input: bool
    """It or a subagent waits for a person."""
    asked_at: int
    """Since when the newest of those questions has waited."""
    has_unread: bool
    created_at: int
    updated_at: int
    archived_at: int
    pinned_at: int
    shared_at: int
    shared_by: int
    share_version: int
    standing_tasks: int
    """Live background commands and monitors."""
    context_window: int
    current_context_tokens: int
    current_turn_started_at: int
    current_turn_active_ms: int
    current_turn_wait_ms: int
    current_turn_tokens: int
    token_usage: TokenUsage
    bound_environment: BoundEnvironment | None
    approved_patterns: list[str]
    """Commands of these patterns run without asking again."""
    language: Language
    model: str
    match: SearchMatch | None = None
    """In a list, where the keyword was found in the conversation."""


class GetSessionRequest(ViewRequest):
    limit: int = Field(default=100, ge=1, le=1000)
    search_after_ctx: Identifier = ""
    mark_read: bool = True


class Feedback(Reply):
    rating: Rating = "none"
    reasons: list[str] = Field(default=[])
    comment: str = ""


class SessionPage(Reply):
    session: SessionInfo
    events: list[Event]
    """The newest, ascending."""
    has_more_older: bool
    search_after_ctx: str
    """Send it back for the page before this one."""
    pending_messages: list[PendingMessage]
    tasks: list[TaskInfo]
    last_event_id: str
    """Where this snapshot ends. Subscribe from here."""
    feedback: Feedback
    """The caller's own."""


class ListSessionsRequest(PageRequest):
    app_name: AppName
    keyword: Annotated[Text, Field(max_length=200)] = ""
    """Each word, or "quoted phrase", must be in the name or the conversation."""
    needs_input: bool = False
    """Only those that wait for a person."""
    updated_after: int = Field(default=0, ge=0, lt=2**62)
    scope: Literal["all", "personal", "team"] = "all"
    status: Literal["active", "archived", "all"] = "active"
    team_ids: list[Number] = Field(default=[], max_length=100)
    incident_id: Identifier = ""
    entry_kinds: list[EntryKind] = Field(default=[], max_length=10)
    orderby: Literal["created_at", "updated_at"] = "updated_at"
    asc: bool = False
    include_subagent_sessions: bool = False
    exact_total: bool = True
    """If false, `total` stops at one past this page, which is faster for a long list or a common word."""


class SessionList(Reply):
    sessions: list[SessionInfo]
    total: int


class SubscribeRequest(ViewRequest):
    last_event_id: Identifier = ""
    follow: bool = False
    """Stay open while the session is idle."""


class SampleRequest(Request):
    language: Language | None = None
    team_id: Number = 0


class RenameRequest(SessionRequest):
    session_name: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_CHARACTERS),
        STORABLE,
    ]


class AttachIncidentRequest(SessionRequest):
    incident_id: Identifier
    """It replaces any other. Blank detaches."""


class ArchiveRequest(SessionRequest):
    archived: bool = True


class PinRequest(ViewRequest):
    pinned: bool = True


class ShareLink(Reply):
    share_token: str
    share_url: str


class ForkRequest(ViewRequest):
    invocation_id: Identifier = ""
    """The last turn to copy. Omitted is the latest that completed."""
    team_id: Number
    environment_kind: Literal["auto", "cloud", "byoc"]
    environment_id: Identifier = ""


class ForkedSession(Reply):
    session_id: str


class RewindRequest(QueuedMessageRequest):
    query: MessageText | None = None
    """Omitted: the same words again. The message keeps its attachments."""
    refs: ReferenceKeys | None = None
    """Omitted: it keeps its references."""
    stop_running: bool = False
    """Stops the target turn if it still runs, instead of refusing. Queued messages keep waiting."""
    client_msg_id: Identifier = ""


class AnswerRequest(SessionRequest):
    call_id: Identifier
    task_id: Identifier = ""
    """The subagent that asked. It is needed only where several have used the call id."""
    answers: list[Annotated[list[Annotated[Text, Field(max_length=10_000)]], Field(max_length=50)]] | None = Field(
        default=None, max_length=50
    )
    """A list for each question, empty to skip it. No lists at all skips them all."""
    approved: StrictBool | None = None
    """Instead of `answers`, for a call that waits for approval or authorization."""
    number: int = Field(default=0, ge=0, le=1_000_000)
    """Of the request that is decided. If given, a decision can't fall on a later request of the same call."""
    reason: Annotated[Text, Field(max_length=2000)] = ""
    """The agent is told that of a denial."""
    remember: bool = False
    """Also approves the request's patterns for the rest of the session."""
    client_msg_id: Identifier = ""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.answers is None and self.approved is None) or (self.answers and self.approved is not None):
            raise ValueError("give either `answers` or `approved`")
        return self


class ForgetApprovalRequest(SessionRequest):
    pattern: Text = ""
    """Omitted: all of them."""


class OutputRequest(ViewRequest):
    call_id: Identifier
    """Or a report's id."""
    task_id: Identifier = ""
    """The subagent that made the call, as a citation gives it."""


class TaskRequest(ViewRequest):
    task_id: Identifier


class CallOutput(Reply):
    call: FunctionCall
    status: Literal["ok", "error", "interrupted", "unknown"]
    output: str


class ExportRequest(SessionRequest):
    include_subagents: bool = False


class FeedbackRequest(SessionRequest):
    rating: Rating
    reasons: list[Identifier] = Field(default=[], max_length=20)
    """The console's are wrong_diagnosis, no_root_cause, remediation_unavailable and off_topic."""
    comment: Annotated[Text, Field(max_length=5000)] = ""
