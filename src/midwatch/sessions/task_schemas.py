"""Tasks as the API shows them."""

from typing import Literal

from midwatch.events.types import TaskKind, TaskStatus
from midwatch.sessions.wire import Approval, Authorization, PresentedFile, Question
from midwatch.shapes import Reply


class TaskQuestion(Reply):
    call_id: str
    questions: list[Question]
    approval: Approval | None
    authorization: Authorization | None
    number: int


class TaskInfo(Reply):
    task_id: str
    kind: TaskKind
    status: TaskStatus
    working: bool
    """A subagent that is at work now, which keeps its session running."""
    session_id: str
    invocation_id: str
    call_id: str
    """These three name the call that started it."""
    parent_task_id: str
    agent_name: str
    remote_agent_id: str
    """If an A2A agent does its work."""
    files: list[PresentedFile]
    """Those that it presented, once it has ended."""
    description: str
    activity: str
    """What a subagent is doing."""
    child_session_id: str
    exit_code: int | None
    note: str
    """Why it failed or was ended."""
    summary: str
    question: TaskQuestion | None
    """For `session/answer`."""
    asked_at: int
    """When it asked that."""
    tool_calls: int
    tokens: int
    event_count: int
    started_at: int
    ended_at: int
    deadline_at: int


class TaskList(Reply):
    tasks: list[TaskInfo]


class TimelineEntry(Reply):
    at: int
    kind: Literal["started", "output", "ended"]
    text: str


class TaskDetail(Reply):
    task: TaskInfo
    command: str
    output_file: str
    output_bytes: int
    probed_at: int
    """When its process was last seen alive."""
    timeline: list[TimelineEntry]
    omitted: int
    """How many older entries the timeline leaves out."""
