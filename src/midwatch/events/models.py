"""The table of events."""

from sqlalchemy import ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from midwatch.db.base import AccountId, Base

_IS_RESULT = text("kind = 'tool_result'")


class EventRow(Base):
    __tablename__ = "events"
    __table_args__ = (
        # One result for each call, whatever a late worker tries. It may have waited for a person several times.
        Index(None, "session_id", "call_id", unique=True, sqlite_where=_IS_RESULT, postgresql_where=_IS_RESULT),
        Index(None, "session_id", "kind", "call_id"),
        Index(None, "session_id", "invocation_id"),
    )

    session_id: Mapped[str] = mapped_column(ForeignKey("sessions.id", ondelete="CASCADE"), primary_key=True)
    seq: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    account_id: Mapped[AccountId]
    invocation_id: Mapped[str]
    kind: Mapped[str]
    version: Mapped[int]
    call_id: Mapped[str | None]
    created_at: Mapped[int]
    data: Mapped[str]
    rewound: Mapped[bool] = mapped_column(default=False)
    """Follows from a later `rewound` event, and commits with it."""
