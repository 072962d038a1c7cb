"""Tables of packs and their files. The files are small, and in the database so that an edit is one transaction."""

from sqlalchemy import JSON, ForeignKey, LargeBinary, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from midwatch.accounts.scope import Scoped, ScopedRow
from midwatch.db.base import AccountId, Base
from midwatch.ids import now_ms

DUTY = "DUTY.md"


class PackRow(ScopedRow):
    __tablename__ = "knowledge_packs"
    __table_args__ = (UniqueConstraint("account_id", "team_id"),)
    noun = "knowledge pack"

    version: Mapped[int] = mapped_column(default=0)
    """Raised by every change to a file."""
    deleted: Mapped[dict[str, int]] = mapped_column(JSON, default=dict)
    """By path, the version that deleted a file, so that an edit from before it is seen to be stale."""


class KnowledgeFile(Base):
    __tablename__ = "knowledge_files"

    pack_id: Mapped[str] = mapped_column(ForeignKey("knowledge_packs.id", ondelete="CASCADE"), primary_key=True)
    path: Mapped[str] = mapped_column(primary_key=True)
    account_id: Mapped[AccountId]
    version: Mapped[int]
    """The pack's, when this file last changed."""
    size: Mapped[int]
    checksum: Mapped[str]
    references: Mapped[list[str]] = mapped_column(JSON, default=list)
    updated_by: Mapped[int]
    updated_at: Mapped[int] = mapped_column(default=now_ms)
    content: Mapped[bytes] = mapped_column(LargeBinary, deferred=True)
    """As it was given, in any encoding that `decode_text` reads."""


PACKS = Scoped(PackRow)
