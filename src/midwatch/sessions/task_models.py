"""The table of tasks. A row changes only together with an event in its root session's log, but for its probes."""

from typing import Any

from sqlalchemy import JSON, Index, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from midwatch.db.base import AccountId, Base
from midwatch.events.types import TaskKind, TaskStatus
from midwatch.ids import now_ms
from midwatch.sessions.models import Blank, Count, SessionId

NEEDS_A_PERSON: tuple[TaskStatus, ...] = ("awaiting_input", "awaiting_authorization")


class TaskRow(Base):
    __tablename__ = "tasks"
    __table_args__ = (UniqueConstraint("session_id", "call_id"), Index(None, "ended_at", "root_id"))

    root_id: Mapped[SessionId] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(primary_key=True)
    """A fork's copy keeps it, since the conversation names it."""
    account_id: Mapped[AccountId]
    seq: Mapped[int]
    """Of its first event."""
    kind: Mapped[TaskKind] = mapped_column(Text)
    agent_name: Mapped[Blank]
    description: Mapped[str]

    # Where it came from.
    session_id: Mapped[str]
    invocation_id: Mapped[str]
    call_id: Mapped[str]
    lineage: Mapped[list[str]] = mapped_column(JSON)
    """The ids of the subagents above it, from the top."""
    root_invocation_id: Mapped[str]
    """The root session's turn that led to it."""
    person_id: Mapped[int]
    timezone: Mapped[str]

    status: Mapped[TaskStatus] = mapped_column(Text, default="initializing")
    working: Mapped[bool] = mapped_column(default=False)
    """A subagent in a turn, and not one that waits for a person or for its own subagents."""
    started_at: Mapped[int] = mapped_column(default=now_ms)
    ended_at: Mapped[Count]
    result: Mapped[Blank]
    """A subagent's answer, or the end of a command's output."""
    citations: Mapped[list[dict[str, Any]]] = mapped_column(JSON, default=list)
    note: Mapped[Blank]

    # Of a subagent.
    child_session_id: Mapped[Blank]
    activity: Mapped[Blank]
    question: Mapped[dict[str, Any] | None] = mapped_column(JSON)
    asked_at: Mapped[Count]
    tool_calls: Mapped[Count]
    tokens: Mapped[Count]
    remote_agent_id: Mapped[Blank]
    """If an A2A agent does its work."""
    files: Mapped[list[dict[str, Any]]] = mapped_column(JSON, default=list)
    """Those that it presented."""

    # Of a command.
    command: Mapped[Blank]
    deadline_at: Mapped[Count]
    node_id: Mapped[Blank]
    """The node that watches it."""
    probed_at: Mapped[Count]
    event_count: Mapped[Count]
    output_bytes: Mapped[Count]
    exit_code: Mapped[int | None]

    @property
    def output_file(self) -> str:
        return "" if self.kind == "agent" else f"outputs/{self.id}.log"
