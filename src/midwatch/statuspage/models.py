"""Tables of status pages, their events and updates, and drafts."""

from typing import Annotated, Any

from sqlalchemy import JSON, ForeignKey, Index, Text
from sqlalchemy.orm import Mapped, mapped_column

from midwatch.accounts.scope import Scoped, ScopedRow
from midwatch.db.base import AccountId, Base
from midwatch.sessions.models import Blank, Count
from midwatch.shapes import Language
from midwatch.statuspage.schemas import ChangeType, Status

PageId = Annotated[str, mapped_column(ForeignKey("status_pages.id", ondelete="CASCADE"))]
ChangeId = Annotated[str, mapped_column(ForeignKey("status_changes.id", ondelete="CASCADE"), index=True)]


class PageRow(ScopedRow):
    """The public sees it while it is enabled. Its row is the lock of all that is on it."""

    __tablename__ = "status_pages"
    noun = "status page"

    url_name: Mapped[str] = mapped_column(unique=True)
    description: Mapped[Blank]
    language: Mapped[Language] = mapped_column(Text)
    components: Mapped[list[dict[str, str]]] = mapped_column(JSON)
    """Each has `component_id`, `name` and `description`."""


class ChangeRow(Base):
    __tablename__ = "status_changes"
    __table_args__ = (Index(None, "page_id", "closes_at"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    account_id: Mapped[AccountId]
    page_id: Mapped[PageId]
    type: Mapped[ChangeType] = mapped_column(Text)
    title: Mapped[str]
    start_at_seconds: Mapped[int]
    end_at_seconds: Mapped[int]
    auto_advance: Mapped[bool]
    created_at: Mapped[int]
    closes_at: Mapped[Count]
    """When it was closed, or when its schedule will close it."""


class UpdateRow(Base):
    """A schedule's updates are stored ahead, and show once their time has come. So no node needs to be up then."""

    __tablename__ = "status_updates"
    __table_args__ = (Index(None, "page_id", "published_at"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    account_id: Mapped[AccountId]
    page_id: Mapped[PageId]
    change_id: Mapped[ChangeId]
    number: Mapped[int]
    status: Mapped[Status] = mapped_column(Text)
    message: Mapped[Blank]
    html: Mapped[Blank]
    affected_components: Mapped[list[dict[str, Any]]] = mapped_column(JSON)
    """All of the event's, as of this update."""
    automatic: Mapped[bool] = mapped_column(default=False)
    person_name: Mapped[Blank]
    published_at: Mapped[int]
    edited_at: Mapped[Count]


class DraftRow(Base):
    __tablename__ = "status_drafts"

    id: Mapped[str] = mapped_column(primary_key=True)
    account_id: Mapped[AccountId]
    page_id: Mapped[PageId] = mapped_column(index=True)
    content: Mapped[dict[str, Any]] = mapped_column(JSON)
    expires_at: Mapped[int] = mapped_column(index=True)
    """0 once it is published."""
    published_change_id: Mapped[Blank]
    published_at: Mapped[Count]


PAGES = Scoped(PageRow)
