"""The table of the audit log. It has no foreign key but its account's, so that it outlives what it names."""

from typing import Any

from sqlalchemy import JSON, Index
from sqlalchemy.orm import Mapped, mapped_column

from midwatch.db.base import NEVER_REUSE_IDS, AccountId, Base, Serial
from midwatch.ids import now_ms


class AuditRow(Base):
    __tablename__ = "audit"
    __table_args__ = (Index(None, "account_id", "id"), Index(None, "session_id"), NEVER_REUSE_IDS)

    id: Mapped[Serial]
    account_id: Mapped[AccountId]
    created_at: Mapped[int] = mapped_column(default=now_ms)
    action: Mapped[str]
    person_id: Mapped[int]
    person_name: Mapped[str]
    session_id: Mapped[str]
    resource_id: Mapped[str]
    resource_name: Mapped[str]
    detail: Mapped[dict[str, Any]] = mapped_column(JSON)
