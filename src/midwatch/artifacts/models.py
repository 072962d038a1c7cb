"""Tables of presented files and published artifacts."""

from sqlalchemy import Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from midwatch.db.base import AccountId, Base
from midwatch.ids import now_ms
from midwatch.sessions.models import SessionId


class Stored:
    """A workspace file's copy in the file store."""

    object_key: Mapped[str]
    path: Mapped[str]
    """Where it was in the workspace."""
    name: Mapped[str]
    size: Mapped[int]
    content_type: Mapped[str]
    digest: Mapped[str]

    def description(self) -> dict[str, str | int]:
        """What another copy of it has in common with it."""
        return {field: getattr(self, field) for field in ("path", "name", "size", "content_type", "digest")}


class SessionFile(Stored, Base):
    __tablename__ = "session_files"

    id: Mapped[str] = mapped_column(primary_key=True)
    session_id: Mapped[SessionId] = mapped_column(index=True)
    account_id: Mapped[AccountId]
    call_id: Mapped[str]
    """The file is in view for as long as this call's result is."""


class Artifact(Stored, Base):
    __tablename__ = "artifacts"
    __table_args__ = (UniqueConstraint("session_id", "path_digest"), Index(None, "account_id", "updated_at"))

    id: Mapped[str] = mapped_column(primary_key=True)
    account_id: Mapped[AccountId]
    person_id: Mapped[int]
    team_id: Mapped[int]
    session_id: Mapped[str]
    """No foreign key: an artifact outlives its session."""
    path_digest: Mapped[str]
    """A path can be longer than PostgreSQL indexes."""
    file_id: Mapped[str] = mapped_column(unique=True)
    title: Mapped[str]
    folded_words: Mapped[str]
    """The title and the name, for search."""
    created_at: Mapped[int] = mapped_column(default=now_ms)
    updated_at: Mapped[int] = mapped_column(default=now_ms)
