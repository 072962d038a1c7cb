"""Tables of the tasks that other agents have asked for, and of the messages in them."""

from typing import Any, Literal

from sqlalchemy import JSON, ForeignKey, Index, Text
from sqlalchemy.orm import Mapped, mapped_column

from midwatch.db.base import AccountId, Base
from midwatch.sessions.models import Blank, Count, SessionId

State = Literal["submitted", "working", "input_required", "auth_required", "completed", "failed", "canceled"]
TERMINAL: tuple[State, ...] = ("completed", "failed", "canceled")
INTERRUPTED: tuple[State, ...] = ("input_required", "auth_required")


class InboundTask(Base):
    __tablename__ = "a2a_inbound_tasks"
    __table_args__ = (Index(None, "person_id", "status_at"), Index(None, "person_id", "context_id"))

    id: Mapped[str] = mapped_column(primary_key=True)
    session_id: Mapped[SessionId] = mapped_column(index=True)
    account_id: Mapped[AccountId]
    person_id: Mapped[int]
    context_id: Mapped[str]
    """The session's id, or the caller's own name for it."""
    created_at: Mapped[int]

    # What the log said when it was `seen_seq` long. Lists filter and sort by it.
    seen_seq: Mapped[Count]
    state: Mapped[State] = mapped_column(Text, default="submitted")
    status_at: Mapped[int]
    standing: Mapped[str]
    """As JSON. A terminal one is final, since a rewind can take away the turns that it follows from."""


class InboundMessage(Base):
    __tablename__ = "a2a_inbound_messages"
    __table_args__ = (Index(None, "digest"),)

    task_id: Mapped[str] = mapped_column(ForeignKey("a2a_inbound_tasks.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    """0 is the one that began the task."""
    account_id: Mapped[AccountId]
    digest: Mapped[str]
    invocation_id: Mapped[Blank]
    """Of the turn that it begins. An answer has none."""
    history: Mapped[list[dict[str, Any]]] = mapped_column(JSON)
    """The question that it replied to, if any, and itself without its files' contents."""
